"""The chunks of one piece as fuel: which of them burn, since when, and how fire travels on."""

import functools
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ...ecs import App
from ...psr import Vec2
from ..destruction import Cause, Destruction, Piece
from ..geometry import Floats, Ints
from ..physics import Physics, Points
from .state import Alight, IgnitedEvent

_LIT = "shardkit.lit"
"""A chunk that burns has the second at which it caught under this name, plus `_EPOCH`."""
_EPOCH = 2.0**22
"""This is longer than any `burn_time`, so that only a chunk that does not burn has 0."""
_STAGE = "shardkit.charred"
"""A chunk has been through this many stages of burning. After the last it is gone."""
_STAGES = 4
_SOFTNESSES = np.array([0.0, 0.55, 0.85, 0.97, 0.97])
"""A chunk has lost this share of its strength at each stage."""
_GLOWS = np.array([(255, 120, 20, 95), (190, 60, 10, 150), (80, 22, 8, 200), (34, 14, 10, 230)])
_CHARS = np.array([(30, 24, 20, 60), (30, 24, 20, 130), (26, 21, 18, 190), (22, 18, 16, 230)])
"""These two have the tint of each stage, while a chunk burns and once it is out."""
_UPWARD = 2.5
_DOWNWARD = 0.6
"""Fire travels at these multiples of its material's speed, straight up and straight down."""
_LATEST_PASSING = 0.7
"""A chunk passes its fire on before this share of its time is over, however long it is."""
_LONGEST_LAG = 1.0
"""Nothing is taken to have caught more than this many seconds before it is looked at."""

Mask = NDArray[np.bool_]


def can_burn(app: App, entity: int) -> bool:
    """Returns whether an entity is a piece of something that has a material which burns."""
    if not app.has(entity, Piece):
        return False
    return any(material.burn_time for material in app.service(Destruction).materials(entity))


def lit_share(app: App, entity: int) -> float:
    """Returns the share of a piece's area that is alight."""
    chunks = app.service(Destruction).chunks(entity)
    return min(float(chunks.areas[chunks.values(_LIT) > 0].sum() / chunks.areas.sum()), 1.0)


