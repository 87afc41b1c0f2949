"""Turns a pattern's cells into chunks that tile an outline exactly, with no slivers."""

import numpy as np
import shapely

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
    shapely.prepare(outline)
    cells = cells[shapely.intersects(outline, cells)]
    clipped = cells.copy()
    crossing = ~shapely.covers(outline, cells)
    clipped[crossing] = intersection(cells[crossing], outline)
    chunks, cell_of = polygons_in(clipped)
    areas = shapely.area(chunks)
    real = areas > outline.area * 1e-12
    chunks, cell_of, areas = chunks[real], cell_of[real], areas[real]
    if len(chunks) < 2:
        return np.asarray(chunks)
    typical = np.median(np.bincount(cell_of, areas)[np.unique(cell_of)])
    slivers = areas < _SLIVER * np.minimum(shapely.area(cells)[cell_of], typical)
    return _absorb(chunks, slivers | (areas < typical * 0.01))


def _absorb(chunks: Cells, slivers: Cells) -> Cells:
    """Each sliver joins the proper chunk that it shares most edge with, or else another sliver."""
    while slivers.any() and len(chunks) > 1:
        polygons = Polygons.from_geometries(chunks)
        edges, tolerance = shared_edges(polygons), 8 * tolerance_for(polygons)
        small, host = np.concatenate([edges.a, edges.b]), np.concatenate([edges.b, edges.a])
        order = np.lexsort((-np.tile(edges.length, 2), slivers[host]))
        order = order[slivers[small[order]]]
        gone, grown = np.zeros(len(chunks), bool), np.zeros(len(chunks), bool)
        for sliver, into in zip(small[order].tolist(), host[order].tolist(), strict=True):
            if not (gone[sliver] or gone[into] or grown[sliver]):
                joined = _joined(chunks[into], chunks[sliver], tolerance)
                if joined is not None:
                    chunks[into], gone[sliver], grown[into] = joined, True, True
        if not gone.any():
            break
        chunks, slivers = chunks[~gone], slivers[~gone]
    return chunks


def _joined(host: Geometry, sliver: Geometry, tolerance: float) -> Geometry | None:
    # At a T-junction rounding leaves a hairline between the two, which snapping closes.
    host = shapely.snap(host, sliver, tolerance)
    sliver = shapely.snap(sliver, host, tolerance)
    if not (host.is_valid and sliver.is_valid):
        return None
    joined = union(host, sliver)
    return joined if isinstance(joined, shapely.Polygon) else None
