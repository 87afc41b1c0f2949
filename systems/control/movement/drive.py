"""The `drive` part, which moves a vehicle on wheels or one seen from above."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat

from ....ecs import LARGEST, Actuator, Transform
from ....psr import EntityRef, Vec2, creates, fixed_fields, input_port, param
from ...physics import Body, Joint, Physics

_ROLLING = 0.02
"""The share of its force with which a drive slows down when it is left alone."""
_SHIFT_UP_AT = 0.9
"""A drive changes up at this share of its gear's top speed."""
_SHIFT_DOWN_AT = 0.6
"""A drive changes down at this share of the lower gear's top speed."""
_FASTEST_SPIN = 1e6
"""The limit of a wheel's motor, in degrees a second."""
_GRIP_RATE = 12
"""How quickly a car seen from above stops sliding sideways, per second."""
_FULL_STEERING_AT = 0.25
"""A car seen from above turns at its full rate from this share of its top speed."""


@dataclass
class DriveCommand:
    """Holds all that a driver tells a drive, so that it can go through one port."""

    throttle: float = param(
        0.0,
        "The drive aims for this share of its top speed. A negative value is reverse.",
        min=-1,
        max=1,
    )
    steering: float = param(
        0.0, "A positive value turns the vehicle, or leans it, from +x toward +y.", min=-1, max=1
    )
    brake: bool = param(False, "The drive brakes while this is true.")


@fixed_fields
@dataclass
class Drivetrain:
    """Holds what a drive shares with the controllers that drive it."""

    gear: int = param(1, "The drive is in this gear, counted from 1.", min=1)
    shifting: float = param(0.0, "The new gear starts to pull after this long.", unit="s", min=0)
    speed: float = param(0.0, "The vehicle moves at this speed along its own +x.", unit="px/s")
    distance: float = param(0.0, "The vehicle has driven this far.", unit="px", min=0)
    top_speed: float = param(
        300.0,
        "This is a copy of the drive's `top_speed`, for controllers to read.",
        unit="px/s",
        above=0,
    )
    acceleration: float = param(
        300.0,
        "This is a copy of the drive's `acceleration`, for controllers to read.",
        unit="px/s²",
        above=0,
    )
    steers: bool = param(False, "It is true for a vehicle seen from above, which has no wheels.")
    destination: Vec2 | None = param(
        None, "A controller is taking the vehicle to this point.", unit="px"
    )
    waypoint: int = param(0, "The vehicle has left this many points of its route behind.", min=0)
    waited: float = param(
        0.0, "The vehicle has waited this long at the present point of its route.", unit="s", min=0
    )


