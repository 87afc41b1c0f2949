"""All the flowing water: its state, its tick, and where it is."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ...psr import Plain, param, record_of
from ..geometry import Floats, Ints
from ..physics import Points
from .channels import FAR, Channels, Grid, keys_of
from .component import Water
from .flow import Flow

_CALM_SPEED = 1 / 16
"""Water that moves by less than this share of a column in a second is calm."""
_CALM_SECONDS = 1.5
_SHALLOWEST = 1 / 16
"""Water that is shallower than this share of a column's width only makes the ground damp."""
_LARGEST_NUMBER = 1e15


@dataclass
class FloodState:
    """The world's `shardkit_flood`. Its arrays are replaced, and never written to."""

    origin: float = param(0.0, "Column 0 begins at this x.", min=-FAR, max=FAR)
    width: float = param(8.0, "Each column is this wide.", min=1e-6, max=1e6)
    y_up: bool = param(False, "Heights grow toward +y.")
    gaps: NDArray[np.float64] = param(np.empty((0, 3)), "Each has a column, a floor and a ceiling.")
    openings: NDArray[np.float64] = param(np.empty((0, 3)), "Each has a column, a sill and a top.")
    depths: NDArray[np.float64] = param(np.empty(0), "Each gap has water of this depth.")
    speeds: NDArray[np.float64] = param(np.zeros(1), "It runs through each opening toward +x.")
    calm_for: float = param(0.0, "It has all been calm for this long.", unit="s", min=0)
    water: Water = param(Water(), "This gives its density and its looks.")

    def __post_init__(self) -> None:
        shapes = self.gaps.shape[1:], self.openings.shape[1:], self.depths.shape, self.speeds.shape
        if shapes != ((3,), (3,), (len(self.gaps),), (len(self.openings) + 1,)):
            raise ValueError("the water's arrays do not fit each other")
        for rows in self.gaps, self.openings:
            keys = keys_of(rows)
            is_sound = (abs(rows) <= FAR).all() and (
                rows[:, 2] - rows[:, 1] > self.width / 16
            ).all()
            if not (is_sound and (keys[1:] > keys[:-1]).all() and (rows[:, 0] % 1 == 0).all()):
                raise ValueError("the water's channels are out of range or out of order")
        are_in_range = (self.depths >= 0).all() and (self.depths < _LARGEST_NUMBER).all()
        if not (are_in_range and (abs(self.speeds) < _LARGEST_NUMBER).all()):
            raise ValueError("the water's depths or speeds are out of range")


class Readings:
    """What follows from the state at one moment. Each is worked out when it is first needed."""

    def __init__(self, flow: Flow, depths: Floats, speeds: Floats) -> None:
        self.flow = flow
        self.depths = depths
        self.speeds = speeds

    @functools.cached_property
    def is_wet(self) -> NDArray[np.bool_]:
        """It says which gaps have enough water to be seen and felt."""
        return self.depths > _SHALLOWEST * self.flow.width

    @functools.cached_property
    def heads(self) -> Floats:
        """This has the height of each gap's surface, or `-inf` for a dry one."""
        return np.where(self.is_wet, self.flow.heads(self.depths), -np.inf)

    @functools.cached_property
    def sections(self) -> Floats:
        """This has the height of the water in each opening."""
        return self.flow.sections(self.depths, self.speeds)

    @functools.cached_property
    def currents(self) -> Floats:
        """This has the speed of the water in each gap."""
        channels = self.flow.channels
        fluxes = self.sections * self.speeds
        through = np.bincount(channels.lefts, fluxes, len(self.depths))
        through += np.bincount(channels.rights, fluxes, len(self.depths))
        return np.asarray(through / (2 * np.maximum(self.depths, self.flow.width / 2)))


