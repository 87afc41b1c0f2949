"""Joins physics and fracture: contacts become damage, and splits become bodies.

Start with `flow.py`, which follows a hit through a tick. `service.py` is what a game calls.
"""

from ..fracture.engine_families import may_be_cracked as may_be_cracked, may_overlap as may_overlap
from .damage import Stress as Stress
from .model import (
    BlastEvent as BlastEvent,
    Breakable as Breakable,
    BuriedEvent as BuriedEvent,
    Cause as Cause,
    CutEvent as CutEvent,
    DamageQueue as DamageQueue,
    DamageWatchers as DamageWatchers,
    DestroyedEvent as DestroyedEvent,
    Destructible as Destructible,
    Destructibles as Destructibles,
    ExplosionEvent as ExplosionEvent,
    FillEvent as FillEvent,
    Marks as Marks,
    Piece as Piece,
    PieceChunks as PieceChunks,
    PieceDamage as PieceDamage,
    Rubble as Rubble,
    SplitEvent as SplitEvent,
    TileBrokenEvent as TileBrokenEvent,
    TileGrid as TileGrid,
    TileKind as TileKind,
    UnmountedEvent as UnmountedEvent,
    stones_of as stones_of,
    tints_of as tints_of,
)
from .pieces import Burster as Burster, PictureBurster as PictureBurster
from .plugin import destruction_plugin as destruction_plugin
from .service import Destruction as Destruction
from .terrain import (
    collides_for_tiles as collides_for_tiles,
    first_harder as first_harder,
    first_harder_tile as first_harder_tile,
)
from .tile_maps import TileMaps as TileMaps
