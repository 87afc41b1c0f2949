"""Adds water to the flood: from an entity's shape, or at a point."""

import dataclasses
import math

import numpy as np
import shapely

from ...ecs import App
from ...psr import Vec2
from ..geometry import Floats, ranges
from ..physics import Physics
from .channels import FAR, Grid, covered, keys_of, read_room
from .component import Water
from .flood import Flood
from .pools import Pool, Pools
from .survey import Survey

_COLUMN = 8.0
"""A column is about this many pixels wide."""


class Pourer:
    """Pours into a flood, and starts one if there is none."""

    def __init__(self, app: App, pools: Pools, flood: Flood, survey: Survey) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._pools = pools
        self._flood = flood
        self._survey = survey

    def _grid(self) -> Grid:
        """Returns the flood's grid, or else one that fits the first shape that is to be poured."""
        if self._flood.exists:
            return self._flood.grid
        boxes = (pool.box for pool in self._pools.present() if pool.water.flows)
        left, _, right, _ = next(boxes, (0.0, 0.0, 0.0, 0.0))
        width = _COLUMN / self._physics.pixels_per_unit
        if right - left > 2 * width:
            width = (right - left) / round((right - left) / width)
        return Grid(left, width, 1.0 if self._physics.is_y_up(self._app.settings) else -1.0)

    def _cover(self, grid: Grid, left: float, right: float, water: Water | None) -> None:
        self._flood.change(origin=grid.origin, width=grid.width, y_up=grid.up > 0)
        if water is not None:
            self.take_looks(water)
        self._survey.cover(left, right)

    def take_looks(self, water: Water) -> None:
        """Gives the flood the density, the colour and the layer of some water."""
        self._flood.change(water=dataclasses.replace(water, inflow=0.0, poured=False))

    def area_of(self, pool: Pool) -> float:
        """Returns how much water `release` would add."""
        left, _, right, _ = pool.box
        grid = self._grid()
        first, last = _columns_of(grid, pool)
        box = left - grid.width, -FAR, right + grid.width, FAR
        solid, _ = self._physics.static_matter().outlines_in(box)
        gaps, _ = read_room(grid, solid, first, last)
        return float(_depths_within(grid, gaps, pool).sum()) * grid.width

    def release(self, pool: Pool) -> None:
        """Adds the water that a pool has, where there is no static matter."""
        left, _, right, _ = pool.box
        grid = self._grid()
        self._cover(grid, left, right, pool.water)
        state = self._flood.state
        self._flood.change(depths=state.depths + _depths_within(grid, state.gaps, pool))

    def pour(self, point: Vec2, area: float, water: Water | None = None) -> None:
        """Adds a square of water at a point, or as much of that width as the walls allow."""
        grid = self._grid()
        reach = math.sqrt(area) / 2
        self._cover(grid, point.x - reach, point.x + reach, water)
        flood = self._flood
        channels = flood.channels
        gaps, is_found = flood.gaps_at(np.array([complex(*point)]))
        height = np.array([point.y * grid.up])
        if not is_found.item():  # The point is in the ground, so the water lies on that.
            gaps = channels.find(np.rint(grid.places(np.array([point.x]))), height)
        middle = channels.columns[gaps.item()]
        steps = np.arange(round(reach / grid.width))
        height = np.maximum(height, channels.floors[gaps] + grid.width / 2)
        to_left = np.cumprod(channels.is_open(middle - 1 - steps, height + 0 * steps)).sum()
        to_right = np.cumprod(channels.is_open(middle + steps, height + 0 * steps)).sum()
        if to_left + to_right:
            columns = middle + np.arange(-to_left, to_right + 1)
            gaps = channels.find(columns, height + 0 * columns)
        depths = flood.state.depths.copy()
        depths[gaps] += area / len(gaps) / grid.width
        flood.change(depths=depths)


def _columns_of(grid: Grid, pool: Pool) -> tuple[int, int]:
    first, last = np.rint(grid.places(np.array(pool.box[::2]))).tolist()
    return int(first), int(last)


def _depths_within(grid: Grid, gaps: Floats, pool: Pool) -> Floats:
    """Returns how much of each gap's height lies in a pool."""
    rings = shapely.get_rings(pool.outline)
    corners = [(shapely.get_coordinates(ring)[:-1] @ (1, 1j)).tolist() for ring in rings]
    columns, bottoms, tops = covered(grid, corners, *_columns_of(grid, pool)).T
    keys = keys_of(gaps)
    lowest = keys.searchsorted(columns + 1j * bottoms)
    stops = np.minimum(keys.searchsorted(columns + 1j * tops) + 1, len(gaps))
    rows = ranges(lowest, stops)
    stretches = np.arange(len(columns)).repeat(stops - lowest)
    its_columns, floors, ceilings = gaps[rows].T
    shared = np.minimum(ceilings, tops[stretches]) - np.maximum(floors, bottoms[stretches])
    shared = np.maximum(shared, 0) * (its_columns == columns[stretches])
    return np.asarray(np.bincount(rows, shared, len(gaps)), float)
