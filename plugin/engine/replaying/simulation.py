"""Makes a recorded run again: its checkpoints are restored, and the ticks between simulated."""

import bisect
import math
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...ecs import Order, Phase
from ...ecs.app import core_of
from ...ecs.state import as_checkpoint_error
from ...ecs.tick import Log, collector_paused
from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.errors import printable, warn
from ..engine import Engine
from ..recording import (
    Calls,
    Difference,
    Fingerprinter,
    RecordedPrints,
    Recording,
    surroundings,
)


class Simulation:
    """It compares itself with the recorded fingerprints as it goes."""

    def __init__(
        self, recording: Recording, plugins: Iterable[Callable[[Any], object]], root: Path | None
    ) -> None:
        self.position = self.length = 0
        self.warning: str | None = None
        self._recording, self._root = recording, root
        path = self._path = recording.path
        self._cuts: list[tuple[int, int]] = []
        """The position of each checkpoint, and its entry."""
        self._difference: Difference | None = None
        """The first since the last checkpoint."""
        self._has_prints = False
        self._log = recording.log()
        with as_checkpoint_error(path):
            self._end = self._log.get("end")
            for index, (kind, content, _) in enumerate(self._log["entries"]):
                if kind == "tick":
                    self.length += 1
                    self._has_prints |= content[1] is not None
                elif kind == "cut":
                    self._cuts.append((self.length, index))
            if not self._cuts:
                self._refuse_if_ended()
            if self._cuts[:1] != [(0, 0)]:
                raise CheckpointError("it does not start from a checkpoint")
            is_old = recording.format == 1
            self._prints = RecordedPrints(self._log["fields"], self._log["prints"], is_old)
        self.engine = Engine(plugins=plugins)
        self._player = _CallPlayer(self.engine, path)
        self._fingerprinter = Fingerprinter(self.engine)
        self._next = 0
        self._run_up_to_a_tick()
        if is_old and self.length and not self._has_prints:
            self._warn("another version made it, and it has no fingerprints to check it by")

    def _refuse_if_ended(self) -> None:
        if self._end is not None:
            raise CheckpointError(f"it cannot be simulated past tick {self.length}: {self._end}")

    def refuse_unless_whole(self) -> None:
        with as_checkpoint_error(self._path):
            self._refuse_if_ended()

    def _warn(self, cause: str) -> None:
        if self.warning is None:
            self.warning = printable(f"This may not be the game that was played: {cause}.")
            warn(f"{self._path}: {self.warning}")

    def step(self, count: int, quietly: bool = False) -> None:
        for _ in range(count):
            if (difference := self._play_checked()) and not quietly:
                self._warn(f"simulated here, {difference}")

    def _play_checked(self) -> Difference | None:
        end = self._play_tick()
        if end is not None and self._difference is None:
            with as_checkpoint_error(self._path), collector_paused():
                if fields := self._fingerprinter.differing(self._prints, end):
                    self._difference = Difference(self.engine.tick, self.position, fields)
        difference = self._difference
        self._run_up_to_a_tick()
        return difference

    def files_read(self) -> list[Path]:
        return core_of(self.engine).origin.files_read()

    def checkpoint_before(self, position: int) -> int:
        return self._cut_before(position)[0]

    def _cut_before(self, position: int) -> tuple[int, int]:
        return self._cuts[bisect.bisect_right(self._cuts, (max(position, 0), math.inf)) - 1]

    def seek(self, position: int, quietly: bool = False) -> None:
        """Simulates on from the last checkpoint before it, or from here if that is nearer."""
        start, entry = self._cut_before(position)
        if not start <= self.position <= position:
            self.position, self._next = start, entry
            self._run_up_to_a_tick()
        self.step(position - self.position, quietly)

    def engine_at(self, position: int) -> Engine | None:
        """None if it cannot get there, or is known to differ from the run when it does."""
        if position > self.length or (position == self.length and self._end is not None):
            return None
        self.seek(position, quietly=True)
        return None if self._difference else self.engine

    def verify(self, progress: Callable[[int], object] | None) -> Difference | None:
        if self.length and not self._has_prints:
            raise CheckpointError(
                f"{self._path}: it has no fingerprints; record with check_every=1"
            )
        self.position = self._next = 0
        self._run_up_to_a_tick()
        while self.position < self.length:
            if difference := self._play_checked():
                return difference
            if progress:
                progress(self.position)
        self.refuse_unless_whole()
        return None

    def _play_tick(self) -> int | None:
        entry = self._log["entries"][self._next]
        self._next += 1
        self.position += 1
        self._player.play(entry)
        end: int | None = entry[1][1]
        return end

    def _run_up_to_a_tick(self) -> None:
        entries = self._log["entries"]
        while self._next < len(entries) and (entry := entries[self._next])[0] != "tick":
            self._next += 1
            if entry[0] == "cut":
                self._restore(entry[1])
            else:
                self._player.play(entry)

    def _restore(self, number: int) -> None:
        core, path = core_of(self.engine), self._path
        with collector_paused():
            state, is_edited = self._recording.checkpoint(number)
            with as_checkpoint_error(path):
                taken = core.checkpoints.opened(state, path, self._root, is_edited)
            core.restorer.restore_untrusted(taken, None, lambda: as_checkpoint_error(path), True)
        self._difference = None


class _CallPlayer(Log):
    """Stands in for the host, and for its listeners."""

    def __init__(self, engine: Engine, path: Path) -> None:
        self._engine = engine
        self._path = path
        self._journal = core_of(engine).journal
        self._calls = Calls(engine)
        self._waiting: deque[tuple[int, int, Plain]] = deque()
        self._listeners_run = 0
        self._is_tick = False
        self._input: Plain = {}
        self._changed: Plain = {}
        self._journal.log = self
        engine.add_system(self._impose, Phase.INPUT, order=Order.FIRST, name="replay")

    def play(self, entry: Plain) -> None:
        with as_checkpoint_error(self._path):
            kind, content, inner = entry
            self._waiting = deque((int(stage), int(count), call) for stage, count, call in inner)
            self._listeners_run, self._is_tick = 0, kind == "tick"
            if self._is_tick:
                self._changed, _ = content
        if self._is_tick:
            self._engine.step()
        elif kind == "call":
            self._make(content)
        else:
            with self._engine.batch():
                self._make_those_due()
        while self._waiting:
            self._make(self._waiting.popleft()[2])

    def _impose(self, *_: object) -> None:
        with as_checkpoint_error(self._path):
            self._input = self._changed.get("input", self._input)
            surroundings.impose(self._engine, self._changed | {"input": self._input})

    def _make(self, call: Plain) -> None:
        try:
            with as_checkpoint_error(self._path):
                if "call" not in call:
                    surroundings.impose(self._engine, call)
                else:
                    self._journal.within(False, self._calls.decode(call["call"]))
        except ShardkitError:
            if not (isinstance(call, dict) and call.get("raised")):
                raise

    def _make_those_due(self) -> None:
        while self._waiting:
            stage, count, call = self._waiting[0]
            if count > self._listeners_run or (self._is_tick and stage > self._journal.stage):
                return
            self._waiting.popleft()
            core_of(self._engine).operations.guard(self._make, call)

    def before_listener(self) -> None:
        self._make_those_due()
        self._listeners_run += 1

    def after_listeners(self) -> None:
        self._make_those_due()
