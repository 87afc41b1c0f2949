"""Traces outlines from pixels. Arrays are indexed `[y, x]`. Results are centred on the image."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from .outlines import MAX_VERTICES, Geometry, GeometryError, mended, moved, polygons_in
from .overlay import union_all
from .polygons import Polygons

MAX_PIXELS = 8192 * 8192
_MAX_CORNERS = 4 * MAX_VERTICES
_STAIR_ERROR = 0.36
"""Cutting the corners of one-pixel steps moves an outline by up to this many pixels."""


def trace(mask: ArrayLike, tolerance: float = 1.0) -> Geometry:
    """Returns the outline of a mask's true pixels, to within `tolerance` pixels.

    Pixels that meet at a corner are joined. Raises `GeometryError` for a bad or empty mask.
    """
    solid = _checked_pixels(np.asarray(mask), tolerance).astype(bool)
    faces = _faces(solid)
    if not len(faces):
        raise GeometryError("the image is empty: it has no solid pixel")
    # Where two pixels meet only at a corner, a small diamond bridges them.
    falling = solid[:-1, :-1] & solid[1:, 1:] & ~solid[:-1, 1:] & ~solid[1:, :-1]
    rising = solid[:-1, 1:] & solid[1:, :-1] & ~solid[:-1, :-1] & ~solid[1:, 1:]
    corners = np.argwhere(falling | rising)[:, ::-1] + 1.0
    if len(corners):
        bridges = shapely.polygons(corners[:, None] + [[0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]])
        faces, _ = polygons_in(union_all(np.concatenate([faces, bridges])))
    outline = mended(shapely.multipolygons(_simplified(faces, tolerance)))
    islands, _ = polygons_in(_centred(outline, solid))
    return islands[0] if len(islands) == 1 else shapely.multipolygons(islands)


def trace_labels(labels: ArrayLike, tolerance: float = 1.0) -> NDArray[Any]:
    """Returns a polygon for each connected patch of one non-zero label.

    Neighbours still fit exactly. Raises `GeometryError` for a bad or empty image.
    """
    return patches_of(labels, tolerance)[0]


def patches_of(labels: ArrayLike, tolerance: float = 1.0) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the polygons that `trace_labels` does, and the label of each."""
    values = _checked_pixels(np.asarray(labels), tolerance)
    faces = _faces(values, keep_empty=True)
    if not values.any():
        raise GeometryError("the label image is empty: it has no painted pixel")
    face_labels = _values_at(values, faces)
    smooth = shapely.coverage_simplify(faces, tolerance * 1.5, simplify_boundary=False)
    is_painted = face_labels != 0
    return _centred(smooth[is_painted], values), face_labels[is_painted]


def _checked_pixels(pixels: NDArray[Any], tolerance: float) -> NDArray[Any]:
    if pixels.ndim != 2 or pixels.dtype.kind not in "biuf":
        raise GeometryError(f"a mask is a 2D array of numbers, not one of shape {pixels.shape}")
    if pixels.size > MAX_PIXELS:
        raise GeometryError(f"the image has {pixels.size:,} pixels; the limit is {MAX_PIXELS:,}")
    if pixels.dtype.kind == "f" and np.isnan(pixels).any():
        y, x = np.argwhere(np.isnan(pixels))[0]
        raise GeometryError(f"the mask has NaN at x={x}, y={y}")
    if not 0 <= tolerance < np.inf:
        raise GeometryError(f"tolerance must be 0 or more, got {tolerance}")
    return pixels


def _faces(values: NDArray[Any], keep_empty: bool = False) -> NDArray[Any]:
    """Returns a polygon for every patch of one value, exactly along the pixels' sides.

    A node is where a level border meets an upright one. The borders between nodes are made into
    lines, which shapely assembles into polygons.
    """
    padded = np.pad(values, 1)
    across = padded[:-1] != padded[1:]  # the side above each pixel
    down = padded[:, :-1] != padded[:, 1:]  # the side to its left
    nodes = (across[:, :-1] | across[:, 1:]) & (down[:-1] | down[1:])
    count = int(nodes.sum())
    if count > _MAX_CORNERS:
        raise GeometryError(
            f"the image's outline has {count:,} corners; the limit is {_MAX_CORNERS:,}. "
            "Is it noisy or dithered?"
        )
    if not count:
        return np.empty(0, object)
    lines = np.concatenate([_runs(nodes, across)[:, :, ::-1], _runs(nodes.T, down.T)])
    faces: NDArray[Any] = shapely.get_parts(
        shapely.polygonize(shapely.linestrings(lines.astype(float)))
    )
    return faces if keep_empty else faces[_values_at(values, faces) != 0]


def _runs(nodes: NDArray[np.bool_], sides: NDArray[np.bool_]) -> NDArray[Any]:
    """Returns the lines from each node to the next one in its row, where a border leads there."""
    points = np.argwhere(nodes)
    leads_on = np.flatnonzero(sides[points[:, 0], points[:, 1] + 1])
    return np.stack([points[leads_on], points[leads_on + 1]], axis=1)


def _values_at(values: NDArray[Any], faces: NDArray[Any]) -> NDArray[Any]:
    """Returns the value of a pixel inside each face."""
    x, y = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    found: NDArray[Any] = values[y, x]
    return found


def _without_stairs(faces: NDArray[Any]) -> NDArray[Any]:
    """Cuts the corners of one-pixel steps, so that a slanted side simplifies to one edge."""
    polygons = Polygons.from_geometries(faces)
    corners, following, _ = polygons.edges()
    onward = following - corners
    previous = np.arange(-1, len(corners) - 1)
    previous[polygons.ring_starts[:-1]] = polygons.ring_starts[1:] - 1
    lengths = np.hypot(*onward.T)[:, None]
    cut = np.where(np.minimum(lengths, lengths[previous]) <= 1, 0.5, 0.0)
    steps = onward / np.maximum(lengths, 1)
    points = np.stack([corners - steps[previous] * cut, corners + steps * cut], axis=1)
    doubled = Polygons(points.reshape(-1, 2), polygons.ring_starts * 2, polygons.starts)
    return doubled.geometries(range(len(faces)))


def _simplified(faces: NDArray[Any], tolerance: float) -> NDArray[Any]:
    """Returns the faces with fewer corners.

    A face that would change its area by a tenth, as a thin line would, is tried again with a finer
    tolerance. After three tries it keeps its exact outline.
    """
    result = shapely.simplify(faces, 0)
    smoothed = _without_stairs(result) if tolerance > _STAIR_ERROR else result.copy()
    pending = np.arange(len(faces))
    for attempt in (tolerance, tolerance / 2, tolerance / 4):
        allowance = attempt - _STAIR_ERROR if attempt > _STAIR_ERROR else attempt
        simple = shapely.simplify(smoothed[pending], allowance)
        is_good = np.abs(shapely.area(simple) / shapely.area(faces[pending]) - 1) < 0.1
        is_good &= shapely.is_valid(simple)
        result[pending[is_good]] = simple[is_good]
        pending = pending[~is_good]
    return np.asarray(result)


def _centred(geometry: Any, pixels: NDArray[Any]) -> Any:
    return moved(geometry, np.array(pixels.shape[::-1]) / -2)
