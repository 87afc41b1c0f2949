"""Gives each frame's blits for the shards.

A shard's picture is cut from its look once. Copies of it are turned and faded in steps, each when
it is first needed, and are shared by all shards that are drawn alike. A copy's **variant** is one
number for its turn, its fade and its packing.
"""

import cmath
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pygame

from ....ecs import App
from ...geometry import Floats, Ints
from ...physics import Physics
from ...shards import Birth, Form, ShardTable
from ..art import ShardArt, ShardPainter
from ..view import View
from .draw_list import Run

_TURNS = 128
"""A large shard is drawn at one of this many angles, a smaller one at half or a quarter as many."""
_FADES = 8
"""A shard fades in this many steps."""
_PACKED = _TURNS * _FADES
"""A copy with this flag is run-length encoded. That blits in a third of the time, but blends
wrongly onto a Surface that has an alpha channel."""
_SIZES = (20.0, 48.0)
"""A shard is small, or else large, at these reaches on the screen."""
_ZOOMS_AN_OCTAVE = 8
"""Copies are made at this many zooms between one and its double."""
_LARGEST_COPY = 2048
_FARTHEST_PIXEL = 1e9
_OVERHEAD = 300
"""A Surface and its entry take about this many bytes, besides the pixels."""


class ShardList:
    """Turns the shards into runs of blits. In those, minus one less its slot stands for a shard."""

    revision = 0
    """No picture that it has handed out ever changes."""

    def __init__(self, app: App) -> None:
        self.frame = 0
        """It has given blits for this many frames."""
        self._app = app
        self._table = app.service(ShardTable)
        self._painter = ShardPainter(app)
        self._runs: list[Run] = []
        self._layout_key: object = None
        self._shown: Ints = np.empty(0, np.int64)
        """These are the keys of the copies in the last frame."""
        self._shown_arts: Ints = self._shown
        self._scale: object = None
        self._forget()

    def _forget(self) -> None:
        self._arts: dict[int, ShardArt] = {}
        self._rows: dict[int, int] = {}
        """It maps each copy's key, made of its art's hash and its variant, to its row below."""
        self._surfaces = np.empty(0, object)
        self._corners = np.empty(0, complex)
        """Each is the way from a shard's centre to the corner of its copy."""
        self._zooms = np.empty(0)
        self._bytes = 0

    def held_bytes(self) -> int:
        """Returns the memory that its pictures take."""
        return self._bytes

    def trim(self, limit: int) -> None:
        """Drops all that the last frame did not show, if it holds more than `limit` bytes."""
        if self._bytes <= limit:
            return
        keys = np.unique(self._shown).tolist()
        rows = [self._rows[key] for key in keys]
        self._rows = dict(zip(keys, itertools.count()))
        self._surfaces = self._surfaces[rows]
        self._corners = self._corners[rows]
        self._zooms = self._zooms[rows]
        self._arts = {art: self._arts[art] for art in self._arts.keys() & self._shown_arts.tolist()}
        surfaces = [*self._surfaces, *(art.surface for art in self._arts.values())]
        self._bytes = sum(map(_bytes_of, surfaces))

    def runs(self, view: View) -> Iterator[Run]:
        """Yields the blits of the shards that are in view, lowest first."""
        table = self._table
        self.frame += 1
        tick = self._app.tick - view.behind / table.air.dt
        moment = None if table.is_still else tick
        layout_key = (
            table.revision,
            moment,
            view.scale,
            view.shift,
            view.clip,
            view.surface.get_masks(),
        )
        if layout_key != self._layout_key:
            self._layout_key = layout_key
            self._shown = self._shown_arts = table.living[:0]
            self._runs = self._lay_out(view, tick) if len(table.living) else []
        return iter(self._runs)

    def _lay_out(self, view: View, tick: float) -> list[Run]:
        table = self._table
        slots = table.living
        places, _, angles, _ = table.motions(slots, tick)
        if view.scale.y < 0:
            places = places.conj()
            angles = -angles
        places = places * view.zoom
        reaches = table.forms.measures[:, Form.REACH].take(slots).astype(float) * view.zoom
        left, top, right, bottom = view.clip
        off_x = abs(places.real + view.shift.x - (left + right) / 2) - (right - left) / 2
        off_y = abs(places.imag + view.shift.y - (top + bottom) / 2) - (bottom - top) / 2
        seen = np.flatnonzero(np.maximum(off_x, off_y) < reaches + 2)
        if not len(seen):
            return []
        layers = table.look_values("layer", slots.take(seen)).astype(int)
        if layers.min() < layers.max():
            order = layers.argsort(kind="stable")
            seen = seen[order]
            layers = layers[order]
        slots = slots.take(seen)

        variants = _turns(angles.take(seen), reaches.take(seen)) + _TURNS * self._fades(slots, tick)
        if not view.surface.get_masks()[3]:
            variants += _PACKED
        rows = self._find_copies(slots, variants, view)
        corners = places.take(seen) + self._corners.take(rows)
        rounded = np.floor(corners.view(float).reshape(-1, 2) + 0.5) + view.shift
        xs, ys = rounded.clip(-_FARTHEST_PIXEL, _FARTHEST_PIXEL).astype(int).T.tolist()
        surfaces = self._surfaces.take(rows).tolist()
        blits = list(zip(surfaces, zip(xs, ys, strict=True), strict=True))
        ids = (-1 - slots).tolist()
        starts = [0, *(np.flatnonzero(np.diff(layers)) + 1).tolist(), len(ids)]
        return [
            Run(int(layers[start]), ids[start:stop], blits[start:stop])
            for start, stop in itertools.pairwise(starts)
        ]

    def _find_copies(self, slots: Ints, variants: Ints, view: View) -> Ints:
        """Returns the row of each shard's copy, and makes those that are missing."""
        pixels_per_unit = self._app.service(Physics).pixels_per_unit
        if self._scale != (pixels_per_unit, view.detail.y_up):
            self._scale = pixels_per_unit, view.detail.y_up
            self._forget()
        octaves = (
            round(math.log2(view.zoom / pixels_per_unit) * _ZOOMS_AN_OCTAVE) / _ZOOMS_AN_OCTAVE
        )
        zoom = pixels_per_unit * 2**octaves
        self._shown_arts = self._table.births[:, Birth.ART].take(slots)
        self._shown = self._shown_arts ^ variants
        keys = self._shown.tolist()
        rows = np.fromiter(map(self._rows.get, keys, itertools.repeat(-1)), np.int64, len(keys))
        is_wanting = rows < 0
        if len(self._zooms):
            is_wanting |= self._zooms.take(rows) != zoom
        wanting = np.flatnonzero(is_wanting)
        if len(wanting):
            self._make_room(len(wanting))
            wanted = zip(
                slots[wanting].tolist(),
                self._shown_arts[wanting].tolist(),
                variants[wanting].tolist(),
                strict=True,
            )
            rows[wanting] = [self._copy(*shard, zoom, view) for shard in wanted]
        return rows

    def _make_room(self, count: int) -> None:
        missing = len(self._rows) + count - len(self._zooms)
        if missing > 0:
            more = 0, missing + len(self._zooms) // 2
            self._surfaces = np.pad(self._surfaces, more)
            self._corners = np.pad(self._corners, more)
            self._zooms = np.pad(self._zooms, more)

    def _copy(self, slot: int, art_hash: int, variant: int, zoom: float, view: View) -> int:
        """Returns the row of one copy, after making it if no other shard has just had that done."""
        row = self._rows.setdefault(art_hash ^ variant, len(self._rows))
        if self._zooms[row] == zoom:
            return row
        art = self._arts.get(art_hash)
        if art is None or art.detail != view.detail.texels:
            self._bytes -= _bytes_of(art.surface) if art else 0
            art = self._arts[art_hash] = self._painter.paint(slot, view.detail)
            self._bytes += _bytes_of(art.surface)
        if self._zooms[row]:
            self._bytes -= _bytes_of(self._surfaces[row])
        surface, self._corners[row] = _make_copy(art, variant, zoom)
        self._surfaces[row] = surface
        self._zooms[row] = zoom
        self._bytes += _bytes_of(surface)
        return row

    def _fades(self, slots: Ints, tick: float) -> Ints | int:
        """Returns by how many steps each shard has faded."""
        table = self._table
        if table.is_still:
            return 0
        seconds_left = (table.births[:, Birth.EXPIRES].take(slots) - tick) * table.air.dt
        shares_left = seconds_left / np.maximum(table.look_values("fade", slots), 1e-9)
        return np.asarray(((1 - shares_left) * _FADES).clip(0, _FADES - 1).astype(np.int64))


