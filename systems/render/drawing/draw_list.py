"""Follows the entities that have art, and gives each frame's blits.

Hooks tell a draw list what has changed. At the next frame it looks up the art of those entities,
and puts it in its table (`art_rows.py`). Then it finds the rows that are in view, has their copies
renewed (`turned_copies.py`), and groups them into runs. If nothing has changed or moved, it gives
the last frame's runs again.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ....ecs import App, Box
from ...destruction import Destructible, Piece, PieceDamage, may_be_cracked
from ...geometry import Window
from ...physics import Body
from ..art import ArtCache, BackWallCache, PieceArt
from ..view import View
from .art_rows import ArtRows
from .neighbours import Neighbours
from .stamp import Placing
from .turned_copies import InView, TurnedCopies

_REPAINTS = 2
"""The most pieces that a frame paints again because a neighbour changed. The others wait."""
_FARTHEST_PIXEL = 1e9
"""Blits are kept within this distance, since pygame takes only 32-bit coordinates."""


class Run(NamedTuple):
    """Things of one layer that are drawn one after another, with one call of `Surface.blits`."""

    layer: int
    entities: list[int]
    """The entity of each blit. A tiled thing is a run by itself: one entity with many blits."""
    blits: Any
    """Pairs of a picture and its top left corner on the screen."""


class DrawList:
    """Turns the art of a world's entities into blits, doing as little as it can in each frame."""

    _CACHE_TYPE = ArtCache

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        """With `is_lazy`, the pictures of very large art are made only when they are looked at."""
        self.frame = 0
        """The number of frames that it has given blits for."""
        self.revision = 0
        """Goes up whenever a picture that it has handed out may change in place."""
        self._app = app
        self._neighbours = Neighbours()
        self._table = ArtRows(app, self._neighbours, is_lazy)
        self._copies = TurnedCopies(app, self._table)
        self._art_cache: ArtCache | None = None
        self._zoom = 1.0
        self._changed: set[int] = set()
        """The entities whose art is to be looked up at the next frame."""
        self._awaiting_repaint: dict[int, None] = {}
        """The pieces whose edges are out of date, in the order in which they will be painted."""
        self._runs: list[Run] = []
        """The last layout. In it, a tiled thing has its `Placing` instead of blits."""
        self._layout_key: object = None
        """All that the last layout depended on, apart from the art."""
        self._is_unsettled = False
        """Whether the next frame needs a new layout even if nothing moves."""

    def mark_changed(self, entity: int) -> None:
        """Has an entity's art looked up again at the next frame."""
        self._drop(entity)
        self._changed.add(entity)

    def mark_many_changed(self, entities: set[int]) -> None:
        """Has the art of these entities looked up again at the next frame."""
        for entity in entities & self._table.row_of.keys():
            self._drop(entity)
        self._changed |= entities

    def mark_all_changed(self) -> None:
        """Has all the art that it holds looked up again at the next frame."""
        for entity in list(self._table.row_of):
            self.mark_changed(entity)

    def mark_box_changed(self, entity: int, box: Box) -> None:
        """Has a part of an entity's art painted again. The art must have kept its size."""
        self.revision += 1
        tiles = self._table.tiles_of(entity)
        if self._art_cache is not None and tiles is not None:
            tiles.mark_stale(self._art_cache.detail.window(box))
        else:
            self.mark_changed(entity)

    def remove(self, entity: int) -> None:
        """Stops drawing an entity."""
        self._drop(entity)
        self._changed.discard(entity)

    def note_piece_removed(self, entity: int, piece: Piece) -> None:
        """Notes that the pieces beside one that goes may look different."""
        art = self._table.art_of(entity)
        self._neighbours.note_change(piece.source, None if art is None else art.window)

    def note_damage(self, damage: PieceDamage) -> None:
        """Has a damaged piece painted again: only where it was damaged, if its art is tiled."""
        self.revision += 1
        art_cache = self._art_cache
        if art_cache is None or damage.breakable.family.released:
            return
        window = self._note_wound(art_cache, damage)
        art = self._art_that_fits_old_tiles(art_cache, damage.entity)
        if art is None:
            self.mark_changed(damage.entity)
            return
        row = self._table.row_of[damage.entity]
        self._table.replace_tiled_art(row, art)
        if window is not None:
            margin = art.skin.fringe + art.skin.widest_band
            if damage.breakable.marks:  # whose pixels may be several texels wide
                margin += math.ceil(art.skin.texels_per_pixel)
            self._table.tiled_arts[row].mark_stale(window.grown(margin))

    def _note_wound(self, art_cache: ArtCache, damage: PieceDamage) -> Window | None:
        """Tells the sheets and the neighbours where damage shows, and returns those texels."""
        if not damage.box:
            return None
        family = damage.breakable.family
        art_cache.sheets.add_wound(family, damage.box)
        window = art_cache.detail.window(damage.box)
        if damage.regrown and may_be_cracked(family):
            # The cracks all round a chunk may go when it is replaced.
            window = window.joined(art_cache.detail.window(damage.regrown))
        self._neighbours.note_change(damage.breakable.source, window)
        return window

    def _art_that_fits_old_tiles(self, art_cache: ArtCache, entity: int) -> PieceArt | None:
        """Returns a static, tiled piece's present art, if its undamaged tiles are still right."""
        if self._table.tiles_of(entity) is None:
            return None
        body = self._app.try_component(entity, Body)
        if body is None or body.type != "static":
            return None
        old = self._table.art_of(entity)
        new = next((art for _, art, _ in art_cache.arts([entity])), None)
        if not (isinstance(old, PieceArt) and isinstance(new, PieceArt)):
            return None
        return new if new.skin.lineage == old.skin.lineage else None

    def _drop(self, entity: int) -> None:
        if entity in self._table.row_of:
            self._awaiting_repaint.pop(entity, None)
            row = self._table.remove(entity)
            self._copies.release(row)

    def runs(self, view: View) -> Iterator[Run]:
        """Yields the blits of all that is in view, lowest first. Call it once a frame."""
        self.frame += 1
        self._update_art(view)
        layout_key = self._app.poses.revision, view.behind, view.scale, view.shift, view.clip
        if self._table.has_changed or layout_key != self._layout_key or self._is_unsettled:
            shown = self._find_in_view(view)
            self._is_unsettled = self._copies.update(shown, view)
            self._runs = self._group_into_runs(shown, view)
            self._layout_key = layout_key
        for run in self._runs:
            if isinstance(run.blits, Placing):
                tiles = self._table.tiled_arts[self._table.row_of[run.entities[0]]]
                yield Run(run.layer, run.entities, tiles.blits(run.blits, view, self.frame))
            else:
                yield run
        if self._art_cache is not None:
            self._art_cache.sheets.end_frame()

    def _update_art(self, view: View) -> None:
        """Brings the table up to date with all that has changed since the last frame."""
        cache = self._art_cache
        if cache is None or cache.detail != view.detail or not cache.is_up_to_date():
            self.mark_all_changed()
            cache = self._art_cache = self._CACHE_TYPE(self._app, view.detail)
        self._table.grow_to(len(view.poses))
        if view.zoom != self._zoom:
            self._zoom = view.zoom
            self._copies.outdate_all()
        self._repaint_neighbours()
        if self._changed:
            self._table.add(cache.arts(self._changed & self._app.poses.row_of.keys()))
            self._changed.clear()

    def _repaint_neighbours(self) -> None:
        """Has the pieces painted again whose edges have changed because another piece has."""
        for entity, windows in self._neighbours.take_outdated(self._table.art_of):
            art = self._table.art_of(entity)
            tiles = self._table.tiles_of(entity)
            if tiles is None or not isinstance(art, PieceArt):
                self._awaiting_repaint[entity] = None
                continue
            self.revision += 1
            if windows is None:
                windows = art.windows_of_lost_chunks()
            for window in windows:
                tiles.mark_stale(window.grown(art.skin.fringe))
        for entity in list(itertools.islice(self._awaiting_repaint, _REPAINTS)):
            self.mark_changed(entity)

    def _find_in_view(self, view: View) -> InView:
        """Returns the rows whose art may reach into the view, and where they are on the screen."""
        table = self._table
        rows = table.drawing_order()
        zoom = view.zoom / view.detail.texels
        angle_sign = math.copysign(1, view.scale.y)  # with y up, angles turn the other way
        poses = view.poses.take(rows, axis=0) * (*view.scale, angle_sign)
        middles = table.middle.take(rows) * zoom * np.exp(1j * poses[:, 2])
        middles += poses[:, 0] + 1j * poses[:, 1]

        radii = table.radius.take(rows) * zoom
        x = middles.real + view.shift.x
        y = middles.imag + view.shift.y
        left, top, right, bottom = view.clip
        is_seen = (x + radii > left) & (x - radii < right)
        is_seen &= (y + radii > top) & (y - radii < bottom)
        if not is_seen.all():
            rows = rows.compress(is_seen)
            poses = poses.compress(is_seen, axis=0)
            middles = middles.compress(is_seen)
        return InView(rows, poses, middles, zoom)

    def _group_into_runs(self, shown: InView, view: View) -> list[Run]:
        """Starts a new run at each new layer, and before and after each tiled thing."""
        table = self._table
        rows = shown.rows
        if not len(rows):
            return []
        exact_corners = (shown.middles + table.copy_corner.take(rows)).view(float).reshape(-1, 2)
        rounded = np.floor(exact_corners + 0.5) + view.shift
        limited = np.minimum(np.maximum(rounded, -_FARTHEST_PIXEL), _FARTHEST_PIXEL)
        corners = limited.astype(int).tolist()
        surfaces = table.surface.take(rows).tolist()
        entities = self._app.poses.entity.take(rows).tolist()
        is_tiled = table.is_tiled[rows]
        layers = table.layer[rows]
        starts = np.flatnonzero((layers[1:] != layers[:-1]) | is_tiled[1:] | is_tiled[:-1]) + 1

        runs = []
        blits: Any
        for start, stop in itertools.pairwise([0, *starts.tolist(), len(rows)]):
            if is_tiled[start]:
                blits = table.placing(int(rows[start]), shown.poses[start].tolist(), shown.zoom)
            else:
                blits = list(zip(surfaces[start:stop], corners[start:stop], strict=True))
            runs.append(Run(int(layers[start]), entities[start:stop], blits))
        return runs

    def held_bytes(self) -> int:
        """Returns the most memory that its stamps, turned copies and tiles can be taking."""
        in_tiles = sum(tiles.bytes for tiles in self._table.tiled_arts.values())
        return int(self._table.bytes.sum()) + in_tiles

    def trim(self, limit: int) -> None:
        """Drops all that the last frame did not show, if it holds more than `limit` bytes."""
        if self.held_bytes() <= limit:
            return
        self._copies.release_unseen()
        for tiles in self._table.tiled_arts.values():
            tiles.keep_only_shown(self.frame)


