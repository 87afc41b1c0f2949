"""Keeps particles out of the ground, by looking a little way ahead and slowing them in time."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ...ecs import LARGEST
from ...psr import Vec2
from ..geometry import Ints
from .pool import Pool
from .system import ParticleSystem

_Points = NDArray[np.complex128]
FindStops = Callable[[_Points, _Points], tuple[Ints, _Points]]
"""Takes the starts and ends of some ways, and returns which of them are stopped, and where."""


def steer(
    pools: list[tuple[ParticleSystem, Pool]], gravity: Vec2, seconds: float, find_stops: FindStops
) -> None:
    """Has each particle that would meet the ground within some seconds be just there by then.

    A streak shows a motion, so one that lands goes out.
    """
    clouds = [pool.cloud for _, pool in pools]
    counts = [len(cloud.x) for cloud in clouds]
    x, y, vx, vy = np.concatenate([cloud[:4] for cloud in clouds], axis=1, dtype=float)
    fall = complex(*gravity) * seconds**2 / 2
    falls = np.array([fall * system.gravity for system, _ in pools]).repeat(counts)
    starts = x + 1j * y
    ends = starts + (vx + 1j * vy) * seconds + falls
    if not len(starts) or not abs(ends - starts).max() + abs(starts).max() < LARGEST:
        return  # A force has sent some out of the world.
    rows, stops = find_stops(starts, ends)
    if not len(rows):
        return
    velocities = (stops - starts[rows] - falls[rows]) / seconds
    firsts = list(accumulate(counts, initial=0))
    bounds = rows.searchsorted(firsts).tolist()
    for index, ((system, _), cloud) in enumerate(zip(pools, clouds, strict=True)):
        its = slice(bounds[index], bounds[index + 1])
        landing = rows[its] - firsts[index]
        cloud.vx[landing] = velocities[its].real
        cloud.vy[landing] = velocities[its].imag
        if system.draw == "streaks":
            cloud.aging[landing] = np.maximum(cloud.aging[landing], 1 / seconds)
