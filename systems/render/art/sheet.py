"""A window of a destructible with all its pieces in place, from which each one's art is cut."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ...destruction import may_be_cracked
from ...fracture import WORLD, Family
from ...geometry import Ints, Window
from ..frame import Detail
from .textures import RIM, Argb, Texture, as_surface, border, shaded

_MORTAR, _LIT = 0.74, 1.08
_TONES = 0.93 + np.arange(1024) * 2654435761 % 97 * (0.14 / 97)
"""Of a wall's stones."""


@dataclass(eq=False)
class Skin:
    """How the instances of one asset look."""

    textures: list[Texture]
    """By `chunks.material`. An image is one for all."""
    mortared: NDArray[np.bool_]
    """By `chunks.material`: whether its chunks show while it is whole, as stones in a wall do."""
    procedural: bool
    detail: Detail
    extent: Window
    fringe: int
    """How many texels its image reaches beyond its chunks."""
    shared: dict[object, Any] = field(default_factory=dict)
    """The art of a lone chunk, or of the unharmed whole, which is the same in every instance."""


class Sheet(NamedTuple):
    window: Window
    pixels: Argb
    holders: Ints
    """Each texel's actor, or -1."""

    def cut(self, window: Window, actor: int) -> Argb:
        at = window.slices_in(self.window)
        own: Argb = self.pixels[at] * (self.holders[at] == actor)
        return own


def paint_sheet(skin: Skin, family: Family, window: Window) -> Sheet:
    """A texel comes out the same whichever window it is painted in."""
    chunks, padded = _chunks_at(skin, family, window.grown(1))
    places = padded[1:-1, 1:-1]
    pixels = skin.textures[0].cut(window, skin.detail)
    if not len(chunks):
        return Sheet(window, pixels, places)
    materials = family.chunks.material[chunks]
    for index, texture in enumerate(skin.textures[1:], 1):
        if (is_of_it := materials == index).any():
            pixels = np.where(is_of_it.take(places), texture.cut(window, skin.detail), pixels)
    if skin.procedural:
        rim = border(padded >= 0)
        if (is_mortared := skin.mortared[materials]).any():
            _lay_stones(pixels, padded, rim, family.forebears(chunks), is_mortared)
        elif len(at := rim.ravel().nonzero()[0]):
            pixels.put(at, shaded(pixels.take(at), np.array(RIM)))
    holders = np.append(family.holders(chunks), -1)
    _crack(pixels, padded, family, chunks)
    return Sheet(window, pixels, holders.take(places))


def _chunks_at(skin: Skin, family: Family, window: Window) -> tuple[Ints, Ints]:
    """The lowest chunks there, and for each texel its place among those, or -1."""
    structure, asset, detail = family.structure, family.asset, skin.detail
    reach = window.grown(2 * skin.fringe).within(skin.extent)
    wide = Window(*map(min, window[:2], reach[:2]), *map(max, window[2:], reach[2:]))
    near = structure.chunks_in(detail.box(wide))
    if not asset.chunks.support.all():
        near = near[[not structure.children(chunk) for chunk in near.tolist()]]
    living = near if structure is asset.structure else near[family.holders(near) >= 0]

    def raster(chunks: Ints) -> Ints:
        if not len(chunks):
            return np.full(wide.shape, -1)
        return detail.rasterize(structure.polygons.select(chunks), wide)

    places = raster(living)
    if skin.fringe:
        first = places if living is near else raster(near[near < len(asset.chunks)])
        if first.min() < 0 <= first.max():
            places = _spread(places, first >= 0, skin.fringe)
        places = places[window.slices_in(wide)]
    return living, places


def _spread(places: Ints, is_inside: NDArray[np.bool_], reach: int) -> Ints:
    """What lies outside the outline goes with the nearest texel of its row or its column."""
    for _ in range(2):  # the second time for the corners
        across, gap = _nearest_in_row(places, is_inside)
        down, other_gap = (own.T for own in _nearest_in_row(places.T, is_inside.T))
        is_inside = np.minimum(gap, other_gap) <= reach
        places = np.where(is_inside, np.where(gap <= other_gap, across, down), -1)
        if is_inside.all():
            break
    return places


