"""How pieces leave: a shell goes on through what gave way, and nothing stays wedged."""

import math

import numpy as np
import pymunk

from ....ecs import App
from ....psr import Vec2
from ...fracture import WORLD
from ...geometry import Ints
from ...physics import Physics, center_of_mass
from ..model import Breakable, Piece, Strike, bond_ends

_PASSING = 0.1
"""Seconds for which freed pieces collide with neither each other nor what struck them."""
_SLIPPERY = 0.5
_SPRAY = 0.35
"""In a crater, the share of the speed that a piece would have had with which it flies back out."""
_KICK = 90.0
_TIPPING = 0.12
"""Seconds."""


def undo_bounce(strike: Strike) -> None:
    """The solver has already bounced the two, as if nothing had broken.

    Only what broke is paid for: the impulse that the rest of the lost energy stands for is taken
    back from both bodies, which can never give more than was lost.
    """
    impact = strike.impact
    elasticity = math.prod(max((s.elasticity for s in b.shapes), default=0) for b in impact.bodies)
    loss = impact.energy * max(1 - elasticity, 0)
    if strike.cost < loss:
        back = impact.impulse * math.sqrt(1 - strike.cost / loss)
        for body, local, impulse in zip(
            impact.bodies, impact.local_points, (back, -back), strict=True
        ):
            if body.body_type == pymunk.Body.DYNAMIC:
                body.apply_impulse_at_world_point(impulse, body.local_to_world(local))


def tip_over(app: App, breakable: Breakable, pieces: list[int], broken: Ints | None) -> None:
    """What gives way under load swings about its last bonds before they part.

    The solver knows only static structures, so that moment's turning is given here. Without it
    the two halves of a bridge would drop level.
    """
    family, physics = breakable.family, app.service(Physics)
    bonds = np.empty(0, np.int64) if broken is None else broken
    holders = family.actor_indices[bond_ends(family.bonds, bonds)]
    for entity in pieces:
        body, piece = physics.body(entity), app.component(entity, Piece)
        own = (holders == piece.actor).any(axis=0)
        if body.body_type == pymunk.Body.DYNAMIC and own.any():
            middle = family.bonds.centroid[bonds[own]].mean(axis=0)
            hinge = body.local_to_world(tuple(middle - piece.origin))
            arm = center_of_mass(body) - hinge
            spin = (
                arm.cross(app.settings.gravity)
                * _TIPPING
                / (physics.collider(entity).gyration + arm.dot(arm))
            )
            body.angular_velocity += spin
            body.velocity += arm.rotated(90) * spin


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
        size = breakable.chunk_size
        self._small = [e for e in self._freed if self._physics.collider(e).area < 6 * size * size]
        self._held = self._physics.body(self._keeper).body_type != pymunk.Body.DYNAMIC
        self.way_out = self._find_way_out() if self._held and self._freed else Vec2()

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
        impact = strike.impact
        striker = impact.bodies[1 - strike.side]
        heading = impact.normal * (1 if strike.side else -1)
        movable = striker.body_type == pymunk.Body.DYNAMIC
        is_crater = self.way_out.dot(heading) < -0.2
        size = self._breakable.chunk_size
        bodies = [self._physics.body(entity) for entity in self._freed]
        offsets = [center_of_mass(body) - impact.point for body in bodies]
        for offset, body in sorted(
            zip(offsets, bodies, strict=True), key=lambda pair: pair[0].length
        ):
            aside = heading.cross(offset) / size
            way = (heading + heading.rotated(90) * max(-0.7, min(aside * 0.3, 0.7))).normalized()
            closing = way.dot(striker.velocity - body.velocity)
            shared = body.mass / (1 + body.mass / striker.mass)
            impulse = way * (max(closing, 0) * shared / (1 + aside * aside) ** 1.5)
            if movable:
                striker.velocity -= impulse / striker.mass
            if is_crater:
                impulse = (impulse - heading * (2 * impulse.dot(heading))) * _SPRAY
            body.velocity += impulse / body.mass
            body.angular_velocity += math.copysign(impulse.length / body.mass / size, aside) * 0.3
        other = impact.entities[1 - strike.side]
        self._physics.let_pass(
            [*self._small, other] if movable and other else self._small, _PASSING
        )

    def unwedge(self) -> None:
        """Chunks jam in the holes that they fitted, unless they are nudged and slippery."""
        if not self._held:
            return
        self._physics.lubricate(self._small, 0.1, _SLIPPERY)
        way = self.way_out.normalized()
        for body in map(self._physics.body, self._small if self.way_out.length > 0.1 else ()):
            body.velocity += way * max(
                _KICK / self._physics.pixels_per_unit - abs(way.dot(body.velocity)), 0
            )
