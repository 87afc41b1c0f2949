"""Chooses and keeps the sketches that stand in for the missing tiles of one piece of art."""

import math

import numpy as np

from ....ecs import Box
from ...geometry import Window
from ..art import TILE
from ..view import Detail
from .sketch import ArtAt, Sketch, resampled, rescaled
from .stamp import PlacedSurface, Placing, Stamp

_LARGEST_OVERVIEW = 400_000
"""The most texels that the sketch of a whole thing has."""
_OVERVIEW_SHARE = 1 / 4
"""That sketch has at most this share of the detail at which the thing is first shown."""


class StandIns:
    """Has a coarse overview of the whole art, and after a zoom a finer sketch of what was shown."""

    def __init__(self, art_at: ArtAt) -> None:
        self.overview: Sketch | None = None
        self.last_zoom: Sketch | None = None
        self.frames_stale = 0
        """The frames for which the overview has been missing or out of date."""
        self._art_at = art_at

    @property
    def _sketches(self) -> list[Sketch]:
        return [sketch for sketch in (self.last_zoom, self.overview) if sketch is not None]

    @property
    def bytes(self) -> int:
        """The memory that its sketches take."""
        return sum(sketch.pixels.nbytes for sketch in self._sketches)

    def mark_stale(self, box: Box) -> None:
        """Notes that the art has changed within a box."""
        for sketch in self._sketches:
            sketch.mark_stale(box)

    def begin_overview(self, box: Box, detail: Detail) -> None:
        """Makes an overview of a box, still unpainted, for art that is shown at about `detail`."""
        coarse = Detail(detail.texels * _OVERVIEW_SHARE, detail.y_up)
        while math.prod(coarse.window(box).shape) > _LARGEST_OVERVIEW:
            coarse = Detail(coarse.texels / 2, detail.y_up)
        self.overview = Sketch(self._art_at, coarse, coarse.window(box).grown(1), None)

    def prepare_zooms(self, detail: Detail) -> None:
        """Has the art reduce its images for each detail between this one and the overview's."""
        while self.overview is not None and detail.texels / 2 > self.overview.detail.texels:
            detail = Detail(detail.texels / 2, detail.y_up)
            art = self._art_at(detail)
            if art is not None:
                left, top, _, _ = art.window
                art.cut(Window(left, top, left + 1, top + 1))

    def keep_last_zoom(self, stamps: list[Stamp], has_gaps: bool, old: Detail, new: Detail) -> None:
        """Joins the stamps that were shown at the `old` detail into a sketch, for the `new` one."""
        detail = old if old.texels < new.texels else new
        if has_gaps and detail is old and self.last_zoom is not None:
            return  # What stood in for those gaps is far finer than the overview.
        overview = self.overview
        if overview is not None and overview.reach_at(detail).is_empty:
            overview = None
        self.last_zoom = None
        if not stamps or (has_gaps and overview is None):
            return
        step = round(old.texels / detail.texels)
        lefts, tops, rights, bottoms = zip(*(stamp.window for stamp in stamps), strict=True)
        window = rescaled(Window(min(lefts), min(tops), max(rights), max(bottoms)), 1 / step)
        is_covered = detail is old and not has_gaps  # A closer view lies within the old one.
        if overview is None or is_covered:
            pixels = np.zeros(window.shape, np.uint32)
        else:
            factor = detail.texels / overview.detail.texels
            if detail is new:  # a margin lets it serve the tiles that reach past the old view
                window = window.grown(TILE).within(overview.reach_at(detail)).joined(window)
            overview.refresh(rescaled(window, 1 / factor).grown(1))
            pixels = resampled(overview.pixels, overview.window, window, factor)
        self.last_zoom = Sketch(self._art_at, detail, window, pixels)
        for stamp in stamps:
            self.last_zoom.paste(stamp.pixels, stamp.window, step)

    def reaches(self, detail: Detail) -> list[tuple[Sketch, Window]]:
        """Returns each sketch, finest first, with the texels that it can stand in for."""
        return [(sketch, sketch.reach_at(detail)) for sketch in self._sketches]


def sketch_of(window: Window, reaches: list[tuple[Sketch, Window]]) -> Sketch | None:
    """Returns the first sketch that can stand in for all of a window, if any can."""
    left, top, right, bottom = window
    for sketch, (least_x, least_y, most_x, most_y) in reaches:
        if least_x <= left and least_y <= top and right <= most_x and bottom <= most_y:
            return sketch
    return None


def pictures_for(
    gaps: list[tuple[Sketch, Window]], detail: Detail, placing: Placing
) -> list[PlacedSurface]:
    """Returns the pictures that fill some gaps. Unless turned, gaps side by side share one."""
    strips: list[tuple[Sketch, Window]] = []
    for sketch, window in gaps:
        if sketch.is_blank(window, detail):
            continue
        if strips and not placing.angle:
            last_sketch, last = strips[-1]
            if last_sketch is sketch and (last.right, last.top) == window[:2]:
                strips[-1] = sketch, Window(last.left, last.top, window.right, window.bottom)
                continue
        strips.append((sketch, window))
    return [sketch.placed(window, detail, placing) for sketch, window in strips]
