"""Tells a blow from a load: by how fast two bodies closed, not by the impulse between them."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Kind, Plain, Vec2
from ...geometry import Floats
from ..space import Bodies, BodyStates, Contacts, Points, Trait, state_of


class _Unsent(Kind):
    """The kind of a field that is not sent to mirrors, which put in their own value."""

    def encode(self, value: Any) -> Plain:
        """Returns None, whatever the value."""
        return None


@dataclass(frozen=True)
class Impact:
    """Two bodies that met at speed in one physics step. It can be listened to, as an event."""

    entities: tuple[int | None, int | None]
    """The second is None for a host's body. The first is never None."""
    bodies: Annotated[tuple[pymunk.Body, pymunk.Body], _Unsent()]
    point: Vec2
    normal: Vec2
    """This points from the first body toward the second."""
    speed: float
    """The bodies closed at this speed."""
    impulse: Vec2
    """This is the impulse on the second body."""
    energy: float
    """This is what stopping each other cost them: half of the impulse times the closing speed."""
    local_points: tuple[Vec2, Vec2]
    """This is `point` in each body's own frame, which a later substep does not change."""
    through: int | None = None
    """This is the entity that was really struck, if it passed the blow on. A host's body is 0."""


class _Blow(NamedTuple):
    """One hard contact. Two bodies may have several, if they have several shapes."""

    energy: float
    speed: float
    x: float
    y: float
    normal_x: float
    normal_y: float
    impulse_x: float
    impulse_y: float


def find_impacts(
    bodies: Bodies, contacts: Contacts, before: BodyStates, dt: float, least_speed: float
) -> list[Impact]:
    """Returns an impact for each pair of bodies that met hard, in the same order in every run."""
    if not len(contacts.ids):
        return []
    ids, is_new, impulse, normal, points = contacts
    has_two_points = points[:, 0] != points[:, 1]
    if not (is_new | has_two_points).any():  # as with a wheel, which only rolls on
        return []
    # The real part of a vector times a conjugate normal is its length along that normal.
    along_normal = normal.conj()
    closing, break_speeds = _closing_velocities(bodies, before, contacts, dt)
    speeds = (closing * along_normal[:, None]).real
    slower = np.minimum(*speeds.T)
    faster = np.maximum(*speeds.T)
    # A thing that topples keeps the contact of the corner that it turns on, and slams down its
    # other end. Any other old contact is a push, however fast a game drives it.
    slams = slower < faster / 3
    speed = (np.maximum(slower, 0) * is_new + faster) / 2
    pressure = -(impulse * along_normal).real
    is_hard = (is_new | slams) & (speed >= least_speed)
    is_hard |= is_new & (speed > break_speeds + 1e-9)
    hard = np.flatnonzero(is_hard & (pressure > 0))
    if not len(hard):
        return []
    faster_point = np.where(speeds[:, 0] == faster, *points.T)
    point = np.where(slams, faster_point, points.sum(axis=1) / 2)
    # Each complex column becomes two fields of a `_Blow`.
    columns = [pressure * speed / 2 + 1j * speed, point, normal, -impulse]
    blows = np.column_stack(columns)[hard].view(float)
    by_pair = _group_by_pair(bodies, ids[hard].tolist(), blows.tolist())
    impacts = [_impact_of(bodies, pair, sorted(rows)) for pair, rows in by_pair.items()]
    impacts.sort(key=lambda impact: (impact.entities[0], impact.entities[1] or 0, impact.point))
    return impacts


def _closing_velocities(
    bodies: Bodies, before: BodyStates, contacts: Contacts, dt: float
) -> tuple[Points, Floats]:
    """Returns the first body's velocity less the second's, at both points of each contact.

    Those are the velocities from before the step. It also returns the lesser of each two bodies'
    own impact speeds.
    """
    # These arrays have two rows for each contact, one for each body.
    places = before.body_index.places(contacts.ids).ravel()
    if len(before.states):
        states = before.states.take(places, axis=0)
        rows = before.body_index.rows.take(places)
    else:
        states = np.zeros((len(places), 6))
        rows = places
    if len(bodies.traits):
        traits = bodies.traits.take(rows, axis=0)
    else:
        traits = np.zeros((len(rows), len(Trait)))
    is_hosts = (rows < 0) | (places < 0)
    for at in np.flatnonzero(is_hosts).tolist():
        contact, side = divmod(at, 2)
        body = bodies.with_id(int(contacts.ids[contact, side]))
        traits[at, :2] = (0, 0) if body is None else body.center_of_gravity
        traits[at, Trait.IMPACT_SPEED] = np.inf
        if places[at] >= 0:
            continue
        if body is None:
            states[at] = 0.0
        else:  # the host has added it since, so go back from its present state
            states[at] = state_of(body)
            gain = contacts.impulse[contact] * (-1 if side else 1) / body.mass
            states[at, 3:5] -= gain.real, gain.imag
    velocity = states[:, 3] + 1j * states[:, 4]
    center = states.view(complex)[:, 0] + traits.view(complex)[:, 0] * np.exp(1j * states[:, 2])
    spin = 1j * states[:, 5]
    # A point p of a body moves at `drift + spin * p`.
    drift = velocity - spin * (center + velocity * dt)
    relative_drift = drift[::2] - drift[1::2]
    relative_spin = spin[::2] - spin[1::2]
    closing: Points = relative_drift[:, None] + relative_spin[:, None] * contacts.points
    return closing, traits[:, Trait.IMPACT_SPEED].reshape(-1, 2).min(axis=1)


def _group_by_pair(
    bodies: Bodies, ids: list[list[int]], rows: list[list[float]]
) -> dict[tuple[pymunk.Body, pymunk.Body], list[_Blow]]:
    """Groups blows by their bodies, with the lower entity first and a host's body last."""
    by_pair: dict[tuple[pymunk.Body, pymunk.Body], list[_Blow]] = {}
    for (first_id, second_id), row in zip(ids, rows, strict=True):
        first = bodies.with_id(first_id)
        second = bodies.with_id(second_id)
        if first is None or second is None:
            continue
        first_rank = _rank(bodies, first)
        second_rank = _rank(bodies, second)
        if first_rank == second_rank == np.inf:
            continue  # both are the host's
        if second_rank < first_rank:
            first, second = second, first
            row[4:] = [-number for number in row[4:]]  # the normal and the impulse
        by_pair.setdefault((first, second), []).append(_Blow._make(row))
    return by_pair


def _rank(bodies: Bodies, body: pymunk.Body) -> float:
    return bodies.by_body[body].entity if body in bodies.by_body else np.inf


def _impact_of(bodies: Bodies, pair: tuple[pymunk.Body, pymunk.Body], blows: list[_Blow]) -> Impact:
    """Adds up the sorted blows between two bodies. The last, the hardest, says where they met."""
    hardest = blows[-1]
    point = Vec2(hardest.x, hardest.y)
    a, b = (bodies.by_body[body].entity if body in bodies.by_body else None for body in pair)
    on_a, on_b = (Vec2(*body.world_to_local(point)) for body in pair)
    return Impact(
        entities=(a, b),
        bodies=pair,
        point=point,
        normal=Vec2(hardest.normal_x, hardest.normal_y),
        speed=hardest.speed,
        impulse=Vec2(sum(blow.impulse_x for blow in blows), sum(blow.impulse_y for blow in blows)),
        energy=sum(blow.energy for blow in blows),
        local_points=(on_a, on_b),
    )
