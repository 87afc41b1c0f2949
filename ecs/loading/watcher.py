"""Looks at a scene's files a few times a second, and reloads it when one has been saved."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...psr import ShardkitError
from ..catalog import Current, Sources, Stamp, stamp_of
from ..scene import SceneOrigin
from ..tick import Handle, Operations, collector_paused
from .reload_events import ReloadFailedEvent
from .reloader import Reloader

_INTERVAL = 0.15
"""Seconds between looks. A file must be the same at two, so that it is not read half-written."""


@dataclass(eq=False)
class Watcher:
    _current: Current
    _origin: SceneOrigin
    _operations: Operations
    _reloader: Reloader
    _emit: Callable[[object], None]

    def __post_init__(self) -> None:
        self.error: ShardkitError | None = None
        self._users = 0
        self._next_look = 0.0
        self._seen: dict[Path, Stamp] = {}
        self._refused: dict[Path, Stamp] = {}

    def start(self) -> Handle:
        self._users += 1
        return Handle(lambda: setattr(self, "_users", self._users - 1))

    def forget_failure(self) -> None:
        self.error, self._refused = None, {}

    def poll(self) -> None:
        if not (self._users and self._operations.is_idle) or time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _INTERVAL
        read = self._origin.stamps(self._current.definitions.root) | self._refused
        earlier, self._seen = self._seen, {path: stamp_of(path) for path in read}
        if self._seen != read and self._seen == earlier:
            try:
                self.reload()
            except ShardkitError as error:
                if error is not self.error:  # a listener's
                    raise
                print(error, file=sys.stderr)
                self._emit(ReloadFailedEvent(error))

    def reload(self) -> None:
        sources = Sources()
        before = self._origin.data
        root = self._current.definitions.root
        stamps = {path: stamp_of(path) for path in self._origin.stamps(root)}
        try:
            with collector_paused():
                self.forget_failure()
                self._reloader.reload(sources)
        except ShardkitError as error:
            if self._origin.data is before:
                self.error, self._refused = error, stamps | sources.stamps
            raise
