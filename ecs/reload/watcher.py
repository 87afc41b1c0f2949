"""Looks at a scene's files a few times a second, and reloads it when one has been saved."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ...psr import ShardkitError
from ..collector import collector_paused
from ..events import Handle
from ..scene.sources import Sources, Stamp, stamp_of
from .events import ReloadFailedEvent
from .reloading import reload

if TYPE_CHECKING:
    from ..core import Core

_INTERVAL = 0.15
"""Seconds between looks. A file must be the same at two, so that it is not read half-written."""


class Watcher:
    def __init__(self, core: "Core") -> None:
        self.error: ShardkitError | None = None
        self._core = core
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
        core = self._core
        if not (self._users and core.is_idle) or time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _INTERVAL
        read = core.origin.stamps(core.definitions.root) | self._refused
        earlier, self._seen = self._seen, {path: stamp_of(path) for path in read}
        if self._seen != read and self._seen == earlier:
            try:
                self.reload()
            except ShardkitError as error:
                if error is not self.error:  # a listener's
                    raise
                print(error, file=sys.stderr)
                core.app.emit(ReloadFailedEvent(error))

    def reload(self) -> None:
        core, sources = self._core, Sources()
        before = core.origin.data
        stamps = {path: stamp_of(path) for path in core.origin.stamps(core.definitions.root)}
        try:
            with collector_paused():
                self.forget_failure()
                reload(core, sources)
        except ShardkitError as error:
            if core.origin.data is before:
                self.error, self._refused = error, stamps | sources.stamps
            raise
