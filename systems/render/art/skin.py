"""How the instances of a destructible look, and which chunk each of their texels belongs to."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...fracture import Family
from ...fracture.structure import Structure
from ...geometry import Ints, Window
from ...materials import Band
from ..view import Detail
from .textures import LEAST_VISIBLE, Mask, Texture

_WIDEST_SPREAD = 64
"""What an image has further than twice this many texels from its chunks is not drawn."""
_THIN_FRINGE = 6
"""A fringe of up to this many pixels is mostly the allowance for tracing, and holds little."""


@dataclass(eq=False)
class Skin:
    """All that is needed to paint the instances of one asset.

    The fields that have a value for each material are indexed by `chunks.material`.
    """

    textures: list[Texture]
    """The texture of each material. With an image, all the asset's materials have the same one."""
    is_mortared: Mask
    """Whether each material's chunks show while it is whole, as the stones in a wall do."""
    is_procedural: Mask
    """Whether each material has no image, and so gets an outline."""
    detail: Detail
    extent: Window
    """The texels that the unharmed thing covers."""
    fringe: int
    """How many texels its image reaches beyond its chunks."""
    has_cracks_between_pieces: bool
    """Whether cracks show between its pieces too, which may stay in place as a pane's shards do."""
    stones: Ints | None = None
    """The `Breakable.stones` of a fused thing, whose pieces' chunks may overlap."""
    bands: dict[int, tuple[Band | None, Band | None]] = field(default_factory=dict)
    """The rim and the top of each material that has either."""
    texels_per_pixel: float = 1.0
    lineage: object = None
    """A value that is equal for skins that differ only in the materials that were filled in."""
    shared_art: dict[object, Any] = field(default_factory=dict)
    """The art of lone chunks and of the unharmed whole, which is the same in every instance."""

    def band_width(self, band: Band | None) -> int:
        """Returns the width of a band in texels, which is 0 for no band."""
        return 0 if band is None else max(round(band.width * self.texels_per_pixel), 1)

    @functools.cached_property
    def widest_band(self) -> int:
        """The width of its widest band, in texels."""
        widths = (self.band_width(band) for pair in self.bands.values() for band in pair)
        return max(widths, default=0)

    def extent_of(self, family: Family) -> Window:
        """Returns the texels that an instance covers, with all that has been filled in."""
        return self.extent.joined(self.detail.window(family.structure.box))

    def rasterize(self, structure: Structure, chunks: Ints, window: Window) -> Ints:
        """Returns, for each texel of a window, the index in `chunks` of its chunk, or -1."""
        if not len(chunks):
            return np.full(window.shape, -1)
        return self.detail.rasterize(structure.polygons.select(chunks), window)


def map_chunks(
    skin: Skin, family: Family, window: Window, actor: int | None, is_draft: bool = False
) -> tuple[Ints, Ints]:
    """Returns the smallest chunks near a window, and each texel's index among them, or -1.

    Given an actor's index, it keeps to that actor's chunks. A visible texel of an image that lies
    just outside the chunks goes with the nearest one. A draft leaves out a thin fringe of those.
    """
    structure = family.structure
    asset = family.asset
    fringe = min(skin.fringe, _WIDEST_SPREAD)
    if is_draft and fringe <= _THIN_FRINGE * max(skin.texels_per_pixel, 1):
        fringe = 0
    reach = window.grown(2 * fringe).within(skin.extent)
    wide = window if reach.is_empty else window.joined(reach)

    near = structure.chunks_in(skin.detail.box(wide))
    if not asset.chunks.support.all():
        near = near[[not structure.children(chunk) for chunk in near.tolist()]]
    chunks = near
    if structure is not asset.structure:  # it has been cut into, so some chunks are gone
        chunks = chunks[family.holders(chunks) >= 0]
    if actor is not None:
        chunks = chunks[family.holders(chunks) == actor]
    labels = skin.rasterize(structure, chunks, wide)

    if not fringe:
        return chunks, np.ascontiguousarray(labels)

    part = window.slices_in(wide)
    is_stray = (labels[part] < 0) & (skin.textures[0].cut(window, skin.detail) >= LEAST_VISIBLE)
    if is_stray.any():
        if chunks is near:
            original = labels
        else:
            original = skin.rasterize(structure, near[near < len(asset.chunks)], wide)
        crosses_outline = original.min() < 0 <= original.max()
        is_stray &= original[part] < 0
        if crosses_outline and is_stray.any():
            spread = _spread(_without_fills(family, chunks, labels), original >= 0, fringe)
            return chunks, np.where(is_stray, spread[part], labels[part])
    return chunks, np.ascontiguousarray(labels[part])


def _without_fills(family: Family, chunks: Ints, labels: Ints) -> Ints:
    """Returns the labels with -1 for what has been filled in, whose texture has no fringe."""
    is_filled = family.chunks.material[chunks] >= len(family.asset.materials)
    return np.where(is_filled.take(labels), -1, labels) if is_filled.any() else labels


def _spread(labels: Ints, is_inside: Mask, reach: int) -> Ints:
    """Gives each texel outside an outline the label of the nearest inside, in its row or column."""
    for _ in range(2):  # the second time is for the corners
        row_labels, row_gaps = _nearest_in_row(labels, is_inside)
        transposed_labels, transposed_gaps = _nearest_in_row(labels.T, is_inside.T)
        column_gaps = transposed_gaps.T
        nearest = np.where(row_gaps <= column_gaps, row_labels, transposed_labels.T)
        is_inside = np.minimum(row_gaps, column_gaps) <= reach
        labels = np.where(is_inside, nearest, -1)
        if is_inside.all():
            break
    return labels


def _nearest_in_row(labels: Ints, is_inside: Mask) -> tuple[Ints, Ints]:
    """Returns, for each texel, the label of the nearest inside one of its row, and the distance."""
    columns = np.arange(labels.shape[1], dtype=np.int32)
    far = np.int32(1 << 28)
    left = np.maximum.accumulate(np.where(is_inside, columns, -far), axis=1)
    right = np.minimum.accumulate(np.where(is_inside, columns, far)[:, ::-1], axis=1)[:, ::-1]
    nearest = np.where(columns - left <= right - columns, left, right)
    return np.take_along_axis(labels, nearest.clip(0, columns[-1]), 1), np.abs(nearest - columns)
