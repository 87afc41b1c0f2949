"""Finds the pieces whose edges look different because of what has happened to another piece.

In a thing that has been cut into, an edge has an outline where no piece has the matter beyond it.
In a pane, it has a crack where another piece does.
"""

import weakref
from collections.abc import Callable, Iterator

from ...destruction import Breakable, may_overlap
from ...geometry import Window
from ..art import Art, PieceArt, Skin, is_painted_apart

_MOST_WINDOWS = 64
"""For one destructible. More stand for all of it, which bounds a game that has stopped drawing."""


def _manner_of(breakable: Breakable) -> tuple[bool, bool]:
    """Returns what decides how the edges of all its pieces are painted."""
    family = breakable.family
    return family.structure is not family.asset.structure, may_overlap(family)


class Neighbours:
    """Collects where matter has gone between two frames."""

    def __init__(self) -> None:
        self._by_source = weakref.WeakValueDictionary[int, Breakable]()
        self._manners = weakref.WeakKeyDictionary[Breakable, tuple[bool, bool]]()
        """Of each destructible that has been drawn."""
        self._changes = weakref.WeakKeyDictionary[Breakable, list[Window] | None]()

    def note_drawn(self, breakable: Breakable) -> None:
        """Call it when a piece gets its art."""
        if breakable not in self._manners:
            self._by_source[breakable.source] = breakable
            self._manners[breakable] = _manner_of(breakable)

    def note_change(self, source: int, window: Window | None) -> None:
        """Notes that an original may have lost matter in a window, or with None anywhere."""
        if (breakable := self._by_source.get(source)) is not None:
            windows = self._changes.setdefault(breakable, [])
            if window is None or windows is None or len(windows) >= _MOST_WINDOWS:
                self._changes[breakable] = None
            else:
                windows.append(window)

    def take_outdated(
        self, art_of: Callable[[int], Art | None]
    ) -> Iterator[tuple[int, list[Window] | None]]:
        """Yields each piece to paint again, with the windows, or None for along all its edges."""
        changes = list(self._changes.items())
        self._changes.clear()
        for breakable, windows in changes:
            is_cut, _ = manner = _manner_of(breakable)
            is_new_manner = manner != self._manners[breakable]
            self._manners[breakable] = manner
            if not (is_cut or is_new_manner or breakable.settings.pattern == "impact"):
                continue
            for entity in breakable.entities.values():
                if (art := art_of(entity)) is None:
                    continue
                if is_new_manner:
                    yield entity, None
                    continue
                shows_others = isinstance(art, PieceArt) and _shows_others(art.skin, breakable)
                if shows_others and (windows is None or _meets_any(art.window, windows)):
                    yield entity, windows


def _meets_any(window: Window, others: list[Window]) -> bool:
    return any(
        window.left <= other.right
        and other.left <= window.right
        and window.top <= other.bottom
        and other.top <= window.bottom
        for other in others
    )


def _shows_others(skin: Skin, breakable: Breakable) -> bool:
    has_edges = skin.cracks_between or skin.fringe or skin.drawn.any()
    return bool(has_edges) and not is_painted_apart(skin, breakable.family)
