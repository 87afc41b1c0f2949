"""`engine.shards`: what a game can ask about the shards."""

import numpy as np

from ...ecs import App
from ...psr import fixed_fields
from ..geometry import Floats
from .table import ShardTable


@fixed_fields
class Shards:
    """Tells of the small debris that has no entity. It is `engine.shards`.

    `Engine.burst` makes shards, and so does a destructible with `rubble.shards`.
    """

    def __init__(self, app: App) -> None:
        self._table = app.service(ShardTable)

    @property
    def count(self) -> int:
        """There are this many shards, flying or at rest."""
        return len(self._table.living)

    @property
    def positions(self) -> Floats:
        """This new array has a row for each shard, with the x and the y of its middle."""
        places = self._table.motions(self._table.living, self._table.now).places
        return np.column_stack([places.real, places.imag])
