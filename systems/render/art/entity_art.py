"""An entity's art: the texels, in its own frame, that any window of it shows."""

import math
from typing import Protocol

import numpy as np

from ....ecs import Box
from ....psr import Vec2
from ...fracture import Actor, Family
from ...geometry import Polygons, Window
from ..frame import Detail
from .sheet import Sheet, Skin, paint_sheet
from .textures import RIM, Argb, Texture, border, shaded

_LARGEST_SHEET = 400**2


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


class Wounds:
    """Where families have been damaged since the last frame.

    What is left there and all that came off are cut from one sheet, which is painted once.
    """

    def __init__(self) -> None:
        self._boxes: dict[Family, list[Box]] = {}
        self._sheets: dict[tuple[Skin, Family], list[tuple[Window, Sheet]]] = {}

    def add(self, family: Family, box: Box) -> None:
        self._sheets.clear()
        if len(self._boxes) < 1000:  # for a game that has stopped drawing
            self._boxes[family] = [*self._boxes.get(family, ())[-7:], box]

    def clear(self) -> None:
        self._boxes.clear()
        self._sheets.clear()

    def sheet(self, skin: Skin, family: Family, window: Window) -> Sheet:
        """One that holds the window."""
        for wound, sheet in (sheets := self._sheets.setdefault((skin, family), [])):
            if window.within(wound) == window:
                return sheet
        for box in self._boxes.get(family, ()):
            wound = skin.detail.window(box).grown(skin.fringe + 2).within(skin.extent)
            if window.within(wound) == window and math.prod(wound.shape) <= _LARGEST_SHEET:
                sheets.append((wound, paint_sheet(skin, family, wound)))
                return sheets[-1][1]
        return paint_sheet(skin, family, window)


class PieceArt:
    def __init__(self, skin: Skin, actor: Actor, origin: Vec2, wounds: Wounds) -> None:
        self.origin = skin.detail.texel(origin)
        self.window = skin.extent
        if not actor.anchored or actor.size < 512:
            bounds = actor.family.chunks.bounds
            if actor.size == 1:
                box = bounds[actor.chunks[0]].tolist()
            else:
                bounds = bounds.take(actor.chunk_array, axis=0)
                box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
            self.window = skin.detail.window(box).grown(skin.fringe).within(skin.extent)
        self.skin, self.procedural, self._wounds = skin, skin.procedural, wounds
        self._family, self._actor = actor.family, actor.index

    def cut(self, window: Window) -> Argb:
        return self._wounds.sheet(self.skin, self._family, window).cut(window, self._actor)


class SharedPieceArt:
    """That of a piece which many instances have. It outlives the one that it was cut from."""

    def __init__(self, art: PieceArt) -> None:
        self.origin, self.window, self.procedural = art.origin, art.window, art.skin.procedural
        self._pixels = art.cut(art.window)

    def cut(self, window: Window) -> Argb:
        return self._pixels[window.slices_in(self.window)].copy()
