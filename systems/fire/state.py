"""What the fire keeps beside the chunks' own values, and the event that it sends."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from ...ecs import LARGEST
from ...psr import REQUIRED, Plain, Vec2, fixed_fields, param, record_of, state


@fixed_fields
@dataclass
class Alight:
    """Marks a piece that burns. The fire adds it and removes it."""

    passes_to_pieces: ClassVar[bool] = True
    share: float = state(0.0, "This share of its area was alight at the last look.", min=0, max=1)


@dataclass(frozen=True)
class IgnitedEvent:
    """A piece that was not burning has caught fire."""

    source: int
    """This is the original destructible."""
    entity: int
    position: Vec2
    by: int | None = None
    """It caught from this entity, or this entity was blamed for the flame."""

    @property
    def entities(self) -> tuple[int, ...]:
        """A listener's `entity` or `tag` may match either of these."""
        return self.source, self.entity


@dataclass(frozen=True)
class FireOrder:
    """What `Fire.ignite` or `Fire.douse` asks for."""

    point: Vec2 = param(REQUIRED, min=-LARGEST, max=LARGEST)
    radius: float = param(REQUIRED, min=0, max=LARGEST / 4)
    douses: bool = False
    by: int | None = None


@dataclass
class FireState:
    """The world's `shardkit_fire`, and its store."""

    orders: list[FireOrder] = param([], "These wait for the next tick.")
    scorched: list[tuple[int, float]] = param(
        [], "Each of these entities was last hurt by fire at this second."
    )

    def save(self) -> Plain:
        """Returns it as plain data."""
        return record_of(FireState).encode(self) if self.orders or self.scorched else {}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        loaded = record_of(FireState).parse(data)
        return lambda: vars(self).update(vars(loaded))

    def clear(self) -> None:
        """Drops the orders, and forgets who was hurt."""
        self.orders = []
        self.scorched = []
