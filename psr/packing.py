"""Plain data as JSON text beside a list of arrays, and those arrays as one run of bytes."""

import hashlib
import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .plain import Plain


class Packed(NamedTuple):
    text: str
    """In which `{marker: n}` stands for the nth array."""
    marker: str
    arrays: list[NDArray[Any]]


def pack(data: Plain) -> Packed:
    """The arrays are shared, not copied. Raises `TypeError` or `ValueError` if it is not plain."""
    marker = "$array"
    while True:
        arrays: list[NDArray[Any]] = []

        def refer(value: object, marker: str = marker, arrays: Any = arrays) -> Plain:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
                raise TypeError(f"a {type(value).__name__} is not plain data")
            arrays.append(value)
            return {marker: len(arrays) - 1}

        text = json.dumps(data, default=refer, separators=(",", ":"))
        if text.count(f'{{"{marker}":') == len(arrays):
            return Packed(text, marker, arrays)
        marker += "$"  # somebody's own key looks like ours


def unpack(packed: Packed) -> Plain:
    """Raises `ValueError`, `TypeError`, `LookupError` or `RecursionError` for bad text."""
    marker, arrays = packed.marker, packed.arrays

    def resolve(mapping: dict[str, Any]) -> Any:
        return arrays[mapping[marker]] if marker in mapping and len(mapping) == 1 else mapping

    return json.loads(packed.text, object_hook=resolve if arrays else None)


def join_arrays(arrays: Iterable[NDArray[Any]]) -> tuple[list[Plain], bytes]:
    """Each one's type, shape and offset, and the bytes. Equal arrays are stored once."""
    index: list[Plain] = []
    pieces: list[bytes] = []
    by_id: dict[int, Plain] = {}
    offsets: dict[bytes, int] = {}
    size = 0
    for array in arrays:
        if id(array) not in by_id:
            dtype = array.dtype.newbyteorder("<")
            raw = array.astype(dtype, copy=False).tobytes()
            key = raw if len(raw) < 32 else hashlib.sha256(raw).digest()
            if key not in offsets:
                offsets[key] = size
                pieces.append(raw + bytes(-len(raw) % 8))
                size += len(pieces[-1])
            by_id[id(array)] = [dtype.str, list(array.shape), offsets[key]]
        index.append(by_id[id(array)])
    return index, b"".join(pieces)


def split_arrays(index: Plain, raw: bytes) -> list[NDArray[Any]]:
    """Read-only views of `raw`. Raises `ValueError` or `TypeError` for a bad index."""
    known: dict[tuple[Any, ...], NDArray[Any]] = {}
    for name, shape, offset in index:
        if (key := (name, offset, *shape)) not in known:
            dtype = np.dtype(str(name))
            if dtype.kind not in "biuf" or min((offset, *shape)) < 0:
                raise ValueError(f"an array cannot be of the type {name} and the shape {shape}")
            known[key] = np.frombuffer(raw, dtype, math.prod(shape), offset).reshape(shape)
    return [known[(name, offset, *shape)] for name, shape, offset in index]
