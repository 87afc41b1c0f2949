"""Finds the boxes that overlap a box, at a cost that follows the answer."""

import copy
import math
from collections.abc import Sequence

import numpy as np

from .polygons import Floats, Ints, ranges

_FEW = 200
"""Up to this many boxes, testing them all is quicker than a grid."""


class BoxIndex:
    """A uniform grid. It keeps no boxes itself: the caller passes its array, which may grow."""

    def __init__(self, boxes: Floats) -> None:
        self._added: dict[int, list[int]] = {}
        self._size = 0
        if len(boxes) > _FEW:
            self._build(boxes)

    def _build(self, boxes: Floats) -> None:
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        extent = np.maximum(high - low, 1e-12)
        even = math.sqrt(extent.prod() / len(boxes))
        cell = np.maximum((boxes[:, 2:] - boxes[:, :2]).mean(axis=0), even) * 1.5
        cell = np.maximum(cell, extent / len(boxes))
        self._low: list[float] = low.tolist()
        self._cell: list[float] = cell.tolist()
        self._counts: list[int] = ((extent // cell).astype(int) + 1).tolist()
        items, cells = self._spread(boxes)
        order = np.argsort(cells, kind="stable")
        self._items = items[order]
        self._starts = np.searchsorted(cells[order], np.arange(math.prod(self._counts) + 1))
        self._size, self._added = len(boxes), {}

    def _spread(self, boxes: Floats) -> tuple[Ints, Ints]:
        """Each box once for every cell that it touches."""
        corners = (boxes.reshape(-1, 2, 2) - self._low) / self._cell
        corners = np.clip(corners, 0, np.array(self._counts) - 1).astype(np.int64)
        first, spans = corners[:, 0], corners[:, 1] - corners[:, 0] + 1
        counts = spans.prod(axis=1)
        items = np.repeat(np.arange(len(boxes)), counts)
        down, across = np.divmod(ranges(counts * 0, counts), spans[items, 0])
        return items, (first[items, 1] + down) * self._counts[0] + first[items, 0] + across

    def fork(self) -> "BoxIndex":
        """One that can grow without changing this one."""
        forked = copy.copy(self)
        forked._added = {cell: list(items) for cell, items in self._added.items()}
        return forked

    def extend(self, boxes: Floats, first_new: int) -> None:
        if len(boxes) > max(_FEW, 2 * self._size):
            self._build(boxes)
        elif self._size:
            corners = (boxes[first_new:].reshape(-1, 2, 2) - self._low) / self._cell
            columns, rows = self._counts
            spans = np.minimum(np.maximum(corners, 0), (columns - 1, rows - 1)).astype(np.int64)
            for item, ((left, top), (right, bottom)) in enumerate(spans.tolist(), first_new):
                for first in range(top * columns, bottom * columns + 1, columns):
                    for cell in range(first + left, first + right + 1):
                        self._added.setdefault(cell, []).append(item)

    def query(self, boxes: Floats, box: Sequence[float]) -> Ints:
        """Indices in ascending order."""
        left, top, right, bottom = box
        near = self._candidates(left, top, right, bottom) if self._size else None
        found = boxes if near is None else boxes.take(near, axis=0)
        hits = (found[:, 0] <= right) & (found[:, 1] <= bottom)
        hits &= (found[:, 2] >= left) & (found[:, 3] >= top)
        return hits.nonzero()[0] if near is None else near[hits]

    def _candidates(self, left: float, top: float, right: float, bottom: float) -> Ints | None:
        (x, y), (width, height), (columns, rows) = self._low, self._cell, self._counts
        x0, x1 = _cell((left - x) / width, columns), _cell((right - x) / width, columns)
        y0, y1 = _cell((top - y) / height, rows), _cell((bottom - y) / height, rows)
        if (x1 - x0 + 1) * (y1 - y0 + 1) * 8 > columns * rows:
            return None
        firsts = range(y0 * columns + x0, y1 * columns + x0 + 1, columns)
        starts = self._starts.data
        runs = [self._items[starts[at] : starts[at + x1 - x0 + 1]] for at in firsts]
        if self._added:
            cells = (cell for at in firsts for cell in range(at, at + x1 - x0 + 1))
            added = [item for cell in cells for item in self._added.get(cell, ())]
            runs.append(np.array(added, np.int64))
        found = np.concatenate(runs)
        found.sort()
        return np.concatenate([found[:1], found[1:][found[1:] != found[:-1]]])


def _cell(position: float, count: int) -> int:
    return 0 if position < 0 else count - 1 if position >= count else int(position)
