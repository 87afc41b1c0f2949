"""Large art, drawn as tiles that are made when they come into view and patched where it changes."""

import math

import pygame

from ....psr import Point, Vec2
from ...geometry import Window
from ..art import TILE, Art, made_tiles_over, tiles_over
from ..view import View
from .stamp import PlacedSurface, Placing, Stamp

_Blits = list[tuple[pygame.Surface, Point]]
_FRAMES_UNPACKED = 2
"""The frames for which a patched tile is not packed for quick blitting, since more damage may
come. Packing costs what it saves in about four frames."""


class _Tile:
    """One square of the art, with the exact copy of it that was last shown."""

    __slots__ = ("blit_index", "copy", "is_blank", "placing", "stamp")

    def __init__(self, stamp: Stamp) -> None:
        self.stamp = stamp
        self.is_blank = stamp.is_blank
        self.copy: PlacedSurface | None = None
        self.placing: Placing | None = None
        """The placing that the copy was made for."""
        self.blit_index: int | None = None
        """Its place among the blits, while it is shown."""

    @property
    def bytes(self) -> int:
        """The memory that its stamp and its copy take."""
        in_copy = math.prod(self.copy.surface.get_size()) * 4 if self.copy else 0
        return self.stamp.bytes + in_copy

    def exact_copy(self, placing: Placing, pack: bool) -> PlacedSurface:
        """Returns an exact copy for a placing, which is the last one if that will do."""
        before, self.placing = self.placing, placing
        if self.copy is None or before is None:
            self.copy = self.stamp.exact_copy(placing, pack)
        elif before != placing and before.is_upright and placing.is_upright:  # it has only moved
            left, top, _, _ = placing.pixels_covering(self.stamp.window)
            self.copy = PlacedSurface(self.copy.surface, left, top)
        elif before != placing:
            self.copy = self.stamp.exact_copy(placing, pack)
        return self.copy


