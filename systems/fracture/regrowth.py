"""Works out which chunks an area of new matter turns into. `Growth` then adds them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry import (
    Geometry,
    Ints,
    difference,
    polygons_in,
    solid_part,
    union_all,
    without_hairlines,
    without_strips,
)
from .actor import Actor
from .territory import Shares, cell_size


class NewCell(NamedTuple):
    """Describes all the matter of one material that a cell is to have in an area, old and new."""

    cell: int
    material: int
    shapes: list[Geometry]
    retired: list[int]
    """The new shapes take in these chunks."""
    gain: float
    """This much of the area is new."""


def held_by(actors: Sequence[Actor], chunks: Ints) -> Ints:
    """Returns those of `chunks` that any of the actors has."""
    labels = actors[0].family._actor_of_chunk[chunks]
    indices = [actor.index for actor in actors]
    is_held = labels == indices[0] if len(actors) == 1 else np.isin(labels, indices)
    held: Ints = chunks[is_held]
    return held


@dataclass
class Regrowth:
    """Plans the filling of an area, without changing anything.

    The actors are of one family, and all lie as they do in its asset.
    """

    actors: Sequence[Actor]
    area: Geometry
    material: int | None
    """This indexes the structure's `materials`. None gives each cell its own, and mends cuts."""
    obstacles: Sequence[Geometry] = ()
    """New matter keeps out of these shapes."""
    is_tiled: bool = True
    """This is false for a fused asset, whose chunks may overlap."""

    def __post_init__(self) -> None:
        self._family = family = self.actors[0].family
        self._size = cell_size(family.asset)
        near = held_by(self.actors, family.structure.chunks_in(self.area.bounds))
        shapes = family.structure.shapes(near)
        shapely.prepare(self.area)
        is_touched = shapely.intersects(self.area, shapes)
        self.touched: Ints = near[is_touched]
        """The area touches these chunks of the actors."""
        self._shapes = dict(zip(self.touched.tolist(), shapes[is_touched], strict=True))
        self._chunks_in_cell: dict[int, list[int]] = defaultdict(list)
        for chunk, cell in zip(self._shapes, family.forebears(self.touched).tolist(), strict=True):
            self._chunks_in_cell[cell].append(chunk)
        self._obstacles = shapely.STRtree(self.obstacles) if len(self.obstacles) else None

    def cells(self, shares: Shares) -> list[NewCell]:
        """Returns the plan for each cell that gains matter, or whose cut chunks become fewer."""
        planned: list[NewCell] = []
        for cell, share in zip(shares.cells.tolist(), shares.shapes, strict=True):
            if self._is_full(cell):
                continue
            taken = [] if self.is_tiled else [shape for new in planned for shape in new.shapes]
            new_cell = self._plan_cell(cell, share, taken)
            if new_cell is not None:
                planned.append(new_cell)
        return planned

    def _is_full(self, cell: int) -> bool:
        """Returns whether a cell of the asset has all its area, and no cuts to be mended."""
        chunks = self._chunks_in_cell.get(cell)
        if not chunks or cell < 0 or self._has_cuts_to_mend(chunks):
            return False
        areas = self._family.chunks.area
        return bool(sum(areas[chunk] for chunk in chunks) >= areas[cell] * (1 - 1e-9))

    def _has_cuts_to_mend(self, chunks_of_one_cell: list[int]) -> bool:
        return self.material is None and len(chunks_of_one_cell) > 1

    def _plan_cell(self, cell: int, share: Geometry, taken: Sequence[Geometry]) -> NewCell | None:
        """Unites the free part of a cell's share with its chunks of the same material.

        `taken` is what other cells have been given. Returns None if the cell would be no better.
        """
        table = self._family.chunks
        material = int(table.material[cell]) if self.material is None else self.material
        here = self._chunks_in_cell.get(cell, [])
        alike = [chunk for chunk in here if table.material[chunk] == material]
        may_overlap = here if self.is_tiled else self._shapes
        others = [self._shapes[chunk] for chunk in may_overlap if chunk not in alike]
        share = self._free_part(share, [*others, *taken])
        is_whole_cell = cell >= 0 and share.area >= table.area[cell] * (1 - 1e-12)
        if alike and not is_whole_cell:
            share = union_all([share, *(self._shapes[chunk] for chunk in alike)])
        old_area = float(table.area[alike].sum())
        least_gain = self._size**2 * 1e-9
        if share.area - old_area <= least_gain and not self._has_cuts_to_mend(alike):
            return None
        parts, _ = polygons_in(without_hairlines(share, self._size * 1e-11))
        parts, _ = polygons_in(without_strips(parts, self._size * 1e-9))
        areas = shapely.area(parts)
        shapes = list(parts[areas > least_gain / 10])
        gain = float(areas.sum()) - old_area
        is_no_better = gain <= least_gain and len(shapes) >= len(alike)
        if not shapes or gain < -least_gain or is_no_better:
            return None
        return NewCell(cell, material, shapes, alike, max(gain, 0.0))

    def _free_part(self, share: Geometry, in_the_way: list[Geometry]) -> Geometry:
        """Returns a share less some shapes, and less the obstacles."""
        if self._obstacles is not None:
            near = np.sort(self._obstacles.query(share))
            in_the_way = [*in_the_way, *self._obstacles.geometries[near]]
        for shape in in_the_way:
            share = difference(solid_part(share), shape)
        return solid_part(share)
