"""Slices and craters, carried out on each piece that they touch."""

import numpy as np
import shapely

from ....ecs import LARGEST, App, Box, Transform
from ....psr import Vec2
from ...fracture import cutting
from ...geometry import Polygons, polygons_in
from ...physics import Body, Physics
from ..families import DestructibleIndex
from ..model import Breakable, Carve, Cause, CutEvent, DamageCause, DamageCauses, Piece, Slice
from .breaking import Breaker
from .specks import covers, drop_anchored_specks, through_hairlines


class Cuts:
    def __init__(self, app: App, destructibles: DestructibleIndex, breaker: Breaker) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = destructibles.breakables
        self._dust = destructibles.dust
        self._breaker = breaker

    def cut(self, order: Slice | Carve) -> None:
        if isinstance(order, Slice):
            (left, right), (top, bottom) = map(sorted, zip(order.start, order.end, strict=True))
        else:
            reach = (order.radius * 1.01,) * 2
            left, top, right, bottom = *(order.point - reach), *(order.point + reach)
        box = np.clip((left, top, right, bottom), -LARGEST, LARGEST).tolist()
        for entity in self._physics.entities_in(box, exact=False):
            piece = self._app.try_component(entity, Piece)
            if piece is not None and order.reaches(self._app, entity):
                breakable = self._breakables[piece.source]
                if breakable.accepts(order.tags):
                    if isinstance(order, Slice):
                        self._slice(order, entity, piece, breakable)
                    else:
                        self._carve(order, entity, piece, breakable)

    def _local(self, entity: int, piece: Piece, point: Vec2) -> Vec2:
        return self._app.component(entity, Transform).to_local(point) + piece.origin

    def _slice(self, order: Slice, entity: int, piece: Piece, breakable: Breakable) -> None:
        family = breakable.family
        start, end = (self._local(entity, piece, point) for point in (order.start, order.end))
        beyond = end + (end - start).normalized() * breakable.pixel
        if not covers(family.actor(piece.actor), beyond):  # or a hairline would be left to hold
            end = beyond
        if cutting.score(family.actor(piece.actor), start, end):
            self._breaker.process(breakable, (*start, *start))
            self._breaker.apply(DamageCauses())
        if not self._app.exists(entity):
            return
        bonds = cutting.bonds_along(family.actor(piece.actor), start, end)
        if len(bonds):
            middle = np.average(
                family.bonds.centroid[bonds], axis=0, weights=family.bonds.length[bonds]
            )
            position = self._app.component(entity, Transform).to_world(middle - piece.origin)
            energy = breakable.damage_bonds(bonds, np.inf)
            name = breakable.main_material(family.bonds.a[bonds], family.bonds.length[bonds])
            self._finish(
                entity,
                breakable,
                DamageCause(Cause.SLICE, position, energy, order.by, material=name),
            )

    def _carve(self, order: Carve, entity: int, piece: Piece, breakable: Breakable) -> None:
        family, center = breakable.family, self._local(entity, piece, order.point)
        actor, hole, first_new = (
            family.actor(piece.actor),
            cutting.crater(center, order.radius),
            len(family.chunks),
        )
        is_fixed = self._app.component(entity, Body).type != "dynamic"
        if is_fixed:
            hole = through_hairlines(
                actor, hole, cutting.crater(center, order.radius + breakable.pixel)
            )
        chunks, shapes = cutting.touched(actor, hole)
        if not cutting.carve(actor, hole):
            return
        some = slice(None, None, len(chunks) // 24 + 1)  # which is enough for its dust
        chunks, removed = chunks[some], shapely.intersection(shapes[some], hole)
        name = breakable.main_material(chunks, shapely.area(removed))
        chunk = next(each for each in chunks.tolist() if breakable.material_name(each) == name)
        removed, length = polygons_in(removed)[0], 0.0
        if len(removed):
            starts, ends, _ = Polygons.from_geometries(removed).edges()
            length = float(shapely.length(removed).sum()) / 2
            self._dust.along(breakable, chunk, starts, ends, entity)
        energy = length * min(breakable.material(chunk).toughness, 1e18)
        cause = DamageCause(Cause.CARVE, order.point, energy, order.by, material=name)
        self._finish(entity, breakable, cause, hole.bounds)
        if (
            is_fixed
            and not family.released
            and drop_anchored_specks(family, first_new, breakable.speck_area)
        ):
            self._breaker.process(breakable)
            self._breaker.apply(DamageCauses({entity: cause}))

    def _finish(
        self, entity: int, breakable: Breakable, cause: DamageCause, hole: Box | None = None
    ) -> None:
        how = cause.position, cause.material or "", cause.cause, cause.energy, cause.by
        self._app.emit(CutEvent(breakable.source, entity, *how))
        self._breaker.process(breakable, hole)
        self._breaker.apply(DamageCauses({entity: cause}))
