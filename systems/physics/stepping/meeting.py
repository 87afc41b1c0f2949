"""When moving convex polygons come to overlap, by separating axes, for many pairs at once."""

import math
from dataclasses import dataclass

import numpy as np

from ...geometry import Floats, Ints, ranges
from ..space import Points

_TURN_A_SLICE = 0.3
"""Radians. A step is cut into slices in which everything moves about straight."""
_MOST_SLICES = 8


@dataclass(eq=False)
class Motions:
    """Of bodies in one step. Points are complex numbers."""

    center: Points
    angle: Floats
    move: Points
    turn: Floats


class Meetings:
    """How deep pairs of polygons are in each other, all through a step.

    `corners` are each polygon's, from its body's centre. `owners` index `motions`, and `pairs` has
    two polygons in a row.
    """

    def __init__(self, corners: list[Points], owners: Ints, pairs: Ints) -> None:
        counts = np.fromiter(map(len, corners), np.int64, len(corners))
        ends = np.cumsum(counts)
        starts = ends - counts
        self._corners, self._owners = np.concatenate(corners), owners.repeat(counts)
        following = np.arange(1, ends[-1] + 1)
        following[ends - 1] = starts
        sides = self._corners[following] - self._corners
        self._normals = sides * -1j / np.maximum(np.abs(sides), 1e-300)
        # Each side of either polygon, against every corner of the other.
        own, other = pairs.ravel(), pairs[:, ::-1].ravel().repeat(counts[pairs.ravel()])
        self._sides = ranges(starts[own], ends[own])
        self._is_firsts = np.tile([True, False], len(pairs)).repeat(counts[own])
        self._facing, self._facing_counts = ranges(starts[other], ends[other]), counts[other]
        self._side_counts = counts[pairs].sum(axis=1)
        self._firsts = np.cumsum(self._side_counts) - self._side_counts

    def follow(self, motions: Motions) -> None:
        """Works out the gaps, for the other methods."""
        owners, sides = self._owners, self._sides
        turn = motions.turn[owners]
        slices = min(math.ceil(np.abs(turn).max() / _TURN_A_SLICE + 1e-9), _MOST_SLICES)
        times = (np.arange(slices + 1) / slices)[:, None]
        turned = np.exp(1j * (motions.angle[owners] + turn * times))
        points = motions.center[owners] + motions.move[owners] * times + self._corners * turned
        normals = (self._normals * turned).take(sides, axis=1).conj()
        heights = normals.repeat(self._facing_counts, axis=1) * points.take(self._facing, axis=1)
        firsts = np.cumsum(self._facing_counts) - self._facing_counts
        lowest = np.minimum.reduceat(heights.real, firsts, axis=1)
        self._gaps = lowest - (normals * points.take(sides, axis=1)).real
        self._gaps[:, normals[0] == 0] = -1e30  # a side of no length parts nothing
        self._ways_out = normals.conj() * np.where(self._is_firsts, -1, 1)
        self.depth: Floats = -np.maximum.reduceat(self._gaps[0], self._firsts)
        """At the start; negative while they are apart."""

    def time_at_depth(self, depths: Floats) -> Floats:
        """The share of the step after which each pair is that deep, or infinity."""
        gaps = self._gaps + depths.repeat(self._side_counts)
        before, after = gaps[:-1], gaps[1:]
        crossing = before / np.where(before == after, 1, before - after)
        enters = np.where(before > 0, np.where(after <= 0, crossing, np.inf), 0)
        leaves = np.where((before <= 0) & (after > 0), crossing, 1)
        enter = np.maximum.reduceat(enters, self._firsts, axis=1)
        is_met = enter <= np.minimum.reduceat(leaves, self._firsts, axis=1)
        times = (np.arange(len(enter))[:, None] + enter) / len(enter)
        soonest: Floats = np.where(is_met, times, np.inf).min(axis=0)
        return soonest

    def way_apart(self, pair: int, time: float) -> complex:
        """Gives the first one's shortest way from the second, at a share of the step."""
        sides = slice(self._firsts[pair], self._firsts[pair] + self._side_counts[pair])
        slices = len(self._gaps) - 1
        index = min(int(time * slices), slices - 1)
        before, after = self._gaps[index : index + 2, sides]
        gaps = before + (after - before) * (time * slices - index)
        return complex(self._ways_out[round(time * slices), sides][gaps.argmax()])

    def way_out(self, pair: int) -> tuple[complex, float]:
        """The first one's shortest, at the start; and how deep it ends up along that way."""
        first = self._firsts[pair]
        side = first + self._gaps[0, first : first + self._side_counts[pair]].argmax()
        return complex(self._ways_out[0, side]), -float(self._gaps[-1, side])
