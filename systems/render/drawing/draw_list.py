"""Follows the entities that have art, and gives each frame's blits.

Hooks tell a draw list what has changed. At the next frame it looks up the art of those entities,
and puts it in its table (`art_rows.py`). Then it finds the rows that are in view, has their copies
renewed (`turned_copies.py`), and groups them into runs. If nothing has changed or moved, it gives
the last frame's runs again. What a frame has no time to paint (`budget.py`) gets a stand-in.
"""

import itertools
import math
import weakref
from typing import NamedTuple

import numpy as np
import pygame

from ....ecs import App, Box
from ...destruction import Destructible, Piece, PieceDamage, may_be_cracked
from ...geometry import Ints, Window
from ...physics import Body, Physics
from ..art import TILE, Argb, ArtCache, BackWallCache, PieceArt, darkened
from ..view import Detail, View
from .art_rows import ArtRows
from .detail_changes import DetailChanges
from .neighbours import Neighbours
from .overviews import tend_overviews
from .runs import Blits, Run, whole_pixels
from .stamp import Placing
from .tiled_art import TiledArt
from .turned_copies import InView, TurnedCopies

_REPAINTS = 2
"""The most pieces that a frame paints again because a neighbour changed. The others wait."""
_MANY_DRAFTS = 4
"""With this many drafts to finish, painting their whole wounds is quicker than painting each."""
_LARGEST_ERASED = 3 * TILE
"""A crater of up to this many texels across is erased at once, whether or not it is in view."""


class _Span(NamedTuple):
    """The part of the things in view that makes one `Run`."""

    layer: int
    entities: list[int]
    part: slice
    is_tiled: bool


class _Erased(NamedTuple):
    """What some tiles showed around a crater, before it was erased from them."""

    damage: weakref.ref[PieceDamage]
    detail: Detail
    window: Window
    pixels: Argb


