"""A rocket."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, Canvas, Transform
from ....psr import Vec2, creates, fixed_fields, input_port, output_port, param
from ...physics import Body


@fixed_fields
@dataclass
class FuelTank:
    """A thruster's state."""

    fuel: float = param(math.inf, "At full throttle.", unit="s", min=0, max=math.inf)


@fixed_fields
@dataclass
class Thruster(Actuator):
    """Pushes its entity while it has fuel."""

    force: float = param(2000.0, "At full throttle.", min=0, max=1e18)
    direction: float = param(-90.0, "Of the push, in the entity's frame.", unit="°")
    at: Vec2 | None = param(
        None, "In the entity's frame; by default its centre of mass.", unit="px"
    )
    fuel: float = param(math.inf, "What it starts with.", unit="s", min=0, max=math.inf)
    throttle: float = input_port(0.0, min=0, max=1)
    burning: bool = output_port(False)
    tank: FuelTank = creates("tank")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Body in components else "a thruster needs an entity with a body"

    def seed(self) -> None:
        self.tank.fuel = self.fuel

    def update(self, dt: float) -> None:
        burnt = min(self.throttle * dt, self.tank.fuel)
        self.burning = burnt > 0
        if self.burning:
            self.tank.fuel -= burnt
            own = self.component(Transform)
            push = Vec2(self.force * burnt / dt, 0).rotated(own.world_angle + self.direction)
            self.component(Body).apply_force(push, self.at and own.to_world(self.at))

    def debug_draw(self, canvas: Canvas) -> None:
        own, at = self.component(Transform), self.at or Vec2()
        flame = Vec2(-40 * self.throttle, 0).rotated(self.direction)
        canvas.line(own.to_world(at), own.to_world(at + flame))
