"""Sheets: painted windows of a destructible with their cracks, from which pieces' art is cut.

Painting costs the most, so it is shared in two ways. All the pieces from one wound are cut from
one sheet, which lasts for a frame. And a large thing that has not been cut into is painted in
blocks, which are kept, since a blow changes only its cracks.
"""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....ecs import Box
from ...destruction import may_be_cracked, may_overlap, tints_of
from ...fracture import WORLD, Family
from ...geometry import Ints, Window
from .painting import Painting, Seams, paint
from .skin import Skin
from .textures import ALPHA_BITS, Argb, shaded

TILE = 128
"""The side of a tile, in texels."""
OVERHEAD_TEXELS = 8000
"""The fixed cost of painting a window of a destructible, counted in texels."""
_SMALL_WOUND = 200**2
"""A wound of up to this many texels is painted at once, if its blocks are at hand."""
_LARGEST_WOUND = 400**2
"""A wound of more texels than this gets no sheet of its own."""
_LARGEST_DRAFT = 800**2
"""The same for the sheet of a draft, which is far quicker to make."""
_FEW_CHUNKS = 32
"""Where each piece is painted by itself, one with fewer chunks needs no sheet of a whole wound."""
_WOUNDS_KEPT = 8
"""The most wounds that are remembered for one family."""
_MOST_WOUNDED_FAMILIES = 1000
"""This bounds the memory of a game that has stopped drawing."""
_BLOCKS_KEPT = 128
"""Each block takes about 100 kB."""
_SCRATCHED = 0.99
"""A bond with at least this much health shows no crack."""


def tiles_over(window: Window, origin: Window, size: int = TILE) -> Iterator[Window]:
    """Yields the tiles that `window` touches, on a grid that starts at the corner of `origin`."""
    if window.is_empty:
        return
    left = origin.left + (window.left - origin.left) // size * size
    top = origin.top + (window.top - origin.top) // size * size
    for y in range(top, window.bottom, size):
        for x in range(left, window.right, size):
            yield Window(x, y, x + size, y + size)


def made_tiles_over(made: Collection[Window], window: Window, origin: Window) -> list[Window]:
    """Returns those of `made` that `window` touches. It searches whichever has fewer tiles."""
    if math.prod(window.shape) > len(made) * TILE**2:
        return [tile for tile in made if not tile.within(window).is_empty]
    return [tile for tile in tiles_over(window, origin) if tile in made]


class Sheet(NamedTuple):
    """A finished window of a destructible, in which each texel knows its piece."""

    window: Window
    pixels: Argb
    holders: NDArray[np.int32]
    """For each texel, the index of the actor that has it, or -1."""

    def cut(self, window: Window, actor: int) -> Argb:
        """Returns the texels of a window, with all but one actor's made transparent."""
        part = window.slices_in(self.window)
        pixels: Argb = self.pixels[part] * (self.holders[part] == actor)
        return pixels


class _SheetKey(NamedTuple):
    """Says what a sheet shows, apart from its window."""

    skin: Skin
    family: Family
    actor: int | None
    """The one actor that it shows, if that is painted apart."""
    is_draft: bool
    has_cracks: bool


def is_painted_apart(skin: Skin, family: Family) -> bool:
    """Returns whether each piece is painted as if there were no other."""
    return skin.stones is not None or bool(skin.bands) or may_overlap(family)


def _is_painted_in_blocks(key: _SheetKey) -> bool:
    is_uncut = key.family.structure is key.family.asset.structure
    return is_uncut and key.actor is None and max(key.skin.extent.shape) > TILE


