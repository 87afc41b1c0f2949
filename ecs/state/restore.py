"""Makes a snapshot the running world. All of it is decoded first, off to the side."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...psr import CheckpointError, Plain, SceneError, ShardkitError
from ..catalog import Catalog, Definitions, Draft, descend
from ..lifecycle import Lifecycle, Plan, Planner
from ..tick import EventBus, Operations, RestoreEvent, Status
from ..wiring import Observers, decode_links
from ..world import Part, View, World
from .rows import WORLD, Keys, RowReader, RowWriter
from .snapshot import Snapshot, SnapshotTaker, rows_of


@dataclass(eq=False)
class Restorer:
    _status: Status
    _operations: Operations
    _events: EventBus
    _observers: Observers
    _planner: Planner
    _lifecycle: Lifecycle
    _taker: SnapshotTaker

    def restore(self, snapshot: Snapshot) -> None:
        try:
            rebuilt = _DecodedSnapshot(self._planner, snapshot)
        except (ShardkitError, LookupError, TypeError, ValueError) as error:
            raise CheckpointError(f"the snapshot does not fit this engine: {error}") from error
        with self._operations.begin():
            self._install(rebuilt)
            self._announce(None)

    def restore_untrusted(
        self,
        snapshot: Snapshot,
        data: Plain,
        as_checkpoint_error: Callable[[], contextlib.AbstractContextManager[None]],
        quietly: bool = False,
    ) -> None:
        """For a file. If it fails in a way that no check foresaw, the old world is put back."""
        with as_checkpoint_error():
            rebuilt = _DecodedSnapshot(self._planner, snapshot)
            rebuilt.check_files()
        before = None
        with contextlib.suppress(CheckpointError):
            before = self._taker.take(), _HeldObjects(self._planner)
        with self._operations.begin():
            mark = self._events.mark()
            try:
                with as_checkpoint_error():
                    self._install(rebuilt, stops_at_fault=True)
            except Exception:
                self._events.drop_since(mark)
                if before is not None:
                    with self._operations.ignoring_failures():
                        self._install(_DecodedSnapshot(self._planner, *before))
                raise
            if not quietly:
                self._announce(data)

    def rehearse(self, snapshot: Snapshot) -> None:
        """Raises as loading it would, and changes nothing."""
        _DecodedSnapshot(self._planner, snapshot).check_files()

    def restore_in_place(self, snapshot: Snapshot) -> None:
        """Restores the present moment, so that hidden state is as after any other restore of it.

        Components and repositories stay the objects that they are.
        """
        rebuilt = _DecodedSnapshot(self._planner, snapshot, _HeldObjects(self._planner))
        with self._operations.begin():
            self._install(rebuilt)

    def _install(self, rebuilt: "_DecodedSnapshot", stops_at_fault: bool = False) -> None:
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


class _HeldObjects(RowWriter):
    """The components and repositories of the running world, which a host may be holding."""

    def __init__(self, planner: Planner) -> None:
        catalog, world = planner.catalog, planner.current.world
        super().__init__(catalog, world, catalog.unsaved)
        self.history = world.history
        self.owners: dict[tuple[int, Keys], Any] = {}
        self.unsaved = {
            entity: {cls: own for cls, own in record.components.items() if cls in catalog.unsaved}
            for entity, record in world.records.items()
        }
        for entity in (WORLD, *world.records):
            self.row(entity)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        if not isinstance(owner, Part):
            self.owners[entity, keys] = owner
        return {}


class _DecodedSnapshot:
    def __init__(
        self, planner: Planner, snapshot: Snapshot, held: _HeldObjects | None = None
    ) -> None:
        data, catalog = snapshot.data, planner.catalog
        definitions = Definitions(data["definitions"], snapshot.root, set(data["files"]))
        self.tick, self.held = snapshot.tick, held
        self.plan = plan = Plan(planner, World(data["next_entity"]), definitions)
        rows, reader = rows_of(data), RowReader(plan, held.owners if held else None)
        reader.create(rows)
        for entity, *_, origin in data["entities"]:
            plan.world.records[entity].origin = origin
        reader.fill(WORLD, rows.pop(WORLD))
        plan.add_world_repositories()
        for entity, row in rows.items():
            reader.fill(entity, row)
        if held:
            plan.world.history = held.history
            for entity, own in held.unsaved.items():
                plan.components[entity] |= own
        plan.links = decode_links(data["links"])
        for target in plan.links:
            descend(plan.resolver.owner(target), target.fields[:1])
        kept = data["stores"] | data["unhashed"]
        if extra := kept.keys() - catalog.stores.keys():
            raise CheckpointError(f"no plugin keeps the state '{min(extra)}'")
        stores = [(store, kept.get(name)) for name, store in catalog.stores.items()]
        self.stores = [store.prepare(saved) for store, saved in stores if saved is not None]

    def check_files(self) -> None:
        """Reads now what would otherwise be missed in mid-game."""
        try:
            check_definitions(self.plan.catalog, self.plan.definitions)
            check_loaded(self.plan)
        except SceneError as error:
            advice = "; if the game's files have moved, pass root="
            raise CheckpointError(f"{error}{advice * ('no such file' in str(error))}") from None


def check_definitions(catalog: Catalog, definitions: Definitions) -> None:
    for section, check in catalog.section_checks.items():
        for name in definitions.sections[section]:
            check(definitions.decoded(section, name, catalog.sections[section]), definitions.root)


def check_loaded(plan: Plan) -> None:
    for watch in plan.catalog.watches:
        for entity, own in plan.components.items() if watch.loaded else ():
            if watch.loaded and watch.cls in own:
                watch.loaded(Draft(plan, entity), own[watch.cls])
