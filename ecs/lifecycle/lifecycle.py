"""`Lifecycle`, which starts what a plan has built, and takes things out of the world again."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ...psr import SceneError
from ...psr.source import show
from ..catalog import Address, Catalog, Current, Definitions, Watch
from ..tick import CoreJournal, DespawnEvent, EventBus, Operations, SpawnEvent, Status
from ..wiring import FieldWriter, Links, Subsystems, forget, forget_in_all
from ..world import (
    Changes,
    EntityRecord,
    EsperContext,
    Live,
    Storage,
    Transform,
    World,
    refuse_stale_write,
)
from .plan import Plan

_ByType = dict[type, list[tuple[int, Any]]]
"""Each entity with its component, grouped by the component's class."""
_Unhooked = set[tuple[Watch, int]]
"""The watches and entities whose `added` hook never ran, so that `removed` must not run either."""


@dataclass(eq=False)
class Lifecycle:
    """Adds and removes entities and components, and runs the plugins' hooks as it does."""

    _catalog: Catalog
    _current: Current
    _journal: CoreJournal
    _status: Status
    _operations: Operations
    _events: EventBus
    _changes: Changes
    _esper: EsperContext
    _storage: Storage
    _writer: FieldWriter
    _links: Links
    _subsystems: Subsystems

    def __post_init__(self) -> None:
        self._dying: set[int] = set()
        """The entities that are being despawned."""
        self._detaching: list[dict[int, list[type]]] = []
        """The components whose `removed` hooks are running."""

    def commit(self, plan: Plan, defers_errors: bool = False) -> None:
        """Attaches a checked plan's components, runs their hooks, and starts its parts and links.

        If a hook or a part raises, all that the plan added is taken out again. `defers_errors` is
        for when there is nothing left to go back to: the rest is built, and the exception is raised
        when the operation ends.
        """
        unhooked: _Unhooked = set()
        mark = self._events.mark()
        try:
            self._start(plan, unhooked, defers_errors)
        except BaseException:
            if not self._status.restoring:
                self._take_back(plan, unhooked)
                self._events.drop_since(mark)
            raise

    def _take_back(self, plan: Plan, unhooked: _Unhooked) -> None:
        """Removes all that a failed commit has added."""
        records = plan.world.records
        self._subsystems.stop(plan.subsystems)
        added = {
            entity: list(components)
            for entity, components in plan.components.items()
            if entity in records
        }
        self.detach(added, unhooked)
        self._erase([record for record in plan.new if record.id in records])
        plan.abandon()

    def _start(self, plan: Plan, unhooked: _Unhooked, defers_errors: bool) -> None:
        self._changes.mark(plan.components)
        self._changes.mark(subsystem.entity for subsystem in plan.subsystems)
        by_type = _group_by_type(plan.components)
        self._storage.attach(self._current.world.records, plan.components, by_type)
        self._run_added_hooks(by_type, unhooked, defers_errors)
        self._bind_live_components(by_type)
        if not self._status.restoring and self._events.is_heard(SpawnEvent):
            for record in plan.new:
                self._events.queue(SpawnEvent(record.id))
        self._start_parts_and_links(plan, defers_errors)

    def _run_added_hooks(self, by_type: _ByType, unhooked: _Unhooked, defers_errors: bool) -> None:
        """Runs the hooks. If one raises, it notes in `unhooked` those that did not get to run."""
        watches = [
            watch
            for watch in self._catalog.watches
            if watch.cls in by_type and (watch.added or watch.added_together)
        ]
        for index, watch in enumerate(watches):
            pairs = by_type[watch.cls]
            done = 0
            try:
                if watch.added_together and defers_errors:
                    self._operations.guard(watch.added_together, pairs)
                elif watch.added_together:
                    watch.added_together(pairs)
                if watch.added:
                    for entity, component in pairs:
                        if defers_errors:
                            self._operations.guard(watch.added, entity, component)
                        else:
                            watch.added(entity, component)
                        done += 1
            except BaseException:
                if watch.added:
                    unhooked.update((watch, entity) for entity, _ in pairs[done:])
                for later in watches[index + 1 :]:
                    unhooked.update((later, entity) for entity, _ in by_type[later.cls])
                raise

    def _bind_live_components(self, by_type: _ByType) -> None:
        """Makes assignments to the fields of `Live` components go through the field writer."""
        for cls, pairs in by_type.items():
            if issubclass(cls, Live):
                owner = self._catalog.component_name(cls)
                shared = {
                    "_edit": functools.partial(self._edit, owner),
                    "_journal": self._journal,
                }
                if direct_fields := self._catalog.direct_fields(cls):
                    shared["_direct_fields"] = direct_fields
                    shared["_note_edit"] = functools.partial(self._note_edit, owner)
                for entity, component in pairs:
                    attributes = component.__dict__
                    attributes.update(shared)
                    attributes["_entity"] = entity

    def _start_parts_and_links(self, plan: Plan, defers_errors: bool) -> None:
        repositories = [manager[name] for manager, name in plan.declared]
        parts = self._subsystems.enter(plan.subsystems, repositories)
        for entity in plan.components:
            self._links.entity_changed(entity)
        for target, sources in plan.links.items():
            self._links.add(target, sources)
        # New links are followed twice: first so that parts seed their state from the right values,
        # and then to pass on what they have seeded.
        new_links = () if self._status.restoring else plan.links
        self._links.follow(new_links, is_strict=not defers_errors)
        # A host's handler may add parts to an entity while that is being taken apart.
        is_dying = any(subsystem.entity in self._dying for subsystem in plan.subsystems)
        seeds = not (self._status.restoring or is_dying)
        self._subsystems.start(parts, seed=seeds, defers_errors=defers_errors)
        self._links.follow(new_links, is_strict=not defers_errors)

    def _edit(self, owner: str, entity: int, name: str, value: Any) -> None:
        """Writes a value assigned to a `Live` component. The host's is treated as a `set`."""
        write = self._writer.edit if self._journal.outside else self._writer.write
        self._journal.within(False, write, Address(entity, None, owner, (name,)), value)

    def _note_edit(self, owner: str, entity: int, name: str) -> None:
        """Reports that the host has assigned to a field which does not go through the writer."""
        if self._writer.on_edit is not None:
            self._writer.on_edit(Address(entity, None, owner, (name,)))

    def detach(
        self, types: dict[int, list[type]], unhooked: Collection[tuple[Watch, int]] = ()
    ) -> None:
        """Removes components by entity and class. `removed` hooks run in reverse `order`."""
        records = self._current.world.records
        by_type: dict[type, list[int]] = {}
        self._changes.mark(types)
        for entity in reversed(types):
            for cls in types[entity]:
                by_type.setdefault(cls, []).append(entity)
                component = records[entity].components.get(cls)
                if isinstance(component, Live):
                    vars(component)["_edit"] = refuse_stale_write
        self._detaching.append(types)
        try:
            for watch in reversed(self._catalog.watches):
                if not watch.removed:
                    continue
                for entity in by_type.get(watch.cls, ()):
                    if entity not in records:  # An earlier hook has despawned it.
                        continue
                    component = records[entity].components.get(watch.cls)
                    if component is not None and (watch, entity) not in unhooked:
                        self._operations.guard(watch.removed, entity, component)
        finally:
            self._detaching.pop()
        for entity in types.keys() & records.keys():
            for cls in types[entity]:
                self._storage.detach(records[entity], cls)
            self._links.entity_changed(entity)

    def despawn(self, entities: Iterable[int], quietly: bool = False) -> None:
        """Removes entities and their descendants. Hooks and parts may despawn more meanwhile.

        With `quietly`, no `despawned` hook runs and no event is sent.
        """
        world = self._current.world
        records = {record.id: record for entity in entities for record in world.subtree(entity)}
        doomed = [record for record in records.values() if record.id not in self._dying]
        self._dying.update(record.id for record in doomed)
        try:
            self.stop_subsystems(doomed)
            if not quietly:
                self._announce_despawns(doomed)
            self.detach_all(doomed)
            # A hook or a host's handler may have given them more on their way out.
            while left := [record for record in doomed if record.components or record.subsystems]:
                self.stop_subsystems(left)
                self.detach_all(left)
            self._erase(doomed)
        finally:
            self._dying.difference_update(record.id for record in doomed)

    def stop_subsystems(self, records: Iterable[EntityRecord]) -> None:
        """Tears down every subsystem of the entities."""
        self._subsystems.stop(
            [subsystem for record in records for subsystem in record.subsystems.values()]
        )

    def detach_all(self, records: Iterable[EntityRecord]) -> None:
        """Removes every component of the entities."""
        self.detach({record.id: list(record.components) for record in records})

    def _announce_despawns(self, records: list[EntityRecord]) -> None:
        """Runs the `despawned` hooks, and queues a `DespawnEvent` for each entity."""
        for watch in self._catalog.watches:
            if not watch.despawned:
                continue
            for record in records:
                if watch.cls in record.components:
                    self._operations.guard(watch.despawned, record.id, record.components[watch.cls])
        for record in records:
            self._events.queue(DespawnEvent(record.id, record.name, record.tags))

    def _erase(self, records: list[EntityRecord]) -> None:
        """Takes emptied entities out of the world, and clears the references to them."""
        gone = {record.id for record in records}
        self._changes.mark(gone)
        # A teardown may have spawned a child under a parent that was already on its way out.
        orphans = [child for record in records for child in record.children if child not in gone]
        if orphans:
            self.despawn(orphans)
        for record in reversed(records):
            self._esper.delete(record.id)
            self._current.world.remove(record)
        for record in records:
            self._links.entity_changed(record.id)
        self._subsystems.release(
            repository for record in records for repository in (record.repositories or {}).values()
        )
        if records:
            self._clear_references(gone)

    def _clear_references(self, gone: set[int]) -> None:
        for cls in self._catalog.referring:
            found = self._storage.query((cls,), self._current.world.records)
            self._changes.mark([entity for entity, component in found if forget(component, gone)])
        forget_in_all(self._subsystems.referring.values(), gone)

    def remove_component(self, entity: int, cls: type) -> None:
        """Removes one component. Raises `SceneError` if it is missing, or another needs it."""
        if not isinstance(cls, type):
            raise SceneError(f"remove_component takes a component's class, not {show(cls)}")
        if cls not in self._current.world.record(entity).components:
            label = self._current.world.label(entity)
            raise SceneError(f"entity '{label}' has no {self._catalog.component_name(cls)}")
        self.refuse_if_needed(entity, cls)
        self.detach({entity: [cls]})

    def refuse_if_needed(self, entity: int, cls: type, along: Collection[type] = ()) -> None:
        """Raises `SceneError` if the entity cannot do without its component of a class.

        The components in `along` are being removed too, so their needs do not count.
        """
        record = self._current.world.record(entity)
        name_of = self._catalog.component_name
        leaving = list(along)
        for types in self._detaching:
            leaving += types.get(entity, ())
        users = [
            name_of(other)
            for other in record.components
            if cls in self._catalog.needs_of(other) and other not in leaving
        ]
        if cls is Transform and (record.parent is not None or record.children):
            users.append("place among parents and children")
        if users:
            label = self._current.world.label(entity)
            raise SceneError(f"entity '{label}' needs its {name_of(cls)} for its {users[0]}")

    def replace_world(self, world: World, definitions: Definitions) -> None:
        """Tears everything down without telling listeners, and makes `world` the running one."""
        self._journal.cut_always()
        records = self._current.world.records.values()
        self.stop_subsystems(records)
        for store in reversed(self._catalog.stores.values()):
            store.clear()
        while records:  # A teardown or a host's handler may spawn more.
            self.despawn([record.id for record in records if record.parent is None], quietly=True)
        self._journal.put_off.clear()  # Those calls were meant for the old world.
        self._current.replace(world, definitions)
        self._subsystems.clear()
        self._links.clear()
        self._status.tick = 0


def _group_by_type(components_by_entity: dict[int, dict[type, Any]]) -> _ByType:
    by_type: _ByType = {}
    for entity, components in components_by_entity.items():
        for cls, component in components.items():
            if cls in by_type:
                by_type[cls].append((entity, component))
            else:
                by_type[cls] = [(entity, component)]
    return by_type
