"""An actor: one connected piece of a family."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..geometry import Ints
from .errors import ReleasedError
from .hierarchy import highest_whole

if TYPE_CHECKING:
    from .damage import DamageMaterial, DamageProgram
    from .family import Family
    from .group import Group
    from .joint import Joint


_CHANGE_OVERHEAD = 8
"""A `_Change` with no chunks counts as this many numbers."""


class _Change(NamedTuple):
    """The chunks that one split took from an actor and gave to it, as a link in a chain."""

    lost: Sequence[int] | Ints
    gained: Sequence[int]
    earlier: "_Change | None"


class Actor:
    """One connected piece of a family, which you would give one rigid body.

    Its chunks never change: a split ends it, and every piece is a new actor. An actor that has
    ended still answers `chunks` and `anchored`, so old events stay true.
    """

    __slots__ = ("_anchors", "_base", "_changes", "_pending", "family", "group", "index", "size")

    def __init__(
        self, family: "Family", index: int, chunks: Sequence[int] | Ints, anchors: int = 0
    ) -> None:
        self.family = family
        self.index = index
        """This is unique among the family's living actors. A split's remainder inherits it."""
        self.size = len(chunks)
        """This is how many chunks it has."""
        self.group: Group | None = None
        self._anchors = anchors
        """This counts its intact bonds to the world."""
        # Its chunks are `_base` with `_changes` applied. They are listed only when asked for, so
        # chipping a large actor does not copy all that remains of it.
        self._base = chunks
        self._changes: _Change | None = None
        self._pending = 0
        """This is about how many numbers `_changes` holds."""

    def _remainder(
        self, lost: Sequence[int] | Ints, gained: Sequence[int], anchors: int
    ) -> "Actor":
        """Returns the actor that takes over this one's index, less some chunks and plus others."""
        remainder = Actor(self.family, self.index, self._base, anchors)
        remainder.size = self.size - len(lost) + len(gained)
        remainder._changes = _Change(lost, gained, self._changes)
        remainder._pending = self._pending + len(lost) + len(gained) + _CHANGE_OVERHEAD
        if remainder._pending > 2 * remainder.size + 64:  # the changes outweigh a plain list
            remainder._apply_changes()
        return remainder

    def _apply_changes(self) -> Ints:
        """Folds the chain of changes into `_base`, and returns the actor's chunks."""
        if self._changes is None and isinstance(self._base, np.ndarray):
            return self._base
        members = [np.asarray(self._base, np.int64)]
        lost = []
        while self._changes is not None:
            gone, gained, self._changes = self._changes
            lost.append(np.asarray(gone, np.int64))
            members.append(np.asarray(gained, np.int64))
        chunks = members[0]
        if lost:
            chunks = np.concatenate(members)
            is_kept = np.ones(len(self.family._actor_of_chunk), bool)
            is_kept[np.concatenate(lost)] = False
            chunks = chunks[is_kept[chunks]]
            chunks.sort(kind="stable")
        self._base = chunks
        self._pending = 0
        return chunks

    @property
    def chunk_array(self) -> Ints:
        """Returns `chunks` as a numpy array. Do not write to it."""
        return self._apply_changes()

    @property
    def chunks(self) -> tuple[int, ...]:
        """Returns its support chunks in ascending order, or its one chunk below support level."""
        if type(self._base) is list and not self._changes:
            return tuple(self._base)
        return tuple(self._apply_changes().tolist())

    @property
    def visible(self) -> tuple[int, ...]:
        """Returns the chunks to draw: the highest whose support descendants all belong to it."""
        totals = self.family.asset._support_counts
        chunks = self.family.chunks
        if not totals or not chunks.support[self.chunks[0]]:
            return self.chunks
        return highest_whole(chunks.parent, totals, self.chunks)

    @property
    def anchored(self) -> bool:
        """Returns whether an intact bond holds it to the world."""
        return self._anchors > 0

    @property
    def alive(self) -> bool:
        """Returns False once it has split or been released."""
        return self.family._actors.get(self.index) is self

    @property
    def joints(self) -> "list[Joint]":
        """Returns the joints with an end on it, dormant ones too.

        Raises `ReleasedError` if it has ended.
        """
        self._check_alive()
        return list(self.family._joints.get(self.index, ()))

    def damage(self, program: "DamageProgram", material: "DamageMaterial | None" = None) -> None:
        """Queues damage for this actor alone. Raises `ReleasedError` if it has ended."""
        self._check_alive()
        self.family._queue_program([self.index], program, material)

    def release(self) -> None:
        """Takes it out of its family, with no split event.

        Its joints become unreferenced. Raises `ReleasedError` if it has ended.
        """
        self._check_alive()
        self.family._release_actor(self)

    def _check_alive(self) -> None:
        if not self.alive:
            raise ReleasedError("this actor has split or been released")

    def __repr__(self) -> str:
        state = ("anchored" if self.anchored else "free") if self.alive else "ended"
        return f"<Actor {self.index}: {self.size} chunks, {state}>"


def joined_chunks(actors: Sequence[Actor]) -> Ints:
    """Returns all the actors' chunks in one array, one actor's after another's."""
    if all(type(actor._base) is list and not actor._changes for actor in actors):
        return np.array([chunk for actor in actors for chunk in actor._base], np.int64)
    return np.concatenate([actor.chunk_array for actor in actors])
