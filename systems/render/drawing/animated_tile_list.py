"""Blits the animated tiles that are in view. The tick alone says which frame each shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pygame

from ....ecs import App
from ....psr import SceneError
from ....psr.errors import warn
from ...images import Images, Pixels, Sprite
from ..art import as_surface, packed
from ..components import AnimatedTiles
from ..frame import View

_MOST_KEPT = 4 * 2**20
"""Pixels of scaled frames."""
_LARGEST = 2048
"""Pixels across. Of a tile that is shown larger, only the part in view is scaled."""


class AnimatedTileList:
    wounds = 0
    """As a `DrawList` counts them. Its pictures never change in place."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._scaled: dict[tuple[Any, ...], pygame.Surface] = {}
        self._kept = 0

    def blits(self, view: View) -> Iterator[tuple[int, list[int], Any]]:
        """As a `DrawList` gives them: the layer, the entity, and its blits."""
        for entity, own, sprite in self._app.query(AnimatedTiles, Sprite):
            try:
                if sprite.visible and (blits := self._blits(view, entity, own, sprite)):
                    yield sprite.layer, [entity], blits
            except SceneError as error:
                warn(f"the tiles of '{self._app.path(entity)}' cannot be drawn: {error}")

    def _blits(self, view: View, entity: int, own: AnimatedTiles, sprite: Sprite) -> list[Any]:
        app, scale = self._app, np.multiply(sprite.scale_xy, view.zoom)
        middle = view.poses[app.poses.row_of[entity], :2] * view.scale
        low, high = (np.reshape(view.clip, (2, 2)) - view.shift - middle) / scale
        clips, left, top, right, bottom = own.cells.T
        seen = (right > low[0]) & (left < high[0]) & (bottom > low[1]) & (top < high[1])
        # Each edge is rounded by itself, so that neighbours neither overlap nor part.
        edges = np.floor(own.cells[seen, 1:].reshape(-1, 2, 2) * scale + middle + 0.5) + view.shift
        corners, sizes = edges[:, 0].astype(int), np.abs(edges[:, 1] - edges[:, 0]).astype(int)
        seconds, images = app.tick / app.settings.tick_rate, app.service(Images)
        kinds = clips[seen].astype(int)
        shown = {
            at: images.pixels(own.clips[at].frame_at(seconds)[0].image, app.root)
            for at in np.unique(kinds).tolist()
        }
        # Few cells differ in both their clip and their size, so each such look is made once.
        sides, ranks = np.unique(sizes.ravel(), return_inverse=True)
        looks = (kinds * len(sides) + ranks[::2]) * len(sides) + ranks[1::2]
        _, firsts, places = np.unique(looks, return_index=True, return_inverse=True)
        surfaces = np.empty(len(firsts), object)
        for at, first in enumerate(firsts):
            surfaces[at] = self._surface(shown[kinds[first]], sprite, tuple(sizes[first].tolist()))
        blits = list(zip(surfaces[places].tolist(), corners.tolist(), strict=True))
        for at in np.flatnonzero((sizes > _LARGEST).any(axis=1)).tolist():
            blits[at] = _part_in(view, *blits[at], sizes[at])
        return blits

    def _surface(self, pixels: Pixels, sprite: Sprite, size: tuple[int, ...]) -> pygame.Surface:
        size = pixels.rgba.shape[1::-1] if max(size) > _LARGEST else size
        if (key := (pixels.key, sprite.tint, size)) not in self._scaled:
            if self._kept > _MOST_KEPT:
                self._scaled, self._kept = {}, 0
            tinted = Sprite(image=pixels, tint=sprite.tint)
            rgba = self._app.service(Images).rgba(tinted, self._app.root)
            self._scaled[key] = pygame.transform.scale(as_surface(packed(rgba)), size)
            if rgba[..., 3].min() == 255:  # so that it is copied instead of blended
                self._scaled[key].set_alpha(255, pygame.RLEACCEL)
            self._kept += size[0] * size[1]
        return self._scaled[key]


def _part_in(view: View, whole: pygame.Surface, corner: Any, size: Any) -> Any:
    """The blit of what can be seen of a picture that is stretched to `size`."""
    start = np.maximum(corner, view.clip[:2])
    end = np.minimum(np.add(corner, size), view.clip[2:])
    columns, rows = (
        (np.arange(start[at], end[at]) - corner[at]) * whole.get_size()[at] // size[at]
        for at in (0, 1)
    )
    pixels = pygame.surfarray.array2d(whole).T.astype(np.uint32)[rows][:, columns]
    return as_surface(pixels) if pixels.size else pygame.Surface((0, 0)), start.tolist()
