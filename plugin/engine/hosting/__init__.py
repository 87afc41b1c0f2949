"""What `Engine` does for a pygame host, beside its plugins."""

from .adopting import adopt as adopt
from .bursting import Bursts as Bursts
from .collector import LevelFreezer as LevelFreezer
from .following import HandedOverEvent as HandedOverEvent, HostThings as HostThings
from .pictures import rect_of_thing as rect_of_thing
from .pygame_check import warn_of_two_pygames as warn_of_two_pygames
from .thumbnails import shrunk as shrunk
from .tiles import add_tiles as add_tiles
from .walls import add_walls as add_walls
