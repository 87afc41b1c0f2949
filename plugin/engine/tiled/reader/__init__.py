"""Reads Tiled's files, with the place of each part."""

from .cells import MAX_CELLS as MAX_CELLS
from .files import is_map as is_map
from .maps import Layer as Layer, Map as Map, MapObject as MapObject
from .nodes import table as table, text as text
from .properties import ObjectId as ObjectId
from .tilesets import Picture as Picture, Tile as Tile
