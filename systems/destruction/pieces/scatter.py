"""Sets new pieces moving: a shell goes on through what gave way, and nothing stays wedged."""

import math
from collections.abc import Container, Iterable

import numpy as np
import pymunk

from ....ecs import App
from ....psr import Vec2
from ...fracture import WORLD
from ...geometry import Floats, Ints
from ...physics import (
    Body,
    BodyType,
    Collider,
    Physics,
    Points,
    Rebound,
    SolvedStep,
    center_of_mass,
)
from ..model import Breakable, Piece, Strike, bond_ends
from .shard_maker import NewShard

_PASSING = 0.1
"""For this many seconds, freed pieces collide with neither each other nor what struck them."""
_SLIPPERY = 0.5
"""For this many seconds, pieces that were freed from a hole have little friction."""
_SPRAY = 0.35
"""A piece flies back out of a crater with this share of the speed that it would have had."""
_SQUIRT = 0.6
"""A piece flies out from between a striker and a floor with this share of that speed."""
_NUDGE = 90.0
"""A freed piece gains at most the energy of this speed, in px/s. It is all that breaking adds."""
_TIPPING = 0.12
"""What gives way under load has swung about its last bonds for this many seconds."""
_SPIN = 0.35
"""The edge of a shattered piece turns about its middle at up to this share of its speed."""
_OUT_OF_THE_WAY = 4.0
"""A piece that is more chunks than this from a striker's path gets none of its momentum."""
_SMALL = 6
"""A piece is small if it has less area than this many chunks."""
_MOST_WALL_CHUNKS = 64
"""The walls around a larger piece are not looked at."""


def undo_bounces(app: App, strikes: list[Strike], giving_way: Container[int]) -> None:
    """Gives strikers back their speed, less the cost of what they broke.

    The solver has bounced them as if nothing had broken. `giving_way` has the `id` of each impact
    that went through.
    """
    steps = app.service(Physics).core.aftermath.steps
    by_step: dict[SolvedStep, list[Strike]] = {}
    for strike in strikes:
        if step := steps.get(id(strike.impact)):
            by_step.setdefault(step, []).append(strike)
    for step, its_strikes in by_step.items():
        rebounds = step.rebounds([strike.impact for strike in its_strikes])
        costs: dict[Rebound, float] = {}
        to_undo: dict[Rebound, None] = {}
        for strike, rebound in zip(its_strikes, rebounds, strict=True):
            costs[rebound] = costs.get(rebound, 0.0) + strike.cost
            strike.is_backed = rebound.passed_on(strike.impact, strike.side)
            if id(strike.impact) in giving_way:
                to_undo[rebound] = None
        for rebound in to_undo:
            rebound.undo(costs[rebound], step.fall)


