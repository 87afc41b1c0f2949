"""Joins polygons that meet along edges, and cuts the result into parts with no hairlines.

Growing and shrinking would close seams too, but an inward buffer of GEOS can lose most of an area
in silence.
"""

import contextlib
from typing import Any

import numpy as np
import shapely

from .convex import Ring, area_of, parts_of_island, rings_of
from .outlines import Geometry, mended, polygons_in
from .overlay import union_all

_THINNEST = 16
"""In grid steps. A crack, a spike or a sliver that is thinner comes from rounding."""


def united(shapes: Any, grid: float) -> Geometry:
    """The area that any of the shapes covers. They may touch, and must not overlap."""
    if len(shapes) == 1:
        return shapes[0]
    with contextlib.suppress(shapely.errors.GEOSException):
        whole = shapely.coverage_union_all(shapes)  # which is quick, if they share their corners
        if whole.is_valid:
            return whole
    return union_all(shapes, grid)


def without_hairlines(geometry: Geometry, grid: float) -> Geometry:
    islands = [island for island, _ in _islands(geometry, grid)]
    return islands[0] if len(islands) == 1 else shapely.MultiPolygon(islands)


def without_strips(shapes: Any, width: float) -> Any:
    """An array of shapes, without what is thinner than `width`, even if both its ends are held."""
    shapes = np.array(shapes, object)
    for at in np.flatnonzero(shapely.minimum_clearance(shapes) < width).tolist():
        opened = shapes[at].buffer(-width, join_style="mitre").buffer(width, join_style="mitre")
        if abs(opened.area - shapes[at].area) < width * shapes[at].length:
            shapes[at] = opened
    return shapes


def thick_parts(geometry: Geometry, grid: float) -> list[Ring]:
    """As `convex_parts`, without hairlines: those too that are attached at both ends."""
    parts = (part for own in _islands(geometry, grid) for part in parts_of_island(*own))
    return [part for part in parts if area_of([part]) > _reach(part) * grid * _THINNEST]


def _reach(part: Ring) -> float:
    (ax, ay), (bx, by), (cx, cy) = part[:3]
    return max(abs(bx - ax) + abs(by - ay), abs(cx - bx) + abs(cy - by))


def _islands(geometry: Geometry, grid: float) -> list[tuple[Geometry, list[Ring]]]:
    islands = []
    is_single = isinstance(geometry, shapely.Polygon)
    for island in [geometry] if is_single else polygons_in(geometry)[0]:
        rings = rings_of(island)
        kept = [_straightened(ring, grid * _THINNEST) for ring in rings]
        if rings and kept == rings:
            islands.append((island, rings))
        elif rings and kept[0]:
            whole = mended(shapely.Polygon(kept[0], list(filter(None, kept[1:]))))
            islands += [(own, rings_of(own)) for own in polygons_in(whole)[0]]
    return islands


def _straightened(ring: Ring, width: float) -> Ring:
    """Without the corners at which it goes straight on, or straight back. Empty if all do."""

    def is_flat(a: Any, b: Any, c: Any) -> bool:
        ax, ay, bx, by = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
        twice_area = ax * by - ay * bx
        return bool(twice_area**2 <= width * width * (ax * ax + ay * ay + bx * bx + by * by))

    kept: Ring = []
    for corner in ring:
        while len(kept) > 1 and is_flat(kept[-2], kept[-1], corner):
            kept.pop()
        kept.append(corner)
    while len(kept) > 2:  # where the ring closes
        if is_flat(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif is_flat(kept[-1], kept[0], kept[1]):
            kept.pop(0)
        else:
            return kept
    return []
