"""The forces on a loose piece in one step, in the frame of its asset."""

import cmath
import math
from typing import NamedTuple

import pymunk

from .....psr import Vec2
from ....physics import Forces


class Contact(NamedTuple):
    middle: complex
    half: complex
    force: complex
    backing: tuple[object, int]
    """Contacts that have the same may share their forces out in any way."""


class Loading(NamedTuple):
    """In the asset's frame."""

    contacts: list[Contact]
    others: list[tuple[complex, complex, float]]
    """The point, the force and the torque of each."""
    holds: list[tuple[complex, bool]]
    """The pivots and the welds by which what is static holds it: the point, and if it is a weld."""
    missing: float
    """The torque that the contacts give by not acting at their middles."""
    spinning: float
    """Its mass times the square of its spin."""

    @classmethod
    def of(cls, forces: Forces, body: pymunk.Body, origin: Vec2, share: float = 1.0) -> "Loading":
        """With `share` of each force."""
        back, place = cmath.rect(1, -body.angle), complex(*body.position)
        shift = complex(*origin) - place * back
        center = complex(*origin) + complex(*body.center_of_gravity)
        contacts, turning = [], forces.turning * share
        for start, end, force, normal, _, other in forces.presses:
            one, two = complex(*start) * back + shift, complex(*end) * back + shift
            backer = other if other.body_type == pymunk.Body.DYNAMIC else None
            side = round(cmath.phase(complex(*normal) * back) * 8 / math.pi) % 16
            push = complex(*force) * back * share
            contacts.append(Contact((one + two) / 2, (two - one) / 2, push, (backer, side)))
        contacts = _joined_up(contacts)
        turning -= sum(((own.middle - center).conjugate() * own.force).imag for own in contacts)
        others = [
            (complex(*point) * back + shift, complex(*force) * back * share, torque * share)
            for point, force, torque, _ in (*forces.joints, *forces.pushes)
        ]
        for point, push, torque in others[: len(forces.joints)]:
            turning -= ((point - center).conjugate() * push).imag + torque
        spinning = body.mass * body.angular_velocity**2 * (not body.is_sleeping)
        holds = [
            (point, isinstance(own.source, pymunk.GearJoint))
            for (point, _, _), own in zip(others, forces.joints, strict=False)
            if isinstance(own.source, pymunk.PivotJoint | pymunk.GearJoint)
            and pymunk.Body.STATIC in (own.source.a.body_type, own.source.b.body_type)
        ]
        return cls(contacts, others, holds, turning * math.isfinite(body.moment), spinning)


def _joined_up(contacts: list[Contact]) -> list[Contact]:
    """Those that lie end to end, as on a floor of tiles, are one."""
    by_backing: dict[tuple[object, int], list[Contact]] = {}
    for own in contacts:
        by_backing.setdefault(own.backing, []).append(own)
    joined = []
    for backing, group in by_backing.items():
        across = cmath.rect(1, backing[1] * math.pi / 8) * 1j

        def along(point: complex, across: complex = across) -> float:
            return (point / across).real

        runs: list[list[complex]] = []
        spans = [
            (*sorted((own.middle - own.half, own.middle + own.half), key=along), own.force)
            for own in group
        ]
        for start, end, force in sorted(spans, key=lambda each: along(each[0])):
            if runs and abs(start - runs[-1][1]) <= 0.1 * abs(end - runs[-1][0]):
                runs[-1][1:] = end, runs[-1][2] + force
            else:
                runs.append([start, end, force])
        if any(force for _, _, force in runs):
            joined += [Contact((a + b) / 2, (b - a) / 2, force, backing) for a, b, force in runs]
    return joined
