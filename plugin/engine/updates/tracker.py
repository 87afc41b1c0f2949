"""The authority's copy of the shared world, and the updates that keep mirrors in step with it."""

import functools
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from ...ecs import App, Handle, ReloadEvent
from ...ecs.app import core_of
from ...ecs.state import WORLD
from ...psr import Plain, ShardkitError
from ...psr.plain import is_same
from ...psr.registry import Registered
from ...systems.destruction.families import MirroredFamilies
from ...systems.geometry import Floats, Ints
from ...systems.physics import Physics
from .deltas import delta
from .pose_table import FARTHEST, PoseTable, steps_per_unit
from .replica import Replica, Tables, no_tables, source_of
from .sent_rows import SentRows

_MOST_EVENTS = 20_000
"""Between two updates. Beyond it they are dropped, and mirrors start afresh."""

_SPARE_ASSETS = 64
"""Unused assets that a mirror keeps, so that a thing that is spawned again is not sent again."""


class Tracker:
    """It serves one world: see `is_stale`."""

    def __init__(self, app: App) -> None:
        self._app, self._core = app, core_of(app)
        self._basis = self._present_basis()
        self._is_spoiled = False
        self._replica = Replica()
        self._rows = SentRows(self._core.catalog, self._core.current.world)
        self._scale = steps_per_unit(app.service(Physics).pixels_per_unit)
        self._examples: dict[object, int] = {}
        self._events: list[Plain] = []
        self._listening: dict[type, Handle] = {}
        self._tick, self._pace = app.tick, self._present_pace()
        self._revision = -1
        self._holders = self._order = np.empty(0, np.int64)
        self._marks = {WORLD, *self._core.current.world.records}
        self._marks.update(app.service(MirroredFamilies).sources)
        self._replica.take(self._changes())
        self._replica.poses = self._poses()
        self._reloads = app.on(ReloadEvent, self._spoil)
        self._core.changes.readers.append(self._marks)  # last, since what is above may raise

    def close(self) -> None:
        changes = self._core.changes
        changes.readers = [own for own in changes.readers if own is not self._marks]
        for handle in (self._reloads, *self._listening.values()):
            handle.disconnect()

    def _present_basis(self) -> tuple[object, ...]:
        current = self._core.current
        return current.world, current.definitions, self._app.service(Physics).pixels_per_unit

    def _present_pace(self) -> float:
        return 0.0 if self._app.paused else float(self._app.time_scale)

    def _spoil(self, *_: object) -> None:
        self._is_spoiled = True

    @property
    def is_stale(self) -> bool:
        """After a load, a restore, a reload or new definitions, which take a full state."""
        return self._is_spoiled or self._basis != self._present_basis()

    def listen(self, requested: Collection[str]) -> None:
        catalog = self._core.catalog
        for entry in catalog.events:
            is_wanted = entry.cls not in catalog.on_request or entry.name in requested
            if is_wanted and entry.cls not in self._listening:
                note = functools.partial(self._note, entry)
                self._listening[entry.cls] = self._app.on(entry.cls, note)
            elif not is_wanted and entry.cls in self._listening:
                self._listening.pop(entry.cls).disconnect()

    def hears(self, cls: type) -> bool:
        return cls in self._listening

    def _note(self, entry: Registered, event: object) -> None:
        if len(self._events) >= _MOST_EVENTS:
            self._spoil()
            return
        try:
            self._events.append([entry.name, *entry.record.encode(event).values()])
        except (TypeError, ValueError, AttributeError) as error:
            raise ShardkitError(
                f"{event!r} cannot be recorded or mirrored: a field is not of its type ({error})"
            ) from error

    def full(self) -> Plain:
        """As of the last update."""
        sections = self._core.current.definitions.sections
        return self._replica.as_message() | {
            "tick": self._tick,
            "pace": self._pace,
            "scale": self._basis[2],
            # Of prefabs only the names: they are not needed, and may hold local components.
            "definitions": {
                name: own if name in self._core.catalog.sections else {key: {} for key in own}
                for name, own in sections.items()
            },
        }

    def update(self) -> Plain:
        """What has changed since the last. With no news, it has only the `tick`."""
        replica, tick = self._replica, self._app.tick
        data: Plain = {}
        for name, rows in self._changes().items():
            if entries := [*self._enter(name, rows)]:
                data[name] = entries
        before, replica.poses = replica.poses, self._poses()
        if before is not replica.poses and (moves := before.delta_to(replica.poses)) is not None:
            data["poses"] = moves
        if self._events:
            data["events"], self._events = self._events, []
        if self._pace != self._present_pace():
            data["pace"] = self._pace = self._present_pace()
        if data and tick != self._tick + 1:
            data["since"] = self._tick
        data["tick"] = self._tick = tick
        return data

    def _changes(self) -> Tables:
        changes, tables, catalog = no_tables(), self._replica.tables, self._core.catalog
        marked = sorted(self._marks)
        self._marks.clear()
        rows = {entity: self._rows.row(entity) for entity in marked}
        changes["entities"] = self._rows.poll(tables["entities"], fresh=rows) | rows
        sources = {source_of(own.get(e)) or e for e in marked for own in (rows, tables["entities"])}
        for source in sorted(sources):
            if described := self._app.service(MirroredFamilies).describe(source):
                changes["families"][source], asset = described
                if asset.id not in tables["assets"]:
                    changes["assets"][asset.id] = asset.to_data()
            elif source in tables["families"]:
                changes["families"][source] = None
        if len(tables["assets"]) > 2 * len(tables["families"]) + _SPARE_ASSETS:
            families = filter(None, (tables["families"] | changes["families"]).values())
            unused = tables["assets"].keys() - {family["asset"] for family in families}
            changes["assets"] |= dict.fromkeys(sorted(unused))
        for name, store in catalog.stores.items():
            if name not in catalog.local:
                changes["stores"][name] = {"saved": store.save()}
        return changes

    def _enter(self, name: str, rows: dict[Any, Plain]) -> Iterable[Plain]:
        """Each is a key, the key of the row that it is a delta from if any, and that or a row."""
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
                like = self._example_for(key, row) if name == "entities" else None
                yield [key, like, row if like is None else delta(table[like], row)]
                table[key] = row

    def _example_for(self, entity: int, row: Plain) -> int | None:
        """A known entity that a new one is much like. It spares sending an image again."""
        kind, table = source_of(row) or tuple(row["components"]), self._replica.tables["entities"]
        like = next((each for each in (self._examples.get(kind), kind) if each in table), None)
        if len(self._examples) > 1000:
            self._examples.clear()
        self._examples[kind] = entity
        return like  # type: ignore[return-value]

    def _poses(self) -> PoseTable:
        poses, table = self._core.poses, self._replica.poses
        entities = table.entities
        if not np.array_equal(poses.entity, self._holders):
            self._holders, rows = poses.entity.copy(), np.flatnonzero(poses.entity)
            self._order = rows[np.argsort(poses.entity[rows])]
            entities = poses.entity[self._order]
        elif poses.revision == self._revision:
            return table
        self._revision = poses.revision
        return self._in_steps(entities, poses.world.take(self._order, axis=0)[:, :3])

    def speeds(self) -> PoseTable:
        """The velocities of the entities of the last update."""
        rows = self._core.poses.world.take(self._order, axis=0)
        return self._in_steps(self._replica.poses.entities, rows[:, 3:])

    def _in_steps(self, entities: Ints, rows: Floats) -> PoseTable:
        steps = np.rint(rows * self._scale)
        return PoseTable(entities, np.fmax(np.fmin(steps, FARTHEST), -FARTHEST).astype(np.int64))
