"""Finds the outline of a few polygons that meet along edges, several times sooner than GEOS.

An edge between two of the polygons runs one way in the first and the other way in the second. So
the edges that have no such twin are the outline. Corners are complex numbers here.
"""

from collections.abc import Iterable

import numpy as np

from .convex import Island, area_of
from .hairlines import straightened

_Edge = tuple[complex, complex]

_MOST_DIVIDED = 250
"""Dividing edges costs as the square of their number, and beyond this GEOS is the quicker."""


def joined(rings: Iterable[list[complex]], grid: float) -> list[Island] | None:
    """Returns what some polygons cover together, without hairlines, or None if that is intricate.

    They may touch and must not overlap. A shell's area is positive, and a hole's is negative.
    """
    edges = _without_twins(
        edge for ring in rings for edge in zip(ring, ring[1:] + ring[:1], strict=True)
    )
    loops = _loops(edges)
    if loops is None or len(loops) > 1:
        if len(edges) > _MOST_DIVIDED:
            return None
        loops = _loops(_without_twins(_divided(edges, grid)))
    if loops is None:
        return None
    outlines = ([(corner.real, corner.imag) for corner in loop] for loop in loops)
    clean = [ring for outline in outlines if (ring := straightened(outline, grid))]
    shells = [ring for ring in clean if area_of([ring]) > 0]
    if len(shells) == len(clean):
        return [[shell] for shell in shells]
    if len(shells) == 1:
        return [shells + [hole for hole in clean if hole is not shells[0]]]
    return None


def _without_twins(edges: Iterable[_Edge]) -> list[_Edge]:
    """Returns the edges that no other runs back along."""
    known = dict.fromkeys(edges)
    return [edge for edge in known if edge[::-1] not in known]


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


def _divided(edges: list[_Edge], grid: float) -> list[_Edge]:
    """Returns the edges, each divided at any corner that lies on it, as a brick's side is.

    Corners that differ only by rounding become one.
    """
    exact = np.array(edges)
    on_grid = (exact.view(float) / grid).round().view(complex).ravel().tolist()
    corner_at: dict[complex, complex] = {}
    merged = list(map(corner_at.setdefault, on_grid, exact.ravel().tolist()))
    edges = [edge for edge in zip(merged[::2], merged[1::2], strict=True) if edge[0] != edge[1]]
    if not edges:
        return edges
    corners = list(corner_at.values())
    starts, ends = np.array(edges).T[..., None]
    lengths = abs(ends - starts)
    # In an edge's frame, the real part is along it and the imaginary part is aside.
    places = (np.array(corners) - starts) * ((ends - starts).conj() / lengths)
    near_edges, near_corners = (abs(places.imag) <= grid).nonzero()
    along = places.real[near_edges, near_corners]
    is_within = (along > grid) & (along < lengths.take(near_edges) - grid)
    found = (column[is_within].tolist() for column in (along, near_edges, near_corners))
    divided = []
    for _, number, corner in sorted(zip(*found, strict=True)):
        start, end = edges[number]
        divided.append((start, corners[corner]))
        edges[number] = corners[corner], end
    return edges + divided
