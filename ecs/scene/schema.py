"""The JSON Schema of scene files, from the declarations of whatever is registered."""

import math
from dataclasses import MISSING
from typing import Any

from ...psr import Field, Plain, Record, Role, record_of
from ...psr.containers import Vector
from ...psr.fields import Declaration
from ...psr.registry import TypeRegistry
from ...psr.scalars import Boolean, Number, String
from ..catalog import Catalog, Definitions
from ..world import Controller, Settings
from .document import FORMAT
from .repeat import Repeat

_Schema = dict[str, Any]
_NAME = String().schema()
_REMOVE = "Inherited components or keys to drop, such as `sprite` or `body.mass`."


def _ref(name: str) -> _Schema:
    return {"$ref": f"#/definitions/{name}"}


def _about(schema: _Schema, description: str) -> _Schema:
    """Draft 7 ignores what stands beside a `$ref`."""
    wrapped = {"allOf": [schema]} if "$ref" in schema else schema
    return wrapped | {"description": description} if description else schema


def _one_or_more(item: _Schema, description: str) -> _Schema:
    several = {"type": ["array", "null"], "items": item}
    return _about({"anyOf": [item, several]}, description)


def _mapping(properties: _Schema, others: _Schema | bool = False) -> _Schema:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": others}


def _named(entry: _Schema, description: str) -> _Schema:
    return _about(_mapping({}, entry), description)


def _inheritance(section: str) -> _Schema:
    parents = "What it builds on. Of several, later ones win."
    return {
        "prefab": _one_or_more(_ref(f"name_in_{section}"), parents),
        "remove": _one_or_more(_NAME, _REMOVE),
    }


class _Builder:
    def __init__(self) -> None:
        self.definitions: _Schema = {}
        self._names: dict[Record, str] = {}

    def resolved(self, schema: Any) -> Any:
        """With each record that it refers to defined."""
        if isinstance(schema, list):
            return list(map(self.resolved, schema))
        if not isinstance(schema, dict):
            return schema
        record = schema.get("$ref")
        if not isinstance(record, Record):
            return {key: self.resolved(value) for key, value in schema.items()}
        if record not in self._names:
            name = record.cls.__name__
            while name in self._names.values():
                name += "_"
            self._names[record] = name
            self.definitions[name] = self.record(record)
        return _ref(self._names[record])

    def record(self, record: Record, **more: _Schema) -> _Schema:
        """Nothing is required, since any field may be inherited."""
        fields = {
            name: self._field(field)
            for name, field in record.fields.items()
            if field.declaration.role not in (Role.OUTPUT, Role.STATE)
        }
        for name, (cls, declared) in record.repositories.items():
            text = f"{declared.description} The name of the {cls.__name__} that it {declared.role}."
            fields[name] = _about({"type": ["string", "null"]}, text.strip())
        whole = _mapping(more | fields)
        if record.shorthand:
            whole = {"anyOf": [whole, self.resolved(record.fields[record.shorthand].kind.schema())]}
        return _about(whole, record.about)

    def _field(self, field: Field) -> _Schema:
        declared, kind = field.declaration, field.kind
        value = kind.describe() + (f", in {declared.unit}" if declared.unit else "")
        text = f"{declared.description} {value[:1].upper()}{value[1:]}.".strip()
        schema = _about({"anyOf": [self.resolved(kind.schema()), _ref("link")]}, text)
        if field.default is MISSING:
            return schema | {"description": f"Required. {text}"}
        return schema | ({"default": field.default} if _is_json(field.default) else {})

    def typed(self, registry: TypeRegistry) -> _Schema:
        """Without a `type`, it overrides fields of whatever it inherits."""
        choices, cases = [], []
        for entry in registry:
            role = "controller" if issubclass(entry.cls, Controller) else "actuator"
            about = entry.record.about + (f" ({role})" if registry.category == "part" else "")
            choices.append(_about({"const": entry.name}, about.strip()))
            cases.append(
                {
                    "if": {"properties": {"type": {"const": entry.name}}, "required": ["type"]},
                    "then": self.record(entry.record, type={}),
                }
            )
        return _mapping({"type": {"anyOf": choices or [False]}}, True) | (
            {"allOf": cases} if cases else {}
        )


def _is_json(data: Plain) -> bool:
    if isinstance(data, list):
        return all(map(_is_json, data))
    return math.isfinite(data) if isinstance(data, float) else isinstance(data, str | int)


def _entity(catalog: Catalog, build: _Builder) -> _Schema:
    joint = catalog.components.get("joint")
    between = "Joins each to the one before it in its row."
    join = {"join": _about(build.resolved(joint.record.schema()), between)} if joint else {}
    keys = _inheritance("prefabs") | {
        "tags": _one_or_more(_NAME, "Names to find it by. They add to the inherited ones."),
        "children": _named(_ref("entity"), "Entities that are placed relative to this one."),
        "subsystems": _named(_ref("subsystem"), "Named groups of controllers and actuators."),
        "repositories": _named(_ref("repository"), "State that its subsystems share."),
        "repeat": build.record(record_of(Repeat), **join),
    }
    for entry in catalog.components:
        keys[entry.name] = _about(build.resolved(entry.record.schema()), entry.record.about)
    return _mapping(keys)


def scene_schema(catalog: Catalog, known: Definitions) -> _Schema:
    """Draft 7, which is what editors read."""
    build = _Builder()
    path, number = {"type": "string"}, Number(Declaration())
    follows = _one_or_more(path, "The field to follow, such as `gunner.aim`; or several.")
    factor = _about(
        {"anyOf": [number.schema(), Vector(number).schema()]}, "It gives value * scale + offset."
    )
    enabled = _about(Boolean().schema(), "While false, it keeps its state and does nothing.")
    definitions = {
        "entity": _entity(catalog, build),
        "subsystem": _mapping(_inheritance("subsystems") | {"enabled": enabled}, _ref("part")),
        "part": build.typed(catalog.parts),
        "repository": build.typed(catalog.repositories),
        "link": _mapping({"from": follows, "scale": factor, "offset": factor})
        | {"type": "object", "required": ["from"]},
    }
    for section, entries in known.sections.items():
        definitions[f"name_in_{section}"] = _NAME | {"examples": sorted(entries)}
    library = path | {"examples": sorted(catalog.libraries)}
    sections = {
        "format": _about({"enum": [FORMAT, str(FORMAT)]}, "The version of the scene format."),
        "include": _one_or_more(library, "Files, relative to this one, or stock libraries."),
        "settings": build.record(record_of(Settings)),
        "repositories": _named(_ref("repository"), "The world's own repositories."),
        "subsystems": _named(_ref("subsystem"), "Subsystems, defined once for reuse."),
        "prefabs": _named(_ref("entity"), "Entities, defined once for reuse."),
        "entities": _named(_ref("entity"), "The world, by name."),
    }
    for section, record in catalog.sections.items():
        sections[section] = _named(build.record(record, **_inheritance(section)), record.about)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A shardkit scene",
        **_mapping(sections),
        "definitions": definitions | build.definitions,
    }
