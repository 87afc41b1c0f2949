"""The shapes that fast bodies may meet in one step, and the pairs of those that could matter."""

import itertools
from typing import Any

import numpy as np
import pymunk
import shapely
from numpy.typing import NDArray

from ...geometry import Floats, Ints
from ..space import (
    HOSTS_TRAITS,
    Bodies,
    BodyStates,
    Mover,
    Trait,
    center_of_mass,
    centers_of,
    is_debris,
    state_of,
)
from .meeting import Motions

_ANY = pymunk.ShapeFilter()
_CELL = 256.0
"""Fast bodies within one square of this many pixels share a query."""
DEEPEST = 3.0
"""Pixels that a body may sink into what is fixed, if it is not too thin for that."""
DEEPEST_IN_LOOSE = 8.0


def tolerated_depths(thickness: Floats, pixel: float) -> Floats:
    """From there, pymunk still pushes a body out on the side that it came from."""
    return np.minimum(0.6 * thickness, DEEPEST * pixel)


class Neighbourhood:
    """Its bodies are numbered: the fast ones first, in the order of `places`."""

    def __init__(
        self, bodies: Bodies, states: BodyStates, places: Ints, dt: float, pixel: float
    ) -> None:
        self._bodies, self._states, self._dt, self._pixel = bodies, states, dt, pixel
        self.number: dict[pymunk.Body, int] = {}
        self.bodies: list[pymunk.Body] = []
        self.traits: Floats = np.empty((0, len(Trait)))
        self.motions = Motions(*(np.empty(0, own) for own in (complex, float, complex, float)))
        self.shapes: list[pymunk.Shape] = []
        self.owners: Ints = np.empty(0, np.int64)
        rows, ids = states.body_index.rows[places].tolist(), states.body_index.ids[places].tolist()
        found = (
            bodies.by_row[row].body if row >= 0 else bodies.with_id(each)
            for row, each in zip(rows, ids, strict=True)
        )
        self._add(list(found), states.states[places], states.traits_at(places))

    def _add(self, bodies: list[Any], states: Floats, traits: Floats) -> None:
        for at in np.flatnonzero(np.isinf(traits[:, Trait.THICKNESS])).tolist():
            _ask(bodies[at], traits[at])
        center = centers_of(states, traits)
        time = np.where(traits[:, Trait.MOVER] == Mover.NOTHING, 0, self._dt)
        move = (states[:, 3] + 1j * states[:, 4]) * time
        turn = states[:, 5] * time * (traits[:, Trait.LEVER] > 0)
        pairs = zip(vars(self.motions).values(), (center, states[:, 2], move, turn), strict=True)
        joined: Any = map(np.concatenate, pairs)
        self.motions = Motions(*joined)
        self.traits = np.concatenate([self.traits, traits])
        self.number.update(zip(bodies, itertools.count(len(self.bodies))))
        self.bodies += bodies

    def pairs(self, fast: Ints) -> Ints:
        """Rows of two of `shapes`: one of a fast body's, and one that it may meet."""
        self.shapes = self._shapes_around(fast)
        holders: list[Any] = [shape.body for shape in self.shapes]
        if len(set(holders)) < 2:
            return np.empty((0, 2), np.int64)
        if new := [body for body in dict.fromkeys(holders) if body and body not in self.number]:
            self._add_others(new)
        owners = self.owners = np.fromiter(map(self.number.get, holders), np.int64, len(holders))
        is_fast = np.zeros(len(self.bodies), bool)
        is_fast[fast] = True
        is_fast, obstacles = is_fast[owners], np.flatnonzero(self._may_be_met(fast)[owners])
        if not len(obstacles):
            return np.empty((0, 2), np.int64)
        movers = np.flatnonzero(is_fast)
        boxes = self._swept(np.array([shape.bb for shape in self.shapes]), owners)
        one, other = _overlapping(boxes[movers], boxes[obstacles])
        pairs = np.column_stack([movers[one], obstacles[other]])
        return np.asarray(pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]])

    def _add_others(self, new: list[pymunk.Body]) -> None:
        rigids = list(map(self._bodies.by_body.get, new))
        rows = np.array([rigid.row if rigid else -1 for rigid in rigids])
        states, traits = np.zeros((len(rows), 6)), np.tile(HOSTS_TRAITS, (len(rows), 1))
        ours = rows[rows >= 0]
        states[rows >= 0], traits[rows >= 0] = (
            self._bodies.poses.world[ours],
            self._bodies.traits[ours],
        )
        for at in np.flatnonzero(rows < 0).tolist():
            states[at] = state_of(new[at])
        self._add(new, states, traits)

    def _may_be_met(self, fast: Ints) -> NDArray[np.bool_]:
        """By body. Loose ones count only for what is very fast or unstoppable, or is a sensor."""
        traits, sensors = self.traits, self._bodies.sensors.values()
        is_fixed = traits[:, Trait.MOVER] <= Mover.GAME
        is_sensor = np.zeros(len(traits), bool)
        is_sensor[[self.number[own.body] for own in sensors if own.body in self.number]] = True
        if (is_fixed | is_sensor)[fast].any():
            return np.ones(len(traits), bool)
        least = self.tolerated_between(fast, fast) / 2
        is_any_very_fast = (self.travel(fast) > least).any()
        met: NDArray[np.bool_] = is_fixed | is_sensor | (is_any_very_fast & ~self.is_debris)
        return met

    @property
    def is_debris(self) -> NDArray[np.bool_]:
        return is_debris(self.traits, self._pixel)

    def travel(self, numbers: Ints) -> Floats:
        """About the most that a point of each moves."""
        turning = np.abs(self.motions.turn[numbers]) * self.traits[numbers, Trait.LEVER]
        return np.asarray(np.abs(self.motions.move[numbers]) + turning)

    def tolerated_between(self, one: Ints, other: Ints) -> Floats:
        """The depth for two loose bodies."""
        thickness = self.traits[one, Trait.THICKNESS] + self.traits[other, Trait.THICKNESS]
        return np.asarray(np.minimum(0.6 * thickness, DEEPEST_IN_LOOSE * self._pixel))

    def _swept(self, boxes: Floats, owners: Ints) -> Floats:
        """Grown by all that their bodies' steps may bring."""
        move = self.motions.move[owners].view(float).reshape(-1, 2)
        turning = (
            np.minimum(np.abs(self.motions.turn[owners]), 2) * self.traits[owners, Trait.REACH]
        )
        low = boxes[:, :2] + np.minimum(move, 0) - turning[:, None]
        return np.hstack([low, boxes[:, 2:] + np.maximum(move, 0) + turning[:, None]])

    def _shapes_around(self, fast: Ints) -> list[pymunk.Shape]:
        center = self.motions.center[fast].view(float).reshape(-1, 2)
        reach = self.traits[fast, Trait.REACH, None] + DEEPEST * self._pixel
        boxes = self._swept(np.hstack([center - reach, center + reach]), fast)
        if len(boxes) > 4:
            cells = (center // (_CELL * self._pixel)) @ (1, 1j)
            order = np.argsort(cells, kind="stable")
            firsts = np.flatnonzero(np.r_[True, np.diff(cells[order]) != 0])
            low, high = np.hsplit(boxes[order], 2)
            boxes = np.hstack([np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)])
        query = self._bodies.space.bb_query
        return list(
            dict.fromkeys(own for box in boxes.tolist() for own in query(pymunk.BB(*box), _ANY))
        )


