"""What has changed in plain data, as plain data. Patching shares all that has not."""

from typing import Any

import numpy as np

from ...psr import Plain
from ...psr.plain import is_same

LONG = 8
"""A shorter list or array is sent whole."""


def delta(old: dict[str, Plain], new: dict[str, Plain]) -> Plain:
    """Empty if they are the same."""
    whole, within = {}, {}
    for key, value in new.items():
        if key not in old:
            whole[key] = value
        elif old[key] is not value and not is_same(old[key], value):
            if (inner := _inner_delta(old[key], value)) is None:
                whole[key] = value
            else:
                within[key] = inner
    parts = {"=": whole, "~": within, "-": [key for key in old if key not in new]}
    return {sign: part for sign, part in parts.items() if part}


def _inner_delta(old: Plain, new: Plain) -> Plain:
    if type(old) is not type(new):
        return None
    if isinstance(old, dict):
        return delta(old, new)
    if isinstance(old, list) and len(old) > LONG:
        return _list_delta(old, new)
    if isinstance(old, np.ndarray) and old.ndim and len(old) > LONG:
        return _array_delta(old, new)
    return None


def _list_delta(old: list[Plain], new: list[Plain]) -> Plain:
    """For one that has lost items and gained others at its end, as a collider's parts do."""
    try:
        present = set(new)
        kept = [item for item in old if item in present]
    except TypeError:
        return None
    if new[: len(kept)] != kept:
        return None
    return [[at for at, item in enumerate(old) if item not in present], new[len(kept) :]]


def _array_delta(old: Any, new: Any) -> Plain:
    """The rows that differ, and those that it has grown by."""
    if (old.dtype, old.shape[1:]) != (new.dtype, new.shape[1:]) or not new.ndim:
        return None
    if len(new) < len(old):
        return None
    at = np.flatnonzero((old != new[: len(old)]).reshape(len(old), -1).any(axis=1))
    return [at.astype(np.int32), new[at], new[len(old) :]] if 2 * len(at) < len(old) else None


def patched(old: Plain, change: Plain) -> Plain:
    """Raises whatever a delta of the wrong form leads to. `old` is left as it is."""
    if isinstance(old, dict):
        new = old | change.get("=", {})
        for key, inner in change.get("~", {}).items():
            new[key] = patched(old[key], inner)
        for key in change.get("-", ()):
            del new[key]
        return new
    if isinstance(old, list):
        dropped, added = set(change[0]), change[1]
        return [item for at, item in enumerate(old) if at not in dropped] + list(added)
    at, rows, tail = change
    grown = np.concatenate([old, tail], dtype=old.dtype, casting="no")
    grown[at] = rows
    return grown
