"""Paints a window of a destructible, with all its chunks in place and with no cracks.

Each material's texture goes on first, then its bands, and then its mortar and its outline.
"""

import math
from typing import NamedTuple

import numpy as np
import pygame

from ...destruction import stones_of
from ...fracture import Family
from ...geometry import Floats, Ints, Window
from ...materials import Band
from .skin import Skin, map_chunks
from .textures import LEAST_VISIBLE, OUTLINE_SHADE, Argb, Mask, as_surface, shaded

_FULL_LINES = 0.5
"""With fewer texels to a pixel than this, outlines and mortar grow faint."""
_WIDEST_OVERLAP = 4
"""A fill is drawn at most this many pixels into the clear parts of an image."""
_MORTAR_SHADE = 0.74
_LIT_SHADE = 1.08
_STONE_TONES = 0.93 + np.arange(1024) * 2654435761 % 97 * (0.14 / 97)
"""The brightness of a wall's stones, by their numbers. A hash scatters it from 0.93 to 1.07."""
_RAGGEDNESS = np.random.default_rng(0).uniform(0.6, 1.0, 256)
"""The share of its full depth that a top has, column by column."""
_SPECKLE = np.random.default_rng(1).uniform(0.88, 1.0, (64, 64))
"""The brightness of a band's pixels, which repeats."""


class Painting(NamedTuple):
    """A painted window of a destructible, in which each texel knows its chunk."""

    window: Window
    pixels: Argb
    labels: Ints
    """For each texel, the index in `chunks` of its chunk."""
    chunks: Ints
    """The chunks that are there. Among them is -1, for the texels that are in none."""


class Seams(NamedTuple):
    """Each pair of texels, side by side or one above the other, that are of different chunks."""

    first: Ints
    """The flat index of the left or upper texel of each pair."""
    second: Ints
    """The flat index of the right or lower texel."""
    first_label: Ints
    second_label: Ints

    @classmethod
    def of(cls, labels: Ints) -> "Seams":
        """Finds the seams in the labels of a painting."""
        flat = labels.ravel()
        width = labels.shape[1]
        across = (flat[:-1] != flat[1:]).nonzero()[0]
        down = (flat[:-width] != flat[width:]).nonzero()[0]
        first = np.concatenate([across, down])
        second = np.concatenate([across + 1, down + width])
        return cls(first, second, flat.take(first), flat.take(second))


def paint(
    skin: Skin, family: Family, window: Window, actor: int | None = None, is_draft: bool = False
) -> Painting:
    """Paints a window, and a border around it. Given an actor's index, it paints only that actor.

    A texel of the window comes out the same whichever window it is painted in. The border may come
    out wrong, since flat arrays wrap around and bands depend on what lies beyond it. A draft has
    only the textures, and no border.
    """
    overlap = 0 if is_draft else _overlap_of_fills(skin, family)
    wide = window if is_draft else window.grown(1 + skin.widest_band + overlap)
    chunks, labels = map_chunks(skin, family, wide, actor)
    pixels = skin.textures[0].cut(wide, skin.detail)
    if not len(chunks):
        return Painting(wide, pixels, labels, np.array([-1]))
    materials = family.chunks.material[chunks]
    for material, texture in enumerate(skin.textures[1:], 1):
        if texture is skin.textures[0]:
            continue
        is_of_material = materials == material
        if is_of_material.any():
            is_covered = is_of_material.take(labels)
            if overlap and material >= len(family.asset.materials):
                is_solid = labels >= 0
                is_near = texels_near(is_covered & is_solid, overlap)
                is_covered |= is_near & is_solid & (pixels < LEAST_VISIBLE)
            pixels = np.where(is_covered, texture.cut(wide, skin.detail), pixels)
    painting = Painting(wide, pixels, labels, chunks)
    if not is_draft:
        if skin.bands:
            _paint_bands(skin, family, painting)
        _paint_mortar_and_outline(skin, family, painting, materials)
    return Painting(wide, pixels, labels, np.append(chunks, -1))


