"""The pictures of particles that are drawn as `puffs`: billows of fire or smoke."""

import functools

import numpy as np
import pygame

from ..art import as_surface

_SIDE = 96


@functools.cache
def puff(variant: int) -> pygame.Surface:
    """A heap of soft balls, white where it is lit from above."""
    random, offsets = np.random.default_rng(variant), np.linspace(-1, 1, _SIDE)
    places = offsets + 1j * offsets[:, None]
    middles = np.append(0, random.uniform(0.25, 0.55, 9) * np.exp(2j * np.pi * random.random(9)))
    radii = np.append(0.62, random.uniform(0.28, 0.43, 9))
    depths = 1 - np.abs(places[..., None] - middles) ** 2 / radii**2
    height = (np.maximum(depths, 0) ** 1.5 * radii).sum(axis=2)
    slope = np.gradient(height, axis=0) + np.gradient(height, axis=1) / 2
    grey = (np.clip(0.9 + slope * 3, 0.7, 1) * 255).astype(np.uint32)
    alpha = ((1 - np.exp(-height * 4.5)) * 255).astype(np.uint32)
    return as_surface(alpha << 24 | grey * np.uint32(0x010101))
