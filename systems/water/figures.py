"""The outlines that water is drawn with. They may reach into the ground, which is masked later."""

import math
import weakref
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ...ecs import Box
from ..geometry import Floats, Ints
from ..physics import Points
from .channels import FAR
from .flood import Flood
from .flow import LONGEST_SLIDE
from .pools import Pool

Waves = Callable[[Points], Floats]
"""It returns how far the surface is raised at some points."""
_STEADY_POINTS = 16
"""A pool is cut to the view in steps of this many points, so that a small move changes nothing."""
_SMOOTHINGS = 4
_THINNEST_FALL = 1 / 30
"""A fall is shown if it is this share of a column's width thick."""
_FASTEST_FALL = 16.0
"""A fall is shown to leave its edge at no more than this many widths a second."""
_LONGEST_STREAM = 250.0
"""A spring's stream is drawn for at most this many widths."""
_SHARES = np.linspace(0, 1, 13) ** 1.7
"""A fall has a corner at each of these shares of its time. It bends most at first."""


class Figure(NamedTuple):
    """One ring of points in the world."""

    ring: Points
    is_surface: NDArray[np.bool_]
    """It says which of the points lie on the water's surface."""
    is_hole: bool = False


class _CalmRing(NamedTuple):
    """A ring of a pool with no waves on it."""

    figure: Figure
    rises: Points
    """A wave of height 1 moves each point this far."""


_CALM_RINGS = weakref.WeakKeyDictionary[Pool, tuple[object, list[_CalmRing]]]()
"""It has the rings of each pool as it was last drawn, with all else that they depend on."""


def figures_of_pool(
    pool: Pool, view: Box, up: complex, spacing: float, waves: Waves
) -> Iterator[Figure]:
    """Yields the rings of what is in view of a pool. With no `up`, all its sides are surface."""
    step = _STEADY_POINTS * spacing
    left, top = (math.floor(edge / step) * step for edge in view[:2])
    right, bottom = (math.ceil(edge / step) * step for edge in view[2:])
    view = left, top, right, bottom
    key = *map(max, view[:2], pool.box[:2]), *map(min, view[2:], pool.box[2:]), up, spacing
    known_key, rings = _CALM_RINGS.get(pool, (None, []))
    if key != known_key:
        rings = list(_calm_rings(pool, view, up, spacing))
        _CALM_RINGS[pool] = key, rings
    for (points, is_surface, is_hole), rises in rings:
        yield Figure(points + rises * waves(points), is_surface, is_hole)


def _calm_rings(pool: Pool, view: Box, up: complex, spacing: float) -> Iterator[_CalmRing]:
    for polygon in shapely.get_parts(shapely.clip_by_rect(pool.outline, *view)):
        if not isinstance(polygon, shapely.Polygon) or polygon.is_empty:
            continue
        rings = shapely.get_rings(shapely.segmentize(shapely.orient_polygons(polygon), spacing))
        for number, ring in enumerate(rings):
            points = shapely.get_coordinates(ring).view(complex)[:, 0]
            ways = np.diff(points, append=points[1])
            normals = ways * -1j / np.maximum(abs(ways), 1e-30)
            is_surface = (normals * up.conjugate()).real >= 0.7 * abs(up)
            is_surface[1:] |= is_surface[:-1].copy()
            figure = Figure(points, is_surface, is_hole=number > 0)
            yield _CalmRing(figure, (up or normals) * is_surface)


