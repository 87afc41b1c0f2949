"""Makes a snapshot the running world. All of it is decoded first, off to the side."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...psr import CheckpointError, Plain, Record, Role, SceneError, ShardkitError, record_of
from ...psr.fields import Declaration
from ..catalog import Catalog, Current, Definitions, Draft, descend
from ..lifecycle import Lifecycle, Plan, Planner
from ..tick import EventBus, Operations, RestoreEvent, Status
from ..wiring import Observers, decode_links, register_created, repository_fields
from ..world import PORT_TYPES, Subsystem, View, World, add_port, membership
from .snapshot import PRIVATE, Snapshot, SnapshotTaker


@dataclass(eq=False)
class Restorer:
    _current: Current
    _status: Status
    _operations: Operations
    _events: EventBus
    _observers: Observers
    _planner: Planner
    _lifecycle: Lifecycle
    _taker: SnapshotTaker

    def restore(self, snapshot: Snapshot) -> None:
        try:
            rebuilt = _Rebuilt(self._planner, snapshot)
        except (ShardkitError, LookupError, TypeError, ValueError) as error:
            raise CheckpointError(f"the snapshot does not fit this engine: {error}") from error
        with self._operations.begin():
            self._install(rebuilt)
            self._announce(None)

    def restore_untrusted(
        self,
        snapshot: Snapshot,
        data: Plain,
        refusing: Callable[[], contextlib.AbstractContextManager[None]],
        quietly: bool = False,
    ) -> None:
        """For a file. If it fails in a way that no check foresaw, the old world is put back."""
        with refusing():
            rebuilt = _Rebuilt(self._planner, snapshot)
            rebuilt.check_files()
        before = None
        with contextlib.suppress(CheckpointError):
            before = self._taker.take(), _Held(self._current.world)
        with self._operations.begin():
            mark = self._events.mark()
            try:
                with refusing():
                    self._install(rebuilt, stops_at_fault=True)
            except Exception:
                self._events.drop_since(mark)
                if before is not None:
                    with self._operations.ignoring_failures():
                        self._install(_Rebuilt(self._planner, *before))
                raise
            if not quietly:
                self._announce(data)

    def rehearse(self, snapshot: Snapshot) -> None:
        """Raises as loading it would, and changes nothing."""
        _Rebuilt(self._planner, snapshot).check_files()

    def reseat(self, snapshot: Snapshot) -> None:
        """Restores the present moment, so that hidden state is as after any other restore of it.

        Components and repositories stay the objects that they are.
        """
        rebuilt = _Rebuilt(self._planner, snapshot, _Held(self._current.world))
        with self._operations.begin():
            self._install(rebuilt)

    def _install(self, rebuilt: "_Rebuilt", stops_at_fault: bool = False) -> None:
        """Unless it stops, what a hook or a part raises comes out once the rest is built."""
        plan = rebuilt.plan
        with self._status.restoring_as(True):
            self._lifecycle.replace_world(plan.world, plan.definitions)
            self._status.tick = rebuilt.tick
            for own in plan.components.values() if rebuilt.held else ():
                for component in own.values():
                    if isinstance(component, View):  # which has just been told that it is stale
                        vars(component).pop("_edit", None)
            for put_in_place in rebuilt.stores:
                put_in_place() if stops_at_fault else self._operations.guard(put_in_place)
            self._lifecycle.commit(plan, carries_on=not stops_at_fault)

    def _announce(self, data: Plain) -> None:
        self._observers.all_due()
        self._events.queue(RestoreEvent(self._status.tick, data))


class _Held:
    """The objects of the running world, which a host may be holding."""

    def __init__(self, world: World) -> None:
        records = world.records
        self.history = world.history
        self.components = {entity: dict(own.components) for entity, own in records.items()}
        self.repositories: dict[tuple[Any, ...], Any] = {
            (entity, name): repository
            for entity in (None, *(e for e, own in records.items() if own.repositories))
            for name, repository in world.manager(entity).items()
        }
        self.repositories |= {
            (entity, subsystem.name, name, field): getattr(part, field)
            for entity, record in records.items()
            for subsystem in record.subsystems.values()
            for name, part in subsystem.parts.items()
            for field, _ in repository_fields(part, Role.CREATES)
        }


class _Rebuilt:
    def __init__(self, planner: Planner, snapshot: Snapshot, held: _Held | None = None) -> None:
        data, catalog = snapshot.data, planner.catalog
        definitions = Definitions(data["definitions"], snapshot.root, set(data["files"]))
        self.tick, self.held = snapshot.tick, held
        self.plan = plan = Plan(planner, World(data["next_entity"]), definitions)
        self._create_entities(data["entities"])
        for name, column in data["components"].items():
            entry = catalog.components.named(name)
            for entity, values in zip(column["entities"], column["values"], strict=True):
                kept = held and held.components[entity][entry.cls]
                plan.components[entity][entry.cls] = (
                    restored(entry.record, values) if kept is None else kept
                )
        if held:
            plan.world.history = held.history
            for entity, own in held.components.items():
                plan.components[entity] |= {c: own[c] for c in own if c in catalog.unsaved}
        for entity, name, type_name, values in data["repositories"]:
            record = catalog.repositories.named(type_name).record
            plan.declare_repository(entity, name, self._repository((entity, name), record, values))
        if "settings" not in plan.world.repositories:
            raise CheckpointError("it has no settings")
        for saved in data["subsystems"]:
            subsystem = plan.add_subsystem(saved["entity"], saved["name"], saved["enabled"])
            for saved_part in saved["parts"]:
                self._add_part(subsystem, saved_part)
        plan.links = decode_links(data["links"])
        for target in plan.links:
            descend(plan.resolver.owner(target), target.fields[:1])
        kept = data["stores"] | data["unhashed"]
        if extra := kept.keys() - catalog.stores.keys():
            raise CheckpointError(f"no plugin keeps the state '{min(extra)}'")
        stores = [(store, kept.get(name)) for name, store in catalog.stores.items()]
        self.stores = [store.prepare(saved) for store, saved in stores if saved is not None]

    def _create_entities(self, entities: Plain) -> None:
        plan, rows = self.plan, {row[0]: row for row in entities}
        for entity in parents_first({entity: row[2] for entity, row in rows.items()}):
            _, name, parent, tags, origin = rows[entity]
            record = plan.create(name, parent, entity)
            record.origin = origin
            if tags:
                plan.world.set_tags(record, tags)
            plan.components[entity] = {}

    def _repository(self, key: tuple[Any, ...], record: Record, values: Plain) -> Any:
        return self.held.repositories[key] if self.held else restored(record, values)

    def _add_part(self, subsystem: Subsystem, saved: Plain) -> None:
        def repository(field: str, record: Record) -> Any:
            key = (subsystem.entity, subsystem.name, saved["name"], field)
            return self._repository(key, record, saved["created"].get(field, (None, {}))[1])

        plan_part(self.plan, subsystem, saved, repository)

    def check_files(self) -> None:
        """Reads now what would otherwise be missed in mid-game."""
        try:
            check_definitions(self.plan.catalog, self.plan.definitions)
            check_loaded(self.plan)
        except SceneError as error:
            advice = "; if the game's files have moved, pass root="
            raise CheckpointError(f"{error}{advice * ('no such file' in str(error))}") from None


def parents_first(parents: dict[int, int | None]) -> Iterator[int]:
    """The keys in their order, except that a parent, which may be younger, precedes its child."""
    left = dict(parents)
    for first in parents:
        lineage: list[int] = []
        entity: int | None = first
        while entity in left:
            lineage.append(entity)
            entity = left.pop(entity)
        if entity in lineage:
            raise CheckpointError("an entity is its own ancestor")
        yield from reversed(lineage)


def restored(record: Record, values: Plain) -> Any:
    if PRIVATE not in values:
        return record.restore(values)
    made = record.restore({name: value for name, value in values.items() if name != PRIVATE})
    made.load_private(copy.deepcopy(values[PRIVATE]))
    return made


def plan_part(
    plan: Plan, subsystem: Subsystem, saved: Plain, repository: Callable[[str, Record], Any]
) -> None:
    """`repository` gives what the part creates, for each such field."""
    part = restored(plan.catalog.parts.named(saved["type"]).record, saved["fields"])
    plan.add_part(subsystem, saved["name"], part, saved["repository_names"])
    for field, cls in repository_fields(part, Role.CREATES):
        register_created(plan.world, part, field, repository(field, record_of(cls)))
    for name, port in saved["ports"].items():
        declared = Declaration(Role(port["role"]), port["description"])
        add_port(part, name, PORT_TYPES[port["type"]], port["default"], declared)
        setattr(part, name, membership(part).ports[name][1].kind.decode(port["value"]))


def check_definitions(catalog: Catalog, definitions: Definitions) -> None:
    for section, check in catalog.section_checks.items():
        for name in definitions.sections[section]:
            check(definitions.decoded(section, name, catalog.sections[section]), definitions.root)


def check_loaded(plan: Plan) -> None:
    for watch in plan.catalog.watches:
        for entity, own in plan.components.items() if watch.loaded else ():
            if watch.loaded and watch.cls in own:
                watch.loaded(Draft(plan, entity), own[watch.cls])
