"""Keeps each tile map's colliders in step with its cells."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....ecs import App, Box, Draft, Transform
from ....ecs.tick import recorded
from ....psr import SceneError, record_of
from ....psr.errors import warn
from ...geometry import run_parts
from ...images import Images
from ...physics import Collider, Physics
from ..model import Tile, TileBrokenEvent, TileGrid


def _warn_of_another_type(grid: TileGrid, value: object) -> None:
    values = [*(kind.value for kind in grid.kinds), *(placed.value for placed in grid.entities)]
    for known in values if value not in values else ():
        if str(known) == str(value):
            warn(f"set_tile: the legend lacks {value!r}, so the cell is emptied; it has {known!r}")


class TileMaps:
    def __init__(self, app: App) -> None:
        self.grids: dict[int, TileGrid] = {}
        self.watchers: list[Callable[[int, Box], object]] = []
        """They are told of a map, and of the box in its frame in which cells have changed."""
        self._app, self._physics = app, app.service(Physics)

    def check(self, draft: Draft, grid: TileGrid) -> None:
        for kind in grid.kinds:
            if kind.sprite is not None:
                self._app.service(Images).check(kind.sprite, draft.root)

    def add(self, entity: int, grid: TileGrid, *_: object) -> None:
        """Also after an edit."""
        self.grids[entity], physics = grid, self._physics
        is_ours = self._app.simulates and not self._app.restoring
        for holder, is_its in self._holders(entity) if is_ours else ():
            parts = run_parts(is_its[grid.cells], grid.step)
            physics.core.reshape(holder, list(physics.collider(holder).parts), parts)

    def despawn(self, entity: int, _: TileGrid) -> None:
        """Its tiles that go with it have not been broken."""
        self.grids.pop(entity, None)

    def remove(self, entity: int, grid: TileGrid) -> None:
        app = self._app
        self.despawn(entity, grid)
        if app.simulates and not app.restoring:
            app.despawn_all(
                [e for e, tile in app.query(Tile) if tile.map == entity and app.parent(e) != entity]
            )

    @recorded
    def set_tile(self, entity: int, column: int, row: int, value: str | int | None) -> None:
        """See `Engine.set_tile`."""
        app, grid = self._app, self._app.component(entity, TileGrid)
        place = record_of(Tile).parse({"column": column, "row": row})
        if place.row >= len(grid.cells) or place.column >= grid.cells.shape[1]:
            height, width = grid.cells.shape
            raise SceneError(f"the map is {width} by {height}, and has no cell ({column}, {row})")
        column, row = place.column, place.row
        _warn_of_another_type(grid, value)
        number = next((at for at, kind in enumerate(grid.kinds, 1) if kind.value == value), 0)
        with app.batch():
            leaving = self._entities_in(entity, column, row)
            for placed in grid.entities:  # first, since this alone may be refused
                if placed.value == value:
                    name = self._free_name(entity, column, row)
                    app.spawn(name=name, parent=entity, **placed.keys_at(grid, column, row))
            for occupant in leaving:
                if app.has(occupant, Tile):  # or it would count as broken
                    app.remove_component(occupant, Tile)
            app.despawn_all(leaving)
            self.write(entity, [column], [row], number)

    def _entities_in(self, entity: int, column: int, row: int) -> list[int]:
        """Returns the tile of a cell, and those entities placed in it that have not left."""
        app, grid = self._app, self._app.component(entity, TileGrid)
        found = {
            holder
            for holder, tile in app.query(Tile)
            if (tile.map, tile.column, tile.row) == (entity, column, row)
        }
        for child in app.children(entity):
            if f"{app.name(child)}_".startswith(f"cell_{column}_{row}_"):
                x, y = app.component(child, Transform).position
                if (x // grid.step.x, y // grid.step.y) == (column, row):
                    found.add(child)
        return sorted(found)

    def _free_name(self, entity: int, column: int, row: int) -> str:
        taken = set(map(self._app.name, self._app.children(entity)))
        name, copy = f"cell_{column}_{row}", 1
        while name in taken:
            copy += 1
            name = f"cell_{column}_{row}_{copy}"
        return name

    def _holders(self, entity: int) -> list[tuple[int, NDArray[np.bool_]]]:
        """Each child that collides for cells, and by a cell's number whether it does for that."""
        app, names = self._app, [None, *(kind.body for kind in self.grids[entity].kinds)]
        children = (
            (child, app.name(child)) for child in app.children(entity) if app.has(child, Collider)
        )
        return [
            (child, np.array([own == name for own in names]))
            for child, name in children
            if name and name in names
        ]

    def write(self, entity: int, columns: Any, rows: Any, numbers: Any) -> None:
        """Changes some cells. Only the runs beside them are made again."""
        grid = self.grids[entity]
        before, grid.cells = grid.cells, grid.cells.copy()
        grid.cells[rows, columns] = numbers
        near = [
            np.unique(np.add.outer(own, (-1, 0, 1)).clip(0, size - 1))
            for own, size in zip((rows, columns), before.shape, strict=True)
        ]
        for holder, is_its in self._holders(entity):
            if (is_its[before[rows, columns]] != is_its[numbers]).any():
                old, new = (
                    run_parts(is_its[own], grid.step, *near) for own in (before, grid.cells)
                )
                present = self._physics.collider(holder).parts
                self._physics.core.reshape(
                    holder, [part for part in dict.fromkeys(old) if part in present], new
                )
        self._app.mark_changed(entity)
        (left, right), (top, bottom) = (
            sorted((min(own) * step, (max(own) + 1) * step))
            for own, step in zip((columns, rows), grid.step, strict=True)
        )
        for watcher in self.watchers:
            watcher(entity, (left, top, right, bottom))

    def report(self, _: int, tile: Tile) -> None:
        """For one that is destroyed, or is despawned without its map."""
        if tile.map is not None and tile.map in self.grids:
            self._app.emit(
                TileBrokenEvent(tile.map, tile.column, tile.row, tile.value, tile.struck_by)
            )
