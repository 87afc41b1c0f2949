"""What a tool can learn of any field, from its declaration alone."""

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
    """For `get` and `set`."""
    value: Any
    default: Any
    """None where there is none."""
    role: Role
    """Whether it is a parameter, state, an input or an output."""
    expects: str
    """Its type, in words."""
    description: str
    unit: str
    min: float | None
    max: float | None
    sources: tuple[str, ...]
    """The paths that it is linked to."""
    kind: Kind
    """`kind.encode(value)` gives the value as plain data, or the summary of one that is not."""


def inspect(current: Current, links: Links, address: Address) -> list[FieldInfo]:
    resolver = current.resolver
    if address.owner is None:
        inner = [address._replace(owner=name) for name in resolver.owner_names(address)]
        if address.entity is not None and address.subsystem is None:
            names = current.world.record(address.entity).subsystems
            inner += [Address(address.entity, name) for name in names]
        return [info for each in inner for info in inspect(current, links, each)]
    value = current.read(address)
    if dataclasses.is_dataclass(value) and not links.sources(address):
        members = [address._replace(fields=(*address.fields, name)) for name in fields_of(value)]
        return [info for each in members for info in inspect(current, links, each)]
    field, _ = descend(resolver.owner(address), address.fields)
    declared = field.declaration
    return [
        FieldInfo(
            resolver.label(address),
            value,
            None if field.default is MISSING else field.kind.decode(field.default),
            declared.role,
            field.kind.describe(),
            declared.description,
            declared.unit,
            declared.above if declared.min is None else declared.min,
            declared.max,
            tuple(map(resolver.label, links.sources(address))),
            field.kind,
        )
    ]
