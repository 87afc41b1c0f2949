"""The hole that a carving makes, as the chunks, the collider, the dust and the picture need it."""

import functools
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from ....psr import Vec2
from ...geometry import Disc, Geometry, Ring, as_ring, moved, rings_of
from ...physics import Points
from ..families.colliders import Remains


@dataclass
class Crater:
    """A hole. A round one is made into shapely geometry only if that turns out to be needed."""

    shape: Disc | Geometry
    remains: Remains | None = None
    """This is what it leaves of the parts that it touches, if that is known already."""

    @functools.cached_property
    def geometry(self) -> Geometry:
        """This is the hole as shapely geometry."""
        return self.shape.polygon() if isinstance(self.shape, Disc) else self.shape

    @property
    def outline(self) -> Ring | None:
        """These are the hole's corners, unless it has more than one ring."""
        if isinstance(self.shape, Disc):
            return as_ring(self.shape.corners)
        rings = rings_of(self.shape) if isinstance(self.shape, shapely.Polygon) else []
        return rings[0] if len(rings) == 1 else None

    def moved(self, offset: Vec2) -> "Crater":
        """Returns the hole shifted by an offset."""
        if not any(offset):
            return self
        if isinstance(self.shape, Disc):
            return Crater(self.shape.moved(complex(*offset)))
        return Crater(moved(self.shape, offset))

    def covers(self, points: Points) -> NDArray[np.bool_]:
        """Returns which points lie in the hole, or for a round one in the circle around it."""
        if isinstance(self.shape, Disc):
            return np.asarray(abs(points - self.shape.center) <= self.shape.outer_radius)
        shapely.prepare(self.shape)
        return np.asarray(shapely.intersects_xy(self.shape, points.real, points.imag))
