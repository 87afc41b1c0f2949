"""Plays a recording: its checkpoints are restored, and the ticks between are simulated."""

import bisect
import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from ...ecs import Phase, restoring
from ...ecs.checkpoint import files
from ...ecs.checkpoint.archive import reading_archive
from ...ecs.collector import collector_paused
from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.files import tidy
from ..engine import Engine
from . import surroundings
from .calls import Calls
from .fingerprints import Difference, Fingerprinter, Sums
from .recorder import FIRST, KIND


class Replay:
    """Draw its `engine` and listen to it, but move it on only through `step` and `seek`."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        plugins: Iterable[Callable[[Any], object]] = (),
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        """Give it the plugins that the game had. Raises `CheckpointError`."""
        self._path = Path(path).absolute()
        self._root = None if root is None else tidy(Path(root))
        self.position = 0
        """How many of the recording's ticks have been played."""
        self.length = 0
        """In ticks."""
        self._cuts: list[tuple[int, int]] = []
        """The position of each checkpoint, and its entry."""
        with reading_archive(self._path, KIND) as archive:
            self._log = archive.part("log")
            for index, (kind, _, _) in enumerate(self._log["entries"]):
                self.length += kind == "tick"
                if kind == "cut":
                    self._cuts.append((self.length, index))
            if self._cuts[:1] != [(0, 0)]:
                raise CheckpointError("it does not start from a checkpoint")
        self.engine = Engine(plugins=plugins)
        self._player = _Player(self.engine, self._path)
        self._next = 0
        self._run_up_to_a_tick()

    def step(self, n: int = 1) -> int:
        """Plays up to `n` ticks, and returns how many there were."""
        count = max(min(n, self.length - self.position), 0)
        for _ in range(count):
            self._play_tick()
            self._run_up_to_a_tick()
        return count

    def checkpoint_before(self, position: int) -> int:
        """The position from which a seek there simulates."""
        return self._cut_before(position)[0]

    def _cut_before(self, position: int) -> tuple[int, int]:
        return self._cuts[bisect.bisect_right(self._cuts, (max(position, 0), math.inf)) - 1]

    def seek(self, position: int) -> None:
        """Simulates on from the last checkpoint before it, or from here if that is nearer."""
        position = max(min(int(position), self.length), 0)
        start, entry = self._cut_before(position)
        if not start <= self.position <= position:
            self.position, self._next = start, entry
            self._run_up_to_a_tick()
        self.step(position - self.position)

    def verify(self, progress: Callable[[int], object] | None = None) -> Difference | None:
        """Plays from the start, up to the first difference. `progress` is told each position."""
        entries, fingerprinter, read = self._log["entries"], Fingerprinter(self.engine), 0
        if (
            all(content[1] is None for kind, content, _ in entries if kind == "tick")
            and self.length
        ):
            raise CheckpointError(
                f"{self._path}: it has no fingerprints; record with check_every=1"
            )
        recorded: Sums = {}
        self.position = self._next = 0
        self._run_up_to_a_tick()
        while self.position < self.length:
            if (end := self._play_tick()) is not None:
                with files.refusing(self._path):
                    for field, bucket, plain, weighted in self._log["prints"][read:end].tolist():
                        recorded[self._log["fields"][field], bucket] = plain, weighted
                read = end
                if fields := fingerprinter.differing(recorded):
                    return Difference(self.engine.tick, self.position, fields)
            self._run_up_to_a_tick()
            if progress:
                progress(self.position)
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
        core, path = self.engine._core, self._path
        with collector_paused():
            with reading_archive(path, KIND) as archive:
                state = archive.part(f"checkpoint{number}")
            with files.refusing(path):
                taken = files.opened(core, state, path, self._root)
            restoring.restore_untrusted(core, taken, None, lambda: files.refusing(path), True)

    def close(self) -> None:
        self.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Player:
    """Stands in for the host, and for its listeners."""

    def __init__(self, engine: Engine, path: Path) -> None:
        self._engine = engine
        self._path = path
        self._journal = engine._core.journal
        self._calls = Calls(engine)
        self._waiting: deque[tuple[int, int, Plain]] = deque()
        self._listeners_run = 0
        self._is_tick = False
        self._input: Plain = {}
        self._changed: Plain = {}
        self._journal.log = self
        engine.add_system(self._impose, Phase.INPUT, order=FIRST, name="replay")

    def play(self, entry: Plain) -> None:
        with files.refusing(self._path):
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
        with files.refusing(self._path):
            self._input = self._changed.get("input", self._input)
            surroundings.impose(self._engine, self._changed | {"input": self._input})

    def _make(self, call: Plain) -> None:
        try:
            with files.refusing(self._path):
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
            self._engine._core.guard(self._make, call)

    def before_listener(self) -> None:
        self._make_those_due()
        self._listeners_run += 1

    def after_listeners(self) -> None:
        self._make_those_due()

    def call(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        return function(*arguments, **keywords)

    def cut(self) -> None: ...
    def before_tick(self) -> None: ...
    def after_tick(self) -> None: ...
    def close(self) -> None: ...
