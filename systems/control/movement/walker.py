"""The `walker` part: a character that runs and jumps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....ecs import LARGEST, Actuator
from ....psr import Vec2, creates, fixed_fields, input_port, output_port, param
from ...physics import Body, Physics, Stance

_FORGIVENESS = 0.1
"""Seconds for which a jump still counts: after leaving the ground, or before reaching it."""
_WAIST = 0.5
"""Its waist is this far below its middle, in sizes. A size is a third of a usual hero's height."""
_KNEE = 1.2
"""Its knees are this far below its middle, in sizes."""
_TREADING_DEPTH = 1.0
"""It swims up until the water comes this many sizes above its waist."""
_SURFACING_SECONDS = 0.12
"""Near that depth it swims no faster than would bring it there in this time."""
_LEAP_SECONDS = 0.4
"""It does not swim for this long after a leap, which the water would otherwise brake."""
_LEAPING_DEPTH = 2.5
"""It can leap out of water that comes no more than this many sizes above its waist."""


@fixed_fields
@dataclass
class Footing:
    """Holds what a walker stands on, and the timers by which it decides whether it may jump."""

    airborne: float = param(
        1.0, "The walker has been off the ground for this long.", unit="s", min=0
    )
    since_jump: float = param(1.0, "The walker last jumped this long ago.", unit="s", min=0)
    since_press: float = param(1.0, "`jump` last came on this long ago.", unit="s", min=0)
    was_pressed: bool = param(False, "It records whether `jump` was on in the last tick.")
    was_dropping: bool = param(False, "It records whether `drop` was on in the last tick.")
    stride: float = param(0.0, "The walker owes this much of its speed to its legs.", unit="px/s")
    stance: Stance = param(Stance(), "This says what the walker stands on.")


@fixed_fields
@dataclass
class Walker(Actuator):
    """Makes its body run and jump. A `capsule` suits it best.

    While the part runs, the body stays upright, and has no friction or bounce.
    """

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
    footing: Footing = creates("footing", "This repository holds its ground and its timers.")
    motion: Literal["idle", "run", "jump", "fall"] = output_port(
        "idle", "It says what the walker is doing, so that an animation can follow it."
    )
    faces_left: bool = output_port(
        False, "It is true if the walker was last told to move toward -x."
    )

    step_height: float | None = param(
        None,
        "The walker walks up and down steps of this height. By default that is a fifth of its own.",
        unit="px",
        min=0,
        max=1e4,
    )
    drop: bool = input_port(
        False, "The walker drops through a one-way platform when this comes on."
    )
    swim_share: float = param(
        0.6,
        "In water the walker has this share of its speed. `jump` swims up, and `drop` swims down.",
        min=0,
        max=100,
    )
    swimming: bool = output_port(False, "It is true while the walker is in water to its waist.")

    def can_create(self, components: Iterable[type]) -> str | None:
        """Returns a complaint if the entity has no body, or else None."""
        return None if Body in components else "a walker needs an entity with a body"

    def update(self, dt: float) -> None:
        """Runs, jumps and drops, by changing the body's velocity relative to the ground."""
        body = self.component(Body)
        footing = self.footing
        stance = footing.stance
        physics = self.app.service(Physics)
        core = physics.core
        gravity = core.gravity_on(self.entity)
        character = core.walk(self.entity, stance, gravity, self.max_slope, self.step_height)
        up = Vec2(character.up.real, character.up.imag)
        waist_depth, knee_depth = self._depths(up) if core.influences.active else (0.0, 0.0)
        self.swimming = waist_depth > 0

        self._update_footing(character.is_standing(), dt)
        if self.drop and not footing.was_dropping and self.grounded and character.drop():
            self.grounded = False
            footing.airborne = 1.0  # long ago, so that it cannot jump off the air
        footing.was_dropping = self.drop

        along = (stance.normal if self.grounded else up).rotated(90)
        forward = Vec2(1, 0).rotated(stance.angle) if core.influences.has_gravity else Vec2(1, 0)
        along *= math.copysign(1, along.dot(forward))  # along the ground, toward its own +x
        velocity = body.velocity - stance.ground_velocity
        if self.grounded:
            velocity += along * self._gain_on_the_ground(velocity.dot(along), dt)
        else:
            velocity += along * self._gain_in_the_air(velocity.dot(along), along, up, dt)

        lift = 0.0
        if self.swimming:
            velocity += up * self._gain_by_swimming(velocity.dot(up), waist_depth, dt)
        if footing.since_press <= _FORGIVENESS and self._may_spring(waist_depth, knee_depth):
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
        velocity += stance.ground_velocity
        if (velocity - body.velocity).length > 1e-9:  # a needless write would keep it awake
            body.velocity = velocity

    def _size(self) -> float:
        return math.sqrt(self.app.service(Physics).collider(self.entity).gyration)

    def _depths(self, up: Vec2) -> list[float]:
        """Returns how far under water its waist and its knees are."""
        physics = self.app.service(Physics)
        middle = complex(*physics.middle(self.entity))
        points = middle - complex(*up) * self._size() * np.array([_WAIST, _KNEE])
        return list(physics.depths_at(points).tolist())

    def _may_spring(self, waist_depth: float, knee_depth: float) -> bool:
        """Returns whether it may jump off the ground, or leap from the surface of the water."""
        if self.swimming:
            return waist_depth < _LEAPING_DEPTH * self._size()
        return knee_depth > 0 or self._can_jump()

    def _gain_by_swimming(self, rise: float, depth: float, dt: float) -> float:
        """Returns what to add to its upward speed. With neither key, it floats or sinks."""
        way = self.jump - self.drop
        most = self.acceleration * dt
        if way > 0 and self.footing.since_jump > _LEAP_SECONDS:
            to_go = max(depth - _TREADING_DEPTH * self._size(), 0.0)
            return _limited(min(to_go / _SURFACING_SECONDS, self._top_speed()) - rise, most)
        return -min(max(self._top_speed() + rise, 0.0), most) if way < 0 else 0.0

    def _top_speed(self) -> float:
        return self.speed * (self.swim_share if self.swimming else 1.0)

    def _gain_on_the_ground(self, speed: float, dt: float) -> float:
        """Returns what to add to its speed along the ground."""
        gain = _limited(self.move * self._top_speed() - speed, self.acceleration * dt)
        self.footing.stride = _limited(speed + gain, self.speed)
        return gain

    def _gain_in_the_air(self, speed: float, along: Vec2, up: Vec2, dt: float) -> float:
        """Returns what to add to its level speed. It brakes only what its own legs gave it."""
        footing = self.footing
        footing.stride = max(min(speed, 0.0), min(footing.stride, max(speed, 0.0)))
        goal = self.move * self._top_speed()
        gain = goal - speed
        if gain * goal <= 0:  # It is not steered, or is faster than it is steered already.
            is_beyond_goal = abs(footing.stride) > abs(goal)
            gain = goal - footing.stride if is_beyond_goal else 0.0
        gain = _limited(gain, self.acceleration * self.air_control * dt)
        # It must not push itself up what is too steep to stand on.
        if gain and any(
            normal.dot(along) * gain < 0 and normal.dot(up) > 0.05
            for normal, _ in self.app.service(Physics).touching(self.entity)
        ):
            return 0.0
        footing.stride += gain
        return gain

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
        elif self.swimming:  # It bobs, and its picture must not change with each wave.
            self.motion = "jump" if self.jump else "fall"
        else:
            self.motion = "jump" if is_rising else "fall"


def _limited(amount: float, most: float) -> float:
    return max(-most, min(amount, most))
