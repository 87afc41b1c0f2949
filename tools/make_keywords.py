"""Writes `plugin/keywords.pyi` from the field declarations: `python tools/make_keywords.py`.

The stub tells a type checker what `spawn` and its relatives take. Each stock dataclass becomes a
TypedDict, which has a key for each field that a scene may set.
"""

import enum
import inspect
import textwrap
from dataclasses import MISSING
from pathlib import Path

import shardkit
from shardkit.ecs.app import core_of
from shardkit.ecs.scene.repeat import Repeat
from shardkit.engine.rules.kinds import EVENTS
from shardkit.engine.stock import RESERVED_NAMES
from shardkit.psr import Field, Kind, Record, Role, record_of
from shardkit.psr.containers import Fixed, Keyed, Many, Nullable
from shardkit.psr.scalars import Choice
from shardkit.systems.fracture import Area, Side

STUB = Path(__file__).parent.parent / "plugin" / "keywords.pyi"
INDENT = " " * 4

HEADER = """\
# Generated from the field declarations by tools/make_keywords.py. Do not edit it.
# ruff: noqa
# fmt: off
from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, Protocol, Required, TypeAlias, TypedDict, TypeVar

import pygame

from shardkit.ecs import App
from shardkit.psr import Point
from shardkit.systems.images.pixels import Image
{imports}

_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Collection[_T]
ColorLike: TypeAlias = str | Sequence[int] | pygame.Color
ImageLike: TypeAlias = Image | PathLike[str]
_AllExcept = TypedDict("_AllExcept", {{"except": OneOrMore[int]}})
LayersLike: TypeAlias = OneOrMore[int] | _AllExcept
_Source = TypedDict("_Source", {{"from": OneOrMore[str]}})
class Link(_Source, total=False):
    scale: float | Point
    offset: float | Point
class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]
"""

TYPE_OF_KIND = {
    "Array": "Collection[Any]",
    "Boolean": "bool",
    "Corners": "Sequence[float] | pygame.Rect",
    "File": "str | PathLike[str]",
    "Integer": "int",
    "Number": "float",
    "NumberOrText": "float | str",
    "Reference": "int | str | None",
    "String": "str",
    "Vector": "Point",
    "_ColorKind": "ColorLike",
    "_FontKind": "str | PathLike[str]",
    "_Group": "int | Literal['own']",
    "_ImageKind": "ImageLike",
    "_Layers": "LayersLike",
    "_Scale": "float | Point",
    "_Value": "str | int",
    "_When": f"Literal{list(EVENTS)} | str",
    "_Writes": "Mapping[str, Any]",
}
"""This says what each kind of single value reads, by the name of its class or of a base."""

METHODS = {
    "spawn": "prefab: str | list[str] | None = None, name: str | None = None, *",
    "follow": "sprite_or_rect: Any, *, solid: bool = False",
    "add_walls": "rects: Iterable[Any], *",
}
"""These methods of `Engine` take an entity's keys, after the parameters that are given here."""

OTHER_KEYS = {
    "prefab": "str | list[str] | None",
    "name": "str | None",
    "parent": "int | None",
    "tags": "Iterable[str] | None",
    "remove": "OneOrMore[str] | None",
    "repeat": "RepeatKeys",
    "children": "Mapping[str, Any] | None",
    "subsystems": "Mapping[str, Any] | None",
    "repositories": "Mapping[str, Any] | None",
}
"""These are the keys of an entity that are not components."""


def settable_fields(record: Record) -> list[Field]:
    """Returns the fields that a scene or a call may set."""
    unsettable = (Role.OUTPUT, Role.STATE)
    return [field for field in record.fields.values() if field.declaration.role not in unsettable]


