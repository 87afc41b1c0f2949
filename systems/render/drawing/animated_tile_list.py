"""Blits the animated tiles that are in view. The tick alone says which frame each shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pygame

from ....ecs import App
from ....psr import SceneError
from ....psr.errors import warn
from ...geometry import Ints
from ...images import Images, Pixels, Sprite
from ..art import as_surface, to_argb
from ..components import AnimatedTiles
from ..view import View
from .runs import Run

_MOST_PIXELS_KEPT = 4 * 2**20
"""The cache of scaled frames is emptied when it has more pixels than this."""
_LARGEST_SCALED = 2048
"""Of a tile that is shown more pixels across than this, only the part in view is scaled."""


class AnimatedTileList:
    """Gives the blits of every `animated_tiles` component, in the way that a `DrawList` does."""

    revision = 0
    """It never goes up, since these pictures never change in place."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._scaled: dict[tuple[Any, ...], pygame.Surface] = {}
        self._pixels_kept = 0

    def runs(self, view: View) -> Iterator[Run]:
        """Yields a run for each entity with tiles in view. It warns of an unreadable image."""
        for entity, tiles, sprite in self._app.query(AnimatedTiles, Sprite):
            if not sprite.visible:
                continue
            try:
                blits = self._blits(view, entity, tiles, sprite)
            except SceneError as error:
                warn(f"the tiles of '{self._app.path(entity)}' cannot be drawn: {error}")
                continue
            if blits:
                yield Run(sprite.layer, [entity], blits)

    def _blits(self, view: View, entity: int, tiles: AnimatedTiles, sprite: Sprite) -> list[Any]:
        scale = np.multiply(sprite.scale_xy, view.zoom)
        middle = view.poses[self._app.poses.row_of[entity], :2] * view.scale
        low, high = (np.reshape(view.clip, (2, 2)) - view.shift - middle) / scale
        clip_numbers, left, top, right, bottom = tiles.cells.T
        is_seen = (right > low[0]) & (left < high[0]) & (bottom > low[1]) & (top < high[1])

        # Each edge is rounded by itself, so that neighbours neither overlap nor part.
        cell_edges = tiles.cells[is_seen, 1:].reshape(-1, 2, 2)
        edges = np.floor(cell_edges * scale + middle + 0.5) + view.shift
        corners = edges[:, 0].astype(int)
        sizes = np.abs(edges[:, 1] - edges[:, 0]).astype(int)

        surfaces = self._surfaces(tiles, sprite, clip_numbers[is_seen].astype(int), sizes)
        blits = list(zip(surfaces, corners.tolist(), strict=True))
        for index in np.flatnonzero((sizes > _LARGEST_SCALED).any(axis=1)).tolist():
            blits[index] = _blit_of_part_in_view(view, *blits[index], sizes[index])
        return blits

    def _surfaces(
        self, tiles: AnimatedTiles, sprite: Sprite, clip_numbers: Ints, sizes: Ints
    ) -> list[pygame.Surface]:
        """Returns the present picture of each cell, from the number of its clip and its size."""
        app = self._app
        images = app.service(Images)
        seconds = app.tick / app.settings.tick_rate
        pixels_of_clip = {}
        for number in np.unique(clip_numbers).tolist():
            frame, _ = tiles.clips[number].frame_at(seconds)
            pixels_of_clip[number] = images.pixels(frame.image, app.root)

        # Many cells have the same clip, width and height. So each such look gets one number, and
        # its Surface is looked up once.
        sides, side_ranks = np.unique(sizes.ravel(), return_inverse=True)
        looks = (clip_numbers * len(sides) + side_ranks[::2]) * len(sides) + side_ranks[1::2]
        _, first_cells, look_of_cell = np.unique(looks, return_index=True, return_inverse=True)
        by_look = np.empty(len(first_cells), object)
        for look, cell in enumerate(first_cells):
            pixels = pixels_of_clip[clip_numbers[cell]]
            by_look[look] = self._scaled_frame(pixels, sprite, tuple(sizes[cell].tolist()))
        surfaces: list[pygame.Surface] = by_look[look_of_cell].tolist()
        return surfaces

    def _scaled_frame(
        self, pixels: Pixels, sprite: Sprite, size: tuple[int, ...]
    ) -> pygame.Surface:
        """Returns a frame in the sprite's tint and at a size, or unscaled if that is too large."""
        if max(size) > _LARGEST_SCALED:
            height, width, _ = pixels.rgba.shape
            size = width, height
        key = (pixels.key, sprite.tint, size)
        if key not in self._scaled:
            if self._pixels_kept > _MOST_PIXELS_KEPT:
                self._scaled = {}
                self._pixels_kept = 0
            tinted = Sprite(image=pixels, tint=sprite.tint)
            rgba = self._app.service(Images).rgba(tinted, self._app.root)
            self._scaled[key] = pygame.transform.scale(as_surface(to_argb(rgba)), size)
            if rgba[..., 3].min() == 255:  # so that it is copied instead of blended
                self._scaled[key].set_alpha(255, pygame.RLEACCEL)
            self._pixels_kept += size[0] * size[1]
        return self._scaled[key]


def _blit_of_part_in_view(view: View, whole: pygame.Surface, corner: Any, size: Any) -> Any:
    """Returns the blit of what can be seen of a picture that is stretched to `size`."""
    start = np.maximum(corner, view.clip[:2])
    end = np.minimum(np.add(corner, size), view.clip[2:])
    columns = (np.arange(start[0], end[0]) - corner[0]) * whole.get_width() // size[0]
    rows = (np.arange(start[1], end[1]) - corner[1]) * whole.get_height() // size[1]
    pixels = pygame.surfarray.array2d(whole).T.astype(np.uint32)[rows][:, columns]
    surface = as_surface(pixels) if pixels.size else pygame.Surface((0, 0))
    return surface, start.tolist()
