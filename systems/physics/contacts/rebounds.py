"""Takes back what the solver did in a step, for a blow on something that then gave way.

The solver has stopped the striker as if nothing could break, and has passed the blow on to whatever
the target rests on. All those bodies go back toward their velocities from before the step, each by
the same share, which keeps their momentum. They regain no more energy than the step took.
"""

import math
from dataclasses import dataclass, field

import numpy as np
import pymunk

from ....psr.vector import Vec2
from ...geometry import Floats
from ..space import Bodies, BodyStates, state_of
from .impacts import Impact

_FELT = 0.03
"""A contact passed the blow on if it had this share of the blow's impulse."""


@dataclass(eq=False)
class Rebound:
    """Bodies that one step's blows drove into each other."""

    bodies: list[pymunk.Body] = field(default_factory=list)
    velocities: list[tuple[Floats, Floats]] = field(default_factory=list)
    """Each one's x, y and spin, before and after the step."""
    is_held: bool = False
    """Whether any of them pressed on something fixed."""
    frame: Vec2 = Vec2()
    """The velocity of a kinematic striker, against which energy is reckoned."""

    def undo(self, cost: float, fall: Vec2) -> None:
        """As far as leaves `cost` of the energy lost. `fall` is what gravity gave in the step."""
        if not self.bodies:
            return
        before, after = np.array(self.velocities).transpose(1, 0, 2) - (*self.frame, 0)
        before[:, :2] += (0, 0) if self.is_held else fall
        now = np.array([state_of(body)[3:] for body in self.bodies]) - (*self.frame, 0)
        inertia = np.array([(body.mass, body.mass, body.moment) for body in self.bodies])
        inertia[np.isinf(inertia)] = 0
        change, spare = before - after, (inertia * (before**2 - after**2)).sum() / 2 - cost
        a, b = (inertia * change**2).sum() / 2, (inertia * now * change).sum()
        if spare > 0 and a > 0:
            share = min((math.sqrt(b * b + 4 * a * spare) - b) / (2 * a), 1.0)
            for body, (x, y, spin) in zip(self.bodies, (change * share).tolist(), strict=True):
                body.velocity += x, y
                body.angular_velocity += spin

    def passed_on(self, impact: Impact, side: int) -> bool:
        """Whether one of an impact's bodies was backed by something that took most of the blow."""
        if (body := impact.bodies[side]) not in self.bodies:
            return False
        before, after = self.velocities[self.bodies.index(body)]
        return body.mass * math.hypot(*(after - before)[:2]) < impact.impulse.length / 2


class SolvedStep:
    """What is kept of a step in which something that can break was struck."""

    def __init__(self, bodies: Bodies, before: BodyStates, after: BodyStates, dt: float) -> None:
        self.fall = Vec2(*bodies.space.gravity) * dt
        self._bodies, self._before, self._after = bodies, before, after
        self._contacts = bodies.reader.contacts(bodies.space, None)

    def rebounds(self, impacts: list[Impact]) -> list[Rebound]:
        """One for each. Impacts whose bodies pressed on each other share theirs."""
        ids, _, impulses, *_ = self._contacts
        pressing: dict[int, list[int]] = {}
        for a, b in ids[
            np.abs(impulses) > _FELT * min(own.impulse.length for own in impacts)
        ].tolist():
            pressing.setdefault(a, []).append(b)
            pressing.setdefault(b, []).append(a)
        found: dict[pymunk.Body, Rebound] = {}
        rebounds = []
        for impact in impacts:
            known = [found[body] for body in impact.bodies if body in found]
            rebounds.append(known[0] if known else Rebound())
            for body in self._gather(impact, pressing, found, rebounds[-1]):
                rebounds[-1].bodies.append(body)
                rebounds[-1].velocities.append(self._velocities(body, impact))
        return rebounds

    def _gather(
        self,
        impact: Impact,
        pressing: dict[int, list[int]],
        found: dict[pymunk.Body, Rebound],
        rebound: Rebound,
    ) -> list[pymunk.Body]:
        space, waiting, new = self._bodies.space, list[pymunk.Body | None](impact.bodies), []
        for body in waiting:
            if body is None or body in found or body.space is not space:
                continue
            if body.body_type != pymunk.Body.DYNAMIC:
                rebound.is_held = True
                if body in impact.bodies:
                    x, y, _ = self._velocities(body, impact)[1].tolist()
                    rebound.frame = Vec2(x, y)
                continue
            found[body] = rebound
            new.append(body)
            waiting += map(self._bodies.with_id, pressing.get(body.id, ()))
            waiting += [
                end
                for own in body.constraints
                if own in space.constraints
                for end in (own.a, own.b)
            ]
        # Batches and sets come in no fixed order, and sums depend on it.
        return sorted(new, key=state_of)

    def _velocities(self, body: pymunk.Body, impact: Impact) -> tuple[Floats, Floats]:
        before, after = (_velocity_in(states, body) for states in (self._before, self._after))
        after = np.array(state_of(body)[3:]) if after is None else after
        if before is None:  # a host has added it since
            sign = (body is impact.bodies[1]) - (body is impact.bodies[0])
            before = after - (*(impact.impulse * (sign / body.mass) + self.fall), 0)
        return before, after


def _velocity_in(states: BodyStates, body: pymunk.Body) -> Floats | None:
    (place,) = states.body_index.places(np.array([body.id]))
    return None if place < 0 else states.states[place, 3:]
