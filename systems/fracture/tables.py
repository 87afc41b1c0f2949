"""The tables of chunks and of bonds, in which each column is a numpy array."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints

WORLD = -1
"""This stands in place of a chunk for the ground, which anchors hold on to."""


def appended(array: NDArray[Any], tail: Any) -> NDArray[Any]:
    """Returns `array` followed by `tail`, usually without copying `array`.

    The result is a view of a buffer with spare room at its end, so the next append only writes the
    new rows. Any other array, or one that is read-only or full, is copied to a new buffer.
    """
    buffer = array.base
    size = len(array)
    total = size + len(tail)
    has_room = type(buffer) is _Buffer and array.flags.writeable and total <= len(buffer)
    if buffer is None or not has_room:
        buffer = _Buffer((total + total // 2, *array.shape[1:]), array.dtype)
        buffer[:size] = array
    buffer[size:total] = tail
    return np.ndarray((total, *array.shape[1:]), array.dtype, buffer)


class _Buffer(np.ndarray[Any, Any]):
    """This type marks the storage that `appended` made, whose spare room it may write to."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Returns a view of an array that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


class _Table:
    """The base of a dataclass whose fields are arrays with the same number of rows."""

    def columns(self) -> dict[str, NDArray[Any]]:
        """Returns the table's arrays by name."""
        return dict(vars(self))

    def _followed_by(self, more: Self) -> Self:
        """Returns a table with this one's rows, and then those of `more`."""
        return type(self)(*map(appended, vars(self).values(), vars(more).values()))

    @classmethod
    def _joined(cls, tables: list[Self]) -> Self:
        """Returns a table with the rows of one or more tables."""
        if len(tables) == 1:
            return tables[0]
        columns = zip(*(vars(table).values() for table in tables), strict=True)
        return cls(*map(np.concatenate, columns))

    def rows(self, index: Any) -> Self:
        """Returns a table of the rows that a numpy index chooses."""
        return type(self)(*[column[index] for column in vars(self).values()])


@dataclass(frozen=True, eq=False)
class Chunks(_Table):
    """A table of chunks, in which row `i` of each array is chunk `i`. Do not write to it."""

    parent: Ints
    """This is the chunk that crumbles into it, or -1 for a root."""
    support: NDArray[np.bool_]
    """This is true for a chunk at the level that bonds connect."""
    material: Ints
    """This indexes the asset's `materials`. It is past their end for what an engine filled in."""
    area: Floats
    centroid: Floats
    second_moment: Floats
    """This is the second moment of area about the centroid."""
    bounds: Floats
    """Each row holds the least x and y, and then the greatest."""

    def __len__(self) -> int:
        return len(self.parent)


@dataclass(frozen=True, eq=False)
class Bonds(_Table):
    """A table of bonds, in which row `i` of each array is bond `i`. Do not write to it."""

    a: Ints
    """This is the chunk at one end."""
    b: Ints
    """This is the chunk at the other end, or `WORLD` for an anchor."""
    centroid: Floats
    normal: Floats
    """This unit vector points from `a` toward `b`."""
    length: Floats
    on_edge: NDArray[np.bool_]
    """This is false for a bond that is only a point, between chunks that do not touch."""

    def __len__(self) -> int:
        return len(self.a)
