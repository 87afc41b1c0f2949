"""Joins polygons that meet along edges, and removes the hairlines that rounding leaves.

A hairline is a crack, a spike or a sliver of next to no width, and `grid` is the step to which
coordinates were rounded. Growing and shrinking would close cracks too, but an inward buffer of GEOS
can lose most of an area in silence.
"""

import contextlib
import math
from typing import Any

import numpy as np
import shapely

from .convex import Corner, Island, Ring, as_geometry, parts_of_island, rings_of
from .outlines import Geometry, polygons_in
from .overlay import union_all

_THINNEST = 16
"""Whatever is thinner than this many grid steps is a hairline."""


def united(shapes: Any, grid: float) -> Geometry:
    """Returns the area that any of the shapes covers. They may touch, and must not overlap."""
    if len(shapes) == 1:
        return shapes[0]
    whole = _joined_at_corners(shapes)
    if whole is not None:
        return whole
    whole = union_all(shapes)  # which takes half as long as on a grid, but may leave hairlines
    if shapely.minimum_clearance(whole) > grid * _THINNEST:
        return whole
    return union_all(shapes, grid)


def with_shared_corners(shapes: Any) -> Any:
    """Returns shapes that each have a corner wherever another's lies on its side.

    Those are several times quicker to unite.
    """
    corners = np.unique(shapely.get_coordinates(shapes).view(complex)).view(float).reshape(-1, 2)
    slack = math.sqrt(shapely.area(shapes).min()) * 2e-7
    tree = shapely.STRtree(shapely.points(corners))
    owners, near = tree.query(shapely.boundary(shapes), "dwithin", slack)
    return shapely.snap(shapes, shapely.linestrings(corners[near], indices=owners), slack)


def _joined_at_corners(shapes: Any) -> Geometry | None:
    """Quickly returns the union of shapes that share all their corners, or else None."""
    with contextlib.suppress(shapely.errors.GEOSException):
        whole = shapely.coverage_union_all(shapes)
        if whole.is_valid:
            return whole
    return None


def without_hairlines(geometry: Geometry, grid: float) -> Geometry:
    """Returns an area without its hairline cracks and spikes, or corners on straight sides."""
    return as_geometry(clean_islands(geometry, grid))


def without_strips(shapes: Any, width: float) -> Any:
    """Returns an array of shapes without what is thinner than `width`, even if both its ends are
    held.

    A shape is shrunk and grown again, but stays as it was if that changes its area too much.
    """
    shapes = np.array(shapes, object)
    for index in np.flatnonzero(shapely.minimum_clearance(shapes) < width).tolist():
        opened = shapes[index].buffer(-width, join_style="mitre").buffer(width, join_style="mitre")
        if abs(opened.area - shapes[index].area) < width * shapes[index].length:
            shapes[index] = opened
    return shapes


def thick_parts(islands: list[Island], grid: float) -> list[Ring]:
    """Returns the convex parts of clean islands, less any hairline that is held at both ends."""
    return [part for island in islands for part in parts_of_island(island, grid * _THINNEST)]


def clean_islands(geometry: Geometry, grid: float) -> list[Island]:
    """Returns each single polygon of an area, with its flat corners removed."""
    polygons = [geometry] if isinstance(geometry, shapely.Polygon) else polygons_in(geometry)[0]
    islands = ([straightened(ring, grid) for ring in rings_of(polygon)] for polygon in polygons)
    return [list(filter(None, rings)) for rings in islands if rings and rings[0]]


def straightened(ring: Ring, grid: float) -> Ring:
    """Returns a ring without the corners at which it goes straight on, or straight back.

    The result is empty if all of them do. A corner within a hairline of straight counts.
    """
    width = grid * _THINNEST

    def is_flat(before: Corner, corner: Corner, after: Corner) -> bool:
        x, y = corner
        in_x = x - before[0]
        in_y = y - before[1]
        out_x = after[0] - x
        out_y = after[1] - y
        return abs(in_x * out_y - in_y * out_x) <= width * math.hypot(in_x, in_y, out_x, out_y)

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
