"""A zone that notices what is in it."""

from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Controller
from ....psr import EntityRef, creates, fixed_fields, output_port, param
from ...physics import Body, Physics


@fixed_fields
@dataclass
class Occupancy:
    """A trigger zone's state."""

    inside: list[int] = param([], "Entity ids.")


@dataclass(frozen=True)
class TriggerEvent:
    """Something has entered a trigger zone, or left it."""

    zone: int
    visitor: int
    entered: bool
    """False when it has left, or is gone."""

    @property
    def entities(self) -> tuple[int, int]:
        """Those that a listener's `entity` or `tag` may match."""
        return self.zone, self.visitor


@fixed_fields
@dataclass
class TriggerZone(Controller):
    """Watches what overlaps its entity's body, which is best a sensor."""

    tag: str | None = param(
        None, "Only entities with this tag count. Without it, all that can move."
    )
    occupied: bool = output_port(False)
    count: int = output_port(0)
    entered: bool = output_port(False, "True for the tick in which something comes in.")
    exited: bool = output_port(False, "True for the tick in which something leaves.")
    latest: EntityRef = output_port(None, "The last to come in.")
    occupancy: Occupancy = creates("occupancy")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Body in components else "a trigger zone needs an entity with a body"

    def _counts(self, entity: int) -> bool:
        if self.tag is not None:
            return entity in self.app.search(entity, tag=self.tag, where="up")
        return self.app.component(entity, Body).type != "static"

    def update(self, dt: float) -> None:
        before = set(self.occupancy.inside)
        physics = self.app.service(Physics)
        near = {*physics.overlapping(self.entity), *physics.entered(self.entity)}
        now = sorted(filter(self._counts, near))
        came, went = sorted(set(now) - before), sorted(before - set(now))
        for visitor in (*went, *came):
            self.app.emit(TriggerEvent(self.entity, visitor, visitor in came))
        self.occupancy.inside, self.occupied, self.count = now, bool(now), len(now)
        self.entered, self.exited = bool(came), bool(went)
        self.latest = came[-1] if came else self.latest
