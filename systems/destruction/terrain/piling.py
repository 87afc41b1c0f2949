"""Where loose soil comes to lie: it runs downhill, column by column, and piles at its angle."""

import math
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

import pymunk
import shapely

from ....psr import Vec2
from ...geometry import Geometry, mended, union_all
from ...physics import Physics

_DEEPEST = 500
"""Columns' widths. Where there is no floor within this, soil stays at the edge."""
_HIGHEST = 100
_MOST_STEPS = 20_000


@dataclass(eq=False)
class _Gap:
    """An open stretch of one column. Depths grow the way that gravity pulls."""

    column: int
    ceiling: float
    floor: float
    is_on_ground: bool
    """Or else on a body that can move."""
    top: float
    """Of the soil in it."""


class Pile:
    """`ignored` are the bodies that soil runs through."""

    def __init__(
        self, physics: Physics, down: Vec2, width: float, ignored: Container[pymunk.Body | None]
    ) -> None:
        self._physics, self._ignored, self._width = physics, ignored, width
        self._down, self._across = down, down.rotated(-90)
        self._gaps: dict[int, list[_Gap]] = defaultdict(list)
        self._walls: set[tuple[int, int]] = set()
        self._bottomless: set[int] = set()

    def pour(self, point: Vec2, area: float, repose: float) -> bool:
        """From a point. False if there is nowhere for it to go."""
        if (source := self._ground_under(point)) is None:
            return False
        step, left = math.tan(math.radians(repose)) * self._width, area / self._width
        path = [source]
        for _ in range(_MOST_STEPS):
            if left <= 0 or not path:
                break
            gap = path[-1]
            beside = [own for side in (-1, 1) if (own := self._open(gap.column + side, gap.top))]
            lowest = max(beside, key=lambda own: own.top, default=gap)
            rise = step - (lowest.top - gap.top)
            if rise < step / 50:
                path.append(lowest)
                continue
            rise = min(rise, left, gap.top - gap.ceiling)
            gap.top, left = gap.top - rise, left - rise
            if len(path) > 1 or gap.top <= gap.ceiling:
                path.pop()
        return True

    def _ground_under(self, point: Vec2) -> _Gap | None:
        """Soil runs off a crate or a hero, and rises out of the ground that has covered it."""
        middle, depth = math.floor(point.dot(self._across) / self._width), point.dot(self._down)
        for above in range(0, 40, 2):
            for offset in sorted(range(-60, 61), key=abs):
                gap = self._open(middle + offset, depth - above * self._width)
                if gap is not None and gap.is_on_ground:
                    return gap
                if gap is None and not offset:
                    break
        return None

    def _open(self, column: int, depth: float) -> _Gap | None:
        """The gap that has room just above a depth, if any."""
        depth -= self._width / 20
        gap = next((own for own in self._gaps[column] if own.ceiling <= depth <= own.floor), None)
        if gap is None and (key := (column, round(depth / self._width * 2))) not in self._walls:
            if (gap := self._measure(column, depth)) is None:
                self._walls.add(key)
            else:
                self._gaps[column].append(gap)
        return gap if gap is not None and gap.top > gap.ceiling else None

    def _measure(self, column: int, depth: float) -> _Gap | None:
        start = self._across * ((column + 0.5) * self._width) + self._down * depth
        below = self._first_solid(start, 12) or self._first_solid(start, _DEEPEST)
        if below is None:
            self._bottomless.add(column)
        if below is None or not below[0]:
            return None
        above = self._first_solid(start, -_HIGHEST)
        ceiling = depth - (_HIGHEST * self._width if above is None else above[0])
        return _Gap(column, ceiling, depth + below[0], below[1], depth + below[0])

    def _first_solid(self, start: Vec2, widths: int) -> tuple[float, bool] | None:
        """How far it is, and whether it is fixed."""
        reach = widths * self._width
        hits = self._physics.core.solid_hits_along(start, start + self._down * reach)
        found = (
            (share * abs(reach), body.body_type == pymunk.Body.STATIC)
            for body, share in hits
            if body not in self._ignored
        )
        return min(found, default=None)

    def outline(self) -> Geometry:
        """Of all that has been poured. It reaches a little into what it lies on and against."""
        width, rings = self._width, []
        heaps = [gap for gaps in self._gaps.values() for gap in gaps if gap.top < gap.floor]
        for gap in heaps:
            middle, bottom = (gap.column + 0.5) * width, gap.floor + 1.5 * width
            (left, left_top), (right, right_top) = (self._edge(gap, side) for side in (-1, 1))
            top = gap.top - width / 2 * (gap.top <= gap.ceiling)
            ring = (
                (left, left_top),
                (middle, top),
                (right, right_top),
                (right, bottom),
                (left, bottom),
            )
            rings.append([self._across * x + self._down * y for x, y in ring])
        whole = union_all(shapely.polygons(rings)) if rings else shapely.Polygon()
        return mended(whole.simplify(width / 16))  # a simplified heap can swallow a small one

    def _edge(self, gap: _Gap, side: int) -> tuple[float, float]:
        """Where its soil meets the next column's, or the wall there."""
        beside, width = self._open(gap.column + side, gap.top), self._width
        if beside is None:
            into_wall = 0.2 if gap.column + side in self._bottomless else 1
            return (gap.column + 0.5 + side * into_wall) * width, gap.top
        between = min(max((beside.top - gap.top) / 2, -width), width)
        return (gap.column + (side > 0)) * width, gap.top + between
