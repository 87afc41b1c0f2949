"""The steady forces that other bodies put on one, asleep or awake."""

from typing import Any, NamedTuple

import pymunk

from ....psr import Vec2
from ..space import center_of_mass


class Load(NamedTuple):
    point: Vec2
    force: Vec2
    torque: float
    source: Any
    """The body or constraint that it comes from. `Physics` puts a text for one of ours."""


def loads_on(body: pymunk.Body, space: pymunk.Space, none_is_new: bool) -> list[Load]:
    """In a repeatable order. Batches leave sleepers out, but a static body's own list keeps their
    contacts, with the impulses that they fell asleep with."""
    dt = space.current_time_step
    loads: list[Load] = []

    def add_contact(arbiter: pymunk.Arbiter) -> None:
        points = [touch.point_a for touch in arbiter.contact_point_set.points]
        if points and (none_is_new or not arbiter.is_first_contact):  # or it is a blow
            other = arbiter.bodies[1]
            force = Vec2(*arbiter.total_impulse) / dt
            loads.append(Load(_center_of_pressure(points, other, force), force, 0.0, other))

    if dt:
        body.each_arbiter(add_contact)
        constraints = [each for each in body.constraints if each in space.constraints]
        loads += filter(None, (_of_constraint(each, body, space) for each in constraints))
    return sorted(loads, key=lambda load: load[:3])


def _center_of_pressure(points: list[pymunk.Vec2d], other: pymunk.Body, force: Vec2) -> Vec2:
    """pymunk gives one impulse for two points; it acts as nearly under the other body as it can."""
    first, last = Vec2(*points[0]), Vec2(*points[-1])
    center = center_of_mass(other)
    across = (last - first).cross(force)
    share = (center - first).cross(force) / across if abs(across) > 1e-9 else 0.5
    return first + (last - first) * max(0.0, min(share, 1.0))


def _of_constraint(
    constraint: pymunk.Constraint, body: pymunk.Body, space: pymunk.Space
) -> Load | None:
    """pymunk tells only how hard a constraint pulls, so the way is worked out from its kind."""
    size = abs(constraint.impulse) / space.current_time_step
    other = constraint.b if constraint.a is body else constraint.a
    down, center = (
        Vec2(*space.gravity).normalized(),
        center_of_mass(other),
    )
    if not hasattr(constraint, "anchor_a"):
        shared = (c for c in other.constraints if c in space.constraints and body in (c.a, c.b))
        pivot = next((c for c in shared if isinstance(c, pymunk.PivotJoint)), None)
        if pivot is None:
            return None
        point = Vec2(*pivot.a.local_to_world(pivot.anchor_a))
        return Load(point, Vec2(), size if (center - point).cross(down) > 0 else -size, constraint)
    ends = [
        Vec2(*constraint.a.local_to_world(constraint.anchor_a)),
        Vec2(*constraint.b.local_to_world(constraint.anchor_b)),
    ]
    point, far = ends if constraint.a is body else ends[::-1]
    way = (far - point).normalized()
    if isinstance(constraint, pymunk.PivotJoint):
        way = down
    elif isinstance(constraint, pymunk.DampedSpring):
        way *= 1 if (far - point).length > constraint.rest_length else -1
    elif isinstance(constraint, pymunk.PinJoint) and way.dot(down) < -0.3:  # a strut, not a tie
        way = -way
    return Load(point, way * size, 0.0, constraint)
