"""The damage that a game asks for, as it waits for the next tick."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from ....ecs import LARGEST, App
from ....psr import REQUIRED, Vec2, param
from ....psr.fields import state
from ....psr.kinds import Summary
from ....psr.names import spellings
from ....psr.plain import Plain
from ....psr.records import record_of
from ...images import Image
from .areas import ReadArea
from .breakable import Families
from .destructible import Piece


@dataclass(kw_only=True)
class Order:
    only_entity: int | None = None
    """An id, not a reference: aiming at something that has gone must not hit everything."""
    only_tag: str | None = None
    by: int | None = None
    tags: tuple[str, ...] | None = None
    """Of the culprit, as they were at the call. None for the game itself."""

    def reaches(self, app: App, entity: int | None) -> bool:
        """A piece counts as its original too."""
        if self.only_entity is None and self.only_tag is None:
            return True
        piece = app.try_component(entity, Piece)
        if self.only_entity is not None:
            return self.only_entity in (entity, piece and piece.source)
        known = {each for name, tags in _names_of(app, entity) for each in (name, *tags)}
        return not known.isdisjoint(spellings(self.only_tag or ""))


@dataclass(kw_only=True)
class Cut(Order):
    power: float | None = param(None, "What is harder is spared.", min=0, max=math.inf)


@dataclass
class Explosion(Cut):
    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    radius: float = param(1.0, above=0, max=LARGEST)
    damage: float = param(1.0, min=0, max=1e18)
    impulse: float = param(0.0, min=-1e18, max=1e18)
    shielded: bool = param(False)


@dataclass
class Hit(Order):
    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    energy: float = param(0.0, min=0, max=1e24)
    direction: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)


@dataclass
class Slice(Cut):
    start: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    end: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)

    def __post_init__(self) -> None:
        if (self.end - self.start).length < 1e-6:
            raise ValueError("start and end are the same point: a slice needs a length")


@dataclass
class Carve(Cut):
    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    radius: float = param(1.0, above=0, min=1e-4, max=LARGEST / 4)


@dataclass
class CarveArea(Cut):
    area: ReadArea = param(REQUIRED)


@dataclass
class Fill(Order):
    area: ReadArea = param(REQUIRED)
    into: int = 0
    material: str | None = None


@dataclass
class Repair(Order):
    entity: int = 0
    area: ReadArea | None = param(None)


@dataclass
class Paint(Order):
    image: Image = param(REQUIRED)
    topleft: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)


@dataclass
class Shatter(Order):
    entity: int = 0
    speed: float = param(0.0, min=0, max=LARGEST)


@dataclass
class ShatterTiles(Order):
    area: ReadArea = param(REQUIRED)
    speed: float = param(0.0, min=0, max=LARGEST)


@dataclass
class Fuse(Order):
    a: int = 0
    b: int = 0
    shift: Vec2 = param(Vec2(), "Where `b` was, as `a` saw it.", min=-1e12, max=1e12)
    angle: float = param(0.0, unit="rad", min=-1e30, max=1e30)


ORDERS: dict[str, type[Order]] = {
    cls.__name__: cls
    for cls in (
        *(Explosion, Hit, Slice, Carve, CarveArea, Fill, Repair, Paint),
        *(Shatter, ShatterTiles, Fuse),
    )
}


def _encode(order: Order) -> Plain:
    return [type(order).__name__, record_of(type(order)).encode(order)]


@dataclass
class DamageQueue:
    """The world's `shardkit_destruction`."""

    splits: int = state(0, "Since tick 0.")
    orders: list[Annotated[Order, Summary("an order", _encode)]] = state([], "For the next tick.")


def tags_of(app: App, entity: int | None) -> frozenset[str]:
    """A piece has its original's too."""
    return frozenset(tag for _, tags in _names_of(app, entity) for tag in tags)


def _names_of(app: App, entity: int | None) -> Iterator[tuple[str | None, Iterable[str]]]:
    """The name and the tags of an entity, and of its original even if that has gone."""
    piece = app.try_component(entity, Piece)
    for each in (entity, piece and piece.source):
        if each and app.exists(each):
            yield app.name(each), app.tags(each)
    if piece and not app.exists(piece.source):
        breakable = app.repository("shardkit_destructibles", Families).breakables.get(piece.source)
        yield (breakable and breakable.names) or (None, ())
