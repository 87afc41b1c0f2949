"""Finds the pieces whose edges look different because of what has happened to another piece.

In a thing that has been cut into, an edge has an outline where no piece has the matter beyond it.
In a pane, it has a crack where another piece does.
"""

import weakref
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ....ecs import Box
from ...destruction import Breakable, may_overlap
from ..art import Art, PieceArt, Skin, is_painted_apart

_MOST_BOXES = 64
"""After this many changes, all of a destructible counts as changed. That bounds the memory of a
game that has stopped drawing."""


class _EdgeRules(NamedTuple):
    """What decides how the edges of all the pieces of one destructible are painted."""

    is_cut: bool
    may_overlap: bool


def _edge_rules_of(breakable: Breakable) -> _EdgeRules:
    family = breakable.family
    return _EdgeRules(family.structure is not family.asset.structure, may_overlap(family))


class Neighbours:
    """Collects where matter has gone between two frames, for each destructible that is drawn."""

    def __init__(self) -> None:
        self._by_source = weakref.WeakValueDictionary[int, Breakable]()
        self._rules = weakref.WeakKeyDictionary[Breakable, _EdgeRules]()
        """The rules by which each destructible was last painted."""
        self._changes = weakref.WeakKeyDictionary[Breakable, list[Box] | None]()
        """The boxes in which each may have lost matter, or None for anywhere."""

    def note_drawn(self, breakable: Breakable) -> None:
        """Starts to follow a destructible. Call it when one of its pieces gets art."""
        if breakable not in self._rules:
            self._by_source[breakable.source] = breakable
            self._rules[breakable] = _edge_rules_of(breakable)

    def note_change(self, source: int, box: Box | None) -> None:
        """Notes that an original may have lost matter in a box, or with None anywhere."""
        breakable = self._by_source.get(source)
        if breakable is None:
            return
        boxes = self._changes.setdefault(breakable, [])
        if box is None or boxes is None or len(boxes) >= _MOST_BOXES:
            self._changes[breakable] = None
        else:
            boxes.append(box)

    def take_outdated(
        self, art_of: Callable[[int], Art | None]
    ) -> Iterator[tuple[int, list[Box] | None]]:
        """Yields each piece to paint again, with the boxes, or None for along all its edges."""
        if not self._changes:
            return
        changes = list(self._changes.items())
        self._changes.clear()
        for breakable, boxes in changes:
            if breakable.family.released:
                continue
            rules = _edge_rules_of(breakable)
            has_new_rules = rules != self._rules[breakable]
            self._rules[breakable] = rules
            is_pane = breakable.settings.pattern == "impact"
            if not (rules.is_cut or has_new_rules or is_pane):
                continue
            for entity in breakable.entities.values():
                art = art_of(entity)
                if art is None:
                    continue
                if has_new_rules:
                    yield entity, None
                    continue
                if not isinstance(art, PieceArt):
                    continue
                is_near = boxes is None or _touches_any(art, boxes)
                if is_near and _depends_on_neighbours(art.skin, breakable):
                    yield entity, boxes


def _touches_any(art: PieceArt, boxes: list[Box]) -> bool:
    left, top, right, bottom = art.skin.detail.box(art.window.grown(1))
    return any(
        left <= other_right and other_left <= right and top <= other_bottom and other_top <= bottom
        for other_left, other_top, other_right, other_bottom in boxes
    )


def _depends_on_neighbours(skin: Skin, breakable: Breakable) -> bool:
    """Returns whether a piece's edges are painted according to what lies beside them."""
    has_edges = skin.has_cracks_between_pieces or skin.fringe or skin.is_procedural.any()
    return bool(has_edges) and not is_painted_apart(skin, breakable.family)
