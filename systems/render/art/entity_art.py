"""An entity's art: the texels, in its own frame, that any window of it shows."""

from typing import Protocol

import numpy as np

from ....psr import Vec2
from ...destruction import Breakable, Piece, may_overlap
from ...geometry import Polygons, Window
from ..frame import Detail
from .decals import with_marks
from .painting import Skin
from .sheet import Sheets
from .textures import RIM, Argb, Texture, border, shaded


class Art(Protocol):
    window: Window
    """All of it."""
    origin: Vec2
    """Where the entity's own origin is, in texels."""
    procedural: bool
    """Whether it is a piece that is to show its broken edges, once it has left its neighbours."""

    def cut(self, window: Window) -> Argb:
        """An array of its own."""


class WholeArt:
    """A thing that cannot break: an image as it is, or an outline filled with a texture."""

    def __init__(
        self, texture: Texture, outline: Polygons | None, detail: Detail, rim: bool
    ) -> None:
        detail, self.procedural = detail.aligned_with(texture.box), False
        self.origin = detail.phase
        self.window = detail.window(
            texture.box or (outline.bounds()[0].tolist() if outline else (0, 0, 0, 0))
        )
        self._texture = texture
        self._outline = outline
        self._detail = detail
        self._rim = rim

    def cut(self, window: Window) -> Argb:
        pixels = self._texture.cut(window, self._detail)
        if self._outline is not None:
            inside = self._detail.rasterize(self._outline, window.grown(1)) >= 0
            pixels *= inside[1:-1, 1:-1]
            if self._rim:
                edge = border(inside)
                pixels[edge] = shaded(pixels[edge], np.array(RIM))
        return pixels


class PieceArt:
    def __init__(self, skin: Skin, breakable: Breakable, piece: Piece, sheets: Sheets) -> None:
        actor = breakable.family.actor(piece.actor)
        self.origin = skin.detail.texel(piece.origin)
        is_as_large = not may_overlap(actor.family)
        self.window = extent = skin.extent if is_as_large else skin.extent_of(actor.family)
        if not actor.anchored or actor.size < 512:
            bounds = actor.family.chunks.bounds
            if actor.size == 1:
                box = bounds[actor.chunks[0]].tolist()
            else:
                bounds = bounds.take(actor.chunk_array, axis=0)
                box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
            self.window = skin.detail.window(box).grown(skin.fringe).within(extent)
        self.skin, self.procedural, self._sheets = skin, bool(skin.drawn.all()), sheets
        self._breakable, self._actor = breakable, actor.index
        self._entity = breakable.entities[actor.index]

    def cut(self, window: Window) -> Argb:
        breakable = self._breakable
        sheet = self._sheets.holding(self.skin, breakable.family, window, self._actor)
        pixels = sheet.cut(window, self._actor)
        marks = breakable.marks.of(self._entity)
        if not marks:
            return pixels
        detail = self.skin.detail
        return with_marks(pixels, window, detail, marks, self.skin.pixel / detail.texels)

    def windows_lost(self) -> list[Window]:
        """Returns a window around each chunk of the asset that this piece does not have."""
        family = self._breakable.family
        chunks = np.flatnonzero(family.asset.chunks.support)
        lost = chunks[family.holders(chunks) != self._actor]
        return [self.skin.detail.window(box) for box in family.chunks.bounds[lost].tolist()]


class SharedPieceArt:
    """That of a piece which many instances have. It outlives the one that it was cut from."""

    def __init__(self, art: PieceArt) -> None:
        self.origin, self.window, self.procedural = art.origin, art.window, art.procedural
        self._pixels = art.cut(art.window)

    def cut(self, window: Window) -> Argb:
        return self._pixels[window.slices_in(self.window)].copy()
