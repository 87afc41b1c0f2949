"""What holds things up: anchors that rest on other matter, and tiles that hold each other."""

from .carriers import Carriers as Carriers
from .settler import Settler as Settler
from .supports import Supports as Supports
from .tiles import TileSupports as TileSupports