class Sheets:
    """Makes sheets, and keeps those that more than one piece may be cut from."""

    def __init__(self) -> None:
        self._wounds: dict[Family, list[Box]] = {}
        """Where each family has been damaged since the last frame."""
        self._wound_sheets: dict[_SheetKey, dict[Window, Sheet]] = {}
        """The sheets that have been made for those wounds."""
        self._blocks: dict[tuple[Skin, Window], Painting] = {}
        """The painted blocks of large things, with the least recently used first."""

    def add_wound(self, family: Family, box: Box) -> None:
        """Notes that a family has been damaged in a box, so that pieces may soon be cut there."""
        self._wound_sheets.clear()
        if len(self._wounds) < _MOST_WOUNDED_FAMILIES:
            self._wounds[family] = [*self._wounds.get(family, ()), box][-_WOUNDS_KEPT:]

    def expect_pieces(self, family: Family, box: Box) -> None:
        """Notes that many pieces are to be cut from a box, unless a wound says so already."""
        self._wounds.setdefault(family, [box])

    def end_frame(self, keeps_wounds: bool) -> None:
        """Forgets the sheets, and also the wounds, unless many of their pieces still wait."""
        self._wound_sheets.clear()
        if not keeps_wounds:
            self._wounds.clear()

    def covering(
        self, skin: Skin, family: Family, window: Window, actor: int, is_draft: bool = False
    ) -> Sheet:
        """Returns a sheet that has at least this window of this actor. A draft has no details."""
        key, wound = self._plan(skin, family, window, actor, is_draft)
        if wound is None:
            return self._new_sheet(key, window)
        sheets = self._wound_sheets.setdefault(key, {})
        if wound not in sheets:
            sheets[wound] = self._new_sheet(key, wound)
        return sheets[wound]

    def texels_to_paint(self, skin: Skin, family: Family, window: Window, actor: int) -> int:
        """Returns what `covering` would cost, counted in texels. That is 0 for a sheet at hand.

        It is also 0 for a small wound that needs only to be put together from its blocks.
        """
        key, wound = self._plan(skin, family, window, actor, is_draft=False)
        if wound in self._wound_sheets.get(key, ()):
            return 0
        texels = math.prod((wound or window).shape)
        if wound and texels <= _SMALL_WOUND and not key.has_cracks and self._has_blocks(key, wound):
            return 0
        return texels + OVERHEAD_TEXELS

    def _plan(
        self, skin: Skin, family: Family, window: Window, actor: int, is_draft: bool
    ) -> tuple[_SheetKey, Window | None]:
        """Returns the kind of sheet that a window needs, and the wound that it shares, if any."""
        is_apart = is_painted_apart(skin, family)
        has_cracks = not is_draft and may_be_cracked(family)
        key = _SheetKey(skin, family, actor if is_apart else None, is_draft, has_cracks)
        if family not in self._wounds:
            return key, None
        size = family.actor(actor).size
        if is_apart and size < _FEW_CHUNKS:
            return key, None
        # Cracks cost more than joining blocks does. Neither a draft nor a lone chunk shows any.
        if is_draft or (size == 1 and not skin.has_cracks_between_pieces):
            uncracked = key._replace(is_draft=False, has_cracks=False)
            wound = self._wound_around(uncracked, window)
            is_at_hand = wound in self._wound_sheets.get(uncracked, ())
            if wound and (is_at_hand or self._has_blocks(key, wound)):
                return uncracked, wound
        return key, self._wound_around(key, window)

    def _wound_around(self, key: _SheetKey, window: Window) -> Window | None:
        """Returns the window of a wound that holds a window and is worth a sheet, if any."""
        skin, family, _, is_draft, _ = key
        for wound in self._wound_sheets.get(key, ()):
            if wound.holds(window):
                return wound
        largest = _LARGEST_DRAFT if is_draft else _LARGEST_WOUND
        for box in self._wounds[family]:
            wound = skin.detail.window(box).grown(skin.fringe + skin.widest_band + 2)
            if wound.holds(window):
                wound = wound.within(skin.extent_of(family))
                if wound.holds(window) and math.prod(wound.shape) <= largest:
                    return wound
        return None

    def _new_sheet(self, key: _SheetKey, window: Window) -> Sheet:
        skin, family, actor, is_draft, has_cracks = key
        if self._has_blocks(key, window) if is_draft else _is_painted_in_blocks(key):
            if has_cracks:  # a crack lies between two texels, so it needs one more all round
                window = window.grown(1)
            painting = self._join_blocks(skin, family, window)
        else:
            painting = paint(skin, family, window, actor, is_draft)
        tints = tints_of(family, painting.chunks)
        if tints is not None:
            _lay_tints(painting, tints)
        if has_cracks:
            _draw_cracks(painting, family, skin.has_cracks_between_pieces)
        holders = np.where(painting.chunks < 0, -1, family.holders(painting.chunks))
        holder_of_texel = holders.astype(np.int32).take(painting.labels)
        return Sheet(painting.window, painting.pixels, holder_of_texel)

    def _has_blocks(self, key: _SheetKey, window: Window) -> bool:
        """Returns whether a window can be put together from blocks that are painted already."""
        extent = key.skin.extent
        blocks = (tile.within(extent) for tile in tiles_over(window.within(extent), extent))
        are_painted = ((key.skin, block) in self._blocks for block in blocks)
        return _is_painted_in_blocks(key) and all(are_painted)

    def _join_blocks(self, skin: Skin, family: Family, window: Window) -> Painting:
        """Returns the painting of a window, put together from the blocks that it touches."""
        pixels = np.zeros(window.shape, np.uint32)
        labels = np.zeros(window.shape, np.int64)
        chunks = [np.array([-1])]  # so label 0 is for the texels that no block covers
        next_label = 1
        for tile in tiles_over(window.within(skin.extent), skin.extent):
            block = self._block(skin, family, tile.within(skin.extent))
            overlap = tile.within(window).within(skin.extent)
            target = overlap.slices_in(window)
            source = overlap.slices_in(block.window)
            pixels[target] = block.pixels[source]
            np.add(block.labels[source], next_label, out=labels[target], dtype=np.int64)
            chunks.append(block.chunks)
            next_label += len(block.chunks)
        return Painting(window, pixels, labels, np.concatenate(chunks))

    def _block(self, skin: Skin, family: Family, window: Window) -> Painting:
        """Returns the painting of one block, from the cache if it is there."""
        block = self._blocks.pop((skin, window), None)
        if block is None:
            block = paint(skin, family, window)
            # The labels are stored in the smallest unsigned type. A label of -1 becomes the last.
            count = len(block.chunks)
            labels = np.arange(count, dtype=np.min_scalar_type(count)).take(block.labels)
            block = block._replace(labels=labels)
            if len(self._blocks) >= _BLOCKS_KEPT:
                del self._blocks[next(iter(self._blocks))]
        self._blocks[skin, window] = block
        return block


