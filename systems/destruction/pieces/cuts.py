"""Carries out slices and craters on each piece that they touch."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from ....ecs import LARGEST, App, Transform
from ....psr import Vec2
from ...fracture import WORLD, Actor, ActorGraph, DamageProgram, Family, cutting, engine_families
from ...fracture.cutting import Carving, Segment
from ...fracture.fusion import Placement
from ...geometry import (
    Disc,
    Geometry,
    Ints,
    difference,
    moved,
    polygons_in,
    union_all,
)
from ...physics import Body, Collider, Physics
from ..dust import Dust
from ..families import colliders
from ..model import (
    Breakable,
    Carve,
    CarveArea,
    Cause,
    DamageCause,
    DamageCauses,
    DamageOrder,
    Destructibles,
    Piece,
    Slice,
    placed,
)
from .breaker import Breaker
from .crater import Crater
from .fractures import Outcome, find_fractures

_OUTLINE = 4.2
"""A scrap's outline is about this many times as long as the root of its area."""
_MOST_DUSTY_CHUNKS = 48
"""A crater raises dust from about this many of the chunks that it touches."""
_MOST_GLANCED_PARTS = 32
"""A slice looks at the corners of up to this many parts, to see whether it misses a piece."""


class _Blade(DamageProgram):
    """Breaks the bonds along a slice, once the chunks that it crosses have been divided."""

    def __init__(
        self, breakable: Breakable, actor: Actor, segment: Segment, power: float | None
    ) -> None:
        self.breakable = breakable
        self.actor = actor
        self.segment = segment
        self._power = power
        self.parted: Ints = np.empty(0, np.int64)
        """Once it has run, these are the bonds that lay along it."""
        self.energy = 0.0
        """Breaking those took this much."""

    def bonds_in_the_way(self, graph: ActorGraph) -> Ints:
        """Returns the bonds along it that it has the power to break."""
        bonds = cutting.bonds_along(graph, *self.segment)
        return self.breakable.bonds_yielding_to(self._power, bonds)

    def damage_bonds(self, graph: ActorGraph) -> tuple[Ints, float]:
        """Returns the bonds to break, and more damage than any breakable bond can take."""
        self.parted = self.bonds_in_the_way(graph)
        self.energy = self.breakable.energy_of_damage(self.parted, np.inf)
        hairlines = self.breakable.hairlines_beside(self.parted)
        return np.concatenate([self.parted, hairlines]), 1e300


