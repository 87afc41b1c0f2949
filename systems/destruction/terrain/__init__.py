"""Matter that is added: filled in, grown back, or poured down and piled."""

from .crumbler import Crumbler as Crumbler
from .filler import Filler as Filler
from .material_queries import (
    collides_for_tiles as collides_for_tiles,
    first_harder as first_harder,
    first_harder_tile as first_harder_tile,
    material_at as material_at,
)
