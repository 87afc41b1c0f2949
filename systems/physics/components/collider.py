"""The convex parts that a body collides with, and how its mass is spread."""

import functools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import shapely

from ....psr import Kind, Plain, Reading, SceneError, Vec2, fixed_fields, state
from ....psr.errors import expected
from ...geometry import Geometry, Polygons, capsule, circle, convex_parts, sides_of_circle
from ...images import Images, Sprite
from .shape import Shape

Part: TypeAlias = tuple[tuple[float, float], ...]
"""A part is a convex polygon in the entity's own frame."""

_ORIGIN = Vec2()


class _Parts(Kind):
    """The kind of `Collider.parts`: a list in plain data, and a dict's keys in the component."""

    immutable = False

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "a list of convex polygons"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the polygons as tuples. Raises `SceneError` for anything else."""
        try:
            parts = [tuple((float(x), float(y)) for x, y in part) for part in value]
        except (TypeError, ValueError):
            raise expected(self.describe(), value) from None
        is_in_range = all(abs(x) + abs(y) < 1e12 for part in parts for x, y in part)
        if not (is_in_range and all(len(part) > 2 for part in parts)):
            raise expected(self.describe(), value)
        return parts

    def decode(self, data: Plain) -> Any:
        """Returns the polygons as the keys of a dict, which keeps their order."""
        return {part if type(part) is tuple else tuple(map(tuple, part)): None for part in data}

    def encode(self, value: Any) -> Plain:
        """Returns the polygons as a list."""
        return list(value)


@fixed_fields
@dataclass
class Collider:
    """What a body collides with. It takes the place of the `shape` once traced or broken."""

    __shardkit_checked__ = True

    parts: Annotated[dict[Part, None], _Parts()] = state(
        {}, "The body is made of these convex polygons."
    )
    area: float = state(0.0, "This is the area of all of it.", unit="px²", min=0)
    center: Vec2 = state(Vec2(), "This is its centre of mass, in its own frame.", unit="px")
    gyration: float = state(
        100.0, "This is its moment of inertia for each unit of mass.", unit="px²", above=0
    )
    radius: float = state(
        0.0,
        "This is above 0 while it is a circle or a capsule, and has no parts.",
        unit="px",
        min=0,
    )
    stem: float = state(
        0.0, "This is half the length of a capsule's straight sides.", unit="px", min=0
    )

    def round_outline(self) -> Part:
        """Returns the corners of a fine polygon around its circle or capsule."""
        if self.stem:
            solid = capsule(2 * self.radius, 2 * (self.radius + self.stem))
        else:
            solid = circle(self.radius, 2 * sides_of_circle(self.radius))
        return tuple(shapely.orient_polygons(solid).exterior.coords[:-1])


@functools.lru_cache(maxsize=256)
def _shared_collider(outline: Geometry) -> Collider:
    """Returns a cached collider, which must not be changed."""
    measures = Polygons.from_geometries([outline]).measure()
    area, center, second_moment = (measure[0].tolist() for measure in measures)
    parts = dict.fromkeys(map(tuple, convex_parts(outline)))
    return Collider(parts, area, Vec2(*center), second_moment / area)


@functools.lru_cache(maxsize=256)
def _measure_box(width: float, height: float) -> tuple[Part, float, float]:
    """Returns a box's corners, area and gyration."""
    x, y = width / 2, height / 2
    return ((-x, -y), (x, -y), (x, y), (-x, y)), 4 * x * y, (x * x + y * y) / 3


def collider_of_outline(outline: Geometry) -> Collider:
    """Returns a new collider that cuts a shapely outline into convex parts."""
    shared = _shared_collider(outline)
    return Collider(dict(shared.parts), shared.area, shared.center, shared.gyration)


def collider_of_shape(shape: Shape) -> Collider:
    """Returns a new collider for a shape that is not traced."""
    if shape.holes or shape.polygon is not None:
        return collider_of_outline(shape.geometry())
    if shape.capsule is not None:
        solid = _shared_collider(shape.geometry())
        width, height = shape.capsule
        return Collider({}, solid.area, Vec2(), solid.gyration, width / 2, (height - width) / 2)
    if shape.box is not None:
        corners, area, gyration = _measure_box(*shape.box)
        return Collider({corners: None}, area, _ORIGIN, gyration)
    radius = shape.circle or 0.0
    return Collider({}, math.pi * radius**2, Vec2(), radius**2 / 2, radius)


def outline_of(
    shape: Shape | None, sprite: Sprite | None, images: Images, root: Path, y_up: bool
) -> Geometry | None:
    """Returns the shape's outline, or else that of the sprite's image, or else None.

    Raises `SceneError` if there is a shape to be traced, and no image.
    """
    if shape is not None and not shape.is_traced:
        return shape.geometry()
    if sprite is not None and sprite.image is not None:
        return images.outline(sprite, root, (shape or Shape()).tolerance, y_up)
    if shape is not None:
        raise SceneError("a shape needs a box, a circle or a polygon, or a sprite with an image")
    return None
