"""The convex parts that a body collides with, and how its mass is spread."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import shapely

from ....psr import Kind, Plain, Reading, SceneError, Vec2, fixed_fields, state
from ....psr.errors import expected
from ...geometry import Geometry, Polygons, capsule, circle, convex_parts
from ...images import Images, Sprite
from .shape import Shape

Part: TypeAlias = tuple[tuple[float, float], ...]
"""A convex polygon in the entity's own frame."""

_MIDDLE = Vec2()


class _Parts(Kind):
    immutable = False

    def describe(self) -> str:
        return "a list of convex polygons"

    def read(self, value: Any, reading: Reading) -> Plain:
        try:
            parts = [tuple((float(x), float(y)) for x, y in part) for part in value]
        except (TypeError, ValueError):
            parts = [()]
        is_near = all(abs(x) + abs(y) < 1e12 for part in parts for x, y in part)
        if not (is_near and all(len(part) > 2 for part in parts)):
            raise expected(self.describe(), value)
        return parts

    def decode(self, data: Plain) -> Any:
        return {part if type(part) is tuple else tuple(map(tuple, part)): None for part in data}

    def encode(self, value: Any) -> Plain:
        return list(value)


@fixed_fields
@dataclass
class Collider:
    """Takes the place of the `shape` once a thing has been traced or broken."""

    __shardkit_checked__ = True

    parts: Annotated[dict[Part, None], _Parts()] = state({}, "Convex polygons.")
    area: float = state(0.0, unit="px²", min=0)
    center: Vec2 = state(Vec2(), "Of mass.", unit="px")
    gyration: float = state(100.0, "The moment of inertia of a unit of mass.", unit="px²", above=0)
    radius: float = state(0.0, "Above 0 while it is a circle, and has no parts.", unit="px", min=0)
    stem: float = state(
        0.0, "Half the straight length of a capsule of that radius.", unit="px", min=0
    )

    def round_outline(self) -> Part:
        """The corners of a fine polygon around its circle or capsule."""
        solid = (
            capsule(2 * self.radius, 2 * (self.radius + self.stem))
            if self.stem
            else circle(self.radius, 64)
        )
        return tuple(shapely.orient_polygons(solid).exterior.coords[:-1])


@functools.lru_cache(maxsize=256)
def _of_outline(outline: Geometry) -> Collider:
    area, center, second = (
        each[0].tolist() for each in Polygons.from_geometries([outline]).measure()
    )
    parts = dict.fromkeys(map(tuple, convex_parts(outline)))
    return Collider(parts, area, Vec2(*center), second / area)


@functools.lru_cache(maxsize=256)
def _of_box(width: float, height: float) -> tuple[Part, float, float]:
    x, y = width / 2, height / 2
    return ((-x, -y), (x, -y), (x, y), (-x, y)), 4 * x * y, (x * x + y * y) / 3


def collider_of_outline(outline: Geometry) -> Collider:
    shared = _of_outline(outline)
    return Collider(dict(shared.parts), shared.area, shared.center, shared.gyration)


def collider_of_shape(shape: Shape) -> Collider:
    if shape.holes or shape.polygon is not None:
        return collider_of_outline(shape.geometry())
    if shape.capsule is not None:
        solid, (width, height) = _of_outline(shape.geometry()), shape.capsule
        return Collider({}, solid.area, Vec2(), solid.gyration, width / 2, (height - width) / 2)
    if shape.box is not None:
        corners, area, gyration = _of_box(*shape.box)
        return Collider({corners: None}, area, _MIDDLE, gyration)
    radius = shape.circle or 0.0
    return Collider({}, math.pi * radius**2, Vec2(), radius**2 / 2, radius)


def outline_of(
    shape: Shape | None, sprite: Sprite | None, images: Images, root: Path, y_up: bool
) -> Geometry | None:
    """The shape's, or else the image's. None if there is neither."""
    if shape is not None and not shape.is_traced:
        return shape.geometry()
    if sprite is not None and sprite.image is not None:
        return images.outline(sprite, root, (shape or Shape()).tolerance, y_up)
    if shape is not None:
        raise SceneError("a shape needs a box, a circle or a polygon, or a sprite with an image")
    return None
