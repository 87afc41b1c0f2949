"""Writes one field of a running world: checked first, and undone if a hook refuses it."""

import contextlib
import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...psr import Field, Role, SceneError, record_of
from ...psr.errors import STOCK_PREFIX
from ..catalog import Address, Catalog, Current, Watch, assign, descend
from ..scene import WorldReading
from ..tick import Status
from ..world import Changes, Part, added_ports, call_part, fields_of, membership


@dataclass(eq=False)
class FieldWriter:
    """Writes to fields, and runs the checks and the hooks that a write calls for."""

    _catalog: Catalog
    _current: Current
    _status: Status
    _changes: Changes
    on_edit: Callable[[Address], None] | None = None
    """It hears of each `edit`, to warn of one that will have no effect."""

    def edit(self, address: Address, value: Any) -> None:
        """Writes what the game itself asks for, as against a link or a stock part.

        Raises `SceneError` if the value is refused, and then nothing has changed.
        """
        self.write(address, value)
        if self.on_edit is not None:
            self.on_edit(address)

    def write(self, address: Address, value: Any) -> None:
        """Writes a value, which may also be anything that a scene file could give for it.

        Raises `SceneError` if the value is refused, and then nothing has changed.
        """
        try:
            owner = self._current.resolver.owner(address)
            field = self._writable_field(owner, address)
            changes = self._changes_for(address, owner, self._parse(address, field, value))
            watches = self._watches(address, owner)
            _check_on_a_copy(address, owner, changes, watches)
            self._apply_or_undo(address, owner, changes, watches)
        except SceneError as error:
            raise SceneError(*error.within(self._current.resolver.label(address))) from None

    def _writable_field(self, owner: Any, address: Address) -> Field:
        """Returns the field at an address. Raises `SceneError` if it is not one that may be set."""
        field, _ = descend(owner, address.fields)
        if address.fields[0] in record_of(type(owner)).derived:
            raise SceneError("is derived from other fields, and cannot be set")
        name = address.owner or ""
        is_stock_state = name in self._catalog.stored_repositories and name.startswith(STOCK_PREFIX)
        if is_stock_state or field.declaration.role is Role.STATE:
            raise SceneError("is kept by the game, and cannot be set")
        return field

    def _parse(self, address: Address, field: Field, value: Any) -> Any:
        """Returns the decoded value. Names of entities in it are looked up from the address."""
        reading = WorldReading(self._current.resolver, self._current.definitions, address.entity)
        decoded = field.kind.parse(value, reading)
        for _, _, problem in reading.unmet_requirements():
            raise SceneError(problem)
        return decoded

    def _changes_for(self, address: Address, owner: Any, value: Any) -> dict[str, Any]:
        """Returns the new values of the owner's fields. Any that this one excludes becomes None."""
        name = address.fields[0]
        changes = {name: assign(owner, address.fields, value)}
        alternatives = self._catalog.alternatives.get(address.owner or "", ())
        if address.subsystem is None and name in alternatives and value is not None:
            return dict.fromkeys(alternatives) | changes
        return changes

    def _apply_or_undo(
        self, address: Address, owner: Any, changes: dict[str, Any], watches: list[Watch]
    ) -> None:
        # A hook may change any field, so with hooks every saved one is kept.
        before = {
            name: getattr(owner, name)
            for name, field in record_of(type(owner)).fields.items()
            if name in changes or (watches and field.declaration.saved)
        }
        written = address.fields[0]
        before[written] = getattr(owner, written)  # it may be an added port, which no record lists
        ports = set(added_ports(owner))
        try:
            self._apply(address, owner, changes, watches)
        except Exception:
            self._undo(address, owner, before, watches, ports)
            raise

    def _watches(self, address: Address, owner: Any) -> list[Watch]:
        """Returns the hooks on the owner's field. Only a component has any."""
        if address.entity is None or address.subsystem is not None:
            return []
        return self._catalog.edit_watches(type(owner), address.fields[0])

    def _apply(
        self, address: Address, owner: Any, changes: dict[str, Any], watches: list[Watch]
    ) -> None:
        """Sets the fields, and tells the part or the component's `edited` hooks."""
        name = address.fields[0]
        if type(owner) in self._catalog.announced:
            self._changes.mark((address.entity,))
        set_fields(owner, changes)
        if isinstance(owner, Part) and fields_of(owner)[name].declaration.role is Role.PARAMETER:
            call_part(owner, "declare_ports")
            if membership(owner).started:
                call_part(owner, "reinit", name)
        for watch in watches:
            if watch.edited:
                watch.edited(address.entity or 0, owner, name)

    def _undo(
        self,
        address: Address,
        owner: Any,
        before: dict[str, Any],
        watches: list[Watch],
        ports: set[str],
    ) -> None:
        """Puts the old values and ports back.

        The hooks run as for a restore, so that they work out no state afresh.
        """
        for added in added_ports(owner).keys() - ports:
            del added_ports(owner)[added]
            delattr(owner, added)
        # The hook that refused the new value may well refuse the old one too.
        with self._status.restoring_as(True), contextlib.suppress(SceneError):
            self._apply(address, owner, before, watches)
        set_fields(owner, before)


def _check_on_a_copy(
    address: Address, owner: Any, changes: dict[str, Any], watches: list[Watch]
) -> None:
    """Lets the class's `__post_init__` and the `check_edit` hooks refuse the changes."""
    checks = [watch.check_edit for watch in watches if watch.check_edit]
    if checks or hasattr(owner, "__post_init__"):
        trial = copy.copy(owner)
        set_fields(trial, changes)
        try:
            if hasattr(trial, "__post_init__"):
                trial.__post_init__()
        except ValueError as error:
            raise SceneError(str(error)) from None
        for check in checks:
            check(address.entity or 0, trial, address.fields[0])


def set_fields(owner: Any, values: dict[str, Any]) -> None:
    """Sets fields by name, with no check and no hook."""
    for key, value in values.items():
        object.__setattr__(owner, key, value)