def figures_of_flood(
    flood: Flood, view: Box, waves: Waves, passed: Container[int]
) -> Iterator[Figure]:
    """Yields a ring for each run of wet gaps in view, but none for one that a fall `passed`."""
    channels, grid, readings = flood.channels, flood.grid, flood.readings
    first, last = grid.places(np.array(view[::2]))
    start, stop = channels.columns.searchsorted((first - 1, last + 1))
    depths = np.minimum(flood.state.depths, channels.rooms)
    for gaps in _runs(flood, start, stop):
        if len(gaps) == 1 and gaps.item() in passed:
            continue
        xs = grid.middles(channels.columns[gaps])
        levels = channels.floors[gaps] + depths[gaps]
        is_surface = depths[gaps] < channels.rooms[gaps]
        if flood.is_moving:
            _round_off(levels, is_surface)
        swell = waves(xs + 1j * levels * grid.up) * np.minimum(depths[gaps] / grid.width / 2, 1)
        # A film is drawn a little deeper than it is, and a full gap reaches into its ceiling.
        levels = np.maximum(levels, channels.floors[gaps] + grid.width / 5)
        levels = np.where(is_surface, levels + swell, levels + grid.width / 2)

        # An end reaches the next middle line if that is in a wall, and else goes half way.
        ends = gaps[[0, -1]]
        beside = channels.columns[ends] + (-1, 1)
        heights = channels.floors[ends] + depths[ends] / 2
        others = channels.find(beside, heights)
        is_air = channels.holds(others, beside, heights) & ~readings.is_wet[others]
        left, right = xs[[0, -1]] + np.where(is_air, 0.5, 1) * (-grid.width, grid.width)

        floors = channels.floors[gaps]
        beds = np.r_[floors[0], np.minimum(floors[:-1], floors[1:]), floors[-1]]
        bed = (np.r_[left, xs, right].repeat(2)[1:-1] + 1j * beds.repeat(2))[::-1]
        top, on_top = _squared_off(xs + 1j * levels, is_surface, channels.ceilings[gaps])
        ring = np.r_[left + 1j * levels[0], top, right + 1j * levels[-1], bed]
        on_top = np.r_[on_top[0], on_top, on_top[-1], np.zeros(len(bed), bool)]
        yield Figure(ring if grid.up > 0 else ring.conj(), on_top)


def _round_off(levels: Floats, is_surface: NDArray[np.bool_]) -> None:
    """Smooths a surface in place. In columns, a surge is a cliff with a saw's teeth behind it."""
    shares = (is_surface[:-2] & is_surface[1:-1] & is_surface[2:]) / 4
    for _ in range(_SMOOTHINGS):
        slopes = levels[1:] - levels[:-1]
        levels[1:-1] += (slopes[1:] - slopes[:-1]) * shares


def _squared_off(
    top: Points, is_surface: NDArray[np.bool_], ceilings: Floats
) -> tuple[Points, NDArray[np.bool_]]:
    """Adds a corner wherever the water stands against the wall over a lower gap's mouth."""
    drops = np.flatnonzero(top.imag[:-1] > ceilings[1:])
    rises = np.flatnonzero(top.imag[1:] > ceilings[:-1])
    higher, lower = np.r_[drops, rises + 1], np.r_[drops + 1, rises]
    places = np.maximum(higher, lower)
    corners = top.real[lower] + 1j * top.imag[higher]
    return np.insert(top, places, corners), np.insert(is_surface, places, is_surface[higher])


def figure_of_spring(flood: Flood, mouth: complex, inflow: float, now: float) -> Iterator[Figure]:
    """Yields the stream from a spring down to where it lands, unless the spring is under water."""
    channels, grid = flood.channels, flood.grid
    gaps, is_free = flood.gaps_at(np.array([mouth]))
    level = (channels.floors + flood.state.depths).item(gaps.item())
    drop = min(mouth.imag * grid.up - level, _LONGEST_STREAM * grid.width)
    if is_free.item() and drop > 0:
        drops = drop * np.linspace(0, 1, 33) ** 1.5
        speeds = np.sqrt(2 * flood.flow.gravity * drops + (3 * _FASTEST_FALL * grid.width) ** 2)
        halves = (inflow / speeds / 2).clip(grid.width / 8, grid.width * 4)
        halves *= 1 + 0.2 * np.sin(np.sqrt(drops / grid.width) * 5 - now * 22)
        middles = mouth - 1j * grid.up * drops
        ring = np.r_[middles - halves, (middles + halves)[::-1]]
        yield Figure(ring, np.arange(len(ring)) < len(middles))


