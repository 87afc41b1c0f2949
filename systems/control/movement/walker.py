"""The `walker` part: a character that runs and jumps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ....ecs import LARGEST, Actuator
from ....psr import Vec2, creates, fixed_fields, input_port, output_port, param
from ...physics import Body, Physics

_FORGIVENESS = 0.1
"""Seconds for which a jump still counts: after leaving the ground, or before reaching it."""


@fixed_fields
@dataclass
class Footing:
    """Holds the timers by which a walker decides whether it may jump."""

    airborne: float = param(
        1.0, "The walker has been off the ground for this long.", unit="s", min=0
    )
    since_jump: float = param(1.0, "The walker last jumped this long ago.", unit="s", min=0)
    since_press: float = param(1.0, "`jump` last came on this long ago.", unit="s", min=0)
    was_pressed: bool = param(False, "It records whether `jump` was on in the last tick.")


@fixed_fields
@dataclass
class Walker(Actuator):
    """Makes its body run and jump, upright and without friction. A `capsule` suits it best."""

    speed: float = param(
        220.0,
        "The walker runs at this speed when `move` is 1 or -1.",
        unit="px/s",
        min=0,
        max=LARGEST,
    )
    acceleration: float = param(
        2200.0,
        "The walker gains and loses speed at this rate on the ground.",
        unit="px/s²",
        above=0,
        max=LARGEST,
    )
    air_control: float = param(
        0.5, "The walker has this share of its acceleration in the air.", min=0, max=1
    )
    jump_height: float = param(80.0, "A jump rises this high.", unit="px", min=0, max=LARGEST)
    max_slope: float = param(
        50.0, "The walker slides down slopes that are steeper than this.", unit="°", min=0, max=89
    )
    move: float = input_port(
        0.0,
        "The walker runs toward +x at this share of `speed`, or toward -x if it is negative.",
        min=-1,
        max=1,
    )
    jump: bool = input_port(False, "The walker jumps when this comes on.")
    grounded: bool = output_port(False, "It is true while the walker stands on something.")
    footing: Footing = creates("footing", "This repository holds the timers for jumping.")
    motion: Literal["idle", "run", "jump", "fall"] = output_port(
        "idle", "It says what the walker is doing, so that an animation can follow it."
    )
    faces_left: bool = output_port(
        False, "It is true if the walker was last told to move toward -x."
    )

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no body, or else None."""
        return None if Body in components else "a walker needs an entity with a body"

    def seed(self) -> None:
        """Stops the body from turning, rubbing and bouncing."""
        body = self.component(Body)
        body.fixed_rotation = True
        body.friction = 0.0
        body.elasticity = 0.0

    def update(self, dt: float) -> None:
        """Runs and jumps, by changing the body's velocity relative to the ground."""
        body = self.component(Body)
        footing = self.footing
        gravity = Vec2(*self.app.settings.gravity)
        up = -gravity.normalized() if any(gravity) else Vec2(0, -1)
        contacts = self.app.service(Physics).touching(self.entity)
        # The ground is the contact whose normal points most nearly up.
        ground_normal, ground_velocity = max(
            contacts, key=lambda contact: contact[0].dot(up), default=(-up, Vec2())
        )
        self._update_footing(ground_normal.dot(up) >= math.cos(math.radians(self.max_slope)), dt)
        if not self.grounded:
            ground_normal = up
            ground_velocity = Vec2()
        along = ground_normal.rotated(90)
        along *= math.copysign(1, along.x)  # along the ground, toward +x

        velocity = body.velocity - ground_velocity
        most_change = self.acceleration * dt * (1 if self.grounded else self.air_control)
        change = max(-most_change, min(self.move * self.speed - velocity.dot(along), most_change))
        # In the air it must not push itself up what is too steep to stand on.
        if not self.grounded and any(
            normal.dot(along) * change < 0 and normal.dot(up) > 0 for normal, _ in contacts
        ):
            change = 0.0
        velocity += along * change

        lift = 0.0
        if footing.since_press <= _FORGIVENESS and self._can_jump():
            lift = math.sqrt(2 * gravity.length * self.jump_height) - gravity.length * dt / 2
        if lift > 0:  # there is none without gravity, or without a `jump_height`
            velocity += up * (lift - velocity.dot(up))
            footing.since_jump = 0.0
            footing.since_press = 1.0  # long ago, so that one press makes one jump
        elif self.grounded:
            downhill_pull = gravity.dot(along)
            if abs(downhill_pull) > 1e-6:  # without friction, it would slip down the slope
                body.apply_force(along * (-downhill_pull * (body.mass or 0)))

        self._report_motion(is_rising=velocity.dot(up) > 0)
        velocity += ground_velocity
        if (velocity - body.velocity).length > 1e-9:  # a needless write would keep it awake
            body.velocity = velocity

    def _update_footing(self, touches_ground: bool, dt: float) -> None:
        """Advances the timers, and writes `grounded`."""
        footing = self.footing
        footing.since_jump += dt
        is_new_press = self.jump and not footing.was_pressed
        footing.since_press = 0.0 if is_new_press else footing.since_press + dt
        footing.was_pressed = self.jump
        self.grounded = touches_ground and footing.since_jump > _FORGIVENESS
        footing.airborne = 0.0 if self.grounded else footing.airborne + dt

    def _can_jump(self) -> bool:
        """Returns whether it stands, or stood a moment ago, and has not just jumped."""
        return self.footing.airborne <= _FORGIVENESS < self.footing.since_jump

    def _report_motion(self, is_rising: bool) -> None:
        if self.move:
            self.faces_left = self.move < 0
        if self._can_jump():
            self.motion = "run" if self.move else "idle"
        else:
            self.motion = "jump" if is_rising else "fall"
