"""The `trigger_zone` part, which notices what enters and leaves a body."""

from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Controller
from ....psr import EntityRef, creates, fixed_fields, output_port, param
from ...physics import Body, Physics


@fixed_fields
@dataclass
class Occupancy:
    """Holds what is inside a trigger zone."""

    inside: list[int] = param([], "These are the ids of the entities in the zone.")


@dataclass(frozen=True)
class TriggerEvent:
    """Something has entered a trigger zone, or left it."""

    zone: int
    visitor: int
    entered: bool
    """It is false when the visitor has left, or is gone."""

    @property
    def entities(self) -> tuple[int, int]:
        """The zone and the visitor, either of which a listener's `entity` or `tag` may match."""
        return self.zone, self.visitor


@fixed_fields
@dataclass
class TriggerZone(Controller):
    """Watches what overlaps its entity's body, which should usually be a sensor."""

    tag: str | None = param(
        None, "Only entities with this tag count. By default, every body that can move counts."
    )
    occupied: bool = output_port(False, "It is true while something is in the zone.")
    count: int = output_port(0, "This many entities are in the zone.")
    entered: bool = output_port(False, "It is true for the tick in which something comes in.")
    exited: bool = output_port(False, "It is true for the tick in which something leaves.")
    latest: EntityRef = output_port(None, "This is the entity that came in last.")
    occupancy: Occupancy = creates("occupancy", "This repository holds the entities in the zone.")

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no body, or else None."""
        return None if Body in components else "a trigger zone needs an entity with a body"

    def _counts(self, entity: int) -> bool:
        """Returns whether the zone takes notice of the entity."""
        if self.tag is not None:
            return entity in self.app.search(entity, tag=self.tag, where="up")
        return self.app.component(entity, Body).type != "static"

    def update(self, dt: float) -> None:
        """Emits a `TriggerEvent` for each entity that has left, and then each that has come."""
        before = set(self.occupancy.inside)
        physics = self.app.service(Physics)
        near = {*physics.overlapping(self.entity, self.tag), *physics.entered(self.entity)}
        if not (near or before or self.occupied or self.exited):
            return
        inside = sorted(filter(self._counts, near))
        arrivals = sorted(set(inside) - before)
        departures = sorted(before - set(inside))
        for visitor in departures:
            self.app.emit(TriggerEvent(self.entity, visitor, entered=False))
        for visitor in arrivals:
            self.app.emit(TriggerEvent(self.entity, visitor, entered=True))
        self.occupancy.inside = inside
        self.occupied = bool(inside)
        self.count = len(inside)
        self.entered = bool(arrivals)
        self.exited = bool(departures)
        if arrivals:
            self.latest = arrivals[-1]