def _nearest_in_row(values: Ints, is_inside: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    columns, far = np.arange(values.shape[1], dtype=np.int32), np.int32(1 << 28)
    left = np.maximum.accumulate(np.where(is_inside, columns, -far), axis=1)
    right = np.minimum.accumulate(np.where(is_inside, columns, far)[:, ::-1], axis=1)[:, ::-1]
    nearest = np.where(columns - left <= right - columns, left, right)
    return np.take_along_axis(values, nearest.clip(0, columns[-1]), 1), np.abs(nearest - columns)


def _lay_stones(
    pixels: Argb, padded: Ints, rim: NDArray[np.bool_], stones: Ints, is_mortared: NDArray[np.bool_]
) -> None:
    """Each has its own tone, a lit edge and a shaded one."""
    tones = np.where(is_mortared, _TONES.take(stones & len(_TONES) - 1), 1.0)
    edges = np.where(is_mortared, [tones * _LIT, tones * 0 + _MORTAR], 1.0)
    greys = (np.vstack([tones, edges, tones * 0 + RIM]).T * 128).astype(np.uint32) * 0x010101
    stone = np.append(stones, -1).astype(np.int32).take(padded)
    here = stone[1:-1, 1:-1]
    is_lit = (here != stone[:-2, 1:-1]) | (here != stone[1:-1, :-2])
    is_shaded = (here != stone[2:, 1:-1]) | (here != stone[1:-1, 2:])
    kinds = np.maximum(is_lit.view(np.uint8), is_shaded.view(np.uint8) * 2) | rim.view(np.uint8) * 3
    surface, shades = as_surface(pixels), greys.take(padded[1:-1, 1:-1] * 4 + kinds)
    # pygame multiplies far quicker than numpy, but only darkens: so by half, and then doubled.
    surface.blit(as_surface(shades), (0, 0), special_flags=pygame.BLEND_RGB_MULT)
    surface.blit(surface.copy(), (0, 0), special_flags=pygame.BLEND_RGB_ADD)


def _crack(pixels: Argb, padded: Ints, family: Family, chunks: Ints) -> None:
    """Darker along each damaged bond within a piece, the more so the less health it has left."""
    if not may_be_cracked(family):
        return
    # A bond is indexed by its middle, so the search must reach as far as the chunks here do.
    bounds, bonds, labels = family.chunks.bounds[chunks], family.bonds, family.actor_indices
    box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
    near = family.structure.bonds_in(box)
    near = near[family.bond_healths[near] < 1]
    a, b = bonds.a[near], bonds.b[near]
    if not (is_within := (b != WORLD) & (labels[a] == labels[b]) & (labels[a] >= 0)).any():
        return
    count, supports = len(family.chunks), np.append(family.supports(chunks), -1)
    keys = _pair_keys(a[is_within], b[is_within], count)
    order = np.argsort(keys)
    keys, darkness = keys[order], 0.3 + 0.45 * family.bond_healths[near[is_within][order]]
    here, seams, shades = padded[1:-1, 1:-1], [], []
    for beside in (padded[2:, 1:-1], padded[1:-1, 2:]):
        seam = (here != beside).ravel().nonzero()[0]
        rows, columns = np.divmod(seam, here.shape[1])
        wanted = _pair_keys(supports[here[rows, columns]], supports[beside[rows, columns]], count)
        at = keys.searchsorted(wanted)
        is_cracked = keys.take(at, mode="clip") == wanted
        seams.append(seam[is_cracked])
        shades.append(darkness[at[is_cracked]])
    seam = np.concatenate(seams)
    pixels.put(seam, shaded(pixels.take(seam), np.concatenate(shades)))


def _pair_keys(a: NDArray[np.integer], b: NDArray[np.integer], count: int) -> Ints:
    keys: Ints = np.minimum(a, b).astype(np.int64) * count + np.maximum(a, b)
    return keys
