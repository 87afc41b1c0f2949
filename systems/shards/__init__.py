"""Shards: small debris that is rows in arrays, with no entity and no body.

`table.py` holds them, and says where each is at any moment. `flight.py` is their tick, in which
they bounce off the edges that `ground.py` finds. `service.py` is what a game sees.
"""

from .flight import ShardFlight as ShardFlight
from .forms import (
    MOST_CORNERS as MOST_CORNERS,
    Form as Form,
    Forms as Forms,
    forms_of_outlines as forms_of_outlines,
    forms_of_pixels as forms_of_pixels,
    padded_outline as padded_outline,
)
from .look import Look as Look
from .plugin import shards_plugin as shards_plugin
from .service import Shards as Shards
from .table import NEVER as NEVER, Birth as Birth, Motions as Motions, ShardTable as ShardTable
