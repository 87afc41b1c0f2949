"""Sorts sources before the things that read them, whatever loops there are."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)


def sources_first(nodes: Iterable[K], sources: Callable[[K], Iterable[K]]) -> list[K]:
    """Returns the nodes with each one behind its sources, and otherwise in the given order.

    A loop is opened at exactly one place.
    """
    ordered: list[K] = []
    seen: set[K] = set()
    for start in nodes:
        if start in seen:
            continue
        seen.add(start)
        # A depth-first search with its own stack, since a chain may be too long to recurse.
        stack = [(start, iter(sources(start)))]
        while stack:
            node, remaining = stack[-1]
            source = next((other for other in remaining if other not in seen), None)
            if source is None:
                ordered.append(node)
                stack.pop()
            else:
                seen.add(source)
                stack.append((source, iter(sources(source))))
    return ordered
