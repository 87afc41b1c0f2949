"""The registry, which finds assets, families and joints by id."""

from collections.abc import Callable, MutableMapping
from typing import Any, TypeVar

from .asset import Asset
from .errors import FractureError

T = TypeVar("T")


class Registry:
    """Finds assets, families and joints by id, and lists them by type.

    Families and joints are numbered in order of creation. An asset's id is a digest of it.
    """

    def __init__(self) -> None:
        self._objects: dict[int, Any] = {}
        self._assets: MutableMapping[Asset, None] = {}
        self._last_id = 0
        self._on_queued: Callable[[Any], object] | None = None
        """If an engine processes the families, this tells it of one that has something queued."""

    def add(self, asset: Asset) -> None:
        """Adds an asset, as making a family of it does. Raises `ReleasedError` if released."""
        _ = asset.structure  # refuses a released one
        self._assets[asset] = None

    def find(self, wanted: int | str) -> Any:
        """Returns what has an id. Raises `FractureError` if the id is unknown or released."""
        if isinstance(wanted, str):
            found = next((asset for asset in self.all(Asset) if asset.id == wanted), None)
        else:
            found = self._objects.get(wanted)
        if found is None:
            raise FractureError(f"nothing has the id {wanted!r}; it may have been released")
        return found

    def all(self, cls: type[T]) -> list[T]:
        """Returns every living `Asset`, `Family` or `Joint`, whichever `cls` is, oldest first."""
        for released in [asset for asset in self._assets if asset.released]:
            del self._assets[released]
        entries = (*self._assets, *self._objects.values())
        return [entry for entry in entries if isinstance(entry, cls)]

    def _register(self, newcomer: object) -> int:
        """Adds a family or a joint, and returns its id."""
        self._last_id += 1
        self._objects[self._last_id] = newcomer
        return self._last_id

    def _unregister(self, number: int) -> None:
        del self._objects[number]
