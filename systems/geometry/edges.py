"""Finds which polygons share an edge, or a part of one as at a T-junction."""

from typing import NamedTuple

import numpy as np
import shapely

from .polygons import Floats, Ints, Polygons


class SharedEdges(NamedTuple):
    """A table with a row for each pair of neighbours, in ascending order, with `a < b`."""

    a: Ints
    b: Ints
    centroid: Floats
    normal: Floats
    """This unit vector points from `a` toward `b`."""
    length: Floats


def tolerance_for(polygons: Polygons) -> float:
    """Returns how far apart two points may be and still be one: above rounding, below detail."""
    spread = float(np.ptp(polygons.points, axis=0).max())
    return max(spread * 1e-8, float(np.abs(polygons.points).max()) * 1e-13)


def shared_edges(polygons: Polygons) -> SharedEdges:
    """Returns every pair of polygons that touch along an edge, with the border that they share."""
    start, end, owner = polygons.edges()
    tolerance = tolerance_for(polygons)
    matched, twins = _identical(start, end, tolerance)
    is_unmatched = np.ones(len(start), bool)
    is_unmatched[matched] = is_unmatched[twins] = False
    longer, shorter, overlap_starts, overlap_ends = _overlapping(
        start, end, owner, np.flatnonzero(is_unmatched), tolerance
    )
    return _sum_by_pair(
        a=owner[np.concatenate([matched, longer])],
        b=owner[np.concatenate([twins, shorter])],
        start=np.concatenate([start[matched], overlap_starts]),
        end=np.concatenate([end[matched], overlap_ends]),
        count=len(polygons),
        tolerance=tolerance,
    )


def _identical(start: Floats, end: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """Returns the pairs of edges that run opposite ways between the same two points.

    Nearly all shared edges do. Each point is rounded to one integer key, and sorting the edges by
    their keys puts such a pair side by side.
    """
    origin = start.min(axis=0)
    start_keys, end_keys = (
        np.rint((points - origin) / tolerance).astype(np.int64) @ [1 << 31, 1]
        for points in (start, end)
    )
    order = np.lexsort((np.maximum(start_keys, end_keys), np.minimum(start_keys, end_keys)))
    one = order[:-1]
    other = order[1:]
    are_twins = (start_keys[one] == end_keys[other]) & (end_keys[one] == start_keys[other])
    return one[are_twins], other[are_twins]


def _overlapping(
    start: Floats, end: Floats, owner: Ints, edges: Ints, tolerance: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """Finds the pairs among `edges` that run against each other along one line.

    Returns the longer and the shorter of each, and the start and end of the stretch they share.
    """
    lengths = np.hypot(*(end - start).T)
    edges = edges[lengths[edges] > tolerance]
    low = np.minimum(start[edges], end[edges])
    high = np.maximum(start[edges], end[edges])
    boxes = shapely.linestrings(np.stack([low - tolerance, high + tolerance], axis=1))
    one, other = edges[shapely.STRtree(boxes).query(boxes)]
    # Each pair comes in both orders. The longer edge gives the line, as its direction is the surer.
    is_longer = (lengths[one] > lengths[other]) | ((lengths[one] == lengths[other]) & (one < other))
    is_candidate = is_longer & (owner[one] != owner[other])
    one = one[is_candidate]
    other = other[is_candidate]
    along = (end[one] - start[one]) / lengths[one, None]
    to_start = start[other] - start[one]
    to_end = end[other] - start[one]
    start_aside = np.abs(along[:, 0] * to_start[:, 1] - along[:, 1] * to_start[:, 0])
    end_aside = np.abs(along[:, 0] * to_end[:, 1] - along[:, 1] * to_end[:, 0])
    # The other edge runs the opposite way, so its end comes first along the line.
    since = np.maximum((to_end * along).sum(axis=1), 0)
    until = np.minimum((to_start * along).sum(axis=1), lengths[one])
    is_shared = (np.maximum(start_aside, end_aside) <= 4 * tolerance) & (until - since > tolerance)
    one, other, along = (column[is_shared] for column in (one, other, along))
    overlap_starts = start[one] + along * since[is_shared, None]
    overlap_ends = start[one] + along * until[is_shared, None]
    return one, other, overlap_starts, overlap_ends


def _sum_by_pair(
    a: Ints, b: Ints, start: Floats, end: Floats, count: int, tolerance: float
) -> SharedEdges:
    """Adds up the stretches that each pair of polygons shares. Each runs as `a`'s edge does."""
    differ = a != b
    a, b, start, end = (column[differ] for column in (a, b, start, end))
    # Each is as long as its stretch, and points out of the lower-numbered polygon.
    outward = (end - start)[:, ::-1] * [1, -1] * np.where(a < b, 1, -1)[:, None]
    lengths = np.hypot(*outward.T)
    keys, first_stretches, pair_of_stretch = np.unique(
        np.minimum(a, b) * count + np.maximum(a, b), return_index=True, return_inverse=True
    )

    def total(values: Floats) -> Floats:
        sums = [np.bincount(pair_of_stretch, column, len(keys)) for column in values.T]
        return np.column_stack(sums).astype(np.float64)  # of nothing, bincount gives integers

    length = total(lengths[:, None])[:, 0]
    normal = total(outward)
    is_enclosed = np.hypot(*normal.T) <= tolerance  # one lies all round the other, so they cancel
    normal[is_enclosed] = outward[first_stretches[is_enclosed]]
    is_real = length > 10 * tolerance
    centroid = total((start + end) / 2 * lengths[:, None])[is_real] / length[is_real, None]
    normal = normal[is_real] / np.maximum(np.hypot(*normal[is_real].T), 1e-300)[:, None]
    lower, higher = np.divmod(keys[is_real], count)
    return SharedEdges(lower, higher, centroid, normal, length[is_real])
