"""The components, orders and events of destruction, and what is kept for each original."""

from .areas import AreaLike as AreaLike, read_area as read_area
from .breakable import (
    MOST_FACTOR as MOST_FACTOR,
    Breakable as Breakable,
    Graft as Graft,
    Whole as Whole,
    bond_ends as bond_ends,
    is_damaged_by as is_damaged_by,
    stones_of as stones_of,
)
from .causes import DamageCause as DamageCause, DamageCauses as DamageCauses, Strike as Strike
from .destructible import (
    STRUCTURAL_FIELDS as STRUCTURAL_FIELDS,
    Destructible as Destructible,
    MaterialMap as MaterialMap,
    Piece as Piece,
    Rubble as Rubble,
)
from .destructibles import Destructibles as Destructibles, tags_of as tags_of
from .events import (
    BlastEvent as BlastEvent,
    BuriedEvent as BuriedEvent,
    Cause as Cause,
    CutEvent as CutEvent,
    DamageWatchers as DamageWatchers,
    DestroyedEvent as DestroyedEvent,
    ExplosionEvent as ExplosionEvent,
    FillEvent as FillEvent,
    PieceDamage as PieceDamage,
    SplitEvent as SplitEvent,
    UnmountedEvent as UnmountedEvent,
)
from .footings import (
    HOST as HOST,
    THE_WORLD as THE_WORLD,
    Footing as Footing,
    Footings as Footings,
)
from .frames import (
    asset_to_world as asset_to_world,
    placed as placed,
    placement_between as placement_between,
)
from .marks import Marks as Marks, MarksByPiece as MarksByPiece, Rgba as Rgba
from .orders import (
    Carve as Carve,
    CarveArea as CarveArea,
    DamageOrder as DamageOrder,
    DamageQueue as DamageQueue,
    Explosion as Explosion,
    Fill as Fill,
    Footprint as Footprint,
    Fuse as Fuse,
    Hit as Hit,
    Paint as Paint,
    PoweredOrder as PoweredOrder,
    RemoveChunks as RemoveChunks,
    Repair as Repair,
    Shatter as Shatter,
    ShatterTiles as ShatterTiles,
    Slice as Slice,
    Weaken as Weaken,
)
from .piece_chunks import PieceChunks as PieceChunks, tints_of as tints_of
from .tile_grid import (
    Tile as Tile,
    TileBrokenEvent as TileBrokenEvent,
    TileGrid as TileGrid,
    TileKind as TileKind,
)