def _overlapping(boxes: Floats, others: Floats) -> tuple[Ints, Ints]:
    if len(boxes) * len(others) > 20_000:
        one, other = shapely.STRtree(shapely.box(*others.T)).query(shapely.box(*boxes.T))
    else:
        (left, top, right, bottom), theirs = boxes.T[:, :, None], others.T
        across, down = (
            (left <= theirs[2]) & (right >= theirs[0]),
            (top <= theirs[3]) & (bottom >= theirs[1]),
        )
        one, other = (across & down).nonzero()
    return one, other


def _ask(body: pymunk.Body, traits: Floats) -> None:
    """Fills in the traits of a host's body."""
    traits[:2], traits[Trait.THICKNESS] = body.center_of_gravity, 1e18
    if body.body_type == pymunk.Body.STATIC:
        traits[Trait.MOVER] = Mover.NOTHING
        return
    middle = complex(*center_of_mass(body))
    boxes = np.array([shape.bb for shape in body.shapes]).reshape(-1, 2).view(complex) - middle
    traits[Trait.REACH] = traits[Trait.LEVER] = 1.5 * np.abs(boxes).max(initial=0)
    traits[Trait.MASS] = body.mass
    if body.body_type == pymunk.Body.KINEMATIC:
        traits[Trait.MOVER] = Mover.GAME