class BackWallList(DrawList):
    """Draws each back wall one layer under the thing that it belongs to.

    Most worlds have no back wall, so it ignores all other entities as early as it can.
    """

    _CACHE_TYPE = BackWallCache

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        super().__init__(app, is_lazy)
        self._owners: set[int] = set()
        """The entities that have had a back wall, even if they are hidden."""

    def mark_changed(self, entity: int) -> None:
        """Has an entity's back wall looked up again, if it has one or has had one."""
        settings = self._app.try_component(entity, Destructible)
        if settings is not None and settings.back_wall is not None:
            self._owners.add(entity)
        if entity in self._owners:
            super().mark_changed(entity)

    def mark_many_changed(self, entities: set[int]) -> None:
        """Marks only known owners. A new owner is marked when its `destructible` is added."""
        super().mark_many_changed(entities & self._owners)

    def remove(self, entity: int) -> None:
        """Stops drawing an entity's back wall."""
        self._owners.discard(entity)
        super().remove(entity)

    def note_damage(self, damage: PieceDamage) -> None:
        """Has the back wall of a damaged piece painted again, if it has one."""
        if damage.entity in self._table.row_of:
            super().note_damage(damage)

    def runs(self, view: View) -> Iterator[Run]:
        """Yields the blits of the back walls that are in view, lowest first."""
        if self._table.row_of or self._changed:
            for layer, entities, blits in super().runs(view):
                yield Run(layer - 1, entities, blits)
