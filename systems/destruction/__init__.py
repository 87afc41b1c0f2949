"""Joins physics and fracture: contacts become damage, and splits become bodies."""

from .destructible import Destructible, Piece
from .events import Cause, SplitEvent
from .plugin import destruction_plugin
from .service import Destruction

__all__ = ["Cause", "Destructible", "Destruction", "Piece", "SplitEvent", "destruction_plugin"]
