"""`repeat`: an entity stands for a row or a grid of copies, which are its children."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...psr import REQUIRED, Vec2, param, record_of
from ...psr.errors import within
from ...psr.source import Table, marked_like
from ..world import LARGEST
from .budget import MAX_ENTITIES, Budget, too_many_entities
from .inheritance import as_mapping


@dataclass(frozen=True)
class Repeat:
    """A row or a grid of copies, named 1, 2 and so on. The first is at the entity's position."""

    count: tuple[int, ...] = param(REQUIRED, "A row's length, or [columns, rows].", min=0)
    step: Vec2 = param(
        REQUIRED,
        "In a row, from each to the next. In a grid, between columns and between rows.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    stagger: float = param(
        0.0, "Shifts every second row, as bricks are.", unit="px", min=-LARGEST, max=LARGEST
    )
    taper: int = param(0, "Each row has this many fewer than the last, and is centred.", min=0)

    def __post_init__(self) -> None:
        if len(self.count) not in (1, 2):
            raise ValueError("count is a number, or [columns, rows]")

    @property
    def row_lengths(self) -> range | list[int]:
        columns, rows = self.count[0], min((*self.count, 1)[1], MAX_ENTITIES + 1)
        return range(columns, 0, -self.taper)[:rows] if self.taper else [columns] * rows

    def places(self) -> Iterator[list[Vec2]]:
        """Row by row."""
        if len(self.count) == 1:
            yield [self.step * column for column in range(self.count[0])]
            return
        for row, length in enumerate(self.row_lengths):
            left = row % 2 * self.stagger + row * self.taper * self.step.x / 2
            yield [Vec2(left + n * self.step.x, row * self.step.y) for n in range(length)]


def split_join(written: Any) -> tuple[Table, Table | None]:
    """The fields of `Repeat`, and those of the joint between neighbours if there is to be one."""
    fields = marked_like(as_mapping(written, record_of(Repeat).describe()))
    if "join" not in fields:
        return fields, None
    return fields, marked_like(as_mapping(fields.pop("join"), "a joint's fields"))


def lay_out(expanded: Mapping[str, Any], budget: Budget) -> Mapping[str, Any]:
    """The entity keeps its transform, and all else goes to the copies. Raises `SceneError`."""
    written = expanded["repeat"]
    with within("repeat", written):
        fields, join = split_join(written)
        repeat: Repeat = record_of(Repeat).parse(fields)
    if (total := sum(repeat.row_lengths)) > MAX_ENTITIES:
        raise too_many_entities(written)
    each = {key: value for key, value in expanded.items() if key not in ("repeat", "transform")}
    budget.copy(each, written, total)
    children: dict[str, Any] = {}
    number = itertools.count(1)
    for row in repeat.places():
        names = [str(next(number)) for _ in row]
        for name, place in zip(names, row, strict=True):
            children[name] = marked_like({"transform": {"position": place}, **each}, expanded)
        for at in range(1, len(row)) if join is not None else ():
            ends: dict[str, Any] = {"a": names[at], "b": names[at - 1]}
            if str(join.get("type", "pivot")).lower() in ("pivot", "weld"):  # type: ignore[union-attr]
                ends["at"] = (row[at] + row[at - 1]) / 2
            joint = marked_like({**ends, **(join or {})}, join)
            children[f"{names[at - 1]}-{names[at]}"] = marked_like({"joint": joint}, written)
    return marked_like({"transform": expanded.get("transform"), "children": children}, expanded)
