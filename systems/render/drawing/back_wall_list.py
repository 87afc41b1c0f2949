"""The back walls, which are drawn one layer under the things that they belong to."""

from collections.abc import Iterator
from typing import Any

from ....ecs import App
from ...destruction import Destructible, PieceDamage
from ..art import BackWallCache
from ..frame import View
from .draw_list import DrawList


class BackWallList(DrawList):
    _CACHE = BackWallCache

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        super().__init__(app, is_lazy)
        self._owners: set[int] = set()
        """The entities that have had a back wall, even if they are hidden."""

    def touch(self, entity: int) -> None:
        settings = self._app.try_component(entity, Destructible)
        if settings is not None and settings.back_wall is not None:
            self._owners.add(entity)
        if entity in self._owners:
            super().touch(entity)

    def remove(self, entity: int) -> None:
        self._owners.discard(entity)
        super().remove(entity)

    def touch_each(self, entities: set[int]) -> None:
        """One that is new is touched for its `destructible`."""
        super().touch_each(entities & self._owners)

    def damaged(self, damage: PieceDamage) -> None:
        if damage.entity in self._row_of:
            super().damaged(damage)

    def blits(self, view: View) -> Iterator[tuple[int, list[int], Any]]:
        if self._row_of or self._changed:
            for layer, entities, blits in super().blits(view):
                yield layer - 1, entities, blits
