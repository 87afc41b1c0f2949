"""Tells a blow from a load: by how fast two bodies closed, not by the impulse between them."""

import cmath
import operator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pymunk

from ....psr import Kind, Plain, Vec2
from ..space import Bodies, BodyStates, Contacts, Points, Trait, center_of_mass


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


class _FastContact(NamedTuple):
    """A row of `Contacts` that closed fast enough to be looked at."""

    ids: list[int]
    is_new: bool
    impulse: complex
    normal: complex
    points: list[complex]
    speeds: list[float]
    """It closed at these speeds, at its two points."""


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
    closing = _closing_velocities(bodies, before, contacts, dt)
    # The real part of a vector times a conjugate normal is its length along that normal.
    speeds = (closing * contacts.normal.conj()[:, None]).real
    faster = np.maximum(speeds[:, 0], speeds[:, 1])
    rows = (faster >= min(least_speed, bodies.least_break_speed)).nonzero()[0]
    if not len(rows):
        return []
    columns = [column.take(rows, axis=0).tolist() for column in (*contacts, speeds)]
    by_pair: dict[tuple[pymunk.Body, pymunk.Body], list[_Blow]] = {}
    for contact in map(_FastContact, *columns):
        first, second = map(bodies.with_id, contact.ids)
        if first is None or second is None:
            continue
        break_speed = bodies.least_break_speed
        if break_speed < np.inf:  # which it is in few games
            break_speed = min(_break_speed(bodies, first), _break_speed(bodies, second))
        if blow := _blow_of(contact, least_speed, break_speed):
            _add_to_pair(by_pair, bodies, (first, second), blow)
    impacts = [_impact_of(bodies, pair, sorted(rows)) for pair, rows in by_pair.items()]
    impacts.sort(key=lambda impact: (impact.entities[0], impact.entities[1] or 0, impact.point))
    return impacts


def _break_speed(bodies: Bodies, body: pymunk.Body) -> float:
    """Returns the speed above which a new contact with a body is an impact, however low."""
    rigid = bodies.by_body.get(body)
    return np.inf if rigid is None else bodies.traits.item(rigid.row, Trait.IMPACT_SPEED)


def _blow_of(contact: _FastContact, least_speed: float, break_speed: float) -> _Blow | None:
    """Returns the blow that a contact is, or None if it is only a push."""
    _, is_new, impulse, normal, points, speeds = contact
    slower, faster = sorted(speeds)
    # A thing that topples keeps the contact of the corner that it turns on, and slams down its
    # other end. Any other old contact is a push, however fast a game drives it.
    slams = slower < faster / 3
    speed = (max(slower, 0) * is_new + faster) / 2
    is_hard = (is_new or slams) and speed >= least_speed
    breaks = is_new and speed > break_speed + 1e-9
    pressure = -(impulse * normal.conjugate()).real
    if not ((is_hard or breaks) and pressure > 0):
        return None
    point = points[speeds.index(faster)] if slams else (points[0] + points[1]) / 2
    energy = pressure * speed / 2
    vectors = point.real, point.imag, normal.real, normal.imag, -impulse.real, -impulse.imag
    return _Blow(energy, speed, *vectors)


def _closing_velocities(
    bodies: Bodies, before: BodyStates, contacts: Contacts, dt: float
) -> Points:
    """Returns the first body's velocity less the second's, at both points of each contact.

    Those are the velocities from before the step.
    """
    # These arrays have two entries for each contact, one for each body.
    places = before.body_index.places(contacts.ids).ravel()
    if len(before.states):
        centers = before.centers.take(places)
        velocities = before.velocities.take(places)
        spins = 1j * before.states[:, 5].take(places)
    else:
        centers, velocities, spins = np.zeros((3, len(places)), complex)
    for at in (before.body_index.rows_at(places) < 0).nonzero()[0].tolist():  # the host's
        contact, side = divmod(at, 2)
        body = bodies.with_id(int(contacts.ids[contact, side]))
        if body is not None and places[at] >= 0:
            angle = before.states.item(places[at], 2)
            centers[at] += complex(*body.center_of_gravity) * cmath.rect(1, angle)
        elif body is not None:  # it has been added since, so go back from its present state
            gain = contacts.impulse[contact] * (-1 if side else 1) / body.mass
            centers[at] = complex(*center_of_mass(body))
            velocities[at] = complex(*body.velocity) - gain
            spins[at] = 1j * body.angular_velocity
    # A point p of a body moves at `drift + spin * p`.
    drifts = velocities - spins * (centers + velocities * dt)
    relative_drifts = drifts[::2] - drifts[1::2]
    relative_spins = spins[::2] - spins[1::2]
    closing: Points = relative_drifts[:, None] + relative_spins[:, None] * contacts.points
    return closing


def _add_to_pair(
    by_pair: dict[tuple[pymunk.Body, pymunk.Body], list[_Blow]],
    bodies: Bodies,
    pair: tuple[pymunk.Body, pymunk.Body],
    blow: _Blow,
) -> None:
    """Files a blow under its bodies, with the lower entity first and a host's body last."""
    first, second = pair
    first_rank = _rank(bodies, first)
    second_rank = _rank(bodies, second)
    if first_rank == second_rank == np.inf:
        return  # both are the host's
    if second_rank < first_rank:
        first, second = second, first
        blow = _Blow(*blow[:4], *map(operator.neg, blow[4:]))  # the normal and the impulse
    by_pair.setdefault((first, second), []).append(blow)


def _rank(bodies: Bodies, body: pymunk.Body) -> float:
    return bodies.by_body[body].entity if body in bodies.by_body else np.inf


def _impact_of(bodies: Bodies, pair: tuple[pymunk.Body, pymunk.Body], blows: list[_Blow]) -> Impact:
    """Adds up the sorted blows between two bodies. The last, the hardest, says where they met."""
    hardest = blows[-1]
    point = Vec2(hardest.x, hardest.y)
    first, second = pair
    first_rigid = bodies.by_body.get(first)
    second_rigid = bodies.by_body.get(second)
    energy, *_, impulse_x, impulse_y = map(sum, zip(*blows, strict=True))
    return Impact(
        entities=(
            first_rigid.entity if first_rigid else None,
            second_rigid.entity if second_rigid else None,
        ),
        bodies=pair,
        point=point,
        normal=Vec2(hardest.normal_x, hardest.normal_y),
        speed=hardest.speed,
        impulse=Vec2(impulse_x, impulse_y),
        energy=energy,
        local_points=(Vec2(*first.world_to_local(point)), Vec2(*second.world_to_local(point))),
    )
