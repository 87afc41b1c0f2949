"""Finds the texts and bars that may reach into the view, with no Python code run for the others."""

import itertools
import math
import operator
from typing import Any

import numpy as np

from ....ecs import App
from ..components import MOST_DIGITS, Bar, Text
from ..view import View

_FIELDS = {
    Bar: operator.attrgetter("anchor", "offset", "size"),
    Text: operator.attrgetter("anchor", "offset", "size", "words"),
}
"""What an item's reach depends on. A game may assign to these, and no hook hears of that."""


class HudFinder:
    """Keeps how far each item of one type reaches from its entity, until its fields change."""

    def __init__(self, app: App, item_type: type[Bar] | type[Text]) -> None:
        self._app = app
        self._item_type = item_type
        self._fields: list[Any] = []
        self._reaches = np.zeros(0)
        """The unzoomed pixels that each item may reach, or infinity if it has an anchor."""

    def in_view(self, view: View) -> list[tuple[int, Any]]:
        """Returns the items that may be seen, each after its entity, visible or not."""
        app = self._app
        pairs: list[tuple[int, Any]] = list(app.query(self._item_type))
        if not pairs:
            return []
        entities, items = zip(*pairs, strict=True)
        self._measure(items)
        is_seen = self._reaches == math.inf
        if len(view.poses) and not is_seen.all():
            rows = np.fromiter(map(app.poses.row_of.get, entities, itertools.repeat(-1)), np.intp)
            places = view.poses.take(rows, axis=0)[:, :2] * view.scale + view.shift
            gaps = np.maximum(view.clip[:2] - places, places - view.clip[2:])
            scale = view.zoom / (app.settings.pixels_per_unit or 1)
            is_near = np.maximum(gaps[:, 0], gaps[:, 1]) < self._reaches * max(scale, 1)
            is_seen |= is_near & (rows >= 0)
        return [pairs[index] for index in np.flatnonzero(is_seen).tolist()]

    def _measure(self, items: tuple[Any, ...]) -> None:
        fields = list(map(_FIELDS[self._item_type], items))
        if fields == self._fields:
            return
        self._reaches = np.resize(self._reaches, len(items))
        has_changed = map(
            operator.ne, fields, itertools.chain(self._fields, itertools.repeat(None))
        )
        for index in itertools.compress(itertools.count(), has_changed):
            self._reaches[index] = _reach_of(items[index])
        self._fields = fields


def _reach_of(item: Bar | Text) -> float:
    if item.anchor is not None:
        return math.inf
    if isinstance(item, Bar):
        size = max(item.size)
    else:  # no character is wider or higher than a line is high
        characters = len(item.words) + MOST_DIGITS * item.words.count("{}")
        size = (item.size + 1) * (characters + 1)
    return size + max(map(abs, item.offset)) + 1
