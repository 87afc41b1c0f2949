"""A host's call as plain data, and back. Only methods marked `recorded` can be named."""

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


class UnwritableError(Exception):
    """An argument that no plain data stands for."""


def _classes_within(components: Iterable[type]) -> list[type]:
    """The dataclasses and enums that their fields are declared with, at any depth."""
    found: dict[type, None] = {}
    hints = [record_of(cls).hint(name) for cls in components for name in record_of(cls).fields]
    for hint in hints:
        hints += typing.get_args(hint)
        if isinstance(hint, type) and hint not in found:
            if dataclasses.is_dataclass(hint):
                hints += map(record_of(hint).hint, record_of(hint).fields)
            if dataclasses.is_dataclass(hint) or issubclass(hint, enum.Enum):
                found[hint] = None
    return list(found)


class Calls:
    def __init__(self, app: App) -> None:
        self._app = app
        self._pictures: dict[Pixels, Pixels] = {}
        self._inner: tuple[int, dict[str, type]] = (0, {})
        """The classes in the fields of that many component types."""

    def is_stale(self, target: object) -> bool:
        """Whether it is a component that has left its entity, and so refuses any call."""
        if not isinstance(target, View):
            return False
        return self._app.try_component(entity_of(target), type(target)) is not target

    def encode(self, method: Callable[..., Any], arguments: Any, keywords: Any) -> Plain:
        """Raises `UnwritableError`."""
        target, *rest = arguments
        address: Plain = None
        if isinstance(target, View):
            address = [entity_of(target), self._class_name(type(target))]
        elif target is not self._app:
            address = type(target).__name__
        return [address, method.__name__, self._plain(rest), self._plain(keywords)]

    def decode(self, data: Plain) -> Callable[[], object]:
        address, name, arguments, keywords = data
        app = self._app
        target: object = app
        if isinstance(address, list):
            target = app.component(address[0], self._class_named(address[1]))
        elif address is not None:
            target = {c.__name__: own for c, own in core_of(app).catalog.services.items()}[address]
        method: Any = getattr(type(target), name, None)
        if not getattr(method, "is_recorded", False):
            raise CheckpointError(f"'{name}' is not a call that a recording can make")
        arguments, keywords = self._value(arguments), self._value(keywords)
        return lambda: method(target, *arguments, **keywords)

    def _classes(self) -> dict[str, type]:
        """All that a recording may name."""
        core = core_of(self._app)
        components = {entry.name: entry.cls for entry in core.catalog.components}
        events = {f"event {cls.__qualname__}": cls for cls in core.events.heard_inside()}
        if self._inner[0] != len(components):
            inner = _classes_within(components.values())
            self._inner = len(components), {f"value {cls.__qualname__}": cls for cls in inner}
        return components | events | self._inner[1]

    def _class_name(self, cls: type) -> str:
        name = next((name for name, own in self._classes().items() if own is cls), None)
        if name is None:
            raise UnwritableError
        return name

    def _class_named(self, name: str) -> type:
        if name not in (classes := self._classes()):
            raise CheckpointError(f"unknown type '{name}'; add its plugin")
        return classes[name]

    def _plain(self, value: Any) -> Plain:
        """Any dict in it is a tag and its content."""

        def each(items: Any) -> Plain:
            return [self._plain(item) for item in items]

        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, enum.Enum):
            return {"member": [self._class_name(type(value)), value.name]}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return value.copy()
        if isinstance(value, pygame.Surface | pygame.Mask | Pixels):
            pixels = pixels_of(value)
            return {"picture": self._pictures.setdefault(pixels, pixels).rgba}
        if isinstance(value, list):
            return each(value)
        if isinstance(value, Mapping):
            return {"mapping": [each(pair) for pair in value.items()]}
        if isinstance(value, set | frozenset):
            return {"set": each(sorted(value, key=repr))}
        if isinstance(value, Vec2 | pygame.Vector2):
            return {"vector": each(value)}
        if isinstance(value, Color | pygame.Color):
            return {"color": each(value)}
        if is_rect(value):
            return {"rect": each(value)}
        if isinstance(value, tuple | range):
            return {"tuple": each(value)}
        if isinstance(value, type):
            return {"class": self._class_name(value)}
        if dataclasses.is_dataclass(value):
            return self._plain_object(value)
        raise UnwritableError

    def _plain_object(self, value: Any) -> Plain:
        own = [f for f in dataclasses.fields(value) if declaration_of(f).role is not Role.CACHE]
        if not all(field.init for field in own):
            raise UnwritableError
        fields = {field.name: getattr(value, field.name) for field in own}
        return {"object": [self._class_name(type(value)), self._plain(fields)]}

    def _value(self, data: Plain) -> Any:
        if isinstance(data, list):
            return [self._value(item) for item in data]
        if not isinstance(data, dict):
            return data
        ((tag, content),) = data.items()
        if tag == "picture":
            return Pixels(content)
        if tag == "class":
            return self._class_named(content)
        if tag == "member":
            return getattr(self._class_named(content[0]), "__members__", {})[content[1]]
        if tag == "object":
            return self._class_named(content[0])(**self._value(content[1]))
        return _CONTAINERS[tag](self._value(content))
