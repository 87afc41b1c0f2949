"""Entity references are plain ids, so they are found and cleared when their entity goes."""

from collections.abc import Container
from typing import TYPE_CHECKING, Any

from ..psr import record_of
from .parts import Part
from .world import World

if TYPE_CHECKING:
    from .core import Core


class Absent:
    """Every id that is not in a world, or is about to leave it."""

    def __init__(self, world: World, leaving: Container[object] = ()) -> None:
        self._records = world.records
        self._leaving = leaving

    def __contains__(self, entity: object) -> bool:
        return entity not in self._records or entity in self._leaving


def _forget(owner: Any, gone: Container[int]) -> None:
    names = record_of(type(owner)).direct_references
    if names is None:
        record_of(type(owner)).forget(owner, gone)
    for name in names or ():
        if getattr(owner, name) in gone:
            object.__setattr__(owner, name, None)
    if isinstance(owner, Part):
        for name, (_, port) in owner._ports.items():
            setattr(owner, name, port.kind.forget(getattr(owner, name), gone))


def forget_everywhere(core: "Core", gone: Container[int]) -> None:
    for cls in core.catalog.referring:
        for _, component in core.storage.query((cls,), core.world.records):
            _forget(component, gone)
    for owner in core.subsystems.referring.values():
        _forget(owner, gone)
