"""Finds what a body touches, and what it would touch if it were shifted. Vectors are complex."""

import math
from typing import NamedTuple

import pymunk

from ..space import ONE_WAY, Bodies, Rigid, core_of, shapes_touching

_STRIDE = 2.0
"""A body is lowered by this many pixels at a time, so that a contact's normal can be trusted."""
LEAST_RISE = 0.05
"""A surface whose normal points up by less than this is a wall, and holds nothing up."""


def dot(a: complex, b: complex) -> float:
    """Returns the dot product of two vectors."""
    return a.real * b.real + a.imag * b.imag


def pair(vector: complex) -> tuple[float, float]:
    """Returns a vector as pymunk takes it."""
    return vector.real, vector.imag


class Touch(NamedTuple):
    """One shape's contact with the body."""

    normal: complex
    """This points out of the shape, toward the body."""
    depth: float
    points: tuple[complex, ...]
    """These one or two points are on the shape's outline."""
    shape: pymunk.Shape
    body: pymunk.Body

    @property
    def is_fixed(self) -> bool:
        """Whether nothing can push the shape."""
        return self.body.body_type != pymunk.Body.DYNAMIC


def _touch_of(contact: pymunk.ContactPointSet, shape: pymunk.Shape) -> Touch:
    assert shape.body is not None
    depth = -min(point.distance for point in contact.points)
    points = tuple(complex(*point.point_b) for point in contact.points)
    return Touch(-complex(*contact.normal), depth, points, shape, shape.body)


def _in_order(touches: list[Touch]) -> list[Touch]:
    """Sorts touches by their values, since pymunk's order differs from run to run."""
    return sorted(touches, key=lambda touch: (*pair(touch.normal), *pair(touch.points[0])))


def touches_of(body: pymunk.Body) -> list[Touch]:
    """Returns the contacts that the last step solved for a body."""
    touches = []

    def note(arbiter: pymunk.Arbiter) -> None:
        touches.append(_touch_of(arbiter.contact_point_set, arbiter.shapes[1]))

    body.each_arbiter(note)
    return _in_order(touches)


class Feeler:
    """Tries one body at places near its own. It is good until anything moves."""

    def __init__(
        self, bodies: Bodies, rigid: Rigid, up: complex, pixel: float, felt: list[Touch] | None
    ) -> None:
        """`felt` has the body's contacts, if a step has just found them."""
        self._bodies = bodies
        self._rigid = rigid
        self._up = up
        self._pixel = pixel
        body = rigid.body
        joined = (joint for joint in body.constraints if not joint.collide_bodies)
        self._kin = {body, *(end for joint in joined for end in (joint.a, joint.b))}
        self._let_through: set[pymunk.Shape] = set()
        if felt is not None and bodies.changer.has_handlers:
            # An overlap that the step did not solve is one that a handler has waved through.
            overlapped = {touch.shape for touch in self.touches_at(0j)}
            self._let_through = overlapped - {touch.shape for touch in felt}

    def _is_solid(self, shape: pymunk.Shape) -> bool:
        return not (shape.sensor or shape.body in self._kin or shape in self._let_through)

    def touches_at(self, shift: complex) -> list[Touch]:
        """Returns the contacts that the body would have if it were shifted."""
        body = self._rigid.body
        shapes = self._rigid.shapes.values()
        start = body.position
        body.position = start + pair(shift)
        touches = [
            _touch_of(shape.shapes_collide(other), other)
            for shape in shapes
            for other in shapes_touching(self._bodies.space, shape)
            if self._is_solid(other)
        ]
        body.position = start
        for shape in shapes:
            shape.cache_bb()
        return _in_order(list(filter(self._is_no_way_through, touches)))

    def _is_no_way_through(self, touch: Touch) -> bool:
        if touch.shape.collision_type != ONE_WAY:
            return True
        rule = self._bodies.one_way
        is_on_top = rule.is_top(touch.normal) and touch.depth <= _STRIDE * self._pixel * 1.1
        return is_on_top and self._rigid.body not in rule.dropping

    def drops_from(self, start: complex, reach: float) -> list[tuple[float, Touch]]:
        """Returns how far down from a shift the body meets each thing under it, nearest first.

        It goes no farther than `reach`, and gives each drop that leaves the body just touching.
        """
        overlap = self._bodies.space.collision_slop * 0.9
        stride_count = math.ceil(reach / (_STRIDE * self._pixel))
        met: dict[pymunk.Shape, tuple[float, Touch]] = {}
        # A box that is barely over an edge finds its top only by a very shallow overlap.
        distances = [min(reach, 0.3 * self._pixel)]
        distances += (reach * (stride + 1) / stride_count for stride in range(stride_count))
        for distance in distances:
            for touch in self.touches_at(start - self._up * distance):
                rise = dot(touch.normal, self._up)
                if rise > LEAST_RISE and touch.shape not in met:
                    met[touch.shape] = distance - (touch.depth - overlap) / rise, touch
            if any(dot(touch.normal, self._up) > 0.99 for _, touch in met.values()):
                break  # Nothing under a level floor can matter.
        return sorted(met.values(), key=lambda drop: drop[0])

    def surface_under(self, top: complex, depth: float) -> tuple[complex, complex] | None:
        """Returns the point and the normal that a ray down first meets. Inside, the normal is 0."""
        shape_filter = next(iter(self._rigid.shapes.values())).filter
        bottom = top - self._up * depth
        hits = [
            (hit.alpha, *hit.normal)
            for hit in self._bodies.space.segment_query(pair(top), pair(bottom), 0, shape_filter)
            if self._is_solid(hit.shape) and (hit.alpha or hit.shape.collision_type != ONE_WAY)
        ]
        if not hits:
            return None
        share, x, y = min(hits)
        return top + (bottom - top) * share, complex(x, y) if share else 0j

    def extent(self) -> tuple[float, float]:
        """Returns the levels, along up, of the body's lowest point and of its highest."""
        body = self._rigid.body
        levels = [
            dot(complex(*body.local_to_world(corner)), self._up) + side * shape.radius
            for shape in self._rigid.shapes.values()
            for corner in core_of(shape)
            for side in (-1, 1)
        ]
        return min(levels), max(levels)
