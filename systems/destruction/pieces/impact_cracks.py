"""A thing with `pattern: impact` gets its chunks where it is struck, just before the damage."""

import math
from typing import NamedTuple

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
    DamageOrder,
    Destructibles,
    Explosion,
    Hit,
    Piece,
    Shatter,
)
from .breaker import Breaker
from .fractures import Outcome

_SMALLEST = 4
"""A loose shard of less area than this many chunks is not cracked, or rubble would grind down."""
_FINEST = 4.0
"""Each ring is this many pixels wider, or the innermost shards would be too small to see."""
_FINEST_CHUNK = 0.3
"""A chunk of less than this share of the usual area is not cracked again."""
_RAYS = 2.0
"""The rays run this many times as far as the length of bond that the blow could break."""


class _Blow(NamedTuple):
    """Where a piece is struck, in its own frame, and how far the cracks run."""

    point: Vec2
    energy: float | None = None
    """If it is given, it decides how far they run."""
    reach: float = math.inf


class ImpactCracks:
    """Cuts a star of shards into each brittle piece that a tick's impacts and orders strike."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._damager = app.service(Damager)
        self._breaker = app.service(Breaker)

    def crack(
        self, impacts: list[Impact], orders: list[DamageOrder], outcome: Outcome
    ) -> DamageCauses:
        """Cracks each piece once, by its first blow. Returns the causes of the cracks that show."""
        blows: dict[int, _Blow] = {}
        for impact in sorted(impacts, key=lambda impact: -impact.energy):
            if any(map(self._brittle, impact.entities)):
                for side, entity, energy in self._damager.pieces_struck_by(impact):
                    blows.setdefault(entity, _Blow(impact.local_points[side], energy))
        for order in orders:
            for entity, blow in self._blows_of(order):
                blows.setdefault(entity, blow)
        stars = {entity: self._cut_star(entity, blow, outcome) for entity, blow in blows.items()}
        causes = DamageCauses()
        for entity, star in stars.items():
            if star is not None and self._brittle(entity):
                causes[entity] = self._weaken_rays(entity, *star)
        return causes

    def _brittle(self, entity: int | None) -> Breakable | None:
        """Returns a piece's `Breakable` if any of its materials cracks where it is struck."""
        piece = self._app.try_component(entity, Piece)
        if piece is None:
            return None
        breakable = self._breakables[piece.source]
        return breakable if np.count_nonzero(breakable.shard_sizes) else None

    def _blows_of(self, order: DamageOrder) -> list[tuple[int, _Blow]]:
        if isinstance(order, Shatter) and self._brittle(order.entity):
            middle = self._local(order.entity, self._physics.middle(order.entity))
            return [(order.entity, _Blow(middle))]
        if not (isinstance(order, Hit | Explosion) and self._is_anything_brittle()):
            return []
        reached = self._damager.pieces_reached_by(order)
        if isinstance(order, Hit):
            blows = [(e, _Blow(self._local(e, at), energy=order.energy)) for e, at in reached[:1]]
        else:
            blows = [(e, _Blow(self._local(e, at), reach=order.radius)) for e, at in reached]
        return [(entity, blow) for entity, blow in blows if self._brittle(entity)]

    def _local(self, entity: int, point: Vec2) -> Vec2:
        return self._app.component(entity, Transform).to_local(point)

    def _is_anything_brittle(self) -> bool:
        return any(
            breakable.settings.pattern is Pattern.IMPACT or breakable.grafts
            for breakable in self._breakables.values()
        )

    def _cut_star(
        self, entity: int, blow: _Blow, outcome: Outcome
    ) -> tuple[cracking.Star, float] | None:
        """Divides a piece's chunks along a star. Returns that and its reach if it is to show."""
        app = self._app
        breakable = self._brittle(entity)
        if breakable is None or queued_on(breakable.family):  # Queued damage would lose its cause.
            return None
        piece = app.component(entity, Piece)
        table = breakable.family.chunks
        actor = breakable.actor_of(piece)
        center = blow.point + piece.origin
        sizes = breakable.shard_sizes[table.material[actor.chunk_array]]
        brittle = actor.chunk_array[sizes > 0]
        if not len(brittle):
            return None
        area = float(table.area[brittle].sum())
        shard_area = float(sizes.max()) ** 2
        reach = blow.reach
        if blow.energy is not None:
            chunk = ActorGraph(actor).nearest_chunk(center)
            reach = _reach_of(breakable, chunk, blow.energy, math.sqrt(shard_area))
        least_area = (1.5 if entity == piece.source else _SMALLEST) * shard_area
        if area < least_area or not reach > 0 or math.isinf(breakable.settings.strength):
            return None
        corners = table.bounds[brittle].reshape(-1, 2)
        farthest = math.hypot(*np.abs(corners - center).max(axis=0))
        finest = min(_FINEST * breakable.pixel, farthest / 4)
        seed = [breakable.settings.seed, app.settings.seed, app.tick, entity]
        count = round(area / shard_area)
        star = cracking.Star.of(center, count, farthest, finest, np.random.default_rng(seed))
        star = star.within(reach)
        if cracking.crack(actor, star, brittle[table.area[brittle] > _FINEST_CHUNK * shard_area]):
            # The finest shards are at the contact, so it is lifted right out while it has that.
            lift_out_of_walls(self._physics.body(entity), 0.0)
            self._breaker.break_now(breakable, outcome)
        return None if blow.energy is None else (star, reach)

    def _weaken_rays(self, entity: int, star: cracking.Star, reach: float) -> DamageCause:
        """Leaves the rays of a star cracked, the more so toward its middle."""
        piece = self._app.component(entity, Piece)
        breakable = self._breakables[piece.source]
        bonds, distances = cracking.bonds_on_rays(breakable.actor_of(piece), star)
        amounts = 0.6 - 0.4 * np.minimum(distances / min(reach, star.radii[-1]), 1)
        position = self._app.component(entity, Transform).to_world(star.center - piece.origin)
        return DamageCause(Cause.IMPACT, position, breakable.damage_bonds(bonds, amounts))


def _reach_of(breakable: Breakable, chunk: int, energy: float, shard_size: float) -> float:
    """Returns how far the cracks run from a blow on a chunk. `break_speed` promises one shard."""
    if not breakable.shard_size(chunk):
        return 0.0
    reach = _RAYS * crushing_budget(breakable, chunk, energy) / breakable.toughness(chunk)
    return max(reach, 0.0 if breakable.settings.break_speed is None else shard_size)
