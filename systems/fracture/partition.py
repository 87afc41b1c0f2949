"""Finds the islands of chunks that came loose when bonds broke.

`search_outward` costs only as much as what broke off. `label_whole` looks at the whole actor, but
with numpy, so it is the quicker when much has broken.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..geometry import Floats, Ints
from .tables import WORLD

if TYPE_CHECKING:
    from .structure import Structure


class _Search:
    """A breadth-first search over intact bonds, which may be merged into another that it meets."""

    __slots__ = ("found", "frontier", "merged_into")

    def __init__(self, seed: int) -> None:
        self.found = [seed]
        self.frontier = deque(self.found)
        self.merged_into: _Search | None = None

    def leader(self) -> "_Search":
        """Returns the search that this one has been merged into, or itself."""
        search = self
        while search.merged_into is not None:
            search = search.merged_into
        return search


def search_outward(
    structure: "Structure", health: Floats, seeds: Iterable[int], budget: int
) -> list[list[int]] | None:
    """Returns the islands that came loose, or None if that takes more than `budget` steps.

    The seeds are the ends of the broken bonds. A search starts at each, and they take a step in
    turn. Those that meet become one, one that reaches the world is anchored, and one that runs out
    of chunks has found an island. Every island holds a seed, so if nothing is anchored, the last
    search left needs no finishing: it is the remainder.
    """
    healths = health.data
    world = _Search(WORLD)
    owner = {WORLD: world}  # the search that found each chunk
    islands = []
    is_anchored = False
    for seed in seeds:
        if seed == WORLD:
            is_anchored = True
        elif structure.is_bonded(seed, healths):
            owner[seed] = _Search(seed)
        else:
            islands.append([seed])
    turns = deque(search for search in owner.values() if search is not world)
    if not (
        turns or is_anchored
    ):  # all has fallen apart, so one of the loose chunks is the remainder
        return islands[1:]
    open_searches = len(turns)
    while open_searches > (0 if is_anchored else 1):
        search = turns.popleft()
        if search.merged_into is not None:
            continue
        budget -= 1
        if budget < 0:
            return None
        current = search
        for neighbour, bond in structure.links(search.frontier.popleft()):
            if healths[bond] <= 0:
                continue
            other = owner.get(neighbour)
            if other is None:
                owner[neighbour] = current
                current.found.append(neighbour)
                current.frontier.append(neighbour)
                continue
            other = other.leader()
            if other is not current:
                current = _merge(current, other, world)
                is_anchored |= current is world
                open_searches -= 1
        if current is not world and not current.frontier:
            islands.append(sorted(current.found))
            current.merged_into = world  # takes it out of the turns; nothing can reach it now
            open_searches -= 1
        elif current is search:
            turns.append(search)
    return islands


def _merge(one: _Search, other: _Search, world: _Search) -> _Search:
    """Merges two searches, and returns the one that goes on: the world's, or else the larger."""
    if other is world or (one is not world and len(other.found) > len(one.found)):
        one, other = other, one
    other.merged_into = one
    if one is not world:
        one.found += other.found
        one.frontier += other.frontier
    return one


def component_labels(members: Ints, count: int, a: Ints, b: Ints) -> Ints:
    """Returns a label for each of `members`, and then one for the world. Connected ones are equal.

    `a` and `b` are the ends of the bonds, and `count` is how many chunks the family has. Each node
    starts as its own group. In each round, every group that is bonded to a lower one joins it,
    until no bond runs between two groups. Labels count up from 0.
    """
    labels: Ints = np.arange(len(members) + 1)
    node_of_chunk = np.empty(count + 1, np.int64)
    node_of_chunk[members] = labels[:-1]
    node_of_chunk[WORLD] = len(members)
    group_a = node_of_chunk.take(a)
    group_b = node_of_chunk.take(b)
    while len(group_a):
        labels[np.maximum(group_a, group_b)] = np.minimum(group_a, group_b)
        roots = labels.take(labels)
        while not np.array_equal(labels, roots):  # until each node points straight at its root
            labels = roots
            roots = labels.take(labels)
        group_a = labels.take(group_a)
        group_b = labels.take(group_b)
        still_apart = (group_a != group_b).nonzero()[0]
        group_a = group_a.take(still_apart)
        group_b = group_b.take(still_apart)
    is_root = labels == np.arange(len(labels))
    number_of_root: Ints = is_root.cumsum() - 1
    return number_of_root.take(labels)


def label_whole(structure: "Structure", members: Ints, intact: Ints) -> list[Ints]:
    """Returns the islands that came loose, given all of an actor's chunks and intact bonds.

    The anchored part, or else the largest, is the remainder and is left out.
    """
    bonds = structure.bonds
    labels = component_labels(
        members, len(structure.chunks), bonds.a.take(intact), bonds.b.take(intact)
    )
    world_label = labels[-1]
    labels = labels[:-1]
    sizes = np.bincount(labels, minlength=world_label + 1)
    remainder_label = world_label if sizes[world_label] else sizes.argmax()
    loose = np.flatnonzero(labels != remainder_label)
    if not len(loose):
        return []
    loose = loose[np.argsort(labels[loose], kind="stable")]
    label_changes = np.flatnonzero(np.diff(labels[loose])) + 1
    chunks = members[loose]
    return [
        chunks[start:stop] for start, stop in pairwise([0, *label_changes.tolist(), len(loose)])
    ]


def chunks_of_islands(islands: Sequence[Sequence[int] | Ints]) -> Ints:
    """Returns all the islands' chunks in one array."""
    if isinstance(islands[-1], np.ndarray) or len(islands) > 1000:
        return np.concatenate([island for island in islands if len(island)], dtype=np.int64)
    # The search gives short lists, which numpy is slow to concatenate.
    return np.array([chunk for island in islands for chunk in island], np.int64)


def rows_by_label(labels: Ints) -> Sequence[Ints | slice]:
    """Returns a numpy index for each distinct label, which chooses the rows with that label."""
    if not len(labels):
        return []
    if not np.count_nonzero(labels != labels[0]):
        return [slice(None)]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
