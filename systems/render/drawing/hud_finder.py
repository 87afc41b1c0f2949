"""Finds the texts and bars that may reach into the view, with no Python code run for the others."""

import math

import numpy as np

from ....ecs import App
from ..components import MOST_DIGITS, Bar, Text, reshapings
from ..view import View

_FEW = 2
"""Drawing this many items that may be out of view is quicker than finding out."""


class HudFinder:
    """Keeps how far each text and bar reaches from its entity, until one comes, goes or changes."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._items: list[tuple[int, Bar | Text]] = []
        self._reshapings: int | None = None
        """The count of `reshapings` when the items were listed, or None to list them again."""
        self._is_anchored = np.zeros(0, bool)
        self._entities = np.zeros(0, np.int64)
        self._rows = np.zeros(0, np.intp)
        """Each item's row of the poses, or -1 if it has none."""
        self._reaches = np.zeros(0)
        """The unzoomed pixels that each item may reach from its entity."""

    def forget(self, *_: object) -> None:
        """Has the items listed again at the next frame."""
        self._reshapings = None
        self._items = []

    def in_view(self, view: View) -> list[tuple[int, Bar | Text]]:
        """Returns the items that may be seen, each after its entity, visible or not."""
        app = self._app
        if self._reshapings != reshapings.count:
            self._list_items()
        if len(self._items) - np.count_nonzero(self._is_anchored) <= _FEW:
            placed = app.poses.row_of
            return [pair for pair in self._items if pair[1].anchor or pair[0] in placed]
        is_seen = self._is_anchored.copy()
        if len(view.poses):
            has_moved_row = app.poses.entity.take(self._rows, mode="clip") != self._entities
            for index in (has_moved_row & ~is_seen).nonzero()[0].tolist():
                self._rows[index] = app.poses.row_of.get(self._items[index][0], -1)
            places = view.poses.take(self._rows, axis=0, mode="clip")
            x = places[:, 0] * view.scale.x + view.shift.x
            y = places[:, 1] * view.scale.y + view.shift.y
            left, top, right, bottom = view.clip
            gaps = np.maximum(np.maximum(left - x, x - right), np.maximum(top - y, y - bottom))
            scale = view.zoom / (app.settings.pixels_per_unit or 1)
            is_seen |= (gaps < self._reaches * max(scale, 1)) & (self._rows >= 0)
        return [self._items[index] for index in is_seen.nonzero()[0].tolist()]

    def _list_items(self) -> None:
        app = self._app
        self._reshapings = reshapings.count
        self._items = [*app.query(Bar), *app.query(Text)]
        entities = [entity for entity, _ in self._items]
        self._entities = np.array(entities, np.int64)
        self._rows = np.array([app.poses.row_of.get(entity, -1) for entity in entities], np.intp)
        self._reaches = np.array([_reach_of(item) for _, item in self._items])
        self._is_anchored = self._reaches == math.inf


def _reach_of(item: Bar | Text) -> float:
    if item.anchor is not None:
        return math.inf
    if isinstance(item, Bar):
        size = max(item.size)
    else:  # no character is wider or higher than a line is high
        value_length = max(MOST_DIGITS, len(item.value) if isinstance(item.value, str) else 0)
        characters = len(item.words) + value_length * item.words.count("{}")
        size = (item.size + 1) * (characters + 1)
    return size + max(map(abs, item.offset)) + 1
