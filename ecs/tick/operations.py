"""An operation is a tick or a call. Its news and its errors wait until the world is whole."""

import contextlib
import gc
from collections.abc import Callable, Iterator
from typing import Any

from ...psr import ShardkitError
from ...psr.errors import GoneError, warn
from .journal import Journal


class Operations:
    def __init__(
        self,
        journal: Journal,
        deliver: Callable[[], None],
        is_stepping: Callable[[], bool],
        simulates: Callable[[], bool],
    ) -> None:
        """`deliver` tells listeners and observers. `is_stepping` asks the physics."""
        self.closed = False
        self._journal = journal
        self._deliver = deliver
        self._is_stepping = is_stepping
        self._simulates = simulates
        self._depth = 0
        self._errors: list[Exception] = []
        self._postponed: list[Callable[[], object]] = []

    def leaves_out(self, local: bool | None) -> bool:
        """Whether this is a mirror, and what is being added belongs to the simulation."""
        return not (self._simulates() or (self._journal.outside if local is None else local))

    def fail(self, error: Exception) -> None:
        """Keeps a user's exception until the work in hand is done and the world is whole."""
        self._errors.append(error)

    def guard(self, hook: Callable[..., object], *arguments: Any) -> None:
        try:
            hook(*arguments)
        except Exception as error:
            self.fail(error)

    @contextlib.contextmanager
    def ignoring_failures(self) -> Iterator[None]:
        """Of hooks that are given a half-built world to tear down."""
        count = len(self._errors)
        yield
        del self._errors[count:]

    def begin(self, is_hosts: bool = False) -> "_Operation":
        """Listeners and observers hear of a change when the outermost operation has ended."""
        return _Operation(self, is_hosts)

    def announce(self) -> None:
        self._catch_up()
        self._deliver()
        if self._journal.put_off:
            self.announce()

    def _catch_up(self) -> None:
        """A call that was put off has no caller left to hear that it is refused."""
        while self._journal.put_off:
            try:
                self._journal.within(False, self._journal.put_off.pop(0))
            except GoneError:
                pass
            except ShardkitError as error:
                self.guard(warn, f"a call from a `separate` handler was refused: {error}")

    def _finish(self) -> None:
        errors, self._errors = self._errors, []
        while self._postponed and self.is_idle and not self.closed:
            try:
                self._postponed.pop(0)()
            except Exception as error:
                errors.append(error)
        for later in errors[1:4]:
            errors[0].add_note(f"and then: {type(later).__name__}: {later}")
        if errors:
            raise errors[0]

    @property
    def is_idle(self) -> bool:
        return not (self._depth or self._is_stepping())

    def when_idle(self, action: Callable[[], object]) -> None:
        """Runs `action` now, or as soon as the running tick, call or step has ended."""
        if self.is_idle:
            action()
        else:
            self._postponed.append(action)


class _Operation:
    """A class, since a generator would cost as much as a small spawn does."""

    __slots__ = ("_is_hosts", "_operations", "_was_outside")

    def __init__(self, operations: Operations, is_hosts: bool) -> None:
        self._operations, self._is_hosts = operations, is_hosts

    def __enter__(self) -> None:
        operations = self._operations
        if operations.closed:
            raise ShardkitError("this engine is closed")
        self._was_outside = operations._journal.outside
        operations._journal.outside &= self._is_hosts
        operations._depth += 1

    def __exit__(self, raised: object, *_: object) -> None:
        operations = self._operations
        try:
            if operations._depth == 1:
                operations.announce()
        finally:
            operations._depth -= 1
            operations._journal.outside = self._was_outside
        if (
            raised is None
            and not operations._depth
            and (operations._errors or operations._postponed)
        ):
            operations._finish()


class _CollectorPause:
    def __enter__(self) -> None:
        self._was_on = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_on:
            gc.enable()


def collector_paused() -> _CollectorPause:
    """It would walk all the new objects again and again, for half of a large load's time."""
    return _CollectorPause()
