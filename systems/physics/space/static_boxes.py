"""The bounding boxes of our static shapes as one array, which many paths are tested against."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pymunk

from ...geometry import Floats

_MOST_READ_A_STEP = 100


class StaticBoxes:
    """Keeps a row of left, top, right and bottom for each shape. They are read only when needed."""

    def __init__(self) -> None:
        self._boxes: Floats = np.empty((0, 4))
        """A spare row is NaN, and so overlaps nothing."""
        self._rows: dict[pymunk.Shape, int] = {}
        self._spare: list[int] = []
        self._unread: dict[pymunk.Shape, None] = {}

    def note(self, shapes: Iterable[pymunk.Shape]) -> None:
        """Notes static shapes that are new, or have moved."""
        self._unread.update(dict.fromkeys(shapes))

    def forget(self, shapes: Iterable[pymunk.Shape]) -> None:
        """Forgets shapes that have gone or can now move, whether or not it knew of them."""
        for shape in shapes:
            self._unread.pop(shape, None)
            row = self._rows.pop(shape, None)
            if row is not None:
                self._boxes[row] = np.nan
                self._spare.append(row)
        if self._spare and not self._rows:
            self._boxes = np.empty((0, 4))
            self._spare = []

    def catch_up(self) -> Floats | None:
        """Reads some more boxes. Returns them all, or None while there are still others to read.

        A large map is read over many steps, so that none of them stalls.
        """
        for shape in list(islice(self._unread, _MOST_READ_A_STEP)):
            del self._unread[shape]
            if shape not in self._rows:
                self._rows[shape] = self._take_spare_row()
            self._boxes[self._rows[shape]] = shape.bb
        return None if self._unread else self._boxes

    def _take_spare_row(self) -> int:
        if not self._spare:
            size = len(self._boxes)
            more = max(size // 4, 8)
            self._boxes = np.concatenate([self._boxes, np.full((more, 4), np.nan)])
            self._spare = list(range(size, size + more))
        return self._spare.pop()
