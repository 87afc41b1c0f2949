"""Gives the members of class properties the types that JSON leaves out, from their fields."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from ...ecs.catalog import Catalog
from ...ecs.scene import DescriptionReader, as_mapping
from ...psr import Plain, Reading, SceneError
from ...psr.scalars import String
from ...psr.source import Text
from .reader import Member, ObjectId, opacity_last, text


class _EntityNames(Reading):
    """Notes each value that a field takes as the name of an entity."""

    allows_links = True
    partial = True

    def __init__(self) -> None:
        self.values: list[object] = []

    def entity(self, value: object, requires: type | None) -> Plain:
        """Notes the value of a field that holds an entity."""
        self.values.append(value)
        return str(value)

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        """Notes a path that names an entity. One that names a field comes with a `check`."""
        if check is None:
            self.values.append(path)


def entity_names_in(catalog: Catalog, entity: Mapping[str, Any]) -> list[object]:
    """Finds the values that stand for entities, in an expanded entity and its children."""
    names = _EntityNames()
    with contextlib.suppress(SceneError):  # The scene's own reading reports the mistakes.
        DescriptionReader(catalog, names).entity(entity)
    for child in as_mapping(entity.get("children")).values():
        names.values += entity_names_in(catalog, as_mapping(child))
    return names.values


def takes_text(catalog: Catalog, keys: list[str]) -> bool:
    """Returns whether the keys name a component, and a field of it that holds text."""
    if len(keys) != 2:
        return False
    entry = catalog.components.get(keys[0])
    field = entry.record.fields.get(keys[1]) if entry else None
    return field is not None and isinstance(getattr(field.kind, "inner", field.kind), String)


def typed(value: Text, entity_names: list[object], is_text: bool) -> Text:
    """Returns a `Member` with the type that XML would give it, and any other value as it is.

    `entity_names` is from `entity_names_in`, and `is_text` is from `takes_text`.
    """
    if not isinstance(value, Member):
        return value
    if value and any(value is name for name in entity_names):
        return text(value, value.mark, ObjectId)
    is_color = value.startswith("#") and not is_text
    return text(opacity_last(value) if is_color else value, value.mark)
