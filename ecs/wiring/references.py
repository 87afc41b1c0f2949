"""Entity references are plain ids, so they are found and cleared when their entity goes."""

from collections.abc import Container, Iterable
from typing import Any

from ...psr import record_of
from ..world import World, added_ports


class Absent:
    """Every id that is not in a world, or is about to leave it."""

    def __init__(self, world: World, leaving: Container[object] = ()) -> None:
        self._records = world.records
        self._leaving = leaving

    def __contains__(self, entity: object) -> bool:
        return entity not in self._records or entity in self._leaving


def forget(owner: Any, gone: Container[int]) -> bool:
    """Whether it may have changed."""
    names = record_of(type(owner)).direct_references
    has_changed = names is None
    if names is None:
        record_of(type(owner)).forget(owner, gone)
    for name in names or ():
        if getattr(owner, name) in gone:
            object.__setattr__(owner, name, None)
            has_changed = True
    for name, (_, port) in added_ports(owner).items():
        setattr(owner, name, port.kind.forget(getattr(owner, name), gone))
    return has_changed


def forget_in_all(referring: Iterable[Any], gone: Container[int]) -> None:
    for owner in referring:
        forget(owner, gone)
