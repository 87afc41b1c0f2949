"""Chooses random points in an area."""

import itertools

import numpy as np
import shapely

from .convex import convex_parts
from .outlines import Geometry, GeometryError
from .polygons import Floats


class Scatterer:
    """Spreads points evenly over an outline, however thin or holed."""

    def __init__(self, outline: Geometry) -> None:
        """Cuts the outline into triangles. Raises `GeometryError` if it is too thin to have any."""
        triangles = [
            (ring[0], *pair)
            for ring in convex_parts(outline)
            for pair in itertools.pairwise(ring[1:])
        ]
        if not triangles:
            raise GeometryError("the outline is too thin to have an inside")
        self._triangles = np.array(triangles)
        areas = shapely.area(shapely.polygons(self._triangles))
        self._shares = areas / areas.sum()

    def points(self, count: int, random: np.random.Generator) -> Floats:
        """Returns random points. Each blends the corners of a triangle that is chosen by area."""
        chosen = self._triangles[random.choice(len(self._triangles), count, p=self._shares)]
        weights = random.dirichlet((1, 1, 1), count)
        points: Floats = (chosen * weights[:, :, None]).sum(axis=1)
        return points
