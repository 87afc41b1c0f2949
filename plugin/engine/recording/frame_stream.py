"""What a mirror would receive, a frame for each tick, in segments that can be entered directly.

A segment is a full state, and an update for each tick after it. The arrays of all full states are
in one pool of blocks, since most are assets and pictures, which never change, or tables that grow.
"""

import bisect
import hashlib
import json
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import MAX_BYTES, describe_types, directions_to
from ...psr import Plain
from ...psr.packing import Packed, join_arrays, pack, split_arrays, unpack
from ...systems.particles.service import Thrown
from ..updates import PoseTable, Replica, Tracker, pack_body, unpack_body

_MOST_TICKS = 120
_MOST_BYTES = 400_000
"""Of a segment's updates. Together they bound what a seek has to read."""
_BLOCK = 16_384
"""Bytes."""
_LENGTH = struct.Struct("<I")
_PACKING = 3
"""zlib's level."""


def _as_array(raw: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(raw, np.uint8)


def _packed(raw: bytes) -> NDArray[np.uint8]:
    return _as_array(zlib.compress(raw, _PACKING))


def _unpacked(packed: NDArray[np.uint8], limit: int = MAX_BYTES) -> bytes:
    reader = zlib.decompressobj()
    raw = reader.decompress(packed.tobytes(), limit + 1)
    if not reader.eof:
        raise ValueError("its frames are cut short, or over the limit")
    return raw


class FrameWriter:
    def __init__(self, app: App) -> None:
        self._app, self._core = app, core_of(app)
        self._tracker: Tracker | None = None
        self._segments: list[Plain] = []
        self._packer = zlib.compressobj(_PACKING)
        self._updates: list[bytes] = []
        self._bytes = 0
        self._speeds = PoseTable()
        self._history: object = None
        self._pool: dict[bytes, tuple[int, NDArray[np.uint8]]] = {}
        self._pooled: dict[int, tuple[NDArray[Any], Plain]] = {}
        """By `id`, the arrays of the last full state, each with its type, shape and blocks."""

    @property
    def is_current(self) -> bool:
        """Whether an update can say what has happened since the last frame."""
        return self._tracker is not None and not self._tracker.is_stale

    def capture(self, position: int) -> None:
        """The world as it is now. Raises `CheckpointError` for what cannot be saved."""
        self._core.poses.carry_children()
        if self._tracker is None or self._tracker.is_stale:
            self.stop()
            self._tracker = Tracker(self._app)
            self._speeds = self._tracker.speeds()
            self._begin_segment(position, self._tracker, is_break=True)
        else:
            self._add_update(self._tracker)
            if self._segments[-1]["ticks"] >= _MOST_TICKS or self._bytes >= _MOST_BYTES:
                self._end_segment()
                self._begin_segment(position, self._tracker, is_break=False)
        self._tracker.listen(self._wanted_events(self._tracker))

    def _wanted_events(self, tracker: Tracker) -> set[str]:
        """Of the costly ones, those that the game itself listens to."""
        catalog, events = self._core.catalog, self._core.events
        return {
            entry.name
            for entry in map(catalog.events.of, catalog.on_request)
            if entry
            and (entry.cls is Thrown or events.count_outside(entry.cls) > tracker.hears(entry.cls))
        }

    def _add_update(self, tracker: Tracker) -> None:
        update, speeds = tracker.update(), tracker.speeds()
        if (changes := self._speeds.delta_to(speeds)) is not None:
            update["speeds"] = changes
        body = pack_body(update, MAX_BYTES, deflate=False)
        self._updates.append(self._packer.compress(_LENGTH.pack(len(body)) + body))
        self._speeds = speeds
        self._bytes += len(body)
        self._segments[-1]["ticks"] += 1

    def _begin_segment(self, position: int, tracker: Tracker, is_break: bool) -> None:
        text, marker, arrays = pack(tracker.full() | {"speeds": PoseTable().delta_to(self._speeds)})
        self._pooled = {id(each): self._pooled.get(id(each)) or self._add(each) for each in arrays}
        history, self._history = self._history, self._core.current.world.history
        index = [self._pooled[id(each)][1] for each in arrays]
        self._segments.append(
            {
                "start": position,
                "ticks": 0,
                "is_break": is_break,
                "is_same_world": history is self._history,
                "root": self._core.current.definitions.root,
                "files": self._core.origin.file_names(),
                "full": _packed(f"{json.dumps([marker, index])}\n{text}".encode()),
                "updates": None,
            }
        )

    def _add(self, array: NDArray[Any]) -> tuple[NDArray[Any], Plain]:
        ((kind, shape, _),), raw = join_arrays([array])
        blocks = []
        for start in range(0, len(raw), _BLOCK):
            block = raw[start : start + _BLOCK]
            if (key := hashlib.sha256(block).digest()) not in self._pool:
                self._pool[key] = len(self._pool), _packed(block)
            blocks.append(self._pool[key][0])
        return array, [kind, shape, blocks]

    def _end_segment(self) -> None:
        self._segments[-1]["updates"] = _as_array(b"".join([*self._updates, self._packer.flush()]))
        self._packer, self._updates, self._bytes = zlib.compressobj(_PACKING), [], 0

    def stop(self) -> None:
        if self._tracker is not None:
            self._tracker.close()
            self._tracker = None
        if self._segments and self._segments[-1]["updates"] is None:
            self._end_segment()

    def saved(self, path: Path) -> Plain:
        """Once it has stopped."""
        ways = {root: directions_to(root, path) for root in {own["root"] for own in self._segments}}
        return {
            "types": describe_types(self._core.catalog),
            "segments": [own | {"root": ways[own["root"]]} for own in self._segments],
            "pool": [packed for _, packed in self._pool.values()],
        }


class FrameReader:
    """It raises whatever data of the wrong form leads to."""

    def __init__(self, saved: Plain) -> None:
        self.segments: list[Plain] = saved["segments"]
        self.types: Plain = saved["types"]
        self._pool = saved["pool"]
        self._starts: list[int] = []
        self.length = 0
        for own in self.segments:
            if own["start"] - self.length not in ((0, 1) if self._starts else (0,)):
                raise ValueError("a frame is missing")
            self._starts.append(int(own["start"]))
            self.length = self._starts[-1] + len(range(own["ticks"]))
        if not self._starts:
            raise ValueError("it has no frames")

    def segment_at(self, position: int) -> int:
        return bisect.bisect_right(self._starts, position) - 1

    def full(self, number: int) -> Plain:
        about, text = _unpacked(self.segments[number]["full"]).decode().split("\n", 1)
        marker, index = json.loads(about)
        arrays: dict[str, NDArray[Any]] = {}
        for kind, shape, blocks in index:
            if (key := f"{kind}{shape}{blocks}") not in arrays:
                if len(blocks) * _BLOCK > MAX_BYTES:
                    raise ValueError("an array is over the limit")
                raw = b"".join(_unpacked(self._pool[at], _BLOCK) for at in blocks)
                (arrays[key],) = split_arrays([[kind, shape, 0]], raw)
        return unpack(Packed(text, marker, [arrays[f"{a}{b}{c}"] for a, b, c in index]))

    def updates(self, number: int) -> Iterator[Plain]:
        raw, at = _unpacked(self.segments[number]["updates"]), 0
        for _ in range(self.segments[number]["ticks"]):
            (length,), at = _LENGTH.unpack_from(raw, at), at + _LENGTH.size
            yield unpack_body(raw[at : at + length], MAX_BYTES)
            at += length


class Frame:
    """The world at one position, as plain data that no type has been asked about."""

    def __init__(self, full: Plain) -> None:
        self.replica, self.speeds = Replica(), PoseTable()
        self._header = {key: full[key] for key in ("tick", "scale", "definitions")}
        self.advance(full)

    def advance(self, update: Plain) -> dict[int, Plain]:
        """Returns the rows of the entities that changed, with None for those that went."""
        changes, _ = self.replica.changes_in(update)
        holders = self.replica.holders_after(changes["entities"])
        self.replica.poses, _ = self.replica.poses.patched(holders, update.get("poses"))
        self.speeds, _ = self.speeds.patched(holders, update.get("speeds"))
        self.replica.take(changes)
        self._header["tick"] = update["tick"]
        return changes["entities"]

    def full(self) -> Plain:
        return self._header | self.replica.as_message()
