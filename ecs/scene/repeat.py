"""The `repeat` key, which turns an entity into the parent of a row or a grid of copies."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ...psr import REQUIRED, SceneError, Vec2, param, record_of
from ...psr.errors import within
from ...psr.source import Table, marked_like
from ..world import LARGEST
from .budget import MAX_ENTITIES, too_many_entities
from .inheritance import Expander, as_mapping


@dataclass(frozen=True)
class Repeat:
    """A row or a grid of copies, named 1, 2 and so on. The first is at the entity's position."""

    count: tuple[int, ...] = param(
        REQUIRED, "It is the length of a row, or [columns, rows] for a grid.", min=0
    )
    step: Vec2 = param(
        REQUIRED,
        "In a row, it leads from each copy to the next. In a grid, its x is the spacing of the "
        "columns and its y that of the rows.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    stagger: float = param(
        0.0,
        "Every second row is shifted this far, as bricks are.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
    )
    taper: int = param(
        0, "Each row has this many fewer copies than the last, and is centred.", min=0
    )
    without: tuple[int, ...] = param((), "The copies with these numbers are left out.", min=1)

    def __post_init__(self) -> None:
        if len(self.count) not in (1, 2):
            raise ValueError("count is a number, or [columns, rows]")

    @property
    def row_lengths(self) -> range | list[int]:
        """The number of copies in each row."""
        columns = self.count[0]
        rows = self.count[1] if len(self.count) == 2 else 1
        rows = min(rows, MAX_ENTITIES + 1)  # More would be refused too, and could fill the memory.
        if self.taper:
            return range(columns, 0, -self.taper)[:rows]
        return [columns] * rows

    def positions(self) -> Iterator[list[Vec2]]:
        """Yields the positions of each row's copies, relative to the entity."""
        if len(self.count) == 1:
            yield [self.step * column for column in range(self.count[0])]
            return
        for row, length in enumerate(self.row_lengths):
            left = row % 2 * self.stagger + row * self.taper * self.step.x / 2
            yield [Vec2(left + n * self.step.x, row * self.step.y) for n in range(length)]


class WrittenRepeat(NamedTuple):
    """The parts of a `repeat` key, as they were written."""

    fields: Table
    """These are the fields of `Repeat`."""
    join: Table | None
    """These are the fields of the joints between neighbours, if there are any."""
    copies: Mapping[str, Any]
    """This has what differs in single copies, by their names."""

    @classmethod
    def of(cls, written: Any) -> Self:
        """Takes a written `repeat` apart. Raises `SceneError` if a part is not a mapping."""
        fields = marked_like(as_mapping(written, record_of(Repeat).describe()))
        copies = as_mapping(fields.pop("copies", None), "a mapping of numbers to what differs")
        join = None
        if "join" in fields:
            join = marked_like(as_mapping(fields.pop("join"), "a joint's fields"))
        return cls(fields, join, copies)


def expand_repeat(description: Mapping[str, Any], expander: Expander) -> Mapping[str, Any]:
    """Returns an entity that has the copies, and any joints between them, as its children.

    The entity keeps its transform, and everything else goes to the copies. Raises `SceneError`.
    """
    written = description["repeat"]
    with within("repeat", written):
        fields, join, copies = WrittenRepeat.of(written)
        repeat: Repeat = record_of(Repeat).parse(fields)
    total = sum(repeat.row_lengths)
    if total > MAX_ENTITIES:
        raise too_many_entities(written)
    template = {
        key: value for key, value in description.items() if key not in ("repeat", "transform")
    }
    expander.budget.count_copies(template, written, total)

    children: dict[str, Any] = {}
    numbers = itertools.count(1)
    left_out = set(map(str, repeat.without))
    for row in repeat.positions():
        names = [str(next(numbers)) for _ in row]
        for name, position in zip(names, row, strict=True):
            if name not in left_out:
                copy = {"transform": {"position": position}, **template}
                children[name] = marked_like(copy, description)
        if join is not None:
            for name, joint in _joints_along(names, row, join):
                if left_out.isdisjoint(name.split("-")):
                    children[name] = marked_like({"joint": joint}, written)
    with within("repeat", written), within("copies"):
        _override_copies(children, copies, expander)
    return marked_like(
        {"transform": description.get("transform"), "children": children}, description
    )


def _override_copies(
    children: dict[str, Any], copies: Mapping[str, Any], expander: Expander
) -> None:
    """Lays what is written for single copies over them, as an entity is laid over its prefab."""
    for key, override in copies.items():
        name = str(key)
        if name not in children:
            raise SceneError.at(key, f"there is no copy {name}, by `count` and `without`")
        with within(name):
            children[name] = expander.expand("prefabs", override, children[name])


def _joints_along(names: list[str], row: list[Vec2], join: Table) -> Iterator[tuple[str, Table]]:
    """Yields the name and the fields of a joint between each two neighbours in a row."""
    has_one_point = str(join.get("type", "pivot")).lower() in ("pivot", "weld")
    for index in range(1, len(row)):
        ends: dict[str, Any] = {"a": names[index], "b": names[index - 1]}
        if has_one_point:
            ends["at"] = (row[index] + row[index - 1]) / 2
        yield f"{names[index - 1]}-{names[index]}", marked_like({**ends, **join}, join)
