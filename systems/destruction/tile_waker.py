"""Makes a destructible of each breakable tile that damage is about to reach.

One that comes through unharmed goes back into the grid, so that its floor has no seams.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np
import shapely

from ...ecs import App, Transform
from ...psr import Vec2
from ..geometry import Geometry
from ..images import Sprite
from ..materials import Material
from ..physics import Body, Impact, Physics
from .model import (
    DamageOrder,
    Destructible,
    Explosion,
    Footprint,
    Piece,
    PoweredOrder,
    Shatter,
    ShatterTiles,
    Slice,
    Tile,
    TileGrid,
    TileKind,
    is_damaged_by,
    tags_of,
)
from .tile_maps import TileMaps

T = TypeVar("T")

Cell = tuple[int, int]
"""A cell is given by its column and its row."""

_UNNOTICED = 1e-9
"""A tile that loses no more than this share of its integrity counts as unharmed."""
_SEAM = 1.0
"""A cut that is within this many pixels of the line between two cells runs along it."""


class TileWaker:
    """Wakes tiles before a tick's damage, and settles them after it."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._maps = app.service(TileMaps)
        self._woken: dict[int, int] = {}
        """It maps each tile that was woken in this tick to the number that its cell had."""

    def wake_for_impacts(self, impacts: list[Impact]) -> None:
        """Changes each impact that is hard enough from one on a map to one on a woken tile."""
        app = self._app
        for index, impact in enumerate(impacts):
            for side, entity in enumerate(impact.entities):
                if tile := app.try_component(entity, Tile):
                    tile.struck_by = impact.entities[1 - side]
                elif entity and app.exists(entity) and app.parent(entity) in self._maps.grids:
                    impacts[index] = self._onto_tile(impacts[index], side, entity)

    def wake_for_orders(self, orders: list[DamageOrder]) -> list[Shatter]:
        """Wakes the tiles that orders reach. Returns the orders that `shatter_tiles` comes to."""
        shatters = []
        for order in orders:
            if isinstance(order, Slice):
                self._move_off_seams(order)
            footprint = order.footprint(1 / self._physics.pixels_per_unit)
            if footprint is None:
                continue
            for tile_map in sorted(self._maps.grids):
                cells = self._cells_under(tile_map, footprint, partial(self._may_harm, order))
                tiles = self._wake(tile_map, cells, order.by)
                if isinstance(order, ShatterTiles):
                    shatters += [Shatter(tile, order.speed, by=order.by) for tile in tiles]
        return shatters

    def wake_within(self, area: Geometry, field: str | None, most: int | None) -> list[int]:
        """Wakes and returns the breakable tiles in an area, or those with some material's field."""

        def is_wanted(kind: TileKind) -> bool:
            if kind.destructible is None or field is None:
                return kind.destructible is not None
            return bool(getattr(self._material_of(kind, kind.destructible), field))

        for tile_map, grid in sorted(self._maps.grids.items()):
            if any(map(is_wanted, grid.kinds)):
                cells = self._cells_under(tile_map, Footprint(area, 0.0), is_wanted)
                whole = [(column, row) for column, row in cells if grid.cells[row, column]]
                room = None if most is None else most - len(self._woken)
                self._spawn_whole_tiles(tile_map, whole[:room])
        return list(self._woken)

    def _move_off_seams(self, order: Slice) -> None:
        """Shifts a cut that runs between two rows or columns of a collapsing map into one of them.

        It would cut no tile there, and so part nothing. It goes to the side with more to break.
        """
        margin = _SEAM / self._physics.pixels_per_unit
        for tile_map, grid in sorted(self._maps.grids.items()):
            if not grid.collapse:
                continue
            transform = self._app.component(tile_map, Transform)
            ends = np.array([transform.to_local(order.start), transform.to_local(order.end)])
            seams = (ends.mean(axis=0) / grid.step).round() * grid.step
            is_on_seam = (np.abs(ends - seams) < margin).all(axis=0)
            if np.count_nonzero(is_on_seam) != 1:
                continue
            best_count = 0
            for side in (-margin, margin):
                start, end = map(transform.to_world, np.where(is_on_seam, seams + side, ends))
                line = Footprint(shapely.LineString([start, end]), 0.0)
                cells = self._cells_under(tile_map, line, partial(self._may_harm, order))
                count = sum(bool(grid.cells[row, column]) for column, row in cells)
                if count > best_count:
                    best_count = count
                    order.start, order.end = Vec2(*map(float, start)), Vec2(*map(float, end))

    def _cells_under(
        self, tile_map: int, footprint: Footprint, is_wanted: Callable[[TileKind], bool]
    ) -> list[Cell]:
        """Returns the cells whose tiles are of a wanted kind, or that may have an awake one."""
        grid = self._maps.grids[tile_map]
        to_local = self._app.component(tile_map, Transform).to_local
        shape = shapely.transform(
            footprint.shape, lambda rows: np.array(list(map(to_local, rows.tolist())))
        )
        reach = footprint.reach
        corners = np.reshape(shape.bounds + np.array([-1, -1, 1, 1]) * reach, (2, 2)) / grid.step
        size = grid.cells.shape[::-1]
        first = np.floor(corners.min(axis=0)).clip(0, size).astype(int)
        end = np.floor(corners.max(axis=0) + 1).clip(0, size).astype(int)
        may_break = np.array([True, *map(is_wanted, grid.kinds)])
        in_box = grid.cells[first[1] : end[1], first[0] : end[0]]
        cells = np.argwhere(may_break[in_box])[:, ::-1] + first
        middles = (cells + 0.5) * grid.step
        half = np.add(grid.size / 2, min(reach, 0))
        boxes = shapely.box(*(middles - half).T, *(middles + half).T)
        return list(map(tuple, cells[shapely.dwithin(shape, boxes, max(reach, 0))].tolist()))

    def _may_harm(self, order: DamageOrder, kind: TileKind) -> bool:
        """Returns false if an order would surely leave a whole tile of some kind as it is."""
        settings = kind.destructible
        if settings is None or isinstance(order, ShatterTiles):
            return settings is not None
        if not (order.reaches_new(kind.tags) and is_damaged_by(settings, order.tags)):
            return False
        if settings.regions or settings.material_map or settings.asset:
            return True  # Only its chunks could tell what it is made of.
        material = self._material_of(kind, settings)
        power = order.power if isinstance(order, PoweredOrder) else None
        if power is not None and material.hardness > power:
            return False
        if isinstance(order, Explosion):
            return order.damage > _UNNOTICED * material.blast_resistance * settings.strength
        return True

    def _material_of(self, kind: TileKind, settings: Destructible) -> Material:
        return self._physics.material(settings.material or kind.material or "wood")

    def _spawn_whole_tiles(self, tile_map: int, cells: list[Cell]) -> None:
        grid = self._maps.grids[tile_map]
        numbers = {(column, row): int(grid.cells[row, column]) for column, row in cells}
        asleep = [cell for cell in cells if numbers[cell]]
        if asleep:
            columns, rows = np.array(asleep).T
            self._maps.write(tile_map, columns, rows, 0)
        for cell in asleep:
            entity = self._spawn(tile_map, cell, grid.kinds[numbers[cell] - 1])
            self._woken[entity] = numbers[cell]

    def _wake(self, tile_map: int, cells: list[Cell], by: int | None) -> list[int]:
        """Returns the tiles of some cells as entities, and spawns those that are none yet."""
        self._spawn_whole_tiles(tile_map, cells)
        wanted = set(cells)
        entities = []
        for entity, tile in self._app.query(Tile):
            if tile.map == tile_map and (tile.column, tile.row) in wanted:
                tile.struck_by = by
                entities.append(entity)
        return entities

    def _spawn(self, tile_map: int, cell: Cell, kind: TileKind) -> int:
        app = self._app
        grid = self._maps.grids[tile_map]
        transform = app.component(tile_map, Transform)
        keys: dict[str, Any] = {
            "transform": {
                "position": transform.to_world(grid.middle(*cell)),
                "angle": transform.world_angle,
            },
            "shape": {"box": grid.size},
            "body": self._maps.body_fields(tile_map, kind),
            "destructible": dataclasses.replace(kind.destructible or Destructible()),
            "tags": kind.tags,
        }
        if kind.sprite is not None:
            keys["sprite"] = dataclasses.replace(kind.sprite)
        entity = app.spawn(**keys)
        app.add_component(entity, Tile(tile_map, *cell, kind.value))
        return entity

    def _onto_tile(self, impact: Impact, side: int, holder: int) -> Impact:
        """Wakes the tile that an impact on a map's child struck, if it could be harmed."""
        app = self._app
        tile_map = app.parent(holder) or 0
        grid = self._maps.grids[tile_map]
        inward = impact.normal * (1 if side else -1)
        inside = impact.point + inward * (min(grid.size) / 4)
        local = app.component(tile_map, Transform).to_local(inside)
        kind = grid.kind_at(local)
        if not (kind and kind.destructible and kind.body == app.name(holder)):
            return impact
        settings = kind.destructible
        striker = impact.entities[1 - side]
        if not is_damaged_by(settings, tags_of(app, striker)):
            return impact
        material = self._material_of(kind, settings)
        threshold = material.threshold if settings.threshold is None else settings.threshold
        if impact.energy <= threshold and settings.break_speed is None and not settings.regions:
            return impact
        tile = self._wake(tile_map, [grid.cell_at(local)], striker)[-1]
        body = self._physics.body(tile)
        on_tile = Vec2(*body.world_to_local(impact.point))
        return dataclasses.replace(
            impact,
            entities=_with_side(impact.entities, side, tile),
            bodies=_with_side(impact.bodies, side, body),
            local_points=_with_side(impact.local_points, side, on_tile),
        )

    def settle(self) -> list[Shatter]:
        """Reports broken tiles and puts unharmed ones back. Returns orders to finish the former."""
        app = self._app
        woken, self._woken = self._woken, {}
        shatters = []
        for entity, tile, destructible in list(app.query(Tile, Destructible)):
            is_fixed = app.component(entity, Body).type == "static"
            tile_map = tile.map or 0
            is_unharmed = destructible.integrity > 1 - _UNNOTICED
            if (
                destructible.destroyed
                or not app.has(entity, Piece)
                or self._must_go(entity, tile_map)
            ):
                self._maps.report(entity, tile)
                app.remove_component(entity, Tile)
                if is_fixed:
                    shatters.append(Shatter(entity, by=tile.struck_by))
            elif entity in woken and is_unharmed and tile_map in self._maps.grids:
                app.remove_component(entity, Tile)
                app.despawn(entity)
                self._maps.write(tile_map, [tile.column], [tile.row], woken[entity])
        return shatters

    def _must_go(self, entity: int, tile_map: int) -> bool:
        """A game that draws its own tiles can show one only whole, or not at all."""
        grid: TileGrid | None = self._maps.grids.get(tile_map)
        maps_sprite = self._app.try_component(tile_map, Sprite)
        is_drawn_by_the_game = maps_sprite is not None and not maps_sprite.visible
        if grid is None or not is_drawn_by_the_game or self._app.parent(entity) is not None:
            return False
        return self._physics.collider(entity).area < 0.99 * grid.size.x * grid.size.y


def _with_side(pair: tuple[T, T], side: int, value: T) -> tuple[T, T]:
    return (pair[0], value) if side else (value, pair[1])
