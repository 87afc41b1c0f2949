"""Gathers the edges of many bodies into arrays."""

import math

import numpy as np

from ...geometry import Ints
from ..space import Bodies, Points, Rigid, corners_of
from .influence import Outlines


class OutlineGatherer:
    """Keeps the last outlines that it gave, since the next step mostly asks for the same."""

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._key: object = None
        self._outlines: Outlines

    def of_rows(self, rows: Ints) -> Outlines:
        """Returns the outlines of the bodies in some rows of the poses. There must be some."""
        key = rows.tobytes(), self._bodies.changes
        if key != self._key:
            self._key = key
            edges = [_edges_of(self._bodies.by_row[row]) for row in rows.tolist()]
            counts = np.fromiter(map(len, edges), np.int64, len(edges))
            starts, ends = np.concatenate(edges).T.copy()
            self._outlines = Outlines(starts, ends, counts, counts.cumsum() - counts)
        return self._outlines


def _edges_of(rigid: Rigid) -> Points:
    """Returns a row with the start and the end of each edge of a body."""
    if rigid.edges is None:
        shapes = rigid.loan.shapes if rigid.loan else rigid.shapes.values()
        rings = [corners_of(shape) for shape in shapes] or [np.zeros(1, complex)]
        edges = np.concatenate([np.column_stack([ring, np.roll(ring, -1)]) for ring in rings])
        center = rigid.loan.center if rigid.loan else rigid.collider.center
        edges -= complex(*center)
        # The polygon in a round outline is a little smaller than that.
        area = (edges[:, 0].conj() * edges[:, 1]).imag.sum() / 2
        rigid.edges = edges * (math.sqrt(rigid.collider.area / area) if area > 0 else 1.0)
    return rigid.edges
