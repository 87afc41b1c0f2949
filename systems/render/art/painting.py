"""How a window of a destructible looks with all its chunks in place, and with no crack."""

import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ...destruction import stones_of
from ...fracture import Family
from ...fracture.structure import Structure
from ...geometry import Floats, Ints, Window
from ...materials import Band
from ..frame import Detail
from . import bands
from .textures import RIM, Argb, Texture, as_surface, shaded

_WIDEST_SPREAD = 64
"""Texels. What an image has further than twice this from its chunks is not drawn."""
_MORTAR, _LIT = 0.74, 1.08
_TONES = 0.93 + np.arange(1024) * 2654435761 % 97 * (0.14 / 97)
"""Of a wall's stones."""


@dataclass(eq=False)
class Skin:
    """How the instances of one asset look."""

    textures: list[Texture]
    """By `chunks.material`. An image is the same one for all that the asset has."""
    mortared: NDArray[np.bool_]
    """By `chunks.material`: whether its chunks show while it is whole, as stones in a wall do."""
    drawn: NDArray[np.bool_]
    """By `chunks.material`: whether it has no image, and so gets an outline."""
    detail: Detail
    extent: Window
    fringe: int
    """How many texels its image reaches beyond its chunks."""
    cracks_between: bool
    """Whether cracks show between its pieces too, which may stay in place as a pane's shards do."""
    stones: Ints | None = None
    """As `Breakable.stones`. With them, its pieces' chunks may overlap."""
    bands: dict[int, tuple[Band | None, Band | None]] = field(default_factory=dict)
    """By `chunks.material`, for those that have any: the rim and the top."""
    pixel: float = 1.0
    """Texels to a pixel."""
    lineage: object = None
    """Equal for skins that differ only in the materials that have been filled in."""
    shared: dict[object, Any] = field(default_factory=dict)
    """The art of a lone chunk, or of the unharmed whole, which is the same in every instance."""

    def width(self, band: Band | None) -> int:
        """In texels."""
        return 0 if band is None else max(round(band.width * self.pixel), 1)

    @functools.cached_property
    def band_width(self) -> int:
        """The greatest."""
        return max((self.width(band) for own in self.bands.values() for band in own), default=0)

    def extent_of(self, family: Family) -> Window:
        """With what has been filled in beyond it."""
        return self.extent.joined(self.detail.window(family.structure.box))


class Painting(NamedTuple):
    window: Window
    pixels: Argb
    places: Ints
    """Each texel's place in `chunks`."""
    chunks: Ints
    """Among them is -1, for the texels that are in none."""


def paint(skin: Skin, family: Family, window: Window, only: int | None = None) -> Painting:
    """A texel comes out the same whichever window it is painted in. `only` is an actor's index."""
    wide = window.grown(
        1 + skin.band_width
    )  # only that border comes out wrong, as flat arrays wrap around
    chunks, places = chunks_at(skin, family, wide, only)
    pixels = skin.textures[0].cut(wide, skin.detail)
    if not len(chunks):
        return Painting(wide, pixels, places, np.array([-1]))
    materials = family.chunks.material[chunks]
    for index, texture in enumerate(skin.textures[1:], 1):
        if texture is not skin.textures[0] and (is_of_it := materials == index).any():
            pixels = np.where(is_of_it.take(places), texture.cut(wide, skin.detail), pixels)
    if skin.bands:
        _lay_bands(skin, family, Painting(wide, pixels, places, chunks))
    if (is_drawn := skin.drawn[materials]).any():
        seams, is_mortared = Seams.of(places), skin.mortared[materials] & is_drawn
        if is_mortared.any():
            stones = stones_of(family.forebears(chunks), skin.stones)
            tones = np.where(is_mortared, _TONES.take(stones & len(_TONES) - 1), 1)
            untoned = None if is_mortared.all() else pixels.copy()
            _darken(pixels, (tones * 128).astype(np.uint32) * 0x010101, places)
            if untoned is not None:  # even a tone of 1 rounds, which would show the window's edge
                np.copyto(pixels, untoned, where=~is_mortared.take(places))
            shades = _joints(seams, stones, is_mortared)
        else:
            shades = []
        rim = np.concatenate([seams.first[seams.other < 0], seams.second[seams.one < 0]])
        rim = rim if is_drawn.all() else rim[is_drawn.take(places.take(rim))]
        shades.append((rim, np.full(len(rim), RIM)))  # of those on one texel, the last counts
        at, values = map(np.concatenate, zip(*shades, strict=True))
        if len(at):
            pixels.put(at, shaded(pixels.take(at), values))
    return Painting(wide, pixels, places, np.append(chunks, -1))


