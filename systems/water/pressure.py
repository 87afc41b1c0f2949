"""The pressure of flowing water on the structures that hold it, as loads for their `stress`."""

import numpy as np

from ...ecs import App
from ...psr import Vec2
from ..geometry import Floats, Ints, ranges
from ..physics import Physics
from .flood import Flood

_PATCH = 2
"""The pressure on a wall is added up in patches of about this many widths of a column."""
_MOST_PATCHES = 40
"""The water in one gap has no more patches than this."""

Loads = list[tuple[Vec2, Vec2]]


class Pressure:
    """Works out the loads on an entity, and keeps them until the water or the ground changes."""

    def __init__(self, app: App, flood: Flood) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._flood = flood
        self._revision = -1
        self._loads: dict[int, Loads] = {}

    def on(self, entity: int) -> Loads:
        """Returns a point and a force for each patch of an entity that the water presses on."""
        if self._revision != self._flood.revision:
            self._revision = self._flood.revision
            self._loads = {}
        if not self._flood.exists:
            return []
        if entity not in self._loads:
            self._loads[entity] = self._work_out(entity)
        return self._loads[entity]

    def _work_out(self, entity: int) -> Loads:
        flood = self._flood
        grid, channels = flood.grid, flood.channels
        left, top, right, bottom = self._app.bounds(entity) or (0, 0, 0, 0)
        lowest, highest = sorted((top * grid.up, bottom * grid.up))
        middles = grid.middles(channels.columns)
        is_near = (middles > left - grid.width) & (middles < right + grid.width)
        gaps = np.flatnonzero(flood.readings.is_wet & is_near)
        if not len(gaps):
            return []
        weight = flood.state.water.density * self._physics.pixels_per_unit**2 * flood.flow.gravity
        loads = []
        for gap, height, across, upward, length in self._patches(gaps).tolist():
            if not lowest - grid.width <= height <= highest + grid.width:
                continue
            start = Vec2(middles.item(int(gap)), height * grid.up)
            way = Vec2(across, upward * grid.up)
            hits = self._physics.ray(start - way * (grid.width / 100), start + way * grid.width)
            if point := next((hit.point for hit in hits if hit.entity == entity), None):
                depth = flood.readings.heads.item(int(gap)) - height
                loads.append((point, way * (weight * max(depth, 0.0) * length)))
        return loads

    def _patches(self, gaps: Ints) -> Floats:
        """Returns where some gaps' water meets matter: the gap, a height, a way and a length."""
        channels = self._flood.channels
        width = self._flood.state.width
        depths = np.minimum(self._flood.state.depths[gaps], channels.rooms[gaps])
        counts = np.ceil(depths / (_PATCH * width)).clip(1, _MOST_PATCHES).astype(np.int64)
        owners = gaps.repeat(counts)
        lengths = (depths / counts).repeat(counts)
        heights = channels.floors[owners] + (ranges(0 * counts, counts) + 0.5) * lengths

        def rows(*columns: Floats | Ints | float) -> Floats:
            return np.column_stack(np.broadcast_arrays(*columns))

        full = gaps[depths >= channels.rooms[gaps]]
        patches = [
            rows(gaps, channels.floors[gaps], 0, -1, width),
            rows(full, channels.ceilings[full], 0, 1, width),
        ]
        for side, to_opening in (-1, -1), (1, 0):
            is_wall = ~channels.is_open(channels.columns[owners] + to_opening, heights)
            patches.append(rows(owners, heights, side, 0, lengths)[is_wall])
        return np.concatenate(patches)
