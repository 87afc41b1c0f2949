"""Bringing planned things to life, and taking them out of the world again."""

import functools
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from ..psr import SceneError
from ..psr.source import show
from .catalog import Watch
from .editing import write
from .events import DespawnEvent, SpawnEvent
from .paths import Address
from .plan import Plan
from .references import forget_everywhere
from .transform import Transform
from .views import Live, refuse_stale_write
from .world import EntityRecord

if TYPE_CHECKING:
    from .core import Core


def commit(core: "Core", plan: Plan, carries_on: bool = False) -> None:
    """If a hook or a part raises, what the plan added is taken out again.

    With `carries_on`, which is for when there is nothing left to go back to, the rest is built and
    the exception comes out when the operation ends.
    """
    unhooked: set[tuple[Watch, int]] = set()
    mark = core.events.mark()
    try:
        _start(core, plan, unhooked, carries_on)
    except BaseException:
        if not core.restoring:
            core.subsystems.stop(plan.subsystems)
            added = {
                e: list(types) for e, types in plan.components.items() if e in plan.world.records
            }
            detach(core, added, unhooked)
            _erase(core, [record for record in plan.new if record.id in plan.world.records])
            plan.abandon()
            core.events.drop_since(mark)
        raise


def _start(core: "Core", plan: Plan, unhooked: set[tuple[Watch, int]], carries_on: bool) -> None:
    by_type: dict[type, list[tuple[int, Any]]] = {}
    core.mark(plan.components)
    core.mark(subsystem.entity for subsystem in plan.subsystems)
    for entity, components in plan.components.items():
        core.storage.attach(core.world.records[entity], components)
        for cls, component in components.items():
            by_type.setdefault(cls, []).append((entity, component))
    due = [(w, *pair) for w in core.catalog.watches if w.added for pair in by_type.get(w.cls, ())]
    for index, (watch, entity, component) in enumerate(due):
        try:
            watch.added(entity, component)  # type: ignore[misc]
        except BaseException as error:
            if carries_on and isinstance(error, Exception):
                core.fail(error)
                continue
            unhooked.update((later, other) for later, other, _ in due[index:])
            raise
    for cls, holders in by_type.items():
        if issubclass(cls, Live):
            name = core.catalog.component_name(cls)
            for entity, component in holders:
                edit = functools.partial(_edit, core, entity, name)
                vars(component).update(_edit=edit, _journal=core.journal, _entity=entity)

    if not core.restoring and core.events.is_heard(SpawnEvent):
        for record in plan.new:
            core.events.queue(SpawnEvent(record.id))
    parts = core.subsystems.enter(plan.subsystems, [own[name] for own, name in plan.declared])
    for entity in plan.components:
        core.links.entity_changed(entity)
    for target, sources in plan.links.items():
        core.links.add(target, sources)
    # Once so that descriptors are right for seeding, and once for what follows the seeds.
    fresh_links = () if core.restoring else plan.links
    core.links.follow(fresh_links, is_strict=not carries_on)
    core.subsystems.start(parts, seed=not core.restoring, carries_on=carries_on)
    core.links.follow(fresh_links, is_strict=not carries_on)


def _edit(core: "Core", entity: int, owner: str, name: str, value: Any) -> None:
    core.journal.within(False, write, core, Address(entity, None, owner, (name,)), value)


def detach(
    core: "Core", types: dict[int, list[type]], unhooked: Collection[tuple[Watch, int]] = ()
) -> None:
    """Removes components, running `removed` hooks in the reverse of the order of `added`."""
    records = core.world.records
    by_type: dict[type, list[int]] = {}
    core.mark(types)
    for entity in reversed(types):
        for cls in types[entity]:
            by_type.setdefault(cls, []).append(entity)
            if isinstance(component := records[entity].components.get(cls), Live):
                vars(component)["_edit"] = refuse_stale_write
    core.detaching.append(types)
    try:
        for watch in reversed(core.catalog.watches):
            for entity in by_type.get(watch.cls, ()) if watch.removed else ():
                component = records[entity].components.get(watch.cls) if entity in records else None
                if watch.removed and component is not None and (watch, entity) not in unhooked:
                    core.guard(watch.removed, entity, component)
    finally:
        core.detaching.pop()
    for entity in types.keys() & records.keys():
        for cls in types[entity]:
            core.storage.detach(records[entity], cls)
        core.links.entity_changed(entity)


def despawn(core: "Core", entities: Iterable[int], quietly: bool = False) -> None:
    """With their descendants. Hooks and parts may despawn more as they go."""
    records = {r.id: r for entity in entities for r in core.world.subtree(entity)}
    doomed = [record for record in records.values() if record.id not in core.dying]
    core.dying.update(record.id for record in doomed)
    try:
        core.subsystems.stop([sub for record in doomed for sub in record.subsystems.values()])
        for watch in () if quietly else core.catalog.watches:
            for record in doomed if watch.despawned else ():
                if watch.despawned and watch.cls in record.components:
                    core.guard(watch.despawned, record.id, record.components[watch.cls])
        for record in () if quietly else doomed:
            core.events.queue(DespawnEvent(record.id, record.name, record.tags))
        detach(core, {record.id: list(record.components) for record in doomed})
        # A hook or a host's handler may have given them more on their way out.
        while left := [record for record in doomed if record.components or record.subsystems]:
            core.subsystems.stop([sub for record in left for sub in record.subsystems.values()])
            detach(core, {record.id: list(record.components) for record in left})
        _erase(core, doomed)
    finally:
        core.dying.difference_update(record.id for record in doomed)


def _erase(core: "Core", records: list[EntityRecord]) -> None:
    gone = {record.id for record in records}
    core.mark(gone)
    adopted = [child for record in records for child in record.children if child not in gone]
    if adopted:  # spawned under a doomed parent by a teardown
        despawn(core, adopted)
    for record in reversed(records):
        core.esper.delete(record.id)
        core.world.remove(record)
    for record in records:
        core.links.entity_changed(record.id)
    core.subsystems.release(r for record in records for r in (record.repositories or {}).values())
    if records:
        forget_everywhere(core, gone)


def remove_component(core: "Core", entity: int, cls: type) -> None:
    if not isinstance(cls, type):
        raise SceneError(f"remove_component takes a component's class, not {show(cls)}")
    if cls not in core.world.record(entity).components:
        label = core.world.label(entity)
        raise SceneError(f"entity '{label}' has no {core.catalog.component_name(cls)}")
    refuse_if_needed(core, entity, cls)
    detach(core, {entity: [cls]})


def refuse_if_needed(core: "Core", entity: int, cls: type, along: Collection[type] = ()) -> None:
    """Raises `SceneError` if the entity cannot do without it. Those `along` go too."""
    record, name = core.world.record(entity), core.catalog.component_name
    leaving = [*along, *(each for types in core.detaching for each in types.get(entity, ()))]
    users = [
        name(other)
        for other in record.components
        if cls in core.catalog.needs_of(other) and other not in leaving
    ]
    if cls is Transform and (record.parent is not None or record.children):
        users.append("place among parents and children")
    if users:
        label = core.world.label(entity)
        raise SceneError(f"entity '{label}' needs its {name(cls)} for its {users[0]}")
