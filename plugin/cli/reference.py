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
    with Engine(plugins=arguments.plugins) as engine:
        print(reference(engine), end="", file=arguments.output)
    return 0


def reference(app: App) -> str:
    lines = [_PREFACE]
    listed: dict[type, Record] = {}
    for category, registry in app.registered().items():
        lines.append(f"## {category.capitalize()}\n")
        for entry in registry:
            listed[entry.cls] = entry.record
            lines += _section(f"`{entry.name}`", entry.record)
    nested = [r for each in listed.values() for f in each.fields.values() for r in _records(f.kind)]
    lines.append("## Nested values\n")
    for record in nested:
        if record.cls not in listed:
            listed[record.cls] = record
            nested += [r for field in record.fields.values() for r in _records(field.kind)]
            lines += _section(record.cls.__name__, record)
    return "\n".join(lines)


def _records(kind: Kind) -> Iterator[Record]:
    if isinstance(kind, Record):
        yield kind
    else:
        for inner in vars(kind).values():
            yield from _records(inner) if isinstance(inner, Kind) else ()


def _section(title: str, record: Record) -> Iterator[str]:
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
    text = kind.describe()
    for record in _records(kind):
        text = text.replace(record.describe(), f"a {record.cls.__name__}")
    return text


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _default(field: Field) -> str:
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
