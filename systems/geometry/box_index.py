"""Finds the boxes that overlap a box, at a cost that follows the size of the answer.

A box is its least x and y, and then its greatest.
"""

import copy
import math
from collections.abc import Sequence

import numpy as np

from .polygons import Floats, Ints, ranges

_FEW = 800
"""Up to this many boxes, testing them all is quicker than a grid."""


class BoxIndex:
    """A uniform grid, which lists the boxes that touch each of its cells.

    It keeps no boxes itself: the caller passes its array, which may grow. Boxes that come after the
    grid was built are listed apart, until there are so many that it is built again.
    """

    def __init__(self, boxes: Floats) -> None:
        self._added: dict[int, list[int]] = {}
        """For each cell, this lists the boxes that have come since the grid was built."""
        self._built_count = 0
        """The grid was built for this many boxes. At 0 there is no grid."""
        if len(boxes) > _FEW:
            self._build(boxes)

    def _build(self, boxes: Floats) -> None:
        """Lays out the grid. Cell `i`'s boxes are `_items[_starts[i] : _starts[i + 1]]`."""
        low = boxes[:, :2].min(axis=0)
        high = boxes[:, 2:].max(axis=0)
        extent = np.maximum(high - low, 1e-12)
        even_spacing = math.sqrt(extent.prod() / len(boxes))
        mean_box = (boxes[:, 2:] - boxes[:, :2]).mean(axis=0)
        cell_size = np.maximum(mean_box, even_spacing) * 1.5
        cell_size = np.maximum(cell_size, extent / len(boxes))  # or a thin grid would be too long
        self._origin: list[float] = low.tolist()
        self._cell_size: list[float] = cell_size.tolist()
        self._grid_shape: list[int] = ((extent // cell_size).astype(int) + 1).tolist()
        items, cells = self._cells_touched(boxes)
        order = np.argsort(cells, kind="stable")
        self._items = items[order]
        self._starts = np.searchsorted(cells[order], np.arange(math.prod(self._grid_shape) + 1))
        self._built_count = len(boxes)
        self._added = {}

    def _cells_touched(self, boxes: Floats) -> tuple[Ints, Ints]:
        """Returns a box and a cell for every time that a box touches a cell."""
        corners = (boxes.reshape(-1, 2, 2) - self._origin) / self._cell_size
        corners = np.clip(corners, 0, np.array(self._grid_shape) - 1).astype(np.int64)
        first = corners[:, 0]
        spans = corners[:, 1] - first + 1
        counts = spans.prod(axis=1)
        items = np.repeat(np.arange(len(boxes)), counts)
        down, across = np.divmod(ranges(np.zeros_like(counts), counts), spans[items, 0])
        return items, (first[items, 1] + down) * self._grid_shape[0] + first[items, 0] + across

    def fork(self) -> "BoxIndex":
        """Returns a copy that can grow without changing this one."""
        forked = copy.copy(self)
        forked._added = {cell: list(items) for cell, items in self._added.items()}
        return forked

    def extend(self, boxes: Floats, first_new: int) -> None:
        """Takes in the boxes from `first_new` on, which the caller has appended to its array."""
        if len(boxes) > max(_FEW, 2 * self._built_count):
            self._build(boxes)
        elif self._built_count:
            corners = (boxes[first_new:].reshape(-1, 2, 2) - self._origin) / self._cell_size
            columns, rows = self._grid_shape
            spans = np.minimum(np.maximum(corners, 0), (columns - 1, rows - 1)).astype(np.int64)
            for item, ((left, top), (right, bottom)) in enumerate(spans.tolist(), first_new):
                for first in range(top * columns, bottom * columns + 1, columns):
                    for cell in range(first + left, first + right + 1):
                        self._added.setdefault(cell, []).append(item)

    def query(self, boxes: Floats, box: Sequence[float]) -> Ints:
        """Returns the indices of the boxes that overlap `box`, in ascending order."""
        left, top, right, bottom = box
        near = self._candidates(left, top, right, bottom) if self._built_count else None
        tested = boxes if near is None else boxes.take(near, axis=0)
        overlaps = (tested[:, 0] <= right) & (tested[:, 1] <= bottom)
        overlaps &= (tested[:, 2] >= left) & (tested[:, 3] >= top)
        return overlaps.nonzero()[0] if near is None else near[overlaps]

    def _candidates(self, left: float, top: float, right: float, bottom: float) -> Ints | None:
        """Returns the boxes in the cells that a box touches, or None if testing all is quicker."""
        x, y = self._origin
        width, height = self._cell_size
        columns, rows = self._grid_shape
        first_column = _clamped_cell((left - x) / width, columns)
        last_column = _clamped_cell((right - x) / width, columns)
        first_row = _clamped_cell((top - y) / height, rows)
        last_row = _clamped_cell((bottom - y) / height, rows)
        across = last_column - first_column + 1
        if across * (last_row - first_row + 1) * 8 > columns * rows:  # over an eighth of the grid
            return None
        # The cells of one row are consecutive, so their boxes are one slice.
        leftmost = range(
            first_row * columns + first_column, last_row * columns + first_column + 1, columns
        )
        starts = self._starts.data
        runs = [self._items[starts[cell] : starts[cell + across]] for cell in leftmost]
        if self._added:
            cells = (cell for first in leftmost for cell in range(first, first + across))
            added = [item for cell in cells for item in self._added.get(cell, ())]
            runs.append(np.array(added, np.int64))
        found = np.concatenate(runs)
        found.sort()
        is_new = found[1:] != found[:-1]  # quicker than np.unique
        return np.concatenate([found[:1], found[1:][is_new]])


def box_around_all(boxes: Floats) -> tuple[float, float, float, float]:
    """Returns the smallest box that holds all the boxes, which are the rows of an array."""
    left, top, _, _ = np.minimum.reduce(boxes).tolist()
    _, _, right, bottom = np.maximum.reduce(boxes).tolist()
    return left, top, right, bottom


def _clamped_cell(position: float, count: int) -> int:
    """Returns the row or column at a position measured in cells, or the nearest that there is."""
    if position < 0:
        return 0
    if position >= count:
        return count - 1
    return int(position)
