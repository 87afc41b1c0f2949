"""A window of art, from which turned and zoomed copies are made for the screen."""

import math
from typing import NamedTuple

import numpy as np
import pygame

from ....psr import Vec2
from ...geometry import PIXEL_CENTER, Window
from ..art import Argb, as_surface, with_broken_edges

_OVERLAP = 2
"""A tile that pygame turns is made this many pixels too large, to cover the seams."""


class Placing(NamedTuple):
    """Maps the texels of some art to the screen, before the camera's shift."""

    x: float
    y: float
    """Texel (0, 0) goes to this x and y."""
    angle: float
    zoom: float
    """The pixels for each texel."""

    @property
    def is_upright(self) -> bool:
        """Whether the art is neither turned nor zoomed, and so can be shown as it is."""
        return abs(self.angle) < 1e-9 and self.zoom == 1

    def at(self, u: float, v: float) -> Vec2:
        """Returns where on the screen a point goes that is given in texels."""
        cos = math.cos(self.angle) * self.zoom
        sin = math.sin(self.angle) * self.zoom
        return Vec2(self.x + u * cos - v * sin, self.y + u * sin + v * cos)

    def pixels_within(self, texels: Window) -> Window:
        """Returns the screen pixels whose centres lie in some texels, which must not be turned."""
        left, top, right, bottom = texels
        x = self.x - PIXEL_CENTER
        y = self.y - PIXEL_CENTER
        return Window(
            math.ceil(x + left * self.zoom),
            math.ceil(y + top * self.zoom),
            math.ceil(x + right * self.zoom),
            math.ceil(y + bottom * self.zoom),
        )

    def pixels_covering(self, texels: Window) -> Window:
        """Returns the screen pixels that an exact copy of some texels takes up."""
        left, top, right, bottom = texels
        if self.is_upright:
            x = math.ceil(self.x - PIXEL_CENTER)
            y = math.ceil(self.y - PIXEL_CENTER)
            return Window(left + x, top + y, right + x, bottom + y)
        corners = (self.at(u, v) for u in (left, right) for v in (top, bottom))
        xs, ys = zip(*corners, strict=True)
        return Window(
            math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)) + 1, math.ceil(max(ys)) + 1
        )


class PlacedSurface(NamedTuple):
    """A picture, and where its corner goes on the screen before the camera's shift."""

    surface: pygame.Surface
    left: int
    top: int


