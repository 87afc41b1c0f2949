"""The table of everything that a draw list shows.

An entity has the same row here as in `App.poses`. Its numbers are kept in arrays, so that a whole
frame is culled, placed and sorted at once. A point is a complex number, which is quick to turn.
"""

import cmath
import functools
import math
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ...destruction import Destructibles, Piece
from ...geometry import Floats, Ints
from ...images import Sprite
from ...physics import Body, Points
from ..art import TILE, Art, ArtCache, PieceArt
from .broken_edges import PLACE, has_lost_matter, place_of
from .lazy_tiles import LARGEST_EAGER, LazyTiles
from .neighbours import Neighbours
from .parents import Parents
from .stamp import Placing
from .stand_ins import StandIns
from .tiled_art import TiledArt

_LARGEST_MOVING = 8 * TILE
"""Moving art is tiled if it is more texels across than this. Static art is, if over one tile."""
_PATIENCE = 4
"""The frames for which a thing that is not a piece must be still before it gets an exact copy.
A game that draws twice in a tick would otherwise pay for one in every frame."""
_NEVER_FADES = math.inf, 1.0


class Lineup(NamedTuple):
    """The rows that are in use, in the order in which they are drawn, and what each frame reads."""

    rows: Ints
    middles: Points
    radii: Floats
    """These two are in the world's units."""
    texels: Floats
    details: set[float]
    """These are the different values in `texels`."""
    first_fade: float
    """Nothing begins to fade before this tick."""


