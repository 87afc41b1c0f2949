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
        return Window(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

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
    start, end = start * scale - origin, end * scale - origin
    falls = end[:, 1] > start[:, 1]
    upper, lower = np.where(falls[:, None], start, end), np.where(falls[:, None], end, start)
    first, last = (
        np.clip(np.ceil(each[:, 1]), 0, height).astype(np.int64) for each in (upper, lower)
    )
    rows, edge = ranges(first, last), np.repeat(np.arange(len(owner)), last - first)
    upper, span = upper[edge], (lower - upper)[edge]
    crossing = upper[:, 0] + (rows - upper[:, 1]) * span[:, 0] / span[:, 1]
    places = rows * (width + 1) + np.clip(np.ceil(crossing), 0, width).astype(np.int64)
    signs = np.where(falls[edge] == (scale[0] * scale[1] > 0), -1, 1)
    steps = np.zeros(height * (width + 1), np.int64)
    np.add.at(steps, places, signs * (owner[edge] + 1))
    steps[:1] -= 1
    # Every row's steps add up to nothing, so one sum can run through them all.
    labels = np.add.accumulate(steps, out=steps).clip(-1, len(polygons) - 1, out=steps)
    return labels.reshape(height, width + 1)[:, :width]
