"""Poses in whole steps of a fine grid, so that differences add up with no drift."""

import math
from typing import NamedTuple

import numpy as np

from ...psr import Plain
from ...systems.geometry import Floats, Ints

FARTHEST = 2**50
"""In steps."""


def steps_per_unit(pixels_per_unit: float) -> Floats:
    """For x, y and the angle: 64 to a pixel, and 65,536 to a radian."""
    along = 2.0 ** math.ceil(math.log2(64 * pixels_per_unit))
    return np.array([along, along, 2.0**16])


class PoseTable(NamedTuple):
    entities: Ints = np.empty(0, np.int64)
    """In order."""
    steps: Ints = np.empty((0, 3), np.int64)

    def _steps_of(self, entities: Ints) -> Ints:
        """Zero for one that is new."""
        if entities is self.entities:
            return self.steps
        steps = np.zeros((len(entities), 3), np.int64)
        _, here, there = np.intersect1d(self.entities, entities, True, return_indices=True)
        steps[there] = self.steps[here]
        return steps

    def delta_to(self, new: "PoseTable") -> Plain:
        """Four rows: how many entities on the next one is, and its moves. None if none moved."""
        moves = (new.steps - self._steps_of(new.entities)).T
        at = np.flatnonzero(moves[0] | moves[1] | moves[2])
        if not len(at):
            return None
        gaps = at.copy()
        gaps[1:] -= at[:-1]
        rows = np.vstack([gaps, moves.take(at, axis=1)])
        sizes = np.abs(rows).max(axis=1).tolist()
        return [
            row.astype(np.min_scalar_type(-size - 1)) for row, size in zip(rows, sizes, strict=True)
        ]

    def patched(self, entities: Ints, rows: Plain) -> tuple["PoseTable", Ints]:
        """The new table, and the places in it that have moved. Raises `ValueError`."""
        steps = self._steps_of(entities)
        if rows is None:
            return PoseTable(entities, steps), entities[:0]
        rows = np.array(rows)
        if rows.dtype.kind != "i" or rows.ndim != 2 or len(rows) != 4:
            raise ValueError("its poses are not four rows of whole numbers")
        at, steps = rows[0].cumsum(dtype=np.int64), steps.copy()
        if not (0 <= at.min() <= at.max() < len(entities)):
            raise ValueError("it moves an entity that has no transform")
        steps[at] += rows[1:].T
        if not -FARTHEST <= steps.min() <= steps.max() <= FARTHEST:
            raise ValueError("a pose is out of range")
        return PoseTable(entities, steps), at
