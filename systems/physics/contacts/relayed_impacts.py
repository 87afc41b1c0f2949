"""A blow on something wedged goes on into what holds it, as a hammer's does through a nail."""

from typing import NamedTuple

import pymunk

from ....psr import Vec2
from ..space import Bodies, is_debris_body
from .impacts import Impact

_MOST_FOLLOWED = 8
"""Of a step's impacts, only this many of the strongest are followed."""
_MOST_HOPS = 4
_HEAVIEST_NAIL = 4
"""A body that is more times heavier than the striker absorbs the blow."""
_LEAST_SHARE = 0.3
"""A contact with less than this share of the blow's impulse has not passed it on."""
_SLIGHT_SHARE = 0.05
"""A pair of shapes with less than this share of the blow's impulse is not looked at."""
_ENERGY_KEPT = 0.8


class _Contact(NamedTuple):
    """A contact through which a body passes a blow on to another."""

    impulse: float
    point: Vec2
    other: pymunk.Body


def relayed_impacts(bodies: Bodies, impacts: list[Impact], pixel: float) -> list[Impact]:
    """Returns a further impact for each body that one of these was passed on to.

    A blow of debris on debris goes no further. A heap has many of those, and all are slight.
    """
    relayed = []
    for impact in sorted(impacts, key=lambda impact: -impact.energy)[:_MOST_FOLLOWED]:
        if all(is_debris_body(bodies, body, pixel) for body in impact.bodies):
            continue
        for side in (0, 1):
            if onward := _follow(bodies, impact, side):
                relayed.append(onward)
    return relayed


def _follow(bodies: Bodies, impact: Impact, side: int) -> Impact | None:
    """Follows a blow through the body on one side of it, to the last body that it reaches."""
    striker = impact.bodies[1 - side]
    if striker.body_type != pymunk.Body.DYNAMIC:
        return None
    heading = impact.normal * (1 if side else -1)
    impulse = abs(impact.impulse.dot(heading))
    chain = [striker, impact.bodies[side]]
    last: _Contact | None = None
    for _ in range(_MOST_HOPS):
        nail = chain[-1]
        if nail.body_type != pymunk.Body.DYNAMIC or nail.mass > _HEAVIEST_NAIL * striker.mass:
            break
        contact = _hardest_contact(nail, heading, _SLIGHT_SHARE * impulse, but_for=chain)
        if contact is None or contact.impulse < _LEAST_SHARE * impulse:
            break
        last = contact
        chain.append(contact.other)
    if last is None or last.other not in bodies.by_body:
        return None
    anvil = last.other
    share = min(last.impulse / impulse, 1.0)
    return Impact(
        entities=(bodies.by_body[anvil].entity, impact.entities[1 - side]),
        bodies=(anvil, striker),
        point=last.point,
        normal=-heading,
        speed=impact.speed * share,
        impulse=heading * (-impulse * share),
        energy=impact.energy * share * share * _ENERGY_KEPT,
        local_points=(Vec2(*anvil.world_to_local(last.point)), impact.local_points[1 - side]),
        through=impact.entities[side] or 0,
    )


def _hardest_contact(
    body: pymunk.Body, heading: Vec2, least: float, but_for: list[pymunk.Body]
) -> _Contact | None:
    """Returns the contact that resists a heading most, with all of its other body's impulse."""
    contacts: list[_Contact] = []

    def note(arbiter: pymunk.Arbiter) -> None:
        resistance = -heading.dot(arbiter.total_impulse)
        if resistance > least and arbiter.bodies[1] not in but_for:
            point = Vec2(*arbiter.contact_point_set.points[0].point_b)
            contacts.append(_Contact(resistance, point, arbiter.bodies[1]))

    body.each_arbiter(note)
    if not contacts:
        return None
    _, point, other = max(contacts, key=lambda contact: (contact.impulse, contact.point))
    impulses = sorted(contact.impulse for contact in contacts if contact.other is other)
    return _Contact(sum(impulses), point, other)
