"""Tall columns of boxes, which pymunk rocks until they fall, however many iterations it has.

While one is in balance and nothing pushes it, the sway of its boxes against each other is damped.
"""

import cmath
from collections.abc import Iterator

import numpy as np
import pymunk

from ...geometry import Floats
from ..space import Bodies, BodyStates, Mover, Rigid, Trait, center_of_mass, centers_of

_FEWEST = 6
_MOST = 400
"""Boxes in all the columns."""
_LOOK_EVERY = 1 / 15
_BOXES_A_SECOND = 600
"""With more to check, it looks less often."""
_KEPT_A_SECOND = 0.3**60
_MOST_TILT = 0.05
_MOST_SWAY = 40.0
"""In px/s. A box that sways faster has been hit."""
_ANY = pymunk.ShapeFilter()


class Columns:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._columns: list[list[Rigid]] = []
        self._until_look = 0.0

    def look(self, states: BodyStates, dt: float, pixel: float) -> None:
        """Finds them anew, if that is due."""
        self._until_look -= dt
        if self._until_look > 1e-9:
            return
        self._columns, room = [], _MOST
        down = complex(*self._bodies.space.gravity.normalized())
        for rows in _stacked(states, down, pixel) if down else ():
            if len(rows) <= room and not self._bodies.by_row[rows[0]].body.is_sleeping:
                column, room = [self._bodies.by_row[row] for row in rows], room - len(rows)
                if self._is_in_balance(column, down, pixel) and not any(
                    map(self._is_pushed, column)
                ):
                    self._columns.append(column)
        self._until_look = max(_LOOK_EVERY, (_MOST - room) / _BOXES_A_SECOND)

    def steady(self, dt: float, pixel: float) -> None:
        """After a step. It keeps each column's momentum, and only takes energy."""
        if not self._columns:
            return
        across, kept = self._bodies.space.gravity.normalized().perpendicular(), _KEPT_A_SECOND**dt
        for column in self._columns:
            bodies = [rigid.body for rigid in column]
            if not all(map(self._bodies.is_current, column)) or any(map(_is_still, bodies)):
                continue
            velocities = [body.velocity for body in bodies]
            sways = [across.dot(own) for own in velocities]
            mean = float(np.average(sways, weights=[body.mass for body in bodies]))
            if max(abs(sway - mean) for sway in sways) < _MOST_SWAY * pixel:
                for body, velocity, sway in zip(bodies, velocities, sways, strict=True):
                    wanted = velocity + across * ((mean - sway) * (1 - kept))
                    # Setting a velocity would keep it from ever falling asleep.
                    pymunk.Body.update_velocity(body, (wanted - velocity * kept) / dt, kept, dt)

    def _is_in_balance(self, column: list[Rigid], down: complex, pixel: float) -> bool:
        """Whether the weight above each box is over that box, and all of it over the ground."""
        middles = np.array([complex(*center_of_mass(own.body)) for own in column]) / down
        masses = np.array([own.body.mass for own in column])
        widths, heights = _sizes(
            self._bodies.traits[[own.row for own in column]],
            np.array([own.body.angle for own in column]),
            down,
        )
        above = np.cumsum(masses * middles.imag) / np.cumsum(masses)
        if (np.abs(above[:-1] - middles.imag[1:]) > 0.8 * widths[1:]).any() or (
            np.abs(above - middles.imag) > 0.8 * widths
        ).any():
            return False
        under = middles[-1].real + heights[-1] + 2 * pixel
        sides = middles[-1].imag + np.array([-0.9, 0.9]) * widths[-1]
        is_over = [
            self._is_solid((under + 1j * at) * down)
            for at in (*sides, above[-1] - pixel, above[-1] + pixel)
        ]
        return (is_over[0] or is_over[2]) and (is_over[1] or is_over[3])

    def _is_solid(self, point: complex) -> bool:
        return (
            self._bodies.space.point_query_nearest((point.real, point.imag), 1e-7, _ANY) is not None
        )

    def _is_pushed(self, rigid: Rigid) -> bool:
        """From the side, or by a joint or a force."""
        space, body, pushes = self._bodies.space, rigid.body, [0.0]
        across = space.gravity.normalized().perpendicular()
        body.each_arbiter(
            lambda own: pushes.append(
                own.total_impulse.length * (abs(own.normal.dot(across)) > 0.5)
            )
        )
        is_jointed = any(each in space.constraints for each in body.constraints)
        weight = body.mass * space.gravity.length * space.current_time_step
        return is_jointed or rigid.entity in self._bodies.state.acting or max(pushes) > weight / 2


def _is_still(body: pymunk.Body) -> bool:
    return body.body_type != pymunk.Body.DYNAMIC or body.is_sleeping


def _sizes(traits: Floats, angles: Floats, down: complex) -> tuple[Floats, Floats]:
    """Half of each box's width across gravity, and of its height along it."""
    is_upright = np.abs(np.sin(angles - cmath.phase(down))) > 0.5
    width, height = traits[:, Trait.HALF_WIDTH], traits[:, Trait.HALF_HEIGHT]
    return np.where(is_upright, width, height), np.where(is_upright, height, width)


def _stacked(states: BodyStates, down: complex, pixel: float) -> Iterator[list[int]]:
    """The rows of level boxes that stand squarely on each other, from the top down."""
    is_box = (states.trait(Trait.HALF_WIDTH, 0) > 0) & (states.trait(Trait.MOVER, 0) >= Mover.HOST)
    if len(places := np.flatnonzero(is_box)) < _FEWEST:
        return
    is_level = np.abs(np.sin(2 * (states.states[places, 2] - cmath.phase(down)))) < 2 * _MOST_TILT
    if len(places := places[is_level]) < _FEWEST:
        return
    poses, traits = states.states[places], states.traits_at(places)
    middles = centers_of(poses, traits)
    depth, side = (middles / down).real, (middles / down).imag
    widths, heights = _sizes(traits, poses[:, 2], down)
    order = np.argsort(side, kind="stable")
    lanes = np.empty(len(order), np.int64)
    lanes[order] = np.cumsum(np.r_[False, np.diff(side[order]) > widths[order[1:]] / 3])
    order = np.lexsort((depth, lanes))
    upper, lower = order[:-1], order[1:]
    gaps = depth[lower] - depth[upper] - heights[lower] - heights[upper]
    rests = (np.abs(gaps) < heights[lower] / 4 + pixel) & (
        np.abs(side[lower] - side[upper]) < widths[lower] / 2
    )
    ends = np.r_[-1, np.flatnonzero(~rests), len(rests)]
    for at in np.flatnonzero(np.diff(ends) >= _FEWEST).tolist():
        yield states.body_index.rows[places[order[ends[at] + 1 : ends[at + 1] + 1]]].tolist()
