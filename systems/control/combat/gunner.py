"""A controller that picks a target and aims a gun at it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Canvas, Controller, Transform
from ....psr import EntityRef, Vec2, fixed_fields, input_port, output_port, param
from ...physics import Body, Physics, is_ghost
from .armament import Armament
from .gun import Gun
from .projectile import Projectile

_LEAD_ROUNDS = 4
"""How often the aim at a moving target is refined."""
_SETTLED = 1e-3
"""A lead is good enough once a round moves it by less than a shot flies in this many seconds."""


def launch_angle(offset: Vec2, speed: float, gravity: Vec2, high: bool = False) -> float | None:
    """Returns the direction in degrees that reaches `offset` at `speed`, or None if none does.

    There are usually two such directions, and `high` chooses the steeper.
    """
    # The flight time t solves |offset - gravity t² / 2| = speed t, a quadratic in t².
    x, y = offset
    pull_x, pull_y = gravity
    a = (pull_x * pull_x + pull_y * pull_y) / 4
    b = speed * speed + x * pull_x + y * pull_y
    c = x * x + y * y
    discriminant = b * b - 4 * a * c
    if discriminant < 0 or b <= 0:
        return None
    root = b + math.sqrt(discriminant)
    time_squared = root / (2 * a) if high and a else 2 * c / root
    return math.degrees(math.atan2(y - pull_y * time_squared / 2, x - pull_x * time_squared / 2))


@fixed_fields
@dataclass
class Gunner(Controller):
    """Aims a gun, allowing for gravity and for its target's motion.

    It is active while it has a target in reach.
    """

    target: EntityRef = param(None, "The gunner shoots at this entity.", requires=Transform)
    tag: str | None = param(
        None, "Without a `target`, the gunner shoots at the nearest entity with this tag."
    )
    range: float = param(
        math.inf,
        "The gunner ignores targets that are farther than this.",
        unit="px",
        above=0,
        max=math.inf,
    )
    speed: float | None = param(
        None,
        "The gunner aims for a shot of this speed. By default it takes that of the gun in its "
        "subsystem.",
        unit="px/s",
        above=0,
    )
    high_arc: bool = param(False, "If this is true, the gunner lobs its shots, as a mortar does.")
    point: Vec2 | None = input_port(
        None,
        "The gunner aims at this place instead of a target. It may be linked to the pointer.",
        unit="px",
    )
    hold: bool = input_port(False, "While this is true the gunner aims, but does not fire.")
    aim: float = output_port(
        0.0,
        "The gun should point at this angle, from +x toward +y. It is in the world, unless the gun "
        "in its subsystem is `relative`.",
        unit="°",
    )
    fire: bool = output_port(
        False, "It is true while a shot can reach the target, unless `hold` is on."
    )
    acquired: EntityRef = output_port(None, "The gunner is aiming at this entity.")
    needs_sight: bool = param(
        False, "If this is true, the gunner ignores a target that something solid hides."
    )

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no transform, or else None."""
        return None if Transform in components else "a gunner needs an entity with a transform"

    def update(self, dt: float) -> None:
        """Picks a target, and writes `aim` and `fire`."""
        candidates = self._candidates() if self.point is None else []
        if self.point is None and not candidates:
            self.acquired = None
            self.active = self.fire = False
            return
        parts = self.subsystem.parts.values()
        gun = next((part for part in parts if isinstance(part, Armament)), None)
        start = gun.pivot if gun else self.component(Transform).world_position
        speed = self.speed
        if speed is None and isinstance(gun, Gun):
            speed = gun.speed
        self.acquired = self._choose_target(start, candidates)
        angle = None
        if self.point is not None:
            angle = self._angle_to_hit(self.point - start, Vec2(), speed, dt)
        elif self.acquired is not None:
            body = self.app.try_component(self.acquired, Body)
            offset = self.app.service(Physics).middle(self.acquired) - start
            angle = self._angle_to_hit(offset, body.velocity if body else Vec2(), speed, dt)
        self.fire = angle is not None and not self.hold
        if angle is None and self.point is not None:
            # The point is out of reach. Halfway between it and straight up carries farthest.
            toward_point = (self.point - start).normalized()
            angle = (toward_point - self.app.settings.gravity.normalized()).angle
        self.active = angle is not None
        if angle is not None:
            self.aim = angle - gun.zero_aim if gun else angle

    def _candidates(self) -> list[int]:
        """Returns the entities that it may shoot at, wherever they are."""
        app = self.app
        candidates = [self.target] if self.target is not None else app.tagged(self.tag or "")
        carrier: int | None = self.entity
        while candidates and carrier is not None:
            if carrier in candidates:
                candidates.remove(carrier)
            carrier = app.parent(carrier)
        return [entity for entity in candidates if app.has(entity, Transform)]

    def _choose_target(self, start: Vec2, candidates: list[int]) -> int | None:
        """Returns the nearest candidate that is in range and, if it must be, in sight."""
        middle = self.app.service(Physics).middle
        distances = [(math.dist(middle(entity), start), entity) for entity in candidates]
        for distance, entity in sorted(distances):
            if distance <= self.range and (not self.needs_sight or self._sees(start, entity)):
                return entity
        return None

    def _sees(self, start: Vec2, target: int) -> bool:
        """Returns whether nothing solid lies between `start` and the target."""
        app = self.app
        physics = app.service(Physics)
        ignored = {*app.search(self.entity, where="root"), *app.search(target, where="root")}
        return all(
            hit.entity in ignored
            or app.has(hit.entity, Projectile)
            or is_ghost(app.try_component(hit.entity, Body))
            for hit in physics.ray(start, physics.middle(target))
        )

    def _angle_to_hit(
        self, offset: Vec2, target_velocity: Vec2, speed: float | None, dt: float
    ) -> float | None:
        """Returns the aim that hits a moving target, or None if it is out of reach.

        With no `speed`, as for a beam, the aim is straight at the target.
        """
        if speed is None:
            return offset.angle
        gravity = self.app.settings.gravity
        # pymunk moves a body before it accelerates it, so a shot flies a little high.
        drift = target_velocity + gravity * (dt / self.app.settings.substeps / 2)
        level = Vec2(-gravity.y, gravity.x).normalized()
        angle = None
        flight_time = 0.0
        for _ in range(_LEAD_ROUNDS):
            ahead = offset + drift * flight_time
            angle = launch_angle(ahead, speed, gravity, self.high_arc)
            if angle is None:
                break
            level_speed = Vec2(speed, 0).rotated(angle).dot(level)
            last_guess = flight_time
            if abs(level_speed) > 1e-6:
                flight_time = ahead.dot(level) / level_speed
            else:
                flight_time = ahead.length / speed
            if drift.length * abs(flight_time - last_guess) < speed * _SETTLED:
                break
        return angle

    def debug_draw(self, canvas: Canvas) -> None:
        """Draws a ring on the target."""
        if self.acquired is not None:
            canvas.circle(self.app.service(Physics).middle(self.acquired), 8)
