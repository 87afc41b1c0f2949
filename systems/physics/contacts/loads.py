"""The forces that other bodies put on one, asleep or awake."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats
from ..space import BodyStates, center_of_mass, state_of
from .constraint_pulls import Pull, pulls_around


class Load(NamedTuple):
    point: Vec2
    force: Vec2
    torque: float
    source: Any
    """The body or constraint that it comes from. `Physics` puts a text for one of ours."""


class Press(NamedTuple):
    """A contact's force, which acts somewhere between its two points."""

    start: Vec2
    end: Vec2
    force: Vec2
    normal: Vec2
    is_new: bool
    other: pymunk.Body


class Forces(NamedTuple):
    """All that acted on a body in one step, but for what acts evenly on it, as gravity does."""

    presses: list[Press]
    joints: list[Load]
    pushes: list[Load]
    """The game's own."""
    turning: float
    """The torque of `presses` and `joints` together, about the centre of mass."""


def presses_on(body: pymunk.Body, space: pymunk.Space) -> list[Press]:
    """In a repeatable order. Batches leave sleepers out, but a body's own list keeps their
    contacts, with the impulses that they fell asleep with."""
    dt, presses = space.current_time_step, list[Press]()

    def add(arbiter: pymunk.Arbiter) -> None:
        points = arbiter.contact_point_set.points
        x, y = arbiter.total_impulse
        if points and abs(x) + abs(y) < 1e60:
            ends = Vec2(*points[0].point_a), Vec2(*points[-1].point_a)
            force, normal = Vec2(x / dt, y / dt), Vec2(*arbiter.normal)
            presses.append(Press(*ends, force, normal, arbiter.is_first_contact, arbiter.bodies[1]))

    if dt:
        body.each_arbiter(add)
    return sorted(presses, key=lambda press: press[:3])


def center_of_pressure(press: Press) -> Vec2:
    """pymunk gives one impulse for two points; it acts as nearly under the other body as it can."""
    first, last, force, _, _, other = press
    across = (last - first).cross(force)
    share = (center_of_mass(other) - first).cross(force) / across if abs(across) > 1e-9 else 0.5
    return first + (last - first) * max(0.0, min(share, 1.0))


class JointLoads:
    """Those of one step's constraints. Each jointed assembly is worked out once."""

    def __init__(
        self,
        space: pymunk.Space,
        states: tuple[BodyStates, BodyStates] | None,
        force_on: Callable[[pymunk.Body], Sequence[float]],
    ) -> None:
        """`states` are from before and after the step."""
        self._space, self._states, self._force_on = space, states, force_on
        self._pulls: dict[pymunk.Constraint, Pull] = {}

    def on(self, body: pymunk.Body) -> list[Load]:
        space, loads = self._space, list[Load]()
        own = [each for each in body.constraints if each in space.constraints and each.impulse]
        if space.current_time_step and not self._pulls.keys() >= set(own):
            self._pulls = pulls_around(body, space, self.unexplained) | self._pulls
        for constraint in filter(self._pulls.__contains__, own):
            on_a, on_b, force, torque = self._pulls[constraint]
            if constraint.a is body:
                ratio = getattr(constraint, "ratio", 1.0) or 1.0
                loads.append(Load(on_a, -force, -torque / ratio, constraint))
            else:
                loads.append(Load(on_b, force, torque, constraint))
        return sorted(loads, key=lambda load: load[:3])

    def unexplained(self, body: pymunk.Body) -> Floats:
        """Its gain in momentum and in angular momentum, less what gravity and forces gave it."""
        space, dt = self._space, self._space.current_time_step
        before = after = np.array(state_of(body)[3:]) * (not body.is_sleeping)
        if self._states and not body.is_sleeping:
            places = [own.body_index.places(np.array([body.id]))[0] for own in self._states]
            if min(places) >= 0:
                before, after = (
                    own.states[at, 3:] for own, at in zip(self._states, places, strict=True)
                )
        gain = after - before * space.damping**dt - (*space.gravity * dt, 0)
        moment = 0.0 if np.isinf(body.moment) else body.moment
        return np.asarray(
            gain * (body.mass, body.mass, moment) - np.multiply(self._force_on(body), dt)
        )
