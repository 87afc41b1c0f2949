"""Lets an entity that was spawned from a prefab remember which fields the call overrode.

The entity keeps an outline of the call's arguments, with None for each value. When a hot reload
changes the prefab, expanding the outline shows which of the prefab's fields reach the entity.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ...psr import Plain, Reading, record_of
from .inheritance import as_mapping, as_names
from .repeat import Repeat, WrittenRepeat

_INHERITANCE_KEYS = ("prefab", "remove")
PLACEHOLDER: Any = object()
"""Stands for a value that the call set, while the outline is expanded."""


def overrides_of(written: Mapping[str, Any]) -> Plain:
    """Returns the outline of a spawn's arguments, which must have been found valid."""
    outline: Plain = {}
    for key, value in written.items():
        if key in _INHERITANCE_KEYS or key == "tags":
            outline[key] = _plain_names(value)
        elif key == "children":
            outline[key] = _outline_each(value, lambda child: overrides_of(as_mapping(child)))
        elif key == "subsystems":
            outline[key] = _outline_each(value, _outline_subsystem)
        elif key == "repositories":
            outline[key] = _outline_each(value, _outline_typed)
        elif key == "repeat":
            outline[key] = _outline_repeat(value)
        else:
            outline[key] = dict.fromkeys(value) if isinstance(value, Mapping) else None
    return outline


def _plain_names(value: Any) -> list[str]:
    return list(map(str, as_names(value)))


def _outline_each(entries: Any, outline: Callable[[Any], Plain]) -> Plain:
    return {str(name): outline(entry) for name, entry in as_mapping(entries).items()}


def _outline_subsystem(written: Any) -> Plain:
    return {
        str(key): _plain_names(value) if key in _INHERITANCE_KEYS else _outline_typed(value)
        for key, value in as_mapping(written).items()
    }


def _outline_typed(written: Any) -> Plain:
    """Returns the outline of a part, a repository or a joint, in which `type` keeps its value."""
    if not isinstance(written, Mapping):
        return None
    return {key: str(value) if key == "type" else None for key, value in written.items()}


def _outline_repeat(written: Any) -> Plain:
    """Returns the outline of a `repeat`, which keeps its values, since they decide the children."""
    fields, join, copies = WrittenRepeat.of(written)
    reading = Reading()
    reading.partial = True
    outline = record_of(Repeat).read(fields, reading)
    if join is not None:
        outline["join"] = _outline_typed(join)
    if copies:
        outline["copies"] = _outline_each(copies, lambda copy: overrides_of(as_mapping(copy)))
    return outline


def with_placeholders(outline: Plain) -> Any:
    """Returns an outline with `PLACEHOLDER` for each None, ready to be expanded."""
    if isinstance(outline, dict):
        return {key: with_placeholders(value) for key, value in outline.items()}
    return PLACEHOLDER if outline is None else outline


def without_placeholders(expanded: Mapping[str, Any]) -> dict[str, Any]:
    """Returns only the inherited part of an expanded outline."""
    return {
        key: without_placeholders(value) if isinstance(value, dict) else value
        for key, value in expanded.items()
        if value is not PLACEHOLDER
    }


def fill_placeholders(description: Plain, expanded: Mapping[str, Any], origin: Plain) -> Plain:
    """Returns the description, with `origin`'s value wherever `expanded` has a placeholder."""
    filled = dict(description)
    for key in expanded.keys() & origin.keys():
        if expanded[key] is PLACEHOLDER:
            filled[key] = origin[key]
        elif all(isinstance(data.get(key), dict) for data in (description, expanded, origin)):
            filled[key] = fill_placeholders(description[key], expanded[key], origin[key])
    return filled
