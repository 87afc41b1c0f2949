"""Keyframes in memory, to rewind to."""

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

_ARRAY_OVERHEAD = 130
_ROW_OVERHEAD = 250
_Rows = dict[int, KeptRow | None]


@dataclass
class _Keyframe:
    """Frozen, since as objects a ring of them would give the collector much to walk."""

    tick: int
    frozen: Frozen
    root: Path
    shared: Plain
    """What a world keeps anyway: definitions, and the scene's origin."""
    rows: _Rows
    """Those that differ from the keyframe before. The first has them all."""


class Timeline:
    """From `App.keep_keyframes`. Loading a scene or restoring anything else empties it."""

    def __init__(self, app: "App", every: int, budget: int) -> None:
        if not (isinstance(every, int) and every > 0 and isinstance(budget, int | float)):
            raise ShardkitError(
                "keyframes take `every`, in ticks from 1 up, and `budget`, in bytes"
            )
        self.every = every
        self.budget = budget
        self.bytes = 0
        """Held now. An array that several keyframes share counts once."""
        self._app = app
        self._frames: list[_Keyframe] = []
        self._changed: ChangedRows | None = None
        self._latest: _Rows = {}
        """All the rows of the last keyframe."""
        self._users: Counter[int] = Counter()
        self._world = app._core.current.world
        self._handles = [
            app.on(TickBeginEvent, self._drop_future, order=Order.FIRST),
            app.on(ReloadEvent, self._start_afresh),
            app.on(TickEndEvent, self._keep_if_due, order=Order.LAST),
        ]

    @property
    def ticks(self) -> list[int]:
        """Of the keyframes. After a rewind, the later ones stay until a tick runs."""
        self._notice_other_world()
        return [frame.tick for frame in self._frames]

    def seek(self, tick: int) -> int:
        """Restores the last keyframe at or before a tick, or else the first.

        Returns its tick. Raises `CheckpointError` if there is none yet.
        """
        ticks = self.ticks
        if not ticks:
            raise CheckpointError("there is no keyframe yet")
        frames = self._frames[: max(bisect.bisect_right(ticks, tick), 1)]
        frame, rows = frames[-1], _rows_after(frames)

        def go() -> None:
            with collector_paused():
                try:
                    self._app.restore(_snapshot(frame, rows, self._app._core.catalog))
                finally:
                    self._world = self._app._core.current.world

        self._app._core.operations.when_idle(go)
        return frame.tick

    def rewind(self, seconds: float = 0.0) -> int:
        """Goes back at least that far, and at least to the keyframe before.

        Returns its tick. Raises `CheckpointError` if there is none yet.
        """
        app = self._app
        return self.seek(app.tick - max(round(seconds * app.settings.tick_rate), 1))

    def close(self) -> None:
        """Stops keeping keyframes, and drops those that it has."""
        for handle in self._handles:
            handle.disconnect()
        self._keep_only(0)

    def _start_afresh(self, *_: object) -> None:
        """Every row is looked at again."""
        if self._changed is not None:
            self._changed.close()
        self._changed = None

    def _notice_other_world(self) -> None:
        if not self._app._core.current.world.continues(self._world):
            self._keep_only(0)
        self._world = self._app._core.current.world
        if self._changed is not None and self._changed.world is not self._world:
            self._start_afresh()

    def _drop_future(self, event: TickBeginEvent) -> None:
        self._notice_other_world()
        if self._frames and self._frames[-1].tick > event.tick:
            self._keep_only(bisect.bisect_right(self.ticks, event.tick))

    def _keep_if_due(self, event: TickEndEvent) -> None:
        if not self._frames or event.tick % self.every == 0:
            self._app._core.operations.when_idle(self._keep)
        else:
            with contextlib.suppress(CheckpointError):  # which the keyframe will raise
                self._rows().work_ahead(1 / (self.every - event.tick % self.every))

    def _rows(self) -> ChangedRows:
        self._notice_other_world()
        if self._changed is None:
            core = self._app._core
            self._changed = ChangedRows(core.catalog, core.current.world, core.changes)
            self._changed.look_at(self._latest)
        return self._changed

    def _keep(self) -> None:
        changed = self._rows()
        if self._frames and self._frames[-1].tick >= self._app.tick:
            return
        with collector_paused():
            bare = self._app._core.taker.take_without_rows()
            rows = {
                e: own for e, own in changed.take().items() if _differ(own, self._latest.get(e))
            }
            self._frames.append(_keyframe(bare, rows))
        _advance(self._latest, rows)
        self._count(self._frames[-1], 1)
        while self._frames and self.bytes > self.budget:
            self._drop_oldest()

    def _keep_only(self, count: int) -> None:
        while len(self._frames) > count:
            self._count(self._frames.pop(), -1)
        self._latest = _rows_after(self._frames)
        self._start_afresh()

    def _drop_oldest(self) -> None:
        if len(self._frames) == 1:
            self._keep_only(0)
            return
        oldest, heir = self._frames.pop(0), self._frames[0]
        rows, oldest.rows = oldest.rows, {e: oldest.rows.get(e) for e in heir.rows}
        self._count(oldest, -1)  # with only the rows that its heir has replaced
        _advance(rows, heir.rows)
        heir.rows = rows

    def _count(self, frame: _Keyframe, sign: int) -> None:
        frozen = [frame.frozen, *(own.frozen for own in frame.rows.values() if own)]
        size = sum(len(own.rest) + 8 * len(own.arrays) + _ROW_OVERHEAD for own in frozen)
        for array in (each for own in frozen for each in own.arrays):
            self._users[key := id(array)] += sign
            if self._users[key] == (sign > 0):
                size += array.nbytes + _ARRAY_OVERHEAD
            if not self._users[key]:
                del self._users[key]
        self.bytes += sign * size


def _differ(row: KeptRow | None, old: KeptRow | None) -> bool:
    if row is None or old is None:
        return row is not old
    is_same = row.frozen.rest == old.frozen.rest and row.origin is old.origin
    return not is_same or bool(row.frozen.arrays)


def _advance(rows: _Rows, changed: _Rows) -> None:
    rows.update(changed)
    for entity in [entity for entity, own in changed.items() if own is None]:
        del rows[entity]


def _rows_after(frames: list[_Keyframe]) -> _Rows:
    rows: _Rows = {}
    for frame in frames:
        _advance(rows, frame.rows)
    return rows


def _keyframe(bare: Snapshot, rows: _Rows) -> _Keyframe:
    data = bare.data
    shared = data["definitions"], data["unhashed"]["scene"]
    rest = data | {"definitions": None, "unhashed": data["unhashed"] | {"scene": None}}
    return _Keyframe(bare.tick, freeze(rest), bare.root, shared, rows)


def _snapshot(frame: _Keyframe, rows: _Rows, catalog: Catalog) -> Snapshot:
    data = thaw(frame.frozen)
    data["definitions"], data["unhashed"]["scene"] = frame.shared
    thawed = ((e, thaw(own.frozen), own.origin) for e in sorted(rows) if (own := rows[e]))
    return with_rows(Snapshot(data, frame.root), catalog, thawed)
