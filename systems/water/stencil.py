"""A mask of the static matter in view, which keeps the water's colour off the ground."""

import numpy as np
import pygame
import shapely

from ...ecs import App
from ..physics import Physics

_MARGIN = 96
"""The mask reaches this many pixels beyond what was asked for, so that a pan seldom remakes it."""
_LARGEST_OUTLINE = 5000
"""An outline that spans more pixels is clipped, since pygame would go through every row of it."""
_CLEAR = (0, 0, 0, 0)


class Stencil:
    """Keeps a Surface that is white where water may show. Its pixels are the world's, scaled."""

    def __init__(self, app: App) -> None:
        self._matter = app.service(Physics).static_matter()
        self._mask = pygame.Surface((0, 0), pygame.SRCALPHA)
        self._area = pygame.Rect(0, 0, 0, 0)
        self._scale = 0j

    def apply(self, picture: pygame.Surface, area: pygame.Rect, scale: complex) -> None:
        """Clears a picture of an area wherever there is static matter."""
        changes = self._matter.take_changes()
        if scale != self._scale or not self._area.contains(area):
            is_zooming = scale != self._scale
            self._scale = scale
            self._area = area.copy() if is_zooming else area.inflate(2 * _MARGIN, 2 * _MARGIN)
            self._mask = self._mask_of(self._area)
        elif changes is not None:
            self._mend(changes)
        corner = self._area.left - area.left, self._area.top - area.top
        picture.blit(self._mask, corner, special_flags=pygame.BLEND_RGBA_MULT)

    def _mend(self, boxes: np.typing.NDArray[np.float64]) -> None:
        area = self._area
        corners = boxes.reshape(-1, 2, 2) * (self._scale.real, self._scale.imag)
        lows = np.maximum(corners.min(axis=1) - 2, area.topleft)
        highs = np.minimum(corners.max(axis=1) + 2, area.bottomright)
        is_seen = (lows < highs).all(axis=1)
        if is_seen.any():
            low, high = np.floor(lows[is_seen].min(axis=0)), np.ceil(highs[is_seen].max(axis=0))
            stale = pygame.Rect(low.tolist(), (high - low).tolist())
            place = stale.move(-area.left, -area.top)
            self._mask.fill(_CLEAR, place)
            self._mask.blit(self._mask_of(stale), place, special_flags=pygame.BLEND_RGBA_MAX)

    def _mask_of(self, area: pygame.Rect) -> pygame.Surface:
        scale = self._scale.real, self._scale.imag
        corners = np.array([area.topleft, area.bottomright]) + np.array([[-2], [3]])
        (left, right), (top, bottom) = np.sort(corners / scale, axis=0).T.tolist()
        solid, _ = self._matter.outlines_in((left, top, right, bottom))
        mask = pygame.Surface((area.width + 1, area.height + 1), pygame.SRCALPHA)
        mask.fill("white")
        for ring in solid:
            points = [(round(each.real * scale[0]), round(each.imag * scale[1])) for each in ring]
            points = [(x - area.left, y - area.top) for x, y in points]
            if max(max(abs(x), abs(y)) for x, y in points) > _LARGEST_OUTLINE:
                hull = shapely.multipoints(points).convex_hull
                clipped = shapely.clip_by_rect(hull, -9, -9, area.width + 9, area.height + 9)
                points = shapely.get_coordinates(clipped).round().tolist()
            if len(points) > 2:
                pygame.draw.polygon(mask, _CLEAR, points)
        # pygame fills a polygon's right and bottom edges too, which would leave a dry line there.
        exact = mask.subsurface((0, 0), area.size).copy()
        for shift in (-1, 0), (0, -1):
            exact.blit(mask, shift, special_flags=pygame.BLEND_RGBA_MAX)
        return exact
