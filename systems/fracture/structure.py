"""The geometry and graph that an asset shares with its families, and that a family may grow."""

import copy
import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry import (
    BoxIndex,
    Floats,
    Geometry,
    Ints,
    Polygons,
    Ring,
    box_around_all,
    convex_parts,
    is_convex,
    parts_of_island,
    straightened,
    with_shared_corners,
)
from .tables import WORLD, Bonds, Chunks, appended

_SHAPES_KEPT = 300
"""A structure forgets the shapely polygons that it made on demand once it has this many."""
_FEW_SHAPES = 4
"""Fewer shapely polygons than this are quicker to make one by one than as an array."""
_SHAPES_AHEAD = 4096
"""An asset of up to this many chunks has their shapely polygons made with it, for 0.5 kB each."""


def measure_chunks(
    polygons: Polygons, parent: Ints, support: NDArray[np.bool_], material: Ints
) -> Chunks:
    """Returns the table of chunks for some polygons, with their areas, centroids and bounds."""
    return Chunks(parent, support, material, *polygons.measure(), polygons.bounds())


def renumber_ends(bonds: Bonds, kept_chunks: Ints) -> Bonds:
    """Returns the bonds with each end replaced by its place in the ascending `kept_chunks`."""
    a = np.where(bonds.a == WORLD, WORLD, kept_chunks.searchsorted(bonds.a))
    b = np.where(bonds.b == WORLD, WORLD, kept_chunks.searchsorted(bonds.b))
    return dataclasses.replace(bonds, a=a, b=b)


