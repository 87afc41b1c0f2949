"""Entities' rows as mirrors get them: without what is local, and watched for changes."""

from collections.abc import Container
from typing import Any

from ...ecs.catalog import Catalog
from ...ecs.state import PRIVATE, Keys, Poller, RowWriter
from ...ecs.world import Part, World, added_ports
from ...psr.plain import Plain
from ...psr.records import record_of


class SentRows(RowWriter):
    def __init__(self, catalog: Catalog, world: World) -> None:
        super().__init__(catalog, world, catalog.unsent)
        self._poller: Poller[tuple[int, Keys]] = Poller()
        self._polled: dict[int, dict[Keys, Any]] = {}

    def row(self, entity: int) -> Plain:
        for keys in self._polled.pop(entity, ()):
            self._poller.forget((entity, keys))
        return super().row(entity)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        saved, record = super().encode(entity, keys, owner), record_of(type(owner))
        values, sent = saved["fields"] if isinstance(owner, Part) else saved, record.sent_fields
        for name in values.keys() - sent.keys() - {PRIVATE}:
            del values[name]
        if type(owner) not in self._catalog.announced:
            self._polled.setdefault(entity, {})[keys] = owner
            ports = (port for _, port in added_ports(owner).values())
            self._poller.watch((entity, keys), owner, [*sent.values(), *ports])
        return saved

    def poll(self, known: dict[int, Plain], fresh: Container[int]) -> dict[int, Plain]:
        """New rows for the entities that may have changed with no word of it."""
        rows: dict[int, Plain] = {}
        for entity, keys in sorted(self._poller.suspects()):
            if entity not in fresh:
                saved = self.encode(entity, keys, self._polled[entity][keys])
                rows[entity] = _updated(rows.get(entity) or known[entity], keys, saved)
        return rows


def _updated(row: Plain, keys: Keys, values: Plain) -> Plain:
    return row | ({keys[0]: _updated(row[keys[0]], keys[1:], values)} if keys else values)
