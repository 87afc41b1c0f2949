"""Which way each constraint pulled in the last step. pymunk tells only how hard.

What changed a body's momentum, beyond gravity, forces and contacts, came from its constraints.
That is three equations for each body, and the sizes settle what they leave open.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats
from ..space import center_of_mass, state_of

_MOST_BODIES = 120
"""Those that are further from the one in question are taken to be fixed."""
_ROUNDS = 8


class Pull(NamedTuple):
    """What a constraint does to its `b`. Its `a` gets the opposite."""

    on_a: Vec2
    on_b: Vec2
    force: Vec2
    torque: float


class _Unknown(NamedTuple):
    on_a: Vec2
    on_b: Vec2
    ways: list[tuple[float, float, float, float]]
    """For each unknown number: the x, y and torque that it gives `b`, and the torque for `a`."""
    guess: list[float]
    """Of length 1, or 0."""
    is_sure: bool = False


def pulls_around(
    body: pymunk.Body, space: pymunk.Space, unexplained: Callable[[pymunk.Body], Floats]
) -> dict[pymunk.Constraint, Pull]:
    """Of the body's constraints, and of those that they lead to.

    `unexplained` gives a body's change of momentum and of angular momentum in the step, less what
    gravity and forces gave it.
    """
    bodies, constraints = _jointed_to(body, space)
    unknowns = list(map(_unknown, constraints))
    sizes = np.array([abs(each.impulse) for each in constraints])
    if not (bodies and 1e-60 < sizes.sum() < 1e60):
        return {}
    owners = np.arange(len(unknowns)).repeat([len(own.ways) for own in unknowns])
    effects = _effects(bodies, constraints, unknowns)
    contacts, leeway = np.array([_contacts_of(each) for each in bodies]).transpose(1, 0, 2)
    wanted = np.array([unexplained(each) for each in bodies]) - contacts
    is_open = np.array([not own.is_sure for own in unknowns])
    # A two-point contact may have given any torque up to its `leeway`, and a fixed moment any.
    spread, noise = (sizes * is_open)[owners] ** 2, leeway**2 + (sizes.max() * 1e-5) ** 2
    noise[:, 2] += [1e12 * sizes.max() ** 2 * math.isinf(each.moment) for each in bodies]
    weighted = effects * spread
    gain = np.linalg.solve(weighted @ effects.T + np.diag(noise.ravel()), weighted).T

    def lengths(values: Floats) -> Floats:
        return np.maximum(np.sqrt(np.bincount(owners, values * values)), 1e-300)

    values = np.concatenate([own.guess for own in unknowns]) * sizes[owners]
    for round_ in range(_ROUNDS):
        if round_:
            values = values * (sizes / lengths(values))[owners]
        values = values + gain @ (wanted.ravel() - effects @ values)
    # One that the equations fix has its true size, even if a force that we cannot see has acted.
    freedom = np.bincount(owners, 1 - (gain * effects.T).sum(axis=1))
    shares = sizes / lengths(values)
    values *= np.where(freedom < 0.1, shares, np.minimum(shares, 1))[owners]
    ways = np.array([way for own in unknowns for way in own.ways]) * values[:, None]
    totals = np.add.reduceat(ways, owners.searchsorted(range(len(unknowns))))
    rows = zip(constraints, unknowns, (totals / space.current_time_step).tolist(), strict=True)
    return {each: Pull(*own[:2], Vec2(x, y), torque) for each, own, (x, y, torque, _) in rows}


def _jointed_to(
    first: pymunk.Body, space: pymunk.Space
) -> tuple[list[pymunk.Body], list[pymunk.Constraint]]:
    """The dynamic bodies, and all their constraints, in an order that every process shares."""
    found, constraints = [first], dict[pymunk.Constraint, None]()
    for body in found:
        own = in_order(each for each in body.constraints if each in space.constraints)
        constraints.update(dict.fromkeys(own))
        for end in (end for each in own for end in (each.a, each.b)):
            is_new = end.body_type == pymunk.Body.DYNAMIC and end not in found
            if is_new and len(found) < _MOST_BODIES:
                found.append(end)
    return [each for each in found if each.body_type == pymunk.Body.DYNAMIC], list(constraints)


def in_order(constraints: Iterable[pymunk.Constraint]) -> list[pymunk.Constraint]:
    return sorted(constraints, key=lambda own: (own.impulse, state_of(own.a), state_of(own.b)))


def _unknown(constraint: Any) -> _Unknown:
    a, b = constraint.a, constraint.b
    if not hasattr(constraint, "anchor_b"):
        on_a, on_b = _turning_points(constraint)
        ratio = getattr(constraint, "ratio", 1.0) or 1.0
        return _Unknown(on_a, on_b, [(0, 0, 1, -1 / ratio)], [0.0])
    on_b = Vec2(*b.local_to_world(constraint.anchor_b))
    is_groove = isinstance(constraint, pymunk.GrooveJoint)
    on_a = on_b if is_groove else Vec2(*a.local_to_world(constraint.anchor_a))
    gap, back = (on_a - on_b).length, (on_a - on_b).normalized()
    if is_groove or isinstance(constraint, pymunk.PivotJoint):  # a load parts its ends a little
        return _Unknown(on_a, on_b, [(1, 0, 0, 0), (0, 1, 0, 0)], list(back))
    if isinstance(constraint, pymunk.PinJoint):
        return _Unknown(on_a, on_b, [(*back, 0, 0)], [math.copysign(1, gap - constraint.distance)])
    if isinstance(constraint, pymunk.SlideJoint):
        pulls = gap > (constraint.min + constraint.max) / 2 or not constraint.min
        is_sure = constraint.min < constraint.max
    else:
        pulls, is_sure = constraint.impulse < 0, True
    return _Unknown(on_a, on_b, [(*back, 0, 0)], [1.0 if pulls else -1.0], is_sure)


def _turning_points(constraint: pymunk.Constraint) -> tuple[Vec2, Vec2]:
    """A motor or a limit acts at the pivot between the same bodies, or else at their middles."""
    a, b = constraint.a, constraint.b
    fewer = min(a.constraints, b.constraints, key=len)
    pivots = (
        own for own in fewer if isinstance(own, pymunk.PivotJoint) and {own.a, own.b} == {a, b}
    )
    points = sorted(Vec2(*own.a.local_to_world(own.anchor_a)) for own in pivots)
    return (points[0], points[0]) if points else (center_of_mass(a), center_of_mass(b))


def _effects(
    bodies: list[pymunk.Body], constraints: list[pymunk.Constraint], unknowns: list[_Unknown]
) -> Floats:
    """What each unknown number does to each body's momentum and angular momentum."""
    places = {body: (3 * at, center_of_mass(body)) for at, body in enumerate(bodies)}
    effects, column = np.zeros((3 * len(bodies), sum(len(own.ways) for own in unknowns))), 0
    for constraint, own in zip(constraints, unknowns, strict=True):
        for x, y, on_b, on_a in own.ways:
            ends = (constraint.a, own.on_a, -1, on_a), (constraint.b, own.on_b, 1, on_b)
            for body, point, sign, torque in ends:
                if body in places:
                    row, center = places[body]
                    turning = (point[0] - center[0]) * y - (point[1] - center[1]) * x
                    effects[row : row + 3, column] += sign * x, sign * y, sign * turning + torque
            column += 1
    return effects


def _contacts_of(body: pymunk.Body) -> Floats:
    """What they gave it, and how unsure each of those three numbers is."""
    center, rows = center_of_mass(body), [(0.0, 0.0, 0.0, 0.0)]

    def add(arbiter: pymunk.Arbiter) -> None:
        if points := [Vec2(*own.point_a) for own in arbiter.contact_point_set.points]:
            impulse, half = Vec2(*arbiter.total_impulse), (points[-1] - points[0]) / 2
            turning = (points[0] + half - center).cross(impulse)
            rows.append((*impulse, turning, abs(half.cross(impulse))))

    body.each_arbiter(add)
    x, y, torque, leeway = np.sum(sorted(rows), axis=0).tolist()
    return np.array([(x, y, torque), (0, 0, leeway)])
