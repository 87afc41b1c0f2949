"""The edges that given pairs of polygons share, as after a cut, which makes only a few."""

from collections.abc import Sequence

import numpy as np

from .edges import SharedEdges
from .polygons import Polygons

_AT_ONCE = 40
"""Pairs whose edges are all tried against each other in one array."""


def edges_between(polygons: Polygons, pairs: Sequence[tuple[int, int]]) -> SharedEdges:
    """As `shared_edges`, for those of the pairs that touch, in their order."""
    sums: dict[tuple[int, int], list[complex]] = {}
    for first in range(0, len(pairs), _AT_ONCE):
        some = pairs[first : first + _AT_ONCE]
        for pair, start, way in _stretches(polygons, set(some)):
            total = sums.setdefault(pair, [0j, 0j, 0j, way])
            total[:3] = total[0] + (start + way / 2) * abs(way), total[1] + way, total[2] + abs(way)
    rows = []
    for pair in filter(sums.__contains__, pairs):
        middle, way, length, first_way = sums[pair]
        way = way if abs(way) > length.real * 1e-7 else first_way  # one may lie all round the other
        rows.append((*pair, middle / length, way / abs(way) * -1j, length))
    table = np.array(rows, complex).reshape(-1, 5)
    ends, points = table[:, :2].real.astype(np.int64), table.view(float)
    return SharedEdges(ends[:, 0], ends[:, 1], points[:, 4:6], points[:, 6:8], points[:, 8])


def _stretches(
    polygons: Polygons, pairs: set[tuple[int, int]]
) -> list[tuple[tuple[int, int], complex, complex]]:
    """Where the second of a pair runs against the first: the start, and the first one's way."""
    members = sorted({each for pair in pairs for each in pair})
    corners, following, owners = polygons.select(members).edges()
    starts, ends = corners.view(complex).ravel(), following.view(complex).ravel()
    offsets = starts - starts[0]
    tolerance = max(float(np.abs(offsets).max()) * 2e-8, abs(starts[0]) * 1e-12)
    lengths = np.abs(ends - starts)
    along = (ends - starts).conj() / np.maximum(lengths, 1e-300)
    # How far each corner is to the side of each edge, in one product.
    lines = np.array([along.imag, along.real, -(offsets * along).imag]).T
    is_on = (
        np.abs(lines @ np.array([offsets.real, offsets.imag, np.ones(len(starts))]))
        <= 4 * tolerance
    )
    one, other = np.divmod(is_on.ravel().nonzero()[0], len(starts))
    until, since = ((own[other] - starts[one]) * along[one] for own in (starts, ends))
    low, high = np.maximum(since.real, 0), np.minimum(until.real, lengths[one])
    is_shared = (np.abs(since.imag) <= 4 * tolerance) & (high - low > 10 * tolerance)
    one, other, low, high = (own[is_shared] for own in (one, other, low, high))
    ways = along[one].conj()
    columns = owners[one], owners[other], starts[one] + ways * low, ways * (high - low)
    rows = zip(*(own.tolist() for own in columns), strict=True)
    found = (((members[a], members[b]), start, way) for a, b, start, way in rows)
    return [row for row in found if row[0] in pairs]
