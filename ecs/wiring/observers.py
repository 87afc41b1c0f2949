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
from ..tick import Change, CoreJournal, Handle, Operations, check_function
from ..world import fields_of
from .repositories import STORED


@dataclass(eq=False)
class _Observer:
    """One function that watches one path, with what it last saw there."""

    path: str
    address: Address
    call: Callable[[Change], object]
    owner: int | None
    """The observer ends when this entity goes."""
    outside: bool
    """It is true if the host added the observer, and false if a plugin or a part did."""
    seen: object = None
    """This is the imprint of what was there at the last look."""
    previous: Any = None
    """This is a copy of the field's value at the last look."""
    due: bool = False
    """While it is true, the observer is told even if nothing has changed."""


@dataclass(eq=False)
class Observers:
    """Holds an engine's observers, and tells each when what it watches has changed."""

    _current: Current
    _journal: CoreJournal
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
        """Adds an observer of a path, and returns the handle that removes it.

        It ends with the entity `owner`, if one is given. With `subsystem`, the path is resolved
        from that subsystem of the owner's. Raises `SceneError` if the path leads nowhere.
        """
        check_function(call, "an observer")
        if self._operations.leaves_out(None):
            return Handle(lambda: None)
        scope = Address(owner, subsystem) if subsystem else Address()
        if owner is not None:
            self._current.world.record(owner)  # raises if there is no such entity
        address = self._current.resolver.resolve(path, scope)
        observer = _Observer(path, address, call, owner, self._journal.outside)
        self._current.read(observer.address)  # raises if there is no such field
        self._look(observer)
        handle = self._observers[observer] = Handle(lambda: self._observers.pop(observer))
        return handle

    def all_due(self) -> None:
        """Makes the next `notify` tell every present observer, changed or not."""
        for observer in self._observers:
            observer.due = True

    def notify(self) -> None:
        """Tells each observer of a change, and drops those whose entities have gone."""
        if self._notifying or not self._observers:
            return
        self._notifying = True
        try:
            for observer, handle in list(self._observers.items()):
                records = self._current.world.records
                entities = (observer.owner, observer.address.entity)
                if any(entity is not None and entity not in records for entity in entities):
                    handle.disconnect()
                if handle.connected:
                    change = self._look(observer)
                    if change:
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
        """Returns any change since the observer's last look, and remembers what it sees now."""
        address = observer.address
        # While its component or subsystem is away, an observer waits for it to come back.
        with contextlib.suppress(SceneError):
            value = self._current.read(address)
            seen = self._imprint(address)
            if seen != observer.seen or observer.due:
                change = Change(observer.path, value, observer.previous)
                observer.seen = seen
                observer.due = False
                if address.fields:
                    field, _ = descend(self._current.resolver.owner(address), address.fields)
                    observer.previous = field.kind.copy(value)
                return change
        return None

    def _imprint(self, address: Address) -> object:
        """Returns something that compares equal for as long as nothing at an address changes."""
        if address.owner is None:
            return self._imprint_scope(address)
        owner = self._current.resolver.owner(address)
        paths = [address.fields] if address.fields else [(name,) for name in fields_of(owner)]
        found = [descend(owner, path) for path in paths]
        if self._is_stored(address):  # of any class, so only its summary shows a change
            return [imprint(field.kind.encode(value)) for field, value in found]
        return {field.name: imprint(value) for field, value in found}

    def _imprint_scope(self, scope: Address) -> object:
        """Returns the imprint of the world's repositories, or of a whole entity or subsystem."""
        resolver = self._current.resolver
        members = [scope._replace(owner=name) for name in resolver.owner_names(scope)]
        if scope.entity is None:
            return {
                member: self._imprint(member) for member in members if not self._is_stored(member)
            }
        record = resolver.world.record(scope.entity)
        tags_or_enabled: object
        if scope.subsystem is None:
            tags_or_enabled = record.tags
            members += [Address(record.id, name) for name in record.subsystems]
            members += [Address(child) for child in record.children]
        else:
            tags_or_enabled = record.subsystems[scope.subsystem].enabled
        return tags_or_enabled, {member: self._imprint(member) for member in members}

    def _is_stored(self, address: Address) -> bool:
        """Returns whether an address is in a repository that a plugin's store owns."""
        manager = self._current.world.repositories
        return address.entity is None and manager.creator(address.owner or "") == STORED

    def close(self) -> None:
        """Disconnects every observer."""
        for handle in list(self._observers.values()):
            handle.disconnect()
