"""After a zoom, gives things art of the new detail: only those in view, and a few at a time."""

import functools

import numpy as np

from ....ecs import App
from ..art import ArtCache
from ..view import Detail, View
from .art_rows import ArtRows
from .turned_copies import InView, TurnedCopies

_LARGEST_ZOOM = 4
"""Art whose texels would show more pixels wide than this is too coarse to wait."""
_BATCH = 12
"""This many things change together, since a change of the table costs more than a row of it."""
_BATCH_TEXELS = 20_000
"""A batch costs about as much as painting this many texels."""


class DetailChanges:
    """Replaces the rows of an `ArtRows`. What they showed stands in until they are painted."""

    def __init__(self, app: App, table: ArtRows, copies: TurnedCopies) -> None:
        self._app = app
        self._table = table
        self._copies = copies

    def change(self, outdated: InView, cache: ArtCache, view: View) -> bool:
        """Changes the things that there is time for. Returns whether any is left."""
        budget = view.budget
        rows = outdated.rows
        has_stamp = self._table.bytes.take(rows) > 0
        can_wait = has_stamp & (outdated.zooms <= _LARGEST_ZOOM) & budget.is_limited
        if not can_wait.all():
            urgent = rows[~can_wait].tolist()
            budget.spend(functools.partial(self._replace, urgent, cache, budget.is_limited))
        nearest_first = np.argsort(outdated.distances(view)[can_wait])
        waiting = rows[can_wait][nearest_first].tolist()
        while waiting and budget.affords(_BATCH_TEXELS):
            budget.spend(functools.partial(self._replace, waiting[:_BATCH], cache, True))
            del waiting[:_BATCH]
        return bool(waiting)

    def _replace(self, rows: list[int], cache: ArtCache, needs_stand_ins: bool) -> None:
        table = self._table
        stamps = self._copies.stamps
        new_detail = cache.detail
        old_details = [Detail(texels, new_detail.y_up) for texels in table.texels[rows].tolist()]
        old_stamps = [stamps.made.get(row) for row in rows]
        old_tiles = [table.tiled_arts.get(row) for row in rows]
        # The old art is held meanwhile, so that the new finds its textures still made.
        old_arts = [table.arts[row] for row in rows]
        entities = self._app.poses.entity[rows].tolist()
        for entity in entities:
            self._copies.release(table.remove(entity))
        table.add(cache, set(entities))
        del old_arts

        for row, detail, stamp, tiles in zip(rows, old_details, old_stamps, old_tiles, strict=True):
            new_tiles = table.tiled_arts.get(row)
            if tiles is not None and new_tiles is not None:
                new_tiles.stand_ins = tiles.stand_ins
                if needs_stand_ins:
                    tiles.sketch_for(new_detail)
            elif stamp is None or not needs_stand_ins or row not in table.arts:
                continue
            elif new_tiles is None:
                stamps.stand_in_with(row, stamp, new_detail.texels / detail.texels)
            else:
                new_tiles.stand_ins.keep_last_zoom([stamp], False, detail, new_detail)
