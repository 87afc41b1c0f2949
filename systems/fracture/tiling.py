"""Turns a pattern's cells into chunks that tile an outline exactly, with no slivers."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ..geometry import (
    Geometry,
    Polygons,
    intersection,
    polygons_in,
    shared_edges,
    tolerance_for,
    union,
)
from .patterns import Cells

_SLIVER = 0.15
"""An offcut under this share of both its own cell and the median chunk joins a neighbour."""


def tile(outline: Geometry, cells: Cells) -> Cells:
    """Returns the cells clipped to an outline, with each sliver joined to a neighbour."""
    shapely.prepare(outline)
    cells = cells[shapely.intersects(outline, cells)]
    clipped = cells.copy()
    crosses_edge = ~shapely.covers(outline, cells)
    clipped[crosses_edge] = intersection(cells[crosses_edge], outline)
    chunks, cell_of = polygons_in(clipped)
    areas = shapely.area(chunks)
    has_area = areas > outline.area * 1e-12
    chunks = chunks[has_area]
    cell_of = cell_of[has_area]
    areas = areas[has_area]
    if len(chunks) < 2:
        return np.asarray(chunks)
    typical_area = np.median(np.bincount(cell_of, areas)[np.unique(cell_of)])
    is_offcut = areas < _SLIVER * np.minimum(shapely.area(cells)[cell_of], typical_area)
    is_speck = areas < typical_area * 0.01
    return _absorb_slivers(chunks, is_offcut | is_speck)


def _absorb_slivers(chunks: Cells, is_sliver: NDArray[np.bool_]) -> Cells:
    """Joins each sliver to the proper chunk that it shares most edge with, or else to a sliver."""
    while is_sliver.any() and len(chunks) > 1:
        polygons = Polygons.from_geometries(chunks)
        edges = shared_edges(polygons)
        tolerance = 8 * tolerance_for(polygons)
        # Each edge is listed in both directions: proper hosts first, and then longer edges first.
        guests = np.concatenate([edges.a, edges.b])
        hosts = np.concatenate([edges.b, edges.a])
        order = np.lexsort((-np.tile(edges.length, 2), is_sliver[hosts]))
        order = order[is_sliver[guests[order]]]
        is_gone = np.zeros(len(chunks), bool)
        has_grown = np.zeros(len(chunks), bool)
        for sliver, host in zip(guests[order].tolist(), hosts[order].tolist(), strict=True):
            if is_gone[sliver] or is_gone[host] or has_grown[sliver]:
                continue
            joined = _joined(chunks[host], chunks[sliver], tolerance)
            if joined is not None:
                chunks[host] = joined
                is_gone[sliver] = True
                has_grown[host] = True
        if not is_gone.any():
            break
        chunks = chunks[~is_gone]
        is_sliver = is_sliver[~is_gone]
    return chunks


def _joined(host: Geometry, sliver: Geometry, tolerance: float) -> Geometry | None:
    """Returns the two as one polygon, or None if they do not make one."""
    # At a T-junction rounding leaves a hairline between the two, which snapping closes.
    host = shapely.snap(host, sliver, tolerance)
    sliver = shapely.snap(sliver, host, tolerance)
    if not (host.is_valid and sliver.is_valid):
        return None
    joined = union(host, sliver)
    return joined if isinstance(joined, shapely.Polygon) else None
