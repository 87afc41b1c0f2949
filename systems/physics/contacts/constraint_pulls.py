"""Works out which way each constraint pulled in the last step. pymunk tells only how hard.

What changed a body's momentum, beyond gravity, forces and contacts, came from its constraints.
That is three equations for each body, and the sizes settle what they leave open. Each constraint
has one unknown number for each way in which it can act: two for a pivot, and one for the others.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from ..space import center_of_mass, state_of

_MOST_BODIES = 120
"""Bodies that are further than this from the one in question are taken to be fixed."""
_ROUNDS = 8


class Pull(NamedTuple):
    """What a constraint does to its `b`. Its `a` gets the opposite."""

    on_a: Vec2
    on_b: Vec2
    """These two are the points in the world at which it acts."""
    force: Vec2
    torque: float


class _Model(NamedTuple):
    """The ways in which one constraint can act."""

    on_a: Vec2
    on_b: Vec2
    ways: list[tuple[float, float, float, float]]
    """For each unknown, this has the x, y and torque that it gives `b`, and the torque for `a`."""
    guess: list[float]
    """This is a first guess at the unknowns, as a vector of length 1 or 0."""
    is_guess_sure: bool = False


def constraints_on(body: pymunk.Body, space: pymunk.Space) -> list[pymunk.Constraint]:
    """Returns a body's constraints. `body.constraints` also has some that have been removed."""
    return [constraint for constraint in body.constraints if constraint in space.constraints]


def pulls_around(
    body: pymunk.Body, space: pymunk.Space, unexplained: Callable[[pymunk.Body], Floats]
) -> dict[pymunk.Constraint, Pull]:
    """Returns the pulls of a body's constraints, and of those that they lead to.

    `unexplained` gives a body's change of momentum and of angular momentum in the step, less what
    gravity and forces gave it.
    """
    bodies, constraints = _assembly_of(body, space)
    models = list(map(_model_of, constraints))
    sizes = np.array([abs(constraint.impulse) for constraint in constraints])
    if not (bodies and 1e-60 < sizes.sum() < 1e60):
        return {}
    owners = np.arange(len(models)).repeat([len(model.ways) for model in models])
    effects = _effects(bodies, constraints, models)
    from_contacts, leeway = np.array(list(map(_contact_impulses, bodies))).transpose(1, 0, 2)
    wanted = np.array(list(map(unexplained, bodies))) - from_contacts
    # A two-point contact may have given any torque up to its `leeway`, and a fixed moment any.
    noise = leeway**2 + (sizes.max() * 1e-5) ** 2
    cannot_turn = [math.isinf(member.moment) for member in bodies]
    noise[cannot_turn, 2] += 1e12 * sizes.max() ** 2
    unknowns = _solve(models, owners, sizes, effects, wanted.ravel(), noise.ravel())

    impulses = np.array([way for model in models for way in model.ways]) * unknowns[:, None]
    totals = np.add.reduceat(impulses, owners.searchsorted(range(len(models))))
    forces = (totals / space.current_time_step).tolist()
    return {
        constraint: Pull(model.on_a, model.on_b, Vec2(x, y), torque)
        for constraint, model, (x, y, torque, _) in zip(constraints, models, forces, strict=True)
    }


def _solve(
    models: list[_Model],
    owners: Ints,
    sizes: Floats,
    effects: Floats,
    wanted: Floats,
    noise: Floats,
) -> Floats:
    """Returns unknowns whose `effects` are near to `wanted`, and which have the known `sizes`.

    `owners` gives each unknown's constraint, and `noise` each equation's variance. It takes turns
    at a weighted least-squares correction, and at scaling each constraint back to its size.
    """
    is_sure = np.array([model.is_guess_sure for model in models])
    variances = np.where(is_sure, 0.0, sizes)[owners] ** 2
    weighted = effects * variances
    gain = np.linalg.solve(weighted @ effects.T + np.diag(noise), weighted).T

    def lengths(unknowns: Floats) -> Floats:
        return np.maximum(np.sqrt(np.bincount(owners, unknowns * unknowns)), 1e-300)

    unknowns = np.concatenate([model.guess for model in models]) * sizes[owners]
    for round_number in range(_ROUNDS):
        if round_number > 0:
            unknowns = unknowns * (sizes / lengths(unknowns))[owners]
        unknowns = unknowns + gain @ (wanted - effects @ unknowns)
    # One that the equations fix has its true size, even if a force that we cannot see has acted.
    freedom = np.bincount(owners, 1 - (gain * effects.T).sum(axis=1))
    scales = sizes / lengths(unknowns)
    return np.asarray(unknowns * np.where(freedom < 0.1, scales, np.minimum(scales, 1))[owners])