class StubWriter:
    """Turns kinds into annotations, and gathers the imports and definitions that those need."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.definitions: dict[str, str] = {}

    def type_of(self, kind: Kind, in_list: bool = False) -> str:
        """Returns the annotation of what a kind reads. Raises `LookupError` for a new kind."""
        for base in type(kind).__mro__:
            if base.__name__ in TYPE_OF_KIND:
                return TYPE_OF_KIND[base.__name__]
        if isinstance(kind, Record):
            return self._record(kind, in_list)
        if isinstance(kind, Choice):
            return self.choice(list(kind.options.values()))
        if isinstance(kind, Nullable):
            return f"{self.type_of(kind.inner, in_list)} | None"
        if isinstance(kind, Keyed):
            return f"Mapping[{self.type_of(kind.key)}, {self.type_of(kind.item, in_list=True)}]"
        if isinstance(kind, Fixed):
            return f"Sequence[{self.type_of(kind.items[0])}]"
        if isinstance(kind, Many):
            may_be_alone = not isinstance(kind.item, Fixed | Many)
            container = "OneOrMore" if may_be_alone else "Collection"
            return f"{container}[{self.type_of(kind.item, in_list=True)}]"
        if type(kind).__name__ == "_AnchorKind":
            return f"{self.choice(list(Side))} | {self._record(record_of(Area), in_list)}"
        raise LookupError(f"add {type(kind).__name__} to TYPE_OF_KIND")

    def choice(self, options: list[object]) -> str:
        """Returns the annotation of a choice. An enum and its words get an alias together."""
        words = f"Literal{list(Choice(options).options)}"
        cls = type(options[0])
        if not issubclass(cls, enum.Enum):
            return words
        alias = f"{self._import(cls)}Like"
        self.definitions[alias] = f"{alias}: TypeAlias = {cls.__name__} | {words}"
        return alias

    def _record(self, record: Record, in_list: bool) -> str:
        """Defines a dataclass's TypedDict. Returns its union with the class and any shorthand."""
        name = f"{self._import(record.cls)}Fields"
        lines = [f"class {name}(TypedDict, total=False):"]
        for field in settable_fields(record):
            lines.append(f"{INDENT}{field.name}: {self._field(field, in_list)}")
        self.definitions[name] = "\n".join(lines)
        forms = [name, record.cls.__name__]
        if record.shorthand:
            forms.append(self.type_of(record.fields[record.shorthand].kind, in_list))
        return " | ".join(forms)

    def _field(self, field: Field, in_list: bool) -> str:
        """Returns the annotation of a TypedDict's key.

        An item of a list takes no links, and no prefab can supply its required fields.
        """
        annotation = self.type_of(field.kind, in_list)
        if field.default is MISSING:
            return f"Required[{annotation}]" if in_list else annotation
        return annotation if in_list else f"{annotation} | Link"

    def _import(self, cls: type) -> str:
        self.imports.add(f"from {cls.__module__} import {cls.__name__}")
        return cls.__name__


def method_stub(name: str, keys: dict[str, str]) -> str:
    """Returns a method of `Engine` with an entity's keys spelled out.

    `Unpack` of a TypedDict would be shorter, but would refuse a game's own components.
    """
    leading = METHODS[name]
    keywords = [f"{key}: {keys[key]} = ..." for key in keys if f"{key}:" not in leading]
    parameters = f",\n{INDENT}".join([f"self, {leading}", *keywords, "**components: Any"])
    docstring = f'"""{inspect.getdoc(getattr(shardkit.Engine, name))}\n"""'
    method = f"def {name}({parameters}) -> int:\n{textwrap.indent(docstring, INDENT)}"
    return textwrap.indent(method, INDENT)


def burst_stub(writer: StubWriter) -> str:
    """Returns the TypedDict of `burst`, which takes no links and has a `center` of its own."""
    lines = ["class BurstFields(TypedDict, total=False):"]
    for field in settable_fields(record_of(shardkit.Destructible)):
        if field.name != "center":
            lines.append(f"{INDENT}{field.name}: {writer.type_of(field.kind)}")
    return "\n".join(lines)


def stock_components() -> dict[str, Record]:
    """Returns the records of the stock components that have a field to set, by name."""
    with shardkit.Engine() as engine:
        entries = list(core_of(engine).catalog.components)
    return {entry.name: entry.record for entry in entries if settable_fields(entry.record)}


def stub() -> str:
    """Returns the text of the stub."""
    writer = StubWriter()
    writer.choice(list(shardkit.Phase))
    writer.type_of(record_of(Repeat))
    keys = dict(OTHER_KEYS)
    for name, record in stock_components().items():
        keys[name] = f"{writer.type_of(record)} | None"
        if name not in RESERVED_NAMES:  # A game may have given the name to a class of its own.
            keys[name] += " | _Dataclass"
    burst = burst_stub(writer)
    sections = [
        HEADER.format(imports="\n".join(sorted(writer.imports))),
        *writer.definitions.values(),
        "class RepeatKeys(RepeatFields, total=False):\n    join: JointFields | None\n"
        "    copies: Mapping[Any, Mapping[str, Any]]",
        burst,
        "class TypedApp(App):",
        *(method_stub(name, keys) for name in METHODS),
    ]
    return "\n".join(sections) + "\n"


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8", newline="\n")
