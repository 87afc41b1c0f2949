"""Chunks and bonds, a column an array."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints

WORLD = -1
"""In place of a chunk: the ground that anchors hold on to."""


def appended(array: NDArray[Any], tail: Any) -> NDArray[Any]:
    """`array` and then `tail`, in time that follows `tail`.

    A writable array that this function returned has room behind it; any other is copied once.
    """
    room, size, total = array.base, len(array), len(array) + len(tail)
    if not (type(room) is _Room and array.flags.writeable and total <= len(room)):
        room = _Room((total + total // 2, *array.shape[1:]), array.dtype)
        room[:size] = array
    room[size:total] = tail
    return np.ndarray((total, *array.shape[1:]), array.dtype, room)


class _Room(np.ndarray[Any, Any]):
    """Storage that only `appended` hands out views of."""


class _Table:
    def columns(self) -> dict[str, NDArray[Any]]:
        """Its arrays, by name."""
        return dict(vars(self))

    def followed_by(self, more: Self) -> Self:
        """A table with its rows, and then those of `more`."""
        return type(self)(*map(appended, vars(self).values(), vars(more).values()))

    def rows(self, index: Any) -> Self:
        """A table of the rows that a numpy index chooses."""
        return type(self)(*[column[index] for column in vars(self).values()])


@dataclass(frozen=True, eq=False)
class Chunks(_Table):
    """Row `i` of each array is chunk `i`. Do not write to them."""

    parent: Ints
    """-1 for a root."""
    support: NDArray[np.bool_]
    material: Ints
    """An index into the asset's `materials`, or past their end for what an engine filled in."""
    area: Floats
    centroid: Floats
    second_moment: Floats
    """Of area, about the centroid."""
    bounds: Floats

    def __len__(self) -> int:
        return len(self.parent)


@dataclass(frozen=True, eq=False)
class Bonds(_Table):
    """Row `i` of each array is bond `i`. Do not write to them."""

    a: Ints
    b: Ints
    """`WORLD` for an anchor."""
    centroid: Floats
    normal: Floats
    """From a toward b."""
    length: Floats
    on_edge: NDArray[np.bool_]
    """False for a bond that is only a point, between chunks that do not touch."""

    def __len__(self) -> int:
        return len(self.a)
