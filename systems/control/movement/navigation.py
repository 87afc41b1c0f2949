"""Controllers that take a drive somewhere. They keep what they know in its repository."""

import math
from dataclasses import dataclass
from typing import Literal

from ....ecs import Canvas, Controller, Transform
from ....psr import REQUIRED, EntityRef, Vec2, fixed_fields, output_port, param, uses
from .drive import DriveCommand, Drivetrain

_FULL_LOCK_ANGLE = 25
"""A vehicle steers as hard as it can when it is this many degrees off course."""
_CRAWL_ANGLE = 60
"""A vehicle's throttle falls to its least as it gets this many degrees off course."""
_CRAWL_THROTTLE = 0.1


@dataclass(kw_only=True)
class _Navigator(Controller):
    """The base of the controllers that command a drive toward a point."""

    speed: float = param(1.0, "The vehicle drives at this share of its top speed.", above=0, max=1)
    tolerance: float = param(
        15.0, "The vehicle has reached a point when it is this near.", unit="px", above=0
    )
    command: DriveCommand = output_port(
        DriveCommand(), "This is the throttle, steering and brake for a drive's `command`."
    )
    arrived: bool = output_port(False, "It is true while the vehicle is at its final destination.")
    drivetrain: Drivetrain = uses(
        "drivetrain", "This is the repository of the drive that is commanded."
    )

    def _approach(self, goal: Vec2, stop: bool) -> bool:
        """Writes the command that leads to the goal, and returns whether the vehicle is there."""
        drivetrain = self.drivetrain
        transform = self.component(Transform)
        drivetrain.destination = goal
        # A vehicle on wheels can only go left or right.
        ahead = transform.to_local(goal) if drivetrain.steers else goal - transform.world_position
        gap = ahead.length if drivetrain.steers else abs(ahead.x)
        if gap <= self.tolerance:
            self.command = DriveCommand(brake=stop)
            return True
        throttle = self.speed
        if stop:  # no faster than it can brake from
            throttle = min(
                throttle, math.sqrt(drivetrain.acceleration * gap) / drivetrain.top_speed
            )
        if drivetrain.steers:
            # Slower the more it is off course, or it would circle a point inside its turn.
            throttle = min(throttle, max(_CRAWL_THROTTLE, 1 - abs(ahead.angle) / _CRAWL_ANGLE))
            steering = max(-1.0, min(ahead.angle / _FULL_LOCK_ANGLE, 1.0))
            self.command = DriveCommand(throttle, steering)
        else:
            self.command = DriveCommand(math.copysign(throttle, ahead.x))
        return False

    def debug_draw(self, canvas: Canvas) -> None:
        """Draws a line to the destination, and a ring for the tolerance."""
        goal = self.drivetrain.destination
        if self.active and goal is not None:
            canvas.line(self.component(Transform).world_position, goal)
            canvas.circle(goal, self.tolerance)


@fixed_fields
@dataclass
class MoveTo(_Navigator):
    """Drives to an entity or a point, and stops there. It is active while it has one."""

    target: EntityRef = param(None, "The vehicle drives to this entity.", requires=Transform)
    position: Vec2 | None = param(
        None, "The vehicle drives to this point while there is no `target`.", unit="px"
    )

    def update(self, dt: float) -> None:
        """Commands the drive toward the target or the position."""
        target = self.app.try_component(self.target, Transform)
        goal = target.world_position if target else self.position
        self.active = goal is not None
        self.arrived = False if goal is None else self._approach(goal, stop=True)


@fixed_fields
@dataclass
class MoveAlongRoute(_Navigator):
    """Drives through points in turn."""

    points: tuple[Vec2, ...] = param(
        REQUIRED, "The vehicle drives through these points in the world.", unit="px"
    )
    then: Literal["stop", "loop", "return"] = param(
        "stop",
        "After the last point it can `stop`, `loop` to the first, or `return` the way that it "
        "came.",
    )
    wait: float = param(0.0, "The vehicle waits this long at each point.", unit="s", min=0)

    def __post_init__(self) -> None:
        if not self.points:
            raise ValueError("points must have at least one [x, y]")

    def update(self, dt: float) -> None:
        """Commands the drive toward the present point, and moves on once it has waited there."""
        drivetrain = self.drivetrain
        route = self.points
        if self.then == "return":
            route += route[-2:0:-1]  # the way back, without either end
        is_last = self.then == "stop" and drivetrain.waypoint >= len(route) - 1
        goal = route[-1] if is_last else route[drivetrain.waypoint % len(route)]
        is_there = self._approach(goal, stop=is_last or self.wait > 0)
        self.arrived = is_there and is_last
        if is_there and not is_last:
            drivetrain.waited += dt
            if drivetrain.waited >= self.wait:
                drivetrain.waypoint += 1
                drivetrain.waited = 0.0
