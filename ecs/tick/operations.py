"""An operation is a tick or a call. Its events and errors wait until the world is whole."""

import contextlib
import gc
from collections.abc import Callable, Iterator
from typing import Any

from ...psr import ShardkitError
from ...psr.errors import GoneError, warn
from .journal import CoreJournal

_MAX_ERRORS_NOTED = 3
"""Of several errors, the first is raised with notes about this many of the others."""


class Operations:
    """Tracks the running operations, and holds what must wait for the outermost to end."""

    def __init__(
        self,
        journal: CoreJournal,
        deliver: Callable[[], None],
        is_stepping: Callable[[], bool],
        simulates: Callable[[], bool],
    ) -> None:
        """`deliver` tells listeners and observers of what has happened.

        `is_stepping` says whether the physics is in a step, and `simulates` is false on a mirror.
        """
        self.closed = False
        self._journal = journal
        self._deliver = deliver
        self._is_stepping = is_stepping
        self._simulates = simulates
        self._depth = 0
        self._errors: list[Exception] = []
        self._postponed: list[Callable[[], object]] = []

    def leaves_out(self, local: bool | None) -> bool:
        """Returns whether a listener or a system is not to be added, because this is a mirror.

        A mirror keeps only what is `local`. With None, that means whatever the host adds.
        """
        if self._simulates():
            return False
        is_local = self._journal.outside if local is None else local
        return not is_local

    def fail(self, error: Exception) -> None:
        """Keeps a user's exception until the work in hand is done and the world is whole."""
        self._errors.append(error)

    def guard(self, hook: Callable[..., object], *arguments: Any) -> None:
        """Calls a hook, and keeps any exception from it until the operation ends."""
        try:
            hook(*arguments)
        except Exception as error:
            self.fail(error)

    @contextlib.contextmanager
    def ignoring_failures(self) -> Iterator[None]:
        """Drops the exceptions kept in the block, as when a half-built world is torn down."""
        count = len(self._errors)
        yield
        del self._errors[count:]

    def begin(self, is_hosts: bool = False) -> "_Operation":
        """Returns the context manager of an operation, which may lie inside another.

        Listeners and observers hear of a change when the outermost one ends. The code inside counts
        as the engine's own, unless `is_hosts`. Entering raises `ShardkitError` if the engine is
        closed.
        """
        return _Operation(self, is_hosts)

    def announce(self) -> None:
        """Makes the calls that were put off and tells the listeners, until no call is left."""
        self._make_put_off_calls()
        self._deliver()
        if self._journal.put_off:
            self.announce()

    def _make_put_off_calls(self) -> None:
        """Turns a refusal into a warning, since such a call has no caller left to catch it."""
        while self._journal.put_off:
            try:
                self._journal.within(False, self._journal.put_off.pop(0))
            except GoneError:
                pass  # its entity went in the meantime, which is nobody's mistake
            except ShardkitError as error:
                self.guard(warn, f"a call from a `separate` handler was refused: {error}")

    def _finish(self) -> None:
        """Runs the postponed actions, and then raises the first exception that was kept."""
        errors = self._errors
        self._errors = []
        while self._postponed and self.is_idle and not self.closed:
            try:
                self._postponed.pop(0)()
            except Exception as error:
                errors.append(error)
        for later in errors[1 : 1 + _MAX_ERRORS_NOTED]:
            errors[0].add_note(f"and then: {type(later).__name__}: {later}")
        if errors:
            raise errors[0]

    @property
    def is_idle(self) -> bool:
        """Returns whether no operation is running, and the physics is not in a step."""
        return not (self._depth or self._is_stepping())

    def when_idle(self, action: Callable[[], object]) -> None:
        """Runs `action` now, or as soon as the running tick, call or step has ended."""
        if self.is_idle:
            action()
        else:
            self._postponed.append(action)


class _Operation:
    """The context manager of one operation.

    It is a class, since a generator would cost as much as a small spawn does.
    """

    __slots__ = ("_is_hosts", "_operations", "_was_outside")

    def __init__(self, operations: Operations, is_hosts: bool) -> None:
        self._operations = operations
        self._is_hosts = is_hosts

    def __enter__(self) -> None:
        operations = self._operations
        if operations.closed:
            raise ShardkitError("this engine is closed")
        self._was_outside = operations._journal.outside
        if not self._is_hosts:
            operations._journal.outside = False
        operations._depth += 1

    def __exit__(self, raised: object, *_: object) -> None:
        operations = self._operations
        try:
            if operations._depth == 1:
                operations.announce()
        finally:
            operations._depth -= 1
            operations._journal.outside = self._was_outside
        was_outermost = operations._depth == 0
        if raised is None and was_outermost and (operations._errors or operations._postponed):
            operations._finish()


class _CollectorPause:
    """Turns the cycle collector off, and afterwards on again only if it was on."""

    def __enter__(self) -> None:
        self._was_on = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_on:
            gc.enable()


def collector_paused() -> _CollectorPause:
    """Returns a context manager that pauses Python's cycle collector.

    It is for work that makes many objects and no garbage. The collector would walk the new objects
    again and again, for half of a large load's time.
    """
    return _CollectorPause()
