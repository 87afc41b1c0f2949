"""The pictures of shards, as they are blitted: turned, faded and zoomed in steps.

Each copy is made when it is first needed, and is shared by all shards that are drawn alike. A
copy's **variant** is one number for its turn, its fade and whether it is premultiplied.
"""

import cmath
import functools
import math
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from ....ecs import App
from ...geometry import Ints
from ...physics import Points
from ...shards import Birth, Form, ShardTable
from ..art import ShardArt, ShardPainter
from ..budget import Budget
from ..view import Detail

TURNS = 128
FADES = 4
"""A variant is a turn out of `TURNS`, plus `TURNS` for each of the steps that it has faded."""
PREMULTIPLIED = TURNS * 8
"""A variant with this flag has its colours multiplied by their alpha, and blits twice as fast."""
_LARGEST_COPY = 2048
_SMALL_VEIL = 64
_OVERHEAD = 400
"""A Surface and its entry take about this many bytes, besides the pixels."""
_LEAST_SECONDS = 0.0005
_MOST_SECONDS = 0.004
"""A frame in a hurry makes copies for the first of these, and while it stays behind for up to the
second. A shard that has nothing to show may always use the second."""
_PRESSED_SECONDS = 0.0002
"""The frame of a break has only this long."""
_HEADROOM = 0.98
"""Trimming goes down to this share of the limit, so that it is not needed in every frame."""


@dataclass(slots=True)
class _Original:
    """The picture that copies are made from. It is kept for as long as it has any."""

    art: ShardArt
    copies: int = 0


class _Want(NamedTuple):
    """A shard whose copy is missing, or is for another zoom."""

    stand_in: int
    """This is the row of another copy of its picture, or -1."""
    slot: int
    art_hash: int
    variant: int


