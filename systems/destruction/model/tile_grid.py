"""A level of tiles. Whole ones are only numbers in a grid; one that is struck becomes an entity."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ....ecs import LARGEST
from ....psr import EntityRef, Kind, Plain, Reading, Vec2, param, state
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
