"""Packs plain data as JSON text beside a list of arrays, and those arrays as one run of bytes."""

import hashlib
import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .plain import NUMERIC_DTYPE_KINDS, Plain

_ALIGNMENT = 8
"""Each array starts at a multiple of this many bytes."""
_DIGEST_SIZE = 32


class Packed(NamedTuple):
    """Plain data with its arrays set apart."""

    text: str
    """This is JSON in which `{marker: n}` stands for the nth array."""
    marker: str
    arrays: list[NDArray[Any]]


def pack(data: Plain) -> Packed:
    """Returns the data as JSON text and its arrays, which are shared and not copied.

    Raises `TypeError` or `ValueError` if it is not plain data.
    """
    marker = "$array"
    while True:
        packed = _pack_with(marker, data)
        if packed.text.count(f'{{"{marker}":') == len(packed.arrays):
            return packed
        marker += "$"  # a key in the data itself looks like the marker


def _pack_with(marker: str, data: Plain) -> Packed:
    arrays: list[NDArray[Any]] = []

    def set_aside(value: object) -> Plain:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in NUMERIC_DTYPE_KINDS:
            raise TypeError(f"a {type(value).__name__} is not plain data")
        arrays.append(value)
        return {marker: len(arrays) - 1}

    text = json.dumps(data, default=set_aside, separators=(",", ":"))
    return Packed(text, marker, arrays)


def unpack(packed: Packed) -> Plain:
    """Returns the data that was packed.

    Raises `ValueError`, `TypeError`, `LookupError` or `RecursionError` for bad text.
    """
    text, marker, arrays = packed

    def resolve(mapping: dict[str, Any]) -> Any:
        return arrays[mapping[marker]] if marker in mapping and len(mapping) == 1 else mapping

    return json.loads(text, object_hook=resolve if arrays else None)


def join_arrays(arrays: Iterable[NDArray[Any]]) -> tuple[list[Plain], bytes]:
    """Returns an index of each array's type, shape and offset, and the bytes of them all.

    The bytes are little-endian, and equal arrays are stored once.
    """
    index: list[Plain] = []
    pieces: list[bytes] = []
    entries_by_id: dict[int, Plain] = {}
    offsets_by_content: dict[bytes, int] = {}
    size = 0
    for array in arrays:
        if id(array) not in entries_by_id:
            dtype = array.dtype.newbyteorder("<")
            raw = array.astype(dtype, copy=False).tobytes()
            content = raw if len(raw) < _DIGEST_SIZE else hashlib.sha256(raw).digest()
            if content not in offsets_by_content:
                offsets_by_content[content] = size
                padding = bytes(-len(raw) % _ALIGNMENT)
                pieces.append(raw + padding)
                size += len(pieces[-1])
            entries_by_id[id(array)] = [dtype.str, list(array.shape), offsets_by_content[content]]
        index.append(entries_by_id[id(array)])
    return index, b"".join(pieces)


def split_arrays(index: Plain, raw: bytes) -> list[NDArray[Any]]:
    """Undoes `join_arrays`, and returns read-only views of `raw`.

    Raises `ValueError` or `TypeError` for a bad index.
    """
    views: dict[tuple[Any, ...], NDArray[Any]] = {}
    arrays = []
    for name, shape, offset in index:
        key = (name, offset, *shape)
        if key not in views:
            dtype = np.dtype(str(name))
            if dtype.kind not in NUMERIC_DTYPE_KINDS or min((offset, *shape)) < 0:
                raise ValueError(f"an array cannot be of the type {name} and the shape {shape}")
            views[key] = np.frombuffer(raw, dtype, math.prod(shape), offset).reshape(shape)
        arrays.append(views[key])
    return arrays
