"""Large art, drawn as tiles that are made when they come into view and patched where it changes."""

import math

import pygame

from ....psr import Point, Vec2
from ...geometry import Window
from ..art import TILE, Art, made_tiles_over, tiles_over
from ..frame import View
from .rotated_art import PlacedSurface, Placing, RotatedArt

_Blits = list[tuple[pygame.Surface, Point]]
_UNPACKED = 2
"""Frames for which a patched tile is not packed for quick blitting, since more wounds may come.
Packing costs what it saves in about four."""


class _Tile:
    __slots__ = ("imprint", "is_blank", "placing", "slot", "stamp")

    def __init__(self, stamp: RotatedArt) -> None:
        self.stamp, self.is_blank = stamp, stamp.is_blank
        self.placing: Placing | None = None
        self.imprint: PlacedSurface | None = None
        self.slot: int | None = None
        """Its place among the blits, while it is shown."""

    @property
    def bytes(self) -> int:
        copied = math.prod(self.imprint.surface.get_size()) * 4 if self.imprint else 0
        return self.stamp.bytes + copied

    def placed(self, placing: Placing, lasts: bool) -> PlacedSurface:
        before, self.placing = self.placing, placing
        if self.imprint is None or before is None:
            self.imprint = self.stamp.exactly(placing, lasts)
        elif before != placing and before.is_upright and placing.is_upright:  # only moved
            left, top, _, _ = RotatedArt.covering(self.stamp.window, placing)
            self.imprint = PlacedSurface(self.imprint.surface, left, top)
        elif before != placing:
            self.imprint = self.stamp.exactly(placing, lasts)
        return self.imprint


class TiledArt:
    def __init__(self, art: Art) -> None:
        self.art = art
        self.tiles: dict[Window, _Tile] = {}
        self.tiles_made = 0
        self.alpha = 255
        self._grid = art.window
        self._last: Placing | None = None
        self._stale: dict[Window, Window] = {}
        """By tile, the part that is to be cut again."""
        self._patched: dict[Window, int] = {}
        """By tile, the frame in which it was last patched, the oldest first."""
        self._sight: object = None
        """What the last layout depended on."""
        self._shown: dict[Window, _Tile] = {}
        self._blits: _Blits = []
        self._frame = 0

    @property
    def bytes(self) -> int:
        return sum(tile.bytes for tile in self.tiles.values())

    def forget(self, window: Window) -> None:
        window = window.grown(2).within(self._grid)
        for key in made_tiles_over(self.tiles, window, self._grid):
            new = window.within(key)
            old = self._stale.get(key, new)
            self._stale[key] = old.joined(new)

    def cover(self, window: Window) -> None:
        """Widens its grid, and keeps the tiles that have the same part of that as before."""
        old, wide = self._grid, self._grid.joined(window)
        left, top = (old[at] + (wide[at] - old[at]) // TILE * TILE for at in (0, 1))
        self._grid = grid = Window(left, top, wide.right, wide.bottom)
        self.tiles = {k: own for k, own in self.tiles.items() if k.within(grid) == own.stamp.window}
        self._stale = {key: own for key, own in self._stale.items() if key in self.tiles}
        self._sight = self._last = None

    def keep_only(self, frame: int) -> None:
        self.tiles = dict(self._shown) if frame == self._frame else {}
        self._stale = {key: own for key, own in self._stale.items() if key in self.tiles}
        self._sight, self._shown, self._blits = None, {}, []

    def blits(self, placing: Placing, view: View, frame: int) -> _Blits:
        still, self._last, self._frame = self._last in (None, placing), placing, frame
        exact = still or placing[2:] == (0, 1)
        sight = placing, view.shift, view.clip, exact, self.alpha
        if sight != self._sight or (self._stale and not exact):
            self._sight = sight
            self._lay_out(placing, view, exact)
        else:
            for key in [*filter(self._shown.__contains__, self._stale), *self._due_for_packing()]:
                self._show(key, self._shown[key], placing, view)
        return self._blits

    def _due_for_packing(self) -> list[Window]:
        """At most one a frame."""
        key = next(iter(self._patched), None)
        if key is None or self._frame - self._patched[key] < _UNPACKED:
            return []
        del self._patched[key]
        if key in self.tiles:
            self.tiles[key].imprint = None
        return [key] if key in self._shown else []

    def _lay_out(self, placing: Placing, view: View, exact: bool) -> None:
        self._shown, self._blits = {}, []
        self._due_for_packing()
        for key in tiles_over(in_view(placing, view).within(self._grid), self._grid):
            if (tile := self.tiles.get(key)) is None:
                window = key.within(self._grid)
                tile = self.tiles[key] = _Tile(RotatedArt(self.art.cut(window), window))
                self.tiles_made += 1
            self._shown[key], tile.slot = tile, None
            self._show(key, tile, placing, view, exact)

    def _show(
        self, key: Window, tile: _Tile, placing: Placing, view: View, exact: bool = True
    ) -> None:
        if key in self._stale:
            stale = self._stale.pop(key)
            tile.stamp.patch(pixels := self.art.cut(stale), stale)
            tile.imprint, tile.is_blank = None, tile.is_blank and not pixels.any()
            self._patched.pop(key, None)
            self._patched[key] = self._frame
            self.tiles_made += 1
        if tile.is_blank:
            return
        if exact:
            surface, left, top = tile.placed(placing, key not in self._patched)
            place: Point = view.shift[0] + left, view.shift[1] + top
        else:  # a little too large, to cover the seams
            surface = tile.stamp.quickly(placing.angle, placing.zoom, overlap=2)
            place = placing.at(*tile.stamp.center) + view.shift - Vec2(*surface.get_size()) / 2
        if self.alpha < 255:
            surface.set_alpha(self.alpha)
        if tile.slot is None:
            tile.slot = len(self._blits)
            self._blits.append((surface, place))
        else:
            self._blits[tile.slot] = surface, place


def in_view(placing: Placing, view: View) -> Window:
    """The texels that the view may show."""
    left, top, right, bottom = view.clip
    origin = view.shift + placing[:2]
    corners = [Vec2(x, y) - origin for x in (left, right) for y in (top, bottom)]
    us, vs = zip(
        *(c.rotated(-math.degrees(placing.angle)) / placing.zoom for c in corners), strict=True
    )
    return Window(math.floor(min(us)), math.floor(min(vs)), math.ceil(max(us)), math.ceil(max(vs)))
