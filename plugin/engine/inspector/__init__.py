"""A panel over a running game, in which to look at its world and to tune it."""

from .inspector import Inspector as Inspector
