"""Adds matter to a destructible, for a fill, a repair or a pile of soil."""

import math
from collections.abc import Callable, Collection, Iterable

import numpy as np
import pymunk
import shapely

from ....ecs import App, Box
from ....psr import SceneError, Vec2
from ...fracture import Actor
from ...fracture.cutting import promote
from ...fracture.engine_families import add_material, queued_on
from ...fracture.growth import Grown, Growth
from ...fracture.partition import component_labels
from ...fracture.regrowth import NewCell, Regrowth
from ...fracture.territory import Shares, cell_size, shares_beyond, shares_within
from ...geometry import Geometry, area_of, intersection, moved, union
from ...images import Sprite
from ...physics import Collider, Physics, center_of_mass
from ...shards import ShardFlight
from ..damage import AnchoredStress, LooseStress
from ..families import JointTracker, colliders
from ..model import (
    Breakable,
    BuriedEvent,
    Destructibles,
    Fill,
    FillEvent,
    Graft,
    Piece,
    PieceDamage,
    Repair,
    placed,
    placement_between,
)
from ..pieces import (
    Breaker,
    Integrity,
    NewPiece,
    Outcome,
    Splitter,
    hand_over,
    is_static,
    marked_chunks,
    pass_on,
    renew_marks,
    wipe_area,
)
from ..pieces.part_sharing import PartChange
from .site import Obstacle, Site, actor_of, find_site, obstacles_in

MOST_CELLS = 40_000
"""The box around one fill may hold this many chunks."""


