"""Large art, drawn as tiles that are made when they come into view and remade where it changes."""

import math

import pygame

from ...psr import Vec2
from ..geometry import Window
from .art import Art
from .chunk_map import tiles_over
from .stamp import Imprint, Placing, Stamp
from .view import View


class _Tile:
    __slots__ = ("imprint", "placing", "seen", "stamp")

    def __init__(self, stamp: Stamp) -> None:
        self.stamp = stamp
        self.placing: Placing | None = None
        self.imprint: Imprint | None = None
        self.seen = 0

    @property
    def bytes(self) -> int:
        own = self.imprint is not None and self.placing is not None and self.placing[2:] != (0, 1)
        turned = math.prod(self.imprint.surface.get_size()) * 4 if own and self.imprint else 0
        return self.stamp.bytes + turned


class Mosaic:
    def __init__(self, art: Art) -> None:
        self.art = art
        self.tiles: dict[Window, _Tile] = {}
        self.tiles_made = 0
        self.alpha = 255
        self._grid = art.window
        self._last: Placing | None = None

    def forget(self, window: Window) -> None:
        for tile in tiles_over(window.grown(2).within(self._grid), self._grid):
            self.tiles.pop(tile, None)

    def blits(self, placing: Placing, view: View, frame: int) -> list[tuple[pygame.Surface, Vec2]]:
        still, self._last = self._last in (None, placing), placing
        exact = still or placing[2:] == (0, 1)
        blits = []
        for key in tiles_over(self._in_view(placing, view), self._grid):
            tile = self.tiles.get(key)
            if tile is None:
                window = key.within(self._grid)
                tile = self.tiles[key] = _Tile(Stamp(self.art.cut(window, False), window))
                self.tiles_made += 1
            tile.seen = frame
            if tile.stamp.is_blank:
                continue
            if not exact:  # a little too large, to cover the seams
                surface = tile.stamp.quickly(placing.angle, placing.zoom, overlap=2)
                middle = placing.at(*tile.stamp.center) + view.shift
                blits.append((surface, middle - Vec2(*surface.get_size()) / 2))
                continue
            if tile.imprint is None or tile.placing != placing:
                tile.imprint, tile.placing = tile.stamp.exactly(placing), placing
            blits.append((tile.imprint.surface, view.shift + tile.imprint[1:]))
        for surface, _ in blits if self.alpha < 255 else ():
            surface.set_alpha(self.alpha)
        return blits

    def _in_view(self, placing: Placing, view: View) -> Window:
        left, top, right, bottom = view.clip
        origin = view.shift + placing[:2]
        corners = [Vec2(x, y) - origin for x in (left, right) for y in (top, bottom)]
        us, vs = zip(
            *(c.rotated(-math.degrees(placing.angle)) / placing.zoom for c in corners), strict=True
        )
        return Window(
            math.floor(min(us)), math.floor(min(vs)), math.ceil(max(us)), math.ceil(max(vs))
        ).within(self._grid)
