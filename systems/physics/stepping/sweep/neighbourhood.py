"""The shapes that fast bodies may meet in one step, and the pairs of those that could matter."""

import itertools
from typing import Any

import numpy as np
import pymunk
import shapely
from numpy.typing import NDArray

from ....geometry import Floats, Ints
from ...space import (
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
from .moving_polygons import Motions

DEEPEST_IN_FIXED = 3.0
"""A body may sink this many pixels into what is fixed, if it is not too thin for that."""
DEEPEST_IN_LOOSE = 8.0
"""Two loose bodies may sink this many pixels into each other."""
_CELL = 256.0
"""Fast bodies within one square of this many pixels share a query."""
_FEW_BOXES = 4
_MANY_BOX_PAIRS = 20_000
_ANY_LAYER = pymunk.ShapeFilter()


def tolerated_depths(thickness: Floats | float, pixel: float) -> Floats:
    """Returns the depths from which pymunk still pushes bodies out on the side they came from."""
    return np.minimum(0.6 * thickness, DEEPEST_IN_FIXED * pixel)


class Neighbourhood:
    """The fast bodies of a step, and the bodies around them.

    Each body has a *number*, which is its place in `bodies`, `traits` and `motions`. The fast ones
    come first, in the order of `places`.
    """

    def __init__(
        self, bodies: Bodies, states: BodyStates, places: Ints, dt: float, pixel: float
    ) -> None:
        self._all_bodies = bodies
        self._dt = dt
        self._pixel = pixel
        self.number: dict[pymunk.Body, int] = {}
        self.bodies: list[pymunk.Body] = []
        self.traits: Floats = np.empty((0, Trait.COUNT))
        self.motions = Motions(np.empty(0, complex), np.empty(0), np.empty(0, complex), np.empty(0))
        self.shapes: list[pymunk.Shape] = []
        """These are the shapes that the last call of `pairs` found."""
        self.owners: Ints = np.empty(0, np.int64)
        """This has the number of each shape's body."""
        rows = states.body_index.rows[places].tolist()
        ids = states.body_index.ids[places].tolist()
        fast_bodies = [
            bodies.by_row[row].body if row >= 0 else bodies.with_id(body_id)
            for row, body_id in zip(rows, ids, strict=True)
        ]
        self._add(fast_bodies, states.states[places], states.traits_at(places))

    def _add(self, bodies: list[Any], states: Floats, traits: Floats) -> None:
        is_hosts = np.isinf(traits[:, Trait.THICKNESS])
        for at in is_hosts.nonzero()[0].tolist():
            _fill_in_host_traits(bodies[at], traits[at])
        seconds = np.where(traits[:, Trait.MOVER] == Mover.NOTHING, 0, self._dt)
        move = (states[:, 3] + 1j * states[:, 4]) * seconds
        turn = states[:, 5] * seconds * (traits[:, Trait.LEVER] > 0)  # a disc's turn moves nothing
        self.motions = Motions(
            np.concatenate([self.motions.center, centers_of(states, traits)]),
            np.concatenate([self.motions.angle, states[:, 2]]),
            np.concatenate([self.motions.move, move]),
            np.concatenate([self.motions.turn, turn]),
        )
        self.traits = np.concatenate([self.traits, traits])
        self.number.update(zip(bodies, itertools.count(len(self.bodies))))
        self.bodies += bodies

    def pairs(self, fast: Ints) -> Ints:
        """Returns rows of two places in `shapes`: a fast body's shape, and one that it may meet."""
        self.shapes = self._shapes_around(fast)
        holders: list[Any] = [shape.body for shape in self.shapes]
        if len(set(holders)) < 2:
            return np.empty((0, 2), np.int64)
        new_bodies = [body for body in dict.fromkeys(holders) if body and body not in self.number]
        if new_bodies:
            self._add_neighbours(new_bodies)
        owners = self.owners = np.fromiter(map(self.number.get, holders), np.int64, len(holders))
        (obstacles,) = self._may_be_met(fast)[owners].nonzero()
        if not len(obstacles):
            return np.empty((0, 2), np.int64)
        is_fast = np.zeros(len(self.bodies), bool)
        is_fast[fast] = True
        (movers,) = is_fast[owners].nonzero()
        boxes = self._swept(np.array([[*shape.bb] for shape in self.shapes]), owners)
        one, other = _overlapping(boxes[movers], boxes[obstacles])
        pairs = np.array([movers[one], obstacles[other]]).T
        return np.asarray(pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]])

    def _add_neighbours(self, new_bodies: list[pymunk.Body]) -> None:
        ours = self._all_bodies
        states: list[Any] = []
        traits = []
        for body in new_bodies:
            rigid = ours.by_body.get(body)
            states.append(ours.poses.world[rigid.row] if rigid else state_of(body))
            traits.append(ours.traits[rigid.row] if rigid else HOSTS_TRAITS)
        self._add(new_bodies, np.array(states), np.array(traits))

    def _may_be_met(self, fast: Ints) -> NDArray[np.bool_]:
        """Marks the bodies that count as obstacles.

        Loose ones count only for what is very fast, or cannot be stopped, or is a sensor.
        """
        sensors = (rigid.body for rigid in self._all_bodies.sensors.values())
        always_counts: NDArray[np.bool_] = self.traits[:, Trait.MOVER] <= Mover.GAME
        for body in sensors:
            if body in self.number:
                always_counts[self.number[body]] = True
        if np.count_nonzero(always_counts[fast]):
            return np.ones(len(self.traits), bool)
        is_very_fast = self._travel(fast) > self.tolerated_between(fast, fast) / 2
        if np.count_nonzero(is_very_fast):
            return always_counts | ~self.is_debris
        return always_counts

    @property
    def is_debris(self) -> NDArray[np.bool_]:
        """Whether each body is small rubble."""
        return is_debris(self.traits, self._pixel)

    def _travel(self, numbers: Ints) -> Floats:
        """Returns about the most that a point of each body moves."""
        turning = np.abs(self.motions.turn[numbers]) * self.traits[numbers, Trait.LEVER]
        return np.asarray(np.abs(self.motions.move[numbers]) + turning)

    def tolerated_between(self, one: Ints, other: Ints) -> Floats:
        """Returns how deep pairs of loose bodies may sink into each other."""
        thickness = self.traits[one, Trait.THICKNESS] + self.traits[other, Trait.THICKNESS]
        return np.asarray(np.minimum(0.6 * thickness, DEEPEST_IN_LOOSE * self._pixel))

    def _swept(self, boxes: Floats, owners: Ints) -> Floats:
        """Returns bounding boxes that are grown to cover all of their bodies' motion."""
        move = self.motions.move[owners].view(float).reshape(-1, 2)
        radians = np.minimum(np.abs(self.motions.turn[owners]), 2)
        margin = (radians * self.traits[owners, Trait.REACH])[:, None]
        low = boxes[:, :2] + np.minimum(move, 0) - margin
        high = boxes[:, 2:] + np.maximum(move, 0) + margin
        return np.concatenate([low, high], axis=1)

    def _shapes_around(self, fast: Ints) -> list[pymunk.Shape]:
        center = self.motions.center[fast].view(float).reshape(-1, 2)
        reach = self.traits[fast, Trait.REACH, None] + DEEPEST_IN_FIXED * self._pixel
        boxes = self._swept(np.concatenate([center - reach, center + reach], axis=1), fast)
        if len(boxes) > _FEW_BOXES:
            boxes = _merged_by_cell(boxes, cells=(center // (_CELL * self._pixel)) @ (1, 1j))
        query = self._all_bodies.space.bb_query
        shapes = (shape for box in boxes.tolist() for shape in query(pymunk.BB(*box), _ANY_LAYER))
        return list(dict.fromkeys(shapes))


def _merged_by_cell(boxes: Floats, cells: NDArray[Any]) -> Floats:
    """Returns one box around all the boxes of each cell."""
    order = cells.argsort(kind="stable")
    is_first = np.ones(len(cells), bool)
    is_first[1:] = cells[order[1:]] != cells[order[:-1]]
    (starts,) = is_first.nonzero()
    low = np.minimum.reduceat(boxes[order, :2], starts)
    high = np.maximum.reduceat(boxes[order, 2:], starts)
    return np.concatenate([low, high], axis=1)


def _overlapping(boxes: Floats, others: Floats) -> tuple[Ints, Ints]:
    """Returns the places in `boxes` and in `others` of each pair that overlaps."""
    if len(boxes) * len(others) > _MANY_BOX_PAIRS:
        one, other = shapely.STRtree(shapely.box(*others.T)).query(shapely.box(*boxes.T))
    else:
        left, top, right, bottom = boxes.T[:, :, None]
        other_left, other_top, other_right, other_bottom = others.T
        overlaps_in_x = (left <= other_right) & (right >= other_left)
        overlaps_in_y = (top <= other_bottom) & (bottom >= other_top)
        one, other = (overlaps_in_x & overlaps_in_y).nonzero()
    return one, other


def _fill_in_host_traits(body: pymunk.Body, traits: Floats) -> None:
    traits[:2] = body.center_of_gravity
    traits[Trait.THICKNESS] = 1e18  # since it is never held
    if body.body_type == pymunk.Body.STATIC:
        traits[Trait.MOVER] = Mover.NOTHING
        return
    box_corners = np.array([shape.bb for shape in body.shapes]).reshape(-1, 2).view(complex)
    offsets = box_corners - complex(*center_of_mass(body))
    traits[Trait.REACH] = traits[Trait.LEVER] = 1.5 * np.abs(offsets).max(initial=0)
    traits[Trait.MASS] = body.mass
    if body.body_type == pymunk.Body.KINEMATIC:
        traits[Trait.MOVER] = Mover.GAME
