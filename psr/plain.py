"""Plain data: None, booleans, numbers, text, lists, dicts with text keys, and numpy arrays."""

import dataclasses
import hashlib
import json
from typing import Any, TypeAlias

import numpy as np

Plain: TypeAlias = Any
"""None, a boolean, a number, text, a numpy array, or a list or a dict by text of these."""


def digest(data: Plain) -> str:
    """A hash that is the same in every process for equal data."""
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
    """A deep copy to compare with later: `==` on two imprints says whether anything changed."""
    if isinstance(value, float):
        return value if value == value else "nan"
    if isinstance(value, list | tuple):
        return [imprint(item) for item in value]
    if isinstance(value, dict):
        return {key: imprint(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return (value.dtype.str, value.shape, value.tobytes())
    if dataclasses.is_dataclass(value):
        return [imprint(getattr(value, f.name)) for f in dataclasses.fields(value) if f.compare]
    return value


def is_same(old: Plain, new: Plain) -> bool:
    """As `==`, for data that may hold arrays or be NaN."""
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
