"""An area of the world, from any of the forms in which a game may give one."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
import pygame
import shapely

from ....ecs import LARGEST
from ....psr import Kind, Plain, Reading, SceneError, Vec2, record_of
from ....psr.containers import is_sequence
from ....psr.errors import expected
from ...fracture import Area
from ...geometry import Geometry, GeometryError, checked, mended, polygons_in, trace
from ...images import Pixels, corner_of, is_rect, pixels_of, solid_mask

AreaLike: TypeAlias = Any
"""An area is a list of points, a Rect, `(mask_or_surface, topleft)`, or a mapping as in YAML."""

MOST_CORNERS = 10_000
_TOLERANCE = 0.7
"""A traced outline may stray by this many pixels."""
_FORMS = "a list of points, a Rect, (mask_or_surface, topleft), or {circle: 30, at: [x, y]}"


def read_area(given: AreaLike, pixel: float, y_up: bool) -> Geometry:
    """Returns an area as a geometry, or raises `SceneError`. A mask's pixels are `pixel` wide."""
    try:
        area = _geometry(given, pixel, y_up)
    except GeometryError as error:
        raise SceneError(f"area: {error}") from None
    except SceneError as error:
        raise SceneError(*error.within("area")) from None
    if not area.area > (pixel / 1e4) ** 2:
        raise SceneError("area: it is empty")
    return _within_limits(area)


def _geometry(given: Any, pixel: float, y_up: bool) -> Geometry:
    if isinstance(given, Mapping | Area):
        return record_of(Area).parse(given).geometry()
    if is_rect(given):
        return shapely.box(given.left, given.top, given.right, given.bottom)
    if not is_sequence(given):
        raise expected(_FORMS, given)
    if len(given) == 2 and isinstance(given[0], pygame.Mask | pygame.Surface | Pixels):
        corner = record_of(Area).fields["at"].kind.parse(corner_of(given[1]))
        return _placed(pixels_of(given[0]), corner, pixel, y_up)
    return _polygon(given)


def _placed(pixels: Pixels, corner: Vec2, pixel: float, y_up: bool) -> Geometry:
    half = np.divide(pixels.rgba.shape[1::-1], 2)
    scale = pixel, -pixel if y_up else pixel
    return shapely.transform(_traced(pixels), lambda points: (points + half) * scale + corner)


@functools.lru_cache(maxsize=8)  # a brush is used again and again
def _traced(pixels: Pixels) -> Geometry:
    return trace(solid_mask(pixels.rgba), _TOLERANCE)


def _polygon(given: Any) -> Geometry:
    """Returns the area within some points. An outline that crosses itself gives all it encloses."""
    if len(given) > MOST_CORNERS:
        raise SceneError(f"it has {len(given):,} corners; the limit is {MOST_CORNERS:,}")
    try:
        points = np.array([tuple(point) for point in given], float)
    except (TypeError, ValueError):
        raise expected(_FORMS, given) from None
    if points.ndim != 2 or points.shape[1] != 2 or len(points) < 3:
        raise SceneError("a polygon needs three or more points, each [x, y]")
    if not (np.abs(points) <= LARGEST).all():
        raise SceneError(f"its coordinates must be finite, and at most {LARGEST:g}")
    area = shapely.polygons(points)
    if area.is_valid:
        return area
    sides = shapely.linestrings(np.stack([points, np.roll(points, 1, axis=0)], axis=1))
    tree = shapely.STRtree(sides)
    crossings = 0
    for start in range(0, len(sides), 5):  # a scribble may cross itself millions of times
        crossings += tree.query(sides[start : start + 5], "crosses").shape[1] // 2
        if crossings > MOST_CORNERS:
            raise SceneError(f"it crosses itself more than {MOST_CORNERS:,} times")
    return shapely.union_all(polygons_in(mended(area))[0])


def _within_limits(area: Geometry) -> Geometry:
    corners = int(shapely.get_num_coordinates(area)) - 1
    if corners > MOST_CORNERS:
        raise SceneError(f"area: it has {corners:,} corners; the limit is {MOST_CORNERS:,}")
    if not max(map(abs, area.bounds)) <= LARGEST:
        raise SceneError(f"area: its coordinates must be at most {LARGEST:g}")
    return area


class _ReadArea(Kind):
    """The kind of a field that holds what `read_area` gave. It is saved as well-known binary."""

    def describe(self) -> str:
        """Returns what a message calls such a value."""
        return "an area"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a geometry as it is, or else reads a saved one."""
        if isinstance(value, shapely.Geometry):
            return value
        try:
            return _within_limits(checked(shapely.from_wkb(value)))
        except (shapely.errors.GEOSException, GeometryError, TypeError):
            raise expected(self.describe(), value) from None

    def decode(self, data: Plain) -> Any:
        """Returns the geometry that saved data stands for."""
        return shapely.from_wkb(data) if isinstance(data, str) else data

    def encode(self, value: Any) -> Plain:
        """Returns a geometry as hexadecimal text."""
        return shapely.to_wkb(value, hex=True, byte_order=1)


ReadArea = Annotated[Geometry, _ReadArea()]
