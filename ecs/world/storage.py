"""Components in esper's tables, with id-ordered query indexes kept up to date."""

import bisect
import weakref
from collections.abc import Iterator
from typing import Any

from ...psr import SceneError
from ..tick import collector_paused
from .entity_records import EntityRecord
from .esper_context import EsperContext


class _Rows(list[tuple[Any, ...] | None]):
    """What a query loops over. A row that leaves in mid-loop is blanked, so nothing shifts."""

    __slots__ = ("__weakref__", "entities")
    entities: list[int]


class _Index:
    def __init__(self, types: tuple[type, ...]) -> None:
        self.types = types
        self._matches: dict[int, tuple[Any, ...]] = {}
        self._highest = 0
        self._in_order = True
        self._current: _Rows | None = None
        self._in_use: list[weakref.ref[_Rows]] = []

    def offer(self, entity: int, components: dict[type, Any]) -> None:
        try:
            self._matches[entity] = (entity, *[components[cls] for cls in self.types])
        except KeyError:
            return
        self._in_order &= entity > self._highest
        self._highest = max(entity, self._highest)
        self._current = None

    def drop(self, entity: int) -> None:
        if self._matches.pop(entity, None) is None:
            return
        self._current = None
        for reference in self._in_use:
            if (rows := reference()) is not None:
                at = bisect.bisect_left(rows.entities, entity)
                if rows.entities[at : at + 1] == [entity]:
                    rows[at] = None

    def rows(self) -> _Rows:
        if self._current is None:
            if not self._in_order:
                self._matches = dict(sorted(self._matches.items()))
                self._in_order = True
            self._current = _Rows(self._matches.values())
            self._current.entities = list(self._matches)
            self._in_use = [ref for ref in self._in_use if ref() is not None]
            self._in_use.append(weakref.ref(self._current))
        return self._current


class Storage:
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
        """`by_type` has the same components again, with their entities."""
        for entity, own in components.items():
            self.esper.insert(entity, table := records[entity].components)
            table.update(own)
        offers: dict[_Index, set[int]] = {}
        for cls, pairs in by_type.items():
            self.esper.enrol(cls, holders := {entity for entity, _ in pairs})
            for index in self._indexes_by_type.get(cls, ()):
                offers.setdefault(index, set()).update(holders)
        for index, entities in offers.items():
            for entity in sorted(entities.intersection(*map(self.esper.holders, index.types))):
                index.offer(entity, records[entity].components)

    def detach(self, record: EntityRecord, cls: type) -> None:
        self.esper.take(record.id, record.components, cls)
        for index in self._indexes_by_type.get(cls, ()):
            index.drop(record.id)

    def query(
        self, types: tuple[type, ...], records: dict[int, EntityRecord]
    ) -> Iterator[tuple[Any, ...]]:
        try:
            index = self._indexes[types]
        except (KeyError, TypeError):
            if not types or not all(isinstance(cls, type) for cls in types):
                raise SceneError("query takes one or more component classes") from None
            index = self._indexes[types] = _Index(types)
            for cls in dict.fromkeys(types):
                self._indexes_by_type.setdefault(cls, []).append(index)
            with collector_paused():
                for entity in sorted(self.esper.holders(types[0]) & records.keys()):
                    index.offer(entity, records[entity].components)
        return filter(None, index.rows())
