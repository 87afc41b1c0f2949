"""The forces that other bodies put on one, asleep or awake."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats
from ..space import BodyStates, center_of_mass, state_of
from .constraint_pulls import Pull, constraints_on, pulls_around


class Load(NamedTuple):
    """A force at a point in the world, and a torque, that act on a body."""

    point: Vec2
    force: Vec2
    torque: float
    source: Any
    """This is the body or constraint that it comes from. `loads_on` puts a text for one of ours."""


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
    """These are the forces that the game itself put on the body."""
    turning: float
    """This is the torque of `presses` and `joints` together, about the centre of mass."""


def presses_on(body: pymunk.Body, space: pymunk.Space) -> list[Press]:
    """Returns the forces of a body's contacts, in the same order in every run.

    Batches leave sleepers out, but a body's own list keeps the impulses that it fell asleep with.
    """
    dt = space.current_time_step
    presses: list[Press] = []

    def add(arbiter: pymunk.Arbiter) -> None:
        points = arbiter.contact_point_set.points
        x, y = arbiter.total_impulse
        if points and abs(x) + abs(y) < 1e60:  # and so has not overflowed
            start = Vec2(*points[0].point_a)
            end = Vec2(*points[-1].point_a)
            force = Vec2(x / dt, y / dt)
            normal = Vec2(*arbiter.normal)
            other = arbiter.bodies[1]
            presses.append(Press(start, end, force, normal, arbiter.is_first_contact, other))

    if dt:
        body.each_arbiter(add)
    return sorted(presses, key=lambda press: (press.start, press.end, press.force))


def center_of_pressure(press: Press) -> Vec2:
    """Returns where a press acts: as nearly under the other body's centre as its points allow."""
    start, end, force, _, _, other = press
    across = (end - start).cross(force)
    share = (center_of_mass(other) - start).cross(force) / across if abs(across) > 1e-9 else 0.5
    return start + (end - start) * max(0.0, min(share, 1.0))


class JointLoads:
    """Gives the loads of one step's constraints. Each jointed assembly is worked out once."""

    def __init__(
        self,
        space: pymunk.Space,
        states: tuple[BodyStates, BodyStates] | None,
        force_on: Callable[[pymunk.Body], Sequence[float]],
    ) -> None:
        """`states` are from before and after the step. `force_on` gives the game's own force."""
        self._space = space
        self._states = states
        self._force_on = force_on
        self._pulls: dict[pymunk.Constraint, Pull] = {}

    def on(self, body: pymunk.Body) -> list[Load]:
        """Returns the loads that a body's constraints put on it, in the same order in every run."""
        space = self._space
        pulling = [constraint for constraint in constraints_on(body, space) if constraint.impulse]
        if space.current_time_step and not self._pulls.keys() >= set(pulling):
            self._pulls = pulls_around(body, space, self.unexplained) | self._pulls
        loads = []
        for constraint in pulling:
            if constraint not in self._pulls:
                continue
            on_a, on_b, force, torque = self._pulls[constraint]
            if constraint.a is body:
                gear_ratio = getattr(constraint, "ratio", 1.0) or 1.0
                loads.append(Load(on_a, -force, -torque / gear_ratio, constraint))
            else:
                loads.append(Load(on_b, force, torque, constraint))
        return sorted(loads, key=lambda load: (load.point, load.force, load.torque))

    def unexplained(self, body: pymunk.Body) -> Floats:
        """Returns a body's gain in momentum and angular momentum, less gravity's and forces'."""
        space = self._space
        dt = space.current_time_step
        before, after = self._velocities(body)
        gain = after - before * space.damping**dt - (*space.gravity * dt, 0)
        moment = 0.0 if np.isinf(body.moment) else body.moment
        momentum = gain * (body.mass, body.mass, moment)
        return np.asarray(momentum - np.multiply(self._force_on(body), dt))

    def _velocities(self, body: pymunk.Body) -> tuple[Floats, Floats]:
        """Returns a body's velocity and spin before the step, and after it."""
        if self._states and not body.is_sleeping:
            before, after = self._states
            place_before = before.body_index.place_of(body)
            place_after = after.body_index.place_of(body)
            if place_before >= 0 and place_after >= 0:
                return before.states[place_before, 3:], after.states[place_after, 3:]
        now = np.array(state_of(body)[3:])
        if body.is_sleeping:
            now *= 0  # since a sleeper keeps its last velocity
        return now, now
