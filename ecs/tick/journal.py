"""Tells what a host does from what the systems do, to log it or to put it off."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Log:
    """A recorder or a player, which overrides what it needs to hear of."""

    def call(self, function: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        """Makes a host's call to a `recorded` method, whose first argument is its object."""
        return function(*arguments, **keywords)

    def cut(self) -> None:
        """The world has changed in a way that no call can stand for."""

    def after_hosts_step(self) -> None:
        """The host has stepped its Space, and we have yet to read the result."""

    def before_tick(self) -> None: ...
    def after_tick(self) -> None: ...
    def before_listener(self) -> None: ...
    def after_listeners(self) -> None: ...
    def close(self) -> None: ...


class Journal:
    """`app.poses.journal`: whether the host's code is running, and who is recording."""

    def __init__(self) -> None:
        self.outside = True
        """True in the host's own code, listeners too, which a replay will not have."""
        self.stage = 0
        """In a tick: 0 until the systems run, then 1, and 2 from `TickEndEvent` on."""
        self.log: Log | None = None
        self.interrupted = False
        """True while a library may call the host's code in the middle of a change of ours."""
        self.put_off: list[Callable[[], object]] = []
        """The calls that came then, for when the world is whole again."""

    @property
    def intercepts(self) -> bool:
        """Whether a `recorded` call would now be logged or put off."""
        return self.interrupted or (self.outside and self.log is not None)

    def follow(self, service: object) -> None:
        """Lets its `recorded` methods, if it has any, find this journal."""
        members = inspect.getmembers_static(type(service))
        if any(getattr(each, "is_recorded", None) is True for _, each in members):
            object.__setattr__(service, "_journal", self)

    def interrupting(self, is_so: bool, call: Callable[..., Any], *arguments: Any) -> Any:
        """Makes a call during which the host's `recorded` calls are put off, or are not."""
        before, self.interrupted = self.interrupted, is_so
        try:
            return call(*arguments)
        finally:
            self.interrupted = before

    def within(self, outside: bool, call: Callable[..., Any], *arguments: Any) -> Any:
        """Makes a call that counts as the host's, or as a plugin's."""
        before, self.outside = self.outside, outside
        try:
            return call(*arguments)
        finally:
            self.outside = before

    def tell(self, outside: bool, listener: Callable[[Any], object], news: object) -> None:
        """Calls a listener as the host's code or as a plugin's, whichever added it."""
        if self.log is not None and not outside:
            self.log.before_listener()
        self.within(outside, listener, news)

    def cut(self) -> None:
        """For a change that no logged call can stand for, if it is the host's."""
        if self.outside:
            self.cut_always()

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
        if not journal.interrupted:
            return journal.log.call(method, arguments, keywords)
        call = functools.partial(method, *arguments, **keywords)
        return journal.put_off.append(call) if can_wait else journal.interrupting(False, call)

    vars(wrapper)["is_recorded"] = True
    return cast(F, wrapper)
