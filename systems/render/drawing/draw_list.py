"""Everything that has art, in arrays by row of the poses, so that a frame is culled, placed and
sorted at once. Python runs only for what has turned, or is new."""

import itertools
import math
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pygame

from ....ecs import App, Box
from ...destruction import Destruction, Piece, PieceDamage, may_be_cracked
from ...geometry import PIXEL_CENTER, Floats, Ints
from ...images import Sprite
from ...physics import Body
from ..art import TILE, Art, ArtCache, PieceArt
from ..frame import View
from .broken_edges import PLACE, is_broken, out_of_place, place_of
from .lazy_tiles import LARGEST_EAGER, LazyTiles
from .neighbours import Neighbours
from .rotated_art import Placing, RotatedArt
from .tiled_art import TiledArt

_LARGEST_MOVING = 8 * TILE
"""Texels across. Art that is larger is tiled, as is static art larger than a tile."""
_TURN = math.radians(2)
"""A turned copy is kept until it is out by this, or by a pixel at its corner."""
_EXACT_PIXELS = 60_000, 300_000
"""What a frame may spend on exact copies, and one that has new things. The rest wait."""
_PATIENCE = 4
"""Frames for which what is no piece must be still to get an exact copy. A game that draws twice
in a tick would otherwise pay for one in every frame."""

_REPAINTS = 2
"""Pieces that a frame paints again for the sake of their edges. The rest wait."""

_WORTH_PACKING = 45
"""Pixels from the middle to a corner."""
_UPRIGHT_ROUNDING = (0.5 - PIXEL_CENTER - 1e-9) * (1 + 1j)
"""With this, a copy that is not turned is placed exactly wherever it moves."""
_NEVER = math.inf, 1.0

_ROW = np.dtype(
    [
        ("shown", bool),
        ("tiled", bool),
        ("has_edges", bool),  # broken ones, which show while it is out of its place
        ("place", PLACE),
        ("loosened", bool),  # whether they show
        ("patience", np.int64),  # the frames at rest after which it wants an exact copy
        ("still_for", np.int64),
        ("fading", float, 2),  # the tick at which it goes, and for how many before it fades
        ("layer", np.int64),
        ("middle", complex),  # of its art, from its origin, in texels
        ("half", complex),  # of the size of its art
        ("radius", float),
        ("turned", float),  # of the copy that is being shown; NaN for none
        ("corner", complex),  # of that copy, from the middle, in pixels
        ("pose", float, 3),  # on the screen in the last frame
        ("exact_at", float, 3),
        ("bytes", np.int64),
        ("seen", np.int64),
    ]
)


