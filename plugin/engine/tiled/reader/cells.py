"""A tile layer's data, in each of the ways that Tiled can save it."""

import base64
import sys
import zlib
from typing import Any

import numpy as np

from ....psr.errors import LimitError
from ....psr.source import show
from .nodes import Node, text

MAX_CELLS = 4_000_000
"""In all of a map's tile layers."""
_MISFIT = "the layer's data does not fit its size"


class CellReader:
    """Reads all the layers of one map, so that it can count their cells."""

    def __init__(self) -> None:
        self._count = 0

    def read(self, layer: Node) -> tuple[np.ndarray, np.ndarray]:
        """The column and row of each filled cell, and its tile's id. Raises `SceneError`."""
        cells, gids = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.int64)]
        for data in layer.all("data"):
            for chunk in data.all("chunk") or [data]:
                sized = layer if chunk is data else chunk
                width, height = sized.whole("width", None), sized.whole("height", None)
                self._spend(sized, width * height)
                found = _gids(chunk, data, width * height)
                self._spend(sized, max(len(found) - width * height, 0))
                if len(found) and (not width or len(found) % width):
                    raise chunk.error(_MISFIT)
                filled = np.flatnonzero(found)
                corner = np.array(sized.pair("x", "y"), np.int64)
                cells.append(np.column_stack(np.divmod(filled, width or 1)[::-1]) + corner)
                gids.append(found[filled])
        return np.concatenate(cells), np.concatenate(gids)

    def _spend(self, node: Node, cells: int) -> None:
        self._count += cells
        if self._count > MAX_CELLS:
            message = f"the map has more cells than the limit of {MAX_CELLS:,}"
            raise LimitError.at(text("", node.mark), message)


def _gids(chunk: Node, data: Node, count: int) -> np.ndarray:
    listed, words = chunk.gids, chunk.words.strip()
    if listed is None and (not words or data.get("encoding") == "csv"):
        listed = words.rstrip(",").split(",", MAX_CELLS) if words else []
    elif listed is None and data.get("encoding") != "base64":
        raise data.error(f"unknown encoding {show(data.get('encoding'))}; choose CSV or Base64")
    try:
        if listed is not None:
            return np.fromiter(map(int, listed), np.int64, len(listed)) & 0xFFFFFFFF
        raw = base64.b64decode(words)
        if data.get("compression") and len(raw := _unpacked(data, raw, 4 * count + 1)) != 4 * count:
            raise chunk.error(_MISFIT)
        return np.frombuffer(raw, "<u4").astype(np.int64)
    except (ValueError, TypeError, OverflowError):
        raise chunk.error("the layer's data is damaged") from None


def _unpacked(data: Node, raw: bytes, most: int) -> bytes:
    """No more than `most` bytes, however many it holds."""
    compression = data.get("compression")
    unpacker: Any
    if compression in ("zlib", "gzip"):
        unpacker, failure = zlib.decompressobj(47), zlib.error
    elif compression == "zstd":
        zstd = _zstd(data)
        unpacker, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        raise data.error(f"unknown compression {show(compression)}; choose zlib, gzip or zstd")
    try:
        return bytes(unpacker.decompress(raw, most))
    except failure as error:
        raise ValueError from error


def _zstd(data: Node) -> Any:
    """These are import statements so that PyInstaller sees them."""
    try:
        if sys.version_info >= (3, 14):
            import compression.zstd as zstd
        else:
            import backports.zstd as zstd
    except ImportError:
        raise data.error(
            'a Zstandard layer needs an extra; in a clone of shardkit, run: pip install ".[tiled]"'
            ", or in Map Properties set the layer format to zlib"
        ) from None
    return zstd
