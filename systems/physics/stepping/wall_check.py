"""Puts back bodies whose centres a step has shoved into a wall.

pymunk parts overlapping bodies by a hidden velocity, which no sweep can foresee. Once a body's
centre is inside a wall, pymunk may push it out on the far side.
"""

import cmath
from operator import itemgetter

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import ONE_WAY, Bodies, BodyStates, Mover, Rigid, Trait, center_of_mass, nudge
from .step import Step
from .sweep import touches

_LONGEST_SHOVE = 40.0
"""A body that is more pixels than this from where it should be was put there by a host."""


def keep_out_of_walls(bodies: Bodies, step: Step) -> None:
    """Takes back the step's move of each body that it carried into a wall."""
    may_have_been_placed = step.is_by_host or bodies.changes != step.changes_before
    if step.is_still or may_have_been_placed:
        return
    for row, start in _suspects(step):
        rigid = bodies.by_row[row]
        if bodies.traits.item(row, Trait.MOVER) >= Mover.PHYSICS and not rigid.component.sensor:
            _put_back_if_in_wall(bodies, rigid, step.true_starts.get(rigid.body, start))
            bodies.pull(row)


def _suspects(step: Step) -> list[tuple[int, complex]]:
    """Returns the row and the former centre of each body that was shoved, or is deep in a wall."""
    index = step.after.body_index
    starts = step.before.centers
    velocities = step.before.velocities
    if step.before.body_index is not index:
        if not len(starts):
            return []
        places_before = step.before.body_index.places(index.ids)
        starts = starts.take(places_before)
        velocities = velocities.take(places_before)
    # A shove is the part of a move that the body's velocity does not explain.
    shoves = np.abs(step.after.centers - starts - velocities * step.dt)
    is_suspect = shoves > step.after.derived(_harmless_shoves)
    if step.deep_in_walls:
        is_suspect[step.deep_in_walls] = True
    places = is_suspect.nonzero()[0]
    if not len(places):
        return []
    places = places[shoves[places] < _LONGEST_SHOVE * step.pixel]
    suspects = zip(index.rows[places].tolist(), starts[places].tolist(), strict=True)
    return sorted(suspects, key=itemgetter(0))


def _harmless_shoves(states: BodyStates) -> Floats:
    return states.trait(Trait.THICKNESS, np.inf) / 6


def _put_back_if_in_wall(bodies: Bodies, rigid: Rigid, start: complex) -> None:
    """Casts a ray along the way that the centre came, and a little beyond."""
    if not rigid.shapes:
        return
    body = rigid.body
    move = complex(*center_of_mass(body)) - start
    margin = bodies.traits.item(rigid.row, Trait.THICKNESS) / 3
    end = start + move + cmath.rect(margin, cmath.phase(move))
    shape_filter = next(iter(rigid.shapes.values())).filter
    hits = bodies.space.segment_query(
        (start.real, start.imag), (end.real, end.imag), 0, shape_filter
    )
    for hit in hits:
        wall = hit.shape.body
        if not hit.alpha or hit.shape.sensor:  # an alpha of 0 means that the ray starts inside
            continue
        if wall is None or wall.body_type != pymunk.Body.STATIC:
            continue
        may_let_pass = bodies.changer.has_handlers or hit.shape.collision_type == ONE_WAY
        if not may_let_pass or touches(body, wall):
            body.position -= move.real, move.imag
            body.velocity -= hit.normal * min(hit.normal.dot(body.velocity), 0)
            return


def lift_out_of_walls(body: pymunk.Body, pixel: float) -> None:
    """Lifts a body that sank into a wall as it struck, so that its pieces are not born inside.

    It is left `pixel` deep.
    """
    if body.body_type != pymunk.Body.DYNAMIC:
        return
    sinkings: list[tuple[float, pymunk.Vec2d]] = []

    def note(arbiter: pymunk.Arbiter) -> None:
        if arbiter.bodies[1].body_type != pymunk.Body.DYNAMIC:
            depths = (-point.distance for point in arbiter.contact_point_set.points)
            sinkings.append((max(depths, default=0.0) - pixel, arbiter.normal))

    body.each_arbiter(note)
    lift = pymunk.Vec2d(0, 0)
    for depth, normal in sorted(sinkings, reverse=True):
        lift -= normal * max(depth + lift.dot(normal), 0)
    if any(lift):
        nudge(body, lift)
