"""Makes a recorded run again: its checkpoints are restored, and the ticks between simulated."""

import bisect
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...ecs import Order, Phase
from ...ecs.app import core_of
from ...ecs.state import as_checkpoint_error
from ...ecs.tick import Log, collector_paused
from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.errors import printable, warn
from ..engine import Engine
from ..recording import (
    CallCodec,
    Difference,
    Fingerprinter,
    RecordedPrints,
    Recording,
    impose_surroundings,
)


class _Cut(NamedTuple):
    """A place in the log from which the run goes on from a checkpoint."""

    position: int
    entry_number: int


class Simulation:
    """Plays a recording's call log in an engine, and compares that with the recorded fingerprints.

    Its methods raise `CheckpointError` for a log that is damaged.
    """

    def __init__(
        self, recording: Recording, plugins: Iterable[Callable[[Any], object]], root: Path | None
    ) -> None:
        self.position = 0
        self.length = 0
        self.warning: str | None = None
        self._recording = recording
        self._path = recording.path
        self._root = root
        self._cuts: list[_Cut] = []
        self._has_prints = False
        self._difference: Difference | None = None
        """The first difference from the recorded run since the last checkpoint."""
        is_old = recording.format == 1
        log = recording.log()
        with as_checkpoint_error(self._path):
            self._end: str | None = log.get("end")
            """Why the run cannot be simulated beyond the last entry."""
            self._entries: list[Plain] = log["entries"]
            self._survey_entries()
            self._prints = RecordedPrints(log["fields"], log["prints"], is_old)
        self.engine = Engine(plugins=plugins)
        self._player = _CallPlayer(self.engine, self._path)
        self._fingerprinter = Fingerprinter(self.engine)
        self._next_entry = 0
        self._play_up_to_a_tick()
        if is_old and self.length and not self._has_prints:
            self._warn("another version made it, and it has no fingerprints to check it by")

    def _survey_entries(self) -> None:
        """Counts the ticks, and finds the checkpoints and whether there are fingerprints."""
        for number, (kind, content, _) in enumerate(self._entries):
            if kind == "tick":
                self.length += 1
                _, prints_end = content
                self._has_prints |= prints_end is not None
            elif kind == "cut":
                self._cuts.append(_Cut(self.length, number))
        if not self._cuts:
            self._refuse_if_ended()
        if not self._cuts or self._cuts[0] != _Cut(position=0, entry_number=0):
            raise CheckpointError("it does not start from a checkpoint")

    def _refuse_if_ended(self) -> None:
        if self._end is not None:
            raise CheckpointError(f"it cannot be simulated past tick {self.length}: {self._end}")

    def refuse_unless_whole(self) -> None:
        """Raises `CheckpointError` if the log ends before the recording does."""
        with as_checkpoint_error(self._path):
            self._refuse_if_ended()

    def _warn(self, cause: str) -> None:
        if self.warning is None:
            self.warning = printable(f"This may not be the game that was played: {cause}.")
            warn(f"{self._path}: {self.warning}")

    def step(self, count: int, quietly: bool = False) -> None:
        """Simulates so many ticks. Unless `quietly`, it warns once if the run differs."""
        for _ in range(count):
            difference = self._play_and_compare()
            if difference and not quietly:
                self._warn(f"simulated here, {difference}")

    def _play_and_compare(self) -> Difference | None:
        """Plays a tick and the calls after it, and returns any difference since the checkpoint."""
        prints_end = self._play_tick()
        if prints_end is not None and self._difference is None:
            with as_checkpoint_error(self._path), collector_paused():
                if fields := self._fingerprinter.differing(self._prints, prints_end):
                    self._difference = Difference(self.engine.tick, self.position, fields)
        difference = self._difference  # which a checkpoint among the next entries would clear
        self._play_up_to_a_tick()
        return difference

    def files_read(self) -> list[Path]:
        """Returns the files of the present world."""
        return core_of(self.engine).origin.files_read()

    def checkpoint_before(self, position: int) -> int:
        """Returns the position of the last checkpoint at or before a position."""
        return self._cut_before(position).position

    def _cut_before(self, position: int) -> _Cut:
        count = bisect.bisect_right(self._cuts, max(position, 0), key=lambda cut: cut.position)
        return self._cuts[count - 1]

    def seek(self, position: int, quietly: bool = False) -> None:
        """Simulates up to a position, from the checkpoint before it or from here if nearer."""
        cut = self._cut_before(position)
        if not cut.position <= self.position <= position:
            self._start_from(cut)
        self.step(position - self.position, quietly)

    def _start_from(self, cut: _Cut) -> None:
        self.position = cut.position
        self._next_entry = cut.entry_number
        self._play_up_to_a_tick()

    def engine_at(self, position: int) -> Engine | None:
        """Returns the engine at a position, or None if it cannot get there or differs there."""
        if position > self.length or (position == self.length and self._end is not None):
            return None
        self.seek(position, quietly=True)
        return None if self._difference else self.engine

    def verify(self, progress: Callable[[int], object] | None) -> Difference | None:
        """Simulates from the start, and returns the first difference from the recorded run."""
        if self.length and not self._has_prints:
            raise CheckpointError(
                f"{self._path}: it has no fingerprints; record with check_every=1"
            )
        self._start_from(self._cuts[0])
        while self.position < self.length:
            if difference := self._play_and_compare():
                return difference
            if progress:
                progress(self.position)
        self.refuse_unless_whole()
        return None

    def _play_tick(self) -> int | None:
        """Plays the next entry, a tick. Returns the row at which its fingerprints end, if any."""
        entry = self._entries[self._next_entry]
        self._next_entry += 1
        self.position += 1
        self._player.play(entry)
        _, content, _ = entry
        prints_end: int | None = content[1]
        return prints_end

    def _play_up_to_a_tick(self) -> None:
        while self._next_entry < len(self._entries):
            entry = self._entries[self._next_entry]
            kind, content, _ = entry
            if kind == "tick":
                return
            self._next_entry += 1
            if kind == "cut":
                self._restore_checkpoint(content)
            else:
                self._player.play(entry)

    def _restore_checkpoint(self, number: int) -> None:
        core = core_of(self.engine)
        path = self._path
        with collector_paused():
            state, is_edited = self._recording.checkpoint(number)
            with as_checkpoint_error(path):
                snapshot = core.checkpoints.decode(state, path, self._root, is_edited)
            core.restorer.restore_untrusted(
                snapshot, None, lambda: as_checkpoint_error(path), quietly=True
            )
        self._difference = None


