"""Finds the edges that given pairs of polygons share.

For the few pairs that a cut makes, this is quicker than `shared_edges`. Points and vectors are
complex numbers here, so that multiplying turns them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .edges import SharedEdges
from .polygons import Ints, Polygons, ranges

_Points = NDArray[np.complex128]


def edges_between(polygons: Polygons, pairs: Sequence[tuple[int, int]]) -> SharedEdges:
    """Returns a row for each of the pairs that shares an edge, in the order given."""
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    rows, middles, spans = _shared_stretches(polygons, ends)
    is_first = np.ones(len(rows), bool)
    is_first[1:] = rows[1:] != rows[:-1]
    firsts = is_first.nonzero()[0]
    lengths = np.add.reduceat(abs(spans), firsts)
    centroids = np.add.reduceat(middles * abs(spans), firsts) / lengths
    ways = np.add.reduceat(spans, firsts)
    # Where one lies all round the other, the stretches cancel.
    ways = np.where(abs(ways) <= lengths * 1e-7, spans[firsts], ways)
    normals = ways / abs(ways) * -1j
    a, b = ends[rows[firsts]].T
    return SharedEdges(
        a, b, centroids.view(float).reshape(-1, 2), normals.view(float).reshape(-1, 2), lengths
    )


def _shared_stretches(polygons: Polygons, pairs: Ints) -> tuple[Ints, _Points, _Points]:
    """Finds each stretch along which an edge of a pair's second runs against one of its first.

    Returns the pair's row, the stretch's middle, and the vector along it as the first's edge runs.
    """
    if not len(pairs):
        return pairs[:, 0], np.empty(0, complex), np.empty(0, complex)
    members = polygons.select(pairs.ravel())  # so each pair's second follows its first
    start_points, end_points, owners = members.edges()
    starts = start_points.view(complex).ravel()
    ends = end_points.view(complex).ravel()
    tolerance = max(float(abs(starts - starts[0]).max()) * 2e-8, abs(starts[0]) * 1e-12)

    # Each edge of a first polygon is tried against each edge of the second.
    first_edges = members.ring_starts[members.starts]
    one = (owners & 1 == 0).nonzero()[0]
    low_others = first_edges[owners[one] + 1]
    high_others = first_edges[owners[one] + 2]
    other = ranges(low_others, high_others)
    one = one.repeat(high_others - low_others)

    lengths = abs(ends - starts)
    # Multiplying by this turns a vector into an edge's frame: real along it, imaginary aside.
    into_frame = (ends - starts).conj() / np.maximum(lengths, 1e-300)
    other_start = (starts.take(other) - starts.take(one)) * into_frame.take(one)
    on_line = (abs(other_start.imag) <= 4 * tolerance).nonzero()[0]
    one = one[on_line]
    other_end = (ends[other[on_line]] - starts[one]) * into_frame[one]
    # The other edge runs the opposite way, so its end comes first along the line.
    low = np.maximum(other_end.real, 0)
    high = np.minimum(other_start.real[on_line], lengths[one])
    is_shared = (abs(other_end.imag) <= 4 * tolerance) & (high - low > 10 * tolerance)
    one, low, high = one[is_shared], low[is_shared], high[is_shared]
    along = into_frame[one].conj()
    return owners[one] // 2, starts[one] + along * ((low + high) / 2), along * (high - low)
