"""A controller that picks a target and aims a gun at it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Canvas, Controller, Transform
from ....psr import EntityRef, Vec2, fixed_fields, input_port, output_port, param
from ...physics import Body, Physics, is_ghost
from .armament import Armament
from .ballistics import launch_angle
from .gun import Gun
from .projectile import Projectile


@fixed_fields
@dataclass
class Gunner(Controller):
    """Aims ballistically, leading a moving target. It is active while it has one in reach."""

    target: EntityRef = param(None, "What to shoot at.", requires=Transform)
    tag: str | None = param(None, "Without a target, the nearest entity with this tag.")
    range: float = param(math.inf, "It ignores what is farther.", unit="px", above=0, max=math.inf)
    speed: float | None = param(
        None, "Of the shot; by default that of the gun beside it.", unit="px/s", above=0
    )
    high_arc: bool = param(False, "Lobs, as a mortar does.")
    point: Vec2 | None = input_port(
        None, "A place to aim at instead, such as the pointer's.", unit="px"
    )
    hold: bool = input_port(False, "While true it aims, but does not fire.")
    aim: float = output_port(0.0, "In the world, from +x toward +y.", unit="°")
    fire: bool = output_port(False)
    acquired: EntityRef = output_port(None, "What it is aiming at.")
    needs_sight: bool = param(False, "It ignores a target that something solid hides.")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Transform in components else "a gunner needs an entity with a transform"

    def update(self, dt: float) -> None:
        gun = next((p for p in self.subsystem.parts.values() if isinstance(p, Armament)), None)
        start = gun.pivot if gun else self.component(Transform).world_position
        speed = self.speed or (gun.speed if isinstance(gun, Gun) else None)
        self.acquired = self._acquire(start) if self.point is None else None
        angle = None
        if self.point is not None:
            angle = self._solve(self.point - start, Vec2(), speed, dt)
        elif self.acquired is not None:
            body = self.app.try_component(self.acquired, Body)
            offset = self.app.service(Physics).middle(self.acquired) - start
            angle = self._solve(offset, body.velocity if body else Vec2(), speed, dt)
        self.fire = angle is not None and not self.hold
        if angle is None and self.point is not None:  # out of reach: as far as it can, that way
            angle = (
                (self.point - start).normalized() - self.app.settings.gravity.normalized()
            ).angle
        self.active = angle is not None
        if angle is not None:
            self.aim = angle

    def _acquire(self, start: Vec2) -> int | None:
        candidates = [self.target] if self.target is not None else self.app.tagged(self.tag or "")
        distances = [
            ((self.app.service(Physics).middle(entity) - start).length, entity)
            for entity in candidates
            if entity != self.entity and self.app.has(entity, Transform)
        ]
        near = (entity for distance, entity in sorted(distances) if distance <= self.range)
        return next(
            (each for each in near if not self.needs_sight or self._sees(start, each)), None
        )

    def _sees(self, start: Vec2, target: int) -> bool:
        app, physics = self.app, self.app.service(Physics)
        passed = {*app.search(self.entity, where="root"), *app.search(target, where="root")}
        return all(
            hit.entity in passed
            or app.has(hit.entity, Projectile)
            or is_ghost(app.try_component(hit.entity, Body))
            for hit in physics.ray(start, physics.middle(target))
        )

    def _solve(self, offset: Vec2, drift: Vec2, speed: float | None, dt: float) -> float | None:
        if speed is None:
            return offset.angle
        gravity = self.app.settings.gravity
        # pymunk moves a body before it accelerates it, so a shot flies a little high.
        drift += gravity * (dt / self.app.settings.substeps / 2)
        angle, flight = None, 0.0
        for _ in range(4):
            ahead = offset + drift * flight
            angle = launch_angle(ahead, speed, gravity, self.high_arc)
            if angle is None:
                break
            across = gravity.rotated(90).normalized()
            pace = Vec2(speed, 0).rotated(angle).dot(across)
            flight = ahead.dot(across) / pace if abs(pace) > 1e-6 else ahead.length / speed
        return angle

    def debug_draw(self, canvas: Canvas) -> None:
        if self.acquired is not None:
            canvas.circle(self.app.service(Physics).middle(self.acquired), 8)
