"""The components, orders and events of destruction, and what is kept for each original."""

from .breakable import (
    Breakable as Breakable,
    Families as Families,
    Moments as Moments,
    bond_ends as bond_ends,
    chunk_moments as chunk_moments,
)
from .damage_causes import (
    DamageCause as DamageCause,
    DamageCauses as DamageCauses,
    Strike as Strike,
)
from .destructible import (
    STRUCTURAL_FIELDS as STRUCTURAL_FIELDS,
    Destructible as Destructible,
    DestructibleKeywords as DestructibleKeywords,
    Piece as Piece,
    Rubble as Rubble,
)
from .events import (
    BlastEvent as BlastEvent,
    Cause as Cause,
    CutEvent as CutEvent,
    DestroyedEvent as DestroyedEvent,
    ExplosionEvent as ExplosionEvent,
    SplitEvent as SplitEvent,
)
from .graft import MOST_FACTOR as MOST_FACTOR, Graft as Graft
from .orders import (
    ORDERS as ORDERS,
    Carve as Carve,
    DamageQueue as DamageQueue,
    Explosion as Explosion,
    Fuse as Fuse,
    Hit as Hit,
    Order as Order,
    Shatter as Shatter,
    Slice as Slice,
    tags_of as tags_of,
)