class Fuel:
    """One piece's chunks at one moment. Change it, and then call `commit`."""

    def __init__(self, app: App, entity: int, now: float) -> None:
        self.entity = entity
        self._app = app
        self._now = now
        self._destruction = app.service(Destruction)
        self.chunks = self._destruction.chunks(entity)
        self._stored = self.chunks.values(_LIT)
        self.lit_at: Floats = np.where(self._stored > 0, self._stored - _EPOCH, np.inf)
        """This has the second at which each chunk caught, or infinity if it does not burn."""
        self._stages = self.chunks.values(_STAGE).clip(0, _STAGES).astype(np.int64)
        self._burn_times = self.chunks.material_values("burn_time")
        self.lit_at[self._burn_times <= 0] = np.inf

    @property
    def is_lit(self) -> Mask:
        """It says which chunks burn."""
        return self.lit_at < np.inf

    @functools.cached_property
    def positions(self) -> Points:
        """These are the chunks' middles in the world."""
        return np.asarray(self.chunks.positions @ (1, 1j))

    @functools.cached_property
    def is_wet(self) -> Mask:
        """It says which chunks are under water."""
        return self._app.service(Physics).depths_at(self.positions) > 0

    @property
    def may_catch(self) -> Mask:
        """It says which chunks are of a material that burns, and are neither alight nor wet."""
        is_fuel: Mask = ~self.is_lit & (self._burn_times > 0) & (self._stages < _STAGES)
        return is_fuel & ~self.is_wet if is_fuel.any() else is_fuel

    def rows_within(self, point: Vec2, radius: float) -> Ints:
        """Returns the chunks that come within a radius of a point."""
        distances = abs(self.positions - complex(*point))
        rows = np.flatnonzero(distances <= radius + self.chunks.radii)
        is_within = distances[rows] <= radius
        unsure = self.chunks.shapes(rows[~is_within])
        is_within[~is_within] = shapely.dwithin(unsure, shapely.Point(point), radius)
        return rows[is_within]

    def light(self, rows: Ints, seconds: Floats | float) -> None:
        """Has some chunks catch at some seconds. One that is charred goes on where it left off."""
        seconds = np.maximum(seconds, self._now - _LONGEST_LAG)
        self.lit_at[rows] = seconds - self._burn_times[rows] * self._stages[rows] / _STAGES

    def put_out(self, which: Ints | Mask) -> None:
        """Has some chunks stop burning."""
        self.lit_at[which] = np.inf

    def arrivals(self, rows: Ints, source: "Fuel", source_rows: Ints, up: complex) -> Floats:
        """Returns the second at which the fire of each of some chunks would reach one of these."""
        ways = self.positions[rows] - source.positions[source_rows]
        lengths = abs(ways) + 1e-30
        rises = (ways * up.conjugate()).real / lengths
        haste = 1 + rises * abs(rises) * np.where(rises > 0, _UPWARD - 1, 1 - _DOWNWARD)
        pixel = 1 / self._app.service(Physics).pixels_per_unit
        speeds = self.chunks.material_values("fire_speed")[rows] * pixel * haste
        longest = source._burn_times[source_rows] * _LATEST_PASSING
        delays = np.minimum(lengths / np.maximum(speeds, 1e-30), longest)
        return np.asarray(np.where(speeds > 0, source.lit_at[source_rows] + delays, np.inf))

    def spread(self, up: complex) -> float:
        """Lights the chunks that the fire has reached along bonds. Returns when it next may."""
        if len(self.chunks) == 1 or self.is_lit.all():
            return np.inf
        pairs = self.chunks.neighbours
        sources, targets = np.concatenate([pairs, pairs[:, ::-1]]).T
        while True:
            is_front = self.is_lit[sources] & self.may_catch[targets]
            seconds = np.full(len(self.chunks), np.inf)
            arrivals = self.arrivals(targets[is_front], self, sources[is_front], up)
            np.minimum.at(seconds, targets[is_front], arrivals)
            reached = np.flatnonzero(seconds <= self._now)
            if not len(reached):
                return float(seconds.min())
            self.light(reached, seconds[reached])

    def wear(self) -> float:
        """Chars, weakens and removes the chunks as their times say. Returns when it next must."""
        lit = np.flatnonzero(self.is_lit)
        stage_seconds = self._burn_times[lit] / _STAGES
        stages = self._stages.copy()
        reached = np.floor((self._now - self.lit_at[lit]) / stage_seconds + 1e-9).clip(0, _STAGES)
        stages[lit] = np.maximum(stages[lit], reached)
        entity, destruction = self.entity, self._destruction
        if (stages != self._stages).any():
            destruction.soften(entity, _SOFTNESSES[stages])
            destruction.set_chunk_values(entity, _STAGE, stages)
            self._stages = stages
        if (stages == _STAGES).any():
            destruction.remove_chunks(entity, stages == _STAGES, cause=Cause.FIRE)
        return float((self.lit_at[lit] + (stages[lit] + 1) * stage_seconds).min(initial=np.inf))

    def commit(self, by: int | None = None) -> None:
        """Stores which chunks burn, tints them, and tells the game if the piece has caught."""
        app, entity = self._app, self.entity
        is_lit, was_lit = self.is_lit, self._stored > 0
        if (is_lit != was_lit).any():
            self._stored = np.where(is_lit, self.lit_at + _EPOCH, 0.0)
            self._destruction.set_chunk_values(entity, _LIT, self._stored)
        self._tint(is_lit, was_lit)
        if not is_lit.any():
            if app.has(entity, Alight):
                app.remove_component(entity, Alight)
            return
        if not app.has(entity, Alight):
            app.add_component(entity, Alight())
        areas = self.chunks.areas
        app.component(entity, Alight).share = min(float(areas[is_lit].sum() / areas.sum()), 1.0)
        if not was_lit.any():
            place = complex(self.positions[is_lit].mean())
            source = app.component(entity, Piece).source
            app.emit(IgnitedEvent(source, entity, Vec2(place.real, place.imag), by))

    def _tint(self, is_lit: Mask, was_lit: Mask) -> None:
        stages = np.minimum(self._stages, _STAGES - 1)
        present: Any = self.chunks.tints
        wanted = np.where(was_lit[:, None], _CHARS[stages], present)
        wanted = np.where(is_lit[:, None], _GLOWS[stages], wanted)
        if (wanted != present).any():
            self._destruction.tint(self.entity, wanted)