class Filler:
    """Grows new chunks on pieces, around the bodies that are in the way."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._breaker = app.service(Breaker)

    def check(self, entity: int, area: Geometry) -> None:
        """Raises `SceneError` if an area is too large to fill."""
        size = cell_size(self._destructibles.of(entity).family.asset)
        left, top, right, bottom = area.bounds
        if ((right - left) / size + 1) * ((bottom - top) / size + 1) > MOST_CELLS:
            raise SceneError(
                f"area: it is {right - left:g} by {bottom - top:g}, which is more than the limit "
                f"of {MOST_CELLS:,} chunks of the size that '{self._app.path(entity)}' has"
            )

    def fill(self, order: Fill, outcome: Outcome, clods: Collection[pymunk.Body] = ()) -> float:
        """Fills an order's area, and returns how much it added.

        Soil that is poured gives its `clods`. It leaves no room for those, and holds on to any
        fixed thing under it.
        """
        site = self._prepare_site(order.into, order.area, outcome)
        if site is None:
            return 0.0
        breakable = site.breakable
        obstacles = self._obstacles(site, clods)
        name = order.material or breakable.settings.material or ""
        material = self._material_index(site, name)
        regrowth = self._regrowth(site, obstacles, material)
        within = shares_within(breakable.family.asset, site.area)
        beyond = shares_beyond(breakable.family.asset, site.area, within)
        cells = regrowth.cells(Shares(*map(np.concatenate, zip(within, beyond, strict=True))))
        if not cells:
            return 0.0
        if material == len(breakable.materials):
            self._add_material(breakable, name)
        is_anchored = regrowth.actors[0].anchored
        footing = []
        if clods and is_anchored:
            pairs = zip(regrowth.obstacles, obstacles, strict=True)
            footing = [area for area, obstacle in pairs if obstacle.is_fixed]
        stays = breakable.settings.islands == "stay" or (bool(clods) and not is_anchored)
        self._grow(site, regrowth, cells, lambda growth: growth.add(cells, footing), stays, outcome)
        self._announce(site, cells, obstacles, order.by)
        return sum(cell.gain for cell in cells)

    def repair(self, order: Repair, outcome: Outcome) -> None:
        """Mends cracks and grows back lost matter. Its own rubble in the way goes back into it."""
        site = self._prepare_site(order.entity, order.area, outcome)
        if site is None:
            return
        breakable = site.breakable
        in_the_area = self._obstacles(site)
        rubble = [obstacle for obstacle in in_the_area if self._is_its_rubble(obstacle, site)]
        obstacles = [
            obstacle for obstacle in in_the_area if not self._is_its_rubble(obstacle, site)
        ]
        regrowth = self._regrowth(site, obstacles, None)
        if wipe_area(breakable, site.hosts, regrowth.touched, site.area):
            self._app.mark_changed(breakable.source)
            for host in site.hosts:
                self._breaker.show(PieceDamage(host, breakable, box=site.area.bounds), outcome)
        original = _original_shares(site, regrowth.actors[0])
        cells = regrowth.cells(original)
        self._take_back(site, rubble, _gained_shapes(cells))

        def add_and_mend(growth: Growth) -> None:
            growth.add(cells)
            growth.mend(site.area, regrowth.touched)

        settings = breakable.settings
        fills_all = shapely.area(original.shapes).sum() > site.area.area * (1 - 1e-9)
        self._grow(
            site, regrowth, cells, add_and_mend, settings.islands == "stay", outcome, fills_all
        )
        self._announce(site, cells, obstacles, order.by)
        if settings.destroyed and settings.integrity > settings.destroyed_at:
            settings.destroyed = False
            self._app.component(site.hosts[0], Piece).expires = None

    def _prepare_site(self, entity: int, area: Geometry | None, outcome: Outcome) -> Site | None:
        """Gets a piece ready to grow, and returns its site, or None if it has gone."""
        app = self._app
        if app.has(entity, Piece) and queued_on(self._destructibles.of(entity).family):
            self._breaker.break_now(self._destructibles.of(entity), outcome)
        # A fragment of a crumbled chunk must become a chunk itself before it can have bonds.
        if app.has(entity, Piece) and promote(actor_of(app, entity)):
            self._breaker.break_now(self._destructibles.of(entity), outcome)
        self._breaker.move_joints(outcome)
        return find_site(app, entity, area) if app.has(entity, Piece) else None

    def _obstacles(self, site: Site, ignored: Iterable[pymunk.Body] = ()) -> list[Obstacle]:
        but_for = {*ignored, *(self._physics.core.body_or_ground(host) for host in site.hosts)}
        return obstacles_in(self._physics, site.box, but_for, site.breakable.pixel)

    def _is_its_rubble(self, obstacle: Obstacle, site: Site) -> bool:
        """Returns whether an obstacle is a loose piece of the same original that holds nothing."""
        entity = obstacle.entity or 0
        source = site.breakable.source
        piece = self._app.try_component(entity, Piece)
        if piece is None or piece.source != source or entity == source or obstacle.is_fixed:
            return False
        return not (obstacle.body.constraints or self._app.children(entity))

    def _take_back(self, site: Site, rubble: list[Obstacle], gained: list[Geometry]) -> None:
        if rubble and gained:
            lying = placed([obstacle.area for obstacle in rubble], site.frame.inverse())
            in_the_way = shapely.STRtree(gained).query(lying, "intersects")[0].tolist()
            self._app.despawn_all(sorted({rubble[index].entity or 0 for index in in_the_way}))

    def _regrowth(self, site: Site, obstacles: list[Obstacle], material: int | None) -> Regrowth:
        areas = []
        if obstacles:
            areas = list(placed([obstacle.area for obstacle in obstacles], site.frame.inverse()))
        actors = [actor_of(self._app, host) for host in site.hosts]
        return Regrowth(actors, site.area, material, areas, not site.breakable.grafts)

    def _material_index(self, site: Site, name: str) -> int:
        """Returns a material's index in the family, or one past the last if it is new there.

        A picture is not filled in, so the materials that show one are not used again.
        """
        breakable = site.breakable
        sprite = self._app.try_component(site.hosts[0], Sprite)
        is_picture = sprite is not None and sprite.image is not None and not sprite.tile
        first = len(breakable.family.asset.materials) if is_picture or breakable.grafts else 0
        names = breakable.material_names
        return names.index(name, first) if name in names[first:] else len(names)

    def _add_material(self, breakable: Breakable, name: str) -> None:
        add_material(breakable.family, name)
        if breakable.grafts:
            breakable.grafts = [*breakable.grafts, Graft(Sprite())]
        self._destructibles.refresh_materials(breakable)

    def _grow(
        self,
        site: Site,
        regrowth: Regrowth,
        cells: list[NewCell],
        change_chunks: Callable[[Growth], None],
        stays: bool,
        outcome: Outcome,
        fills_all: bool = True,
    ) -> None:
        """Changes the family, and then the entities. With `stays`, what touches nothing hangs.

        `fills_all` says that the whole area is to be solid, but for obstacles.
        """
        app = self._app
        breakable = site.breakable
        growth = Growth(regrowth.actors, may_anchor=is_static(app, site.hosts[0]))
        if cells:
            for host in site.hosts:
                self._physics.core.take_over(host)
        chunks_before = marked_chunks(breakable, regrowth.actors)
        change_chunks(growth)
        results = growth.finish()
        app.mark_changed(breakable.source)
        if not (results or growth.mended):
            return
        if chunks_before:
            retired = [chunk for cell in cells for chunk in cell.retired]
            renew_marks(breakable, results, chunks_before, growth.fresh, retired)
        gains_just_the_area = len(results) == 1 and fills_all and not regrowth.obstacles
        for grown in results:
            self._make_pieces(site, grown, site.area if gains_just_the_area else None, stays)
        app.service(ShardFlight).remove_flying_in_matter(site.box)
        app.service(AnchoredStress).note_damage(breakable.source, graph_changed=True)
        breakable.settings.integrity = app.service(Integrity).measure(breakable)
        has_mended = growth.has_closed_cracks or len(growth.mended)
        for host in filter(app.exists, site.hosts):
            app.service(JointTracker).track_all_on(host)
            app.service(LooseStress).watch(host)
            if gains_just_the_area and not has_mended and not results[0].absorbed:
                box = site.area.bounds
            else:
                box = _box_of_changes(breakable, growth, results)
            self._breaker.show(PieceDamage(host, breakable, regrown=box, box=box), outcome)

    def _make_pieces(self, site: Site, grown: Grown, area: Geometry | None, stays: bool) -> None:
        """Gives one host its new matter. `area` is all that it gains, where that is known."""
        app = self._app
        entities = site.breakable.entities
        entity = entities[grown.split.parent.index]
        absorbed = [entities[actor.index] for actor in grown.absorbed]
        splitter = Splitter(app, site.breakable, grown.split)
        islands = splitter.grow(
            lambda keeper: _collider_change(app, entity, keeper, grown, area),
            stays and is_static(app, entity),
        )
        for other in absorbed:
            hand_over(app, entity, other, placement_between(app, entity, other))
        app.despawn_all(absorbed)
        if islands:
            pass_on(app, site.breakable, entity, app.spawn_built(islands))

    def _announce(
        self, site: Site, cells: list[NewCell], obstacles: list[Obstacle], by: int | None
    ) -> None:
        source = site.breakable.source
        names = site.breakable.material_names
        added: dict[str, float] = {}
        for cell in cells:
            added[names[cell.material]] = added.get(names[cell.material], 0.0) + cell.gain
        if not any(added.values()):
            return
        left, top, right, bottom = site.box
        middle = Vec2(left + right, top + bottom) / 2
        self._app.emit(FillEvent(source, site.hosts[0], middle, added, by))
        gained = _gained_shapes(cells)
        buried = {
            obstacle.body: obstacle.entity
            for obstacle in obstacles
            if self._is_buried(obstacle, site, gained)
        }
        for body, entity in buried.items():
            self._app.emit(BuriedEvent(entity, source, center_of_mass(body), by))

    def _is_buried(self, obstacle: Obstacle, site: Site, gained: list[Geometry]) -> bool:
        """Returns whether new matter has come up against a body, not rubble, above its middle."""
        piece = self._app.try_component(obstacle.entity, Piece)
        if obstacle.is_fixed or (piece is not None and piece.source != obstacle.entity):
            return False
        near = placed(obstacle.area, site.frame.inverse()).buffer(site.breakable.pixel / 10)
        against = intersection(gained, intersection(near, site.area))
        points = site.frame.of_rows(shapely.get_coordinates(against))
        middle = center_of_mass(obstacle.body)
        depths = (points - middle) @ self._physics.core.gravity_at(middle)
        return bool((depths <= 0).any())


def _gained_shapes(cells: list[NewCell]) -> list[Geometry]:
    return [shape for cell in cells if cell.gain for shape in cell.shapes]


def _original_shares(site: Site, actor: Actor) -> Shares:
    """Returns what the asset had in the area. Of jointed regions, only the actor's own count."""
    asset = site.breakable.family.asset
    shares = shares_within(asset, site.area)
    if not asset.joints:
        return shares
    all_chunks = np.arange(len(asset.chunks))
    regions = component_labels(all_chunks, len(all_chunks), asset.bonds.a, asset.bonds.b)
    cells = actor.family.forebears(actor.chunk_array)
    is_its_region = np.isin(regions[shares.cells], regions[cells[cells >= 0]])
    return Shares(shares.cells[is_its_region], shares.shapes[is_its_region])


