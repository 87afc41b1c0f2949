"""Finds the plain dataclasses that have changed, by comparing their fields with copies."""

import enum
import itertools
import operator
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from ...psr import Field, Vec2

K = TypeVar("K", bound=Hashable)

_IMMUTABLE = (float, int, str, type(None), Vec2, enum.Enum)


class Poller(Generic[K]):
    """The comparing runs no Python, which would be slow."""

    def __init__(self) -> None:
        self._owners: dict[K, Any] = {}
        self._getters: dict[K, Callable[[Any], Any]] = {}
        self._copies: dict[K, tuple[Any, ...]] = {}
        self._opaque: set[K] = set()
        """Those that `==` cannot vouch for, and that are always suspected."""

    def watch(self, key: K, owner: Any, fields: list[Field]) -> None:
        """From its present values on."""
        padding = ("__class__",) * 2  # so that it gives a tuple, however few fields there are
        getter = operator.attrgetter(*padding, *(field.name for field in fields))
        now = getter(owner)
        copies = now[:2] + tuple(
            value if isinstance(value, _IMMUTABLE) else field.kind.restore(field.kind.encode(value))
            for field, value in zip(fields, now[2:], strict=True)
        )
        self.forget(key)
        if hasattr(owner, "save_private") or _differ(now, copies):
            self._opaque.add(key)
        elif fields:
            self._owners[key], self._getters[key], self._copies[key] = owner, getter, copies

    def forget(self, key: K) -> None:
        self._opaque.discard(key)
        if key in self._owners:
            del self._owners[key], self._getters[key], self._copies[key]

    def suspects(self) -> list[K]:
        now = map(operator.call, self._getters.values(), self._owners.values())
        try:
            found = [
                *itertools.compress(self._owners, map(operator.ne, now, self._copies.values()))
            ]
        except ValueError:  # an array has appeared in one
            found = list(self._owners)
        return [*found, *self._opaque]


def _differ(now: tuple[Any, ...], copies: tuple[Any, ...]) -> bool:
    try:
        return now != copies
    except ValueError:  # arrays
        return True
