"""Finds where fixed matter lies against some places, such as anchors or a tile's sides."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
import pymunk

from ...geometry import Floats, Ints, ranges
from ...physics import Physics, Points, corners_of
from ..model import HOST

REACH = 2.0
"""Matter touches a side if it is within this many pixels of it."""
_BEHIND = 0.5
"""A probe also reaches this many pixels behind its side."""
_END_GAP = 0.75
"""A probe stops this many pixels short of its side's ends, so that a corner is no contact."""
_FINE_ARC = 0.05
"""A round shape is tested as a polygon with a corner after each such angle, in radians."""


class Probes(NamedTuple):
    """Rectangles in the world. Each array has a row for each."""

    centers: Points
    outwards: Points
    """These unit vectors point away from the thing that asks."""
    half_lengths: Floats
    half_depths: Floats
    """The depth is measured along `outwards`, and the length across that."""

    @classmethod
    def along_sides(
        cls, middles: Points, outwards: Points, lengths: Floats, pixel: float
    ) -> "Probes":
        """Returns a thin probe just outside each of some straight sides."""
        half_depth = (REACH + _BEHIND) / 2 * pixel
        centers = middles + outwards * (half_depth - _BEHIND * pixel)
        half_lengths = np.maximum(lengths / 2 - _END_GAP * pixel, lengths / 8)
        return cls(centers, outwards, half_lengths, np.full(len(middles), half_depth))

    @property
    def boxes(self) -> Floats:
        """Each row has the least x and y of a probe, and then the greatest."""
        slants = np.abs(self.outwards.view(float).reshape(-1, 2))
        halves = slants * self.half_depths[:, None] + slants[:, ::-1] * self.half_lengths[:, None]
        centers = self.centers.view(float).reshape(-1, 2)
        return np.concatenate([centers - halves, centers + halves], axis=1)


class Touches(NamedTuple):
    """Has a row for each probe and each shape that overlap, in the same order in every run."""

    probes: Ints
    carriers: Ints
    """These are the shapes' entities, or `HOST`."""
    starts: Floats
    ends: Floats
    """The overlap runs between these two distances along the probe, from its centre."""
    backs: Floats
    """The whole shape reaches this far behind the probe's centre, against its `outwards`."""
    shapes: list[pymunk.Shape]

    def select(self, rows: Ints) -> "Touches":
        """Returns only some of the rows."""
        return Touches(
            self.probes[rows],
            self.carriers[rows],
            self.starts[rows],
            self.ends[rows],
            self.backs[rows],
            [self.shapes[row] for row in rows.tolist()],
        )


_NO_ROWS = np.empty(0, np.int64)
_NO_TOUCHES = Touches(_NO_ROWS, _NO_ROWS, np.empty(0), np.empty(0), np.empty(0), [])


def fixed_shapes_around(
    physics: Physics, boxes: Floats, but_for: Container[pymunk.Body]
) -> list[pymunk.Shape]:
    """Returns the solid shapes that nothing can push, in the box around some boxes."""
    if not len(boxes):
        return []
    around = pymunk.BB(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())
    followers = physics.core.bodies.followers
    return [
        shape
        for shape in physics.core.solid_shapes_in(around)
        if (body := shape.body) is not None
        and body not in but_for
        and body.body_type != pymunk.Body.DYNAMIC
        and physics.entity_of(body) not in followers
    ]


def find_touches(physics: Physics, probes: Probes, shapes: list[pymunk.Shape]) -> Touches:
    """Returns where some shapes overlap some probes."""
    if not shapes:
        return _NO_TOUCHES
    rows, shape_rows = _pairs_of_boxes(probes.boxes, np.array([shape.bb for shape in shapes]))
    if not len(rows):
        return _NO_TOUCHES
    near, shape_rows = np.unique(shape_rows, return_inverse=True)
    shapes = [shapes[index] for index in near.tolist()]
    starts, ends, backs = _overlaps(probes, rows, list(map(_outline, shapes)), shape_rows)
    carriers = np.array([physics.entity_of(shape) or HOST for shape in shapes])[shape_rows]
    touched = [shapes[index] for index in shape_rows.tolist()]
    order = np.lexsort((ends, starts, carriers, rows))
    overlapping = order[(starts <= ends)[order]]
    return Touches(rows, carriers, starts, ends, backs, touched).select(overlapping)


def _pairs_of_boxes(boxes: Floats, others: Floats) -> tuple[Ints, Ints]:
    """Returns the rows of each two boxes that overlap, without trying every pair."""
    order = boxes[:, 0].argsort()
    lefts = boxes[order, 0]
    widest = (boxes[:, 2] - boxes[:, 0]).max()
    firsts = lefts.searchsorted(others[:, 0] - widest)
    stops = lefts.searchsorted(others[:, 2], side="right")
    rows = order[ranges(firsts, stops)]
    other_rows = np.arange(len(others)).repeat(stops - firsts)
    one, other = boxes[rows], others[other_rows]
    overlap = ((one[:, :2] <= other[:, 2:]) & (other[:, :2] <= one[:, 2:])).all(axis=1)
    return rows[overlap], other_rows[overlap]


def _outline(shape: pymunk.Shape) -> Points:
    """Returns a shape's corners in the world, with the first once more at the end."""
    assert shape.body is not None
    corners = corners_of(shape, _FINE_ARC)
    closed = np.concatenate([corners, corners[:1]])
    return closed * complex(*shape.body.rotation_vector) + complex(*shape.body.position)


def _overlaps(
    probes: Probes, rows: Ints, outlines: list[Points], outline_rows: Ints
) -> tuple[Floats, Floats, Floats]:
    """Returns the `starts`, `ends` and `backs` for pairs of a probe and a convex outline.

    Each edge is clipped to the endless strip that the probe lies in. What is left of the edges
    spans all that the outline has of the strip. A pair that does not overlap ends before it starts.
    """
    corners = np.concatenate(outlines)
    sizes = np.array(list(map(len, outlines)))
    firsts = (sizes.cumsum() - sizes)[outline_rows]
    counts = sizes[outline_rows] - 1
    edges = ranges(firsts, firsts + counts)
    owners = rows.repeat(counts)
    # In a probe's frame, the real part is the depth, and the imaginary part runs along it.
    turns = probes.outwards[owners].conj()
    tails = (corners[edges] - probes.centers[owners]) * turns
    runs = (corners[edges + 1] - corners[edges]) * turns
    half_depths = probes.half_depths[owners]
    rises = np.where(np.abs(runs.real) < 1e-12, 1e-12, runs.real)
    at_back = (-half_depths - tails.real) / rises
    at_front = (half_depths - tails.real) / rises
    enters = np.maximum(np.minimum(at_back, at_front), 0)
    leaves = np.minimum(np.maximum(at_back, at_front), 1)
    places = tails.imag + runs.imag * np.array([enters, leaves])
    is_in_strip = enters <= leaves
    offsets = counts.cumsum() - counts
    starts = np.minimum.reduceat(np.where(is_in_strip, places.min(axis=0), np.inf), offsets)
    ends = np.maximum.reduceat(np.where(is_in_strip, places.max(axis=0), -np.inf), offsets)
    half_lengths = probes.half_lengths[rows]
    backs = -np.minimum.reduceat(tails.real, offsets)
    return np.maximum(starts, -half_lengths), np.minimum(ends, half_lengths), backs
