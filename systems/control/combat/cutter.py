"""The `cutter` part: a beam that slices what can break."""

from dataclasses import dataclass

from ....ecs import LARGEST
from ....psr import Vec2, fixed_fields, param
from ...destruction import (
    Destructibles,
    Destruction,
    Piece,
    collides_for_tiles,
    first_harder,
    first_harder_tile,
)
from ...physics import Body, Physics, is_ghost
from .armament import Armament
from .health import HurtEvent


@dataclass(frozen=True)
class BeamEvent:
    """A cutter has fired, from `start` to `end` in the world."""

    entity: int
    subsystem: str
    start: Vec2
    end: Vec2


@fixed_fields
@dataclass
class Cutter(Armament):
    """Slices all that can break along `aim`, as far as the first thing that cannot.

    It spares its own entity, what carries that, and all their children.
    """

    range: float = param(600.0, "The beam reaches this far.", unit="px", above=0, max=LARGEST / 4)
    harm: float = param(
        50.0, "The entity that stops the beam loses this many points of `health`.", min=0
    )
    power: float | None = param(
        None, "A material of greater `hardness` stops the beam. By default none does.", min=0
    )

    def reach(self) -> tuple[Vec2, Vec2, int | None]:
        """Returns where a beam would start and end, and the entity that would stop it, if any."""
        app = self.app
        heading = Vec2(1, 0).rotated(self.world_aim)
        start = self.pivot + heading * self.barrel
        end = start + heading * self.range
        shooter_entities = app.search(self.entity, where="root")
        length = self.range
        struck = None
        for hit in app.service(Physics).ray(start, end):
            if hit.distance >= length:
                break
            if hit.entity in shooter_entities:
                continue
            if hit.entity and app.has(hit.entity, Piece):
                breakable = app.service(Destructibles).of(hit.entity)
                distance = first_harder(app, breakable, hit.entity, start, end, self.power)
            elif is_ghost(app.try_component(hit.entity, Body)):
                continue
            elif hit.entity and collides_for_tiles(app, hit.entity):
                distance = first_harder_tile(app, hit.entity, start, end, self.power)
            else:
                return start, hit.point, hit.entity
            if distance is not None and distance < length:
                length = distance
                struck = hit.entity
        return start, start + heading * length, struck

    def _shoot(self) -> None:
        start, end, struck = self.reach()
        if (end - start).length > 1e-3:
            hull = self.app.search(self.entity, Piece, where="root")
            self.app.service(Destruction).slice(
                start, end, by=self.entity, power=self.power, spare=hull, follow=True
            )
        if struck is not None:
            self.app.emit(HurtEvent(struck, self.harm, self.entity))
        self.app.emit(BeamEvent(self.entity, self.subsystem.name, start, end))
