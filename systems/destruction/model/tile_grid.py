"""A level of tiles. Whole ones are only numbers in a grid; one that is struck becomes an entity."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ....ecs import LARGEST
from ....psr import EntityRef, Kind, Plain, Reading, Vec2, fixed_fields, param, state
from ....psr.errors import expected
from ...images import Sprite
from ...materials import MaterialName
from .destructible import Destructible


class _Value(Kind):
    """The kind of a field that holds what a cell of the map's rows may hold."""

    def describe(self) -> str:
        """Returns what a message calls such a value."""
        return "a character or a whole number"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the value, or raises `SceneError`."""
        if not isinstance(value, str | int):
            raise expected(self.describe(), value)
        return value


CellValue = Annotated[str | int, _Value()]


@dataclass(frozen=True)
class TileKind:
    """Describes the tiles of all the cells that hold one value."""

    value: CellValue = param("", "The map's rows have this for it.")
    sprite: Sprite | None = param(None, "It is drawn with this.")
    material: MaterialName | None = param(None, "It is made of this.")
    destructible: Destructible | None = param(None, "It breaks like this, or else not at all.")
    tags: tuple[str, ...] = param((), "It has these tags while it is an entity.")
    body: str | None = param(None, "The map's child of this name collides for it.")


class _Description(Kind):
    """The kind of a field that holds keywords for `spawn`."""

    immutable = False

    def describe(self) -> str:
        """Returns what a message calls such a value."""
        return "the keys of an entity"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the keywords. The spawn that they are given to checks them further."""
        if not isinstance(value, dict) or value.keys() & {"name", "parent"}:
            raise expected(self.describe(), value)
        return value


@dataclass(frozen=True)
class CellEntity:
    """A value of the legend for which each cell is an entity."""

    value: CellValue = param("", "The map's rows have this for it.")
    keys: Annotated[dict[str, Any], _Description()] = param({}, "`spawn` is given these.")
    is_tile: bool = param(False, "It can break, and so gets a `tile`.")

    def keys_at(self, grid: "TileGrid", column: int, row: int) -> dict[str, Any]:
        """Returns what `spawn` is given for one cell."""
        transform = {**self.keys.get("transform", {}), "position": grid.middle(column, row)}
        keys = self.keys | {"transform": transform}
        if self.is_tile:
            keys["tile"] = {"map": "..", "column": column, "row": row, "value": self.value}
        return keys


@fixed_fields
@dataclass
class TileGrid:
    """The tiles of `add_tiles`. Its entity lies at the map's top left corner."""

    __shardkit_checked__ = True

    size: Vec2 = state(Vec2(1, 1), "Each cell is this large.", unit="px", above=0, max=LARGEST)
    y_up: bool = state(False, "Its rows go toward -y.")
    kinds: tuple[TileKind, ...] = state((), "These are the kinds of tile that its cells can hold.")
    cells: NDArray[np.int16] = param(
        np.zeros((0, 0), np.int16),
        "Each row has, for each column, a place in `kinds` counted from 1, or 0 for no tile.",
    )
    entities: tuple[CellEntity, ...] = state((), "`set_tile` spawns an entity for these values.")
    collapse: bool = param(False, "Breakable tiles fall when they lose their last support.")

    def __post_init__(self) -> None:
        cells = np.asarray(self.cells)
        is_in_range = 0 <= cells.min(initial=0) <= cells.max(initial=0) <= len(self.kinds)
        if cells.ndim != 2 or not is_in_range:
            raise ValueError("cells are rows of places in kinds")

    @property
    def step(self) -> Vec2:
        """This leads from a cell to that of the next column and row."""
        return Vec2(self.size.x, -self.size.y if self.y_up else self.size.y)

    def middle(self, column: int, row: int) -> Vec2:
        """Returns the middle of a cell, in the map's own frame."""
        return Vec2((column + 0.5) * self.step.x, (row + 0.5) * self.step.y)

    def kind_at(self, local: Vec2) -> TileKind | None:
        """Returns the kind of tile at a point in the map's own frame, or None."""
        column, row = self.cell_at(local)
        is_in_the_map = 0 <= row < len(self.cells) and 0 <= column < self.cells.shape[1]
        if is_in_the_map and self.cells[row, column]:
            return self.kinds[int(self.cells[row, column]) - 1]
        return None

    def cell_at(self, local: Vec2) -> tuple[int, int]:
        """Returns the column and the row at a point in the map's own frame."""
        return int(local.x // self.step.x), int(local.y // self.step.y)


@fixed_fields
@dataclass
class Tile:
    """A breakable tile that is an entity of its own."""

    map: EntityRef = param(None, "It belongs to this map.")
    column: int = param(0, "It lies in this column of the map.", min=0)
    row: int = param(0, "It lies in this row of the map.", min=0)
    value: CellValue = param("", "The map's rows have this for it.")
    struck_by: int | None = state(None, "This entity was the last to strike it.")


@dataclass(frozen=True)
class TileBrokenEvent:
    """A breakable tile of `add_tiles` has been destroyed or has fallen, and its cell is empty."""

    entity: int
    """This is the map."""
    column: int
    row: int
    value: CellValue
    """The cell held this."""
    by: int | None = None
    fell_as: int | None = None
    """If the tile has fallen, it is this entity now, or a part of it."""
