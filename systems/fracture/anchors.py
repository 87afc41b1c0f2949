"""Bonds to the world, from sides and areas."""

import math

import numpy as np
import shapely

from ..geometry import Geometry, Polygons, difference, polygons_in, union
from .bonds import point_bonds
from .errors import FractureError
from .recipe import Area, Side
from .tables import WORLD, Bonds, Chunks

_OUTWARD = {Side.BOTTOM: (0, 1), Side.TOP: (0, -1), Side.LEFT: (-1, 0), Side.RIGHT: (1, 0)}


def anchor_bonds(
    polygons: Polygons,
    chunks: Chunks,
    anchors: tuple[Side | Area, ...],
    y_up: bool,
    by_length: bool = False,
) -> Bonds:
    """At most one for each of `polygons`, which are the first of `chunks`: its first or longest."""
    bonds = point_bonds(chunks, np.empty(0, np.int64), np.empty(0, np.int64))
    for index, anchor in enumerate(anchors):
        if isinstance(anchor, Area):
            shapes = polygons.geometries(range(len(polygons)))
            area = anchor.geometry()
            held = np.flatnonzero(shapely.intersects(area, shapes) & ~shapely.touches(area, shapes))
            if not len(held):
                raise FractureError(f"anchor {index} lies outside the outline, and holds nothing")
            bonds = bonds.followed_by(point_bonds(chunks, held, np.full(len(held), WORLD)))
        else:
            x, y = _OUTWARD[anchor]
            bonds = bonds.followed_by(_along_side(polygons, chunks, (x, -y if y_up else y)))
    if by_length:
        bonds = bonds.rows(np.argsort(np.where(bonds.on_edge, -bonds.length, 0), kind="stable"))
    return bonds.rows(np.unique(bonds.a, return_index=True)[1])


def held_cells(
    outline: Geometry, anchors: tuple[Side | Area, ...], width: float, y_up: bool
) -> list[Geometry]:
    """A cell for each anchor, for a thing that is otherwise one chunk, which can have only one."""
    cells, taken = [], shapely.Polygon()
    for anchor in anchors:
        if isinstance(anchor, Area):
            area = anchor.geometry()
        else:
            (x, y), box = _OUTWARD[anchor], list(outline.bounds)
            axis, is_high = abs(y), x + (-y if y_up else y) > 0
            box[axis + 2 * (not is_high)] = box[axis + 2 * is_high] + (-width if is_high else width)
            area = shapely.box(*box)
        cells += list(polygons_in(difference(area, taken))[0])
        taken = union(taken, area)
    return cells


def _along_side(polygons: Polygons, chunks: Chunks, outward: tuple[int, int]) -> Bonds:
    points, _, owners = polygons.edges()
    normal, along = np.array(outward, float), np.abs(np.array(outward[::-1], float))
    depth = points @ normal
    # Some slack, since the foot of a traced sprite is seldom quite flat.
    slack = min(0.02 * np.ptp(depth), 0.2 * math.sqrt(np.median(chunks.area[: len(polygons)])))
    near = depth >= depth.max() - slack
    held, firsts = np.unique(owners[near], return_index=True)
    low, high = (f.reduceat(points[near] @ along, firsts) for f in (np.minimum, np.maximum))
    reach = np.maximum.reduceat(depth[near], firsts)
    return Bonds(
        held,
        np.full(len(held), WORLD),
        reach[:, None] * normal + (low + high)[:, None] / 2 * along,
        np.tile(normal, (len(held), 1)),
        np.maximum(high - low, 0.1 * np.sqrt(chunks.area[held])),
        np.ones(len(held), bool),
    )
