"""Convex parts for a grid of solid cells, of which none has a corner in the middle of a side.

There is one for each run of cells in a row, and one for each run in a column that has a straight
side longer than a cell. They overlap. A corner that would lie within a side is pulled in a little.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...psr import Point

_PULL = 0.25
"""Cells."""
Part = tuple[tuple[float, float], ...]


def run_parts(
    solid: NDArray[np.bool_], step: Point, rows: Any = None, columns: Any = None
) -> list[Part]:
    """`solid` is by row and column. With `rows` and `columns`, only the runs that lie in those."""
    padded = np.pad(solid, 1)
    across = _runs(padded, np.arange(len(solid)) if rows is None else rows)[0]
    down, is_needed = _runs(padded.T, np.arange(solid.shape[1]) if columns is None else columns)
    corners = np.concatenate([across, down[is_needed, ::-1, ::-1]]) * np.array(step) + 0.0
    corners = corners if step[0] * step[1] > 0 else corners[:, ::-1]
    return [
        ((a, b), (c, d), (e, f), (g, h))
        for a, b, c, d, e, f, g, h in corners.reshape(-1, 8).tolist()
    ]


def _runs(padded: NDArray[np.bool_], lines: Any) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each run's corners, and whether it has a long side."""
    above, own, below = (padded[lines + at] for at in range(3))
    at, start = (own[:, 1:] & ~own[:, :-1]).nonzero()
    end = (own[:, :-1] & ~own[:, 1:]).nonzero()[1]
    left, right = (
        [(other[at, inner] & ~other[at, outer]) * pull + place for other in (above, below)]
        for place, inner, outer, pull in (
            (start, start + 1, start, _PULL),
            (end, end, end + 1, -_PULL),
        )
    )
    top = lines[at]
    corners = np.array([(left[0], top), (right[0], top), (right[1], top + 1), (left[1], top + 1)])
    open_above, open_below = own & ~above, own & ~below
    pairs = (
        (open_above[:, 1:] & open_above[:, :-1]) | (open_below[:, 1:] & open_below[:, :-1])
    ).cumsum(axis=1)
    return corners.transpose(2, 0, 1), pairs[at, end] > pairs[at, start]
