"""Says how plain data has changed, as plain data, and applies such a delta.

- A dict's delta has up to three keys: "=" for the values that are sent whole, "~" for the deltas
  of other values, and "-" for the keys that have gone.
- A list's delta is the indices of the items that have gone, and the items added at its end.
- An array's delta is the indices of the rows that differ, those rows, and any rows added.
"""

from typing import Any

import numpy as np

from ...psr import Plain
from ...psr.plain import is_same

_SHORT = 8
"""A list or an array of up to so many items is sent whole."""


def delta(old: dict[str, Plain], new: dict[str, Plain]) -> Plain:
    """Returns what turns `old` into `new`, which is an empty dict if they are the same."""
    whole = {}
    nested = {}
    for key, value in new.items():
        if key not in old:
            whole[key] = value
        elif old[key] is not value and not is_same(old[key], value):
            inner = _value_delta(old[key], value)
            if inner is None:
                whole[key] = value
            else:
                nested[key] = inner
    parts = {"=": whole, "~": nested, "-": [key for key in old if key not in new]}
    return {sign: part for sign, part in parts.items() if part}


def _value_delta(old: Plain, new: Plain) -> Plain:
    """Returns the delta of any value, or None if the new value is to be sent whole."""
    if type(old) is not type(new):
        return None
    if isinstance(old, dict):
        return delta(old, new)
    if isinstance(old, list) and len(old) > _SHORT:
        return _list_delta(old, new)
    if isinstance(old, np.ndarray) and old.ndim and len(old) > _SHORT:
        return _array_delta(old, new)
    return None


def _list_delta(old: list[Plain], new: list[Plain]) -> Plain:
    """Handles a list that loses items and gains others at its end, as a collider's parts do."""
    try:
        present = set(new)
        kept = [item for item in old if item in present]
    except TypeError:  # its items cannot be hashed
        return None
    if new[: len(kept)] != kept:
        return None
    dropped = [index for index, item in enumerate(old) if item not in present]
    return [dropped, new[len(kept) :]]


def _array_delta(old: Any, new: Any) -> Plain:
    """Handles an array that has not shrunk, and in which fewer than half of the rows differ."""
    if (old.dtype, old.shape[1:]) != (new.dtype, new.shape[1:]) or not new.ndim:
        return None
    if len(new) < len(old):
        return None
    differs = old != new[: len(old)]
    changed = np.flatnonzero(differs.reshape(len(old), -1).any(axis=1))
    if 2 * len(changed) >= len(old):
        return None
    return [changed.astype(np.int32), new[changed], new[len(old) :]]


def patched(old: Plain, change: Plain) -> Plain:
    """Returns `old` with a delta applied. The result shares whatever has not changed.

    `old` is left as it is. Raises whatever a delta of the wrong form leads to.
    """
    if isinstance(old, dict):
        new = old | change.get("=", {})
        for key, inner in change.get("~", {}).items():
            new[key] = patched(old[key], inner)
        for key in change.get("-", ()):
            del new[key]
        return new
    if isinstance(old, list):
        dropped = set(change[0])
        return [item for index, item in enumerate(old) if index not in dropped] + list(change[1])
    changed, rows, added = change
    grown = np.concatenate([old, added], dtype=old.dtype, casting="no")
    grown[changed] = rows
    return grown
