"""What becomes of shards that meet an edge: they bounce, or slide and tip over, or come to rest."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats
from ..physics import Points
from .edges import Hits, Paths
from .table import Air, Motions

_LEAST_BOUNCE = 0.3
"""A shard keeps at least this share of its speed toward an edge. Small things skitter."""
_GENTLE = 50.0
"""A shard that comes on more slowly than this, in px/s, does not bounce."""
_KEPT_SPIN = 0.7
_TIPPING = 9.0
"""A shard on the ground tips toward its flat side by this many radians a second."""
_RELUCTANCE = 0.5
"""To lie on a side, a shard tips by a radian only if that lowers it by this share of its height."""
_LIFTING = 240.0
"""A shard that overlaps an edge is moved out at this speed, in px/s."""
_STILL = 3.0
"""A shard that moves more slowly than this, in px/s, may come to rest."""
_ROCKING = 25.0
"""In a groove a shard may rest at up to this speed, or it would tip to and fro for ever."""
_FLOOR = 0.3
"""An edge can hold a shard if its normal has this share of the way that is up."""


def bounce(
    motions: Motions,
    paths: Paths,
    hits: Hits,
    surfaces: tuple[Floats, Floats],
    find_hits: Callable[[Paths], Hits],
    air: Air,
    pixel: float,
) -> tuple[Motions, NDArray[np.bool_]]:
    """Returns the motions of some shards at the tick's end, and which of them are then at rest.

    Each argument has a row for each shard that has hit something. `motions` are as they would be
    with nothing in the way, and `surfaces` are the shards' frictions and elasticities.
    """
    friction, elasticity = surfaces
    normals = hits.normals
    dt = air.dt
    # In the frame of an edge, the real part points out of it and the imaginary part along it.
    coming = (motions.velocities - hits.velocities) * normals.conj()
    is_gentle = -coming.real < _GENTLE * pixel + abs(air.gravity) * dt
    going = _rebound(coming, np.maximum(elasticity, _LEAST_BOUNCE) * ~is_gentle, friction)
    is_floor = _are_floors(normals, air.gravity)
    is_lying = is_gentle & is_floor

    grip = 2 * abs(going.imag - coming.imag) / paths.reaches
    toward_rolling = np.minimum(np.maximum(going.imag / paths.reaches - motions.spins, -grip), grip)
    spins = np.where(
        is_gentle, motions.spins * ~is_floor, (motions.spins + toward_rolling) * _KEPT_SPIN
    )
    tilts = np.zeros(len(normals))
    if len(lying := np.flatnonzero(is_lying)):
        tilts[lying] = _tilts(paths.corners(lying, normals[lying]))
    tips = np.minimum(np.maximum(tilts, -_TIPPING * dt), _TIPPING * dt)
    paths = paths._replace(angles=paths.angles - tips)

    # It goes on along the edge for the rest of the tick, as far as no other edge is in its way.
    starts = paths.starts + hits.velocities * dt
    contacts = starts + (paths.ends - starts) * hits.shares
    clearances = paths.clearances(np.arange(len(normals)), normals)
    rises = np.minimum(clearances - hits.heights, _LIFTING * pixel * dt)
    ways = (rises + going * (1 - hits.shares) * dt) * normals
    velocities = going * normals + hits.velocities
    # A moving edge is met where it ends up, so the second search starts as far back as it goes.
    second = find_hits(paths._replace(starts=contacts - hits.velocities * dt, ends=contacts + ways))
    is_wedged = np.zeros(len(normals), bool)
    if len(second.rows):
        rows = second.rows
        ways[rows] *= second.shares
        again = (velocities[rows] - second.velocities) * second.normals.conj()
        again = _rebound(again, np.where(is_gentle[rows], 0, _LEAST_BOUNCE), friction[rows])
        velocities[rows] = again * second.normals + second.velocities
        alignments = (second.normals * normals[rows].conj()).real
        is_another_floor = _are_floors(second.normals, air.gravity) & (alignments < 1 - 1e-9)
        is_wedged[rows] = (alignments < 0) | is_another_floor
        is_wedged[rows] &= (second.velocities == 0) & (abs(again) < _GENTLE * pixel)

    places = contacts + ways
    slow = np.where(is_wedged, _ROCKING, _STILL) * pixel
    is_still = (abs(places - paths.starts) < slow * dt) & (hits.velocities == 0)
    has_stopped = is_lying & (going == 0) & (tips == tilts)
    rests = is_still & is_gentle & (has_stopped | is_wedged)
    return Motions(places, velocities * ~rests, motions.angles - tips, spins * ~rests), rests


def _rebound(coming: Points, bounces: Floats, friction: Floats) -> Points:
    """Returns velocities after a touch, in the edge's frame. Friction slows, and never reverses."""
    pushes = np.maximum(-coming.real, 0) * (1 + bounces)
    sliding = np.maximum(abs(coming.imag) - friction * pushes, 0)
    return np.asarray(coming.real + pushes + 1j * np.copysign(sliding, coming.imag))


def _are_floors(normals: Points, gravity: complex) -> NDArray[np.bool_]:
    return np.asarray((normals * gravity.conjugate()).real < -_FLOOR * abs(gravity))


def _tilts(corners: Points) -> Floats:
    """Returns the angle by which each shard is turned away from lying on its best side.

    That side leaves it low, and needs little tipping. The real parts of `corners` point up.
    """
    sides = np.roll(corners, -1, axis=1) - corners
    tilts = np.angle(sides * 1j)
    tipped = corners[:, None, :] * np.exp(-1j * tilts)[:, :, None]
    heights = np.where(sides == 0, np.inf, -tipped.real.min(axis=2))
    lowest = np.minimum(heights.min(axis=1, keepdims=True), abs(corners).max())
    best = (heights + _RELUCTANCE * lowest * abs(tilts)).argmin(axis=1)
    return np.asarray(tilts[np.arange(len(best)), best])
