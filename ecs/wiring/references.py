"""Entity references are plain ids, so they are found and cleared when their entity goes."""

from collections.abc import Container, Iterable
from typing import Any

from ...psr import record_of
from ..world import World, added_ports


class Absent:
    """A container of every id that is not in a world, or is about to leave it."""

    def __init__(self, world: World, leaving: Container[object] = ()) -> None:
        self._records = world.records
        self._leaving = leaving

    def __contains__(self, entity: object) -> bool:
        return entity not in self._records or entity in self._leaving


def forget(owner: Any, gone: Container[int]) -> bool:
    """Sets an owner's references to entities in `gone` to None.

    Returns whether its declared fields may have changed.
    """
    record = record_of(type(owner))
    names = record.direct_references
    if names is None:
        record.forget(owner, gone)
        has_changed = True
    else:
        has_changed = False
        for name in names:
            if getattr(owner, name) in gone:
                object.__setattr__(owner, name, None)
                has_changed = True
    for name, port in added_ports(owner).items():
        setattr(owner, name, port.field.kind.forget(getattr(owner, name), gone))
    return has_changed


def forget_in_all(referring: Iterable[Any], gone: Container[int]) -> None:
    """Sets the references of many owners to entities in `gone` to None."""
    for owner in referring:
        forget(owner, gone)
