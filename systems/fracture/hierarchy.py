"""The forest of chunks, in which each path from a root to a leaf has exactly one support chunk.

The functions take `parent`, which gives each chunk's parent or -1, and `support`, which is true for
each support chunk.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..geometry import Ints
from .errors import FractureError

MAX_DEPTH = 32


def check_forest(parent: Ints, support: NDArray[np.bool_]) -> None:
    """Raises `FractureError` unless the parents form trees with one support chunk on each path."""
    orphans = np.flatnonzero((parent < -1) | (parent >= len(parent)))
    if orphans.size:
        orphan = orphans[0]
        raise FractureError(f"chunk {orphan} has the parent {parent[orphan]}, which is no chunk")
    # All the chunks climb toward their roots together, counting the support chunks on the way.
    on_path = support.astype(np.int64)
    above = parent
    for _ in range(MAX_DEPTH):
        if (above < 0).all():
            break
        on_path += (above >= 0) & support[above]
        above = np.where(above >= 0, parent[above], -1)
    else:
        chunk = np.argmax(above >= 0)
        raise FractureError(f"chunk {chunk}'s parents form a loop, or go deeper than {MAX_DEPTH}")
    wrong = np.flatnonzero(leaves(parent) & (on_path != 1))
    if wrong.size:
        raise FractureError(
            f"the path from the root to chunk {wrong[0]} holds {on_path[wrong[0]]} support "
            "chunks; every path from a root to a leaf holds exactly one"
        )


def leaves(parent: Ints) -> NDArray[np.bool_]:
    """Returns a mask that is true for each chunk with no children."""
    return ~np.isin(np.arange(len(parent)), parent)


def _ancestors(parent: Ints, chunk: int) -> Iterable[int]:
    """Yields a chunk's parent, then that one's parent, and so on up to the root."""
    while (chunk := int(parent[chunk])) >= 0:
        yield chunk


def support_counts(parent: Ints, support: NDArray[np.bool_]) -> Counter[int]:
    """Returns how many support chunks lie under each chunk that is above support level."""
    nested = np.flatnonzero(support & (parent >= 0)).tolist()
    return Counter(above for chunk in nested for above in _ancestors(parent, chunk))


def highest_whole(parent: Ints, totals: Counter[int], members: Iterable[int]) -> tuple[int, ...]:
    """Returns the highest chunks whose support descendants are all among `members`.

    `totals` is the result of `support_counts`.
    """
    ancestors = {chunk: list(_ancestors(parent, chunk)) for chunk in members}
    members_under = Counter(above for path in ancestors.values() for above in path)
    whole = {above for above, count in members_under.items() if count == totals[above]}
    # A member stands for itself if none of its ancestors is whole.
    highest = {
        next(filter(whole.__contains__, reversed(path)), chunk) for chunk, path in ancestors.items()
    }
    return tuple(sorted(highest))