class DrawList:
    """Turns the art of a world's entities into blits, doing as little as it can in each frame."""

    _CACHE_TYPE = ArtCache

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        """With `is_lazy`, the pictures of very large art are made only when they are looked at."""
        self.frame = 0
        """The number of frames that it has given blits for."""
        self.revision = 0
        """Goes up whenever a picture that it has handed out may change in place."""
        self.erased: _Erased | None = None
        """This was where the latest crater is. It is a good draft of the back wall there."""
        self._app = app
        self._neighbours = Neighbours()
        self._table = ArtRows(app, self._neighbours, is_lazy)
        self._copies = TurnedCopies(app, self._table)
        self._details = DetailChanges(app, self._table, self._copies)
        self._art_cache: ArtCache | None = None
        self._zoom = 1.0
        self._changed: set[int] = set()
        """The entities whose art is to be looked up at the next frame."""
        self._awaiting_repaint: dict[int, None] = {}
        """The pieces whose edges are out of date, in the order in which they will be painted."""
        self._runs: list[Run] = []
        """The last layout. In it, a tiled thing has no blits."""
        self._tiled: list[tuple[int, TiledArt, Placing]] = []
        """Each tiled thing in it has the index of its run, its tiles and its placing."""
        self._spans: list[_Span] = []
        self._spans_key: object = None
        """This says which rows and which art the spans are of."""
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
        if tiles is None:
            self.mark_changed(entity)
        else:
            tiles.mark_harmed(box)

    def remove(self, entity: int) -> None:
        """Stops drawing an entity."""
        self._drop(entity)
        self._changed.discard(entity)

    def note_piece_removed(self, entity: int, piece: Piece) -> None:
        """Notes that the pieces beside one that goes may look different."""
        art = self._table.art_of(entity)
        box = None if art is None else self._detail_of(entity).box(art.window)
        self._neighbours.note_change(piece.source, box)

    def _detail_of(self, entity: int) -> Detail:
        """Returns the detail of the art that an entity has in the table."""
        assert self._art_cache is not None
        texels = self._table.texels.item(self._table.row_of[entity])
        return Detail(texels, self._art_cache.detail.y_up)

    def note_damage(self, damage: PieceDamage) -> None:
        """Has a damaged piece painted again: only where it was damaged, if its art is tiled."""
        self.revision += 1
        art_cache = self._art_cache
        if art_cache is None or damage.breakable.family.released:
            return
        if damage.box:
            art_cache.sheets.add_wound(damage.breakable.family, damage.box)
            box = _with_lost_cracks(damage.box, damage)
            self._neighbours.note_change(damage.breakable.source, box)
        art = self._art_that_fits_old_tiles(art_cache, damage)
        if art is None:
            self.mark_changed(damage.entity)
            return
        row = self._table.row_of[damage.entity]
        self._table.replace_tiled_art(row, art)
        if damage.box:
            tiles = self._table.tiled_arts[row]
            self._table.parents.remember(art, tiles)
            self._mark_tiles(tiles, art, damage, damage.box)

    def _mark_tiles(self, tiles: TiledArt, art: PieceArt, damage: PieceDamage, box: Box) -> None:
        """Tells a piece's tiles where the damage in a box shows."""
        margin = art.skin.fringe + art.skin.widest_band
        if damage.breakable.marks:  # whose pixels may be several texels wide
            margin += math.ceil(art.skin.texels_per_pixel)
        tiles.mark_stale(tiles.detail.window(_with_lost_cracks(box, damage)).grown(margin))
        if art.matter == tiles.matter_shown:  # cracks and marks can wait
            tiles.stand_ins.mark_stale(box)
            return
        window = tiles.detail.window(box).grown(1)
        if damage.hole is None or max(window.shape) > _LARGEST_ERASED:
            tiles.mark_harmed(box)
            return
        pixels = tiles.shown_in(window)
        tiles.show_harm(box, pixels & ~art.silhouette([damage.hole], window), window)
        self.erased = _Erased(weakref.ref(damage), tiles.detail, window, pixels)

    def _art_that_fits_old_tiles(self, art_cache: ArtCache, damage: PieceDamage) -> PieceArt | None:
        """Returns a static, tiled piece's present art, if its undamaged tiles are still right."""
        entity = damage.entity
        if self._table.tiles_of(entity) is None:
            return None
        body = self._app.try_component(entity, Body)
        if body is None or body.type != "static":
            return None
        old = self._table.art_of(entity)
        has_only_lost = damage.box and (damage.is_cut or not damage.regrown)
        if has_only_lost and isinstance(old, PieceArt):
            return old.diminished(self._app.component(entity, Piece))
        new = art_cache.art_of(entity, self._detail_of(entity))
        if not (isinstance(old, PieceArt) and isinstance(new, PieceArt)):
            return None
        return new if new.skin.lineage == old.skin.lineage else None

    def _drop(self, entity: int) -> None:
        table = self._table
        row = table.row_of.get(entity)
        if row is not None:
            picture = table.tiled_arts.get(row) or self._copies.stamps.made.get(row)
            table.parents.remember(table.arts[row], picture)
            self._awaiting_repaint.pop(entity, None)
            table.remove(entity)
            self._copies.release(row)

    def runs(self, view: View) -> list[Run]:
        """Returns the blits of all that is in view, lowest first. Call it once a frame."""
        self.frame += 1
        table = self._table
        cache = self._update_art(view)
        is_outdated = table.has_changed or self._is_unsettled
        layout_key = self._poses_key(view), view.scale, view.shift, view.clip, self._copies.may_fade
        if is_outdated or layout_key != self._layout_key:
            self._lay_out(cache, view)
            self._layout_key = layout_key
        if view.budget.is_pressed:  # so no chore would be done, and none is looked for
            view.budget.is_behind |= bool(self._tiled)
        elif view.budget.is_limited:
            chores = []
            for _, tiles, placing in self._tiled:
                chores += tiles.chores(placing, view)
            if chores:
                view.budget.work_through(chores)
        runs = self._runs.copy()
        for index, tiles, placing in self._tiled:
            layer, entities, _ = runs[index]
            runs[index] = Run(layer, entities, tiles.blits(placing, view, self.frame))
        has_many_drafts = len(self._copies.stamps.unfinished) >= _MANY_DRAFTS
        cache.sheets.end_frame(keeps_wounds=has_many_drafts and view.budget.is_behind)
        table.parents.forget()
        return runs

    def _poses_key(self, view: View) -> object:
        """Returns a value that changes whenever anything that it draws may have moved."""
        return self._app.poses.revision, view.behind

    def _update_art(self, view: View) -> ArtCache:
        """Brings the table up to date with what has changed. Returns the cache for the view."""
        cache = self._art_cache
        if cache is None or cache.detail.y_up != view.detail.y_up or not cache.is_up_to_date():
            self.mark_all_changed()
            cache = self._art_cache = self._CACHE_TYPE(self._app, view.detail)
        elif cache.detail != view.detail:
            cache = self._art_cache = cache.at(view.detail)
        self._table.grow_to(len(view.poses))
        if view.zoom != self._zoom:
            self._zoom = view.zoom
            self._copies.outdate_all()
        if not view.budget.is_pressed:
            self._repaint_neighbours()
        if self._changed:
            self._table.add(cache, self._changed & self._app.poses.row_of.keys())
            self._changed.clear()
        return cache

    def _lay_out(self, cache: ArtCache, view: View) -> None:
        """Finds what is in view, brings it to the view's detail, and groups it into runs."""
        shown = self._find_in_view(view)
        is_behind = False
        if self._table.lineup().details != {view.detail.texels}:
            has_other_detail = self._table.texels.take(shown.rows) != view.detail.texels
            if np.count_nonzero(has_other_detail):
                is_behind = self._details.change(shown.only(has_other_detail), cache, view)
                shown = self._find_in_view(view)
        self._is_unsettled = self._copies.update(shown, view) or is_behind
        self._group_into_runs(shown, view)

    def tend_overviews(self, view: View, memory_limit: int) -> None:
        """Paints some of the overviews of its tiled art, if the frame has had time to spare."""
        if not (
            self._table.tiled_arts and (view.budget.is_loading or view.budget.has_time_to_spare)
        ):
            return
        unzoomed = Detail(self._app.service(Physics).pixels_per_unit, view.detail.y_up)
        arts = self._table.tiled_arts.values()
        tend_overviews(arts, unzoomed, self.frame, view.budget, memory_limit)

    def _repaint_neighbours(self) -> None:
        """Has the pieces painted again whose edges have changed because another piece has."""
        for entity, boxes in self._neighbours.take_outdated(self._table.art_of):
            art = self._table.art_of(entity)
            tiles = self._table.tiles_of(entity)
            if tiles is None or not isinstance(art, PieceArt):
                self._awaiting_repaint[entity] = None
                continue
            self.revision += 1
            if boxes is None:
                windows = art.windows_of_lost_chunks()
            else:
                windows = [tiles.detail.window(box) for box in boxes]
            for window in windows:
                tiles.mark_stale(window.grown(art.skin.fringe))
        for entity in list(itertools.islice(self._awaiting_repaint, _REPAINTS)):
            self.mark_changed(entity)

    def _find_in_view(self, view: View) -> InView:
        """Returns the rows whose art may reach into the view, and where they are on the screen."""
        rows, middles, radii, texels, _, _ = self._table.lineup()
        poses = view.poses.take(rows, axis=0)
        if view.scale != (1, 1):
            angle_sign = math.copysign(1, view.scale.y)  # with y up, angles turn the other way
            poses *= (*view.scale, angle_sign)
            middles = middles * view.zoom
            radii = radii * view.zoom
        middles = middles * np.exp(1j * poses[:, 2]) + poses[:, :2].view(complex)[:, 0]
        is_seen = view.gaps_to(middles) < radii
        everything = InView(rows, poses, middles, view.zoom / texels, radii)
        return everything if np.count_nonzero(is_seen) == len(rows) else everything.only(is_seen)

    def _group_into_runs(self, shown: InView, view: View) -> None:
        table = self._table
        rows = shown.rows
        spans_key = table.sortings, rows.tobytes()
        if spans_key != self._spans_key:
            self._spans_key = spans_key
            self._spans = self._spans_of(rows)
        xs, ys = whole_pixels(shown.middles + table.copy_corner.take(rows), view).T.tolist()
        surfaces = table.surface.take(rows).tolist()
        # SDL blits a solid picture twice as fast as pygame does, and a translucent one worse.
        flags = (table.is_solid.take(rows) * pygame.BLEND_ALPHA_SDL2).tolist()
        self._runs = []
        self._tiled = []
        for layer, entities, part, is_tiled in self._spans:
            if is_tiled:
                row = rows.item(part.start)
                pose = shown.poses[part.start].tolist()
                placing = table.placing(row, pose, shown.zooms.item(part.start))
                self._tiled.append((len(self._runs), table.tiled_arts[row], placing))
            blits = () if is_tiled else Blits(surfaces[part], xs[part], ys[part], flags[part])
            self._runs.append(Run(layer, entities, blits))

    def _spans_of(self, rows: Ints) -> list[_Span]:
        """Starts a new span at each new layer, and before and after each tiled thing."""
        if not len(rows):
            return []
        entities = self._app.poses.entity.take(rows).tolist()
        is_tiled = self._table.is_tiled.take(rows)
        layers = self._table.layer.take(rows)
        starts = ((layers[1:] != layers[:-1]) | is_tiled[1:] | is_tiled[:-1]).nonzero()[0] + 1
        parts = itertools.starmap(slice, itertools.pairwise([0, *starts.tolist(), len(rows)]))
        return [
            _Span(layers.item(part.start), entities[part], part, is_tiled.item(part.start))
            for part in parts
        ]

    def held_bytes(self) -> int:
        """Returns the most memory that its stamps, turned copies and tiles can be taking."""
        in_tiles = sum(tiles.bytes for tiles in self._table.tiled_arts.values())
        return self._copies.held_bytes() + in_tiles

    def trim(self, limit: int) -> None:
        """Drops all that the last frame did not show, if it holds more than `limit` bytes."""
        if self.held_bytes() <= limit:
            return
        self._copies.release_unseen()
        for tiles in self._table.tiled_arts.values():
            tiles.keep_only_shown(self.frame)


