"""The edges that given pairs of polygons share. For a few, plain Python is quicker than arrays."""

from collections.abc import Sequence

import numpy as np

from .edges import SharedEdges
from .polygons import Polygons

_Edge = tuple[complex, complex]


def edges_between(polygons: Polygons, pairs: Sequence[tuple[int, int]]) -> SharedEdges:
    """As `shared_edges`, for those of the pairs that touch, in their order."""
    edges = {each: _edges_of(polygons, each) for pair in pairs for each in pair}
    reach = max(
        (abs(own[0][0]) + abs(own[0][0] - own[len(own) // 2][0]) for own in edges.values()),
        default=0,
    )
    spread = max((abs(own[0][0] - own[len(own) // 2][0]) for own in edges.values()), default=0)
    tolerance = max(spread * 1e-7, reach * 1e-12)
    rows = []
    for a, b in pairs:
        if stretches := _stretches(edges[a], edges[b], tolerance):
            length, middle, way = 0.0, 0j, 0j
            for start, end in stretches:
                length += (own := abs(end - start))
                middle, way = middle + (start + end) * own, way + (end - start)
            if abs(way) <= tolerance:  # one lies all round the other
                way = stretches[0][1] - stretches[0][0]
            if length > 10 * tolerance:
                rows.append((a, b, middle / (2 * length), way / abs(way) * -1j, length))
    table = np.array(rows, complex).reshape(-1, 5)
    ends, points = table[:, :2].real.astype(np.int64), table.view(float)
    return SharedEdges(ends[:, 0], ends[:, 1], points[:, 4:6], points[:, 6:8], points[:, 8])


def _edges_of(polygons: Polygons, index: int) -> list[_Edge]:
    starts, marks, edges = polygons.starts.data, polygons.ring_starts.data, list[_Edge]()
    for ring in range(starts[index], starts[index + 1]):
        corners = polygons.points[marks[ring] : marks[ring + 1]].view(complex).ravel().tolist()
        edges += zip(corners, corners[1:] + corners[:1], strict=True)
    return edges


def _stretches(own: list[_Edge], others: list[_Edge], tolerance: float) -> list[_Edge]:
    """Along which the others run against its own, in its own direction."""
    found = []
    for start, end in own:
        length = abs(end - start)
        if length > tolerance:
            along, slack = length / (end - start), 4 * tolerance
            for head, tail in others:
                if -slack <= (until := (head - start) * along).imag <= slack:
                    since = (tail - start) * along
                    low, high = max(since.real, 0), min(until.real, length)
                    if abs(since.imag) <= slack and high - low > tolerance:
                        found.append((start + low / along, start + high / along))
    return found
