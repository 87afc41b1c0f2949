"""The one module that touches esper.

An engine's components live in esper's own kind of tables. We write to them directly, and make
them esper's current world only while foreign esper code runs, so that neither the host's world
nor another engine's is ever disturbed.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import esper

Processor = esper.Processor
ABSENT: Any = object()
"""This stands for a component that an entity does not have."""


@dataclass
class ForeignChanges:
    """Lists what esper code did to the tables.

    Those changes have been undone, so that the engine can make them again with its checks and
    hooks.
    """

    created: dict[int, dict[type, Any]] = field(default_factory=dict)
    deleted: set[int] = field(default_factory=set)
    components: dict[tuple[int, type], Any] = field(default_factory=dict)
    """This holds each component that an existing entity is to have, or `ABSENT`."""


class _Components(dict[type, Any]):
    """One entity's components, which notes what esper replaces or removes.

    Only esper uses the two overridden methods.
    """

    __slots__ = ("context", "entity")
    context: "EsperContext"
    entity: int

    def __setitem__(self, cls: type, component: Any) -> None:
        self.context.replaced.setdefault((self.entity, cls), self.get(cls, ABSENT))
        super().__setitem__(cls, component)

    def pop(self, cls: type, *default: Any) -> Any:
        """Removes a component, and notes what it was."""
        self.context.replaced.setdefault((self.entity, cls), self.get(cls, ABSENT))
        return super().pop(cls, *default)


class _Entities(dict[int, dict[type, Any]]):
    """The table of all entities, which notes those that esper creates or deletes."""

    context: "EsperContext"

    def __setitem__(self, entity: int, components: dict[type, Any]) -> None:
        self.context.created.add(entity)
        super().__setitem__(entity, components)

    def __delitem__(self, entity: int) -> None:
        self.context.dead.add(entity)
        super().__delitem__(entity)

    def clear(self) -> None:
        """Removes every entity, and notes each as deleted."""
        self.context.dead.update(self)
        super().clear()
        vars(esper)["_entity_count"] = self.context.ids  # clear_database would reuse ids


class EsperContext:
    """Owns one engine's esper tables, and lends them to esper while foreign code runs."""

    def __init__(self, allocate_id: Callable[[], int]) -> None:
        self.ids = iter(allocate_id, None)
        self.created: set[int] = set()
        """Foreign code has created these entities."""
        self.replaced: dict[tuple[int, type], Any] = {}
        """This holds each component as it was before foreign code changed it, or `ABSENT`."""
        self.dead: set[int] = set()
        """Foreign code has deleted these entities."""
        self.processors: list[Processor] = []
        self._entities = _Entities()
        self._entities.context = self
        self.holders_by_type: dict[type, set[int]] = {}
        """A class that no entity has may be missing, since esper drops empty sets."""
        self._delayed: set[int] = set()
        """Foreign code has asked esper to delete these entities later."""
        self._caches: tuple[dict[Any, Any], ...] = ({}, {})
        self._depth = 0
        # These stand in for esper's module-level variables of the same names.
        self._tables = {
            "_entity_count": self.ids,
            "_entities": self._entities,
            "_components": self.holders_by_type,
            "_dead_entities": self._delayed,
            "_get_component_cache": self._caches[0],
            "_get_components_cache": self._caches[1],
            "_processors": self.processors,
            "_processors_dict": {},
        }

    def new_table(self, entity: int) -> dict[type, Any]:
        """Returns an empty table for an entity's components."""
        table = _Components()
        table.context = self
        table.entity = entity
        return table

    def insert(self, entity: int, table: dict[type, Any]) -> None:
        """Adds an entity's table, without noting that as a foreign change."""
        dict.__setitem__(self._entities, entity, table)

    def enrol(self, cls: type, entities: set[int]) -> None:
        """Notes that these entities' tables now have a component of that class."""
        self.holders_by_type.setdefault(cls, set()).update(entities)
        self._drop_caches()

    def take(self, entity: int, table: dict[type, Any], cls: type) -> None:
        """Removes a component from an entity's table, without noting a foreign change."""
        dict.pop(table, cls, None)
        self.holders_by_type.get(cls, set()).discard(entity)
        self._drop_caches()

    def delete(self, entity: int) -> None:
        """Removes an entity's table, without noting a foreign change."""
        self._entities.pop(entity, None)

    def holders(self, cls: type) -> set[int]:
        """Returns the live set of the entities that have a component of that class."""
        return self.holders_by_type.setdefault(cls, set())

    def _drop_caches(self) -> None:
        for cache in self._caches:
            cache.clear()

    @contextlib.contextmanager
    def current(self, reconcile: Callable[[ForeignChanges], None]) -> Iterator[None]:
        """Makes these tables esper's current world, and puts the host's back whatever happens.

        After the outermost block, what foreign code changed is undone and given to `reconcile`.
        """
        self._depth += 1
        hosts_world = esper.current_world
        name = f"shardkit-{id(self)}-{self._depth}"
        handlers = esper.event_registry  # the host's, so that its events reach them
        esper.switch_world(name)
        vars(esper).update(self._tables, event_registry=handlers)
        try:
            yield
        finally:
            if vars(esper)["_cache_dirty"]:
                self._drop_caches()
            esper.switch_world(hosts_world)
            esper.delete_world(name)
            self._depth -= 1
            if not self._depth:
                reconcile(self._undo_foreign_changes())

    def _undo_foreign_changes(self) -> ForeignChanges:
        gone = self.dead | self._delayed
        changes = ForeignChanges(deleted=gone - self.created)
        for entity in sorted(self.created):
            table = self._entities.pop(entity, {})
            for cls in table:
                self.holders_by_type[cls].discard(entity)
            if entity not in gone:
                changes.created[entity] = table
        for (entity, cls), before in self.replaced.items():
            if entity not in self._entities:
                continue
            table = self._entities[entity]
            after = table.get(cls, ABSENT)
            if after is before:
                continue
            changes.components[entity, cls] = after
            if before is ABSENT:
                self.take(entity, table, cls)
            else:
                table.update({cls: before})  # an assignment would be noted as foreign
                self.enrol(cls, {entity})
        for log in (self.created, self.replaced, self.dead, self._delayed):
            log.clear()
        return changes

    def add_processor(self, processor: Processor, priority: int) -> None:
        """Adds an esper processor. Call it while these tables are current."""
        esper.add_processor(processor, priority)
