"""Intact chunks collide as a few large convex parts, which are merged again only near a hit."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ...psr import Vec2
from ..fracture.structure import Structure
from ..geometry import Geometry, Ints, convex_parts, mended, polygons_in
from ..physics import Part


def hairline(structure: Structure) -> float:
    """Wider than the gaps that rounding leaves at T-junctions, and far too thin to matter."""
    return math.sqrt(structure.chunks.area[0]) * 2e-7


def grown(shapes: Any, by: float) -> Geometry:
    return mended(shapely.buffer(shapely.geometrycollections(shapes), by, join_style="mitre"))


def _closed(shapes: Any, gap: float) -> Geometry:
    merged = shapely.buffer(grown(shapes, gap), -gap, join_style="mitre")
    return mended(shapely.simplify(merged, gap * 4))


def fused(structure: Structure, chunks: Sequence[int] | Ints) -> Geometry:
    return _closed(structure.polygons.geometries(chunks), hairline(structure))


def parts_of(structure: Structure, chunks: Sequence[int] | Ints, origin: Vec2) -> list[Part]:
    """In the frame whose origin lies at `origin` in the asset's."""
    if len(chunks) == 1:
        return shifted(structure.convex_parts(int(chunks[0])), origin)
    return shifted(convex_parts(fused(structure, chunks)), origin)


def shifted(parts: Any, origin: Vec2) -> list[Part]:
    left, top = origin
    return [tuple([(x - left, y - top) for x, y in part]) for part in parts]


def as_polygons(parts: Sequence[Part]) -> Any:
    if not parts:
        return np.empty(0, object)
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    corners = [corner for part in parts for corner in part]
    return shapely.polygons(shapely.linearrings(corners, indices=owners))


def without(parts: Sequence[Part], hole: Geometry, gap: float) -> tuple[list[Part], list[Part]]:
    """The parts that `hole` touches, and the parts that cover what it leaves of those."""
    hole = grown([hole], gap * 32)  # more than simplifying can have let the parts stray
    shapely.prepare(hole)
    polygons = as_polygons(parts)
    touched = np.flatnonzero(shapely.intersects(hole, polygons))
    islands, _ = polygons_in(_closed(polygons[touched], gap) - hole)
    islands = islands[shapely.area(islands) > shapely.length(islands) * gap * 16]
    left = shapely.simplify(shapely.multipolygons(islands) or shapely.Polygon(), gap * 4)
    return [parts[at] for at in touched.tolist()], [tuple(ring) for ring in convex_parts(left)]


def joined(parts: Sequence[Part], patch: Geometry, gap: float) -> list[Part]:
    """`parts` with `patch` merged into those that it touches."""
    polygons = as_polygons(parts)
    touched = shapely.dwithin(patch, polygons, gap * 64)
    merged = _closed([patch, *polygons[touched]], gap * 64)
    kept = [part for part, hit in zip(parts, touched, strict=True) if not hit]
    return kept + [tuple(ring) for ring in convex_parts(merged)]
