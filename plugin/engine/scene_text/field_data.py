"""Turns a field's value into the plain data that a scene file would have for it."""

from dataclasses import MISSING, is_dataclass
from typing import Any

import numpy as np

from ...ecs import App
from ...psr import Kind, Plain, Role, record_of
from ...psr.containers import Many
from ...psr.plain import imprint
from ...psr.scalars import Reference
from ...systems.images import Color


def without_none(kind: Kind) -> Kind:
    """Returns the kind inside an optional kind, or any other kind as it is."""
    return getattr(kind, "inner", kind)


def field_data(app: App, kind: Kind, value: Any) -> Plain:
    """Returns a value as plain data. Of a dataclass, it has what differs from the defaults."""
    kind = without_none(kind)
    if value is None:
        return None
    if isinstance(kind, Reference):
        return f"/{app.path(value)}" if app.exists(value) else None
    if isinstance(value, Color):
        channels = value[:4] if value.a < 255 else value[:3]
        return "#" + bytes(channels).hex()
    if isinstance(kind, Many):
        return [field_data(app, kind.item, item) for item in value]
    data = kind.encode(value)
    if is_dataclass(value) and isinstance(data, dict):
        fields = record_of(type(value)).fields
        if data.keys() == fields.keys():
            return {
                name: field_data(app, field.kind, getattr(value, name))
                for name, field in fields.items()
                if field.declaration.role is not Role.STATE
                and (field.default is MISSING or imprint(data[name]) != imprint(field.default))
            }
    return data.tolist() if isinstance(data, np.ndarray) else data
