"""`Timeline`, which keeps snapshots in memory to rewind to."""

import bisect
import contextlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ...psr import CheckpointError, Plain, ShardkitError
from ..catalog import Catalog
from ..loading import ReloadEvent
from ..state import ChangedRows, KeptRow, Snapshot, with_rows
from ..tick import Order, TickBeginEvent, TickEndEvent, collector_paused
from ..world import Frozen, freeze, thaw

if TYPE_CHECKING:
    from .app import App

# Estimates of what Python's own objects take, beside the data in them.
_BYTES_PER_ARRAY = 130
_BYTES_PER_ROW = 250
_BYTES_PER_POINTER = 8

_Rows = dict[int, KeptRow | None]
"""The saved row of each entity. None stands for an entity that has gone."""


@dataclass
class _Keyframe:
    """The world at one tick.

    Its data is frozen, since as ordinary objects it would give the cycle collector much to walk.
    """

    tick: int
    frozen: Frozen
    """The snapshot without its rows."""
    root: Path
    definitions: Plain
    scene_origin: Plain
    """This and `definitions` are shared with the running world, and so are not frozen."""
    rows: _Rows
    """The rows that differ from the keyframe before. The first keyframe has every row."""


class Timeline:
    """Keeps keyframes, which are snapshots in memory, and rewinds the world to them.

    `App.keep_keyframes` makes one. Loading a scene, or restoring anything but one of its keyframes,
    empties it.
    """

    def __init__(self, app: "App", every: int, budget: int) -> None:
        if not (isinstance(every, int) and every > 0 and isinstance(budget, int | float)):
            raise ShardkitError(
                "keyframes take `every`, in ticks from 1 up, and `budget`, in bytes"
            )
        self.every = every
        """The number of ticks between keyframes."""
        self.budget = budget
        """The most bytes that the keyframes may take before the oldest are dropped."""
        self.bytes = 0
        """The bytes that the keyframes take now. An array that they share counts once."""
        self._app = app
        self._frames: list[_Keyframe] = []
        self._tracker: ChangedRows | None = None
        self._latest: _Rows = {}
        """All the rows of the last keyframe."""
        self._array_users: Counter[int] = Counter()
        """How many times each array is held, by its id."""
        self._world = app._core.current.world
        self._handles = [
            app.on(TickBeginEvent, self._drop_future, order=Order.FIRST),
            app.on(ReloadEvent, self._drop_tracker),
            app.on(TickEndEvent, self._keep_if_due, order=Order.LAST),
        ]

    @property
    def ticks(self) -> list[int]:
        """The ticks that have a keyframe. After a rewind, later ones stay until a tick runs."""
        self._follow_world()
        return [frame.tick for frame in self._frames]

    def seek(self, tick: int) -> int:
        """Restores the last keyframe at or before a tick, or the first one if all are later.

        Returns the keyframe's tick. Raises `CheckpointError` if there is no keyframe yet.
        """
        ticks = self.ticks
        if not ticks:
            raise CheckpointError("there is no keyframe yet")
        frames = self._frames[: max(bisect.bisect_right(ticks, tick), 1)]
        frame = frames[-1]
        rows = _rows_after(frames)

        def restore() -> None:
            with collector_paused():
                try:
                    self._app.restore(_to_snapshot(frame, rows, self._app._core.catalog))
                finally:
                    self._world = self._app._core.current.world

        self._app._core.operations.when_idle(restore)
        return frame.tick

    def rewind(self, seconds: float = 0.0) -> int:
        """Restores the last keyframe that is at least `seconds`, and at least one tick, old.

        Returns the keyframe's tick. Raises `CheckpointError` if there is no keyframe yet.
        """
        app = self._app
        return self.seek(app.tick - max(round(seconds * app.settings.tick_rate), 1))

    def close(self) -> None:
        """Stops keeping keyframes, and drops those that it has."""
        for handle in self._handles:
            handle.disconnect()
        self._keep_only(0)

    def _drop_tracker(self, *_: object) -> None:
        """Stops tracking changes, so that the next keyframe looks at every row."""
        if self._tracker is not None:
            self._tracker.close()
        self._tracker = None

    def _follow_world(self) -> None:
        """Drops the keyframes and the tracker if they belong to a world that has been replaced."""
        if not self._app._core.current.world.continues(self._world):
            self._keep_only(0)
        self._world = self._app._core.current.world
        if self._tracker is not None and self._tracker.world is not self._world:
            self._drop_tracker()

    def _drop_future(self, event: TickBeginEvent) -> None:
        """Drops the keyframes that are later than the tick that runs after a rewind."""
        self._follow_world()
        if self._frames and self._frames[-1].tick > event.tick:
            self._keep_only(bisect.bisect_right(self.ticks, event.tick))

    def _keep_if_due(self, event: TickEndEvent) -> None:
        """Adds a keyframe if one is due, or else encodes a share of the next one's rows."""
        if not self._frames or event.tick % self.every == 0:
            self._app._core.operations.when_idle(self._add_keyframe)
            return
        ticks_left = self.every - event.tick % self.every
        with contextlib.suppress(CheckpointError):  # The keyframe itself will raise it.
            self._current_tracker().work_ahead(1 / ticks_left)

    def _current_tracker(self) -> ChangedRows:
        self._follow_world()
        if self._tracker is None:
            core = self._app._core
            self._tracker = ChangedRows(core.catalog, core.current.world, core.changes)
            self._tracker.look_at(self._latest)
        return self._tracker

    def _add_keyframe(self) -> None:
        tracker = self._current_tracker()
        if self._frames and self._frames[-1].tick >= self._app.tick:
            return
        with collector_paused():
            without_rows = self._app._core.taker.take_without_rows()
            rows = {
                entity: row
                for entity, row in tracker.take().items()
                if _may_differ(row, self._latest.get(entity))
            }
            self._frames.append(_to_keyframe(without_rows, rows))
        _apply_changes(self._latest, rows)
        self._count_bytes(self._frames[-1], 1)
        while self._frames and self.bytes > self.budget:
            self._drop_oldest()

    def _keep_only(self, count: int) -> None:
        """Drops all but the first `count` keyframes."""
        while len(self._frames) > count:
            self._count_bytes(self._frames.pop(), -1)
        self._latest = _rows_after(self._frames)
        self._drop_tracker()

    def _drop_oldest(self) -> None:
        """Drops the first keyframe, and gives the second the rows that it had left out."""
        if len(self._frames) == 1:
            self._keep_only(0)
            return
        oldest = self._frames.pop(0)
        second = self._frames[0]
        all_rows = oldest.rows
        # Only the rows that the second keyframe replaces are freed.
        oldest.rows = {entity: all_rows.get(entity) for entity in second.rows}
        self._count_bytes(oldest, -1)
        _apply_changes(all_rows, second.rows)
        second.rows = all_rows

    def _count_bytes(self, frame: _Keyframe, sign: int) -> None:
        """Adds a keyframe's size to `bytes` if `sign` is 1, and subtracts it if `sign` is -1."""
        blocks = [frame.frozen, *(row.frozen for row in frame.rows.values() if row)]
        # A shared array counts when it gains its first user, and when it loses its last.
        users_when_counted = 1 if sign > 0 else 0
        size = 0
        for block in blocks:
            size += len(block.rest) + _BYTES_PER_POINTER * len(block.arrays) + _BYTES_PER_ROW
            for array in block.arrays:
                key = id(array)
                self._array_users[key] += sign
                if self._array_users[key] == users_when_counted:
                    size += array.nbytes + _BYTES_PER_ARRAY
                if not self._array_users[key]:
                    del self._array_users[key]
        self.bytes += sign * size


