"""What an explosion looks like: a flash, a ball of fire, sparks, smoke, and soot on the ground."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from ....ecs import App
from ....psr import Vec2
from ...images import Color, Pixels
from ...particles import Particles, ParticleSystem, throw_effect
from ...physics import Physics

LARGEST_SCORCH = 500
"""Pixels from its middle."""

_SMOKE = ParticleSystem(
    lifetime=1.5,
    lifetime_spread=0.35,
    colors=(Color(70, 52, 42), Color(66, 62, 60), Color(112, 110, 110), Color(150, 150, 152)),
    color_spread=0.12,
    alphas=(0, 0.8, 0.62, 0.42, 0.24, 0.1, 0),
    sizes=(0.6, 0.95, 1.15, 1.3),
    size_spread=0.35,
    draw="puffs",
    gravity=-0.2,
    cap=300,
)
_FIRE = ParticleSystem(
    lifetime=0.42,
    lifetime_spread=0.45,
    colors=(
        *(Color(255, 255, 225), Color(255, 225, 90), Color(255, 150, 30)),
        *(Color(225, 75, 20), Color(120, 40, 24), Color(50, 40, 38)),
    ),
    alphas=(1, 1, 0.95, 0.7, 0),
    sizes=(0.5, 0.9, 0.85, 0.6),
    size_spread=0.35,
    draw="puffs",
    layer=11,
    gravity=-0.45,
    cap=400,
)
_FLASH = ParticleSystem(
    lifetime=0.2,
    colors=(Color(255, 235, 170), Color(255, 130, 30)),
    alphas=(0.85, 0.4, 0),
    sizes=(1.1, 1.6),
    draw="puffs",
    additive=True,
    layer=12,
    gravity=0,
    cap=40,
)
_SPARKS = ParticleSystem(
    lifetime=0.55,
    lifetime_spread=0.6,
    colors=(Color(255, 245, 190), Color(255, 170, 50), Color(200, 60, 20)),
    alphas=(1, 1, 0),
    sizes=(0.22, 0.05),
    draw="streaks",
    layer=11,
    gravity=0.7,
    cap=600,
)
_PARTS = (
    (_SMOKE, 12, 1.0, 3.5),
    (_FIRE, 20, 3.4, 10.0),
    (_FLASH, 2, 0.5, 5.0),
    (_SPARKS, 26, 6.0, 2.5),
)
"""Each with how many there are, their speed in radii a second, and their drag."""


@dataclass(frozen=True)
class Fireball:
    point: Vec2
    radius: float


def show(app: App, fireball: Fireball) -> None:
    if app.service(Particles).enabled:
        size = min(fireball.radius, 200 / app.service(Physics).pixels_per_unit)
        for style, count, speed, drag in _PARTS:
            speeds = app.random("particles").standard_normal((count, 2)) * size * speed
            sized = replace(style, sizes=tuple(each * size for each in style.sizes))
            throw_effect(app, sized, np.tile(fireball.point, (count, 1)), speeds, drag)


@functools.lru_cache(maxsize=16)
def soot(radius: int, variant: int) -> Pixels:
    """Darkest in the middle, with rays toward its edge."""
    offsets = (np.arange(2 * radius) + 0.5 - radius) / radius
    places, random = offsets + 1j * offsets[:, None], np.random.default_rng(variant)
    turns = np.linspace(-np.pi, np.pi, 46)
    reach = np.interp(np.angle(places), turns[:-1], random.uniform(0.8, 1, 45), period=2 * np.pi)
    cover = np.clip((1 - np.abs(places) / reach) * 2.6, 0, 1) * random.uniform(
        0.85, 1, places.shape
    )
    rgba = np.full((*places.shape, 4), (22, 18, 16, 0), np.uint8)
    rgba[..., 3] = cover * 215
    return Pixels(rgba)
