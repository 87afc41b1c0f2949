"""The spray of splashes and of waterfalls, and the ripples that a splash leaves."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...ecs import App
from ...psr import Plain, param, record_of
from ..geometry import Floats
from ..images import Color
from ..particles import Particles, ParticleSystem, throw_effect
from ..physics import Physics, Points
from .component import SplashEvent

_RIPPLE_SECONDS = 2.0
_MOST_RIPPLES = 12
_RIPPLE_SPEED = 110.0
"""A ripple runs outward at this many pixels a second."""
_SWELL = np.array([(0.045, 2.1, 0.9), (-0.11, 3.3, 0.55)]).T
"""Each wave that never stops has these radians a pixel and a second, and pixels of height."""
_MOST_DROPS = 70


@dataclass
class Ripples:
    """The world's `shardkit_ripples`, and its store. Nothing but drawing reads it."""

    rings: tuple[tuple[float, float, float, float], ...] = param(
        (), "Each has its x and y, the second at which it began, and its height in pixels."
    )

    def add(self, splash: SplashEvent, now: float, pixel: float) -> None:
        """Starts the ripple of a splash."""
        height = min(math.sqrt(splash.speed * splash.size) / pixel / 22, 7.0)
        self.rings = (*self.rings, (*splash.position, now, height))[-_MOST_RIPPLES:]

    def expire(self, now: float) -> None:
        """Drops the ripples that have died away."""
        self.rings = tuple(ring for ring in self.rings if 0 <= now - ring[2] < _RIPPLE_SECONDS)

    def heights(self, points: Points, now: float, pixel: float) -> Floats:
        """Returns how far the surface is raised at some points of it."""
        along = (points.real + points.imag / 2) / pixel
        waves, paces, sizes = _SWELL
        heights = (np.sin(along[:, None] * waves + now * paces) * sizes).sum(axis=1)
        if self.rings:
            x, y, starts, sizes = np.array(self.rings).T
            ages = np.minimum(np.maximum(now - starts, 0.0), _RIPPLE_SECONDS)
            beyond = abs(points[:, None] - (x + 1j * y)) / pixel - ages * _RIPPLE_SPEED
            fadings = sizes * (1 - ages / _RIPPLE_SECONDS) ** 2
            heights -= (np.cos(beyond / 9) * np.exp(-((beyond / 40) ** 2)) * fadings).sum(axis=1)
        return np.asarray(heights * pixel)

    def save(self) -> Plain:
        """Returns the ripples as plain data."""
        return record_of(Ripples).encode(self) if self.rings else {}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        rings = record_of(Ripples).parse(data).rings
        if not all(abs(number) < 1e30 for ring in rings for number in ring):
            raise ValueError("a ripple is out of range")
        return lambda: vars(self).update(rings=rings[-_MOST_RIPPLES:])

    def clear(self) -> None:
        """Drops all the ripples."""
        self.rings = ()


@functools.lru_cache(4)
def _drops(pixel: float) -> ParticleSystem:
    return ParticleSystem(
        lifetime=0.5,
        lifetime_spread=0.4,
        colors=(Color(235, 247, 255), Color(160, 208, 240)),
        alphas=(0.95, 0.8, 0),
        sizes=(4 * pixel, 2.5 * pixel),
        size_spread=0.5,
        draw="discs",
        lands=True,
        cap=1500,
    )


def show_splash(app: App, splash: SplashEvent) -> None:
    """Throws the drops of a splash, up and outward."""
    physics = app.service(Physics)
    if not (app.service(Particles).enabled and abs(complex(*splash.position)) < 1e9):
        return
    pixel = 1 / physics.pixels_per_unit
    count = int(min(max(4 + splash.speed * splash.size / pixel**2 / 350, 0), _MOST_DROPS))
    sides, heights = app.random("particles").random((2, count))
    up = -complex(*physics.gravity_at(splash.position).normalized())
    places = complex(*splash.position) + up * 1j * (sides - 0.5) * splash.size * 1.3
    speed = min(splash.speed * 0.6, 330 * pixel)
    _throw(app, places, up * speed * (0.35 + 0.65 * heights + 1j * (sides - 0.5) * 0.9), pixel)


def show_spray(app: App, places: Points, up: complex, pixel: float) -> None:
    """Throws a drop from each place at which a waterfall lands."""
    sides, heights = app.random("particles").random((2, len(places)))
    _throw(app, places, up * pixel * (70 + 130 * heights + 220j * (sides - 0.5)), pixel)


def _throw(app: App, places: Points, velocities: Points, pixel: float) -> None:
    starts, speeds = (np.column_stack([each.real, each.imag]) for each in (places, velocities))
    throw_effect(app, _drops(pixel), starts, speeds)