def _may_differ(row: KeptRow | None, old: KeptRow | None) -> bool:
    """Returns whether a row must be kept again. One with arrays always is, without comparing."""
    if row is None or old is None:
        return row is not old
    is_same = row.frozen.rest == old.frozen.rest and row.origin is old.origin
    return not is_same or bool(row.frozen.arrays)


def _apply_changes(rows: _Rows, changes: _Rows) -> None:
    for entity, row in changes.items():
        if row is None:
            rows.pop(entity, None)
        else:
            rows[entity] = row


def _rows_after(frames: list[_Keyframe]) -> _Rows:
    """Returns every row of the world as it was at the last of `frames`."""
    rows: _Rows = {}
    for frame in frames:
        _apply_changes(rows, frame.rows)
    return rows


def _to_keyframe(without_rows: Snapshot, rows: _Rows) -> _Keyframe:
    data = without_rows.data
    unshared = data | {"definitions": None, "unhashed": data["unhashed"] | {"scene": None}}
    return _Keyframe(
        tick=without_rows.tick,
        frozen=freeze(unshared),
        root=without_rows.root,
        definitions=data["definitions"],
        scene_origin=data["unhashed"]["scene"],
        rows=rows,
    )


def _to_snapshot(frame: _Keyframe, rows: _Rows, catalog: Catalog) -> Snapshot:
    data = thaw(frame.frozen)
    data["definitions"] = frame.definitions
    data["unhashed"]["scene"] = frame.scene_origin
    thawed = ((entity, thaw(row.frozen), row.origin) for entity, row in sorted(rows.items()) if row)
    return with_rows(Snapshot(data, frame.root), catalog, thawed)
