"""Joins physics and fracture: contacts become damage, and splits become bodies."""

from .destructible import Destructible, Piece, Rubble
from .events import BlastEvent, Cause, CutEvent, DestroyedEvent, ExplosionEvent, SplitEvent
from .plugin import destruction_plugin
from .service import Destruction
from .straining import Stress

__all__ = [
    "BlastEvent",
    "Cause",
    "CutEvent",
    "DestroyedEvent",
    "Destructible",
    "Destruction",
    "ExplosionEvent",
    "Piece",
    "Rubble",
    "SplitEvent",
    "Stress",
    "destruction_plugin",
]
