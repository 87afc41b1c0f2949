"""`shardkit reference`: every registered type and field, as Markdown, from the declarations."""

import argparse
import dataclasses
import enum
from collections.abc import Iterator
from typing import Any

from ..ecs import App, Controller, Part
from ..engine import Engine
from ..psr import Field, Kind, Record

_PREFACE = """# Reference

Generated from the declarations by `shardkit reference`. A **parameter** or **input** can be set in
a scene, or linked with `{from: path}`. An **output** or **state** is written by the game.
"""


def run(arguments: argparse.Namespace) -> int:
    """Prints the reference, including the plugins' types, and returns the exit status."""
    with Engine(plugins=arguments.plugins) as engine:
        print(reference(engine), end="", file=arguments.output)
    return 0


def reference(app: App) -> str:
    """Returns the Markdown for every type that the app has registered, and those nested in them."""
    lines = [_PREFACE]
    listed: dict[type, Record] = {}
    for category, registry in app.registered().items():
        lines.append(f"## {category.capitalize()}\n")
        for entry in registry:
            listed[entry.cls] = entry.record
            lines += _section(f"`{entry.name}`", entry.record)
    nested = [inner for record in listed.values() for inner in _nested_records(record)]
    lines.append("## Nested values\n")
    for record in nested:  # the list grows as deeper records are found
        if record.cls not in listed:
            listed[record.cls] = record
            nested += _nested_records(record)
            lines += _section(record.cls.__name__, record)
    return "\n".join(lines)


def _nested_records(record: Record) -> list[Record]:
    """Returns the records that a record's own fields hold."""
    return [inner for field in record.fields.values() for inner in _records(field.kind)]


def _records(kind: Kind) -> Iterator[Record]:
    """Yields the kind if it is a record, or else the records in it, such as a list's item."""
    if isinstance(kind, Record):
        yield kind
        return
    for inner in vars(kind).values():
        if isinstance(inner, Kind):
            yield from _records(inner)


def _section(title: str, record: Record) -> Iterator[str]:
    """Yields the lines for one type: its heading, its docstring and the table of its fields."""
    if issubclass(record.cls, Part):
        title += " (controller)" if issubclass(record.cls, Controller) else " (actuator)"
    yield f"### {title}\n"
    if record.about:
        yield record.about + "\n"
    yield "| field | role | value | default | meaning |\n|---|---|---|---|---|"
    for field in (record.fields | record.derived).values():
        declared = field.declaration
        value = _expects(field.kind) + (f", in {declared.unit}" if declared.unit else "")
        default = "" if field.name in record.derived else _default(field)
        yield _row(f"`{field.name}`", declared.role, value, default, declared.description)
    for name, (cls, declared) in record.repositories.items():
        default = f"`{declared.repository}`" if declared.repository else ""
        value = f"the name of a {cls.__name__}"
        yield _row(f"`{name}`", declared.role, value, default, declared.description)
    yield ""


def _expects(kind: Kind) -> str:
    """Returns what a field takes, in words, with each nested record by its name alone."""
    text = kind.describe()
    for record in _records(kind):
        text = text.replace(record.describe(), f"a {record.cls.__name__}")
    return text


def _row(*cells: str) -> str:
    """Returns one row of a Markdown table."""
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _default(field: Field) -> str:
    """Returns the cell for a field's default."""
    if field.default is dataclasses.MISSING:
        return "required"
    empty = field.default is None or isinstance(field.default, dict)
    return "" if empty else f"`{_as_yaml(field.default)}`"


def _as_yaml(data: Any) -> str:
    if isinstance(data, list):
        return "[" + ", ".join(map(_as_yaml, data)) + "]"
    if isinstance(data, float):
        return f"{data:g}"
    return str(data).lower() if isinstance(data, bool | enum.Enum) else str(data)
