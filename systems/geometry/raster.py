"""Finds which polygon covers each pixel of a rectangle."""

from typing import NamedTuple

import numpy as np

from .polygons import Ints, Polygons, ranges

PIXEL_CENTER = 0.5009765625
"""A pixel is sampled here, just off its middle, so that no edge on round numbers is hit."""


class Window(NamedTuple):
    """A rectangle of whole pixels. `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        """Returns its height and width, as the shape of an array."""
        return self.bottom - self.top, self.right - self.left

    @property
    def is_empty(self) -> bool:
        """Returns whether it holds no pixel."""
        return self.right <= self.left or self.bottom <= self.top

    def grown(self, by: int) -> "Window":
        """Returns a window that is larger by some pixels on every side."""
        return Window(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: "Window") -> "Window":
        """Returns the part of this window that lies in another, which may be empty."""
        left, top, right, bottom = self
        other_left, other_top, other_right, other_bottom = other
        return Window(  # drawing calls this often, and `max` and `min` are slower
            left if left > other_left else other_left,
            top if top > other_top else other_top,
            right if right < other_right else other_right,
            bottom if bottom < other_bottom else other_bottom,
        )

    def holds(self, other: "Window") -> bool:
        """Returns whether all of another window lies in this one."""
        holds_columns = self.left <= other.left and other.right <= self.right
        return holds_columns and self.top <= other.top and other.bottom <= self.bottom

    def joined(self, other: "Window") -> "Window":
        """Returns the smallest window that holds both."""
        return Window(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def slices_in(self, outer: "Window") -> tuple[slice, slice]:
        """Returns the rows and columns that this window covers in an array of the `outer` one."""
        return (
            slice(self.top - outer.top, self.bottom - outer.top),
            slice(self.left - outer.left, self.right - outer.left),
        )


def rasterize(
    polygons: Polygons, scale: tuple[float, float], shift: tuple[float, float], window: Window
) -> Ints:
    """Returns an array, indexed `[y, x]`, of the polygon that holds each pixel's centre, or -1.

    The polygons are scaled and then shifted. Each edge adds or takes away its polygon's number
    where it crosses a row, and a running sum along the row does the rest. So polygons that tile
    leave no gap and never overlap.
    """
    height, width = window.shape
    start, end, owner = polygons.edges()
    origin = (window.left + PIXEL_CENTER - shift[0], window.top + PIXEL_CENTER - shift[1])
    x, y = (start * scale - origin).T
    to_x, to_y = (end * scale - origin).T
    # Every edge is taken downward, so that the two polygons beside it round it alike.
    runs_down = to_y > y
    x, y, to_x, to_y = np.where(runs_down, [x, y, to_x, to_y], [to_x, to_y, x, y])
    first_rows, row_stops = np.minimum(np.maximum(np.ceil([y, to_y]), 0), height).astype(np.int64)
    counts = row_stops - first_rows
    rows = ranges(first_rows, row_stops)  # an entry for each time that an edge crosses a row
    slopes = (to_x - x) / np.maximum(to_y - y, 1e-200)
    crossing_xs = x.repeat(counts) + (rows - y.repeat(counts)) * slopes.repeat(counts)
    columns = np.minimum(np.maximum(np.ceil(crossing_xs), 0), width).astype(np.int64)
    keeps_winding = scale[0] * scale[1] > 0
    is_leaving = runs_down == keeps_winding
    changes = np.where(is_leaving, -1 - owner, owner + 1)
    steps = np.zeros(height * (width + 1), np.int64)  # a spare column takes crossings on the right
    np.add.at(steps, rows * (width + 1) + columns, changes.repeat(counts))
    steps[:1] -= 1  # so that no polygon is -1
    # Every row's steps add up to nothing, so one sum can run through them all.
    labels = np.add.accumulate(steps, out=steps).clip(-1, len(polygons) - 1, out=steps)
    return labels.reshape(height, width + 1)[:, :width]
