"""Makes the stamp of each thing that is not tiled: at once, or as a draft to be finished later."""

import functools
import math
import weakref
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ...geometry import Floats, Ints, Window
from ...physics import Collider
from ..art import TILE, Argb, Art, PieceArt, tiles_over
from ..budget import Budget, Chore
from .art_rows import ArtRows
from .sketch import resampled
from .stamp import Stamp

_LARGEST_CHORE = 3 * TILE // 2
"""A piece that is more texels across than this is painted in parts."""
_MOST_CHORES = 48
"""No frame has time for more pieces than this, so the farther ones are not even considered."""


class _Unfinished(NamedTuple):
    """The exact picture of a piece, while it is being painted."""

    pixels: Argb
    windows: list[Window]
    """The parts that are still to be painted."""


class RowStamps:
    """Keeps the stamps from which the copies in an `ArtRows` are made."""

    def __init__(self, app: App, table: ArtRows) -> None:
        self.made: dict[int, Stamp] = {}
        """Each row's stamp, without broken edges, if it has been asked for."""
        self.unfinished: dict[int, _Unfinished] = {}
        """The rows whose stamps are, or will be, only stand-ins."""
        self._app = app
        self._table = table
        self._shared = weakref.WeakKeyDictionary[Art, Stamp]()

    def release(self, row: int) -> None:
        """Drops a row's stamp."""
        self.made.pop(row, None)
        self.unfinished.pop(row, None)

    def of(self, row: int) -> Stamp:
        """Returns the stamp that a row shows, which is cut from its art when it is first needed."""
        stamp = self.made.get(row)
        if stamp is None:
            stamp = self._new_stamp(row)
            self._keep(row, stamp)
        return stamp.with_broken_edges() if self._table.shows_broken_edges.item(row) else stamp

    def _keep(self, row: int, stamp: Stamp) -> None:
        self.made[row] = stamp
        self._table.is_solid[row] = stamp.is_solid

    def _new_stamp(self, row: int) -> Stamp:
        art = self._table.arts[row]
        if stamp := self._shared.get(art):
            return stamp
        window = art.window
        if not isinstance(art, PieceArt):  # which only one entity ever has
            stamp = self._shared[art] = Stamp(art.cut(window), window)
            return stamp
        if row not in self.unfinished:
            return Stamp(art.cut(window), window)
        former = self._table.parents.pixels(art, window)
        collider = self._app.component(self._app.poses.entity.item(row), Collider)
        likeness = art.cut_from(former, collider)
        return Stamp(art.draft(window, former) if likeness is None else likeness, window)

    def stand_in_with(self, row: int, old: Stamp, factor: float) -> None:
        """Has a piece show its old stamp for now. Its art has `factor` times that one's detail."""
        art = self._table.arts[row]
        if isinstance(art, PieceArt):
            self._put_off(row)
            pixels = resampled(old.pixels, old.window, art.window, factor)
            self._keep(row, Stamp(pixels, art.window))

    def _put_off(self, row: int) -> None:
        window = self._table.arts[row].window
        parts = [tile.within(window) for tile in tiles_over(window, window, _LARGEST_CHORE)]
        self.unfinished[row] = _Unfinished(np.empty(window.shape, np.uint32), parts)

    def put_off_new(self, rows: list[int]) -> None:
        """Makes chores of the pieces among some rows that have no stamp yet, and are dear."""
        siblings: dict[object, dict[int, PieceArt]] = {}
        for row in rows:
            art = self._table.arts[row]
            if isinstance(art, PieceArt) and row not in self.made and row not in self.unfinished:
                siblings.setdefault((art.skin, art.source), {})[row] = art
        for pieces in siblings.values():
            windows = [art.window for art in pieces.values()]
            lefts, tops, rights, bottoms = zip(*windows, strict=True)
            around = Window(min(lefts), min(tops), max(rights), max(bottoms))
            largest = max(pieces.values(), key=lambda art: math.prod(art.window.shape))
            if math.prod(around.shape) < (len(pieces) - 1) * TILE**2:  # they are close together
                largest.share_sheet(around)
            if largest.texels_to_paint(around):
                for row in pieces:
                    self._put_off(row)

    def paint(self, rows: Ints, distances: Floats, budget: Budget) -> bool:
        """Paints the pieces among some rows that there is time for. Returns whether any is left."""
        if budget.is_pressed:
            budget.is_behind = True
            return True
        arts = self._table.arts
        in_view = zip(distances.tolist(), rows.tolist(), strict=True)
        waiting = sorted(pair for pair in in_view if pair[1] in self.unfinished)
        if budget.is_limited and len(waiting) > _MOST_CHORES:
            budget.is_behind = True
            del waiting[_MOST_CHORES:]
        budget.work_through(
            Chore(
                distance,
                functools.partial(arts[row].texels_to_paint, window),
                functools.partial(self._cut, row, window),
            )
            for distance, row in waiting
            for window in self.unfinished[row].windows
        )
        return not self.unfinished.keys().isdisjoint(rows.tolist())

    def _cut(self, row: int, window: Window) -> None:
        """Paints one part of a piece, and shows the whole once that was the last."""
        art = self._table.arts[row]
        pixels, windows = self.unfinished[row]
        pixels[window.slices_in(art.window)] = art.cut(window)
        windows.remove(window)
        if not windows:
            del self.unfinished[row]
            self._keep(row, Stamp(pixels, art.window))
            self._table.copy_angle[row] = np.nan
