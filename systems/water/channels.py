"""The room that static matter leaves for flowing water.

The world is cut into upright columns. A **gap** is a free stretch of a column's middle line. An
**opening** is a range of heights at which nothing lies between that line and the next to its right,
so a wall holds water however thin it is. Each is a row of its column, its bottom and its top.
Heights grow upward here, whichever way the world's y points.
"""

import itertools
from typing import NamedTuple

import numpy as np

from ..geometry import Floats, Ints, ranges

FAR = 1e10
"""The sky ends at this height, and a gap with no floor at its negative."""
_NARROWEST = 1 / 8
"""A gap that is lower than this share of a column's width is a crack, and holds no water."""


class Grid(NamedTuple):
    """Says where the columns are."""

    origin: float = 0.0
    """Column 0 begins at this x."""
    width: float = 8.0
    up: float = -1.0
    """A height is the world's y times this."""

    def places(self, xs: Floats | float) -> Floats:
        """Returns some x in widths, such that the middle of each column is at its number."""
        return np.asarray((xs - self.origin) / self.width - 0.5)

    def middles(self, columns: Floats | float) -> Floats:
        """Returns the x of the middles of some columns."""
        return np.asarray((columns + 0.5) * self.width + self.origin)


def read_room(
    grid: Grid, outlines: list[list[complex]], first: int, last: int
) -> tuple[Floats, Floats]:
    """Returns the gaps and the openings that some convex outlines leave in a range of columns."""
    crossings, corners = _samples(grid, outlines, first, last + 1)
    # An outline's extent between two lines is that of its crossings of both, and of its corners.
    between = np.concatenate([crossings, crossings - (0, 1, 0), corners])
    least = grid.width * _NARROWEST
    openings = _free(between, first, last, least)
    # Where there is no floor, there is no water to pass on.
    return _free(crossings, first, last, least), openings[openings[:, 1] > -FAR]


def covered(grid: Grid, rings: list[list[complex]], first: int, last: int) -> Floats:
    """Returns the stretches of the columns' middle lines that are inside a polygon of any form."""
    crossings, _ = _samples(grid, rings, first, last)
    _, columns, heights = crossings[np.lexsort(crossings.T[:0:-1])].T
    return np.column_stack([columns[::2], heights[::2], heights[1::2]])


def _samples(
    grid: Grid, rings: list[list[complex]], first: int, last: int
) -> tuple[Floats, Floats]:
    """Returns where some rings cross the middle lines, and their corners.

    Each is a row of a ring's number, a column and a height. A corner has the line to its left.
    """
    points = np.fromiter(itertools.chain.from_iterable(rings), complex)
    sizes = np.array([len(ring) for ring in rings], np.int64)
    owners = np.arange(len(rings)).repeat(sizes)
    following = np.arange(1, len(points) + 1)
    following[sizes.cumsum() - 1] -= sizes
    places = grid.places(points.real)
    heights = points.imag * grid.up

    ends = np.ceil(places).clip(first, last + 1).astype(np.int64)
    lows, highs = np.minimum(ends, ends[following]), np.maximum(ends, ends[following])
    edges = np.arange(len(points)).repeat(highs - lows)
    columns = ranges(lows, highs)
    shares = (columns - places[edges]) / (places[following] - places)[edges]
    crossed = heights[edges] + (heights[following] - heights)[edges] * shares
    corners = np.column_stack([owners, np.ceil(places) - 1, heights])
    return np.column_stack([owners[edges], columns, crossed]), corners


def _free(samples: Floats, first: int, last: int, least: float) -> Floats:
    """Returns the free stretches of some columns. An outline fills all between its samples."""
    samples = samples[(samples[:, 1] >= first) & (samples[:, 1] <= last)]
    owners, columns, heights = samples[np.lexsort(samples.T[::-1])].T
    is_first = np.ones(len(samples), bool)
    is_first[1:] = (owners[1:] != owners[:-1]) | (columns[1:] != columns[:-1])
    # numpy orders complex numbers by their real parts first, and so keeps the columns apart.
    keys = columns + 1j * heights
    limits = np.add.outer((-1j * FAR, 1j * FAR), np.arange(first, last + 1)).ravel()
    bottoms = np.concatenate([keys[is_first], limits])
    tops = np.concatenate([keys[np.roll(is_first, -1)], limits])
    order = bottoms.argsort()
    floors = np.maximum.accumulate(tops[order])[:-1]
    ceilings = bottoms[order][1:]
    is_free = (floors.real == ceilings.real) & (ceilings.imag - floors.imag >= least)
    return np.column_stack([floors.real, floors.imag, ceilings.imag]).compress(is_free, axis=0)


def keys_of(rows: Floats) -> np.typing.NDArray[np.complex128]:
    """Returns a number for each gap or opening, by which they are sorted and found."""
    return np.asarray(rows[:, 0] + 1j * rows[:, 2])


class Channels:
    """Some gaps and openings, with the tables that say which of them meet.

    One more opening, which is closed, comes last. It stands for any that is missing.
    """

    def __init__(self, gaps: Floats, openings: Floats) -> None:
        self.gaps = gaps
        self.openings = openings
        self.columns, self.floors, self.ceilings = gaps.T.copy()
        self.rooms: Floats = self.ceilings - self.floors
        self._keys = keys_of(gaps)

        columns, sills, lintels = np.vstack([openings, (np.inf, 0, 0)]).T
        self.lefts = self.find(columns, (sills + lintels) / 2)
        self.rights = self.find(columns + 1, (sills + lintels) / 2)
        """These two have the gaps that each opening joins."""
        is_open = self.holds(self.lefts, columns, sills) & self.holds(
            self.rights, columns + 1, sills
        )
        self.sills: Floats = np.where(is_open, sills, FAR)
        self.lintels: Floats = np.where(is_open, lintels, FAR)
        self.befores = self._lowest_into(self.rights, is_open).take(self.lefts)
        self.afters = self._lowest_into(self.lefts, is_open).take(self.rights)
        """These two have the lowest opening on the far side of each opening's gaps."""

    def _lowest_into(self, gaps: Ints, is_open: np.typing.NDArray[np.bool_]) -> Ints:
        lowest = np.full(len(self.gaps), len(self.openings))
        np.minimum.at(lowest, gaps[is_open], is_open.nonzero()[0])
        return lowest

    def find(self, columns: Floats, heights: Floats) -> Ints:
        """Returns the gap that has each point, or that lies above it. Check it with `holds`."""
        keys = np.empty(len(columns), complex)
        keys.real, keys.imag = columns, heights
        return np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)

    def holds(self, gaps: Ints, columns: Floats, heights: Floats) -> np.typing.NDArray[np.bool_]:
        """Returns whether the gaps that `find` gave do have those points."""
        is_in_line = self.columns.take(gaps) == columns
        return np.asarray(is_in_line & (self.floors.take(gaps) <= heights + 1e-6))

    def is_open(self, columns: Floats, heights: Floats) -> np.typing.NDArray[np.bool_]:
        """Returns whether the way is free from some points of the middle lines to the next line."""
        found = keys_of(self.openings).searchsorted(columns + 1j * heights)
        rows = np.vstack([self.openings, (np.inf, 0, 0)])[found]
        return np.asarray((rows[:, 0] == columns) & (self.sills[found] <= heights))
