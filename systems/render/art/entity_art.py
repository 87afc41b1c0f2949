"""The kinds of art that an entity can have: that of an unbreakable thing, a piece or a tile map."""

import math
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pygame

from ....ecs import Box
from ....psr import Vec2
from ...destruction import Breakable, Marks, Piece, TileGrid, may_overlap
from ...fracture import Actor
from ...geometry import Polygons, Window, box_around_all
from ...physics import Collider
from ..view import Detail
from .sheet import TILE, Sheets
from .skin import Skin
from .textures import (
    OUTLINE_SHADE,
    Argb,
    Texture,
    as_surface,
    border,
    lay_over,
    shaded,
    texel_centers,
    to_argb,
    window_around,
)

_MOST_CHUNKS_MEASURED = 512
"""An anchored piece with this many chunks is taken to be as large as its original."""
_UNSEEN_FRINGE = 6
"""An image with no wider fringe than this has next to nothing beyond its collider."""
_MOST_PARTS_DRAWN = 40
_LEAST_COVER = 0.95


class Art(ABC):
    """A picture in an entity's own frame, of which any window can be asked for."""

    window: Window
    """The texels that the whole picture covers."""
    origin: Vec2
    """Where the entity's own origin is, in texels."""
    gets_broken_edges: bool
    """Whether it is a piece that gets a darker outline once it has left its neighbours."""

    matter: object = None
    """A value that changes when a piece gains or loses matter, but not when it only cracks."""

    @abstractmethod
    def cut(self, window: Window) -> Argb:
        """Returns the texels of a window, in a new array."""

    def texels_to_paint(self, window: Window) -> int:
        """Returns what cutting a window would cost, counted in texels."""
        return math.prod(window.shape)


class WholeArt(Art):
    """The art of a thing that cannot break: an image, or an outline filled with a texture."""

    def __init__(
        self, texture: Texture, outline: Polygons | None, detail: Detail, has_dark_edge: bool
    ) -> None:
        self._texture = texture
        self._outline = outline
        self._detail = detail.aligned_with(texture.box)
        self._has_dark_edge = has_dark_edge
        self.gets_broken_edges = False
        self.origin = self._detail.phase
        box = texture.box
        if box is None:
            box = outline.bounds()[0].tolist() if outline else (0, 0, 0, 0)
        self.window = self._detail.window(box)

    def cut(self, window: Window) -> Argb:
        """Returns the texels of a window, which are transparent outside the outline."""
        pixels = self._texture.cut(window, self._detail)
        if self._outline is not None:
            is_inside = self._detail.rasterize(self._outline, window.grown(1)) >= 0
            pixels *= is_inside[1:-1, 1:-1]
            if self._has_dark_edge:
                edge = border(is_inside)
                pixels[edge] = shaded(pixels[edge], np.array(OUTLINE_SHADE))
        return pixels


