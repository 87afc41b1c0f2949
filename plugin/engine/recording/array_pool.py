"""Stores the arrays of a recording's full states and checkpoints as blocks that they all share.

Most of those arrays are assets and pictures, which never change, or tables that only grow.
"""

import hashlib
import json
import zlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...ecs.state import MAX_BYTES
from ...psr import Plain
from ...psr.packing import Packed, join_arrays, pack, split_arrays, unpack

Deflated: TypeAlias = NDArray[np.uint8]
"""A zlib stream, as an array so that it is plain data."""

ZLIB_LEVEL = 3
_BLOCK_BYTES = 16_384
_BLOCKS_REMEMBERED = 16_384
"""To bound the memory, only so many blocks are remembered. A forgotten one is stored again."""


def deflate(raw: bytes) -> Deflated:
    """Compresses bytes."""
    return np.frombuffer(zlib.compress(raw, ZLIB_LEVEL), np.uint8)


def inflate(deflated: Deflated, limit: int = MAX_BYTES) -> bytes:
    """Unpacks a stream, which need not have ended. Raises `ValueError` or `zlib.error`."""
    raw = zlib.decompressobj().decompress(deflated.tobytes(), limit + 1)
    if len(raw) > limit:
        raise ValueError("a part of it unpacks to more than the limit")
    return raw


class ArrayPool:
    """Numbers the blocks in the order that they first occur, and holds only the newest."""

    def __init__(self) -> None:
        self._new_blocks: list[Deflated] = []
        self._block_count = 0
        self._number_by_digest: dict[bytes, int] = {}
        """The number of each remembered block, with the least recently used first."""
        self._last_arrays: dict[int, tuple[NDArray[Any], Plain]] = {}
        """The arrays of the last `store` by `id`, each with its type, shape and blocks."""

    def store(self, data: Plain) -> Deflated:
        """Puts the arrays of some data in the pool, and returns the rest for `unpool`."""
        text, marker, arrays = pack(data)
        known = self._last_arrays
        self._last_arrays = {
            id(array): known.get(id(array)) or (array, self._add_array(array)) for array in arrays
        }
        index = [self._last_arrays[id(array)][1] for array in arrays]
        return deflate(f"{json.dumps([marker, index])}\n{text}".encode())

    def take_new_blocks(self) -> list[Deflated]:
        """Returns the blocks that have been added since the last call, and lets go of them."""
        blocks = self._new_blocks
        self._new_blocks = []
        return blocks

    def _add_array(self, array: NDArray[Any]) -> Plain:
        """Returns an array's entry in the index: its type, its shape and its blocks' numbers."""
        index, raw = join_arrays([array])
        dtype, shape, _ = index[0]
        starts = range(0, len(raw), _BLOCK_BYTES)
        numbers = [self._add_block(raw[start : start + _BLOCK_BYTES]) for start in starts]
        return [dtype, shape, numbers]

    def _add_block(self, block: bytes) -> int:
        numbers = self._number_by_digest
        digest = hashlib.sha256(block).digest()
        number = numbers.pop(digest, None)
        if number is None:
            number = self._block_count
            self._block_count += 1
            self._new_blocks.append(deflate(block))
        numbers[digest] = number
        if len(numbers) > _BLOCKS_REMEMBERED:
            del numbers[next(iter(numbers))]
        return number


def unpool(stored: Deflated, blocks: list[Deflated]) -> Plain:
    """Reverses `ArrayPool.store`. It raises whatever data of the wrong form leads to."""
    index_line, text = inflate(stored).decode().split("\n", 1)
    marker, index = json.loads(index_line)
    arrays: dict[str, NDArray[Any]] = {}  # by entry, so that equal arrays are built once
    size = 0
    for entry in index:
        if repr(entry) not in arrays:
            dtype, shape, numbers = entry
            raw = bytearray()
            for number in numbers:
                raw += inflate(blocks[number], _BLOCK_BYTES)
                if size + len(raw) > MAX_BYTES:
                    raise ValueError("its arrays are over the limit")
            size += len(raw)
            (arrays[repr(entry)],) = split_arrays([[dtype, shape, 0]], bytes(raw))
    return unpack(Packed(text, marker, [arrays[repr(entry)] for entry in index]))
