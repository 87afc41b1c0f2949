"""The art of a tile map, put together for each window from one picture for each kind of tile."""

import numpy as np

from ....psr import Vec2
from ...destruction import TileGrid
from ...geometry import Window
from ..frame import Detail
from .entity_art import Art
from .textures import Argb, texel_centers


class TileMapArt:
    """The art of a whole grid of tiles. It reads the grid's cells anew at each cut."""

    def __init__(self, grid: TileGrid, kinds: list[Art | None], detail: Detail) -> None:
        """`kinds` has the art of each kind of tile, which is stretched over a cell."""
        self.origin = Vec2()
        self.gets_broken_edges = False
        far_x, far_y = grid.cells.shape[::-1] * np.array(grid.step)
        self.window = detail.window((0, min(far_y, 0), far_x, max(far_y, 0)))
        self._grid = grid
        self._detail = detail
        self._cell_size = np.multiply(grid.step, detail.scale)
        width, height = np.maximum(np.abs(self._cell_size).round(), 1).astype(int).tolist()
        self._pictures = np.zeros((len(kinds) + 1, height, width), np.uint32)
        """The picture for each number that a cell can hold. Number 0 is the empty cell."""
        for number, art in enumerate(kinds, 1):
            if art is not None and not art.window.is_empty:
                self._pictures[number] = _stretched(art.cut(art.window), width, height)

    def cut(self, window: Window) -> Argb:
        """Returns the texels of a window, which are transparent outside the grid."""
        cells = self._grid.cells
        xs, ys = texel_centers(window, self._detail)
        xs = xs / self._cell_size[0]
        ys = ys / self._cell_size[1]

        # The whole part of a coordinate finds the cell.
        columns = np.floor(xs).astype(int)
        rows = np.floor(ys).astype(int)
        numbers = cells.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")
        numbers = numbers.astype(np.intp)
        numbers[(rows < 0) | (rows >= len(cells))] = 0
        numbers[:, (columns < 0) | (columns >= cells.shape[1])] = 0

        # The fraction finds the texel in that cell's picture.
        _, height, width = self._pictures.shape
        across = ((xs % 1) * width).astype(np.intp)
        down = ((ys % 1) * height).astype(np.intp)
        flat_indices = numbers * (height * width) + (down[:, None] * width + across)
        pixels: Argb = self._pictures.take(flat_indices, mode="clip")
        return pixels


def _stretched(pixels: Argb, width: int, height: int) -> Argb:
    old_height, old_width = pixels.shape
    rows = ((np.arange(height) + 0.5) * old_height / height).astype(int)
    columns = ((np.arange(width) + 0.5) * old_width / width).astype(int)
    stretched: Argb = pixels[rows][:, columns]
    return stretched
