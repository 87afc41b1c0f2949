"""Adapts a stock library to a game that has taken some of the stock names for itself.

A later release may add a type or a prefab whose name a game already uses. The game keeps the name.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ...psr.registry import TypeRegistry
from ...psr.source import Table, marked_like
from ..catalog import Catalog


def with_stock_type_names(catalog: Catalog, library: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the library with each type under the name that its stock class now has."""
    renamed = dict(library)
    if "prefabs" in library:
        renamed["prefabs"] = _rename_each(catalog, library["prefabs"], _rename_entity)
    if "subsystems" in library:
        renamed["subsystems"] = _rename_each(catalog, library["subsystems"], _rename_subsystem)
    return renamed


def without_taken_entries(
    library: Mapping[str, Any], is_taken: Callable[[str, str], bool]
) -> dict[str, Any]:
    """Returns the library without the entries for which `is_taken(section, name)` is true."""
    kept = dict(library)
    for section, entries in library.items():
        if isinstance(entries, Mapping):
            kept[section] = {
                name: entry for name, entry in entries.items() if not is_taken(section, name)
            }
    return kept


def _rename_each(catalog: Catalog, entries: Any, rename: Callable[[Catalog, Any], Any]) -> Table:
    return marked_like({name: rename(catalog, entry) for name, entry in entries.items()}, entries)


def _rename_entity(catalog: Catalog, entity: Any) -> Table:
    renamed = {}
    for key, value in entity.items():
        if key == "children":
            value = _rename_each(catalog, value, _rename_entity)
        elif key == "subsystems":
            value = _rename_each(catalog, value, _rename_subsystem)
        elif key == "repositories":
            value = _rename_types(catalog.repositories, value)
        renamed[catalog.components.stock_name(key)] = value
    return marked_like(renamed, entity)


def _rename_subsystem(catalog: Catalog, parts: Any) -> Table:
    return _rename_types(catalog.parts, parts)


def _rename_types(registry: TypeRegistry, entries: Any) -> Table:
    """Renames the `type` of each part or repository in a mapping."""
    renamed = marked_like(entries)
    for name, entry in entries.items():
        if isinstance(entry, Mapping) and "type" in entry:
            stock_type = registry.stock_name(entry["type"])
            renamed[name] = marked_like({**entry, "type": stock_type}, entry)
    return renamed
