"""The area, weight, centre and spread of sets of chunks."""

from typing import Any, NamedTuple

import numpy as np

from ....psr import Vec2
from ...fracture import Chunks
from ...geometry import Floats


class Moments(NamedTuple):
    """Sums over chunks, about the asset's origin, so that they can be added and subtracted."""

    area: float
    weight: float
    x: float
    y: float
    """These two are the centre, times the weight."""
    spread: float
    """This is the moment of inertia."""

    @classmethod
    def of(cls, area: float, weight: float, center: Vec2, gyration: float) -> "Moments":
        """Returns the moments of a piece whose figures are known."""
        return cls(area, weight, *(center * weight), weight * (gyration + center.dot(center)))

    @classmethod
    def of_chunks(cls, chunks: Chunks, densities: Floats, selection: Any) -> "Moments":
        """Returns the moments of the selected chunks together."""
        return cls(*chunk_moments(chunks, densities, selection).sum(axis=0).tolist())

    @property
    def center(self) -> Vec2:
        """This is the centre of mass."""
        return Vec2(self.x / self.weight, self.y / self.weight)

    @property
    def gyration(self) -> float:
        """This is the moment of inertia about the centre, for each unit of weight."""
        area, weight, x, y, spread = self
        # No shape is more compact than a disc, whatever rounding says.
        return max((spread - (x * x + y * y) / weight) / weight, area / 50)


def chunk_moments(chunks: Chunks, densities: Floats, selection: Any) -> Floats:
    """Returns a row of `Moments` for each selected chunk. `densities` has one for each material."""
    area = chunks.area[selection]
    centroid = chunks.centroid[selection]
    density = densities[chunks.material[selection]]
    weight = area * density
    spread = chunks.second_moment[selection] * density + weight * (centroid**2).sum(axis=1)
    return np.column_stack([area, weight, centroid * weight[:, None], spread])
