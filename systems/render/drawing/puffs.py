"""The pictures of particles that are drawn as `puffs`: billows of fire or smoke."""

import functools

import numpy as np
import pygame

from ..art import as_surface

_SIDE = 96
_SAMPLES = 40
"""Across. A first explosion needs every variant at once, so they must be quick to make."""


@functools.cache
def puff(variant: int) -> pygame.Surface:
    """A heap of soft balls, white where it is lit from above."""
    random, offsets = np.random.default_rng(variant), np.linspace(-1, 1, _SAMPLES)
    middles = np.append(0, random.uniform(0.25, 0.55, 9) * np.exp(2j * np.pi * random.random(9)))
    radii = np.append(0.62, random.uniform(0.28, 0.43, 9))
    across, down = (
        (offsets[:, None] - own) ** 2 / radii**2 for own in (middles.real, middles.imag)
    )
    depths = np.maximum(1 - across - down[:, None], 0)
    height = (depths * np.sqrt(depths)) @ radii
    downward, rightward = np.gradient(height, _SIDE / _SAMPLES)
    slope = downward + rightward / 2
    grey = (np.clip(0.9 + slope * 3, 0.7, 1) * 255).astype(np.uint32)
    alpha = ((1 - np.exp(-height * 4.5)) * 255).astype(np.uint32)
    small = as_surface(alpha << 24 | grey * np.uint32(0x010101))
    return pygame.transform.smoothscale(small, (_SIDE, _SIDE))
