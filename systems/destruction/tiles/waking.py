"""Makes a destructible of each breakable tile that damage is about to reach.

One that comes through unharmed goes back into the grid, so that its floor has no seams.
"""

import dataclasses
from typing import Any

import numpy as np
import shapely

from ....ecs import App, Transform
from ....psr import Vec2, record_of
from ...geometry import Geometry
from ...images import Sprite
from ...physics import Body, Impact, Physics
from ..model import (
    Carve,
    CarveArea,
    Destructible,
    Explosion,
    Hit,
    Order,
    Piece,
    Shatter,
    ShatterTiles,
    Slice,
    Tile,
    TileGrid,
    TileKind,
)
from .maps import TileMaps

_HIT_REACH = 2.0
"""Pixels, as for a `hit` on anything else."""


class TileWaker:
    def __init__(self, app: App, maps: TileMaps) -> None:
        self._app, self._physics, self._maps = app, app.service(Physics), maps
        self._woken: dict[int, int] = {}
        """This tick's, each with its cell's number."""

    def wake_for(self, impacts: list[Impact], orders: list[Order]) -> list[Order]:
        """Turns `impacts` on a map to its tiles. Returns the orders, with more for those."""
        for at, impact in enumerate(impacts):
            for side, entity in enumerate(impact.entities):
                if tile := self._app.try_component(entity, Tile):
                    tile.struck_by = impact.entities[1 - side]
                elif (
                    entity
                    and self._app.exists(entity)
                    and self._app.parent(entity) in self._maps.grids
                ):
                    impacts[at] = self._struck(impacts[at], side, entity)
        more: list[Order] = []
        for order in orders:
            if (reach := self._reach(order)) is None:
                continue
            for entity in sorted(self._maps.grids):
                tiles = self._wake(entity, self._cells_in(entity, *reach), order.by)
                if isinstance(order, ShatterTiles):
                    more += [Shatter(tile, order.speed, by=order.by) for tile in tiles]
        return orders + more

    def _reach(self, order: Order) -> tuple[Geometry, float] | None:
        """A shape, and how far beyond it the order is felt."""
        pixel = 1 / self._physics.pixels_per_unit
        if isinstance(order, Carve) or (isinstance(order, Explosion) and order.damage):
            return shapely.Point(order.point), order.radius
        if isinstance(order, Hit):
            return shapely.Point(order.point), _HIT_REACH * pixel
        if isinstance(order, Slice):
            return shapely.LineString([order.start, order.end]), 0.0
        if isinstance(order, CarveArea | ShatterTiles):
            return order.area, -pixel / 1000  # what only touches a tile leaves it alone
        return None

    def _cells_in(self, entity: int, shape: Geometry, reach: float) -> list[tuple[int, int]]:
        """Those that hold a breakable tile, or may have one that is an entity already."""
        grid, own = self._maps.grids[entity], self._app.component(entity, Transform)
        shape = shapely.transform(shape, lambda xy: np.array([own.to_local(each) for each in xy]))
        box = np.reshape(shape.bounds + np.array([-1, -1, 1, 1]) * reach, (2, 2)) / grid.step
        limit = grid.cells.shape[::-1]
        low, high = (
            np.floor(each).clip(0, limit).astype(int)
            for each in (box.min(axis=0), box.max(axis=0) + 1)
        )
        may_break = np.array([True, *(kind.destructible is not None for kind in grid.kinds)])
        cells = (
            np.argwhere(may_break[grid.cells[low[1] : high[1], low[0] : high[0]]])[:, ::-1] + low
        )
        middles, half = (cells + 0.5) * grid.step, np.add(grid.size / 2, min(reach, 0))
        boxes = shapely.box(*(middles - half).T, *(middles + half).T)
        return list(map(tuple, cells[shapely.dwithin(shape, boxes, max(reach, 0))].tolist()))

    def _wake(self, entity: int, cells: list[tuple[int, int]], by: int | None) -> list[int]:
        """The tiles of those cells, as entities."""
        app, grid = self._app, self._maps.grids[entity]
        whole = [(column, row, int(grid.cells[row, column])) for column, row in cells]
        if whole := [each for each in whole if each[2]]:
            columns, rows, _ = np.array(whole).T
            self._maps.write(entity, columns, rows, 0)
        for column, row, number in whole:
            self._woken[self._spawn(entity, grid, column, row, grid.kinds[number - 1])] = number
        wanted = set(cells)
        tiles = [
            (each, own)
            for each, own in app.query(Tile)
            if own.map == entity and (own.column, own.row) in wanted
        ]
        for _, own in tiles:
            own.struck_by = by
        return [each for each, _ in tiles]

    def _spawn(self, entity: int, grid: TileGrid, column: int, row: int, kind: TileKind) -> int:
        app, place = self._app, self._app.component(entity, Transform)
        holder = next((own for own in app.children(entity) if app.name(own) == kind.body), None)
        body = record_of(Body).encode(app.try_component(holder, Body) or Body())
        left_out = ("adopted", "filled_in", *body["filled_in"])
        keys: dict[str, Any] = {
            "transform": {
                "position": place.to_world(grid.middle(column, row)),
                "angle": place.world_angle,
            },
            "shape": {"box": grid.size},
            "body": {name: own for name, own in body.items() if name not in left_out}
            | {"type": "static", "material": kind.material},
            "destructible": dataclasses.replace(kind.destructible or Destructible()),
            "tags": kind.tags,
        }
        if kind.sprite is not None:
            keys["sprite"] = dataclasses.replace(kind.sprite)
        tile = app.spawn(**keys)
        app.add_component(tile, Tile(entity, column, row, kind.value))
        return tile

    def _struck(self, impact: Impact, side: int, holder: int) -> Impact:
        app, by = self._app, impact.entities[1 - side]
        entity = app.parent(holder) or 0
        grid, inward = self._maps.grids[entity], impact.normal * (1 if side else -1)
        place = app.component(entity, Transform).to_local(
            impact.point + inward * (min(grid.size) / 4)
        )
        kind = grid.kind_at(place)
        if not (kind and kind.destructible and kind.body == app.name(holder)):
            return impact
        own, material = kind.destructible, self._physics.material(kind.material)
        least = material.threshold if own.threshold is None else own.threshold
        if impact.energy <= least and own.break_speed is None and not own.regions:
            return impact
        cell = int(place.x // grid.step.x), int(place.y // grid.step.y)
        struck = self._wake(entity, [cell], by)[-1]
        body = self._physics.body(struck)

        def swapped(pair: Any, new: object) -> Any:
            return (pair[0], new) if side else (new, pair[1])

        return dataclasses.replace(
            impact,
            entities=swapped(impact.entities, struck),
            bodies=swapped(impact.bodies, body),
            local_points=swapped(impact.local_points, Vec2(*body.world_to_local(impact.point))),
        )

    def _must_go(self, entity: int, parent: int) -> bool:
        """A game that draws its own tiles can show one only whole, or not at all."""
        looks, grid = self._app.try_component(parent, Sprite), self._maps.grids.get(parent)
        if not (grid and looks) or looks.visible or self._app.parent(entity) is not None:
            return False
        return self._physics.collider(entity).area < 0.99 * grid.size.x * grid.size.y

    def settle(self) -> list[Order]:
        """After the damage. Returns orders to shatter what is left of destroyed tiles."""
        app, orders = self._app, list[Order]()
        woken, self._woken = self._woken, {}
        for entity, tile, own in list(app.query(Tile, Destructible)):
            is_fixed = app.component(entity, Body).type == "static"
            parent = tile.map or 0
            if own.destroyed or not app.has(entity, Piece) or self._must_go(entity, parent):
                self._maps.report(entity, tile)
                app.remove_component(entity, Tile)
                orders += [Shatter(entity, by=tile.struck_by)] * is_fixed
            elif entity in woken and own.integrity > 1 - 1e-9 and parent in self._maps.grids:
                app.remove_component(entity, Tile)
                app.despawn(entity)
                self._maps.write(parent, [tile.column], [tile.row], woken[entity])
        return orders
