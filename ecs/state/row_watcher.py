"""Keeps track of which entities have changed, for keyframes, mirrors and recordings.

A change is noticed in one of two ways. The engine *marks* an entity when it changes it. A game's
code may also assign to a plain dataclass, which tells nobody, so such objects are *polled*: their
fields are compared with copies that were made when they were last encoded.
"""

import enum
import itertools
import operator
from collections.abc import Callable, Container
from typing import Any

from ...psr import Field, Plain, Vec2
from ..catalog import Catalog
from ..world import Changes, World
from .rows import WORLD_ROW, Keys, RowWriter

_Place = tuple[int, Keys]
"""An entity, and the keys of one component, part or repository in its row."""

_IMMUTABLE = (float, int, str, type(None), Vec2, enum.Enum)
_PADDING = ("__class__", "__class__")
"""These make an `attrgetter` return a tuple, however few fields there are."""


class RowWatcher(RowWriter):
    """Writes the rows of one world, and knows which of them may have changed since.

    A subclass chooses what is polled, by calling `poll_from_now` in its `encode`.
    """

    def __init__(
        self, catalog: Catalog, world: World, changes: Changes, left_out: Container[type]
    ) -> None:
        super().__init__(catalog, world, left_out)
        self.world = world
        self.marked = {WORLD_ROW, *world.records}
        """The entities to encode again, at first all of them. Whoever encodes one removes it."""
        self._changes = changes
        self._polled: dict[int, dict[Keys, Any]] = {}
        """The polled objects of each entity."""
        # These three have the same keys in the same order, so that `map` can walk them together.
        self._compared: dict[_Place, Any] = {}
        self._getters: dict[_Place, Callable[[Any], Any]] = {}
        self._copies: dict[_Place, tuple[Any, ...]] = {}
        self._always_suspect: set[_Place] = set()
        """The places of the polled objects in which `==` could not find a change."""

    def subscribe(self) -> None:
        """Makes the engine add to `marked` from now on."""
        self._changes.readers.append(self.marked)

    def close(self) -> None:
        """Stops the engine from adding to `marked`."""
        readers = self._changes.readers
        self._changes.readers = [marked for marked in readers if marked is not self.marked]

    def row(self, entity: int) -> Plain:
        """Returns an entity's row, and from now on polls only what the entity now has."""
        for keys in self._polled.pop(entity, ()):
            self._forget((entity, keys))
        return super().row(entity)

    def poll_from_now(self, entity: int, keys: Keys, owner: Any, fields: list[Field]) -> None:
        """Copies an object's fields, so that `suspects` can tell when they change."""
        getter = operator.attrgetter(*_PADDING, *(field.name for field in fields))
        present = getter(owner)
        copies = present[: len(_PADDING)] + tuple(
            value if isinstance(value, _IMMUTABLE) else field.kind.restore(field.kind.encode(value))
            for field, value in zip(fields, present[len(_PADDING) :], strict=True)
        )
        place = entity, keys
        self._forget(place)
        self._polled.setdefault(entity, {})[keys] = owner
        if hasattr(owner, "save_private") or _differ(present, copies):
            self._always_suspect.add(place)
        elif fields:
            self._compared[place] = owner
            self._getters[place] = getter
            self._copies[place] = copies

    def _forget(self, place: _Place) -> None:
        self._always_suspect.discard(place)
        if place in self._compared:
            del self._compared[place], self._getters[place], self._copies[place]

    def suspects(self) -> list[_Place]:
        """Returns the places of the polled objects that may have changed."""
        # With `map` and `operator`, no Python code runs for each object, which would be slow.
        present = map(operator.call, self._getters.values(), self._compared.values())
        differs = map(operator.ne, present, self._copies.values())
        try:
            changed = list(itertools.compress(self._compared, differs))
        except ValueError:  # a field now holds an array, whose `!=` is neither true nor false
            changed = list(self._compared)
        return [*changed, *self._always_suspect]


def _differ(present: tuple[Any, ...], copies: tuple[Any, ...]) -> bool:
    try:
        return present != copies
    except ValueError:  # a field holds an array
        return True