class Flood:
    """Holds the flowing water, and is the store that saves it."""

    def __init__(self, app: App) -> None:
        self.state = FloodState()
        self.revision = 0
        """It goes up whenever the state changes."""
        self.is_surveyed = False
        """It is false while the channels come from a save, and may be behind the ground."""
        self.on_new_look: Callable[[], object] = lambda: None
        """It is called when the water may have come, gone or changed its looks."""
        self._app = app
        self._channels: Channels | None = None
        self._flow: tuple[object, Flow] | None = None
        self._readings: Readings | None = None

    @property
    def exists(self) -> bool:
        """It is true while there is any."""
        return len(self.state.gaps) > 0

    @property
    def is_moving(self) -> bool:
        """It is true until it has all come to rest."""
        return self.state.calm_for < _CALM_SECONDS and self.exists

    @property
    def grid(self) -> Grid:
        """This says where the columns are."""
        return Grid(self.state.origin, self.state.width, 1.0 if self.state.y_up else -1.0)

    @property
    def channels(self) -> Channels:
        """These are the channels of its state. There must be some."""
        state = self.state
        known = self._channels
        if known is None or known.gaps is not state.gaps or known.openings is not state.openings:
            known = self._channels = Channels(state.gaps, state.openings)
        return known

    @property
    def flow(self) -> Flow:
        """This moves the water under the present settings."""
        settings = self._app.settings
        key = self.channels, settings.gravity, settings.bounds
        if self._flow is None or self._flow[0] != key:
            gravity = max(-settings.gravity.y * self.grid.up, 0.0)
            self._flow = key, Flow(self.channels, self._drains(), self.state.width, gravity)
        return self._flow[1]

    def _drains(self) -> Ints:
        """Returns the gaps that have no floor within the bounds."""
        channels, grid = self.channels, self.grid
        left, top, right, bottom = self._app.settings.bounds or (-FAR, 1 - FAR, FAR, FAR - 1)
        middles = grid.middles(channels.columns)
        lowest = min(top * grid.up, bottom * grid.up)
        is_outside = (middles < left) | (middles > right) | (channels.floors < lowest - grid.width)
        return np.flatnonzero(is_outside | (channels.floors <= -FAR))

    @property
    def readings(self) -> Readings:
        """These are the heads and the currents, as they are now."""
        if self._readings is None:
            self._readings = Readings(self.flow, self.state.depths, self.state.speeds)
        return self._readings

    def change(self, **fields: object) -> None:
        """Replaces some fields of the state. That stirs the water, unless they say otherwise."""
        vars(self.state).update({"calm_for": 0.0} | fields)
        self._readings = None
        self.revision += 1
        if "water" in fields or "gaps" in fields:
            self.on_new_look()

    def advance(self, dt: float) -> None:
        """Moves the water for one tick."""
        state = self.state
        depths, speeds = self.flow.advance(state.depths, state.speeds, dt)
        calm_for = state.calm_for + dt
        self.change(depths=depths, speeds=speeds)
        # A film hardly counts, however fast it runs.
        weights = np.minimum(self.readings.sections / state.width, 1) ** 2
        if (abs(speeds) * weights).max() < _CALM_SPEED * state.width:
            state.calm_for = calm_for
        if not depths.any():
            self.clear()
        elif not self.is_moving:
            self.change(speeds=np.zeros_like(speeds), calm_for=calm_for)

    def gaps_at(self, points: Points) -> tuple[Ints, NDArray[np.bool_]]:
        """Returns the gap of each point, and whether it has one. There must be channels."""
        channels, grid = self.channels, self.grid
        places = grid.places(points.real)
        heights = points.imag * grid.up
        columns = np.rint(places)
        gaps = channels.find(columns, heights)
        is_found = channels.holds(gaps, columns, heights)
        if not is_found.all():  # Beside a wall, the nearest middle line may be in the wall.
            columns += np.copysign(1, places - columns)
            others = channels.find(columns, heights)
            gaps = np.where(is_found, gaps, others)
            is_found |= channels.holds(others, columns, heights)
        return gaps, is_found

    def depths_and_currents(self, points: Points) -> tuple[Floats, Floats]:
        """Returns how far under the surface some points are, and how fast the water runs there.

        Above the surface a depth is negative, and where there is no water it is `-inf`.
        """
        gaps, is_found = self.gaps_at(points)
        depths = self.readings.heads.take(gaps) - points.imag * self.grid.up
        return np.where(is_found, depths, -math.inf), self.readings.currents.take(gaps)

    def save(self) -> Plain:
        """Returns the state as plain data, which shares the arrays."""
        if not self.exists:
            return {}
        water = record_of(Water).encode(self.state.water)
        del water["poured"]
        return vars(self.state) | {"water": water}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        loaded = record_of(FloodState).parse(data)
        return lambda: self.change(**vars(loaded))

    def clear(self) -> None:
        """Removes all the water."""
        self.change(**vars(FloodState()))
        self.is_surveyed = False
        self._channels = self._flow = None