def _overlap_of_fills(skin: Skin, family: Family) -> int:
    """Returns how many texels a fill reaches into an image, where that is clear.

    An image's traced outline takes in some clear pixels, which would be holes beside the fill.
    """
    has_fills = len(skin.textures) > len(family.asset.materials)
    return math.ceil(min(skin.fringe, _WIDEST_OVERLAP * skin.texels_per_pixel)) * has_fills


def _paint_bands(skin: Skin, family: Family, painting: Painting) -> None:
    """Paints each material's top under the open sky, and its rim beside what has been cut away."""
    window, pixels, labels, chunks = painting
    is_solid = labels >= 0
    is_air = ~is_solid | (pixels < LEAST_VISIBLE)
    if not is_air.any():
        return
    asset = family.asset
    originals = asset.structure.chunks_in(skin.detail.box(window))
    originals = originals[asset.chunks.support[originals]]
    was_solid = skin.rasterize(asset.structure, originals, window) >= 0
    materials = family.chunks.material[chunks]
    is_filled = (family.forebears(chunks) < 0) | (materials >= len(asset.materials))

    for material, (rim, top) in skin.bands.items():
        original_chunks = (materials == material) & ~is_filled
        filled_chunks = (materials == material) & is_filled
        stripes = []
        if top and original_chunks.any():
            sky = is_air & ~was_solid
            if skin.pulled_to is None:
                texels = texels_under(sky, skin.band_width(top), window, skin.texels_per_pixel)
            else:
                texels = _texels_inward_of(sky, skin.band_width(top), window, skin)
            stripes.append((original_chunks, texels, top))
        # Original matter has a rim only where it was cut. A fill has one all round.
        for banded, air in ((original_chunks, was_solid & ~is_solid), (filled_chunks, is_air)):
            if rim and banded.any() and air.any():
                stripes.append((banded, texels_near(air, skin.band_width(rim)), rim))
        for banded, texels, band in stripes:
            where = texels & banded.take(labels) & is_solid
            paint_band(pixels, where, band, window, skin.texels_per_pixel)


def _paint_mortar_and_outline(
    skin: Skin, family: Family, painting: Painting, materials: Ints
) -> None:
    """Shades the edges of the chunks that have no image. `materials` has each chunk's material."""
    _, pixels, labels, chunks = painting
    is_procedural = skin.is_procedural[materials]
    if not is_procedural.any():
        return
    seams = Seams.of(labels)
    shadings: list[tuple[Ints, Floats]] = []
    is_mortared = skin.is_mortared[materials] & is_procedural
    if is_mortared.any():
        stones = stones_of(family.forebears(chunks), skin.stones)
        _tone_stones(pixels, labels, stones, is_mortared)
        shadings += _mortar_shadings(seams, stones, is_mortared)

    outline = np.concatenate(
        [seams.first[seams.second_label < 0], seams.second[seams.first_label < 0]]
    )
    if not is_procedural.all():
        outline = outline[is_procedural.take(labels.take(outline))]
    shadings.append((outline, np.full(len(outline), OUTLINE_SHADE)))

    # Where a texel has several shades, the last one counts.
    texels, shades = map(np.concatenate, zip(*shadings, strict=True))
    if skin.texels_per_pixel < _FULL_LINES:  # a line is then far thinner than the texel it is in
        shades = 1 + (shades - 1) * (skin.texels_per_pixel / _FULL_LINES)
    if len(texels):
        pixels.put(texels, shaded(pixels.take(texels), shades))


def _tone_stones(pixels: Argb, labels: Ints, stones: Ints, is_mortared: Mask) -> None:
    """Makes each stone a little lighter or darker than its neighbours."""
    tones = np.where(is_mortared, _STONE_TONES.take(stones & (len(_STONE_TONES) - 1)), 1)
    untoned = None if is_mortared.all() else pixels.copy()
    # pygame multiplies far quicker than numpy, but only darkens. So this multiplies by half of
    # each tone, and then adds the picture to itself.
    half_tones = (tones * 128).astype(np.uint32) * 0x010101
    surface = as_surface(pixels)
    surface.blit(as_surface(half_tones.take(labels)), (0, 0), special_flags=pygame.BLEND_RGB_MULT)
    surface.blit(as_surface(pixels), (0, 0), special_flags=pygame.BLEND_RGB_ADD)
    if untoned is not None:  # even a tone of 1 rounds, which would show the window's edge
        np.copyto(pixels, untoned, where=~is_mortared.take(labels))


