"""Bringing planned things to life, and taking them out of the world again."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from ...psr import SceneError
from ...psr.source import show
from ..catalog import Address, Catalog, Current, Definitions, Watch
from ..tick import DespawnEvent, EventBus, Journal, Operations, SpawnEvent, Status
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


@dataclass(eq=False)
class Lifecycle:
    _catalog: Catalog
    _current: Current
    _journal: Journal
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
        self._detaching: list[dict[int, list[type]]] = []
        """The components whose `removed` hooks are running."""

    def commit(self, plan: Plan, carries_on: bool = False) -> None:
        """If a hook or a part raises, what the plan added is taken out again.

        With `carries_on`, which is for when there is nothing left to go back to, the rest is built
        and the exception comes out when the operation ends.
        """
        unhooked: set[tuple[Watch, int]] = set()
        mark = self._events.mark()
        try:
            self._start(plan, unhooked, carries_on)
        except BaseException:
            if not self._status.restoring:
                self._subsystems.stop(plan.subsystems)
                added = {
                    e: list(types)
                    for e, types in plan.components.items()
                    if e in plan.world.records
                }
                self.detach(added, unhooked)
                self._erase([record for record in plan.new if record.id in plan.world.records])
                plan.abandon()
                self._events.drop_since(mark)
            raise

    def _start(self, plan: Plan, unhooked: set[tuple[Watch, int]], carries_on: bool) -> None:
        by_type: dict[type, list[tuple[int, Any]]] = {}
        self._changes.mark(plan.components)
        self._changes.mark(subsystem.entity for subsystem in plan.subsystems)
        records = self._current.world.records
        for entity, components in plan.components.items():
            for cls, component in components.items():
                if cls in by_type:
                    by_type[cls].append((entity, component))
                else:
                    by_type[cls] = [(entity, component)]
        self._storage.attach(records, plan.components, by_type)
        self._run_added(by_type, unhooked, carries_on)
        for cls, holders in by_type.items():
            if issubclass(cls, Live):
                edit = functools.partial(self._edit, self._catalog.component_name(cls))
                shared = {"_edit": edit, "_journal": self._journal}
                for entity, component in holders:
                    (own := vars(component)).update(shared)
                    own["_entity"] = entity

        if not self._status.restoring and self._events.is_heard(SpawnEvent):
            for record in plan.new:
                self._events.queue(SpawnEvent(record.id))
        parts = self._subsystems.enter(plan.subsystems, [own[name] for own, name in plan.declared])
        for entity in plan.components:
            self._links.entity_changed(entity)
        for target, sources in plan.links.items():
            self._links.add(target, sources)
        # Once so that descriptors are right for seeding, and once for what follows the seeds.
        fresh_links = () if self._status.restoring else plan.links
        self._links.follow(fresh_links, is_strict=not carries_on)
        # A host's handler may add parts to an entity while that is being taken apart.
        is_going = any(own.entity in self._dying for own in plan.subsystems)
        seeds = not (self._status.restoring or is_going)
        self._subsystems.start(parts, seed=seeds, carries_on=carries_on)
        self._links.follow(fresh_links, is_strict=not carries_on)

    def _run_added(
        self,
        by_type: dict[type, list[tuple[int, Any]]],
        unhooked: set[tuple[Watch, int]],
        carries_on: bool,
    ) -> None:
        watches = [
            w for w in self._catalog.watches if w.cls in by_type and (w.added or w.added_together)
        ]
        for index, watch in enumerate(watches):
            pairs, done = by_type[watch.cls], 0
            try:
                if watch.added_together and carries_on:
                    self._operations.guard(watch.added_together, pairs)
                elif watch.added_together:
                    watch.added_together(pairs)
                for entity, component in pairs if watch.added else ():
                    if carries_on:
                        self._operations.guard(watch.added, entity, component)  # type: ignore[arg-type]
                    else:
                        watch.added(entity, component)  # type: ignore[misc]
                    done += 1
            except BaseException:
                unhooked.update((watch, entity) for entity, _ in pairs[done:] if watch.added)
                unhooked.update((w, e) for w in watches[index + 1 :] for e, _ in by_type[w.cls])
                raise

    def _edit(self, owner: str, entity: int, name: str, value: Any) -> None:
        write = self._writer.edit if self._journal.outside else self._writer.write
        self._journal.within(False, write, Address(entity, None, owner, (name,)), value)

    def detach(
        self, types: dict[int, list[type]], unhooked: Collection[tuple[Watch, int]] = ()
    ) -> None:
        """Removes components, running `removed` hooks in the reverse of the order of `added`."""
        records = self._current.world.records
        by_type: dict[type, list[int]] = {}
        self._changes.mark(types)
        for entity in reversed(types):
            for cls in types[entity]:
                by_type.setdefault(cls, []).append(entity)
                if isinstance(component := records[entity].components.get(cls), Live):
                    vars(component)["_edit"] = refuse_stale_write
        self._detaching.append(types)
        try:
            for watch in reversed(self._catalog.watches):
                for entity in by_type.get(watch.cls, ()) if watch.removed else ():
                    component = (
                        records[entity].components.get(watch.cls) if entity in records else None
                    )
                    if watch.removed and component is not None and (watch, entity) not in unhooked:
                        self._operations.guard(watch.removed, entity, component)
        finally:
            self._detaching.pop()
        for entity in types.keys() & records.keys():
            for cls in types[entity]:
                self._storage.detach(records[entity], cls)
            self._links.entity_changed(entity)

    def despawn(self, entities: Iterable[int], quietly: bool = False) -> None:
        """With their descendants. Hooks and parts may despawn more as they go."""
        records = {r.id: r for entity in entities for r in self._current.world.subtree(entity)}
        doomed = [record for record in records.values() if record.id not in self._dying]
        self._dying.update(record.id for record in doomed)
        try:
            self._subsystems.stop([sub for record in doomed for sub in record.subsystems.values()])
            for watch in () if quietly else self._catalog.watches:
                for record in doomed if watch.despawned else ():
                    if watch.despawned and watch.cls in record.components:
                        self._operations.guard(
                            watch.despawned, record.id, record.components[watch.cls]
                        )
            for record in () if quietly else doomed:
                self._events.queue(DespawnEvent(record.id, record.name, record.tags))
            self.detach({record.id: list(record.components) for record in doomed})
            # A hook or a host's handler may have given them more on their way out.
            while left := [record for record in doomed if record.components or record.subsystems]:
                self._subsystems.stop(
                    [sub for record in left for sub in record.subsystems.values()]
                )
                self.detach({record.id: list(record.components) for record in left})
            self._erase(doomed)
        finally:
            self._dying.difference_update(record.id for record in doomed)

    def _erase(self, records: list[EntityRecord]) -> None:
        gone = {record.id for record in records}
        self._changes.mark(gone)
        adopted = [child for record in records for child in record.children if child not in gone]
        if adopted:  # spawned under a doomed parent by a teardown
            self.despawn(adopted)
        for record in reversed(records):
            self._esper.delete(record.id)
            self._current.world.remove(record)
        for record in records:
            self._links.entity_changed(record.id)
        self._subsystems.release(
            r for record in records for r in (record.repositories or {}).values()
        )
        if records:
            self._forget_everywhere(gone)

    def _forget_everywhere(self, gone: set[int]) -> None:
        for cls in self._catalog.referring:
            found = self._storage.query((cls,), self._current.world.records)
            self._changes.mark([entity for entity, own in found if forget(own, gone)])
        forget_in_all(self._subsystems.referring.values(), gone)

    def remove_component(self, entity: int, cls: type) -> None:
        if not isinstance(cls, type):
            raise SceneError(f"remove_component takes a component's class, not {show(cls)}")
        if cls not in self._current.world.record(entity).components:
            label = self._current.world.label(entity)
            raise SceneError(f"entity '{label}' has no {self._catalog.component_name(cls)}")
        self.refuse_if_needed(entity, cls)
        self.detach({entity: [cls]})

    def refuse_if_needed(self, entity: int, cls: type, along: Collection[type] = ()) -> None:
        """Raises `SceneError` if the entity cannot do without it. Those `along` go too."""
        record, name = self._current.world.record(entity), self._catalog.component_name
        leaving = [*along, *(each for types in self._detaching for each in types.get(entity, ()))]
        users = [
            name(other)
            for other in record.components
            if cls in self._catalog.needs_of(other) and other not in leaving
        ]
        if cls is Transform and (record.parent is not None or record.children):
            users.append("place among parents and children")
        if users:
            label = self._current.world.label(entity)
            raise SceneError(f"entity '{label}' needs its {name(cls)} for its {users[0]}")

    def replace_world(self, world: World, definitions: Definitions) -> None:
        """Tears everything down, without a word to listeners, and starts on another world."""
        self._journal.cut_always()
        records = self._current.world.records.values()
        self._subsystems.stop([sub for record in records for sub in record.subsystems.values()])
        for store in reversed(self._catalog.stores.values()):
            store.clear()
        while records:  # a teardown or a host's handler may spawn more
            self.despawn([record.id for record in records if record.parent is None], quietly=True)
        self._journal.put_off.clear()  # they were meant for the old world
        self._current.replace(world, definitions)
        self._subsystems.clear()
        self._links.clear()
        self._status.tick = 0
