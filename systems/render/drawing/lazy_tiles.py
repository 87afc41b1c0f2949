"""Very large art for a host's group, whose pictures are made only when the host looks at them."""

import math

import pygame

from ....psr import Vec2
from ...geometry import Window
from ..art import Art, tiles_over
from ..frame import View
from .rotated_art import Placing, RotatedArt
from .tiled_art import TiledArt, in_view

_BLOCK = 512
LARGEST_EAGER = 4 * 2**20
"""Texels. Art that has more is lazy."""


class LazyPicture:
    """It stands in for a Surface, of which it knows only the size."""

    def __init__(self, tiled: "LazyTiles", window: Window, placing: Placing) -> None:
        self.window = window
        self.made: pygame.Surface | None = None
        self.seen = 0
        self._tiled, self._placing = tiled, placing
        self._pixels = RotatedArt.covering(window, placing)

    @property
    def corner(self) -> Vec2:
        return Vec2(*self._pixels[:2])

    def get_rect(self, topleft: tuple[int, int]) -> pygame.Rect:
        return pygame.Rect(topleft, self._pixels.shape[::-1])

    def surface(self) -> pygame.Surface:
        tiled = self._tiled
        if self.made is None:
            stamp = RotatedArt(tiled.art.cut(self.window), self.window)
            self.made = stamp.exactly(self._placing).surface
        if tiled.alpha < 255:
            self.made.set_alpha(tiled.alpha)
        self.seen = tiled.frame
        return self.made


class LazyTiles(TiledArt):
    def __init__(self, art: Art) -> None:
        super().__init__(art)
        self.frame = 0
        self._pictures: list[LazyPicture] = []

    @property
    def bytes(self) -> int:
        return sum(4 * math.prod(own.made.get_size()) for own in self._pictures if own.made)

    def forget(self, window: Window) -> None:
        for picture in self._pictures:
            if picture.made and not picture.window.within(window.grown(2)).is_empty:
                picture.made = None

    def keep_only(self, frame: int) -> None:
        """The host looks between two frames."""
        for picture in self._pictures:
            if picture.seen < frame - 1:
                picture.made = None

    def blits(self, placing: Placing, view: View, frame: int) -> list[tuple[LazyPicture, Vec2]]:  # type: ignore[override]
        self.frame, grid = frame, self._grid
        if placing != self._last:
            blocks = tiles_over(in_view(placing, view).within(grid), grid, _BLOCK)
            self._pictures = [LazyPicture(self, each.within(grid), placing) for each in blocks]
            self._last = placing
        return [(each, each.corner + view.shift) for each in self._pictures]
