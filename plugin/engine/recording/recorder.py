"""Records a run twice over: as frames to show, and as calls to simulate it again from."""

import atexit
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import as_path, write_archive
from ...ecs.tick import collector_paused
from ...psr import CheckpointError, ShardkitError
from ...psr.errors import warn
from .call_log import KIND, CallLog
from .frame_stream import FrameWriter


class Recorder:
    """From `Engine.record`. The file is written by `close`, which closing the engine does too."""

    def __init__(self, app: App, path: str | os.PathLike[str], check_every: int) -> None:
        core = core_of(app)
        if not isinstance(check_every, int) or check_every < 0:
            raise ShardkitError(f"check_every is a number of ticks from 0 up, not {check_every!r}")
        if core.journal.log is not None:
            raise CheckpointError("this engine is being recorded or replayed already")
        self.path = as_path(path).absolute()
        core.checkpoints.refuse_own_file(self.path)
        if not os.access(self.path.parent, os.W_OK) or self.path.is_dir():
            raise CheckpointError(f"{self.path}: cannot write a file there")
        self._app = app
        self._is_written = False
        self._log = _RecorderLog(app, self.path, check_every, self.close)
        self._log.start()
        atexit.register(self.close)  # a crash is just what one wants to see again

    @property
    def ticks(self) -> int:
        """How many have been recorded."""
        return self._log.ticks

    def close(self, path: str | os.PathLike[str] | None = None) -> None:
        """Stops, and writes the file. After a `CheckpointError`, try again with another path."""
        file = self.path if path is None else as_path(path)

        def close() -> None:
            atexit.unregister(self.close)
            self._log.stop()
            if path is not None or not self._is_written:
                core_of(self._app).checkpoints.refuse_own_file(file)
                self._log.write(file)
                self._is_written = True

        core_of(self._app).operations.when_idle(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _RecorderLog(CallLog):
    """Takes a frame before each tick, so that a frame has the calls which followed the last."""

    def __init__(self, app: App, path: Path, check_every: int, close: Callable[[], None]) -> None:
        super().__init__(app, path, check_every)
        self._close = close
        self._frames = FrameWriter(app)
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
                super().before_tick()
                self._capture()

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

    def write(self, path: Path) -> None:
        frames = self._frames.saved(path)
        if not frames["segments"]:
            raise CheckpointError(f"{path}: nothing could be recorded; {self._fault}")
        write_archive(path, KIND, {"ticks": self.ticks}, self.parts() | {"frames": frames})
