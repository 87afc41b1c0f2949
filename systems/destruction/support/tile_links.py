"""Which tiles of a map hold which, and the search for those that a change has cut off.

Every tile has a way to one that holds by itself. So when one goes, only its neighbours need
looking at, and the search ends as soon as they have found each other again.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...fracture import WORLD
from ...fracture.partition import component_labels
from ...geometry import Ints

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
"""Each of these bits says that a tile reaches that side of its cell."""
SOLID = 16
"""It cannot break."""
PINNED = 32
"""It was placed with nothing to hold it, and so holds to the world."""
PROPPED = 64
"""It touches other fixed matter."""
PRESENT = 128
HOLDS = SOLID | PINNED | PROPPED
WHOLE = PRESENT | UP | DOWN | LEFT | RIGHT

MOST_FALLING = 20_000
"""A group of more tiles than this stays where it is."""
_NEARBY = 64
"""A search spreads evenly over this many tiles, and then heads down, where the floor is."""


@dataclass(eq=False)
class _Search:
    """The tiles that have been reached from one neighbour of a change."""

    cells: list[int]
    waiting: deque[int]
    is_held: bool = False
    merged_into: "_Search | None" = None

    def whole(self) -> "_Search":
        """Returns the search that this one is a part of by now."""
        search = self
        while search.merged_into is not None:
            search = search.merged_into
        return search

    def take_in(self, other: "_Search") -> None:
        """Goes on for another search too, which it has met."""
        other.merged_into = self
        self.cells += other.cells
        self.waiting += other.waiting
        self.is_held |= other.is_held


class TileLinks:
    """Has a byte of bits for each cell, column after column, with empty cells all round.

    A *cell* here is an index of those bytes.
    """

    def __init__(self, by_row: NDArray[np.uint8]) -> None:
        self.stride = len(by_row) + 2
        """This leads from a cell to the one on its right."""
        self.bits = bytearray(np.pad(by_row.T, 1).tobytes())
        self.array = np.frombuffer(self.bits, np.uint8)
        """This is a view of the same bytes."""
        self.by_row = self.array.reshape(-1, self.stride)[1:-1, 1:-1].T
        """So is this, and it is indexed as the map's cells are."""
        self.ways = (
            (UP, -1, DOWN),
            (LEFT, -self.stride, RIGHT),
            (RIGHT, self.stride, LEFT),
            (DOWN, 1, UP),
        )
        """Each has a side, the step to the cell beyond it, and that one's side. Down is last."""

    def cell_at(self, column: int, row: int) -> int:
        """Returns the cell of a column and a row of the map."""
        return (column + 1) * self.stride + row + 1

    def places_of(self, cells: Ints) -> tuple[Ints, Ints]:
        """Returns the columns and the rows of some cells."""
        columns, rows = np.divmod(cells, self.stride)
        return columns - 1, rows - 1

    def neighbours(self, cell: int) -> list[int]:
        """Returns the cells whose tiles touch this one's."""
        bits = self.bits
        sides = bits[cell]
        return [
            cell + step
            for side, step, back in self.ways
            if sides & side and bits[cell + step] & back
        ]

    def change(self, cell: int, bits: int) -> list[list[int]]:
        """Gives a cell other bits, and returns each group of tiles that no longer has a hold."""
        before = self.bits[cell]
        seeds = self.neighbours(cell)
        self.bits[cell] = bits
        if not before & ~bits:
            return []
        if bits:
            seeds.append(cell)
        return self._groups_cut_off(seeds, is_one_held=not before & HOLDS)

    def _groups_cut_off(self, seeds: list[int], is_one_held: bool) -> list[list[int]]:
        """Searches from all the seeds by turns, so that the cost is that of the smaller sides."""
        running = [_Search([seed], deque([seed])) for seed in seeds]
        reached = dict(zip(seeds, running, strict=True))
        groups = []
        while len(running) > is_one_held:
            for search in running:
                if search.merged_into is None and search.waiting:
                    self._advance(search, reached)
            running = [search for search in running if search.merged_into is None]
            if any(search.is_held for search in running):
                is_one_held = False  # The one that must be held has been found.
                running = [search for search in running if not search.is_held]
            groups += [search.cells for search in running if not search.waiting]
            running = [search for search in running if search.waiting]
        return groups

    def _advance(self, search: _Search, reached: dict[int, _Search]) -> None:
        is_nearby = len(search.cells) < _NEARBY
        cell = search.waiting.popleft() if is_nearby else search.waiting.pop()
        if len(search.cells) > MOST_FALLING:
            self.bits[cell] |= PINNED
        if self.bits[cell] & HOLDS:
            search.is_held = True
            return
        for other in self.neighbours(cell):
            if other not in reached:
                reached[other] = search
                search.cells.append(other)
                search.waiting.append(other)
            elif (met := reached[other].whole()) is not search:
                search.take_in(met)

    def unheld(self) -> tuple[Ints, Ints]:
        """Returns all the cells that have no way to a hold, and a label for the group of each."""
        bits = self.array
        stride = self.stride
        # The tiles that hang together in a column are taken as one run.
        is_first = bits > 0
        is_first[1:] &= (bits[1:] & UP == 0) | (bits[:-1] & DOWN == 0)
        runs = is_first.cumsum(dtype=np.int32) - 1
        count = int(runs[-1]) + 1
        touches_right = (bits[:-stride] & RIGHT > 0) & (bits[stride:] & LEFT > 0)
        is_repeat = np.roll(touches_right, 1) & ~is_first[:-stride] & ~is_first[stride:]
        lefts = np.flatnonzero(touches_right & ~is_repeat)
        holding = np.unique(runs[bits & HOLDS > 0])
        ends = np.append(runs[lefts + stride], np.full(len(holding), WORLD))
        labels = component_labels(np.arange(count), count, np.append(runs[lefts], holding), ends)
        cells = np.flatnonzero((labels != labels[-1])[runs] & (bits > 0))
        return cells, labels[runs[cells]]
