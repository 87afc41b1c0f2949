"""Records a run twice over: as frames to show, and as calls to simulate it again from."""

import atexit
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import as_path
from ...ecs.tick import collector_paused
from ...psr import CheckpointError, ShardkitError
from ...psr.errors import reason_of, warn
from ...psr.files import writable_target
from .call_log import CallLog
from .file_format import FIRST_LINE, encode_instalment
from .frame_stream import FrameWriter
from .growing_file import GrowingFile

_WRITE_EVERY = 0.5
"""Simulated seconds. A killed process loses no more than this."""


class Recorder:
    """From `Engine.record`. It writes as the game runs, until it or the engine is closed."""

    def __init__(self, app: App, path: str | os.PathLike[str], check_every: int) -> None:
        core = core_of(app)
        if not isinstance(check_every, int) or check_every < 0:
            raise ShardkitError(f"check_every is a number of ticks from 0 up, not {check_every!r}")
        if core.journal.log is not None:
            raise CheckpointError("this engine is being recorded or replayed already")
        self.path = as_path(path)
        core.checkpoints.refuse_own_file(self.path)
        with _writing(self.path):
            writable_target(self.path)
        self._app = app
        self._log = _RecorderLog(app, self.path, check_every, self.close)
        self._log.start()
        atexit.register(self.close)  # a crash is just what one wants to see again

    @property
    def ticks(self) -> int:
        """How many have been recorded."""
        return self._log.ticks

    def close(self, path: str | os.PathLike[str] | None = None) -> None:
        """Stops, and completes the file; or with `path`, makes that the file instead.

        After a `CheckpointError`, try again with another path.
        """
        other_path = None if path is None else as_path(path)

        def close() -> None:
            atexit.unregister(self.close)
            self._log.stop()
            self._log.finish(other_path)

        core_of(self._app).operations.when_idle(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CheckpointError(f"{path}: cannot write a file there: {reason_of(error)}") from None


class _RecorderLog(CallLog):
    """Takes a frame before each tick, so that a frame has the calls which followed the last."""

    def __init__(self, app: App, path: Path, check_every: int, close: Callable[[], None]) -> None:
        super().__init__(app, path, check_every)
        self._close = close
        self._frames = FrameWriter(app, path, self._pool)
        self._file = GrowingFile(path, FIRST_LINE, self._core.checkpoints.refuse_own_file)
        self._next_write = 0
        """The position at which the next instalment is due."""
        self._has_warned = False
        self._captured = -1
        self._fault: CheckpointError | None = None

    def close(self) -> None:
        self._close()

    def after_hosts_step(self) -> None:
        with self._ending_on_faults():
            self._capture()

    def before_tick(self) -> None:
        with self._ending_on_faults():
            if self._frames.is_current:
                self._capture()  # with the last tick's events, which a sync would lose
        if self._fault is None and self.needs_sync:
            # What the host's handlers put off runs as the batch ends, and its errors are theirs.
            with self._app.batch(), self._ending_on_faults():
                self._sync()
        if self._fault is None:
            with self._ending_on_faults():
                if self.needs_sync:  # because of what those handlers did
                    self._sync()
                self._capture()
        if self._fault is None:
            self._write_if_due()
            self._begin_tick()

    def after_tick(self) -> None:
        if self._fault is None:
            super().after_tick()

    @contextlib.contextmanager
    def _ending_on_faults(self) -> Iterator[None]:
        try:
            yield
        except CheckpointError as error:
            self._fault = error
            self.stop()
            warn(f"{self._path}: the recording ends here; {error}")

    def _capture(self) -> None:
        if self._captured != self.ticks or not self._frames.is_current:
            self._captured = self.ticks
            with collector_paused():
                self._frames.capture(self.ticks)

    def stop(self) -> None:
        if self._core.journal.log is self:
            try:
                if self._fault is None:
                    self._capture()
            except CheckpointError as error:  # the ticks up to the last frame are good
                self._fault = error
            self._frames.stop()
            super().stop()
            if self._frames.has_frames:
                self._add_instalment(is_last=True)
                with contextlib.suppress(OSError, CheckpointError):  # which `finish` reports
                    self._file.flush()

    def _add_instalment(self, is_last: bool) -> None:
        news = self._frames.take_news() | self.take_news() | {"is_last": is_last}
        self._file.append(encode_instalment(news))

    def _write_if_due(self) -> None:
        if self.ticks < self._next_write:
            return
        self._next_write = self.ticks + int(_WRITE_EVERY * self._app.settings.tick_rate)
        self._add_instalment(is_last=False)
        try:
            with _writing(self._path):
                self._file.flush()
        except CheckpointError as error:
            # A full disk must not end the game, and may have room again by the next time.
            if not self._has_warned:
                self._has_warned = True
                warn(f"{error}; the recording is kept in memory until it can be written")

    def finish(self, other_path: Path | None) -> None:
        """Completes the file, once the log has stopped. Raises `CheckpointError`."""
        path = other_path or self._path
        if not self._frames.has_frames:
            raise CheckpointError(f"{path}: nothing could be recorded; {self._fault}")
        with _writing(path):
            if other_path is None:
                self._file.finish()
            else:
                self._file.finish_as(other_path)
