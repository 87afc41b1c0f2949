"""A cutting beam."""

from dataclasses import dataclass

from ....ecs import LARGEST
from ....psr import Vec2, fixed_fields, param
from ...destruction import Destruction, Piece, first_harder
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
    """Slices all that can break along `aim`, as far as the first thing that cannot."""

    range: float = param(600.0, unit="px", above=0, max=LARGEST / 4)
    harm: float = param(50.0, "To the `health` of what stops it.", min=0)
    power: float | None = param(None, "A material of greater `hardness` stops it.", min=0)

    def reach(self) -> tuple[Vec2, Vec2, int | None]:
        """Where a beam would start and end, and the entity that would stop it."""
        app, heading = self.app, Vec2(1, 0).rotated(self.aim)
        start, own = self.pivot + heading * self.barrel, app.search(self.entity, where="root")
        length, struck = self.range, None
        for hit in app.service(Physics).ray(start, end := start + heading * length):
            if hit.distance >= length:
                break
            is_passed = app.has(hit.entity, Piece) or is_ghost(app.try_component(hit.entity, Body))
            if hit.entity not in own and not is_passed:
                return start, hit.point, hit.entity
            if hit.entity and hit.entity not in own and app.has(hit.entity, Piece):
                breakable = app.service(Destruction).breakable(hit.entity)
                far = first_harder(app, breakable, hit.entity, start, end, self.power)
                if far is not None and far < length:
                    length, struck = far, hit.entity
        return start, start + heading * length, struck

    def _shoot(self) -> None:
        start, end, struck = self.reach()
        if (end - start).length > 1e-3:
            self.app.service(Destruction).slice(start, end, by=self.entity, power=self.power)
        if struck is not None:
            self.app.emit(HurtEvent(struck, self.harm, self.entity))
        self.app.emit(BeamEvent(self.entity, self.subsystem.name, start, end))
