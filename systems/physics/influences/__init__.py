"""What acts on all loose things in a place at once, as wind, water and a planet's gravity do."""

from .influence import Influence as Influence, LooseThings as LooseThings, Outlines as Outlines
from .keeper import Influences as Influences
