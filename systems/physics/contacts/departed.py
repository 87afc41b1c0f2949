"""The last contacts of bodies that a host removed as they hit. pymunk forgets those at once."""

import numpy as np
import pymunk

from ..space import Bodies, BodyStates, Contacts, state_of


def last_contacts(bodies: Bodies, before: BodyStates, contacts: Contacts) -> Contacts:
    """`contacts`, and for each of `bodies.departed` the one that it was closing on fastest."""
    ranked = sorted(bodies.departed.values(), key=state_of)
    rows = [row for body in ranked if (row := _hardest(bodies, before, body))]
    if not rows:
        return contacts
    new = map(np.array, zip(*rows, strict=True))
    return Contacts._make(map(np.concatenate, zip(contacts, new, strict=True)))


def _hardest(bodies: Bodies, before: BodyStates, body: pymunk.Body) -> tuple[object, ...] | None:
    """The impulse is at least one that would have stopped it, as a handler may have let it pass."""
    (place,) = before.body_index.places(np.array([body.id]))
    came = complex(*(body.velocity if place < 0 else before.states[place, 3:5]))
    found = []
    for shape in body.shapes:
        for other, touch in () if shape.sensor else bodies.space.shape_query(shape):
            if other.body in bodies.by_body and not other.sensor and touch.points and other.body:
                if (
                    before.body_index.places(np.array([other.body.id]))[0]
                    < 0
                    < other.body.mass
                    < np.inf
                ):
                    continue  # the handler has spawned it
                normal, point = complex(*touch.normal), touch.points[0].point_b
                if not normal:  # two shapes that coincide exactly have none
                    continue
                closing = (came - complex(*other.body.velocity_at_world_point(point))) / normal
                found.append((closing.real, *point, normal.real, normal.imag, other.body))
    if not found or (best := max(found, key=lambda own: own[:5]))[0] <= 0:
        return None
    closing_speed, x, y, across, down, struck = best
    normal = complex(across, down)
    got = ((came - complex(*body.velocity)) / normal).real * body.mass
    impulse = max(got, closing_speed / (1 / body.mass + 1 / struck.mass))
    return (body.id, struck.id), True, -normal * impulse, normal, (complex(x, y),) * 2
