"""Gives back their last contacts to bodies that a host's handler removed as they hit something.

Games often remove a bullet in its collision handler. pymunk then forgets the contact at once, and
the bullet would do no damage.
"""

from typing import NamedTuple

import numpy as np
import pymunk

from ..space import Bodies, BodyStates, Contacts, state_of
from .step import Step


class _Touch(NamedTuple):
    """A place where a departed body overlaps one of ours."""

    closing_speed: float
    x: float
    y: float
    normal_x: float
    normal_y: float
    struck: pymunk.Body


class Departures:
    """The passes that notice which bodies left the Space in a step, and what they had hit."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._present: set[pymunk.Body] = set()

    def clear(self) -> None:
        """Forgets who was present."""
        self._present = set()

    def note_who_is_present(self, _: Step) -> None:
        """Lists the bodies before the step, if there is a handler that could remove one."""
        bodies = self._bodies
        self._present = set(bodies.space.bodies) if bodies.changer.has_handlers else set()

    def find_who_has_left(self, _: Step) -> None:
        """Puts in `Bodies.departed` the dynamic bodies that left during the step."""
        bodies = self._bodies
        bodies.departed = {}
        if self._present:
            for body in self._present.difference(bodies.space.bodies):
                if body.body_type == pymunk.Body.DYNAMIC and body.mass:
                    bodies.departed[body.id] = body

    def add_last_contacts(self, step: Step) -> None:
        """Adds, for each departed body, a contact with what it was closing on fastest."""
        bodies = self._bodies
        if not bodies.departed:
            return
        departed = sorted(bodies.departed.values(), key=state_of)
        found = (_last_contact(bodies, step.before, body) for body in departed)
        rows = [row for row in found if row]
        if rows:
            new_columns = map(np.array, zip(*rows, strict=True))
            both = zip(step.fast_contacts, new_columns, strict=True)
            step.fast_contacts = Contacts._make(map(np.concatenate, both))


def _last_contact(
    bodies: Bodies, before: BodyStates, body: pymunk.Body
) -> tuple[object, ...] | None:
    """Returns a row of `Contacts` for a departed body, or None if it was closing on nothing."""
    place = before.body_index.place_of(body)
    velocity = complex(*(body.velocity if place < 0 else before.states[place, 3:5]))
    touches = _touches(bodies, before, body, velocity)
    if not touches:
        return None
    hardest = max(touches, key=lambda touch: touch[:5])  # since bodies cannot be compared
    if hardest.closing_speed <= 0:
        return None
    normal = complex(hardest.normal_x, hardest.normal_y)
    received = ((velocity - complex(*body.velocity)) / normal).real * body.mass
    # The handler may have let it pass, so the impulse is at least one that would have stopped it.
    stopping = hardest.closing_speed / (1 / body.mass + 1 / hardest.struck.mass)
    impulse = max(received, stopping)
    point = complex(hardest.x, hardest.y)
    return (body.id, hardest.struck.id), True, -normal * impulse, normal, (point, point)


def _touches(
    bodies: Bodies, before: BodyStates, body: pymunk.Body, velocity: complex
) -> list[_Touch]:
    touches = []
    for shape in body.shapes:
        if shape.sensor:
            continue
        for other_shape, overlap in bodies.space.shape_query(shape):
            other = other_shape.body
            if other is None or other not in bodies.by_body:
                continue
            if other_shape.sensor or not overlap.points:
                continue
            is_dynamic = 0 < other.mass < np.inf
            if is_dynamic and before.body_index.place_of(other) < 0:
                continue  # the handler has spawned it
            normal = complex(*overlap.normal)
            if not normal:
                continue  # two shapes that coincide exactly have none
            point = overlap.points[0].point_b
            closing = (velocity - complex(*other.velocity_at_world_point(point))) / normal
            touches.append(_Touch(closing.real, point.x, point.y, normal.real, normal.imag, other))
    return touches
