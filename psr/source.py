"""Values as a file gave them: still text, and knowing where they were written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol


class Mark(Protocol):
    """A parser's position. Lines and columns count from 0."""

    name: str
    line: int
    column: int


@dataclass(frozen=True)
class Place:
    """A position as an editor shows it. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Text(str):
    """A scalar whose meaning waits for the type of the field that it is read into."""

    __slots__ = ("mark", "quoted")
    mark: Mark
    quoted: bool


class Table(dict[str, Any]):
    """A mapping whose keys are `Text`."""

    __slots__ = ("mark",)
    mark: Mark


class Items(list[Any]):
    """A sequence."""

    __slots__ = ("mark",)
    mark: Mark


def place_of(*values: object) -> Place | None:
    """Where the first of `values` that came from a file was written."""
    for value in values:
        mark = getattr(value, "mark", None) if isinstance(value, Text | Table | Items) else None
        if mark is not None:
            return Place(mark.name, mark.line + 1, mark.column + 1)
    return None


def marked_like(mapping: Mapping[str, Any], *models: object) -> Table:
    """A copy that is placed at the first of `models` that has a place, or else at its own."""
    table = Table(mapping)
    for model in (*models, mapping):
        if hasattr(model, "mark"):
            table.mark = model.mark
            break
    return table


def key_in(mapping: Iterable[str], key: str) -> str:
    """The mapping's own key object, which knows its place."""
    return next((own for own in mapping if own == key), key)


_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


def is_null(value: object) -> bool:
    return value is None or (type(value) is Text and not value.quoted and value in _NULLS)


def show(value: object) -> str:
    """A value as a message quotes it: short, and on one line."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if is_null(value):
        return "nothing"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(str(value)) if isinstance(value, str) else " ".join(repr(value).split())
    return text if len(text) <= 60 else text[:57] + "..."
