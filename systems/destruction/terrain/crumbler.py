"""With `islands: crumble`, loose ground falls as clods, and each that lands becomes a pile."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pymunk
import shapely
from numpy.typing import NDArray

from ....ecs import App
from ....psr import Vec2
from ...fracture import WORLD, cutting
from ...geometry import Geometry, Ints, polygons_in, union_all
from ...physics import (
    Body,
    BodyType,
    Physics,
    center_of_mass,
)
from ..dust import Dust
from ..model import Breakable, Destructible, Destructibles, Fill, Piece, asset_to_world, placed
from ..pieces import Breaker, Outcome
from .filler import Filler
from .pile import Pile
from .site import obstacles_in

_CLOD = 11.0
"""A clod is this many pixels across, unless one tick would then make more than `_MOST_CLODS`."""
_MOST_CLODS = 60
_COLUMN = 4.0
"""A pile is worked out in columns that are at least this many pixels wide."""
_ROUNDS_A_SECOND = 12
_SLOW = 90.0
"""A clod that is faster than this, in px/s, rolls on."""
_YOUNGEST = 0.1
"""A clod stays one for at least this many seconds."""
_OLDEST = 2.0
"""After this many seconds, a clod counts as landed if there is ground within `_NEAR` pixels."""
_NEAR = 40.0
_STRANDED = 3.0
"""A clod that is still loose after this many seconds is looked at only once a second."""
_REPOSE = 35.0
"""A material that has no angle of repose piles at this one."""
_SAME_WAY = 10.0
"""On a planet, clods share a pile if their ways down are within about this many degrees."""
_OUTWARD = np.array([-1, -1, 1, 1])


class _Clod(NamedTuple):
    """A loose piece of soil that is about to be poured."""

    entity: int
    middle: Vec2
    area: float
    down: Vec2


class Crumbler:
    """Dices what comes loose from crumbling ground, and gives it back to the ground as piles."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._breaker = app.service(Breaker)
        self._sources: set[int] = set()
        self._checked_revision: object = None
        """The static bodies were like this when the piles' footings were last looked at."""

    def watch(self, entity: int, destructible: Destructible, *_: object) -> None:
        """Takes note of whether a destructible that has come or changed crumbles."""
        if destructible.islands == "crumble":
            self._sources.add(entity)
        else:
            self._sources.discard(entity)

    def forget(self, entity: int, _: Destructible) -> None:
        """Stops watching a destructible."""
        self._sources.discard(entity)

    def run(self, crushed: list[int], outcome: Outcome) -> None:
        """Does one tick's work. `crushed` clods have no room left, and are poured at once."""
        if not self._sources:
            return
        pace = _ROUNDS_A_SECOND / self._app.settings.tick_rate
        next_round = math.floor((self._app.tick + 1) * pace)
        is_round = math.floor(self._app.tick * pace) != next_round
        if is_round and self._checked_revision != self._physics.core.static_revision():
            self._checked_revision = self._physics.core.static_revision()
            for source in filter(self._is_ground, sorted(self._sources)):
                self._drop_unsupported_piles(self._breakables[source], outcome)
        for source in sorted(self._sources):
            breakable = self._breakables.get(source)
            if breakable and len(breakable.entities) > 1 and self._is_ground(source):
                self._dice_new_pieces(breakable, outcome)
                if is_round or crushed:
                    self._pour_landed(breakable, crushed, next_round if is_round else None, outcome)

    def _is_ground(self, source: int) -> bool:
        body = self._app.try_component(source, Body)
        return self._app.has(source, Piece) and body is not None and body.type is BodyType.STATIC

    def _break_now(self, breakable: Breakable, outcome: Outcome) -> None:
        self._breaker.break_now(breakable, outcome)
        self._breaker.move_joints(outcome)

    def _drop_unsupported_piles(self, breakable: Breakable, outcome: Outcome) -> None:
        """A pile on another fixed thing is anchored there, for as long as it touches that thing."""
        anchors = _anchors_of_piles(breakable)
        if not len(anchors):
            return
        family = breakable.family
        local = family.structure.shapes(family.bonds.a[anchors])
        piles = placed(local, asset_to_world(self._app, breakable.source))
        box = (shapely.total_bounds(piles) + _OUTWARD * breakable.pixel).tolist()
        ground = self._physics.core.body_or_ground(breakable.source)
        obstacles = obstacles_in(self._physics, box, {ground}, breakable.pixel)
        fixed = [obstacle.area for obstacle in obstacles if obstacle.is_fixed]
        supported = shapely.STRtree(fixed).query(piles, "dwithin", breakable.pixel)[0]
        lost = np.delete(anchors, supported)
        if len(lost):
            family.damage_bonds(lost, np.inf)
            self._break_now(breakable, outcome)

    def _loose_pieces(self, breakable: Breakable) -> dict[int, Piece]:
        return {
            entity: self._app.component(entity, Piece)
            for entity in sorted(breakable.entities.values())
            if self._app.component(entity, Body).type == "dynamic"
        }

    def _dice_new_pieces(self, breakable: Breakable, outcome: Outcome) -> None:
        app = self._app
        if app.component(max(breakable.entities.values()), Piece).born != app.tick:
            return
        table = breakable.family.chunks
        pours = _which_pour(breakable)
        pieces = self._loose_pieces(breakable).values()
        actors = [breakable.actor_of(piece) for piece in pieces if piece.born == app.tick]
        soils = [actor.chunk_array[pours[table.material[actor.chunk_array]]] for actor in actors]
        areas = [float(table.area[chunks].sum()) for chunks in soils]
        size = max(_CLOD * breakable.pixel, math.sqrt(sum(areas) / _MOST_CLODS))
        for actor, chunks, area in zip(actors, soils, areas, strict=True):
            if area > 2 * size**2 and actor.alive:
                cutting.dice(actor, chunks, size)
                self._break_now(breakable, outcome)

    def _pour_landed(
        self, breakable: Breakable, crushed: list[int], new_round: int | None, outcome: Outcome
    ) -> None:
        physics = self._physics
        materials = breakable.family.chunks.material
        pours = _which_pour(breakable)

        def is_clod(piece: Piece) -> bool:
            return bool(pours[materials[breakable.actor_of(piece).chunk_array]].all())

        loose = self._loose_pieces(breakable)
        landed = [
            entity
            for entity, piece in loose.items()
            if entity in crushed or self._is_due(entity, piece, new_round)
            if is_clod(piece) and (entity in crushed or self._has_landed(entity, piece))
        ]
        if not landed:
            return
        clods = {entity: piece for entity, piece in loose.items() if is_clod(piece)}
        heaps: dict[tuple[int, int], list[_Clod]] = defaultdict(list)
        for entity in landed:
            chunk = breakable.main_chunk(breakable.actor_of(clods[entity]).chunk_array)
            middle = physics.middle(entity)
            gravity = physics.core.gravity_at(middle, breakable.source)
            if any(gravity):  # Without it, no way is down for a pile.
                clod = _Clod(entity, middle, physics.collider(entity).area, gravity.normalized())
                heaps[int(materials[chunk]), round(gravity.angle / _SAME_WAY)].append(clod)
        all_clods = {physics.core.body_or_ground(entity) for entity in clods}
        for place, ((material, _), alike) in enumerate(sorted(heaps.items())):
            # A planet has piles all round it, and they take turns, since each costs milliseconds.
            has_its_turn = place == (new_round or 0) % len(heaps)
            if has_its_turn or any(clod.entity in crushed for clod in alike):
                self._pour(breakable, material, alike, all_clods, outcome)

    def _is_due(self, entity: int, piece: Piece, new_round: int | None) -> bool:
        """Returns whether a clod is looked at in this tick. The old ones take turns."""
        if new_round is None:
            return False
        age = (self._app.tick - piece.born) / self._app.settings.tick_rate
        return age < _STRANDED or (new_round + entity) % _ROUNDS_A_SECOND == 0

    def _has_landed(self, entity: int, piece: Piece) -> bool:
        app = self._app
        body = self._physics.core.body_or_ground(entity)
        age = (app.tick - piece.born) / app.settings.tick_rate
        is_slow = body.is_sleeping or body.velocity.length < _SLOW / self._physics.pixels_per_unit
        if age < _YOUNGEST or not is_slow or body.constraints or app.children(entity):
            return False
        near: list[pymunk.Body] = []
        body.each_arbiter(lambda arbiter: near.append(arbiter.bodies[1]))
        if age > _OLDEST:
            reach = _NEAR / self._physics.pixels_per_unit
            middle = center_of_mass(body)
            for shape in self._physics.core.solid_shapes_in(pymunk.BB.newForCircle(middle, reach)):
                if shape.body and shape.point_query(middle).distance < reach:
                    near.append(shape.body)
        return any(other.body_type == pymunk.Body.STATIC for other in near)

    def _pour(
        self,
        breakable: Breakable,
        material: int,
        clods: list[_Clod],
        all_clods: set[pymunk.Body],
        outcome: Outcome,
    ) -> None:
        """Makes a pile of some clods. It makes up for what earlier piles had too little or much."""
        app = self._app
        total = sum(clod.area for clod in clods)
        owed = breakable.soil_owed
        swelling = 1 + min(max(owed / total, -0.9), 3.0)
        width = max(_COLUMN * breakable.pixel, math.sqrt(total) / 25)
        pile = Pile(self._physics, clods[0].down, width, all_clods)
        repose = breakable.materials[material].repose or _REPOSE
        poured = [clod for clod in clods if pile.pour(clod.middle, clod.area * swelling, repose)]
        if not poured:
            return
        for clod in poured[:: len(poured) // 8 + 1]:
            app.service(Dust).around(breakable, clod.entity)
        app.despawn_all([clod.entity for clod in poured])
        outline = pile.outline()
        added = 0.0
        if not outline.is_empty:
            outline = self._with_voids_filled(breakable.source, outline, (3 * width) ** 2)
            order = Fill(outline, breakable.source, breakable.material_names[material])
            added = app.service(Filler).fill(order, outcome, all_clods)
        breakable.soil_owed = owed + sum(clod.area for clod in poured) - added
        app.mark_changed(breakable.source)

    def _with_voids_filled(self, ground: int, pile: Geometry, largest: float) -> Geometry:
        """Returns a pile together with the small hollows that it would shut in on the ground."""
        reach = math.sqrt(largest)
        origin = self._app.component(ground, Piece).origin
        parts = self._physics.core.parts_in(ground, (pile.bounds + _OUTWARD * reach).tolist())
        polygons = [shapely.Polygon(np.add(part, origin)) for part in parts]
        near_ground = placed(polygons, asset_to_world(self._app, ground))
        solids, _ = polygons_in(union_all([pile, *near_ground], grid=reach / 1e5))
        holes = (shapely.Polygon(ring) for solid in solids for ring in solid.interiors)
        voids = [
            hole.envelope for hole in holes if max(hole.area, hole.envelope.area / 4) < largest
        ]
        return union_all([pile, *voids])


def _which_pour(breakable: Breakable) -> NDArray[np.bool_]:
    """Returns for each material whether it pours: the thing's own does, and any with a repose."""
    pairs = zip(breakable.materials, breakable.material_names, strict=True)
    main = breakable.settings.material
    return np.array([material.repose is not None or name == main for material, name in pairs])


def _anchors_of_piles(breakable: Breakable) -> Ints:
    """Returns the intact anchors that matter has gained by being poured on another thing."""
    family = breakable.family
    asset = family.asset
    first_new = len(asset.bonds)
    is_anchor = (family.bonds.b[first_new:] == WORLD) & (family.bond_healths[first_new:] > 0)
    anchors = first_new + np.flatnonzero(is_anchor)
    chunks = family.bonds.a[anchors]
    is_piled = ~np.isin(family.forebears(chunks), asset.bonds.a[asset.bonds.b == WORLD])
    of_piles: Ints = anchors[is_piled & (family.actor_indices[chunks] >= 0)]
    return of_piles
