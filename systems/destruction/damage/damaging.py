"""A tick's impacts and orders, as damage queued on families."""

import math
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
import pymunk

from ....ecs import App, Transform
from ....psr import Vec2
from ...fracture import ActorGraph
from ...fracture.engine_families import queued_on
from ...physics import BURST_LAYER, IMPACT_SPEED, Body, BodyType, Impact, Physics
from ..model import (
    BlastEvent,
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    Explosion,
    ExplosionEvent,
    Hit,
    Order,
    Piece,
    Shatter,
    Strike,
    tags_of,
)
from .blast_occlusion import BlastOcclusion
from .blasting import blast, is_sheltered, share_of
from .impact_damage import crush

_HIT_REACH = 2.0
"""A `hit` finds a thing this near, so that a point from a ray query is enough."""


class Damager:
    def __init__(self, app: App, breakables: dict[int, Breakable]) -> None:
        self.causes = DamageCauses()
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = breakables

    def _target(self, entity: int | None, order: Order) -> tuple[int, Piece, Breakable] | None:
        piece = self._app.try_component(entity, Piece)
        if entity is None or piece is None or not order.reaches(self._app, entity):
            return None
        breakable = self._breakables[piece.source]
        return (entity, piece, breakable) if breakable.accepts(order.tags) else None

    def struck_by(self, impact: Impact) -> Iterator[tuple[int, int, float]]:
        """The side and the entity of each piece that it may damage, and that one's energy."""
        pieces = [self._app.try_component(entity, Piece) for entity in impact.entities]
        for side, (entity, piece) in enumerate(zip(impact.entities, pieces, strict=True)):
            if entity is None or piece is None:
                continue
            breakable, by = self._breakables[piece.source], impact.entities[1 - side]
            if (
                striker := self._app.try_component(by, Body)
            ) and striker.categories == 1 << BURST_LAYER:
                continue
            least = breakable.settings.break_speed
            if least is None:  # the other's may have let a gentle one through
                least = IMPACT_SPEED * breakable.pixel * (impact.through is None)
            if impact.speed >= least * (1 - 1e-9) and breakable.accepts(tags_of(self._app, by)):
                yield side, entity, impact.energy / (2 if all(pieces) else 1)

    def impact(self, impact: Impact) -> None:
        if impact.through in self.causes:  # which gave way, and so passed nothing on
            return
        for side, entity, energy in self.struck_by(impact):
            strikes = self.causes[entity].strikes if entity in self.causes else ()
            if any(own.has_snapped for own in strikes):  # which has taken the blow
                continue
            piece, by = self._app.component(entity, Piece), impact.entities[1 - side]
            breakable = self._breakables[piece.source]
            heading = impact.normal.rotated(-math.degrees(impact.bodies[side].angle))
            if crushed := crush(breakable, piece, impact.local_points[side], heading, energy):
                strike = Strike(impact, side, *crushed)
                cause = DamageCause(Cause.IMPACT, impact.point, strike.cost, by, [strike])
                cause.material = breakable.material_name(strike.chunk)
                self.causes.record(entity, cause)

    def reached_by(self, order: Hit | Explosion) -> list[tuple[int, Vec2]]:
        """The pieces that it may damage, each with its nearest point."""
        is_hit = isinstance(order, Hit)
        reach = _HIT_REACH / self._physics.pixels_per_unit
        if isinstance(order, Explosion):
            reach = order.radius if order.damage else 0.0
        near = sorted(self._physics.near(order.point, reach), key=itemgetter(2)) if reach else ()
        targets = ((self._target(self._physics.entity_of(body), order), at) for body, at, _ in near)
        return [(target[0], at) for target, at in targets if target][: 1 if is_hit else None]

    def hit(self, order: Hit) -> None:
        for entity, nearest in self.reached_by(order):
            piece, own = self._app.component(entity, Piece), self._app.component(entity, Transform)
            breakable = self._breakables[piece.source]
            heading = order.direction.normalized() if any(order.direction) else Vec2(0, 1)
            heading = heading.rotated(-own.world_angle)
            if crushed := crush(breakable, piece, own.to_local(nearest), heading, order.energy):
                name = breakable.material_name(crushed[0])
                cause = DamageCause(Cause.IMPACT, nearest, crushed[1], order.by, material=name)
                self.causes.record(entity, cause)

    def explode(self, order: Explosion, cover: BlastOcclusion | None) -> None:
        self._app.emit(ExplosionEvent(order.point, order.radius, order.by))
        for body, nearest, gap in (
            self._physics.near(order.point, order.radius) if order.damage else ()
        ):
            self._report_blast(order, cover, body, nearest, gap)
            if target := self._target(self._physics.entity_of(body), order):
                entity, piece, breakable = target
                if (energy := blast(order, cover, breakable, piece, body, nearest)) is not None:
                    self.causes.record(
                        entity, DamageCause(Cause.EXPLOSION, nearest, energy, order.by)
                    )

    def _report_blast(
        self,
        order: Explosion,
        cover: BlastOcclusion | None,
        body: pymunk.Body,
        nearest: Vec2,
        gap: float,
    ) -> None:
        entity = self._physics.entity_of(body)
        piece = self._app.try_component(entity, Piece)
        is_rubble = piece is not None and piece.source != entity
        if (
            entity
            and not is_rubble
            and order.reaches(self._app, entity)
            and not is_sheltered(cover, body, nearest)
        ):
            self._app.emit(BlastEvent(entity, order.damage * float(share_of(order, gap)), order.by))

    def shatter(self, order: Shatter, middle: Vec2) -> None:
        piece = self._app.component(order.entity, Piece)
        breakable = self._breakables[piece.source]
        family = breakable.family
        actor = family.actor(piece.actor)
        energy = breakable.damage_bonds(ActorGraph(actor).intact_bonds(), np.inf)
        family.separate()
        if actor.size == 1 and not actor.anchored:
            family.damage_chunk(actor.chunks[0], family.chunk_health(actor.chunks[0]))
            if (body := self._app.component(order.entity, Body)).type != "dynamic":
                body.type = BodyType.DYNAMIC
        self.causes.record(order.entity, DamageCause(Cause.SHATTER, middle, energy, order.by))

    def queued_by_the_game(self, breakable: Breakable) -> None:
        """Gives a cause to what has been queued on a family behind our back."""
        family = breakable.family
        for actor, (bonds, amounts) in queued_on(family).items():
            if (entity := breakable.entities[actor]) not in self.causes:
                lost = breakable.bond_energies(bonds) * np.minimum(
                    amounts, family.bond_healths[bonds]
                )
                energy, middle = float(lost[np.isfinite(lost)].sum()), self._physics.middle(entity)
                self.causes.record(entity, DamageCause(Cause.IMPACT, middle, energy))
