"""The kinds of values that hold other values: optionals, tuples, lists, dicts and arrays."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .errors import MAX_PROBLEMS, Problem, SceneError, expected
from .kinds import Kind, Reading
from .plain import NUMERIC_DTYPE_KINDS, Plain
from .scalars import Boolean, Integer, Number
from .source import is_null
from .vector import Vec2


def is_sequence(value: object) -> bool:
    """Returns whether a value is a list, a tuple, or another library's vector or array."""
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    indexable = hasattr(type(value), "__len__") and hasattr(type(value), "__getitem__")
    return indexable and not isinstance(value, str | bytes | Mapping)


def _read_items(pairs: Iterable[tuple[Kind, Any]], owner: object, reading: Reading) -> list[Plain]:
    """Reads each item of the sequence `owner` by its kind, and raises all problems together."""
    data: list[Plain] = []
    problems: list[Problem] = []
    allowed_links = reading.allows_links
    reading.allows_links = False  # a link stands for a whole field, never for one item
    for index, (kind, item) in enumerate(pairs):
        try:
            data.append(kind.read(item, reading))
        except SceneError as error:
            problems += error.within(index, item, owner)
            if len(problems) >= MAX_PROBLEMS:
                break
    reading.allows_links = allowed_links
    if problems:
        raise SceneError(*problems)
    return data


