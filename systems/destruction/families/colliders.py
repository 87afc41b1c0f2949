"""Intact chunks collide as a few large convex parts, which are merged again only near a hit."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import shapely

from ....psr import Vec2
from ...fracture.structure import Structure
from ...geometry import Geometry, Ints, convex_parts, subtracted, united
from ...physics import Part


def grid_of(structure: Structure) -> float:
    """Wider than the gaps that rounding leaves at T-junctions, and far too fine to matter.

    A power of two, so that round coordinates stay as they are.
    """
    return float(2.0 ** round(math.log2(math.sqrt(structure.chunks.area[0]) * 2e-7)))


def fused(structure: Structure, chunks: Sequence[int] | Ints) -> Geometry:
    return united(structure.polygons.geometries(chunks), grid_of(structure))


def parts_of(structure: Structure, chunks: Sequence[int] | Ints, origin: Vec2) -> list[Part]:
    """In the frame whose origin lies at `origin` in the asset's."""
    if len(chunks) > 1:
        merged = shifted(convex_parts(fused(structure, chunks)), origin)
        if is_same_area(structure, area_of(merged), structure.chunks.area[chunks].sum()):
            return merged
    return shifted([part for each in chunks for part in structure.convex_parts(int(each))], origin)


def area_of(parts: Sequence[Part]) -> float:
    return float(shapely.area(as_polygons(parts)).sum())


def is_same_area(structure: Structure, found: float, wanted: float) -> bool:
    """GEOS can go wrong in silence, so whatever it gives is measured."""
    return math.isclose(found, wanted, rel_tol=1e-6, abs_tol=(grid_of(structure) * 1e5) ** 2)


def shifted(parts: Any, origin: Vec2) -> list[Part]:
    left, top = origin
    return [tuple([(x - left, y - top) for x, y in part]) for part in parts]


def as_polygons(parts: Sequence[Part]) -> Any:
    if not parts:
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    corners = [corner for part in parts for corner in part]
    return shapely.polygons(shapely.linearrings(corners, indices=owners))


def without(parts: Sequence[Part], holes: Any, grid: float) -> tuple[list[Part], list[Part]]:
    """The parts that the holes touch, and the parts that cover what they leave of those."""
    polygons = as_polygons(parts)
    touched = _touched(polygons, holes, grid)
    left = _thick_parts(subtracted(polygons[touched], holes, grid), grid)
    return list(compress(parts, touched)), left


def joined(parts: Sequence[Part], patch: Geometry, grid: float) -> list[Part]:
    """`parts` with `patch` merged into those that it touches."""
    polygons = as_polygons(parts)
    touched = _touched(polygons, [patch], grid)
    kept = [part for part, hit in zip(parts, touched, strict=True) if not hit]
    return kept + _thick_parts(united([patch, *polygons[touched]], grid), grid)


def _thick_parts(area: Geometry, grid: float) -> list[Part]:
    """A hole that runs along the outline can leave a hairline there, attached at both ends."""
    parts = list(map(tuple, convex_parts(area)))
    polygons = as_polygons(parts)
    return list(compress(parts, shapely.area(polygons) > shapely.length(polygons) * grid * 8))


def _touched(polygons: Any, shapes: Any, grid: float) -> Any:
    whole = shapely.geometrycollections(shapes)
    shapely.prepare(whole)
    return shapely.dwithin(whole, polygons, grid * 32)
