"""The colours, sizes and pictures that a system's particles go through in their lives."""

import functools
from collections.abc import Sequence

import numpy as np
import pygame

from ...geometry import Floats
from ...particles import VARIANTS, ParticleSystem
from ..art import as_surface

LIFE_STEPS = 32
"""A particle's colour, opacity and size change in this many steps over its life."""
PUFF_VARIANTS = 8
"""Puffs are large, so they come in fewer variants than other particles, to need fewer pictures."""
_PUFF_SIDE = 96
_PUFF_SAMPLES = 40
"""A puff is worked out this many pixels across, and then scaled up."""


class ParticleStyle:
    """A table of looks: one for each variant of particle at each step of its life.

    A look's number is `variant * LIFE_STEPS + step`, and each array here is indexed by it.
    """

    def __init__(self, system: ParticleSystem) -> None:
        # Each variant strays by five random numbers: red, green, blue, brightness and size.
        strays = np.random.default_rng(0).uniform(-1, 1, (VARIANTS, 1, 5))
        hue_strays = strays[..., :3]
        brightness_strays = strays[..., 3:4]
        size_strays = strays[..., 4]

        channels = [_over_life(channel) for channel in zip(*system.colors, strict=True)]
        rgba = np.tile(np.stack(channels, axis=1), (VARIANTS, 1, 1))
        if system.pick_color:
            rgba[:] = np.resize(system.colors, (VARIANTS, 1, 4))
        rgba[..., :3] *= 1 + system.color_spread * (brightness_strays + hue_strays / 3)
        rgba[..., 3] *= _over_life(system.alphas)
        if system.additive:  # a sum ignores alpha, so the colour itself must fade
            rgba[..., :3] *= rgba[..., 3:] / 255
        self.rgba = np.clip(rgba, 0, 255).round().astype(np.uint32).reshape(-1, 4)
        self.is_opaque = bool((self.rgba[:, 3] == 255).all())
        self.sizes = (_over_life(system.sizes) * (1 + system.size_spread * size_strays)).ravel()
        self.largest_size = float(self.sizes.max())
        self.last_zoom = 0.0
        """The zoom of the last frame that showed it, which its pictures may not quite have."""
        self.forget_pictures(0.0)

    def forget_pictures(self, zoom: float) -> None:
        """Drops the pictures of its looks, so that they can be made for another zoom."""
        self.zoom = zoom
        self.pictures = np.empty(len(self.sizes), object)
        self.corners = np.full((2, len(self.sizes)), np.nan, np.float32)
        """The x and y from a particle to its picture's corner, or NaN until that is made."""


def _over_life(values: Sequence[float]) -> Floats:
    """Spreads some values evenly over a life, and returns the value at each step."""
    steps = np.linspace(0, 1, LIFE_STEPS)
    return np.asarray(np.interp(steps, np.linspace(0, 1, len(values)), values))


@functools.lru_cache(maxsize=128)
def disc(width: int) -> pygame.Surface:
    """Returns a white disc with a soft edge."""
    offsets = np.arange(width) - (width - 1) / 2
    distances = np.hypot(offsets, offsets[:, None])
    edge_width = max(width / 5, 1)
    opacity = (width / 2 - distances) / edge_width + 0.5
    alpha = (opacity.clip(0, 1) * 255).astype(np.uint32)
    return as_surface(alpha << 24 | np.uint32(0xFFFFFF))


@functools.cache
def puff(variant: int, is_premultiplied: bool) -> pygame.Surface:
    """Returns a billow of fire or smoke: a heap of soft balls, white where it is lit from above."""
    if is_premultiplied:
        return puff(variant, False).premul_alpha()
    random = np.random.default_rng(variant)
    # One large ball is in the middle, and nine smaller ones lie around it.
    around = random.uniform(0.25, 0.55, 9) * np.exp(2j * np.pi * random.random(9))
    middles = np.append(0, around)
    radii = np.append(0.62, random.uniform(0.28, 0.43, 9))

    offsets = np.linspace(-1, 1, _PUFF_SAMPLES)
    across = (offsets[:, None] - middles.real) ** 2 / radii**2
    down = (offsets[:, None] - middles.imag) ** 2 / radii**2
    depths = np.maximum(1 - across - down[:, None], 0)  # of each sample in each ball
    height = (depths * np.sqrt(depths)) @ radii

    downward, rightward = np.gradient(height, _PUFF_SIDE / _PUFF_SAMPLES)
    light = downward + rightward / 2
    grey = (np.clip(0.9 + light * 3, 0.7, 1) * 255).astype(np.uint32)
    alpha = ((1 - np.exp(-height * 4.5)) * 255).astype(np.uint32)
    small = as_surface(alpha << 24 | grey * np.uint32(0x010101))
    return pygame.transform.smoothscale(small, (_PUFF_SIDE, _PUFF_SIDE))
