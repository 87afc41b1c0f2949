"""Controllers that take a drive somewhere. They keep what they know in its repository."""

import math
from dataclasses import dataclass
from typing import Literal

from ....ecs import Canvas, Controller, Transform
from ....psr import REQUIRED, EntityRef, Vec2, fixed_fields, output_port, param, uses
from .drive import DriveCommand, Drivetrain


@dataclass(kw_only=True)
class _Navigator(Controller):
    speed: float = param(1.0, "A share of the drive's top speed.", above=0, max=1)
    tolerance: float = param(15.0, "How near is there.", unit="px", above=0)
    command: DriveCommand = output_port(DriveCommand())
    arrived: bool = output_port(False)
    drivetrain: Drivetrain = uses("drivetrain")

    def _approach(self, goal: Vec2, stop: bool) -> bool:
        """Writes the command. True once it is there."""
        state, own = self.drivetrain, self.component(Transform)
        state.destination = goal
        ahead = own.to_local(goal)
        gap = ahead.length if state.steers else abs(goal.x - own.world_position.x)
        if gap <= self.tolerance:
            self.command = DriveCommand(brake=stop)
            return True
        can_stop = math.sqrt(state.acceleration * gap) / state.top_speed if stop else 1.0
        throttle = min(self.speed, can_stop)
        if state.steers:
            # Slower the more it is off course, or it would circle a point inside its turn.
            throttle = min(throttle, max(0.1, 1 - abs(ahead.angle) / 60))
            self.command = DriveCommand(throttle, max(-1.0, min(ahead.angle / 25, 1.0)))
        else:
            self.command = DriveCommand(math.copysign(throttle, goal.x - own.world_position.x))
        return False

    def debug_draw(self, canvas: Canvas) -> None:
        if self.active and (goal := self.drivetrain.destination) is not None:
            canvas.line(self.component(Transform).world_position, goal)
            canvas.circle(goal, self.tolerance)


@fixed_fields
@dataclass
class MoveTo(_Navigator):
    """Drives to an entity or a point, and stops there. It is active while it has one."""

    target: EntityRef = param(None, requires=Transform)
    position: Vec2 | None = param(None, "Used while there is no target.", unit="px")

    def update(self, dt: float) -> None:
        target = self.app.try_component(self.target, Transform)
        goal = target.world_position if target else self.position
        self.active = goal is not None
        self.arrived = goal is not None and self._approach(goal, stop=True)


@fixed_fields
@dataclass
class MoveAlongRoute(_Navigator):
    """Drives through points in turn."""

    points: tuple[Vec2, ...] = param(REQUIRED, "In the world.", unit="px")
    then: Literal["stop", "loop", "return"] = param("stop", "What it does after the last.")
    wait: float = param(0.0, "At each point.", unit="s", min=0)

    def __post_init__(self) -> None:
        if not self.points:
            raise ValueError("points must have at least one [x, y]")

    def update(self, dt: float) -> None:
        state, route = self.drivetrain, self.points
        if self.then == "return":
            route += route[-2:0:-1]
        last = self.then == "stop" and state.waypoint >= len(route) - 1
        goal = route[-1] if last else route[state.waypoint % len(route)]
        there = self._approach(goal, stop=last or self.wait > 0)
        self.arrived = there and last
        if there and not last:
            state.waited += dt
            if state.waited >= self.wait:
                state.waypoint, state.waited = state.waypoint + 1, 0.0
