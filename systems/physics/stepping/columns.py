"""Steadies tall columns of boxes, which pymunk rocks until they fall, whatever its iterations.

While a column is in balance and nothing pushes it, the sway of its boxes against each other is
damped. Dividing a point by `down`, the direction of gravity, gives its depth as the real part and
its place across gravity as the imaginary part.
"""

import cmath
from collections.abc import Iterator

import numpy as np
import pymunk

from ...geometry import Floats, Ints
from ..space import (
    Bodies,
    BodyMemory,
    BodyStates,
    Mover,
    Rigid,
    Trait,
    center_of_mass,
    centers_of,
    nudge,
    state_of,
)
from .step import Step

_FEWEST_BOXES = 6
_MOST_BOXES = 400
"""This limits the boxes in all the columns together."""
_LOOK_EVERY = 1 / 15
_BOXES_A_SECOND = 600
"""With more boxes than this to check, it looks less often."""
_SWAY_KEPT_A_SECOND = 0.3**60
_MOST_TILT = 0.05
"""A box that is tilted by more radians is not level."""
_MOST_SWAY = 40.0
"""A box that sways faster, in px/s, has been hit."""
_EXACTLY_LEVEL = 1e-9
_HAIRLINE = 0.1
_OVERLAP = 1e-6
"""A gap of under that many pixels between two boxes is closed, until they overlap by this many."""
_ANY_LAYER = pymunk.ShapeFilter()


class Columns:
    """The passes that find columns before a step, and damp them after it."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self.clear()

    def clear(self) -> None:
        """Forgets the columns, and makes a look due."""
        self._columns: list[list[Rigid]] = []
        self._until_look = 0.0

    def find(self, step: Step) -> None:
        """Finds the columns anew, if that is due."""
        self._until_look -= step.dt
        if self._until_look > 1e-9:
            return
        self._columns = []
        by_row = self._bodies.by_row
        checked = 0
        down = complex(*self._bodies.space.gravity.normalized())
        for rows in _stacks(step.before, self._awake_boxes(step.before), down, step.pixel):
            if checked + len(rows) > _MOST_BOXES:
                continue
            checked += len(rows)
            column = [by_row[row] for row in rows]
            is_in_balance = self._is_in_balance(column, down, step.pixel)
            if is_in_balance and not any(map(self._is_pushed, column)):
                self._columns.append(column)
                _close_hairline_gaps(step, self._bodies, column, down)
        self._until_look = max(_LOOK_EVERY, checked / _BOXES_A_SECOND)

    def _awake_boxes(self, states: BodyStates) -> Ints:
        """Returns the places of the loose boxes that are awake. Of a few, it returns all."""
        places = states.derived(_places_of_loose_boxes)
        if len(places) < _FEWEST_BOXES:
            return places
        awake: Ints = places[states.derived(self._memory_of_boxes).awake()]
        return awake

    def _memory_of_boxes(self, states: BodyStates) -> BodyMemory:
        rows = states.body_index.rows[states.derived(_places_of_loose_boxes)]
        return BodyMemory(self._bodies.addresses[rows])

    def damp_sway(self, step: Step) -> None:
        """Damps each column. That keeps its momentum, and only takes energy."""
        if not self._columns:
            return
        dt = step.dt
        across = self._bodies.space.gravity.normalized().perpendicular()
        kept = _SWAY_KEPT_A_SECOND**dt
        for column in self._columns:
            bodies = [rigid.body for rigid in column]
            if not all(map(self._bodies.is_current, column)) or any(map(_is_still, bodies)):
                continue
            velocities = [body.velocity for body in bodies]
            sways = [across.dot(velocity) for velocity in velocities]
            mean = float(np.average(sways, weights=[body.mass for body in bodies]))
            if max(abs(sway - mean) for sway in sways) < _MOST_SWAY * step.pixel:
                for body, velocity, sway in zip(bodies, velocities, sways, strict=True):
                    wanted = velocity + across * ((mean - sway) * (1 - kept))
                    # Setting a velocity would keep it from ever falling asleep.
                    pymunk.Body.update_velocity(body, (wanted - velocity * kept) / dt, kept, dt)

    def _is_in_balance(self, column: list[Rigid], down: complex, pixel: float) -> bool:
        """Returns whether the weight above each box is over it, and all of it over the ground."""
        centers = np.array([complex(*center_of_mass(rigid.body)) for rigid in column]) / down
        masses = np.array([rigid.body.mass for rigid in column])
        traits = self._bodies.traits[[rigid.row for rigid in column]]
        angles = np.array([rigid.body.angle for rigid in column])
        widths, heights = _half_sizes(traits, angles, down)
        # This is where, across gravity, each box and all above it have their centre of mass.
        weights_at = np.cumsum(masses * centers.imag) / np.cumsum(masses)
        misses_box_below = np.abs(weights_at[:-1] - centers.imag[1:]) > 0.8 * widths[1:]
        misses_own_box = np.abs(weights_at - centers.imag) > 0.8 * widths
        if misses_box_below.any() or misses_own_box.any():
            return False
        ground_depth = centers[-1].real + heights[-1] + 2 * pixel
        corners = centers[-1].imag + np.array([-0.9, 0.9]) * widths[-1]
        left_corner, right_corner, left_of_weight, right_of_weight = (
            self._is_solid((ground_depth + 1j * across) * down)
            for across in (*corners, weights_at[-1] - pixel, weights_at[-1] + pixel)
        )
        return (left_corner or left_of_weight) and (right_corner or right_of_weight)

    def _is_solid(self, point: complex) -> bool:
        hit = self._bodies.space.point_query_nearest((point.real, point.imag), 1e-7, _ANY_LAYER)
        return hit is not None

    def _is_pushed(self, rigid: Rigid) -> bool:
        """Returns whether a box is pushed from the side, or by a joint or a force."""
        space = self._bodies.space
        body = rigid.body
        across = space.gravity.normalized().perpendicular()
        side_impulses = [0.0]

        def note(arbiter: pymunk.Arbiter) -> None:
            if abs(arbiter.normal.dot(across)) > 0.5:
                side_impulses.append(arbiter.total_impulse.length)

        body.each_arbiter(note)
        is_jointed = any(constraint in space.constraints for constraint in body.constraints)
        has_force = rigid.entity in self._bodies.state.acting
        has_force |= any(self._bodies.steady.of_one(rigid.row))
        weight_impulse = body.mass * space.gravity.length * space.current_time_step
        return is_jointed or has_force or max(side_impulses) > weight_impulse / 2


def _close_hairline_gaps(step: Step, bodies: Bodies, column: list[Rigid], down: complex) -> None:
    """Lowers each box that is set a hair above the next, as by rounding, until the two touch.

    pymunk would find only one such contact in a step, while all the boxes above it gain speed.
    """
    angles = np.array([rigid.body.angle for rigid in column])
    if np.abs(np.sin(2 * (angles - cmath.phase(down)))).max() > _EXACTLY_LEVEL:
        return
    depths = np.array([complex(*center_of_mass(rigid.body)) / down for rigid in column]).real
    _, heights = _half_sizes(bodies.traits[[rigid.row for rigid in column]], angles, down)
    gaps = np.diff(depths) - heights[:-1] - heights[1:]
    overlap = _OVERLAP * step.pixel
    is_hairline = (gaps > -overlap / 2) & (gaps < _HAIRLINE * step.pixel)
    drops = np.cumsum(((gaps + overlap) * is_hairline)[::-1])[::-1]
    for rigid, drop in zip(column[:-1], drops.tolist(), strict=True):
        if drop:
            nudge(rigid.body, (down.real * drop, down.imag * drop))
            step.before.correct(rigid.body, state_of(rigid.body))


def _is_still(body: pymunk.Body) -> bool:
    return body.body_type != pymunk.Body.DYNAMIC or body.is_sleeping


def _half_sizes(traits: Floats, angles: Floats, down: complex) -> tuple[Floats, Floats]:
    """Returns half of each box's width across gravity, and half of its height along it."""
    is_upright = np.abs(np.sin(angles - cmath.phase(down))) > 0.5
    width = traits[:, Trait.HALF_WIDTH]
    height = traits[:, Trait.HALF_HEIGHT]
    return np.where(is_upright, width, height), np.where(is_upright, height, width)