def _make_copy(art: ShardArt, variant: int, zoom: float) -> tuple[pygame.Surface, complex]:
    """Returns a copy of a picture, and the way from its shard's centre to the copy's corner."""
    turn = variant % _TURNS
    fade = variant % _PACKED // _TURNS
    surface = art.surface
    stretch = zoom / art.texels
    if stretch != 1:
        size = [min(max(round(side * stretch), 1), _LARGEST_COPY) for side in surface.get_size()]
        surface = pygame.transform.scale(surface, size)
    surface = pygame.transform.rotate(surface, turn * (-360 / _TURNS))
    if fade:
        veil = pygame.Surface(surface.get_size(), pygame.SRCALPHA)
        veil.fill((255, 255, 255, 255 - 255 * fade // _FADES))
        surface.blit(veil, (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    if variant & _PACKED:
        surface.set_alpha(255, pygame.RLEACCEL)
    middle = art.middle * cmath.rect(stretch, turn * (math.tau / _TURNS))
    return surface, middle - complex(*surface.get_size()) / 2


def _turns(angles: Floats, reaches: Floats) -> Ints:
    """Returns the number of the angle at which each shard is drawn."""
    steps = 4 >> np.searchsorted(_SIZES, reaches)
    return np.asarray(
        np.rint(angles * (_TURNS / math.tau) / steps).astype(np.int64) * steps % _TURNS
    )


def _bytes_of(surface: pygame.Surface) -> int:
    width, height = surface.get_size()
    return 4 * width * height + _OVERHEAD
