"""What a host is told when we take its pymunk objects out of the Space."""

from dataclasses import dataclass

import pymunk


@dataclass(frozen=True)
class ConstraintMovedEvent:
    """A host's constraint has followed a piece, or has gone. `old` has left the Space.

    When a restore or a reset gives one back, it is both `old` and `new`.
    """

    old: pymunk.Constraint
    new: pymunk.Constraint | None
    """None if what it held has gone, or neither of its ends could move any more."""


@dataclass(frozen=True)
class RemovedFromSpaceEvent:
    """A host's shapes have left the Space since their body broke, or with their body."""

    entity: int
    objects: tuple[pymunk.Body | pymunk.Shape, ...]
