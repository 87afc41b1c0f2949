"""The core's events, and the bus that delivers every event once the world is consistent."""

import bisect
import itertools
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...psr import ShardkitError
from ...psr.names import spellings
from .arguments import check_order
from .journal import CoreJournal

MAX_CASCADE = 1000
"""Listeners may answer events with more events for this many rounds in one delivery."""


@dataclass(frozen=True)
class TickBeginEvent:
    """A tick has begun, and no system has run yet. `tick` counts the ticks finished."""

    tick: int


@dataclass(frozen=True)
class TickEndEvent:
    """A tick has ended, and its other events have been heard. `tick` counts this one too."""

    tick: int


@dataclass(frozen=True)
class SpawnEvent:
    """An entity has come into the world. A restore sends none."""

    entity: int


@dataclass(frozen=True)
class DespawnEvent:
    """An entity has left the world. It is gone by the time this is heard."""

    entity: int
    name: str | None
    tags: frozenset[str]


@dataclass(frozen=True)
class RestoreEvent:
    """The world was replaced by a snapshot's. Component objects held from before are stale."""

    tick: int
    data: Any = None
    """If a checkpoint was restored, this is what the host gave to `save`."""


@dataclass(frozen=True)
class Change:
    """Tells an observer that what it watches has changed.

    `value` is what `get(path)` returns. `previous` is None unless the path names a field.
    """

    path: str
    value: Any
    previous: Any


class Handle:
    """Undoes one `on`, `observe` or `add_system`. Disconnecting twice is harmless."""

    def __init__(self, undo: Callable[[], object]) -> None:
        self._undo: Callable[[], object] | None = undo

    @property
    def connected(self) -> bool:
        """Returns True until it has been disconnected."""
        return self._undo is not None

    def disconnect(self) -> None:
        """Stops the listener, the observer or the system."""
        undo = self._undo
        self._undo = None
        if undo is not None:
            undo()


@dataclass(eq=False)
class _Listener:
    """A function that listens to one class of event, with its filters."""

    call: Callable[[Any], object]
    rank: tuple[int, bool, int]
    """Listeners run by their `order`, then with parts' first, and then as they were added."""
    tag: str | None
    entity: int | None
    outside: bool
    """It is true if the host added the listener, and false if a plugin or a part did."""
    connected: bool = True


def _entities_of(event: object) -> Iterable[int | None]:
    """Returns the event's `entities`, or else its one `entity`, which may be None."""
    return getattr(event, "entities", None) or (getattr(event, "entity", None),)


def _any_has_tag(
    entities: Iterable[int], tag: str, tags_of: Callable[[int], Iterable[str]]
) -> bool:
    return any(spelling in tags_of(entity) for entity in entities for spelling in spellings(tag))


class EventBus:
    """Queues events as they happen, and later tells their listeners in a stated order."""

    def __init__(
        self,
        tags_of: Callable[[int], frozenset[str]],
        fail: Callable[[Exception], None],
        journal: CoreJournal,
    ) -> None:
        """`tags_of` returns an entity's tags. `fail` takes an exception that a listener raised."""
        self._journal = journal
        self.delivering = False
        self._tags_of = tags_of
        self._fail = fail
        self._listeners: dict[tuple[type, int | None], list[_Listener]] = {}
        """These are keyed by event class and by the entity, if any, that they are limited to."""
        self._counts: dict[type, int] = {}
        """This counts the listeners of each event class."""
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
        """Adds a listener of a class and its subclasses, and returns the handle to remove it.

        With `tag` or `entity`, it hears only events about such an entity. Raises `ShardkitError`
        for an argument of the wrong type.
        """
        if not isinstance(event_type, type) or not callable(call):
            raise ShardkitError("listening takes an event class and a function of one event")
        check_order(order)
        # Parts listen anew after a restore; ranking them first keeps the order as it was.
        rank = (order, not of_part, next(self._serial))
        is_hosts = self._journal.outside and not of_part
        listener = _Listener(call, rank, tag, entity, outside=is_hosts)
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
        """Returns whether anything listens to this class of event, or to a base of it."""
        return any(map(self._counts.get, event_type.__mro__))

    def tags_listened_for(self) -> list[str]:
        """Returns the tag of each listener that has one."""
        groups = self._listeners.values()
        return [listener.tag for group in groups for listener in group if listener.tag]

    def count_outside(self, event_type: type) -> int:
        """Returns how many of the host's own listeners a class of event has."""
        if not self._counts.get(event_type):
            return 0
        groups = (group for (cls, _), group in self._listeners.items() if cls is event_type)
        return sum(listener.outside for group in groups for listener in group)

    def heard_inside(self) -> list[type]:
        """Returns the event classes that a plugin or a part listens to."""
        classes = (
            cls
            for (cls, _), group in self._listeners.items()
            if not all(listener.outside for listener in group)
        )
        return list(dict.fromkeys(classes))

    def queue(self, event: object, tags_of: Callable[[int], Iterable[str]] | None = None) -> None:
        """Keeps an event for the next delivery. `tags_of` overrides how tags are looked up.

        Its listeners are chosen now, while the event's entities still have their tags.
        """
        classes = [*filter(self._counts.get, type(event).__mro__)]
        if not classes:
            return
        if len(classes) == 1:
            unfiltered = self._listeners_if_unfiltered(classes[0])
            if unfiltered:
                self._queue.append((event, unfiltered))
                return
        tags_of = tags_of or self._tags_of
        entities = dict.fromkeys(entity for entity in _entities_of(event) if entity is not None)
        listeners = [
            listener
            for cls in classes
            for entity in (None, *entities)
            for listener in self._listeners.get((cls, entity), ())
            if listener.tag is None or _any_has_tag(entities, listener.tag, tags_of)
        ]
        if listeners:
            self._queue.append((event, sorted(listeners, key=lambda listener: listener.rank)))

    def _listeners_if_unfiltered(self, cls: type) -> list[_Listener] | None:
        """Returns a class's listeners, or None if any of them asks for a tag or an entity."""
        of_any_entity = self._listeners.get((cls, None), [])
        unfiltered = [listener for listener in of_any_entity if listener.tag is None]
        return unfiltered if len(unfiltered) == self._counts[cls] else None

    def deliver(self) -> None:
        """Tells the listeners of every queued event, and of the events that they emit in turn."""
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

    def replace(self, waiting: object, corrected: object) -> None:
        """Puts another event in the place of one that is in the queue, for the same listeners."""
        for place, (event, listeners) in enumerate(self._queue):
            if event is waiting:
                self._queue[place] = corrected, listeners
                return

    def mark(self) -> int:
        """Returns the present end of the queue, for `drop_since`."""
        return len(self._queue)

    def drop_since(self, mark: int) -> None:
        """Forgets the events queued since a `mark`, when their operation is undone."""
        while len(self._queue) > mark:
            self._queue.pop()

    def close(self) -> None:
        """Disconnects every listener."""
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.connected = False
        self._listeners = {}
