"""Keyframes in memory, to rewind to."""

import bisect
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...psr import CheckpointError, Plain, ShardkitError
from ..state import Snapshot
from ..tick import TickBeginEvent, TickEndEvent, collector_paused
from ..world import Frozen, freeze, thaw

if TYPE_CHECKING:
    from .app import App

_ARRAY_OVERHEAD = 130


@dataclass
class _Keyframe:
    """Frozen, since as objects a ring of them would give the collector much to walk."""

    tick: int
    frozen: Frozen
    root: Path
    shared: Plain
    """What a world keeps anyway: definitions, the scene's origin, and each entity's."""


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
        self._users: Counter[int] = Counter()
        self._world = app._core.current.world
        self._handles = [
            app.on(TickBeginEvent, self._drop_future, order=-(10**9)),
            app.on(TickEndEvent, self._keep_if_due, order=10**9),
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
        frame = self._frames[max(bisect.bisect_right(ticks, tick) - 1, 0)]

        def go() -> None:
            with collector_paused():
                try:
                    self._app.restore(_snapshot(frame))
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
        self._drop(len(self._frames), 0)

    def _notice_other_world(self) -> None:
        if not self._app._core.current.world.continues(self._world):
            self._drop(len(self._frames), 0)
        self._world = self._app._core.current.world

    def _drop_future(self, event: TickBeginEvent) -> None:
        self._notice_other_world()
        if self._frames and self._frames[-1].tick > event.tick:
            self._drop(len(self._frames) - bisect.bisect_right(self.ticks, event.tick), -1)

    def _keep_if_due(self, event: TickEndEvent) -> None:
        if not self._frames or event.tick % self.every == 0:
            self._app._core.operations.when_idle(self._keep)

    def _keep(self) -> None:
        self._notice_other_world()
        if self._frames and self._frames[-1].tick >= self._app.tick:
            return
        with collector_paused():
            self._frames.append(_keyframe(self._app.snapshot()))
        self._count(self._frames[-1], 1)
        while self._frames and self.bytes > self.budget:
            self._drop(1, 0)

    def _drop(self, count: int, end: int) -> None:
        for _ in range(count):
            self._count(self._frames.pop(end), -1)

    def _count(self, frame: _Keyframe, sign: int) -> None:
        size = len(frame.frozen.rest) + 8 * (len(frame.frozen.arrays) + len(frame.shared[2]))
        for key, array in {id(each): each for each in frame.frozen.arrays}.items():
            self._users[key] += sign
            if self._users[key] == (sign > 0):
                size += array.nbytes + _ARRAY_OVERHEAD
            if not self._users[key]:
                del self._users[key]
        self.bytes += sign * size


def _keyframe(snapshot: Snapshot) -> _Keyframe:
    data = snapshot.data
    shared = data["definitions"], data["unhashed"]["scene"], [row[4] for row in data["entities"]]
    rest: dict[str, Any] = {
        "definitions": None,
        "entities": [row[:4] for row in data["entities"]],
        "unhashed": data["unhashed"] | {"scene": None},
    }
    return _Keyframe(snapshot.tick, freeze(data | rest), snapshot.root, shared)


def _snapshot(frame: _Keyframe) -> Snapshot:
    data = thaw(frame.frozen)
    data["definitions"], data["unhashed"]["scene"], origins = frame.shared
    for row, origin in zip(data["entities"], origins, strict=True):
        row.append(origin)
    return Snapshot(data, frame.root)
