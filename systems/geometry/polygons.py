"""Many polygons in a few flat arrays."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from .outlines import Geometry

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


_ZERO = np.zeros(1, np.int64)


def ranges(starts: Ints, stops: Ints) -> Ints:
    """`arange(start, stop)` for each pair, end to end."""
    counts = stops - starts
    ends = counts.cumsum()
    joined: Ints = np.arange(ends[-1] if len(ends) else 0) + (stops - ends).repeat(counts)
    return joined


@dataclass(frozen=True, eq=False)
class Polygons:
    """Each is one or more rings. An outer ring has a positive area, and its holes follow it."""

    points: Floats
    ring_starts: Ints
    """Where each ring's points start, and where the last one's end. Rings are not closed."""
    starts: Ints
    """Where each polygon's rings start, and where the last one's end."""

    @classmethod
    def from_geometries(cls, geometries: Any) -> Self:
        oriented = shapely.orient_polygons(shapely.remove_repeated_points(geometries))
        points, owners = shapely.get_coordinates(oriented, return_index=True)
        is_closing = np.ones(len(owners), bool)
        np.not_equal(owners[1:], owners[:-1], out=is_closing[:-1])
        ends = is_closing.nonzero()[0]
        are_single = {*map(type, oriented)} == {shapely.Polygon} and len(ends) == len(oriented)
        if are_single and not shapely.get_num_interior_rings(oriented).any():
            ring_starts = np.concatenate(
                [_ZERO, ends - np.arange(len(ends))]
            )  # each has only the one ring
            return cls(points[~is_closing], ring_starts, np.arange(len(ends) + 1))
        parts, owner_of_part = shapely.get_parts(oriented, return_index=True)
        rings, part_of_ring = shapely.get_rings(parts, return_index=True)
        closed_ends = np.cumsum(shapely.get_num_coordinates(rings), dtype=np.int64)
        points = np.delete(shapely.get_coordinates(rings), closed_ends - 1, axis=0)
        ring_starts = np.concatenate([[0], closed_ends - np.arange(1, len(rings) + 1)])
        starts = np.searchsorted(owner_of_part[part_of_ring], np.arange(len(geometries) + 1))
        return cls(points, ring_starts.astype(np.int64), starts.astype(np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rings(self, index: int) -> list[Floats]:
        first, last = self.starts[index : index + 2].tolist()
        marks = self.ring_starts[first : last + 1].tolist()
        return [self.points[marks[at] : marks[at + 1]] for at in range(last - first)]

    def geometry(self, index: int) -> Geometry:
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
        indices = np.asarray(indices, np.int64)
        made = np.empty(len(indices), object)
        first = self.starts[indices]
        simple = self.starts[indices + 1] - first == 1
        if simple.any():
            starts, stops = self.ring_starts[first[simple]], self.ring_starts[first[simple] + 1]
            ring_of_point = np.repeat(np.arange(len(starts)), stops - starts)
            rings = shapely.linearrings(self.points[ranges(starts, stops)], indices=ring_of_point)
            made[simple] = shapely.polygons(rings)
        for at in np.flatnonzero(~simple):
            made[at] = self.geometry(indices[at])
        return made

    def select(self, indices: Any) -> "Polygons":
        indices = np.asarray(indices, np.int64)
        first, last = self.starts[indices], self.starts[indices + 1]
        rings = first if len(self.ring_starts) == len(self.starts) else ranges(first, last)
        starts, stops = self.ring_starts[rings], self.ring_starts[rings + 1]
        return Polygons(
            self.points[ranges(starts, stops)], _offsets(stops - starts), _offsets(last - first)
        )

    def edges(self) -> tuple[Floats, Floats, Ints]:
        """The start and the end of every edge, and the polygon that it belongs to."""
        following = np.arange(1, len(self.points) + 1)
        following[self.ring_starts[1:] - 1] = self.ring_starts[:-1]
        firsts = self.ring_starts[self.starts]
        owners = np.arange(len(self)).repeat(firsts[1:] - firsts[:-1])
        return self.points, self.points.take(following, axis=0), owners

    def bounds(self) -> Floats:
        firsts = self.ring_starts[self.starts[:-1]]
        low, high = (
            np.minimum.reduceat(self.points, firsts),
            np.maximum.reduceat(self.points, firsts),
        )
        return np.concatenate([low, high], axis=1)

    def measure(self) -> tuple[Floats, Floats, Floats]:
        """Each one's area, centroid, and second moment of area about that centroid."""
        start, end, owners = self.edges()
        firsts = self.ring_starts[self.starts[:-1]]
        origins = self.points[firsts]  # summing near each polygon keeps the precision
        shifts = origins.take(owners, axis=0)
        start, end = start - shifts, end - shifts
        cross = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
        area = np.add.reduceat(cross, firsts) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            centroid = np.add.reduceat((start + end) * cross[:, None], firsts) / (6 * area[:, None])
        squares = np.add(*(start * start + start * end + end * end).T)
        second = np.add.reduceat(cross * squares, firsts) / 12 - area * np.add(*(centroid**2).T)
        return area, centroid + origins, second


def _offsets(counts: Ints) -> Ints:
    return np.concatenate([_ZERO, counts.cumsum()])