class TiledArt:
    """Gives the blits of one large piece of art. A tile is known by its square of the grid."""

    def __init__(self, art: Art) -> None:
        self.art = art
        self.alpha = 255
        self._grid = art.window
        """The texels that the tiles cover. The squares start at its top left corner."""
        self._tiles: dict[Window, _Tile] = {}
        self._shown: dict[Window, _Tile] = {}
        """The tiles that were in view at the last layout."""
        self._stale: dict[Window, Window] = {}
        """For each tile that is out of date, the part that is to be cut again."""
        self._patched: dict[Window, int] = {}
        """For each tile that waits to be packed, the frame of its last patch, oldest first."""
        self._last_placing: Placing | None = None
        self._layout_key: object = None
        """All that the last layout depended on, apart from the art."""
        self._blits: _Blits = []
        self._frame = 0

    @property
    def bytes(self) -> int:
        """The memory that its tiles take."""
        return sum(tile.bytes for tile in self._tiles.values())

    def mark_stale(self, window: Window) -> None:
        """Has a window of texels cut from the art again, before it is next shown."""
        window = window.grown(2).within(self._grid)
        for square in made_tiles_over(self._tiles, window, self._grid):
            part = window.within(square)
            self._stale[square] = self._stale.get(square, part).joined(part)

    def cover(self, window: Window) -> None:
        """Widens the grid to cover a window, and keeps each tile whose texels stay the same."""
        old = self._grid
        wanted = old.joined(window)
        # The corner moves by whole tiles, so that the old squares are squares of the new grid.
        left = old.left + (wanted.left - old.left) // TILE * TILE
        top = old.top + (wanted.top - old.top) // TILE * TILE
        self._grid = Window(left, top, wanted.right, wanted.bottom)
        self._keep_tiles(
            {
                square: tile
                for square, tile in self._tiles.items()
                if square.within(self._grid) == tile.stamp.window
            }
        )
        self._last_placing = None

    def keep_only_shown(self, frame: int) -> None:
        """Drops every tile that a frame did not show."""
        self._keep_tiles(dict(self._shown) if frame == self._frame else {})
        self._shown = {}
        self._blits = []

    def _keep_tiles(self, tiles: dict[Window, _Tile]) -> None:
        self._tiles = tiles
        self._stale = {square: part for square, part in self._stale.items() if square in tiles}
        self._layout_key = None

    def blits(self, placing: Placing, view: View, frame: int) -> _Blits:
        """Returns a blit for each tile that is in view and is not blank."""
        is_still = self._last_placing in (None, placing)
        self._last_placing = placing
        self._frame = frame
        is_exact = is_still or (placing.angle == 0 and placing.zoom == 1)
        layout_key = placing, view.shift, view.clip, is_exact, self.alpha
        if layout_key != self._layout_key or (self._stale and not is_exact):
            self._layout_key = layout_key
            self._lay_out(placing, view, is_exact)
            return self._blits

        outdated = [square for square in self._stale if square in self._shown]
        to_pack = self._drop_an_unpacked_copy()
        if to_pack is not None and to_pack in self._shown:
            outdated.append(to_pack)
        for square in outdated:
            self._show(square, self._shown[square], placing, view, is_exact=True)
        return self._blits

    def _drop_an_unpacked_copy(self) -> Window | None:
        """Drops the copy of one tile that is due to be packed, if any, and returns its square."""
        square = next(iter(self._patched), None)
        if square is None or self._frame - self._patched[square] < _FRAMES_UNPACKED:
            return None
        del self._patched[square]
        if square in self._tiles:
            self._tiles[square].copy = None
        return square

    def _lay_out(self, placing: Placing, view: View, is_exact: bool) -> None:
        self._shown = {}
        self._blits = []
        self._drop_an_unpacked_copy()
        for square in tiles_over(texels_in_view(placing, view).within(self._grid), self._grid):
            tile = self._tiles.get(square)
            if tile is None:
                window = square.within(self._grid)
                tile = self._tiles[square] = _Tile(Stamp(self.art.cut(window), window))
            self._shown[square] = tile
            tile.blit_index = None
            self._show(square, tile, placing, view, is_exact)

    def _show(
        self, square: Window, tile: _Tile, placing: Placing, view: View, is_exact: bool
    ) -> None:
        """Adds a tile's blit, or replaces the one that it has."""
        if square in self._stale:
            self._patch(square, tile)
        if tile.is_blank:
            return
        if is_exact:
            surface, left, top = tile.exact_copy(placing, pack=square not in self._patched)
            corner: Point = view.shift[0] + left, view.shift[1] + top
        else:  # a little too large, to cover the seams
            surface = tile.stamp.quick_copy(placing.angle, placing.zoom, overlap=2)
            corner = placing.at(*tile.stamp.center) + view.shift - Vec2(*surface.get_size()) / 2
        if self.alpha < 255:
            surface.set_alpha(self.alpha)
        if tile.blit_index is None:
            tile.blit_index = len(self._blits)
            self._blits.append((surface, corner))
        else:
            self._blits[tile.blit_index] = surface, corner

    def _patch(self, square: Window, tile: _Tile) -> None:
        """Cuts the stale part of a tile from the art again."""
        part = self._stale.pop(square)
        pixels = self.art.cut(part)
        tile.stamp.patch(pixels, part)
        tile.copy = None
        tile.is_blank = tile.is_blank and not pixels.any()
        self._patched.pop(square, None)  # so that it goes to the back of the queue
        self._patched[square] = self._frame


def texels_in_view(placing: Placing, view: View) -> Window:
    """Returns a window around all the texels that a view may show."""
    left, top, right, bottom = view.clip
    origin = view.shift + placing[:2]
    on_screen = [Vec2(x, y) - origin for x in (left, right) for y in (top, bottom)]
    degrees = math.degrees(placing.angle)
    us, vs = zip(*(corner.rotated(-degrees) / placing.zoom for corner in on_screen), strict=True)
    return Window(math.floor(min(us)), math.floor(min(vs)), math.ceil(max(us)), math.ceil(max(vs)))
