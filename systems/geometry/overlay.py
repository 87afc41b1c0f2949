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
"""How many of a coordinate's 53 bits the second try keeps."""


def intersection(one: Any, other: Any) -> Any:
    """Gives what lies in both."""
    return _overlay(shapely.intersection, (one, other), None)


def difference(one: Any, other: Any) -> Any:
    """Gives what lies in the first and not in the second."""
    return _overlay(shapely.difference, (one, other), None)


def union(one: Any, other: Any, grid: float | None = None) -> Any:
    """Gives what lies in either, with its corners on a `grid` if one is given."""
    return _overlay(shapely.union, (one, other), grid)


def union_all(shapes: Any, grid: float | None = None) -> Geometry:
    """Gives what lies in any of the shapes, with its corners on a `grid` if one is given."""
    return _overlay(shapely.union_all, (shapes,), grid)


def _overlay(operation: Callable[..., Any], operands: tuple[Any, ...], grid: float | None) -> Any:
    try:
        return operation(*operands, grid_size=grid)
    except shapely.errors.GEOSException:
        valid = [np.frompyfunc(_valid, 1, 1)(operand) for operand in operands]
        return operation(*valid, grid_size=grid or _finest_grid(valid))


def _valid(shape: Any) -> Any:
    """A collection loses its lines and points too, since an overlay on a grid takes no mixture."""
    return mended(solid_part(shape) if isinstance(shape, shapely.GeometryCollection) else shape)


def _finest_grid(operands: list[Any]) -> float:
    """Gives a power of two, so that round coordinates stay as they are."""
    reach = max(np.abs(shapely.get_coordinates(operand)).max(initial=0) for operand in operands)
    return math.ldexp(1, math.frexp(reach)[1] - _GRID_BITS)
