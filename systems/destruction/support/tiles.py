"""Keeps track of the maps with `collapse`, and drops the tiles that have lost their last hold."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pymunk

from ....ecs import App, Box, Draft
from ....ecs.state import SavedWorld
from ....psr import CheckpointError, Plain, SceneError
from ....psr.fields import state
from ....psr.kinds import Summary
from ...geometry import Ints
from ...physics import Body, BodyType, Physics
from ..model import DamageWatchers, Piece, Tile, TileBrokenEvent, TileGrid
from ..tile_maps import TileMaps
from .carriers import Carriers, has_moved
from .falling_tiles import FallingTiles
from .tile_footing import TileFooting, has_stress
from .tile_links import HOLDS, PROPPED, WHOLE, TileLinks

_NOT_BOTH = "a map with `collapse` cannot be a destructible too; use two entities"


def _count_tiles(links: TileLinks) -> int:
    return int(np.count_nonzero(links.array))


@dataclass
class _MapState:
    """What is kept for one map that can collapse."""

    links: Annotated[TileLinks, Summary("its linked tiles", _count_tiles)]
    """These are its tiles as they were when it was last settled."""
    pose: tuple[float, float, float] = state((0.0, 0.0, 0.0), "It was placed at this pose.")
    changed: Annotated[set[int], Summary("changed cells", len)] = state(
        set(), "These cells are looked at when the tick ends."
    )
    neighbours: int | None = state(
        None, "Until its first tick, this counts the fixed matter that it was placed among."
    )


@dataclass
class CollapsingMaps:
    """The world's `shardkit_collapsing_maps`."""

    maps: dict[int, _MapState] = state({}, "It has the state of each map with `collapse`.")


