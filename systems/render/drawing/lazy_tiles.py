"""Very large art for a host's group, whose pictures are made only when the host looks at them."""

import math

import pygame

from ....psr import Vec2
from ...geometry import Window
from ..art import Art, tiles_over
from ..view import Detail, View
from .stamp import Placing, Stamp
from .stand_ins import StandIns
from .tiled_art import Inherited, TiledArt, texels_in_view

LARGEST_EAGER = 4 * 2**20
"""In a host's group, art with more texels than this is lazy."""
_LAZY_TILE = 512
"""The side of a lazy tile, in texels."""


class LazyPicture:
    """Stands in for the Surface of one tile, and knows its size before that Surface is made."""

    def __init__(self, tiles: "LazyTiles", window: Window, placing: Placing) -> None:
        self.window = window
        self.made: pygame.Surface | None = None
        self.last_seen = 0
        """The last frame in which the host asked for its Surface."""
        self._tiles = tiles
        self._placing = placing
        self._screen_window = placing.pixels_covering(window)

    @property
    def corner(self) -> Vec2:
        """Its top left corner on the screen, before the camera's shift."""
        return Vec2(*self._screen_window[:2])

    def get_rect(self, topleft: tuple[int, int]) -> pygame.Rect:
        """Returns a Rect of its size, as `Surface.get_rect` does."""
        height, width = self._screen_window.shape
        return pygame.Rect(topleft, (width, height))

    def surface(self) -> pygame.Surface:
        """Returns its Surface, which it makes if it has none."""
        tiles = self._tiles
        if self.made is None:
            stamp = Stamp(tiles.art.cut(self.window), self.window)
            self.made = stamp.exact_copy(self._placing).surface
        if tiles.alpha < 255:
            self.made.set_alpha(tiles.alpha)
        self.last_seen = tiles.frame
        return self.made


class LazyTiles(TiledArt):
    """Tiled art whose blits hold a `LazyPicture` in place of each Surface."""

    def __init__(self, art: Art, detail: Detail, stand_ins: StandIns, inherited: Inherited) -> None:
        super().__init__(art, detail, stand_ins, inherited)
        self.frame = 0
        self._pictures: list[LazyPicture] = []

    @property
    def bytes(self) -> int:
        """The memory of the Surfaces that have been made."""
        made = (picture.made for picture in self._pictures if picture.made)
        return sum(4 * math.prod(surface.get_size()) for surface in made)

    def mark_stale(self, window: Window) -> None:
        """Drops the Surface of each tile that a window of texels touches."""
        for picture in self._pictures:
            if picture.made and not picture.window.within(window.grown(2)).is_empty:
                picture.made = None

    def keep_only_shown(self, frame: int) -> None:
        """Drops the Surfaces that the host has not looked at since the frame before this one."""
        for picture in self._pictures:
            if picture.last_seen < frame - 1:
                picture.made = None

    def blits(self, placing: Placing, view: View, frame: int) -> list[tuple[LazyPicture, Vec2]]:  # type: ignore[override]
        """Returns a stand-in and a corner for each tile that is in view."""
        self.frame = frame
        if placing != self._last_placing:
            grid = self._grid
            squares = tiles_over(texels_in_view(placing, view).within(grid), grid, _LAZY_TILE)
            self._pictures = [LazyPicture(self, square.within(grid), placing) for square in squares]
            self._last_placing = placing
        return [(picture, picture.corner + view.shift) for picture in self._pictures]
