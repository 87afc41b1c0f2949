"""The edits that set an entity's fields, and that add and remove its components."""

import enum
from collections.abc import Mapping
from typing import Any

from ..ecs.app import core_of
from ..ecs.scene import as_names
from ..engine.scene_text import Entry, FieldKeys, without_none
from ..psr import Kind, Plain, ShardkitError
from ..psr.scalars import Choice, File, Reference, String
from ..psr.source import Text
from .level import Level
from .writer import Writer


def as_typed(data: Any) -> Plain:
    """Returns typed data as it would be read had it been typed into the file, without quotes."""
    if isinstance(data, Mapping):
        return {key: as_typed(value) for key, value in data.items()}
    if isinstance(data, list):
        return [as_typed(item) for item in data]
    if not isinstance(data, str):
        return data
    text = Text(data)
    text.quoted = False
    return text


def _data_for(kind: Kind, value: Any) -> Plain:
    if isinstance(value, enum.Enum):
        return kind.encode(value)
    is_text = isinstance(without_none(kind), String | File | Reference | Choice)
    return value if is_text else as_typed(value)


def set_field(level: Level, path: str, value: Any) -> None:
    """Sets a field by its path, and the same field of all that is selected with its entity."""
    engine = level.engine
    resolver = core_of(engine).current.resolver
    address = resolver.resolve(path)
    kind = engine.inspect(path)[0].kind
    field = FieldKeys.of(engine, address)
    alike: list[int | None] = [
        entity
        for entity in (level.selected if address.entity in level.selected else ())
        if address.subsystem is None and address.owner != "transform"
        if address.owner in resolver.owner_names(address._replace(entity=entity, owner=None))
    ]
    with level.editing() as writer:
        for entity in alike or [address.entity]:
            names = () if entity is None else writer.entries.names_of(entity)
            writer.entries.write(names, field, _data_for(kind, value), kind)


def set_key(level: Level, entity: int, key: str, data: Plain) -> None:
    """Writes a whole key of an entity, such as a component or `repeat`."""
    with level.editing() as writer:
        entry = writer.entries.of(entity)
        removed = as_names(writer.changes.get((*entry.keys, "remove")))
        if key in removed and not data:  # The inherited one comes back.
            _write_list(writer, (*entry.keys, "remove"), [each for each in removed if each != key])
        else:
            writer.changes.put((*entry.keys, key), data)


def set_tags(level: Level, entity: int, tags: list[str]) -> None:
    """Gives an entity some tags, and no others."""
    with level.editing() as writer:
        entry = writer.entries.of(entity)
        inherited = as_names(writer.entries.inherited_by(entry).get("tags"))
        if not set(inherited) <= set(tags):
            add_to_remove(writer, entry, "tags")
            inherited = []
        _write_list(writer, (*entry.keys, "tags"), [tag for tag in tags if tag not in inherited])


def remove_key(level: Level, entity: int, key: str) -> None:
    """Takes a component or `repeat` from an entity. Raises `ShardkitError` if it cannot."""
    with level.editing() as writer:
        entry = writer.entries.of(entity)
        if key not in entry.expanded:
            raise ShardkitError(f"its other components need the {key}, so remove those first")
        write_removal(writer, entry, key)


def write_removal(writer: Writer, entry: Entry, key: str) -> None:
    """Deletes a key of an entry, and has it not inherit that either."""
    is_inherited = key in writer.entries.inherited_by(entry)
    writer.changes.delete((*entry.keys, key))
    if is_inherited:
        add_to_remove(writer, entry, key)


def add_to_remove(writer: Writer, entry: Entry, path: str) -> None:
    """Adds to an entry's `remove`, in place of any paths that lead through the new one."""
    keys = (*entry.keys, "remove")
    before = as_names(writer.changes.get(keys))
    _write_list(writer, keys, [*(each for each in before if not each.startswith(f"{path}.")), path])


def _write_list(writer: Writer, keys: tuple[Any, ...], names: list[str]) -> None:
    """Writes some names, of which one needs no brackets and none needs no key."""
    if not names:
        writer.changes.delete(keys)
    elif len(names) > 1 or isinstance(writer.changes.get(keys), list):
        writer.changes.put(keys, names)
    else:
        writer.changes.put(keys, names[0])
