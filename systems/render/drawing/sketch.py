"""Sketches: pictures of large art at another detail, which stand in for tiles not yet painted."""

import functools
import math
from collections.abc import Callable

import numpy as np
import pygame

from ....ecs import Box
from ...geometry import Window
from ..art import Argb, Art, as_surface, tiles_over
from ..view import Detail
from .stamp import PlacedSurface, Placing, placed_quickly

_ANSWERS_KEPT = 1000
_COARSEST = 32
"""A sketch does not stand in for art that has more than this many times its detail."""

ArtAt = Callable[[Detail], Art | None]
"""Returns the art that one entity has now, at any detail."""


def rescaled(window: Window, factor: float) -> Window:
    """Returns the texels that cover a window at `factor` times the detail."""
    left, top, right, bottom = window
    return Window(
        math.floor(left * factor),
        math.floor(top * factor),
        math.ceil(right * factor),
        math.ceil(bottom * factor),
    )


def resampled(pixels: Argb, source: Window, target: Window, factor: float) -> Argb:
    """Returns the pixels of `source` as they show in `target`, at `factor` times the detail."""
    columns = (np.arange(target.left, target.right) + 0.5) / factor - source.left
    rows = (np.arange(target.top, target.bottom) + 0.5) / factor - source.top
    across = pixels.take(columns.astype(np.intp), axis=1, mode="clip")
    whole: Argb = across.take(rows.astype(np.intp), axis=0, mode="clip")
    return whole


class Sketch:
    """One array that shows some art. Where the art has changed, it is painted again before use."""

    def __init__(self, art_at: ArtAt, detail: Detail, window: Window, pixels: Argb | None) -> None:
        """With no `pixels`, it is of no use until `refresh_one` has painted all of it."""
        self.detail = detail
        self.window = window
        self.pixels = np.zeros(window.shape, np.uint32) if pixels is None else pixels
        self.is_ready = pixels is not None
        self.stale: dict[Window, Window] = {}
        """For each square that is out of date, the part that is to be painted again."""
        self._art_at = art_at
        self._blanks: dict[tuple[Window, float], bool] = {}
        """What `is_blank` has answered since the art last changed."""
        if pixels is None:
            self._mark_window_stale(window)

    @functools.cached_property
    def _surface(self) -> pygame.Surface:
        return as_surface(self.pixels)

    def mark_stale(self, box: Box) -> None:
        """Notes that the art has changed within a box."""
        self._mark_window_stale(self.detail.window(box).grown(1).within(self.window))

    def _mark_window_stale(self, window: Window) -> None:
        self._blanks.clear()
        for square in tiles_over(window, self.window):
            part = window.within(square)
            self.stale[square] = self.stale.get(square, part).joined(part)

    def refresh_one(self) -> None:
        """Paints the square that has been out of date the longest."""
        self._refresh(next(iter(self.stale)))

    def refresh(self, window: Window) -> None:
        """Paints all that is out of date in a window of its own texels."""
        for square, part in list(self.stale.items()):
            if not part.within(window).is_empty:
                self._refresh(square)

    def _refresh(self, square: Window) -> None:
        part = self.stale.pop(square)
        self.pixels[part.slices_in(self.window)] = 0
        art = self._art_at(self.detail)
        if art is not None and not (part := part.within(art.window)).is_empty:
            self.pixels[part.slices_in(self.window)] = art.cut(part)
        self.is_ready = self.is_ready or not self.stale

    def paste(self, pixels: Argb, window: Window, step: int) -> None:
        """Copies in some pixels that have `step` times its detail."""
        left, top, right, bottom = (-(-edge // step) for edge in window)  # rounded up
        target = Window(left, top, right, bottom).within(self.window)
        if not target.is_empty:
            rows = slice(target.top * step - window.top, target.bottom * step - window.top, step)
            columns = slice(
                target.left * step - window.left, target.right * step - window.left, step
            )
            self.pixels[target.slices_in(self.window)] = pixels[rows, columns]

    def reach_at(self, detail: Detail) -> Window:
        """Returns the texels of another detail that it can stand in for."""
        factor = detail.texels / self.detail.texels
        if not self.is_ready or factor > _COARSEST:
            return Window(0, 0, 0, 0)
        return rescaled(self.window, factor).grown(2)  # each detail rounds its window outward

    def is_blank(self, window: Window, detail: Detail) -> bool:
        """Returns whether it shows nothing in some texels of another detail, once it is fresh."""
        key = window, detail.texels
        if key not in self._blanks:
            if len(self._blanks) >= _ANSWERS_KEPT:
                self._blanks.clear()
            part = self._own_texels(window, detail)
            self.refresh(part)
            pixels = self.pixels[part.slices_in(self.window)]
            self._blanks[key] = part.is_empty or not (pixels.item(-1) or pixels.max())
        return self._blanks[key]

    def placed(self, window: Window, detail: Detail, placing: Placing) -> PlacedSurface:
        """Returns its picture of some texels of another detail, which must not be blank."""
        part = self._own_texels(window, detail)
        corner = part.left - self.window.left, part.top - self.window.top
        picture = self._surface.subsurface(corner, part.shape[::-1])
        covered = rescaled(part, detail.texels / self.detail.texels)
        placed = placed_quickly(picture, covered, placing)
        if placing.angle:
            return placed
        # Coarse texels reach past the window, and would show through translucent neighbours.
        left, top, right, bottom = placing.pixels_within(window)
        wanted = pygame.Rect(left - placed.left, top - placed.top, right - left, bottom - top)
        area = wanted.clip(placed.surface.get_rect())
        if not area:
            return placed
        cropped = placed.surface.subsurface(area)
        return PlacedSurface(cropped, placed.left + area.left, placed.top + area.top)

    def _own_texels(self, window: Window, detail: Detail) -> Window:
        return rescaled(window, self.detail.texels / detail.texels).within(self.window)
