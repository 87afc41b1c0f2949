"""The loop that runs one tick."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from ...psr import ShardkitError
from ..catalog import Current
from ..lifecycle import EsperProcessors
from ..tick import (
    CoreJournal,
    EventBus,
    Operations,
    Phase,
    Schedule,
    Status,
    TickBeginEvent,
    TickEndEvent,
    collector_paused,
)
from ..wiring import Links
from ..world import EsperContext, PoseTable

# The values of `CoreJournal.stage`. A recording notes them, to repeat a call at the same moment.
_BEFORE_SYSTEMS = 0
_IN_SYSTEMS = 1
_AFTER_SYSTEMS = 2

_NUMPYS_LIBRARIES = ThreadpoolController().select(user_api="blas").lib_controllers


@contextlib.contextmanager
def _one_thread_for_numpy() -> Iterator[None]:
    """Within the block, numpy wakes no thread. threadpoolctl's own `limit` takes far longer.

    A tick's matrices are too small to gain from more, and a thread that has been woken spins for a
    tenth of a second, on a core that the game needs.
    """
    counts = [library.get_num_threads() for library in _NUMPYS_LIBRARIES]
    for library in _NUMPYS_LIBRARIES:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in zip(_NUMPYS_LIBRARIES, counts, strict=True):
            library.set_num_threads(count)


@dataclass(eq=False)
class TickLoop:
    """Runs a tick: every system, phase by phase, and then the listeners."""

    _current: Current
    _journal: CoreJournal
    _status: Status
    _operations: Operations
    _events: EventBus
    _schedule: Schedule
    _esper: EsperContext
    _poses: PoseTable
    _links: Links
    _processors: EsperProcessors
    _app: object

    def run(self) -> None:
        """Runs one tick, and then raises the first exception from a system or a listener, if any.

        Raises `ShardkitError` if a tick, a call or a physics step is already under way.
        """
        if not self._operations.is_idle:
            raise ShardkitError(
                "step cannot be called from a listener, a system, a batch or a collision handler"
            )
        start = time.perf_counter()
        with _one_thread_for_numpy(), self._operations.begin(), collector_paused():
            try:
                self._run_phases(1 / self._current.settings.tick_rate)
            finally:
                self._status.phase = None
                self._poses.end_tick()
                self._status.seconds_taken = time.perf_counter() - start

    def _run_phases(self, dt: float) -> None:
        self._status.phase = Phase.INPUT
        self._poses.begin_tick(dt, self._current.settings.pixels_per_unit or 1.0)
        self._journal.stage = _BEFORE_SYSTEMS
        self._events.queue(TickBeginEvent(self._status.tick))
        self._events.deliver()
        self._journal.stage = _IN_SYSTEMS
        app = self._app
        holders = self._esper.holders_by_type
        is_timed = self._schedule.times is not None
        for phase, systems in self._schedule.phases:
            if phase is Phase.LISTENERS:
                # The simulation is over, and listeners are to see its finished result.
                self._links.follow()
                self._poses.carry_children()
                self._status.tick += 1
            self._status.phase = phase
            for system in systems:
                if system.needs is not None and not holders.get(system.needs):
                    continue
                try:
                    if is_timed:
                        self._schedule.run_timed(system, app, dt)
                    else:
                        system.run(app, dt)
                except Exception as error:
                    error.add_note(f"raised by the system '{system.name}'")
                    self._operations.fail(error)
            if self._esper.processors:
                self._processors.run(phase, dt)
        self._operations.announce()
        self._journal.stage = _AFTER_SYSTEMS
        self._events.queue(TickEndEvent(self._status.tick))
