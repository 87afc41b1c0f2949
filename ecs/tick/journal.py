"""The journal tells the host's calls from the systems' own, to log them or to put them off."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Log:
    """The base of a recorder or a player, which overrides what it needs to hear of."""

    def call(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        """Makes a host's call to a `recorded` method, whose first argument is its object."""
        return function(*arguments, **keywords)

    def cut(self) -> None:
        """Runs when the world has changed in a way that no call can stand for."""

    def after_hosts_step(self) -> None:
        """Runs when the host has stepped its Space, before the engine reads the result."""

    def before_tick(self) -> None:
        """Runs before each tick."""

    def after_tick(self) -> None:
        """Runs after each tick."""

    def before_listener(self) -> None:
        """Runs before each listener or observer that a plugin or a part added."""

    def after_listeners(self) -> None:
        """Runs when every queued event has been delivered."""

    def close(self) -> None:
        """Runs when the engine closes."""


class Journal:
    """Knows whether the host's code is running, and who is recording.

    A plugin finds it at `app.poses.journal`.
    """

    def __init__(self) -> None:
        self.outside = True
        """It is true in the host's own code and listeners, which a replay will not have."""
        self.log: Log | None = None
        """This is the recorder or the player that hears of the host's calls, if any."""
        self._interrupted = False
        """It is true while a library may call the host in the middle of an engine's change."""

    def interrupting(self, is_so: bool, call: Callable[..., Any], *arguments: Any) -> Any:
        """Makes a call and returns its result. If `is_so`, it puts off `recorded` calls."""
        before = self._interrupted
        self._interrupted = is_so
        try:
            return call(*arguments)
        finally:
            self._interrupted = before

    def within(self, outside: bool, call: Callable[..., Any], *arguments: Any) -> Any:
        """Makes a call as the host's if `outside`, or else as a plugin's. Returns its result."""
        before = self.outside
        self.outside = outside
        try:
            return call(*arguments)
        finally:
            self.outside = before

    def cut(self) -> None:
        """Makes a recording go on from a new checkpoint, if the host's code is running.

        Call it for a change that no logged call can stand for.
        """
        if self.outside and self.log is not None:
            self.log.cut()


class CoreJournal(Journal):
    """The core's side of `Journal`, which catches `recorded` calls and calls listeners."""

    def __init__(self) -> None:
        super().__init__()
        self.stage = 0
        """In a tick, it is 0 until the systems run, then 1, and 2 from `TickEndEvent` on."""
        self.put_off: list[Callable[[], object]] = []
        """These calls came during an interruption, and wait until the world is whole."""

    @property
    def intercepts(self) -> bool:
        """Returns whether a `recorded` call would now be logged or put off."""
        return self._interrupted or (self.outside and self.log is not None)

    def follow(self, service: object) -> None:
        """Lets an object's `recorded` methods, if it has any, find this journal."""
        members = inspect.getmembers_static(type(service))
        if any(getattr(member, "is_recorded", None) is True for _, member in members):
            object.__setattr__(service, "_journal", self)

    def tell(self, outside: bool, listener: Callable[[Any], object], news: object) -> None:
        """Calls a listener as the host's code or as a plugin's, whichever added it."""
        if self.log is not None and not outside:
            self.log.before_listener()
        self.within(outside, listener, news)

    def cut_always(self) -> None:
        """Makes a recording go on from a new checkpoint, whoever changed the world."""
        if self.log is not None:
            self.log.cut()


def recorded(method: F) -> F:
    """Marks a method that changes the world, on an object that is given to `App.provide`.

    A host's calls of it go into a recording, and a simulated replay makes them again. If it is
    annotated `-> None`, a call from a pymunk `separate` handler waits until the world is whole.
    Its arguments should be numbers, text, points, colours, components, or lists and dicts of those.
    It also runs on a mirror, where it should do nothing: see `App.simulates`.
    """
    can_wait = method.__annotations__.get("return", object) in (None, "None")

    @functools.wraps(method)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        journal = getattr(arguments[0], "_journal", None)
        if journal is None or not journal.intercepts:
            return method(*arguments, **keywords)
        if not journal._interrupted:
            return journal.log.call(method, arguments, keywords)
        call = functools.partial(method, *arguments, **keywords)
        if can_wait:
            journal.put_off.append(call)
            return None
        return journal.interrupting(False, call)  # its caller needs the result now

    vars(wrapper)["is_recorded"] = True
    return cast(F, wrapper)
