"""Tells the user, once, of what was accepted and can have no effect."""

from .adviser import (
    Adviser as Adviser,
    warn_of_mistyped_attribute as warn_of_mistyped_attribute,
    warn_of_two_pygames as warn_of_two_pygames,
)
