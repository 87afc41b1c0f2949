"""Intact chunks collide as a few large convex parts, which are merged again only near a hit."""

import math
from collections.abc import Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import shapely

from ....psr import Vec2
from ...fracture.structure import Structure
from ...geometry import (
    Geometry,
    Ints,
    area_of,
    difference,
    thick_parts,
    union_all,
    united,
    without_hairlines,
)
from ...physics import Part


def grid_of(structure: Structure) -> float:
    """Wider than the gaps that rounding leaves at T-junctions, and far too fine to matter.

    A power of two, so that round coordinates stay as they are.
    """
    return float(2.0 ** round(math.log2(math.sqrt(structure.chunks.area[0]) * 2e-7)))


def fused(structure: Structure, chunks: Sequence[int] | Ints) -> Geometry:
    grid = grid_of(structure)
    return without_hairlines(united(structure.shapes(np.asarray(chunks)), grid), grid)


def parts_of(structure: Structure, chunks: Sequence[int] | Ints, origin: Vec2) -> list[Part]:
    """In the frame whose origin lies at `origin` in the asset's."""
    if len(chunks) > 1:
        grid = grid_of(structure)
        merged = shifted(
            thick_parts(united(structure.shapes(np.asarray(chunks)), grid), grid), origin
        )
        if is_same_area(structure, area_of(merged), structure.chunks.area[chunks].sum()):
            return merged
    return shifted([part for each in chunks for part in structure.convex_parts(int(each))], origin)


def is_same_area(structure: Structure, found: float, wanted: float) -> bool:
    """GEOS can go wrong in silence, so whatever it gives is measured."""
    return math.isclose(found, wanted, rel_tol=1e-6, abs_tol=(grid_of(structure) * 1e5) ** 2)


def shifted(parts: Any, origin: Vec2) -> list[Part]:
    left, top = origin
    return [tuple([(x - left, y - top) for x, y in part]) for part in parts]


def as_polygons(parts: Sequence[Part]) -> Any:
    if not parts:
        return np.empty(0, object)
    owners = np.arange(len(parts)).repeat(list(map(len, parts)))
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(parts)), float, 2 * len(owners))
    return shapely.polygons(shapely.linearrings(corners.reshape(-1, 2), indices=owners))


class Patch(NamedTuple):
    """Some of a collider's parts, which are about to be made again."""

    parts: list[Part]
    area: Geometry

    @classmethod
    def around(
        cls, shape: Geometry, parts: Sequence[Part], grid: float, or_near: bool = False
    ) -> "Patch":
        """Those that a shape touches."""
        polygons = as_polygons(parts)
        shapely.prepare(shape)
        touched = (
            shapely.dwithin(shape, polygons, grid * 32)
            if or_near
            else shapely.intersects(shape, polygons)
        )
        return cls(list(compress(parts, touched.tolist())), united(polygons[touched], grid))

    def without(self, hole: Geometry, grid: float) -> list[Part]:
        if not self.parts:
            return []
        return list(map(tuple, thick_parts(difference(self.area, hole), grid)))


def joined(parts: Sequence[Part], area: Geometry, grid: float) -> list[Part]:
    """`parts` with an area merged into those that it touches."""
    patch = Patch.around(area, parts, grid, or_near=True)
    whole = union_all([area, patch.area], grid)
    gone = set(patch.parts)
    return [part for part in parts if part not in gone] + list(map(tuple, thick_parts(whole, grid)))