class Scatter:
    """Moves the pieces of one split, of which the first has kept the entity."""

    def __init__(
        self, app: App, breakable: Breakable, pieces: list[int], shards: list[NewShard]
    ) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakable = breakable
        self._keeper = pieces[0]
        self._freed = list(filter(self._is_dynamic, pieces[1:]))
        self._small = list(filter(self._is_small, self._freed))
        self._shards = shards
        self._is_keeper_fixed = not self._is_dynamic(self._keeper)
        leaves_a_hole = self._is_keeper_fixed and (self._freed or shards)
        self.way_out = self._find_way_out() if leaves_a_hole else Vec2()
        """It leads away from the walls of the hole. It is 1 long off a flat side, 0 in a tunnel."""

    def _is_dynamic(self, entity: int) -> bool:
        return self._app.component(entity, Body).type is BodyType.DYNAMIC

    def _is_small(self, entity: int) -> bool:
        return self._app.component(entity, Collider).area < _SMALL * self._breakable.chunk_size**2

    def _find_way_out(self) -> Vec2:
        family = self._breakable.family
        owners = family.actor_indices
        keeper = self._app.component(self._keeper, Piece).actor
        actors = [family.actor(self._app.component(entity, Piece).actor) for entity in self._freed]
        freed = [actor.chunk_array for actor in actors] + [shard.chunks for shard in self._shards]
        walls = [
            bond
            for chunks in freed
            if len(chunks) <= _MOST_WALL_CHUNKS
            for chunk in chunks.tolist()
            for other, bond in family.structure.links(chunk)
            if other == WORLD or owners.item(other) == keeper
        ]
        if not walls:
            return Vec2()
        bonds = family.bonds
        rows = np.array(walls)
        lengths = bonds.length[rows]
        signed_lengths = np.where(owners[bonds.a[rows]] == keeper, lengths, -lengths)
        way = Vec2(*(signed_lengths @ bonds.normal[rows] / lengths.sum()).tolist())
        return way.rotated(math.degrees(self._physics.body(self._keeper).angle))

    def follow_through(self, strike: Strike) -> None:
        """Has the striker share its momentum with the pieces in its way, without bouncing."""
        impact = strike.impact
        striker = impact.bodies[1 - strike.side]
        strikers_entity = impact.entities[1 - strike.side]
        flying = list(self._freed)
        if not self._is_keeper_fixed and self._is_small(self._keeper):
            flying.append(self._keeper)
        if striker.space is not None:
            bodies = [*map(self._physics.body, flying), *(shard.body for shard in self._shards)]
            offsets = [(center_of_mass(body) - impact.point, body) for body in bodies]
            for offset, body in sorted(offsets, key=lambda pair: pair[0].length):
                self._carry_along(strike, striker, body, offset)
        passing = list(filter(self._is_small, flying))
        if strikers_entity and striker.body_type == pymunk.Body.DYNAMIC:
            passing.append(strikers_entity)
        self._physics.let_pass(passing, _PASSING)

    def _carry_along(
        self, strike: Strike, striker: pymunk.Body, piece: pymunk.Body, offset: Vec2
    ) -> None:
        """Moves one piece, at an offset from the impact. Those aside from the path get less."""
        size = self._breakable.chunk_size
        heading = strike.impact.normal * (1 if strike.side else -1)
        aside = heading.cross(offset) / size
        remoteness = aside / 3 if strike.is_backed else aside
        if abs(remoteness) > _OUT_OF_THE_WAY:
            return
        way = (heading + heading.rotated(90) * max(-0.7, min(aside * 0.3, 0.7))).normalized()
        closing_speed = way.dot(striker.velocity - piece.velocity)
        impulse = max(closing_speed, 0) * piece.mass / (1 + piece.mass / striker.mass)
        paid = way * (impulse / (1 + remoteness**2) ** 1.5)
        is_in_a_crater = self.way_out.dot(heading) < -0.2
        if is_in_a_crater:
            gained = (paid - heading * (2 * paid.dot(heading))) * _SPRAY
        elif strike.is_backed:  # The floor takes the striker's momentum.
            lift = 10 + 25 * min(abs(aside), 1)
            gained = heading.rotated(math.copysign(90 + lift, aside)) * (paid.length * _SQUIRT)
        else:
            gained = paid
        spin = math.copysign(gained.length / piece.mass / size, aside) * 0.3
        _exchange(striker, piece, paid, gained, spin)

    def unwedge(self) -> None:
        """Nudges small pieces and makes them slippery, or they would jam in the holes they fit."""
        if not self._is_keeper_fixed:
            return
        self._physics.lubricate(self._small, 0.1, _SLIPPERY)
        way = self.way_out.normalized()
        bodies = list(map(self._physics.body, self._nudged()))
        if self.way_out.length > 0.1:
            bodies += [shard.body for shard in self._shards]
        for body in bodies:
            lacking = _NUDGE * self._breakable.pixel - abs(way.dot(body.velocity))
            body.velocity += way * max(lacking, 0)

    def _nudged(self) -> list[int]:
        return self._small if self._is_keeper_fixed and self.way_out.length > 0.1 else []

    def tip_over(self, broken_bonds: Ints | None) -> None:
        """Turns what gave way under load, as if it had swung about its last bonds.

        The solver knows only static structures, so that moment's turning is given here. Without it
        the two halves of a bridge would drop level.
        """
        family = self._breakable.family
        bonds = np.empty(0, np.int64) if broken_bonds is None else broken_bonds
        holders = family.actor_indices[bond_ends(family.bonds, bonds)]
        for entity in sorted({self._keeper, *self._freed}.difference(self._nudged())):
            body = self._physics.body(entity)
            piece = self._app.component(entity, Piece)
            held_it = (holders == piece.actor).any(axis=0)
            if body.body_type != pymunk.Body.DYNAMIC or not held_it.any():
                continue
            pivot = family.bonds.centroid[bonds[held_it]].mean(axis=0)
            arm = center_of_mass(body) - body.local_to_world(tuple(pivot - piece.origin))
            spread = self._physics.collider(entity).gyration + arm.dot(arm)
            most = _NUDGE * self._breakable.pixel / math.sqrt(spread)
            gravity = self._physics.core.gravity_on(entity)
            spin = max(-most, min(arm.cross(gravity) * _TIPPING / spread, most))
            body.angular_velocity += spin
            body.velocity += arm.rotated(90) * spin


