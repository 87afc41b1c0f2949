"""The damage that a game asks for, as it waits for the next tick."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import shapely

from ....ecs import LARGEST, App, Box
from ....psr import REQUIRED, Vec2, param
from ....psr.fields import state
from ....psr.kinds import Summary
from ....psr.names import spellings
from ....psr.plain import Plain
from ....psr.records import record_of
from ...geometry import Geometry
from ...images import Image
from .areas import ReadArea
from .destructible import Piece
from .destructibles import names_and_tags
from .events import AnyCause, Cause

_HIT_REACH = 2.0
"""A hit finds a thing within this many pixels, so that a point from a ray query is enough."""


class Footprint(NamedTuple):
    """Where an order can do damage: in a shape of the world, and up to some distance beyond it."""

    shape: Geometry
    reach: float


def _footprint_within(area: Geometry, pixel: float) -> Footprint:
    """Returns a footprint that spares whatever only touches the area's edge."""
    return Footprint(area, -pixel / 1000)


@dataclass(kw_only=True)
class DamageOrder:
    """What all orders have: whom they are limited to, and who is to blame."""

    only_entity: int | None = None
    """It is an id and not a reference, since aiming at what has gone must not hit everything."""
    only_tag: str | None = None
    by: int | None = None
    tags: tuple[str, ...] | None = None
    """These were the culprit's tags at the call. None stands for the game itself."""

    def reaches(self, app: App, entity: int | None) -> bool:
        """Returns whether `only` lets it affect an entity. A piece counts as its original too."""
        if self.only_entity is not None:
            piece = app.try_component(entity, Piece)
            is_its_piece = piece is not None and piece.source == self.only_entity
            return is_its_piece or entity == self.only_entity
        if self.only_tag is not None:
            known = {word for name, tags in names_and_tags(app, entity) for word in (name, *tags)}
            return not known.isdisjoint(spellings(self.only_tag))
        return True

    def reaches_new(self, tags: Iterable[str]) -> bool:
        """Returns whether `only` would let it affect an entity that is spawned with these tags."""
        if self.only_entity is not None:
            return False
        return self.only_tag is None or not set(tags).isdisjoint(spellings(self.only_tag))

    def footprint(self, pixel: float) -> Footprint | None:
        """Returns where it can do damage, or None if it is not aimed at a place."""
        return None


@dataclass(kw_only=True)
class PoweredOrder(DamageOrder):
    """An order that hard materials can withstand."""

    power: float | None = param(None, "What is harder is spared.", min=0, max=math.inf)


@dataclass
class Explosion(PoweredOrder):
    """What `Destruction.explode` asks for."""

    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    radius: float = param(1.0, above=0, max=LARGEST)
    damage: float = param(1.0, min=0, max=1e18)
    impulse: float = param(0.0, min=-1e18, max=1e18)
    shielded: bool = param(False)

    def footprint(self, pixel: float) -> Footprint | None:
        """Returns its disc, unless it only pushes."""
        return Footprint(shapely.Point(self.point), self.radius) if self.damage else None


@dataclass
class Hit(DamageOrder):
    """What `Destruction.hit` asks for."""

    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    energy: float = param(0.0, min=0, max=1e24)
    direction: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)

    def footprint(self, pixel: float) -> Footprint:
        """Returns a small disc around its point."""
        return Footprint(shapely.Point(self.point), _HIT_REACH * pixel)


@dataclass
class Slice(PoweredOrder):
    """What `Destruction.slice` asks for."""

    start: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    end: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    spare: tuple[int, ...] = ()
    lines: tuple[tuple[int, Vec2, Vec2], ...] | None = param(
        None, "With `follow`, each piece that was near has the line here, in its own frame."
    )

    def __post_init__(self) -> None:
        if (self.end - self.start).length < 1e-6:
            raise ValueError("start and end are the same point: a slice needs a length")

    @property
    def box(self) -> Box:
        """This box lies around the cut."""
        left, right = sorted((self.start.x, self.end.x))
        top, bottom = sorted((self.start.y, self.end.y))
        return left, top, right, bottom

    def footprint(self, pixel: float) -> Footprint:
        """Returns its line."""
        return Footprint(shapely.LineString([self.start, self.end]), 0.0)


