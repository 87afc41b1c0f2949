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
"""The simulated seconds between two writes. A killed process loses no more than this."""


class Recorder:
    """Writes a recording as the game runs, until it or the engine is closed.

    `Engine.record` makes one.
    """

    def __init__(self, app: App, path: str | os.PathLike[str], check_every: int) -> None:
        core = core_of(app)
        if not isinstance(check_every, int) or check_every < 0:
            raise ShardkitError(f"check_every is a number of ticks from 0 up, not {check_every!r}")
        if core.journal.log is not None:
            raise CheckpointError("this engine is being recorded or replayed already")
        self.path = as_path(path)
        """The file that the recording was started in."""
        core.checkpoints.refuse_own_file(self.path)
        with _writing(self.path):
            writable_target(self.path)
        self._app = app
        self._log = _RecorderLog(app, self.path, check_every, self.close)
        self._log.start()
        atexit.register(self.close)  # a crash is just what one wants to see again

    @property
    def ticks(self) -> int:
        """The number of ticks that have been recorded."""
        return self._log.ticks

    def close(self, path: str | os.PathLike[str] | None = None) -> None:
        """Stops recording and completes the file. With `path`, that becomes the file instead.

        Raises `CheckpointError` if the file cannot be written. Then try again with another path.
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
    """Turns an `OSError` from the block into a `CheckpointError` that names the file."""
    try:
        yield
    except OSError as error:
        raise CheckpointError(f"{path}: cannot write a file there: {reason_of(error)}") from None


class _RecorderLog(CallLog):
    """A call log that also captures frames, and writes both to the file.

    A tick's frame is captured just before the next tick, so that it shows the calls made between.
    """

    def __init__(self, app: App, path: Path, check_every: int, close: Callable[[], None]) -> None:
        super().__init__(app, path, check_every)
        self._close = close
        self._frames = FrameWriter(app, path, self._pool)
        self._file = GrowingFile(path, FIRST_LINE, self._core.checkpoints.refuse_own_file)
        self._next_write = 0
        """The position at which the next instalment is due."""
        self._has_warned = False
        self._last_captured = -1
        """The position of the last frame."""
        self._fault: CheckpointError | None = None
        """The error that ended the recording early, if one did."""

    def close(self) -> None:
        """Closes the recorder, since its engine is closing."""
        self._close()

    def after_hosts_step(self) -> None:
        """Captures the last tick's frame, before the engine reads the new poses."""
        with self._ending_on_faults():
            self._capture()

    def before_tick(self) -> None:
        """Captures a frame, makes a checkpoint if one is needed, and begins the tick's entry."""
        with self._ending_on_faults():
            if self._frames.is_current:
                self._capture()  # with the last tick's events, which a restart would lose
        if self._fault is None and self.needs_checkpoint:
            # What the host's handlers put off runs as the batch ends, and its errors are theirs.
            with self._app.batch(), self._ending_on_faults():
                self._restart_from_checkpoint()
        if self._fault is None:
            with self._ending_on_faults():
                if self.needs_checkpoint:  # because of what those handlers did
                    self._restart_from_checkpoint()
                self._capture()
        if self._fault is None:
            self._write_if_due()
            self._begin_tick()

    def after_tick(self) -> None:
        """Ends the tick's entry, unless the recording has ended."""
        if self._fault is None:
            super().after_tick()

    @contextlib.contextmanager
    def _ending_on_faults(self) -> Iterator[None]:
        """Ends the recording with a warning, and not the game, if the world cannot be saved."""
        try:
            yield
        except CheckpointError as error:
            self._fault = error
            self.stop()
            warn(f"{self._path}: the recording ends here; {error}")

    def _capture(self) -> None:
        if self._last_captured != self.ticks or not self._frames.is_current:
            self._last_captured = self.ticks
            with collector_paused():
                self._frames.capture(self.ticks)

    def stop(self) -> None:
        """Captures the last frame, stops logging, and writes the last instalment."""
        if self._core.journal.log is not self:
            return
        if self._fault is None:
            try:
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
