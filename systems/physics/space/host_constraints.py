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
_ANGLES: dict[type, dict[str, int]] = {
    pymunk.DampedRotarySpring: {"rest_angle": -1},
    pymunk.RotaryLimitJoint: {"min": 1, "max": 1},
    pymunk.RatchetJoint: {"phase": 1, "angle": 1},
    pymunk.GearJoint: {"phase": 1},
}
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


def _points_on(constraint: pymunk.Constraint, body: pymunk.Body) -> list[str]:
    names = ("anchor_a", "groove_a", "groove_b") if constraint.a is body else ("anchor_b",)
    return [name for name in names if hasattr(constraint, name)]


def holders(
    body: pymunk.Body,
    space: pymunk.Space,
    ours: Collection[pymunk.Constraint],
    holder_at: Callable[[Vec2], pymunk.Body | None],
    heir: pymunk.Body,
) -> list[tuple[pymunk.Constraint, pymunk.Body | None]]:
    """Each that is to leave `body`, and where to, if anywhere. `holder_at` takes a local point."""
    theirs = [each for each in body.constraints if each in space.constraints and each not in ours]
    by_partner: dict[frozenset[pymunk.Body], pymunk.Body | None] = {}
    leaving = []
    # A motor or a limit has no point, and goes with the pivot between the same two bodies.
    for old in sorted(theirs, key=lambda each: not _points_on(each, body)):
        pair, points = frozenset((old.a, old.b)), [getattr(old, n) for n in _points_on(old, body)]
        holder = by_partner.get(pair, heir)
        if points:
            holder = holder_at(sum(points, Vec2()) / len(points))
            by_partner.setdefault(pair, holder)
        if holder is not body:
            leaving.append((old, holder))
    return leaving


def remade(
    old: pymunk.Constraint, body: pymunk.Body, holder: pymunk.Body
) -> pymunk.Constraint | None:
    a, b = (holder if end is body else end for end in (old.a, old.b))
    if a is b or pymunk.Body.DYNAMIC not in (a.body_type, b.body_type):
        return None
    cls = next(each for each in type(old).__mro__ if each in _ARGUMENTS)
    values: dict[str, Any] = {name: getattr(old, name) for name in _ARGUMENTS[cls]}
    for name in _points_on(old, body):
        values[name] = holder.world_to_local(body.local_to_world(values[name]))
    new: pymunk.Constraint = cls(a, b, *values.values())
    for name in _SETTINGS:
        if getattr(old, name, None) is not None:
            setattr(new, name, getattr(old, name))
    # The holder may lie at another angle, as when two things are fused.
    turn = (holder.angle - body.angle) * (getattr(old, "ratio", 1) if old.b is body else -1)
    for name, sign in _ANGLES.get(cls, {}).items():
        setattr(new, name, getattr(new, name) + sign * turn)
    Extras(type(old), attributes_of(old), {}).put_on([new])
    return new
