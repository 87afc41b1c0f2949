"""Bringing planned things to life, and taking them out of the world again."""

import functools
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from ..psr import SceneError
from .catalog import Watch
from .editing import write
from .events import DespawnEvent, SpawnEvent
from .paths import Address
from .plan import Plan
from .references import Absent, forget_everywhere
from .repositories import DECLARED
from .transform import Transform
from .views import Live, refuse_stale_write
from .world import EntityRecord

if TYPE_CHECKING:
    from .core import Core


def commit(core: "Core", plan: Plan) -> None:
    """If a hook or a part raises, what the plan added is taken out again."""
    unhooked: set[tuple[Watch, int]] = set()
    mark = core.events.mark()
    try:
        _start(core, plan, unhooked)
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


def _start(core: "Core", plan: Plan, unhooked: set[tuple[Watch, int]]) -> None:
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
        except BaseException:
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
    core.links.follow(fresh_links)
    core.subsystems.start(parts, seed=not core.restoring)
    core.links.follow(fresh_links)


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
    for watch in reversed(core.catalog.watches):
        for entity in by_type.get(watch.cls, ()) if watch.removed else ():
            component = records[entity].components.get(watch.cls) if entity in records else None
            if watch.removed and component is not None and (watch, entity) not in unhooked:
                core.guard(watch.removed, entity, component)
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
    record, name = core.world.record(entity), core.catalog.component_name
    label = core.world.label(entity)
    if cls not in record.components:
        raise SceneError(f"entity '{label}' has no {name(cls)}")
    users = [
        name(other) for other in record.components if cls in core.catalog.implied.get(other, ())
    ]
    if cls is Transform and (record.parent is not None or record.children):
        users.append("place among parents and children")
    if users:
        raise SceneError(f"entity '{label}' needs its {name(cls)} for its {users[0]}")
    detach(core, {entity: [cls]})


def _gather_children(core: "Core", parent: EntityRecord) -> None:
    """One that left with a piece is fetched back, and one that has gone gets an empty record."""
    for entity, name, origin in parent.origin.get("children", ()):
        if core.world.child(parent.id, name) not in (None, entity):
            continue  # another has taken its place
        if entity in core.world.records:
            core.app.set_parent(entity, parent.id)
        else:
            record = EntityRecord(entity, core.esper.new_table(entity), name)
            record.origin = origin
            core.world.add(record, parent.id)
            core.events.queue(SpawnEvent(entity))
        _gather_children(core, core.world.records[entity])


def reset(core: "Core", entity: int) -> None:
    """Builds the entity and the children that it was declared with again, under their own ids."""
    if core.world.record(entity).origin is None:
        label = core.world.label(entity)
        raise SceneError(f"entity '{label}' was not spawned from a description to go back to")
    _gather_children(core, core.world.records[entity])
    records = core.world.subtree(entity)
    despawn(core, [record.id for record in records if record.origin is None])
    records = [record for record in records if record.id in core.world.records]
    core.subsystems.stop([sub for record in records for sub in record.subsystems.values()])
    for record in records:
        manager = core.world.manager(record.id)
        declared = {name: manager[name] for name in manager if manager.creator(name) == DECLARED}
        for name in declared:
            manager.remove(name)
        core.subsystems.release(declared.values())
        core.world.set_tags(record, ())
    detach(core, {record.id: list(record.components) for record in records})
    plan = Plan(core, core.world, core.definitions)
    plan.forgives_absence = True
    for record in records:
        plan.build(record.id, record.origin)
    plan.forget(Absent(core.world))
    plan.check()
    commit(core, plan)
