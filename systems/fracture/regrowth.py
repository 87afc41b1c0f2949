"""Works out the chunks that an area of new matter comes to. Nothing is changed here."""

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
    """All of one material that a cell is to have there, old and new."""

    cell: int
    material: int
    shapes: list[Geometry]
    retired: list[int]
    """The chunks that these take in."""
    gain: float
    """The area that is new."""


def held_by(actors: Sequence[Actor], chunks: Ints) -> Ints:
    """Those of `chunks` that any of the actors has."""
    labels = actors[0].family._labels[chunks]
    indices = [actor.index for actor in actors]
    own: Ints = chunks[labels == indices[0] if len(actors) == 1 else np.isin(labels, indices)]
    return own


@dataclass
class Regrowth:
    """For actors of one family that all lie as they do in the asset."""

    actors: Sequence[Actor]
    area: Geometry
    material: int | None
    """An index into the structure's `materials`. None gives each cell its own, and mends cuts."""
    obstacles: Sequence[Geometry] = ()
    is_tiled: bool = True
    """False for a fused asset, whose chunks may overlap."""

    def __post_init__(self) -> None:
        self._family = family = self.actors[0].family
        self._size = cell_size(family.asset)
        near = held_by(self.actors, family.structure.chunks_in(self.area.bounds))
        shapes = family.structure.shapes(near)
        shapely.prepare(self.area)
        is_touched = shapely.intersects(self.area, shapes)
        self.touched: Ints = near[is_touched]
        """The actors' chunks that the area touches."""
        self._shapes = dict(zip(self.touched.tolist(), shapes[is_touched], strict=True))
        self._by_cell: dict[int, list[int]] = defaultdict(list)
        for chunk, cell in zip(self._shapes, family.forebears(self.touched).tolist(), strict=True):
            self._by_cell[cell].append(chunk)
        self._obstacles = shapely.STRtree(self.obstacles) if len(self.obstacles) else None

    def cells(self, shares: Shares) -> list[NewCell]:
        """Those that gain something."""
        found: list[NewCell] = []
        for cell, share in zip(shares.cells.tolist(), shares.shapes, strict=True):
            if not self._is_full(cell):
                taken = () if self.is_tiled else [own for new in found for own in new.shapes]
                found += filter(None, [self._new_cell(cell, share, taken)])
        return found

    def _is_full(self, cell: int) -> bool:
        own, areas = self._by_cell.get(cell), self._family.chunks.area
        if not own or cell < 0 or (self.material is None and len(own) > 1):
            return False
        return bool(sum(areas[chunk] for chunk in own) >= areas[cell] * (1 - 1e-9))

    def _new_cell(self, cell: int, share: Geometry, taken: Sequence[Geometry]) -> NewCell | None:
        table = self._family.chunks
        material = int(table.material[cell]) if self.material is None else self.material
        here = self._by_cell.get(cell, [])
        alike = [chunk for chunk in here if table.material[chunk] == material]
        others = [
            chunk for chunk in (here if self.is_tiled else self._shapes) if chunk not in alike
        ]
        in_the_way = [*map(self._shapes.__getitem__, others), *taken]
        if self._obstacles is not None:
            in_the_way += list(self._obstacles.geometries[np.sort(self._obstacles.query(share))])
        for shape in in_the_way:
            share = difference(solid_part(share), shape)
        had, share = float(table.area[alike].sum()), solid_part(share)
        if alike and not (cell >= 0 and share.area >= table.area[cell] * (1 - 1e-12)):
            share = union_all([share, *map(self._shapes.__getitem__, alike)])
        least = self._size**2 * 1e-9
        if share.area - had <= least and not (self.material is None and len(alike) > 1):
            return None
        clean = polygons_in(without_hairlines(share, self._size * 1e-11))[0]
        clean = polygons_in(without_strips(clean, self._size * 1e-9))[0]
        areas = shapely.area(clean)
        shapes, gain = list(clean[areas > least / 10]), float(areas.sum()) - had
        if not shapes or gain < -least or (gain <= least and len(shapes) >= len(alike)):
            return None
        return NewCell(cell, material, shapes, alike, max(gain, 0.0))
