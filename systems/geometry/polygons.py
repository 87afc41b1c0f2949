"""Stores many polygons in a few flat arrays, so that numpy can work on all of them at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from .convex import Island
from .outlines import Geometry

Floats: TypeAlias = NDArray[np.float64]
"""This is the type of an array of floats."""
Ints: TypeAlias = NDArray[np.int64]
"""This is the type of an array of whole numbers."""


_ZERO = np.zeros(1, np.int64)


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Returns `arange(start, stop)` for each pair, end to end in one array."""
    counts = stops - starts
    ends = counts.cumsum()
    joined: Ints = np.arange(ends[-1] if len(ends) else 0) + (stops - ends).repeat(counts)
    return joined


@dataclass(frozen=True, eq=False)
class Polygons:
    """A list of polygons, each of which is one or more rings of points.

    An outer ring has a positive area, and its holes follow it. A ring's first point is not repeated
    at its end.
    """

    points: Floats
    ring_starts: Ints
    """These index `points`, at the start of each ring and at the end of the last."""
    starts: Ints
    """These index `ring_starts`, at each polygon's first ring and after the last one's."""

    @classmethod
    def from_geometries(cls, geometries: Any) -> Self:
        """Returns the polygons for a sequence of shapely polygons and multipolygons."""
        oriented = shapely.orient_polygons(shapely.remove_repeated_points(geometries))
        points, owners = shapely.get_coordinates(oriented, return_index=True)
        is_last = np.ones(len(owners), bool)  # true for each geometry's last point
        np.not_equal(owners[1:], owners[:-1], out=is_last[:-1])
        lasts = is_last.nonzero()[0]
        are_single = {*map(type, oriented)} == {shapely.Polygon} and len(lasts) == len(oriented)
        if are_single and not shapely.get_num_interior_rings(oriented).any():
            # Each is one ring, whose last point only repeats its first. This is the usual case.
            ring_starts = np.concatenate([_ZERO, lasts - np.arange(len(lasts))])
            return cls(points[~is_last], ring_starts, np.arange(len(lasts) + 1))
        parts, owner_of_part = shapely.get_parts(oriented, return_index=True)
        rings, part_of_ring = shapely.get_rings(parts, return_index=True)
        closed_ends = np.cumsum(shapely.get_num_coordinates(rings), dtype=np.int64)
        points = np.delete(shapely.get_coordinates(rings), closed_ends - 1, axis=0)
        ring_starts = np.concatenate([[0], closed_ends - np.arange(1, len(rings) + 1)])
        starts = np.searchsorted(owner_of_part[part_of_ring], np.arange(len(geometries) + 1))
        return cls(points, ring_starts.astype(np.int64), starts.astype(np.int64))

    @classmethod
    def from_islands(cls, islands: list[Island]) -> Self:
        """Returns the polygons that have these rings, which must run the right way round."""
        rings = [ring for island in islands for ring in island]
        return cls(
            np.array([corner for ring in rings for corner in ring]),
            np.array(list(accumulate(map(len, rings), initial=0))),
            np.array(list(accumulate(map(len, islands), initial=0))),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rings(self, index: int) -> list[Floats]:
        """Returns the points of each ring of one polygon."""
        first, last = self.starts[index : index + 2].tolist()
        offsets = self.ring_starts[first : last + 1].tolist()
        return [self.points[offsets[at] : offsets[at + 1]] for at in range(last - first)]

    def corners(self, indices: Iterable[int]) -> list[list[complex]]:
        """Returns the `rings` of some polygons, each as a list of complex numbers."""
        points = np.ascontiguousarray(self.points).view(complex).ravel()
        # Python reads single items much faster from memoryviews than from arrays.
        starts = self.starts.data
        ring_starts = self.ring_starts.data
        return [
            points[ring_starts[ring] : ring_starts[ring + 1]].tolist()
            for index in indices
            for ring in range(starts[index], starts[index + 1])
        ]

    def geometry(self, index: int) -> Geometry:
        """Returns one polygon as shapely geometry."""
        rings = self.rings(index)
        if len(rings) == 1:
            return shapely.polygons(rings[0])
        islands: list[list[Any]] = []
        for ring in map(shapely.linearrings, rings):
            if ring.is_ccw or not islands:
                islands.append([])
            islands[-1].append(ring)
        parts = [shapely.Polygon(shell, holes) for shell, *holes in islands]
        return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)

    def geometries(self, indices: Any) -> NDArray[Any]:
        """Returns some of the polygons as an array of shapely geometry."""
        indices = np.asarray(indices, np.int64)
        shapes = np.empty(len(indices), object)
        first_rings = self.starts[indices]
        is_one_ring = self.starts[indices + 1] - first_rings == 1
        if is_one_ring.any():
            starts = self.ring_starts[first_rings[is_one_ring]]
            stops = self.ring_starts[first_rings[is_one_ring] + 1]
            ring_of_point = np.repeat(np.arange(len(starts)), stops - starts)
            rings = shapely.linearrings(self.points[ranges(starts, stops)], indices=ring_of_point)
            shapes[is_one_ring] = shapely.polygons(rings)
        for place in np.flatnonzero(~is_one_ring):
            shapes[place] = self.geometry(indices[place])
        return shapes

    def select(self, indices: Any) -> "Polygons":
        """Returns a copy with only some of the polygons, in the order given."""
        indices = np.asarray(indices, np.int64)
        first_rings = self.starts[indices]
        ring_stops = self.starts[indices + 1]
        all_have_one_ring = len(self.ring_starts) == len(self.starts)
        rings = first_rings if all_have_one_ring else ranges(first_rings, ring_stops)
        starts = self.ring_starts[rings]
        stops = self.ring_starts[rings + 1]
        return Polygons(
            self.points[ranges(starts, stops)],
            _offsets(stops - starts),
            _offsets(ring_stops - first_rings),
        )

    def edges(self) -> tuple[Floats, Floats, Ints]:
        """Returns the start and the end of every edge, and the polygon that it belongs to."""
        following = np.arange(1, len(self.points) + 1)
        following[self.ring_starts[1:] - 1] = self.ring_starts[:-1]
        first_points = self.ring_starts[self.starts]
        owners = np.arange(len(self)).repeat(first_points[1:] - first_points[:-1])
        return self.points, self.points.take(following, axis=0), owners

    def bounds(self) -> Floats:
        """Returns a row for each polygon: its least x and y, and then its greatest."""
        first_points = self.ring_starts[self.starts[:-1]]
        low = np.minimum.reduceat(self.points, first_points)
        high = np.maximum.reduceat(self.points, first_points)
        return np.concatenate([low, high], axis=1)

    def measure(self) -> tuple[Floats, Floats, Floats]:
        """Returns each polygon's area, centroid, and second moment of area about that centroid.

        Each is a sum over the triangles from the polygon's first point to its edges.
        """
        start, end, owners = self.edges()
        first_points = self.ring_starts[self.starts[:-1]]
        origins = self.points[first_points]  # summing near each polygon keeps the precision
        shifts = origins.take(owners, axis=0)
        start = start - shifts
        end = end - shifts
        cross = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
        area = np.add.reduceat(cross, first_points) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            centroid = np.add.reduceat((start + end) * cross[:, None], first_points) / (
                6 * area[:, None]
            )
        squares = np.add(*(start * start + start * end + end * end).T)
        about_origin = np.add.reduceat(cross * squares, first_points) / 12
        about_centroid = about_origin - area * np.add(*(centroid**2).T)
        return area, centroid + origins, about_centroid


def _offsets(counts: Ints) -> Ints:
    """Returns where each of some runs of these lengths starts, and where the last one ends."""
    return np.concatenate([_ZERO, counts.cumsum()])
