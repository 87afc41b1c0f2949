"""A convex shape in the world, as plain numbers that Python reads quickly.

An *axis* is 0 for x, or 1 for y. The *near* side of a shape has the lesser values along it.
"""

import math
from bisect import bisect_right

import pymunk

from ..space import corners_of, world_points

_Side = tuple[list[float], list[float], float]
"""A side has its corners' places across an axis in order, their places along it, and the place
across it at which the side sticks out farthest."""
_MOST_CORNERS = 1024


class Obstacle:
    """A shape that may stop a Rect. `Surroundings` fills in what is known of its body."""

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
        # With this many corners, a round side is within a quarter of a pixel.
        radius_in_pixels = getattr(shape, "radius", 0) / pixel
        corner_count = 4 * math.ceil(max(math.sqrt(radius_in_pixels) * 1.2, 4))
        arc = math.tau / min(corner_count, _MOST_CORNERS)
        local_corners = corners_of(shape, arc).view(float).reshape(-1, 2)
        self._corners: list[list[float]] = world_points(body, local_corners).tolist()
        xs, ys = zip(*self._corners, strict=True)
        x_span = min(xs), max(xs)
        y_span = min(ys), max(ys)
        self.spans = x_span + y_span, y_span + x_span
        """For each axis, this has the least and the greatest along it, and then across it."""
        self.is_box = len(xs) == 4 and len(set(xs)) == len(set(ys)) == 2
        self._sides: list[_Side | None] = [None] * 4
        self.entity: int | None = None
        self.categories = 0
        self.is_loose = False
        self.is_one_way = False
        self.rubble_area = math.inf
        """This is the area of its body if that is loose rubble, which a larger Rect may push."""

    def edge(self, axis: int, is_far: bool, low: float, high: float) -> float:
        """Returns how far one side sticks out along an axis, between `low` and `high` across it."""
        across, along, peak = self._sides[2 * axis + is_far] or self._make_side(axis, is_far)
        place = low if peak < low else high if peak > high else peak
        # Interpolate between the two corners around that place.
        at = min(bisect_right(across, place), len(across) - 1) or 1
        start = across[at - 1]
        width = across[at] - start or 1
        return along[at - 1] + (along[at] - along[at - 1]) * (place - start) / width

    def _make_side(self, axis: int, is_far: bool) -> _Side:
        """Finds and keeps one side, as half of the convex hull of the corners."""
        sign = -1 if is_far else 1
        corners = sorted((corner[1 - axis], corner[axis] * sign) for corner in self._corners)
        hull: list[tuple[float, float]] = []
        for across, along in corners:
            if hull and across - hull[-1][0] < 1e-9:  # of two in line, the outer one counts
                across, last_along = hull.pop()
                along = min(along, last_along)
            while len(hull) > 1 and _is_middle_inside(*hull[-2], *hull[-1], across, along):
                hull.pop()
            hull.append((across, along))
        if len(hull) == 1:
            hull *= 2  # since `edge` needs two corners
        peak, _ = min(hull, key=lambda corner: corner[1])
        side = [across for across, _ in hull], [along * sign for _, along in hull], peak
        self._sides[2 * axis + is_far] = side
        return side


def _is_middle_inside(x0: float, y0: float, x1: float, y1: float, x2: float, y2: float) -> bool:
    """Returns whether the second of three points has no less y than the line of the others."""
    return (x1 - x0) * (y2 - y0) <= (y1 - y0) * (x2 - x0)
