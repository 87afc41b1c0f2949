"""Keeps fast bodies from passing through things, or deep into them, between two steps.

pymunk moves each body by its velocity first, and looks for contacts only then. So before a step it
is known where each will be, and one that would overshoot is moved back, to end at the contact.

Each test is dearer than the one before, and gets only what that could not clear: a body's speed,
`open_space.py`, then `debris_rays.py` for debris or `near_misses.py` for the rest, and last
`overshoots.py`.
"""

import cmath
import math
import weakref
from typing import NamedTuple

import numpy as np
import pymunk

from .....ecs import App
from .....ecs.world import OVERFLOWING
from ....geometry import Floats, Ints
from ...space import (
    DEBRIS_REACH,
    Bodies,
    BodyStates,
    Mover,
    Points,
    Rigid,
    Trait,
    center_of_mass,
    corners_of,
    is_debris,
    is_debris_body,
    nudge,
    state_of,
)
from ..step import Step
from .debris_rays import allowed_move
from .near_misses import FastBody
from .neighbourhood import DEEPEST_IN_LOOSE, Neighbourhood
from .open_space import without_the_clear
from .overshoots import SKIN, OvershootSolver, ShapePair, was_let_through

_ROUNDS = 4
"""Holding one body back may put it in the way of another."""
_SAFE_SHARE = 0.85
"""A body that moves by no more than this share of its thickness can skip nothing."""
_HOST_LEVER = 100
"""A host's body is taken to reach this many pixels from its centre."""
_NO_PLACES = np.empty(0, np.intp)
_ANY_LAYER = pymunk.ShapeFilter()


class _Stop(NamedTuple):
    """A body that was held back for an obstacle, which a host's handler may yet let it pass."""

    body: pymunk.Body
    obstacle: pymunk.Body
    lost_move: complex


def _limits(
    states: BodyStates, share: float, at_rest: float, dt: float, pixel: float
) -> tuple[Floats, Floats]:
    """Returns each body's lever, and the speed of its outline up to which it can skip nothing.

    The lever of debris is 0, since only its centre has to be kept out of things.
    """
    is_rubble = states.trait(Trait.MOVER, Mover.HOST) == Mover.RUBBLE
    is_small = states.trait(Trait.REACH, math.inf) < DEBRIS_REACH * pixel
    levers = np.where(is_rubble & is_small, 0.0, states.trait(Trait.LEVER, _HOST_LEVER * pixel))
    travel = np.minimum(share * states.trait(Trait.THICKNESS, math.inf), DEEPEST_IN_LOOSE * pixel)
    return levers, np.maximum(travel, at_rest) / dt


