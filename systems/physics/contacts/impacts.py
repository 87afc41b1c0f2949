"""Tells a blow from a load: by how fast two bodies closed, not by the impulse between them."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pymunk

from ....psr import Kind, Plain, Vec2
from ...geometry import Floats
from ..space import Bodies, BodyStates, Contacts, Points, Trait, state_of


class _Unsent(Kind):
    """A mirror puts in its own."""

    def encode(self, value: Any) -> Plain:
        return None


@dataclass(frozen=True)
class Impact:
    """Two bodies that met at speed in one physics step. It can be listened to, as an event."""

    entities: tuple[int | None, int | None]
    """None for a host's body. The first is never None."""
    bodies: Annotated[tuple[pymunk.Body, pymunk.Body], _Unsent()]
    point: Vec2
    normal: Vec2
    """From the first body toward the second."""
    speed: float
    """At which they closed."""
    impulse: Vec2
    """On the second body."""
    energy: float
    """Half of impulse times closing speed: what stopping each other cost them."""
    local_points: tuple[Vec2, Vec2]
    """`point` in each body's own frame, which a later substep does not change."""
    through: int | None = None
    """The entity that was really struck, if it passed the blow on; 0 for a host's body."""


def find_impacts(
    bodies: Bodies, contacts: Contacts, before: BodyStates, dt: float, gate: float
) -> list[Impact]:
    """In an order that is the same in every process, as the batch's own is not."""
    if not len(contacts.ids):
        return []
    ids, first, impulse, normal, points = contacts
    if not (first | (points[:, 0] != points[:, 1])).any():  # as a wheel's, which only rolls on
        return []
    facing = normal.conj()
    closing, own_gates = _closing(bodies, before, contacts, dt)
    speeds = (closing * facing[:, None]).real
    slow, fast = np.minimum(*speeds.T), np.maximum(*speeds.T)
    # A thing that topples keeps the contact of the corner that it turns on, and slams down its
    # other end. Any other old contact is a push, however fast a game drives it.
    slams = slow < fast / 3
    speed = (np.maximum(slow, 0) * first + fast) / 2
    pressed = -(impulse * facing).real
    is_hard = ((first | slams) & (speed >= gate)) | (first & (speed > own_gates + 1e-9))
    hard = np.flatnonzero(is_hard & (pressed > 0))
    if not len(hard):
        return []
    point = np.where(slams, np.where(speeds[:, 0] == fast, *points.T), points.sum(axis=1) / 2)
    by_pair: dict[tuple[pymunk.Body, pymunk.Body], list[tuple[float, ...]]] = {}
    table = np.column_stack([pressed * speed / 2 + 1j * speed, point, normal, -impulse])[hard].view(
        float
    )
    for (a_id, b_id), row in zip(ids[hard].tolist(), table.tolist(), strict=True):
        a, b = bodies.with_id(a_id), bodies.with_id(b_id)
        if a is None or b is None or min(_rank(bodies, a), _rank(bodies, b)) == np.inf:
            continue
        if _rank(bodies, b) < _rank(bodies, a):
            a, b, row = b, a, row[:4] + [-each for each in row[4:]]
        by_pair.setdefault((a, b), []).append(tuple(row))
    impacts = [_summed(bodies, pair, sorted(rows)) for pair, rows in by_pair.items()]
    return sorted(impacts, key=lambda hit: (hit.entities[0], hit.entities[1] or 0, hit.point))


def _rank(bodies: Bodies, body: pymunk.Body) -> float:
    return bodies.by_body[body].entity if body in bodies.by_body else np.inf


def _closing(
    bodies: Bodies, before: BodyStates, contacts: Contacts, dt: float
) -> tuple[Points, Floats]:
    """At both points of each contact: the first body's velocity less the second's, as they came.

    Also the lesser of the two bodies' own impact speeds.
    """
    places = before.body_index.places(contacts.ids).ravel()
    if not len(before.states):
        states, rows = np.zeros((len(places), 6)), places
    else:
        states, rows = before.states.take(places, axis=0), before.body_index.rows.take(places)
    centers = (
        bodies.traits.take(rows, axis=0)
        if len(bodies.traits)
        else np.zeros((len(rows), len(Trait)))
    )
    for at in np.flatnonzero((rows < 0) | (places < 0)).tolist():
        body = bodies.with_id(int(contacts.ids[at // 2, at % 2]))
        centers[at, :2] = (0, 0) if body is None else body.center_of_gravity
        centers[at, Trait.IMPACT_SPEED] = np.inf
        if places[at] < 0:
            states[at] = 0.0 if body is None else state_of(body)
        if places[at] < 0 and body is not None:  # a host added it since: undo the contact
            got = contacts.impulse[at // 2] * (-1 if at % 2 else 1) / body.mass
            states[at, 3:5] -= got.real, got.imag
    velocity = states[:, 3] + 1j * states[:, 4]
    middle = states.view(complex)[:, 0] + centers.view(complex)[:, 0] * np.exp(1j * states[:, 2])
    spin = 1j * states[:, 5]
    # A point p of a body moves at `drift + spin * p`.
    drift = velocity - spin * (middle + velocity * dt)
    closing: Points = (drift[::2] - drift[1::2])[:, None] + (spin[::2] - spin[1::2])[
        :, None
    ] * contacts.points
    return closing, centers[:, Trait.IMPACT_SPEED].reshape(-1, 2).min(axis=1)


def _summed(
    bodies: Bodies, pair: tuple[pymunk.Body, pymunk.Body], rows: list[tuple[float, ...]]
) -> Impact:
    energy = sum(row[0] for row in rows)
    _, speed, x, y, normal_x, normal_y, _, _ = rows[-1]
    impulse = Vec2(sum(row[6] for row in rows), sum(row[7] for row in rows))
    a, b = (bodies.by_body[body].entity if body in bodies.by_body else None for body in pair)
    local_a, local_b = (Vec2(*body.world_to_local((x, y))) for body in pair)
    normal = Vec2(normal_x, normal_y)
    return Impact((a, b), pair, Vec2(x, y), normal, speed, impulse, energy, (local_a, local_b))
