"""The `shape` component, which is an entity's outline."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

from ....ecs import LARGEST, Live
from ....psr import Converted, Point, Vec2, converted_param, param
from ... import geometry
from ...geometry import Geometry

OUTLINES = ("box", "circle", "capsule", "polygon")
SMALLEST = 1e-4
"""This is the least width or radius. Below it, moments of inertia lose their precision."""


@dataclass
class Shape(Live):
    """An outline: one of `box`, `circle`, `capsule` and `polygon`, or else that of the sprite."""

    box: Converted[Vec2 | None, Point] = converted_param(
        None, "It is a centred box of this width and height.", unit="px", min=SMALLEST, max=LARGEST
    )
    circle: float | None = param(
        None, "It is a circle of this radius.", unit="px", min=SMALLEST, max=LARGEST
    )
    capsule: Converted[Vec2 | None, Point] = converted_param(
        None,
        "It is an upright capsule of this width and height.",
        unit="px",
        min=SMALLEST,
        max=LARGEST,
    )
    polygon: Converted[tuple[Vec2, ...] | None, Collection[Point]] = converted_param(
        None, "It has these corners, in either winding. It may be concave.", unit="px"
    )
    holes: Converted[tuple[tuple[Vec2, ...], ...], Collection[Collection[Point]]] = converted_param(
        (), "These polygons are cut out of it.", unit="px"
    )
    tolerance: float = param(
        1.0, "An image is traced to within this many of its pixels.", min=0, max=100
    )

    def __post_init__(self) -> None:
        given = [name for name in OUTLINES if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"{given[1]} and {given[0]} exclude each other: give one")
        if self.capsule is not None and self.capsule[0] > self.capsule[1]:
            raise ValueError("capsule is [width, height], and stands upright: it cannot be wider")
        if self.holes and not given:
            raise ValueError("holes need a box, a circle or a polygon to be in")
        if self.polygon is not None or self.capsule is not None or self.holes:
            self.geometry()  # which refuses a bad polygon

    @property
    def is_traced(self) -> bool:
        """Whether it has no outline of its own, and so takes its sprite's."""
        return self.polygon is None and not (self.box or self.circle or self.capsule)

    def geometry(self) -> Geometry:
        """Returns a shapely polygon in the entity's own frame. It is not for a traced shape."""
        holes = tuple(tuple(map(tuple, hole)) for hole in self.holes)
        polygon = None if self.polygon is None else tuple(map(tuple, self.polygon))
        if self.capsule is not None:
            polygon = tuple(geometry.capsule(*self.capsule).exterior.coords[:-1])
        box = None if self.box is None else tuple(self.box)
        return _cached_geometry(box, self.circle, polygon, holes)


_Points = tuple[tuple[float, ...], ...]


@functools.lru_cache(maxsize=256)
def _cached_geometry(
    box: tuple[float, ...] | None,
    circle: float | None,
    polygon: _Points | None,
    holes: tuple[_Points, ...],
) -> Geometry:
    if polygon is not None:
        return geometry.polygon(polygon, holes)
    solid = geometry.box(*box) if box else geometry.smooth_circle(circle or 0)
    return geometry.polygon(solid.exterior.coords, holes) if holes else solid
