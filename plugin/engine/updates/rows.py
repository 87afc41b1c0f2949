"""Describes entities as a snapshot does, but one at a time, and without what is local."""

from collections.abc import Container
from typing import Any

from ...ecs import Part
from ...ecs.app import Core
from ...ecs.wiring import DECLARED, repository_fields
from ...ecs.world import membership
from ...psr import Field, Plain, Record, Role, record_of
from ...psr.registry import TypeRegistry
from .polling import Poller
from .replica import NO_ENTITY, WORLD

_Key = tuple[int, tuple[str, ...]]
"""An entity, and the keys that lead to one owner's fields in its row."""


def sent_fields(record: Record) -> list[Field]:
    return [f for f in record.fields.values() if f.declaration.saved and not f.declaration.local]


class EntityRows:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._poller: Poller[_Key] = Poller()
        self._polled: dict[int, dict[tuple[str, ...], tuple[Any, TypeRegistry]]] = {}
        self._fields: dict[type, tuple[list[Field], list[str]]] = {}

    def _sent_and_local(self, cls: type) -> tuple[list[Field], list[str]]:
        if cls not in self._fields:
            record = record_of(cls)
            local = [name for name, field in record.fields.items() if field.declaration.local]
            self._fields[cls] = sent_fields(record), local
        return self._fields[cls]

    def row(self, entity: int) -> Plain:
        """None if it has gone. Raises `CheckpointError` for what cannot be saved."""
        for keys in self._polled.pop(entity, ()):
            self._poller.forget((entity, keys))
        core, catalog = self._core, self._core.catalog
        if entity == WORLD:
            return NO_ENTITY | {
                "repositories": self._repositories(WORLD, core.current.world.repositories)
            }
        if (record := core.current.world.records.get(entity)) is None:
            return None
        components = {}
        for cls, component in record.components.items():
            if cls not in catalog.local and cls not in catalog.unsaved:
                name = catalog.component_name(cls)
                keys = ("components", name)
                components[name] = self._owner(entity, keys, component, catalog.components)
        return {
            "name": record.name,
            "parent": record.parent,
            "tags": sorted(record.tags),
            "components": components,
            "repositories": self._repositories(entity, record.repositories or {}),
            "subsystems": {
                name: {
                    "enabled": own.enabled,
                    "parts": {key: self._part(part) for key, part in own.parts.items()},
                }
                for name, own in record.subsystems.items()
            },
        }

    def _repositories(self, entity: int, manager: Any) -> Plain:
        registry, rows = self._core.catalog.repositories, {}
        for name, owner in manager.items():
            if manager.creator(name) == DECLARED:
                fields = self._owner(entity, ("repositories", name, "fields"), owner, registry)
                entry = registry.of(type(owner))
                assert entry is not None  # or it could not have been encoded
                rows[name] = {"type": entry.name, "fields": fields}
        return rows

    def _part(self, part: Part) -> Plain:
        keys = ("subsystems", part.subsystem.name, "parts", membership(part).name)
        saved = self._owner(part.entity, keys, part, self._core.catalog.parts)
        saved["created"] = {
            field: self._owner(
                part.entity,
                (*keys, "created", field),
                getattr(part, field),
                self._core.catalog.repositories,
            )
            for field, _ in repository_fields(part, Role.CREATES)
        }
        return saved

    def _owner(
        self, entity: int, keys: tuple[str, ...], owner: Any, registry: TypeRegistry
    ) -> Plain:
        if isinstance(owner, Part):
            saved = self._core.taker.save_part(owner)
            values, ports = saved["fields"], [port for _, port in membership(owner).ports.values()]
        else:
            saved = values = self._core.taker.encode_owner(registry, entity or None, owner)[1]
            ports = []
        sent, local = self._sent_and_local(type(owner))
        for name in local:
            values.pop(name, None)
        if type(owner) not in self._core.catalog.announced:
            self._polled.setdefault(entity, {})[keys] = owner, registry
            self._poller.watch((entity, keys), owner, sent + ports)
        return saved

    def poll(self, known: dict[int, Plain], fresh: Container[int]) -> dict[int, Plain]:
        """New rows for the entities that may have changed with no word of it."""
        rows: dict[int, Plain] = {}
        for entity, keys in sorted(self._poller.suspects()):
            if entity not in fresh:
                saved = self._owner(entity, keys, *self._polled[entity][keys])
                rows[entity] = _updated(rows.get(entity) or known[entity], keys, saved)
        return rows


def _updated(row: Plain, keys: tuple[str, ...], values: Plain) -> Plain:
    return row | ({keys[0]: _updated(row[keys[0]], keys[1:], values)} if keys else values)
