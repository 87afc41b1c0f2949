"""A part of one of Tiled's files, with its place and with checked attributes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....ecs import LARGEST
from ....psr import SceneError, Vec2
from ....psr.errors import warn
from ....psr.source import Mark, Table, Text, place_of, show


@dataclass
class Spot:
    """A place in a file, which serves as a `Mark`. Lines and columns count from 0."""

    name: str
    line: int
    column: int


def text(value: str, mark: Mark, cls: type[Text] = Text) -> Text:
    """Returns a string that knows its place in a file, so that an error can point to it."""
    marked = cls(value)
    marked.mark = mark
    marked.quoted = True
    return marked


def table(mapping: Mapping[str, Any], mark: Mark) -> Table:
    """Returns a mapping that knows its place in a file, so that an error can point to it."""
    marked = Table(mapping)
    marked.mark = mark
    return marked


@dataclass(slots=True)
class Node:
    """An element of an XML file, or the same part of a JSON file.

    A method that reads an attribute raises `SceneError` if the attribute's value is wrong.
    """

    tag: str
    values: dict[str, str]
    """These are its attributes."""
    mark: Mark
    children: list["Node"] = field(default_factory=list)
    words: str = ""
    """This is the text inside it."""
    gids: list[Any] | None = None
    """These are the tiles of a layer or a chunk, if the file lists them one by one."""

    @property
    def folder(self) -> Path:
        """The folder of its file, from which the paths in it start."""
        return Path(self.mark.name).parent

    def error(self, message: str) -> SceneError:
        """Returns an error that points to this node."""
        return SceneError.at(text("", self.mark), message)

    def all(self, tag: str) -> list["Node"]:
        """Returns its children that have a tag."""
        return [child for child in self.children if child.tag == tag]

    def first(self, *tags: str) -> "Node | None":
        """Returns its first child with any of these tags, or None."""
        return next((child for child in self.children if child.tag in tags), None)

    def get(self, name: str, default: str = "") -> str:
        """Returns an attribute as text."""
        return self.values.get(name, default)

    def flag(self, name: str, default: bool = False) -> bool:
        """Returns an attribute as a flag."""
        return self.get(name) not in ("0", "false") if self.get(name) else default

    def number(self, name: str, default: float | None = 0.0, most: float = LARGEST) -> float:
        """Returns an attribute as a number. If `default` is None, the attribute is required."""
        if self.get(name):
            return self.as_number(name, self.get(name), most)
        if default is None:
            raise self.error(f"this is not as Tiled saves it: it has no '{name}'")
        return default

    def as_number(self, name: str, written: str, most: float = LARGEST) -> float:
        """Returns text from the attribute `name` as a number, no further from 0 than `most`."""
        try:
            number = float(written)
            if abs(number) <= most:
                return number
        except ValueError:
            pass
        raise self.error(f"'{name}' takes a number of up to {most:g}, not {show(written)}")

    def whole(self, name: str, default: int | None = 0, least: float = 0) -> int:
        """Returns an attribute as a whole number. If `default` is None, it is required."""
        number = int(self.number(name, default, 2**32))
        if number < least:
            raise self.error(f"'{name}' is at least {least:g}, not {number}")
        return number

    def pair(self, x: str, y: str, default: float = 0.0) -> Vec2:
        """Returns two attributes as a vector."""
        return Vec2(self.number(x, default), self.number(y, default))

    def color(self, name: str) -> list[int] | None:
        """Returns an attribute as red, green, blue and opacity, or None if it is not set."""
        digits = self.get(name).removeprefix("#")
        if not digits:
            return None
        if len(digits) == 3:
            digits = "".join(2 * digit for digit in digits)
        if len(digits) == 6:
            digits = f"ff{digits}"
        try:
            alpha, red, green, blue = bytes.fromhex(digits)
        except ValueError:
            raise self.error(f"'{name}' is a colour, not {show(self.get(name))}") from None
        return [red, green, blue, alpha]


class Warnings:
    """Gives each warning once for a map, at the first place of which it is true."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def __call__(self, mark: Mark, message: str) -> None:
        if message not in self._given:
            self._given.add(message)
            warn(f"{place_of(text('', mark))}: {message}")

    def of_unread(self, node: Node, noun: str, advice: str) -> None:
        """Warns if a part whose class and properties are never read has any."""
        has_properties = any(group.children for group in node.all("properties"))
        # Only for an object does `type` mean its class.
        if has_properties or node.get("class") or (node.tag == "object" and node.get("type")):
            self(node.mark, f"the class and properties of {noun} are not read; {advice}")
