"""`Watcher`, which notices when a scene's files are saved."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...psr import ShardkitError
from ..catalog import Current, Sources, Stamp, stamp_of
from ..scene import SceneOrigin
from ..tick import Handle, Operations, collector_paused
from .reloader import Reloader

_SECONDS_BETWEEN_LOOKS = 0.15


@dataclass(frozen=True)
class ReloadFailedEvent:
    """A scene's file was saved with a mistake in it. The world is as it was."""

    error: ShardkitError
    """The error that lists the mistakes."""


@dataclass(eq=False)
class Watcher:
    """Looks at a scene's files a few times a second, and reloads it when one has been saved."""

    _current: Current
    _origin: SceneOrigin
    _operations: Operations
    _reloader: Reloader
    _emit: Callable[[object], None]

    def __post_init__(self) -> None:
        self.error: ShardkitError | None = None
        """The reason why the latest reload failed, or None if it did not."""
        self._watch_count = 0
        self._next_look = 0.0
        self._last_seen: dict[Path, Stamp] = {}
        self._refused: dict[Path, Stamp] = {}
        """The files as they were at a failed reload, which is not tried again until one changes."""

    def start(self) -> Handle:
        """Starts watching. It goes on until every handle that this has returned is disconnected."""
        self._watch_count += 1
        return Handle(self._stop)

    def _stop(self) -> None:
        self._watch_count -= 1

    def forget_failure(self) -> None:
        """Forgets that a reload has failed."""
        self.error = None
        self._refused = {}

    def poll(self) -> None:
        """Looks at the files if it is time to, and reloads the scene if one has been saved.

        A mistake in the files is printed and sent as a `ReloadFailedEvent`, and is not raised.
        """
        if not (self._watch_count and self._operations.is_idle):
            return
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        as_read = self._origin.stamps(self._current.definitions.root) | self._refused
        now = {path: stamp_of(path) for path in as_read}
        # The files must be the same at two looks, so that none is read half-written.
        has_settled = now == self._last_seen
        self._last_seen = now
        if has_settled and now != as_read:
            try:
                self.reload()
            except ShardkitError as error:
                if error is not self.error:  # A listener raised it, after a good reload.
                    raise
                print(error, file=sys.stderr)
                self._emit(ReloadFailedEvent(error))

    def reload(self) -> None:
        """Reloads the scene now. Raises `ShardkitError`, which it also keeps as `error`."""
        sources = Sources()
        old_origin = self._origin.data
        root = self._current.definitions.root
        stamps = {path: stamp_of(path) for path in self._origin.stamps(root)}
        try:
            with collector_paused():
                self.forget_failure()
                self._reloader.reload(sources)
        except ShardkitError as error:
            if self._origin.data is old_origin:  # Otherwise only a listener has failed.
                self.error = error
                self._refused = stamps | sources.stamps
            raise