def _assembly_of(
    first: pymunk.Body, space: pymunk.Space
) -> tuple[list[pymunk.Body], list[pymunk.Constraint]]:
    """Returns the dynamic bodies that joints lead to, and their constraints, in a fixed order."""
    bodies = [first]
    constraints: dict[pymunk.Constraint, None] = {}
    for body in bodies:  # which grows meanwhile
        for constraint in sorted(constraints_on(body, space), key=_repeatable_order):
            constraints[constraint] = None
            for end in (constraint.a, constraint.b):
                is_new = end.body_type == pymunk.Body.DYNAMIC and end not in bodies
                if is_new and len(bodies) < _MOST_BODIES:
                    bodies.append(end)
    return [body for body in bodies if body.body_type == pymunk.Body.DYNAMIC], list(constraints)


def _repeatable_order(constraint: pymunk.Constraint) -> tuple[Any, ...]:
    return constraint.impulse, state_of(constraint.a), state_of(constraint.b)


def _model_of(constraint: Any) -> _Model:
    if not hasattr(constraint, "anchor_b"):  # so it only twists
        on_a, on_b = _turning_points(constraint)
        gear_ratio = getattr(constraint, "ratio", 1.0) or 1.0
        return _Model(on_a, on_b, [(0, 0, 1, -1 / gear_ratio)], [0.0])
    on_b = Vec2(*constraint.b.local_to_world(constraint.anchor_b))
    is_groove = isinstance(constraint, pymunk.GrooveJoint)
    on_a = on_b if is_groove else Vec2(*constraint.a.local_to_world(constraint.anchor_a))
    gap = (on_a - on_b).length
    toward_a = (on_a - on_b).normalized()
    if is_groove or isinstance(constraint, pymunk.PivotJoint):  # a load parts its ends a little
        return _Model(on_a, on_b, [(1, 0, 0, 0), (0, 1, 0, 0)], list(toward_a))
    along_itself = [(toward_a.x, toward_a.y, 0.0, 0.0)]
    if isinstance(constraint, pymunk.PinJoint):
        return _Model(on_a, on_b, along_itself, [math.copysign(1, gap - constraint.distance)])
    if isinstance(constraint, pymunk.SlideJoint):
        pulls = gap > (constraint.min + constraint.max) / 2 or not constraint.min
        is_sure = constraint.min < constraint.max
    else:  # a spring, whose impulse has a sign
        pulls = constraint.impulse < 0
        is_sure = True
    return _Model(on_a, on_b, along_itself, [1.0 if pulls else -1.0], is_sure)


def _turning_points(constraint: pymunk.Constraint) -> tuple[Vec2, Vec2]:
    """Returns where a motor or a limit acts: at its bodies' pivot, or else at their centres."""
    a, b = constraint.a, constraint.b
    pivots = (
        other
        for other in min(a.constraints, b.constraints, key=len)
        if isinstance(other, pymunk.PivotJoint) and {other.a, other.b} == {a, b}
    )
    points = sorted(Vec2(*pivot.a.local_to_world(pivot.anchor_a)) for pivot in pivots)
    return (points[0], points[0]) if points else (center_of_mass(a), center_of_mass(b))


def _effects(
    bodies: list[pymunk.Body], constraints: list[pymunk.Constraint], models: list[_Model]
) -> Floats:
    """Returns what each unknown, a column, does to each body's momentum and angular momentum."""
    places = {body: (3 * at, center_of_mass(body)) for at, body in enumerate(bodies)}
    effects = np.zeros((3 * len(bodies), sum(len(model.ways) for model in models)))
    column = 0
    for constraint, model in zip(constraints, models, strict=True):
        for x, y, torque_on_b, torque_on_a in model.ways:
            for body, point, sign, torque in (
                (constraint.a, model.on_a, -1, torque_on_a),
                (constraint.b, model.on_b, 1, torque_on_b),
            ):
                if body in places:
                    row, center = places[body]
                    turning = (point[0] - center[0]) * y - (point[1] - center[1]) * x
                    effects[row : row + 3, column] += sign * x, sign * y, sign * turning + torque
            column += 1
    return effects


def _contact_impulses(body: pymunk.Body) -> Floats:
    """Returns the x, y and torque that contacts gave a body, and how unsure each of those is."""
    center = center_of_mass(body)
    rows = [(0.0, 0.0, 0.0, 0.0)]

    def add(arbiter: pymunk.Arbiter) -> None:
        points = [Vec2(*point.point_a) for point in arbiter.contact_point_set.points]
        if points:
            impulse = Vec2(*arbiter.total_impulse)
            half_span = (points[-1] - points[0]) / 2
            turning = (points[0] + half_span - center).cross(impulse)
            rows.append((*impulse, turning, abs(half_span.cross(impulse))))

    body.each_arbiter(add)
    x, y, torque, leeway = np.sum(sorted(rows), axis=0).tolist()
    return np.array([(x, y, torque), (0, 0, leeway)])
