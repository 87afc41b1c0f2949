"""Reads Tiled's files into layers, objects and tiles, each of which knows its line."""

from .cells import MAX_CELLS as MAX_CELLS
from .files import is_scene as is_scene, ldtk_refusal as ldtk_refusal
from .maps import Layer as Layer, Map as Map, MapObject as MapObject
from .nodes import Node as Node, Warnings as Warnings, table as table, text as text
from .properties import (
    ListValue as ListValue,
    Member as Member,
    ObjectId as ObjectId,
    converted as converted,
    opacity_last as opacity_last,
)
from .tilesets import Picture as Picture, Tile as Tile
