"""Builds the JSON Schema of scene files from the declarations of the registered types."""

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


def _described(schema: _Schema, description: str) -> _Schema:
    """Returns a schema with a description added, unless that is empty."""
    # Draft 7 ignores any key that stands beside a `$ref`.
    wrapped = {"allOf": [schema]} if "$ref" in schema else schema
    return wrapped | {"description": description} if description else schema


def _one_or_more(item: _Schema, description: str) -> _Schema:
    several = {"type": ["array", "null"], "items": item}
    return _described({"anyOf": [item, several]}, description)


def _mapping(properties: _Schema, others: _Schema | bool = False) -> _Schema:
    """Returns the schema of a mapping with these keys. `others` is for any other key."""
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": others}


def _entries_of(entry: _Schema, description: str) -> _Schema:
    """Returns the schema of a mapping from any names to entries of one schema."""
    return _described(_mapping({}, entry), description)


def _inheritance_keys(section: str) -> _Schema:
    """Returns the schemas of the `prefab` and `remove` keys in a section's entries."""
    parents = "What it builds on. Of several, later ones win."
    return {
        "prefab": _one_or_more(_ref(f"name_in_{section}"), parents),
        "remove": _one_or_more(_NAME, _REMOVE),
    }


class _SchemaBuilder:
    """Builds the schemas of dataclasses, and gathers those that are referred to by name."""

    def __init__(self) -> None:
        self.definitions: _Schema = {}
        self._names: dict[Record, str] = {}

    def resolve(self, schema: Any) -> Any:
        """Returns a kind's schema, with each `$ref` to a `Record` pointing into `definitions`."""
        if isinstance(schema, list):
            return list(map(self.resolve, schema))
        if not isinstance(schema, dict):
            return schema
        record = schema.get("$ref")
        if not isinstance(record, Record):
            return {key: self.resolve(value) for key, value in schema.items()}
        if record not in self._names:
            name = record.cls.__name__
            while name in self._names.values():  # Two classes may have the same name.
                name += "_"
            self._names[record] = name
            self.definitions[name] = self.record(record)
        return _ref(self._names[record])

    def record(self, record: Record, **more: _Schema) -> _Schema:
        """Returns the schema of a dataclass, which may also have the keys in `more`.

        No key is required, since any field may be inherited.
        """
        fields = {
            name: self._field(field)
            for name, field in record.fields.items()
            if field.declaration.role not in (Role.OUTPUT, Role.STATE)
        }
        for name, (cls, declared) in record.repositories.items():
            text = f"{declared.description} The name of the {cls.__name__} that it {declared.role}."
            fields[name] = _described({"type": ["string", "null"]}, text.strip())
        whole = _mapping(more | fields)
        if record.shorthand:
            shorthand = self.resolve(record.fields[record.shorthand].kind.schema())
            whole = {"anyOf": [whole, shorthand]}
        return _described(whole, record.about)

    def _field(self, field: Field) -> _Schema:
        declared = field.declaration
        kind = field.kind
        expected = kind.describe()
        if declared.unit:
            expected += f", in {declared.unit}"
        text = f"{declared.description} {expected[:1].upper()}{expected[1:]}.".strip()
        schema = _described({"anyOf": [self.resolve(kind.schema()), _ref("link")]}, text)
        if field.default is MISSING:
            return schema | {"description": f"Required. {text}"}
        if _is_json(field.default):
            return schema | {"default": field.default}
        return schema

    def typed(self, registry: TypeRegistry) -> _Schema:
        """Returns the schema of a part or a repository, whose `type` says which fields it has.

        One without a `type` overrides the fields of whatever it inherits, so it may have any key.
        """
        choices = []
        cases = []
        for entry in registry:
            about = entry.record.about
            if registry.category == "part":
                about += " (controller)" if issubclass(entry.cls, Controller) else " (actuator)"
            choices.append(_described({"const": entry.name}, about.strip()))
            cases.append(
                {
                    "if": {"properties": {"type": {"const": entry.name}}, "required": ["type"]},
                    "then": self.record(entry.record, type={}),
                }
            )
        if not choices:
            return _mapping({"type": {"anyOf": [False]}}, others=True)
        return _mapping({"type": {"anyOf": choices}}, others=True) | {"allOf": cases}


def _is_json(data: Plain) -> bool:
    """Returns whether a default value can be shown in the schema as it is."""
    if isinstance(data, list):
        return all(map(_is_json, data))
    if isinstance(data, float):
        return math.isfinite(data)
    return isinstance(data, str | int)


def _entity_schema(catalog: Catalog, builder: _SchemaBuilder) -> _Schema:
    joint = catalog.components.get("joint")
    between = "Joins each to the one before it in its row."
    join = {"join": _described(builder.resolve(joint.record.schema()), between)} if joint else {}
    copies = _entries_of(_ref("entity"), "What differs in single copies, by their numbers.")
    keys = _inheritance_keys("prefabs") | {
        "tags": _one_or_more(_NAME, "Names to find it by. They add to the inherited ones."),
        "children": _entries_of(_ref("entity"), "Entities that are placed relative to this one."),
        "subsystems": _entries_of(_ref("subsystem"), "Named groups of controllers and actuators."),
        "repositories": _entries_of(_ref("repository"), "State that its subsystems share."),
        "repeat": builder.record(record_of(Repeat), copies=copies, **join),
    }
    for entry in catalog.components:
        keys[entry.name] = _described(builder.resolve(entry.record.schema()), entry.record.about)
    return _mapping(keys)


def scene_schema(catalog: Catalog, known: Definitions) -> _Schema:
    """Returns the schema of a scene file, in Draft 7, which is what editors read."""
    builder = _SchemaBuilder()
    path = {"type": "string"}
    number = Number(Declaration())
    follows = _one_or_more(path, "The field to follow, such as `gunner.aim`; or several.")
    factor = _described(
        {"anyOf": [number.schema(), Vector(number).schema()]}, "It gives value * scale + offset."
    )
    enabled = _described(Boolean().schema(), "While false, it keeps its state and does nothing.")
    definitions = {
        "entity": _entity_schema(catalog, builder),
        "subsystem": _mapping(_inheritance_keys("subsystems") | {"enabled": enabled}, _ref("part")),
        "part": builder.typed(catalog.parts),
        "repository": builder.typed(catalog.repositories),
        "link": _mapping({"from": follows, "scale": factor, "offset": factor})
        | {"type": "object", "required": ["from"]},
    }
    for section, entries in known.sections.items():
        definitions[f"name_in_{section}"] = _NAME | {"examples": sorted(entries)}
    library = path | {"examples": sorted(catalog.libraries)}
    sections = {
        "format": _described({"enum": [FORMAT, str(FORMAT)]}, "The version of the scene format."),
        "include": _one_or_more(library, "Files, relative to this one, or stock libraries."),
        "settings": builder.record(record_of(Settings)),
        "repositories": _entries_of(_ref("repository"), "The world's own repositories."),
        "subsystems": _entries_of(_ref("subsystem"), "Subsystems, defined once for reuse."),
        "prefabs": _entries_of(_ref("entity"), "Entities, defined once for reuse."),
        "entities": _entries_of(_ref("entity"), "The world, by name."),
    }
    for section, record in catalog.sections.items():
        sections[section] = _entries_of(
            builder.record(record, **_inheritance_keys(section)), record.about
        )
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A shardkit scene",
        **_mapping(sections),
        "definitions": definitions | builder.definitions,
    }
