"""`back_wall`: a darker picture of the original, where it has lost matter."""

import dataclasses
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...destruction import Breakable, Destructible, Piece
from ...fracture import Family
from ...geometry import Window
from .art_cache import ArtCache
from .entity_art import Art, PieceArt
from .painting import Skin, chunks_at, paint
from .sheet import Sheets
from .textures import Argb, shaded

_WHOLE: weakref.WeakKeyDictionary[Skin, tuple[Skin, Family]] = weakref.WeakKeyDictionary()
"""For each skin: itself with no bands, and an unharmed family."""


class _BackWallArt(PieceArt):
    def __init__(self, skin: Skin, breakable: Breakable, piece: Piece, sheets: Sheets) -> None:
        super().__init__(skin, breakable, piece, sheets)
        self.window, self.procedural = skin.extent, False
        if skin not in _WHOLE:
            _WHOLE[skin] = dataclasses.replace(skin, bands={}), Family(breakable.family.asset)

    def cut(self, window: Window) -> Argb:
        skin, (plain, whole), family = self.skin, _WHOLE[self.skin], self._breakable.family
        near = whole.structure.chunks_in(skin.detail.box(window.grown(skin.fringe + 1)))
        if (family.holders(near[whole.chunks.support[near]]) == self._actor).all():
            return np.zeros(window.shape, np.uint32)
        painting = paint(plain, whole, window)
        at = window.slices_in(painting.window)
        is_bare = (painting.places[at] >= 0) & (chunks_at(skin, family, window, self._actor)[1] < 0)
        return shaded(painting.pixels[at], np.array(self._breakable.settings.back_wall)) * is_bare


class BackWallCache(ArtCache):
    def arts(self, entities: Iterable[int]) -> Iterator[tuple[int, Art, dict[type, Any]]]:
        owners = ((each, self._app.try_component(each, Destructible)) for each in entities)
        return super().arts(e for e, own in owners if own and own.back_wall is not None)

    def _piece_art(self, skin: Skin, breakable: Breakable, piece: Piece) -> Art:
        return _BackWallArt(skin, breakable, piece, self.sheets)