class ArtRows:
    """Holds each drawn entity's art, and what is known about how it is shown, by row."""

    def __init__(self, app: App, neighbours: Neighbours, is_lazy: bool) -> None:
        self._app = app
        self._neighbours = neighbours
        self._is_lazy = is_lazy
        self.row_of: dict[int, int] = {}
        """The row of each entity that has art."""
        self.arts: dict[int, Art] = {}
        self.tiled_arts: dict[int, TiledArt] = {}
        """The tiles of each row whose art is too large to be drawn as one picture."""
        self.parents = Parents()
        self.sortings = 0
        """It counts how often the drawing order has been worked out."""
        self._lineup: Lineup | None = None

        # These arrays describe the art, and are set when it is added.
        self.in_use = np.zeros(0, bool)
        self.is_tiled = np.zeros(0, bool)
        self.is_shared = np.zeros(0, bool)
        """Whether other things may have the very same art."""
        self.layer = np.zeros(0, np.int64)
        self.original = np.zeros(0, np.int64)
        """The entity that it has broken from, or else itself. A piece keeps that one's depth."""
        self.texels = np.zeros(0)
        """The art's texels for each unit of the world, which may be those of an earlier zoom."""
        self.middle = np.zeros(0, complex)
        """The middle of the art, in texels from the entity's origin."""
        self.half_size = np.zeros(0, complex)
        self.radius = np.zeros(0)
        """The texels from the middle of the art to a corner, and one more."""
        self.patience = np.zeros(0, np.int64)
        """The frames at rest after which it is due an exact copy."""
        self.fading = np.zeros((0, 2))
        """The tick at which it is gone, and the number of ticks over which it fades before that."""
        self.has_broken_edges = np.zeros(0, bool)
        """Whether it is a piece with broken edges, which show while it is out of its place."""
        self.place = np.zeros(0, PLACE)
        """Where in the original such a piece belongs."""

        # These describe the copy of the art that is on the screen. `TurnedCopies` updates them.
        self.surface = np.zeros(0, object)
        self.is_solid = np.zeros(0, bool)
        """Whether each of its pixels is either clear or opaque."""
        self.shows_broken_edges = np.zeros(0, bool)
        self.copy_angle = np.zeros(0)
        """The angle that the copy is turned to, or NaN if a new copy is needed."""
        self.copy_corner = np.zeros(0, complex)
        """The copy's top left corner, in pixels from the middle of the art."""
        self.exact_pose = np.zeros((0, 3))
        """The screen pose for which the copy is exact, or NaN for a quick copy."""
        self.last_pose = np.zeros((0, 3))
        """Its x, y and angle on the screen when it was last in view, or NaN if it is new."""
        self.frames_still = np.zeros(0, np.int64)
        self.last_seen = np.zeros(0, np.int64)
        """The number of the last layout in which it was in view."""
        self.bytes = np.zeros(0, np.int64)
        """The most memory that its stamp and its copy can take."""

    def grow_to(self, count: int) -> None:
        """Lengthens every array to `count` rows."""
        missing = count - len(self.in_use)
        if not missing:
            return
        for name, array in list(vars(self).items()):
            if isinstance(array, np.ndarray):
                blank_rows = np.zeros((missing, *array.shape[1:]), array.dtype)
                setattr(self, name, np.concatenate([array, blank_rows]))

    @property
    def has_changed(self) -> bool:
        """Whether any art has come, gone or grown since `lineup` was last called."""
        return self._lineup is None

    def lineup(self) -> Lineup:
        """Returns the rows that are in use, sorted by layer, by original and by entity."""
        if self._lineup is None:
            rows = self.in_use.nonzero()[0]
            keys = self._app.poses.entity[rows], self.original[rows], self.layer[rows]
            rows = rows[np.lexsort(keys)]
            texels = self.texels[rows]
            last_ticks, fade_ticks = self.fading.take(rows, axis=0).T
            self._lineup = Lineup(
                rows,
                np.asarray(self.middle[rows] / texels, complex),
                self.radius[rows] / texels,
                texels,
                details=set(texels.tolist()),
                first_fade=min((last_ticks - fade_ticks).tolist(), default=math.inf),
            )
            self.sortings += 1
        return self._lineup

    def art_of(self, entity: int) -> Art | None:
        """Returns an entity's art, if it has a row."""
        return self.arts.get(self.row_of.get(entity, -1))

    def tiles_of(self, entity: int) -> TiledArt | None:
        """Returns an entity's tiles, if it has a row and its art is tiled."""
        return self.tiled_arts.get(self.row_of.get(entity, -1))

    def placing(self, row: int, pose: list[float], zoom: float) -> Placing:
        """Returns where a row's texels go when its entity is at a pose on the screen."""
        x, y, angle = pose
        first_texel = complex(x, y) - complex(*self.arts[row].origin) * cmath.rect(zoom, angle)
        return Placing(first_texel.real, first_texel.imag, angle, zoom)

    def add(self, cache: ArtCache, entities: set[int]) -> None:
        """Fills a row for each of these entities that has something to show."""
        app = self._app
        pose_rows = app.poses.row_of
        records: list[tuple[float, ...]] = []
        places = {}
        a_piece_of: dict[int, int] = {}  # by each original
        for entity, art, components in cache.arts(entities):
            sprite = components.get(Sprite)
            body = components.get(Body)
            piece = components.get(Piece)
            row = self.row_of[entity] = pose_rows[entity]
            self.arts[row] = art

            left, top, right, bottom = art.window
            moves = body is not None and body.type != "static"
            largest = _LARGEST_MOVING if moves else TILE
            is_tiled = right - left > largest or bottom - top > largest
            if is_tiled:
                is_lazy = self._is_lazy and math.prod(art.window.shape) > LARGEST_EAGER
                stand_ins = StandIns(functools.partial(cache.art_of, entity))
                tiled_type = LazyTiles if is_lazy else TiledArt
                self.tiled_arts[row] = tiled_type(art, cache.detail, stand_ins, self.parents.pixels)

            fading = _NEVER_FADES
            patience = _PATIENCE
            if piece is not None:
                patience = 1
                if piece.expires is not None:
                    fading = self._fading(entity, piece.expires)
                a_piece_of[piece.source] = entity
                may_show_edges = art.gets_broken_edges and moves and not is_tiled
                if may_show_edges and (entity != piece.source or has_lost_matter(app, entity)):
                    places[row] = place_of(app, piece)
            layer = sprite.layer if sprite else 0
            depth = layer, piece.source if piece else entity
            kind = is_tiled, not isinstance(art, PieceArt), patience
            records.append((row, *kind, *depth, *fading, *art.window, *art.origin))
        for entity in a_piece_of.values():
            self._neighbours.note_drawn(app.service(Destructibles).of(entity))
        if records:
            self._write_records(records, cache.detail.texels)
        if places:
            rows = np.fromiter(places, np.intp)
            self.has_broken_edges[rows] = True
            self.place[rows] = np.fromiter(places.values(), PLACE)

    def _write_records(self, records: list[tuple[float, ...]], texels: float) -> None:
        """Writes what `add` has gathered, a whole array at a time."""
        table = np.array(records, float)
        rows = table[:, 0].astype(int)
        self.is_tiled[rows] = table[:, 1]
        self.is_shared[rows] = table[:, 2]
        self.patience[rows] = table[:, 3]
        self.layer[rows] = table[:, 4]
        self.original[rows] = table[:, 5]
        self.fading[rows] = table[:, 6:8]
        top_left, bottom_right, origin = table[:, 8:].copy().view(complex).T
        self.middle[rows] = (top_left + bottom_right) / 2 - origin
        self.half_size[rows] = (bottom_right - top_left) / 2
        self.radius[rows] = np.abs(bottom_right - top_left) / 2 + 1
        self.texels[rows] = texels
        self.in_use[rows] = True
        self.has_broken_edges[rows] = self.shows_broken_edges[rows] = False
        self.copy_angle[rows] = self.last_pose[rows] = np.nan
        self._lineup = None

    def _fading(self, entity: int, expires: int) -> tuple[float, float]:
        """Returns a row of `fading` for a piece of rubble that expires at a tick."""
        seconds = self._app.service(Destructibles).of(entity).settings.rubble.fade
        return expires + 1, max(seconds * self._app.settings.tick_rate, 1e-9)

    def replace_tiled_art(self, row: int, art: Art) -> None:
        """Gives a tiled row newer art of the same thing, and keeps the tiles that it has made."""
        old_window = self.arts[row].window
        self.tiled_arts[row].art = self.arts[row] = art
        has_grown = not old_window.holds(art.window)
        if has_grown:
            top_left = complex(*art.window[:2])
            bottom_right = complex(*art.window[2:])
            self.middle[row] = (top_left + bottom_right) / 2 - complex(*art.origin)
            self.radius[row] = abs(bottom_right - top_left) / 2 + 1
            self.tiled_arts[row].cover(art.window)
            self._lineup = None

    def remove(self, entity: int) -> int:
        """Frees an entity's row, and returns its number."""
        row = self.row_of.pop(entity)
        del self.arts[row]
        self.tiled_arts.pop(row, None)
        self.in_use[row] = False
        self._lineup = None
        return row
