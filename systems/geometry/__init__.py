"""Polygons, outlines and spatial search, on numpy and shapely."""

from .box_index import BoxIndex
from .convex import convex_parts
from .edges import SharedEdges, shared_edges
from .merging import subtracted, united
from .outlines import (
    Geometry,
    GeometryError,
    box,
    capsule,
    circle,
    mended,
    moved,
    polygon,
    polygons_in,
)
from .polygons import Floats, Ints, Polygons, ranges
from .raster import PIXEL_CENTER, Window, rasterize
from .sampling import Scatterer
from .tracing import trace, trace_labels

__all__ = [
    "PIXEL_CENTER",
    "BoxIndex",
    "Floats",
    "Geometry",
    "GeometryError",
    "Ints",
    "Polygons",
    "Scatterer",
    "SharedEdges",
    "Window",
    "box",
    "capsule",
    "circle",
    "convex_parts",
    "mended",
    "moved",
    "polygon",
    "polygons_in",
    "ranges",
    "rasterize",
    "shared_edges",
    "subtracted",
    "trace",
    "trace_labels",
    "united",
]
