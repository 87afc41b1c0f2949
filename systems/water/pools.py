"""Still water: a polygon that goes where its entity goes."""

import cmath
import math

import numpy as np
import shapely

from ...ecs import App
from ..geometry import Floats, Geometry
from ..physics import Points, Shape
from .component import Water


class Pool:
    """The shape of one entity that has `water`, as it lies in the world."""

    def __init__(self, water: Water, outline: Geometry, position: complex, angle: float) -> None:
        self.water = water
        self.key = outline, position, angle
        turn = cmath.rect(1, angle)
        matrix = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        shift = position.real, position.imag
        self.outline: Geometry = shapely.transform(outline, lambda rows: rows @ matrix + shift)
        self.box: tuple[float, ...] = self.outline.bounds
        self._is_box = math.isclose(self.outline.area, self.outline.envelope.area)
        rings = [
            shapely.get_coordinates(ring) @ (1, 1j) for ring in shapely.get_rings(self.outline)
        ]
        self._starts = np.concatenate([ring[:-1] for ring in rings])
        self._ends = np.concatenate([ring[1:] for ring in rings])

    def depths(self, points: Points, downs: Points | complex, reach: float) -> Floats:
        """Returns how far under the surface some points are, along the ways that are down there.

        A point that is above it by up to `reach` has a negative depth. Any other may have `-inf`.
        """
        left, top, right, bottom = self.box
        x, y = points.real, points.imag
        if self._is_box and isinstance(downs, complex) and not downs.real:
            is_in_line = (x >= left) & (x <= right)
            if downs.imag > 0:
                return np.where(is_in_line & (y <= bottom), y - top, -np.inf)
            return np.where(is_in_line & (y >= top), bottom - y, -np.inf)
        depths = np.full(len(points), -np.inf)
        is_near = (
            (x > left - reach) & (x < right + reach) & (y > top - reach) & (y < bottom + reach)
        )
        if is_near.any():
            near_downs = np.broadcast_to(downs, len(points))[is_near]
            depths[is_near] = self._depths_by_edges(points[is_near], near_downs)
        return depths

    def _depths_by_edges(self, points: Points, downs: Points) -> Floats:
        # In a point's own frame, the real part is how far below it a corner is.
        starts = (self._starts - points[:, None]) * downs.conj()[:, None]
        ends = (self._ends - points[:, None]) * downs.conj()[:, None]
        is_crossed = (starts.imag > 0) != (ends.imag > 0)
        shares = starts.imag / np.where(is_crossed, starts.imag - ends.imag, 1)
        drops = starts.real + (ends.real - starts.real) * shares
        is_above = is_crossed & (drops < 0)
        is_inside = is_above.sum(axis=1) % 2 == 1
        to_surface_above = drops.max(axis=1, where=is_above, initial=-np.inf)
        to_surface_below = drops.min(axis=1, where=is_crossed & ~is_above, initial=np.inf)
        return np.asarray(-np.where(is_inside, to_surface_above, to_surface_below))


class Pools:
    """Keeps a `Pool` for each entity whose water lies in its shape."""

    def __init__(self, app: App) -> None:
        self.waters: dict[int, Water] = {}
        """It has the component of each entity that has one, in the order of their ids."""
        self._app = app
        self._pools: dict[int, Pool] = {}

    def add(self, entity: int, water: Water) -> None:
        """Takes note of water that has come."""
        self.waters = dict(sorted((self.waters | {entity: water}).items()))

    def remove(self, entity: int, _: Water) -> None:
        """Forgets water that has gone."""
        self.waters.pop(entity, None)
        self._pools.pop(entity, None)

    def present(self) -> list[Pool]:
        """Returns the pools as they are now. Flowing water is one until it has been poured."""
        waters = self.waters.items()
        pools = (self.of(entity) for entity, water in waters if not water.poured)
        return [pool for pool in pools if pool]

    def of(self, entity: int) -> Pool | None:
        """Returns an entity's pool, or None if its shape gives no outline."""
        shape = self._app.try_component(entity, Shape)
        if shape is None or shape.is_traced:
            return None
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        key = shape.geometry(), complex(x, y), angle
        pool = self._pools.get(entity)
        if pool is None or pool.key != key:
            pool = self._pools[entity] = Pool(self.waters[entity], *key)
        return pool
