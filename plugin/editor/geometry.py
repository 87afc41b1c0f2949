"""Where a level's entities are, as the editor needs to know it."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import shapely

from ..ecs import Transform
from ..engine import Engine
from ..psr import Point, Vec2
from ..systems.images import Sprite
from ..systems.physics import Body, Joint, Shape

Line = list[Vec2]
"""These points of the world are joined one after another."""


class Motion(NamedTuple):
    """A stretch along some axes and then a turn, both about a pivot, and then a shift."""

    shift: Vec2 = Vec2()
    pivot: Vec2 = Vec2()
    angle: float = 0.0
    stretch: Vec2 = Vec2(1, 1)
    axes: float = 0.0
    """The first axis of the stretch has this angle."""

    def of(self, point: Point) -> Vec2:
        """Returns where a point of the world goes."""
        along_axes = (Vec2(point[0], point[1]) - self.pivot).rotated(-self.axes)
        moved = stretched(along_axes, self.stretch).rotated(self.axes + self.angle)
        return self.pivot + self.shift + moved

    def stretch_at(self, angle: float) -> Vec2:
        """Returns about how much the two axes of a frame with some angle are stretched."""
        ways = (Vec2(1, 0).rotated(angle - self.axes + quarter) for quarter in (0, 90))
        return Vec2(*(stretched(way, self.stretch).length for way in ways))


def stretched(point: Point, stretch: Vec2) -> Vec2:
    """Returns a point with each coordinate multiplied."""
    return Vec2(point[0] * stretch.x, point[1] * stretch.y)


class Frame(NamedTuple):
    """A box around some things, which is turned as they are."""

    middle: Vec2
    half: Vec2
    angle: float

    @classmethod
    def around(cls, engine: Engine, entities: list[int]) -> Self | None:
        """Returns the frame of some entities and their children, or None if they have no size."""
        points = np.array([point for each in entities for point in _points_of(engine, each)])
        if not len(points):
            return None
        angle = frame_of(engine, entities[0]).world_angle if len(entities) == 1 else 0.0
        turned = points @ (1, 1j) * np.exp(-1j * np.radians(angle))
        low = Vec2(float(turned.real.min()), float(turned.imag.min()))
        high = Vec2(float(turned.real.max()), float(turned.imag.max()))
        return cls(((low + high) / 2).rotated(angle), (high - low) / 2, angle)

    def point(self, place: Point) -> Vec2:
        """Returns a point of the world by its place in the frame, whose sides are at -1 and 1."""
        return self.middle + stretched(place, self.half).rotated(self.angle)

    @property
    def outline(self) -> Line:
        """These are its corners, with the first again at the end."""
        return [self.point(place) for place in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]


def frame_of(engine: Engine, entity: int | None) -> Transform:
    """Returns the transform that an entity's own points are relative to, or that of the world."""
    holders = [] if entity is None else engine.search(entity, Transform, where="up")
    return engine.component(holders[0], Transform) if holders else Transform()


def outline_of(engine: Engine, entity: int) -> Line:
    """Returns the closed outline of an entity without its children. It is empty if it has none."""
    shape = engine.try_component(entity, Shape)
    frame = frame_of(engine, entity)
    if shape is not None and not shape.is_traced:
        corners = shapely.get_coordinates(shapely.get_exterior_ring(shape.geometry()))
        return [frame.to_world(corner) for corner in corners.tolist()]
    if engine.has(entity, Body):
        parts = engine.physics.core.parts_in(entity, engine.bounds(entity) or (0, 0, 0, 0))
        hull = shapely.multipoints([corner for part in parts for corner in part]).convex_hull
        return [frame.to_world(corner) for corner in shapely.get_coordinates(hull).tolist()]
    if engine.has(entity, Sprite) and (box := engine.bounds(entity)):
        left, top, right, bottom = box
        corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        return [Vec2(*corner) for corner in corners]
    return []


def _points_of(engine: Engine, entity: int) -> Iterator[Vec2]:
    for member in engine.search(entity):
        yield from outline_of(engine, member)


def ends_of(engine: Engine, joint: Joint) -> Line:
    """Returns where a joint's two ends are, or nothing while it holds nothing."""
    holders = (frame_of(engine, end) for end in (joint.a, joint.b))
    anchors = joint.anchors or ()
    return [holder.to_world(anchor) for holder, anchor in zip(holders, anchors, strict=False)]


def is_bare_joint(engine: Engine, entity: int) -> bool:
    """Returns whether an entity is a joint between others, with no body of its own."""
    return engine.has(entity, Joint) and not engine.has(entity, Body)
