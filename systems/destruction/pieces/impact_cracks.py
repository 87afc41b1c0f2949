"""`pattern: impact`: a thing gets its chunks where it is struck, just before the blow is dealt."""

import math

import numpy as np

from ....ecs import App, Transform
from ....psr import Vec2
from ...fracture import ActorGraph, Pattern, cracking
from ...fracture.engine_families import queued_on
from ...physics import Collider, Impact, Physics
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
        return found if found and found.settings.pattern is Pattern.IMPACT else None

    def _aimed_at(self, damager: Damager, order: Order) -> list[tuple[int, Vec2]]:
        if isinstance(order, Shatter) and self._breakable(order.entity):
            return [(order.entity, self._physics.middle(order.entity))]
        if not isinstance(order, Hit | Explosion) or not self._are_there_any():
            return []
        return [(e, point) for e, point in damager.reached_by(order) if self._breakable(e)]

    def _are_there_any(self) -> bool:
        return any(own.settings.pattern is Pattern.IMPACT for own in self._breakables.values())

    def _crack(
        self, entity: int, point: Vec2, energy: float | None, reach: float
    ) -> tuple[cracking.Star, float] | None:
        """`reach` is for a blow with no `energy`."""
        breakable = self._breakable(entity)
        if breakable is None or queued_on(breakable.family):  # which would lose its cause
            return None
        app, usual = self._app, breakable.chunk_size**2
        piece, family, own = app.component(entity, Piece), breakable.family, breakable.settings
        actor, area = family.actor(piece.actor), app.component(entity, Collider).area
        point += piece.origin
        if energy is not None:
            chunk = ActorGraph(actor).nearest_chunk(point)
            reach = _RAYS * crushing_budget(breakable, chunk, energy) / breakable.toughness(chunk)
            reach = max(reach, breakable.chunk_size * (own.break_speed is not None))
        is_spent = area < _SMALLEST * usual and entity != piece.source
        if is_spent or not reach > 0 or math.isinf(own.strength) or own.chunks < 2:
            return None
        boxes = family.chunks.bounds[actor.chunk_array].reshape(-1, 2)
        farthest = math.hypot(*np.abs(boxes - point).max(axis=0))
        random = np.random.default_rng([own.seed, app.settings.seed, app.tick, entity])
        star = cracking.Star.of(point, round(area / usual), farthest, random).within(reach)
        if cracking.crack(actor, star, usual):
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
