"""The work behind those methods of `Engine` that take a game's own Sprites, Rects and bodies."""

from .adopted_bodies import adopt as adopt
from .arguments import rect_of_thing as rect_of_thing, thumbnail_pixels as thumbnail_pixels
from .bursts import Bursts as Bursts, with_default_shards as with_default_shards
from .host_things import HandedOverEvent as HandedOverEvent, HostThings as HostThings
from .level_freezer import LevelFreezer as LevelFreezer
from .pictures import surface_of as surface_of
from .tiles import add_tiles as add_tiles
from .walls import WallRemover as WallRemover, add_walls as add_walls, box_of as box_of
