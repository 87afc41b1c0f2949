"""A host's constraints on a body that splits. pymunk cannot move one, so it is made again."""

from collections.abc import Callable, Collection
from typing import Any

import pymunk

from ....psr import Vec2
from .host_extras import Extras, attributes_of

_ARGUMENTS: dict[type, tuple[str, ...]] = {
    pymunk.PinJoint: ("anchor_a", "anchor_b"),
    pymunk.PivotJoint: ("anchor_a", "anchor_b"),
    pymunk.SlideJoint: ("anchor_a", "anchor_b", "min", "max"),
    pymunk.GrooveJoint: ("groove_a", "groove_b", "anchor_b"),
    pymunk.DampedSpring: ("anchor_a", "anchor_b", "rest_length", "stiffness", "damping"),
    pymunk.DampedRotarySpring: ("rest_angle", "stiffness", "damping"),
    pymunk.RotaryLimitJoint: ("min", "max"),
    pymunk.RatchetJoint: ("phase", "ratchet"),
    pymunk.GearJoint: ("phase", "ratio"),
    pymunk.SimpleMotor: ("rate",),
}
"""These are the properties that each class takes as arguments, after its two bodies."""
_ANGLES: dict[type, dict[str, int]] = {
    pymunk.DampedRotarySpring: {"rest_angle": -1},
    pymunk.RotaryLimitJoint: {"min": 1, "max": 1},
    pymunk.RatchetJoint: {"phase": 1, "angle": 1},
    pymunk.GearJoint: {"phase": 1},
}
"""These properties are angles between the bodies. Each has the sign with which it counts."""
_SETTINGS = (
    "max_force",
    "max_bias",
    "error_bias",
    "collide_bodies",
    "pre_solve",
    "post_solve",
    "force_func",
    "torque_func",
    "distance",
    "angle",
)
"""These properties are copied, where a constraint has them."""


def _points_on(constraint: pymunk.Constraint, body: pymunk.Body) -> list[str]:
    """Returns the names of a constraint's properties that are points on one of its bodies."""
    names = ("anchor_a", "groove_a", "groove_b") if constraint.a is body else ("anchor_b",)
    return [name for name in names if hasattr(constraint, name)]


def new_holders(
    body: pymunk.Body,
    space: pymunk.Space,
    our_constraints: Collection[pymunk.Constraint],
    holder_at: Callable[[Vec2], pymunk.Body | None],
    heir: pymunk.Body,
) -> list[tuple[pymunk.Constraint, pymunk.Body | None]]:
    """Returns each constraint of the host's that is to leave `body`, and its new body if any.

    `holder_at` takes a point in the body's frame. A motor or a limit has no point. It goes with the
    pivot between the same two bodies, or else to `heir`.
    """
    constraints = [
        constraint
        for constraint in body.constraints
        if constraint in space.constraints and constraint not in our_constraints
    ]
    # Those that have points come first.
    constraints.sort(key=lambda constraint: not _points_on(constraint, body))
    holder_by_pair: dict[frozenset[pymunk.Body], pymunk.Body | None] = {}
    leaving = []
    for constraint in constraints:
        pair = frozenset((constraint.a, constraint.b))
        points = [getattr(constraint, name) for name in _points_on(constraint, body)]
        if points:
            holder = holder_at(sum(points, Vec2()) / len(points))
            holder_by_pair.setdefault(pair, holder)
        else:
            holder = holder_by_pair.get(pair, heir)
        if holder is not body:
            leaving.append((constraint, holder))
    return leaving


def remake_on(
    holder: pymunk.Body, old: pymunk.Constraint, body: pymunk.Body
) -> pymunk.Constraint | None:
    """Returns a copy of a constraint with `holder` in place of `body`, or None if it cannot act."""
    a, b = (holder if end is body else end for end in (old.a, old.b))
    if a is b or pymunk.Body.DYNAMIC not in (a.body_type, b.body_type):
        return None
    cls = next(base for base in type(old).__mro__ if base in _ARGUMENTS)
    values: dict[str, Any] = {name: getattr(old, name) for name in _ARGUMENTS[cls]}
    for name in _points_on(old, body):
        values[name] = holder.world_to_local(body.local_to_world(values[name]))
    new: pymunk.Constraint = cls(a, b, *values.values())
    for name in _SETTINGS:
        if getattr(old, name, None) is not None:
            setattr(new, name, getattr(old, name))
    # The holder may lie at another angle, as when two things are fused.
    factor = getattr(old, "ratio", 1) if old.b is body else -1
    turn = (holder.angle - body.angle) * factor
    for name, sign in _ANGLES.get(cls, {}).items():
        setattr(new, name, getattr(new, name) + sign * turn)
    Extras(type(old), attributes_of(old), {}).put_on([new])
    return new
