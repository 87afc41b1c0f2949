"""Any pymunk shape as a convex polygon."""

import cmath
import math

import numpy as np
import pymunk

from .batches import Points

_ARC = math.pi / 8


def corners_of(shape: pymunk.Shape, arc: float = _ARC) -> Points:
    """In its body's frame, from +x toward +y. They lie on its outline, where that is round,
    at most `arc` radians apart."""
    radius, points = getattr(shape, "radius", 0.0), [complex(*own) for own in core_of(shape)]
    if len(points) > 1 and not radius:
        return np.array(points)
    if len(points) == 1:
        return np.asarray(
            points[0] + max(radius, 1e-9) * np.exp(1j * arc * np.arange(round(math.tau / arc)))
        )
    corners = []
    for before, point, after in zip(np.roll(points, 1), points, np.roll(points, -1), strict=True):
        start = cmath.phase(point - before) - math.pi / 2
        sweep = (cmath.phase(after - point) - math.pi / 2 - start) % math.tau
        steps = max(math.ceil(sweep / arc - 1e-6), 1)
        corners += [point + cmath.rect(radius, start + sweep * n / steps) for n in range(steps + 1)]
    return np.array(corners)


def core_of(shape: pymunk.Shape) -> list[pymunk.Vec2d]:
    """Gives the corners that a shape has before its radius rounds it."""
    if isinstance(shape, pymunk.Poly):
        return shape.get_vertices()
    if isinstance(shape, pymunk.Segment):
        return list(dict.fromkeys((shape.a, shape.b)))
    assert isinstance(shape, pymunk.Circle)
    return [shape.offset]
