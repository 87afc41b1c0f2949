"""Finds the edges that given pairs of polygons share.

For the few pairs that a cut makes, this is quicker than `shared_edges`. Points and vectors are
complex numbers here, so that multiplying turns them.
"""

from collections.abc import Sequence

import numpy as np

from .edges import SharedEdges
from .polygons import Polygons

_AT_ONCE = 40
"""The edges of this many pairs are all tried against each other in one array."""


def edges_between(polygons: Polygons, pairs: Sequence[tuple[int, int]]) -> SharedEdges:
    """Returns a row for each of the pairs that shares an edge, in the order given."""
    sums: dict[tuple[int, int], tuple[complex, complex, float, complex]] = {}
    for first in range(0, len(pairs), _AT_ONCE):
        for pair, start, span in _shared_stretches(polygons, set(pairs[first : first + _AT_ONCE])):
            weighted_middle, total_span, length, first_span = sums.get(pair, (0j, 0j, 0.0, span))
            weighted_middle += (start + span / 2) * abs(span)
            sums[pair] = weighted_middle, total_span + span, length + abs(span), first_span
    rows = []
    for pair in pairs:
        if pair not in sums:
            continue
        weighted_middle, span, length, first_span = sums[pair]
        if abs(span) <= length * 1e-7:  # one lies all round the other, so the stretches cancel
            span = first_span
        middle = weighted_middle / length
        normal = span / abs(span) * -1j
        rows.append((*pair, middle.real, middle.imag, normal.real, normal.imag, length))
    table = np.array(rows, float).reshape(-1, 7)
    a, b = table[:, :2].astype(np.int64).T
    return SharedEdges(a, b, centroid=table[:, 2:4], normal=table[:, 4:6], length=table[:, 6])


def _shared_stretches(
    polygons: Polygons, pairs: set[tuple[int, int]]
) -> list[tuple[tuple[int, int], complex, complex]]:
    """Finds each stretch along which an edge of a pair's second runs against one of its first.

    Returns the pair, the stretch's start, and the vector along it as the first's edge runs.
    """
    members = sorted({member for pair in pairs for member in pair})
    start_points, end_points, owners = polygons.select(members).edges()
    starts = start_points.view(complex).ravel()
    ends = end_points.view(complex).ravel()
    offsets = starts - starts[0]
    tolerance = max(float(np.abs(offsets).max()) * 2e-8, abs(starts[0]) * 1e-12)
    lengths = np.abs(ends - starts)
    # Multiplying by this turns a vector into an edge's frame: real along it, imaginary aside.
    into_frame = (ends - starts).conj() / np.maximum(lengths, 1e-300)
    # One product gives how far each edge's start is to the side of each edge's line.
    lines = np.array([into_frame.imag, into_frame.real, -(offsets * into_frame).imag]).T
    aside = lines @ np.array([offsets.real, offsets.imag, np.ones(len(starts))])
    starts_on_line = np.abs(aside) <= 4 * tolerance
    one, other = np.divmod(starts_on_line.ravel().nonzero()[0], len(starts))
    other_start = (starts[other] - starts[one]) * into_frame[one]
    other_end = (ends[other] - starts[one]) * into_frame[one]
    # The other edge runs the opposite way, so its end comes first along the line.
    low = np.maximum(other_end.real, 0)
    high = np.minimum(other_start.real, lengths[one])
    is_shared = (np.abs(other_end.imag) <= 4 * tolerance) & (high - low > 10 * tolerance)
    one, other, low, high = (column[is_shared] for column in (one, other, low, high))
    along = into_frame[one].conj()
    columns = owners[one], owners[other], starts[one] + along * low, along * (high - low)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    stretches = (((members[a], members[b]), start, span) for a, b, start, span in rows)
    return [stretch for stretch in stretches if stretch[0] in pairs]
