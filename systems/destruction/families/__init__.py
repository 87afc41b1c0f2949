"""Each destructible's family in the fracture toolkit: its asset, colliders and joints."""

from .destructible_index import DestructibleIndex as DestructibleIndex
from .family_table import MirroredFamilies as MirroredFamilies
