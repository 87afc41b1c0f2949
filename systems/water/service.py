"""`engine.water`: what a game may ask of the water, and add to it."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...ecs import LARGEST, App
from ...ecs.tick import recorded
from ...psr import REQUIRED, Point, SceneError, ShardkitError, Vec2, fixed_fields, param, record_of
from ..physics import Physics
from .buoyancy import Buoyancy
from .component import MOST_AREA
from .flood import Flood
from .pools import Pool, Pools
from .pouring import Pourer


@dataclass
class _Pouring:
    """The arguments of a call, which are checked as its fields."""

    point: Vec2 = param(REQUIRED, min=-LARGEST, max=LARGEST)
    area: float = param(0.0, min=0)


@fixed_fields
class Waters:
    """Tells of all the water, still and flowing, and adds more. It is `engine.water`."""

    def __init__(
        self, app: App, pools: Pools, flood: Flood, pourer: Pourer, buoyancy: Buoyancy
    ) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._pools = pools
        self._flood = flood
        self._pourer = pourer
        self._buoyancy = buoyancy

    def depth(self, point: Point) -> float:
        """Returns how far a point is under the surface, or 0. Raises `SceneError` for a bad one."""
        x, y = record_of(_Pouring).parse({"point": point}).point
        return float(self._buoyancy.open_depths(np.array([complex(x, y)])).item())

    @property
    def area(self) -> float:
        """There is this much water. What static matter takes up of a shape does not count."""
        state = self._flood.state
        flowing = float(state.depths.sum()) * state.width
        return flowing + sum(map(self._area_of, self._pools.present()))

    def _area_of(self, pool: Pool) -> float:
        if pool.water.flows:
            return self._pourer.area_of(pool)
        left, top, right, bottom = pool.box
        solid, _ = self._physics.static_matter().outlines_in((left, top, right, bottom))
        corners = (np.array(ring).view(float).reshape(-1, 2) for ring in solid)
        matter = shapely.union_all([shapely.multipoints(rows).convex_hull for rows in corners])
        return float(pool.outline.difference(matter).area)

    @recorded
    def pour(self, point: Point, area: float) -> None:
        """Adds flowing water at a point. It lands at once on what is under the point.

        Raises `SceneError` for a bad point or area, or if the world has no gravity along y.
        """
        pouring = record_of(_Pouring).parse({"point": point, "area": area})
        if not self._app.simulates:
            raise ShardkitError("a mirror pours nothing by itself: call this on the authority")
        most = MOST_AREA / self._physics.pixels_per_unit**2
        if pouring.area > most:
            raise SceneError(f"area: must be at most {most:g}, got {pouring.area:g}")
        if not self._app.settings.gravity.y:
            raise SceneError(NO_WAY_DOWN)
        if pouring.area:
            self._pourer.pour(pouring.point, pouring.area)


NO_WAY_DOWN = "flowing water needs `settings.gravity` along y; on a planet, use still water"
