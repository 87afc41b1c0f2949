"""The art of a `back_wall`: a darker picture of the original, where it has lost matter."""

import dataclasses
import math
import weakref
from collections.abc import Iterable, Iterator

import numpy as np

from ...destruction import Breakable, Destructible, Piece
from ...fracture import Family
from ...geometry import Window
from ...physics import Collider
from .art_cache import ArtCache, EntityWithArt
from .entity_art import Art, PieceArt
from .painting import paint, texels_near
from .sheet import OVERHEAD_TEXELS, Sheets
from .skin import Skin, map_chunks
from .textures import Argb, shaded

_UNDERLAP = 1
"""A wall goes on this many texels behind opaque matter, so that no gap opens between the two while
one of them is a stand-in."""
_OPAQUE = 0xFF000000
_ORIGINALS: weakref.WeakKeyDictionary[Skin, tuple[Skin, Family]] = weakref.WeakKeyDictionary()
"""What each skin's back wall is painted from: that skin without bands, and an unharmed family."""


class _BackWallArt(PieceArt):
    """Shows the original wherever a piece no longer covers it."""

    def __init__(self, skin: Skin, breakable: Breakable, piece: Piece, sheets: Sheets) -> None:
        super().__init__(skin, breakable, piece, sheets)
        self.window = skin.extent
        self.gets_broken_edges = False
        if skin not in _ORIGINALS:
            _ORIGINALS[skin] = dataclasses.replace(skin, bands={}), Family(breakable.family.asset)

    def cut(self, window: Window) -> Argb:
        """Returns the texels of a window, which are transparent where the piece still is."""
        return self._cut(window, is_draft=False)

    def texels_to_paint(self, window: Window) -> int:
        """Returns what cutting a window would cost, counted in texels."""
        return math.prod(window.shape) + OVERHEAD_TEXELS

    def cut_from(self, former: Argb, collider: Collider) -> None:
        """Returns None, since the wall shows just where the piece's collider is not."""

    def _cut_bare(self, window: Window) -> Argb:
        return self._cut(window, is_draft=True)

    def _cut(self, window: Window, is_draft: bool) -> Argb:
        skin = self.skin
        family = self._breakable.family
        bandless_skin, unharmed = _ORIGINALS[skin]
        pixels = np.zeros(window.shape, np.uint32)
        near = unharmed.structure.chunks_in(
            skin.detail.box(window.grown(skin.fringe + _UNDERLAP + 1))
        )
        near = near[unharmed.chunks.support[near]]
        lost = near[family.holders(near) != self._actor]
        if not len(lost):
            return pixels

        # Only the chunks that the piece no longer has whole can show the wall.
        bounds = unharmed.chunks.bounds[lost]
        box = (*bounds[:, :2].min(axis=0).tolist(), *bounds[:, 2:].max(axis=0).tolist())
        bared = skin.detail.window(box).grown(2 * skin.fringe + _UNDERLAP + 1).within(window)
        if bared.is_empty:
            return pixels
        is_bare = is_shown = np.ones(bared.shape, bool)  # a draft leaves the hiding to the piece
        if not is_draft:
            wider = bared.grown(_UNDERLAP)
            is_uncovered = map_chunks(skin, family, wider, self._actor)[1] < 0
            is_bare = is_uncovered[bared.slices_in(wider)]
            is_shown = texels_near(is_uncovered, _UNDERLAP)[bared.slices_in(wider)]
        if not is_shown.any():
            return pixels
        original = paint(bandless_skin, unharmed, bared, is_draft=is_draft)
        part = bared.slices_in(original.window)
        is_bare = is_bare | (is_shown & (original.pixels[part] >= _OPAQUE))
        is_bare &= original.labels[part] >= 0
        shade = np.array(self._breakable.settings.back_wall)
        pixels[bared.slices_in(window)][is_bare] = shaded(original.pixels[part][is_bare], shade)
        return pixels


class BackWallCache(ArtCache):
    """Makes the art of back walls, where an `ArtCache` makes that of the things themselves."""

    def arts(self, entities: Iterable[int]) -> Iterator[EntityWithArt]:
        """Yields those of some entities that have a back wall, with its art."""
        return super().arts(filter(self._has_back_wall, entities))

    def _has_back_wall(self, entity: int) -> bool:
        settings = self._app.try_component(entity, Destructible)
        return settings is not None and settings.back_wall is not None

    def _piece_art(self, skin: Skin, breakable: Breakable, may_share: bool, piece: Piece) -> Art:
        return _BackWallArt(skin, breakable, piece, self.sheets)
