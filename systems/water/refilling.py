"""Starts the flowing water afresh when a shape that it came from is reset, or edited in a reload.

The water of all the shapes has run together, so one shape's share cannot be taken back.
"""

from collections.abc import Callable

from ...ecs import App, ReloadEvent
from .component import Water
from .flood import Flood
from .pools import Pools
from .pouring import Pourer


class Refiller:
    """Has the hooks that notice such a change."""

    def __init__(self, app: App, pools: Pools, flood: Flood, pourer: Pourer) -> None:
        self._app = app
        self._pools = pools
        self._flood = flood
        self._pourer = pourer
        self._torn_down: dict[int, int] = {}
        """It has the tick at which each entity lost a `water` that had been poured."""
        self._before_reload: dict[int, object] = {}

    def note_removal(self, entity: int, water: Water) -> None:
        """Remembers poured water that goes, since a reset will bring it back at once."""
        tick = self._app.tick
        self._torn_down = {other: at for other, at in self._torn_down.items() if at == tick}
        if water.poured and not self._app.restoring:
            self._torn_down[entity] = tick

    def note_arrival(self, entity: int, _: Water) -> None:
        """Starts afresh if this is the second half of a reset."""
        if self._torn_down.pop(entity, None) == self._app.tick and not self._app.restoring:
            self._start_afresh()

    def note_edit(self, _: int, water: Water, field: str) -> None:
        """Passes a new density, colour or layer on to the water that has left the shape."""
        if water.poured and self._flood.exists and field in ("density", "color", "layer"):
            self._pourer.take_looks(water)

    def before_reload(self, entity: int, water: Water) -> Callable[[Water], None]:
        """Remembers where poured water came from."""
        if water.poured:
            self._before_reload[entity] = self._source_of(entity)
        return lambda _: None

    def after_reload(self, _: ReloadEvent) -> None:
        """Starts afresh if any of those sources has changed or gone."""
        before, self._before_reload = self._before_reload, {}
        if any(self._source_of(entity) != source for entity, source in before.items()):
            self._start_afresh()

    def _source_of(self, entity: int) -> object:
        water = self._pools.waters.get(entity)
        if water is None:
            return None
        pool = self._pools.of(entity)
        return water.flows, pool and pool.key

    def _start_afresh(self) -> None:
        if self._app.simulates:
            self._flood.clear()
            for water in self._pools.waters.values():
                water.poured = False
