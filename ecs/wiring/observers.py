"""Observers compare what they watch with how they last saw it.

So a field is always a plain attribute, a change deep inside a list or array is heard like any
other, and many changes give one notice.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...psr import SceneError
from ...psr.plain import imprint
from ..catalog import Address, Current, descend
from ..tick import Change, Handle, Journal, Operations, check_function
from ..world import fields_of
from .repositories import STORED


@dataclass(eq=False)
class _Observer:
    path: str
    address: Address
    call: Callable[[Change], object]
    owner: int | None
    outside: bool
    seen: object = None
    previous: Any = None
    due: bool = False


@dataclass(eq=False)
class Observers:
    _current: Current
    _journal: Journal
    _operations: Operations

    def __post_init__(self) -> None:
        self._observers: dict[_Observer, Handle] = {}
        self._notifying = False

    def add(
        self,
        path: str,
        call: Callable[[Change], object],
        owner: int | None,
        subsystem: str | None = None,
    ) -> Handle:
        check_function(call, "an observer")
        if self._operations.leaves_out(None):
            return Handle(lambda: None)
        scope = Address(owner, subsystem) if subsystem else Address()
        if owner is not None:
            self._current.world.record(owner)
        address = self._current.resolver.resolve(path, scope)
        observer = _Observer(path, address, call, owner, self._journal.outside)
        self._current.read(observer.address)
        self._look(observer)
        handle = self._observers[observer] = Handle(lambda: self._observers.pop(observer))
        return handle

    def all_due(self) -> None:
        """The next `notify` tells every present observer, changed or not."""
        for observer in self._observers:
            observer.due = True

    def notify(self) -> None:
        if self._notifying or not self._observers:
            return
        self._notifying = True
        try:
            for observer, handle in list(self._observers.items()):
                records = self._current.world.records
                ends = (observer.owner, observer.address.entity)
                if any(entity is not None and entity not in records for entity in ends):
                    handle.disconnect()
                if handle.connected and (change := self._look(observer)):
                    self._tell(observer, change)
        finally:
            self._notifying = False

    def _tell(self, observer: _Observer, change: Change) -> None:
        try:
            self._journal.tell(observer.outside, observer.call, change)
        except Exception as error:
            error.add_note(f"raised by an observer of {observer.path!r}")
            self._operations.fail(error)

    def _look(self, observer: _Observer) -> Change | None:
        address = observer.address
        # While its component or subsystem is away, an observer waits for it to come back.
        with contextlib.suppress(SceneError):
            value = self._current.read(address)
            seen = self._imprint(address)
            if seen != observer.seen or observer.due:
                change = Change(observer.path, value, observer.previous)
                observer.seen, observer.due = seen, False
                if address.fields:
                    field, _ = descend(self._current.resolver.owner(address), address.fields)
                    observer.previous = field.kind.copy(value)
                return change
        return None

    def _imprint(self, address: Address) -> object:
        resolver = self._current.resolver
        if address.owner is not None:
            owner = resolver.owner(address)
            paths = [address.fields] if address.fields else [(name,) for name in fields_of(owner)]
            found = [descend(owner, path) for path in paths]
            if self._is_stored(address):  # of any class, so only its summary shows a change
                return [imprint(field.kind.encode(value)) for field, value in found]
            return {field.name: imprint(value) for field, value in found}
        inner = [address._replace(owner=name) for name in resolver.owner_names(address)]
        if address.entity is None:
            return {scope: self._imprint(scope) for scope in inner if not self._is_stored(scope)}
        record = resolver.world.record(address.entity)
        own: object = record.tags
        if address.subsystem is None:
            inner += [Address(record.id, name) for name in record.subsystems]
            inner += [Address(child) for child in record.children]
        else:
            own = record.subsystems[address.subsystem].enabled
        return own, {scope: self._imprint(scope) for scope in inner}

    def _is_stored(self, address: Address) -> bool:
        manager = self._current.world.repositories
        return address.entity is None and manager.creator(address.owner or "") == STORED

    def close(self) -> None:
        for handle in list(self._observers.values()):
            handle.disconnect()
