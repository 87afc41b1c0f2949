"""A character that runs and jumps."""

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
    """A walker's state."""

    airborne: float = param(1.0, "Since it last stood.", unit="s", min=0)
    since_jump: float = param(1.0, unit="s", min=0)
    since_press: float = param(1.0, "Since `jump` last came on.", unit="s", min=0)
    was_pressed: bool = param(False)


@fixed_fields
@dataclass
class Walker(Actuator):
    """Keeps its body upright and without friction, and moves it. A `capsule` suits it best."""

    speed: float = param(220.0, unit="px/s", min=0, max=LARGEST)
    acceleration: float = param(2200.0, unit="px/s²", above=0, max=LARGEST)
    air_control: float = param(0.5, "A share of that, off the ground.", min=0, max=1)
    jump_height: float = param(80.0, unit="px", min=0, max=LARGEST)
    max_slope: float = param(50.0, "It slides down what is steeper.", unit="°", min=0, max=89)
    move: float = input_port(0.0, "Toward +x.", min=-1, max=1)
    jump: bool = input_port(False, "It jumps when this comes on.")
    grounded: bool = output_port(False)
    footing: Footing = creates("footing")
    motion: Literal["idle", "run", "jump", "fall"] = output_port("idle", "For an animation.")
    faces_left: bool = output_port(False, "Whether `move` was last below 0.")

    def can_create(self, components: Iterable[type]) -> str | None:
        return None if Body in components else "a walker needs an entity with a body"

    def seed(self) -> None:
        body = self.component(Body)
        body.fixed_rotation, body.friction, body.elasticity = True, 0.0, 0.0

    def update(self, dt: float) -> None:
        body, state, gravity = self.component(Body), self.footing, Vec2(*self.app.settings.gravity)
        up = -gravity.normalized() if any(gravity) else Vec2(0, -1)
        contacts = self.app.service(Physics).touching(self.entity)
        normal, carried = max(contacts, key=lambda each: each[0].dot(up), default=(-up, Vec2()))
        state.since_jump += dt
        state.since_press = 0.0 if self.jump and not state.was_pressed else state.since_press + dt
        state.was_pressed = self.jump
        level_enough = normal.dot(up) >= math.cos(math.radians(self.max_slope))
        self.grounded = level_enough and state.since_jump > _FORGIVENESS
        state.airborne = 0.0 if self.grounded else state.airborne + dt
        if not self.grounded:
            normal, carried = up, Vec2()
        along = normal.rotated(90)
        along *= math.copysign(1, along.x)
        velocity = body.velocity - carried
        grip = self.acceleration * dt * (1 if self.grounded else self.air_control)
        change = max(-grip, min(self.move * self.speed - velocity.dot(along), grip))
        # In the air it must not push itself up what is too steep to stand on.
        if not self.grounded and any(
            each.dot(along) * change < 0 < each.dot(up) for each, _ in contacts
        ):
            change = 0.0
        velocity += along * change
        if max(state.since_press, state.airborne) <= _FORGIVENESS < state.since_jump:
            lift = math.sqrt(2 * gravity.length * self.jump_height) - gravity.length * dt / 2
            velocity += up * (lift - velocity.dot(up))
            state.since_jump, state.since_press = 0.0, 1.0
        elif self.grounded and abs(slide := gravity.dot(along)) > 1e-6:
            body.apply_force(along * (-slide * (body.mass or 0)))  # or it would slip on a slope
        self.faces_left = self.move < 0 if self.move else self.faces_left
        if state.airborne <= _FORGIVENESS < state.since_jump:
            self.motion = "run" if self.move else "idle"
        else:
            self.motion = "jump" if velocity.dot(up) > 0 else "fall"
        if (velocity + carried - body.velocity).length > 1e-9:  # so that it can sleep
            body.velocity = velocity + carried
