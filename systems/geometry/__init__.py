"""Polygons, outlines and spatial search, on numpy and shapely."""

from .box_index import BoxIndex
from .convex import convex_parts
from .edges import SharedEdges, shared_edges
from .outlines import Geometry, GeometryError, box, circle, moved, polygon, polygons_in
from .polygons import Floats, Ints, Polygons, ranges
from .tracing import trace, trace_labels

__all__ = [
    "BoxIndex",
    "Floats",
    "Geometry",
    "GeometryError",
    "Ints",
    "Polygons",
    "SharedEdges",
    "box",
    "circle",
    "convex_parts",
    "moved",
    "polygon",
    "polygons_in",
    "ranges",
    "shared_edges",
    "trace",
    "trace_labels",
]
