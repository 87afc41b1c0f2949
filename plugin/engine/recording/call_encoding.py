"""A host's call as plain data, and back. Only methods marked `recorded` can be named.

A call is `[target, method, arguments, keywords]`. Its target is None for the app, a class's name
for a service, or `[entity, type]` for a component. Among the arguments, a value that JSON lacks is
a dict of one tag and its content, such as `{"vector": [1, 2]}`.
"""

import dataclasses
import enum
import os
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pygame

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.world import View, entity_of
from ...psr import CheckpointError, Plain, Role, Vec2, record_of
from ...psr.fields import declaration_of
from ...systems.images import Color, is_rect, pixels_of, rect_of
from ...systems.images.pixels import Pixels

_CONTAINERS: dict[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "set": frozenset,
    "vector": lambda items: Vec2(*items),
    "color": lambda items: Color(*items),
    "mapping": dict,
    "rect": lambda items: rect_of(*items),
}
"""For each of these tags, the function that builds the value from its decoded items."""

_PICTURES_KEPT = 256
"""A game may pass a new picture in every frame, so only this many are remembered."""


class UnwritableError(Exception):
    """A call has an argument that no plain data stands for."""


def _classes_within(components: Iterable[type]) -> list[type]:
    """Returns the dataclasses and enums that the components' fields hold, at any depth."""
    found: dict[type, None] = {}
    hints = [record_of(cls).hint(name) for cls in components for name in record_of(cls).fields]
    for hint in hints:  # the list grows as it is walked
        hints += typing.get_args(hint)
        if isinstance(hint, type) and hint not in found:
            if dataclasses.is_dataclass(hint):
                hints += map(record_of(hint).hint, record_of(hint).fields)
            if dataclasses.is_dataclass(hint) or issubclass(hint, enum.Enum):
                found[hint] = None
    return list(found)


class CallCodec:
    """Encodes the calls that a host makes on one app, and decodes them to make them again."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._pictures: dict[Pixels, Pixels] = {}
        """The first of each set of equal pictures, so that they share one array in the file."""
        self._value_classes: dict[str, type] = {}
        """The classes within the fields of components."""
        self._component_count = 0
        """How many component types there were when `_value_classes` was made."""

    def is_stale(self, target: object) -> bool:
        """Returns whether it is a component that has left its entity, and so refuses any call."""
        if not isinstance(target, View):
            return False
        return self._app.try_component(entity_of(target), type(target)) is not target

    def encode(self, method: Callable[..., Any], arguments: Any, keywords: Any) -> Plain:
        """Returns a call, whose first argument is its object, as data. Raises `UnwritableError`."""
        target, *rest = arguments
        address: Plain = None
        if isinstance(target, View):
            address = [entity_of(target), self._class_name(type(target))]
        elif target is not self._app:
            address = type(target).__name__
        return [address, method.__name__, self._encode_value(rest), self._encode_value(keywords)]

    def decode(self, data: Plain) -> Callable[[], object]:
        """Returns a function that makes the call. Raises `CheckpointError` if it is not allowed."""
        address, name, encoded_arguments, encoded_keywords = data
        target = self._target_at(address)
        method: Any = getattr(type(target), name, None)
        if not getattr(method, "is_recorded", False):
            raise CheckpointError(f"'{name}' is not a call that a recording can make")
        arguments = self._decode_value(encoded_arguments)
        keywords = self._decode_value(encoded_keywords)
        return lambda: method(target, *arguments, **keywords)

    def _target_at(self, address: Plain) -> object:
        if address is None:
            return self._app
        if isinstance(address, list):
            return self._app.component(address[0], self._class_named(address[1]))
        services = core_of(self._app).catalog.services
        return {cls.__name__: service for cls, service in services.items()}[address]

    def _nameable_classes(self) -> dict[str, type]:
        """Returns all the classes that a recording may name, by those names."""
        core = core_of(self._app)
        components = {entry.name: entry.cls for entry in core.catalog.components}
        events = {f"event {cls.__qualname__}": cls for cls in core.events.heard_inside()}
        if self._component_count != len(components):
            within = _classes_within(components.values())
            self._value_classes = {f"value {cls.__qualname__}": cls for cls in within}
            self._component_count = len(components)
        return components | events | self._value_classes

    def _class_name(self, cls: type) -> str:
        for name, candidate in self._nameable_classes().items():
            if candidate is cls:
                return name
        raise UnwritableError

    def _class_named(self, name: str) -> type:
        classes = self._nameable_classes()
        if name not in classes:
            raise CheckpointError(f"unknown type '{name}'; add its plugin")
        return classes[name]

    def _encode_items(self, items: Any) -> list[Plain]:
        return [self._encode_value(item) for item in items]

    def _encode_value(self, value: Any) -> Plain:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, enum.Enum):
            return {"member": [self._class_name(type(value)), value.name]}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":  # of flags or numbers
            return value.copy()
        if isinstance(value, pygame.Surface | pygame.Mask | Pixels):
            pixels = pixels_of(value)
            if len(self._pictures) >= _PICTURES_KEPT:
                self._pictures.clear()
            return {"picture": self._pictures.setdefault(pixels, pixels).rgba}
        if isinstance(value, list):
            return self._encode_items(value)
        if isinstance(value, Mapping):
            return {"mapping": [self._encode_items(pair) for pair in value.items()]}
        if isinstance(value, set | frozenset):
            return {"set": self._encode_items(sorted(value, key=repr))}
        if isinstance(value, Vec2 | pygame.Vector2):
            return {"vector": self._encode_items(value)}
        if isinstance(value, Color | pygame.Color):
            return {"color": self._encode_items(value)}
        if is_rect(value):
            return {"rect": self._encode_items(value)}
        if isinstance(value, tuple | range):
            return {"tuple": self._encode_items(value)}
        if isinstance(value, type):
            return {"class": self._class_name(value)}
        if dataclasses.is_dataclass(value):
            return self._encode_dataclass(value)
        raise UnwritableError

    def _encode_dataclass(self, value: Any) -> Plain:
        fields = [
            field
            for field in dataclasses.fields(value)
            if declaration_of(field).role is not Role.CACHE
        ]
        if not all(field.init for field in fields):  # it is decoded by calling its class
            raise UnwritableError
        values = {field.name: getattr(value, field.name) for field in fields}
        return {"object": [self._class_name(type(value)), self._encode_value(values)]}

    def _decode_value(self, data: Plain) -> Any:
        if isinstance(data, list):
            return [self._decode_value(item) for item in data]
        if not isinstance(data, dict):
            return data
        ((tag, content),) = data.items()
        if tag == "picture":
            return Pixels(content)
        if tag == "class":
            return self._class_named(content)
        if tag == "member":
            class_name, member = content
            return getattr(self._class_named(class_name), "__members__", {})[member]
        if tag == "object":
            class_name, fields = content
            return self._class_named(class_name)(**self._decode_value(fields))
        return _CONTAINERS[tag](self._decode_value(content))
