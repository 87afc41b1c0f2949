"""What water does to the things in it: it lifts them by Archimedes' law, and slows them."""

from typing import Any

import numpy as np

from ...ecs import App
from ...psr import Vec2
from ..geometry import Floats, Ints
from ..physics import Influence, LooseThings, Outlines, Physics, Points
from .component import SplashEvent
from .flood import Flood
from .pools import Pools
from .soaking import depths_in_matter

_SLOW_DRAG = 3.0
"""What floats loses its speed by a factor of e this many times a second, even when it is slow."""
_FAST_DRAG = 0.4
"""A fast thing also loses this share of its speed for each length of its own that it goes."""
_LEAST_DRAUGHT = 0.05
"""However light a thing is, this share of it is under water. With less it would chatter."""
_STABLE_DRAUGHT = 3.5
"""It also lies about half this many times as deep as it would fall in a step."""
_TOP_RISE = 450.0
"""Buoyancy lifts nothing faster than this, in px/s."""
_SHARD_DRAUGHT = 8.0
"""A shard is taken to be at least this many pixels high, so that it bobs gently."""
_SPLASHING = 80.0
"""What falls in more slowly than this, in px/s, makes no splash."""


class Buoyancy(Influence):
    """The influence of all the water, still and flowing."""

    def __init__(self, app: App, pools: Pools, flood: Flood) -> None:
        self.splashes: list[SplashEvent] = []
        """These have happened in the steps since the list was last emptied."""
        self._app = app
        self._physics = app.service(Physics)
        self._pools = pools
        self._flood = flood

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        """It is true while there is any water."""
        return bool(self._pools.waters or self._flood.exists)

    def revision(self) -> object:
        """Returns a value that changes when any water moves."""
        return self._flood.revision, [(pool, pool.water.density) for pool in self._pools.present()]

    def depths(self, points: Points) -> Floats:
        """Returns how far under the surface some points are, in static matter too, or 0."""
        depths = self.open_depths(points)
        if self._flood.exists:
            _, is_free = self._flood.gaps_at(points)
            if not is_free.all():
                soaked = depths_in_matter(self._flood, points[~is_free])
                depths[~is_free] = np.maximum(depths[~is_free], soaked)
        return depths

    def open_depths(self, points: Points) -> Floats:
        """Returns how far under the surface some points are, or 0 where no water can be."""
        depths, _, _ = self._water_at(points, _downs(self._physics.gravities_at(points)), 0.0)
        return np.maximum(depths, 0)

    def _water_at(self, points: Points, downs: Any, reach: float) -> tuple[Floats, Any, Any]:
        """Returns the depth, the current and the density of the deepest water at each point."""
        found: list[tuple[Floats, Any, Any]] = [
            (pool.depths(points, downs, reach), 0.0, pool.water.density)
            for pool in self._pools.present()
        ]
        if self._flood.exists:
            found.append(
                (*self._flood.depths_and_currents(points), self._flood.state.water.density)
            )
        depths, currents, densities = (
            found.pop() if found else (np.full(len(points), -np.inf), 0, 0)
        )
        for its_depths, its_currents, its_density in found:
            is_deeper = its_depths > depths
            depths = np.maximum(depths, its_depths)
            currents = np.where(is_deeper, its_currents, currents)
            densities = np.where(is_deeper, its_density, densities)
        return depths, currents, densities

    def push(self, things: LooseThings, dt: float) -> None:
        """Adds the lift, the righting and the drag of each thing that is in water."""
        if not things.areas.any():
            return
        pixel = 1 / self._physics.pixels_per_unit
        downs = _downs(things.gravities)
        reaches = things.radii if things.outlines_of else things.radii + _SHARD_DRAUGHT * pixel
        depths, currents, densities = self._water_at(things.positions, downs, reaches.max())
        rows = ((depths > -reaches) & (things.areas > 0)).nonzero()[0]
        if not len(rows):
            return

        def of_wet(values: Any) -> Any:
            is_shared = not isinstance(values, np.ndarray)
            return values if is_shared or len(rows) == len(depths) else values.take(rows)

        areas, downs, spins = of_wet(things.areas), of_wet(downs), of_wet(things.spins)
        wet_depths = np.minimum(of_wet(depths), of_wet(reaches))
        if things.outlines_of:
            turns = np.exp(1j * of_wet(things.angles)) * downs.conjugate()
            wet_areas, offsets = _submerged(things.outlines_of(rows), turns, wet_depths)
            shares = wet_areas / areas
        else:
            heights = np.maximum(of_wet(things.radii), _SHARD_DRAUGHT * pixel)
            shares, offsets = (wet_depths / heights + 0.5).clip(0, 1), 0 * areas

        # This is the mass of the water that each displaces, as a multiple of its own.
        displaced = shares * areas * of_wet(things.buoyancies) / of_wet(things.masses)
        displaced *= of_wet(densities) / pixel**2
        velocities = of_wet(things.velocities) - of_wet(currents)
        falls = (velocities * downs.conjugate()).real
        gravities = abs(of_wet(things.gravities)) * of_wet(things.gravity_scales)
        # Long steps need a deeper draught, or the lift would throw a light thing out again.
        stable_draughts = gravities * of_wet(reaches) / areas * (_STABLE_DRAUGHT * dt**2)
        least_draughts = stable_draughts.clip(_LEAST_DRAUGHT, 0.5)
        lifts = np.minimum(displaced, (shares / least_draughts) ** 2) * gravities
        sizes = np.sqrt(areas)
        drags = np.minimum((abs(velocities) / sizes * _FAST_DRAG + _SLOW_DRAG) * displaced, 1 / dt)
        lifts = np.minimum(lifts, gravities + drags * (_TOP_RISE * pixel))
        things.accelerations[rows] -= downs * lifts + velocities * drags
        things.spin_accelerations[rows] += (
            lifts * offsets / of_wet(things.gyrations) - spins * drags
        )

        if things.outlines_of and falls.max() > _SPLASHING * pixel:
            undersides = wet_depths + np.minimum(sizes, of_wet(reaches)) / 2
            is_entering = (
                (undersides > 0) & (undersides <= falls * dt) & (falls > _SPLASHING * pixel)
            )
            surfaces = of_wet(things.positions) - downs * wet_depths
            self._note_splashes(
                of_wet(things.entities), is_entering.nonzero()[0], surfaces, falls, sizes
            )

    def _note_splashes(
        self, entities: Ints, rows: Ints, surfaces: Points, speeds: Floats, sizes: Floats
    ) -> None:
        for row in rows.tolist():
            position = Vec2(surfaces.item(row).real, surfaces.item(row).imag)
            splash = SplashEvent(entities.item(row), position, speeds.item(row), sizes.item(row))
            self.splashes.append(splash)


