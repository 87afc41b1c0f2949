"""Puts an entity back as it was spawned."""

from collections.abc import Container
from typing import TYPE_CHECKING

from ..psr import Plain, SceneError
from .events import SpawnEvent
from .lifecycle import commit, despawn, detach
from .plan import Plan
from .references import Absent
from .repositories import DECLARED, created_by
from .world import EntityRecord, World

if TYPE_CHECKING:
    from .core import Core


def rehearse(core: "Core", entity: int) -> None:
    """Raises `SceneError` if `reset` would, which it can do only after it has torn things down."""
    world = core.world
    places = _places_after_gathering(world, entity)
    parts = [
        part
        for each in places.keys() & world.records.keys()
        for subsystem in world.records[each].subsystems.values()
        for part in subsystem.parts.values()
    ]
    trial = world.overlay(hiding=[made for part in parts for made in created_by(part)])
    records, doomed = [], set()
    for each, (name, parent, origin) in places.items():
        record = EntityRecord(each, core.esper.new_table(each), name)
        record.origin = origin
        trial.stand_in(record, parent)
        if origin is None or parent in doomed:
            doomed.add(each)
        else:
            records.append(record)
    _planned(core, trial, records, Absent(trial, doomed))


def _places_after_gathering(
    world: World, entity: int
) -> dict[int, tuple[str | None, int | None, Plain]]:
    """The name, the parent and the origin of each entity in its tree, parents first."""
    top = world.record(entity)
    if top.origin is None:
        label = world.label(entity)
        raise SceneError(f"entity '{label}' was not spawned from a description to go back to")
    places = {entity: (top.name, top.parent, top.origin)}
    above, waiting = {record.id for record in world.lineage(entity)}, [entity]
    for parent in waiting:
        for child, name, origin in _declared_children(world, parent, places[parent][2]):
            if child in above:
                label = world.label(child)
                raise SceneError(f"'{label}' was spawned below this entity, and is now above it")
            places[child] = (name, parent, origin)
            waiting.append(child)
    for parent in waiting:
        for child in world.records[parent].children if parent in world.records else ():
            if child not in places:
                places[child] = (world.records[child].name, parent, world.records[child].origin)
                waiting.append(child)
    return places


def _declared_children(world: World, parent: int, origin: Plain) -> list[Plain]:
    """Less those whose place another entity has taken."""
    return [
        (child, name, world.records[child].origin if child in world.records else own)
        for child, name, own in origin.get("children", ())
        if world.child(parent, name) in (None, child)
    ]


def _gather_children(core: "Core", parent: EntityRecord) -> None:
    """One that left with a piece is fetched back, and one that has gone gets an empty record."""
    for entity, name, origin in _declared_children(core.world, parent.id, parent.origin):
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
    commit(core, _planned(core, core.world, records, Absent(core.world)), carries_on=True)


def _planned(core: "Core", world: World, records: list[EntityRecord], gone: Container[int]) -> Plan:
    plan = Plan(core, world, core.definitions)
    plan.forgives_absence = True
    for record in records:
        plan.build(record.id, record.origin)
    plan.forget(gone)
    plan.check()
    return plan