def _with_lost_cracks(box: Box, damage: PieceDamage) -> Box:
    """Widens a box to the chunks that were replaced, since the cracks all round them may go."""
    if not (damage.regrown and may_be_cracked(damage.breakable.family)):
        return box
    lefts, tops, rights, bottoms = zip(box, damage.regrown, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class BackWallList(DrawList):
    """Draws each back wall one layer under the thing that it belongs to.

    Most worlds have no back wall, so it ignores all other entities as early as it can.
    """

    _CACHE_TYPE = BackWallCache

    def __init__(self, app: App, fronts: DrawList, is_lazy: bool = False) -> None:
        """`fronts` draws the things themselves, and must hear of each damage before this does."""
        super().__init__(app, is_lazy)
        self._fronts = fronts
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

    def _mark_tiles(self, tiles: TiledArt, art: PieceArt, damage: PieceDamage, box: Box) -> None:
        """Has tiles painted again only if matter has come or gone, since walls show no cracks."""
        if art.matter == tiles.matter_shown:
            return
        tiles.mark_stale(tiles.detail.window(box).grown(art.skin.fringe + 2))
        erased = self._fronts.erased
        if erased is None or erased.damage() is not damage or erased.detail != tiles.detail:
            tiles.mark_harmed(box)
            return
        bared = darkened(erased.pixels, damage.breakable.settings.back_wall or 0)
        tiles.show_harm(box, np.maximum(tiles.shown_in(erased.window), bared), erased.window)

    def _poses_key(self, view: View) -> object:
        """Returns the poses themselves, since back walls are few and seldom move."""
        return view.poses.take(list(self._table.row_of.values()), axis=0).tobytes()

    def runs(self, view: View) -> list[Run]:
        """Returns the blits of the back walls that are in view, lowest first."""
        if not (self._table.row_of or self._changed):
            return []
        return [Run(layer - 1, entities, blits) for layer, entities, blits in super().runs(view)]
