"""Keeps the flood's channels in step with the static matter, in and beside all that is wet."""

from collections.abc import Iterable

import numpy as np

from ...ecs import App
from ..geometry import Floats
from ..physics import Physics, StaticMatter
from .channels import FAR, Channels, keys_of, read_room
from .flood import Flood

_BLOCK = 32
"""Columns are read this many at a time."""
MOST_COLUMNS = 16_384
"""The water spreads over no more columns than this. Their ends then hold it as walls would."""

_Range = tuple[int, int]
"""These are the first and the last of some columns."""


class Survey:
    """Reads more columns as the water spreads, and reads them again when the ground changes."""

    def __init__(self, app: App, flood: Flood) -> None:
        self._physics = app.service(Physics)
        self._flood = flood
        self._matter: StaticMatter | None = None
        self._surveyed: Channels | None = None
        self._blocks: set[int] = set()
        self._outskirts = np.empty(0, np.int64)
        """These gaps are in a block that lacks a neighbour."""

    def catch_up(self) -> None:
        """Reads again the columns in which matter has changed."""
        flood = self._flood
        if self._matter is None or not flood.is_surveyed:
            self._matter = self._physics.static_matter()
            self._matter.take_changes()
            flood.is_surveyed = True
            self._read(_ranges_of(self._present_blocks()))
        elif (boxes := self._matter.take_changes()) is not None:
            places = flood.grid.places(boxes[:, ::2].clip(-FAR, FAR))
            lows, highs = np.floor(places[:, 0]) - 1, np.ceil(places[:, 1])
            columns = np.unique(flood.state.gaps[:, 0])
            marks = np.bincount(columns.searchsorted(lows), minlength=len(columns) + 1)
            marks -= np.bincount(columns.searchsorted(highs, "right"), minlength=len(columns) + 1)
            self._read(_runs(columns[marks.cumsum()[:-1] > 0].astype(int).tolist()))

    def stop(self) -> None:
        """Stops watching the ground, since there is no water."""
        self._matter = self._surveyed = None

    def cover(self, left: float, right: float) -> None:
        """Reads the columns between two x, and a block on each side, if they are not there yet."""
        self.catch_up()
        first, last = np.rint(self._flood.grid.places(np.array([left, right]))) // _BLOCK
        self._add_blocks(set(range(int(first) - 1, int(last) + 2)))

    def spread(self) -> None:
        """Reads the next blocks where the water is coming near the end of those that there are."""
        state = self._flood.state
        self._present_blocks()
        if state.depths.take(self._outskirts).any():
            wet = set((state.gaps[state.depths > 0, 0] // _BLOCK).astype(int).tolist())
            self._add_blocks({block + side for block in wet for side in (-1, 1)})

    def _add_blocks(self, wanted: set[int]) -> None:
        present = self._present_blocks()
        room = max(MOST_COLUMNS // _BLOCK - len(present), 0)
        self._read(_ranges_of(sorted(wanted - present)[:room]))

    def _present_blocks(self) -> set[int]:
        if not self._flood.exists:
            return set()
        channels = self._flood.channels
        if channels is not self._surveyed:
            self._surveyed = channels
            blocks = (channels.columns // _BLOCK).astype(np.int64)
            self._blocks = set(np.unique(blocks).tolist())
            outer = [each for each in self._blocks if not {each - 1, each + 1} <= self._blocks]
            self._outskirts = np.isin(blocks, outer).nonzero()[0]
        return self._blocks

    def _read(self, column_ranges: list[_Range]) -> None:
        """Replaces the gaps and the openings of some columns, and keeps the water that they had."""
        if not column_ranges:
            return
        assert self._matter is not None
        state, grid = self._flood.state, self._flood.grid
        gaps, openings = state.gaps, state.openings
        for first, last in column_ranges:
            left, right = grid.middles(np.array([first, last + 1])).tolist()
            solid, _ = self._matter.outlines_in((left, -FAR, right, FAR))
            new_gaps, new_openings = read_room(grid, solid, first, last)
            gaps = _spliced(gaps, new_gaps, first, last)
            openings = _spliced(openings, new_openings, first, last)
        if np.array_equal(gaps, state.gaps) and np.array_equal(openings, state.openings):
            return
        speeds = _speeds_in(openings, state.openings, state.speeds)
        depths = _carried_over(state.gaps, state.depths, gaps)
        self._flood.change(gaps=gaps, openings=openings, depths=depths, speeds=speeds)


def _runs(numbers: Iterable[int]) -> list[_Range]:
    """Returns the first and the last of each run of consecutive numbers."""
    runs: list[_Range] = []
    for number in sorted(numbers):
        follows = bool(runs) and runs[-1][1] == number - 1
        runs.append((runs.pop()[0] if follows else number, number))
    return runs


def _ranges_of(blocks: Iterable[int]) -> list[_Range]:
    return [(first * _BLOCK, (last + 1) * _BLOCK - 1) for first, last in _runs(blocks)]


def _spliced(rows: Floats, new_rows: Floats, first: int, last: int) -> Floats:
    start, stop = rows[:, 0].searchsorted((first, last + 1))
    return np.concatenate([rows[:start], new_rows, rows[stop:]])


def _speeds_in(openings: Floats, old_openings: Floats, old_speeds: Floats) -> Floats:
    """Returns the speeds in new openings. Each has that of the lowest old one that it overlaps."""
    columns, sills, lintels = openings.T
    rows = keys_of(old_openings).searchsorted(columns + 1j * sills, "right")
    old_columns, old_sills, _ = np.vstack([old_openings, (np.inf, 0, 0)])[rows].T
    overlaps = (old_columns == columns) & (old_sills < lintels)
    return np.append(np.where(overlaps, old_speeds[rows], 0.0), 0.0)


def _carried_over(old_gaps: Floats, old_depths: Floats, gaps: Floats) -> Floats:
    """Returns the depths of new gaps. Water stays where it was, or rises over what is new there."""
    depths = np.zeros(len(gaps))
    keys = keys_of(gaps)
    rows = np.minimum(keys.searchsorted(keys_of(old_gaps)), len(gaps) - 1)
    is_same = (gaps[rows] == old_gaps).all(axis=1)
    depths[rows[is_same]] = old_depths[is_same]
    for old in np.flatnonzero(~is_same & (old_depths > 0)).tolist():
        column, floor, ceiling = old_gaps[old].tolist()
        left_over = old_depths.item(old)
        surface = min(floor + left_over, ceiling)
        lowest, highest = keys.searchsorted([complex(column, floor), complex(column, surface)])
        for row in range(lowest, highest):
            _, its_floor, its_ceiling = gaps[row].tolist()
            share = min(its_ceiling - max(its_floor, floor), left_over)
            depths[row] += share
            left_over -= share
        depths[highest] += left_over
    return depths
