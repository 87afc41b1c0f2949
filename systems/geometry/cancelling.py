"""Unites polygons that only touch, by cancelling the stretches of edge that two of them share.

For a few dozen polygons it is several times quicker than an overlay. Unlike shapely's union of a
coverage, it lets a corner of one lie on a side of another, as in brickwork. Points and vectors are
complex numbers here, so that multiplying turns them.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from .convex import Ring

_ROUNDER = 1.5 * 2.0**52 * (1 + 1j)
"""Adding this times a power of two rounds a point to that step, since a float has no more bits."""
_HEADING_ROUNDER = _ROUNDER * 2.0**-22

_Line: TypeAlias = tuple[complex, float]
"""These are its rounded direction, and its rounded distance from the origin."""
_Counts: TypeAlias = dict[complex, int]
"""For each point on a line, this counts the edges that start there, less those that end there."""


def outline_of(rings: Sequence[Sequence[complex]], grid: float) -> list[Ring] | None:
    """Returns the shells and the holes around some rings together, with no needless corner.

    Corners that round to the same point of the `grid`, a power of two, are one. Edges that coincide
    less exactly stay, and leave a hairline. It returns None if the outline touches itself.
    """
    counts_by_line, exact_points = _count_ends(rings, grid)
    following: dict[complex, complex] = {}
    for (heading, _), counts in counts_by_line.items():
        for start, end in _stretches(heading, counts):
            if start in following:
                return None
            following[start] = end
    outline = []
    while following:
        first, point = following.popitem()
        corners = [exact_points[first]]
        while point in following:
            corners.append(exact_points[point])
            point = following.pop(point)
        if point != first or len(corners) < 3:
            return None
        outline.append([(corner.real, corner.imag) for corner in corners])
    return outline


def _count_ends(
    rings: Sequence[Sequence[complex]], grid: float
) -> tuple[dict[_Line, _Counts], dict[complex, complex]]:
    """Returns the counts on each line, and the point that each rounded one stands for."""
    rounder = _ROUNDER * grid
    distance_rounder = rounder.real * 4
    origin = rings[0][0]  # measuring near the rings keeps the precision
    counts_by_line: dict[_Line, _Counts] = {}
    exact_points = {}
    for ring in rings:
        start = ring[-1]
        rounded_start = start - origin + rounder - rounder
        for end in ring:
            rounded_end = end - origin + rounder - rounder
            if rounded_end == rounded_start:
                continue
            exact_points[rounded_end] = end
            direction = (end - start) / abs(end - start)
            heading = direction + _HEADING_ROUNDER - _HEADING_ROUNDER
            distance = ((end - origin) / direction).imag
            if (heading.real or heading.imag) < 0:  # so that opposite edges are on one line
                heading = -heading
                distance = -distance
            counts = counts_by_line.setdefault((heading, distance + distance_rounder), {})
            counts[rounded_start] = counts.get(rounded_start, 0) + 1
            counts[rounded_end] = counts.get(rounded_end, 0) - 1
            start = end
            rounded_start = rounded_end
    return counts_by_line, exact_points


def _stretches(heading: complex, counts: _Counts) -> Iterable[tuple[complex, complex]]:
    """Yields the start and the end of each stretch of a line that no opposite edge cancels."""
    corners = [point for point, count in counts.items() if count]
    if len(corners) > 2:
        corners.sort(key=lambda point: (point / heading).real)
    forward_edges = 0
    previous = 0j
    for point in corners:
        if forward_edges:
            yield (previous, point) if forward_edges > 0 else (point, previous)
        forward_edges += counts[point]
        previous = point