def _lay_tints(painting: Painting, tints: Argb) -> None:
    """Blends each label's tint over its texels. Their alpha stays."""
    texels = np.flatnonzero((tints != 0).take(painting.labels))
    over = tints.take(painting.labels.take(texels))
    under = painting.pixels.take(texels)
    cover = over >> 24
    blended = under & ALPHA_BITS
    for shift in (0, 8, 16):
        channel = (over >> shift & 255) * cover + (under >> shift & 255) * (255 - cover)
        blended |= (channel + 127) // 255 << shift
    painting.pixels.put(texels, blended)


def _draw_cracks(painting: Painting, family: Family, between_pieces: bool) -> None:
    """Darkens the seam along each damaged bond, the more so the less health it has left."""
    seams = Seams.of(painting.labels)
    chunks = painting.chunks
    is_at_seam = np.zeros(len(chunks), bool)
    is_at_seam[seams.first_label] = True
    bonds = _cracked_bonds(family, chunks[is_at_seam & (chunks >= 0)], between_pieces)
    if not len(bonds):
        return

    # A bond is known by a key made from its two chunks. The keys are sorted, to be searched.
    a = family.bonds.a[bonds]
    b = family.bonds.b[bonds]
    chunk_count = len(family.chunks)
    bond_keys = _pair_keys(a, b, chunk_count)
    order = np.argsort(bond_keys)
    bond_keys = bond_keys[order]
    shades = 0.25 + 0.4 * family.bond_healths[bonds[order]]

    # Only a seam with an end of some cracked bond on both sides is worth looking up.
    supports = np.where(chunks < 0, -1, family.supports(chunks))
    is_bond_end = np.zeros(chunk_count + 1, bool)  # the extra place is for chunk -1
    is_bond_end[a] = is_bond_end[b] = True
    is_label_an_end = is_bond_end.take(supports)
    may_crack = is_label_an_end.take(seams.first_label) & is_label_an_end.take(seams.second_label)
    candidates = may_crack.nonzero()[0]

    first_chunks = supports.take(seams.first_label[candidates])
    second_chunks = supports.take(seams.second_label[candidates])
    seam_keys = _pair_keys(first_chunks, second_chunks, chunk_count)
    found = bond_keys.searchsorted(seam_keys)
    is_cracked = bond_keys.take(found, mode="clip") == seam_keys
    texels = seams.first[candidates[is_cracked]]
    painting.pixels.put(texels, shaded(painting.pixels.take(texels), shades[found[is_cracked]]))


def _cracked_bonds(family: Family, chunks: Ints, between_pieces: bool) -> Ints:
    """Returns the bonds near some chunks that show a crack: by default, those within one piece."""
    if not len(chunks):
        return chunks
    # A bond is indexed by its middle, so the search must reach as far as the chunks do.
    bounds = family.chunks.bounds[chunks]
    box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
    bonds = family.structure.bonds_in(box)
    bonds = bonds[family.bond_healths[bonds] < _SCRATCHED]
    a = family.bonds.a[bonds]
    b = family.bonds.b[bonds]
    actors = family.actor_indices
    shows = (b != WORLD) & (actors[a] >= 0)
    if between_pieces:
        shows &= actors[b] >= 0
    else:
        shows &= actors[a] == actors[b]
    cracked: Ints = bonds[shows]
    return cracked


def _pair_keys(a: NDArray[np.integer], b: NDArray[np.integer], count: int) -> Ints:
    """Returns one number for each pair of chunks, which is the same whichever comes first."""
    keys: Ints = np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b)
    return keys
