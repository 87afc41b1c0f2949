"""The authority's copy of the shared world, and the updates that keep mirrors in step with it."""

import functools
from collections.abc import Collection, Container, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...ecs import App, Handle, ReloadEvent
from ...ecs.app import core_of
from ...ecs.catalog import Catalog, Definitions
from ...ecs.state import PRIVATE, Keys, RowWatcher
from ...ecs.world import Changes, Part, World, added_ports
from ...psr import Plain, ShardkitError, record_of
from ...psr.plain import is_same
from ...psr.registry import Registered
from ...systems.destruction.families import MirroredFamilies
from ...systems.geometry import Floats, Ints
from ...systems.physics import Physics
from .deltas import delta
from .pose_table import FARTHEST, PoseTable, steps_per_unit
from .replica import Replica, Tables, empty_tables, source_of

_MOST_EVENTS = 20_000
"""If more events than this come between two updates, they are dropped and mirrors start afresh."""
_SPARE_ASSETS = 64
"""Mirrors keep so many unused assets, so that a thing that is spawned again is not sent again."""
_MOST_EXAMPLES = 1000


class _SentRows(RowWatcher):
    """Writes rows as mirrors get them, which is without local components and local fields."""

    def __init__(self, catalog: Catalog, world: World, changes: Changes) -> None:
        super().__init__(catalog, world, changes, catalog.unsent)

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        """Returns an object's sent fields, and polls it unless its type announces its changes."""
        encoded = super().encode(entity, keys, owner)
        values = encoded["fields"] if isinstance(owner, Part) else encoded
        sent = record_of(type(owner)).sent_fields
        for name in values.keys() - sent.keys() - {PRIVATE}:
            del values[name]
        if type(owner) not in self._catalog.announced:
            ports = (port for _, port in added_ports(owner).values())
            self.poll_from_now(entity, keys, owner, [*sent.values(), *ports])
        return encoded

    def take_marked(self) -> dict[int, Plain]:
        """Returns the rows of the marked entities, with None for a despawn, and unmarks them."""
        marked = sorted(self.marked)
        self.marked.clear()
        return {entity: self.row(entity) for entity in marked}

    def take_polled(self, known: dict[int, Plain], skipped: Container[int]) -> dict[int, Plain]:
        """Returns those `known` rows that may have changed unmarked, brought up to date."""
        rows: dict[int, Plain] = {}
        for entity, keys in sorted(self.suspects()):
            if entity not in skipped:
                encoded = self.encode(entity, keys, self._polled[entity][keys])
                rows[entity] = _merged_at(rows.get(entity) or known[entity], keys, encoded)
        return rows


def _merged_at(data: Plain, keys: Keys, values: Plain) -> Plain:
    """Returns a copy of nested dicts, with `values` merged into the one that `keys` lead to."""
    if not keys:
        return data | values
    return data | {keys[0]: _merged_at(data[keys[0]], keys[1:], values)}


class _Basis(NamedTuple):
    """The things that no update can describe a change of."""

    world: World
    definitions: Definitions
    pixels_per_unit: float


