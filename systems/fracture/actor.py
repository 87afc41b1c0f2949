"""An actor: one connected piece of a family."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..geometry import Ints
from .errors import ReleasedError
from .hierarchy import highest_whole

if TYPE_CHECKING:
    from .damage import DamageMaterial, DamageProgram
    from .family import Family
    from .group import Group
    from .joint import Joint


class Actor:
    """Its chunks never change: a split ends it, and every piece is a new actor.

    An actor that has ended still answers `chunks` and `anchored`, so old events stay true.
    """

    __slots__ = ("_anchors", "_base", "_changes", "_pending", "family", "group", "index", "size")

    def __init__(
        self, family: "Family", index: int, chunks: Sequence[int] | Ints, anchors: int = 0
    ) -> None:
        self.family = family
        self.index = index
        """Unique among the family's living actors. A split's remainder inherits it."""
        self.size = len(chunks)
        self.group: Group | None = None
        self._anchors = anchors
        self._base = chunks
        self._changes: Any = None
        """`(lost, gained, earlier changes)` since `_base`, so that a remainder copies nothing."""
        self._pending = 0

    def _remainder(
        self, lost: Sequence[int] | Ints, gained: Sequence[int], anchors: int
    ) -> "Actor":
        rest = Actor(self.family, self.index, self._base, anchors)
        rest.size = self.size - len(lost) + len(gained)
        rest._changes = (lost, gained, self._changes)
        rest._pending = self._pending + len(lost) + len(gained) + 8
        if rest._pending > 2 * rest.size + 64:
            rest._settle()
        return rest

    def _settle(self) -> Ints:
        members, lost = [np.asarray(self._base, np.int64)], []
        while self._changes is not None:
            gone, gained, self._changes = self._changes
            lost.append(np.asarray(gone, np.int64))
            members.append(np.asarray(gained, np.int64))
        chunks = members[0]
        if lost:
            chunks = np.concatenate(members)
            is_kept = np.ones(len(self.family._labels), bool)
            is_kept[np.concatenate(lost)] = False
            chunks = np.sort(chunks[is_kept[chunks]], kind="stable")
        self._base, self._pending = chunks, 0
        return chunks

    @property
    def chunk_array(self) -> Ints:
        """`chunks` as a numpy array. Do not write to it."""
        return self._settle()

    @property
    def chunks(self) -> tuple[int, ...]:
        """Its support chunks in ascending order, or its one chunk below support level."""
        return tuple(
            self._base
            if type(self._base) is list and not self._changes
            else self._settle().tolist()
        )

    @property
    def visible(self) -> tuple[int, ...]:
        """The highest chunks whose support descendants all belong to it."""
        totals = self.family.asset._support_counts
        chunks = self.family.chunks
        if not totals or not chunks.support[self.chunks[0]]:
            return self.chunks
        return highest_whole(chunks.parent, totals, self.chunks)

    @property
    def anchored(self) -> bool:
        """Whether an intact bond holds it to the world."""
        return self._anchors > 0

    @property
    def alive(self) -> bool:
        """False once it has split or been released."""
        return self.family._actors.get(self.index) is self

    @property
    def joints(self) -> "list[Joint]":
        """Those with an end on it, dormant ones too."""
        self._check()
        return list(self.family._joints.get(self.index, ()))

    def damage(self, program: "DamageProgram", material: "DamageMaterial | None" = None) -> None:
        """Queues damage for this actor alone. Raises `ReleasedError` if it has ended."""
        self._check()
        self.family._queue_program([self.index], program, material)

    def release(self) -> None:
        """Takes it out of its family, with no split event.

        Its joints become unreferenced. Raises `ReleasedError` if it has ended.
        """
        self._check()
        self.family._release_actor(self)

    def _check(self) -> None:
        if not self.alive:
            raise ReleasedError("this actor has split or been released")

    def __repr__(self) -> str:
        state = ("anchored" if self.anchored else "free") if self.alive else "ended"
        return f"<Actor {self.index}: {self.size} chunks, {state}>"


def joined_chunks(actors: Sequence[Actor]) -> Ints:
    """All their chunks, one actor's after another's."""
    if all(type(own._base) is list and not own._changes for own in actors):
        return np.array([chunk for own in actors for chunk in own._base], np.int64)
    return np.concatenate([own.chunk_array for own in actors])
