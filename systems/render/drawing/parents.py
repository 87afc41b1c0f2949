"""Remembers for one frame how pieces looked before they changed, so that drafts can look alike."""

from typing import Protocol

import numpy as np

from ...geometry import Window
from ..art import Argb, Art, PieceArt, SharedPieceArt, Skin


class _Picture(Protocol):
    """The stamp or the tiles of a piece."""

    def copy_into(self, pixels: Argb, window: Window) -> None:
        """Lays what it shows in a window over the pixels of that window."""


class Parents:
    """Holds the pictures of the pieces that have changed or gone since the last frame."""

    def __init__(self) -> None:
        self._pictures: dict[tuple[Skin | None, int | None], set[_Picture]] = {}
        """The pictures for each skin and original. Shared art is of no one original."""

    def remember(self, art: Art | None, picture: _Picture | None) -> None:
        """Keeps a picture, if there is one and it is of a piece."""
        if picture is None:
            return
        if isinstance(art, PieceArt):
            self._pictures.setdefault((art.skin, art.source), set()).add(picture)
        elif isinstance(art, SharedPieceArt):
            self._pictures.setdefault((art.skin(), None), set()).add(picture)

    def forget(self) -> None:
        """Drops all the pictures."""
        self._pictures.clear()

    def pixels(self, art: PieceArt, window: Window) -> Argb:
        """Returns what the pieces that a piece may have come from showed in a window."""
        pixels = np.zeros(window.shape, np.uint32)
        for source in (None, art.source):
            for picture in self._pictures.get((art.skin, source), ()):
                picture.copy_into(pixels, window)
        return pixels
