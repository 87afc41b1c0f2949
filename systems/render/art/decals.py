"""Lays a destructible's marks over its art."""

import numpy as np
import pygame

from ...destruction import Marks
from ...geometry import Window
from ..frame import Detail
from .textures import Argb, as_surface, centers, packed


def with_marks(pixels: Argb, window: Window, detail: Detail, marks: Marks, pixel: float) -> Argb:
    """Lays marks over texels, whose opacity stays. `pixel` is a pixel's size in the world."""
    columns, rows = (
        np.floor(own / (scale * pixel)).astype(np.int64)
        for own, scale in zip(centers(window, detail), detail.scale, strict=True)
    )
    source = Window(
        int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
    )
    if not marks.windows_over(source):
        return pixels
    paint = packed(marks.read(source)[rows - source.top][:, columns - source.left])
    marked = pixels | np.uint32(0xFF000000)
    as_surface(marked).blit(as_surface(paint), (0, 0), special_flags=pygame.BLEND_PREMULTIPLIED)
    result: Argb = (marked & np.uint32(0xFFFFFF) | pixels & np.uint32(0xFF000000)) * (pixels > 0)
    return result