@fixed_fields
@dataclass
class Drive(Actuator):
    """Turns the motors of wheels on their joints. With no wheels it is a car seen from above."""

    wheels: list[EntityRef] = param(
        [],
        "The drive turns the joints of these entities. By default it turns those of its entity's "
        "children.",
        requires=Joint,
    )
    top_speed: float = param(
        300.0, "The vehicle reaches this speed at full throttle.", unit="px/s", above=0, max=1e5
    )
    acceleration: float = param(
        300.0,
        "The vehicle gains speed at this rate in top gear. Lower gears pull harder.",
        unit="px/s²",
        above=0,
        max=LARGEST,
    )
    gears: tuple[float, ...] = param(
        (0.4, 0.7, 1.0),
        "Each gear reaches this share of the top speed. The lowest comes first.",
        min=0.01,
        max=1,
    )
    shift_time: float = param(
        0.1, "The drive does not pull for this long at each change of gear.", unit="s", min=0
    )
    turn_rate: float = param(
        150.0, "The vehicle turns at this rate at full steering.", unit="°/s", min=0, max=1e4
    )
    parks: bool = param(False, "If this is true, the drive brakes while there is no throttle.")
    command: DriveCommand = input_port(
        DriveCommand(), "The drive follows this throttle, steering and brake."
    )
    gear: int = input_port(
        0, "The drive stays in this gear. With 0 it changes gear by itself.", min=0
    )
    drivetrain: Drivetrain = creates(
        "drivetrain", "This repository holds the gear, the speed and the progress along a route."
    )

    def __post_init__(self) -> None:
        if not self.gears or list(self.gears) != sorted(self.gears):
            raise ValueError("gears are one or more shares of top speed, lowest first")

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no body, or else None."""
        return None if Body in components else "a drive needs an entity with a body"

    def seed(self) -> None:
        """Fills in the drivetrain, and decides whether the vehicle is seen from above."""
        self.drivetrain.steers = not self._joints()
        self.reinit("top_speed")

    def reinit(self, field: str) -> None:
        """Copies the top speed and the acceleration to the drivetrain."""
        self.drivetrain.top_speed = self.top_speed
        self.drivetrain.acceleration = self.acceleration

    def _joints(self) -> list[Joint]:
        wheels = self.wheels or self.app.children(self.entity)
        return list(filter(None, map(self.app.try_component, wheels, repeat(Joint))))

    def update(self, dt: float) -> None:
        """Changes gear if it should, and drives toward the speed that the command asks for."""
        drivetrain = self.drivetrain
        command = self.command
        body = self.component(Body)
        forward = Vec2(1, 0).rotated(self.component(Transform).world_angle)
        drivetrain.speed = body.velocity.dot(forward)
        drivetrain.distance += abs(drivetrain.speed) * dt
        gear_share = self._shift(dt)
        goal_speed = max(-gear_share, min(command.throttle, gear_share)) * self.top_speed
        acceleration = self.acceleration / gear_share
        if command.brake or (self.parks and not command.throttle):
            goal_speed = 0.0
            acceleration = self.acceleration / self.gears[0] * 2  # twice the pull of first gear
        elif not command.throttle or drivetrain.shifting:
            acceleration = self.acceleration * _ROLLING
        if drivetrain.steers:
            self._drive_from_above(body, forward, goal_speed, acceleration, dt)
        else:
            self._turn_wheels(body, goal_speed, acceleration, dt)

    def _shift(self, dt: float) -> float:
        """Chooses the gear for this tick, and returns its share of the top speed."""
        drivetrain = self.drivetrain
        gears = self.gears
        if drivetrain.shifting:
            drivetrain.shifting = max(drivetrain.shifting - dt, 0.0)
        gear = min(drivetrain.gear, len(gears))
        speed_share = abs(drivetrain.speed) / self.top_speed
        is_near_limit = gears[gear - 1] * _SHIFT_UP_AT < speed_share
        wants_more = gears[gear - 1] < abs(self.command.throttle)
        if self.gear:
            gear = min(self.gear, len(gears))
        elif gear < len(gears) and is_near_limit and wants_more:
            gear += 1
        elif gear > 1 and speed_share < gears[gear - 2] * _SHIFT_DOWN_AT:
            gear -= 1
        if gear != drivetrain.gear:
            drivetrain.gear = gear
            drivetrain.shifting = self.shift_time
        return gears[gear - 1]

    def _turn_wheels(self, body: Body, goal_speed: float, acceleration: float, dt: float) -> None:
        """Sets the motors of the wheels that it still has, and leans the body as it is steered."""
        app = self.app
        physics = app.service(Physics)
        rigids = physics.core.bodies.by_entity
        axles = []
        mass = body.mass or 0
        for joint in self._joints():
            wheel = joint.b if joint.a == self.entity else joint.a
            if wheel in rigids:
                axles.append((joint, rigids[wheel]))
                mass += rigids[wheel].component.mass or 0
        y_sign = -1 if physics.is_y_up(app.settings) else 1
        for joint, rigid in axles:
            radius = math.sqrt(rigid.collider.area / math.pi) or 1.0
            end_sign = 1 if joint.a == rigid.entity else -1  # a motor turns `a` against `b`
            spin = math.degrees(goal_speed / radius) * y_sign * end_sign
            spin = max(-_FASTEST_SPIN, min(spin, _FASTEST_SPIN))
            torque = acceleration * mass * radius / len(axles)
            # Writing to a joint wakes its bodies, so it is written only when it must change.
            if joint.motor_speed != spin:
                joint.motor_speed = spin
            if joint.motor_torque != torque:
                joint.motor_torque = torque
        if self.command.steering:
            body.angular_velocity += self.command.steering * self.turn_rate * 4 * dt

    def _drive_from_above(
        self, body: Body, forward: Vec2, goal_speed: float, acceleration: float, dt: float
    ) -> None:
        """Sets the velocities of a car seen from above, whose tyres resist sliding."""
        old_speed = self.drivetrain.speed
        speed = old_speed + max(-acceleration * dt, min(goal_speed - old_speed, acceleration * dt))
        sideways = body.velocity - forward * old_speed
        slide_kept = math.exp(-_GRIP_RATE * dt)
        steering_effect = max(-1.0, min(speed / (self.top_speed * _FULL_STEERING_AT), 1.0))
        turn_rate = self.command.steering * self.turn_rate * steering_effect
        is_moving = abs(speed) + sideways.length + abs(body.angular_velocity) > 1e-3
        if is_moving or old_speed:  # a car at rest is left alone, so that it can sleep
            body.velocity = forward * speed + sideways * slide_kept
            body.angular_velocity = turn_rate + (body.angular_velocity - turn_rate) * slide_kept
