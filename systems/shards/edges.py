"""Finds where small things that move in straight lines first meet the edges of solid shapes.

An edge stops only what comes from in front of it, and no path's end ever gets behind it. So nothing
passes through a wall, however thin that is, and what starts inside a wall can leave.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints
from ..physics import Corners, Points

_SLACK = 1e-6
"""This share of a pixel keeps rounding from opening a gap, or from making a slide a new hit."""
_NO_NUMBERS = np.empty(0)
_NO_POINTS = np.empty(0, complex)
_FEW_BOXES = 8
"""Sorting the points pays only for more boxes than this."""
_SHORT_OF_IT = 0.9
"""A path that cuts a corner is stopped at this share of its way to the edge."""


class Edges(NamedTuple):
    """Some edges in the world. Each array has a row for each."""

    starts: Points
    normals: Points
    """Each points out of the solid. The edge runs from its start along the normal times 1j."""
    lengths: Floats
    velocities: Points

    @classmethod
    def of_rings(cls, rings: list[Corners]) -> "Edges":
        """Returns the edges of some polygons, whose corners go from +x toward +y."""
        starts = np.fromiter(itertools.chain.from_iterable(rings), complex)
        sizes = np.array([len(ring) for ring in rings], np.intp)
        following = np.arange(1, len(starts) + 1)
        following[sizes.cumsum() - 1] -= sizes
        ways = starts[following] - starts
        lengths = abs(ways)
        normals = ways * -1j / np.maximum(lengths, 1e-100)  # 0 for two corners that coincide
        return cls(starts, normals, lengths, np.zeros_like(starts))

    @classmethod
    def joined(cls, groups: "list[Edges]") -> "Edges":
        """Returns the edges of at least one group, one after another."""
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def select(self, rows: Ints | NDArray[np.bool_]) -> "Edges":
        """Returns a copy of some of the edges."""
        return Edges(*(column[rows] for column in self))  # type: ignore[arg-type]


def edges_of(
    solid: list[Corners], platforms: list[Corners], is_top: Callable[[complex], bool]
) -> Edges:
    """Returns all the edges of some solid polygons, and the tops of some one-way ones."""
    edges = Edges.of_rings(solid)
    if not platforms:
        return edges
    sides = Edges.of_rings(platforms)
    return Edges.joined([edges, sides.select(np.array(list(map(is_top, sides.normals.tolist()))))])


def are_inside(points: Points, rings: list[Corners], depth: float) -> NDArray[np.bool_]:
    """Returns which points lie at least that deep in one of some convex polygons."""
    if not rings:
        return np.zeros(len(points), bool)
    edges = Edges.of_rings(rings)
    heights = ((points[:, None] - edges.starts) * edges.normals.conj()).real
    heights[:, edges.normals == 0] = -np.inf
    firsts = np.cumsum([0, *map(len, rings[:-1])])
    return np.asarray((np.maximum.reduceat(heights, firsts, axis=1) < -depth).any(axis=1))


def rows_in_boxes(points: Points, margin: float, boxes: Floats) -> Iterator[tuple[int, Ints]]:
    """Yields the index of each box that has points within a margin of it, and their rows."""
    for index, rows in _rows_between(points.real, boxes[:, 0] - margin, boxes[:, 2] + margin):
        ys = points.imag.take(rows)
        rows = rows[(ys >= boxes[index, 1] - margin) & (ys <= boxes[index, 3] + margin)]
        if len(rows):
            yield index, rows


def _rows_between(values: Floats, lows: Floats, highs: Floats) -> Iterator[tuple[int, Ints]]:
    """Yields the index of each range that may have some of the values, and their rows."""
    if len(lows) <= _FEW_BOXES:
        for index in range(len(lows)):
            yield index, ((values >= lows[index]) & (values <= highs[index])).nonzero()[0]
        return
    order = values.argsort()
    firsts = values.take(order).searchsorted(lows)
    stops = values.take(order).searchsorted(highs, "right")
    for index in (firsts < stops).nonzero()[0].tolist():
        yield index, order[firsts[index] : stops[index]]


class Paths(NamedTuple):
    """The ways that some small polygons go. Each array has a row for each."""

    starts: Points
    ends: Points
    angles: Floats
    reaches: Floats
    """Each meets edges at no more than this distance from its centre."""
    slots: Ints
    corners_of: Callable[[Ints], Points]
    """It returns a row of corners for each of some slots. Few paths come near enough to need it."""
    least_clearance: float

    def select(self, rows: Ints) -> "Paths":
        """Returns a copy of some of the paths. Their corners are worked out once, for all uses."""
        corners = self.corners_of(self.slots[rows])
        return Paths(
            self.starts[rows],
            self.ends[rows],
            self.angles[rows],
            self.reaches[rows],
            np.arange(len(rows)),
            corners.__getitem__,
            self.least_clearance,
        )

    def corners(self, rows: Ints, normals: Points) -> Points:
        """Returns some polygons' corners from their centres, with the real part along a normal."""
        turns = np.exp(1j * self.angles[rows]) * normals.conj()
        return np.asarray(self.corners_of(self.slots[rows]) * turns[:, None])

    def clearances(self, rows: Ints, normals: Points) -> Floats:
        """Returns how far each centre is from a flat side with that normal, when they touch."""
        depths = -self.corners(rows, normals).real.min(axis=1)
        return np.asarray(np.minimum(np.maximum(depths, self.least_clearance), self.reaches[rows]))


