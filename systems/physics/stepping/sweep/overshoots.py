"""Shortens and diverts the motions of fast bodies in one step, until none overshoots.

A body overshoots if it would end deeper in another than pymunk can put right. It is *held* if its
motion is changed for that. Only the `Neighbourhood`'s motions change here, and no pymunk body does.
"""

import cmath
from collections.abc import Callable, Collection, Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....geometry import Floats, Ints
from ...contacts import Crossing
from ...space import ONE_WAY, Bodies, Mover, Points, Trait, center_of_mass
from .moving_polygons import MovingPolygons
from .neighbourhood import Neighbourhood, tolerated_depths

ShapePair = tuple[pymunk.Shape, pymunk.Shape]

SKIN = 0.5
"""A body that is held overlaps by this many pixels, so that pymunk finds the contact."""
_FEW_PAIRS = 100
_MOST_CORNER_PAIRS = 250_000
_CRUSHING = 30
"""A body this many times heavier than one that it presses on is not held up by it."""


def touches(one: pymunk.Body, other: pymunk.Body) -> bool:
    """Returns whether the last step solved a contact between two bodies."""
    touched: list[pymunk.Body] = []
    one.each_arbiter(lambda arbiter: touched.extend(arbiter.bodies))
    return other in touched


def was_let_through(space: pymunk.Space, one: pymunk.Body, other: pymunk.Body) -> bool:
    """Returns whether two bodies overlapped in the last step, and yet had no contact solved."""
    if touches(one, other):
        return False
    return any(hit.shape.body is other for shape in one.shapes for hit in space.shape_query(shape))


class _Candidates(NamedTuple):
    """The pairs of shapes that close fast enough to overshoot, a row for each."""

    pairs: Ints
    """These are places in `Neighbourhood.shapes`. The first shape's body may always be held."""
    holds_both: NDArray[np.bool_]
    """This is true where the second shape's body may be held too."""
    tolerated: Floats
    """This is how deep the two may end up."""
    closing: Floats
    """This is the most by which the two can come closer in the step."""


