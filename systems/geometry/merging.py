"""Joins and subtracts polygons that meet along edges, without the hairlines of rounding.

Corners are snapped to a fine grid. Growing and shrinking would close seams too, but an inward
buffer of GEOS can lose most of an area in silence.
"""

import math
from typing import Any

import shapely

from .convex import Ring
from .outlines import Geometry, mended, polygons_in

_THINNEST = 16
"""In grid steps. A crack, a spike or a sliver that is thinner comes from rounding."""


def united(shapes: Any, grid: float) -> Geometry:
    """The area that any of the shapes covers."""
    return _without_hairlines(shapely.union_all(shapes, grid_size=grid), grid)


def subtracted(shapes: Any, holes: Any, grid: float) -> Geometry:
    """The area that any of the shapes covers, and none of the holes."""
    left = shapely.difference(united(shapes, grid), united(holes, grid), grid_size=grid)
    return _without_hairlines(left, grid)


def _without_hairlines(geometry: Geometry, grid: float) -> Geometry:
    islands = []
    for island in polygons_in(geometry)[0]:
        shell, *holes = (
            _straightened(shapely.get_coordinates(ring).tolist()[:-1], grid * _THINNEST)
            for ring in shapely.get_rings(island)
        )
        if shell:
            islands.append(shapely.Polygon(shell, list(filter(None, holes))))
    return mended(islands[0] if len(islands) == 1 else shapely.MultiPolygon(islands))


def _straightened(ring: Ring, width: float) -> Ring:
    """Without the corners at which it goes straight on, or straight back. Empty if all do."""

    def is_flat(a: Any, b: Any, c: Any) -> bool:
        twice_area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        return bool(abs(twice_area) <= width * max(map(math.dist, (a, b, c), (b, c, a))))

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
