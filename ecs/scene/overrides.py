"""An entity that was spawned from a prefab remembers which fields the call set for itself.

That is an outline of the call's arguments, with None for each value. Expanded against changed
prefabs, it shows which of their fields reach the entity.
"""

from collections.abc import Mapping
from typing import Any

from ...psr import Plain, Reading, record_of
from .inheritance import as_mapping, as_names
from .repeat import Repeat, split_join

_NAMES = ("prefab", "remove", "tags")
OWN: Any = object()
"""Stands for such a value while the outline is expanded."""


def overrides_of(written: Mapping[str, Any]) -> Plain:
    """Of arguments that have been found valid."""
    outline: Plain = {}
    for key, value in written.items():
        if key in _NAMES:
            outline[key] = list(map(str, as_names(value)))
        elif key in ("children", "subsystems", "repositories"):
            each = {"children": overrides_of, "subsystems": _parts, "repositories": _typed}[key]
            outline[key] = {
                str(name): each(as_mapping(own) if key != "repositories" else own)
                for name, own in as_mapping(value).items()
            }
        elif key == "repeat":
            reading, (fields, join) = Reading(), split_join(value)
            reading.partial = True
            outline[key] = record_of(Repeat).read(fields, reading)
            outline[key] |= {} if join is None else {"join": _typed(join)}
        else:
            outline[key] = dict.fromkeys(value) if isinstance(value, Mapping) else None
    return outline


def _parts(written: Mapping[str, Any]) -> Plain:
    return {
        str(key): list(map(str, as_names(value))) if key in _NAMES[:2] else _typed(value)
        for key, value in written.items()
    }


def _typed(written: Any) -> Plain:
    if not isinstance(written, Mapping):
        return None
    return {key: str(value) if key == "type" else None for key, value in written.items()}


def with_placeholders(outline: Plain) -> Any:
    if isinstance(outline, dict):
        return {key: with_placeholders(value) for key, value in outline.items()}
    return OWN if outline is None else outline


def inherited(expanded: Mapping[str, Any]) -> dict[str, Any]:
    """Without its placeholders."""
    return {
        key: inherited(value) if isinstance(value, dict) else value
        for key, value in expanded.items()
        if value is not OWN
    }


def with_own(description: Plain, expanded: Mapping[str, Any], origin: Plain) -> Plain:
    """The description, with what the origin has wherever `expanded` has a placeholder."""
    filled = dict(description)
    for key in expanded.keys() & origin.keys():
        if expanded[key] is OWN:
            filled[key] = origin[key]
        elif all(isinstance(own.get(key), dict) for own in (description, expanded, origin)):
            filled[key] = with_own(description[key], expanded[key], origin[key])
    return filled