def _downs(gravities: Points) -> Any:
    """Returns the way down at each thing, or the one that they share. With none, it is +y."""
    first = gravities.item(0) if len(gravities) else 0j
    if (gravities == first).all():
        return first / abs(first) if first else 1j
    pulls = np.where(gravities == 0, 1j, gravities)
    return pulls / abs(pulls)


def _submerged(outlines: Outlines, turns: Points, depths: Floats) -> tuple[Floats, Floats]:
    """Returns each body's area under a level surface, and how far to one side that area lies.

    `turns` bring each body into a frame whose real part is down, and `depths` are its centre's.
    The area is summed edge by edge, from the strip between each edge and the surface.
    """
    turns = turns.repeat(outlines.counts)
    depths = depths.repeat(outlines.counts)
    starts = outlines.starts * turns
    ends = outlines.ends * turns
    start_depths = starts.real + depths
    end_depths = ends.real + depths
    slants = (ends.imag - starts.imag) / (end_depths - start_depths + 1e-30)
    # An end that is above the surface slides along its edge, down to the surface.
    wet_starts = np.maximum(start_depths, 0)
    wet_ends = np.maximum(end_depths, 0)
    lefts = starts.imag + (wet_starts - start_depths) * slants
    rights = ends.imag + (wet_ends - end_depths) * slants
    widths = rights - lefts
    both = wet_starts + wet_ends
    areas = np.maximum(np.add.reduceat(widths * both, outlines.firsts) / 2, 0)
    levers = (lefts + rights) * both + lefts * wet_starts + rights * wet_ends
    return areas, np.add.reduceat(widths * levers, outlines.firsts) / (6 * areas + 1e-30)
