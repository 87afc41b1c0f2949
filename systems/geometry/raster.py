"""Which polygon covers each pixel."""

from typing import NamedTuple

import numpy as np

from .polygons import Ints, Polygons, ranges

PIXEL_CENTER = 0.5009765625
"""Where a pixel is sampled: off the middle, so that no edge on round numbers passes through it."""


class Window(NamedTuple):
    """A rectangle of whole pixels. `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top, self.right - self.left

    @property
    def is_empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def grown(self, by: int) -> "Window":
        return Window(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: "Window") -> "Window":
        (a, b, c, d), (e, f, g, h) = self, other
        return Window(a if a > e else e, b if b > f else f, c if c < g else g, d if d < h else h)

    def joined(self, other: "Window") -> "Window":
        """The smallest that holds both."""
        return Window(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def slices_in(self, outer: "Window") -> tuple[slice, slice]:
        return (
            slice(self.top - outer.top, self.bottom - outer.top),
            slice(self.left - outer.left, self.right - outer.left),
        )


def rasterize(
    polygons: Polygons, scale: tuple[float, float], shift: tuple[float, float], window: Window
) -> Ints:
    """Indexed `[y, x]`: the polygon that holds each pixel's centre, once scaled and shifted, or -1.

    Each edge adds or takes away its polygon's number where it crosses a row, and a running sum
    along the row does the rest. So polygons that tile leave no gap and never overlap.
    """
    height, width = window.shape
    start, end, owner = polygons.edges()
    origin = (window.left + PIXEL_CENTER - shift[0], window.top + PIXEL_CENTER - shift[1])
    (x, y), (to_x, to_y) = ((own * scale - origin).T for own in (start, end))
    falls = to_y > y
    x, y, to_x, to_y = np.where(falls, [x, y, to_x, to_y], [to_x, to_y, x, y])
    first, last = np.minimum(np.maximum(np.ceil([y, to_y]), 0), height).astype(np.int64)
    counts, rows = last - first, ranges(first, last)
    slopes = (to_x - x) / np.maximum(to_y - y, 1e-200)
    crossing = x.repeat(counts) + (rows - y.repeat(counts)) * slopes.repeat(counts)
    places = rows * (width + 1) + np.minimum(np.maximum(np.ceil(crossing), 0), width).astype(
        np.int64
    )
    signs = np.where(falls == (scale[0] * scale[1] > 0), -1 - owner, owner + 1)
    steps = np.zeros(height * (width + 1), np.int64)
    np.add.at(steps, places, signs.repeat(counts))
    steps[:1] -= 1
    # Every row's steps add up to nothing, so one sum can run through them all.
    labels = np.add.accumulate(steps, out=steps).clip(-1, len(polygons) - 1, out=steps)
    return labels.reshape(height, width + 1)[:, :width]
