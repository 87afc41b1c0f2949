"""Flowing water has no room in static matter, but still wets what it lies against."""

import numpy as np

from ..geometry import Floats
from ..physics import Points
from .flood import Flood

_SOAKED = 3
"""Water soaks this many columns' widths into matter that it lies beside, or on."""
_WIDEST_SUNKEN = 32
"""Matter with water within this many columns on both sides of it is wet right through."""


def depths_in_matter(flood: Flood, points: Points) -> Floats:
    """Returns how far some points in static matter are under the water that soaks it, or 0."""
    channels, grid = flood.channels, flood.grid
    depths = np.zeros(len(points))
    heights = points.imag * grid.up
    rows = np.flatnonzero(heights < flood.readings.heads.max())
    if not len(rows):
        return depths
    heights = heights[rows]
    columns = np.rint(grid.places(points.real[rows]))

    above = channels.find(columns, heights)
    is_close = channels.holds(above, columns, heights + _SOAKED * grid.width)
    from_above = (flood.readings.heads[above] - heights).clip(0) * is_close

    left, left_steps = _beside(flood, columns, heights, -1)
    right, right_steps = _beside(flood, columns, heights, 1)
    from_one_side = np.maximum(left * (left_steps <= _SOAKED), right * (right_steps <= _SOAKED))
    depths[rows] = np.maximum.reduce([from_above, from_one_side, np.minimum(left, right)])
    return depths


def _beside(flood: Flood, columns: Floats, heights: Floats, side: int) -> tuple[Floats, Floats]:
    """Returns the depth at the nearest free place to one side, and how many columns off that is."""
    channels = flood.channels
    steps = np.arange(1.0, _WIDEST_SUNKEN + 1)
    tried = (columns[:, None] + steps * side).ravel(), heights.repeat(len(steps))
    gaps = channels.find(*tried)
    is_free = channels.holds(gaps, *tried)
    depths = ((flood.readings.heads[gaps] - tried[1]).clip(0) * is_free).reshape(-1, len(steps))
    nearest = is_free.reshape(depths.shape).argmax(axis=1)
    return depths[np.arange(len(depths)), nearest], steps[nearest]
