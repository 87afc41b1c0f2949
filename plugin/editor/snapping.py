"""Snapping to a grid, and onto the ground."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import shapely

from ..engine import Engine
from ..psr import Point, Vec2
from ..systems.destruction import Destructible
from ..systems.fracture import Side
from ..systems.physics import Body
from .geometry import Line, Motion, outline_of

GRIDS = (10, 20, 0, 5)
"""The grid's cells have each of these widths in turn, in pixels. With 0 there is no grid."""
_TURN = 15.0
_SPACING = 8.0
"""The points of an underside are at most this many pixels apart, unless there would be more."""
_MOST_POINTS = 40


@dataclass
class Snapping:
    """What the user has chosen to snap to."""

    grid: int = GRIDS[0]
    to_ground: bool = True
    is_suspended: bool = False
    """It is true while Ctrl is held."""

    def point(self, point: Point, pixel: float) -> Vec2:
        """Returns the nearest point of the grid, or with none the nearest whole pixel."""
        step = (1 if self.is_suspended else self.grid or 1) * pixel
        return Vec2(round(point[0] / step) * step, round(point[1] / step) * step)

    def angle(self, degrees: float) -> float:
        """Returns the nearest angle of the grid, or with none the nearest whole degree."""
        step = _TURN if self.grid and not self.is_suspended else 1.0
        return round(degrees / step) * step


class Underside(NamedTuple):
    """Some points along the bottom of what is being moved."""

    points: Line
    is_rooted: bool
    """It is anchored by its bottom, and so sinks until all of that touches."""
    height: float

    @classmethod
    def of(cls, engine: Engine, entities: list[int], down: Vec2) -> Self:
        """Returns that of some entities. It has no points if none of them has a solid body."""
        members = (each for entity in entities for each in engine.search(entity, Body))
        solid = [each for each in members if not engine.component(each, Body).sensor]
        corners = [corner for each in solid for corner in outline_of(engine, each)]
        if not corners or not down.length:
            return cls([], False, 0.0)
        hull = shapely.orient_polygons(shapely.multipoints(corners).convex_hull)
        spacing = max(_SPACING / engine.physics.pixels_per_unit, hull.length / 2 / _MOST_POINTS)
        ring = shapely.get_coordinates(shapely.segmentize(hull, spacing)) @ (1, 1j)
        ring *= complex(*down).conjugate()  # The real part now says how low a point is.
        is_facing_down = np.diff(ring).imag > 1e-6 * spacing
        is_under = np.append(is_facing_down, False) | np.insert(is_facing_down, 0, False)
        settings = [engine.try_component(entity, Destructible) for entity in entities]
        is_rooted = all(each is not None and Side.BOTTOM in each.anchor for each in settings)
        if is_rooted:  # Its eaves are not to touch the ground.
            is_under &= ring.real > ring.real.max() - np.ptp(ring.real) / 50
        # Its very edges must not catch on a neighbour that it stands flush against.
        inset = min(0.5 / engine.physics.pixels_per_unit, np.ptp(ring.imag) / 4)
        ring = ring.real + 1j * ring.imag.clip(ring.imag.min() + inset, ring.imag.max() - inset)
        points = ring[is_under][:: is_under.sum() // (2 * _MOST_POINTS) + 1] * complex(*down)
        line = [Vec2(point.real, point.imag) for point in points.tolist()]
        return cls(line, is_rooted, float(np.ptp(ring.real)))

    def drop(
        self, engine: Engine, motion: Motion, reach: tuple[float, float], ignored: Collection[int]
    ) -> Vec2 | None:
        """Returns the shift that would set it on the ground after a motion, or None.

        The ground may be as far above it and below it as `reach` says.
        """
        points = [motion.of(point) for point in self.points]
        if not points:
            return None
        down = down_at(engine, points[len(points) // 2])
        above, below = reach
        sinking = self.height / 3 if self.is_rooted else 0.0
        rays = [(point - down * above, point + down * (below + sinking)) for point in points]
        xs, ys = zip(*itertools.chain(*rays), strict=True)
        near = engine.physics.entities_in((min(xs), min(ys), max(xs), max(ys)), exact=False)
        if all(entity in ignored for entity in near):
            return None
        gaps = []
        for start, end in rays:
            hits = (hit for hit in engine.physics.ray(start, end) if hit.entity not in ignored)
            if (distance := next((hit.distance for hit in hits), math.inf)) < math.inf:
                gaps.append(distance - above)
        # A ray that starts in matter has found a wall or a deep overlap, and no surface.
        gaps = [gap for gap in gaps if gap > -above * 0.999]
        if not gaps or min(gaps) > below:
            return None
        return down * max(gap for gap in gaps if gap <= min(gaps) + sinking)


def down_at(engine: Engine, point: Vec2) -> Vec2:
    """Returns the way down at a point. It has no length where there is no gravity."""
    return engine.physics.gravity_at(point).normalized()
