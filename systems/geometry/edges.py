"""Which polygons share an edge, T-junctions included."""

from typing import NamedTuple

import numpy as np
import shapely

from .polygons import Floats, Ints, Polygons


class SharedEdges(NamedTuple):
    """A row for each pair of neighbours, in ascending order, with `a < b`."""

    a: Ints
    b: Ints
    centroid: Floats
    normal: Floats
    """From a toward b."""
    length: Floats


def tolerance_for(polygons: Polygons) -> float:
    """How far apart two points may be and still be one: well above rounding, far below detail."""
    spread = float(np.ptp(polygons.points, axis=0).max())
    return max(spread * 1e-8, float(np.abs(polygons.points).max()) * 1e-13)


def shared_edges(polygons: Polygons) -> SharedEdges:
    start, end, owner = polygons.edges()
    tolerance = tolerance_for(polygons)
    first, second = _identical(start, end, tolerance)
    rest = np.ones(len(start), bool)
    rest[first] = rest[second] = False
    one, other, low, high = _overlapping(start, end, owner, np.flatnonzero(rest), tolerance)
    a, b = owner[np.concatenate([first, one])], owner[np.concatenate([second, other])]
    low, high = np.concatenate([start[first], low]), np.concatenate([end[first], high])
    return _by_pair(a, b, low, high, len(polygons), tolerance)


def _identical(start: Floats, end: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """Edges with the same two ends. Nearly all are, and sorting finds them quickly."""
    low = start.min(axis=0)
    head, tail = (
        np.rint((p - low) / tolerance).astype(np.int64) @ [1 << 31, 1] for p in (start, end)
    )
    lesser, greater = np.minimum(head, tail), np.maximum(head, tail)
    order = np.lexsort((greater, lesser))
    one, other = order[:-1], order[1:]
    twins = (head[one] == tail[other]) & (tail[one] == head[other])
    return one[twins], other[twins]


def _overlapping(
    start: Floats, end: Floats, owner: Ints, edges: Ints, tolerance: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """Pairs that run against each other along one line, and the stretch that they share."""
    lengths = np.hypot(*(end - start).T)
    edges = edges[lengths[edges] > tolerance]
    low, high = np.minimum(start[edges], end[edges]), np.maximum(start[edges], end[edges])
    boxes = shapely.linestrings(np.stack([low - tolerance, high + tolerance], axis=1))
    one, other = edges[shapely.STRtree(boxes).query(boxes)]
    # The longer edge gives the line, since its direction is the surer.
    longer = (lengths[one] > lengths[other]) | ((lengths[one] == lengths[other]) & (one < other))
    keep = longer & (owner[one] != owner[other])
    one, other = one[keep], other[keep]
    along = (end[one] - start[one]) / lengths[one, None]
    head, tail = start[other] - start[one], end[other] - start[one]
    off = [np.abs(along[:, 0] * p[:, 1] - along[:, 1] * p[:, 0]) for p in (head, tail)]
    since = np.maximum((tail * along).sum(axis=1), 0)
    until = np.minimum((head * along).sum(axis=1), lengths[one])
    hit = (np.maximum(*off) <= 4 * tolerance) & (until - since > tolerance)
    one, other, along = one[hit], other[hit], along[hit]
    return one, other, start[one] + along * since[hit, None], start[one] + along * until[hit, None]


def _by_pair(
    a: Ints, b: Ints, low: Floats, high: Floats, count: int, tolerance: float
) -> SharedEdges:
    apart = a != b
    a, b, low, high = a[apart], b[apart], low[apart], high[apart]
    outward = (high - low)[:, ::-1] * [1, -1] * np.where(a < b, 1, -1)[:, None]
    lengths = np.hypot(*outward.T)
    keys, firsts, pair = np.unique(
        np.minimum(a, b) * count + np.maximum(a, b), return_index=True, return_inverse=True
    )

    def total(values: Floats) -> Floats:
        sums = [np.bincount(pair, column, len(keys)) for column in values.T]
        return np.column_stack(sums).astype(np.float64)  # of nothing, bincount gives integers

    length = total(lengths[:, None])[:, 0]
    normal = total(outward)
    enclosed = np.hypot(*normal.T) <= tolerance  # one lies all round the other
    normal[enclosed] = outward[firsts[enclosed]]
    real = length > 10 * tolerance
    centroid = total((low + high) / 2 * lengths[:, None])[real] / length[real, None]
    normal = normal[real] / np.maximum(np.hypot(*normal[real].T), 1e-300)[:, None]
    return SharedEdges(*np.divmod(keys[real], count), centroid, normal, length[real])
