"""Finds when moving convex polygons come to overlap, for many pairs at once.

Each side of either polygon has a *gap*: how far outside it the nearest corner of the other polygon
is. Two polygons overlap when all their gaps are negative, and the greatest gap is the way out.
"""

import math
from dataclasses import dataclass

import numpy as np

from ....geometry import Floats, Ints, ranges
from ...space import Points

_TURN_A_SLICE = 0.3
"""A step is cut into slices in which nothing turns by more radians, and so moves about straight."""
_MOST_SLICES = 8


@dataclass(eq=False)
class Motions:
    """Where some bodies start a step, and how far each moves and turns in it."""

    center: Points
    angle: Floats
    move: Points
    turn: Floats


class MovingPolygons:
    """Tells how deep pairs of polygons are in each other, all through a step."""

    def __init__(self, corners: list[Points], owners: Ints, pairs: Ints, motions: Motions) -> None:
        """`corners` are each polygon's, from its body's centre.

        `owners` gives each polygon's place in `motions`, and `pairs` has two polygons in a row.
        """
        counts = np.fromiter(map(len, corners), np.int64, len(corners))
        ends = counts.cumsum()
        starts = ends - counts
        self._corners = np.concatenate(corners)
        self._owners = owners.repeat(counts)
        # A side has the number of the corner at which it starts.
        next_corners = np.arange(1, ends[-1] + 1)
        next_corners[ends - 1] = starts
        sides = self._corners[next_corners] - self._corners
        self._normals = sides * -1j / np.maximum(np.abs(sides), 1e-300)

        # List the sides of both polygons of each pair, pair after pair.
        polygons = pairs.ravel()
        self._sides = ranges(starts[polygons], ends[polygons])
        self._is_of_first = (np.arange(len(polygons)) % 2 == 0).repeat(counts[polygons])
        self._side_counts = counts[pairs].sum(axis=1)
        self._pair_starts = self._side_counts.cumsum() - self._side_counts

        # For each of those sides, list the corners of the other polygon.
        others = pairs[:, ::-1].ravel().repeat(counts[polygons])
        self._facing_corners = ranges(starts[others], ends[others])
        self._facing_counts = counts[others]
        self._measure_gaps(motions)

    def _measure_gaps(self, motions: Motions) -> None:
        """Works out each side's gap, with a row for the start and for the end of each slice."""
        owners = self._owners
        turn = motions.turn[owners]
        slices = min(math.ceil(np.abs(turn).max() / _TURN_A_SLICE + 1e-9), _MOST_SLICES)
        times = (np.arange(slices + 1) / slices)[:, None]
        turned = np.exp(1j * (motions.angle[owners] + turn * times))
        points = motions.center[owners] + motions.move[owners] * times + self._corners * turned
        # The real part of a point times a conjugate normal is its height along that normal.
        normals = (self._normals * turned).take(self._sides, axis=1).conj()
        facing = points.take(self._facing_corners, axis=1)
        heights = normals.repeat(self._facing_counts, axis=1) * facing
        side_starts = self._facing_counts.cumsum() - self._facing_counts
        lowest = np.minimum.reduceat(heights.real, side_starts, axis=1)
        self._gaps = lowest - (normals * points.take(self._sides, axis=1)).real
        self._gaps[:, normals[0] == 0] = -1e30  # a side of no length parts nothing
        self._ways_out = normals.conj() * np.where(self._is_of_first, -1, 1)
        self.depth: Floats = -np.maximum.reduceat(self._gaps[0], self._pair_starts)
        """This is each pair's depth at the start. It is negative while they are apart."""

    def time_at_depth(self, depths: Floats) -> Floats:
        """Returns the share of the step after which each pair is that deep, or infinity."""
        gaps = self._gaps + depths.repeat(self._side_counts)
        before = gaps[:-1]
        after = gaps[1:]
        zero_at = before / np.where(before == after, 1, before - after)
        closes_at = np.where(before > 0, np.where(after <= 0, zero_at, np.inf), 0)
        opens_at = np.where((before <= 0) & (after > 0), zero_at, 1)
        # A pair meets in a slice if the last of its gaps closes before the first one opens.
        all_closed_at = np.maximum.reduceat(closes_at, self._pair_starts, axis=1)
        is_met = all_closed_at <= np.minimum.reduceat(opens_at, self._pair_starts, axis=1)
        slices = len(all_closed_at)
        times = (np.arange(slices)[:, None] + all_closed_at) / slices
        soonest: Floats = np.where(is_met, times, np.inf).min(axis=0)
        return soonest

    def way_apart(self, pair: int, time: float) -> complex:
        """Returns the first polygon's shortest way from the second, at a share of the step."""
        start = self._pair_starts[pair]
        sides = slice(start, start + self._side_counts[pair])
        slices = len(self._gaps) - 1
        index = min(int(time * slices), slices - 1)
        before, after = self._gaps[index : index + 2, sides]
        gaps = before + (after - before) * (time * slices - index)
        return complex(self._ways_out[round(time * slices), sides][gaps.argmax()])

    def way_out(self, pair: int) -> tuple[complex, float]:
        """Returns the first polygon's way out at the start, and its final depth along that way."""
        start = self._pair_starts[pair]
        side = start + self._gaps[0, start : start + self._side_counts[pair]].argmax()
        return complex(self._ways_out[0, side]), -float(self._gaps[-1, side])
