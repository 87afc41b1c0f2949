"""A wheeled drive with gears."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ....ecs import LARGEST, Actuator, Transform
from ....psr import EntityRef, Vec2, creates, fixed_fields, input_port, param
from ...physics import Body, Joint, Physics

_ROLLING = 0.02
"""The share of its force with which a drive slows down when it is left alone."""


@dataclass
class DriveCommand:
    """All that a driver tells a drive, as one port."""

    throttle: float = param(0.0, "A share of top speed; negative is reverse.", min=-1, max=1)
    steering: float = param(0.0, "Positive turns, or leans, from +x toward +y.", min=-1, max=1)
    brake: bool = param(False)


@fixed_fields
@dataclass
class Drivetrain:
    """What a drive shares with the controllers that drive it."""

    gear: int = param(1, "From 1.", min=1)
    shifting: float = param(0.0, "Until the new gear pulls.", unit="s", min=0)
    speed: float = param(0.0, "Along the entity's own +x.", unit="px/s")
    distance: float = param(0.0, "Driven so far.", unit="px", min=0)
    top_speed: float = param(300.0, unit="px/s", above=0)
    acceleration: float = param(300.0, "In top gear.", unit="px/s²", above=0)
    steers: bool = param(False, "True for a vehicle seen from above.")
    destination: Vec2 | None = param(None, "Where a controller is taking it.", unit="px")
    waypoint: int = param(0, "How many points of its route it has left behind.", min=0)
    waited: float = param(0.0, "At the present point of its route.", unit="s", min=0)


@fixed_fields
@dataclass
class Drive(Actuator):
    """Turns the motors of wheels on pivot joints. With no wheels it is a car seen from above."""

    wheels: list[EntityRef] = param(
        [], "By default, the children that have a joint.", requires=Joint
    )
    top_speed: float = param(300.0, unit="px/s", above=0, max=1e5)
    acceleration: float = param(
        300.0, "In top gear; lower gears pull harder.", unit="px/s²", above=0, max=LARGEST
    )
    gears: tuple[float, ...] = param(
        (0.4, 0.7, 1.0), "Each one's share of top speed.", min=0.01, max=1
    )
    shift_time: float = param(0.1, "Without drive at each change.", unit="s", min=0)
    turn_rate: float = param(150.0, "At full steering.", unit="°/s", min=0, max=1e4)
    parks: bool = param(False, "It brakes while there is no throttle.")
    command: DriveCommand = input_port(DriveCommand())
    gear: int = input_port(0, "Holds this gear; with 0 it changes by itself.", min=0)
    drivetrain: Drivetrain = creates("drivetrain")

    def __post_init__(self) -> None:
        if not self.gears or list(self.gears) != sorted(self.gears):
            raise ValueError("gears are one or more shares of top speed, lowest first")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Body in components else "a drive needs an entity with a body"

    def seed(self) -> None:
        self.drivetrain.steers = not self._joints()
        self.reinit("top_speed")

    def reinit(self, field: str) -> None:
        self.drivetrain.top_speed, self.drivetrain.acceleration = self.top_speed, self.acceleration

    def _joints(self) -> list[Joint]:
        wheels = self.wheels or self.app.children(self.entity)
        return [joint for each in wheels if (joint := self.app.try_component(each, Joint))]

    def update(self, dt: float) -> None:
        state, body, command = self.drivetrain, self.component(Body), self.command
        forward = Vec2(1, 0).rotated(self.component(Transform).world_angle)
        state.speed = body.velocity.dot(forward)
        state.distance += abs(state.speed) * dt
        share = self._shift(dt)
        wanted = max(-share, min(command.throttle, share)) * self.top_speed
        pull = self.acceleration / share
        if command.brake or (self.parks and not command.throttle):
            wanted, pull = 0.0, self.acceleration / self.gears[0] * 2
        elif not command.throttle or state.shifting:
            pull = self.acceleration * _ROLLING
        if state.steers:
            self._steer(body, forward, wanted, pull, dt)
        else:
            self._turn_wheels(body, wanted, pull, dt)

    def _shift(self, dt: float) -> float:
        """The present gear's share of top speed."""
        state, gears = self.drivetrain, self.gears
        state.shifting = max(state.shifting - dt, 0.0)
        gear, pace = min(state.gear, len(gears)), abs(state.speed) / self.top_speed
        if self.gear:
            gear = min(self.gear, len(gears))
        elif (
            gear < len(gears)
            and gears[gear - 1] * 0.9 < pace
            and gears[gear - 1] < abs(self.command.throttle)
        ):
            gear += 1
        elif gear > 1 and pace < gears[gear - 2] * 0.6:
            gear -= 1
        if gear != state.gear:
            state.gear, state.shifting = gear, self.shift_time
        return gears[gear - 1]

    def _turn_wheels(self, body: Body, speed: float, pull: float, dt: float) -> None:
        app, physics = self.app, self.app.service(Physics)
        axles = [(j, w) for j in self._joints() if (w := j.b if j.a == self.entity else j.a)]
        axles = [(joint, wheel) for joint, wheel in axles if app.has(wheel, Body)]
        mass = sum(b.mass or 0 for b in (body, *(app.component(w, Body) for _, w in axles)))
        upright = -1 if physics.is_y_up(app.settings) else 1
        for joint, wheel in axles:
            radius = math.sqrt(physics.collider(wheel).area / math.pi) or 1.0
            spin = math.degrees(speed / radius) * upright * (1 if joint.a == wheel else -1)
            spin, torque = max(-1e6, min(spin, 1e6)), pull * mass * radius / len(axles)
            # Only on a change, because writing to a joint wakes its bodies.
            if (joint.motor_speed, joint.motor_torque) != (spin, torque):
                joint.motor_speed, joint.motor_torque = spin, torque
        if self.command.steering:
            body.angular_velocity += self.command.steering * self.turn_rate * 4 * dt

    def _steer(self, body: Body, forward: Vec2, speed: float, pull: float, dt: float) -> None:
        now = self.drivetrain.speed
        now += max(-pull * dt, min(speed - now, pull * dt))
        sideways = body.velocity - forward * self.drivetrain.speed
        grip = math.exp(-12 * dt)
        rolling = max(-1.0, min(now / (self.top_speed * 0.25), 1.0))
        turning = self.command.steering * self.turn_rate * rolling
        if abs(now) + sideways.length + abs(body.angular_velocity) > 1e-3 or self.drivetrain.speed:
            body.velocity = forward * now + sideways * grip
            body.angular_velocity = turning + (body.angular_velocity - turning) * grip