def _runs(flood: Flood, start: int, stop: int) -> list[Ints]:
    """Returns the wet gaps of a range, in runs from left to right along which water is joined."""
    channels, readings = flood.channels, flood.readings
    lefts, rights = channels.lefts, channels.rights
    lower = np.minimum(readings.heads[lefts], readings.heads[rights])
    higher = np.maximum(readings.heads[lefts], readings.heads[rights])
    is_joined = (lower > channels.sills - LONGEST_SLIDE * flood.state.width) & (
        higher > channels.sills
    )
    is_joined &= (lefts >= start) & (rights < stop)
    previous = dict(zip(rights[is_joined].tolist(), lefts[is_joined].tolist(), strict=True))
    runs: list[list[int]] = []
    ending_at: dict[int, list[int]] = {}
    for gap in (readings.is_wet[start:stop].nonzero()[0] + start).tolist():
        run = ending_at.pop(previous.get(gap, -1), None)
        if run is None:
            runs.append(run := [])
        run.append(gap)
        ending_at[gap] = run
    return [np.array(run) for run in runs]


def _cascades(rows: Ints, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Returns the first and the last of each run of falls that land at the lip of the next."""
    from_gap = dict(
        zip(sources.tolist(), zip(rows.tolist(), targets.tolist(), strict=True), strict=True)
    )
    is_first = ~np.isin(sources, targets)
    lasts = []
    for row, target in zip(rows[is_first].tolist(), targets[is_first].tolist(), strict=True):
        while target in from_gap:  # Each is lower than the one before, so this ends.
            row, target = from_gap[target]
        lasts.append(row)
    return rows[is_first], np.array(lasts, np.int64)


class Falls(NamedTuple):
    """The places at which water runs over an edge. Each array has a row for each."""

    lips: Points
    """These are in the world, at the underside of the water."""
    thicknesses: Floats
    velocities: Floats
    seconds: Floats
    """The water is shown to fall for this long."""
    gravity: complex
    passed: Ints
    """The water in these gaps of a steep slope is shown as part of a fall."""

    @classmethod
    def of(cls, flood: Flood, longest_drop: float) -> "Falls":
        """Returns those that a flood has now."""
        channels, grid, readings = flood.channels, flood.grid, flood.readings
        speeds = flood.state.speeds
        targets = np.where(speeds > 0, channels.rights, channels.lefts)
        drops = channels.sills - (channels.floors + flood.state.depths)[targets]
        is_falling = (drops > LONGEST_SLIDE * grid.width) & (speeds != 0) & (channels.sills < FAR)
        rows = np.flatnonzero(is_falling & (readings.sections > _THINNEST_FALL * grid.width))
        sources = np.where(speeds > 0, channels.lefts, channels.rights)
        passed = np.intersect1d(sources[rows], targets[rows])
        rows, lasts = _cascades(rows, sources[rows], targets[rows])
        heights = drops[lasts] + channels.sills[rows] - channels.sills[lasts]
        xs = grid.middles(channels.columns[channels.lefts[rows]] + 0.5)
        gravity = max(flood.flow.gravity, 1e-9)
        seconds = np.sqrt(2 * np.minimum(heights, longest_drop) / gravity)
        # It must go far enough out to clear the foot of a cliff that is not quite sheer.
        clearing = abs(grid.middles(channels.columns[targets[lasts]]) - xs) / seconds
        fastest = np.minimum(abs(speeds[rows]), _FASTEST_FALL * grid.width)
        return cls(
            xs + 1j * grid.up * channels.sills[rows],
            np.maximum(readings.sections[rows], grid.width / 4),
            np.copysign(np.maximum(fastest, clearing), speeds[rows]),
            seconds,
            -1j * grid.up * gravity,
            passed,
        )

    def places(self, shares: Floats) -> Points:
        """Returns a row for each fall, with where its underside is at some shares of its time."""
        seconds = self.seconds[:, None] * shares
        ways = (self.velocities[:, None] + self.gravity * seconds / 2) * seconds
        return np.asarray(self.lips[:, None] + ways)

    def figures(self, now: float) -> Iterator[Figure]:
        """Yields the arc of each fall."""
        up = -self.gravity / abs(self.gravity)
        rows = zip(self.places(_SHARES), self.thicknesses, np.sign(self.velocities), strict=True)
        for inner, thickness, side in rows:
            # The water turns from running level to falling, and thins as it gains speed.
            outward = up * (1 - _SHARES) ** 2 + side * np.sqrt(_SHARES) * 0.6
            flutter = 1 + 0.15 * np.sin(_SHARES * 14 - now * 22) * _SHARES
            ring = np.concatenate([inner + outward * thickness * flutter, inner[::-1]])
            yield Figure(ring, np.arange(len(ring)) < len(inner))
