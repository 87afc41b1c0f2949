"""How pieces leave: a shell goes on through what gave way, and nothing stays wedged."""

import math
from collections.abc import Container

import numpy as np
import pymunk

from ....ecs import App
from ....psr import Vec2
from ...fracture import WORLD
from ...geometry import Ints
from ...physics import Physics, Rebound, SolvedStep, center_of_mass
from ..model import Breakable, Piece, Strike, bond_ends

_PASSING = 0.1
"""Seconds for which freed pieces collide with neither each other nor what struck them."""
_SLIPPERY = 0.5
_SPRAY = 0.35
"""In a crater, the share of the speed that a piece would have had with which it flies back out."""
_SQUIRT = 0.6
"""Likewise, with which it flies out sideways from between a striker and a floor."""
_NUDGE = 90.0
"""In px/s. A freed piece gains at most the energy of this speed. It is all that breaking adds."""
_TIPPING = 0.12
"""Seconds."""


def undo_bounces(app: App, strikes: list[Strike], giving_way: Container[int]) -> None:
    """The solver has bounced them as if nothing had broken. Only what broke is to be paid for.

    `giving_way` has the `id` of each impact that went through.
    """
    steps, by_step = app.service(Physics).core.aftermath.steps, dict[SolvedStep, list[Strike]]()
    for strike in strikes:
        if step := steps.get(id(strike.impact)):
            by_step.setdefault(step, []).append(strike)
    for step, own in by_step.items():
        costs: dict[Rebound, float] = {}
        due: dict[Rebound, None] = {}
        for strike, rebound in zip(own, step.rebounds([each.impact for each in own]), strict=True):
            costs[rebound] = costs.get(rebound, 0.0) + strike.cost
            strike.is_backed = rebound.passed_on(strike.impact, strike.side)
            if id(strike.impact) in giving_way:
                due[rebound] = None
        for rebound in due:
            rebound.undo(costs[rebound], step.fall)


