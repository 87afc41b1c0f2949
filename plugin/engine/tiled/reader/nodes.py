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
    """A `Mark` of our own making."""

    name: str
    line: int
    column: int


def text(value: str, mark: Mark, cls: type[Text] = Text) -> Text:
    made = cls(value)
    made.mark, made.quoted = mark, True
    return made


def table(mapping: Mapping[str, Any], mark: Mark) -> Table:
    made = Table(mapping)
    made.mark = mark
    return made


@dataclass(slots=True)
class Node:
    """As the XML formats have it. A method that reads an attribute may raise `SceneError`."""

    tag: str
    values: dict[str, str]
    mark: Mark
    children: list["Node"] = field(default_factory=list)
    words: str = ""
    gids: list[Any] | None = None
    """The tiles of a layer or a chunk, if the file lists them one by one."""

    @property
    def folder(self) -> Path:
        return Path(self.mark.name).parent

    def error(self, message: str) -> SceneError:
        return SceneError.at(text("", self.mark), message)

    def all(self, tag: str) -> list["Node"]:
        return [each for each in self.children if each.tag == tag]

    def first(self, *tags: str) -> "Node | None":
        return next((each for each in self.children if each.tag in tags), None)

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, default)

    def flag(self, name: str, default: bool = False) -> bool:
        return self.get(name) not in ("0", "false") if self.get(name) else default

    def number(self, name: str, default: float | None = 0.0, most: float = LARGEST) -> float:
        """With no default, it is required."""
        if self.get(name):
            return self.as_number(name, self.get(name), most)
        if default is None:
            raise self.error(f"this is not as Tiled saves it: it has no '{name}'")
        return default

    def as_number(self, name: str, written: str, most: float = LARGEST) -> float:
        try:
            if abs(number := float(written)) <= most:
                return number
        except ValueError:
            pass
        raise self.error(f"'{name}' takes a number of up to {most:g}, not {show(written)}")

    def whole(self, name: str, default: int | None = 0, least: float = 0) -> int:
        if (number := int(self.number(name, default, 2**32))) < least:
            raise self.error(f"'{name}' is at least {least:g}, not {number}")
        return number

    def pair(self, x: str, y: str, default: float = 0.0) -> Vec2:
        return Vec2(self.number(x, default), self.number(y, default))

    def color(self, name: str) -> list[int] | None:
        """Red, green, blue and opacity. Tiled puts the opacity first."""
        if not (digits := self.get(name).removeprefix("#")):
            return None
        digits = "".join(2 * each for each in digits) if len(digits) == 3 else digits
        try:
            alpha, red, green, blue = bytes.fromhex(f"ff{digits}" if len(digits) == 6 else digits)
        except ValueError:
            raise self.error(f"'{name}' is a colour, not {show(self.get(name))}") from None
        return [red, green, blue, alpha]


class Warnings:
    """Each message is given once for a map, at the first place that it is true of."""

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
