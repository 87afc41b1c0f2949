"""Gives each frame's blits for the shards. Their pictures come from `shard_copies.py`."""

import itertools
import math

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import App
from ...geometry import Floats, Ints
from ...physics import Physics
from ...shards import Birth, Form, ShardTable
from ..view import View
from .runs import Blits, Run, whole_pixels
from .shard_copies import FADES, PREMULTIPLIED, TURNS, ShardCopies

_SIZES = np.array([20.0, 48.0])
"""A shard that reaches fewer pixels than one of these has a quarter, or half, as many turns."""
_FAST_SPIN = 8.0
"""The eye cannot follow a shard that spins by more radians a second than this."""
_ZOOMS_AN_OCTAVE = 8
"""Copies are made at this many zooms between one and its double."""


class ShardList:
    """Turns the shards into runs of blits. In place of an entity, each has a negative number."""

    revision = 0
    """No picture that it has handed out ever changes."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._table = app.service(ShardTable)
        self._copies = ShardCopies(app)
        self._scale: object = None
        """The copies are for a world with this unit and this way up."""
        self._runs: list[Run] = []
        self._layout_key: object = None

    def held_bytes(self) -> int:
        """Returns the memory that its pictures take."""
        return self._copies.bytes

    def trim(self, limit: int) -> None:
        """Drops pictures that the last frame did not show, until it holds at most `limit` bytes."""
        self._copies.trim(limit)

    def runs(self, view: View) -> list[Run]:
        """Returns the blits of the shards that are in view, lowest first."""
        table = self._table
        if not len(table.living):
            self._runs = []
            return []
        tick = self._app.tick - view.behind / table.air.dt
        moment = None if table.is_still else tick
        # Premultiplied colours would show too dark on a Surface that is partly transparent.
        is_opaque = not view.surface.get_masks()[3]
        layout_key = table.revision, moment, view.scale, view.shift, view.clip, is_opaque
        if layout_key != self._layout_key or self._copies.is_behind:
            self._layout_key = layout_key
            self._runs = self._lay_out(view, tick, is_opaque)
        return self._runs

    def _lay_out(self, view: View, tick: float, is_opaque: bool) -> list[Run]:
        table = self._table
        places, _, angles, spins = table.motions(table.living, tick)
        if view.scale.y < 0:
            places = places.conj()
            angles = -angles
        places = places * view.zoom
        reaches = table.forms.measures[:, Form.REACH].take(table.living).astype(float) * view.zoom
        seen = (view.gaps_to(places) < reaches + 2).nonzero()[0]
        if not len(seen):
            return []
        seen, layers = self._by_layer(seen)
        slots = table.living.take(seen)

        fades = self._fades(slots, tick)
        is_blurred = abs(spins.take(seen)) > _FAST_SPIN * (fades == 0)
        variants = _turns(angles.take(seen), reaches.take(seen), is_blurred) + TURNS * fades
        rows = self._find_copies(slots, variants + PREMULTIPLIED * is_opaque, view)
        corners = places.take(seen) + self._copies.corners.take(rows)
        pixels = whole_pixels(corners, view)
        pictures = self._copies.surfaces.take(rows)
        flags = itertools.repeat(pygame.BLEND_PREMULTIPLIED if is_opaque else 0)
        runs = []
        for layer, part in layers.items():
            xs, ys = pixels[part].T.tolist()
            blits = Blits(pictures[part].tolist(), xs, ys, flags)
            runs.append(Run(layer, (-1 - slots[part]).tolist(), blits))
        return runs

    def _by_layer(self, seen: Ints) -> tuple[Ints, dict[int, slice]]:
        """Returns some places among the living sorted by layer, and the part in each layer."""
        table = self._table
        used = sorted({look.layer for look in table.looks.values()})
        if len(used) == 1:
            return seen, {used[0]: slice(None)}
        layers = table.look_values("layer", table.living.take(seen))
        order = layers.argsort(kind="stable")
        starts = [*layers.take(order).searchsorted(used).tolist(), len(seen)]
        parts = itertools.starmap(slice, itertools.pairwise(starts))
        return seen.take(order), dict(zip(used, parts, strict=True))

    def _fades(self, slots: Ints, tick: float) -> Ints | int:
        """Returns by how many steps each shard has faded."""
        table = self._table
        if tick < table.next_fade:
            return 0
        seconds_left = (table.births[:, Birth.EXPIRES].take(slots) - tick) * table.air.dt
        shares_left = seconds_left / np.maximum(table.look_values("fade", slots), 1e-9)
        return np.asarray(((1 - shares_left) * FADES).clip(0, FADES - 1).astype(np.int64))

    def _find_copies(self, slots: Ints, variants: Ints, view: View) -> Ints:
        unit = self._app.service(Physics).pixels_per_unit
        if self._scale != (unit, view.detail.y_up):
            self._scale = unit, view.detail.y_up
            self._copies = ShardCopies(self._app)
        octaves = round(math.log2(view.zoom / unit) * _ZOOMS_AN_OCTAVE) / _ZOOMS_AN_OCTAVE
        zoom = unit * 2**octaves
        return self._copies.find(slots, variants, zoom, view.detail, view.budget)


def _turns(angles: Floats, reaches: Floats, is_blurred: NDArray[np.bool_]) -> Ints:
    """Returns the number of the angle at which each shard is drawn.

    One that spins fast, or spins as it fades, has half as many. That saves many copies.
    """
    steps = 4 << is_blurred >> _SIZES.searchsorted(reaches)
    return np.asarray(np.rint(angles * (TURNS / math.tau) / steps).astype(np.int64) * steps % TURNS)
