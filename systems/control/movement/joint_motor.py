"""A motor on a joint."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, Transform
from ....psr import EntityRef, fixed_fields, input_port, output_port, param
from ...physics import Joint


@fixed_fields
@dataclass
class JointMotor(Actuator):
    """Turns a joint at a share of its speed, or to an angle. At rest it holds."""

    joint: EntityRef = param(None, "By default this entity's own.", requires=Joint)
    speed: float = param(90.0, "At full throttle.", unit="°/s", min=0, max=1e6)
    torque: float = param(1e7, "The most that it gives.", above=0, max=1e24)
    throttle: float = input_port(0.0, min=-1, max=1)
    goal: float | None = input_port(None, "An angle to turn to, instead of the throttle.", unit="°")
    angle: float = output_port(0.0, "Of `a` against `b`, from how it was placed.", unit="°")

    def can_create(self, components: Iterable[type]) -> str | None:
        if self.joint is None and Joint not in components:
            return "a joint motor needs `joint`, or an entity that has one"
        return None

    def update(self, dt: float) -> None:
        joint = self.app.try_component(self.joint or self.entity, Joint)
        if joint is None:  # it has broken
            return
        a, b = (self.app.try_component(end, Transform) or Transform() for end in (joint.a, joint.b))
        self.angle = a.world_angle - b.world_angle - math.degrees(joint.rest_angle)
        speed = self.throttle * self.speed
        if self.goal is not None:
            speed = max(-self.speed, min(round((self.goal - self.angle) * 8, 1), self.speed))
        if (joint.motor_speed, joint.motor_torque) != (speed, self.torque):
            joint.motor_speed, joint.motor_torque = speed, self.torque
