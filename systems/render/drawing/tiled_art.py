"""Large art, drawn as tiles that are made when they come into view and patched where it changes.

A draw with a budget paints the tiles that it has time for. A sketch stands in for each of the
others, and a piece's damaged tile is drafted: it loses at once what has gone, and waits for its
cracks and its rim.
"""

import cmath
import functools
import math
from collections.abc import Callable

import numpy as np
import pygame

from ....ecs import Box
from ....psr import Point, Vec2
from ...geometry import Window
from ..art import TILE, Argb, Art, PieceArt, made_tiles_over, tiles_over
from ..budget import Budget, Chore
from ..view import Detail, View
from .sketch import Sketch
from .stamp import PlacedSurface, Placing, Stamp, placed_quickly
from .stand_ins import StandIns, pictures_for, sketch_of

_Blits = list[tuple[pygame.Surface, Point]]
Inherited = Callable[[PieceArt, Window], Argb]
"""Returns what the pieces that a piece came from showed in a window, in a new array."""

_FRAMES_UNPACKED = 2
"""The frames for which a patched tile is not packed for quick blitting, since more damage may
come. Packing costs what it saves in about four frames."""
_FRAMES_AHEAD = 12
"""A moving view has the tiles painted that it will reach in this many frames, up to a tile away."""
_LOOK_AHEAD_EVERY = 2
"""It looks for those once in this many frames."""
_MOST_CHORES = 24
"""No frame has time for more tiles than this, so the farther ones are not even considered."""
_COPY_TEXELS = 3000
"""An exact copy of a tile costs about as much as painting this many texels."""


class _Tile:
    """One square of the art, with the copy of it that was last shown."""

    __slots__ = ("copy", "is_blank", "is_exact", "placing", "stamp")

    def __init__(self, stamp: Stamp) -> None:
        self.stamp = stamp
        self.is_blank = stamp.is_blank
        self.copy: PlacedSurface | None = None
        self.placing: Placing | None = None
        """The placing that the copy was made for."""
        self.is_exact = False

    @property
    def bytes(self) -> int:
        """The memory that its stamp and its copy take."""
        in_copy = math.prod(self.copy.surface.get_size()) * 4 if self.copy else 0
        return self.stamp.bytes + in_copy

    def place_exactly(self, placing: Placing, pack: bool) -> None:
        """Gives it an exact copy, which is the last one if it has only moved."""
        was_upright = self.is_exact and self.placing is not None and self.placing.is_upright
        if self.copy is not None and was_upright and placing.is_upright:
            left, top, _, _ = placing.pixels_covering(self.stamp.window)
            self.copy = PlacedSurface(self.copy.surface, left, top)
        else:
            self.copy = self.stamp.exact_copy(placing, pack)
        self.placing = placing
        self.is_exact = True

    def place_quickly(self, placing: Placing) -> None:
        """Gives it a copy that may be a pixel out."""
        self.copy = placed_quickly(self.stamp.surface, self.stamp.window, placing)
        self.placing = placing
        self.is_exact = False


