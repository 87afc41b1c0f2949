"""What holds up the tiles of one map that can collapse, and which of them must fall."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....ecs import App, Box, Transform
from ....psr import Vec2
from ...geometry import Floats, Ints
from ...physics import Body, Collider, Physics
from ..model import Footings, Piece, Tile, TileGrid, TileKind
from ..terrain import collides_for_tiles
from ..tile_maps import TileMaps
from .carriers import Carriers
from .overhangs import Overhangs, Stack
from .probes import REACH, Probes, find_touches, fixed_shapes_around
from .supports import Supports
from .tile_links import (
    DOWN,
    HOLDS,
    LEFT,
    PINNED,
    PRESENT,
    PROPPED,
    RIGHT,
    SOLID,
    UP,
    WHOLE,
    TileLinks,
)


class TileFooting:
    """Works on the links of one map, for as long as nothing else changes in the world.

    The links say how the map was when it was last settled. They are brought up to date a cell at a
    time, so that each search starts from a map in which everything had a hold.
    """

    def __init__(self, app: App, tile_map: int, moved: Collection[pymunk.Body] = ()) -> None:
        """The `moved` bodies hold nothing up."""
        self._app = app
        self._physics = app.service(Physics)
        self._map = tile_map
        self._grid = app.service(TileMaps).grids[tile_map]
        self._moved = moved
        self._pixel = 1 / self._physics.pixels_per_unit

    @cached_property
    def tile_entities(self) -> dict[tuple[int, int], int]:
        """These are the fixed tiles that are entities, by column and row."""
        height, width = self._grid.cells.shape
        return {
            (tile.column, tile.row): entity
            for entity, tile, body, _ in self._app.query(Tile, Body, Piece)
            if tile.map == self._map and body.type == "static" and not body.sensor
            if tile.column < width and tile.row < height
        }

    def _bits_of_kind(self, kind: TileKind) -> int:
        holder = self._app.service(TileMaps).holder_of(self._map, kind)
        body = self._app.try_component(holder, Body)
        if body is None or body.sensor:
            return 0
        return WHOLE if kind.destructible else WHOLE | SOLID

    def _bits_of_entity(self, entity: int) -> int:
        """A tile that has been cut holds only by the sides that it still reaches."""
        collider = self._app.component(entity, Collider)
        parts = collider.parts or [collider.round_outline()]
        xs, ys = np.concatenate(list(parts)).T
        downs = -ys if self._grid.y_up else ys
        right, bottom = self._grid.size / 2 - Vec2(REACH, REACH) * self._pixel / 4
        reached = {
            UP: -downs.min() >= bottom,
            DOWN: downs.max() >= bottom,
            LEFT: -xs.min() >= right,
            RIGHT: xs.max() >= right,
        }
        return PRESENT + sum(side for side, is_reached in reached.items() if is_reached)

    def _bits_at(self, column: int, row: int) -> int:
        """Returns what a cell's own tile says of its bits, as that is now."""
        if number := self._grid.cells.item(row, column):
            return self._bits_of_kind(self._grid.kinds[number - 1])
        entity = self.tile_entities.get((column, row))
        return 0 if entity is None else self._bits_of_entity(entity)

    # Placing.

    def place(self) -> TileLinks:
        """Returns the map's links, in which each group holds to what it touches now, if anything.

        Any other group holds to the world: by the map's bottom row if it reaches that.
        """
        by_number = np.array([0, *map(self._bits_of_kind, self._grid.kinds)], np.uint8)
        links = TileLinks(by_number[self._grid.cells])
        for (column, row), entity in self.tile_entities.items():
            links.by_row[row, column] |= self._bits_of_entity(entity)
        cells, groups = links.unheld()
        propped = self._find_props(links, cells)
        links.array[propped] |= PROPPED
        is_afloat = ~np.isin(groups, groups[np.isin(cells, propped)])
        is_lowest = links.places_of(cells)[1] == len(self._grid.cells) - 1
        is_pinned = is_lowest | ~np.isin(groups, groups[is_lowest])
        links.array[cells[is_afloat & is_pinned]] |= PINNED
        return links

    def count_neighbours(self) -> int:
        """Returns how many of the fixed shapes around the map might hold it up from any side."""
        height, width = self._grid.cells.shape
        far = Vec2(width * self._grid.step.x, height * self._grid.step.y)
        corners = [(0, 0), (far.x, 0), far, (0, far.y)]
        box = self._app.component(self._map, Transform).box_around(corners)
        shapes = self._shapes_around(np.array([box]) + np.array([-1, -1, 1, 1]) * self._reach)
        carriers = [self._physics.entity_of(shape) or 0 for shape in shapes]
        independent = {carrier for carrier in set(carriers) if not self._may_stand_on_it(carrier)}
        return len(shapes) + sum(carrier in independent for carrier in carriers)

    @property
    def _reach(self) -> float:
        return REACH * self._pixel

    # Other fixed matter.

    def _is_its_own(self, entity: int) -> bool:
        """Returns whether an entity is one of the map's tiles, or collides for them."""
        return self._map_of(entity) == self._map

    def _map_of(self, entity: int) -> int | None:
        app = self._app
        if tile := app.try_component(entity, Tile):
            return tile.map
        is_holder = app.exists(entity) and collides_for_tiles(app, entity)
        return app.parent(entity) if is_holder else None

    def _may_stand_on_it(self, carrier: int) -> bool:
        other_grid = self._app.try_component(self._map_of(carrier), TileGrid)
        if other_grid is not None and other_grid.collapse:
            return True
        return self._app.service(Supports).stands_on(carrier, self._is_its_own)

    def _hangs(self, carrier: int, down: complex) -> bool:
        """Returns whether a thing's middle is below its feet."""
        footing = self._app.service(Footings).by_entity.get(carrier)
        if footing is None:
            return False
        feet = complex(*footing.feet[:, 1:3].mean(axis=0))
        return ((complex(*self._physics.middle(carrier)) - feet) / down).real > 0

    def _shapes_around(self, boxes: Floats) -> list[pymunk.Shape]:
        holders = self._app.service(TileMaps).holders(self._map)
        its_own = [*(holder for holder, _ in holders), *self.tile_entities.values()]
        but_for = {*map(self._physics.core.body_or_ground, its_own), *self._moved}
        return fixed_shapes_around(self._physics, boxes, but_for)

    def _find_props(self, links: TileLinks, cells: Ints) -> Ints:
        """Returns those of some cells that other fixed matter holds, and watches that matter."""
        if not len(cells):
            return cells
        owners, probes, down = self._open_sides(links, cells)
        touches = find_touches(self._physics, probes, self._shapes_around(probes.boxes))
        is_underneath = (probes.outwards[touches.probes] / down).real > 0.5
        holds = np.ones(len(touches.probes), bool)
        for carrier in np.unique(touches.carriers).tolist():
            # What the tiles may be holding up can hold only tiles that lie on top of it.
            if self._may_stand_on_it(carrier):
                is_its = touches.carriers == carrier
                holds[is_its] = is_underneath[is_its] & (not self._hangs(carrier, down))
        touches = touches.select(np.flatnonzero(holds))
        self._app.service(Carriers).add(self._map, touches.shapes)
        return np.unique(owners[touches.probes])

    def _open_sides(self, links: TileLinks, cells: Ints) -> tuple[Ints, Probes, complex]:
        """Returns the cell and the probe of each side with no tile beyond it, and the way down."""
        step = self._grid.step
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[self._map])
        turn = complex(math.cos(angle), math.sin(angle))
        to_side = {UP: -1j * step.y, LEFT: -step.x, RIGHT: step.x, DOWN: 1j * step.y}
        sides, steps, _ = np.array(links.ways).T
        is_reached = links.array[cells, None] & sides > 0
        rows, ways = (is_reached & (links.array[cells[:, None] + steps] == 0)).nonzero()
        arms = np.array([to_side[side] for side in sides.tolist()])[ways] / 2
        columns, lines = links.places_of(cells[rows])
        middles = (columns + 0.5) * step.x + 1j * (lines + 0.5) * step.y + arms
        lengths = np.where(arms.real, self._grid.size.y, self._grid.size.x)
        outwards = arms / np.abs(arms) * turn
        probes = Probes.along_sides(middles * turn + complex(x, y), outwards, lengths, self._pixel)
        return cells[rows], probes, math.copysign(1, step.y) * 1j * turn

    def propped_in(self, links: TileLinks, box: Box) -> list[int]:
        """Returns the cells near a box of the world that other fixed matter holds."""
        left, top, right, bottom = box
        to_local = self._app.component(self._map, Transform).to_local
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        places = np.array(list(map(to_local, corners))) / self._grid.step
        margin = 1 + self._reach / min(self._grid.size)
        size = self._grid.cells.shape[::-1]
        first = (places.min(axis=0) - margin).clip(0, size).astype(int)
        stop = (places.max(axis=0) + margin + 1).clip(0, size).astype(int)
        rows, columns = (links.by_row[first[1] : stop[1], first[0] : stop[0]] & PROPPED).nonzero()
        return list(map(links.cell_at, (columns + first[0]).tolist(), (rows + first[1]).tolist()))

    # Falling.

    def settle(self, links: TileLinks, changed: Iterable[int]) -> list[int]:
        """Brings some cells' links up to date. Returns the cells that fall, and unlinks those."""
        cells = np.array(sorted(changed), np.int64)
        columns, rows = links.places_of(cells)
        bits_now = dict(
            zip(cells.tolist(), map(self._bits_at, columns.tolist(), rows.tolist()), strict=True)
        )
        were_propped = cells[links.array[cells] & PROPPED > 0]
        unpropped = set(were_propped.tolist()) - set(self._find_props(links, were_propped).tolist())
        for cell, bits in bits_now.items():
            if bits and not links.bits[cell]:
                self._add_tile(links, cell, bits)
        falling = []
        for cell, bits in bits_now.items():
            before = links.bits[cell]
            holds = before & (PINNED if cell in unpropped else PINNED | PROPPED)
            if before:
                for group in links.change(cell, bits and bits | holds):
                    falling += self._unlink_unless_propped(links, group)
        falling += self._break_overhangs(links, [*bits_now, *falling])
        return [cell for cell in falling if bits_now.get(cell, WHOLE)]

    def _add_tile(self, links: TileLinks, cell: int, bits: int) -> None:
        links.bits[cell] = bits
        if not (bits & HOLDS or links.neighbours(cell)):
            is_propped = len(self._find_props(links, np.array([cell])))
            links.bits[cell] |= PROPPED if is_propped else PINNED

    def _unlink_unless_propped(self, links: TileLinks, group: list[int]) -> list[int]:
        propped = self._find_props(links, np.array(group))
        if len(propped):
            links.array[propped] |= PROPPED
            return []
        links.array[group] = 0
        return group

    def _break_overhangs(self, links: TileLinks, changed: list[int]) -> list[int]:
        if not has_stress(self._grid) or not any(self._app.settings.gravity):
            return []
        steps = (0, *(step for _, step, _ in links.ways))
        near = [cell + step for cell in changed for step in steps]
        breaking = self._too_long_near(links, near)
        if len(propped := self._find_props(links, np.array(breaking, np.int64))):
            links.array[propped] |= PROPPED
            breaking = self._too_long_near(links, breaking)
        falling = []
        for cell in breaking:
            if links.bits[cell]:
                falling.append(cell)
                for group in links.change(cell, 0):
                    links.array[group] = 0
                    falling += group
        return falling

    def _too_long_near(self, links: TileLinks, cells: list[int]) -> list[int]:
        def reach_of(neck: Stack) -> float:
            top, stop = neck
            column, row = divmod(top, links.stride)
            numbers = self._grid.cells[row - 1 : row - 1 + stop - top, column - 1]
            return float(self._reaches[numbers].max())

        return Overhangs(links, reach_of).too_long_near(cells)

    @cached_property
    def _reaches(self) -> NDArray[np.float64]:
        """A single row of each number's tiles reaches this many columns.

        Number 0 is a tile that has become an entity. It counts as the weakest kind.
        """
        gravity = self._app.settings.gravity.length
        width, height = self._grid.size
        reaches = []
        for kind in self._grid.kinds:
            settings = kind.destructible
            if settings is None or not settings.stress:
                reaches.append(math.inf)
                continue
            material = self._physics.material(settings.material or kind.material or "wood")
            tension = material.tension[0] * settings.strength
            reaches.append(math.sqrt(tension * height / (3 * material.density * gravity)) / width)
        return np.array([min(reaches), *reaches])


def has_stress(grid: TileGrid) -> bool:
    """Returns whether any of a grid's kinds of tile breaks under its own weight."""
    return any(kind.destructible and kind.destructible.stress for kind in grid.kinds)
