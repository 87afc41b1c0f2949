"""Slices and craters, carried out on each piece that they touch."""

import numpy as np
import shapely

from ....ecs import LARGEST, App, Box, Transform
from ....psr import Vec2
from ...fracture import cutting
from ...fracture.cutting import Carving
from ...fracture.fusion import Placement
from ...geometry import Geometry, difference, moved, union_all
from ...physics import Body, Physics
from ..families import DestructibleIndex, colliders
from ..model import (
    Breakable,
    Carve,
    CarveArea,
    Cause,
    CutEvent,
    DamageCause,
    DamageCauses,
    Piece,
    Slice,
)
from .breaking import Breaker
from .frames import placed
from .part_sharing import Crater, patch_of
from .specks import covers, drop_anchored_specks, through_hairlines

_OUTLINE = 4.2
"""About the length of a scrap's outline, against the root of its area."""


class Cuts:
    def __init__(self, app: App, destructibles: DestructibleIndex, breaker: Breaker) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = destructibles.breakables
        self._dust = destructibles.dust
        self._breaker = breaker

    def cut(self, order: Slice | Carve | CarveArea) -> None:
        if isinstance(order, Slice):
            (left, right), (top, bottom) = map(sorted, zip(order.start, order.end, strict=True))
        elif isinstance(order, CarveArea):
            left, top, right, bottom = order.area.bounds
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
        if cutting.score(family.actor(piece.actor), start, end, breakable.softer_than(order.power)):
            self._breaker.process(breakable, (*start, *start))
            self._breaker.apply(DamageCauses())
        if not self._app.exists(entity):
            return
        bonds = cutting.bonds_along(family.actor(piece.actor), start, end)
        if len(bonds := breakable.yielding(bonds, order.power)):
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

    def _hole(self, order: Carve | CarveArea, entity: int, wider_by: float = 0.0) -> Geometry:
        """In the entity's own frame."""
        if isinstance(order, Carve):
            center = self._app.component(entity, Transform).to_local(order.point)
            return cutting.crater(center, order.radius + wider_by)
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        hole = placed(order.area, Placement(complex(x, y), angle).inverse())
        return hole.buffer(wider_by, quad_segs=1) if wider_by else hole

    def _carve(
        self, order: Carve | CarveArea, entity: int, piece: Piece, breakable: Breakable
    ) -> None:
        family, first_new = breakable.family, len(breakable.family.chunks)
        actor, is_soft = family.actor(piece.actor), breakable.softer_than(order.power)
        crater = Crater(self._hole(order, entity), None)
        is_fixed = self._app.component(entity, Body).type != "dynamic"
        if is_fixed and (collider := self._physics.collider(entity)).parts and not collider.radius:
            wider = self._hole(order, entity, breakable.pixel)
            patch = patch_of(self._app, entity, wider, colliders.grid_of(family.structure))
            if not patch.parts:
                return
            hole = through_hairlines(patch.area, crater.hole, wider, breakable.pixel)
            crater = Crater(hole, patch if hole is crater.hole else None)
        hole = moved(crater.hole, piece.origin) if any(piece.origin) else crater.hole
        if (carving := cutting.carve(actor, hole, is_soft)) is None:
            return
        if is_soft is not None and len(hard := cutting.touched(actor, hole, ~is_soft)[1]):
            spared = moved(union_all(hard), -piece.origin)
            crater = Crater(difference(crater.hole, spared), crater.patch)
        self._physics.core.drop_constraints_where(
            entity, lambda point: bool(shapely.contains_xy(crater.hole, *point))
        )
        chunk = breakable.main_chunk(*carving)
        self._raise_dust(entity, breakable, chunk, hole, carving, first_new)
        length = _OUTLINE / 2 * float(np.sqrt(carving.lost).sum())
        energy, name = (
            length * min(breakable.material(chunk).toughness, 1e18),
            breakable.material_name(chunk),
        )
        place = order.point if isinstance(order, Carve) else Vec2(*order.area.centroid.coords[0])
        cause = DamageCause(Cause.CARVE, place, energy, order.by, material=name)
        self._finish(entity, breakable, cause, hole.bounds, crater, _removed(breakable, carving))
        if (
            is_fixed
            and not family.released
            and drop_anchored_specks(family, first_new, breakable.speck_area)
        ):
            self._breaker.process(breakable)
            self._breaker.apply(DamageCauses({entity: cause}))

    def _raise_dust(
        self,
        entity: int,
        breakable: Breakable,
        chunk: int,
        hole: Geometry,
        carving: Carving,
        first_new: int,
    ) -> None:
        """Along the rim, and along the seams that were inside it."""
        if self._dust.is_wanted:
            structure = breakable.family.structure
            chunks = np.append(carving.chunks, np.arange(first_new, len(structure.chunks)))
            starts, ends, _ = structure.polygons.select(chunks[:: len(chunks) // 48 + 1]).edges()
            is_inside = shapely.dwithin(
                hole, shapely.points((starts + ends) / 2), breakable.pixel / 100
            )
            is_inside &= np.add(*((ends - starts) ** 2).T) < hole.area
            self._dust.along(breakable, chunk, starts[is_inside], ends[is_inside], entity)

    def _finish(
        self,
        entity: int,
        breakable: Breakable,
        cause: DamageCause,
        hole: Box | None = None,
        crater: Crater | None = None,
        removed: dict[str, float] | None = None,
    ) -> None:
        how = cause.position, cause.material or "", cause.cause, cause.energy, cause.by
        self._app.emit(CutEvent(breakable.source, entity, *how, removed or {}))
        self._breaker.process(breakable, hole)
        self._breaker.apply(DamageCauses({entity: cause}), crater)


def _removed(breakable: Breakable, carving: Carving) -> dict[str, float]:
    areas = np.bincount(breakable.family.chunks.material[carving.chunks], carving.lost).tolist()
    removed: dict[str, float] = {}
    for name, area in zip(breakable.material_names, areas, strict=False):
        if area:
            removed[name] = removed.get(name, 0.0) + area
    return removed
