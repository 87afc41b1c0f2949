"""The `thruster` part, which pushes a body as a rocket does."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, Canvas, Transform
from ....psr import Vec2, creates, fixed_fields, input_port, output_port, param
from ...physics import Body, Physics


@fixed_fields
@dataclass
class FuelTank:
    """Holds a thruster's fuel."""

    fuel: float = param(
        math.inf,
        "The fuel that is left lasts this long at full throttle.",
        unit="s",
        min=0,
        max=math.inf,
    )


@fixed_fields
@dataclass
class Thruster(Actuator):
    """Pushes its entity while it has fuel. On a child, it pushes the body that carries that."""

    __shardkit_from_ancestors__ = (Body,)

    force: float = param(
        2000.0, "The thruster pushes with this force at full throttle.", min=0, max=1e18
    )
    direction: float = param(
        -90.0, "The thruster pushes in this direction, in the entity's frame.", unit="°"
    )
    at: Vec2 | None = param(
        None,
        "The push acts at this point, in the entity's frame. By default it acts at the centre of "
        "mass, or on a child at that child's position.",
        unit="px",
    )
    fuel: float = param(
        math.inf,
        "The thruster starts with fuel for this long at full throttle.",
        unit="s",
        min=0,
        max=math.inf,
    )
    throttle: float = input_port(
        0.0, "The thruster pushes with this share of `force`.", min=0, max=1
    )
    burning: bool = output_port(False, "It is true while the thruster pushes.")
    tank: FuelTank = creates("tank", "This repository holds the fuel that is left.")

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if no body carries the entity, or else None."""
        if {Body, Transform} <= set(components):
            return None
        return "a thruster needs an entity with a body, or a child of one that has a transform"

    def seed(self) -> None:
        """Fills the tank."""
        self.tank.fuel = self.fuel

    def update(self, dt: float) -> None:
        """Burns fuel, and pushes the body in proportion."""
        burnt = min(self.throttle * dt, self.tank.fuel)
        carrier = self._carrier() if burnt > 0 else None
        self.burning = carrier is not None
        if carrier is not None:
            self.tank.fuel -= burnt
            transform = self.component(Transform)
            push = Vec2(self.force * burnt / dt, 0).rotated(transform.world_angle + self.direction)
            is_central = self.at is None and carrier == self.entity
            point = None if is_central else transform.to_world(self.at or Vec2())
            self.app.component(carrier, Body).apply_force(push, point)

    def _carrier(self) -> int | None:
        if self.app.parent(self.entity) is None:
            return self.entity if self.app.has(self.entity, Body) else None
        return self.app.service(Physics).carrier(self.entity)

    def debug_draw(self, canvas: Canvas) -> None:
        """Draws the flame as a line that grows with the throttle."""
        transform = self.component(Transform)
        at = self.at or Vec2()
        flame = Vec2(-40 * self.throttle, 0).rotated(self.direction)
        canvas.line(transform.to_world(at), transform.to_world(at + flame))
