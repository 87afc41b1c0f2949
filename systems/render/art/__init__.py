"""What each thing looks like, before it is placed on the screen."""

from .art_cache import ArtCache as ArtCache
from .back_walls import BackWallCache as BackWallCache
from .entity_art import Art as Art, PieceArt as PieceArt
from .masks import solid_mask as solid_mask
from .painting import Skin as Skin
from .sheet import is_painted_apart as is_painted_apart
from .textures import (
    Argb as Argb,
    as_surface as as_surface,
    packed as packed,
    with_broken_edges as with_broken_edges,
)
from .tiles import TILE as TILE, made_tiles_over as made_tiles_over, tiles_over as tiles_over
