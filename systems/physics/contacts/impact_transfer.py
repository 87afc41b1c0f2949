"""A blow on something wedged goes on into what holds it, as a hammer's does through a nail."""

import pymunk

from ....psr import Vec2
from ..space import Bodies
from .impacts import Impact

_MOST = 8
"""Of a step's impacts, only this many of the strongest are followed."""
_HOPS = 4


def relayed(bodies: Bodies, impacts: list[Impact]) -> list[Impact]:
    found = []
    for impact in sorted(impacts, key=lambda each: -each.energy)[:_MOST]:
        for side in (0, 1):
            if onward := _follow(bodies, impact, side):
                found.append(onward)
    return found


def _follow(bodies: Bodies, impact: Impact, side: int) -> Impact | None:
    striker, nail = impact.bodies[1 - side], impact.bodies[side]
    heading = impact.normal * (1 if side else -1)
    struck, passed = abs(impact.impulse.dot(heading)), [striker, nail]
    last: tuple[float, Vec2, pymunk.Body] | None = None
    for _ in range(_HOPS):
        if passed[-1].body_type != pymunk.Body.DYNAMIC or passed[-1].mass > 4 * striker.mass:
            break
        hardest = _hardest_contact(passed[-1], heading, passed)
        if hardest is None or hardest[0] < 0.3 * struck:
            break
        last = hardest
        passed.append(hardest[2])
    if last is None or last[2] not in bodies.by_body or striker.body_type != pymunk.Body.DYNAMIC:
        return None
    share, point, anvil = min(last[0] / struck, 1.0), *last[1:]
    by = impact.entities[1 - side]
    return Impact(
        (bodies.by_body[anvil].entity, by),
        (anvil, striker),
        point,
        -heading,
        impact.speed * share,
        heading * (-struck * share),
        impact.energy * share * share * 0.8,
        (Vec2(*anvil.world_to_local(point)), impact.local_points[1 - side]),
        through=impact.entities[side] or 0,
    )


def _hardest_contact(
    body: pymunk.Body, heading: Vec2, passed: list[pymunk.Body]
) -> tuple[float, Vec2, pymunk.Body] | None:
    contacts: list[tuple[float, Vec2, pymunk.Body]] = []

    def note(arbiter: pymunk.Arbiter) -> None:
        pressed = -heading.dot(arbiter.total_impulse)
        if pressed > 0 and arbiter.bodies[1] not in passed:
            contacts.append(
                (pressed, Vec2(*arbiter.contact_point_set.points[0].point_b), arbiter.bodies[1])
            )

    body.each_arbiter(note)
    if not contacts:
        return None
    _, point, other = max(contacts, key=lambda contact: contact[:2])
    return sum(sorted(pressed for pressed, _, each in contacts if each is other)), point, other
