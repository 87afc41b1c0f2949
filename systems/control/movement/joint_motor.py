"""The `joint_motor` part, which turns a joint."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import Actuator, Transform
from ....psr import EntityRef, fixed_fields, input_port, output_port, param
from ...physics import Joint

_GAIN = 8
"""On its way to a goal, the motor turns this many degrees a second for each degree to go."""


@fixed_fields
@dataclass
class JointMotor(Actuator):
    """Turns a joint at a share of its speed, or to an angle. At rest it holds the joint still."""

    joint: EntityRef = param(
        None,
        "The motor turns this entity's joint. By default it turns that of its own entity.",
        requires=Joint,
    )
    speed: float = param(
        90.0, "The motor turns at this rate at full throttle.", unit="°/s", min=0, max=1e6
    )
    torque: float = param(1e7, "The motor gives at most this torque.", above=0, max=1e24)
    throttle: float = input_port(
        0.0,
        "The motor turns at this share of `speed`. A negative value turns it the other way.",
        min=-1,
        max=1,
    )
    goal: float | None = input_port(
        None, "The motor turns to this angle, and ignores the throttle.", unit="°"
    )
    angle: float = output_port(
        0.0, "The joint's `a` has turned this far against its `b` since they were placed.", unit="°"
    )

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if there is no joint to turn, or else None."""
        if self.joint is None and Joint not in components:
            return "a joint motor needs `joint`, or an entity that has one"
        return None

    def update(self, dt: float) -> None:
        """Measures the joint's angle, and sets its motor."""
        joint = self.app.try_component(self.joint or self.entity, Joint)
        if joint is None:  # it has broken
            return
        a, b = (self.app.try_component(end, Transform) or Transform() for end in (joint.a, joint.b))
        self.angle = a.world_angle - b.world_angle - math.degrees(joint.rest_angle)
        speed = self.throttle * self.speed
        if self.goal is not None:
            speed = max(-self.speed, min(round((self.goal - self.angle) * _GAIN, 1), self.speed))
        # Writing to a joint wakes its bodies, so it is written only when it must change.
        if (joint.motor_speed, joint.motor_torque) != (speed, self.torque):
            joint.motor_speed = speed
            joint.motor_torque = self.torque
