"""The static matter that shards and dust land on, as edges that are sorted into square cells.

The edges are read from the Space in patches, only where something flies. A patch is dropped when
the matter in it changes. It is only a cache: what it answers depends on the Space alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ..geometry import Floats, Ints, ranges
from ..physics import BURST_LAYER, Physics, Points, StaticMatter
from .edges import Edges, Paths, are_inside, edges_of, rows_in_boxes

_CELL = 32
"""A cell is this many pixels wide."""
_PATCH_BITS = 3
_SIDE = 1 << _PATCH_BITS
"""A patch is this many cells wide."""
_MOST_PATCHES = 400
"""With more than this many, those that are not needed just now are dropped."""
_FARTHEST_CELL = 2**30
_KEY_STEP = 2**32
_CELL_MIDDLES = ((np.arange(_SIDE) + 0.5) + 1j * (np.arange(_SIDE)[:, None] + 0.5)).ravel()


class _Patch(NamedTuple):
    """The edges of one patch, cell after cell. An edge is listed in each cell that it is in."""

    edges: Edges
    counts: Ints


_EMPTY = _Patch(Edges.of_rings([]), np.zeros(_SIDE**2, np.int64))


class Ground:
    """Says which static edges are near some paths, and where static matter has changed."""

    def __init__(self, app: App) -> None:
        self._physics = app.service(Physics)
        self._bodies = self._physics.core.bodies
        self._basis: object = None
        """The patches are of this Space, with this scale and this way up."""
        self._cell = 1.0
        self._patches: dict[int, _Patch] = {}
        self._changes: list[Floats] = []
        """These boxes have changed since `take_changes`."""
        # Shards are on the layer of a burst's pieces, so a body's mask can let them through.
        self._matter = StaticMatter(self._bodies, 1 << BURST_LAYER)
        self._join_patches()

    def _join_patches(self) -> None:
        """Puts all the patches into the arrays that a search reads."""
        keys = sorted(self._patches)
        patches = [*(self._patches[key] for key in keys), _EMPTY]
        self._keys = np.array([*keys, np.iinfo(np.int64).max])
        self.edges = Edges.joined([patch.edges for patch in patches])
        """`pairs` gives rows of these."""
        counts = np.concatenate([patch.counts for patch in patches])
        self._stops = counts.cumsum()
        self._starts = self._stops - counts

    def catch_up(self) -> None:
        """Drops the patches in which matter has changed. Call it before a tick's first search."""
        bodies = self._bodies
        space = bodies.synced_space()
        basis = space, bodies.one_way.up()  # which is one pixel long
        if basis != self._basis:
            self._basis = basis
            self._cell = _CELL / self._physics.pixels_per_unit
            self._patches = {}
            self._join_patches()
        boxes = self._matter.take_changes()
        if boxes is not None:
            self._changes.append(boxes)
            self._drop_patches(boxes)

    def take_changes(self) -> list[Floats]:
        """Returns arrays of the boxes in which matter has changed since the last call."""
        if self._basis is not None:
            self.catch_up()
        changes, self._changes = self._changes, []
        return changes

    def _drop_patches(self, boxes: Floats) -> None:
        keys = self._keys[:-1]
        rows = (keys + _KEY_STEP // 2) // _KEY_STEP
        middles = (keys - rows * _KEY_STEP + 0.5 + 1j * (rows + 0.5)) * (self._cell * _SIDE)
        touched = rows_in_boxes(middles, self._cell * (_SIDE / 2 + 0.01), boxes)
        if stale := {key for _, near in touched for key in keys[near].tolist()}:
            for key in stale:
                del self._patches[key]
            self._join_patches()

    def pairs(self, paths: Paths) -> tuple[Ints, Ints]:
        """Returns the row of a path and that of an edge, for each two that may meet."""
        starts = paths.starts.view(float).reshape(-1, 2)
        ends = paths.ends.view(float).reshape(-1, 2)
        margins = paths.reaches[:, None]
        low = self._cells_at(np.minimum(starts, ends) - margins)
        across, down = (self._cells_at(np.maximum(starts, ends) + margins) - low + 1).T
        counts = across * down
        rows = np.arange(len(counts)).repeat(counts)
        steps_down, steps_across = np.divmod(ranges(counts * 0, counts), across.take(rows))
        x = low[:, 0].take(rows) + steps_across
        y = low[:, 1].take(rows) + steps_down
        patches = self._find_patches((y >> _PATCH_BITS) * _KEY_STEP + (x >> _PATCH_BITS))
        cells = (patches * _SIDE + (y & _SIDE - 1)) * _SIDE + (x & _SIDE - 1)
        firsts = self._starts.take(cells)
        stops = self._stops.take(cells)
        return rows.repeat(stops - firsts), ranges(firsts, stops)

    def _cells_at(self, points: Floats) -> Ints:
        cells = np.floor(points / self._cell)
        limited = np.minimum(np.maximum(cells, -_FARTHEST_CELL), _FARTHEST_CELL)
        return np.asarray(limited.astype(np.int64))

    def _find_patches(self, keys: Ints) -> Ints:
        """Returns the place of each key's patch, and reads those that are missing."""
        places = self._keys.searchsorted(keys)
        missing = keys[self._keys.take(places) != keys]
        if not len(missing):
            return places
        if len(self._patches) > _MOST_PATCHES:
            needed = self._patches.keys() & np.unique(keys).tolist()
            self._patches = {key: self._patches[key] for key in needed}
        for key in set(missing.tolist()):
            self._patches[key] = self._read_patch(key)
        self._join_patches()
        return self._keys.searchsorted(keys)

    def _read_patch(self, key: int) -> _Patch:
        row = (key + _KEY_STEP // 2) // _KEY_STEP
        side = self._cell * _SIDE
        corner = complex(key - row * _KEY_STEP, row) * side
        box = corner.real, corner.imag, corner.real + side, corner.imag + side
        groups = self._matter.outlines_in(box)
        if not any(groups):
            return _EMPTY
        edges = edges_of(*groups, self._bodies.one_way.is_top)
        # The Space gives its shapes in an order of its own, and an outcome must not depend on it.
        edges = edges.select(np.lexsort((edges.lengths, edges.normals, edges.starts)))
        middles = corner + _CELL_MIDDLES * self._cell
        offsets = (middles[:, None] - edges.starts) * edges.normals.conj()
        beyond_ends = offsets.imag - offsets.imag.clip(0, edges.lengths)
        is_in_cell = offsets.real**2 + beyond_ends**2 <= 0.501 * self._cell**2
        return _Patch(edges.select(is_in_cell.nonzero()[1]), is_in_cell.sum(axis=1))

    def are_buried(self, points: Points) -> NDArray[np.bool_]:
        """Returns which points lie inside static matter."""
        is_buried = np.zeros(len(points), bool)
        patches = np.floor(points.view(float) / (self._cell * _SIDE)).view(complex)
        for patch in np.unique(patches):
            rows = np.flatnonzero(patches == patch)
            x, y = points[rows].real, points[rows].imag
            solid, _ = self._matter.outlines_in((x.min(), y.min(), x.max(), y.max()))
            is_buried[rows] = are_inside(points[rows], solid, depth=0.0)
        return is_buried
