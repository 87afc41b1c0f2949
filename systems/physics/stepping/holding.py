"""Shortens and diverts the motions of fast bodies in one step, until none overshoots."""

import cmath
from collections.abc import Callable, Collection, Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ...geometry import Ints
from ..space import ONE_WAY, Bodies, Mover, Points, Trait, center_of_mass
from .meeting import Meetings
from .neighbourhood import Neighbourhood, tolerated_depths

SKIN = 0.5
"""Pixels by which a body that is held overlaps, so that pymunk finds the contact."""
_FEW_PAIRS = 100
_MOST_CORNER_PAIRS = 250_000
_CRUSHING = 30
"""A body this many times heavier than one that it presses on is not held up by it."""


class Crossing(NamedTuple):
    """A body that comes into a sensor during a step. Entities are 0 for a host's."""

    sensor: int
    visitor: int
    point: complex
    normal: complex


def touches(one: pymunk.Body, other: pymunk.Body) -> bool:
    """Whether the last step solved a contact between them."""
    touched: list[pymunk.Body] = []
    one.each_arbiter(lambda arbiter: touched.extend(arbiter.bodies))
    return other in touched


def was_let_through(space: pymunk.Space, one: pymunk.Body, other: pymunk.Body) -> bool:
    """Whether two bodies overlapped in the last step, and yet it solved no contact for them."""
    if touches(one, other):
        return False
    return any(hit.shape.body is other for shape in one.shapes for hit in space.shape_query(shape))


