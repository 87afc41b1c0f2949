"""What an explosion looks like: a flash, a ball of fire, sparks, smoke, and soot on the ground."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ....psr import Vec2
from ...images import Color, Pixels
from ...particles import Particles, ParticleSystem, throw_effect
from ...physics import Physics

LARGEST_SCORCH = 500
"""The largest radius of a patch of soot, in pixels."""
_LARGEST_FIREBALL = 200
"""The largest radius at which a fireball is shown, in pixels."""
_SOOT_RAYS = 45
_SOOT_ALPHA = 215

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
        Color(255, 255, 225),
        Color(255, 225, 90),
        Color(255, 150, 30),
        Color(225, 75, 20),
        Color(120, 40, 24),
        Color(50, 40, 38),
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


class _Burst(NamedTuple):
    """One kind of particle in a fireball. Its sizes and its speed are in radii of the fireball."""

    style: ParticleSystem
    particles: int
    speed: float
    drag: float


_BURSTS = (
    _Burst(_SMOKE, particles=12, speed=1.0, drag=3.5),
    _Burst(_FIRE, particles=20, speed=3.4, drag=10.0),
    _Burst(_FLASH, particles=2, speed=0.5, drag=5.0),
    _Burst(_SPARKS, particles=26, speed=6.0, drag=2.5),
)
FIREBALL_STYLES = tuple(burst.style for burst in _BURSTS)
"""The styles of a fireball whose radius is 1. Those of any other differ only in size."""


@dataclass(frozen=True)
class Fireball:
    """An explosion is to be shown. It is an event, so that mirrors show it too."""

    point: Vec2
    radius: float


def show_fireball(app: App, fireball: Fireball) -> None:
    """Throws the particles of a fireball, if particles are enabled."""
    if not app.service(Particles).enabled:
        return
    radius = min(fireball.radius, _LARGEST_FIREBALL / app.service(Physics).pixels_per_unit)
    is_crowded = _is_in_a_flash(app, fireball.point, radius)
    for style, full_count, speed, drag in _bursts_of(radius):
        count = full_count // 2 if is_crowded else full_count
        velocities = app.random("particles").standard_normal((count, 2)) * radius * speed
        throw_effect(app, style, np.full((count, 2), fireball.point), velocities, drag)


@functools.lru_cache(maxsize=16)
def _bursts_of(radius: float) -> list[_Burst]:
    """Returns the bursts with their particles' sizes in the world's units."""
    sizes = [tuple(size * radius for size in burst.style.sizes) for burst in _BURSTS]
    return [
        burst._replace(style=replace(burst.style, sizes=its_sizes))
        for burst, its_sizes in zip(_BURSTS, sizes, strict=True)
    ]


def _is_in_a_flash(app: App, point: Vec2, radius: float) -> bool:
    """Returns whether another fireball has just begun nearby, whose puffs would hide many more."""
    pools = app.service(Particles).pools()
    flashes = (pool.cloud for style, pool in pools if tuple(style.colors) == _FLASH.colors)
    distances = (np.hypot(flash.x - point.x, flash.y - point.y) for flash in flashes)
    return any((distance < radius).any() for distance in distances)


@functools.lru_cache(maxsize=16)
def soot_image(radius: int, variant: int) -> Pixels:
    """Returns a patch of soot that is darkest in the middle, with rays toward its edge."""
    random = np.random.default_rng(variant)
    offsets = (np.arange(2 * radius) + 0.5 - radius) / radius
    # Each pixel is a complex number, which gives its angle and its distance from the middle.
    places = offsets + 1j * offsets[:, None]
    ray_angles = np.linspace(-np.pi, np.pi, _SOOT_RAYS + 1)[:-1]
    ray_lengths = random.uniform(0.8, 1, _SOOT_RAYS)
    reach = np.interp(np.angle(places), ray_angles, ray_lengths, period=2 * np.pi)
    cover = np.clip((1 - np.abs(places) / reach) * 2.6, 0, 1)
    grain = random.uniform(0.85, 1, places.shape)
    rgba = np.full((*places.shape, 4), (22, 18, 16, 0), np.uint8)
    rgba[..., 3] = cover * grain * _SOOT_ALPHA
    return Pixels(rgba)
