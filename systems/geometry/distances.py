"""Says how a point lies to a few polygons, sooner than GEOS can be asked.

Corners are complex numbers here.
"""

from .splitting import Corners


def encloses(rings: list[Corners], point: complex) -> bool:
    """Returns whether a point lies in an area. On the outline, it may say either."""
    is_inside = False
    for ring in rings:
        start = ring[-1] - point
        for corner in ring:
            end = corner - point
            if (start.imag > 0) != (end.imag > 0):
                is_inside ^= ((start.conjugate() * end).imag > 0) == (end.imag > 0)
            start = end
    return is_inside


def distance_to(rings: list[Corners], point: complex) -> float:
    """Returns how far a point is from an area, which is 0 for one inside."""
    if encloses(rings, point):
        return 0.0
    return min(min(side_distances(ring, point)) for ring in rings)


def comes_within(convex: Corners, point: complex, reach: float) -> bool:
    """Returns whether any of a convex polygon lies within some distance of a point."""
    is_inside = True
    start = convex[-1]
    for end in convex:
        depth = ((point - start) * (end - start).conjugate()).imag
        if depth < -reach * abs(end - start):
            return False
        is_inside &= depth >= 0
        start = end
    return is_inside or min(side_distances(convex, point)) <= reach


def side_distances(ring: Corners, point: complex) -> list[float]:
    """Returns a point's distance from the side that ends at each corner of a ring."""
    gaps = []
    start = ring[-1]
    for end in ring:
        way = end - start
        share = ((point - start) / way).real if way else 0.0
        nearest = start if share <= 0 else end if share >= 1 else start + way * share
        gaps.append(abs(point - nearest))
        start = end
    return gaps
