"""Keeps each tile map's colliders in step with its cells."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ecs import App, Box, Draft, Transform
from ...ecs.tick import recorded
from ...psr import SceneError, record_of
from ...psr.errors import warn
from ..geometry import run_parts, run_parts_near
from ..images import Images
from ..physics import Body, Collider, Physics
from .model import Tile, TileBrokenEvent, TileGrid, TileKind


def _warn_of_another_type(grid: TileGrid, value: object) -> None:
    values = [*(kind.value for kind in grid.kinds), *(placed.value for placed in grid.entities)]
    if value in values:
        return
    for known in values:
        if str(known) == str(value):
            warn(f"set_tile: the legend lacks {value!r}, so the cell is emptied; it has {known!r}")


class TileMaps:
    """Writes the cells of tile maps, and reshapes the children that collide for those cells."""

    def __init__(self, app: App) -> None:
        self.grids: dict[int, TileGrid] = {}
        """It has the grid of every map, by the map's entity."""
        self.watchers: list[Callable[[int, Box], object]] = []
        """They are told of a map, and of the box in its frame in which cells have changed."""
        self.cell_watchers: list[Callable[[int, Any, Any], object]] = []
        """They are told of a map, and of the columns and the rows of its changed cells."""
        self._app = app
        self._physics = app.service(Physics)

    def check(self, draft: Draft, grid: TileGrid) -> None:
        """Raises `SceneError` if a kind of tile has a bad image, or could never fall."""
        for kind in grid.kinds:
            if kind.sprite is not None:
                self._app.service(Images).check(kind.sprite, draft.root)
            settings = kind.destructible
            if grid.collapse and settings and (settings.anchor or settings.holds is not None):
                raise SceneError(
                    f"the tiles {kind.value!r} hold by their neighbours in a map with `collapse`, "
                    "so they cannot have an `anchor` or `holds`; give `stress` and `strength`"
                )

    def add(self, entity: int, grid: TileGrid, *_: object) -> None:
        """Builds all the colliders of a map that has come, or has been edited."""
        self.grids[entity] = grid
        if not self._app.simulates or self._app.restoring:
            return
        for holder, collides_for in self.holders(entity):
            parts = run_parts(collides_for[grid.cells], grid.step, self._has_sides(holder))
            self._physics.core.reshape(holder, list(self._physics.collider(holder).parts), parts)

    def despawn(self, entity: int, _: TileGrid) -> None:
        """Forgets a map early, so that the tiles that go with it do not count as broken."""
        self.grids.pop(entity, None)

    def remove(self, entity: int, grid: TileGrid) -> None:
        """Forgets a map, and despawns those of its woken tiles that are not its children."""
        app = self._app
        self.despawn(entity, grid)
        if app.simulates and not app.restoring:
            tiles = [holder for holder, tile in app.query(Tile) if tile.map == entity]
            app.despawn_all([holder for holder in tiles if app.parent(holder) != entity])

    @recorded
    def set_tile(self, entity: int, column: int, row: int, value: str | int | None) -> None:
        """Puts a value of the legend into one cell. Raises `SceneError` for a cell not there."""
        app = self._app
        grid = app.component(entity, TileGrid)
        place = record_of(Tile).parse({"column": column, "row": row})
        if place.row >= len(grid.cells) or place.column >= grid.cells.shape[1]:
            height, width = grid.cells.shape
            raise SceneError(f"the map is {width} by {height}, and has no cell ({column}, {row})")
        column, row = place.column, place.row
        _warn_of_another_type(grid, value)
        numbered = enumerate(grid.kinds, 1)
        number = next((number for number, kind in numbered if kind.value == value), 0)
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
        app = self._app
        grid = app.component(entity, TileGrid)
        found = {
            holder
            for holder, tile in app.query(Tile)
            if (tile.map, tile.column, tile.row) == (entity, column, row)
        }
        for child in app.children(entity):
            was_placed_here = f"{app.name(child)}_".startswith(f"cell_{column}_{row}_")
            if was_placed_here:
                position = app.component(child, Transform).position
                if grid.cell_at(position) == (column, row):
                    found.add(child)
        return sorted(found)

    def _free_name(self, entity: int, column: int, row: int) -> str:
        taken = set(map(self._app.name, self._app.children(entity)))
        name = f"cell_{column}_{row}"
        copy = 1
        while name in taken:
            copy += 1
            name = f"cell_{column}_{row}_{copy}"
        return name

    def holder_of(self, entity: int, kind: TileKind) -> int | None:
        """Returns the child of a map that collides for one kind of its tiles, if any does."""
        app = self._app
        named = (child for child in app.children(entity) if app.name(child) == kind.body)
        return next(named, None) if kind.body else None

    def body_fields(self, entity: int, kind: TileKind) -> dict[str, Any]:
        """Returns the `body` for a tile that leaves the grid, so that it collides as it did."""
        holder = self.holder_of(entity, kind)
        body = record_of(Body).encode(self._app.try_component(holder, Body) or Body())
        left_out = ("adopted", "filled_in", "copy_group", *body["filled_in"])
        given = {name: value for name, value in body.items() if name not in left_out}
        return given | {"type": "static", "material": kind.material}

    def holders(self, entity: int) -> list[tuple[int, NDArray[np.bool_]]]:
        """Returns each child that collides for cells, with a table of the numbers that it does."""
        app = self._app
        body_names = [None, *(kind.body for kind in self.grids[entity].kinds)]
        holders = []
        for child in app.children(entity):
            name = app.name(child)
            if name and name in body_names and app.has(child, Body) and app.has(child, Collider):
                holders.append((child, np.array([name == wanted for wanted in body_names])))
        return holders

    def _has_sides(self, holder: int) -> bool:
        return not self._app.component(holder, Body).one_way

    def write(self, entity: int, columns: Any, rows: Any, numbers: Any) -> None:
        """Changes some cells. Only the parts of the colliders beside them are made again."""
        grid = self.grids[entity]
        before = grid.cells[rows, columns]
        changing = [
            (holder, collides_for)
            for holder, collides_for in self.holders(entity)
            if (collides_for[before] != collides_for[numbers]).any()
        ]
        old_parts = [
            run_parts_near(grid.cells, collides_for, grid.step, rows, columns)
            for _, collides_for in changing
        ]
        grid.cells[rows, columns] = numbers
        for (holder, collides_for), old in zip(changing, old_parts, strict=True):
            has_sides = self._has_sides(holder)
            new = run_parts_near(grid.cells, collides_for, grid.step, rows, columns, has_sides)
            present = self._physics.collider(holder).parts
            removed = [part for part in dict.fromkeys(old) if part in present]
            self._physics.core.reshape(holder, removed, new)
        for cell_watcher in self.cell_watchers:
            cell_watcher(entity, columns, rows)
        self._app.mark_changed(entity)
        left, right = sorted((min(columns) * grid.step.x, (max(columns) + 1) * grid.step.x))
        top, bottom = sorted((min(rows) * grid.step.y, (max(rows) + 1) * grid.step.y))
        for watcher in self.watchers:
            watcher(entity, (left, top, right, bottom))

    def report(self, _: int, tile: Tile) -> None:
        """Tells the game of a tile that is destroyed, or is despawned without its map."""
        if tile.map is not None and tile.map in self.grids:
            self._app.emit(
                TileBrokenEvent(tile.map, tile.column, tile.row, tile.value, tile.struck_by)
            )
