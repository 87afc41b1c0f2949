"""The forces that other bodies put on one, asleep or awake."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats
from ..space import BodyStates, Press, center_of_mass, state_of
from .constraint_pulls import Pull, constraints_on, pulls_around


class Load(NamedTuple):
    """A force at a point in the world, and a torque, that act on a body."""

    point: Vec2
    force: Vec2
    torque: float
    source: Any
    """This is the body or constraint that it comes from. `loads_on` puts a text for one of ours."""


class Forces(NamedTuple):
    """All that acted on a body in one step, but for what acts evenly on it, as gravity does."""

    presses: list[Press]
    joints: list[Load]
    pushes: list[Load]
    """These are the forces that the game itself put on the body."""
    turning: float
    """This is the torque of `presses` and `joints` together, about the centre of mass."""


def load_of(press: Press) -> Load:
    """Returns a press as a load, as nearly under the other body's centre as its points allow."""
    start, end, force = (Vec2(vector.real, vector.imag) for vector in press[:3])
    across = (end - start).cross(force)
    center = center_of_mass(press.other)
    share = (center - start).cross(force) / across if abs(across) > 1e-9 else 0.5
    return Load(start + (end - start) * max(0.0, min(share, 1.0)), force, 0.0, press.other)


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
        before, after = (velocities.tolist() for velocities in self._velocities(body))
        damping = space.damping**dt
        inertias = body.mass, body.mass, 0.0 if math.isinf(body.moment) else body.moment
        rows = zip(
            before, after, (*space.gravity, 0.0), inertias, self._force_on(body), strict=True
        )
        return np.array(
            [
                (new - old * damping - gravity * dt) * inertia - force * dt
                for old, new, gravity, inertia, force in rows
            ]
        )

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
