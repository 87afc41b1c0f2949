"""Joins physics and fracture: contacts become damage, and splits become bodies."""

from .destructible import Destructible, Piece, Rubble
from .events import Cause, CutEvent, DestroyedEvent, SplitEvent
from .plugin import destruction_plugin
from .service import Destruction
from .straining import Stress

__all__ = [
    "Cause",
    "CutEvent",
    "DestroyedEvent",
    "Destructible",
    "Destruction",
    "Piece",
    "Rubble",
    "SplitEvent",
    "Stress",
    "destruction_plugin",
]
