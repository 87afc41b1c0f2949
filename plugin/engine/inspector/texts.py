"""A field's value as one line of text, and back."""

from typing import Any

import numpy as np
import yaml

from ...ecs import App, FieldInfo
from ...psr import Kind, Plain, SceneError
from ...psr.containers import Many
from ...psr.scalars import Reference, String
from ...systems.images import Color

_NOTHING = ("", "~", "null", "none")


def plain_kind(kind: Kind) -> Kind:
    """Without its `| None`."""
    return getattr(kind, "inner", kind)


def written(app: App, kind: Kind, value: Any) -> Plain:
    """As a scene file would have it."""
    kind = plain_kind(kind)
    if value is None:
        return None
    if isinstance(kind, Reference):
        return f"/{app.path(value)}" if app.exists(value) else None
    if isinstance(value, Color):
        return "#" + bytes(value[: 3 + (value.a < 255)]).hex()
    if isinstance(kind, Many):
        return [written(app, kind.item, item) for item in value]
    data = kind.encode(value)
    return data.tolist() if isinstance(data, np.ndarray) else data


def _text(data: Plain, room: int) -> str:
    if isinstance(data, np.ndarray):
        return f"<{'x'.join(map(str, data.shape))}>"
    if isinstance(data, list | tuple):
        return f"[{', '.join(_text(item, room) for item in data[:room])}]"
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key}: {_text(own, room)}" for key, own in data.items()) + "}"
    if isinstance(data, float):
        return f"{round(data, 3) if room < 99 and abs(data) > 1 else data:.7g}"
    if isinstance(data, str):
        return (
            data
            if data.replace("/", "_").isidentifier()
            else f"'{data.replace(chr(39), chr(39) * 2)}'"
        )
    return (
        {None: "null", True: "true", False: "false"}[data] if type(data) is not int else str(data)
    )


def shown(app: App, info: FieldInfo, whole: bool = False) -> str:
    """Unless it is to be `whole`, long lists and decimals are cut."""
    if isinstance(info.value, np.ndarray) and not whole:
        return _text(info.value, 0)
    data = written(app, info.kind, info.value)
    return data if isinstance(data, str) else _text(data, 10**9 if whole else 12)


def typed(text: str, kind: Kind) -> Any:
    """For `set`, which reads it by the field's type. Raises `SceneError`."""
    text = text.strip()
    may_be_none = plain_kind(kind) is not kind or isinstance(kind, Reference)
    if may_be_none and text.lower() in _NOTHING:
        return None
    if isinstance(plain_kind(kind), String) or (text[:1] not in "[{" and "," not in text):
        return text
    try:
        return _with_nulls(yaml.load(text if text[:1] in "[{" else f"[{text}]", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise SceneError("a bracket or a quote is not closed") from None


def _with_nulls(data: Any) -> Any:
    if isinstance(data, list):
        return [_with_nulls(item) for item in data]
    if isinstance(data, dict):
        return {key: _with_nulls(item) for key, item in data.items()}
    return None if data == "null" else data
