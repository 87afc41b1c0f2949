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
from .rows import WORLD_ROW, Keys, RowReader, RowWriter
from .snapshot import Snapshot, SnapshotTaker, rows_of


@dataclass(eq=False)
class Restorer:
    """Replaces an app's world with that of a snapshot."""

    _status: Status
    _operations: Operations
    _events: EventBus
    _observers: Observers
    _planner: Planner
    _lifecycle: Lifecycle
    _taker: SnapshotTaker

    def restore(self, snapshot: Snapshot) -> None:
        """Restores a snapshot from memory. Raises `CheckpointError` if it does not fit the app."""
        try:
            decoded = _DecodedSnapshot(self._planner, snapshot)
        except (ShardkitError, LookupError, TypeError, ValueError) as error:
            raise CheckpointError(f"the snapshot does not fit this engine: {error}") from error
        with self._operations.begin():
            self._install(decoded)
            self._announce(None)

    def restore_untrusted(
        self,
        snapshot: Snapshot,
        data: Plain,
        naming_file: Callable[[], contextlib.AbstractContextManager[None]],
        quietly: bool = False,
    ) -> None:
        """Restores a snapshot from a file. If that fails half way, the old world is put back.

        Errors pass through a `naming_file()` block. Unless `quietly`, a `RestoreEvent` is sent,
        which carries the host's `data`.
        """
        with naming_file():
            decoded = _DecodedSnapshot(self._planner, snapshot)
            decoded.check_files()
        old_world = None
        with contextlib.suppress(CheckpointError):  # the running world may not be savable
            old_world = self._taker.take(), _HeldObjects(self._planner)
        with self._operations.begin():
            mark = self._events.mark()
            try:
                with naming_file():
                    self._install(decoded, stops_at_fault=True)
            except Exception:
                self._events.drop_since(mark)
                if old_world is not None:
                    with self._operations.ignoring_failures():
                        self._install(_DecodedSnapshot(self._planner, *old_world))
                raise
            if not quietly:
                self._announce(data)

    def check_restorable(self, snapshot: Snapshot) -> None:
        """Raises what loading the snapshot would raise, and changes nothing."""
        _DecodedSnapshot(self._planner, snapshot).check_files()

    def restore_in_place(self, snapshot: Snapshot) -> None:
        """Restores the present moment, so that hidden state is as after any other restore of it.

        Components and repositories stay the objects that they are.
        """
        decoded = _DecodedSnapshot(self._planner, snapshot, _HeldObjects(self._planner))
        with self._operations.begin():
            self._install(decoded)

    def _install(self, decoded: "_DecodedSnapshot", stops_at_fault: bool = False) -> None:
        """Swaps the worlds. By default, what a hook or a part raises waits until all is built."""
        plan = decoded.plan
        with self._status.restoring_as(True):
            self._lifecycle.replace_world(plan.world, plan.definitions)
            self._status.tick = decoded.tick
            if decoded.held:
                _revive_views(plan)
            for install_store in decoded.store_installers:
                if stops_at_fault:
                    install_store()
                else:
                    self._operations.guard(install_store)
            self._lifecycle.commit(plan, defers_errors=not stops_at_fault)

    def _announce(self, data: Plain) -> None:
        self._observers.all_due()
        self._events.queue(RestoreEvent(self._status.tick, data))


def _revive_views(plan: Plan) -> None:
    """Lets reused views be written again. Replacing their world has just made them stale."""
    for components in plan.components.values():
        for component in components.values():
            if isinstance(component, View):
                vars(component).pop("_edit", None)


class _HeldObjects(RowWriter):
    """The components and repositories of the running world, which a host may be holding.

    It finds them by writing every row, with an `encode` that collects instead of encoding.
    """

    def __init__(self, planner: Planner) -> None:
        catalog = planner.catalog
        world = planner.current.world
        super().__init__(catalog, world, catalog.unsaved)
        self.history = world.history
        self.owners: dict[tuple[int, Keys], Any] = {}
        self.unsaved = {
            entity: {
                cls: component
                for cls, component in record.components.items()
                if cls in catalog.unsaved
            }
            for entity, record in world.records.items()
        }
        for entity in (WORLD_ROW, *world.records):
            self.row(entity)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        """Keeps the object, unless it is a part, since parts are always built anew."""
        if not isinstance(owner, Part):
            self.owners[entity, keys] = owner
        return {}


class _DecodedSnapshot:
    """A snapshot as a plan for a new world, which is ready to be installed."""

    def __init__(
        self, planner: Planner, snapshot: Snapshot, held: _HeldObjects | None = None
    ) -> None:
        data = snapshot.data
        definitions = Definitions(data["definitions"], snapshot.root, set(data["files"]))
        self.tick = snapshot.tick
        self.held = held
        self.plan = Plan(planner, World(data["next_entity"]), definitions)
        self._plan_entities(data)
        self._plan_links(data["links"])
        self.store_installers = _prepare_stores(planner.catalog, data["stores"] | data["unhashed"])

    def _plan_entities(self, data: Plain) -> None:
        plan = self.plan
        rows = rows_of(data)
        reader = RowReader(plan, self.held.owners if self.held else None)
        reader.create(rows)
        for entity, *_, origin in data["entities"]:
            plan.world.records[entity].origin = origin
        reader.fill(WORLD_ROW, rows.pop(WORLD_ROW))
        plan.add_world_repositories()
        for entity, row in rows.items():
            reader.fill(entity, row)
        if self.held:
            plan.world.history = self.held.history
            for entity, components in self.held.unsaved.items():
                plan.components[entity] |= components

    def _plan_links(self, saved: Plain) -> None:
        self.plan.links = decode_links(saved)
        for target in self.plan.links:
            # This raises if the linked field does not exist.
            descend(self.plan.resolver.owner(target), target.fields[:1])

    def check_files(self) -> None:
        """Reads the world's files now, so that a missing one is not found out in mid-game."""
        try:
            check_definitions(self.plan.catalog, self.plan.definitions)
            check_loaded(self.plan)
        except SceneError as error:
            message = str(error)
            if "no such file" in message:
                message += "; if the game's files have moved, pass root="
            raise CheckpointError(message) from None


def _prepare_stores(catalog: Catalog, saved: Plain) -> list[Callable[[], object]]:
    """Decodes the data of each store, and returns the functions that put the results in place."""
    if unknown := saved.keys() - catalog.stores.keys():
        raise CheckpointError(f"no plugin keeps the state '{min(unknown)}'")
    return [
        store.prepare(saved[name])
        for name, store in catalog.stores.items()
        if saved.get(name) is not None
    ]


def check_definitions(catalog: Catalog, definitions: Definitions) -> None:
    """Runs each section's check on its definitions. Raises `SceneError`."""
    for section, check in catalog.section_checks.items():
        for name in definitions.sections[section]:
            check(definitions.decoded(section, name, catalog.sections[section]), definitions.root)


def check_loaded(plan: Plan) -> None:
    """Runs the `loaded` hooks on the components of a plan. Raises `SceneError`."""
    for watch in plan.catalog.watches:
        if watch.loaded:
            for entity, components in plan.components.items():
                if watch.cls in components:
                    watch.loaded(Draft(plan, entity), components[watch.cls])
