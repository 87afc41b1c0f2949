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
    def describe(self) -> str:
        return "a character or a whole number"

    def read(self, value: Any, reading: Reading) -> Plain:
        if not isinstance(value, str | int):
            raise expected(self.describe(), value)
        return value


CellValue = Annotated[str | int, _Value()]


@dataclass(frozen=True)
class TileKind:
    """What the cells with one value are."""

    value: CellValue = param("")
    sprite: Sprite | None = param(None)
    material: MaterialName | None = param(None)
    destructible: Destructible | None = param(None)
    tags: tuple[str, ...] = param(())
    body: str | None = param(None, "The name of the map's child that collides for it, if any.")


class _Description(Kind):
    immutable = False

    def describe(self) -> str:
        return "the keys of an entity"

    def read(self, value: Any, reading: Reading) -> Plain:
        """The spawn that it is given to checks the rest."""
        if not isinstance(value, dict) or value.keys() & {"name", "parent"}:
            raise expected(self.describe(), value)
        return value


@dataclass(frozen=True)
class CellEntity:
    """A value of the legend for which each cell is an entity."""

    value: CellValue = param("", "As in the map's rows.")
    keys: Annotated[dict[str, Any], _Description()] = param({}, "What `spawn` is given.")
    is_tile: bool = param(False, "Whether it can break, and so gets a `tile`.")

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

    size: Vec2 = state(Vec2(1, 1), "Of a cell.", unit="px", above=0, max=LARGEST)
    y_up: bool = state(False, "Whether its rows go toward -y.")
    kinds: tuple[TileKind, ...] = state(())
    cells: NDArray[np.int16] = param(
        np.zeros((0, 0), np.int16), "By row and column: a place in `kinds` counted from 1, or 0."
    )
    entities: tuple[CellEntity, ...] = state((), "The values that `set_tile` spawns an entity for.")

    def __post_init__(self) -> None:
        cells = np.asarray(self.cells)
        if cells.ndim != 2 or not 0 <= cells.min(initial=0) <= cells.max(initial=0) <= len(
            self.kinds
        ):
            raise ValueError("cells are rows of places in kinds")

    @property
    def step(self) -> Vec2:
        """From a cell to that of the next column and row."""
        return Vec2(self.size.x, -self.size.y if self.y_up else self.size.y)

    def middle(self, column: int, row: int) -> Vec2:
        """In its own frame."""
        return Vec2((column + 0.5) * self.step.x, (row + 0.5) * self.step.y)

    def kind_at(self, local: Vec2) -> TileKind | None:
        column, row = int(local.x // self.step.x), int(local.y // self.step.y)
        is_in = 0 <= row < len(self.cells) and 0 <= column < self.cells.shape[1]
        return (
            self.kinds[self.cells[row, column] - 1] if is_in and self.cells[row, column] else None
        )


@fixed_fields
@dataclass
class Tile:
    """A breakable tile that is an entity of its own."""

    map: EntityRef = param(None)
    column: int = param(0, min=0)
    row: int = param(0, min=0)
    value: CellValue = param("", "As in the map's rows.")
    struck_by: int | None = state(None)


@dataclass(frozen=True)
class TileBrokenEvent:
    """A breakable tile of `add_tiles` has been destroyed, and its cell is empty."""

    entity: int
    """The map."""
    column: int
    row: int
    value: CellValue
    """What the cell held."""
    by: int | None = None
