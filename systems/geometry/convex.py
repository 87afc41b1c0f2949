"""Convex parts that tile an area, since pymunk would fill a notch or a hole with its hull."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import shapely

from .outlines import Geometry, mended, polygons_in
from .overlay import difference, intersection

Corner = tuple[float, float]
Ring = list[Corner]


def convex_parts(geometry: Geometry) -> list[Ring]:
    """They add no vertex, so a straight side always belongs to one part and has no seam."""
    simple = shapely.simplify(geometry, math.sqrt(geometry.area) * 1e-7)
    islands = shapely.orient_polygons(polygons_in(mended(simple))[0])
    return [part for island in islands for part in parts_of_island(island, rings_of(island))]


def parts_of_island(island: Geometry, rings: list[Ring]) -> list[Ring]:
    """As `convex_parts`, for one valid polygon with no needless corner, and its `rings_of`."""
    if len(rings) == 1 and is_convex(ring := rings[0] if area_of(rings) > 0 else rings[0][::-1]):
        parts = [ring]
    else:
        parts = _merged(_triangles(island))
    return [part for part in parts if not _is_sliver(part)]


def rings_of(island: Geometry) -> list[Ring]:
    """A polygon's shell and then its holes, not closed."""
    corners: Any = list(zip(*shapely.get_coordinates(island).T.tolist(), strict=True))
    rings, start = [], 0
    while start < len(corners):
        end = corners.index(corners[start], start + 3)
        rings.append(corners[start:end])
        start = end + 1
    return rings


def area_of(rings: Iterable[Sequence[Corner]]) -> float:
    """Signed: positive for those that run from +x toward +y."""
    twice = 0.0
    for ring in rings:
        (x, y), ax, ay = ring[0], 0.0, 0.0
        for bx, by in ring:
            bx, by = bx - x, by - y
            twice += ax * by - ay * bx
            ax, ay = bx, by
    return twice / 2


def _turn(before: Corner, at: Corner, after: Corner) -> float:
    """The sine of the turn at a corner: positive where it is convex."""
    ax, ay, bx, by = at[0] - before[0], at[1] - before[1], after[0] - at[0], after[1] - at[1]
    return (ax * by - ay * bx) / (math.hypot(ax, ay) * math.hypot(bx, by) or 1.0)


def is_convex(ring: Ring) -> bool:
    return all(_turn(ring[at - 2], ring[at - 1], ring[at]) > -1e-9 for at in range(len(ring)))


def _is_sliver(ring: Ring) -> bool:
    first, last, twice_area, reach = complex(*ring[0]), 0j, 0.0, 0.0
    for x, y in ring:
        arm = complex(x, y) - first
        twice_area += (arm * last).imag
        last, reach = arm.conjugate(), max(reach, abs(arm))
    return twice_area <= reach * reach * 1e-7


def _triangles(island: Geometry, depth: int = 0) -> list[complex]:
    """Their corners, three by three."""
    try:
        triangles = shapely.constrained_delaunay_triangles(island)
    except shapely.errors.GEOSException:
        # GEOS gives up on some holes that touch; halving the area opens them.
        if depth > 12:
            return []
        left, top, right, bottom = island.bounds
        x, y = (left + right) / 2, (top + bottom) / 2
        half = (left, top, x, bottom) if depth % 2 else (left, top, right, y)
        halves = [intersection(island, shapely.box(*half)), difference(island, shapely.box(*half))]
        return [t for part in polygons_in(halves)[0] for t in _triangles(part, depth + 1)]
    closed = shapely.get_coordinates(shapely.orient_polygons(triangles)).view(complex)
    corners: list[complex] = closed.reshape(-1, 4)[:, :3].ravel().tolist()
    return corners


def _merged(corners: list[complex]) -> list[Ring]:
    """Hertel and Mehlhorn's method: drop each diagonal whose two ends stay convex without it.

    An edge has the number of the corner that it starts at.
    """
    count = len(corners)
    following, preceding = list(range(1, count + 1)), list(range(-1, count - 1))
    following[2::3], preceding[::3] = range(0, count, 3), range(2, count, 3)
    ends = [corners[at] for at in following]
    ways = [end - start for start, end in zip(corners, ends, strict=True)]
    numbers = dict(zip(zip(corners, ends, strict=True), range(count), strict=True))
    diagonals = [
        (-abs(ways[edge]), edge, twin)
        for edge, twin in enumerate(map(numbers.get, zip(ends, corners, strict=True)))
        if twin is not None and (ways[edge].real or ways[edge].imag) > 0
    ]
    is_left = [True] * count
    for _, edge, twin in sorted(diagonals):
        a, b, c, d = preceding[edge], following[twin], preceding[twin], following[edge]
        one, other = ways[b] / ways[a], ways[d] / ways[c]
        is_convex = one.imag > -1e-9 * abs(one) and other.imag > -1e-9 * abs(other)
        if is_convex and corners[a] != ends[b] and corners[c] != ends[d]:
            following[a], preceding[b], following[c], preceding[d] = b, a, d, c
            is_left[edge] = is_left[twin] = False
    rings = []
    for edge in reversed(range(count)):
        ring = []
        while is_left[edge]:
            ring.append((corners[edge].real, corners[edge].imag))
            is_left[edge], edge = False, following[edge]
        if ring:
            rings.append(ring)
    return rings
