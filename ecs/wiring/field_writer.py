"""Writing one field of a running world: checked first, and undone if a hook refuses it."""

import contextlib
import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...psr import Role, SceneError, record_of
from ..catalog import Address, Catalog, Current, Watch, assign, descend
from ..scene import WorldReading
from ..tick import Status
from ..world import Changes, Part, added_ports, call_part, fields_of, membership


@dataclass(eq=False)
class FieldWriter:
    _catalog: Catalog
    _current: Current
    _status: Status
    _changes: Changes
    on_edit: Callable[[Address], None] | None = None
    """It hears of each `edit`, to warn of one that will have no effect."""

    def edit(self, address: Address, value: Any) -> None:
        """Writes what the game asks for, as against what a link or a stock part does."""
        self.write(address, value)
        if self.on_edit is not None:
            self.on_edit(address)

    def write(self, address: Address, value: Any) -> None:
        """`value` is anything that a scene file could give, or the value itself."""
        try:
            resolver = self._current.resolver
            owner = resolver.owner(address)
            field, _ = descend(owner, address.fields)
            name = address.fields[0]
            if name in record_of(type(owner)).derived:
                raise SceneError("is derived from other fields, and cannot be set")
            if field.declaration.role is Role.STATE:
                raise SceneError("is kept by the game, and cannot be set")
            reading = WorldReading(resolver, self._current.definitions, address.entity)
            decoded = field.kind.parse(value, reading)
            for _, _, problem in reading.unmet_requirements():
                raise SceneError(problem)
            changes = {name: assign(owner, address.fields, decoded)}
            alternatives = self._catalog.alternatives.get(address.owner or "", ())
            if address.subsystem is None and name in alternatives and decoded is not None:
                changes = dict.fromkeys(alternatives) | changes
            watches = self._watches(address, owner)
            _check_together(address, owner, changes, watches)
            fields = record_of(type(owner)).fields
            before = {
                key: getattr(owner, key)
                for key, own in fields.items()
                if key in changes or (watches and own.declaration.saved)
            } | {name: getattr(owner, name)}
            ports = set(added_ports(owner))
            try:
                self._apply(address, owner, changes, watches)
            except Exception:
                self._undo(address, owner, before, watches, ports)
                raise
        except SceneError as error:
            raise SceneError(*error.within(self._current.resolver.label(address))) from None

    def _watches(self, address: Address, owner: Any) -> list[Watch]:
        if address.entity is None or address.subsystem is not None:
            return []
        return [watch for watch in self._catalog.watches if watch.cls is type(owner)]

    def _apply(
        self, address: Address, owner: Any, changes: dict[str, Any], watches: list[Watch]
    ) -> None:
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
        """The hooks run as for a restore, so that they work out no state afresh."""
        for added in added_ports(owner).keys() - ports:
            del added_ports(owner)[added]
            delattr(owner, added)
        with self._status.restoring_as(True), contextlib.suppress(SceneError):  # as it did before
            self._apply(address, owner, before, watches)
        set_fields(owner, before)


def _check_together(
    address: Address, owner: Any, changes: dict[str, Any], watches: list[Watch]
) -> None:
    """Gives the class's own `__post_init__` and the `check_edit` hooks a say, on a copy."""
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
    """With no check and no hook."""
    for key, value in values.items():
        object.__setattr__(owner, key, value)
