"""The back walls, which are drawn one layer under the things that they belong to."""

from collections.abc import Iterator
from typing import Any

from ...destruction import Destructible, PieceDamage
from ..art import BackWallCache
from ..frame import View
from .draw_list import DrawList


class BackWallList(DrawList):
    _CACHE = BackWallCache

    def _is_wanted(self, entity: int) -> bool:
        own = self._app.try_component(entity, Destructible)
        return entity in self._row_of or (own is not None and own.back_wall is not None)

    def touch(self, entity: int) -> None:
        if self._is_wanted(entity):
            super().touch(entity)

    def touch_each(self, entities: set[int]) -> None:
        """One that is new is touched for its `destructible`."""
        super().touch_each(entities & self._row_of.keys())

    def damaged(self, damage: PieceDamage) -> None:
        if damage.entity in self._row_of:
            super().damaged(damage)

    def blits(self, view: View) -> Iterator[tuple[int, list[int], Any]]:
        if self._row_of or self._changed:
            for layer, entities, blits in super().blits(view):
                yield layer - 1, entities, blits
