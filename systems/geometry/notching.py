"""Takes a round hole out of a few polygons, several times sooner than GEOS.

Corners are complex numbers here. A shell's area is positive, and a hole's is negative. It declines
wherever rounding could decide the outcome.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
import shapely

from .distances import encloses, side_distances
from .outlines import Geometry, circle
from .splitting import Corners, TooCloseError, crossings_with_line

_SLACK = 1e-5
"""A corner that is within this share of a disc's radius of a side is too close to call."""


@functools.lru_cache(16)
def _unit_corners(sides: int) -> Corners:
    return [complex(x, y) for x, y in shapely.get_coordinates(circle(1.0, sides))[:-1].tolist()]


class Disc(NamedTuple):
    """A regular polygon that stands for a circle, and has its area."""

    center: complex
    corners: Corners
    inner_radius: float
    outer_radius: float
    """Its sides lie between these two distances from its centre."""

    @classmethod
    def of(cls, center: complex, radius: float, sides: int) -> "Disc":
        """Returns the disc for a circle."""
        unit_corners = _unit_corners(sides)
        outer_radius = abs(unit_corners[0]) * radius
        corners = [corner * radius + center for corner in unit_corners]
        return cls(center, corners, outer_radius * math.cos(math.pi / sides), outer_radius)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """This is a box around it."""
        x, y = self.center.real, self.center.imag
        reach = self.outer_radius
        return x - reach, y - reach, x + reach, y + reach

    @property
    def area(self) -> float:
        """This is its area."""
        return len(self.corners) * abs(self.corners[1] - self.corners[0]) * self.inner_radius / 2

    def moved(self, offset: complex) -> "Disc":
        """Returns it shifted by an offset."""
        corners = [corner + offset for corner in self.corners]
        return Disc(self.center + offset, corners, self.inner_radius, self.outer_radius)

    def polygon(self) -> Geometry:
        """Returns it as shapely geometry."""
        return shapely.polygons(np.array(self.corners).view(float).reshape(-1, 2))


class _Passage(NamedTuple):
    """A place at which a ring goes into a disc, or comes out."""

    point: complex
    next_corner: int
    """This corner of the ring follows it."""
    rim_corner: int
    """This corner of the disc follows it."""
    goes_in: bool


class _Stretch(NamedTuple):
    """A part of a ring that lies outside a disc."""

    start: _Passage
    corners: Corners
    end: _Passage


def without_disc(rings: list[Corners], disc: Disc) -> list[Corners] | None:
    """Returns the rings of what a disc leaves of an area, or None if it cannot tell.

    If the disc misses the area, the result is equal to `rings`.
    """
    try:
        untouched = []
        stretches: list[_Stretch] = []
        for ring in rings:
            if passages := _passages(ring, disc):
                stretches += _stretches_outside(ring, passages)
            elif not _is_within(ring, disc):
                untouched.append(ring)
        if stretches:
            return untouched + _closed_along_rim(stretches, disc)
        return [*untouched, disc.corners[::-1]] if encloses(untouched, disc.center) else untouched
    except TooCloseError:
        return None


def grazes(rings: list[Corners], disc: Disc, margin: float) -> bool:
    """Returns whether an outline may come within a margin of a disc, and turn away unbroken."""
    reach = disc.outer_radius + margin
    for ring in rings:
        gaps = side_distances(ring, disc.center)
        far_corners = [at for at, corner in enumerate(ring) if abs(corner - disc.center) >= reach]
        # The sides from one far corner to the next are one approach.
        starts = far_corners or [0]
        for start, stop in zip(starts, [*starts[1:], starts[0] + len(ring)], strict=True):
            gap = min(gaps[(side + 1) % len(ring)] for side in range(start, stop))
            if disc.inner_radius <= gap < reach:
                return True
    return False


def _passages(ring: Corners, disc: Disc) -> list[_Passage]:
    """Returns where a ring crosses a disc's rim, in the ring's order. Raises `TooCloseError`."""
    center, rim, inner_radius, outer_radius = disc
    slack = _SLACK * outer_radius
    passages = []
    for number, gap in enumerate(side_distances(ring, center)):
        if gap > outer_radius + slack:
            continue
        start, end = ring[number - 1], ring[number]
        if start == end or max(abs(start - center), abs(end - center)) < inner_radius - slack:
            continue
        # Two polygons that share a side must get the very same points on it.
        is_reversed = (end.real, end.imag) < (start.real, start.imag)
        if is_reversed:
            start, end = end, start
        length = abs(end - start)
        along = (end - start) / length
        crossings = crossings_with_line(rim, start, along, slack)
        crossings.sort(key=lambda crossing: crossing.distance, reverse=is_reversed)
        for (distance, _, rim_corner), goes_in in zip(crossings, (True, False), strict=False):
            if abs(distance) < slack or abs(distance - length) < slack:
                raise TooCloseError
            if 0 < distance < length:
                passages.append(_Passage(start + along * distance, number, rim_corner, goes_in))
    return passages


def _is_within(ring: Corners, disc: Disc) -> bool:
    """Returns whether a ring that does not cross a disc's rim is inside. Raises `TooCloseError`."""
    for corner in ring:
        distance = abs(corner - disc.center)
        if not disc.inner_radius <= distance <= disc.outer_radius:
            return distance < disc.inner_radius
    raise TooCloseError


def _stretches_outside(ring: Corners, passages: list[_Passage]) -> list[_Stretch]:
    twice_round = ring + ring
    stretches = []
    for number, end in enumerate(passages):
        start = passages[number - 1]
        if start.goes_in == end.goes_in:
            raise TooCloseError
        if end.goes_in:
            stop = end.next_corner if number else end.next_corner + len(ring)
            stretches.append(_Stretch(start, twice_round[start.next_corner : stop], end))
    return stretches


def _closed_along_rim(stretches: list[_Stretch], disc: Disc) -> list[Corners]:
    """Joins stretches into rings. From the end of each, the rim leads backward to the next."""
    rim = disc.corners

    def place_on_rim(passage: _Passage) -> tuple[int, float]:
        return passage.rim_corner, -abs(rim[passage.rim_corner] - passage.point)

    waiting = {stretch.start: stretch for stretch in stretches}
    in_order = sorted([*waiting, *(stretch.end for stretch in stretches)], key=place_on_rim)
    twice_round = rim + rim
    rings = []
    while waiting:
        first = start = next(iter(waiting))
        ring: Corners = []
        while start in waiting:
            _, corners, end = waiting.pop(start)
            ring += start.point, *corners, end.point
            rank = in_order.index(end)
            start = in_order[rank - 1]
            stop = end.rim_corner if rank else end.rim_corner + len(rim)
            ring += reversed(twice_round[start.rim_corner : stop])
        if start is not first:  # which only outlines that touch each other can bring about
            raise TooCloseError
        rings.append(ring)
    return rings
