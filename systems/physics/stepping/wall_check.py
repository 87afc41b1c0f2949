"""After a step: no body's centre has gone into a wall, or pymunk would push it out beyond.

It parts bodies that overlap by a hidden velocity, which no sweep can foresee.
"""

import cmath
from collections.abc import Mapping

import numpy as np
import pymunk

from ..space import ONE_WAY, Bodies, BodyStates, Mover, Rigid, Trait, center_of_mass, nudge
from .holding import touches
from .squeezing import Overlaps

_LONGEST_SHOVE = 40.0
"""Pixels. A body that is farther from where it should be was put there by a host."""


def suspects(
    before: BodyStates, after: BodyStates, overlaps: Overlaps | None, dt: float, pixel: float
) -> list[tuple[int, list[float]]]:
    """Those that were shoved, or are deep in something fixed: the row, and the pose before."""
    was, now = before.states, after.states
    if before.body_index is not after.body_index:
        if not len(was):
            return []
        was = was.take(before.body_index.places(after.body_index.ids), axis=0)
    off = np.abs(now[:, 0] - was[:, 0] - was[:, 3] * dt)
    off += np.abs(now[:, 1] - was[:, 1] - was[:, 4] * dt)
    is_suspect = off > after.trait(Trait.THICKNESS, np.inf) / 4
    if overlaps is not None:
        is_fixed = np.isinf(overlaps.traits[:, ::-1, Trait.MASS])
        is_suspect[overlaps.places[overlaps.is_deep & is_fixed]] = True
    if not len(places := is_suspect.nonzero()[0]):
        return []
    places = places[off[places] < _LONGEST_SHOVE * pixel]
    return sorted(
        zip(after.body_index.rows[places].tolist(), was[places, :3].tolist(), strict=True)
    )


def keep_out_of_walls(
    bodies: Bodies, rows: list[tuple[int, list[float]]], starts: Mapping[pymunk.Body, complex]
) -> None:
    """`starts` has the true centres of those that were moved back before the step."""
    for row, (x, y, angle) in rows:
        rigid = bodies.by_row[row]
        if bodies.traits.item(row, Trait.MOVER) >= Mover.PHYSICS and not rigid.component.sensor:
            start = complex(x, y) + complex(*rigid.collider.center) * cmath.rect(1, angle)
            _keep_out(bodies, rigid, starts.get(rigid.body, start))
            bodies.pull(row)


def _keep_out(bodies: Bodies, rigid: Rigid, start: complex) -> None:
    body, move = rigid.body, complex(*center_of_mass(rigid.body)) - start
    end = (
        start
        + move
        + cmath.rect(bodies.traits.item(rigid.row, Trait.THICKNESS) / 3, cmath.phase(move))
    )
    for shape in list(rigid.shapes.values())[:1]:
        for hit in bodies.space.segment_query(
            (start.real, start.imag), (end.real, end.imag), 0, shape.filter
        ):
            wall = hit.shape.body
            if (
                not (hit.alpha and wall and wall.body_type == pymunk.Body.STATIC)
                or hit.shape.sensor
            ):
                continue
            may_let_pass = bodies.changer.has_handlers or hit.shape.collision_type == ONE_WAY
            if not may_let_pass or touches(body, wall):
                body.position -= move.real, move.imag
                body.velocity -= hit.normal * min(hit.normal.dot(body.velocity), 0)
                return


def lift_out_of_walls(body: pymunk.Body, pixel: float) -> None:
    """For one that has sunk in as it struck, and whose pieces would be born inside."""
    lifts: list[tuple[float, pymunk.Vec2d]] = []

    def note(arbiter: pymunk.Arbiter) -> None:
        if arbiter.bodies[1].body_type != pymunk.Body.DYNAMIC:
            depths = (-own.distance for own in arbiter.contact_point_set.points)
            lifts.append((max(depths, default=0.0) - pixel, arbiter.normal))

    if body.body_type == pymunk.Body.DYNAMIC:
        body.each_arbiter(note)
    lift = pymunk.Vec2d(0, 0)
    for depth, normal in sorted(lifts, reverse=True):
        lift -= normal * max(depth + lift.dot(normal), 0)
    if any(lift):
        nudge(body, lift)
