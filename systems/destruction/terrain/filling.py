"""Fills and repairs: new matter, on the piece that it is for and on those that it joins to it."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np
import pymunk
import shapely

from ....ecs import LARGEST, App, Box
from ....psr import SceneError, Vec2
from ...fracture import Actor
from ...fracture.cutting import promote
from ...fracture.engine_families import add_material, queued_on
from ...fracture.fusion import Placement
from ...fracture.growth import Grown, Growth
from ...fracture.partition import component_labels
from ...fracture.regrowth import NewCell, Regrowth
from ...fracture.territory import Shares, cell_size, shares_beyond, shares_within
from ...geometry import Geometry, intersection
from ...images import Sprite
from ...physics import Body, BodyType, Physics, center_of_mass
from ..debris import PieceDamage
from ..families import DestructibleIndex
from ..model import Breakable, BuriedEvent, DamageCauses, FillEvent, Graft, Piece
from ..pieces import (
    Breaker,
    Splitter,
    between,
    give_heritage,
    hand_over,
    marked_chunks,
    placed,
    renew_marks,
    to_world,
    wipe_area,
)
from .new_parts import parts_after
from .room import Room, rooms_in

MOST_CELLS = 40_000
"""In the box around one fill."""


class _Site(NamedTuple):
    """Where matter is to be added."""

    breakable: Breakable
    hosts: list[int]
    """The pieces that may get some. They lie as they do in the asset."""
    frame: Placement
    """From the asset's to the world."""
    area: Geometry
    """In the asset's frame."""
    box: Box
    """Around it, in the world."""


