"""Finds assets, families and joints by id."""

from collections.abc import Callable, MutableMapping
from typing import Any, TypeVar

from .asset import Asset
from .errors import FractureError

T = TypeVar("T")


class Registry:
    """Families and joints are numbered in order of creation; an asset's id is its digest."""

    def __init__(self) -> None:
        self._objects: dict[int, Any] = {}
        self._assets: MutableMapping[Asset, None] = {}
        self._last_id = 0
        self._on_queued: Callable[[Any], object] | None = None
        """Set if an engine processes its families. See `engine_families`."""

    def add(self, asset: Asset) -> None:
        """A family adds its own asset."""
        _ = asset.structure  # refuses a released one
        self._assets[asset] = None

    def find(self, wanted: int | str) -> Any:
        """Raises `FractureError` for an id that is unknown or has been released."""
        if isinstance(wanted, str):
            found = next((asset for asset in self.all(Asset) if asset.id == wanted), None)
        else:
            found = self._objects.get(wanted)
        if found is None:
            raise FractureError(f"nothing has the id {wanted!r}; it may have been released")
        return found

    def all(self, cls: type[T]) -> list[T]:
        """Every living `Asset`, `Family` or `Joint`, oldest first."""
        for released in [asset for asset in self._assets if asset.released]:
            del self._assets[released]
        return [each for each in (*self._assets, *self._objects.values()) if isinstance(each, cls)]

    def _enrol(self, newcomer: object) -> int:
        self._last_id += 1
        self._objects[self._last_id] = newcomer
        return self._last_id

    def _strike(self, number: int) -> None:
        del self._objects[number]
