"""What a game hears of destruction."""

import enum
from dataclasses import dataclass

from ...psr import Vec2


class Cause(enum.StrEnum):
    IMPACT = "impact"
    EXPLOSION = "explosion"
    SHATTER = "shatter"
    OTHER = "other"
    """Damage that was dealt to the family directly."""


@dataclass(frozen=True)
class SplitEvent:
    """Something has come apart, or come loose from its anchors."""

    source: int
    """The original destructible."""
    entity: int
    """The piece that split. Its anchored or heaviest part is still that entity."""
    pieces: tuple[int, ...]
    """Every part, `entity` first."""
    position: Vec2
    material: str
    cause: Cause
    strength: float
    """The energy that the broken bonds could take, as a material's `toughness` counts it."""
    by: int | None = None
    """What struck it."""

    @property
    def entities(self) -> tuple[int, ...]:
        return self.source, self.entity