class TiledArt:
    """Gives the blits of one large piece of art. A tile is known by its square of the grid."""

    def __init__(self, art: Art, detail: Detail, stand_ins: StandIns, inherited: Inherited) -> None:
        self.art = art
        self.detail = detail
        self.stand_ins = stand_ins
        self.alpha = 255
        self.matter_shown = art.matter
        """The `Art.matter` of the last frame in which it was in view."""
        self._inherited = inherited
        self._grid = art.window
        """The texels that the tiles cover. The squares start at its top left corner."""
        self._tiles: dict[Window, _Tile] = {}
        self._stale: dict[Window, Window] = {}
        """For each tile that is out of date, the part that is to be cut again."""
        self._harmed: dict[Window, Window] = {}
        """For each stale tile that may show matter which has gone, the part that may."""
        self._latest_harm = Window(0, 0, 0, 0)
        """The texels of the last harm since the last frame, whether or not they have tiles."""
        self._patched: dict[Window, int] = {}
        """For each tile that waits to be packed, the frame of its last patch, oldest first."""
        self._in_view = Window(0, 0, 0, 0)
        self._squares: list[Window] = []
        """The squares that were in view at the last frame."""
        self._around_squares: Window | None = None
        self._view_key: object = None
        """All that those squares depend on."""
        self._last_placing: Placing | None = None
        self._layout_key: object = None
        """All that the copies depend on, or None if they are to be laid out again in any case."""
        self._copies: list[PlacedSurface] = []
        self._blits: _Blits = []
        self._shift: Vec2 | None = None
        """Those are the copies with this shift of the camera."""
        self._frame = 0

    @property
    def bytes(self) -> int:
        """The memory that its tiles and its sketches take."""
        return sum(tile.bytes for tile in self._tiles.values()) + self.stand_ins.bytes

    def mark_stale(self, window: Window) -> None:
        """Has a window of texels cut from the art again."""
        self._add_parts(self._stale, window)
        self._layout_key = None

    def mark_harmed(self, box: Box) -> None:
        """Notes that matter may have come or gone in a box, which must show in the next frame."""
        window = self._latest_harm = self.detail.window(box)
        self.mark_stale(window)
        self._add_parts(self._harmed, window)
        self.stand_ins.mark_stale(box)

    def shown_in(self, window: Window) -> Argb:
        """Returns what its tiles show in a window, in a new array."""
        pixels = np.zeros(window.shape, np.uint32)
        self.copy_into(pixels, window)
        return pixels

    def show_harm(self, box: Box, pixels: Argb, window: Window) -> None:
        """Takes the pixels of a window as a draft of the harm in a box, which so needs no other."""
        self._latest_harm = window
        self.stand_ins.mark_stale(box)
        self.matter_shown = self.art.matter
        for square in made_tiles_over(self._tiles, window.within(self._grid), self._grid):
            part = window.within(self._tiles[square].stamp.window)
            self._overwrite(square, pixels[part.slices_in(window)], part)

    def _add_parts(self, parts: dict[Window, Window], window: Window) -> None:
        window = window.grown(2).within(self._grid)
        for square in made_tiles_over(self._tiles, window, self._grid):
            part = window.within(square)
            parts[square] = parts[square].joined(part) if square in parts else part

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
        self._last_placing = self._view_key = None

    def keep_only_shown(self, frame: int) -> None:
        """Drops every tile that a frame did not show."""
        shown = self._squares if frame == self._frame else []
        self._keep_tiles({square: self._tiles[square] for square in shown if square in self._tiles})
        self._copies = []
        self._blits = []
        if not shown:
            self.stand_ins.last_zoom = None

    def _keep_tiles(self, tiles: dict[Window, _Tile]) -> None:
        self._tiles = tiles
        self._stale = {square: part for square, part in self._stale.items() if square in tiles}
        self._harmed = {square: part for square, part in self._harmed.items() if square in tiles}
        self._layout_key = None

    def copy_into(self, pixels: Argb, window: Window) -> None:
        """Lays what its tiles show in a window over the pixels of that window."""
        for square in made_tiles_over(self._tiles, window.within(self._grid), self._grid):
            self._tiles[square].stamp.copy_into(pixels, window)

    def sketch_for(self, detail: Detail) -> None:
        """Has its stand-ins keep what it last showed, for the tiles of another detail."""
        sound = [square for square in self._squares if square not in self._harmed]
        stamps = [self._tiles[square].stamp for square in sound if square in self._tiles]
        self.stand_ins.keep_last_zoom(stamps, len(stamps) < len(self._squares), self.detail, detail)

    def chores(self, placing: Placing, view: View) -> list[Chore]:
        """Returns chores for the nearest missing or stale tiles in view, or soon to be."""
        if self._is_all_painted:
            return []
        before = self._in_view
        squares_before = self._squares
        has_moved = self._find_squares(placing, view) and self._frame % _LOOK_AHEAD_EVERY == 0
        if not has_moved and self._squares is squares_before and self._layout_key is not None:
            return []
        squares = self._squares
        if has_moved and not before.is_empty:
            ahead = _ahead(before, self._in_view).within(self._grid)
            if _squares_around(ahead, self._grid) != self._around_squares:
                squares = list(tiles_over(ahead, self._grid))
        left, top, right, bottom = self._in_view
        x = (left + right - TILE) / 2
        y = (top + bottom - TILE) / 2
        due = [
            (math.hypot(square.left - x, square.top - y), square)
            for square in squares
            if square not in self._tiles or square in self._stale
        ]
        chores = []
        for distance, square in sorted(due)[:_MOST_CHORES]:
            window = self._stale.get(square) or square.within(self._grid)
            texels = functools.partial(self.art.texels_to_paint, window)
            work = functools.partial(self._patch if square in self._stale else self._paint, square)
            chores.append(Chore(distance * placing.zoom, texels, work))
        return chores

    @property
    def _is_all_painted(self) -> bool:
        rows, columns = self._grid.shape
        square_count = math.ceil(rows / TILE) * math.ceil(columns / TILE)
        return len(self._tiles) == square_count and not self._stale

    def _find_squares(self, placing: Placing, view: View) -> bool:
        """Brings the list of the squares in view up to date. Returns whether the view has moved."""
        view_key = placing, view.shift, view.clip
        if view_key == self._view_key:
            return False
        self._view_key = view_key
        self._in_view = texels_in_view(placing, view)
        shown = self._in_view.within(self._grid)
        around_squares = _squares_around(shown, self._grid)
        if around_squares != self._around_squares:
            self._around_squares = around_squares
            self._squares = list(tiles_over(shown, self._grid))
        return True

    def blits(self, placing: Placing, view: View, frame: int) -> _Blits:
        """Returns the blits of all that is in view and is not blank."""
        is_still = self._last_placing in (None, placing)
        self._last_placing = placing
        self._frame = frame
        self.matter_shown = self.art.matter
        self._find_squares(placing, view)
        if self._patched:
            self._drop_an_unpacked_copy()
        is_exact = is_still or (placing.angle == 0 and placing.zoom == 1)
        layout_key = placing, self._around_squares, is_exact, self.alpha
        if layout_key != self._layout_key:
            gaps = self._fill_in(view.budget)
            is_finished = self._lay_out(placing, view.budget, is_exact, gaps)
            is_finished &= not gaps and self._stale.keys().isdisjoint(self._squares)
            self._layout_key = layout_key if is_finished else None
            self._latest_harm = Window(0, 0, 0, 0)
        if view.shift != self._shift:
            x, y = self._shift = view.shift
            self._blits = [(surface, (x + left, y + top)) for surface, left, top in self._copies]
        return self._blits

    def _drop_an_unpacked_copy(self) -> None:
        """Drops the copy of one tile that is due to be packed, if there is one."""
        square = next(iter(self._patched))
        if self._frame - self._patched[square] >= _FRAMES_UNPACKED:
            del self._patched[square]
            if square in self._tiles:
                self._tiles[square].copy = None
                self._layout_key = None

    def _fill_in(self, budget: Budget) -> list[tuple[Sketch, Window]]:
        """Paints or drafts what cannot wait. Returns the windows that sketches are to fill."""
        art = self.art
        drafted_art = art if budget.is_limited and isinstance(art, PieceArt) else None
        if drafted_art is None:
            for square in self._stale.keys() & self._squares:
                self._patch(square)
        elif harmed := self._harmed.keys() & self._squares:
            budget.spend(lambda: self._show_harm_now(drafted_art, harmed))

        missing = [square for square in self._squares if square not in self._tiles]
        if not missing:
            self.stand_ins.last_zoom = None
            return []
        reaches = self.stand_ins.reaches(self.detail) if budget.is_limited else []
        # The player is looking at a small new crater, so a sketch is too coarse for it.
        harm = self._latest_harm
        watched = set(tiles_over(harm, self._grid)) if max(harm.shape) <= 2 * TILE else set()
        gaps = []
        for square in missing:
            window = square.within(self._grid)
            sketch = None if square in watched else sketch_of(window, reaches)
            if sketch is not None:
                gaps.append((sketch, window))
            elif drafted_art is None:
                self._paint(square)
            else:
                pixels = drafted_art.draft(window, self._inherited(drafted_art, window))
                self._tiles[square] = _Tile(Stamp(pixels, window))
                self._stale[square] = window
        return gaps

    def _lay_out(
        self, placing: Placing, budget: Budget, is_exact: bool, gaps: list[tuple[Sketch, Window]]
    ) -> bool:
        """Makes the copies. Returns whether each tile has got the kind of copy that it is due."""
        is_free = placing.is_upright or not budget.is_limited
        is_finished = True
        copies = pictures_for(gaps, self.detail, placing)
        for square in self._squares:
            tile = self._tiles.get(square)
            if tile is None or tile.is_blank:
                continue
            fits = tile.copy is not None and tile.placing == placing
            if is_exact and not (fits and tile.is_exact):
                pack = square not in self._patched
                if is_free:
                    tile.place_exactly(placing, pack)
                elif budget.affords(_COPY_TEXELS):
                    budget.spend(functools.partial(tile.place_exactly, placing, pack))
                else:
                    is_finished = False
                fits = tile.copy is not None and tile.placing == placing
            if not fits:
                tile.place_quickly(placing)
            assert tile.copy is not None
            copies.append(tile.copy)
        if self.alpha < 255:
            for copy in copies:
                copy.surface.set_alpha(self.alpha)
        self._copies = copies
        self._shift = None
        return is_finished

    def _paint(self, square: Window) -> None:
        window = square.within(self._grid)
        self._tiles[square] = _Tile(Stamp(self.art.cut(window), window))

    def _patch(self, square: Window) -> None:
        """Cuts the stale part of a tile from the art again."""
        part = self._stale.pop(square)
        self._harmed.pop(square, None)
        self._overwrite(square, self.art.cut(part), part)

    def _show_harm_now(self, art: PieceArt, squares: set[Window]) -> None:
        """Patches the harmed tiles that cost nothing to paint, and drafts the others."""
        to_draft = []
        for square in squares:
            if art.texels_to_paint(self._stale[square]):
                to_draft.append(square)
            else:
                self._patch(square)
        if to_draft:
            self._draft_harm(art, to_draft)

    def _draft_harm(self, art: PieceArt, squares: list[Window]) -> None:
        """Gives the harmed parts of some tiles the outline that the piece has now."""
        parts = [self._harmed[square] for square in squares]
        window = functools.reduce(Window.joined, parts)
        are_far_apart = math.prod(window.shape) > 2 * sum(math.prod(part.shape) for part in parts)
        if are_far_apart:
            for square in squares:
                self._draft_harm(art, [square])
            return
        pixels = art.draft(window, self.shown_in(window))
        for square in squares:
            part = self._harmed.pop(square)
            self._overwrite(square, pixels[part.slices_in(window)], part)

    def _overwrite(self, square: Window, pixels: Argb, part: Window) -> None:
        tile = self._tiles[square]
        tile.stamp.patch(pixels, part)
        tile.copy = None
        tile.is_blank = tile.is_blank and not pixels.any()
        self._patched.pop(square, None)  # so that it goes to the back of the queue
        self._patched[square] = self._frame


