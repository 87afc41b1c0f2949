"""Convex parts that tile an area, since pymunk would fill a notch or a hole with its hull."""

import itertools
import math

import numpy as np
import shapely

from .outlines import Geometry, mended, polygons_in

Corner = tuple[float, float]
Ring = list[Corner]


def convex_parts(geometry: Geometry) -> list[Ring]:
    """They add no vertex, so a straight side always belongs to one part and has no seam."""
    parts: list[Ring] = []
    simple = shapely.simplify(geometry, math.sqrt(geometry.area) * 1e-7)
    for island in shapely.orient_polygons(polygons_in(mended(simple))[0]):
        ring = _corners(island)
        if not shapely.get_num_interior_rings(island) and is_convex(ring):
            parts.append(ring)
        else:
            parts += _merged(_triangles(island))
    return [part for part in parts if not _is_sliver(part)]


def _corners(island: Geometry) -> Ring:
    return [(x, y) for x, y in shapely.get_coordinates(island).tolist()[:-1]]


def _turn(before: Corner, at: Corner, after: Corner) -> float:
    """The sine of the turn at a corner: positive where it is convex."""
    ax, ay, bx, by = at[0] - before[0], at[1] - before[1], after[0] - at[0], after[1] - at[1]
    return (ax * by - ay * bx) / (math.hypot(ax, ay) * math.hypot(bx, by) or 1.0)


def is_convex(ring: Ring) -> bool:
    return all(_turn(ring[at - 2], ring[at - 1], ring[at]) > -1e-9 for at in range(len(ring)))


def _is_sliver(ring: Ring) -> bool:
    (x, y), twice_area, reach = ring[0], 0.0, 0.0
    for (ax, ay), (bx, by) in itertools.pairwise(ring[1:]):
        twice_area += (ax - x) * (by - y) - (ay - y) * (bx - x)
        reach = max(reach, math.hypot(ax - x, ay - y), math.hypot(bx - x, by - y))
    return twice_area <= reach * reach * 1e-7


def _triangles(island: Geometry, depth: int = 0) -> list[Ring]:
    try:
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(island))
    except shapely.errors.GEOSException:
        # GEOS gives up on some holes that touch; halving the area opens them.
        if depth > 12:
            return []
        left, top, right, bottom = island.bounds
        x, y = (left + right) / 2, (top + bottom) / 2
        half = (left, top, x, bottom) if depth % 2 else (left, top, right, y)
        halves = [island & shapely.box(*half), island - shapely.box(*half)]
        return [t for part in polygons_in(halves)[0] for t in _triangles(part, depth + 1)]
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles))
    return [[(x, y) for x, y in row] for row in np.reshape(corners, (-1, 4, 2))[:, :3].tolist()]


def _merged(triangles: list[Ring]) -> list[Ring]:
    """Hertel and Mehlhorn's method: drop each diagonal whose two ends stay convex without it."""
    Edge = tuple[Corner, Corner]  # noqa: N806
    following: dict[Edge, Edge] = {}
    preceding: dict[Edge, Edge] = {}
    for a, b, c in triangles:
        for edge, after in (((a, b), (b, c)), ((b, c), (c, a)), ((c, a), (a, b))):
            following[edge], preceding[after] = after, edge
    diagonals = [(a, b) for a, b in following if a < b and (b, a) in following]
    for a, b in sorted(diagonals, key=lambda edge: -math.dist(*edge)):
        joins = (preceding[a, b], following[b, a]), (preceding[b, a], following[a, b])
        if all(_turn(into[0], *onward) > -1e-9 and into[0] != onward[1] for into, onward in joins):
            for into, onward in joins:
                following[into], preceding[onward] = onward, into
            del following[a, b], following[b, a]
    rings = []
    while following:
        edge, ring = next(reversed(following)), []
        while edge in following:
            ring.append(edge[0])
            edge = following.pop(edge)
        rings.append(ring)
    return rings
