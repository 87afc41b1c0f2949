"""Clears, in one test on arrays, the fast bodies that have nothing near their paths.

Every body that can move gets a box around all of its coming step. Debris is no obstacle, and only
its centre has to be kept out of things, so its box is small.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....geometry import Floats, Ints
from ...space import Bodies, BodyStates, Mover, Trait, is_debris
from .overshoots import SKIN

_FEWEST_BODIES = 6
"""For fewer fast bodies, asking the Space about each is quicker."""
_MANY_OBSTACLES = 200
"""With more obstacles, those that are far from all the paths are left out first."""
_MOST_OBSTACLES = 2000
"""Testing a path against more than this takes longer than asking the Space."""


class _Roles(NamedTuple):
    """What the test needs of the traits of a batch's bodies, by their places."""

    margins: Floats
    """A body's box is this much larger than the path of its centre. Each has two, for x and y."""
    obstacles: Ints
    """These are the places of the bodies that can move, and are not debris."""
    own_overlaps: Ints
    """A body is clear if its box meets no more obstacles than this: one, if it is one itself."""


def _roles_of(states: BodyStates, pixel: float) -> _Roles:
    traits = states.traits_at(np.arange(len(states.states)))
    is_small = is_debris(traits, pixel)
    is_ours = states.body_index.rows >= 0
    sizes = np.where(is_small, traits[:, Trait.THICKNESS], traits[:, Trait.RADIUS])
    is_obstacle = is_ours & ~is_small & (traits[:, Trait.MOVER] != Mover.NOTHING)
    # What the game moves minds debris too, and so is never cleared.
    own_overlaps = np.where(traits[:, Trait.MOVER] >= Mover.PHYSICS, is_obstacle, -1)
    margins = (sizes + SKIN * pixel).repeat(2)
    return _Roles(margins, is_obstacle.nonzero()[0], own_overlaps)


def without_the_clear(
    bodies: Bodies, states: BodyStates, fast: Ints, dt: float, pixel: float
) -> Ints:
    """Returns the places of fast bodies, less those that are sure to meet nothing in a step."""
    # Sleepers may have been left out of the batch, and the host may change its own shapes unseen.
    knows_all = bodies.is_as_read(states) and len(bodies.space.shapes) == len(bodies.part_of)
    if len(fast) < _FEWEST_BODIES or not knows_all:
        return fast
    static_boxes = bodies.static_boxes.catch_up()
    if static_boxes is None:
        return fast
    roles = states.derived(_roles_of, pixel)
    # In these flat arrays, each body's x is followed by its y.
    starts = states.centers.view(float)
    ends = (states.centers + states.velocities * dt).view(float)
    low = np.minimum(starts, ends) - roles.margins
    high = np.maximum(starts, ends) + roles.margins
    boxes = np.concatenate((low.reshape(-1, 2), high.reshape(-1, 2)), axis=1)
    paths = boxes.take(fast, axis=0)
    obstacles = np.concatenate((static_boxes, boxes.take(roles.obstacles, axis=0)))
    if len(obstacles) > _MANY_OBSTACLES:
        around_all = np.concatenate((paths[:, :2].min(axis=0), paths[:, 2:].max(axis=0)))
        obstacles = obstacles[_overlaps(around_all[None], obstacles)[0]]
    if len(obstacles) > _MOST_OBSTACLES:
        return fast
    is_doubtful = _overlaps(paths, obstacles).sum(axis=1) > roles.own_overlaps.take(fast)
    if bodies.moving_sensors:  # which mind debris too
        entities = bodies.poses.entity[states.body_index.rows[fast]].tolist()
        is_doubtful |= np.array([entity in bodies.moving_sensors for entity in entities])
    doubtful: Ints = fast[is_doubtful]
    return doubtful


def _overlaps(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    """Returns a table that says of each of `boxes` whether it overlaps each of `others`."""
    sides = boxes.T[:, :, None]
    other_sides = others.T.copy()[:, None]
    by_axis = (sides[:2] <= other_sides[2:]) & (sides[2:] >= other_sides[:2])
    overlaps: NDArray[np.bool_] = by_axis[0] & by_axis[1]
    return overlaps