def _squares_around(window: Window, grid: Window) -> Window | None:
    """Returns the window around all the squares of a grid that a window touches, if any."""
    if window.is_empty:
        return None
    left, top, right, bottom = window
    return Window(
        left - (left - grid.left) % TILE,
        top - (top - grid.top) % TILE,
        right + (grid.left - right) % TILE,
        bottom + (grid.top - bottom) % TILE,
    )


def _ahead(before: Window, now: Window) -> Window:
    """Returns a view's window, with each edge that is moving outward moved on."""
    left, top, right, bottom = (
        max(-TILE, min((edge - old_edge) * _FRAMES_AHEAD, TILE)) + edge
        for old_edge, edge in zip(before, now, strict=True)
    )
    return now.joined(Window(left, top, right, bottom))


def texels_in_view(placing: Placing, view: View) -> Window:
    """Returns a window around all the texels that a view may show."""
    left, top, right, bottom = view.clip
    x, y = view.shift
    middle = complex((left + right) / 2 - x - placing.x, (top + bottom) / 2 - y - placing.y)
    turn_back = cmath.rect(1 / placing.zoom, -placing.angle)
    middle *= turn_back
    cos, sin = abs(turn_back.real), abs(turn_back.imag)
    half_width = ((right - left) * cos + (bottom - top) * sin) / 2
    half_height = ((right - left) * sin + (bottom - top) * cos) / 2
    return Window(
        math.floor(middle.real - half_width),
        math.floor(middle.imag - half_height),
        math.ceil(middle.real + half_width),
        math.ceil(middle.imag + half_height),
    )