def _mortar_shadings(seams: Seams, stones: Ints, is_mortared: Mask) -> list[tuple[Ints, Floats]]:
    """Returns the texels and shades that light each stone's top left and darken its other edges."""
    is_joint = stones.take(seams.first_label) != stones.take(seams.second_label)
    lit = seams.second[is_joint & is_mortared.take(seams.second_label)]
    dark = seams.first[is_joint & is_mortared.take(seams.first_label)]
    return [(lit, np.full(len(lit), _LIT_SHADE)), (dark, np.full(len(dark), _MORTAR_SHADE))]


def texels_near(mask: Mask, radius: int) -> Mask:
    """Returns the texels that are within a radius of any texel of a mask."""
    # This sweeps a disc over the mask row by row, from the disc's narrowest row to its widest.
    found = np.zeros_like(mask)
    widened = mask.copy()
    widened_by = 0
    for offset in range(min(radius, len(mask) - 1), -1, -1):
        half_width = math.isqrt(radius * (radius + 1) - offset * offset)
        for _ in range(widened_by, half_width):
            widened[:, 1:] |= widened[:, :-1].copy()
            widened[:, :-1] |= widened[:, 1:].copy()
        widened_by = half_width
        found[offset:] |= widened[: len(mask) - offset]
        found[: len(mask) - offset] |= widened[offset:]
    return found


def texels_under(sky: Mask, depth: int, window: Window, texels_per_pixel: float) -> Mask:
    """Returns the texels that are at most about `depth` below the sky, with a ragged lower edge."""
    rows = np.arange(len(sky))[:, None]
    last_sky_rows = np.maximum.accumulate(np.where(sky, rows, -depth - 1), axis=0)
    columns = _pixel_numbers(window.left, window.right, texels_per_pixel * 2)
    depths = np.maximum(_RAGGEDNESS.take(columns, mode="wrap") * depth, 1)
    found: Mask = rows - last_sky_rows <= depths
    return found


def _texels_inward_of(sky: Mask, depth: int, window: Window, skin: Skin) -> Mask:
    """Returns what `texels_under` does, where down is toward the middle of a planet."""
    rows, columns = (texels_near(sky, depth) & ~sky).nonzero()
    places = columns + window.left + 1j * (rows + window.top)
    ups = np.exp(1j * np.angle(places - (skin.pulled_to or 0)))
    along = (places * ups.conj().round()).imag / (skin.texels_per_pixel * 2)
    depths = np.maximum(_RAGGEDNESS.take(along.astype(np.int64), mode="wrap") * depth, 1)
    above = ups[:, None] * np.minimum(np.arange(1, depth + 1), depths[:, None])
    their_rows = (rows[:, None] + above.imag.round().astype(int)).clip(0, len(sky) - 1)
    their_columns = (columns[:, None] + above.real.round().astype(int)).clip(0, sky.shape[1] - 1)
    found = np.zeros_like(sky)
    found[rows, columns] = sky[their_rows, their_columns].any(axis=1)
    return found


def paint_band(
    pixels: Argb, where: Mask, band: Band, window: Window, texels_per_pixel: float
) -> None:
    """Blends a band's speckled colour over some texels, in place. Their opacity stays."""
    rows, columns = where.nonzero()
    if not len(rows):
        return
    ys = _pixel_numbers(window.top, window.bottom, texels_per_pixel)[rows] % len(_SPECKLE)
    xs = _pixel_numbers(window.left, window.right, texels_per_pixel)[columns] % len(_SPECKLE)
    red, green, blue, alpha = band.color
    color = np.full(len(rows), red << 16 | green << 8 | blue, np.uint32)
    behind = shaded(pixels[where], np.array(1 - alpha / 255))
    pixels[where] = behind + shaded(color, _SPECKLE[ys, xs] * (alpha / 255))


def _pixel_numbers(start: int, stop: int, texels_per_pixel: float) -> Ints:
    """Returns the world pixel that each of a range of texels is in, whatever the zoom."""
    return np.floor(np.arange(start, stop) / texels_per_pixel).astype(np.int64)
