"""What Tiled's objects and tiles cover, in its own pixels with y down."""

import math
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from ...psr import Vec2
from ...systems.geometry import Geometry, mended, moved
from ...systems.images.tile_image import FLIP_X, FLIP_Y, TRANSPOSE
from .reader import Map, MapObject, Tile

_LINE_WIDTH = 2.0
_SMALLEST = 0.01
"""What is narrower than this has no outline."""


def flags_of(gid: Any) -> Any:
    """As a `TileImage` takes them."""
    return gid >> 29 & 7


def outline(own: MapObject) -> Geometry | None:
    """One sound polygon, from the object's own origin, before it is turned. None for a point."""
    form, points, (width, height) = own.form.tag, own.points, own.size
    if form == "polyline" and len(points) > 1:
        return _stroke(points)
    if form == "polygon" and len(points) > 2:
        return _filled(points)
    if form in ("point", "text") or min(width, height) < _SMALLEST:
        return None
    if form == "ellipse" or (form == "capsule" and width == height):
        turns = np.linspace(0, 2 * math.pi, 32, endpoint=False)
        return shapely.Polygon((np.column_stack([np.cos(turns), np.sin(turns)]) + 1) * own.size / 2)
    if form == "capsule":
        radius = min(width, height) / 2
        stem = shapely.LineString([(radius, radius), (width - radius, height - radius)])
        return stem.buffer(radius, quad_segs=8)
    return shapely.box(0, 0, width, height)


def _is_sound(figure: Geometry) -> bool:
    return bool(figure.geom_type == "Polygon" and figure.is_valid and figure.area > _SMALLEST**2)


def _stroke(points: list[Vec2]) -> Geometry | None:
    if (line := shapely.LineString(points)).length < _SMALLEST:
        return None
    stroke = shapely.buffer(line, _LINE_WIDTH / 2, cap_style="flat", join_style="mitre")
    return stroke if _is_sound(stroke) else line.buffer(_LINE_WIDTH / 2, quad_segs=2)


def _filled(points: list[Vec2]) -> Geometry | None:
    """The line around one that crosses itself, or has no area, holds its parts together."""
    if _is_sound(polygon := shapely.Polygon(points)):
        return polygon
    if (edge := _stroke([*points, points[0]])) is None:
        return None
    if _is_sound(inside := mended(polygon)):
        return inside
    return joined if _is_sound(joined := shapely.union(inside, edge)) else joined.convex_hull


def collider_of(tile: Tile, holder: Map) -> Geometry | None:
    """What the collision editor gave it, from its middle."""
    shapes = []
    for own in map(holder.object, tile.colliders):
        if (shape := outline(own)) is not None:
            turned = affinity.rotate(shape, own.rotation, origin=(0, 0))
            shapes.append(mended(affinity.translate(turned, *own.position)))
        else:
            message = "a collision shape with no area is left out; draw it as a rectangle"
            holder.warn(own.node.mark, message)
    return moved(shapely.union_all(shapes), -tile.picture.size / 2) if shapes else None


def as_placed(collider: Geometry, scale: Vec2, flags: int) -> Geometry:
    """A tile's collider, scaled and then flipped."""
    signs = (-1 if flags & FLIP_X else 1, -1 if flags & FLIP_Y else 1)
    order = slice(None, None, -1 if flags & TRANSPOSE else 1)
    return shapely.transform(collider, lambda xy: (xy * scale)[:, order] * signs)
