"""Kinds that hold other values."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .errors import MAX_PROBLEMS, Problem, SceneError, expected
from .fields import Declaration
from .kinds import Kind, Reading
from .plain import Plain
from .scalars import Boolean, Integer, Number
from .source import is_null
from .vector import Vec2


def is_sequence(value: object) -> bool:
    """True for lists and tuples, and for the vectors and arrays of other libraries."""
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    indexable = hasattr(type(value), "__len__") and hasattr(type(value), "__getitem__")
    return indexable and not isinstance(value, str | bytes | Mapping)


def _read_each(pairs: Iterable[tuple[Kind, Any]], owner: object, reading: Reading) -> list[Plain]:
    data: list[Plain] = []
    problems: list[Problem] = []
    links, reading.allows_links = reading.allows_links, False
    for index, (kind, item) in enumerate(pairs):
        try:
            data.append(kind.read(item, reading))
        except SceneError as error:
            problems += error.within(index, item, owner)
            if len(problems) >= MAX_PROBLEMS:
                break
    reading.allows_links = links
    if problems:
        raise SceneError(*problems)
    return data


class Nullable(Kind):
    def __init__(self, inner: Kind) -> None:
        self.inner = inner
        self.holds_entities = inner.holds_entities
        self.immutable = inner.immutable

    def describe(self) -> str:
        return self.inner.describe()

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.inner.schema(), {"type": "null"}]}

    def read(self, value: Any, reading: Reading) -> Plain:
        if is_null(value) and value != "":  # an empty value is a slip, or a `#` comment
            return None
        return self.inner.read(value, reading)

    def decode(self, data: Plain) -> Any:
        return None if data is None else self.inner.decode(data)

    def restore(self, data: Plain) -> Any:
        return None if data is None else self.inner.restore(data)

    def encode(self, value: Any) -> Plain:
        return None if value is None else self.inner.encode(value)

    def forget(self, value: Any, gone: Container[int]) -> Any:
        return None if value is None else self.inner.forget(value, gone)


class Fixed(Kind):
    """A tuple of known length."""

    def __init__(self, items: Sequence[Kind]) -> None:
        self.items = items
        self.holds_entities = any(item.holds_entities for item in items)
        self.immutable = all(item.immutable for item in items)

    def describe(self) -> str:
        return "[" + ", ".join(item.describe() for item in self.items) + "]"

    def schema(self) -> dict[str, Any]:
        items = [item.schema() for item in self.items]
        return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}

    def read(self, value: Any, reading: Reading) -> Plain:
        if not is_sequence(value) or len(value) != len(self.items):
            too_long = is_sequence(value) and len(value) > len(self.items)
            hint = "; decimals take a point, not a comma" if too_long else ""
            hint = "; give the Rect's `center`" if hasattr(value, "topleft") else hint
            raise expected(self.describe(), value, hint)
        return _read_each(zip(self.items, value, strict=True), value, reading)

    def decode(self, data: Plain) -> Any:
        return tuple(kind.decode(item) for kind, item in zip(self.items, data, strict=True))

    def restore(self, data: Plain) -> Any:
        return tuple(kind.restore(item) for kind, item in zip(self.items, data, strict=True))

    def encode(self, value: Any) -> Plain:
        return [kind.encode(item) for kind, item in zip(self.items, value, strict=True)]

    def forget(self, value: Any, gone: Container[int]) -> Any:
        return tuple(kind.forget(item, gone) for kind, item in zip(self.items, value, strict=True))


def corners_of_box(box: Any) -> Any:
    """A pygame Rect as its least x and y and then its greatest. Anything else is left as it is."""
    return (box.left, box.top, box.right, box.bottom) if hasattr(box, "topleft") else box


class Corners(Fixed):
    """The least x and y of a box, and then its greatest."""

    def __init__(self) -> None:
        super().__init__([Number(Declaration())] * 4)

    def read(self, value: Any, reading: Reading) -> Plain:
        return super().read(corners_of_box(value), reading)

    def encode(self, value: Any) -> Plain:
        return super().encode(corners_of_box(value))


class Vector(Fixed):
    """Two numbers, which become a `Vec2`."""

    def __init__(self, number: Number) -> None:
        super().__init__((number, number))

    def describe(self) -> str:
        return "[x, y]"

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, list | tuple) and len(value) == 2:
            try:  # the usual case, quickly
                read = self.items[0].read
                return [read(value[0], reading), read(value[1], reading)]
            except SceneError:
                pass
        return super().read(value, reading)

    def decode(self, data: Plain) -> Any:
        return Vec2(*data)

    restore = decode

    def encode(self, value: Any) -> Plain:
        x, y = value
        return [float(x), float(y)]


class Many(Kind):
    """A list, or a tuple of any length. A lone word or number reads as a list of one."""

    def __init__(self, item: Kind, container: type[list[Any] | tuple[Any, ...]] = list) -> None:
        self.item = item
        self.container = container
        self.holds_entities = item.holds_entities
        self.immutable = container is tuple and item.immutable

    def describe(self) -> str:
        return f"a list, each {self.item.describe()}"

    def schema(self) -> dict[str, Any]:
        listed = {"type": "array", "items": self.item.schema()}
        lone = not isinstance(self.item, Fixed | Many)
        return {"anyOf": [listed, self.item.schema()]} if lone else listed

    def read(self, value: Any, reading: Reading) -> Plain:
        if isinstance(value, set | frozenset):
            value = sorted(value)
        if is_sequence(value):
            return _read_each(((self.item, item) for item in value), value, reading)
        if is_null(value) or isinstance(self.item, Fixed | Many):
            raise expected(self.describe(), value)
        links, reading.allows_links = reading.allows_links, False
        try:
            return [self.item.read(value, reading)]
        finally:
            reading.allows_links = links

    def decode(self, data: Plain) -> Any:
        return self.container(map(self.item.decode, data))

    def restore(self, data: Plain) -> Any:
        return self.container(map(self.item.restore, data))

    def encode(self, value: Any) -> Plain:
        return [self.item.encode(item) for item in value]

    def forget(self, value: Any, gone: Container[int]) -> Any:
        kept = [self.item.forget(item, gone) for item in value]
        if not isinstance(value, list):
            return tuple(kept)
        value[:] = kept
        return value


class Keyed(Kind):
    """A dict. Its keys are text, whole numbers or enum members."""

    immutable = False

    def __init__(self, key: Kind, item: Kind) -> None:
        self.key = key
        self.item = item
        self.holds_entities = item.holds_entities

    def describe(self) -> str:
        return f"a mapping, each value {self.item.describe()}"

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": self.item.schema()}

    def read(self, value: Any, reading: Reading) -> Plain:
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        data, problems = {}, []
        links, reading.allows_links = reading.allows_links, False
        for key, item in value.items():
            try:
                data[str(self.key.read(key, reading))] = self.item.read(item, reading)
            except SceneError as error:
                problems += error.within(key)
                if len(problems) >= MAX_PROBLEMS:
                    break
        reading.allows_links = links
        if problems:
            raise SceneError(*problems)
        return data

    def decode(self, data: Plain) -> Any:
        return {self.key.parse(key): self.item.decode(item) for key, item in data.items()}

    def restore(self, data: Plain) -> Any:
        return {self.key.parse(key): self.item.restore(item) for key, item in data.items()}

    def encode(self, value: Any) -> Plain:
        return {str(self.key.encode(key)): self.item.encode(item) for key, item in value.items()}

    def forget(self, value: Any, gone: Container[int]) -> Any:
        value.update({key: self.item.forget(item, gone) for key, item in value.items()})
        return value


class Array(Kind):
    """A numpy array of numbers or booleans; nested lists in a file."""

    immutable = False

    def __init__(self, dtype: np.dtype[Any] | None, number: Number) -> None:
        self.dtype = dtype
        self.number = number

    def describe(self) -> str:
        return "an array of numbers"

    def schema(self) -> dict[str, Any]:
        return {"type": "array"}

    def read(self, value: Any, reading: Reading) -> Plain:
        if not is_sequence(value):
            raise expected(self.describe(), value)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            if value.size and value.dtype.kind != "b":
                self.number.read(value.min(), reading)
                self.number.read(value.max(), reading)
            return self.encode(value)
        try:
            return np.array(self._numbers(value, reading), self.dtype)
        except (ValueError, OverflowError):
            raise expected("rows of equal length that fit the array's type", value) from None

    def _numbers(self, value: Any, reading: Reading) -> Plain:
        if is_sequence(value):
            return [self._numbers(item, reading) for item in value]
        if self.dtype is not None and self.dtype.kind == "b":
            return Boolean().read(value, reading)
        if self.dtype is not None and self.dtype.kind in "iu":
            Integer().read(value, reading)
        return self.number.read(value, reading)

    def decode(self, data: Plain) -> Any:
        return np.array(data, self.dtype)

    def encode(self, value: Any) -> Plain:
        array = np.array(value, self.dtype)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"an array of {array.dtype} is not plain data")
        return array