class Structure:
    """Polygons, chunks and bonds, with indexes that find them by place and by neighbour.

    It holds no healths, so an asset shares one with all its families. A family that cuts a chunk
    takes a `fork`, and appends chunks and bonds to that. The rows that it was made with are called
    shared, and those that were appended are called grown.
    """

    def __init__(
        self,
        polygons: Polygons,
        chunks: Chunks,
        bonds: Bonds,
        materials: tuple[str, ...],
        ready_shapes: NDArray[Any] | None = None,
    ) -> None:
        self.materials = materials
        """`chunks.material` indexes these names: the asset's, and any that filling has added."""
        self.polygons = polygons
        self.chunks = chunks
        self.bonds = bonds
        self.forebear: Ints = np.arange(len(chunks))
        """For each chunk, this is the asset's chunk that it lies in, or below 0 for none."""
        self.box = box_around_all(chunks.bounds)
        """This box holds all the chunks, retired ones too."""
        self._bond_boxes = self._boxes_of(bonds)
        self._bond_index = BoxIndex(self._bond_boxes)
        self._chunk_index = BoxIndex(chunks.bounds)
        self._last_bond_query: tuple[tuple[float, ...], Ints] = ((), bonds.a[:0])
        self._shared_count = len(chunks)
        self._index_links()
        self._index_children()
        self._grown_links: dict[int, list[tuple[int, int]]] = {}
        self._convex: dict[int, list[Ring]] = {}
        self._grown_convex: dict[int, list[Ring]] = {}
        self._shapes: dict[int, Geometry] = {}
        if ready_shapes is None:
            is_small = len(chunks) <= _SHAPES_AHEAD
            ready_shapes = polygons.geometries(np.arange(len(chunks) if is_small else 0))
            if is_small and self._is_staggered():
                ready_shapes = with_shared_corners(ready_shapes)
        self._ready_shapes = ready_shapes

    def _is_staggered(self) -> bool:
        """Returns whether any chunk has more neighbours than sides, as a brick in a wall does."""
        bonds = self.bonds
        is_shared = bonds.on_edge & (bonds.b != WORLD)
        ends = np.concatenate([bonds.a[is_shared], bonds.b[is_shared]])
        sides = np.diff(self.polygons.ring_starts[self.polygons.starts])
        return bool((np.bincount(ends, minlength=len(sides)) > sides).any())

    def _index_links(self) -> None:
        """Lists each bond under both its ends, sorted by chunk.

        Chunk `i`'s links run from `_link_starts[i]` to `_link_starts[i + 1]`. The lists are
        memoryviews, from which Python reads single items much faster than from arrays.
        """
        bonds = self.bonds
        near_ends = np.concatenate([bonds.a, bonds.b])
        far_ends = np.concatenate([bonds.b, bonds.a])
        rows = np.tile(np.arange(len(bonds)), 2)
        order = np.lexsort((rows, near_ends))
        self._link_starts = np.searchsorted(near_ends[order], np.arange(len(self.chunks) + 1)).data
        self._link_chunks = far_ends[order].data
        self._link_bonds = rows[order].data

    def _index_children(self) -> None:
        """Lists the chunks sorted by parent, in the same form as the links."""
        parent = self.chunks.parent
        by_parent = np.argsort(parent, kind="stable")
        self._children = by_parent.data
        self._child_starts = np.searchsorted(parent[by_parent], np.arange(len(parent) + 1)).data

    def _boxes_of(self, bonds: Bonds) -> Floats:
        """Returns a box for each bond, around its centroid and those of its two chunks."""
        near = self.chunks.centroid.take(bonds.a, axis=0)
        far = self.chunks.centroid.take(bonds.b, axis=0)
        np.copyto(far, bonds.centroid, where=(bonds.b == WORLD)[:, None])
        low = np.minimum(np.minimum(near, far), bonds.centroid)
        high = np.maximum(np.maximum(near, far), bonds.centroid)
        return np.concatenate([low, high], axis=1)

    def links(self, chunk: int) -> Iterable[tuple[int, int]]:
        """Returns `(neighbour, bond)` for each of a chunk's bonds, broken or not."""
        if chunk >= self._shared_count:
            return self._grown_links.get(chunk, ())
        start = self._link_starts[chunk]
        stop = self._link_starts[chunk + 1]
        links = zip(self._link_chunks[start:stop], self._link_bonds[start:stop], strict=True)
        return [*links, *self._grown_links[chunk]] if chunk in self._grown_links else links

    def is_bonded(self, chunk: int, health: Sequence[float]) -> bool:
        """Returns whether any of a chunk's bonds is intact, given each bond's health."""
        if chunk < self._shared_count:
            for bond in self._link_bonds[self._link_starts[chunk] : self._link_starts[chunk + 1]]:
                if health[bond] > 0:
                    return True
        return any(health[bond] > 0 for _, bond in self._grown_links.get(chunk, ()))

    def children(self, chunk: int) -> list[int]:
        """Returns the chunks that a chunk crumbles into."""
        if chunk >= self._shared_count:
            return []
        return self._children[self._child_starts[chunk] : self._child_starts[chunk + 1]].tolist()

    def chunks_in(self, box: Sequence[float]) -> Ints:
        """Returns the chunks whose bounds overlap a box, retired ones too."""
        return self._chunk_index.query(self.chunks.bounds, box)

    def bonds_in(self, box: Sequence[float]) -> Ints:
        """Returns the bonds near a box, broken ones too. Do not write to the result.

        The last answer is kept, since a hit asks once to find its actors, and again for each.
        """
        question = (*box, len(self._bond_boxes))
        last_question, answer = self._last_bond_query
        if question != last_question:
            answer = self._bond_index.query(self._bond_boxes, box)
            self._last_bond_query = question, answer
        return answer

    def convex_parts(self, chunk: int) -> list[Ring]:
        """Returns convex polygons that tile a chunk. They are worked out once, and kept."""
        cache = self._convex if chunk < self._shared_count else self._grown_convex
        if chunk not in cache:
            first_ring, *other_rings = self.polygons.rings(chunk)
            ring = [(x, y) for x, y in first_ring.tolist()]
            if not other_rings and is_convex(ring):
                cache[chunk] = [ring]
            elif other_rings:
                cache[chunk] = convex_parts(self.polygons.geometry(chunk))
            else:
                plain = straightened(ring, math.sqrt(self.chunks.area[chunk]) * 1e-8)
                cache[chunk] = parts_of_island([plain]) if plain else []
        return cache[chunk]

    def shapes(self, chunks: Ints) -> NDArray[Any]:
        """Returns an array of the chunks' shapely polygons.

        The latest are kept, since the next cut is often near the last.
        """
        ready = self._ready_shapes
        wanted = chunks.tolist()
        if max(wanted, default=-1) < len(ready):
            return ready.take(chunks)
        if len(self._shapes) > _SHAPES_KEPT:
            self._shapes = {}  # not cleared, since another thread may be reading it
        cache = self._shapes
        cache.update({chunk: ready[chunk] for chunk in wanted if chunk < len(ready)})
        missing = [chunk for chunk in wanted if chunk not in cache]
        if len(missing) >= _FEW_SHAPES:
            cache.update(zip(missing, self.polygons.geometries(missing), strict=True))
        else:
            for chunk in missing:
                cache[chunk] = self.polygons.geometry(chunk)
        return np.fromiter(map(cache.__getitem__, wanted), object, len(wanted))

    def fork(self) -> "Structure":
        """Returns a copy that can grow, and that shares all its arrays with this one until then."""
        forked = copy.copy(self)
        forked._bond_index = self._bond_index.fork()
        forked._chunk_index = self._chunk_index.fork()
        forked._grown_links = {}
        forked._grown_convex = {}
        forked._shapes = {}
        return forked

    def with_only(self, chunks: Ints, bonds: Ints) -> "Structure":
        """Returns a structure with only these chunks and bonds, renumbered from 0 in order.

        Both lists are ascending and include all of the asset's rows, which so keep their numbers.
        """
        kept_bonds = renumber_ends(self.bonds.rows(bonds), chunks)
        smaller = Structure(
            self.polygons.select(chunks),
            self.chunks.rows(chunks),
            kept_bonds,
            self.materials,
            self._ready_shapes,
        )
        smaller.forebear = self.forebear[chunks]
        return smaller

    def add_chunks(
        self, polygons: Polygons, forebears: Ints, material: Ints, shapes: Iterable[Any] = ()
    ) -> None:
        """Appends support chunks that have neither parent nor children.

        `shapes` are the same polygons as shapely geometry, if the caller has them already.
        """
        old = self.polygons
        first_new = len(self.chunks)
        self._shapes.update(enumerate(shapes, first_new))
        self.polygons = Polygons(
            appended(old.points, polygons.points),
            appended(old.ring_starts, polygons.ring_starts[1:] + len(old.points)),
            appended(old.starts, polygons.starts[1:] + old.starts[-1]),
        )
        self.forebear = appended(self.forebear, forebears)
        no_parents = np.full(len(polygons), -1)
        all_support = np.ones(len(polygons), bool)
        new_chunks = measure_chunks(polygons, no_parents, all_support, material)
        self.chunks = self.chunks._followed_by(new_chunks)
        self.box = box_around_all(np.concatenate([[self.box], self.chunks.bounds[first_new:]]))
        self._chunk_index.extend(self.chunks.bounds, first_new)

    def add_bonds(self, bonds: Bonds) -> None:
        """Appends bonds, and enters them in the indexes."""
        count = len(self.bonds)
        self.bonds = self.bonds._followed_by(bonds)
        self._bond_boxes = appended(self._bond_boxes, self._boxes_of(bonds))
        self._bond_index.extend(self._bond_boxes, count)
        for bond, (a, b) in enumerate(zip(bonds.a.tolist(), bonds.b.tolist(), strict=True), count):
            self._grown_links.setdefault(a, []).append((b, bond))
            if b != WORLD:
                self._grown_links.setdefault(b, []).append((a, bond))
