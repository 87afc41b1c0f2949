"""An entity's art: the texels, in its own frame, that any window of it shows."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ....psr import Vec2
from ...destruction import Piece
from ...fracture import WORLD, Family
from ...geometry import Ints, Polygons, Window
from ..frame import Detail
from .chunk_map import ChunkMap
from .textures import Argb, Texture, shaded

_RIM, _MORTAR, _FRESH_EDGE = 0.68, 0.74, 0.76

_TONES = (0.93 + np.arange(1024) * 2654435761 % 97 * (0.14 / 97)).astype(np.float32)
"""Of a wall's stones."""


class Art(Protocol):
    window: Window
    """All of it."""
    origin: Vec2
    """Where the entity's own origin is, in texels."""

    def cut(self, window: Window, loose: bool) -> Argb:
        """`loose` once a piece has moved away from its neighbours, and shows its broken edges."""


def _border(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The texels of a padded mask that have a neighbour outside it, without the padding."""
    return inside[1:-1, 1:-1] & ~(
        inside[:-2, 1:-1] & inside[2:, 1:-1] & inside[1:-1, :-2] & inside[1:-1, 2:]
    )


class WholeArt:
    """A thing that cannot break: an image as it is, or an outline filled with a texture."""

    def __init__(
        self, texture: Texture, outline: Polygons | None, detail: Detail, rim: bool
    ) -> None:
        detail = detail.aligned_with(texture.box)
        self.origin = detail.phase
        self.window = detail.window(
            texture.box or (outline.bounds()[0].tolist() if outline else (0, 0, 0, 0))
        )
        self._texture = texture
        self._outline = outline
        self._detail = detail
        self._rim = rim

    def cut(self, window: Window, loose: bool) -> Argb:
        pixels = self._texture.cut(window, self._detail)
        if self._outline is not None:
            inside = self._detail.rasterize(self._outline, window.grown(1)) >= 0
            pixels *= inside[1:-1, 1:-1]
            if self._rim:
                edge = _border(inside)
                pixels[edge] = shaded(pixels[edge], np.array(_RIM))
        return pixels


@dataclass(eq=False)
class PieceTextures:
    """What all the pieces of a destructible are cut from."""

    textures: list[Texture]
    """By `chunks.material`. An image is one for all."""
    mortared: NDArray[np.bool_]
    """By `chunks.material`: whether its chunks show while it is whole, as stones in a wall do."""
    procedural: bool
    chunk_map: ChunkMap
    detail: Detail
    extent: Window
    fringe: int
    """How many texels its image reaches beyond its chunks."""


class PieceArt:
    def __init__(self, skin: PieceTextures, family: Family, piece: Piece) -> None:
        actor = family.actor(piece.actor)
        self.origin = skin.detail.texel(piece.origin)
        self.window = skin.extent
        if not actor.anchored or actor.size < 512:
            bounds = family.chunks.bounds[actor.chunk_array]
            box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
            self.window = skin.detail.window(box).grown(skin.fringe).within(skin.extent)
        self.skin = skin
        self._family = family
        self._piece = piece

    def cut(self, window: Window, loose: bool) -> Argb:
        skin, family = self.skin, self._family
        padded = skin.chunk_map.cut(window.grown(1), family)
        own = (family.holders(padded) == self._piece.actor) & (padded >= 0)
        inside, chunks = own[1:-1, 1:-1], padded[1:-1, 1:-1]
        pixels = skin.textures[0].cut(window, skin.detail)
        for index, texture in enumerate(skin.textures[1:], 1):
            pixels = np.where(
                family.chunks.material[chunks] == index, texture.cut(window, skin.detail), pixels
            )
        pixels *= inside
        shades = self._cracks(window, padded, own)
        if skin.procedural:
            shades = self._relief(padded, own, loose) * (1 if shades is None else shades)
        return pixels if shades is None else shaded(pixels, shades)

    def _relief(
        self, padded: NDArray[np.int32], own: NDArray[np.bool_], loose: bool
    ) -> NDArray[np.float32]:
        shades = np.ones(own[1:-1, 1:-1].shape, np.float32)
        if self.skin.mortared.any():
            stones = self._family.forebears(padded)
            here = stones[1:-1, 1:-1]
            shades = _TONES.take(here & len(_TONES) - 1)
            shades[(here != stones[:-2, 1:-1]) | (here != stones[1:-1, :-2])] *= 1.08
            shades[(here != stones[2:, 1:-1]) | (here != stones[1:-1, 2:])] = _MORTAR
            if not self.skin.mortared.all():
                shades[~self.skin.mortared[self._family.chunks.material[here]]] = 1
        if loose:
            shades[_border(own)] = _FRESH_EDGE
        shades[_border(padded >= 0)] = _RIM
        return shades

    def _cracks(
        self, window: Window, padded: NDArray[np.int32], own: NDArray[np.bool_]
    ) -> NDArray[np.float32] | None:
        """Darker along each damaged bond, the more so the less health it has left."""
        family = self._family
        if family.actor(self._piece.actor).size == 1:
            return None
        # A bond is indexed by its middle, so the search must reach as far as the chunks here do.
        bounds = family.chunks.bounds[family.structure.chunks_in(self.skin.detail.box(window))]
        if not len(bounds):
            return None
        near = family.structure.bonds_in((*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0)))
        near = near[(family.bond_healths[near] < 1) & (family.bonds.b[near] != WORLD)]
        if not len(near):
            return None
        count = len(family.chunks)
        keys = _pair_keys(family.bonds.a[near], family.bonds.b[near], count)
        order = np.argsort(keys)
        keys, darkness = keys[order], 0.75 - 0.45 * (1 - family.bond_healths[near[order]])
        supports = family.supports(padded)
        here, shades = supports[1:-1, 1:-1], np.ones(window.shape, np.float32)
        for beside in (np.s_[2:, 1:-1], np.s_[1:-1, 2:]):
            is_seam = (here != supports[beside]) & own[beside] & own[1:-1, 1:-1]
            seam = np.divmod(np.flatnonzero(is_seam), window.shape[1])
            wanted = _pair_keys(here[seam], supports[beside][seam], count)
            at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            shades[seam] = np.minimum(shades[seam], np.where(keys[at] == wanted, darkness[at], 1))
        return shades


def _pair_keys(a: NDArray[np.integer], b: NDArray[np.integer], count: int) -> Ints:
    keys: Ints = np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b)
    return keys
