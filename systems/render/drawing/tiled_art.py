"""Large art, drawn as tiles that are made when they come into view and remade where it changes."""

import math

import pygame

from ....psr import Point, Vec2
from ...geometry import Window
from ..art import Art, made_tiles_over, tiles_over
from ..frame import View
from .rotated_art import PlacedSurface, Placing, RotatedArt

_Blits = list[tuple[pygame.Surface, Point]]


class _Tile:
    __slots__ = ("imprint", "is_blank", "placing", "seen", "stale", "stamp")

    def __init__(self, stamp: RotatedArt) -> None:
        self.stamp, self.is_blank = stamp, stamp.is_blank
        self.placing: Placing | None = None
        self.imprint: PlacedSurface | None = None
        self.seen = 0
        self.stale: Window | None = None
        """The part of it that is to be cut again."""

    @property
    def bytes(self) -> int:
        copied = math.prod(self.imprint.surface.get_size()) * 4 if self.imprint else 0
        return self.stamp.bytes + copied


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
        tiles, blits, (x, y) = [], _Blits(), view.shift
        for key in tiles_over(in_view(placing, view).within(self._grid), self._grid):
            tile = self.tiles.get(key)
            if tile is None or tile.stale is not None:
                tile = self._renewed(key, tile)
            tiles.append(tile)
            if tile.is_blank:
                continue
            if not exact:  # a little too large, to cover the seams
                surface = tile.stamp.quickly(placing.angle, placing.zoom, overlap=2)
                middle = placing.at(*tile.stamp.center) + view.shift
                blits.append((surface, middle - Vec2(*surface.get_size()) / 2))
                continue
            if tile.imprint is None or tile.placing != placing:
                tile.imprint, tile.placing = self._imprint(tile, placing), placing
            surface, left, top = tile.imprint
            blits.append((surface, (x + left, y + top)))
        for surface, _ in blits if self.alpha < 255 else ():
            surface.set_alpha(self.alpha)
        return tiles, blits

    def _renewed(self, key: Window, tile: _Tile | None) -> _Tile:
        self.tiles_made += 1
        if tile is None or tile.stale is None:
            window = key.within(self._grid)
            stamp = RotatedArt(self.art.cut(window), window)
        else:
            (stamp := tile.stamp).patch(self.art.cut(tile.stale), tile.stale)
        made = self.tiles[key] = _Tile(stamp)
        return made

    @staticmethod
    def _imprint(tile: _Tile, placing: Placing) -> PlacedSurface:
        """One that has only been moved keeps its surface."""
        if tile.imprint and tile.placing and tile.placing.is_upright and placing.is_upright:
            return PlacedSurface(
                tile.imprint.surface, *RotatedArt.covering(tile.stamp.window, placing)[:2]
            )
        return tile.stamp.exactly(placing, lasts=True)


def in_view(placing: Placing, view: View) -> Window:
    """The texels that the view may show."""
    left, top, right, bottom = view.clip
    origin = view.shift + placing[:2]
    corners = [Vec2(x, y) - origin for x in (left, right) for y in (top, bottom)]
    us, vs = zip(
        *(c.rotated(-math.degrees(placing.angle)) / placing.zoom for c in corners), strict=True
    )
    return Window(math.floor(min(us)), math.floor(min(vs)), math.ceil(max(us)), math.ceil(max(vs)))