def _places_of_loose_boxes(states: BodyStates) -> Ints:
    is_loose = states.trait(Trait.MOVER, Mover.HOST) >= Mover.HOST
    is_box = states.trait(Trait.HALF_WIDTH, 0) > 0
    return (is_box & is_loose).nonzero()[0]


def _stacks(states: BodyStates, places: Ints, down: complex, pixel: float) -> Iterator[list[int]]:
    """Yields the rows of level boxes that stand squarely on each other, from the top down."""
    if not down or len(places) < _FEWEST_BOXES:
        return
    is_level = np.abs(np.sin(2 * (states.states[places, 2] - cmath.phase(down)))) < 2 * _MOST_TILT
    places = places[is_level]
    if len(places) < _FEWEST_BOXES:
        return
    poses = states.states[places]
    traits = states.traits_at(places)
    centers = centers_of(poses, traits) / down
    depth = centers.real
    across = centers.imag
    widths, heights = _half_sizes(traits, poses[:, 2], down)

    # Sort the boxes into upright lanes, and each lane from the top down.
    order = across.argsort(kind="stable")
    starts_a_lane = across[order[1:]] - across[order[:-1]] > widths[order[1:]] / 3
    lanes = np.zeros(len(order), np.intp)
    lanes[order[1:]] = starts_a_lane.cumsum()
    if np.bincount(lanes).max() < _FEWEST_BOXES:
        return
    order = np.lexsort((depth, lanes))

    # A stack ends wherever a box does not rest on the next.
    upper = order[:-1]
    lower = order[1:]
    gaps = depth[lower] - depth[upper] - heights[lower] - heights[upper]
    rests = np.abs(gaps) < heights[lower] / 4 + pixel
    rests &= np.abs(across[lower] - across[upper]) < widths[lower] / 2
    ends = np.concatenate(((-1,), (~rests).nonzero()[0], (len(rests),)))
    for stack in (ends[1:] - ends[:-1] >= _FEWEST_BOXES).nonzero()[0].tolist():
        members = order[ends[stack] + 1 : ends[stack + 1] + 1]
        yield states.body_index.rows[places[members]].tolist()
