"""Tells the user, once, of what was accepted and can have no effect."""

from .adviser import Adviser as Adviser
from .attributes import warn_of_a_slip as warn_of_a_slip