def _lay_bands(skin: Skin, family: Family, painting: Painting) -> None:
    window, pixels, places, chunks = painting
    is_solid = places >= 0
    is_open = ~is_solid | (pixels < 0x01000000)
    if not is_open.any():
        return
    asset, materials = family.asset, family.chunks.material[chunks]
    first = asset.structure.chunks_in(skin.detail.box(window))
    was_solid = _raster(skin, asset.structure, first[asset.chunks.support[first]], window) >= 0
    is_added = (family.forebears(chunks) < 0) | (materials >= len(asset.materials))
    for material, (rim, top) in skin.bands.items():
        own, added = (((materials == material) & (is_added == each)) for each in (False, True))
        layers = []
        if top and own.any():
            sky = is_open & ~was_solid
            layers.append((own, bands.under(sky, skin.width(top), window, skin.pixel), top))
        for which, air in ((own, was_solid & ~is_solid), (added, is_open)):
            if rim and which.any() and air.any():
                layers.append((which, bands.near(air, skin.width(rim)), rim))
        for which, where, band in layers:
            bands.lay(pixels, where & which.take(places) & is_solid, band, window, skin.pixel)


class Seams(NamedTuple):
    """Each pair of texels, side by side or one above the other, that are of different chunks."""

    first: Ints
    second: Ints
    one: Ints
    other: Ints
    """Their chunks' places."""

    @classmethod
    def of(cls, places: Ints) -> "Seams":
        flat, width = places.ravel(), places.shape[1]
        across, down = ((flat[:-step] != flat[step:]).nonzero()[0] for step in (1, width))
        first, second = np.concatenate([across, down]), np.concatenate([across + 1, down + width])
        return cls(first, second, flat.take(first), flat.take(second))


def chunks_at(skin: Skin, family: Family, window: Window, only: int | None) -> tuple[Ints, Ints]:
    """The lowest chunks there, and for each texel its place among those, or -1."""
    structure, asset, detail = family.structure, family.asset, skin.detail
    fringe = min(skin.fringe, _WIDEST_SPREAD)
    reach = window.grown(2 * fringe).within(skin.extent)
    wide = window if reach.is_empty else window.joined(reach)
    near = structure.chunks_in(detail.box(wide))
    if not asset.chunks.support.all():
        near = near[[not structure.children(chunk) for chunk in near.tolist()]]
    living = near if structure is asset.structure else near[family.holders(near) >= 0]
    if only is not None:
        living = living[family.holders(living) == only]
    places = _raster(skin, structure, living, wide)
    if skin.fringe:
        first = (
            places
            if living is near
            else _raster(skin, structure, near[near < len(asset.chunks)], wide)
        )
        if first.min() < 0 <= first.max():
            spread = _spread(_of_the_picture(family, living, places), first >= 0, fringe)
            places = np.where(places < 0, spread, places)
        places = places[window.slices_in(wide)]
    return living, np.ascontiguousarray(places)


def _raster(skin: Skin, structure: Structure, chunks: Ints, window: Window) -> Ints:
    if not len(chunks):
        return np.full(window.shape, -1)
    return skin.detail.rasterize(structure.polygons.select(chunks), window)


def _of_the_picture(family: Family, chunks: Ints, places: Ints) -> Ints:
    """Without what has been filled in, whose texture has no edge of its own."""
    is_filled = family.chunks.material[chunks] >= len(family.asset.materials)
    return np.where(is_filled.take(places), -1, places) if is_filled.any() else places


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


def _darken(pixels: Argb, greys: Argb, places: Ints) -> None:
    """pygame multiplies far quicker than numpy, but only darkens: so by half, and then doubled."""
    surface = as_surface(pixels)
    surface.blit(as_surface(greys.take(places)), (0, 0), special_flags=pygame.BLEND_RGB_MULT)
    surface.blit(as_surface(pixels), (0, 0), special_flags=pygame.BLEND_RGB_ADD)


def _joints(
    seams: Seams, stones: Ints, is_mortared: NDArray[np.bool_]
) -> list[tuple[Ints, Floats]]:
    """Each stone has a lit edge, and a shaded one."""
    is_joint = stones.take(seams.one) != stones.take(seams.other)
    lit = seams.second[is_joint & is_mortared.take(seams.other)]
    dark = seams.first[is_joint & is_mortared.take(seams.one)]
    return [(lit, np.full(len(lit), _LIT)), (dark, np.full(len(dark), _MORTAR))]
