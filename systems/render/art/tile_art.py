"""The picture of a tile map, put together for each window from one picture for each kind."""

import numpy as np

from ....psr import Vec2
from ...destruction import TileGrid
from ...geometry import Window
from ..frame import Detail
from .entity_art import Art
from .textures import Argb, centers


class TileArt:
    def __init__(self, grid: TileGrid, kinds: list[Art | None], detail: Detail) -> None:
        """Each kind's picture is stretched over a cell."""
        self.origin, self.procedural = Vec2(), False
        self._grid, self._detail = grid, detail
        self._cell = np.multiply(grid.step, detail.scale)
        corner = grid.cells.shape[::-1] * np.array(grid.step)
        self.window = detail.window((0, min(corner[1], 0), corner[0], max(corner[1], 0)))
        width, height = np.maximum(np.abs(self._cell).round(), 1).astype(int).tolist()
        self._pictures = np.zeros((len(kinds) + 1, height, width), np.uint32)
        for number, art in enumerate(kinds, 1):
            if art is not None and not art.window.is_empty:
                own = art.cut(art.window)
                rows, columns = (
                    ((np.arange(size) + 0.5) * had / size).astype(int)
                    for size, had in zip((height, width), own.shape, strict=True)
                )
                self._pictures[number] = own[rows][:, columns]

    def cut(self, window: Window) -> Argb:
        cells, (_, height, width) = self._grid.cells, self._pictures.shape
        x, y = (
            own / step for own, step in zip(centers(window, self._detail), self._cell, strict=True)
        )
        columns, rows = (np.floor(own).astype(int) for own in (x, y))
        numbers = (
            cells.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip").astype(np.intp)
        )
        numbers[(rows < 0) | (rows >= len(cells))] = 0
        numbers[:, (columns < 0) | (columns >= cells.shape[1])] = 0
        across, down = (
            ((own % 1) * size).astype(np.intp) for own, size in ((x, width), (y, height))
        )
        pixels: Argb = self._pictures.take(
            numbers * (height * width) + (down[:, None] * width + across), mode="clip"
        )
        return pixels
