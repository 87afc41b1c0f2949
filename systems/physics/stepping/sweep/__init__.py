"""The pass that keeps fast bodies from passing through things. Start reading at `sweeper.py`."""

from .neighbourhood import tolerated_depths as tolerated_depths
from .overshoots import touches as touches
from .sweeper import Sweeper as Sweeper
