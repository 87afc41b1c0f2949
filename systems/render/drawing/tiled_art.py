"""Large art, drawn as tiles that are made when they come into view and remade where it changes."""

import math

import pygame

from ....psr import Vec2
from ...geometry import Window
from ..art import Art, made_tiles_over, tiles_over
from ..frame import View
from .rotated_art import PlacedSurface, Placing, RotatedArt

_Blits = list[tuple[pygame.Surface, Vec2]]


class _Tile:
    __slots__ = ("imprint", "placing", "seen", "stale", "stamp")

    def __init__(self, stamp: RotatedArt) -> None:
        self.stamp = stamp
        self.placing: Placing | None = None
        self.imprint: PlacedSurface | None = None
        self.seen = 0
        self.stale: Window | None = None
        """The part of it that is to be cut again."""

    @property
    def bytes(self) -> int:
        own = self.imprint is not None and self.placing is not None and self.placing[2:] != (0, 1)
        turned = math.prod(self.imprint.surface.get_size()) * 4 if own and self.imprint else 0
        return self.stamp.bytes + turned


class TiledArt:
    def __init__(self, art: Art) -> None:
        self.art = art
        self.tiles: dict[Window, _Tile] = {}
        self.tiles_made = 0
        self.alpha = 255
        self._grid = art.window
        self._last: Placing | None = None
        self._shown: tuple[object, list[_Tile], _Blits] | None = None
        """While nothing moves: what the last frame depended on, its tiles, and their blits."""

    @property
    def bytes(self) -> int:
        return sum(tile.bytes for tile in self.tiles.values())

    def forget(self, window: Window) -> None:
        self._shown = None
        window = window.grown(2).within(self._grid)
        for tile in map(self.tiles.__getitem__, made_tiles_over(self.tiles, window, self._grid)):
            new = window.within(tile.stamp.window)
            old = tile.stale or new
            tile.stale = Window(*map(min, old[:2], new[:2]), *map(max, old[2:], new[2:]))

    def keep_only(self, frame: int) -> None:
        self.tiles = {key: tile for key, tile in self.tiles.items() if tile.seen == frame}
        self._shown = None

    def blits(self, placing: Placing, view: View, frame: int) -> _Blits:
        still, self._last = self._last in (None, placing), placing
        exact = still or placing[2:] == (0, 1)
        sight = placing, view.shift, view.clip, exact, self.alpha
        if self._shown is None or self._shown[0] != sight:
            self._shown = sight, *self._lay_out(placing, view, exact)
        for tile in self._shown[1]:
            tile.seen = frame
        return self._shown[2]

    def _lay_out(self, placing: Placing, view: View, exact: bool) -> tuple[list[_Tile], _Blits]:
        tiles, blits = [], []
        for key in tiles_over(in_view(placing, view).within(self._grid), self._grid):
            tile = self.tiles.get(key)
            if tile is None:
                window = key.within(self._grid)
                tile = self.tiles[key] = _Tile(RotatedArt(self.art.cut(window, False), window))
                self.tiles_made += 1
            elif tile.stale is not None:
                patch = self.art.cut(tile.stale, False)
                tile = self.tiles[key] = _Tile(tile.stamp.patched(patch, tile.stale))
                self.tiles_made += 1
            tiles.append(tile)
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
        return tiles, blits


def in_view(placing: Placing, view: View) -> Window:
    """The texels that the view may show."""
    left, top, right, bottom = view.clip
    origin = view.shift + placing[:2]
    corners = [Vec2(x, y) - origin for x in (left, right) for y in (top, bottom)]
    us, vs = zip(
        *(c.rotated(-math.degrees(placing.angle)) / placing.zoom for c in corners), strict=True
    )
    return Window(math.floor(min(us)), math.floor(min(vs)), math.ceil(max(us)), math.ceil(max(vs)))
