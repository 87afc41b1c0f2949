"""A window of art, and the one turned and zoomed copy of it that is being shown."""

import math
from typing import NamedTuple

import numpy as np
import pygame

from ....psr import Vec2
from ...geometry import PIXEL_CENTER, Window
from ..art import Argb, as_surface

_OPAQUE = 0xFF000000
_WORTH_COPYING = 4000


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
    __slots__ = ("__weakref__", "_pixels", "_surface", "center", "is_blank", "window")

    def __init__(self, pixels: Argb, window: Window) -> None:
        self.window = window
        self.center = Vec2(window.left + window.right, window.top + window.bottom) / 2
        self.is_blank = not pixels.any()
        self._pixels = pixels
        self._surface = as_surface(pixels)

    @property
    def bytes(self) -> int:
        return self._pixels.nbytes

    def patched(self, pixels: Argb, window: Window) -> "RotatedArt":
        whole = self._pixels.copy()
        whole[window.slices_in(self.window)] = pixels
        return RotatedArt(whole, self.window)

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

    def exactly(self, placing: Placing) -> PlacedSurface:
        """Each pixel shows the texel under its centre. So stamps cut from one thing, and placed
        alike, meet with no seam and show just what the whole showed."""
        left, top, _, _ = self.window
        x, y, right, bottom = self.covering(self.window, placing)
        if placing.is_upright:
            return PlacedSurface(self._upright(), x, y)
        across = np.arange(x, right) + (PIXEL_CENTER - placing.x)
        down = np.arange(y, bottom)[:, None] + (PIXEL_CENTER - placing.y)
        cos, sin = math.cos(placing.angle) / placing.zoom, math.sin(placing.angle) / placing.zoom
        height, width = self._pixels.shape
        framed = np.zeros((height + 2, width + 2), np.uint32)
        framed[1:-1, 1:-1] = self._pixels
        u = (across * cos + (down * sin + (1 - left))).clip(0, width + 1).astype(np.intp)
        v = (down * cos + (1 - top) - across * sin).clip(0, height + 1).astype(np.intp)
        return PlacedSurface(as_surface(framed.take(v * (width + 2) + u)), x, y)

    def _upright(self) -> pygame.Surface:
        if self._pixels.size < _WORTH_COPYING or self._pixels.min() < _OPAQUE:
            return self._surface
        surface = as_surface(self._pixels)
        surface.set_alpha(None)  # copied rather than blended, which is quicker
        return surface

    def quickly(self, angle: float, zoom: float, overlap: int = 0) -> pygame.Surface:
        """Turned about its middle by pygame, which may be a pixel out. For what is moving."""
        surface = self._surface
        if zoom != 1 or overlap:
            size = [max(round(side * zoom), 1) + overlap for side in surface.get_size()]
            surface = pygame.transform.scale(surface, size)
        return pygame.transform.rotate(surface, -math.degrees(angle)) if angle else surface
