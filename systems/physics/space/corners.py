"""Turns any pymunk shape into a convex polygon."""

import cmath
import math

import numpy as np
import pymunk
from numpy.typing import NDArray

Points = NDArray[np.complex128]
"""Each point's x and y are one complex number, which numpy turns and adds in one call."""

_ARC = math.pi / 8


def corners_of(shape: pymunk.Shape, arc: float = _ARC) -> Points:
    """Returns a shape's corners in its body's frame, going from +x toward +y.

    Where the outline is round, they lie on it at most `arc` radians apart.
    """
    radius = getattr(shape, "radius", 0.0)
    points = [complex(*corner) for corner in core_of(shape)]
    if len(points) == 1:
        directions = np.exp(1j * arc * np.arange(round(math.tau / arc)))
        return np.asarray(points[0] + max(radius, 1e-9) * directions)
    if not radius:
        return np.array(points)
    # Around each corner goes an arc, from the normal of one side to that of the next.
    corners = []
    for before, point, after in zip(np.roll(points, 1), points, np.roll(points, -1), strict=True):
        start = cmath.phase(point - before) - math.pi / 2
        sweep = (cmath.phase(after - point) - math.pi / 2 - start) % math.tau
        steps = max(math.ceil(sweep / arc - 1e-6), 1)
        corners += [point + cmath.rect(radius, start + sweep * n / steps) for n in range(steps + 1)]
    return np.array(corners)


def core_of(shape: pymunk.Shape) -> list[pymunk.Vec2d]:
    """Returns the corners that a shape has before its radius rounds it."""
    if isinstance(shape, pymunk.Poly):
        return shape.get_vertices()
    if isinstance(shape, pymunk.Segment):
        return list(dict.fromkeys((shape.a, shape.b)))
    assert isinstance(shape, pymunk.Circle)
    return [shape.offset]
