"""Set operations on areas that do not raise. Breaking uses these, and never shapely's own.

GEOS gives up on an area that touches or crosses itself by a rounding error, which turning or
simplifying one can leave, and now and then on edges that all but coincide. On valid areas that are
rounded to a grid it always has an answer. That is slower and moves corners, so it comes second.

Each function takes single geometries or arrays of them, as shapely's do.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely

from .outlines import Geometry, mended, solid_part

_GRID_BITS = 44
"""The second try keeps this many of a coordinate's 53 bits."""


def intersection(one: Any, other: Any) -> Any:
    """Returns what lies in both."""
    return _overlay(shapely.intersection, (one, other), None)


def difference(one: Any, other: Any) -> Any:
    """Returns what lies in the first and not in the second."""
    return _overlay(shapely.difference, (one, other), None)


def union(one: Any, other: Any, grid: float | None = None) -> Any:
    """Returns what lies in either, with its corners on a `grid` if one is given."""
    return _overlay(shapely.union, (one, other), grid)


def union_all(shapes: Any, grid: float | None = None) -> Geometry:
    """Returns what lies in any of the shapes, with its corners on a `grid` if one is given."""
    return _overlay(shapely.union_all, (shapes,), grid)


def _overlay(operation: Callable[..., Any], operands: tuple[Any, ...], grid: float | None) -> Any:
    """Tries an operation exactly, and if GEOS gives up, again with mended operands on a grid."""
    try:
        return operation(*operands, grid_size=grid)
    except shapely.errors.GEOSException:
        valid = [np.frompyfunc(_valid, 1, 1)(operand) for operand in operands]
        return operation(*valid, grid_size=grid or _finest_grid(valid))


def _valid(shape: Any) -> Any:
    """Returns a shape mended, and without lines and points, which an overlay on a grid refuses."""
    return mended(solid_part(shape) if isinstance(shape, shapely.GeometryCollection) else shape)


def _finest_grid(operands: list[Any]) -> float:
    """Returns the grid step for a second try: a power of two, so that round coordinates stay."""
    reach = max(np.abs(shapely.get_coordinates(operand)).max(initial=0) for operand in operands)
    return math.ldexp(1, math.frexp(reach)[1] - _GRID_BITS)