class Stamp:
    """Holds the upright pixels of a window of art, and makes copies of them at any angle."""

    __slots__ = ("__weakref__", "_is_solid", "_with_broken_edges", "pixels", "surface", "window")

    def __init__(self, pixels: Argb, window: Window) -> None:
        self.window = window
        self.pixels = pixels
        self.surface = as_surface(pixels)
        self._with_broken_edges: Stamp | None = None
        self._is_solid: bool | None = None

    @property
    def bytes(self) -> int:
        """The memory that its pixels take."""
        return self.pixels.nbytes

    @property
    def is_blank(self) -> bool:
        """Whether it has nothing to show."""
        return not self.pixels.any()

    @property
    def is_solid(self) -> bool:
        """Whether none of its pixels is translucent."""
        if self._is_solid is None:
            self._is_solid = _is_solid(self.pixels)
        return self._is_solid

    def with_broken_edges(self) -> "Stamp":
        """Returns a stamp of the same art with a darker outline."""
        if self._with_broken_edges is None:
            self._with_broken_edges = Stamp(with_broken_edges(self.pixels), self.window)
        return self._with_broken_edges

    def patch(self, pixels: Argb, window: Window) -> None:
        """Overwrites a part of its pixels."""
        self.pixels[window.slices_in(self.window)] = pixels
        self._is_solid = None

    def copy_into(self, pixels: Argb, window: Window) -> None:
        """Lays what it shows in a window over the pixels of that window."""
        overlap = self.window.within(window)
        if not overlap.is_empty:
            shown = self.pixels[overlap.slices_in(self.window)]
            np.copyto(pixels[overlap.slices_in(window)], shown, where=shown != 0)

    def exact_copy(self, placing: Placing, pack: bool = False) -> PlacedSurface:
        """Returns a copy in which each pixel shows the texel under its centre.

        So stamps that are cut from one thing, and placed alike, meet with no seam and show just
        what the whole showed. `pack` is for a copy that will be blitted many times.
        """
        left, top, right, bottom = placing.pixels_covering(self.window)
        if placing.is_upright:
            surface = _packed_surface(self.pixels) if pack else self.surface
            return PlacedSurface(surface, left, top)

        # Every pixel that falls outside the art is clipped onto a transparent frame around it.
        height, width = self.pixels.shape
        framed = np.zeros((height + 2, width + 2), np.uint32)
        framed[1:-1, 1:-1] = self.pixels
        across = np.arange(left, right) + (PIXEL_CENTER - placing.x)
        down = np.arange(top, bottom)[:, None] + (PIXEL_CENTER - placing.y)
        cos = math.cos(placing.angle) / placing.zoom
        sin = math.sin(placing.angle) / placing.zoom
        if placing.angle:
            u = across * cos + (down * sin + (1 - self.window.left))
            columns = u.clip(0, width + 1).astype(np.intp)
            v = down * cos + (1 - self.window.top) - across * sin
            rows = v.clip(0, height + 1).astype(np.intp)
            turned = framed.take(rows * (width + 2) + columns)
        else:  # whole rows and columns can be taken, which is far quicker
            columns = (across * cos + (1 - self.window.left)).astype(np.intp)
            rows = (down[:, 0] * cos + (1 - self.window.top)).astype(np.intp)
            turned = framed.take(columns, axis=1, mode="clip").take(rows, axis=0, mode="clip")
        surface = _packed_surface(turned) if pack else as_surface(turned)
        return PlacedSurface(surface, left, top)

    def quick_copy(self, angle: float, zoom: float) -> pygame.Surface:
        """Returns a copy that pygame has turned about its middle, which may be a pixel out."""
        surface = self.surface
        if zoom != 1:
            to_whole = round if angle else math.ceil  # so that it reaches an unturned neighbour
            size = [max(to_whole(side * zoom - 1e-6), 1) for side in surface.get_size()]
            surface = pygame.transform.scale(surface, size)
        return pygame.transform.rotate(surface, -math.degrees(angle)) if angle else surface


def placed_quickly(picture: pygame.Surface, window: Window, placing: Placing) -> PlacedSurface:
    """Returns a picture stretched over a window of texels, with no seam beside the next window."""
    _, _, angle, zoom = placing
    if not angle:
        left, top, right, bottom = placing.pixels_within(window)
        size = right - left, bottom - top
        return PlacedSurface(pygame.transform.scale(picture, size), left, top)
    left, top, right, bottom = window
    size = round((right - left) * zoom) + _OVERLAP, round((bottom - top) * zoom) + _OVERLAP
    turned = pygame.transform.rotate(pygame.transform.scale(picture, size), -math.degrees(angle))
    middle = placing.at((left + right) / 2, (top + bottom) / 2)
    corner = middle - Vec2(*turned.get_size()) / 2
    return PlacedSurface(turned, round(corner.x), round(corner.y))


def _packed_surface(pixels: Argb) -> pygame.Surface:
    """Returns a Surface that is run-length encoded if it can be, and so is copied, not blended."""
    surface = as_surface(pixels)
    if _is_solid(pixels):
        surface.set_alpha(255, pygame.RLEACCEL)
    return surface


def _is_solid(pixels: Argb) -> bool:
    # Adding 1 to the alpha wraps 255 round to 0, so only clear and opaque pixels stay under 2.
    return not np.count_nonzero(pixels + np.uint32(0x01000000) >= 0x02000000)