class Holding:
    def __init__(
        self,
        bodies: Bodies,
        near: Neighbourhood,
        pixel: float,
        corners: Callable[[pymunk.Shape], Points],
        held_before: set[tuple[pymunk.Shape, pymunk.Shape]],
    ) -> None:
        self.held: set[tuple[pymunk.Shape, pymunk.Shape]] = set()
        self._bodies, self._near, self._pixel, self._corners = bodies, near, pixel, corners
        self.stopped_by: dict[int, pymunk.Body] = {}
        self._held_before = held_before
        self._unheld: dict[int, tuple[complex, float]] = {}
        """The move and the turn that each would have made."""
        self._sensing: dict[tuple[pymunk.Shape, pymunk.Shape], None] = {}

    def hold(self, fast: Ints, may_divert: bool) -> Ints:
        """One round for these bodies. Returns those whose motions it changed."""
        near = self._near
        pairs = self._solid_pairs(near.pairs(fast))
        if not len(pairs):
            return fast[:0]
        one, other = near.owners[pairs].T
        is_loose = self._holds_both(one, other)
        own = tolerated_depths(near.traits[one, Trait.THICKNESS], self._pixel)
        is_fixed = near.traits[other, Trait.MOVER] <= Mover.GAME
        tolerated = np.where(is_fixed, own, near.tolerated_between(one, other))
        motions, lever = near.motions, near.traits[:, Trait.LEVER]
        closing = np.abs(motions.move[one] - motions.move[other])
        closing += (
            np.abs(motions.turn[one]) * lever[one] + np.abs(motions.turn[other]) * lever[other]
        )
        if not (matters := closing > tolerated * np.where(is_fixed, 0.5, 1)).any():
            return fast[:0]
        if np.count_nonzero(matters) > _FEW_PAIRS:
            matters &= is_fixed | self._affordable(pairs, matters & ~is_fixed)
        pairs, tolerated, is_loose = pairs[matters], tolerated[matters], is_loose[matters]
        closing = closing[matters]
        shapes = [(near.shapes[a], near.shapes[b]) for a, b in pairs.tolist()]
        meetings = self._meetings(shapes)
        skin = np.minimum(SKIN * self._pixel, tolerated / 2)
        overshoots = meetings.time_at_depth(np.maximum(tolerated, meetings.depth + skin / 2)) <= 1
        if self._bodies.changer.has_handlers:  # which may let these pass
            self.held.update(compress(shapes, meetings.time_at_depth(skin * 0) <= 1))
        if not overshoots.any():
            return fast[:0]
        is_pressed = meetings.depth > skin / 2
        times = np.where(is_pressed, 0, meetings.time_at_depth(skin))
        changed: dict[int, None] = {}
        for at in sorted(np.flatnonzero(overshoots).tolist(), key=times.__getitem__):
            a, b = near.owners[pairs[at]].tolist()
            due = [own for own in (a, b)[: 1 + int(is_loose[at])] if own not in changed]
            if shapes[at][1].collision_type == ONE_WAY and not self._is_from_above(
                shapes[at], meetings, at, times[at]
            ):
                continue
            if not due or self._may_pass(shapes[at], is_pressed[at]):
                continue
            # Two that slide or spin against each other would otherwise be stopped for ever.
            slides = is_pressed[at] and (not is_loose[at] or shapes[at] in self._held_before)
            masses = near.traits[[a, b], Trait.MASS]
            if is_loose[at] and is_pressed[at] and masses.max() > _CRUSHING * masses.min():
                continue
            if slides and may_divert:
                way, depth = meetings.way_out(at)
                # Along a side that turns, the far end of a long wall would count as depth.
                push = way * min(depth - max(meetings.depth[at], skin[at]), closing[at])
                own, push = (b, -push) if is_loose[at] and masses[1] < masses[0] else (a, push)
                changed |= self._set(own, motions.move[own] + push, motions.turn[own])
                continue
            self.stopped_by.setdefault(a, near.bodies[b])
            if is_loose[at]:
                changed |= self._stop(due, times[at], None)
            else:
                changed |= self._stop((a,), times[at], b if may_divert else None)
        return np.fromiter(changed, np.int64)

    def _affordable(self, pairs: Ints, is_wanted: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Marks the first of the wanted pairs, as many as one round has the time and memory for.

        In a dense crowd of round things, the pairs grow with the square of the bodies.
        """
        used, places = np.unique(pairs, return_inverse=True)
        counts = np.array([len(self._corners(self._near.shapes[at])) for at in used.tolist()])
        costs = counts[places.reshape(-1, 2)].prod(axis=1) * is_wanted
        return np.asarray(costs.cumsum() <= _MOST_CORNER_PAIRS)

    def _solid_pairs(self, pairs: Ints) -> Ints:
        """Of those that collide, the first of each being one that we may hold."""
        near = self._near
        if not len(pairs):
            return pairs
        used, places = np.unique(pairs, return_inverse=True)
        shapes = [near.shapes[at] for at in used.tolist()]
        rows = np.array([(*shape.filter, shape.sensor) for shape in shapes], np.uint64)
        one, other = rows[places.reshape(-1, 2).T]
        meets = ((one[:, 1] & other[:, 2]) > 0) & ((one[:, 2] & other[:, 1]) > 0)
        meets &= (one[:, 0] == 0) | (one[:, 0] != other[:, 0])
        is_sensed = (one[:, 3] | other[:, 3]) > 0
        for a, b in pairs[meets & is_sensed].tolist():
            self._sensing[near.shapes[a], near.shapes[b]] = None
        pairs = pairs[meets & ~is_sensed]
        movers, is_debris = near.traits[:, Trait.MOVER][near.owners[pairs]], near.is_debris
        pairs = np.where(movers[:, :1] < Mover.PHYSICS, pairs[:, ::-1], pairs)
        one, other = near.owners[pairs].T
        is_fixed = near.traits[other, Trait.MOVER] <= Mover.GAME
        is_ours = near.traits[one, Trait.MOVER] >= Mover.PHYSICS
        return np.asarray(pairs[is_ours & (is_fixed | ~is_debris[other])])

    def _holds_both(self, one: Ints, other: Ints) -> NDArray[np.bool_]:
        """Debris holds nothing else up."""
        near = self._near
        return np.asarray((near.traits[other, Trait.MOVER] >= Mover.PHYSICS) & ~near.is_debris[one])

    def _meetings(self, pairs: Collection[tuple[pymunk.Shape, pymunk.Shape]]) -> Meetings:
        near, numbers = self._near, dict[Any, int]()
        rows = [numbers.setdefault(shape, len(numbers)) for pair in pairs for shape in pair]
        owners = np.array([near.number[shape.body] for shape in numbers])
        centers = (near.traits[owners, 0] + 1j * near.traits[owners, 1]).tolist()
        corners = [self._corners(shape) - own for shape, own in zip(numbers, centers, strict=True)]
        meetings = Meetings(corners, owners, np.reshape(rows, (-1, 2)))
        meetings.follow(near.motions)
        return meetings

    def _is_from_above(
        self, shapes: tuple[Any, Any], meetings: Meetings, pair: int, time: float
    ) -> bool:
        """Whether the first shape meets the top of the second, which is a one-way platform's."""
        rule = self._bodies.one_way
        visitor, platform = shapes[0].body, shapes[1].body
        depth, normal = meetings.depth[pair], meetings.way_apart(pair, time)
        if depth > 0 and touches(visitor, platform):
            return True
        if not rule.is_top(normal):
            return False
        return rule.is_within_lip(platform, center_of_mass(visitor), normal, depth)

    def _may_pass(self, shapes: tuple[Any, Any], is_pressed: bool) -> bool:
        """Whether a joint lets the two overlap, or a host's handler has let them."""
        one, other = shapes[0].body, shapes[1].body
        if any(other in (own.a, own.b) and not own.collide_bodies for own in self._joints(one)):
            return True
        self.held.add(shapes)
        if not (is_pressed and shapes in self._held_before):
            return False
        if shapes[1].collision_type == ONE_WAY and not self._bodies.changer.has_handlers:
            return False
        return not touches(one, other)

    def _joints(self, body: pymunk.Body) -> list[pymunk.Constraint]:
        # `body.constraints` also has removed ones, until the garbage collector gets round to them.
        return [own for own in body.constraints if own in self._bodies.space.constraints]

    def _stop(self, numbers: Iterable[int], time: float, carrier: int | None) -> dict[int, None]:
        """They go only that share of their way, with all that is jointed to them, or the joints
        would stretch. For the rest of the step they go along with `carrier`."""
        near, motions = self._near, self._near.motions
        group, changed = list(numbers), dict[int, None]()
        for number in group:
            for own in self._joints(near.bodies[number]):
                ends = (near.number.get(end) for end in (own.a, own.b))
                ours = (
                    n
                    for n in ends
                    if n is not None and near.traits[n, Trait.MOVER] >= Mover.PHYSICS
                )
                group += [n for n in ours if n not in group and n != carrier]
        for number in group:
            move, turn = motions.move[number] * time, motions.turn[number] * time
            if carrier is not None and (motions.move[carrier] or motions.turn[carrier]):
                pivot = motions.center[carrier] + motions.move[carrier] * time
                arm, left = motions.center[number] + move - pivot, 1 - time
                move += motions.move[carrier] * left + arm * (
                    cmath.rect(1, motions.turn[carrier] * left) - 1
                )
            changed |= self._set(number, move, turn)
        return changed

    def _set(self, number: int, move: complex, turn: float) -> dict[int, None]:
        motions = self._near.motions
        if (move, turn) == (motions.move[number], motions.turn[number]):
            return {}
        self._unheld.setdefault(number, (motions.move[number], motions.turn[number]))
        motions.move[number], motions.turn[number] = move, turn
        return {number: None}

    def setbacks(self) -> dict[int, tuple[complex, float]]:
        motions = self._near.motions
        return {
            number: (complex(move - motions.move[number]), float(turn - motions.turn[number]))
            for number, (move, turn) in self._unheld.items()
        }

    def crossings(self) -> list[Crossing]:
        if not self._sensing:
            return []
        near, meetings, found = self._near, self._meetings(self._sensing), []
        times = meetings.time_at_depth(np.zeros(len(self._sensing))).tolist()
        for at, (shapes, time) in enumerate(zip(self._sensing, times, strict=True)):
            if 0 < time <= 1:
                one, other = (self._bodies.by_body.get(shape.body) for shape in shapes)  # type: ignore[arg-type]
                number = near.number[shapes[0].body]  # type: ignore[index]
                point = complex(near.motions.center[number] + near.motions.move[number] * time)
                way, _ = meetings.way_out(at)
                for sensor, visitor, normal in ((one, other, -way), (other, one, way)):
                    if sensor is not None and sensor.component.sensor:
                        found.append(
                            Crossing(sensor.entity, visitor.entity if visitor else 0, point, normal)
                        )
        return found
