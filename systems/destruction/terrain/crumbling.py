"""`islands: crumble`: loose ground falls as clods, and each that lands is poured into a pile."""

import math
from collections import defaultdict

import numpy as np
import pymunk
import shapely
from numpy.typing import NDArray

from ....ecs import App
from ....psr import Vec2
from ...fracture import cutting
from ...geometry import Geometry, polygons_in, union_all
from ...physics import (
    Body,
    BodyType,
    Physics,
    center_of_mass,
)
from ..families import DestructibleIndex
from ..model import Breakable, DamageCauses, Destructible, Piece
from ..pieces import Breaker, placed, to_world
from .filling import Filler
from .footings import lost_footings
from .piling import Pile

_CLOD = 11.0
"""Pixels across, unless that would make more than `_MOST_CLODS` of one piece."""
_MOST_CLODS = 60
_COLUMN = 4.0
"""Pixels."""
_ROUNDS_A_SECOND = 12
_SLOW = 90.0
"""In px/s. A clod that is faster rolls on."""
_YOUNGEST, _OLDEST = 0.1, 2.0
"""Seconds. Until the first a clod stays; after the second, ground within `_NEAR` pixels will do."""
_NEAR = 40.0
_REPOSE = 35.0
"""For a thing whose own material has no angle."""


