"""Carries out `settings.wrap`: what leaves the bounds comes in on the other side.

It runs once a tick, after the steps. Bodies that are jointed together wrap as one *assembly*, since
a joint across the world would fling them.
"""

from collections.abc import Iterator

import numpy as np
import pymunk

from ....ecs import App
from ...geometry import Floats, Ints
from ..space import Bodies, Mover, Trait, centers_of, nudge

_ANGULAR_CONSTRAINTS = (
    pymunk.DampedRotarySpring,
    pymunk.GearJoint,
    pymunk.RatchetJoint,
    pymunk.RotaryLimitJoint,
    pymunk.SimpleMotor,
)


def wrap_around(app: App, bodies: Bodies) -> None:
    """Moves each assembly of jointed bodies, or each lone body, once all of it is out of sight."""
    bodies.pull_all()
    bounds = np.reshape(app.settings.bounds or (), (2, 2))
    is_dynamic = bodies.traits[:, Trait.MOVER] >= Mover.HOST
    rows = np.flatnonzero(is_dynamic & (bodies.poses.entity[: len(is_dynamic)] > 0))
    has_left = _shifts(*_extents(bodies, rows), bounds).any(axis=1)
    seen: set[pymunk.Body] = set()
    for row in rows[has_left].tolist():
        rigid = bodies.by_row.get(row)
        if rigid is None or rigid.body in seen:
            continue
        assembly = _assembly_of(app, bodies, rigid.body)
        seen.update(assembly)
        if not any(_is_held_in_place(app, bodies, body) for body in assembly):
            _wrap(bodies, assembly, bounds)


def _extents(bodies: Bodies, rows: Ints) -> tuple[Floats, Floats]:
    """Returns about the least and the greatest x and y of each body."""
    traits = bodies.traits[rows]
    middles = centers_of(bodies.poses.world[rows], traits).view(float).reshape(-1, 2)
    margins = traits[:, Trait.REACH, None] / 2
    return middles - margins, middles + margins


def _shifts(low: Floats, high: Floats, bounds: Floats) -> Floats:
    """Returns the move that brings each box back. It is zero while any of the box is in bounds."""
    span = bounds[1] - bounds[0] + high - low
    return np.asarray(-np.floor((high - bounds[0]) / span) * span)


def _assembly_of(app: App, bodies: Bodies, start: pymunk.Body) -> list[pymunk.Body]:
    """Finds all the bodies that cannot be moved apart from this one. It ends at what is fixed."""
    assembly = [start]
    found = {start}
    for body in assembly:  # which grows meanwhile
        if _is_held_in_place(app, bodies, body):
            continue
        for other in _attached_to(app, bodies, body):
            if other not in found:
                found.add(other)
                assembly.append(other)
    return assembly


def _attached_to(app: App, bodies: Bodies, body: pymunk.Body) -> Iterator[pymunk.Body]:
    """Yields the bodies that a joint ties to this one, and those that it carries or rides on."""
    for constraint in body.constraints:
        if bodies.changer.has(constraint) and _holds_a_distance(constraint):
            yield constraint.b if constraint.a is body else constraint.a
    if carrier := _carrier_of(app, bodies, body):
        yield carrier
    elif rigid := bodies.by_body.get(body):
        yield from _carried_by(app, bodies, rigid.entity)


def _holds_a_distance(constraint: pymunk.Constraint) -> bool:
    """Returns whether a constraint keeps its bodies near each other.

    A motor does not. Nor does a joint with no bias, which top-down games use for friction.
    """
    if isinstance(constraint, pymunk.DampedSpring):
        return constraint.stiffness != 0
    return constraint.max_bias > 0 and not isinstance(constraint, _ANGULAR_CONSTRAINTS)


def _carried_by(app: App, bodies: Bodies, entity: int) -> Iterator[pymunk.Body]:
    """Finds the static bodies below an entity. A child with any other body moves by itself."""
    for child in app.children(entity):
        rigid = bodies.by_entity.get(child)
        if rigid is None or rigid.body.body_type == pymunk.Body.STATIC:
            if rigid is not None:
                yield rigid.body
            yield from _carried_by(app, bodies, child)


def _carrier_of(app: App, bodies: Bodies, body: pymunk.Body) -> pymunk.Body | None:
    """For a static body, finds the nearest one above it that is not static."""
    if body.body_type != pymunk.Body.STATIC or body not in bodies.by_body:
        return None
    entity = app.parent(bodies.by_body[body].entity)
    while entity is not None:
        rigid = bodies.by_entity.get(entity)
        if rigid is not None and rigid.body.body_type != pymunk.Body.STATIC:
            return rigid.body
        entity = app.parent(entity)
    return None


def _is_held_in_place(app: App, bodies: Bodies, body: pymunk.Body) -> bool:
    """Returns whether a body is fixed, or moved by the game. What is tied to it never wraps."""
    return body.body_type != pymunk.Body.DYNAMIC and _carrier_of(app, bodies, body) is None


def _wrap(bodies: Bodies, assembly: list[pymunk.Body], bounds: Floats) -> None:
    """Moves an assembly to the other side, if all of it has left the bounds."""
    poses = bodies.poses
    poses.carry_children()
    rigids = [bodies.by_body[body] for body in assembly if body in bodies.by_body]
    rigids.sort(key=lambda rigid: rigid.entity)
    low, high = _extents(bodies, np.array([rigid.row for rigid in rigids]))
    shift = _shifts(low.min(axis=0), high.max(axis=0), bounds)
    if not shift.any():
        return
    before = poses.world[:, :2].copy()
    # `Poses.place` would also take along the children that move by themselves.
    for rigid in rigids:
        poses.world[rigid.row, :2] += shift
        bodies.put(rigid.row)
    for body in assembly:
        if body not in bodies.by_body:
            nudge(body, (shift[0], shift[1]))
    poses.revision += 1
    poses.carry_children()
    has_jumped = (poses.world[:, :2] != before).any(axis=1)
    poses.previous[has_jumped] = poses.world[has_jumped, :3]  # so that none is drawn on the way
