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
_ELLIPSE_CORNERS = 32
_FLIP_SHIFT = 29
"""The top three of a gid's 32 bits are its flips."""


def flags_of(gid: Any) -> Any:
    """Returns the flips that a gid carries, as the flags that a `TileImage` takes."""
    return (gid >> _FLIP_SHIFT) & 0b111


def axis_order(flags: int) -> slice:
    """Returns the slice that swaps x and y if a tile is transposed, and else keeps them."""
    return slice(None, None, -1 if flags & TRANSPOSE else 1)


def outline(map_object: MapObject) -> Geometry | None:
    """Returns one valid polygon for an object, or None for one with no area, such as a point.

    The polygon is measured from the object's own origin, before the object is rotated.
    """
    form = map_object.form.tag
    points = map_object.points
    width, height = map_object.size
    if form == "polyline" and len(points) > 1:
        return _stroke(points)
    if form == "polygon" and len(points) > 2:
        return _filled(points)
    if form in ("point", "text") or min(width, height) < _SMALLEST:
        return None
    if form == "ellipse" or (form == "capsule" and width == height):
        turns = np.linspace(0, 2 * math.pi, _ELLIPSE_CORNERS, endpoint=False)
        unit_circle = np.column_stack([np.cos(turns), np.sin(turns)])
        return shapely.Polygon((unit_circle + 1) * map_object.size / 2)
    if form == "capsule":
        radius = min(width, height) / 2
        stem = shapely.LineString([(radius, radius), (width - radius, height - radius)])
        return stem.buffer(radius, quad_segs=8)
    return shapely.box(0, 0, width, height)


def _is_sound(figure: Geometry) -> bool:
    """Returns whether a figure is a single valid polygon with some area."""
    return bool(figure.geom_type == "Polygon" and figure.is_valid and figure.area > _SMALLEST**2)


def _stroke(points: list[Vec2]) -> Geometry | None:
    """Returns a thin polygon along a line, or None if the line has no length."""
    line = shapely.LineString(points)
    if line.length < _SMALLEST:
        return None
    stroke = shapely.buffer(line, _LINE_WIDTH / 2, cap_style="flat", join_style="mitre")
    return stroke if _is_sound(stroke) else line.buffer(_LINE_WIDTH / 2, quad_segs=2)


def _filled(points: list[Vec2]) -> Geometry | None:
    """Returns the polygon with these corners.

    If that crosses itself or has no area, a thin line along its edge holds its parts together.
    """
    polygon = shapely.Polygon(points)
    if _is_sound(polygon):
        return polygon
    edge = _stroke([*points, points[0]])
    if edge is None:
        return None
    inside = mended(polygon)
    if _is_sound(inside):
        return inside
    joined = shapely.union(inside, edge)
    return joined if _is_sound(joined) else joined.convex_hull


def collider_of(tile: Tile, tiled_map: Map) -> Geometry | None:
    """Returns what the collision editor gave a tile, measured from its middle, or None."""
    shapes = []
    for map_object in map(tiled_map.object, tile.colliders):
        shape = outline(map_object)
        if shape is not None:
            turned = affinity.rotate(shape, map_object.rotation, origin=(0, 0))
            shapes.append(mended(affinity.translate(turned, *map_object.position)))
        else:
            message = "a collision shape with no area is left out; draw it as a rectangle"
            tiled_map.warn(map_object.node.mark, message)
    return moved(shapely.union_all(shapes), -tile.picture.size / 2) if shapes else None


def as_placed(collider: Geometry, scale: Vec2, flags: int) -> Geometry:
    """Returns a tile's collider, scaled and then flipped."""
    signs = (-1 if flags & FLIP_X else 1, -1 if flags & FLIP_Y else 1)
    axes = axis_order(flags)
    return shapely.transform(collider, lambda xy: (xy * scale)[:, axes] * signs)
