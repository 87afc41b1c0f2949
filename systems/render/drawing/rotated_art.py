"""A window of art, and the one turned and zoomed copy of it that is being shown."""

import math
from typing import NamedTuple

import numpy as np
import pygame

from ....psr import Vec2
from ...geometry import PIXEL_CENTER, Window
from ..art import Argb, as_surface, with_broken_edges


class Placing(NamedTuple):
    """From texels to the screen, before the camera's shift."""

    x: float
    y: float
    """Where texel (0, 0) goes."""
    angle: float
    zoom: float
    """Pixels for each texel."""

    @property
    def is_upright(self) -> bool:
        return abs(self.angle) < 1e-9 and self.zoom == 1

    def at(self, u: float, v: float) -> Vec2:
        cos, sin = math.cos(self.angle) * self.zoom, math.sin(self.angle) * self.zoom
        return Vec2(self.x + u * cos - v * sin, self.y + u * sin + v * cos)


class PlacedSurface(NamedTuple):
    surface: pygame.Surface
    left: int
    top: int


class RotatedArt:
    __slots__ = ("__weakref__", "_loosened", "_pixels", "_surface", "window")

    def __init__(self, pixels: Argb, window: Window) -> None:
        self.window = window
        self._loosened: RotatedArt | None = None
        self._pixels = pixels
        self._surface = as_surface(pixels)

    @property
    def bytes(self) -> int:
        return self._pixels.nbytes

    @property
    def center(self) -> Vec2:
        left, top, right, bottom = self.window
        return Vec2((left + right) / 2, (top + bottom) / 2)

    @property
    def is_blank(self) -> bool:
        return not self._pixels.any()

    def loosened(self) -> "RotatedArt":
        """The same, with its broken edges showing."""
        if self._loosened is None:
            self._loosened = RotatedArt(with_broken_edges(self._pixels), self.window)
        return self._loosened

    def patch(self, pixels: Argb, window: Window) -> None:
        self._pixels[window.slices_in(self.window)] = pixels

    def shares(self, surface: pygame.Surface) -> bool:
        """Whether that is no copy, so that others may be showing it too."""
        return surface is self._surface

    @staticmethod
    def covering(window: Window, placing: Placing) -> Window:
        """The pixels of the copy that `exactly` gives."""
        left, top, right, bottom = window
        if placing.is_upright:
            x, y = (math.ceil(each - PIXEL_CENTER) for each in placing[:2])
            return Window(left + x, top + y, right + x, bottom + y)
        xs, ys = zip(*(placing.at(u, v) for u in (left, right) for v in (top, bottom)), strict=True)
        low = math.floor(min(xs)), math.floor(min(ys))
        return Window(*low, math.ceil(max(xs)) + 1, math.ceil(max(ys)) + 1)

    def exactly(self, placing: Placing, lasts: bool = False) -> PlacedSurface:
        """Each pixel shows the texel under its centre. So stamps cut from one thing, and placed
        alike, meet with no seam and show just what the whole showed.

        `lasts` for a copy that will be blitted many times.
        """
        left, top, _, _ = self.window
        x, y, right, bottom = self.covering(self.window, placing)
        if placing.is_upright:
            return PlacedSurface(_for_blitting(self._pixels) if lasts else self._surface, x, y)
        across = np.arange(x, right) + (PIXEL_CENTER - placing.x)
        down = np.arange(y, bottom)[:, None] + (PIXEL_CENTER - placing.y)
        cos, sin = math.cos(placing.angle) / placing.zoom, math.sin(placing.angle) / placing.zoom
        height, width = self._pixels.shape
        framed = np.zeros((height + 2, width + 2), np.uint32)
        framed[1:-1, 1:-1] = self._pixels
        u = (across * cos + (down * sin + (1 - left))).clip(0, width + 1).astype(np.intp)
        v = (down * cos + (1 - top) - across * sin).clip(0, height + 1).astype(np.intp)
        turned = framed.take(v * (width + 2) + u)
        return PlacedSurface(_for_blitting(turned) if lasts else as_surface(turned), x, y)

    def quickly(self, angle: float, zoom: float, overlap: int = 0) -> pygame.Surface:
        """Turned about its middle by pygame, which may be a pixel out. For what is moving."""
        surface = self._surface
        if zoom != 1 or overlap:
            size = [max(round(side * zoom), 1) + overlap for side in surface.get_size()]
            surface = pygame.transform.scale(surface, size)
        return pygame.transform.rotate(surface, -math.degrees(angle)) if angle else surface


def _for_blitting(pixels: Argb) -> pygame.Surface:
    """With no translucent pixel it is run-length encoded, and then copied instead of blended."""
    surface = as_surface(pixels)
    if not (pixels + np.uint32(0x01000000) >= 0x02000000).any():
        surface.set_alpha(255, pygame.RLEACCEL)
    return surface
