"""Keeps fast bodies from passing through things, or deep into them, between two steps.

pymunk moves each body by its velocity first, and looks for contacts only then. So before a step it
is known where each will be, and one that would overshoot is moved back, to end at the contact.
"""

import cmath
import math
import weakref

import numpy as np
import pymunk

from ....ecs.world import OVERFLOWING
from ..space import (
    DEBRIS_REACH,
    Bodies,
    BodyStates,
    Mover,
    Points,
    Rigid,
    Trait,
    center_of_mass,
    corners_of,
    nudge,
)
from .debris_rays import allowed_move, is_a_shard
from .holding import SKIN, Crossing, Holding, was_let_through
from .neighbourhood import DEEPEST_IN_LOOSE, Neighbourhood

_ROUNDS = 4
"""Holding one body may put it in the way of another."""
_GENTLE = 0.85
"""A body that moves by no more than this share of its thickness can skip nothing."""
_ANY = pymunk.ShapeFilter()


class Sweeper:
    def __init__(self, bodies: Bodies) -> None:
        self.starts: dict[pymunk.Body, complex] = {}
        """The centres, as they were, of those that have been moved back for this step."""
        self.has_seen_speed = False
        self._bodies = bodies
        self._corners: weakref.WeakKeyDictionary[pymunk.Shape, Points] = weakref.WeakKeyDictionary()
        self._held: set[tuple[pymunk.Shape, pymunk.Shape]] = set()
        self._stopped: list[tuple[pymunk.Body, pymunk.Body, complex]] = []
        """While a host has handlers: a body, what it was stopped for, and the move that it lost."""

    def sweep(self, states: BodyStates, dt: float, substeps: int, pixel: float) -> list[Crossing]:
        """Before a step of `dt`. `pixel` is the size of one, in the world's units."""
        held_before, self._held, self._stopped = self._held, set(), []
        self.starts, self.has_seen_speed = {}, False
        if not (places := self._doubtful(states, dt, substeps, pixel)):
            return []
        near = Neighbourhood(self._bodies, states, np.array(places), dt, pixel)
        step = Holding(self._bodies, near, pixel, self._corners_of, held_before)
        fast = np.arange(len(places))
        for left in reversed(range(_ROUNDS)):
            if not len(fast := step.hold(fast, may_divert=left > 0)):
                break
        self._held = step.held
        for number, (move, turn) in step.setbacks().items():
            self._move_back(states, body := near.bodies[number], move, turn, dt)
            if self._bodies.changer.has_handlers and number in step.stopped_by:
                self._stopped.append((body, step.stopped_by[number], move))
        return step.crossings()

    def _doubtful(self, states: BodyStates, dt: float, substeps: int, pixel: float) -> list[int]:
        """The places of the fast bodies that need a close look. Most debris is held here."""
        bodies, spins = self._bodies, np.abs(states.states[:, 5])
        travel = (states.speeds + spins * states.trait(Trait.LEVER, 100 * pixel)) * dt
        at_rest = max(2 * bodies.space.gravity.length * dt * dt, SKIN * pixel)
        if not travel.max(initial=0) > at_rest:
            return []
        # A zone looks once a tick, so what crosses it within one has to be noticed here.
        share = min(_GENTLE, 1.6 / substeps) if bodies.sensors else _GENTLE
        gentle = np.maximum(share * states.trait(Trait.THICKNESS, math.inf), at_rest)
        is_fast = travel > np.minimum(gentle, max(DEEPEST_IN_LOOSE * pixel, at_rest))
        if not len(places := (is_fast & (travel < OVERFLOWING)).nonzero()[0]):
            return []
        doubtful, index, self.has_seen_speed = [], states.body_index, True
        columns = places, index.rows[places], states.states[places]
        for place, row, state in zip(*(own.tolist() for own in columns), strict=True):
            if row < 0 or bodies.by_row[row].loan:  # a host's, which is never held
                body = bodies.with_id(int(index.ids[place]))
                is_doubtful = body and (bodies.sensors or body.body_type == pymunk.Body.KINEMATIC)
            else:
                is_doubtful = self._look_at(states, bodies.by_row[row], state, dt, pixel)
            if is_doubtful:
                doubtful.append(place)
        return doubtful

    def _look_at(
        self,
        states: BodyStates,
        rigid: Rigid,
        state: list[float],
        dt: float,
        pixel: float,
    ) -> bool:
        """Whether one of ours needs a close look."""
        bodies, (x, y, angle, vx, vy, _) = self._bodies, state
        reach, mover = (bodies.traits.item(rigid.row, own) for own in (Trait.REACH, Trait.MOVER))
        center = complex(x, y) + complex(*rigid.collider.center) * cmath.rect(1, angle)
        move = complex(vx, vy) * dt
        if mover == Mover.RUBBLE and reach < DEBRIS_REACH * pixel:
            allowed = allowed_move(bodies, rigid, center, move, dt, pixel)
            if allowed is not None and allowed != move:
                self._move_back(states, rigid.body, move - allowed, 0.0, dt)
            return allowed is None
        if mover == Mover.NOTHING:
            return False
        for shape in self._along(center, move, reach + SKIN * pixel):
            is_met = mover == Mover.GAME or rigid.component.sensor
            if shape.body is not rigid.body and (
                is_met or not is_a_shard(bodies, shape.body, pixel)
            ):
                return True
        return False

    def _along(self, center: complex, move: complex, reach: float) -> list[pymunk.Shape]:
        """Twice the move, since what it meets may be coming as fast."""
        end = center + 2 * move
        (left, right), (top, bottom) = (
            sorted((center.real, end.real)),
            sorted((center.imag, end.imag)),
        )
        box = pymunk.BB(left - reach, top - reach, right + reach, bottom + reach)
        return self._bodies.space.bb_query(box, _ANY)

    def _corners_of(self, shape: pymunk.Shape) -> Points:
        if (corners := self._corners.get(shape)) is None:
            corners = corners_of(shape)
            if shape in self._bodies.part_of:  # a host may change its own
                self._corners[shape] = corners
        return corners

    def _move_back(
        self, states: BodyStates, body: pymunk.Body, move: complex, turn: float, dt: float
    ) -> None:
        self.starts.setdefault(body, complex(*center_of_mass(body)))
        if turn:
            body.angle -= turn  # about its centre of mass
        # What is not to fall so far must not gain the speed of that fall either.
        spared = 2 * self._bodies.space.gravity.dot((move.real, move.imag))
        if 0 < spared < (velocity := body.velocity).length_squared:
            body.velocity = slower = velocity * math.sqrt(1 - spared / velocity.length_squared)
            move -= complex(*(velocity - slower)) * dt
        nudge(body, (-move.real, -move.imag))
        (place,) = states.body_index.places(np.array([body.id]))
        if place >= 0:
            states.states[place, :5] = (*body.position, body.angle, *body.velocity)

    def release(self, states: BodyStates) -> None:
        """After the step: what a host's handler let pass gets back the way that it lost."""
        stopped, self._stopped = self._stopped, []
        for body, other, move in stopped:
            rigid = self._bodies.by_body.get(body)
            if rigid is None or body.space is None:
                continue
            # What a handler has taken out of the Space stops nothing.
            if other.space is not None and not was_let_through(body.space, body, other):
                continue
            center, thickness = (
                center_of_mass(body),
                self._bodies.traits[rigid.row, Trait.THICKNESS],
            )
            way = move + cmath.rect(thickness, cmath.phase(move))
            end = center.x + way.real, center.y + way.imag
            hits = self._bodies.space.segment_query(center, end, 0, _ANY)
            if all(
                hit.shape.body in (body, other) or hit.shape.sensor or not hit.alpha for hit in hits
            ):
                nudge(body, (move.real, move.imag))
                (place,) = states.body_index.places(np.array([body.id]))
                states.states[place, :2] += move.real, move.imag
