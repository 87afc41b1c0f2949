"""What `Engine` does for a pygame host, beside its plugins."""

from .adopting import adopt as adopt
from .collector import LevelFreezer as LevelFreezer
from .pygame_check import warn_of_two_pygames as warn_of_two_pygames
from .thumbnails import shrunk as shrunk
