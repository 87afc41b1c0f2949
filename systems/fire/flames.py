"""What a fire looks like: flames, smoke and embers, and the steam where it is put out."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ..geometry import Floats, Ints
from ..images import Color, Pixels
from ..particles import Particles, ParticleSystem, throw_effect
from ..physics import Physics, Points
from .blazes import Blazes
from .fuel import Fuel

_MOST_STEAM = 30
_LARGEST_SIZE = 1e4
"""No particle may be larger, in the world's units."""
_HEADING = np.pi / 8
"""Flames are drawn pointing in steps of this many radians."""
_FLAME_LIFT = 9.0
"""A flame's middle starts this many pixels from its chunk, so that the char shows beneath it."""


class _Plume(NamedTuple):
    """One kind of particle that rises from a fire. Its sizes and speeds are in pixels."""

    style: str
    rate: float
    """This many are born in a second, for each pixel of the burning chunks' widths."""
    most_rate: float
    """No more than this many are born in a second, however large the fire is."""
    speed: float
    scatter: float
    drag: float


_SMOKE = ParticleSystem(
    lifetime=2.2,
    lifetime_spread=0.3,
    colors=(Color(52, 44, 42), Color(88, 84, 84), Color(140, 140, 144)),
    color_spread=0.1,
    alphas=(0, 0.42, 0.4, 0.28, 0.14, 0),
    sizes=(16, 32, 44, 54),
    size_spread=0.3,
    draw="puffs",
    gravity=0,
    cap=220,
)
_FLAME = ParticleSystem(
    lifetime=0.55,
    lifetime_spread=0.35,
    colors=(Color(255, 244, 170), Color(255, 214, 70), Color(255, 160, 36), Color(225, 84, 20)),
    alphas=(0.2, 0.9, 0.85, 0.6, 0),
    sizes=(22, 40, 38, 28, 16),
    size_spread=0.3,
    layer=11,
    gravity=0,
    cap=600,
)
_EMBER = ParticleSystem(
    lifetime=1.1,
    lifetime_spread=0.5,
    colors=(Color(255, 230, 140), Color(255, 140, 40), Color(190, 60, 20)),
    alphas=(1, 1, 0),
    sizes=(4, 2),
    draw="streaks",
    layer=11,
    gravity=0,
    cap=150,
)
_STEAM = replace(_SMOKE, lifetime=1.1, colors=(Color(240, 244, 248),), alphas=(0.55, 0.3, 0))
_STYLES = {"smoke": _SMOKE, "flame": _FLAME, "ember": _EMBER, "steam": _STEAM}
_PLUMES = (
    _Plume("smoke", rate=0.09, most_rate=60, speed=85, scatter=11, drag=0.2),
    _Plume("flame", rate=0.75, most_rate=650, speed=36, scatter=5, drag=-1.8),
    _Plume("ember", rate=0.04, most_rate=100, speed=110, scatter=35, drag=0.4),
)


