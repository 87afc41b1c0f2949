"""Finds the outline of a few polygons that meet along edges, several times sooner than GEOS.

An edge between two of the polygons runs one way in the first and the other way in the second. So
the edges that have no such twin are the outline. Corners are complex numbers here.
"""

from collections.abc import Iterable
from itertools import chain, filterfalse

import numpy as np

from .convex import Island, Ring, area_of, as_ring
from .hairlines import straightened

_Edge = tuple[complex, complex]

_MOST_DIVIDED = 250
"""Dividing edges costs as the square of their number, and beyond this GEOS is the quicker."""


def joined(rings: Iterable[list[complex]], grid: float) -> list[Island] | None:
    """Returns what some polygons cover together, without hairlines, or None if that is intricate.

    They may touch and must not overlap. A shell's area is positive, and a hole's is negative.
    """
    loops = outline_of(rings, grid)
    return None if loops is None else islands_of(loops, grid)


def outline_of(rings: Iterable[list[complex]], grid: float) -> list[list[complex]] | None:
    """Returns the rings of what `joined` would, as they are found."""
    starts: list[complex] = []
    ends: list[complex] = []
    for ring in rings:
        starts += ring
        ends += *ring[1:], ring[0]
    edges = _without_twins(starts, ends)
    loops = _loops(edges)
    if loops is None or len(loops) > 1:
        if len(edges) > _MOST_DIVIDED:
            return None
        loops = _loops(_without_twins(*_divided(edges, grid)))
    return loops


def islands_of(rings: list[list[complex]], grid: float) -> list[Island] | None:
    """Returns the polygons that some rings bound, without hairlines, or None if unclear."""
    return grouped(list(filter(None, (straightened(as_ring(ring), grid) for ring in rings))))


def grouped(rings: list[Ring]) -> list[Island] | None:
    """Returns shells with their holes, or None if there are holes and several shells."""
    shells = [ring for ring in rings if area_of([ring]) > 0]
    if len(shells) == len(rings):
        return [[shell] for shell in shells]
    if len(shells) == 1:
        return [shells + [hole for hole in rings if hole is not shells[0]]]
    return None


def _without_twins(starts: list[complex], ends: list[complex]) -> list[_Edge]:
    """Returns the edges that no other runs back along. One that has no length is its own twin."""
    twins = set(zip(ends, starts, strict=True))
    return list(filterfalse(twins.__contains__, zip(starts, ends, strict=True)))


def _loops(edges: list[_Edge]) -> list[list[complex]] | None:
    """Returns the corners of each loop that some edges form, or None if two leave one corner."""
    following = dict(edges)
    if len(following) < len(edges):
        return None
    loops = []
    while following:
        first, corner = following.popitem()
        loop = [first]
        while corner in following:
            loop.append(corner)
            corner = following.pop(corner)
        if corner != first:
            return None
        loops.append(loop)
    return loops


def _divided(edges: list[_Edge], grid: float) -> tuple[list[complex], list[complex]]:
    """Divides edges at each corner that lies on one, and returns their starts and their ends.

    A brick's side has such a corner. Corners that differ only by rounding become one.
    """
    exact = np.fromiter(chain.from_iterable(edges), complex, 2 * len(edges))
    on_grid = np.rint(exact.view(float) / grid).view(complex).tolist()
    corner_at: dict[complex, complex] = {}
    merged = list(map(corner_at.setdefault, on_grid, exact.tolist()))
    starts = merged[::2]
    ends = merged[1::2]
    corners = list(corner_at.values())
    origins = exact[::2, None]
    ways = exact[1::2, None] - origins
    lengths = abs(ways)
    # In an edge's frame, the real part is along it and the imaginary part is aside.
    places = (np.array(corners) - origins) * (ways.conj() / lengths)
    near_edges, near_corners = (abs(places.imag) <= grid).nonzero()
    along = places.real[near_edges, near_corners]
    is_within = (along > 2 * grid) & (along < lengths.take(near_edges) - 2 * grid)
    found = (column[is_within].tolist() for column in (along, near_edges, near_corners))
    for _, edge, corner in sorted(zip(*found, strict=True)):
        starts.append(starts[edge])
        ends.append(corners[corner])
        starts[edge] = corners[corner]
    return starts, ends