class Tracker:
    """Follows one world, and says what has changed in it. Once it `is_stale`, make a new one."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._core = core_of(app)
        self._basis = self._present_basis()
        self._must_restart = False
        self._replica = Replica()
        self._tick = app.tick
        self._pace = self._present_pace()
        self._examples: dict[object, int] = {}
        """The last new entity of each family, and of each set of component types."""
        self._events: list[Plain] = []
        self._listeners: dict[type, Handle] = {}

        self._scale = steps_per_unit(self._basis.pixels_per_unit)
        self._pose_revision = -1
        self._entity_by_pose_row = np.empty(0, np.int64)
        """A copy of `poses.entity`, to notice when rows are taken or given up."""
        self._pose_rows = np.empty(0, np.int64)
        """The rows of `poses` that are in use, in the order of their entities."""

        self._rows = _SentRows(self._core.catalog, self._basis.world, self._core.changes)
        self._rows.marked.update(app.service(MirroredFamilies).sources)
        self._replica.change_rows(self._collect_changes())
        self._replica.poses = self._present_poses()
        # These come last, since what is above may raise, and then nobody would call `close`.
        self._reload_listener = app.on(ReloadEvent, self._demand_restart)
        self._rows.subscribe()

    def close(self) -> None:
        """Stops following the world."""
        self._rows.close()
        for handle in (self._reload_listener, *self._listeners.values()):
            handle.disconnect()

    def _present_basis(self) -> _Basis:
        current = self._core.current
        pixels_per_unit = self._app.service(Physics).pixels_per_unit
        return _Basis(current.world, current.definitions, pixels_per_unit)

    def _present_pace(self) -> float:
        return 0.0 if self._app.paused else float(self._app.time_scale)

    def _demand_restart(self, *_: object) -> None:
        self._must_restart = True

    @property
    def is_stale(self) -> bool:
        """Whether a full state is needed, as after a load, a restore or a reload."""
        return self._must_restart or self._basis != self._present_basis()

    def listen(self, requested: Collection[str]) -> None:
        """Collects events for the updates. Of the types sent on request, it takes those named."""
        catalog = self._core.catalog
        for entry in catalog.events:
            is_wanted = entry.cls not in catalog.on_request or entry.name in requested
            if is_wanted and entry.cls not in self._listeners:
                collect = functools.partial(self._collect_event, entry)
                self._listeners[entry.cls] = self._app.on(entry.cls, collect)
            elif not is_wanted and entry.cls in self._listeners:
                self._listeners.pop(entry.cls).disconnect()

    def hears(self, cls: type) -> bool:
        """Returns whether it collects the events of a type."""
        return cls in self._listeners

    def _collect_event(self, entry: Registered, event: object) -> None:
        if len(self._events) >= _MOST_EVENTS:
            self._demand_restart()
            return
        try:
            self._events.append([entry.name, *entry.record.encode(event).values()])
        except (TypeError, ValueError, AttributeError) as error:
            raise ShardkitError(
                f"{event!r} cannot be recorded or mirrored: a field is not of its type ({error})"
            ) from error

    def full(self) -> Plain:
        """Returns the full state, as it was at the last `update`."""
        definitions = {}
        for section, entries in self._core.current.definitions.sections.items():
            if section in self._core.catalog.sections:
                definitions[section] = entries
            else:  # a mirror needs only the names of prefabs, which may hold local components
                definitions[section] = {name: {} for name in entries}
        return self._replica.as_message() | {
            "tick": self._tick,
            "pace": self._pace,
            "scale": self._basis.pixels_per_unit,
            "definitions": definitions,
        }

    def update(self) -> Plain:
        """Returns what has changed since the last call. With no news, it has only the `tick`."""
        data: Plain = {}
        for name, rows in self._collect_changes().items():
            if entries := list(self._store_rows(name, rows)):
                data[name] = entries

        old_poses = self._replica.poses
        self._replica.poses = self._present_poses()
        if self._replica.poses is not old_poses:
            moves = old_poses.delta_to(self._replica.poses)
            if moves is not None:
                data["poses"] = moves

        if self._events:
            data["events"] = self._events
            self._events = []
        if self._pace != self._present_pace():
            data["pace"] = self._pace = self._present_pace()
        tick = self._app.tick
        if data and tick != self._tick + 1:
            data["since"] = self._tick
        data["tick"] = self._tick = tick
        return data

    def _collect_changes(self) -> Tables:
        """Returns the present form of every row that may have changed."""
        changes = empty_tables()
        marked = self._rows.take_marked()
        polled = self._rows.take_polled(self._replica.tables["entities"], skipped=marked)
        changes["entities"] = polled | marked
        self._collect_families(marked, changes)
        self._drop_unused_assets(changes)
        catalog = self._core.catalog
        for name, store in catalog.stores.items():
            if name not in catalog.local:
                changes["stores"][name] = {"saved": store.save()}
        return changes

    def _collect_families(self, marked: dict[int, Plain], changes: Tables) -> None:
        """Adds the families that the marked entities are or were in, and their new assets."""
        tables = self._replica.tables
        sources = set()
        for entity, row in marked.items():
            # An entity that is not a piece may be the source of a family itself.
            sources.add(source_of(row) or entity)
            sources.add(source_of(tables["entities"].get(entity)) or entity)
        families = self._app.service(MirroredFamilies)
        for source in sorted(sources):
            if described := families.describe(source):
                changes["families"][source], asset = described
                if asset.id not in tables["assets"]:
                    changes["assets"][asset.id] = asset.to_data()
            elif source in tables["families"]:
                changes["families"][source] = None

    def _drop_unused_assets(self, changes: Tables) -> None:
        tables = self._replica.tables
        if len(tables["assets"]) > 2 * len(tables["families"]) + _SPARE_ASSETS:
            families = tables["families"] | changes["families"]
            used = {family["asset"] for family in families.values() if family}
            for key in sorted(tables["assets"].keys() - used):
                changes["assets"][key] = None

    def _store_rows(self, name: str, rows: dict[Any, Plain]) -> Iterator[Plain]:
        """Puts rows in the replica, and yields a message's entry for each that differs."""
        table = self._replica.tables[name]
        for key, row in rows.items():
            if row is None:
                if table.pop(key, None) is not None:
                    yield [key, None, None]
            elif key in table:
                if not is_same(table[key], row):
                    yield [key, key, delta(table[key], row)]
                table[key] = row
            else:
                example = self._example_for(key, row) if name == "entities" else None
                yield [key, example, row if example is None else delta(table[example], row)]
                table[key] = row

    def _example_for(self, entity: int, row: Plain) -> int | None:
        """Returns a known entity that a new one is much like, so that only a delta is sent."""
        known = self._replica.tables["entities"]
        source = source_of(row)
        group = source or tuple(row["components"])
        example = self._examples.get(group)
        if example not in known:
            example = source if source and source in known else None
        if len(self._examples) > _MOST_EXAMPLES:
            self._examples.clear()
        self._examples[group] = entity
        return example

    def _present_poses(self) -> PoseTable:
        """Returns the world's poses, as the replica's very table if none has changed."""
        poses = self._core.poses
        entities = self._replica.poses.entities
        if not np.array_equal(poses.entity, self._entity_by_pose_row):
            self._entity_by_pose_row = poses.entity.copy()
            used = np.flatnonzero(poses.entity)
            self._pose_rows = used[np.argsort(poses.entity[used])]
            entities = poses.entity[self._pose_rows]
        elif poses.revision == self._pose_revision:
            return self._replica.poses
        self._pose_revision = poses.revision
        return self._in_steps(entities, poses.world.take(self._pose_rows, axis=0)[:, :3])

    def speeds(self) -> PoseTable:
        """Returns the velocities of the entities of the last update."""
        rows = self._core.poses.world.take(self._pose_rows, axis=0)
        return self._in_steps(self._replica.poses.entities, rows[:, 3:])

    def _in_steps(self, entities: Ints, rows: Floats) -> PoseTable:
        steps = np.rint(rows * self._scale)
        in_range = np.fmax(np.fmin(steps, FARTHEST), -FARTHEST)  # unlike `clip`, it removes NaN
        return PoseTable(entities, in_range.astype(np.int64))
