"""The kinds of art that an entity can have: that of an unbreakable thing, and that of a piece."""

from typing import Protocol

import numpy as np
import pygame

from ....ecs import Box
from ....psr import Vec2
from ...destruction import Breakable, Marks, Piece, may_overlap
from ...fracture import Actor
from ...geometry import Polygons, Window
from ..frame import Detail
from .sheet import Sheets
from .skin import Skin
from .textures import (
    ALPHA_BITS,
    OUTLINE_SHADE,
    Argb,
    Texture,
    as_surface,
    border,
    shaded,
    texel_centers,
    to_argb,
    window_around,
)

_MOST_CHUNKS_MEASURED = 512
"""An anchored piece with this many chunks is taken to be as large as its original."""


class Art(Protocol):
    """A picture in an entity's own frame, of which any window can be asked for."""

    window: Window
    """The texels that the whole picture covers."""
    origin: Vec2
    """Where the entity's own origin is, in texels."""
    gets_broken_edges: bool
    """Whether it is a piece that gets a darker outline once it has left its neighbours."""

    def cut(self, window: Window) -> Argb:
        """Returns the texels of a window, in a new array."""


class WholeArt:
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


class PieceArt:
    """The art of one piece of a destructible. Its texels are in the frame of the original."""

    def __init__(self, skin: Skin, breakable: Breakable, piece: Piece, sheets: Sheets) -> None:
        actor = breakable.family.actor(piece.actor)
        self.skin = skin
        self.origin = skin.detail.texel(piece.origin)
        self.gets_broken_edges = bool(skin.is_procedural.all())
        extent = skin.extent_of(actor.family) if may_overlap(actor.family) else skin.extent
        if actor.anchored and actor.size >= _MOST_CHUNKS_MEASURED:
            self.window = extent
        else:
            self.window = skin.detail.window(_box_around(actor)).grown(skin.fringe).within(extent)
        self._sheets = sheets
        self._breakable = breakable
        self._actor = actor.index
        self._entity = breakable.entities[actor.index]

    def cut(self, window: Window) -> Argb:
        """Returns the piece's texels in a window, with its cracks and its marks."""
        breakable = self._breakable
        sheet = self._sheets.covering(self.skin, breakable.family, window, self._actor)
        pixels = sheet.cut(window, self._actor)
        marks = breakable.marks.of(self._entity)
        return _with_marks(pixels, window, self.skin, marks) if marks else pixels

    def windows_of_lost_chunks(self) -> list[Window]:
        """Returns a window around each chunk of the asset that this piece does not have."""
        family = self._breakable.family
        chunks = np.flatnonzero(family.asset.chunks.support)
        lost = chunks[family.holders(chunks) != self._actor]
        return [self.skin.detail.window(box) for box in family.chunks.bounds[lost].tolist()]


class SharedPieceArt:
    """The art of a piece that many instances have. It outlives the one that it was cut from."""

    def __init__(self, art: PieceArt) -> None:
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
    bounds = bounds.take(actor.chunk_array, axis=0)
    return (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())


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
    opaque = pixels | ALPHA_BITS
    as_surface(opaque).blit(as_surface(paint), (0, 0), special_flags=pygame.BLEND_PREMULTIPLIED)
    marked: Argb = (opaque & ~ALPHA_BITS) | (pixels & ALPHA_BITS)
    marked *= pixels > 0  # an empty texel must stay all zeros
    return marked
