"""Paints the overviews of tiled art: while a level loads, and in frames with nothing to paint."""

from collections.abc import Collection

from ..art import TILE
from ..budget import Budget
from ..view import Detail
from .tiled_art import TiledArt

_SQUARES_AT_LOAD = 64
"""A level's first draw paints at most this many squares of overviews."""
_EVERY = 4
"""After that, one square is painted in at most one of this many frames."""
_PATIENCE = 32
"""An overview is painted once it has been stale for this many frames, so that harm adds up first,
and so that art which is soon replaced gets none."""
_SHARE_OF_MEMORY = 1 / 4


def tend_overviews(
    arts: Collection[TiledArt], detail: Detail, frame: int, budget: Budget, memory_limit: int
) -> None:
    """Does a frame's share of the painting. `detail` is the least at which art is mostly shown."""
    if budget.is_loading:
        squares = _SQUARES_AT_LOAD
    elif budget.has_time_to_spare and frame % _EVERY == 0:
        squares = 1
    else:
        return
    room: float | None = None
    for tiles in arts:
        stand_ins = tiles.stand_ins
        if stand_ins.overview is not None and not stand_ins.overview.stale:
            stand_ins.frames_stale = 0
            continue
        stand_ins.frames_stale += _EVERY
        if not (budget.is_loading or stand_ins.frames_stale >= _PATIENCE):
            continue
        if stand_ins.overview is None:
            if room is None:
                room = memory_limit * _SHARE_OF_MEMORY - sum(art.stand_ins.bytes for art in arts)
            if room < 4 * TILE**2:
                continue
            finest = max(detail, tiles.detail, key=lambda detail: detail.texels)
            stand_ins.begin_overview(tiles.detail.box(tiles.art.window), finest)
            room -= stand_ins.bytes
            if budget.is_loading:
                stand_ins.prepare_zooms(finest)
        while squares and stand_ins.overview is not None and stand_ins.overview.stale:
            stand_ins.overview.refresh_one()
            squares -= 1
        if not squares:
            return
