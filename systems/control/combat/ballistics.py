"""Where to point a gun."""

import math

from ....psr import Vec2


def launch_angle(offset: Vec2, speed: float, gravity: Vec2, high: bool = False) -> float | None:
    """The direction in degrees that reaches `offset` at `speed`, or None if none does."""
    # The flight time t solves |offset - gravity t² / 2| = speed t, a quadratic in t².
    a, b, c = gravity.dot(gravity) / 4, speed * speed + offset.dot(gravity), offset.dot(offset)
    discriminant = b * b - 4 * a * c
    if discriminant < 0 or b <= 0:
        return None
    root = b + math.sqrt(discriminant)
    time_squared = root / (2 * a) if high and a else 2 * c / root
    return (offset - gravity * (time_squared / 2)).angle
