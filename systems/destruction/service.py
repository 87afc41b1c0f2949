"""`engine.destruction`: queued damage, and the three phases that turn it into pieces."""

import os
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import pygame

from ...ecs import App
from ...ecs.tick import recorded
from ...psr import Plain, Point, SceneError, ShardkitError, fixed_fields, record_of
from ..fracture import Family
from ..fracture.compaction import compact
from ..geometry import Geometry
from ..images import Images, corner_of
from ..physics import Physics
from .damage import BlastOcclusion, Damager, Stress, push
from .debris import PieceDamage
from .families import DestructibleIndex
from .model import (
    ORDERS,
    AreaLike,
    Breakable,
    Carve,
    CarveArea,
    Cause,
    DamageCause,
    DamageCauses,
    DamageQueue,
    Explosion,
    Fill,
    Fuse,
    Hit,
    Order,
    Paint,
    Piece,
    Repair,
    Shatter,
    ShatterTiles,
    Slice,
    read_area,
    tags_of,
)
from .pieces import Breaker, Cuts, Fuser, ImpactCracks, between, drop_bare_tiles, paint
from .terrain import Crumbler, Filler, material_at
from .tiles import TileMaps, TileWaker

_LARGEST_DECAL = 2048 * 2048


@fixed_fields
class Destruction:
    """Its calls are checked at once, raising `SceneError`, and carried out in the next tick.

    `only` is an id, a name or a tag: just that, and its pieces, are affected. `by` is the entity
    that events name as the cause. `damaged_by` asks for its tags, and for any `tags` given; with
    neither, the damage is the game's own and always counts. With a `power`, materials of a greater
    `hardness` are spared.

    An area is in the world: a list of points, a Rect, `(mask_or_surface, topleft)`, or a mapping
    such as `{"circle": 30, "at": [x, y]}`.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = DestructibleIndex(app)
        self._state = DamageQueue()
        self._breaker = Breaker(app, self._destructibles, self._state)
        self._damager = Damager(app, self._destructibles.breakables)
        self._cuts = Cuts(app, self._destructibles, self._breaker)
        self._cracks = ImpactCracks(app, self._destructibles.breakables, self._breaker)
        self._fuser = Fuser(app, self._destructibles, self._breaker)
        self._filler = Filler(app, self._destructibles, self._breaker)
        self._crumbler = Crumbler(app, self._destructibles, self._breaker, self._filler)
        self._maps = TileMaps(app)
        self._tiles = TileWaker(app, self._maps)
        self._in_hand: list[tuple[Order, BlastOcclusion | None]] = []

    @property
    def splits(self) -> int:
        """Since tick 0."""
        return self._state.splits

    @property
    def stress_solves(self) -> int:
        """How often the stress solver has worked. It stands still while nothing changes."""
        return self._destructibles.structures.solves + self._destructibles.loose.solves

    @recorded
    def explode(
        self,
        point: Point,
        radius: float,
        damage: float = 1.0,
        impulse: float = 0.0,
        *,
        shielded: bool = False,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """Damage and a push, in full within a quarter of `radius` and fading to none at it.

        With `shielded`, what is behind another body is spared.
        """
        size = {"point": point, "radius": radius, "damage": damage, "impulse": impulse}
        self._queue(Explosion, only, by, tags, **size, shielded=shielded, power=power)

    @recorded
    def hit(
        self,
        point: Point,
        energy: float,
        direction: Point = (0, 0),
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
    ) -> None:
        """The damage of an impact with no body behind it, such as a hitscan bullet's."""
        self._queue(Hit, only, by, tags, point=point, energy=energy, direction=direction)

    @recorded
    def slice(
        self,
        start: Point,
        end: Point,
        *,
        only: int | str | None = None,
        by: int | None = None,
        power: float | None = None,
    ) -> None:
        """An exact cut. What it does not go right through still holds by the rest."""
        self._queue(Slice, only, by, start=start, end=end, power=power)

    @recorded
    def carve(
        self,
        point: Point,
        radius: float,
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """A round crater."""
        self._queue(Carve, only, by, tags, point=point, radius=radius, power=power)

    @recorded
    def carve_area(
        self,
        area: AreaLike,
        *,
        only: int | str | None = None,
        by: int | None = None,
        tags: Iterable[str] = (),
        power: float | None = None,
    ) -> None:
        """A hole of any shape."""
        self._queue(CarveArea, only, by, tags, area=self._area(area), power=power)

    @recorded
    def fill(
        self, area: AreaLike, into: int, material: str | None = None, *, by: int | None = None
    ) -> None:
        """Adds matter to a destructible where it has none, and leaves room for other bodies.

        By default it is of the entity's own material. What touches nothing follows `islands`.
        """
        self._piece(into)
        self._filler.check(into, shape := self._area(area))
        fields = {"area": shape, "into": into, "material": material}
        self._queue(Fill, None, by, **fields)

    @recorded
    def repair(self, entity: int, area: AreaLike = None, *, by: int | None = None) -> None:
        """Mends its cracks, and grows back what its original had: in an area, or everywhere."""
        self._piece(entity)
        shape = None if area is None else self._area(area)
        self._queue(Repair, None, by, entity=entity, area=shape)

    @recorded
    def paint(
        self,
        image: pygame.Surface | str | os.PathLike[str],
        topleft: Point,
        *,
        only: int | str | None = None,
    ) -> None:
        """Puts a decal on all that can break under it. It goes with the pieces."""
        given = record_of(Paint).parse({"image": image}).image
        pixels = self._app.service(Images).pixels(given, self._app.root)
        height, width, _ = pixels.rgba.shape
        if not 0 < width * height <= _LARGEST_DECAL:
            raise SceneError(
                f"image: it is {width}x{height}, and a decal has 1 to {_LARGEST_DECAL:,} pixels"
            )
        self._queue(Paint, only, None, image=pixels, topleft=corner_of(topleft))

    def material_at(self, point: Point) -> str | None:
        """The name of the material at a point, now. None for air, and for a body that has none."""
        return material_at(self._app, self._destructibles.breakables, point)

    def _area(self, area: AreaLike) -> Geometry:
        physics = self._physics
        return read_area(area, 1 / physics.pixels_per_unit, physics.is_y_up(self._app.settings))

    @recorded
    def shatter(self, entity: int, speed: float = 0, *, by: int | None = None) -> None:
        """Breaks every bond of a destructible or a piece. A lone chunk crumbles by one level.

        The pieces fly outward at about `speed`.
        """
        self._piece(entity)
        self._queue(Shatter, None, by, entity=entity, speed=speed)

    @recorded
    def shatter_tiles(self, area: AreaLike, speed: float = 150, *, by: int | None = None) -> None:
        """Shatters each breakable tile of `add_tiles` that an area overlaps."""
        self._queue(ShatterTiles, None, by, area=self._area(area), speed=speed)

    @recorded
    def fuse(self, a: int, b: int) -> None:
        """Bonds two breakable things where they touch now. `a` keeps the entity, and `b` goes.

        Two that are more than a pixel apart are refused.
        """
        for entity in (a, b):
            self._piece(entity)
        shift, angle = placement = between(self._app, a, b)
        self._fuser.plan(a, b, placement)
        self._queue(Fuse, None, None, a=a, b=b, shift=(shift.real, shift.imag), angle=angle)

    def _queue(
        self,
        cls: type[Order],
        only: int | str | None,
        by: int | None,
        tags: Iterable[str] = (),
        **fields: Any,
    ) -> None:
        if not self._app.simulates:
            raise ShardkitError("a mirror breaks nothing by itself: call this on the authority")
        if only is not None and not isinstance(only, str):
            is_survived = isinstance(only, Hashable) and only in self._destructibles.breakables
            if not is_survived:  # by its pieces
                self._app.path(only)  # refuses an entity that is not there
        fields["only_tag" if isinstance(only, str) else "only_entity"] = only
        order: Order = record_of(cls).parse(fields | {"by": by, "tags": tags})
        if isinstance(order, Fill):
            self._physics.material(order.material)  # refuses an unknown one
        blamed = tags_of(self._app, order.by).union(order.tags or ())
        order.tags = tuple(sorted(blamed)) if blamed or by is not None else None
        self._state.orders.append(order)

    def pieces(self, entity: int) -> list[int]:
        """The living entities that came from the same destructible, that one included."""
        piece = self._app.try_component(entity, Piece)
        source = entity if piece is None else piece.source
        breakable = (
            self._destructibles.breakables.get(source) if isinstance(source, Hashable) else None
        )
        return sorted(breakable.entities.values()) if breakable else []

    def integrity(self, entity: int) -> float:
        """Of the original that an entity is, or came from: from 1, whole, to 0.

        Raises `SceneError` if the entity is not destructible.
        """
        return self.breakable(entity).settings.integrity

    def stress(self, entity: int) -> Stress | None:
        """The forces in a piece's bonds. None for a loose one that feels no load, or has no bond.

        An anchored one without `stress: true` gives those of its own weight alone. Raises
        `SceneError` if the entity is not destructible.
        """
        is_original = self._piece(entity).source == entity
        self._app.service(Physics).body(entity)  # which refuses one that is being removed
        anchored = self._destructibles.structures.stress(entity) if is_original else None
        return anchored or self._destructibles.loose.stress(entity)

    def family(self, entity: int) -> Family:
        """The toolkit's family behind a destructible or a piece.

        Raises `SceneError` if the entity is not destructible.
        """
        return self.breakable(entity).family

    def breakable(self, entity: int) -> Breakable:
        """All that is kept of the original that an entity is, or came from.

        Raises `SceneError` if the entity is not destructible.
        """
        return self._destructibles.breakables[self._piece(entity).source]

    def _piece(self, entity: int) -> Piece:
        piece = self._app.try_component(entity, Piece)
        if piece is None or piece.source not in self._destructibles.breakables:
            raise SceneError(f"entity '{self._app.path(entity)}' is not destructible")
        return piece

    def on_damage(self, watcher: Callable[[PieceDamage], object]) -> None:
        """For drawing: tells of each piece that has cracked or lost chunks, and where."""
        self._breaker.watchers.append(watcher)

    def deal_damage(self, app: App, dt: float) -> None:
        """The system of the `damage` phase: impacts, orders and stress damage bonds."""
        damager, impacts = self._damager, self._physics.impacts
        orders, self._state.orders = self._state.orders, []
        if self._maps.grids:
            orders = self._tiles.wake_for(impacts, orders)
        cracks = self._cracks.make(damager, impacts, orders) if impacts or orders else {}
        for entity, cause in self._destructibles.loose.take_blows().items():
            damager.causes.record(entity, cause)
        for impact in impacts:
            damager.impact(impact)
        for order in orders:
            cover = None
            if isinstance(order, Explosion):
                cover = BlastOcclusion(app, order.point, order.radius) if order.shielded else None
                damager.explode(order, cover)
            elif isinstance(order, Hit):
                damager.hit(order)
            elif isinstance(order, Shatter) and app.has(order.entity, Piece):
                damager.shatter(order, self._physics.middle(order.entity))
            self._in_hand.append((order, cover))
        for entity, cause in cracks.items():  # which name the cause only if nothing else does
            damager.causes.setdefault(entity, cause)
        structures = self._destructibles.structures
        structures.note_stirring()
        rounds = structures.rounds_due()
        for now in rounds[:1]:
            for entity, cause in structures.run(now):
                damager.causes.record(entity, cause)
        for entity, cause in self._destructibles.loose.run(rounds).items():
            damager.causes.record(entity, cause)

    def fracture(self, app: App, _: float) -> None:
        """The system of the `fracture` phase: damaged families find what has come apart."""
        breakables = self._destructibles.breakables
        pieces = (app.try_component(entity, Piece) for entity in self._damager.causes)
        sources = {piece.source for piece in pieces if piece}
        waiting = set(self._destructibles.registry.take_waiting())
        if not waiting <= {breakables[source].family for source in sources}:
            sources |= {source for source, own in breakables.items() if own.family in waiting}
        for source in sorted(sources):
            self._damager.queued_by_the_game(breakables[source])
            self._breaker.process(breakables[source])

    def make_pieces(self, app: App, _: float) -> None:
        """The system of the `bodies` phase: splits become entities, and cuts are made."""
        causes, self._damager.causes = self._damager.causes, DamageCauses()
        orders, self._in_hand = self._in_hand, []
        later_rounds = self._destructibles.structures.rounds_due()[1:]
        if causes or orders or later_rounds:
            self._breaker.apply(causes)
            for now in later_rounds:  # which a tick of more than a sixtieth of a second has
                causes = DamageCauses(self._destructibles.structures.run(now))
                for source in causes:
                    self._breaker.process(self._destructibles.breakables[source])
                self._breaker.apply(causes)
            for order, _cover in orders:
                self._reshape(order)
            self._breaker.move_joints()
            self._fuser.fuse([order for order, _ in orders if isinstance(order, Fuse)])
        for order, cover in orders:
            if isinstance(order, Explosion) and order.impulse:
                push(app, order, cover, self._breaker.ways_out)
        if self._maps.grids and (causes or orders or self._physics.impacts):
            self._state.orders += self._tiles.settle()
        self._breaker.ways_out.clear()
        self._crumbler.run(list(self._physics.core.aftermath.crushed))
        for breakable in self._breaker.take_regrown():
            self._compact(breakable)
        if due := sorted({*self._destructibles.cleanup.due(), *self._crushed()}):
            for breakable in filter(None, map(self._destructibles.breakables.get, due)):
                self._breaker.destroy(
                    breakable, DamageCause(Cause.LOST, self._physics.middle(breakable.source), 0.0)
                )
            app.despawn_all(due)
        self._breaker.strike_the_gone()
        self._destructibles.dust.throw()

    def _reshape(self, order: Order) -> None:
        if isinstance(order, Shatter) and order.speed:
            self._breaker.fling(order)
        elif isinstance(order, Slice | Carve | CarveArea):
            self._cuts.cut(order)
        elif isinstance(order, Fill):
            self._filler.fill(order.into, order.area, order.material, order.by)
        elif isinstance(order, Repair):
            self._filler.repair(order.entity, order.area, order.by)
        elif isinstance(order, Paint):
            for painted in paint(self._app, order, self._destructibles.breakables):
                self._app.mark_changed(painted.breakable.source)
                self._breaker.show(painted)

    def _compact(self, breakable: Breakable) -> None:
        if not breakable.family.released and (living := compact(breakable.family)):
            self._destructibles.structures.renumber(breakable.source, living.bonds)
            drop_bare_tiles(breakable)

    def _crushed(self) -> list[int]:
        """Debris that something heavy has left no room turns to dust."""
        app, crushed = self._app, self._physics.core.aftermath.crushed
        pieces = {entity: own for entity in crushed if (own := app.try_component(entity, Piece))}
        for entity, piece in pieces.items():
            self._destructibles.dust.around(self._destructibles.breakables[piece.source], entity)
        return list(pieces)

    def settle_in(self, entity: int) -> None:
        """For a destructible that has just got its body and its joints."""
        breakable = self.breakable(entity)
        if not (self._app.restoring or breakable.settings.destroyed):
            self._destructibles.joints.track_all_on(entity)
            if breakable.family.asset.joints:  # whose regions are bodies from the start
                breakable.family.separate()
                breaker = Breaker(
                    self._app, self._destructibles, self._state
                )  # ours may be in mid-round
                breaker.watchers = self._breaker.watchers
                breaker.process(breakable)
                breaker.apply(DamageCauses())
                breaker.move_joints(quietly=True)
            breakable.take_as_whole(self._piece(entity).actor, self._physics.collider(entity).area)
            self._destructibles.fit_strength(entity)
            self._destructibles.structures.watch(entity)

    def save(self) -> Plain:
        """As a `Store`: the orders that wait for the next tick."""
        return record_of(DamageQueue).encode(self._state)

    def prepare(self, data: Plain) -> Callable[[], None]:
        """As a `Store`: reads what `save` gave."""
        orders = [record_of(ORDERS[name]).parse(fields) for name, fields in data["orders"]]
        splits = int(data["splits"])
        return lambda: vars(self._state).update(splits=splits, orders=orders)

    def clear(self) -> None:
        """As a `Store`: drops the orders."""
        self._state.splits, self._state.orders = 0, []


def names_aimed_at(destruction: Destruction) -> list[str]:
    """Returns the names and tags that the waiting orders were given as `only`."""
    return [order.only_tag for order in destruction._state.orders if order.only_tag is not None]