class Nullable(Kind):
    """The kind of `X | None`, where `inner` is the kind of `X`."""

    def __init__(self, inner: Kind) -> None:
        self.inner = inner
        self.holds_entities = inner.holds_entities
        self.immutable = inner.immutable

    def describe(self) -> str:
        """Returns the inner kind's description."""
        return self.inner.describe()

    def schema(self) -> dict[str, Any]:
        """Returns a schema that passes null too."""
        return {"anyOf": [self.inner.schema(), {"type": "null"}]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns None for a null, and otherwise what the inner kind reads or raises."""
        if is_null(value) and value != "":  # an empty value is a slip, or a `#` comment
            return None
        return self.inner.read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns None, or the value that the inner kind decodes."""
        return None if data is None else self.inner.decode(data)

    def restore(self, data: Plain) -> Any:
        """Returns None, or the value that the inner kind restores."""
        return None if data is None else self.inner.restore(data)

    def encode(self, value: Any) -> Plain:
        """Returns None, or the inner kind's plain data."""
        return None if value is None else self.inner.encode(value)

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Returns None, or the value without its references to entities in `gone`."""
        return None if value is None else self.inner.forget(value, gone)


class Fixed(Kind):
    """The kind of a tuple of known length, which has one kind for each item."""

    def __init__(self, items: Sequence[Kind]) -> None:
        self.items = items
        self.holds_entities = any(item.holds_entities for item in items)
        self.immutable = all(item.immutable for item in items)

    def describe(self) -> str:
        """Returns the items' descriptions, in brackets."""
        return "[" + ", ".join(item.describe() for item in self.items) + "]"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of an array of exactly these items."""
        items = [item.schema() for item in self.items]
        return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a list of the items' data. Raises `SceneError` for a wrong length or item."""
        if is_sequence(value) and len(value) == len(self.items):
            return _read_items(zip(self.items, value, strict=True), value, reading)
        hint = ""
        if _is_rect(value):
            hint = "; give the Rect's `center`"
        elif is_sequence(value) and len(value) > len(self.items):
            hint = "; decimals take a point, not a comma"
        raise expected(self.describe(), value, hint)

    def decode(self, data: Plain) -> Any:
        """Returns a tuple of the decoded items."""
        return tuple(kind.decode(item) for kind, item in zip(self.items, data, strict=True))

    def restore(self, data: Plain) -> Any:
        """Returns a tuple of the restored items."""
        return tuple(kind.restore(item) for kind, item in zip(self.items, data, strict=True))

    def encode(self, value: Any) -> Plain:
        """Returns a list of the items' plain data."""
        return [kind.encode(item) for kind, item in zip(self.items, value, strict=True)]

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Returns a new tuple, without the references to entities in `gone`."""
        return tuple(kind.forget(item, gone) for kind, item in zip(self.items, value, strict=True))


def _is_rect(value: object) -> bool:
    """Recognizes a pygame Rect, which this layer may not import."""
    return hasattr(value, "topleft")


def corners_of_box(box: Any) -> Any:
    """Returns a pygame Rect's left, top, right and bottom, and anything else as it is."""
    return (box.left, box.top, box.right, box.bottom) if _is_rect(box) else box


class Corners(Fixed):
    """The kind of a box: its least x and y and then its greatest, or a pygame Rect."""

    def __init__(self) -> None:
        super().__init__([Number()] * 4)

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the box as a list of four numbers. Raises `SceneError` if it is no box."""
        return super().read(corners_of_box(value), reading)

    def encode(self, value: Any) -> Plain:
        """Returns the box as a list of four numbers."""
        return super().encode(corners_of_box(value))


class Vector(Fixed):
    """The kind of a `Vec2`, which is written as two numbers."""

    def __init__(self, number: Number) -> None:
        super().__init__((number, number))

    def describe(self) -> str:
        """Returns "[x, y]"."""
        return "[x, y]"

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns `[x, y]`. Raises `SceneError` unless it is two numbers within the range."""
        if isinstance(value, list | tuple) and len(value) == 2:
            try:  # the usual case, quickly
                read = self.items[0].read
                return [read(value[0], reading), read(value[1], reading)]
            except SceneError:
                pass  # the general way says which of the two is wrong
        return super().read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns the two numbers as a `Vec2`."""
        return Vec2(*data)

    restore = decode

    def encode(self, value: Any) -> Plain:
        """Returns the pair as a list of two floats."""
        x, y = value
        return [float(x), float(y)]


class Many(Kind):
    """The kind of a list, or of a tuple of any length.

    A lone word or number reads as a list of one.
    """

    def __init__(self, item: Kind, container: type[list[Any] | tuple[Any, ...]] = list) -> None:
        self.item = item
        self.container = container
        self.holds_entities = item.holds_entities
        self.immutable = container is tuple and item.immutable

    def describe(self) -> str:
        """Returns words that ask for a list, and say what each item is."""
        return f"a list, each {self.item.describe()}"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of an array, or of a lone item too unless that is a sequence."""
        array = {"type": "array", "items": self.item.schema()}
        if isinstance(self.item, Fixed | Many):
            return array
        return {"anyOf": [array, self.item.schema()]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a list of the items' data. Raises `SceneError` for a null or a wrong item."""
        if isinstance(value, set | frozenset):
            value = sorted(value)
        if is_sequence(value):
            return _read_items(((self.item, item) for item in value), value, reading)
        if is_null(value) or isinstance(self.item, Fixed | Many):
            raise expected(self.describe(), value)
        allowed_links = reading.allows_links
        reading.allows_links = False
        try:
            return [self.item.read(value, reading)]
        finally:
            reading.allows_links = allowed_links

    def decode(self, data: Plain) -> Any:
        """Returns a list or a tuple of the decoded items."""
        return self.container(map(self.item.decode, data))

    def restore(self, data: Plain) -> Any:
        """Returns a list or a tuple of the restored items."""
        return self.container(map(self.item.restore, data))

    def encode(self, value: Any) -> Plain:
        """Returns a list of the items' plain data."""
        return [self.item.encode(item) for item in value]

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Returns the items with None for each entity in `gone`. A list is changed in place."""
        kept = [self.item.forget(item, gone) for item in value]
        if not isinstance(value, list):
            return tuple(kept)
        value[:] = kept
        return value


class Keyed(Kind):
    """The kind of a dict whose keys are text, whole numbers or enum members."""

    immutable = False

    def __init__(self, key: Kind, item: Kind) -> None:
        self.key = key
        self.item = item
        self.holds_entities = item.holds_entities

    def describe(self) -> str:
        """Returns words that ask for a mapping, and say what each value is."""
        return f"a mapping, each value {self.item.describe()}"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of an object with any keys."""
        return {"type": "object", "additionalProperties": self.item.schema()}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a dict with text keys. Raises `SceneError` for each wrong key or value."""
        if not isinstance(value, Mapping):
            raise expected(self.describe(), value)
        data: dict[str, Plain] = {}
        problems: list[Problem] = []
        allowed_links = reading.allows_links
        reading.allows_links = False  # a link stands for a whole field, never for one entry
        for key, item in value.items():
            try:
                data[str(self.key.read(key, reading))] = self.item.read(item, reading)
            except SceneError as error:
                problems += error.within(key)
                if len(problems) >= MAX_PROBLEMS:
                    break
        reading.allows_links = allowed_links
        if problems:
            raise SceneError(*problems)
        return data

    def decode(self, data: Plain) -> Any:
        """Returns a dict of the decoded values, with keys of the declared type."""
        return {self.key.parse(key): self.item.decode(item) for key, item in data.items()}

    def restore(self, data: Plain) -> Any:
        """Returns a dict of the restored values, with keys of the declared type."""
        return {self.key.parse(key): self.item.restore(item) for key, item in data.items()}

    def encode(self, value: Any) -> Plain:
        """Returns a dict of the values' plain data, with text keys."""
        return {str(self.key.encode(key)): self.item.encode(item) for key, item in value.items()}

    def forget(self, value: Any, gone: Container[int]) -> Any:
        """Clears the references to entities in `gone`, in place, and returns the dict."""
        value.update({key: self.item.forget(item, gone) for key, item in value.items()})
        return value


class Array(Kind):
    """The kind of a numpy array of numbers or booleans, which a file writes as nested lists."""

    immutable = False

    def __init__(self, dtype: np.dtype[Any] | None, number: Number) -> None:
        self.dtype = dtype
        self.number = number

    def describe(self) -> str:
        """Returns "an array of numbers"."""
        return "an array of numbers"

    def schema(self) -> dict[str, Any]:
        """Returns the schema of any array."""
        return {"type": "array"}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a new array. Raises `SceneError` for a wrong number or uneven rows."""
        if not is_sequence(value):
            raise expected(self.describe(), value)
        if isinstance(value, np.ndarray) and value.dtype.kind in NUMERIC_DTYPE_KINDS:
            if value.size and value.dtype.kind != "b":
                self.number.read(value.min(), reading)
                self.number.read(value.max(), reading)
            return self.encode(value)
        try:
            return np.array(self._read_nested(value, reading), self.dtype)
        except (ValueError, OverflowError):
            raise expected("rows of equal length that fit the array's type", value) from None

    def _read_nested(self, value: Any, reading: Reading) -> Plain:
        if is_sequence(value):
            return [self._read_nested(item, reading) for item in value]
        if self.dtype is not None and self.dtype.kind == "b":
            return Boolean().read(value, reading)
        if self.dtype is not None and self.dtype.kind in "iu":
            Integer().read(value, reading)  # refuses a fraction, which numpy would cut off
        return self.number.read(value, reading)

    def decode(self, data: Plain) -> Any:
        """Returns a copy of the array."""
        return np.array(data, self.dtype)

    def encode(self, value: Any) -> Plain:
        """Returns a copy of the array. Raises `TypeError` if it is not numeric."""
        array = np.array(value, self.dtype)
        if array.dtype.kind not in NUMERIC_DTYPE_KINDS:
            raise TypeError(f"an array of {array.dtype} is not plain data")
        return array
