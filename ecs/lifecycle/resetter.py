"""Puts an entity back as it was spawned."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from ...psr import Plain, SceneError
from ..catalog import Current
from ..tick import EventBus, SpawnEvent
from ..wiring import DECLARED, Absent, Subsystems, created_by
from ..world import EntityRecord, EsperContext, World
from .lifecycle import Lifecycle
from .plan import Plan, Planner


@dataclass(eq=False)
class Resetter:
    _current: Current
    _events: EventBus
    _esper: EsperContext
    _subsystems: Subsystems
    _planner: Planner
    _lifecycle: Lifecycle
    _set_parent: Callable[[int, int], None]

    def rehearse(self, entity: int) -> None:
        """Raises `SceneError` now, if `reset` would after it has torn things down."""
        world = self._current.world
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
            record = EntityRecord(each, self._esper.new_table(each), name)
            record.origin = origin
            trial.stand_in(record, parent)
            if origin is None or parent in doomed:
                doomed.add(each)
            else:
                records.append(record)
        self._planned(trial, records, Absent(trial, doomed))

    def _gather_children(self, parent: EntityRecord) -> None:
        """One that left with a piece comes back, and one that has gone gets an empty record."""
        world = self._current.world
        for entity, name, origin in _declared_children(world, parent.id, parent.origin):
            if entity in world.records:
                self._set_parent(entity, parent.id)
            else:
                record = EntityRecord(entity, self._esper.new_table(entity), name)
                record.origin = origin
                world.add(record, parent.id)
                self._events.queue(SpawnEvent(entity))
            self._gather_children(world.records[entity])

    def reset(self, entity: int) -> None:
        """Builds the entity and its declared children again, under their own ids."""
        world = self._current.world
        self._gather_children(world.records[entity])
        records = world.subtree(entity)
        self._lifecycle.despawn([record.id for record in records if record.origin is None])
        records = [record for record in records if record.id in world.records]
        self._subsystems.stop([sub for record in records for sub in record.subsystems.values()])
        for record in records:
            manager = world.manager(record.id)
            declared = {
                name: manager[name] for name in manager if manager.creator(name) == DECLARED
            }
            for name in declared:
                manager.remove(name)
            self._subsystems.release(declared.values())
            world.set_tags(record, ())
        self._lifecycle.detach({record.id: list(record.components) for record in records})
        self._lifecycle.commit(self._planned(world, records, Absent(world)), carries_on=True)

    def _planned(self, world: World, records: list[EntityRecord], gone: Container[int]) -> Plan:
        plan = Plan(self._planner, world, self._current.definitions)
        plan.forgives_absence = True
        for record in records:
            plan.build(record.id, record.origin)
        plan.forget(gone)
        plan.check()
        return plan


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
