"""Stores components in esper's tables, and keeps an index in id order for each query."""

import bisect
import weakref
from collections.abc import Iterator
from typing import Any

from ...psr import SceneError
from ..tick import collector_paused
from .entity_records import EntityRecord
from .esper_context import EsperContext


class _Rows(list[tuple[Any, ...] | None]):
    """The list that a query loops over. A row that leaves in mid-loop is blanked, so none shift."""

    __slots__ = ("__weakref__", "entities")
    entities: list[int]


class _Index:
    """Holds the entities that have every one of some component types, with those components."""

    def __init__(self, types: tuple[type, ...]) -> None:
        self.types = types
        self.matches: dict[int, tuple[Any, ...]] = {}
        self._highest = 0
        self._in_order = True
        self._current: _Rows | None = None
        """These rows are reused until an entity comes or goes."""
        self._in_use: list[weakref.ref[_Rows]] = []
        """A loop may still be running over any of these lists."""

    def offer(self, entity: int, components: dict[type, Any]) -> None:
        """Adds an entity, if it has a component of every type."""
        try:
            self.matches[entity] = (entity, *[components[cls] for cls in self.types])
        except KeyError:
            return
        if entity <= self._highest:
            self._in_order = False
        self._highest = max(entity, self._highest)
        self._current = None

    def drop(self, entity: int) -> None:
        """Removes an entity, and blanks its row in every loop that is running."""
        if self.matches.pop(entity, None) is None:
            return
        self._current = None
        for reference in self._in_use:
            rows = reference()
            if rows is not None:
                at = bisect.bisect_left(rows.entities, entity)
                if rows.entities[at : at + 1] == [entity]:
                    rows[at] = None

    def rows(self) -> _Rows:
        """Returns a row for each entity in id order: its id, and then its components."""
        if self._current is None:
            if not self._in_order:
                self.matches = dict(sorted(self.matches.items()))
                self._in_order = True
            self._current = _Rows(self.matches.values())
            self._current.entities = list(self.matches)
            self._in_use = [ref for ref in self._in_use if ref() is not None]
            self._in_use.append(weakref.ref(self._current))
        return self._current


class Storage:
    """Attaches components to entities, detaches them, and answers queries."""

    def __init__(self, esper: EsperContext) -> None:
        self.esper = esper
        self._indexes: dict[tuple[type, ...], _Index] = {}
        self._indexes_by_type: dict[type, list[_Index]] = {}

    def attach(
        self,
        records: dict[int, EntityRecord],
        components: dict[int, dict[type, Any]],
        by_type: dict[type, list[tuple[int, Any]]],
    ) -> None:
        """Attaches components, which are given both by entity and, in `by_type`, by class."""
        for entity, new_components in components.items():
            table = records[entity].components
            self.esper.insert(entity, table)
            table.update(new_components)
        candidates: dict[_Index, set[int]] = {}
        for cls, pairs in by_type.items():
            holders = {entity for entity, _ in pairs}
            self.esper.enrol(cls, holders)
            for index in self._indexes_by_type.get(cls, ()):
                candidates.setdefault(index, set()).update(holders)
        for index, entities in candidates.items():
            matches = entities.intersection(*map(self.esper.holders, index.types))
            for entity in sorted(matches):
                index.offer(entity, records[entity].components)

    def detach(self, record: EntityRecord, cls: type) -> None:
        """Takes a component off an entity, and out of every query."""
        self.esper.take(record.id, record.components, cls)
        for index in self._indexes_by_type.get(cls, ()):
            index.drop(record.id)

    def query(
        self, types: tuple[type, ...], records: dict[int, EntityRecord]
    ) -> Iterator[tuple[Any, ...]]:
        """Returns `(entity, *components)` for each entity that has all the types, in id order.

        Raises `SceneError` unless `types` is one or more classes.
        """
        try:
            index = self._indexes[types]
        except (KeyError, TypeError):
            index = self._build_index(types, records)
        return filter(None, index.rows())

    def _build_index(self, types: tuple[type, ...], records: dict[int, EntityRecord]) -> _Index:
        if not types or not all(isinstance(cls, type) for cls in types):
            raise SceneError("query takes one or more component classes") from None
        index = self._indexes[types] = _Index(types)
        for cls in dict.fromkeys(types):
            self._indexes_by_type.setdefault(cls, []).append(index)
        with collector_paused():
            for entity in sorted(self.esper.holders(types[0]) & records.keys()):
                index.offer(entity, records[entity].components)
        return index
