"""Says what each thing looks like, before it is placed on the screen.

A thing's **art** is its picture in its own frame. A pixel of art is a **texel**, to tell it from a
pixel of the screen. Art is not stored whole: any `Window` of texels is **cut** from it on demand.
Start with `art_cache.py`, which chooses each entity's art.
"""

from .art_cache import ArtCache as ArtCache, EntityWithArt as EntityWithArt
from .back_walls import BackWallCache as BackWallCache
from .entity_art import Art as Art, PieceArt as PieceArt, SharedPieceArt as SharedPieceArt
from .masks import solid_mask as solid_mask
from .shard_art import ShardArt as ShardArt, ShardPainter as ShardPainter
from .sheet import (
    TILE as TILE,
    is_painted_apart as is_painted_apart,
    made_tiles_over as made_tiles_over,
    tiles_over as tiles_over,
)
from .skin import Skin as Skin
from .textures import (
    Argb as Argb,
    Mask as Mask,
    as_surface as as_surface,
    darkened as darkened,
    to_argb as to_argb,
    with_broken_edges as with_broken_edges,
)
