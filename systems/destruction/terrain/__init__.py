"""Matter that is added: filled in, grown back, or poured down and piled."""

from .crumbling import Crumbler as Crumbler
from .filling import Filler as Filler
from .probing import first_harder as first_harder, material_at as material_at