class Crumbler:
    def __init__(
        self, app: App, destructibles: DestructibleIndex, breaker: Breaker, filler: Filler
    ) -> None:
        self._app, self._physics = app, app.service(Physics)
        self._destructibles, self._breaker, self._filler = destructibles, breaker, filler
        self._sources: set[int] = set()
        self._checked: object = None
        """The static world in which footings were last looked at."""

    def watch(self, entity: int, own: Destructible, *_: object) -> None:
        """For a destructible that has come or changed."""
        (self._sources.add if own.islands == "crumble" else self._sources.discard)(entity)

    def forget(self, entity: int, _: Destructible) -> None:
        self._sources.discard(entity)

    def run(self, crushed: list[int]) -> None:
        """`crushed` clods have no room left, and go at once."""
        app, pace = self._app, _ROUNDS_A_SECOND / self._app.settings.tick_rate
        is_round = math.floor(app.tick * pace) != math.floor((app.tick + 1) * pace)
        if is_round and self._sources and self._checked != self._physics.core.static_revision():
            self._checked = self._physics.core.static_revision()
            for source in filter(self._is_ground, sorted(self._sources)):
                self._drop_unsupported(self._destructibles.breakables[source])
        for source in sorted(self._sources):
            breakable = self._destructibles.breakables.get(source)
            if breakable and len(breakable.entities) > 1 and self._is_ground(source):
                self._dice_new(breakable)
                if is_round or crushed:
                    self._settle(breakable, crushed, is_round)

    def _drop_unsupported(self, breakable: Breakable) -> None:
        if len(lost := lost_footings(self._app, breakable)):
            breakable.family.damage_bonds(lost, np.inf)
            self._settle_splits(breakable)

    def _settle_splits(self, breakable: Breakable) -> None:
        self._breaker.process(breakable)
        self._breaker.apply(DamageCauses())
        self._breaker.move_joints()

    def _is_ground(self, source: int) -> bool:
        body = self._app.try_component(source, Body)
        return self._app.has(source, Piece) and body is not None and body.type is BodyType.STATIC

    def _loose(self, breakable: Breakable) -> list[tuple[int, Piece]]:
        app = self._app
        loose = (e for e in breakable.entities.values() if app.component(e, Body).type == "dynamic")
        return [(entity, app.component(entity, Piece)) for entity in sorted(loose)]

    def _dice_new(self, breakable: Breakable) -> None:
        app, family = self._app, breakable.family
        newest = app.component(max(breakable.entities.values()), Piece)
        for entity, piece in self._loose(breakable) if newest.born == app.tick else ():
            actor = family.actor(piece.actor)
            chunks = actor.chunk_array[_pours(breakable)[family.chunks.material[actor.chunk_array]]]
            area = float(family.chunks.area[chunks].sum())
            size = max(_CLOD * breakable.pixel, math.sqrt(area / _MOST_CLODS))
            if piece.born == app.tick and area > 2 * size**2 and app.exists(entity):
                cutting.dice(actor, chunks, size)
                self._settle_splits(breakable)

    def _settle(self, breakable: Breakable, crushed: list[int], is_round: bool) -> None:
        app, physics, family = self._app, self._physics, breakable.family
        down, pours = Vec2(*app.settings.gravity), _pours(breakable)
        clods = {
            entity: piece
            for entity, piece in self._loose(breakable)
            if pours[family.chunks.material[family.actor(piece.actor).chunk_array]].all()
        }
        due = [
            e for e, own in clods.items() if e in crushed or (is_round and self._has_landed(e, own))
        ]
        if not (due and any(down)):
            return
        loads: dict[int, list[tuple[int, Vec2, float]]] = defaultdict(list)
        for entity in due:
            chunks = family.actor(clods[entity].actor).chunk_array
            material = int(family.chunks.material[breakable.main_chunk(chunks)])
            loads[material].append((entity, physics.middle(entity), physics.collider(entity).area))
        bodies = {physics.core.body_or_ground(entity) for entity in clods}
        for material, own in sorted(loads.items()):
            self._pour(breakable, material, own, down.normalized(), bodies)

    def _has_landed(self, entity: int, piece: Piece) -> bool:
        app, body = self._app, self._physics.core.body_or_ground(entity)
        age = (app.tick - piece.born) / app.settings.tick_rate
        is_slow = body.is_sleeping or body.velocity.length < _SLOW / self._physics.pixels_per_unit
        if age < _YOUNGEST or not is_slow or body.constraints or app.children(entity):
            return False
        under: list[pymunk.Body] = []
        body.each_arbiter(lambda arbiter: under.append(arbiter.bodies[1]))
        if age > _OLDEST:
            reach = _NEAR / self._physics.pixels_per_unit
            middle = center_of_mass(body)
            near = self._physics.core.solid_shapes_in(pymunk.BB.newForCircle(middle, reach))
            under += [
                own.body for own in near if own.body and own.point_query(middle).distance < reach
            ]
        return any(own.body_type == pymunk.Body.STATIC for own in under)

    def _pour(
        self,
        breakable: Breakable,
        material: int,
        loads: list[tuple[int, Vec2, float]],
        down: Vec2,
        clods: set[pymunk.Body],
    ) -> None:
        """What the last pile fell short by, or had too much, is made up for in this one."""
        total, owed = sum(area for _, _, area in loads), breakable.soil_owed
        extra = min(max(owed / total, -0.9), 3.0)
        width = max(_COLUMN * breakable.pixel, math.sqrt(total) / 25)
        pile, repose = Pile(self._physics, down, width, clods), breakable.materials[material].repose
        poured = [
            own for own in loads if pile.pour(own[1], own[2] * (1 + extra), repose or _REPOSE)
        ]
        if not poured:
            return
        for entity, _, _ in poured[:: len(poured) // 8 + 1]:
            self._destructibles.dust.around(breakable, entity)
        self._app.despawn_all([entity for entity, _, _ in poured])
        outline, name, added = pile.outline(), breakable.material_names[material], 0.0
        if not outline.is_empty:
            outline = self._without_voids(breakable.source, outline, (3 * width) ** 2)
            added = self._filler.fill(breakable.source, outline, name, None, through=clods)
        breakable.soil_owed = owed + sum(area for _, _, area in poured) - added
        self._app.mark_changed(breakable.source)

    def _without_voids(self, ground: int, pile: Geometry, largest: float) -> Geometry:
        """With the small hollows that it would shut in against the ground."""
        reach, origin = math.sqrt(largest), self._app.component(ground, Piece).origin
        parts = self._physics.core.parts_in(
            ground, (pile.bounds + np.array([-1, -1, 1, 1]) * reach).tolist()
        )
        near = placed(
            [shapely.Polygon(np.add(own, origin)) for own in parts], to_world(self._app, ground)
        )
        whole = polygons_in(union_all([pile, *near], grid=reach / 1e5))[0]
        holes = (shapely.Polygon(ring) for own in whole for ring in own.interiors)
        voids = [own.envelope for own in holes if own.area < largest > own.envelope.area / 4]
        return union_all([pile, *voids])


def _pours(breakable: Breakable) -> NDArray[np.bool_]:
    """By material."""
    pairs = zip(breakable.materials, breakable.material_names, strict=True)
    return np.array(
        [own.repose is not None or name == breakable.settings.material for own, name in pairs]
    )
