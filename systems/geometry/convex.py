"""Cuts an area into convex parts, since pymunk would fill a notch or a hole with its hull."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import shapely

from .outlines import Geometry, mended, polygons_in
from .overlay import difference, intersection

Corner = tuple[float, float]
Ring = list[Corner]
Island = list[Ring]
"""This is one polygon: its shell, and then its holes."""


def convex_parts(geometry: Geometry) -> list[Ring]:
    """Returns convex polygons that tile an area.

    They add no vertex, so a straight side always belongs to one part and has no seam.
    """
    simple = shapely.simplify(geometry, math.sqrt(geometry.area) * 1e-7)
    islands = shapely.orient_polygons(polygons_in(mended(simple))[0])
    return [part for island in islands for part in parts_of_island(rings_of(island))]


def parts_of_island(island: Island, thinnest: float = 0.0) -> list[Ring]:
    """Returns the convex parts of a polygon that has no needless corner, less any too thin."""
    if len(island) == 1:
        ring = island[0] if area_of(island) > 0 else island[0][::-1]
        if is_convex(ring):
            return [] if _is_sliver(ring, thinnest) else [ring]
    triangles = _triangles(as_geometry([island]))
    return [part for part in _merge_triangles(triangles) if not _is_sliver(part, thinnest)]


def as_geometry(islands: list[Island]) -> Geometry:
    """Returns some islands as one valid shapely area."""
    polygons = [
        shapely.polygons(np.array(shell), list(map(shapely.linearrings, holes)) or None)
        for shell, *holes in islands
    ]
    return mended(polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons))


def rings_of(island: Geometry) -> Island:
    """Returns a polygon's shell and then its holes, each without its first point repeated."""
    corners: Any = list(zip(*shapely.get_coordinates(island).T.tolist(), strict=True))
    rings = []
    start = 0
    while start < len(corners):
        end = corners.index(corners[start], start + 3)  # where the ring closes
        rings.append(corners[start:end])
        start = end + 1
    return rings


def as_ring(corners: Iterable[complex]) -> Ring:
    """Returns the x and y of each of some corners."""
    return [(corner.real, corner.imag) for corner in corners]


def area_of(rings: Iterable[Sequence[Corner]]) -> float:
    """Returns the rings' total area, which is positive for those that run from +x toward +y."""
    twice_area = 0.0
    for ring in rings:
        origin_x, origin_y = ring[0]  # summing near the ring keeps the precision
        last_x = last_y = 0.0
        for x, y in ring:
            x, y = x - origin_x, y - origin_y
            twice_area += last_x * y - last_y * x
            last_x = x
            last_y = y
    return twice_area / 2


def _turn(before: Corner, corner: Corner, after: Corner) -> float:
    """Returns the sine of the turn at a corner, which is positive where it is convex."""
    in_x = corner[0] - before[0]
    in_y = corner[1] - before[1]
    out_x = after[0] - corner[0]
    out_y = after[1] - corner[1]
    lengths = math.hypot(in_x, in_y) * math.hypot(out_x, out_y)
    return (in_x * out_y - in_y * out_x) / (lengths or 1.0)


def is_convex(ring: Ring) -> bool:
    """Returns whether a ring with a positive area is convex, allowing for rounding."""
    before, corner = ring[-2:]
    for after in ring:
        if not _turn(before, corner, after) > -1e-9:
            return False
        before, corner = corner, after
    return True


def may_overlap_any(parts: list[list[complex]], others: list[list[complex]]) -> list[bool]:
    """Returns, for each convex part, False if it has a side between it and each of the others.

    Both are lists of rings, and neither list is empty.
    """
    starts = np.array([corner for part in parts for corner in part])[:, None]
    ends = np.array([corner for part in parts for corner in (*part[1:], part[0])])[:, None]
    corners = np.array([corner for ring in others for corner in ring])
    is_inside_of_side = ((corners - starts) * (ends - starts).conj()).imag > 0
    reaches_past_side = np.logical_or.reduceat(is_inside_of_side, _firsts(others), axis=1)
    may_overlap = np.logical_and.reduceat(reaches_past_side, _firsts(parts))
    return [any(row) for row in may_overlap.tolist()]


def _firsts(rings: list[list[complex]]) -> list[int]:
    """Returns where each ring starts among the corners of all."""
    return list(accumulate(map(len, rings[:-1]), initial=0))


def _is_sliver(ring: Ring, thinnest: float) -> bool:
    """Returns whether a ring has next to no area for its length."""
    origin = ring[0]
    reach = max([math.dist(origin, corner) for corner in ring])
    return area_of([ring]) <= reach * max(reach * 5e-8, thinnest)


def _triangles(island: Geometry, depth: int = 0) -> list[complex]:
    """Triangulates an area, and returns the triangles' corners as complex numbers, three by
    three.
    """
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
        return [corner for part in polygons_in(halves)[0] for corner in _triangles(part, depth + 1)]
    closed = shapely.get_coordinates(shapely.orient_polygons(triangles)).view(complex)
    corners: list[complex] = closed.reshape(-1, 4)[:, :3].ravel().tolist()
    return corners


def _merge_triangles(corners: list[complex]) -> list[Ring]:
    """Merges triangles into convex rings, by Hertel and Mehlhorn's method.

    It drops each diagonal, longest first, whose two ends stay convex without it. An edge has the
    number of the corner that it starts at, and `following` and `preceding` link edges into rings. A
    diagonal is two edges that run opposite ways, which are called twins.
    """
    count = len(corners)
    following = list(range(1, count + 1))
    following[2::3] = range(0, count, 3)
    preceding = list(range(-1, count - 1))
    preceding[::3] = range(2, count, 3)
    ends = [corners[edge] for edge in following]
    spans = [end - start for start, end in zip(corners, ends, strict=True)]
    edge_between = dict(zip(zip(corners, ends, strict=True), range(count), strict=True))
    twins = map(edge_between.get, zip(ends, corners, strict=True))
    diagonals = [
        (-abs(spans[edge]), edge, twin)
        for edge, twin in enumerate(twins)
        if twin is not None and (spans[edge].real or spans[edge].imag) > 0  # each only once
    ]
    remains = [True] * count
    for _, edge, twin in sorted(diagonals):
        # Without the diagonal, these edges would meet at its start and at its end.
        into_start = preceding[edge]
        from_start = following[twin]
        into_end = preceding[twin]
        from_end = following[edge]
        start_turn = spans[from_start] / spans[into_start]
        end_turn = spans[from_end] / spans[into_end]
        is_start_convex = start_turn.imag > -1e-9 * abs(start_turn)
        is_end_convex = end_turn.imag > -1e-9 * abs(end_turn)
        doubles_back = (
            corners[into_start] == ends[from_start] or corners[into_end] == ends[from_end]
        )
        if is_start_convex and is_end_convex and not doubles_back:
            following[into_start] = from_start
            preceding[from_start] = into_start
            following[into_end] = from_end
            preceding[from_end] = into_end
            remains[edge] = remains[twin] = False
    return _trace_rings(corners, following, remains)


def _trace_rings(corners: list[complex], following: list[int], remains: list[bool]) -> list[Ring]:
    """Returns the rings that the remaining edges form. It clears `remains` as it goes."""
    rings = []
    for edge in reversed(range(len(corners))):
        ring = []
        while remains[edge]:
            ring.append((corners[edge].real, corners[edge].imag))
            remains[edge] = False
            edge = following[edge]
        if ring:
            rings.append(ring)
    return rings
