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
_THIN_FRINGE = 5
"""The outline is first sought within this many texels, which is far quicker."""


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
    pulled_to: complex | None = None
    """On a planet, gravity points to this texel, and a top lies on the side away from it."""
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


def map_chunks(skin: Skin, family: Family, window: Window, actor: int | None) -> tuple[Ints, Ints]:
    """Returns the smallest chunks near a window, and each texel's index among them, or -1.

    Given an actor's index, it keeps to that actor's chunks. A visible texel of an image that lies
    outside the outline, a stray, goes with the nearest chunk.
    """
    fringe = min(skin.fringe, _WIDEST_SPREAD)
    thin_fringe = min(fringe, _THIN_FRINGE)
    wide, near, chunks, labels = _label(skin, family, window, actor, thin_fringe)
    part = window.slices_in(wide)
    found = np.ascontiguousarray(labels[part])
    if not fringe or found.min(initial=0) >= 0:
        return chunks, found
    is_stray = (found < 0) & (skin.textures[0].cut(window, skin.detail) >= LEAST_VISIBLE)
    if not is_stray.any():
        return chunks, found
    is_inside = _inside_outline(skin, family, wide, near, chunks, labels)
    is_stray &= ~is_inside[part]

    # Most strays are what tracing cut off, and have the outline a texel or two away.
    rows, columns = is_stray.nonzero()
    places = rows + part[0].start, columns + part[1].start
    nearest = _nearest_inside(is_inside, *places, thin_fringe)
    if nearest is not None:
        found[rows, columns] = _without_fills(family, chunks, labels.take(nearest))
        return chunks, found

    wide, near, chunks, labels = _label(skin, family, window, actor, 2 * fringe)
    part = window.slices_in(wide)
    is_inside = _inside_outline(skin, family, wide, near, chunks, labels)
    if not is_inside.any():
        return chunks, np.ascontiguousarray(labels[part])
    spread = _spread(_without_fills(family, chunks, labels), is_inside, fringe)
    return chunks, np.where(is_stray, spread[part], labels[part])


def _label(
    skin: Skin, family: Family, window: Window, actor: int | None, margin: int
) -> tuple[Window, Ints, Ints, Ints]:
    """Returns a window with a margin, all chunks near it, the ones to show, and their labels."""
    structure = family.structure
    asset = family.asset
    reach = window.grown(margin).within(skin.extent)
    wide = window if reach.is_empty else window.joined(reach)
    near = structure.chunks_in(skin.detail.box(wide))
    if not asset.chunks.support.all():
        near = near[[not structure.children(chunk) for chunk in near.tolist()]]
    chunks = near
    if structure is not asset.structure:  # it has been cut into, so some chunks are gone
        chunks = chunks[family.holders(chunks) >= 0]
    if actor is not None:
        chunks = chunks[family.holders(chunks) == actor]
    return wide, near, chunks, skin.rasterize(structure, chunks, wide)


def _inside_outline(
    skin: Skin, family: Family, wide: Window, near: Ints, chunks: Ints, labels: Ints
) -> Mask:
    """Returns the texels that the unharmed thing's outline holds, from what `_label` gave."""
    if chunks is not near:
        labels = skin.rasterize(family.structure, near[near < len(family.asset.chunks)], wide)
    return labels >= 0


def _nearest_inside(is_inside: Mask, rows: Ints, columns: Ints, reach: int) -> Ints | None:
    """Returns, for some texels, the flat index of the nearest inside one in their row or column.

    It returns None unless each has one within reach. Ties fall as they do in `_spread`.
    """
    height, width = is_inside.shape
    distances = np.arange(1, reach + 1)[:, None]
    tried_rows = (rows[:, None] + (distances * (0, 0, -1, 1)).ravel()).clip(0, height - 1)
    tried_columns = (columns[:, None] + (distances * (-1, 1, 0, 0)).ravel()).clip(0, width - 1)
    tried = tried_rows * width + tried_columns
    nearest: Ints = tried[np.arange(len(rows)), is_inside.take(tried).argmax(axis=1)]
    return nearest if is_inside.take(nearest).all() else None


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
