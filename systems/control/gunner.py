"""A controller that picks a target and aims a gun at it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ...ecs import Canvas, Controller, Transform
from ...psr import EntityRef, Vec2, output_port, param
from ..physics import Body, Physics
from .ballistics import launch_angle
from .gun import Gun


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
    aim: float = output_port(0.0, "In the world, from +x toward +y.", unit="°")
    fire: bool = output_port(False)
    acquired: EntityRef = output_port(None, "What it is aiming at.")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Transform in components else "a gunner needs an entity with a transform"

    def update(self, dt: float) -> None:
        gun = next((part for part in self.subsystem.parts.values() if isinstance(part, Gun)), None)
        start = gun.pivot if gun else self.component(Transform).world_position
        self.acquired = self._acquire(start)
        angle = None
        if self.acquired is not None:
            angle = self._solve(
                start, self.acquired, self.speed or (gun.speed if gun else None), dt
            )
        self.active = self.fire = angle is not None
        if angle is not None:
            self.aim = angle

    def _acquire(self, start: Vec2) -> int | None:
        candidates = [self.target] if self.target is not None else self.app.tagged(self.tag or "")
        distances = [
            ((self._middle(entity) - start).length, entity)
            for entity in candidates
            if entity != self.entity and self.app.has(entity, Transform)
        ]
        return min((pair for pair in distances if pair[0] <= self.range), default=(0, None))[1]

    def _middle(self, entity: int) -> Vec2:
        """The centre of mass, since what is left of a wall may be far from its origin."""
        has_body = self.app.has(entity, Body)
        center = self.app.service(Physics).collider(entity).center if has_body else Vec2()
        return self.app.component(entity, Transform).to_world(center)

    def _solve(self, start: Vec2, target: int, speed: float | None, dt: float) -> float | None:
        offset = self._middle(target) - start
        if speed is None:
            return offset.angle
        body, gravity = self.app.try_component(target, Body), self.app.settings.gravity
        drift = body.velocity if body else Vec2()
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
            canvas.circle(self._middle(self.acquired), 8)
