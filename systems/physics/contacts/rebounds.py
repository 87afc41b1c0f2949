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
from ..space import Bodies, BodyStates, ContactBatch, state_of
from .constraint_pulls import constraints_on
from .impacts import Impact

_FELT_SHARE = 0.03
"""A contact passed the blow on if it had this share of the blow's impulse."""


@dataclass(eq=False)
class Rebound:
    """Bodies that one step's blows drove into each other."""

    bodies: list[pymunk.Body] = field(default_factory=list)
    velocities: list[tuple[Floats, Floats]] = field(default_factory=list)
    """This has each body's velocity and spin, before and after the step."""
    is_held: bool = False
    """This is true if any of the bodies pressed on something fixed."""
    frame: Vec2 = Vec2()
    """This is the velocity of a kinematic striker, against which energy is reckoned."""

    def undo(self, cost: float, fall: Vec2) -> None:
        """Undoes the step as far as still leaves `cost` of the energy lost.

        `fall` is the velocity that gravity gave in the step.
        """
        if not self.bodies:
            return
        before, after = np.array(self.velocities).transpose(1, 0, 2) - (*self.frame, 0)
        before[:, :2] += (0, 0) if self.is_held else fall
        now = np.array([state_of(body)[3:] for body in self.bodies]) - (*self.frame, 0)
        inertia = np.array([(body.mass, body.mass, body.moment) for body in self.bodies])
        inertia[np.isinf(inertia)] = 0
        change = before - after
        spare_energy = (inertia * (before**2 - after**2)).sum() / 2 - cost
        # A share s of the change gives them the energy a * s**2 + b * s.
        a = (inertia * change**2).sum() / 2
        b = (inertia * now * change).sum()
        if spare_energy > 0 and a > 0:
            share = min((math.sqrt(b * b + 4 * a * spare_energy) - b) / (2 * a), 1.0)
            for body, (x, y, spin) in zip(self.bodies, (change * share).tolist(), strict=True):
                body.velocity += x, y
                body.angular_velocity += spin

    def passed_on(self, impact: Impact, side: int) -> bool:
        """Returns whether one of an impact's bodies was backed by what took most of the blow."""
        body = impact.bodies[side]
        if body not in self.bodies:
            return False
        before, after = self.velocities[self.bodies.index(body)]
        return body.mass * math.hypot(*(after - before)[:2]) < impact.impulse.length / 2


class SolvedStep:
    """What is kept of a step in which something that can break was struck."""

    def __init__(
        self,
        bodies: Bodies,
        before: BodyStates,
        after: BodyStates,
        contacts: ContactBatch,
        dt: float,
    ) -> None:
        self.fall = Vec2(*bodies.space.gravity) * dt
        """This is the velocity that gravity gave in the step."""
        self._bodies = bodies
        self._before = before
        self._after = after
        self._contacts = contacts

    def rebounds(self, impacts: list[Impact]) -> list[Rebound]:
        """Returns a rebound for each impact. Those whose bodies pressed on each other share one."""
        least_impulse = _FELT_SHARE * min(impact.impulse.length for impact in impacts)
        contacts = self._contacts.contacts()
        is_felt = np.abs(contacts.impulse) > least_impulse
        pressed_ids: dict[int, list[int]] = {}
        for one, other in contacts.ids[is_felt].tolist():
            pressed_ids.setdefault(one, []).append(other)
            pressed_ids.setdefault(other, []).append(one)
        rebound_of: dict[pymunk.Body, Rebound] = {}
        rebounds = []
        for impact in impacts:
            known = [rebound_of[body] for body in impact.bodies if body in rebound_of]
            rebound = known[0] if known else Rebound()
            rebounds.append(rebound)
            self._gather(rebound, impact, pressed_ids, rebound_of)
        return rebounds

    def _gather(
        self,
        rebound: Rebound,
        impact: Impact,
        pressed_ids: dict[int, list[int]],
        rebound_of: dict[pymunk.Body, Rebound],
    ) -> None:
        """Adds to a rebound each dynamic body that contacts and joints lead to from an impact."""
        space = self._bodies.space
        waiting: list[pymunk.Body | None] = list(impact.bodies)
        found = []
        for body in waiting:  # which grows meanwhile
            if body is None or body in rebound_of or body.space is not space:
                continue
            if body.body_type != pymunk.Body.DYNAMIC:
                rebound.is_held = True
                if body in impact.bodies:
                    x, y, _ = self._velocities(body, impact)[1].tolist()
                    rebound.frame = Vec2(x, y)
                continue
            rebound_of[body] = rebound
            found.append(body)
            waiting += map(self._bodies.with_id, pressed_ids.get(body.id, ()))
            for constraint in constraints_on(body, space):
                waiting += constraint.a, constraint.b
        # Batches and sets come in no fixed order, and sums depend on it.
        for body in sorted(found, key=state_of):
            rebound.bodies.append(body)
            rebound.velocities.append(self._velocities(body, impact))

    def _velocities(self, body: pymunk.Body, impact: Impact) -> tuple[Floats, Floats]:
        """Returns a body's velocity and spin before the step, and after it."""
        before = _velocity_in(self._before, body)
        after = _velocity_in(self._after, body)
        if after is None:
            after = np.array(state_of(body)[3:])
        if before is None:  # a host has added it since, so go back by the impulse that it got
            sign = 1 if body is impact.bodies[1] else -1 if body is impact.bodies[0] else 0
            before = after - (*(impact.impulse * (sign / body.mass) + self.fall), 0)
        return before, after


def _velocity_in(states: BodyStates, body: pymunk.Body) -> Floats | None:
    place = states.body_index.place_of(body)
    return None if place < 0 else states.states[place, 3:]
