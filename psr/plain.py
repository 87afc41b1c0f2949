"""Plain data: None, booleans, numbers, text, lists, dicts with text keys, and numpy arrays."""

import dataclasses
import hashlib
import json
from typing import Any, TypeAlias

import numpy as np

Plain: TypeAlias = Any
"""It is None, a boolean, a number, text, a numpy array, or a list or text-keyed dict of these."""

NUMERIC_DTYPE_KINDS = "biuf"
"""These are numpy's letters for the arrays that are plain: booleans, integers and floats."""


def digest(data: Plain) -> str:
    """Returns a hash that is the same in every process for equal data.

    Raises `TypeError` if the data is not plain.
    """
    known: dict[int, Plain] = {}  # every piece of a sprite shares its pixels

    def summarize(array: object) -> Plain:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"{type(array).__name__} is not plain data")
        if id(array) not in known:
            content = hashlib.sha256(array.tobytes()).hexdigest()
            known[id(array)] = [array.dtype.str, array.shape, content]
        return known[id(array)]

    text = json.dumps(data, sort_keys=True, default=summarize, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def imprint(value: object) -> object:
    """Returns a deep copy to compare with later: two imprints are equal if nothing changed."""
    if isinstance(value, float):
        return value if value == value else "nan"  # NaN would differ from itself
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, list | tuple):
        return [imprint(item) for item in value]
    if isinstance(value, dict):
        return {key: imprint(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return (value.dtype.str, value.shape, value.tobytes())
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return [imprint(getattr(value, field.name)) for field in fields if field.compare]
    return value


def is_same(old: Plain, new: Plain) -> bool:
    """Returns whether two pieces of data are equal. They may hold arrays, or be NaN."""
    if old is new:
        return True
    if isinstance(old, np.ndarray) or isinstance(new, np.ndarray):
        return type(old) is type(new) and imprint(old) == imprint(new)
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() != new.keys():
        return False
    try:
        return bool(old == new) or (old != old and new != new)
    except ValueError:  # there are arrays in it
        if isinstance(old, dict):
            return all(is_same(old[key], new[key]) for key in old)
        return len(old) == len(new) and all(map(is_same, old, new))
