"""Gives a host's `separate` handlers their shapes in the order that the host asked for.

pymunk does so in a step. When a shape is removed, it gives every handler the same order.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pymunk


@dataclass
class _OrderedHandler:
    """Calls a handler with the arbiter turned the way that its collision types say."""

    handler: Callable[[pymunk.Arbiter, pymunk.Space, Any], None]
    types: tuple[int | None, int | None]

    def __call__(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: Any) -> None:
        first, second = arbiter.shapes
        # pymunk has no setter for the flag that orders the shapes, the normal and the points.
        contact = vars(arbiter)["_arbiter"]
        was_swapped = contact.swapped
        if self._count_matches(second, first) > self._count_matches(first, second):
            contact.swapped = not was_swapped
        try:
            self.handler(arbiter, space, data)
        finally:
            contact.swapped = was_swapped

    def _count_matches(self, first: pymunk.Shape, second: pymunk.Shape) -> int:
        """Counts them, since one shape's type may have been changed after the two last touched."""
        return (first.collision_type == self.types[0]) + (second.collision_type == self.types[1])


@contextlib.contextmanager
def separating_in_order(space: pymunk.Space) -> Iterator[None]:
    """Within the block, removing a shape calls each `separate` handler as a step would."""
    replaced = []
    for types, callbacks in space._handlers.items():
        if callbacks.separate is not None:
            ordered = _OrderedHandler(callbacks.separate, types)
            callbacks.separate = ordered
            replaced.append((callbacks, ordered))
    try:
        yield
    finally:
        for callbacks, ordered in replaced:
            if callbacks.separate is ordered:  # or the handler has registered another
                callbacks.separate = ordered.handler
