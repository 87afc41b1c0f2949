"""`Resetter`, which puts an entity back as it was spawned."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import NamedTuple

from ...psr import Plain, SceneError
from ..catalog import Current
from ..tick import EventBus, SpawnEvent
from ..wiring import DECLARED, Absent, Subsystems, created_by
from ..world import EntityRecord, EsperContext, World
from .lifecycle import Lifecycle
from .plan import Plan, Planner


class _Member(NamedTuple):
    """An entity in the tree that is being reset, as it will be once the children are gathered."""

    name: str | None
    parent: int | None
    origin: Plain
    """The description that it was spawned from, or None if it has none."""


@dataclass(eq=False)
class Resetter:
    """Tears entities down and builds them again from their origins: their first descriptions."""

    _current: Current
    _events: EventBus
    _esper: EsperContext
    _subsystems: Subsystems
    _planner: Planner
    _lifecycle: Lifecycle
    _set_parent: Callable[[int, int], None]

    def rehearse(self, entity: int) -> None:
        """Plans a reset in a temporary overlay of the world, and changes nothing.

        Raises the `SceneError` that `reset` would raise only after it had torn things down.
        """
        world = self._current.world
        members = _tree_after_gathering(world, entity)
        parts = [
            part
            for member_id in members.keys() & world.records.keys()
            for subsystem in world.records[member_id].subsystems.values()
            for part in subsystem.parts.values()
        ]
        trial = world.overlay(hiding=[made for part in parts for made in created_by(part)])
        rebuilt = []
        doomed = set()
        for member_id, member in members.items():
            record = EntityRecord(member_id, self._esper.new_table(member_id), member.name)
            record.origin = member.origin
            trial.stand_in(record, member.parent)
            if member.origin is None or member.parent in doomed:
                doomed.add(member_id)
            else:
                rebuilt.append(record)
        self._plan_from_origins(trial, rebuilt, Absent(trial, doomed))

    def _gather_children(self, parent: EntityRecord) -> None:
        """Brings back the children that an entity was spawned with, and their children too.

        One that left with a piece is moved back, and one that was despawned gets an empty record.
        """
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
        """Builds an entity and its descendants again, under the same ids.

        A descendant that has no origin is despawned.
        """
        world = self._current.world
        self._gather_children(world.records[entity])
        records = world.subtree(entity)
        self._lifecycle.despawn([record.id for record in records if record.origin is None])
        records = [record for record in records if record.id in world.records]
        self._lifecycle.stop_subsystems(records)
        for record in records:
            self._remove_declared_repositories(record.id)
            world.set_tags(record, ())
        self._lifecycle.detach_all(records)
        plan = self._plan_from_origins(world, records, Absent(world))
        self._lifecycle.commit(plan, defers_errors=True)

    def _remove_declared_repositories(self, entity: int) -> None:
        manager = self._current.world.manager(entity)
        declared = {name: manager[name] for name in manager if manager.creator(name) == DECLARED}
        for name in declared:
            manager.remove(name)
        self._subsystems.release(declared.values())

    def _plan_from_origins(
        self, world: World, records: list[EntityRecord], gone: Container[int]
    ) -> Plan:
        """Returns a checked plan that builds the entities again. Raises `SceneError`."""
        plan = Plan(self._planner, world, self._current.definitions)
        plan.allows_missing_targets = True
        for record in records:
            plan.build(record.id, record.origin)
        plan.forget(gone)
        plan.check()
        return plan


def _tree_after_gathering(world: World, entity: int) -> dict[int, _Member]:
    """Returns the entity and all that would be below it after `_gather_children`, parents first."""
    top = world.record(entity)
    if top.origin is None:
        label = world.label(entity)
        raise SceneError(f"entity '{label}' was not spawned from a description to go back to")
    members = {entity: _Member(top.name, top.parent, top.origin)}
    lineage = {record.id for record in world.lineage(entity)}
    queue = [entity]
    # First come the children that it was spawned with, wherever they are now.
    for parent in queue:
        for child, name, origin in _declared_children(world, parent, members[parent].origin):
            if child in lineage:
                label = world.label(child)
                raise SceneError(f"'{label}' was spawned below this entity, and is now above it")
            members[child] = _Member(name, parent, origin)
            queue.append(child)
    # Then come those that it has gained since.
    for parent in queue:
        if parent not in world.records:
            continue
        for child in world.records[parent].children:
            if child not in members:
                record = world.records[child]
                members[child] = _Member(record.name, parent, record.origin)
                queue.append(child)
    return members


def _declared_children(world: World, parent: int, origin: Plain) -> list[Plain]:
    """Returns the id, the name and the origin of each child that a parent was spawned with.

    A child whose name another entity has taken since is left out.
    """
    return [
        (child, name, world.records[child].origin if child in world.records else listed_origin)
        for child, name, listed_origin in origin.get("children", ())
        if world.child(parent, name) in (None, child)
    ]
