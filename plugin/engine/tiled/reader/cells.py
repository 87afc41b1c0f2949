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
"""All of a map's tile layers together may have this many cells."""
_ZLIB_OR_GZIP = 47
"""With this as `wbits`, zlib accepts either header."""
_MISFIT = "the layer's data does not fit its size"


class CellReader:
    """Reads all the layers of one map, so that it can count their cells."""

    def __init__(self) -> None:
        self._count = 0

    def read(self, layer: Node) -> tuple[np.ndarray, np.ndarray]:
        """Returns the column and row of each filled cell of a layer, and each one's gid.

        A gid is a tile's number in the whole map, with its flips in the top bits. Raises
        `SceneError`.
        """
        cells = [np.zeros((0, 2), np.int64)]
        gids = [np.zeros(0, np.int64)]
        for data in layer.all("data"):
            # Only an infinite map has chunks. Otherwise the layer has the size of its data.
            for chunk in data.all("chunk") or [data]:
                sized = layer if chunk is data else chunk
                width, height = sized.whole("width", None), sized.whole("height", None)
                self._spend(sized, width * height)
                found = _gids(chunk, data, width * height)
                self._spend(sized, max(len(found) - width * height, 0))
                if len(found) and (not width or len(found) % width):
                    raise chunk.error(_MISFIT)
                filled = np.flatnonzero(found)
                rows, columns = np.divmod(filled, width or 1)
                corner = np.array(sized.pair("x", "y"), np.int64)
                cells.append(np.column_stack((columns, rows)) + corner)
                gids.append(found[filled])
        return np.concatenate(cells), np.concatenate(gids)

    def _spend(self, node: Node, cells: int) -> None:
        """Counts cells toward the limit, and raises `LimitError` once that is passed."""
        self._count += cells
        if self._count > MAX_CELLS:
            message = f"the map has more cells than the limit of {MAX_CELLS:,}"
            raise LimitError.at(text("", node.mark), message)


def _gids(chunk: Node, data: Node, count: int) -> np.ndarray:
    """Returns the gids of all of a chunk's cells, of which there should be `count`."""
    listed = chunk.gids
    words = chunk.words.strip()
    if listed is None and (not words or data.get("encoding") == "csv"):
        listed = words.rstrip(",").split(",", MAX_CELLS) if words else []
    elif listed is None and data.get("encoding") != "base64":
        raise data.error(f"unknown encoding {show(data.get('encoding'))}; choose CSV or Base64")
    try:
        if listed is not None:
            return np.fromiter(map(int, listed), np.int64, len(listed)) & 0xFFFFFFFF
        raw = base64.b64decode(words)
        if data.get("compression"):
            expected_bytes = 4 * count
            raw = _unpacked(data, raw, expected_bytes + 1)  # one more shows that there are too many
            if len(raw) != expected_bytes:
                raise chunk.error(_MISFIT)
        return np.frombuffer(raw, "<u4").astype(np.int64)
    except (ValueError, TypeError, OverflowError):
        raise chunk.error("the layer's data is damaged") from None


def _unpacked(data: Node, raw: bytes, most: int) -> bytes:
    """Decompresses a layer's data, but no more than `most` bytes of it."""
    compression = data.get("compression")
    unpacker: Any
    if compression in ("zlib", "gzip"):
        unpacker = zlib.decompressobj(_ZLIB_OR_GZIP)
        failure = zlib.error
    elif compression == "zstd":
        zstd = _zstd(data)
        unpacker = zstd.ZstdDecompressor()
        failure = zstd.ZstdError
    else:
        raise data.error(f"unknown compression {show(compression)}; choose zlib, gzip or zstd")
    try:
        return bytes(unpacker.decompress(raw, most))
    except failure as error:
        raise ValueError from error


def _zstd(data: Node) -> Any:
    """Returns the Zstandard module. It uses import statements so that PyInstaller sees them."""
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
