"""Covers a grid of solid cells with convex parts, none with a corner in the middle of a side.

A body that slides along a side would catch on such a corner. There is a part for each run of cells
in a row, and one for each run in a column that has an open side longer than a cell. The parts
overlap. A corner that would lie within a side is pulled in a little.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...psr import Point

_PULL = 0.25
"""A corner is pulled in by this share of a cell."""
Part = tuple[tuple[float, float], ...]


def run_parts(solid: NDArray[np.bool_], step: Point, has_sides: bool = True) -> list[Part]:
    """Returns the parts for a grid that is indexed by row and column, with cells of size `step`.

    If nothing collides with its sides, the runs in columns are left out.
    """
    padded = np.pad(solid, 1)
    across, _ = _runs(padded[:-2], padded[1:-1], padded[2:], np.arange(len(solid)))
    turned = padded.T
    down, is_needed = _runs(turned[:-2], turned[1:-1], turned[2:], np.arange(solid.shape[1]))
    return _as_parts(across, down[is_needed & has_sides], step)


def run_parts_near(
    cells: NDArray[np.integer],
    is_solid: NDArray[np.bool_],
    step: Point,
    rows: Any,
    columns: Any,
    has_sides: bool = True,
) -> list[Part]:
    """Returns those of a grid's parts that may depend on some of its cells.

    `is_solid` has an entry for each number that a cell may hold. Only the rows and the columns
    beside those cells are read.
    """
    across, _ = _runs_near(cells, is_solid, rows, columns)
    down, is_needed = _runs_near(cells.T, is_solid, columns, rows)
    return _as_parts(across, down[is_needed & has_sides], step)


def run_parts_changed(
    solid: NDArray[np.bool_], step: Point, row: int, column: int
) -> tuple[list[Part], list[Part]]:
    """Returns the parts that go, and those that come, when one solid cell is emptied.

    Only the two rows and the two columns on each side of the cell are read.
    """
    # There is a band of five lines for each direction, with the cell and without, all run at once.
    padded = np.pad(solid, 2)
    bands = np.zeros((2, 2, 5, max(solid.shape) + 2), bool)
    bands[:, 0, :, 1 : solid.shape[1] + 1] = padded[row : row + 5, 2:-2]
    bands[:, 1, :, 1 : solid.shape[0] + 1] = padded[2:-2, column : column + 5].T
    bands[1, 0, 2, column + 1] = bands[1, 1, 2, row + 1] = False
    above, here, below = (bands[:, :, first : first + 3].reshape(12, -1) for first in range(3))
    corners, is_needed = _runs(above, here, below, np.arange(12))

    band = corners[:, 0, 1].astype(int) // 3
    is_down = band % 2 == 1
    corners[..., 1] += (np.where(is_down, column, row) - 1 - 3 * band)[:, None]
    before, after = (
        _as_parts(corners[band == first], corners[(band == first + 1) & is_needed], step)
        for first in (0, 2)
    )
    kept = set(before).intersection(after)
    return [part for part in before if part not in kept], [
        part for part in after if part not in kept
    ]


def _runs_near(
    cells: NDArray[np.integer], is_solid: NDArray[np.bool_], rows: Any, columns: Any
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    height, width = cells.shape
    lines = np.unique(np.add.outer(rows, (-1, 0, 1)).clip(0, height - 1))
    wanted = np.add.outer((-1, 0, 1), lines)
    padded = np.zeros((3, len(lines), width + 2), bool)
    padded[..., 1:-1] = is_solid.take(cells[wanted.clip(0, height - 1)])
    padded[(wanted < 0) | (wanted >= height)] = False
    corners, is_needed = _runs(padded[0], padded[1], padded[2], lines)
    xs = corners[..., 0]
    # A pulled corner must not decide this, since it may differ before and after a change.
    is_near = (np.ceil(xs[:, 1]) >= np.min(columns)) & (np.floor(xs[:, 0]) <= np.max(columns) + 1)
    return corners[is_near], is_needed[is_near]


def _as_parts(
    across: NDArray[np.float64], transposed: NDArray[np.float64], step: Point
) -> list[Part]:
    down = transposed[:, ::-1, ::-1]  # swaps x and y back, and keeps the winding
    corners = np.concatenate([across, down]) * np.array(step) + 0.0  # adding 0 turns -0 into 0
    if step[0] * step[1] <= 0:  # a mirrored grid has reversed the winding
        corners = corners[:, ::-1]
    return [
        ((x0, y0), (x1, y1), (x2, y2), (x3, y3))
        for x0, y0, x1, y1, x2, y2, x3, y3 in corners.reshape(-1, 8).tolist()
    ]


def _runs(
    above: NDArray[np.bool_], here: NDArray[np.bool_], below: NDArray[np.bool_], lines: Any
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Returns the four corners of each run in some rows, and whether it has a long open side.

    `here` has the grid's rows of the numbers `lines`, with an empty cell at each end.
    """
    row, start = (here[:, 1:] & ~here[:, :-1]).nonzero()
    _, end = (here[:, :-1] & ~here[:, 1:]).nonzero()

    def corner_xs(beside: NDArray[np.bool_]) -> tuple[Any, Any]:
        """Returns the runs' left and right, pulled in where the row beside ends there too."""
        shares_left = beside[row, start + 1] & ~beside[row, start]
        shares_right = beside[row, end] & ~beside[row, end + 1]
        return start + np.where(shares_left, _PULL, 0), end - np.where(shares_right, _PULL, 0)

    top_left, top_right = corner_xs(above)
    bottom_left, bottom_right = corner_xs(below)
    top = lines[row]
    corners = np.array(
        [(top_left, top), (top_right, top), (bottom_right, top + 1), (bottom_left, top + 1)]
    )
    open_above = here & ~above
    open_below = here & ~below
    is_open_pair = (open_above[:, 1:] & open_above[:, :-1]) | (
        open_below[:, 1:] & open_below[:, :-1]
    )
    open_pairs_so_far = is_open_pair.cumsum(axis=1)
    return corners.transpose(2, 0, 1), open_pairs_so_far[row, end] > open_pairs_so_far[row, start]