class ShardCopies:
    """Keeps copies as rows in arrays, and drops those that have gone unused for longest."""

    def __init__(self, app: App) -> None:
        self.surfaces = np.empty(0, object)
        self.corners: Points = np.empty(0, complex)
        """Each is the way from a shard's centre to the corner of its copy."""
        self.bytes = 0
        """Its pictures take this much memory."""
        self.is_behind = False
        """It is true if the last `find` gave some stand-ins."""
        self._table = app.service(ShardTable)
        self._painter = ShardPainter(app)
        self._originals: dict[int, _Original] = {}
        self._rows: dict[int, int] = {}
        """It maps each copy's key, made of its art's hash and its variant, to its row."""
        self._free_rows: list[int] = []
        self._keys = np.empty(0, np.int64)
        self._hashes = np.empty(0, np.int64)
        self._zooms = np.empty(0)
        """A free row has 0."""
        self._last_uses = np.empty(0, np.int64)
        self._shown = np.zeros(1, np.int64)
        """For each slot, this is the row that it last showed. That may hold another copy by now."""
        self._finds = 0
        self._seconds = _LEAST_SECONDS
        self._add_free_rows()

    def find(
        self, slots: Ints, variants: Ints, zoom: float, detail: Detail, budget: Budget
    ) -> Ints:
        """Returns the row of each shard's copy.

        On a limited budget, a shard may keep its last copy, or else get that of a shard that is
        much alike.
        """
        self._finds += 1
        hashes = self._table.births[:, Birth.ART].take(slots)
        keys = hashes ^ variants
        if len(self._shown) != len(self._table.births):
            self._shown = np.resize(self._shown, len(self._table.births))
        last_rows = self._shown.take(slots).tolist()
        rows = np.fromiter(map(self._rows.get, keys.tolist(), last_rows), np.int64, len(keys))
        wanting = ((self._keys.take(rows) != keys) | (self._zooms.take(rows) != zoom)).nonzero()[0]
        was_behind = self.is_behind
        self.is_behind = False
        if len(wanting):
            # Another shard is first each time, so that all get their turn when time is short.
            first = self._finds * 7919 % len(wanting)
            wanting = np.concatenate((wanting[first:], wanting[:first]))
            columns = (column.take(wanting).tolist() for column in (rows, slots, hashes, variants))
            self._seconds = min(2 * self._seconds, _MOST_SECONDS) if was_behind else _LEAST_SECONDS
            rows[wanting] = self._supply(list(map(self._want, *columns)), zoom, detail, budget)
        self._last_uses[rows] = self._finds
        self._shown[slots] = rows
        return rows

    def _want(self, row: int, slot: int, art_hash: int, variant: int) -> _Want:
        """Returns a shard's want. The row that it has stands in, if that is still its picture."""
        difference = self._keys.item(row) ^ art_hash ^ variant
        is_usable = 0 <= difference < PREMULTIPLIED and self._zooms.item(row) > 0
        return _Want(row if is_usable else -1, slot, art_hash, variant)

    def _supply(self, wants: list[_Want], zoom: float, detail: Detail, budget: Budget) -> Ints:
        """Returns a row for each want. The shards that have nothing to show are served first."""
        start = time.perf_counter()
        rows = np.empty(len(wants), np.int64)
        examples: dict[tuple[int, int, int], int] = {}
        for index in sorted(range(len(wants)), key=lambda index: wants[index].stand_in >= 0):
            stand_in, slot, art_hash, variant = wants[index]
            seconds = _MOST_SECONDS if stand_in < 0 else self._seconds
            if budget.is_pressed:
                seconds = _PRESSED_SECONDS
            is_late = budget.is_limited and time.perf_counter() - start > seconds
            self.is_behind |= is_late
            if not is_late:
                rows[index] = self._make(slot, art_hash, variant, zoom, detail)
            elif stand_in >= 0:
                rows[index] = stand_in
            else:
                kind = self._kind_of(slot, variant, zoom)
                if kind not in examples:
                    examples[kind] = self._make(slot, art_hash, variant, zoom, detail)
                rows[index] = examples[kind]
        return rows

    def _kind_of(self, slot: int, variant: int, zoom: float) -> tuple[int, int, int]:
        """Returns a value that is equal for shards of one look, size and fade."""
        long, short = self._table.forms.measures[slot, Form.LONG : Form.AXIS].tolist()
        size = round(math.log2(1 + long * short * zoom**2))
        return self._table.births.item(slot, Birth.LOOK), size, variant // TURNS

    def _make(self, slot: int, art_hash: int, variant: int, zoom: float, detail: Detail) -> int:
        """Returns the row of one copy, after making it if no other shard has just had that done."""
        row = self._rows.get(art_hash ^ variant, -1)
        if row >= 0 and self._zooms[row] == zoom:
            return row
        original = self._original(slot, art_hash, detail)
        if row < 0:
            if not self._free_rows:
                self._add_free_rows()
            row = self._rows[art_hash ^ variant] = self._free_rows.pop()
            self._hashes[row] = art_hash
            self._keys[row] = art_hash ^ variant
            original.copies += 1
        else:
            self.bytes -= _bytes_of(self.surfaces[row])
        surface, self.corners[row] = _copy_of(original.art, variant, zoom)
        self.surfaces[row] = surface
        self._zooms[row] = zoom
        self.bytes += _bytes_of(surface)
        return row

    def _original(self, slot: int, art_hash: int, detail: Detail) -> _Original:
        original = self._originals.get(art_hash)
        if original and original.art.detail == detail.texels:
            return original
        art = self._painter.paint(slot, detail)
        self.bytes += 2 * _bytes_of(art.surface)
        if original:
            self.bytes -= 2 * _bytes_of(original.art.surface)
            original.art = art
        return self._originals.setdefault(art_hash, _Original(art))

    def _add_free_rows(self) -> None:
        size = len(self._zooms)

        def grown(column: NDArray[Any]) -> NDArray[Any]:
            return np.concatenate([column, np.zeros(size // 2 + 64, column.dtype)])

        self.surfaces = grown(self.surfaces)
        self.corners = grown(self.corners)
        self._zooms = grown(self._zooms)
        self._last_uses = grown(self._last_uses)
        self._hashes = grown(self._hashes)
        self._keys = grown(self._keys)
        self._free_rows = list(range(len(self._zooms) - 1, size - 1, -1))

    def trim(self, limit: int) -> None:
        """Drops old copies until it is within a limit, but none that the last `find` gave."""
        if self.bytes <= limit:
            return
        unused = ((self._zooms > 0) & (self._last_uses < self._finds)).nonzero()[0]
        for row in unused[self._last_uses[unused].argsort(kind="stable")].tolist():
            if self.bytes <= limit * _HEADROOM:
                break
            self._drop(row)

    def _drop(self, row: int) -> None:
        art_hash = self._hashes.item(row)
        del self._rows[self._keys.item(row)]
        self.bytes -= _bytes_of(self.surfaces[row])
        self.surfaces[row] = None
        self._zooms[row] = 0
        self._free_rows.append(row)
        original = self._originals[art_hash]
        original.copies -= 1
        if not original.copies:
            self.bytes -= 2 * _bytes_of(self._originals.pop(art_hash).art.surface)


def _copy_of(art: ShardArt, variant: int, zoom: float) -> tuple[pygame.Surface, complex]:
    """Returns a copy of a picture, and the way from its shard's centre to the copy's corner."""
    turn = variant % TURNS
    fade = variant % PREMULTIPLIED // TURNS
    is_premultiplied = variant >= PREMULTIPLIED
    surface = art.premultiplied if is_premultiplied else art.surface
    stretch = zoom / art.texels
    if stretch != 1:
        size = [min(max(round(side * stretch), 1), _LARGEST_COPY) for side in surface.get_size()]
        surface = pygame.transform.scale(surface, size)
    surface = pygame.transform.rotate(surface, turn * (-360 / TURNS))
    if fade:
        side = 1 << (max(*surface.get_size(), _SMALL_VEIL) - 1).bit_length()
        veil = _veil(fade, is_premultiplied, side)
        surface.blit(veil, (0, 0), special_flags=pygame.BLEND_RGBA_MULT)
    middle = art.middle * cmath.rect(stretch, turn * (math.tau / TURNS))
    return surface, middle - complex(*surface.get_size()) / 2


@functools.lru_cache(2 * FADES)
def _veil(fade: int, is_premultiplied: bool, side: int) -> pygame.Surface:
    """Returns a square to multiply a copy by. pygame does that far faster than a blending fill."""
    alpha = 255 - 255 * fade // FADES
    level = alpha if is_premultiplied else 255
    veil = pygame.Surface((side, side), pygame.SRCALPHA)
    veil.fill((level, level, level, alpha))
    return veil


def _bytes_of(surface: pygame.Surface) -> int:
    width, height = surface.get_size()
    return 4 * width * height + _OVERHEAD