class _InnerCall(NamedTuple):
    """A call that one of the host's listeners made, and the moment at which it did so."""

    stage: int
    listeners_run: int
    call: Plain


class _CallPlayer(Log):
    """Stands in for the host and its listeners, by making their calls at the same moments."""

    def __init__(self, engine: Engine, path: Path) -> None:
        self._engine = engine
        self._path = path
        self._journal = core_of(engine).journal
        self._codec = CallCodec(engine)
        self._inner_calls: deque[_InnerCall] = deque()
        """The calls of the present entry that are yet to be made."""
        self._listeners_run = 0
        self._is_tick = False
        self._changed_surroundings: Plain = {}
        self._input: Plain = {}
        """The last input in the log. It is imposed on every tick, though logged only if new."""
        self._journal.log = self
        engine.add_system(self._impose_surroundings, Phase.INPUT, order=Order.FIRST, name="replay")

    def play(self, entry: Plain) -> None:
        """Plays a tick, a call or a batch, with its inner calls."""
        with as_checkpoint_error(self._path):
            kind, content, inner_calls = entry
            self._inner_calls = deque(
                _InnerCall(int(stage), int(count), call) for stage, count, call in inner_calls
            )
            self._listeners_run = 0
            self._is_tick = kind == "tick"
            if self._is_tick:
                self._changed_surroundings, _ = content
        if self._is_tick:
            self._engine.step()
        elif kind == "call":
            self._make_call(content)
        else:
            with self._engine.batch():
                self._make_due_calls()
        while self._inner_calls:
            self._make_call(self._inner_calls.popleft().call)

    def _impose_surroundings(self, *_: object) -> None:
        with as_checkpoint_error(self._path):
            self._input = self._changed_surroundings.get("input", self._input)
            impose_surroundings(self._engine, self._changed_surroundings | {"input": self._input})

    def _make_call(self, call: Plain) -> None:
        try:
            with as_checkpoint_error(self._path):
                if "call" in call:
                    self._journal.within(False, self._codec.decode(call["call"]))
                else:
                    impose_surroundings(self._engine, call)
        except ShardkitError:
            raised_when_recorded = isinstance(call, dict) and call.get("raised")
            if not raised_when_recorded:
                raise

    def _make_due_calls(self) -> None:
        while self._inner_calls:
            stage, listeners_run, call = self._inner_calls[0]
            is_in_later_stage = self._is_tick and stage > self._journal.stage
            if listeners_run > self._listeners_run or is_in_later_stage:
                return
            self._inner_calls.popleft()
            core_of(self._engine).operations.guard(self._make_call, call)

    def before_listener(self) -> None:
        """Makes the calls that came before this listener, and counts it."""
        self._make_due_calls()
        self._listeners_run += 1

    def after_listeners(self) -> None:
        """Makes the calls that came after the last listener."""
        self._make_due_calls()