class DrawList:
    _CACHE = ArtCache

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        """`is_lazy` is for a view of the whole world, of which the host may show little."""
        self._is_lazy = is_lazy
        self.frame = 0
        self.wounds = 0
        """Counts damage, which may change a picture in place."""
        self.tiled_art: dict[int, TiledArt] = {}
        self._app = app
        self._art_cache: ArtCache | None = None
        self._zoom = 1.0
        self._changed: set[int] = set()
        self._neighbours = Neighbours()
        self._outdated: dict[int, None] = {}
        """The pieces that wait to be painted again, in order."""
        self._row_of: dict[int, int] = {}
        self._rows = {name: np.zeros(0, _ROW[name]) for name in _ROW.names or ()}
        self._arts: dict[int, Art] = {}
        self._stamps: dict[int, RotatedArt] = {}
        self._surfaces = np.empty(0, object)
        self._shared: weakref.WeakKeyDictionary[Art, RotatedArt] = weakref.WeakKeyDictionary()
        self._order: Ints | None = None
        self._runs: list[tuple[int, list[int], Any]] = []
        self._sight: object = None
        """What the runs depend on, beside the art."""
        self._is_unsettled = False
        self._laid_out = 0

    def touch(self, entity: int) -> None:
        """Its art is looked up again at the next draw."""
        self._drop(entity)
        self._changed.add(entity)

    def touch_each(self, entities: set[int]) -> None:
        for entity in entities & self._row_of.keys():
            self._drop(entity)
        self._changed |= entities

    def touch_all(self) -> None:
        for entity in list(self._row_of):
            self.touch(entity)

    def remove(self, entity: int) -> None:
        self._drop(entity)
        self._changed.discard(entity)

    def piece_removed(self, entity: int, piece: Piece) -> None:
        """Notes that the pieces beside one that goes may look different."""
        art = self._art_of(entity)
        self._neighbours.note_change(piece.source, None if art is None else art.window)

    def _art_of(self, entity: int) -> Art | None:
        return self._arts.get(self._row_of.get(entity, -1))

    def _drop(self, entity: int) -> None:
        if (row := self._row_of.pop(entity, None)) is not None:
            self._outdated.pop(entity, None)
            self._release(row)
            del self._arts[row]
            self.tiled_art.pop(row, None)
            self._rows["shown"][row], self._order = False, None

    def _release(self, row: int) -> None:
        self._stamps.pop(row, None)
        self._surfaces[row] = None
        self._rows["turned"][row], self._rows["bytes"][row] = np.nan, 0

    def damaged(self, damage: PieceDamage) -> None:
        """Tiled art remakes only the tiles that the damage touched."""
        self.wounds += 1
        entity, art_cache = damage.entity, self._art_cache
        if art_cache is None or damage.breakable.family.released:
            return
        if damage.box:
            art_cache.sheets.add_wound(damage.breakable.family, damage.box)
            window = art_cache.detail.window(damage.box)
            if damage.regrown and may_be_cracked(damage.breakable.family):
                # The cracks all round a chunk may go when it is replaced.
                window = window.joined(art_cache.detail.window(damage.regrown))
            self._neighbours.note_change(damage.breakable.source, window)
        row, art = self._row_of.get(entity, -1), None
        if row in self.tiled_art and (body := self._app.try_component(entity, Body)):
            arts = art_cache.arts([entity] if body.type == "static" else ())
            art = next((own for _, own, _ in arts), None)
        before = self._arts.get(row)
        if not (
            isinstance(art, PieceArt)
            and isinstance(before, PieceArt)
            and art.skin.lineage == before.skin.lineage
        ):
            self.touch(entity)
            return
        self.tiled_art[row].art = self._arts[row] = art
        if art.window.within(before.window) != art.window:
            low, high = complex(*art.window[:2]), complex(*art.window[2:])
            self._rows["middle"][row] = (low + high) / 2 - complex(*art.origin)
            self._rows["radius"][row], self._order = abs(high - low) / 2 + 1, None
            self.tiled_art[row].cover(art.window)
        if damage.box:
            reach = art.skin.fringe + art.skin.band_width
            if damage.breakable.marks:  # whose pixels may be several texels wide
                reach += math.ceil(art.skin.pixel)
            self.tiled_art[row].forget(window.grown(reach))

    def forget(self, entity: int, box: Box) -> None:
        """A part of its art has changed, and its extent has not."""
        self.wounds += 1
        if self._art_cache and (tiled := self.tiled_art.get(self._row_of.get(entity, -1))):
            tiled.forget(self._art_cache.detail.window(box))
        else:
            self.touch(entity)

    def _refresh(self, view: View) -> None:
        cache = self._art_cache
        if cache is None or cache.detail != view.detail or not cache.check_materials():
            self.touch_all()
            cache = self._art_cache = self._CACHE(self._app, view.detail)
        if missing := len(view.poses) - len(self._surfaces):
            self._rows = {
                n: np.concatenate([own, np.zeros(missing, _ROW[n])])
                for n, own in self._rows.items()
            }
            self._surfaces = np.concatenate([self._surfaces, np.empty(missing, object)])
        if view.zoom != self._zoom:
            self._zoom, self._rows["turned"][:] = view.zoom, np.nan
        self._repaint_edges()
        if self._changed:
            self._add_arts(cache.arts(self._changed & self._app.poses.row_of.keys()))
            self._changed.clear()

    def _repaint_edges(self) -> None:
        for entity, windows in self._neighbours.take_outdated(self._art_of):
            art, tiled = self._art_of(entity), self.tiled_art.get(self._row_of[entity])
            if tiled is None or not isinstance(art, PieceArt):
                self._outdated[entity] = None
                continue
            self.wounds += 1
            for window in art.windows_lost() if windows is None else windows:
                tiled.forget(window.grown(art.skin.fringe))
        for entity in list(itertools.islice(self._outdated, _REPAINTS)):
            self.touch(entity)

    def _add_arts(self, arts: Iterable[tuple[int, Art, dict[type, Any]]]) -> None:
        row_of, added, places = self._app.poses.row_of, [], {}
        for entity, art, own in arts:
            row = self._row_of[entity] = row_of[entity]
            sprite, body, piece = own.get(Sprite), own.get(Body), own.get(Piece)
            self._arts[row], (left, top, right, bottom) = art, art.window
            moves = body is not None and body.type != "static"
            if tiled := max(right - left, bottom - top) > (_LARGEST_MOVING if moves else TILE):
                is_lazy = self._is_lazy and math.prod(art.window.shape) > LARGEST_EAGER
                self.tiled_art[row] = LazyTiles(art) if is_lazy else TiledArt(art)
            fading = (
                _NEVER if piece is None or piece.expires is None else self._fading(entity, piece)
            )
            layer = sprite.layer if sprite else 0
            if piece is not None:
                self._neighbours.note_drawn(self._app.service(Destruction).breakable(entity))
            patience = _PATIENCE if piece is None else 1
            added.append((row, tiled, patience, layer, *fading, *art.window, *art.origin))
            may_loosen = art.procedural and moves and not tiled
            if piece and may_loosen and is_broken(self._app, entity, piece):
                places[row] = place_of(self._app, piece)
        if not added:
            return
        rows, table, self._order = self._rows, np.array(added, float), None
        new, (low, high, origin) = table[:, 0].astype(int), table[:, 6:].copy().view(complex).T
        rows["tiled"][new], rows["patience"][new], rows["layer"][new] = table[:, 1:4].T
        rows["shown"][new] = True
        rows["has_edges"][new] = rows["loosened"][new] = False
        rows["has_edges"][list(places)] = True
        rows["place"][list(places)] = list(places.values())
        rows["fading"][new], rows["middle"][new] = table[:, 4:6], (low + high) / 2 - origin
        rows["half"][new], rows["radius"][new] = (high - low) / 2, np.abs(high - low) / 2 + 1
        rows["turned"][new] = rows["pose"][new] = np.nan

    def _fading(self, entity: int, piece: Piece) -> tuple[float, float]:
        fade = self._app.service(Destruction).breakable(entity).settings.rubble.fade
        return (piece.expires or 0) + 1, max(fade * self._app.settings.tick_rate, 1e-9)

    def _fade(self, order: Ints) -> bool:
        """Whether any is going to."""
        ends, spans = self._rows["fading"].take(order, axis=0).T
        if not ends.min(initial=math.inf) < math.inf:
            return False
        opacity = (ends - self._app.tick) / spans
        for row, share in zip(
            order[opacity < 1].tolist(), opacity[opacity < 1].tolist(), strict=True
        ):
            alpha = round(255 * max(share, 0))
            if row in self.tiled_art:
                self.tiled_art[row].alpha = alpha
                continue
            if self._stamps[row].shares(self._surfaces[row]):
                self._surfaces[row] = self._surfaces[row].copy()
            self._surfaces[row].set_alpha(alpha)
        return True

    def blits(self, view: View) -> Iterator[tuple[int, list[int], Any]]:
        """Runs of what is in view, lowest first: the layer, the entities, and their blits."""
        self.frame += 1
        self._refresh(view)
        sight = self._app.poses.revision, view.behind, view.scale, view.shift, view.clip
        if self._order is None or sight != self._sight or self._is_unsettled:
            self._sight, self._runs = sight, self._lay_out(view)
        for layer, entities, blits in self._runs:
            if isinstance(blits, Placing):
                tiled = self.tiled_art[self._row_of[entities[0]]]
                yield layer, entities, tiled.blits(blits, view, self.frame)
            else:
                yield layer, entities, blits
        if self._art_cache is not None:
            self._art_cache.sheets.end_frame()

    def _lay_out(self, view: View) -> list[tuple[int, list[int], Any]]:
        """A tiled thing is a run by itself, and has its placing instead of blits."""
        rows, zoom = self._rows, view.zoom / view.detail.texels
        if self._order is None:
            shown = np.flatnonzero(rows["shown"])
            self._order = shown[np.lexsort((self._app.poses.entity[shown], rows["layer"][shown]))]
        order = self._order
        poses = view.poses.take(order, axis=0) * (*view.scale, math.copysign(1, view.scale.y))
        middles = rows["middle"].take(order) * zoom * np.exp(1j * poses[:, 2])
        middles += poses[:, 0] + 1j * poses[:, 1]
        reach, (x, y) = rows["radius"].take(order) * zoom, view.shift
        x, y = middles.real + x, middles.imag + y
        left, top, right, bottom = view.clip
        seen = (x + reach > left) & (x - reach < right) & (y + reach > top) & (y - reach < bottom)
        if not seen.all():
            order, poses, middles = (own.compress(seen, axis=0) for own in (order, poses, middles))
        self._laid_out += 1
        self._loosen(order.compress(rows["has_edges"].take(order)), view)
        self._is_unsettled = self._renew(order, poses, middles, zoom) | self._fade(order)
        corners = middles + rows["corner"].take(order)
        places = np.floor(corners.view(float).reshape(-1, 2) + 0.5) + view.shift
        pixels = np.minimum(np.maximum(places, -1e9), 1e9).astype(int).tolist()
        tiled, layers = rows["tiled"][order], rows["layer"][order]
        cuts = np.flatnonzero((layers[1:] != layers[:-1]) | tiled[1:] | tiled[:-1]) + 1
        surfaces = self._surfaces.take(order).tolist()
        holders = self._app.poses.entity.take(order).tolist()
        runs: list[tuple[int, list[int], Any]] = []
        for start, stop in itertools.pairwise([0, *cuts.tolist(), len(order)] if holders else ()):
            if tiled[start]:
                own: Any = self._placing(int(order[start]), poses[start].tolist(), zoom)
            else:
                own = list(zip(surfaces[start:stop], pixels[start:stop], strict=True))
            runs.append((int(layers[start]), holders[start:stop], own))
        return runs

    def _placing(self, row: int, pose: list[float], zoom: float) -> Placing:
        x, y, angle = pose
        return Placing(*Placing(x, y, angle, zoom).at(*-self._arts[row].origin), angle, zoom)

    def _renew(self, order: Ints, poses: Floats, middles: Any, zoom: float) -> bool:
        """Whether any may want another copy in the next frame, even if nothing moves."""
        rows = self._rows
        before, own = rows["pose"].take(order, axis=0), ~rows["tiled"].take(order)
        rows["pose"][order], rows["seen"][order] = poses, self._laid_out
        same_x, same_y, same_angle = (before == poses).T
        new, still = np.isnan(before[:, 0]), same_x & same_y & same_angle
        reach = rows["radius"].take(order) * zoom
        off_x, off_y, off_angle = np.abs(poses - rows["exact_at"].take(order, axis=0)).T
        astray = off_x + off_y + off_angle * reach
        upright = (poses[:, 2] == 0) & (zoom == 1)  # shown as it is, at no cost
        turned_to = rows["turned"].take(order)
        is_off = ~(astray <= 1e-6) & ~(upright & (turned_to == 0))
        still_for = rows["still_for"][order] = (rows["still_for"].take(order) + 1) * still
        has_waited = (still_for >= rows["patience"].take(order)) & is_off
        exact = own & (has_waited | (still & np.isnan(turned_to)))
        if new.any():
            exact |= own & new & (upright | ~self._app.poses.world[order, 3:].any(axis=1))
        if exact.any():
            cost = np.where(exact & ~upright, reach * reach * 2 + 2000, 0)
            exact &= upright | (np.cumsum(cost) - cost <= _EXACT_PIXELS[int(new.any())])
        turned = ~(np.abs(poses[:, 2] - turned_to) <= np.minimum(_TURN, 1 / reach))
        rows["exact_at"][order[exact]] = poses[exact]
        for at in np.flatnonzero(exact).tolist():
            row = int(order[at])
            placing = self._placing(row, poses[at].tolist(), zoom)
            surface, left, top = self._stamp(row).exactly(placing, reach.item(at) > _WORTH_PACKING)
            self._surfaces[row], rows["corner"][row] = surface, complex(left, top) - middles[at]
        quick = own & turned & ~exact
        rows["exact_at"][order[quick]] = np.nan
        due, angles = order[quick].tolist(), poses[quick, 2].tolist()
        stamps = self._stamps
        made = [
            (stamps.get(row) or self._stamp(row)).quickly(angle, zoom)
            for row, angle in zip(due, angles, strict=True)
        ]
        for row, surface in zip(due, made, strict=True):
            self._surfaces[row] = surface
        if made:
            sizes = itertools.starmap(complex, map(pygame.Surface.get_size, made))
            rows["corner"][due] = np.fromiter(sizes, complex, len(made)) / -2
        if len(as_they_are := order[(quick | exact) & upright]):
            rows["corner"][as_they_are] = _UPRIGHT_ROUNDING - rows["half"][as_they_are]
        renewed = order[quick | exact]
        rows["turned"][renewed] = poses[quick | exact, 2]
        rows["bytes"][renewed] = rows["radius"][renewed] ** 2 * (8 + 16 * zoom * zoom)
        return bool((own & ~exact & (is_off | quick | ~still)).any())

    def _loosen(self, pieces: Ints, view: View) -> None:
        """Shows or hides the broken edges of these rows."""
        if not len(pieces):
            return
        rows = self._rows
        reaches = rows["radius"].take(pieces) / view.detail.texels
        wanted = out_of_place(self._app, view.poses, pieces, rows["place"].take(pieces), reaches)
        changed = pieces[wanted != rows["loosened"].take(pieces)]
        rows["loosened"][pieces] = wanted
        for row in changed.tolist():
            stamp = self._stamps.pop(row, None)
            if stamp is not None and rows["loosened"][row]:
                self._stamps[row] = stamp.loosened()
            rows["turned"][row] = np.nan

    def _stamp(self, row: int) -> RotatedArt:
        stamp = self._stamps.get(row)
        if stamp is None:
            art = self._arts[row]
            if (stamp := self._shared.get(art)) is None:
                stamp = RotatedArt(art.cut(art.window), art.window)
                if not isinstance(art, PieceArt):
                    self._shared[art] = stamp
            if self._rows["loosened"][row]:
                stamp = stamp.loosened()
            self._stamps[row] = stamp
        return stamp

    def held_bytes(self) -> int:
        """At most this much is held in stamps, turned copies and tiles."""
        return int(self._rows["bytes"].sum()) + sum(own.bytes for own in self.tiled_art.values())

    def trim(self, limit: int) -> None:
        """Over the limit, all that the last frame did not show is dropped."""
        if self.held_bytes() <= limit:
            return
        rows = self._rows
        for row in np.flatnonzero((rows["bytes"] > 0) & (rows["seen"] < self._laid_out)).tolist():
            self._release(row)
        for tiled in self.tiled_art.values():
            tiled.keep_only(self.frame)
