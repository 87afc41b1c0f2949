"""Typed events, heard in a stated order, after the world has been made consistent."""

import bisect
import itertools
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...psr import ShardkitError
from ...psr.names import spellings
from .arguments import check_order
from .journal import Journal

MAX_CASCADE = 1000
"""How many rounds of events that listeners emit in answer to events are delivered in one go."""


@dataclass(frozen=True)
class TickBeginEvent:
    """Heard before any system runs. `tick` counts the ticks finished so far."""

    tick: int


@dataclass(frozen=True)
class TickEndEvent:
    """Heard after the tick's other events. `tick` counts this one too."""

    tick: int


@dataclass(frozen=True)
class SpawnEvent:
    """An entity has come into the world. A restore sends none."""

    entity: int


@dataclass(frozen=True)
class DespawnEvent:
    """The entity is gone by the time this is heard."""

    entity: int
    name: str | None
    tags: frozenset[str]


@dataclass(frozen=True)
class RestoreEvent:
    """The world was replaced by a snapshot's. Component objects held from before are stale."""

    tick: int
    data: Any = None
    """What the host gave to `save`, if it was a checkpoint."""


@dataclass(frozen=True)
class Change:
    """`value` is what `get(path)` gives. `previous` is None unless the path names a field."""

    path: str
    value: Any
    previous: Any


class Handle:
    """Undoes one `on`, `observe` or `add_system`. Disconnecting twice is harmless."""

    def __init__(self, undo: Callable[[], object]) -> None:
        self._undo: Callable[[], object] | None = undo

    @property
    def connected(self) -> bool:
        """False once it has been disconnected."""
        return self._undo is not None

    def disconnect(self) -> None:
        """Stops the listener, the observer or the system."""
        undo, self._undo = self._undo, None
        if undo is not None:
            undo()


@dataclass(eq=False)
class _Listener:
    call: Callable[[Any], object]
    rank: tuple[int, bool, int]
    tag: str | None
    entity: int | None
    outside: bool
    connected: bool = True


def _entities_of(event: object) -> Iterable[int | None]:
    return getattr(event, "entities", None) or (getattr(event, "entity", None),)


class EventBus:
    def __init__(
        self,
        tags_of: Callable[[int], frozenset[str]],
        fail: Callable[[Exception], None],
        journal: Journal,
    ) -> None:
        self._journal = journal
        self.delivering = False
        self._tags_of = tags_of
        self._fail = fail
        self._listeners: dict[tuple[type, int | None], list[_Listener]] = {}
        self._counts: dict[type, int] = {}
        self._serial = itertools.count()
        self._queue: deque[tuple[object, list[_Listener]]] = deque()

    def listen(
        self,
        event_type: type,
        call: Callable[[Any], object],
        *,
        order: int = 0,
        tag: str | None = None,
        entity: int | None = None,
        of_part: bool = False,
    ) -> Handle:
        if not isinstance(event_type, type) or not callable(call):
            raise ShardkitError("listening takes an event class and a function of one event")
        check_order(order)
        # Parts listen anew after a restore; ranking them first keeps the order as it was.
        rank = (order, not of_part, next(self._serial))
        listener = _Listener(call, rank, tag, entity, self._journal.outside and not of_part)
        listeners = self._listeners.setdefault((event_type, entity), [])
        bisect.insort(listeners, listener, key=lambda other: other.rank)
        self._counts[event_type] = self._counts.get(event_type, 0) + 1

        def undo() -> None:
            listener.connected = False
            listeners.remove(listener)
            if not listeners:
                self._listeners.pop((event_type, entity), None)
            self._counts[event_type] -= 1

        return Handle(undo)

    def is_heard(self, event_type: type) -> bool:
        return any(map(self._counts.get, event_type.__mro__))

    def tags_listened_for(self) -> list[str]:
        """Returns the tag of each listener that has one."""
        groups = self._listeners.values()
        return [listener.tag for group in groups for listener in group if listener.tag]

    def count_outside(self, event_type: type) -> int:
        """How many of the host's own listeners it has."""
        if not self._counts.get(event_type):
            return 0
        lists = (own for (cls, _), own in self._listeners.items() if cls is event_type)
        return sum(each.outside for own in lists for each in own)

    def heard_inside(self) -> list[type]:
        """The classes that a plugin or a part listens to."""
        inside = (
            cls
            for (cls, _), own in self._listeners.items()
            if not all(each.outside for each in own)
        )
        return list(dict.fromkeys(inside))

    def queue(self, event: object, tags_of: Callable[[int], Iterable[str]] | None = None) -> None:
        """Filters are applied now, while the event's entities still have their tags."""
        classes = [*filter(self._counts.get, type(event).__mro__)]
        if not classes:
            return
        if len(classes) == 1 and (general := self._general_only(classes[0])):
            self._queue.append((event, general))
            return
        entities = dict.fromkeys(e for e in _entities_of(event) if e is not None)
        hearers = [
            listener
            for cls in classes
            for entity in (None, *entities)
            for listener in self._listeners.get((cls, entity), ())
            if listener.tag is None
            or any(
                tag in (tags_of or self._tags_of)(each)
                for each in entities
                for tag in spellings(listener.tag)
            )
        ]
        if hearers:
            self._queue.append((event, sorted(hearers, key=lambda hearer: hearer.rank)))

    def _general_only(self, cls: type) -> list[_Listener] | None:
        """Its listeners, if none of them has a filter."""
        general = self._listeners.get((cls, None), [])
        unfiltered = [each for each in general if each.tag is None]
        return unfiltered if len(unfiltered) == self._counts[cls] else None

    def deliver(self) -> None:
        log = self._journal.log
        if self.delivering or not (self._queue or log):
            return
        self.delivering = True
        try:
            for _ in range(MAX_CASCADE):
                for _ in range(len(self._queue)):
                    self._tell(*self._queue.popleft())
                if log is not None and not self._queue:
                    log.after_listeners()
                if not self._queue:
                    return
            name = type(self._queue[0][0]).__name__
            self._queue.clear()
            self._fail(ShardkitError(f"listeners emitted {name} for {MAX_CASCADE} rounds on end"))
        finally:
            self.delivering = False

    def _tell(self, event: object, listeners: list[_Listener]) -> None:
        for listener in listeners:
            try:
                if listener.connected:
                    self._journal.tell(listener.outside, listener.call, event)
            except Exception as error:
                error.add_note(f"raised by a listener of {type(event).__name__}")
                self._fail(error)

    def mark(self) -> int:
        return len(self._queue)

    def drop_since(self, mark: int) -> None:
        """Forgets the events of an operation that was undone."""
        while len(self._queue) > mark:
            self._queue.pop()

    def close(self) -> None:
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.connected = False
        self._listeners = {}
