"""The colours and sizes that a system's particles go through in their lives."""

from collections.abc import Sequence

import numpy as np
import pygame

from ...geometry import Floats
from ...particles import VARIANTS, ParticleSystem

LIFE_STEPS = 32
"""A particle's colour, opacity and size change in this many steps over its life."""
_PUFF_VARIANTS = 8
"""Puffs are large, so they come in fewer variants than other particles, to need fewer pictures."""
_STRAYS = np.random.default_rng(0).uniform(-1, 1, (VARIANTS, 1, 5))
"""Each variant strays by five random numbers: red, green, blue, brightness and size."""
_AGES = np.linspace(0, 1, LIFE_STEPS)


class ParticleStyle:
    """A table of looks: one for each variant of particle at each step of its life.

    A look's number is `variant * LIFE_STEPS + step`, and each array here is indexed by it.
    """

    def __init__(self, system: ParticleSystem, image: pygame.Surface | None) -> None:
        """`image` is the picture of particles that are drawn as sprites."""
        hue_strays = _STRAYS[..., :3]
        brightness_strays = _STRAYS[..., 3:4]
        size_strays = _STRAYS[..., 4].copy()
        has_few_variants = system.draw == "puffs" and not system.pick_color
        if has_few_variants:  # too few for chance to even out their sizes
            size_strays[:_PUFF_VARIANTS, 0] = np.linspace(-0.875, 0.875, _PUFF_VARIANTS)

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
        self.look_count = (_PUFF_VARIANTS if has_few_variants else VARIANTS) * LIFE_STEPS
        """The looks that are used. A higher number wraps round to one of these."""
        self.draw = system.draw
        self.is_additive = system.additive
        self.image = image


def _over_life(values: Sequence[float]) -> Floats:
    """Spreads some values evenly over a life, and returns the value at each step."""
    return np.asarray(np.interp(_AGES * (len(values) - 1), range(len(values)), values))
