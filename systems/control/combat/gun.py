"""The `gun` part, which fires a prefab."""

import math
from dataclasses import dataclass

import numpy as np

from ....ecs import LARGEST
from ....psr import REQUIRED, Plain, PrefabName, Vec2, fixed_fields, input_port, param, record_of
from ...geometry import Floats
from ...physics import Body, Physics, is_ghost
from .armament import Armament
from .explosive import Explosive
from .projectile import Projectile

_SPARE_SECONDS = 0.25
"""A shot passes through its shooter for this much longer than it takes to cross it."""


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

    projectile: PrefabName = param(REQUIRED, "The gun fires this prefab.")
    speed: float = param(
        1000.0, "A shot leaves at this speed when `power` is 1.", unit="px/s", above=0, max=LARGEST
    )
    spread: float = param(
        0.0, "A shot strays at random by up to this angle, either way.", unit="°", min=0, max=180
    )
    power: float = input_port(1.0, "A shot leaves at this share of `speed`.", min=0, max=1)
    inherit: float = param(
        0.0, "A shot also gets this share of its shooter's velocity.", min=0, max=1
    )

    def _inherited_velocity(self) -> Vec2:
        """Returns what a shot gets of the velocity of the body that carries the gun."""
        if not self.inherit:
            return Vec2()
        carrier = self.app.service(Physics).carrier(self.entity)
        if carrier is None:
            return Vec2()
        return self.app.component(carrier, Body).velocity * self.inherit

    def arc(self, seconds: float = 4.0, every: float = 0.05) -> list[Vec2]:
        """Returns where a shot would be after each `every` seconds, until it hits a body."""
        app = self.app
        physics = app.service(Physics)
        shooter_entities = app.search(self.entity, where="root")
        start, *path = self._path(np.arange(max(int(seconds / every), 0) + 1, dtype=float) * every)
        points = [start]
        for point in path:
            if max(map(abs, (*start, *point))) > LARGEST:  # beyond the world
                break
            if physics.core.solid_hits_along(points[-1], point):  # quicker to ask than `ray`
                for hit in physics.ray(points[-1], point):
                    if hit.entity not in shooter_entities and self._blocks_arc(hit.entity):
                        return [*points, hit.point]
            points.append(point)
        return points

    @property
    def _shots_body(self) -> Plain:
        """These are the fields that the projectile's prefab gives its body."""
        return self.app.prefabs.get(self.projectile, {}).get("body") or {}

    def _path(self, times: Floats) -> list[Vec2]:
        """Returns where a shot would be at some times from 0 on, if nothing were in its way."""
        app = self.app
        physics = app.service(Physics)
        heading = Vec2(1, 0).rotated(self.world_aim)
        start = self.pivot + heading * self.barrel
        body = self._shots_body
        scale, drag = body.get("gravity_scale", 1.0), body.get("drag", 0.0)
        gravity = physics.core.gravity_at(start) * scale
        # pymunk moves a body before it accelerates it, so a shot flies a little high.
        lift = gravity / (2 * app.settings.tick_rate * app.settings.substeps)
        velocity = heading * (self.speed * self.power) + self._inherited_velocity() - lift
        origin, launch = complex(*start), complex(*velocity)
        if (physics.is_influenced or drag) and len(times) > 1:
            path = physics.core.influences.flight(origin, launch, times, scale, drag)
        else:
            path = np.asarray(origin + (complex(*gravity) * (times / 2) + launch) * times)
        return [start, *(Vec2(point.real, point.imag) for point in path[1:].tolist())]

    def _blocks_arc(self, entity: int | None) -> bool:
        """Returns false for other shots, and for bodies that a shot passes through."""
        app = self.app
        if app.has(entity, Explosive) or app.has(entity, Projectile):
            return False
        body = app.try_component(entity, Body)
        mask = self._shots_body.get("mask")
        if body is not None and mask is not None:
            layers = record_of(Body).fields["mask"].kind.decode(mask)
            return bool(layers & body.categories) and not is_ghost(body)
        return not is_ghost(body)

    def _shoot(self) -> None:
        app = self.app
        aim = self.world_aim
        if self.spread:
            aim += app.random("guns").uniform(-self.spread, self.spread)
        heading = Vec2(1, 0).rotated(aim)
        position = self.pivot + heading * self.barrel
        velocity = heading * (self.speed * self.power) + self._inherited_velocity()
        shot = app.spawn(
            self.projectile,
            transform={"position": position, "angle": aim},
            body={"velocity": velocity},
        )
        for payload in (app.try_component(shot, Explosive), app.try_component(shot, Projectile)):
            if payload is not None:
                payload.shooter = self.entity
        self._let_shot_leave(shot)
        app.emit(FireEvent(self.entity, self.subsystem.name, shot, position, velocity))

    def _let_shot_leave(self, shot: int) -> None:
        """Lets a shot pass through its shooter's bodies for as long as it needs to get clear."""
        carriers = self.app.search(self.entity, Body, where="root")
        bounds = self.app.bounds(carriers[0]) if carriers else None
        left, top, right, bottom = bounds or (0, 0, 0, 0)
        seconds_to_cross = math.hypot(right - left, bottom - top) / self.speed
        self.app.service(Physics).let_pass([*carriers, shot], _SPARE_SECONDS + seconds_to_cross)
