"""One-way platforms. pymunk can let one pair of shapes pass only from a handler."""

from collections.abc import Callable
from typing import Any

import pymunk

ONE_WAY = 0x5AD0_01CE
"""Their collision type. No host has it, so our handler takes the place of none."""
_LEVEL = 0.5
"""The cosine of the steepest top."""
_LIP = 3.0
"""Pixels. What has not come farther than this below the top is lifted onto it."""


def watch_one_way(space: pymunk.Space, up: Callable[[], tuple[float, float]]) -> None:
    """`up` is one pixel long."""

    def decide(arbiter: pymunk.Arbiter, _: Any, __: Any) -> None:
        (platform, other), normal, way = arbiter.bodies, arbiter.normal, pymunk.Vec2d(*up())
        pixel, points = way.length, arbiter.contact_point_set.points
        if not points or normal.dot(way) < _LEVEL * pixel:
            arbiter.process_collision = False
        elif not any(arbiter.total_impulse):  # or it was standing there in the last step
            at = points[0].point_a
            closing = platform.velocity_at_world_point(at) - other.velocity_at_world_point(at)
            fall = closing.dot(normal) * space.current_time_step
            depth = -min(point.distance for point in points)
            if fall < -pixel / 10 or depth > max(fall, 0) + _LIP * pixel:
                arbiter.process_collision = False

    space.on_collision(ONE_WAY, None, pre_solve=decide)
