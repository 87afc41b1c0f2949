"""Joins physics and fracture: contacts become damage, and splits become bodies."""

from .damage import Stress as Stress
from .model import (
    BlastEvent as BlastEvent,
    Cause as Cause,
    CutEvent as CutEvent,
    DestroyedEvent as DestroyedEvent,
    Destructible as Destructible,
    ExplosionEvent as ExplosionEvent,
    Piece as Piece,
    Rubble as Rubble,
    SplitEvent as SplitEvent,
)
from .plugin import destruction_plugin as destruction_plugin
from .service import Destruction as Destruction
