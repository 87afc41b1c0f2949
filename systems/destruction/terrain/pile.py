"""Works out where loose soil comes to lie. It runs downhill by columns, and piles at its angle."""

import math
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import pymunk
import shapely

from ....psr import Vec2
from ...geometry import Geometry, mended, union_all
from ...physics import Physics

_NEAR = 12
"""A floor is first looked for within this many columns' widths, which is quicker."""
_DEEPEST = 500
"""Where there is no floor within this many widths, soil stays at the edge."""
_HIGHEST = 100
"""A ceiling is looked for within this many widths."""
_MOST_STEPS = 20_000


@dataclass(eq=False)
class _Gap:
    """An open stretch of one column. Depths grow the way that gravity pulls."""

    column: int
    ceiling: float
    floor: float
    is_on_ground: bool
    """It is false if the floor is a body that can move."""
    top: float
    """The soil in it reaches up to this depth."""


class _Solid(NamedTuple):
    """What a ray along a column meets first."""

    distance: float
    is_fixed: bool


class Pile:
    """The soil that has been poured in one round. It runs through the `ignored` bodies."""

    def __init__(
        self, physics: Physics, down: Vec2, width: float, ignored: Container[pymunk.Body | None]
    ) -> None:
        self._physics = physics
        self._ignored = ignored
        self._width = width
        self._down = down
        self._across = down.rotated(-90)
        self._gaps: dict[int, list[_Gap]] = defaultdict(list)
        self._walls: set[tuple[int, int]] = set()
        """No gap was found in these columns, at these depths in half widths."""
        self._bottomless: set[int] = set()

    def pour(self, point: Vec2, area: float, repose: float) -> bool:
        """Pours an area of soil from a point. Returns false if there is nowhere for it to go."""
        source = self._ground_under(point)
        if source is None:
            return False
        steepest = math.tan(math.radians(repose)) * self._width
        height_left = area / self._width
        # The soil runs along this path to its lowest gap, which it fills before it backs up.
        path = [source]
        for _ in range(_MOST_STEPS):
            if height_left <= 0 or not path:
                break
            gap = path[-1]
            beside = (self._gap_at(gap.column + side, gap.top) for side in (-1, 1))
            lowest = max(filter(None, beside), key=lambda other: other.top, default=gap)
            rise = steepest - (lowest.top - gap.top)
            if rise < steepest / 50:
                path.append(lowest)
                continue
            rise = min(rise, height_left, gap.top - gap.ceiling)
            gap.top -= rise
            height_left -= rise
            if len(path) > 1 or gap.top <= gap.ceiling:
                path.pop()
        return True

    def _ground_under(self, point: Vec2) -> _Gap | None:
        """Soil runs off a crate or a hero, and rises out of the ground that has covered it."""
        column = math.floor(point.dot(self._across) / self._width)
        depth = point.dot(self._down)
        for widths_up in range(0, 40, 2):
            height = depth - widths_up * self._width
            # Beside a wall, the middle of a crumb's own column may be in the wall.
            if not any(self._gap_at(column + offset, height) for offset in (0, -1, 1)):
                continue
            for offset in sorted(range(-60, 61), key=abs):
                gap = self._gap_at(column + offset, height)
                if gap is not None and gap.is_on_ground:
                    return gap
        return None

    def _gap_at(self, column: int, depth: float) -> _Gap | None:
        """Returns the gap that has room just above a depth, if there is one."""
        depth -= self._width / 20
        gap = next((gap for gap in self._gaps[column] if gap.ceiling <= depth <= gap.floor), None)
        place = column, round(depth / self._width * 2)
        if gap is None and place not in self._walls:
            gap = self._measure_gap(column, depth)
            if gap is None:
                self._walls.add(place)
            else:
                self._gaps[column].append(gap)
        return gap if gap is not None and gap.top > gap.ceiling else None

    def _measure_gap(self, column: int, depth: float) -> _Gap | None:
        start = self._across * ((column + 0.5) * self._width) + self._down * depth
        below = self._first_solid(start, _NEAR) or self._first_solid(start, _DEEPEST)
        if below is None:
            self._bottomless.add(column)
            return None
        if below.distance == 0:
            return None
        above = self._first_solid(start, -_HIGHEST)
        ceiling = depth - (_HIGHEST * self._width if above is None else above.distance)
        floor = depth + below.distance
        return _Gap(column, ceiling, floor, below.is_fixed, top=floor)

    def _first_solid(self, start: Vec2, widths_down: int) -> _Solid | None:
        reach = widths_down * self._width
        hits = self._physics.core.solid_hits_along(start, start + self._down * reach)
        solids = (
            _Solid(share * abs(reach), body.body_type == pymunk.Body.STATIC)
            for body, share in hits
            if body not in self._ignored
        )
        return min(solids, default=None)

    def outline(self) -> Geometry:
        """Returns all that has been poured. It reaches a little into what it lies on."""
        heaps = [gap for gaps in self._gaps.values() for gap in gaps if gap.top < gap.floor]
        rings = [self._ring_of(gap) for gap in heaps]
        whole = union_all(shapely.polygons(rings)) if rings else shapely.Polygon()
        return mended(whole.simplify(self._width / 16))  # A simplified heap can swallow another.

    def _ring_of(self, gap: _Gap) -> list[Vec2]:
        """Returns the corners of the soil in one gap, in the world."""
        left, left_top = self._edge(gap, -1)
        right, right_top = self._edge(gap, 1)
        middle = (gap.column + 0.5) * self._width
        is_full = gap.top <= gap.ceiling
        top = gap.top - self._width / 2 if is_full else gap.top
        bottom = gap.floor + 1.5 * self._width
        ring = (left, left_top), (middle, top), (right, right_top), (right, bottom), (left, bottom)
        return [self._across * x + self._down * y for x, y in ring]

    def _edge(self, gap: _Gap, side: int) -> tuple[float, float]:
        """Returns where a gap's soil meets the next column's, or the wall there."""
        width = self._width
        beside = self._gap_at(gap.column + side, gap.top)
        if beside is None:
            into_wall = 0.2 if gap.column + side in self._bottomless else 1
            return (gap.column + 0.5 + side * into_wall) * width, gap.top
        halfway = min(max((beside.top - gap.top) / 2, -width), width)
        border = gap.column + 1 if side > 0 else gap.column
        return border * width, gap.top + halfway
