"""The file of a recording, which grows by instalments so that it is whole after each of them.

Format 3 is a line that names it, and then the instalments. Each is a length, a checksum and a body
of plain data, which has only what is new since the one before:

- `segments`: as `FrameWriter.take_news` gives them, with the `types` if those have changed.
- `log`: as `CallLog.take_news` gives it, deflated so that playing need not unpack it.
- `checkpoints` and `pool`: the checkpoints that the log names, and the blocks of all arrays.
- `is_last`: whether the recorder was closed after it.

Formats 1 and 2 are zip archives, which hold the same things joined.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from ...ecs.state import MAX_BYTES, RECORDING_MARK, as_checkpoint_error, reading_archive
from ...psr import CheckpointError, Plain
from ...psr.errors import reason_of, warn
from ..updates import pack_body, unpack_body
from .array_pool import Deflated, deflate, inflate, unpool

FORMAT = 3
FIRST_LINE = RECORDING_MARK + b"%d\n" % FORMAT
_KIND = "recording"
_HEADER = struct.Struct("<II")
"""The length and the checksum of an instalment's body."""


def encode_instalment(news: Plain) -> bytes:
    """Returns the bytes to append to the file."""
    log = deflate(pack_body(news["log"], MAX_BYTES, deflate=False))
    body = pack_body(news | {"log": log}, MAX_BYTES, deflate=False)
    return _HEADER.pack(len(body), zlib.crc32(body)) + body


class Recording(Protocol):
    """A recording of any format. Its methods raise `CheckpointError`, which names the file."""

    path: Path
    format: int
    is_complete: bool
    """Whether it goes on to where its recorder was closed."""

    def frames(self) -> Plain:
        """Returns the `types`, the `segments` and the `pool`, for a `FrameReader`."""

    def log(self) -> Plain:
        """Returns the `entries`, `fields`, `prints` and `end` of the whole call log."""

    def checkpoint(self, number: int) -> tuple[Plain, bool]:
        """Returns a checkpoint's state, and whether that is known to have been edited."""


def open_recording(path: Path) -> Recording:
    """Reads a recording up to its last whole instalment. Raises `CheckpointError`."""
    try:
        with path.open("rb") as file:
            start = file.readline(len(FIRST_LINE) + 8)  # with room for a longer version
            content = file.read() if start == FIRST_LINE else b""
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{path}: cannot read the file: {reason_of(error)}") from None
    if FIRST_LINE.startswith(start):  # which holds too for a file cut short within that line
        with as_checkpoint_error(path):
            return _Instalments(path, content)
    if start.startswith(RECORDING_MARK):
        version = start.removeprefix(RECORDING_MARK).decode(errors="replace").strip()
        raise CheckpointError(
            f"{path}: it has format {version}, and this shardkit reads up to {FORMAT}: "
            "it was saved by a newer version"
        )
    return _Archived(path)


class _Instalments:
    """A recording of format 3. It is all in memory, so the file may be recorded over meanwhile."""

    format = FORMAT

    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        self._instalments = [unpack_body(body, MAX_BYTES) for body in self._bodies(content)]
        if not self._instalments:
            raise CheckpointError("it is damaged or cut short before its first frame")
        self.is_complete = bool(self._instalments[-1]["is_last"])
        self._pool: list[Deflated] = self._joined("pool")
        self._checkpoints: list[Deflated] = self._joined("checkpoints")

    def _bodies(self, content: bytes) -> Iterator[bytes]:
        """Yields the body of each instalment, up to the first that is cut short or damaged."""
        offset = 0
        while offset + _HEADER.size <= len(content):
            length, checksum = _HEADER.unpack_from(content, offset)
            start = offset + _HEADER.size
            body = content[start : start + length]
            if len(body) < length:
                return
            # An empty body has a checksum of 0, and a power cut may leave zeros.
            if not body or zlib.crc32(body) != checksum:
                if offset:
                    place = len(FIRST_LINE) + offset
                    warn(f"{self.path}: it is damaged after byte {place:,}, and plays up to there")
                return
            yield body
            offset = start + length

    def _joined(self, key: str) -> list[Plain]:
        return [item for instalment in self._instalments for item in instalment[key]]

    def frames(self) -> Plain:
        """Returns the frames of all the instalments."""
        with as_checkpoint_error(self.path):
            return self._joined_frames()

    def log(self) -> Plain:
        """Returns the logs of all the instalments as one."""
        with as_checkpoint_error(self.path):
            return self._joined_log()

    def checkpoint(self, number: int) -> tuple[Plain, bool]:
        """Returns a checkpoint's state, and False, since an edit would have broken a checksum."""
        with as_checkpoint_error(self.path):
            return unpool(self._checkpoints[number], self._pool), False

    def _joined_frames(self) -> Plain:
        segments: list[Plain] = []
        for part in self._joined("segments"):
            if "full" in part:
                inherited = segments[-1] if segments else {}
                segments.append(inherited | part | {"ticks": 0, "updates": np.empty(0, np.uint8)})
            else:
                segments[-1]["ticks"] += part["ticks"]
                segments[-1]["updates"] = np.append(segments[-1]["updates"], part["updates"])
        types = [instalment["types"] for instalment in self._instalments if "types" in instalment]
        return {"types": types[-1], "segments": segments, "pool": self._pool}

    def _joined_log(self) -> Plain:
        parts = []
        room = MAX_BYTES
        for instalment in self._instalments:
            body = inflate(instalment["log"])
            room -= len(body)
            if room < 0:
                raise CheckpointError(
                    f"it is too long to simulate: its calls and fingerprints unpack to more than "
                    f"the limit of {MAX_BYTES >> 20} MB"
                )
            parts.append(unpack_body(body, MAX_BYTES))
        return {
            "entries": [entry for part in parts for entry in part["entries"]],
            "fields": [field for part in parts for field in part["fields"]],
            "prints": np.concatenate([part["prints"] for part in parts]),
            "end": parts[-1]["end"],
        }


class _Archived:
    """A recording of format 1 or 2, which is a zip file."""

    is_complete = True

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading_archive(path, _KIND) as archive:
            self.format: int = archive.header["format"]

    def _part(self, name: str) -> tuple[Plain, bool]:
        with reading_archive(self.path, _KIND) as archive:
            return archive.part(name), archive.is_edited(name)

    def frames(self) -> Plain:
        """Returns the frames, which only format 2 has."""
        frames, is_edited = self._part("frames")
        if is_edited:
            raise CheckpointError(f"{self.path}: its frames have been edited, or are damaged")
        return frames

    def log(self) -> Plain:
        """Returns the call log."""
        log, _ = self._part("log")
        return log

    def checkpoint(self, number: int) -> tuple[Plain, bool]:
        """Returns a checkpoint's state, and whether that is known to have been edited."""
        return self._part(f"checkpoint{number}")
