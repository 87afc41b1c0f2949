"""Turns the sides and areas that a recipe anchors into bonds to the world."""

import math

import numpy as np
import shapely

from ..geometry import Geometry, Polygons, difference, polygons_in, union
from .bonds import point_bonds
from .errors import FractureError
from .recipe import Area, Side
from .tables import WORLD, Bonds, Chunks

_OUTWARD = {Side.BOTTOM: (0, 1), Side.TOP: (0, -1), Side.LEFT: (-1, 0), Side.RIGHT: (1, 0)}


def _outward(side: Side, y_up: bool) -> tuple[int, int]:
    """Returns the unit vector that points out of a side."""
    x, y = _OUTWARD[side]
    return x, -y if y_up else y


def anchor_bonds(
    polygons: Polygons,
    chunks: Chunks,
    anchors: tuple[Side | Area, ...],
    y_up: bool,
    by_length: bool = False,
) -> Bonds:
    """Returns at most one bond to the world for each of `polygons`, the first rows of `chunks`.

    A chunk that several anchors hold keeps the first, or with `by_length` the longest along a side.
    Raises `FractureError` for an area that holds nothing.
    """
    bonds = point_bonds(chunks, np.empty(0, np.int64), np.empty(0, np.int64))
    for index, anchor in enumerate(anchors):
        if isinstance(anchor, Area):
            shapes = polygons.geometries(range(len(polygons)))
            area = anchor.geometry()
            held = np.flatnonzero(shapely.intersects(area, shapes) & ~shapely.touches(area, shapes))
            if not len(held):
                raise FractureError(f"anchor {index} lies outside the outline, and holds nothing")
            bonds = bonds._followed_by(point_bonds(chunks, held, np.full(len(held), WORLD)))
        else:
            bonds = bonds._followed_by(_along_side(polygons, chunks, _outward(anchor, y_up)))
    if by_length:
        bonds = bonds.rows(np.argsort(np.where(bonds.on_edge, -bonds.length, 0), kind="stable"))
    _, first_of_each_chunk = np.unique(bonds.a, return_index=True)
    return bonds.rows(first_of_each_chunk)


def anchor_cells(
    outline: Geometry, anchors: tuple[Side | Area, ...], width: float, y_up: bool
) -> list[Geometry]:
    """Returns cells that do not overlap, for each anchor: its area, or a strip along its side.

    A chunk can have only one anchor, so a thing that would be one chunk needs these to have more.
    """
    cells = []
    taken = shapely.Polygon()
    for anchor in anchors:
        if isinstance(anchor, Area):
            area = anchor.geometry()
        else:
            area = _strip_along(outline, _outward(anchor, y_up), width)
        cells += list(polygons_in(difference(area, taken))[0])
        taken = union(taken, area)
    return cells


def _strip_along(outline: Geometry, outward: tuple[int, int], width: float) -> Geometry:
    """Returns the part of an outline's box that is within `width` of one side."""
    left, top, right, bottom = outline.bounds
    if outward == (1, 0):
        left = right - width
    elif outward == (-1, 0):
        right = left + width
    elif outward == (0, 1):
        top = bottom - width
    else:
        bottom = top + width
    return shapely.box(left, top, right, bottom)


def _along_side(polygons: Polygons, chunks: Chunks, outward: tuple[int, int]) -> Bonds:
    """Returns an anchor for each chunk with corners on a side, spanning those corners."""
    points, _, owners = polygons.edges()
    normal = np.array(outward, float)
    along = np.abs(normal[::-1])
    depth = points @ normal
    # Some slack, since the foot of a traced sprite is seldom quite flat.
    slack = min(0.02 * np.ptp(depth), 0.2 * math.sqrt(np.median(chunks.area[: len(polygons)])))
    is_on_side = depth >= depth.max() - slack
    held, first_corners = np.unique(owners[is_on_side], return_index=True)
    places = points[is_on_side] @ along
    low = np.minimum.reduceat(places, first_corners)
    high = np.maximum.reduceat(places, first_corners)
    outermost = np.maximum.reduceat(depth[is_on_side], first_corners)
    least_length = 0.1 * np.sqrt(chunks.area[held])  # for a chunk that touches only at a corner
    return Bonds(
        a=held,
        b=np.full(len(held), WORLD),
        centroid=outermost[:, None] * normal + (low + high)[:, None] / 2 * along,
        normal=np.tile(normal, (len(held), 1)),
        length=np.maximum(high - low, least_length),
        on_edge=np.ones(len(held), bool),
    )
