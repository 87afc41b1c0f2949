"""What becomes of shards that meet an edge: they bounce, or slide and tip over, or come to rest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints
from ..physics import Points
from .edges import Hits, Paths
from .table import Motions

_LEAST_BOUNCE = 0.3
"""A shard keeps at least this share of its speed toward an edge. Small things skitter."""
_GENTLE = 50.0
"""A shard that is slower than this, in px/s, is not dashed against an edge."""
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
_LEVEL = 0.1
"""A shard may come to rest once it is within this many radians of lying on a side."""
_FLOOR = 0.3
"""An edge can hold a shard if its normal has this share of the way that is up."""


class Stretch(NamedTuple):
    """The ticks for which flights are being followed, and what holds in them."""

    ticks: int
    tick_seconds: float
    gravity: Points
    """This is the whole acceleration of each shard."""
    pixel: float


def bounce(
    motions: Motions,
    paths: Paths,
    hits: Hits,
    surfaces: tuple[Floats, Floats],
    find_hits: Callable[[Paths], Hits],
    stretch: Stretch,
) -> tuple[Motions, Ints, NDArray[np.bool_]]:
    """Returns some shards' next flights, the ticks until those begin, and which shards rest.

    Each argument has a row for each shard that hits something. `motions` are as they would be at
    the stretch's end with nothing in the way, and `surfaces` are the frictions and elasticities.
    A clean bounce begins a flight at the edge. Any other begins one at the stretch's end.
    """
    friction, elasticity = surfaces
    normals = hits.normals
    ticks, tick_seconds, gravity, pixel = stretch
    dt = ticks * tick_seconds
    ticks_until = np.maximum(np.ceil(hits.shares * ticks), 1).astype(np.int64)
    seconds_after = (ticks - ticks_until) * tick_seconds
    bounces = np.maximum(elasticity, _LEAST_BOUNCE)
    # In the frame of an edge, the real part points out of it and the imaginary part along it.
    at_end = (motions.velocities - hits.velocities) * normals.conj()
    at_touch = at_end - gravity * dt * (1 - hits.shares) * normals.conj()
    # A bounce that would be over within the stretch is too small to see.
    is_gentle = -at_touch.real * bounces < _GENTLE * _LEAST_BOUNCE * pixel + abs(gravity) * dt / 2
    is_hard = ~is_gentle
    coming = np.where(is_gentle, at_end, at_touch)
    going = _rebound(coming, bounces * is_hard, friction)
    is_floor = _are_floors(normals, gravity)
    is_lying = is_gentle & is_floor

    grip = 2 * abs(going.imag - coming.imag) / paths.reaches
    toward_rolling = np.minimum(np.maximum(going.imag / paths.reaches - motions.spins, -grip), grip)
    spins = np.where(
        is_gentle, motions.spins * ~is_floor, (motions.spins + toward_rolling) * _KEPT_SPIN
    )
    tilts = np.zeros(len(normals))
    if len(lying := is_lying.nonzero()[0]):
        tilts[lying] = _tilts(paths.corners(lying, normals[lying]))
    tips = np.minimum(np.maximum(tilts, -_TIPPING * dt), _TIPPING * dt)
    paths = paths._replace(angles=paths.angles - tips)

    # It goes on along the edge for the rest of the stretch, as far as no other edge is in its way.
    starts = paths.starts + hits.velocities * dt
    contacts = starts + (paths.ends - starts) * hits.shares
    clearances = paths.clearances(np.arange(len(normals)), normals)
    rises = np.minimum(clearances - hits.heights, _LIFTING * pixel * dt)
    seconds_left = np.where(is_gentle, (1 - hits.shares) * dt, seconds_after)
    gained = gravity * seconds_after * is_hard
    ways = rises * normals + (going * normals + gained / 2) * seconds_left
    velocities = going * normals + hits.velocities
    is_clean = is_hard.copy()
    # A moving edge is met where it ends up, so the second search starts as far back as it goes.
    second = find_hits(paths._replace(starts=contacts - hits.velocities * dt, ends=contacts + ways))
    is_wedged = np.zeros(len(normals), bool)
    if len(second.rows):
        rows = second.rows
        ways[rows] *= second.shares
        is_clean[rows] = False
        again = (velocities[rows] + gained[rows] - second.velocities) * second.normals.conj()
        again = _rebound(again, np.where(is_gentle[rows], 0, _LEAST_BOUNCE), friction[rows])
        velocities[rows] = again * second.normals + second.velocities
        alignments = (second.normals * normals[rows].conj()).real
        is_another_floor = _are_floors(second.normals, gravity[rows]) & (alignments < 1 - 1e-9)
        is_wedged[rows] = (alignments < 0) | is_another_floor
        is_wedged[rows] &= (second.velocities == 0) & (abs(again) < _GENTLE * pixel)

    places = contacts + np.where(is_clean, rises * normals, ways)
    angles = motions.angles - tips - motions.spins * seconds_after * is_clean
    slow = np.where(is_wedged, _ROCKING, _STILL) * pixel
    is_still = (abs(places - paths.starts) < slow * dt) & (hits.velocities == 0)
    has_stopped = is_lying & (going == 0) & (abs(tilts) < min(_LEVEL, _TIPPING * dt))
    rests = is_still & is_gentle & (has_stopped | is_wedged)
    flights = Motions(places, velocities * ~rests, angles, spins * ~rests)
    return flights, np.where(is_clean, ticks_until, ticks), rests


def _rebound(coming: Points, bounces: Floats, friction: Floats) -> Points:
    """Returns velocities after a touch, in the edge's frame. Friction slows, and never reverses."""
    pushes = np.maximum(-coming.real, 0) * (1 + bounces)
    sliding = np.maximum(abs(coming.imag) - friction * pushes, 0)
    return np.asarray(coming.real + pushes + 1j * np.copysign(sliding, coming.imag))


def _are_floors(normals: Points, gravity: Points) -> NDArray[np.bool_]:
    return np.asarray((normals * gravity.conj()).real < -_FLOOR * abs(gravity))


def _tilts(corners: Points) -> Floats:
    """Returns the angle by which each shard is turned away from lying on its best side.

    That side leaves it low, and needs little tipping. The real parts of `corners` point up.
    """
    sides = np.concatenate((corners[:, 1:], corners[:, :1]), axis=1) - corners
    tilts = np.angle(sides * 1j)
    tipped = corners[:, None, :] * np.exp(-1j * tilts)[:, :, None]
    heights = np.where(sides == 0, np.inf, -tipped.real.min(axis=2))
    lowest = np.minimum(heights.min(axis=1, keepdims=True), abs(corners).max())
    best = (heights + _RELUCTANCE * lowest * abs(tilts)).argmin(axis=1)
    return np.asarray(tilts[np.arange(len(best)), best])
