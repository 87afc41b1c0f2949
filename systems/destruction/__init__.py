"""Joins physics and fracture: contacts become damage, and splits become bodies."""

from .damage import Stress
from .model import (
    BlastEvent,
    Cause,
    CutEvent,
    DestroyedEvent,
    Destructible,
    ExplosionEvent,
    Piece,
    Rubble,
    SplitEvent,
)
from .plugin import destruction_plugin
from .service import Destruction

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