class Scatter:
    """For the pieces of one split."""

    def __init__(self, app: App, breakable: Breakable, pieces: list[int]) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakable = breakable
        self._keeper = pieces[0]
        self._freed = [
            e for e in pieces[1:] if self._physics.body(e).body_type == pymunk.Body.DYNAMIC
        ]
        self._small = list(filter(self._is_small, self._freed))
        self._held = self._physics.body(self._keeper).body_type != pymunk.Body.DYNAMIC
        self.way_out = self._find_way_out() if self._held and self._freed else Vec2()

    def _is_small(self, entity: int) -> bool:
        is_loose = self._physics.body(entity).body_type == pymunk.Body.DYNAMIC
        return is_loose and self._physics.collider(entity).area < 6 * self._breakable.chunk_size**2

    def _find_way_out(self) -> Vec2:
        """Away from the walls of the hole: length 1 off a flat side, 0 in a hole right through."""
        family = self._breakable.family
        labels = family.actor_indices
        keeper = self._app.component(self._keeper, Piece).actor
        actors = [family.actor(self._app.component(e, Piece).actor) for e in self._freed]
        walls = [
            bond
            for actor in actors
            if actor.size <= 64
            for chunk in actor.chunks
            for other, bond in family.structure.links(chunk)
            if other == WORLD or labels[other] == keeper
        ]
        if not walls:
            return Vec2()
        bonds = family.bonds.rows(walls)
        inward = np.where(labels[bonds.a] == keeper, 1.0, -1.0) * bonds.length
        way = Vec2(*(inward @ bonds.normal / bonds.length.sum()).tolist())
        return way.rotated(math.degrees(self._physics.body(self._keeper).angle))

    def follow_through(self, strike: Strike) -> None:
        """The striker shares its momentum with the pieces in its way, without bouncing."""
        impact, size = strike.impact, self._breakable.chunk_size
        striker, other = impact.bodies[1 - strike.side], impact.entities[1 - strike.side]
        heading = impact.normal * (1 if strike.side else -1)
        is_crater = self.way_out.dot(heading) < -0.2
        flying = self._freed + [self._keeper] * self._is_small(self._keeper)
        bodies = map(self._physics.body, flying) if striker.space is not None else ()
        offsets = [(center_of_mass(body) - impact.point, body) for body in bodies]
        for offset, body in sorted(offsets, key=lambda pair: pair[0].length):
            aside = heading.cross(offset) / size
            way = (heading + heading.rotated(90) * max(-0.7, min(aside * 0.3, 0.7))).normalized()
            closing = way.dot(striker.velocity - body.velocity)
            shared = max(closing, 0) * body.mass / (1 + body.mass / striker.mass)
            paid = got = way * (
                shared / (1 + (aside / 3 if strike.is_backed else aside) ** 2) ** 1.5
            )
            if is_crater:
                got = (paid - heading * (2 * paid.dot(heading))) * _SPRAY
            elif strike.is_backed:  # the floor takes the striker's momentum
                lift = 10 + 25 * min(abs(aside), 1)
                got = heading.rotated(math.copysign(90 + lift, aside)) * (paid.length * _SQUIRT)
            _exchange(
                striker, body, paid, got, math.copysign(got.length / body.mass / size, aside) * 0.3
            )
        passing = [entity for entity in flying if self._is_small(entity)]
        is_movable = striker.body_type == pymunk.Body.DYNAMIC
        self._physics.let_pass([*passing, other] if is_movable and other else passing, _PASSING)

    def unwedge(self) -> None:
        """Chunks jam in the holes that they fitted, unless they are nudged and slippery."""
        if not self._held:
            return
        self._physics.lubricate(self._small, 0.1, _SLIPPERY)
        way = self.way_out.normalized()
        for body in map(self._physics.body, self._nudged):
            body.velocity += way * max(
                _NUDGE * self._breakable.pixel - abs(way.dot(body.velocity)), 0
            )

    @property
    def _nudged(self) -> list[int]:
        return self._small if self._held and self.way_out.length > 0.1 else []

    def tip_over(self, broken: Ints | None) -> None:
        """What gives way under load swings about its last bonds before they part.

        The solver knows only static structures, so that moment's turning is given here. Without it
        the two halves of a bridge would drop level.
        """
        app, family = self._app, self._breakable.family
        bonds = np.empty(0, np.int64) if broken is None else broken
        holders = family.actor_indices[bond_ends(family.bonds, bonds)]
        for entity in sorted({self._keeper, *self._freed}.difference(self._nudged)):
            body, piece = self._physics.body(entity), app.component(entity, Piece)
            own = (holders == piece.actor).any(axis=0)
            if body.body_type == pymunk.Body.DYNAMIC and own.any():
                middle = family.bonds.centroid[bonds[own]].mean(axis=0)
                arm = center_of_mass(body) - body.local_to_world(tuple(middle - piece.origin))
                spread = self._physics.collider(entity).gyration + arm.dot(arm)
                most = _NUDGE * self._breakable.pixel / math.sqrt(spread)
                spin = max(-most, min(arm.cross(app.settings.gravity) * _TIPPING / spread, most))
                body.angular_velocity += spin
                body.velocity += arm.rotated(90) * spin


def _exchange(striker: pymunk.Body, piece: pymunk.Body, paid: Vec2, got: Vec2, spin: float) -> None:
    """One loses an impulse, and the other gains one and a spin, as far as that makes no energy."""
    spin *= piece.moment < math.inf
    turning = piece.moment * spin if spin else 0.0
    # For a share s of it, the energy changes by `a s² + b s`, as a fixed striker sees it.
    is_movable = striker.body_type == pymunk.Body.DYNAMIC
    a = (paid.dot(paid) / striker.mass + got.dot(got) / piece.mass + turning * spin) / 2
    b = got.dot(piece.velocity) - (paid if is_movable else got).dot(striker.velocity)
    b += turning * piece.angular_velocity
    if a > 0 and b < 0:
        share = min(-b / a, 1.0)
        if is_movable:
            striker.velocity -= paid * (share / striker.mass)
        piece.velocity += got * (share / piece.mass)
        piece.angular_velocity += spin * share
