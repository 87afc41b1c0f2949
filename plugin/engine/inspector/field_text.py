"""Turns a field's value into one line of text, and typed text back into a value."""

from typing import Any

import numpy as np
import yaml

from ...ecs import App, FieldInfo
from ...psr import Kind, Plain, SceneError
from ...psr.scalars import Reference, String
from ...psr.source import Text
from ..scene_text import field_data, without_none

_WORDS_FOR_NONE = ("", "~", "null", "none")
_MOST_ITEMS_SHOWN = 12


def format_data(data: Plain, whole: bool = True) -> str:
    """Returns plain data as one line of YAML. An array is shown by its shape alone."""
    if isinstance(data, np.ndarray):
        return f"<{'x'.join(map(str, data.shape))}>"
    if isinstance(data, list | tuple):
        items = data if whole else data[:_MOST_ITEMS_SHOWN]
        return "[" + ", ".join(format_data(item, whole) for item in items) + "]"
    if isinstance(data, dict):
        pairs = (f"{key}: {format_data(value, whole)}" for key, value in data.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(data, float):
        number = round(data, 3) if not whole and abs(data) > 1 else data
        return f"{number:.7g}"
    if isinstance(data, str):
        is_as_written = isinstance(data, Text) and not data.quoted
        needs_quotes = not (is_as_written or data.replace("/", "_").isidentifier())
        return "'" + data.replace("'", "''") + "'" if needs_quotes else data
    if type(data) is int:
        return str(data)
    return {None: "null", True: "true", False: "false"}[data]


def format_value(app: App, info: FieldInfo, whole: bool = False) -> str:
    """Returns a field's value as text. Long lists and decimals are cut, unless `whole` is set."""
    if isinstance(info.value, np.ndarray) and not whole:
        return format_data(info.value, whole)
    data = field_data(app, info.kind, info.value)
    return data if isinstance(data, str) else format_data(data, whole)


def parse_text(text: str, kind: Kind) -> Any:
    """Returns typed text as a value for `set`, which reads it by the field's type.

    Raises `SceneError` if a list or a mapping is malformed.
    """
    text = text.strip()
    may_be_none = without_none(kind) is not kind or isinstance(kind, Reference)
    if may_be_none and text.lower() in _WORDS_FOR_NONE:
        return None
    has_brackets = text[:1] in "[{"
    if isinstance(without_none(kind), String) or not (has_brackets or "," in text):
        return text
    return parse_list_or_mapping(text if has_brackets else f"[{text}]")


def parse_list_or_mapping(text: str) -> Any:
    """Returns one line of YAML as data, with text for each value. Raises `SceneError` if broken."""
    try:
        return _with_nulls(yaml.load(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise SceneError("a bracket or a quote is not closed") from None


def _with_nulls(data: Any) -> Any:
    """Returns the data with each "null" as None, since `BaseLoader` leaves every scalar as text."""
    if isinstance(data, list):
        return [_with_nulls(item) for item in data]
    if isinstance(data, dict):
        return {key: _with_nulls(item) for key, item in data.items()}
    return None if data == "null" else data