class Cuts:
    """Cuts pieces exactly."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._dust = app.service(Dust)
        self._breaker = app.service(Breaker)

    def _targets(self, order: DamageOrder, near: Iterable[int]) -> Iterator[int]:
        """Yields the pieces near a cut that it may affect, if they are still there by then."""
        for entity in near:
            is_reached = self._app.has(entity, Piece) and order.reaches(self._app, entity)
            if is_reached and self._destructibles.of(entity).accepts(order.tags):
                yield entity

    def slice(self, order: Slice, outcome: Outcome) -> None:
        """Cuts along a line through all that it crosses, in one round."""
        blades = self._score(order)
        if not blades:
            return
        breakables = dict.fromkeys(blade.breakable for blade in blades.values())
        fractures = find_fractures(self._app, breakables)
        causes = DamageCauses()
        for entity, blade in blades.items():
            if len(blade.parted):
                causes[entity] = self._report_slice(order, entity, blade)
        self._breaker.make_pieces(fractures, causes, outcome)

    def _lines_of(self, order: Slice) -> dict[int, tuple[Vec2, Vec2]]:
        """Returns the line in the frame of each piece that it may cross."""
        app = self._app
        lines = {entity: (start, end) for entity, start, end in lines_on_pieces(app, order)}
        if order.lines is None:
            return lines
        # What has moved into the line since the call is spared. A woken tile has always been there.
        return {
            entity: line
            for entity, line in lines.items()
            if app.component(entity, Body).type == "static"
            or app.component(entity, Piece).born == app.tick > 0
        } | {entity: (start, end) for entity, start, end in order.lines if start != end}

    def _score(self, order: Slice) -> dict[int, _Blade]:
        """Queues a slice on each piece that it cuts, and returns the blade of each."""
        lines = self._lines_of(order)
        by_breakable: dict[Breakable, dict[int, _Blade]] = {}
        for entity in self._targets(order, sorted(lines.keys() - order.spare)):
            if blade := self._blade_across(entity, *lines[entity], order.power):
                by_breakable.setdefault(blade.breakable, {})[entity] = blade
        cutting_blades = {}
        for breakable, blades in by_breakable.items():  # One family's chunks are added together.
            segments = {blade.actor: blade.segment for blade in blades.values()}
            scored = cutting.score(breakable.family, segments, breakable.softer_than(order.power))
            for entity, blade in blades.items():
                if blade.actor in scored or len(blade.bonds_in_the_way(ActorGraph(blade.actor))):
                    engine_families.queue_after_replacements(blade.actor, blade)
                    cutting_blades[entity] = blade
        return dict(sorted(cutting_blades.items()))

    def _blade_across(
        self, entity: int, start: Vec2, end: Vec2, power: float | None
    ) -> _Blade | None:
        """Returns the blade for a line in a piece's frame, or None if that surely misses it."""
        breakable = self._destructibles.of(entity)
        if _passes_by(self._physics.collider(entity), start, end, breakable.pixel):
            return None
        piece = self._app.component(entity, Piece)
        actor = breakable.actor_of(piece)
        start += piece.origin
        end += piece.origin
        beyond = end + (end - start).normalized() * breakable.pixel
        if not cutting.covers(actor, beyond):  # Or a hairline would be left to hold.
            end = beyond
        return _Blade(breakable, actor, (start, end), power)

    def _report_slice(self, order: Slice, entity: int, blade: _Blade) -> DamageCause:
        """Tells the game that a blade has parted some bonds, and returns that as a cause."""
        breakable = blade.breakable
        table = breakable.family.bonds
        lengths = table.length[blade.parted]
        middle = lengths @ table.centroid[blade.parted] / lengths.sum()
        origin = self._app.component(entity, Piece).origin
        position = self._app.component(entity, Transform).to_world(Vec2(*middle.tolist()) - origin)
        material = breakable.main_material(table.a[blade.parted], lengths)
        cause = DamageCause(Cause.SLICE, position, blade.energy, order.by, material=material)
        self._app.emit(cause.as_cut(breakable.source, entity, removed={}))
        return cause

    def carve(self, order: Carve | CarveArea, outcome: Outcome) -> None:
        """Takes a hole out of all that it overlaps."""
        # Such an original comes last, or it could take over an island that has yet to be carved.
        near = sorted(_entities_near(self._app, order), key=self._keeps_its_islands)
        for entity in self._targets(order, near):
            self._carve_piece(order, entity, outcome)

    def _keeps_its_islands(self, entity: int) -> bool:
        breakable = self._destructibles.breakables.get(entity)
        return breakable is not None and breakable.settings.islands == "stay"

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
        in_asset = crater.moved(piece.origin)
        carving = cutting.carve(actor, in_asset.shape, is_soft)
        if not len(carving.chunks):
            return
        if is_soft is not None:
            _, hard_shapes = cutting.touched(actor, in_asset.geometry, ~is_soft)
            if len(hard_shapes):
                spared = moved(union_all(hard_shapes), -piece.origin)
                crater = Crater(difference(crater.geometry, spared))
        self._physics.core.drop_constraints_where(
            entity, lambda point: bool(shapely.contains_xy(crater.geometry, *point))
        )
        chunk = breakable.main_chunk(*carving)
        self._raise_dust(entity, chunk, in_asset, carving, first_new_chunk)
        cut_length = _OUTLINE / 2 * float(np.sqrt(carving.lost).sum())
        energy = cut_length * min(breakable.material(chunk).toughness, 1e18)
        material = breakable.material_name(chunk)
        cause = DamageCause(Cause.CARVE, order.point, energy, order.by, material=material)
        causes = DamageCauses({entity: cause})
        removed = breakable.areas_by_material(*carving)
        self._app.emit(cause.as_cut(breakable.source, entity, removed))
        self._breaker.break_now(breakable, outcome, causes, in_asset.shape.bounds, crater)
        if not is_fixed or family.released:
            return
        if _drop_anchored_specks(family, first_new_chunk, breakable.speck_area):
            self._breaker.break_now(breakable, outcome, causes)

    def _crater_in(self, order: Carve | CarveArea, entity: int, is_fixed: bool) -> Crater | None:
        """Returns an order's hole in an entity's frame, or None if it surely misses the entity."""
        crater = Crater(self._hole(order, entity))
        collider = self._physics.collider(entity)
        if not is_fixed or not collider.parts or collider.radius:
            return crater
        breakable = self._destructibles.of(entity)
        pixel = breakable.pixel
        grid = colliders.grid_of(breakable.family.structure)
        if isinstance(crater.shape, Disc):
            crater.remains = colliders.remains_around(self._app, entity, crater.shape, pixel, grid)
        if crater.remains is None:
            hole = crater.geometry
            wider = hole.buffer(pixel, quad_segs=1)
            patch = colliders.patch_of(self._app, entity, wider, grid)
            if not patch.parts:
                return None
            widened = _through_hairlines(patch.area, hole, wider, pixel)
            if widened is not hole:
                return Crater(widened)
            crater.remains = patch.without(hole, grid)
        return crater if crater.remains.parts else None

    def _hole(self, order: Carve | CarveArea, entity: int) -> Disc | Geometry:
        if isinstance(order, Carve):
            center = self._app.component(entity, Transform).to_local(order.point)
            return cutting.crater(center, order.radius)
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        return placed(order.area, Placement(complex(x, y), angle).inverse())

    def _raise_dust(
        self, entity: int, chunk: int, hole: Crater, carving: Carving, first_new_chunk: int
    ) -> None:
        """Raises it along the rim of a hole, and along the seams that were inside."""
        if not self._dust.is_wanted:
            return
        breakable = self._destructibles.of(entity)
        structure = breakable.family.structure
        chunks = np.append(carving.chunks, np.arange(first_new_chunk, len(structure.chunks)))
        some_chunks = chunks[:: len(chunks) // _MOST_DUSTY_CHUNKS + 1]
        starts, ends, _ = structure.polygons.select(some_chunks).edges()
        spans = (ends - starts).view(complex)[:, 0]
        # A point just outside the middle of an edge is in the hole if the edge is on its rim.
        beside = starts.view(complex)[:, 0] + spans * (0.5 - 0.001j)
        is_dusty = hole.covers(beside) & (abs(spans) < math.sqrt(hole.shape.area))
        self._dust.along_segments(breakable, chunk, starts[is_dusty], ends[is_dusty], entity)


def _entities_near(app: App, order: Slice | Carve | CarveArea) -> list[int]:
    left, top, right, bottom = (min(max(edge, -LARGEST), LARGEST) for edge in order.box)
    return app.service(Physics).entities_in((left, top, right, bottom), exact=False)


def lines_on_pieces(app: App, order: Slice) -> list[tuple[int, Vec2, Vec2]]:
    """Returns each piece that is near a slice now, with the line's ends in that one's frame."""
    lines = []
    for entity in _entities_near(app, order):
        if app.has(entity, Piece):
            to_local = app.component(entity, Transform).to_local
            lines.append((entity, to_local(order.start), to_local(order.end)))
    return lines


def _passes_by(collider: Collider, start: Vec2, end: Vec2, margin: float) -> bool:
    """Returns whether all of a simple collider lies well to one side of a line."""
    if collider.radius or not 0 < len(collider.parts) <= _MOST_GLANCED_PARTS:
        return False
    along_x, along_y = (end - start).normalized()
    line = along_x * start.y - along_y * start.x
    sides = [along_x * y - along_y * x for part in collider.parts for x, y in part]
    return min(sides) > line + margin or max(sides) < line - margin


def _through_hairlines(solid: Geometry, hole: Geometry, wider: Geometry, width: float) -> Geometry:
    """Returns a hole that also breaks through wherever only a `wider` one would reach open air.

    A wall that is too thin to see would otherwise hold up all that lies beyond it.
    """
    air, _ = polygons_in(difference(wider, solid))
    if not len(air):
        return hole
    shapely.prepare(hole)
    apart = air[~shapely.dwithin(hole, air, width * 1e-4)]
    apart = [pocket for pocket in apart if pocket.area > width**2 / 100]
    if not apart:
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