def _box_of_changes(breakable: Breakable, growth: Growth, results: list[Grown]) -> Box:
    """Returns the box around all new chunks and all mended bonds."""
    family = breakable.family
    added = [chunk for grown in results for chunk in grown.split.added]
    bounds = family.chunks.bounds[[*added, *family.bonds.a[growth.mended].tolist()]]
    left, top = bounds[:, :2].min(axis=0, initial=math.inf).tolist()
    right, bottom = bounds[:, 2:].max(axis=0, initial=-math.inf).tolist()
    return left, top, right, bottom


def _collider_change(
    app: App, entity: int, keeper: NewPiece, grown: Grown, area: Geometry | None
) -> PartChange:
    """Returns the change to the collider of a piece that has grown.

    The quickest way is tried first, and each is held to the area that the chunks come to.
    """
    collider = app.component(entity, Collider)
    origin = app.component(entity, Piece).origin
    family = keeper.actor.family
    structure = family.structure
    grid = colliders.grid_of(structure)

    def merging(new: Geometry, snap: float | None) -> PartChange | None:
        new = moved(new, -origin) if any(origin) else new
        patch = colliders.patch_of(app, entity, new, grid, or_near=True)
        merged = union(patch.area, new, snap) if patch.parts else new
        added = colliders.parts_of_area(merged, grid)
        gain = area_of(added) - area_of(patch.parts)
        is_right = colliders.is_same_area(structure, gain, keeper.figures.area - collider.area)
        return PartChange(patch.parts, added) if is_right else None

    if not collider.radius:
        is_one_piece = not (grown.absorbed or grown.split.children[1:])
        if area is not None and is_one_piece and (change := merging(area, None)):
            return change
        chunks = np.array(grown.split.added, np.int64)
        chunks = chunks[family.actor_indices[chunks] == keeper.actor.index]
        if not len(chunks):
            return PartChange([], [])
        if change := merging(colliders.united_chunks(structure, chunks), grid):
            return change
    afresh = colliders.parts_of(structure, keeper.actor.chunk_array, origin)
    return PartChange(list(collider.parts), afresh)
