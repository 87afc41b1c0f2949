"""Brings down, at the end of a tick, all that has lost its support, and all that stood on that."""

from ....ecs import App
from ..model import Footings
from ..pieces import Outcome
from .carriers import Carriers
from .supports import Supports
from .tiles import TileSupports


class Settler:
    """Takes turns at anchored things and at tiles, since each may stand on the other."""

    def __init__(self, app: App) -> None:
        self._footings = app.service(Footings)
        self._carriers = app.service(Carriers)
        self._things = app.service(Supports)
        self._tiles = app.service(TileSupports)

    def place_fresh(self) -> None:
        """Lets what is new stand on what was spawned after it. It comes before a tick's damage."""
        if self._footings.fresh:
            self._things.place_fresh()
        if self._tiles.is_due:
            self._tiles.place_fresh()

    def settle(self, outcome: Outcome) -> None:
        """Goes on until nothing more falls."""
        if self._is_anything_due() or self._carriers.may_be_disturbed:
            riders, moved = self._carriers.look_around()
            while riders or self._is_anything_due():
                self._things.look_at(riders & self._footings.by_entity.keys())
                self._tiles.look_at(riders)
                self._things.settle(moved, outcome)
                self._tiles.settle(moved)
                riders, moved = self._carriers.take_disturbance()
        self._things.end_tick()

    def _is_anything_due(self) -> bool:
        return bool(self._footings.due) or self._tiles.is_due
