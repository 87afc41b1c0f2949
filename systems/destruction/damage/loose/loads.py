"""The forces on a loose piece in one step, in the frame of its asset. Points are complex."""

import cmath
import math
from typing import NamedTuple

import pymunk

from .....psr import Vec2
from ....physics import Forces

_SIDES = 16
"""A contact's normal is rounded to one of this many directions."""

Backing = tuple[pymunk.Body | None, int]
"""It names what presses on the piece, or None for anything fixed, and from which side."""


class Contact(NamedTuple):
    """A stretch of the piece's outline on which something presses."""

    middle: complex
    half: complex
    """It leads from the middle to one end."""
    force: complex
    backing: Backing
    """Contacts that have the same backing may share their forces out in any way."""


class PointLoad(NamedTuple):
    """A force and a torque that a joint or the game puts on one point."""

    point: complex
    force: complex
    torque: float


class Hold(NamedTuple):
    """A pivot or a weld by which something static holds the piece."""

    point: complex
    is_weld: bool


class Loading(NamedTuple):
    """Everything that strains a loose piece."""

    contacts: list[Contact]
    point_loads: list[PointLoad]
    holds: list[Hold]
    missing_torque: float
    """The contacts give this torque by not acting at their middles."""
    spinning: float
    """This is its mass times the square of its spin."""

    @classmethod
    def of(cls, forces: Forces, body: pymunk.Body, origin: Vec2, share: float = 1.0) -> "Loading":
        """Returns the loading of a share of the forces that were measured on a piece's body."""
        turn_back = cmath.rect(1, -body.angle)
        shift = complex(*origin) - complex(*body.position) * turn_back
        center = complex(*origin) + complex(*body.center_of_gravity)
        contacts = []
        for start, end, force, normal, _, other in forces.presses:
            first = start * turn_back + shift
            last = end * turn_back + shift
            backer = other if other.body_type == pymunk.Body.DYNAMIC else None
            side = round(cmath.phase(normal * turn_back) * (_SIDES // 2) / math.pi)
            push = force * turn_back * share
            backing = backer, side % _SIDES
            contacts.append(Contact((first + last) / 2, (last - first) / 2, push, backing))
        contacts = _joined_end_to_end(contacts)
        point_loads = [
            PointLoad(
                complex(*point) * turn_back + shift,
                complex(*force) * turn_back * share,
                torque * share,
            )
            for point, force, torque, _ in (*forces.joints, *forces.pushes)
        ]
        missing = forces.turning * share
        missing -= sum(torque_of(contact.middle - center, contact.force) for contact in contacts)
        holds = []
        for load, joint in zip(point_loads, forces.joints, strict=False):
            missing -= torque_of(load.point - center, load.force) + load.torque
            if _is_fixed_pivot_or_weld(joint.source):
                holds.append(Hold(load.point, isinstance(joint.source, pymunk.GearJoint)))
        can_turn = math.isfinite(body.moment)
        spinning = 0.0 if body.is_sleeping else body.mass * body.angular_velocity**2
        return cls(contacts, point_loads, holds, missing if can_turn else 0.0, spinning)


def torque_of(arm: complex, force: complex) -> float:
    """Returns the torque of a force that acts at the end of an arm."""
    return (arm.conjugate() * force).imag


def _is_fixed_pivot_or_weld(constraint: object) -> bool:
    if not isinstance(constraint, pymunk.PivotJoint | pymunk.GearJoint):
        return False
    return pymunk.Body.STATIC in (constraint.a.body_type, constraint.b.body_type)


class _Span(NamedTuple):
    """A contact, given by its two ends."""

    start: complex
    end: complex
    force: complex


def _joined_end_to_end(contacts: list[Contact]) -> list[Contact]:
    """Returns the contacts, with those that lie end to end, as on a floor of tiles, made one."""
    by_backing: dict[Backing, list[Contact]] = {}
    for contact in contacts:
        by_backing.setdefault(contact.backing, []).append(contact)
    joined: list[Contact] = []
    for backing, group in by_backing.items():
        if len(group) == 1:
            joined += group if group[0].force else ()
            continue
        runs = _runs_of(group, direction=cmath.rect(1, backing[1] * math.pi / (_SIDES // 2)) * 1j)
        if any(run.force for run in runs):
            joined += [Contact((a + b) / 2, (b - a) / 2, force, backing) for a, b, force in runs]
    return joined


def _runs_of(contacts: list[Contact], direction: complex) -> list[_Span]:
    def along(point: complex) -> float:
        return (point / direction).real

    spans = []
    for middle, half, force, _ in contacts:
        start, end = sorted((middle - half, middle + half), key=along)
        spans.append(_Span(start, end, force))
    runs: list[_Span] = []
    for span in sorted(spans, key=lambda span: along(span.start)):
        if runs and abs(span.start - runs[-1].end) <= 0.1 * abs(span.end - runs[-1].start):
            runs[-1] = _Span(runs[-1].start, span.end, runs[-1].force + span.force)
        else:
            runs.append(span)
    return runs
