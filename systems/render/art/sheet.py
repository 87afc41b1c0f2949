"""A window of a destructible with its cracks, from which the art of each piece is cut."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....ecs import Box
from ...destruction import may_be_cracked, may_overlap
from ...fracture import WORLD, Family
from ...geometry import Ints, Window
from .painting import Painting, Seams, Skin, paint
from .textures import Argb, shaded
from .tiles import TILE, tiles_over

_LARGEST_WOUND = 400**2
_LARGE = 32
"""Chunks. Where each piece is painted by itself, one with fewer needs no sheet of a whole wound."""
_BLOCKS_KEPT = 128
"""Each takes about 100 kB."""


class Sheet(NamedTuple):
    window: Window
    pixels: Argb
    holders: Ints
    """For each texel, the index of the actor that has it, or -1."""

    def cut(self, window: Window, actor: int) -> Argb:
        at = window.slices_in(self.window)
        own: Argb = self.pixels[at] * (self.holders[at] == actor)
        return own


def is_painted_apart(skin: Skin, family: Family) -> bool:
    """Whether each piece is painted as if there were no other."""
    return skin.stones is not None or bool(skin.bands) or may_overlap(family)


class Sheets:
    """What is left at a wound and all that came off there are cut from one sheet."""

    def __init__(self) -> None:
        self._wounds: dict[Family, list[Box]] = {}
        self._sheets: dict[tuple[Skin, Family, int | None], list[tuple[Window, Sheet]]] = {}
        self._blocks: dict[tuple[Skin, Window], Painting] = {}
        """Of large things that have not been cut into, which a blow does not change."""

    def add_wound(self, family: Family, box: Box) -> None:
        self._sheets.clear()
        if len(self._wounds) < 1000:  # for a game that has stopped drawing
            self._wounds[family] = [*self._wounds.get(family, ())[-7:], box]

    def end_frame(self) -> None:
        self._wounds.clear()
        self._sheets.clear()

    def holding(self, skin: Skin, family: Family, window: Window, actor: int) -> Sheet:
        """One that has at least this window of this actor."""
        is_apart = is_painted_apart(skin, family)
        only = actor if is_apart else None
        if is_apart and family.actor(actor).size < _LARGE:
            return self._make(skin, family, window, only)
        for wound, sheet in (sheets := self._sheets.setdefault((skin, family, only), [])):
            if window.within(wound) == window:
                return sheet
        for box in self._wounds.get(family, ()):
            wound = skin.detail.window(box).grown(skin.fringe + skin.band_width + 2)
            wound = wound.within(skin.extent_of(family))
            if window.within(wound) == window and math.prod(wound.shape) <= _LARGEST_WOUND:
                sheets.append((wound, self._make(skin, family, wound, only)))
                return sheets[-1][1]
        return self._make(skin, family, window, only)

    def _make(self, skin: Skin, family: Family, window: Window, only: int | None) -> Sheet:
        is_uncut = family.structure is family.asset.structure and only is None
        if is_uncut and max(skin.extent.shape) > TILE:
            painting = self._from_blocks(skin, family, window, may_be_cracked(family))
            return _finished(skin, family, painting)
        return _finished(skin, family, paint(skin, family, window, only))

    def _from_blocks(self, skin: Skin, family: Family, window: Window, is_framed: bool) -> Painting:
        """`is_framed` adds a texel all round, since a crack lies between two."""
        window = window.grown(is_framed)
        pixels, places = np.zeros(window.shape, np.uint32), np.zeros(window.shape, np.int64)
        chunks, count = [np.array([-1])], 1
        for tile in tiles_over(window.within(skin.extent), skin.extent):
            block = self._block(skin, family, tile.within(skin.extent))
            shared = tile.within(window).within(skin.extent)
            to, at = shared.slices_in(window), shared.slices_in(block.window)
            pixels[to] = block.pixels[at]
            np.add(block.places[at], count, out=places[to], dtype=np.int64)
            chunks.append(block.chunks)
            count += len(block.chunks)
        return Painting(window, pixels, places, np.concatenate(chunks))

    def _block(self, skin: Skin, family: Family, window: Window) -> Painting:
        if (block := self._blocks.pop((skin, window), None)) is None:
            block = paint(skin, family, window)
            count = len(block.chunks)
            places = np.arange(count, dtype=np.min_scalar_type(count)).take(block.places)
            block = block._replace(places=places)
            if len(self._blocks) >= _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
        self._blocks[skin, window] = block
        return block


def _finished(skin: Skin, family: Family, painting: Painting) -> Sheet:
    if may_be_cracked(family):
        _draw_cracks(painting, family, skin.cracks_between)
    holders = np.where(painting.chunks < 0, -1, family.holders(painting.chunks))
    return Sheet(painting.window, painting.pixels, holders.take(painting.places))


def _draw_cracks(painting: Painting, family: Family, between: bool) -> None:
    """Darker along each damaged bond within a piece, the more so the less health it has left."""
    seams, chunks = Seams.of(painting.places), painting.chunks
    is_here = np.zeros(len(chunks), bool)
    is_here[seams.one] = True
    if not len(here := chunks[is_here & (chunks >= 0)]):
        return
    # A bond is indexed by its middle, so the search must reach as far as the chunks here do.
    bounds, bonds, labels = family.chunks.bounds[here], family.bonds, family.actor_indices
    box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
    near = family.structure.bonds_in(box)
    near = near[family.bond_healths[near] < 0.99]  # a scratch does not show
    a, b = bonds.a[near], bonds.b[near]
    is_within = (b != WORLD) & (labels[a] >= 0)
    is_within &= labels[b] >= 0 if between else labels[a] == labels[b]
    if not is_within.any():
        return
    count, supports = len(family.chunks), np.where(chunks < 0, -1, family.supports(chunks))
    keys = _pair_keys(a[is_within], b[is_within], count)
    order = np.argsort(keys)
    keys, darkness = keys[order], 0.25 + 0.4 * family.bond_healths[near[is_within][order]]
    is_end = np.zeros(count + 1, bool)
    is_end[a[is_within]] = is_end[b[is_within]] = True
    is_end = is_end.take(supports)
    rows = (is_end.take(seams.one) & is_end.take(seams.other)).nonzero()[0]
    wanted = _pair_keys(supports.take(seams.one[rows]), supports.take(seams.other[rows]), count)
    at = keys.searchsorted(wanted)
    is_cracked = keys.take(at, mode="clip") == wanted
    texels, pixels = seams.first[rows[is_cracked]], painting.pixels
    pixels.put(texels, shaded(pixels.take(texels), darkness[at[is_cracked]]))


def _pair_keys(a: NDArray[np.integer], b: NDArray[np.integer], count: int) -> Ints:
    keys: Ints = np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b)
    return keys
