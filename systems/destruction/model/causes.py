"""What has damaged each piece in a tick. It decides the events, and how the pieces fly."""

import dataclasses
from dataclasses import dataclass, field

from ....psr import Vec2
from ...physics import Impact
from .events import Cause, CutEvent


@dataclass
class Strike:
    """An impact that did damage."""

    impact: Impact
    side: int
    """It says which of the impact's two bodies is the damaged one."""
    chunk: int
    """This chunk was struck."""
    cost: float
    """The breaking used up this much energy."""
    is_backed: bool = False
    """It is true if the piece was struck against something else, as a nut is."""
    has_snapped: bool = False
    """It is true if the piece broke across, instead of being crushed where it was struck."""


@dataclass
class DamageCause:
    """Why one piece was damaged, where, how hard and by whom."""

    cause: Cause | str
    position: Vec2
    energy: float
    """The events give this as their `strength`."""
    by: int | None = None
    strikes: list[Strike] = field(default_factory=list)
    material: str | None = None
    """It names the material at the position, if that is known."""

    def as_cut(self, source: int, entity: int, removed: dict[str, float]) -> CutEvent:
        """Returns the event which says that this has cut into a piece."""
        material = self.material or ""
        return CutEvent(
            source, entity, self.position, material, self.cause, self.energy, self.by, removed
        )


class DamageCauses(dict[int, DamageCause]):
    """The cause of the damage to each entity."""

    def record(self, entity: int, cause: DamageCause) -> None:
        """Adds a cause. If the entity has one already, the stronger names the sum of the two."""
        known = self.setdefault(entity, cause)
        if known is not cause:
            strongest = cause if cause.energy > known.energy else known
            self[entity] = dataclasses.replace(
                strongest, energy=known.energy + cause.energy, strikes=known.strikes + cause.strikes
            )

    def strikes_on(self, entity: int) -> list[Strike]:
        """Returns the impacts that have damaged an entity."""
        return self[entity].strikes if entity in self else []
