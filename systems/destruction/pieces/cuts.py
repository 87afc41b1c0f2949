"""Carries out slices and craters on each piece that they touch."""

from collections.abc import Iterator

import numpy as np
import shapely

from ....ecs import LARGEST, App, Transform
from ...fracture import WORLD, ActorGraph, Family, cutting
from ...fracture.cutting import Carving
from ...fracture.fusion import Placement
from ...geometry import Geometry, difference, moved, polygons_in, union_all
from ...physics import Body, Physics
from ..dust import Dust
from ..families import colliders
from ..model import (
    Carve,
    CarveArea,
    Cause,
    DamageCause,
    DamageCauses,
    Destructibles,
    Piece,
    Slice,
    placed,
)
from .breaker import Breaker
from .fractures import Outcome
from .part_sharing import Crater

_OUTLINE = 4.2
"""A scrap's outline is about this many times as long as the root of its area."""
_MOST_DUSTY_CHUNKS = 48
"""A crater raises dust from about this many of the chunks that it touches."""


class Cuts:
    """Cuts pieces exactly, each in a round of its own."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._dust = app.service(Dust)
        self._breaker = app.service(Breaker)

    def _targets(self, order: Slice | Carve | CarveArea) -> Iterator[int]:
        """Yields the pieces near a cut that it may affect, if they are still there by then."""
        box = np.clip(order.box, -LARGEST, LARGEST).tolist()
        for entity in self._physics.entities_in(box, exact=False):
            is_reached = self._app.has(entity, Piece) and order.reaches(self._app, entity)
            if is_reached and self._destructibles.of(entity).accepts(order.tags):
                yield entity

    def slice(self, order: Slice, outcome: Outcome) -> None:
        """Cuts along a line through all that it crosses."""
        for entity in self._targets(order):
            self._slice_piece(order, entity, outcome)

    def _slice_piece(self, order: Slice, entity: int, outcome: Outcome) -> None:
        breakable = self._destructibles.of(entity)
        piece = self._app.component(entity, Piece)
        transform = self._app.component(entity, Transform)
        start = transform.to_local(order.start) + piece.origin
        end = transform.to_local(order.end) + piece.origin
        beyond = end + (end - start).normalized() * breakable.pixel
        chunks_beyond, _ = cutting.touched(breakable.actor_of(piece), shapely.Point(beyond))
        if not len(chunks_beyond):  # Or a hairline would be left to hold.
            end = beyond
        # First the chunks are divided along the line, and then the bonds along it are broken.
        if cutting.score(breakable.actor_of(piece), start, end, breakable.softer_than(order.power)):
            self._breaker.break_now(breakable, outcome, cut=(*start, *start))
        if not self._app.exists(entity):
            return
        bonds = cutting.bonds_along(breakable.actor_of(piece), start, end)
        bonds = breakable.bonds_yielding_to(order.power, bonds)
        if not len(bonds):
            return
        table = breakable.family.bonds
        middle = np.average(table.centroid[bonds], axis=0, weights=table.length[bonds])
        position = transform.to_world(middle - piece.origin)
        energy = breakable.damage_bonds(bonds, np.inf)
        material = breakable.main_material(table.a[bonds], table.length[bonds])
        cause = DamageCause(Cause.SLICE, position, energy, order.by, material=material)
        self._app.emit(cause.as_cut(breakable.source, entity, removed={}))
        self._breaker.break_now(breakable, outcome, DamageCauses({entity: cause}))

    def carve(self, order: Carve | CarveArea, outcome: Outcome) -> None:
        """Takes a hole out of all that it overlaps."""
        for entity in self._targets(order):
            self._carve_piece(order, entity, outcome)

    def _carve_piece(self, order: Carve | CarveArea, entity: int, outcome: Outcome) -> None:
        breakable = self._destructibles.of(entity)
        family = breakable.family
        piece = self._app.component(entity, Piece)
        actor = breakable.actor_of(piece)
        is_soft = breakable.softer_than(order.power)
        is_fixed = self._app.component(entity, Body).type != "dynamic"
        first_new_chunk = len(family.chunks)
        crater = self._crater_in(order, entity, is_fixed)
        if crater is None:
            return
        hole = moved(crater.hole, piece.origin) if any(piece.origin) else crater.hole
        carving = cutting.carve(actor, hole, is_soft)
        if carving is None:
            return
        if is_soft is not None:
            _, hard_shapes = cutting.touched(actor, hole, ~is_soft)
            if len(hard_shapes):
                spared = moved(union_all(hard_shapes), -piece.origin)
                crater = Crater(difference(crater.hole, spared), crater.patch)
        taken = crater.hole
        self._physics.core.drop_constraints_where(
            entity, lambda point: bool(shapely.contains_xy(taken, *point))
        )
        chunk = breakable.main_chunk(*carving)
        self._raise_dust(entity, chunk, hole, carving, first_new_chunk)
        cut_length = _OUTLINE / 2 * float(np.sqrt(carving.lost).sum())
        energy = cut_length * min(breakable.material(chunk).toughness, 1e18)
        material = breakable.material_name(chunk)
        cause = DamageCause(Cause.CARVE, order.point, energy, order.by, material=material)
        causes = DamageCauses({entity: cause})
        removed = breakable.areas_by_material(*carving)
        self._app.emit(cause.as_cut(breakable.source, entity, removed))
        self._breaker.break_now(breakable, outcome, causes, hole.bounds, crater)
        if not is_fixed or family.released:
            return
        if _drop_anchored_specks(family, first_new_chunk, breakable.speck_area):
            self._breaker.break_now(breakable, outcome, causes)

    def _crater_in(self, order: Carve | CarveArea, entity: int, is_fixed: bool) -> Crater | None:
        """Returns an order's hole in an entity's frame, or None if it surely misses the entity."""
        hole = self._hole(order, entity)
        collider = self._physics.collider(entity)
        if not is_fixed or not collider.parts or collider.radius:
            return Crater(hole, None)
        breakable = self._destructibles.of(entity)
        wider = self._hole(order, entity, wider_by=breakable.pixel)
        grid = colliders.grid_of(breakable.family.structure)
        patch = colliders.patch_of(self._app, entity, wider, grid)
        if not patch.parts:
            return None
        widened = _through_hairlines(patch.area, hole, wider, breakable.pixel)
        return Crater(widened, patch if widened is hole else None)

    def _hole(self, order: Carve | CarveArea, entity: int, wider_by: float = 0.0) -> Geometry:
        if isinstance(order, Carve):
            center = self._app.component(entity, Transform).to_local(order.point)
            return cutting.crater(center, order.radius + wider_by)
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        hole = placed(order.area, Placement(complex(x, y), angle).inverse())
        return hole.buffer(wider_by, quad_segs=1) if wider_by else hole

    def _raise_dust(
        self, entity: int, chunk: int, hole: Geometry, carving: Carving, first_new_chunk: int
    ) -> None:
        """Raises it along the rim of a hole, and along the seams that were inside."""
        if not self._dust.is_wanted:
            return
        breakable = self._destructibles.of(entity)
        structure = breakable.family.structure
        chunks = np.append(carving.chunks, np.arange(first_new_chunk, len(structure.chunks)))
        some_chunks = chunks[:: len(chunks) // _MOST_DUSTY_CHUNKS + 1]
        starts, ends, _ = structure.polygons.select(some_chunks).edges()
        middles = shapely.points((starts + ends) / 2)
        is_inside = shapely.dwithin(hole, middles, breakable.pixel / 100)
        is_short = np.add(*((ends - starts) ** 2).T) < hole.area
        is_dusty = is_inside & is_short
        self._dust.along_segments(breakable, chunk, starts[is_dusty], ends[is_dusty], entity)


def _through_hairlines(solid: Geometry, hole: Geometry, wider: Geometry, width: float) -> Geometry:
    """Returns a hole that also breaks through wherever only a `wider` one would reach open air.

    A wall that is too thin to see would otherwise hold up all that lies beyond it.
    """
    air, _ = polygons_in(difference(wider, solid))
    if not len(air):
        return hole
    apart = air[shapely.distance(air, hole) > width * 1e-4]
    apart = apart[shapely.area(apart) > width**2 / 100]
    if not len(apart):
        return hole
    return union_all(
        [hole, *shapely.buffer(shapely.shortest_line(apart, hole), width, quad_segs=1)]
    )


def _drop_anchored_specks(family: Family, first_new_chunk: int, least_area: float) -> bool:
    """Queues the removal of new specks that only anchors join to the rest. Says if it did."""
    areas = family.chunks.area
    owners = family.actor_indices
    specks: set[int] = set()
    for chunk in (np.flatnonzero(areas[first_new_chunk:] < least_area) + first_new_chunk).tolist():
        actor = family.try_actor(int(owners[chunk]))
        if actor is None or not actor.anchored or chunk in specks:
            continue
        graph = ActorGraph(actor)
        island = [chunk]
        for member in island:
            island += [other for other, _ in graph.links(member) if other not in (WORLD, *island)]
            if areas[island].sum() >= least_area:
                break
        else:
            specks.update(island)
    for chunk in sorted(specks):
        family.replace_chunk(chunk, [])
    return bool(specks)
