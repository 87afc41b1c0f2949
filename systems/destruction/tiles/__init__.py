"""Levels of tiles, for a game that keeps a grid of its own."""

from .maps import TileMaps as TileMaps
from .waker import TileWaker as TileWaker
