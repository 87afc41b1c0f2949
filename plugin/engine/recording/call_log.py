"""Writes down all that reaches a world from outside its systems.

The log is a list of entries. Each is `[kind, content, inner_calls]`, and has one of four kinds:

- `cut`: the run goes on from a checkpoint, whose number is the content.
- `tick`: the content is what changed in the surroundings, and the row at which the tick's
  fingerprints end, or None if it has none.
- `call`: the content is a call that was made between ticks.
- `batch`: there is no content, since all of the calls are inner ones.

Inner calls are those that the host's listeners made meanwhile. Each has the tick's stage and a
count of the plugins' and parts' listeners that had run, which say when to make it again.

The *surroundings* are what a host can change with no call that a recording would see: the input,
the settings, the random streams and whether particles are on. A change to them between ticks is
logged in the place of a call.
"""

import array
import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs import App, Order, Phase, Settings, Snapshot
from ...ecs.app import core_of
from ...ecs.tick import Log, collector_paused
from ...psr import CheckpointError, Plain, record_of
from ...systems.control import Input
from ...systems.particles import Particles
from .array_pool import ArrayPool, Deflated
from .call_encoding import CallCodec, UnwritableError
from .fingerprints import Fingerprinter, Sums

_NUMBERS_PER_PRINT = 4


