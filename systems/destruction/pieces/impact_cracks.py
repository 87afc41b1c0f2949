"""`pattern: impact`: a thing gets its chunks where it is struck, just before the blow is dealt."""

import math

import numpy as np

from ....ecs import App, Transform
from ....psr import Vec2
from ...fracture import ActorGraph, Pattern, cracking
from ...fracture.engine_families import queued_on
from ...physics import Impact, Physics, lift_out_of_walls
from ..damage import Damager, crushing_budget
from ..model import (
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    Explosion,
    Hit,
    Order,
    Piece,
    Shatter,
)
from .breaking import Breaker

_SMALLEST = 4
"""Chunks. A loose shard of less area is not cracked again, or rubble would grind itself to dust."""
_FINEST = 4.0
"""Pixels that are added to each ring, or the innermost shards would be too small to see."""
_FINEST_CHUNK = 0.3
"""One of less than this share of the usual area is not cracked again."""
_RAYS = 2.0
"""How far they run, against the length of bond that the blow could break."""


class ImpactCracks:
    def __init__(self, app: App, breakables: dict[int, Breakable], breaker: Breaker) -> None:
        self._app, self._physics = app, app.service(Physics)
        self._breakables, self._breaker = breakables, breaker

    def make(self, damager: Damager, impacts: list[Impact], orders: list[Order]) -> DamageCauses:
        """For a tick's blows. Each piece is cracked once, by the first. It returns the cracks."""
        blows: dict[int, tuple[Vec2, float | None, float]] = {}
        for impact in sorted(impacts, key=lambda own: -own.energy):
            for side, entity, energy in damager.struck_by(impact) if self._any(impact) else ():
                blows.setdefault(entity, (impact.local_points[side], energy, 0.0))
        for order in orders:
            for entity, point in self._aimed_at(damager, order):
                local = self._app.component(entity, Transform).to_local(point)
                dealt = order.energy if isinstance(order, Hit) else None
                reach = order.radius if isinstance(order, Explosion) else math.inf
                blows.setdefault(entity, (local, dealt, reach))
        stars = [(entity, self._crack(entity, *blow)) for entity, blow in blows.items()]
        return DamageCauses(
            {e: self._show(e, *star) for e, star in stars if star and self._breakable(e)}
        )

    def _any(self, impact: Impact) -> bool:
        return any(map(self._breakable, impact.entities))

    def _breakable(self, entity: int | None) -> Breakable | None:
        piece = self._app.try_component(entity, Piece)
        found = self._breakables[piece.source] if piece else None
        return found if found and found.shard_sizes.any() else None

    def _aimed_at(self, damager: Damager, order: Order) -> list[tuple[int, Vec2]]:
        if isinstance(order, Shatter) and self._breakable(order.entity):
            return [(order.entity, self._physics.middle(order.entity))]
        if not (isinstance(order, Hit | Explosion) and self._are_there_any()):
            return []
        return [(e, point) for e, point in damager.reached_by(order) if self._breakable(e)]

    def _are_there_any(self) -> bool:
        return any(
            own.settings.pattern is Pattern.IMPACT or own.grafts
            for own in self._breakables.values()
        )

    def _crack(
        self, entity: int, point: Vec2, energy: float | None, reach: float
    ) -> tuple[cracking.Star, float] | None:
        """`reach` is for a blow with no `energy`."""
        breakable = self._breakable(entity)
        if breakable is None or queued_on(breakable.family):  # which would lose its cause
            return None
        app = self._app
        piece, family, own = app.component(entity, Piece), breakable.family, breakable.settings
        actor, point = family.actor(piece.actor), point + piece.origin
        sizes = breakable.shard_sizes[family.chunks.material[actor.chunk_array]]
        if not len(brittle := actor.chunk_array[sizes > 0]):
            return None
        area, usual = float(family.chunks.area[brittle].sum()), float(sizes.max()) ** 2
        if energy is not None:
            chunk = ActorGraph(actor).nearest_chunk(point)
            reach = _RAYS * crushing_budget(breakable, chunk, energy) / breakable.toughness(chunk)
            reach = max(reach, math.sqrt(usual) * (own.break_speed is not None))
            reach = reach if breakable.shard_size(chunk) else 0.0
        is_spent = area < _SMALLEST * usual and entity != piece.source
        if is_spent or not reach > 0 or math.isinf(own.strength) or area < 1.5 * usual:
            return None
        boxes = family.chunks.bounds[brittle].reshape(-1, 2)
        farthest = math.hypot(*np.abs(boxes - point).max(axis=0))
        finest = min(_FINEST * breakable.pixel, farthest / 4)
        random = np.random.default_rng([own.seed, app.settings.seed, app.tick, entity])
        star = cracking.Star.of(point, round(area / usual), farthest, finest, random).within(reach)
        if cracking.crack(
            actor, star, brittle[family.chunks.area[brittle] > _FINEST_CHUNK * usual]
        ):
            # Right out, since the finest shards are at the contact, and while it still has that.
            lift_out_of_walls(self._physics.body(entity), 0.0)
            self._breaker.process(breakable)
            self._breaker.apply(DamageCauses())
        return (star, reach) if energy is not None else None

    def _show(self, entity: int, star: cracking.Star, reach: float) -> DamageCause:
        """Its rays are left cracked, the more so toward the middle."""
        piece = self._app.component(entity, Piece)
        breakable = self._breakables[piece.source]
        bonds, distances = cracking.bonds_on_rays(breakable.family.actor(piece.actor), star)
        amounts = 0.6 - 0.4 * np.minimum(distances / min(reach, star.radii[-1]), 1)
        place = self._app.component(entity, Transform).to_world(star.center - piece.origin)
        return DamageCause(Cause.IMPACT, place, breakable.damage_bonds(bonds, amounts))
