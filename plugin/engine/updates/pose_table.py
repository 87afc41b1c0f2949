"""Poses in whole steps of a fine grid, so that differences add up with no drift."""

import math
from typing import NamedTuple

import numpy as np

from ...psr import Plain
from ...systems.geometry import Floats, Ints

FARTHEST = 2**50
"""No coordinate is more than so many steps from zero."""
_STEPS_PER_PIXEL = 64
_STEPS_PER_RADIAN = 2.0**16


def steps_per_unit(pixels_per_unit: float) -> Floats:
    """Returns the number of steps in one unit of x, of y and of the angle."""
    # Scaling by a power of two is exact.
    per_length = 2.0 ** math.ceil(math.log2(_STEPS_PER_PIXEL * pixels_per_unit))
    return np.array([per_length, per_length, _STEPS_PER_RADIAN])


class PoseTable(NamedTuple):
    """The x, the y and the angle of each entity that has a transform, or the speeds of those."""

    entities: Ints = np.empty(0, np.int64)
    """The entities' ids, in rising order."""
    steps: Ints = np.empty((0, 3), np.int64)
    """A row for each entity."""

    def _steps_of(self, entities: Ints) -> Ints:
        """Returns a row for each of the entities, with zeros for one that the table lacks."""
        if entities is self.entities:
            return self.steps
        steps = np.zeros((len(entities), 3), np.int64)
        _, old_rows, new_rows = np.intersect1d(
            self.entities, entities, assume_unique=True, return_indices=True
        )
        steps[new_rows] = self.steps[old_rows]
        return steps

    def delta_to(self, new: "PoseTable") -> Plain:
        """Returns four arrays with an item for each entity that moved, or None if none did.

        The first says how many rows on from the last such entity it is. The others are its moves.
        """
        moves = (new.steps - self._steps_of(new.entities)).T
        moved = np.flatnonzero(moves[0] | moves[1] | moves[2])
        if not len(moved):
            return None
        gaps = moved.copy()
        gaps[1:] -= moved[:-1]
        arrays = np.vstack([gaps, moves.take(moved, axis=1)])
        # Each is sent in the smallest signed type that holds its largest number.
        largest = np.abs(arrays).max(axis=1).tolist()
        types = [np.min_scalar_type(-number - 1) for number in largest]
        return [array.astype(dtype) for array, dtype in zip(arrays, types, strict=True)]

    def patched(self, entities: Ints, change: Plain) -> tuple["PoseTable", Ints]:
        """Returns the table of `entities` after a `delta_to`, and the rows of it that moved.

        Raises `ValueError` for a delta that does not fit.
        """
        steps = self._steps_of(entities)
        if change is None:
            return PoseTable(entities, steps), entities[:0]
        arrays = np.array(change)
        if arrays.dtype.kind != "i" or arrays.ndim != 2 or len(arrays) != 4:
            raise ValueError("its poses are not four rows of whole numbers")
        moved = arrays[0].cumsum(dtype=np.int64)
        if not (0 <= moved.min() <= moved.max() < len(entities)):
            raise ValueError("it moves an entity that has no transform")
        steps = steps.copy()
        steps[moved] += arrays[1:].T
        if not -FARTHEST <= steps.min() <= steps.max() <= FARTHEST:
            raise ValueError("a pose is out of range")
        return PoseTable(entities, steps), moved
