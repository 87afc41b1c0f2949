"""`Engine`: an `App` with the stock plugins."""

from .engine import Engine
from .tiled import MapProperties

__all__ = ["Engine", "MapProperties"]