class Sweeper:
    """The passes that hold fast bodies back before a step, and release some after it."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self.clear()

    def clear(self) -> None:
        """Forgets the shapes and bodies that it knows."""
        self._corners: weakref.WeakKeyDictionary[pymunk.Shape, Points] = weakref.WeakKeyDictionary()
        self._held: set[ShapePair] = set()
        self._stops: list[_Stop] = []

    def hold_back_fast_bodies(self, step: Step) -> None:
        """Moves back each body that the coming step would carry too far into something."""
        held_before = self._held
        self._held = set()
        self._stops = []
        step.true_starts = {}
        step.crossings = []
        fast = self._fast_places(step)
        step.has_fast_bodies = bool(len(fast))
        places = self._sort_out(step, fast) if len(fast) else []
        if not places:
            return
        near = Neighbourhood(self._bodies, step.before, np.array(places), step.dt, step.pixel)
        solver = OvershootSolver(self._bodies, near, step.pixel, self._corners_of, held_before)
        unsettled = np.arange(len(places))
        for rounds_left in reversed(range(_ROUNDS)):
            unsettled = solver.run_round(unsettled, may_divert=rounds_left > 0)
            if not len(unsettled):
                break
        self._held = solver.held
        for number, (move, turn) in solver.setbacks().items():
            body = near.bodies[number]
            self._move_back(step, body, move, turn)
            if self._bodies.changer.has_handlers and number in solver.stopped_by:
                self._stops.append(_Stop(body, solver.stopped_by[number], move))
        step.crossings = solver.crossings()

    def _fast_places(self, step: Step) -> Ints:
        """Returns the places of the bodies that go far enough in the step to skip a thing."""
        bodies = self._bodies
        states = step.before
        motion = states.motion
        at_rest = max(2 * math.hypot(*bodies.space.gravity) * step.dt * step.dt, SKIN * step.pixel)
        if motion.top_speed * step.dt <= at_rest:
            return _NO_PLACES
        share = _SAFE_SHARE
        if bodies.sensors:
            # A zone looks once a tick, so what crosses it within one has to be noticed here.
            share = min(share, 1.6 / self._app.settings.substeps)
        levers, safe_speeds = states.derived(_limits, share, at_rest, step.dt, step.pixel)
        speeds = motion.speeds + motion.spins * levers
        is_fast = speeds > safe_speeds
        if not motion.top_speed < OVERFLOWING:
            is_fast &= speeds * step.dt < OVERFLOWING
        return is_fast.nonzero()[0]

    def _sort_out(self, step: Step, fast: Ints) -> list[int]:
        """Holds fast debris by rays. Returns the places of the bodies to solve for, if any."""
        bodies = self._bodies
        states = step.before
        index = states.body_index
        places = without_the_clear(bodies, states, fast, step.dt, step.pixel)
        if not len(places):
            return []
        rows = index.rows.take(places).tolist()
        doubtful = []
        large = []
        for place, row, state in zip(
            places.tolist(), rows, states.states.take(places, axis=0).tolist(), strict=True
        ):
            rigid = bodies.by_row.get(row)
            if rigid is None or rigid.loan:
                # A host's body is never held, but it may cross a sensor or run into one of ours.
                body = bodies.with_id(int(index.ids[place]))
                if body and (bodies.sensors or body.body_type == pymunk.Body.KINEMATIC):
                    doubtful.append(place)
            elif not is_debris_body(bodies, rigid.body, step.pixel):
                large.append((rigid, state))
            elif not self._hold_by_ray(step, rigid, state):
                doubtful.append(place)
        fast_bodies = (FastBody(bodies, *pair, step.dt, step.pixel) for pair in large)
        if not (doubtful or any(map(FastBody.may_overshoot, fast_bodies))):
            return []
        # Holding one body may stop those that are jointed to it, or put it in another's way.
        traits = states.traits_at(fast)
        movers = traits[:, Trait.MOVER]
        is_moved_by_us = (movers >= Mover.PHYSICS) | (movers == Mover.GAME)
        return sorted({*doubtful, *fast[is_moved_by_us & ~is_debris(traits, step.pixel)].tolist()})

    def _hold_by_ray(self, step: Step, rigid: Rigid, state: list[float]) -> bool:
        """Holds a piece of debris back if need be. Returns False if a ray is not enough to tell."""
        x, y, angle, vx, vy, _ = state
        center = complex(x, y) + complex(*rigid.collider.center) * cmath.rect(1, angle)
        move = complex(vx, vy) * step.dt
        allowed = allowed_move(self._bodies, rigid, center, move, step.dt, step.pixel)
        if allowed is not None and allowed != move:
            self._move_back(step, rigid.body, move - allowed, 0.0)
        return allowed is not None

    def _corners_of(self, shape: pymunk.Shape) -> Points:
        corners = self._corners.get(shape)
        if corners is None:
            corners = corners_of(shape)
            if shape in self._bodies.part_of:  # a host may change its own
                self._corners[shape] = corners
        return corners

    def _move_back(self, step: Step, body: pymunk.Body, move: complex, turn: float) -> None:
        """Moves and turns a body backward, both in the Space and in the step's `before`."""
        step.true_starts.setdefault(body, complex(*center_of_mass(body)))
        if turn:
            body.angle -= turn  # about its centre of mass
        # What is not to fall so far must not gain the speed of that fall either.
        spared_speed_squared = 2 * self._bodies.space.gravity.dot((move.real, move.imag))
        velocity = body.velocity
        if 0 < spared_speed_squared < velocity.length_squared:
            slower = velocity * math.sqrt(1 - spared_speed_squared / velocity.length_squared)
            body.velocity = slower
            move -= complex(*(velocity - slower)) * step.dt
        nudge(body, (-move.real, -move.imag))
        step.before.correct(body, state_of(body))

    def release_those_let_through(self, step: Step) -> None:
        """Gives back its lost move to each body that a host's handler let pass its obstacle."""
        stops = self._stops
        self._stops = []
        for body, obstacle, move in stops:
            rigid = self._bodies.by_body.get(body)
            if rigid is None or body.space is None:
                continue
            # What a handler has taken out of the Space stops nothing.
            if obstacle.space is not None and not was_let_through(body.space, body, obstacle):
                continue
            if self._is_way_clear(rigid, obstacle, move):
                nudge(body, (move.real, move.imag))
                place = step.before.body_index.place_of(body)
                x, y = step.before.states[place, :2].tolist()
                step.before.correct(body, (x + move.real, y + move.imag))

    def _is_way_clear(self, rigid: Rigid, obstacle: pymunk.Body, move: complex) -> bool:
        """Returns whether nothing solid but the obstacle lies along a move."""
        center = center_of_mass(rigid.body)
        thickness = self._bodies.traits[rigid.row, Trait.THICKNESS]
        way = move + cmath.rect(thickness, cmath.phase(move))
        end = center.x + way.real, center.y + way.imag
        return all(
            hit.shape.body in (rigid.body, obstacle) or hit.shape.sensor or not hit.alpha
            for hit in self._bodies.space.segment_query(center, end, 0, _ANY_LAYER)
        )
