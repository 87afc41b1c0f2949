"""Finds what came loose after bonds broke, at a cost that follows what broke."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..geometry import Floats, Ints
from .tables import WORLD

if TYPE_CHECKING:
    from .structure import Structure


class _Search:
    __slots__ = ("found", "frontier", "merged_into")

    def __init__(self, seed: int) -> None:
        self.found = [seed]
        self.frontier = deque(self.found)
        self.merged_into: _Search | None = None

    def leader(self) -> "_Search":
        search = self
        while search.merged_into is not None:
            search = search.merged_into
        return search


def search_outward(
    structure: "Structure", health: Floats, seeds: Iterable[int], budget: int
) -> list[list[int]] | None:
    """The islands that came loose, or None if finding them takes more than `budget` steps.

    A search starts at each seed, and they take a step in turn. Those that meet become one, one
    that reaches the world is held, and one that runs out has found an island. Every island holds
    a seed, so the last search left needs no finishing: it is the remainder.
    """
    intact = health.data
    world = _Search(WORLD)
    owner = {WORLD: world}
    islands, held = [], False
    for seed in seeds:
        if seed == WORLD:
            held = True
        elif structure.is_bonded(seed, intact):
            owner[seed] = _Search(seed)
        else:
            islands.append([seed])
    turns = deque(search for search in owner.values() if search is not world)
    if not (turns or held):  # all has fallen apart, so one of the loose chunks is the remainder
        return islands[1:]
    open_searches = len(turns)
    while open_searches > (0 if held else 1):
        search = turns.popleft()
        if search.merged_into is not None:
            continue
        if (budget := budget - 1) < 0:
            return None
        current = search
        for neighbour, bond in structure.links(search.frontier.popleft()):
            if intact[bond] <= 0:
                continue
            other = owner.get(neighbour)
            if other is None:
                owner[neighbour] = current
                current.found.append(neighbour)
                current.frontier.append(neighbour)
            elif (other := other.leader()) is not current:
                current = _merge(current, other, world)
                held |= current is world
                open_searches -= 1
        if current is not world and not current.frontier:
            islands.append(sorted(current.found))
            current.merged_into = world  # takes it out of the turns; nothing can reach it now
            open_searches -= 1
        elif current is search:
            turns.append(search)
    return islands


def _merge(one: _Search, other: _Search, world: _Search) -> _Search:
    if other is world or (one is not world and len(other.found) > len(one.found)):
        one, other = other, one
    other.merged_into = one
    if one is not world:
        one.found += other.found
        one.frontier += other.frontier
    return one


def component_labels(members: Ints, count: int, a: Ints, b: Ints) -> Ints:
    """A label for each of `members`, and then one for the world."""
    local = np.empty(count + 1, np.int64)
    labels: Ints = np.arange(len(members) + 1)
    local[members], local[WORLD] = labels[:-1], len(members)
    one, other = local.take(a), local.take(b)
    while len(one):  # each group hooks on to a lower one that it is bonded to
        labels[np.maximum(one, other)] = np.minimum(one, other)
        while not np.array_equal(labels, roots := labels.take(labels)):
            labels = roots
        one, other = labels.take(one), labels.take(other)
        apart = (one != other).nonzero()[0]
        one, other = one.take(apart), other.take(apart)
    numbers: Ints = (labels == np.arange(len(labels))).cumsum() - 1
    return numbers.take(labels)


def label_whole(structure: "Structure", members: Ints, intact: Ints) -> list[Ints]:
    """As `search_outward`, by whole arrays. The anchored or else the largest part remains."""
    bonds = structure.bonds
    labels = component_labels(
        members, len(structure.chunks), bonds.a.take(intact), bonds.b.take(intact)
    )
    labels, grounded = labels[:-1], labels[-1]
    sizes = np.bincount(labels, minlength=grounded + 1)
    loose = np.flatnonzero(labels != (grounded if sizes[grounded] else sizes.argmax()))
    loose = loose[np.argsort(labels[loose], kind="stable")]
    ends = [0, *(np.flatnonzero(np.diff(labels[loose])) + 1).tolist(), len(loose)]
    chunks = members[loose]
    return [chunks[ends[at] : ends[at + 1]] for at in range(len(ends) - 1) if len(loose)]


def joined(islands: Sequence[Sequence[int] | Ints]) -> Ints:
    """All their chunks. The search gives short lists, which numpy is slow to concatenate."""
    if isinstance(islands[-1], np.ndarray) or len(islands) > 1000:
        return np.concatenate([island for island in islands if len(island)], dtype=np.int64)
    return np.array([chunk for island in islands for chunk in island], np.int64)
