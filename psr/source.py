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
    """A mapping that knows where it was written. Its keys are `Text`."""

    __slots__ = ("mark",)
    mark: Mark


class Items(list[Any]):
    """A sequence that knows where it was written."""

    __slots__ = ("mark",)
    mark: Mark


def place_of(*values: object) -> Place | None:
    """Returns where the first of `values` that came from a file was written, or None."""
    for value in values:
        mark = getattr(value, "mark", None) if isinstance(value, Text | Table | Items) else None
        if mark is not None:
            return Place(mark.name, mark.line + 1, mark.column + 1)
    return None


def marked_like(mapping: Mapping[str, Any], *models: object) -> Table:
    """Returns a copy of a mapping, placed at the first of `models` that has a place.

    If none has, the copy keeps the mapping's own place.
    """
    table = Table(mapping)
    for model in (*models, mapping):
        if hasattr(model, "mark"):
            table.mark = model.mark
            break
    return table


def key_in(mapping: Iterable[str], key: str) -> str:
    """Returns the mapping's own object for a key, which knows its place, or else `key` itself."""
    return next((written for written in mapping if written == key), key)


_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_MAX_SHOWN_LENGTH = 60


def is_null(value: object) -> bool:
    """Returns whether a value is None, or one of YAML's unquoted ways to write that."""
    return value is None or (type(value) is Text and not value.quoted and value in _NULLS)


def show(value: object) -> str:
    """Returns a value as a message quotes it: short, and on one line."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if is_null(value):
        return "nothing"
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(str(value)) if isinstance(value, str) else " ".join(repr(value).split())
    if len(text) > _MAX_SHOWN_LENGTH:
        return text[: _MAX_SHOWN_LENGTH - 3] + "..."
    return text