@dataclass(frozen=True)
class Steam:
    """Some chunks have been put out. It is an event, so that mirrors show it too."""

    __shardkit_checked__ = True
    places: NDArray[np.float32]

    def __post_init__(self) -> None:
        if self.places.shape[1:] != (2,):
            raise ValueError("places are rows of two numbers")

    @classmethod
    def at(cls, points: Points) -> "Steam":
        """Returns the steam of some points, or of enough of them."""
        some = points[:: len(points) // _MOST_STEAM + 1]
        return cls(_as_rows(some).astype(np.float32))


def show_steam(app: App, steam: Steam) -> None:
    """Throws two puffs from each place."""
    physics = app.service(Physics)
    pixel = 1 / physics.pixels_per_unit
    places = steam.places.astype(float).repeat(2, axis=0) @ (1, 1j)
    gravities = physics.gravities_at(places)
    ups = -gravities / np.maximum(abs(gravities), 1e-30)
    _throw(app, _Plume("steam", 0, 0, 45, 14, 0.5), places, ups, pixel)


def _tongue(heading: int, width: int = 48) -> Pixels:
    """Returns the picture of a flame that points one way. It is red at its edge."""
    offsets = (np.arange(width) + 0.5) / width * 2 - 1
    places = (offsets + 1j * offsets[:, None]) / np.exp(1j * heading * _HEADING)
    along = ((places.real + 1) / 2).clip(0, 1)
    half_widths = 1.25 * np.sqrt(along) * (1 - along) ** 1.2 + 1e-6
    inside = (1 - abs(places.imag) / half_widths).clip(0, 1)
    heat = (inside * (1.9 - 1.5 * along)).clip(0, 1)
    channels = 255 + 0 * heat, 130 + 125 * heat, 60 + 195 * heat**2, 255 * (inside * 2.2).clip(0, 1)
    return Pixels(np.dstack(channels).astype(np.uint8))


@functools.lru_cache(64)
def _style_of(name: str, pixel: float, heading: int) -> ParticleSystem:
    style = _STYLES[name]
    if style is _FLAME:
        style = replace(style, draw="sprites", image=_tongue(heading))
    return replace(style, sizes=tuple(min(size * pixel, _LARGEST_SIZE) for size in style.sizes))


def _throw(app: App, plume: _Plume, places: Points, ups: Points, pixel: float) -> None:
    strays = app.random("particles").standard_normal((len(places), 2)).view(complex)[:, 0]
    velocities = (ups * plume.speed + strays * plume.scatter) * pixel
    headings = np.zeros(len(places), int)
    if plume.style == "flame":
        on_screen = ups.conj() if app.service(Physics).is_y_up(app.settings) else ups
        headings = np.rint(np.angle(on_screen) / _HEADING).astype(int)
        places = places + ups * (_FLAME_LIFT * pixel)
    for heading in sorted(set(headings.tolist())):
        rows = headings == heading
        style = _style_of(plume.style, pixel, heading)
        throw_effect(app, style, _as_rows(places[rows]), _as_rows(velocities[rows]), plume.drag)


def _gusts(pixels: Points, now: float) -> Floats:
    """Returns how hard the fire draws at some places. Neighbours draw alike, and form tongues."""
    along = pixels.real + pixels.imag / 3
    return np.asarray(
        1 + 0.4 * np.sin(along / 5.5 + now * 2.3) + 0.25 * np.sin(along / 14 - now * 4)
    )


def _as_rows(points: Points) -> Floats:
    return np.ascontiguousarray(points).view(float).reshape(-1, 2)


class _Sources(NamedTuple):
    """The rows of all the blazes, one after another."""

    entities: list[int]
    owners: Ints
    """Each row belongs to the entity at this place in `entities`."""
    middles: Points
    corners: Points
    sizes_so_far: Floats


class FlameThrower:
    """Throws the particles of all the fires together. It runs on a mirror too."""

    def __init__(self, app: App, blazes: Blazes) -> None:
        self._blazes = blazes
        self._physics = app.service(Physics)
        self._revision = -1
        self._sources: _Sources

    def run(self, app: App, dt: float) -> None:
        """Throws one tick's particles, from random places in the burning chunks."""
        blazes = self._blazes
        if not app.service(Particles).enabled:
            return
        if not app.simulates:
            self._follow_the_authority(app, dt)
        if not blazes.by_entity:
            return
        sources = self._gathered()
        pixel = 1 / self._physics.pixels_per_unit
        random = app.random("particles")
        total = sources.sizes_so_far.item(-1)
        counts = [
            int(min(plume.rate * total / pixel, plume.most_rate) * dt + luck)
            for plume, luck in zip(_PLUMES, random.random(len(_PLUMES)).tolist(), strict=True)
        ]
        picks, shares = random.random((2, sum(counts)))
        rows = sources.sizes_so_far.searchsorted(picks * total)
        middles = sources.middles[rows]
        local = middles + (sources.corners[rows] - middles) * np.sqrt(shares)
        entities = [sources.entities[owner] for owner in sources.owners[rows].tolist()]
        x, y, angles = app.poses.world[[app.poses.row_of[each] for each in entities], :3].T
        places = local * np.exp(1j * angles) + x + 1j * y
        ups = np.array([blazes.by_entity[each].up for each in entities], complex)
        ups *= _gusts(places / pixel, app.tick * dt)
        start = 0
        for plume, count in zip(_PLUMES, counts, strict=True):
            if count:
                _throw(app, plume, places[start : start + count], ups[start : start + count], pixel)
            start += count

    def _follow_the_authority(self, app: App, dt: float) -> None:
        """A mirror burns nothing, and so looks for itself at what is alight."""
        for entity in self._blazes.turns(dt):
            up = self._blazes.up_at(entity)
            if blaze := self._blazes.current(entity):
                blaze.up = up
            else:
                self._blazes.note(Fuel(app, entity, app.tick * dt), up)

    def _gathered(self) -> _Sources:
        if self._revision != self._blazes.revision:
            self._revision = self._blazes.revision
            entities = sorted(self._blazes.by_entity)
            blazes = [self._blazes.by_entity[entity] for entity in entities]
            self._sources = _Sources(
                entities,
                np.arange(len(blazes)).repeat([len(blaze.sizes) for blaze in blazes]),
                np.concatenate([blaze.middles for blaze in blazes]),
                np.concatenate([blaze.corners for blaze in blazes]),
                np.concatenate([blaze.sizes for blaze in blazes]).cumsum(),
            )
        return self._sources