class PieceArt(Art):
    """The art of one piece of a destructible. Its texels are in the frame of the original."""

    def __init__(self, skin: Skin, breakable: Breakable, piece: Piece, sheets: Sheets) -> None:
        actor = breakable.family.actor(piece.actor)
        self.skin = skin
        self.source = piece.source
        self.matter = np.float32(piece.weight)  # which rounding in a slice does not change
        self.origin = skin.detail.texel(piece.origin)
        self.gets_broken_edges = all(skin.is_procedural.tolist())
        extent = skin.extent_of(actor.family) if may_overlap(actor.family) else skin.extent
        if actor.anchored and actor.size >= _MOST_CHUNKS_MEASURED:
            self.window = extent
        else:
            self.window = skin.detail.window(_box_around(actor)).grown(skin.fringe).within(extent)
        self._sheets = sheets
        self._breakable = breakable
        self._actor = actor.index
        self._entity = breakable.entities[actor.index]

    def diminished(self, piece: Piece) -> Self:
        """Returns its art after it has cracked or lost matter, which leaves its skin as it is."""
        art = object.__new__(type(self))  # which is several times quicker than `copy.copy`
        vars(art).update(vars(self))
        art.matter = np.float32(piece.weight)
        art._actor = piece.actor
        return art

    def cut(self, window: Window) -> Argb:
        """Returns the piece's texels in a window, with its cracks and its marks."""
        breakable = self._breakable
        sheet = self._sheets.covering(self.skin, breakable.family, window, self._actor)
        pixels = sheet.cut(window, self._actor)
        marks = breakable.marks.of(self._entity)
        return _with_marks(pixels, window, self.skin, marks) if marks else pixels

    def texels_to_paint(self, window: Window) -> int:
        """Returns what cutting a window would cost, which is nothing if its sheet is at hand."""
        return self._sheets.texels_to_paint(self.skin, self._breakable.family, window, self._actor)

    def share_sheet(self, window: Window) -> None:
        """Has the pieces of its original that lie in a window cut from one sheet in this frame."""
        self._sheets.expect_pieces(self._breakable.family, self.skin.detail.box(window))

    def draft(self, window: Window, former: Argb) -> Argb:
        """Returns a quick likeness of a window: the right outline, filled with its `former` pixels.

        Where there are none of those, it shows the bare textures.
        """
        bare = self._cut_bare(window)
        np.copyto(bare, former, where=(bare != 0) & (former != 0))
        return bare

    def cut_from(self, former: Argb, collider: Collider) -> Argb | None:
        """Returns a yet quicker likeness of the whole piece: its `former` pixels in its collider.

        It returns None if those would leave out too much of it.
        """
        if self.skin.fringe > _UNSEEN_FRINGE or len(collider.parts) > _MOST_PARTS_DRAWN:
            return None
        mask = self.silhouette(collider.parts, self.window)
        mask[1:, 1:] |= mask[:-1, :-1]  # pygame rounds down, which would leave gaps at the seams
        pixels = former & mask
        texels = collider.area * self.skin.detail.texels**2
        return pixels if np.count_nonzero(pixels) >= _LEAST_COVER * texels else None

    def silhouette(self, rings: Iterable[Sequence[tuple[float, float]]], window: Window) -> Argb:
        """Returns a window with all bits set in polygons of its own frame, to within a texel."""
        mask = np.zeros(window.shape, np.uint32)
        surface = as_surface(mask)
        x_scale, y_scale = self.skin.detail.scale
        left, top = self.origin - window[:2]
        for ring in rings:
            corners = [(x * x_scale + left, y * y_scale + top) for x, y in ring]
            pygame.draw.polygon(surface, (255, 255, 255, 255), corners)
        return mask

    def _cut_bare(self, window: Window) -> Argb:
        family = self._breakable.family
        sheet = self._sheets.covering(self.skin, family, window, self._actor, is_draft=True)
        return sheet.cut(window, self._actor)

    def windows_of_lost_chunks(self) -> list[Window]:
        """Returns windows around the asset's chunks that this piece lacks, about one a tile."""
        family = self._breakable.family
        chunks = np.flatnonzero(family.asset.chunks.support)
        bounds = family.chunks.bounds[chunks[family.holders(chunks) != self._actor]]
        tiles = (bounds[:, :2] * self.skin.detail.texels // TILE) @ (1, 1j)
        order = tiles.argsort()
        _, firsts = np.unique(tiles[order], return_index=True)
        lows = np.minimum.reduceat(bounds[order, :2], firsts)
        highs = np.maximum.reduceat(bounds[order, 2:], firsts)
        return list(map(self.skin.detail.window, np.hstack([lows, highs]).tolist()))


class SharedPieceArt(Art):
    """The art of a piece that many instances have. It outlives the one that it was cut from."""

    def __init__(self, art: PieceArt) -> None:
        self.skin = weakref.ref(art.skin)
        """The reference is weak, since the skin holds this."""
        self.origin = art.origin
        self.window = art.window
        self.gets_broken_edges = art.gets_broken_edges
        self._pixels = art.cut(art.window)

    def cut(self, window: Window) -> Argb:
        """Returns a copy of the texels in a window."""
        return self._pixels[window.slices_in(self.window)].copy()


def _box_around(actor: Actor) -> Box:
    bounds = actor.family.chunks.bounds
    if actor.size == 1:
        box: Box = bounds[actor.chunks[0]].tolist()
        return box
    return box_around_all(bounds.take(actor.chunk_array, axis=0))


def _with_marks(pixels: Argb, window: Window, skin: Skin, marks: Marks) -> Argb:
    """Returns some texels with a piece's marks laid over them. Their opacity stays."""
    detail = skin.detail
    units_per_pixel = skin.texels_per_pixel / detail.texels
    xs, ys = texel_centers(window, detail)
    x_scale, y_scale = detail.scale
    columns = np.floor(xs / (x_scale * units_per_pixel)).astype(np.int64)
    rows = np.floor(ys / (y_scale * units_per_pixel)).astype(np.int64)
    source = window_around(columns, rows)
    if not marks.windows_over(source):
        return pixels
    paint = to_argb(marks.read(source)[rows - source.top][:, columns - source.left])
    return lay_over(pixels, paint)


class TileMapArt(Art):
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
