"""Describes any field to a tool such as the inspector, from its declaration alone."""

import dataclasses
from dataclasses import MISSING, dataclass
from typing import Any

from ...psr import Kind, Role
from ..catalog import Address, Current, descend
from ..world import fields_of
from .links import Links


@dataclass(frozen=True)
class FieldInfo:
    """One field, as `App.inspect` describes it."""

    path: str
    """This is the path to give to `get` and `set`."""
    value: Any
    default: Any
    """This is the default value, or None where there is none."""
    role: Role
    """It says whether the field is a parameter, state, an input or an output."""
    expects: str
    """This is the field's type, in words."""
    description: str
    unit: str
    min: float | None
    max: float | None
    sources: tuple[str, ...]
    """The field is linked to these paths."""
    kind: Kind
    """`kind.encode(value)` gives the value as plain data, or the summary of one that is not."""


def inspect(current: Current, links: Links, address: Address) -> list[FieldInfo]:
    """Returns a description of every field at or under an address."""
    if address.owner is None:
        inner = _inside_scope(current, address)
    else:
        value = current.read(address)
        if not dataclasses.is_dataclass(value) or links.sources(address):
            return [_describe_field(current, links, address, value)]
        inner = [address._replace(fields=(*address.fields, name)) for name in fields_of(value)]
    return [info for member in inner for info in inspect(current, links, member)]


def _inside_scope(current: Current, scope: Address) -> list[Address]:
    """Returns the addresses of a scope's owners, and of an entity's subsystems."""
    inner = [scope._replace(owner=name) for name in current.resolver.owner_names(scope)]
    if scope.entity is not None and scope.subsystem is None:
        subsystems = current.world.record(scope.entity).subsystems
        inner += [Address(scope.entity, name) for name in subsystems]
    return inner


def _describe_field(current: Current, links: Links, address: Address, value: Any) -> FieldInfo:
    resolver = current.resolver
    field, _ = descend(resolver.owner(address), address.fields)
    declared = field.declaration
    return FieldInfo(
        path=resolver.label(address),
        value=value,
        default=None if field.default is MISSING else field.kind.decode(field.default),
        role=declared.role,
        expects=field.kind.describe(),
        description=declared.description,
        unit=declared.unit,
        min=declared.above if declared.min is None else declared.min,
        max=declared.max,
        sources=tuple(map(resolver.label, links.sources(address))),
        kind=field.kind,
    )
