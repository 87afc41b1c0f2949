"""Tells whether one fast body could overshoot into any of the shapes around it.

Most that have something near only roll along it, fly beside it or touch it lightly. Finding that
out here costs a tenth of what `OvershootSolver` does.
"""

import cmath
from collections.abc import Collection
from typing import NamedTuple

import pymunk

from ...space import Bodies, Mover, Rigid, Trait, is_debris_body
from .neighbourhood import DEEPEST_IN_FIXED, DEEPEST_IN_LOOSE
from .overshoots import SKIN

_Box = tuple[float, float, float, float]

_CAUTION = 0.8
"""A body that could come to this share of the tolerated depth is left to the solver."""
_MOST_PARTS = 16
_MOST_TURN = 1.0
"""With more parts, or a turn of more radians in a step, a body is taken for a disc."""
_ANY_LAYER = pymunk.ShapeFilter()


class _Sweep(NamedTuple):
    """All that a part of a body covers in a step: the hull of some points, and a margin."""

    points: list[complex]
    margin: float
    box: _Box


class FastBody:
    """One of our bodies that is fast, and its coming step."""

    def __init__(
        self, bodies: Bodies, rigid: Rigid, state: list[float], dt: float, pixel: float
    ) -> None:
        self._bodies = bodies
        self._rigid = rigid
        self._dt = dt
        self._pixel = pixel
        self._traits = bodies.traits[rigid.row].tolist()
        x, y, angle, vx, vy, spin = state
        self._rotation = cmath.rect(1, angle)
        self._turn = spin * dt
        self._center = complex(x, y) + complex(*rigid.collider.center) * self._rotation
        self._move = complex(vx, vy) * dt
        self._sweeps: list[_Sweep] = []

    def may_overshoot(self) -> bool:
        """Returns False if it is sure that the body needs no holding, and enters no sensor."""
        bodies = self._bodies
        rigid = self._rigid
        mover = self._traits[Trait.MOVER]
        if mover == Mover.NOTHING:
            return False
        is_plain = mover >= Mover.PHYSICS and not rigid.component.sensor
        has_only_our_shapes = len(rigid.body.shapes) == len(rigid.shapes)
        for shape in self._shapes_around(has_only_our_shapes):
            body = shape.body
            if body is rigid.body or (is_plain and is_debris_body(bodies, body, self._pixel)):
                continue
            other = bodies.by_body.get(body)  # type: ignore[arg-type]
            if other is None or other.loan or not has_only_our_shapes:
                return True
            if is_plain:
                if self._may_sink_into(shape, other):
                    return True
            elif rigid.component.sensor or shape.sensor or other.component.type == "dynamic":
                return True
        return False

    def _shapes_around(self, may_filter: bool) -> list[pymunk.Shape]:
        """Returns the shapes near twice the move, since what it meets may be coming as fast."""
        shapes = self._rigid.shapes.values()
        shape_filter = next(iter(shapes)).filter if shapes and may_filter else _ANY_LAYER
        margin = self._traits[Trait.RADIUS] + DEEPEST_IN_LOOSE * self._pixel
        box = _box_around((self._center, self._center + 2 * self._move), margin)
        return self._bodies.space.bb_query(pymunk.BB(*box), shape_filter)

    def _may_sink_into(self, shape: pymunk.Shape, other: Rigid) -> bool:
        """Returns whether the body could end too deep in a shape, or come into it as a sensor."""
        traits = self._traits
        other_traits = self._bodies.traits[other.row].tolist()
        other_move = 0j
        other_turn = 0.0
        if other_traits[Trait.MOVER] != Mover.NOTHING:
            vx, vy, spin = self._bodies.poses.world[other.row, 3:].tolist()
            other_move = complex(vx, vy) * self._dt
            other_turn = abs(spin) * self._dt
        is_sensor = shape.sensor
        thickness = traits[Trait.THICKNESS]
        if other_traits[Trait.MOVER] <= Mover.GAME:
            tolerated = min(0.6 * thickness, DEEPEST_IN_FIXED * self._pixel)
        else:
            thickness += other_traits[Trait.THICKNESS]
            tolerated = min(0.6 * thickness, DEEPEST_IN_LOOSE * self._pixel)
            closing = abs(self._move - other_move) + abs(self._turn) * traits[Trait.LEVER]
            closing += other_turn * other_traits[Trait.LEVER]
            if closing <= tolerated and not is_sensor:
                return False
        # With handlers, the solver also has to know which pairs will merely touch.
        minds_a_touch = is_sensor or self._bodies.changer.has_handlers
        depth = -SKIN * self._pixel if minds_a_touch else _CAUTION * tolerated
        if other_traits[Trait.LEVER]:
            depth -= min(other_turn, 2) * other_traits[Trait.RADIUS]
        if not self._may_overlap(shape, other, other_move, depth):
            return False
        return not (is_sensor and self._is_inside(shape))

    def _may_overlap(self, shape: pymunk.Shape, other: Rigid, move: complex, depth: float) -> bool:
        """Returns False if the body stays less than `depth` deep in a shape that makes a move."""
        self._sweeps = self._sweeps or self._sweep_parts()
        left, top, right, bottom = shape.bb
        left += min(move.real, 0) + depth
        top += min(move.imag, 0) + depth
        right += max(move.real, 0) - depth
        bottom += max(move.imag, 0) - depth
        near = [
            sweep
            for sweep in self._sweeps
            if sweep.box[2] >= left and sweep.box[0] <= right
            if sweep.box[3] >= top and sweep.box[1] <= bottom
        ]
        part = self._bodies.part_of.get(shape)
        if not (near and part):  # a round shape has no corners
            return bool(near)
        x, y, angle = self._bodies.poses.world[other.row, :3].tolist()
        rotation = cmath.rect(1, angle)
        corners = [complex(x, y) + complex(*corner) * rotation for corner in part]
        return not all(_is_outside_a_side(sweep, corners, move, depth) for sweep in near)

    def _sweep_parts(self) -> list[_Sweep]:
        collider = self._rigid.collider
        radius = self._traits[Trait.RADIUS]
        start = self._center
        end = start + self._move
        if not 0 < len(collider.parts) <= _MOST_PARTS or abs(self._turn) > _MOST_TURN:
            return [_Sweep([start, end], radius, _box_around((start, end), radius))]
        local_center = complex(*collider.center)
        end_rotation = self._rotation * cmath.rect(1, self._turn)
        bulge_of_arcs = radius * self._turn**2 / 8
        sweeps = []
        for part in collider.parts:
            arms = [complex(*corner) - local_center for corner in part]
            points = [start + arm * self._rotation for arm in arms]
            points += [end + arm * end_rotation for arm in arms]
            sweeps.append(_Sweep(points, bulge_of_arcs, _box_around(points, bulge_of_arcs)))
        return sweeps

    def _is_inside(self, sensor: pymunk.Shape) -> bool:
        """Returns whether every part of the body is in a sensor already, and so cannot enter."""
        needed_depth = self._traits[Trait.RADIUS] if len(self._rigid.shapes) > 1 else 0.0
        return sensor.point_query((self._center.real, self._center.imag)).distance < -needed_depth


def _is_outside_a_side(sweep: _Sweep, corners: list[complex], move: complex, depth: float) -> bool:
    """Returns whether a sweep stays less than `depth` inside some side of a moving polygon."""
    middle = sum(corners) / len(corners)
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        if start == end:
            continue
        # The imaginary part of a vector times this is how far it leads out through the side.
        outward = abs(end - start) / (end - start)
        if ((middle - start) * outward).imag > 0:
            outward = -outward
        side_height = (start * outward).imag + max((move * outward).imag, 0)
        lowest = min([(point * outward).imag for point in sweep.points]) - sweep.margin
        if side_height - lowest < depth:
            return True
    return False


def _box_around(points: Collection[complex], margin: float) -> _Box:
    xs = [point.real for point in points]
    ys = [point.imag for point in points]
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin
