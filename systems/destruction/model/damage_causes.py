"""What has damaged a piece in this tick, for its events and for how its pieces fly."""

import dataclasses
from dataclasses import dataclass, field

from ....psr import Vec2
from ...physics import Impact
from .events import Cause


@dataclass
class Strike:
    """An impact that did damage."""

    impact: Impact
    side: int
    """Which of the impact's two bodies is the damaged one."""
    chunk: int
    cost: float
    is_backed: bool = False
    """Whether it was struck against something else, as a nut is."""
    has_snapped: bool = False
    """Whether it broke across under the blow, instead of being crushed where it was struck."""


@dataclass
class DamageCause:
    """The strongest cause names the whole."""

    cause: Cause
    position: Vec2
    energy: float
    by: int | None = None
    strikes: list[Strike] = field(default_factory=list)
    material: str | None = None
    """That of the place, if it is known."""


class DamageCauses(dict[int, DamageCause]):
    """By the damaged entity."""

    def record(self, entity: int, blow: DamageCause) -> None:
        known = self.setdefault(entity, blow)
        if known is not blow:
            strongest = max(known, blow, key=lambda each: each.energy)
            energy, strikes = known.energy + blow.energy, known.strikes + blow.strikes
            self[entity] = dataclasses.replace(strongest, energy=energy, strikes=strikes)
