"""Turns a tick's impacts and orders into damage that is queued on families."""

import contextlib
import math
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
import pymunk

from ....ecs import App, Transform
from ....psr import Vec2
from ...fracture import ActorGraph, FractureError
from ...fracture.engine_families import queued_on
from ...geometry import Floats, Ints
from ...physics import BURST_LAYER, IMPACT_SPEED, Body, BodyType, Impact, Physics
from ..dust import Dust
from ..model import (
    BlastEvent,
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    DamageOrder,
    Destructibles,
    Explosion,
    ExplosionEvent,
    Hit,
    Piece,
    RemoveChunks,
    Shatter,
    Strike,
    Weaken,
    asset_to_world,
    bond_ends,
    tags_of,
)
from ..model.orders import ChunkOrder
from .crushing import can_crush, crush
from .explosions import Blast


class Damager:
    """Queues damage on families. Each method also writes down the cause, in the `causes` given."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)

    def explode(self, blast: Blast, causes: DamageCauses) -> None:
        """Damages every piece within an explosion's radius."""
        order = blast.order
        self._app.emit(ExplosionEvent(order.point, order.radius, order.by))
        if not order.damage:
            return
        for body, nearest, gap in self._physics.near(order.point, order.radius):
            entity = self._physics.entity_of(body)
            if entity is None:
                continue
            self._report_blast(blast, entity, body, nearest, gap)
            if self._may_damage(order, entity):
                piece = self._app.component(entity, Piece)
                energy = blast.damage(self._destructibles.of(entity), piece, body, nearest)
                if energy is not None:
                    causes.record(entity, DamageCause(Cause.EXPLOSION, nearest, energy, order.by))

    def _report_blast(
        self, blast: Blast, entity: int, body: pymunk.Body, nearest: Vec2, gap: float
    ) -> None:
        order = blast.order
        piece = self._app.try_component(entity, Piece)
        is_rubble = piece is not None and piece.source != entity
        if is_rubble or not order.reaches(self._app, entity) or blast.is_sheltered(body, nearest):
            return
        self._app.emit(BlastEvent(entity, order.damage * float(blast.share_at(gap)), order.by))

    def _may_damage(self, order: DamageOrder, entity: int) -> bool:
        if not (self._app.has(entity, Piece) and order.reaches(self._app, entity)):
            return False
        return self._destructibles.of(entity).accepts(order.tags)

    def pieces_reached_by(self, order: Hit | Explosion) -> list[tuple[int, Vec2]]:
        """Returns the pieces that an order may damage, nearest first, with their nearest points."""
        footprint = order.footprint(1 / self._physics.pixels_per_unit)
        if footprint is None:
            return []
        near = sorted(self._physics.near(order.point, footprint.reach), key=itemgetter(2))
        reached = []
        for body, nearest, _ in near:
            entity = self._physics.entity_of(body)
            if entity is not None and self._may_damage(order, entity):
                reached.append((entity, nearest))
        return reached

    def hit(self, order: Hit, causes: DamageCauses) -> None:
        """Crushes the piece that is nearest to a hit's point."""
        reached = self.pieces_reached_by(order)
        if not reached:
            return
        entity, nearest = reached[0]
        breakable = self._destructibles.of(entity)
        piece = self._app.component(entity, Piece)
        transform = self._app.component(entity, Transform)
        heading = order.direction.normalized() if any(order.direction) else Vec2(0, 1)
        heading = heading.rotated(-transform.world_angle)
        if crushed := crush(breakable, piece, transform.to_local(nearest), heading, order.energy):
            material = breakable.material_name(crushed.chunk)
            cause = DamageCause(Cause.IMPACT, nearest, crushed.cost, order.by, material=material)
            causes.record(entity, cause)

    def pieces_struck_by(self, impact: Impact) -> Iterator[tuple[int, int, float]]:
        """Yields the side, the entity and the energy of each piece that an impact may damage."""
        pieces = [self._app.try_component(entity, Piece) for entity in impact.entities]
        energy = impact.energy / 2 if all(pieces) else impact.energy
        for side, (entity, piece) in enumerate(zip(impact.entities, pieces, strict=True)):
            if entity is None or piece is None:
                continue
            breakable = self._destructibles.breakables[piece.source]
            striker = impact.entities[1 - side]
            if self._is_burst_debris(striker) or not _is_fast_enough(impact, breakable):
                continue
            takes_any = breakable.settings.damaged_by is None  # so that no tags need looking up
            if takes_any or breakable.accepts(tags_of(self._app, striker)):
                yield side, entity, energy

    def _is_burst_debris(self, entity: int | None) -> bool:
        body = self._app.try_component(entity, Body)
        return body is not None and body.categories == 1 << BURST_LAYER

    def impact(self, impact: Impact, causes: DamageCauses) -> None:
        """Crushes the one or two pieces of a collision."""
        if impact.through in causes:  # That body gave way, and so passed nothing on.
            return
        for side, entity, energy in self.pieces_struck_by(impact):
            piece = self._app.component(entity, Piece)
            breakable = self._destructibles.breakables[piece.source]
            if not can_crush(breakable, piece, energy):
                continue
            if any(strike.has_snapped for strike in causes.strikes_on(entity)):
                continue  # Snapping has used up the blow.
            heading = impact.normal.rotated(-math.degrees(impact.bodies[side].angle))
            if crushed := crush(breakable, piece, impact.local_points[side], heading, energy):
                strike = Strike(impact, side, crushed.chunk, crushed.cost)
                striker = impact.entities[1 - side]
                cause = DamageCause(Cause.IMPACT, impact.point, crushed.cost, striker, [strike])
                cause.material = breakable.material_name(crushed.chunk)
                causes.record(entity, cause)

    def shatter(self, order: Shatter, causes: DamageCauses) -> None:
        """Breaks every bond of a piece, or crumbles it if it is a lone chunk."""
        piece = self._app.try_component(order.entity, Piece)
        if piece is None:
            return
        middle = self._physics.middle(order.entity)
        breakable = self._destructibles.of(order.entity)
        family = breakable.family
        actor = breakable.actor_of(piece)
        energy = breakable.damage_bonds(ActorGraph(actor).intact_bonds(), np.inf)
        family.separate()
        if actor.size == 1 and not actor.anchored:
            family.damage_chunk(actor.chunks[0], family.chunk_health(actor.chunks[0]))
            body = self._app.component(order.entity, Body)
            if body.type != "dynamic":
                body.type = BodyType.DYNAMIC
        causes.record(order.entity, DamageCause(Cause.SHATTER, middle, energy, order.by))

    def weaken(self, order: Weaken, causes: DamageCauses) -> None:
        """Takes from each bond the health that the more strongly marked of its chunks asks for."""
        for entity, breakable, chunks, marks in self._marked_pieces(order):
            table = breakable.family.bonds
            bonds = ActorGraph(
                breakable.actor_of(self._app.component(entity, Piece))
            ).intact_bonds()
            amounts = marks[bond_ends(table, bonds)].max(axis=0) / breakable.settings.strength
            breakable.family.separate()
            energy = breakable.damage_bonds(bonds[amounts > 0], amounts[amounts > 0])
            causes.record(entity, self._cause_on(order, entity, chunks, energy))

    def remove_chunks(self, order: RemoveChunks, causes: DamageCauses) -> None:
        """Takes the marked chunks away, raises their dust, and tells the game."""
        for entity, breakable, chunks, _ in self._marked_pieces(order):
            family = breakable.family
            starts, ends, _ = family.structure.polygons.select(chunks).edges()
            self._app.service(Dust).along_segments(breakable, int(chunks[0]), starts, ends, entity)
            for chunk in chunks.tolist():
                with contextlib.suppress(FractureError):  # An earlier order is removing it already.
                    family.replace_chunk(chunk, [])
            cause = self._cause_on(order, entity, chunks, 0.0)
            causes.record(entity, cause)
            removed = breakable.areas_by_material(chunks, family.chunks.area[chunks])
            self._app.emit(cause.as_cut(breakable.source, entity, removed))

    def _marked_pieces(self, order: ChunkOrder) -> Iterator[tuple[int, Breakable, Ints, Floats]]:
        """Takes an order's marks off its family, and yields each piece that had some.

        A piece comes with its `Breakable`, its marked chunks, and the marks of all the chunks.
        """
        breakable = self._destructibles.breakables.get(order.source)
        if breakable is None:
            return
        family = breakable.family
        all_chunks = np.arange(len(family.chunks))
        marks = family.values(order.marks, all_chunks)
        family.set_values(order.marks, all_chunks, 0.0)
        self._app.mark_changed(order.source)
        if not breakable.accepts(order.tags):
            return
        marked = np.flatnonzero((marks > 0) & (family.actor_indices >= 0))
        owners = family.actor_indices[marked]
        for actor in np.unique(owners).tolist():
            yield breakable.entities[actor], breakable, marked[owners == actor], marks

    def _cause_on(self, order: ChunkOrder, entity: int, chunks: Ints, energy: float) -> DamageCause:
        breakable = self._destructibles.of(entity)
        middle = breakable.family.chunks.centroid[chunks].mean(axis=0)
        position = asset_to_world(self._app, entity)(complex(*middle))
        place = Vec2(position.real, position.imag)
        material = breakable.main_material(chunks)
        return DamageCause(order.cause, place, energy, order.by, material=material)

    def explain_queued(self, breakable: Breakable, causes: DamageCauses) -> None:
        """Gives a cause to the damage that the game has queued on a family through the toolkit."""
        for actor, (bonds, amounts) in queued_on(breakable.family).items():
            entity = breakable.entities[actor]
            if entity not in causes:
                energy = breakable.energy_of_damage(bonds, amounts)
                causes.record(
                    entity, DamageCause(Cause.IMPACT, self._physics.middle(entity), energy)
                )


def _is_fast_enough(impact: Impact, breakable: Breakable) -> bool:
    """The physics also reports a gentle impact if the other body has a low `break_speed`."""
    if breakable.settings.break_speed is not None:
        least = breakable.settings.break_speed
    elif impact.through is None:
        least = IMPACT_SPEED * breakable.pixel
    else:
        least = 0.0
    return impact.speed >= least * (1 - 1e-9)
