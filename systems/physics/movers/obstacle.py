"""A convex shape in the world, as plain numbers that Python reads quickly."""

import math
from bisect import bisect_right

import pymunk

from ..space import corners_of, world_points

_Side = tuple[list[float], list[float], float]
"""Its corners across an axis, in order, and along it; and where it reaches farthest."""


class Obstacle:
    __slots__ = (
        "_corners",
        "_sides",
        "categories",
        "entity",
        "is_box",
        "is_loose",
        "is_one_way",
        "rubble_area",
        "spans",
    )

    def __init__(self, shape: pymunk.Shape, body: pymunk.Body, pixel: float) -> None:
        # So fine that a round side is within a quarter of a pixel.
        steps = 4 * math.ceil(max(math.sqrt(getattr(shape, "radius", 0) / pixel) * 1.2, 4))
        local = corners_of(shape, math.tau / min(steps, 1024)).view(float).reshape(-1, 2)
        self._corners: list[list[float]] = world_points(body, local).tolist()
        xs, ys = zip(*self._corners, strict=True)
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        self.spans = (left, right, top, bottom), (top, bottom, left, right)
        """For each axis: its least and greatest along it, and then across it."""
        self.is_box = len(xs) == 4 and len({*xs}) == len({*ys}) == 2
        self._sides: list[_Side | None] = [None] * 4
        self.entity: int | None = None
        self.categories, self.is_loose, self.rubble_area = 0, False, math.inf
        self.is_one_way = False

    def edge(self, axis: int, is_far: bool, low: float, high: float) -> float:
        """Its least, or its greatest, along an axis, between `low` and `high` across it."""
        across, along, peak = self._sides[2 * axis + is_far] or self._side(axis, is_far)
        place = low if peak < low else high if peak > high else peak
        at = min(bisect_right(across, place), len(across) - 1) or 1
        start = across[at - 1]
        return along[at - 1] + (along[at] - along[at - 1]) * (place - start) / (
            across[at] - start or 1
        )

    def _side(self, axis: int, is_far: bool) -> _Side:
        sign = -1 if is_far else 1
        hull: list[tuple[float, float]] = []
        for t, v in sorted((own[1 - axis], own[axis] * sign) for own in self._corners):
            if hull and t - hull[-1][0] < 1e-9:
                t, v = hull[-1][0], min(v, hull.pop()[1])
            while len(hull) > 1 and _is_inside(*hull[-2], *hull[-1], t, v):
                hull.pop()
            hull.append((t, v))
        hull *= 1 + (len(hull) == 1)
        peak = min(hull, key=lambda own: own[1])[0]
        side = self._sides[2 * axis + is_far] = (
            [t for t, _ in hull],
            [v * sign for _, v in hull],
            peak,
        )
        return side


def _is_inside(t0: float, v0: float, t1: float, v1: float, t2: float, v2: float) -> bool:
    return (t1 - t0) * (v2 - v0) <= (v1 - v0) * (t2 - t0)
