"""The colours and sizes that a system's particles go through in their lives."""

import functools
from collections.abc import Sequence

import numpy as np
import pygame

from ...geometry import Floats
from ...particles import VARIANTS, ParticleSystem
from ..art import Argb

LIFE_STEPS = 32
"""A particle's colour, opacity and size change in this many steps over its life."""
_PUFF_VARIANTS = 8
"""Puffs are large, so they come in fewer variants than other particles, to need fewer pictures."""
_STRAYS = np.random.default_rng(0).uniform(-1, 1, (VARIANTS, 1, 5))
"""Each variant strays by five random numbers: red, green, blue, brightness and size."""
_EVEN_STRAYS = np.linspace(-0.875, 0.875, _PUFF_VARIANTS)
_AGES = np.linspace(0, 1, LIFE_STEPS)


class ParticleStyle:
    """A table of looks: one for each variant of particle at each step of its life.

    A look's number is `variant * LIFE_STEPS + step`, and each array here is indexed by it.
    """

    def __init__(self, system: ParticleSystem, image: pygame.Surface | None) -> None:
        """`image` is the picture of particles that are drawn as sprites."""
        size_strays = _STRAYS[..., 4].copy()
        has_few_variants = system.draw == "puffs" and not system.pick_color
        if has_few_variants:  # too few for chance to even out their sizes
            size_strays[:_PUFF_VARIANTS, 0] = _EVEN_STRAYS
        colors = tuple(map(tuple, system.colors))
        self.rgba, self.weights, self.is_opaque = _colors_of(
            colors, tuple(system.alphas), system.color_spread, system.pick_color, system.additive
        )
        self.sizes = (_over_life(system.sizes) * (1 + system.size_spread * size_strays)).ravel()
        self.largest_size = float(self.sizes.max())
        self.look_count = (_PUFF_VARIANTS if has_few_variants else VARIANTS) * LIFE_STEPS
        """The looks that are used. A higher number wraps round to one of these."""
        self.draw = system.draw
        self.is_additive = system.additive
        self.image = image
        self._colors_by_format: dict[object, Argb] = {}

    def colors_on(self, surface: pygame.Surface) -> Argb:
        """Returns each look's colour as an opaque pixel of a Surface with 32 bits."""
        masks = surface.get_masks()
        if masks not in self._colors_by_format:
            channel_shifts = np.array(surface.get_shifts()[:3], np.uint32)
            colors = (self.rgba[:, :3] << channel_shifts).sum(axis=1, dtype=np.uint32)
            self._colors_by_format[masks] = colors | np.uint32(masks[3] & 0xFFFFFFFF)
        return self._colors_by_format[masks]


@functools.lru_cache(64)
def _colors_of(
    colors: tuple[tuple[int, ...], ...],
    alphas: tuple[float, ...],
    spread: float,
    picks_one: bool,
    is_additive: bool,
) -> tuple[Argb, Argb, bool]:
    """Returns each look's four channels, its opacity from 0 to 256, and whether all are opaque.

    Styles that differ only in size share them, as fireballs do.
    """
    channels = [_over_life(channel) for channel in zip(*colors, strict=True)]
    exact = np.tile(np.stack(channels, axis=1), (VARIANTS, 1, 1))
    if picks_one:
        exact[:] = np.resize(colors, (VARIANTS, 1, 4))
    hue_strays = _STRAYS[..., :3]
    brightness_strays = _STRAYS[..., 3:4]
    exact[..., :3] *= 1 + spread * (brightness_strays + hue_strays / 3)
    exact[..., 3] *= _over_life(alphas)
    if is_additive:  # a sum ignores alpha, so the colour itself must fade
        exact[..., :3] *= exact[..., 3:] / 255
    rgba = np.clip(exact, 0, 255).round().astype(np.uint32).reshape(-1, 4)
    return rgba, (rgba[:, 3] * 256 + 127) // 255, bool((rgba[:, 3] == 255).all())


def _over_life(values: Sequence[float]) -> Floats:
    """Spreads some values evenly over a life, and returns the value at each step."""
    return np.asarray(np.interp(_AGES * (len(values) - 1), range(len(values)), values))