class Hits(NamedTuple):
    """The first edge that each of some paths meets."""

    rows: Ints
    """These are the rows of those paths, in order."""
    shares: Floats
    """Each has gone this share of its way."""
    normals: Points
    heights: Floats
    """Its centre is then this far in front of the edge."""
    velocities: Points
    """These are the edges' own."""


def first_hits(
    paths: Paths, rows: Ints, edges: Edges, edge_rows: Ints, dt: float, pixel: float
) -> Hits:
    """Returns the hits among pairs of a path's row and an edge's. Edges are where they end up."""
    slack = _SLACK * pixel
    turns = edges.normals.take(edge_rows).conj()
    origins = edges.starts.take(edge_rows)
    # In an edge's frame, the real part is the height above it and the imaginary part is along it.
    ends = (paths.ends.take(rows) - origins) * turns
    starts = (paths.starts.take(rows) + edges.velocities.take(edge_rows) * dt - origins) * turns
    is_closing = (ends.real < starts.real - slack) & (starts.real >= 0)
    near = (is_closing & (ends.real < paths.reaches.take(rows))).nonzero()[0]
    if not len(near):
        return Hits(near, _NO_NUMBERS, _NO_POINTS, _NO_NUMBERS, _NO_POINTS)
    rows, edge_rows, starts, ends = rows[near], edge_rows[near], starts[near], ends[near]

    normals = edges.normals.take(edge_rows)
    half_lengths = edges.lengths.take(edge_rows) / 2
    clearances = paths.clearances(rows, normals)
    ways = ends - starts
    touching = np.maximum((clearances - starts.real) / ways.real, 0)
    crossing = -starts.real / ways.real
    from_middles = starts.imag - half_lengths
    half_lengths += slack
    touches = (touching <= 1) & (abs(from_middles + ways.imag * touching) <= half_lengths)
    crosses = (crossing <= 1) & (abs(from_middles + ways.imag * crossing) <= half_lengths)
    shares = np.where(touches, touching, crossing * _SHORT_OF_IT)
    found = (touches | crosses).nonzero()[0]
    # Of two edges that are met at once, the one that is met more squarely counts.
    found = found[np.lexsort((ways.real[found], shares[found], rows[found]))]
    is_first = np.ones(len(found), bool)
    is_first[1:] = rows[found[1:]] != rows[found[:-1]]
    found = found[is_first]
    heights = (starts.real + ways.real * shares)[found]
    velocities = edges.velocities.take(edge_rows[found])
    return Hits(rows[found], shares[found], normals[found], heights, velocities)
