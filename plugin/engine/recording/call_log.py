"""Writes down all that reaches a world from outside its systems.

The log is a list of entries, each `[kind, content, calls]`:

- `cut`: the number of a checkpoint, from which the run went on in sync.
- `tick`: what changed in its surroundings, and the end of its rows of fingerprints, or None.
- `call`: a call between ticks. `batch`: none, since all of its calls are inner ones.

`calls` are those that the host's listeners made meanwhile. Each has the tick's stage and a count of
the plugins' and parts' listeners that had run, which say when to make it again.
"""

import array
import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs import App, Order, Phase
from ...ecs.app import core_of
from ...ecs.tick import Log, collector_paused
from ...psr import CheckpointError, Plain
from . import surroundings
from .array_pool import ArrayPool, Deflated
from .call_encoding import Calls, UnwritableError
from .fingerprints import Fingerprinter, Sums


class CallLog(Log):
    """Makes the log of a recording at `path`, and holds its entries only until they are taken."""

    def __init__(self, app: App, path: Path, check_every: int) -> None:
        self.ticks = 0
        self._app, self._core = app, core_of(app)
        self._path = path
        self._check_every = check_every
        self._end: str | None = None
        """Why the run cannot be simulated beyond the last entry."""
        self._calls = Calls(app)
        self._entries: list[Plain] = []
        self._pool = ArrayPool()
        self._checkpoints: list[Deflated] = []
        self._checkpoints_taken = self._fields_taken = self._prints_taken = 0
        self._open: Plain = None
        """The entry that is being carried out."""
        self._listeners_run = 0
        self._is_cut = True
        """True while the next tick will start from a checkpoint, so that calls do not matter."""
        self._surroundings: dict[str, Plain] = {}
        self._fingerprinter = Fingerprinter(app)
        self._sums: Sums = {}
        self._fields: dict[str, int] = {}
        self._prints = array.array("I")
        """Rows of a field, a bucket and its two sums, for each that changed."""

    def start(self) -> None:
        self._system = self._app.add_system(
            self._look, Phase.INPUT, order=Order.FIRST, name="recording"
        )
        self._core.journal.log = self

    def stop(self) -> None:
        if self._core.journal.log is self:
            self._core.journal.log = None
            self._system.disconnect()
            self._note_drift()
            if self._is_cut and not (self._end or any(self._core.catalog.reasons_unrepeatable())):
                with contextlib.suppress(CheckpointError):
                    self._keep_checkpoint()

    def close(self) -> None:
        self.stop()

    def take_news(self) -> Plain:
        """Returns what the `log`, the `checkpoints` and the `pool` have gained since the last call.

        Call it between two entries, since one that is open may still change.
        """
        prints = np.array(self._prints, np.uint32).reshape(-1, 4)
        fields = list(self._fields)[self._fields_taken :]
        log = {"entries": self._entries, "fields": fields, "prints": prints, "end": self._end}
        news = {"log": log, "checkpoints": self._checkpoints, "pool": self._pool.take_new_blocks()}
        self._checkpoints_taken += len(self._checkpoints)
        self._fields_taken += len(fields)
        self._prints_taken += len(prints)
        self._entries, self._checkpoints = [], []
        del self._prints[:]
        return news

    @property
    def needs_sync(self) -> bool:
        return self._is_cut and self._end is None

    def cut(self) -> None:
        self._is_cut = True

    def _keep_checkpoint(self) -> Any:
        taken = self._app.snapshot()
        number = self._checkpoints_taken + len(self._checkpoints)
        self._checkpoints.append(self._pool.store(self._core.checkpoints.stored(taken, self._path)))
        self._entries.append(["cut", number, []])
        self._surroundings = {}
        return taken

    def _sync(self) -> None:
        self._end = next(self._core.catalog.reasons_unrepeatable(), None)
        if self._end is not None:
            return
        with collector_paused(), self._app.batch():
            self._core.restorer.restore_in_place(self._keep_checkpoint())
            self._is_cut = False  # before the host hears of its new Space

    def _begin(self, kind: str, content: Plain) -> Plain:
        self._open, self._listeners_run = [kind, content, []], 0
        self._entries.append(self._open)
        return self._open

    def _begin_tick(self) -> None:
        if self._end is None:
            self._begin("tick", [{}, None])

    def _look(self, *_: object) -> None:
        if self._open is not None:
            self._open[1][0] = self._changes_in(surroundings.observe(self._app))

    def after_tick(self) -> None:
        self._note_drift()
        entry, self._open = self._open, None
        self.ticks += 1
        is_due = self._check_every and self.ticks % self._check_every == 0
        if is_due and not self._is_cut and self._core.journal.log is self:
            try:
                with collector_paused():
                    sums = self._fingerprinter.take()
            except CheckpointError:  # which the next checkpoint or frame reports
                self.cut()
                return
            for (field, bucket), own in sums.items() - self._sums.items():
                self._prints.extend(
                    (self._fields.setdefault(field, len(self._fields)), bucket, *own)
                )
            self._sums, entry[1][1] = sums, self._prints_taken + len(self._prints) // 4

    def before_listener(self) -> None:
        self._listeners_run += 1

    def after_listeners(self) -> None:
        if self._open is not None and self._open[0] == "batch":
            self._open = None

    def _note_drift(self) -> None:
        seen = {} if self._is_cut else surroundings.observe_state(self._app)
        changed = self._changes_in(seen)
        if changed and self._write_down(changed):
            self._open = None

    def _changes_in(self, seen: dict[str, Plain]) -> dict[str, Plain]:
        changed = {key: own for key, own in seen.items() if own != self._surroundings.get(key)}
        self._surroundings |= changed
        return changed

    def _write_down(self, call: Plain) -> bool:
        """Whether that began an entry of its own."""
        if self._open is None and self._core.operations.is_idle:
            self._begin("call", call)
            return True
        entry = self._open or self._begin("batch", None)
        entry[2].append([self._core.journal.stage, self._listeners_run, call])
        return False

    def call(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        arguments = [_kept(each) for each in arguments]
        keywords = {name: _kept(each) for name, each in keywords.items()}
        call, is_outermost = {}, False
        if self._matters(function, arguments):
            try:
                call["call"] = self._calls.encode(function, arguments, keywords)
            except (UnwritableError, RecursionError):
                self.cut()
            else:
                self._note_drift()
                is_outermost = self._write_down(call)
        try:
            return self._core.journal.within(False, lambda: function(*arguments, **keywords))
        except Exception:
            call["raised"] = True
            raise
        finally:
            if is_outermost:
                self._open = None

    def _matters(self, function: Callable[..., Any], arguments: Any) -> bool:
        if self._is_cut or self._calls.is_stale(arguments[0]):
            return False
        if function.__name__ != "emit" or len(arguments) < 2:
            return True
        return isinstance(arguments[1], tuple(self._core.events.heard_inside()))


def _kept(argument: object) -> object:
    """A generator can be read only once."""
    return list(argument) if isinstance(argument, Iterator) else argument
