"""Matter that is added: filled in, grown back, or poured down and piled."""

from .crumbler import Crumbler as Crumbler
from .filler import Filler as Filler
from .material_queries import first_harder as first_harder, material_at as material_at