class TileSupports:
    """Hears what happens to the tiles of collapsing maps, and to what those stand on."""

    def __init__(self, app: App) -> None:
        self.state = CollapsingMaps()
        self.is_due = False
        """It is false while `settle` would have nothing to do."""
        self._app = app
        self._maps = self.state.maps
        self._tile_maps = app.service(TileMaps)
        self._carriers = app.service(Carriers)
        self._restored_carriers: dict[int, list[int]] = {}
        self._tile_maps.cell_watchers.append(self._note_cells)
        self._carriers.on_cut.append(self._note_cut)
        app.service(Physics).core.bodies.fixed_watchers.append(self._note_entity)
        app.service(DamageWatchers).add(lambda damage: self._note_entity(damage.entity))

    @staticmethod
    def check(draft: Draft, _: object) -> None:
        """Raises `SceneError` for a piece with a collapsing map, as each needs its own footing."""
        grid = draft.get(TileGrid)
        if grid is not None and grid.collapse and draft.get(Piece) is not None:
            raise SceneError(_NOT_BOTH)

    def check_edit(self, entity: int, grid: TileGrid, _: str) -> None:
        """Raises `SceneError` if `collapse` is switched on for a map that is a piece too."""
        if grid.collapse and self._app.has(entity, Piece):
            raise SceneError(_NOT_BOTH)

    def add(self, entity: int, grid: TileGrid, *_: object) -> None:
        """Places a map that has come or has been edited, or takes up a restored one."""
        if not self._app.simulates:
            return
        if self._app.restoring and entity in self._maps:
            self._carriers.add_restored(entity, self._restored_carriers.pop(entity, ()))
        elif grid.collapse:
            self._place(entity)
            self._maps[entity].neighbours = TileFooting(self._app, entity).count_neighbours()
        else:
            self.forget(entity)

    def forget(self, entity: int, *_: object) -> None:
        """Forgets a map."""
        if self._maps.pop(entity, None):
            self._carriers.forget(entity)

    def _pose_of(self, entity: int) -> tuple[float, float, float]:
        return self._app.poses.pose(self._app.poses.row_of[entity])

    def _place(self, entity: int) -> None:
        self._carriers.forget(entity)
        links = TileFooting(self._app, entity).place()
        changed: set[int] = set()
        if has_stress(self._tile_maps.grids[entity]):  # Each overhang has air under it somewhere.
            bits = links.array
            is_over_air = (bits[:-1] > 0) & (bits[:-1] & HOLDS == 0) & (bits[1:] == 0)
            changed.update(np.flatnonzero(is_over_air).tolist())
        self._maps[entity] = _MapState(links, self._pose_of(entity), changed)
        self.is_due = True

    def place_fresh(self) -> None:
        """Places the newest maps again, if the matter around them has changed since."""
        for entity, kept in sorted(self._maps.items()):
            count, kept.neighbours = kept.neighbours, None
            if count is not None and TileFooting(self._app, entity).count_neighbours() > count:
                self._place(entity)

    def place_again(self, entities: Collection[int]) -> None:
        """Has those of some entities that are collapsing maps hold to what they touch now."""
        for entity in sorted(self._maps.keys() & entities):
            self._place(entity)

    # Hearing of changes.

    def _note_cells(self, entity: int, columns: Iterable[int], rows: Iterable[int]) -> None:
        if kept := self._maps.get(entity):
            self._note(kept, map(kept.links.cell_at, map(int, columns), map(int, rows)))

    def _note(self, kept: _MapState, cells: Iterable[int]) -> None:
        kept.changed.update(cells)
        self.is_due = True

    def note_tile(self, _: int, tile: Tile) -> None:
        """Has the cell looked at in which a tile has become an entity, or is one no longer."""
        kept = self._maps.get(tile.map or 0)
        if kept is not None and not self._app.restoring:
            height, width = kept.links.by_row.shape
            if tile.column < width and tile.row < height:
                self._note(kept, [kept.links.cell_at(tile.column, tile.row)])

    def _note_entity(self, entity: int) -> None:
        if self._maps and (tile := self._app.try_component(entity, Tile)):
            self.note_tile(entity, tile)

    def _note_cut(self, box: Box) -> None:
        for entity, kept in self._maps.items():
            if self._carriers.carriers_of(entity):
                self._note(kept, TileFooting(self._app, entity).propped_in(kept.links, box))

    def look_at(self, riders: Collection[int]) -> None:
        """Has all the props of those riders that are maps looked at when the tick ends."""
        for entity in self._maps.keys() & riders:
            kept = self._maps[entity]
            self._carriers.forget(entity)
            self._note(kept, np.flatnonzero(kept.links.array & PROPPED).tolist())

    # Falling.

    def settle(self, moved: Collection[pymunk.Body]) -> None:
        """Drops the tiles that the changes so far have left without a hold."""
        self.is_due = False
        for entity, kept in sorted(self._maps.items()):
            if kept.changed and entity in self._maps:
                self._settle_map(entity, kept, moved)

    def _settle_map(self, entity: int, kept: _MapState, moved: Collection[pymunk.Body]) -> None:
        changed, kept.changed = kept.changed, set()
        was_propped = any(kept.links.bits[cell] & PROPPED for cell in changed)
        if was_propped and has_moved(kept.pose, self._pose_of(entity)):
            self._place(entity)  # The game has moved it, and perhaps its props with it.
            return
        footing = TileFooting(self._app, entity, moved)
        falling = np.array(sorted(footing.settle(kept.links, changed)), np.int64)
        if not len(falling):
            return
        columns, rows = kept.links.places_of(falling)
        is_whole = self._tile_maps.grids[entity].cells[rows, columns] > 0
        for place in zip(columns[~is_whole].tolist(), rows[~is_whole].tolist(), strict=True):
            self._drop_entity(footing.tile_entities[place])
        for group in _groups(columns[is_whole], rows[is_whole]):
            self._drop_group(entity, *group)
        kept.changed.clear()  # Those cells have been unlinked already.

    def _drop_entity(self, entity: int) -> None:
        app = self._app
        tile = app.component(entity, Tile)
        app.emit(TileBrokenEvent(tile.map or 0, tile.column, tile.row, tile.value, None, entity))
        app.remove_component(entity, Tile)
        body = app.component(entity, Body)
        body.one_way = False
        body.type = BodyType.DYNAMIC

    def _drop_group(self, tile_map: int, columns: Ints, rows: Ints) -> None:
        grid = self._tile_maps.grids[tile_map]
        thing = FallingTiles(self._app, tile_map, columns, rows).spawn()
        for column, row in zip(columns.tolist(), rows.tolist(), strict=True):
            value = grid.kinds[grid.cells.item(row, column) - 1].value
            self._app.emit(TileBrokenEvent(tile_map, column, row, value, None, thing))
        self._tile_maps.write(tile_map, columns, rows, 0)

    # Saving.

    def save(self) -> Plain:
        """Returns the state of every map as plain data."""
        return [
            {
                "map": entity,
                "links": kept.links.by_row.copy(),
                "pose": list(kept.pose),
                "changed": sorted(kept.changed),
                "neighbours": kept.neighbours,
                "carriers": self._carriers.carriers_of(entity),
            }
            for entity, kept in sorted(self._maps.items())
        ]

    @staticmethod
    def validate_saved(data: Plain, world: SavedWorld) -> None:
        """Raises `CheckpointError` unless a file's links fit its maps."""
        grids = world.components(TileGrid)
        for saved in data:
            links = saved["links"]
            if links.dtype != np.uint8 or links.shape != np.shape(grids[saved["map"]]["cells"]):
                raise CheckpointError("what holds up a map's tiles does not fit that map")
            columns, rows = TileLinks(links).places_of(np.array(saved["changed"], np.int64))
            np.ravel_multi_index((rows, columns), links.shape)  # This refuses one outside the map.

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        maps = {}
        for saved in data:
            x, y, angle = map(float, saved["pose"])
            neighbours = None if saved["neighbours"] is None else int(saved["neighbours"])
            changed = set(map(int, saved["changed"]))
            links = TileLinks(saved["links"])
            maps[int(saved["map"])] = _MapState(links, (x, y, angle), changed, neighbours)
        carriers = {int(saved["map"]): list(map(int, saved["carriers"])) for saved in data}

        def commit() -> None:
            self._maps.update(maps)
            self._restored_carriers = carriers
            self.is_due = True

        return commit

    def clear(self) -> None:
        """Forgets all maps."""
        for entity in list(self._maps):
            self.forget(entity)


def _groups(columns: Ints, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Returns the columns and the rows of each group of adjoining cells among some."""
    if not len(columns):
        return []
    left, top = columns.min(), rows.min()
    bits = np.zeros((rows.max() - top + 1, columns.max() - left + 1), np.uint8)
    bits[rows - top, columns - left] = WHOLE
    links = TileLinks(bits)
    cells, labels = links.unheld()
    order = labels.argsort(kind="stable")
    groups = np.split(cells[order], np.flatnonzero(np.diff(labels[order])) + 1)
    places = map(links.places_of, groups)
    return [(its_columns + left, its_rows + top) for its_columns, its_rows in places]
