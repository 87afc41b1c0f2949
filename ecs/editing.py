"""Writing one field of a running world: checked first, and undone if a hook refuses it."""

import copy
from typing import TYPE_CHECKING, Any

from ..psr import Role, SceneError, record_of
from .parts import Part, call, fields_of
from .paths import Address, assign, descend
from .scene.reading import WorldReading

if TYPE_CHECKING:
    from .core import Core


def write(core: "Core", address: Address, value: Any) -> None:
    """`value` is anything that a scene file could give, or the value itself."""
    try:
        owner = core.resolver.owner(address)
        field, _ = descend(owner, address.fields)
        name = address.fields[0]
        if name in record_of(type(owner)).derived:
            raise SceneError("is derived from other fields, and cannot be set")
        if field.declaration.role is Role.STATE:
            raise SceneError("is kept by the game, and cannot be set")
        reading = WorldReading(core.resolver, core.definitions, address.entity)
        decoded = field.kind.parse(value, reading)
        for _, _, problem in reading.unmet_requirements():
            raise SceneError(problem)
        changes = {name: assign(owner, address.fields, decoded)}
        alternatives = core.catalog.alternatives.get(address.owner or "", ())
        if address.subsystem is None and name in alternatives and decoded is not None:
            changes = dict.fromkeys(alternatives) | changes
        _check_together(owner, changes)
        before = {key: getattr(owner, key) for key in changes}
        try:
            _apply(core, address, owner, changes)
        except Exception:
            _apply(core, address, owner, before)
            raise
    except SceneError as error:
        raise SceneError(*error.within(core.resolver.label(address))) from None


def _check_together(owner: Any, changes: dict[str, Any]) -> None:
    """Gives the class's own `__post_init__` a say, on a copy."""
    if hasattr(owner, "__post_init__"):
        trial = copy.copy(owner)
        for name, value in changes.items():
            object.__setattr__(trial, name, value)
        try:
            trial.__post_init__()
        except ValueError as error:
            raise SceneError(str(error)) from None


def _apply(core: "Core", address: Address, owner: Any, changes: dict[str, Any]) -> None:
    name = address.fields[0]
    if type(owner) in core.catalog.announced:
        core.mark((address.entity,))
    for key, value in changes.items():
        object.__setattr__(owner, key, value)
    if isinstance(owner, Part):
        if fields_of(owner)[name].declaration.role is Role.PARAMETER:
            call(owner, "declare_ports")
            if owner._started:
                call(owner, "reinit", name)
    elif address.entity is not None and address.subsystem is None:
        for watch in core.catalog.watches:
            if watch.edited and watch.cls is type(owner):
                watch.edited(address.entity, owner, name)