class CallLog(Log):
    """Makes the log of a recording at `path`, and holds its entries only until they are taken."""

    def __init__(self, app: App, path: Path, check_every: int) -> None:
        self.ticks = 0
        self._app = app
        self._core = core_of(app)
        self._path = path
        self._check_every = check_every
        self._codec = CallCodec(app)
        self._end: str | None = None
        """Why the run cannot be simulated beyond the last entry."""
        self._is_cut = True
        """True while the next tick will start from a checkpoint, so that calls do not matter."""
        self._entries: list[Plain] = []
        self._open_entry: Plain = None
        """The entry that is being carried out, to which inner calls are added."""
        self._listeners_run = 0
        self._surroundings: dict[str, Plain] = {}
        """The surroundings as the log has them so far."""

        self._pool = ArrayPool()
        self._checkpoints: list[Deflated] = []
        self._fingerprinter = Fingerprinter(app)
        self._sums: Sums = {}
        self._field_numbers: dict[str, int] = {}
        self._prints = array.array("I")
        """Rows of a field's number, a bucket and its two sums, for each that changed."""
        # These count what `take_news` has handed over, since numbering goes on from there.
        self._checkpoints_taken = 0
        self._fields_taken = 0
        self._prints_taken = 0

    def start(self) -> None:
        """Starts logging the app."""
        self._system = self._app.add_system(
            self._log_tick_surroundings, Phase.INPUT, order=Order.FIRST, name="recording"
        )
        self._core.journal.log = self

    def stop(self) -> None:
        """Stops logging. If calls have been left out since the last tick, a checkpoint ends it."""
        if self._core.journal.log is not self:
            return
        self._core.journal.log = None
        self._system.disconnect()
        self._log_unseen_changes()
        if self._is_cut and not (self._end or any(self._core.catalog.reasons_unrepeatable())):
            with contextlib.suppress(CheckpointError):
                self._log_checkpoint()

    def take_news(self) -> Plain:
        """Returns what the `log`, the `checkpoints` and the `pool` have gained since the last call.

        Call it between two entries, since one that is open may still change.
        """
        prints = np.array(self._prints, np.uint32).reshape(-1, _NUMBERS_PER_PRINT)
        fields = list(self._field_numbers)[self._fields_taken :]
        log = {"entries": self._entries, "fields": fields, "prints": prints, "end": self._end}
        news = {"log": log, "checkpoints": self._checkpoints, "pool": self._pool.take_new_blocks()}
        self._checkpoints_taken += len(self._checkpoints)
        self._fields_taken += len(fields)
        self._prints_taken += len(prints)
        self._entries = []
        self._checkpoints = []
        del self._prints[:]
        return news

    @property
    def needs_checkpoint(self) -> bool:
        """Whether the next tick can be simulated only from a new checkpoint."""
        return self._is_cut and self._end is None

    def cut(self) -> None:
        """Notes a change that no call stands for, so the next tick starts from a checkpoint."""
        self._is_cut = True

    def _log_checkpoint(self) -> Snapshot:
        snapshot = self._app.snapshot()
        number = self._checkpoints_taken + len(self._checkpoints)
        state = self._core.checkpoints.encode(snapshot, self._path)
        self._checkpoints.append(self._pool.store(state))
        self._entries.append(["cut", number, []])
        self._surroundings = {}
        return snapshot

    def _restart_from_checkpoint(self) -> None:
        """Logs a checkpoint and restores it, so that the game goes on just as a replay will."""
        self._end = next(self._core.catalog.reasons_unrepeatable(), None)
        if self._end is not None:
            return
        with collector_paused(), self._app.batch():
            self._core.restorer.restore_in_place(self._log_checkpoint())
            self._is_cut = False  # before the host hears of its new Space

    def _begin_entry(self, kind: str, content: Plain) -> Plain:
        self._open_entry = [kind, content, []]
        self._listeners_run = 0
        self._entries.append(self._open_entry)
        return self._open_entry

    def _begin_tick(self) -> None:
        if self._end is None:
            self._begin_entry("tick", [{}, None])

    def _log_tick_surroundings(self, *_: object) -> None:
        if self._open_entry is not None:
            _, content, _ = self._open_entry
            content[0] = self._take_changes(_observe_surroundings(self._app))

    def after_tick(self) -> None:
        """Ends the tick's entry, with fingerprints if they are due."""
        self._log_unseen_changes()
        entry = self._open_entry
        self._open_entry = None
        self.ticks += 1
        is_due = self._check_every > 0 and self.ticks % self._check_every == 0
        if is_due and not self._is_cut and self._core.journal.log is self:
            self._log_fingerprints(entry)

    def _log_fingerprints(self, tick_entry: Plain) -> None:
        try:
            with collector_paused():
                sums = self._fingerprinter.take()
        except CheckpointError:  # which the next checkpoint or frame reports
            self.cut()
            return
        for (field, bucket), (plain, weighted) in sums.items() - self._sums.items():
            number = self._field_numbers.setdefault(field, len(self._field_numbers))
            self._prints.extend((number, bucket, plain, weighted))
        self._sums = sums
        _, content, _ = tick_entry
        content[1] = self._prints_taken + len(self._prints) // _NUMBERS_PER_PRINT

    def before_listener(self) -> None:
        """Counts a listener of a plugin or a part."""
        self._listeners_run += 1

    def after_listeners(self) -> None:
        """Ends the entry of a batch, if one is open."""
        if self._open_entry is not None and self._open_entry[0] == "batch":
            self._open_entry = None

    def _log_unseen_changes(self) -> None:
        """Logs what the host has done to the settings and the random streams meanwhile."""
        if self._is_cut:
            return
        changed = self._take_changes(_observe_settings_and_random(self._app))
        if changed:
            began_entry = self._log_call(changed)
            if began_entry:
                self._open_entry = None

    def _take_changes(self, seen: dict[str, Plain]) -> dict[str, Plain]:
        """Returns those of the surroundings that the log does not have yet, and remembers them."""
        changed = {
            key: value for key, value in seen.items() if value != self._surroundings.get(key)
        }
        self._surroundings |= changed
        return changed

    def _log_call(self, call: Plain) -> bool:
        """Logs a call, and returns whether it began an entry, which the caller has to end."""
        if self._open_entry is None and self._core.operations.is_idle:
            self._begin_entry("call", call)
            return True
        _, _, inner_calls = self._open_entry or self._begin_entry("batch", None)
        inner_calls.append([self._core.journal.stage, self._listeners_run, call])
        return False

    def call(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        """Logs a host's call, makes it, and returns its result."""
        arguments = [_rereadable(argument) for argument in arguments]
        keywords = {name: _rereadable(argument) for name, argument in keywords.items()}
        call: Plain = {}
        began_entry = False
        if self._affects_replay(function, arguments):
            try:
                call["call"] = self._codec.encode(function, arguments, keywords)
            except (UnwritableError, RecursionError):
                self.cut()
            else:
                self._log_unseen_changes()
                began_entry = self._log_call(call)
        try:
            return self._core.journal.within(False, lambda: function(*arguments, **keywords))
        except Exception:
            call["raised"] = True  # so that a replay expects it to fail too
            raise
        finally:
            if began_entry:
                self._open_entry = None

    def _affects_replay(self, function: Callable[..., Any], arguments: Any) -> bool:
        if self._is_cut or self._codec.is_stale(arguments[0]):
            return False
        if function.__name__ != "emit" or len(arguments) < 2:
            return True
        # An event matters only if a plugin or a part listens to it.
        return isinstance(arguments[1], tuple(self._core.events.heard_inside()))


def _rereadable(argument: object) -> object:
    """Returns an argument, as a list if it is an iterator, which can be read only once."""
    return list(argument) if isinstance(argument, Iterator) else argument


def _observe_settings_and_random(app: App) -> dict[str, Plain]:
    """Returns the settings, and each random stream that the host may have drawn from."""
    random = core_of(app).random
    return {
        "settings": record_of(Settings).encode(app.settings),
        "random": {name: state for name, state in random.save().items() if name in random.lent},
    }


def _observe_surroundings(app: App) -> dict[str, Plain]:
    """Returns all of the surroundings. Call it as a tick's systems begin."""
    return _observe_settings_and_random(app) | {
        "input": app.service(Input).coming(),
        "particles": bool(app.service(Particles).enabled),
    }


def impose_surroundings(app: App, logged: dict[str, Plain]) -> None:
    """Gives an app whichever of the surroundings are in `logged`."""
    if "input" in logged:
        app.service(Input).dictate(logged["input"])
    if "settings" in logged:
        vars(app.settings).update(vars(record_of(Settings).parse(logged["settings"])))
    if "particles" in logged:
        app.service(Particles).enabled = logged["particles"]
    if "random" in logged:
        install = core_of(app).random.prepare(logged["random"])
        install()
