"""A gun."""

import math
from dataclasses import dataclass

from ....ecs import LARGEST
from ....psr import REQUIRED, PrefabName, Vec2, fixed_fields, input_port, param
from ...physics import Body, Physics, is_ghost
from .armament import Armament
from .explosive import Explosive
from .projectile import Projectile


@dataclass(frozen=True)
class FireEvent:
    """A gun has fired. `projectile` is the entity that it spawned."""

    entity: int
    subsystem: str
    projectile: int
    position: Vec2
    velocity: Vec2


@fixed_fields
@dataclass
class Gun(Armament):
    """Fires a prefab along `aim` while `fire` is on, as fast as it reloads."""

    projectile: PrefabName = param(REQUIRED, "The prefab that it fires.")
    speed: float = param(1000.0, unit="px/s", above=0, max=LARGEST)
    spread: float = param(0.0, "The most that a shot strays, either way.", unit="°", min=0, max=180)
    power: float = input_port(1.0, "A share of `speed`.", min=0, max=1)
    inherit: float = param(
        0.0, "The share of its shooter's velocity that a shot gets.", min=0, max=1
    )

    def _carried(self) -> Vec2:
        carriers = self.app.search(self.entity, Body, where="up") if self.inherit else ()
        return self.app.component(carriers[0], Body).velocity * self.inherit if carriers else Vec2()

    def arc(self, seconds: float = 4.0, every: float = 0.05) -> list[Vec2]:
        """Where a shot would be after each `every` seconds, up to the first body in its way."""
        app, heading = self.app, Vec2(1, 0).rotated(self.aim)
        gravity, own = app.settings.gravity, app.search(self.entity, where="root")
        start = self.pivot + heading * self.barrel
        # pymunk moves a body before it accelerates it, so a shot flies a little high.
        lift = gravity / (2 * app.settings.tick_rate * app.settings.substeps)
        pace = heading * (self.speed * self.power) + self._carried() - lift
        physics = app.service(Physics)
        points = [start]
        for time in (every * n for n in range(1, int(seconds / every) + 1)):
            points.append(start + (gravity * (time / 2) + pace) * time)
            if max(map(abs, (*start, *points[-1]))) > LARGEST:  # beyond the world
                return points[:-1]
            is_clear = not physics.core.solid_hits_along(*points[-2:])  # which is quicker to ask
            for hit in () if is_clear else physics.ray(*points[-2:]):
                is_passed = (
                    app.has(hit.entity, Explosive)
                    or app.has(hit.entity, Projectile)
                    or is_ghost(app.try_component(hit.entity, Body))
                )
                if hit.entity not in own and not is_passed:
                    return [*points[:-1], hit.point]
        return points

    def _shoot(self) -> None:
        app, aim = self.app, self.aim
        if self.spread:
            aim += app.random("guns").uniform(-self.spread, self.spread)
        heading = Vec2(1, 0).rotated(aim)
        position, velocity = self.pivot + heading * self.barrel, heading * (self.speed * self.power)
        velocity += self._carried()
        shot = app.spawn(
            self.projectile,
            transform={"position": position, "angle": aim},
            body={"velocity": velocity},
        )
        for own in (app.try_component(shot, Explosive), app.try_component(shot, Projectile)):
            if own is not None:
                own.shooter = self.entity
        # It starts inside its shooter, or beside it, and must get clear.
        carriers = app.search(self.entity, Body, where="root")
        left, top, right, bottom = (carriers and app.bounds(carriers[0])) or (0, 0, 0, 0)
        clear = 0.25 + math.hypot(right - left, bottom - top) / self.speed
        app.service(Physics).let_pass([*carriers, shot], clear)
        app.emit(FireEvent(self.entity, self.subsystem.name, shot, position, velocity))