@dataclass
class Carve(PoweredOrder):
    """What `Destruction.carve` asks for."""

    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    radius: float = param(1.0, above=0, min=1e-4, max=LARGEST / 4)

    @property
    def box(self) -> Box:
        """This box lies around the hole."""
        x, y = self.point
        reach = self.radius * 1.01
        return x - reach, y - reach, x + reach, y + reach

    def footprint(self, pixel: float) -> Footprint:
        """Returns its disc."""
        return Footprint(shapely.Point(self.point), self.radius)


@dataclass
class CarveArea(PoweredOrder):
    """What `Destruction.carve_area` asks for."""

    area: ReadArea = param(REQUIRED)

    @property
    def box(self) -> Box:
        """This box lies around the hole."""
        left, top, right, bottom = self.area.bounds
        return left, top, right, bottom

    @property
    def point(self) -> Vec2:
        """This is the middle of the hole."""
        return Vec2(*self.area.centroid.coords[0])

    def footprint(self, pixel: float) -> Footprint:
        """Returns its area."""
        return _footprint_within(self.area, pixel)


@dataclass
class Fill(DamageOrder):
    """What `Destruction.fill` asks for."""

    area: ReadArea = param(REQUIRED)
    into: int = 0
    material: str | None = None


@dataclass
class Repair(DamageOrder):
    """What `Destruction.repair` asks for."""

    entity: int = 0
    area: ReadArea | None = param(None)


@dataclass
class Paint(DamageOrder):
    """What `Destruction.paint` asks for."""

    image: Image = param(REQUIRED)
    topleft: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)


@dataclass
class Shatter(DamageOrder):
    """What `Destruction.shatter` asks for."""

    entity: int = 0
    speed: float = param(0.0, min=0, max=LARGEST)


@dataclass
class ShatterTiles(DamageOrder):
    """What `Destruction.shatter_tiles` asks for."""

    area: ReadArea = param(REQUIRED)
    speed: float = param(0.0, min=0, max=LARGEST)

    def footprint(self, pixel: float) -> Footprint:
        """Returns its area."""
        return _footprint_within(self.area, pixel)


@dataclass
class Fuse(DamageOrder):
    """What `Destruction.fuse` asks for."""

    a: int = 0
    b: int = 0
    shift: Vec2 = param(Vec2(), "`b` was here, in the frame of `a`.", min=-1e12, max=1e12)
    angle: float = param(0.0, "`b` was turned by this.", unit="rad", min=-1e30, max=1e30)


@dataclass
class ChunkOrder(DamageOrder):
    """An order for some chunks of one original.

    Those may be split off, cut or renumbered before it is carried out. So it does not list them,
    but names the chunk values in which it has marked them, which follow all that.
    """

    source: int = 0
    marks: str = ""
    cause: AnyCause = param(Cause.IMPACT)


@dataclass
class Weaken(ChunkOrder):
    """What `Destruction.weaken` asks for. Each chunk is marked with the health to take."""


@dataclass
class RemoveChunks(ChunkOrder):
    """What `Destruction.remove_chunks` asks for."""


_ORDERS_BY_NAME: dict[str, type[DamageOrder]] = {
    cls.__name__: cls
    for cls in (
        *(Explosion, Hit, Slice, Carve, CarveArea, Fill, Repair, Paint),
        *(Shatter, ShatterTiles, Fuse, Weaken, RemoveChunks),
    )
}


def _encode(order: DamageOrder) -> Plain:
    return [type(order).__name__, record_of(type(order)).encode(order)]


@dataclass
class DamageQueue:
    """The world's `shardkit_destruction`, which holds the waiting orders. It is its own store."""

    splits: int = state(0, "This many things have split since tick 0.")
    orders: list[Annotated[DamageOrder, Summary("an order", _encode)]] = state(
        [], "These wait for the next tick."
    )

    def save(self) -> Plain:
        """Returns it as plain data."""
        return record_of(DamageQueue).encode(self)

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        orders = [record_of(_ORDERS_BY_NAME[name]).parse(fields) for name, fields in data["orders"]]
        splits = int(data["splits"])
        return lambda: vars(self).update(splits=splits, orders=orders)

    def clear(self) -> None:
        """Drops the orders, and starts counting afresh."""
        self.splits = 0
        self.orders = []

    def names_aimed_at(self) -> list[str]:
        """Returns the names and tags that the waiting orders were given as `only`."""
        return [order.only_tag for order in self.orders if order.only_tag is not None]
