"""Finds the tiles that reach out further than their material can bear.

The tiles that lie on each other in a column are a *stack*. One that has a hold in it is grounded.
Any other hangs from the stacks beside it, as a beam does: with a neck of thickness `t` and a height
of `h`, it reaches `t * sqrt(tension / (3 * density * gravity * h))` beyond that neck.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator

from .tile_links import HOLDS, TileLinks

Stack = tuple[int, int]
"""It has its top cell, and the cell below its bottom one."""

_MOST_STACKS = 256
"""One search looks at this many hanging stacks, and takes those beyond them to be grounded."""


class Overhangs:
    """Searches one map, as it is now."""

    def __init__(self, links: TileLinks, reach_of: Callable[[Stack], float]) -> None:
        """`reach_of` says how many columns the strongest tile of a neck would reach in one row."""
        self._links = links
        self._reach_of = reach_of
        self._seen: set[Stack] = set()

    def too_long_near(self, cells: Iterable[int]) -> list[int]:
        """Returns the cells that break off, among all that hang together with some cells."""
        breaking: list[int] = []
        for cell in cells:
            if self._links.bits[cell]:
                stack = self._stack_at(cell)
                if stack not in self._seen and not self._is_grounded(stack):
                    for top, stop in self._too_long(stack):
                        breaking += range(top, stop)
                self._seen.add(stack)
        return breaking

    def _stack_at(self, cell: int) -> Stack:
        bits = self._links.bits
        return bits.rfind(0, 0, cell) + 1, bits.find(0, cell)

    def _is_grounded(self, stack: Stack) -> bool:
        top, stop = stack
        return bool((self._links.array[top:stop] & HOLDS).any())

    def _beside(self, stack: Stack) -> Iterator[Stack]:
        """Yields each stack that touches one."""
        for step in (-self._links.stride, self._links.stride):
            cell, stop = stack[0] + step, stack[1] + step
            while cell < stop:
                if self._links.bits[cell]:
                    other = self._stack_at(cell)
                    yield other
                    cell = other[1]
                cell += 1

    def _too_long(self, first: Stack) -> list[Stack]:
        hanging = {first: list(self._beside(first))}
        waiting = [first]
        for stack in waiting:  # which grows meanwhile
            for other in hanging[stack]:
                is_new = other not in hanging and len(hanging) < _MOST_STACKS
                if is_new and not self._is_grounded(other):
                    hanging[other] = list(self._beside(other))
                    waiting.append(other)
        self._seen.update(hanging)
        # Each entry has how many columns a stack is short of reaching, which is below 0 if it does.
        heap = [
            (1 - self._reach(stack, other), stack)
            for stack, beside in hanging.items()
            for other in beside
            if other not in hanging
        ]
        heapq.heapify(heap)
        while heap and heap[0][0] <= 0:
            shortfall, stack = heapq.heappop(heap)
            for other in hanging.pop(stack, ()):
                if other in hanging:
                    heapq.heappush(heap, (1 + max(shortfall, -self._reach(other, stack)), other))
        return sorted(hanging)

    def _reach(self, stack: Stack, holder: Stack) -> float:
        """Returns how many columns can hang from a holder by the neck that a stack has there."""
        top, stop = stack
        stride = self._links.stride
        shift = (top // stride - holder[0] // stride) * stride
        neck = max(top, holder[0] + shift), min(stop, holder[1] + shift)
        return self._reach_of(neck) * (neck[1] - neck[0]) / math.sqrt(stop - top)
