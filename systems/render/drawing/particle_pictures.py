"""Makes and keeps the picture of each look that a style's particles have, and blits them."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ...particles import Column
from ..art import as_surface
from .particle_style import LIFE_STEPS, ParticleStyle
from .runs import Blits

LARGEST_PICTURE = 512
"""The most pixels across that a particle's picture has, however far the camera zooms in."""
PUFF_SHAPES = 8
_PUFF_SIDE = 96
_PUFF_SAMPLES = 40
"""A puff is worked out this many pixels across, and then scaled up."""
_PUFFS_A_FRAME = 3
_MOST_STEPS_BEHIND = 3
"""Once a game's frame has made that many puffs of a style, others may look this much younger."""


class Dots(NamedTuple):
    """Places on a Surface, each with the number of its look in a `ParticleStyle`."""

    x: Column
    y: Column
    looks: NDArray[np.intp]


class ParticlePictures:
    """The pictures of one style at one zoom. Each is made when it is first shown."""

    def __init__(self, style: ParticleStyle, zoom: float, reduction: int) -> None:
        """The pictures are `reduction` times smaller than they are to look on the screen."""
        self.zoom = zoom
        self._style = style
        widths = np.minimum(style.sizes * zoom, LARGEST_PICTURE) / reduction
        self._widths: list[int] = np.maximum(widths.round(), 1).astype(int).tolist()
        self._pictures = np.empty(len(widths), object)
        self._unmade = set(range(len(widths)))
        self._corners = np.zeros((2, len(widths)), np.float32)
        """The x and y from a particle to its picture's corner."""

    def blit(self, surface: pygame.Surface, dots: Dots, may_lag: bool = False) -> None:
        """Draws the picture of each dot. With `may_lag`, some get that of a younger look."""
        x, y, looks = dots
        for count, look in enumerate(sorted(self._unmade.intersection(looks.tolist()))):
            younger = self._made_before(look) if may_lag and count >= _PUFFS_A_FRAME else None
            if younger is None:
                self._make(look)
            else:  # It stays unmade, so a later frame replaces this.
                self._pictures[look] = self._pictures[younger]
                self._corners[:, look] = self._corners[:, younger]

        corners = self._corners.take(looks, axis=1)
        corners[0] += x
        corners[1] += y
        lefts, tops = np.floor(corners).astype(int).tolist()
        pictures = self._pictures.take(looks).tolist()
        flags = itertools.repeat(blend_flags(surface, self._style.is_additive))
        blits: Any = iter(Blits(pictures, lefts, tops, flags))
        surface.blits(blits, False)

    def _made_before(self, look: int) -> int | None:
        """Returns a look of the same variant that is a little younger, and has its own picture."""
        steps = range(1, min(look % LIFE_STEPS, _MOST_STEPS_BEHIND) + 1)
        return next((look - step for step in steps if look - step not in self._unmade), None)

    def _make(self, look: int) -> None:
        self._unmade.remove(look)
        picture = self._pictures[look] = self._new_picture(look)
        width, height = picture.get_size()
        self._corners[0, look] = 0.5 - width / 2
        self._corners[1, look] = 0.5 - height / 2

    def _new_picture(self, look: int) -> pygame.Surface:
        style = self._style
        width = self._widths[look]
        color = style.rgba[look].tolist()
        if style.draw == "puffs":
            shape = puff(look // LIFE_STEPS % PUFF_SHAPES, style.is_additive)
            if width > _PUFF_SIDE:  # it is tinted while it is small
                return pygame.transform.scale(_tinted(shape, color), (width, width))
            return _tinted(pygame.transform.scale(shape, (width, width)), color)
        if style.image is not None:
            height = max(round(width * style.image.get_height() / style.image.get_width()), 1)
            size = width, min(height, LARGEST_PICTURE)
            picture = pygame.transform.smoothscale(style.image, size)
        elif style.draw == "squares":
            picture = as_surface(np.full((width, width), 0xFFFFFFFF, np.uint32))
        else:
            picture = _disc(width)
        return _tinted(picture.premul_alpha() if style.is_additive else picture, color)


def blend_flags(surface: pygame.Surface, is_additive: bool) -> int:
    """Returns the flags with which particles are blitted onto a Surface."""
    if not is_additive:
        return 0
    has_alpha = surface.get_masks()[3]
    return pygame.BLEND_RGBA_ADD if has_alpha else pygame.BLEND_RGB_ADD


def _tinted(picture: pygame.Surface, color: list[int]) -> pygame.Surface:
    """Returns a picture multiplied by a colour. A blit does that far quicker than a fill."""
    tinted = pygame.Surface(picture.get_size(), pygame.SRCALPHA)
    tinted.fill(color)
    tinted.blit(picture, (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    return tinted


@functools.lru_cache(maxsize=128)
def _disc(width: int) -> pygame.Surface:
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
