"""The forest of chunks: every path from a root to a leaf holds exactly one support chunk."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..geometry import Ints
from .errors import FractureError

MAX_DEPTH = 32


def check_forest(parent: Ints, support: NDArray[np.bool_]) -> None:
    count = len(parent)
    if (wild := np.flatnonzero((parent < -1) | (parent >= count))).size:
        raise FractureError(f"chunk {wild[0]} has the parent {parent[wild[0]]}, which is no chunk")
    supports, above = support.astype(np.int64), parent
    for _ in range(MAX_DEPTH):
        if (above < 0).all():
            break
        supports += (above >= 0) & support[above]
        above = np.where(above >= 0, parent[above], -1)
    else:
        chunk = np.argmax(above >= 0)
        raise FractureError(f"chunk {chunk}'s parents form a loop, or go deeper than {MAX_DEPTH}")
    if (wrong := np.flatnonzero(leaves(parent) & (supports != 1))).size:
        raise FractureError(
            f"the path from the root to chunk {wrong[0]} holds {supports[wrong[0]]} support "
            "chunks; every path from a root to a leaf holds exactly one"
        )


def leaves(parent: Ints) -> NDArray[np.bool_]:
    return ~np.isin(np.arange(len(parent)), parent)


def _ancestors(parent: Ints, chunk: int) -> Iterable[int]:
    while (chunk := int(parent[chunk])) >= 0:
        yield chunk


def support_counts(parent: Ints, support: NDArray[np.bool_]) -> Counter[int]:
    """How many support chunks lie under each chunk that is above support level."""
    nested = np.flatnonzero(support & (parent >= 0)).tolist()
    return Counter(above for chunk in nested for above in _ancestors(parent, chunk))


def highest_whole(parent: Ints, totals: Counter[int], members: Iterable[int]) -> tuple[int, ...]:
    """The highest chunks whose support descendants are all among `members`."""
    lines = {chunk: list(_ancestors(parent, chunk)) for chunk in members}
    held = Counter(above for line in lines.values() for above in line)
    whole = {above for above, count in held.items() if count == totals[above]}
    tops = {next(filter(whole.__contains__, line[::-1]), chunk) for chunk, line in lines.items()}
    return tuple(sorted(tops))