class OvershootSolver:
    """Holds the fast bodies of one step, in rounds. It knows bodies by their numbers in `near`."""

    def __init__(
        self,
        bodies: Bodies,
        near: Neighbourhood,
        pixel: float,
        corners_of: Callable[[pymunk.Shape], Points],
        held_before: set[ShapePair],
    ) -> None:
        """`held_before` is the last step's `held`."""
        self._bodies = bodies
        self._near = near
        self._pixel = pixel
        self._corners_of = corners_of
        self._held_before = held_before
        self.held: set[ShapePair] = set()
        """These are the pairs of shapes that this step is expected to bring into contact."""
        self.stopped_by: dict[int, pymunk.Body] = {}
        """For each body that was stopped, this has the first obstacle that stopped it."""
        self._unheld: dict[int, tuple[complex, float]] = {}
        """For each body that is held, this has the move and the turn that it would have made."""
        self._sensor_pairs: dict[ShapePair, None] = {}

    def run_round(self, fast: Ints, may_divert: bool) -> Ints:
        """Holds those of these bodies that overshoot. Returns all whose motions it changed.

        With `may_divert`, a body may slide along its obstacle, or be carried by it.
        """
        candidates = self._candidates(fast)
        if candidates is None:
            return fast[:0]
        near = self._near
        pairs, holds_both, tolerated, closing = candidates
        shapes = [(near.shapes[one], near.shapes[other]) for one, other in pairs.tolist()]
        polygons = self._polygons_of(shapes)
        skin = np.minimum(SKIN * self._pixel, tolerated / 2)
        overshoots = polygons.time_at_depth(np.maximum(tolerated, polygons.depth + skin / 2)) <= 1
        if self._bodies.changer.has_handlers:  # which may let these pass
            self.held.update(compress(shapes, polygons.time_at_depth(skin * 0) <= 1))
        if not np.count_nonzero(overshoots):
            return fast[:0]
        is_pressed = polygons.depth > skin / 2
        times = np.where(is_pressed, 0, polygons.time_at_depth(skin))

        changed: dict[int, None] = {}
        for at in sorted(overshoots.nonzero()[0].tolist(), key=times.__getitem__):
            one, other = near.owners[pairs[at]].tolist()
            holdable = (one, other) if holds_both[at] else (one,)
            unchanged = [number for number in holdable if number not in changed]
            is_one_way = shapes[at][1].collision_type == ONE_WAY
            if is_one_way and not self._is_from_above(shapes[at], polygons, at, times[at]):
                continue
            if not unchanged or self._may_pass(shapes[at], is_pressed[at]):
                continue
            masses = near.traits[[one, other], Trait.MASS]
            if holds_both[at] and is_pressed[at] and masses.max() > _CRUSHING * masses.min():
                continue
            # Two that slide or spin against each other would otherwise be stopped for ever.
            slides = is_pressed[at] and (not holds_both[at] or shapes[at] in self._held_before)
            if slides and may_divert:
                way, depth = polygons.way_out(at)
                # Along a side that turns, the far end of a long wall would count as depth.
                push = way * min(depth - max(polygons.depth[at], skin[at]), closing[at])
                if holds_both[at] and masses[1] < masses[0]:
                    changed |= self._divert(other, -push)
                else:
                    changed |= self._divert(one, push)
                continue
            self.stopped_by.setdefault(one, near.bodies[other])
            if holds_both[at]:
                changed |= self._stop(unchanged, times[at], carrier=None)
            else:
                changed |= self._stop((one,), times[at], carrier=other if may_divert else None)
        return np.fromiter(changed, np.int64)

    def _candidates(self, fast: Ints) -> _Candidates | None:
        near = self._near
        pairs = self._solid_pairs(near.pairs(fast))
        if not len(pairs):
            return None
        one, other = near.owners[pairs].T
        # Debris holds nothing else up.
        holds_both = (near.traits[other, Trait.MOVER] >= Mover.PHYSICS) & ~near.is_debris[one]
        is_fixed = near.traits[other, Trait.MOVER] <= Mover.GAME
        tolerated_in_fixed = tolerated_depths(near.traits[one, Trait.THICKNESS], self._pixel)
        tolerated = np.where(is_fixed, tolerated_in_fixed, near.tolerated_between(one, other))
        turn = near.motions.turn
        lever = near.traits[:, Trait.LEVER]
        closing = np.abs(near.motions.move[one] - near.motions.move[other])
        closing += np.abs(turn[one]) * lever[one] + np.abs(turn[other]) * lever[other]
        matters = closing > tolerated * np.where(is_fixed, 0.5, 1)
        count = np.count_nonzero(matters)
        if not count:
            return None
        if count > _FEW_PAIRS:
            matters &= is_fixed | self._affordable(pairs, matters & ~is_fixed)
        return _Candidates(
            pairs[matters], holds_both[matters], tolerated[matters], closing[matters]
        )

    def _affordable(self, pairs: Ints, is_wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Marks the first of the wanted pairs, as many as one round has the time and memory for.

        In a dense crowd of round things, the pairs grow with the square of the bodies.
        """
        used, places = np.unique(pairs, return_inverse=True)
        counts = np.array([len(self._corners_of(self._near.shapes[at])) for at in used.tolist()])
        costs = np.where(is_wanted, counts[places.reshape(-1, 2)].prod(axis=1), 0)
        return np.asarray(costs.cumsum() <= _MOST_CORNER_PAIRS)

    def _solid_pairs(self, pairs: Ints) -> Ints:
        """Returns the pairs that collide, each with a body that may be held first.

        Pairs with a sensor are set aside for `crossings`.
        """
        near = self._near
        if not len(pairs):
            return pairs
        (used,) = np.bincount(pairs.ravel()).nonzero()
        shapes = [near.shapes[at] for at in used.tolist()]
        filters = np.array([(*shape.filter, shape.sensor) for shape in shapes], np.uint64)
        of_first, of_second = filters[used.searchsorted(pairs).T]
        group, categories, mask, sensor = of_first.T
        other_group, other_categories, other_mask, other_sensor = of_second.T
        meets = ((categories & other_mask) > 0) & ((mask & other_categories) > 0)
        meets &= (group == 0) | (group != other_group)
        has_sensor = (sensor | other_sensor) > 0
        for one, other in pairs[meets & has_sensor].tolist():
            self._sensor_pairs[near.shapes[one], near.shapes[other]] = None
        pairs = pairs[meets & ~has_sensor]
        movers = near.traits[:, Trait.MOVER][near.owners[pairs]]
        pairs = np.where(movers[:, :1] < Mover.PHYSICS, pairs[:, ::-1], pairs)
        first, second = near.owners[pairs].T
        may_be_held = near.traits[first, Trait.MOVER] >= Mover.PHYSICS
        is_obstacle = (near.traits[second, Trait.MOVER] <= Mover.GAME) | ~near.is_debris[second]
        return np.asarray(pairs[may_be_held & is_obstacle])

    def _polygons_of(self, pairs: Collection[ShapePair]) -> MovingPolygons:
        near = self._near
        places: dict[Any, int] = {}
        paired = [places.setdefault(shape, len(places)) for pair in pairs for shape in pair]
        owners = np.array([near.number[shape.body] for shape in places])
        centers = near.traits[owners, Trait.CENTER_X] + 1j * near.traits[owners, Trait.CENTER_Y]
        corners = [
            self._corners_of(shape) - center
            for shape, center in zip(places, centers.tolist(), strict=True)
        ]
        return MovingPolygons(corners, owners, np.array(paired).reshape(-1, 2), near.motions)

    def _is_from_above(
        self, shapes: tuple[Any, Any], polygons: MovingPolygons, pair: int, time: float
    ) -> bool:
        """Returns whether the first shape meets the top of the second, a one-way platform's."""
        rule = self._bodies.one_way
        visitor = shapes[0].body
        platform = shapes[1].body
        depth = polygons.depth[pair]
        normal = polygons.way_apart(pair, time)
        if depth > 0 and touches(visitor, platform):
            return True
        if not rule.is_top(normal):
            return False
        return rule.is_within_lip(platform, center_of_mass(visitor), normal, depth)

    def _may_pass(self, shapes: tuple[Any, Any], is_pressed: bool) -> bool:
        """Returns whether a joint lets two shapes overlap, or a host's handler has let them."""
        one = shapes[0].body
        other = shapes[1].body
        for constraint in self._constraints_on(one):
            if other in (constraint.a, constraint.b) and not constraint.collide_bodies:
                return True
        self.held.add(shapes)
        if not (is_pressed and shapes in self._held_before):
            return False
        if shapes[1].collision_type == ONE_WAY and not self._bodies.changer.has_handlers:
            return False
        return not touches(one, other)

    def _constraints_on(self, body: pymunk.Body) -> list[pymunk.Constraint]:
        # `body.constraints` also has removed ones, until the garbage collector gets round to them.
        space = self._bodies.space
        return [constraint for constraint in body.constraints if constraint in space.constraints]

    def _stop(self, numbers: Iterable[int], time: float, carrier: int | None) -> dict[int, None]:
        """Lets bodies go only `time` of their way. Returns those whose motions have changed.

        All that is jointed to them stops too, or the joints would stretch. For the rest of the step
        they go along with `carrier`.
        """
        motions = self._near.motions
        changed: dict[int, None] = {}
        for number in self._with_jointed(numbers, but_for=carrier):
            move = motions.move[number] * time
            turn = motions.turn[number] * time
            if carrier is not None and (motions.move[carrier] or motions.turn[carrier]):
                pivot = motions.center[carrier] + motions.move[carrier] * time
                arm = motions.center[number] + move - pivot
                time_left = 1 - time
                swing = arm * (cmath.rect(1, motions.turn[carrier] * time_left) - 1)
                move += motions.move[carrier] * time_left + swing
            changed |= self._set_motion(number, move, turn)
        return changed

    def _with_jointed(self, numbers: Iterable[int], but_for: int | None) -> list[int]:
        """Returns these bodies, and all that joints lead to from them and that may be held."""
        near = self._near
        group = list(numbers)
        for number in group:  # which grows meanwhile
            for constraint in self._constraints_on(near.bodies[number]):
                for body in (constraint.a, constraint.b):
                    end = near.number.get(body)
                    if end is None or end in group or end == but_for:
                        continue
                    if near.traits[end, Trait.MOVER] >= Mover.PHYSICS:
                        group.append(end)
        return group

    def _divert(self, number: int, push: complex) -> dict[int, None]:
        motions = self._near.motions
        return self._set_motion(number, motions.move[number] + push, motions.turn[number])

    def _set_motion(self, number: int, move: complex, turn: float) -> dict[int, None]:
        """Sets a body's motion. The result has its number if that was a change."""
        motions = self._near.motions
        old_motion = motions.move[number], motions.turn[number]
        if (move, turn) == old_motion:
            return {}
        self._unheld.setdefault(number, old_motion)
        motions.move[number] = move
        motions.turn[number] = turn
        return {number: None}

    def setbacks(self) -> dict[int, tuple[complex, float]]:
        """Returns the move and the turn that each held body has lost."""
        motions = self._near.motions
        return {
            number: (complex(move - motions.move[number]), float(turn - motions.turn[number]))
            for number, (move, turn) in self._unheld.items()
        }

    def crossings(self) -> list[Crossing]:
        """Returns each entry of a body into a sensor that the held motions lead to."""
        if not self._sensor_pairs:
            return []
        near = self._near
        polygons = self._polygons_of(self._sensor_pairs)
        times = polygons.time_at_depth(np.zeros(len(self._sensor_pairs))).tolist()
        crossings = []
        for at, (shapes, time) in enumerate(zip(self._sensor_pairs, times, strict=True)):
            if not 0 < time <= 1:
                continue
            pair: list[Any] = [shape.body for shape in shapes]
            one, other = map(self._bodies.by_body.get, pair)
            number = near.number[pair[0]]
            point = complex(near.motions.center[number] + near.motions.move[number] * time)
            way, _ = polygons.way_out(at)
            for sensor, visitor, normal in ((one, other, -way), (other, one, way)):
                if sensor is not None and sensor.component.sensor:
                    visitor_entity = visitor.entity if visitor else 0
                    crossings.append(Crossing(sensor.entity, visitor_entity, point, normal))
        return crossings