def _exchange(
    striker: pymunk.Body, piece: pymunk.Body, paid: Vec2, gained: Vec2, spin: float
) -> None:
    """One loses an impulse, and the other gains one and a spin, as far as that makes no energy."""
    if piece.moment == math.inf:
        spin = 0.0
    turning = piece.moment * spin if spin else 0.0
    is_movable = striker.body_type == pymunk.Body.DYNAMIC
    # For a share s of it, the energy changes by `a s² + b s`, as a fixed striker sees it.
    a = (paid.dot(paid) / striker.mass + gained.dot(gained) / piece.mass + turning * spin) / 2
    b = gained.dot(piece.velocity) - (paid if is_movable else gained).dot(striker.velocity)
    b += turning * piece.angular_velocity
    if a > 0 and b < 0:
        share = min(-b / a, 1.0)
        if is_movable:
            striker.velocity -= paid * (share / striker.mass)
        piece.velocity += gained * (share / piece.mass)
        piece.angular_velocity += spin * share


def kicks(
    app: App, places: Points, masses: Floats, gyrations: Floats, speed: float
) -> tuple[Points, Floats]:
    """Returns the velocities and the spins that send pieces outward, and add no momentum."""
    weights = masses / masses.sum()
    arms = places - weights @ places
    lengths = np.abs(arms) + 1e-12
    stray, turn = app.random("shatter").uniform(-1, 1, (2, len(places)))
    # The outer ones are faster, so that none runs into another.
    gains = arms / lengths * (0.5 + 0.5 * lengths / lengths.mean()) * (1 + stray / 8) * speed
    spins = turn * (_SPIN * speed) / np.sqrt(np.maximum(gyrations, 1e-6))
    return gains - weights @ gains, spins


def fling(app: App, pieces: Iterable[int], shards: list[NewShard], speed: float) -> None:
    """Sends new shards, and the dynamic ones among some pieces, outward at about a speed."""
    physics = app.service(Physics)
    bodies = []
    places = []
    gyrations = []
    for entity in filter(app.exists, pieces):
        body = physics.core.body_or_ground(entity)
        if body.body_type == pymunk.Body.DYNAMIC:
            collider = physics.collider(entity)
            bodies.append(body)
            places.append(complex(*body.local_to_world(collider.center)))
            gyrations.append(collider.gyration)
    for shard in shards:
        bodies.append(shard.body)
        places.append(complex(*shard.body.position))
        gyrations.append(shard.figures.gyration)
    if not bodies:
        return
    masses = np.array([body.mass for body in bodies])
    gains, spins = kicks(app, np.array(places), masses, np.array(gyrations), speed)
    for body, gain, spin in zip(bodies, gains.tolist(), spins.tolist(), strict=True):
        body.velocity += gain.real, gain.imag
        body.angular_velocity += spin if body.moment < math.inf else 0.0
