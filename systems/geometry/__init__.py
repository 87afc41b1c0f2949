"""A library of polygons, outlines and spatial search, built on numpy and shapely."""

from .box_index import BoxIndex as BoxIndex, box_around_all as box_around_all
from .cell_runs import (
    run_parts as run_parts,
    run_parts_changed as run_parts_changed,
    run_parts_near as run_parts_near,
)
from .convex import (
    Island as Island,
    Ring as Ring,
    area_of as area_of,
    as_geometry as as_geometry,
    as_ring as as_ring,
    convex_parts as convex_parts,
    is_convex as is_convex,
    may_overlap_any as may_overlap_any,
    parts_of_island as parts_of_island,
    rings_of as rings_of,
)
from .distances import (
    comes_within as comes_within,
    distance_to as distance_to,
    encloses as encloses,
)
from .edge_pairs import edges_between as edges_between
from .edges import (
    shared_edges as shared_edges,
    tolerance_for as tolerance_for,
)
from .hairlines import (
    clean_islands as clean_islands,
    straightened as straightened,
    thick_parts as thick_parts,
    united as united,
    with_shared_corners as with_shared_corners,
    without_hairlines as without_hairlines,
    without_strips as without_strips,
)
from .joining import (
    grouped as grouped,
    islands_of as islands_of,
    joined as joined,
    outline_of as outline_of,
)
from .notching import (
    Disc as Disc,
    grazes as grazes,
    without_disc as without_disc,
)
from .outlines import (
    MAX_COORDINATE as MAX_COORDINATE,
    Geometry as Geometry,
    GeometryError as GeometryError,
    box as box,
    capsule as capsule,
    checked as checked,
    circle as circle,
    mended as mended,
    moved as moved,
    polygon as polygon,
    polygons_in as polygons_in,
    polygons_of as polygons_of,
    sides_of_circle as sides_of_circle,
    smooth_circle as smooth_circle,
    solid_part as solid_part,
)
from .overlay import (
    difference as difference,
    intersection as intersection,
    union as union,
    union_all as union_all,
)
from .polygons import Floats as Floats, Ints as Ints, Polygons as Polygons, ranges as ranges
from .raster import PIXEL_CENTER as PIXEL_CENTER, Window as Window, rasterize as rasterize
from .scatterer import Scatterer as Scatterer
from .splitting import split_along as split_along
from .tracing import (
    MAX_PIXELS as MAX_PIXELS,
    patches_of as patches_of,
    trace as trace,
    trace_labels as trace_labels,
)
