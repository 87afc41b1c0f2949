"""Tells a blow from a load: by how fast two bodies closed, not by the impulse between them."""

from dataclasses import dataclass

import numpy as np
import pymunk

from ...psr import Vec2
from ..geometry import Floats, Ints
from .batches import Contacts
from .bodies import Bodies
from .census import Census, point_velocities, state_of


@dataclass(frozen=True)
class Impact:
    """Two bodies that met at speed in one physics step. It can be listened to, as an event."""

    entities: tuple[int | None, int | None]
    """None for a host's body. The first is never None."""
    bodies: tuple[pymunk.Body, pymunk.Body]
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
    bodies: Bodies, contacts: Contacts, before: tuple[Census, Floats], dt: float, gate: float
) -> list[Impact]:
    """In an order that is the same in every process, as the batch's own is not."""
    if not len(contacts.ids):
        return []
    ids, first, impulse, normal, points = contacts
    one, other = (
        _velocities(bodies, before, ids[:, side], points, impulse * sign, dt)
        for side, sign in ((0, 1), (1, -1))
    )
    speeds = ((one - other) * normal).sum(axis=2)
    slow, fast = speeds.min(axis=0), speeds.max(axis=0)
    # A thing that topples keeps the contact of the corner that it turns on, and slams down its
    # other end. Any other old contact is a push, however fast a game drives it.
    slams = slow < fast / 3
    speed = np.where(first, (np.maximum(slow, 0) + fast) / 2, fast / 2)
    point = np.where(
        slams[:, None], points[np.arange(len(ids)), speeds.argmax(axis=0)], points.mean(axis=1)
    )
    pressed = -(impulse * normal).sum(axis=1)
    hard = np.flatnonzero((first | slams) & (speed >= gate) & (pressed > 0))
    by_pair: dict[tuple[pymunk.Body, pymunk.Body], list[tuple[float, ...]]] = {}
    table = np.column_stack([pressed * speed / 2, speed, point, normal, -impulse])[hard]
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


def _velocities(
    bodies: Bodies, before: tuple[Census, Floats], ids: Ints, points: Floats, got: Floats, dt: float
) -> Floats:
    census, batch = before
    places = census.places(ids)
    known = places >= 0
    states, rows = np.zeros((len(ids), 6)), np.full(len(ids), -1)
    states[known], rows[known] = batch[places[known]], census.rows[places[known]]
    centers = bodies.traits[rows, :2] if len(bodies.traits) else np.zeros((len(ids), 2))
    for at in np.flatnonzero(rows < 0).tolist():
        if (body := bodies.with_id(int(ids[at]))) is not None:
            centers[at] = body.center_of_gravity
            if not known[at]:  # a host added it since: undo the contact to get what it came with
                states[at] = state_of(body)
                states[at, 3:5] -= got[at] / body.mass
    return np.stack([point_velocities(states, centers, points[:, end], dt) for end in (0, 1)])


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
