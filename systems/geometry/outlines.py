"""Makes and checks outlines, which are shapely geometry."""

import math
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from ...psr import ShardkitError

Geometry: TypeAlias = Any
"""This is a shapely Polygon or MultiPolygon."""

MAX_VERTICES = 100_000
"""One outline may have at most this many points."""
MAX_COORDINATE = 1e9
_SMALL_RADIUS = 50.0
"""Up to this radius, 32 sides stray from a circle by under a quarter of a pixel."""


class GeometryError(ShardkitError, ValueError):
    """An outline is not a proper area."""


def box(width: float, height: float) -> Geometry:
    """Returns a rectangle centred on the origin. Raises `GeometryError` for a bad size."""
    x, y = _checked_size("width", width) / 2, _checked_size("height", height) / 2
    return shapely.Polygon([(-x, -y), (x, -y), (x, y), (-x, y)])


def sides_of_circle(radius: float) -> int:
    """Returns how many sides a circle needs to look round, and to have things roll round it."""
    growth = math.pow(min(max(radius / _SMALL_RADIUS, 1.0), 100.0), 0.75)
    return 4 * math.ceil(8 * growth)


def circle(radius: float, sides: int = 32) -> Geometry:
    """Returns a regular polygon around the origin, with the circle's area.

    Raises `GeometryError` for a bad radius.
    """
    turn = 2 * math.pi / sides
    angles = (np.arange(sides) + 0.5) * turn
    reach = _checked_size("radius", radius) * math.sqrt(turn / math.sin(turn))
    return shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * reach)


def smooth_circle(radius: float) -> Geometry:
    """Returns a `circle` with as many sides as its size needs. Raises `GeometryError`."""
    return circle(radius, sides_of_circle(_checked_size("radius", radius)))


def capsule(width: float, height: float) -> Geometry:
    """Returns an upright capsule centred on the origin. Raises `GeometryError` for a bad size."""
    half_stem = (_checked_size("height", height) - _checked_size("width", width)) / 2
    return shapely.LineString([(0, -half_stem), (0, half_stem)]).buffer(width / 2, quad_segs=8)


def _checked_size(name: str, value: float) -> float:
    if not 0 < value <= MAX_COORDINATE:
        raise GeometryError(f"{name} must be above 0 and at most {MAX_COORDINATE:g}, got {value}")
    return value


def polygon(points: ArrayLike, holes: Iterable[ArrayLike] = ()) -> Geometry:
    """Returns the polygon with these corners and holes, given in either winding.

    Raises `GeometryError`, saying what is wrong and where.
    """
    shell = _checked_ring(points, "polygon")
    inner = [_checked_ring(hole, f"holes[{index}]") for index, hole in enumerate(holes)]
    return checked(shapely.Polygon(shell, inner))


def _checked_ring(points: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        ring = np.array(points, float)
    except (TypeError, ValueError):
        ring = np.empty(0)
    if ring.ndim != 2 or ring.shape[1] != 2 or len(ring) < 3:
        raise GeometryError(f"{name} needs three or more points, each [x, y]")
    if len(ring) > MAX_VERTICES:
        raise GeometryError(f"{name} has {len(ring):,} points; the limit is {MAX_VERTICES:,}")
    out_of_range = np.flatnonzero(~(np.abs(ring) <= MAX_COORDINATE).all(axis=1))
    if len(out_of_range):
        raise GeometryError(
            f"{name} has {ring[out_of_range[0]].tolist()} as point {out_of_range[0]}; "
            f"coordinates are finite and at most {MAX_COORDINATE:g}"
        )
    if shapely.multipoints(ring).convex_hull.area <= 1e-12 * np.ptp(ring, axis=0).max() ** 2:
        raise GeometryError(f"{name} has no area: its points lie on one line")
    return ring


_REASONS = {
    "Self-intersection": "crosses itself",
    "Ring Self-intersection": "touches itself",
    "Hole lies outside shell": "has a hole outside it",
    "Holes are nested": "has a hole inside a hole",
    "Interior is disconnected": "is cut in two by its holes",
    "Invalid Coordinate": "has a coordinate that is not finite",
}
"""This gives plainer words for the reasons why shapely calls a polygon invalid."""


def checked(geometry: Geometry, name: str = "polygon") -> Geometry:
    """Returns `geometry` if it is a valid area, and otherwise raises `GeometryError`."""
    if not isinstance(geometry, shapely.Polygon | shapely.MultiPolygon):
        raise GeometryError(f"{name} must be a polygon, not a {type(geometry).__name__}")
    found = re.fullmatch(r"(.+)\[(\S+) (\S+)\]", shapely.is_valid_reason(geometry))
    if found:
        reason = _REASONS.get(found[1], f"is invalid ({found[1].lower()})")
        raise GeometryError(f"{name} {reason} at ({float(found[2]):g}, {float(found[3]):g})")
    if not geometry.area > 0:
        raise GeometryError(f"{name} has no area")
    return geometry


_COLLECTIONS = frozenset(
    (shapely.MultiPoint, shapely.MultiLineString, shapely.MultiPolygon, shapely.GeometryCollection)
)


def polygons_in(geometries: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Returns the single polygons in the results of set operations, and the result that each is
    from.
    """
    parts = np.atleast_1d(np.asarray(geometries, object))
    owners = np.arange(len(parts))
    while not _COLLECTIONS.isdisjoint(map(type, parts)):
        parts, inner = shapely.get_parts(parts, return_index=True)
        owners = owners[inner]
    solid = shapely.area(parts) > 0
    return parts[solid], owners[solid]


def polygons_of(rings: list[list[complex]]) -> NDArray[Any]:
    """Returns an array of the polygons that have these corners, and no holes. It checks nothing."""
    if not rings:
        return np.empty(0, object)
    owners = np.arange(len(rings)).repeat(list(map(len, rings)))
    corners = np.fromiter(chain.from_iterable(rings), complex, len(owners)).view(float)
    polygons: NDArray[Any] = shapely.polygons(
        shapely.linearrings(corners.reshape(-1, 2), indices=owners)
    )
    return polygons


def solid_part(geometry: Any) -> Geometry:
    """Returns the result of a set operation without any lines and points that it has."""
    if isinstance(geometry, shapely.Polygon | shapely.MultiPolygon):
        return geometry
    return shapely.MultiPolygon(list(polygons_in(geometry)[0]))


def mended(geometry: Geometry) -> Geometry:
    """Returns a valid geometry as it is, and repairs one that touches or crosses itself.

    Buffering and simplifying leave such a one now and then.
    """
    # `is_valid` takes several times as long, since it changes Python's filters for warnings.
    if shapely.is_valid_reason(geometry) == "Valid Geometry":
        return geometry
    return shapely.make_valid(geometry, method="structure", keep_collapsed=False)


def moved(geometry: Any, offset: ArrayLike) -> Any:
    """Returns a geometry, or an array of them, shifted by an offset."""
    return shapely.transform(geometry, lambda points: points + np.asarray(offset))
