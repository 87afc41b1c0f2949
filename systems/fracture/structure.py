"""The geometry and graph that an asset shares with its families, and that a family may grow."""

import copy
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry import BoxIndex, Floats, Geometry, Ints, Polygons, Ring, convex_parts, is_convex
from .tables import WORLD, Bonds, Chunks, appended

_SHAPES_KEPT = 300
_SHAPES_AHEAD = 4096
"""An asset of up to this many chunks has their shapely polygons made with it, for 0.5 kB each."""


def measured(
    polygons: Polygons, parent: Ints, support: NDArray[np.bool_], material: Ints
) -> Chunks:
    return Chunks(parent, support, material, *polygons.measure(), polygons.bounds())


def _around(boxes: Floats) -> tuple[float, float, float, float]:
    (left, top), (right, bottom) = (
        boxes[:, :2].min(axis=0).tolist(),
        boxes[:, 2:].max(axis=0).tolist(),
    )
    return left, top, right, bottom


class Structure:
    def __init__(
        self,
        polygons: Polygons,
        chunks: Chunks,
        bonds: Bonds,
        materials: tuple[str, ...],
        ready_shapes: NDArray[Any] | None = None,
    ) -> None:
        self.materials = materials
        """The names that `chunks.material` indexes: the asset's, and any that filling has added."""
        self.polygons = polygons
        self.chunks = chunks
        self.bonds = bonds
        self.forebear: Ints = np.arange(len(chunks))
        """For a chunk that was made later, the asset's chunk that it lies in. Below 0 for none."""
        self.box = _around(chunks.bounds)
        """Around all the chunks that it has had."""
        self._bond_boxes = self._boxes_of(bonds)
        self._bond_index = BoxIndex(self._bond_boxes)
        self._chunk_index = BoxIndex(chunks.bounds)
        self._last_bond_query: tuple[tuple[float, ...], Ints] = ((), bonds.a[:0])
        self._shared_count = len(chunks)
        ends, others = np.concatenate([bonds.a, bonds.b]), np.concatenate([bonds.b, bonds.a])
        ids = np.tile(np.arange(len(bonds)), 2)
        order = np.lexsort((ids, ends))
        self._link_starts = np.searchsorted(ends[order], np.arange(len(chunks) + 1)).data
        self._link_chunks, self._link_bonds = others[order].data, ids[order].data
        self._grown_links: dict[int, list[tuple[int, int]]] = {}
        by_parent = np.argsort(chunks.parent, kind="stable")
        self._children = by_parent.data
        self._child_starts = np.searchsorted(
            chunks.parent[by_parent], np.arange(len(chunks) + 1)
        ).data
        self._convex: dict[int, list[Ring]] = {}
        self._grown_convex: dict[int, list[Ring]] = {}
        self._shapes: dict[int, Geometry] = {}
        if ready_shapes is None:
            is_small = len(chunks) <= _SHAPES_AHEAD
            ready_shapes = polygons.geometries(np.arange(len(chunks) if is_small else 0))
        self._ready_shapes = ready_shapes

    def _boxes_of(self, bonds: Bonds) -> Floats:
        """Around each bond's centroid and the centroids that it joins."""
        centroids = self.chunks.centroid
        near, far = centroids.take(bonds.a, axis=0), centroids.take(bonds.b, axis=0)
        np.copyto(far, bonds.centroid, where=(bonds.b == WORLD)[:, None])
        low, high = (own(own(near, far), bonds.centroid) for own in (np.minimum, np.maximum))
        return np.concatenate([low, high], axis=1)

    def links(self, chunk: int) -> Iterable[tuple[int, int]]:
        """`(neighbour, bond)` for each of a chunk's bonds, broken or not."""
        if chunk >= self._shared_count:
            return self._grown_links.get(chunk, ())
        start, stop = self._link_starts[chunk], self._link_starts[chunk + 1]
        links = zip(self._link_chunks[start:stop], self._link_bonds[start:stop], strict=True)
        return [*links, *self._grown_links[chunk]] if chunk in self._grown_links else links

    def is_bonded(self, chunk: int, health: Sequence[float]) -> bool:
        if chunk < self._shared_count:
            for bond in self._link_bonds[self._link_starts[chunk] : self._link_starts[chunk + 1]]:
                if health[bond] > 0:
                    return True
        return any(health[bond] > 0 for _, bond in self._grown_links.get(chunk, ()))

    def children(self, chunk: int) -> list[int]:
        if chunk >= self._shared_count:
            return []
        return self._children[self._child_starts[chunk] : self._child_starts[chunk + 1]].tolist()

    def chunks_in(self, box: Sequence[float]) -> Ints:
        return self._chunk_index.query(self.chunks.bounds, box)

    def bonds_in(self, box: Sequence[float]) -> Ints:
        """Do not write to the result: a hit asks once to find its actors, and again for each."""
        question, (asked, answer) = (*box, len(self._bond_boxes)), self._last_bond_query
        if question != asked:
            answer = self._bond_index.query(self._bond_boxes, box)
            self._last_bond_query = question, answer
        return answer

    def convex_parts(self, chunk: int) -> list[Ring]:
        known = self._convex if chunk < self._shared_count else self._grown_convex
        if chunk not in known:
            first, *more = self.polygons.rings(chunk)
            ring = [(x, y) for x, y in first.tolist()]
            simple = not more and is_convex(ring)
            known[chunk] = [ring] if simple else convex_parts(self.polygons.geometry(chunk))
        return known[chunk]

    def shapes(self, chunks: Ints) -> NDArray[Any]:
        """As `polygons.geometries`. The latest are kept, since the next cut is often near."""
        ready, wanted = self._ready_shapes, chunks.tolist()
        if max(wanted, default=-1) < len(ready):
            return ready.take(chunks)
        if len(self._shapes) > _SHAPES_KEPT:
            self._shapes = {}  # not cleared, since another thread may be reading it
        known = self._shapes
        known.update({chunk: ready[chunk] for chunk in wanted if chunk < len(ready)})
        if missing := [chunk for chunk in wanted if chunk not in known]:
            are_few = len(missing) < 4
            made = (
                map(self.polygons.geometry, missing)
                if are_few
                else self.polygons.geometries(missing)
            )
            known.update(zip(missing, made, strict=True))
        return np.fromiter(map(known.__getitem__, wanted), object, len(wanted))

    def fork(self) -> "Structure":
        """One that can grow, and until then shares all its arrays with this one."""
        forked = copy.copy(self)
        forked._bond_index, forked._chunk_index = self._bond_index.fork(), self._chunk_index.fork()
        forked._grown_links, forked._grown_convex, forked._shapes = {}, {}, {}
        return forked

    def with_only(self, chunks: Ints, bonds: Ints) -> "Structure":
        """Another with these rows, in their order. They include all of the asset's."""
        kept = self.bonds.rows(bonds)
        a, b = (np.where(end == WORLD, WORLD, chunks.searchsorted(end)) for end in (kept.a, kept.b))
        tables = self.chunks.rows(chunks), dataclasses.replace(kept, a=a, b=b)
        made = Structure(self.polygons.select(chunks), *tables, self.materials, self._ready_shapes)
        made.forebear = self.forebear[chunks]
        return made

    def add_chunks(
        self, polygons: Polygons, forebears: Ints, material: Ints, shapes: Iterable[Any] = ()
    ) -> None:
        """They are support chunks with neither parent nor children."""
        own, count = self.polygons, len(self.chunks)
        self._shapes.update(enumerate(shapes, count))
        self.polygons = Polygons(
            appended(own.points, polygons.points),
            appended(own.ring_starts, polygons.ring_starts[1:] + len(own.points)),
            appended(own.starts, polygons.starts[1:] + own.starts[-1]),
        )
        roots = np.full(len(polygons), -1)
        self.forebear = appended(self.forebear, forebears)
        self.chunks = self.chunks.followed_by(measured(polygons, roots, roots < 0, material))
        self.box = _around(np.concatenate([[self.box], self.chunks.bounds[count:]]))
        self._chunk_index.extend(self.chunks.bounds, count)

    def add_bonds(self, bonds: Bonds) -> None:
        count = len(self.bonds)
        self.bonds = self.bonds.followed_by(bonds)
        self._bond_boxes = appended(self._bond_boxes, self._boxes_of(bonds))
        self._bond_index.extend(self._bond_boxes, count)
        for bond, (a, b) in enumerate(zip(bonds.a.tolist(), bonds.b.tolist(), strict=True), count):
            self._grown_links.setdefault(a, []).append((b, bond))
            if b != WORLD:
                self._grown_links.setdefault(b, []).append((a, bond))