class Filler:
    def __init__(self, app: App, destructibles: DestructibleIndex, breaker: Breaker) -> None:
        self._app, self._physics = app, app.service(Physics)
        self._destructibles, self._breaker = destructibles, breaker

    def _breakable(self, entity: int) -> Breakable:
        return self._destructibles.breakables[self._app.component(entity, Piece).source]

    def check(self, entity: int, area: Geometry) -> None:
        """Raises `SceneError` if the area is too large to fill."""
        size, (left, top, right, bottom) = (
            cell_size(self._breakable(entity).family.asset),
            area.bounds,
        )
        if ((right - left) / size + 1) * ((bottom - top) / size + 1) > MOST_CELLS:
            raise SceneError(
                f"area: it is {right - left:g} by {bottom - top:g}, which is more than the limit "
                f"of {MOST_CELLS:,} chunks of the size that '{self._app.path(entity)}' has"
            )

    def fill(
        self,
        entity: int,
        area: Geometry,
        name: str | None,
        by: int | None,
        through: Collection[pymunk.Body] = (),
    ) -> float:
        """Returns the area that it added.

        `through` are the clods of soil that is poured. It leaves no room for those, and holds on
        to any fixed thing under it.
        """
        if (site := self._site(entity, area)) is None:
            return 0.0
        asset, is_poured = site.breakable.family.asset, bool(through)
        rooms = self._rooms(site, through)
        name = name or site.breakable.settings.material or ""
        material = self._material_index(site, name)
        regrowth = self._regrowth(site, rooms, material)
        within = shares_within(asset, site.area)
        both = zip(within, shares_beyond(asset, site.area, within), strict=True)
        if not (cells := regrowth.cells(Shares(*map(np.concatenate, both)))):
            return 0.0
        if material == len(site.breakable.materials):
            self._add_material(site.breakable, name)
        is_anchored = regrowth.actors[0].anchored
        footing = [
            own
            for own, room in zip(regrowth.obstacles, rooms, strict=True)
            if room.is_fixed and is_poured and is_anchored
        ]
        stays = site.breakable.settings.islands == "stay" or (is_poured and not is_anchored)
        self._grow(site, regrowth, cells, lambda growth: growth.add(cells, footing), stays)
        self._announce(site, cells, rooms, by)
        return sum(cell.gain for cell in cells)

    def repair(self, entity: int, area: Geometry | None, by: int | None) -> None:
        """Its own rubble that lies in the way goes back into it."""
        if (site := self._site(entity, area)) is None:
            return
        rooms = self._rooms(site)
        rubble = [room for room in rooms if self._is_own_rubble(room, site)]
        rooms = [room for room in rooms if not self._is_own_rubble(room, site)]
        regrowth = self._regrowth(site, rooms, None)
        if wipe_area(site.breakable, site.hosts, regrowth.touched, site.area):
            self._app.mark_changed(site.breakable.source)
            for host in site.hosts:
                self._breaker.show(PieceDamage(host, site.breakable, box=site.area.bounds))
        cells = regrowth.cells(original := self._original(site, regrowth.actors[0]))
        if rubble and (gained := [own for cell in cells if cell.gain for own in cell.shapes]):
            lying = placed([room.area for room in rubble], site.frame.inverse())
            in_the_way = shapely.STRtree(gained).query(lying, "intersects")[0]
            self._app.despawn_all(sorted({rubble[at].entity or 0 for at in in_the_way.tolist()}))

        def work(growth: Growth) -> None:
            growth.add(cells)
            growth.mend(site.area, regrowth.touched)

        is_all = shapely.area(original.shapes).sum() > site.area.area * (1 - 1e-9)
        self._grow(site, regrowth, cells, work, site.breakable.settings.islands == "stay", is_all)
        self._announce(site, cells, rooms, by)
        own = site.breakable.settings
        if own.destroyed and own.integrity > own.destroyed_at:
            own.destroyed = False
            self._app.component(site.hosts[0], Piece).expires = None

    def _site(self, entity: int, area: Geometry | None) -> _Site | None:
        """None if the entity has gone since the call."""
        app = self._app
        for is_due in (lambda own: queued_on(own.family), lambda _: promote(self._actor(entity))):
            if app.has(entity, Piece) and is_due(breakable := self._breakable(entity)):
                self._breaker.process(breakable)
                self._breaker.apply(DamageCauses())
        self._breaker.move_joints()
        if not app.has(entity, Piece):
            return None
        breakable, frame = self._breakable(entity), to_world(app, entity)
        if area is None:
            margins = np.array([-1, -1, 1, 1]) * breakable.chunk_size
            local = shapely.box(*(breakable.family.asset.bounds + margins))
            area = placed(local, frame)
        else:
            local = placed(area, frame.inverse())
        slack = np.array([-1, -1, 1, 1]) * breakable.pixel
        box = np.clip(area.bounds + slack, -LARGEST, LARGEST).tolist()
        hosts = [entity]
        if self._is_fixed(entity) and len(breakable.entities) > 1:
            near = {breakable.source, *self._physics.entities_in(box, exact=False)} - {entity}
            hosts += [each for each in sorted(near) if self._lies_with(each, entity, frame)]
            hosts.sort(key=lambda each: (not self._actor(each).anchored, each != breakable.source))
        return _Site(breakable, hosts, frame, local, box)

    def _is_fixed(self, entity: int) -> bool:
        return self._app.component(entity, Body).type is BodyType.STATIC

    def _actor(self, entity: int) -> Actor:
        return self._breakable(entity).family.actor(self._app.component(entity, Piece).actor)

    def _lies_with(self, other: int, entity: int, frame: Placement) -> bool:
        """Whether it is a fixed piece of the same original, which has not been moved."""
        app, breakable = self._app, self._breakable(entity)
        if not app.has(other, Piece) or self._breakable(other) is not breakable:
            return False
        shift, angle = to_world(app, other)
        is_in_place = abs(shift - frame.shift) < breakable.pixel / 1e4 > abs(angle - frame.angle)
        is_related = other in app.search(entity, where="up") or entity in app.search(
            other, where="up"
        )
        return is_in_place and self._is_fixed(other) and not is_related

    def _rooms(self, site: _Site, through: Iterable[pymunk.Body] = ()) -> list[Room]:
        but_for = {*through, *(self._physics.core.body_or_ground(each) for each in site.hosts)}
        return rooms_in(self._physics, site.box, but_for, site.breakable.pixel)

    def _is_own_rubble(self, room: Room, site: _Site) -> bool:
        entity, source = room.entity or 0, site.breakable.source
        piece = self._app.try_component(entity, Piece)
        if piece is None or piece.source != source or entity == source or room.is_fixed:
            return False
        return not (room.body.constraints or self._app.children(entity))

    def _regrowth(self, site: _Site, rooms: list[Room], material: int | None) -> Regrowth:
        obstacles = (
            list(placed([room.area for room in rooms], site.frame.inverse())) if rooms else []
        )
        actors = [self._actor(each) for each in site.hosts]
        return Regrowth(actors, site.area, material, obstacles, not site.breakable.grafts)

    def _original(self, site: _Site, actor: Actor) -> Shares:
        """Of an asset with jointed regions, only those that the piece is of."""
        asset = site.breakable.family.asset
        shares = shares_within(asset, site.area)
        if asset.joints:
            everyone = np.arange(len(asset.chunks))
            regions = component_labels(everyone, len(everyone), asset.bonds.a, asset.bonds.b)
            cells = actor.family.forebears(actor.chunk_array)
            is_own = np.isin(regions[shares.cells], regions[cells[cells >= 0]])
            shares = Shares(shares.cells[is_own], shares.shapes[is_own])
        return shares

    def _material_index(self, site: _Site, name: str) -> int:
        """One past the last, for one that it has yet to get. A picture is not filled in."""
        breakable, sprite = site.breakable, self._app.try_component(site.hosts[0], Sprite)
        is_picture = sprite is not None and sprite.image is not None and not sprite.tile
        first = len(breakable.family.asset.materials) if is_picture or breakable.grafts else 0
        names = breakable.material_names
        return names.index(name, first) if name in names[first:] else len(names)

    def _add_material(self, breakable: Breakable, name: str) -> None:
        add_material(breakable.family, name)
        if breakable.grafts:
            breakable.grafts = [*breakable.grafts, Graft(Sprite())]
        self._destructibles.take_in(breakable)

    def _grow(
        self,
        site: _Site,
        regrowth: Regrowth,
        cells: list[NewCell],
        work: Callable[[Growth], None],
        stays: bool,
        is_all: bool = True,
    ) -> None:
        """`is_all` says that the whole area is to be solid, but for obstacles."""
        breakable, index = site.breakable, self._destructibles
        growth = Growth(regrowth.actors, may_anchor=self._is_fixed(site.hosts[0]))
        for entity in site.hosts if cells else ():
            self._physics.core.take_over(entity)
        held = marked_chunks(breakable, regrowth.actors)
        work(growth)
        results, retired = growth.finish(), [chunk for cell in cells for chunk in cell.retired]
        self._app.mark_changed(breakable.source)
        if not (results or growth.mended):
            return
        if held:
            renew_marks(breakable, results, held, growth.fresh, retired)
        is_plain = len(results) == 1 and is_all and not regrowth.obstacles
        for grown in results:
            self._make_pieces(site, grown, site.area if is_plain else None, stays)
        index.structures.hurt(breakable.source, graph_changed=True)
        breakable.settings.integrity = self._breaker.soundness(breakable)
        for entity in filter(self._app.exists, site.hosts):
            index.joints.track_all_on(entity)
            index.loose.watch(entity)
            box = _box_of_changes(
                site,
                growth,
                results,
                is_plain and not (growth.has_closed_cracks or len(growth.mended)),
            )
            self._breaker.show(PieceDamage(entity, breakable, regrown=box, box=box))

    def _make_pieces(self, site: _Site, grown: Grown, area: Geometry | None, stays: bool) -> None:
        """`area` is all that the collider gains, where that is known."""
        app, entities = self._app, site.breakable.entities
        entity = entities[grown.split.parent.index]
        taken = [entities[actor.index] for actor in grown.absorbed]
        splitter = Splitter(app, site.breakable, grown.split)
        stays = stays and self._is_fixed(entity)
        batch = splitter.grow(
            lambda keeper: parts_after(app, entity, keeper, grown, taken, area), stays
        )
        for other in taken:
            hand_over(app, entity, other, between(app, entity, other))
        app.despawn_all(taken)
        if batch:
            app.poses.share_past(spawned := app.spawn_built(batch), entity)
            give_heritage(app, site.breakable, entity, spawned)

    def _announce(
        self, site: _Site, cells: list[NewCell], rooms: list[Room], by: int | None
    ) -> None:
        app, breakable, added = self._app, site.breakable, dict[str, float]()
        for cell in cells:
            name = breakable.material_names[cell.material]
            added[name] = added.get(name, 0.0) + cell.gain
        if not any(added.values()):
            return
        middle = Vec2(site.box[0] + site.box[2], site.box[1] + site.box[3]) / 2
        app.emit(FillEvent(breakable.source, site.hosts[0], middle, added, by))
        shapes = [shape for cell in cells if cell.gain for shape in cell.shapes]
        buried = {room.body: room for room in rooms if self._is_buried(room, site, shapes)}
        for body, room in buried.items():
            app.emit(BuriedEvent(room.entity, breakable.source, center_of_mass(body), by))

    def _is_buried(self, room: Room, site: _Site, shapes: list[Geometry]) -> bool:
        """Whether new matter has come up against a body above its middle. Rubble does not count."""
        piece = self._app.try_component(room.entity, Piece)
        if room.is_fixed or (piece is not None and piece.source != room.entity):
            return False
        near = placed(room.area, site.frame.inverse()).buffer(site.breakable.pixel / 10)
        against = intersection(shapes, intersection(near, site.area))
        points = site.frame.of_rows(shapely.get_coordinates(against))
        depths = (points - center_of_mass(room.body)) @ self._app.settings.gravity
        return bool((depths <= 0).any())


def _box_of_changes(site: _Site, growth: Growth, results: list[Grown], is_plain: bool) -> Box:
    """Around all that looks different."""
    family = site.breakable.family
    if is_plain and not results[0].absorbed:
        box: Box = site.area.bounds
        return box
    added = [chunk for grown in results for chunk in grown.split.added]
    bounds = family.chunks.bounds[[*added, *family.bonds.a[growth.mended].tolist()]]
    left, top = bounds[:, :2].min(axis=0, initial=math.inf).tolist()
    right, bottom = bounds[:, 2:].max(axis=0, initial=-math.inf).tolist()
    return left, top, right, bottom
