"""Keeps what a later release adds from getting in the way of a game's own names."""

from collections.abc import Mapping
from typing import Any

from ...psr.source import Table, marked_like
from ..catalog import Catalog


def in_stock_terms(catalog: Catalog, library: Mapping[str, Any]) -> Mapping[str, Any]:
    """A stock library still means the stock types, once a game has taken their names."""

    def each(mapping: Any, rename: Any) -> Table:
        return marked_like({name: rename(own) for name, own in mapping.items()}, mapping)

    def typed(registry: Any) -> Any:
        def rename(own: Any) -> Any:
            if not isinstance(own, Mapping) or "type" not in own:
                return own
            return marked_like({**own, "type": registry.stock_name(own["type"])}, own)

        return rename

    def subsystem(own: Any) -> Table:
        return each(own, typed(catalog.parts))

    def entity(own: Any) -> Table:
        inner = {"children": entity, "subsystems": subsystem}
        inner["repositories"] = typed(catalog.repositories)
        renamed = {
            catalog.components.stock_name(key): each(value, inner[key]) if key in inner else value
            for key, value in own.items()
        }
        return marked_like(renamed, own)

    sections = {"prefabs": entity, "subsystems": subsystem}
    return {
        key: each(own, sections[key]) if key in sections else own for key, own in library.items()
    }
