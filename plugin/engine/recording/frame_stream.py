"""What a mirror would receive, a frame for each tick, in segments that can be entered directly.

A segment is a full state, and an update for each tick after it. Its updates are one zlib stream.
"""

import bisect
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import MAX_BYTES, describe_types, directions_to
from ...psr import Plain
from ...psr.plain import is_same
from ...systems.particles.service import Thrown
from ..updates import PoseTable, Replica, Tracker, pack_body, unpack_body
from .array_pool import ZLIB_LEVEL, ArrayPool, inflate, unpool

_MOST_TICKS = 120
_MOST_BYTES = 400_000
"""Of a segment's updates. Together they bound what a seek has to read."""
_LENGTH = struct.Struct("<I")


class FrameWriter:
    """Makes the frames of a recording at `path`, and holds them only until they are taken."""

    def __init__(self, app: App, path: Path, pool: ArrayPool) -> None:
        self._app, self._core = app, core_of(app)
        self._path = path
        self._pool = pool
        self._tracker: Tracker | None = None
        self._parts: list[Plain] = []
        """The parts of segments that are yet to be taken."""
        self._packer = zlib.compressobj(ZLIB_LEVEL)
        self._updates: list[bytes] = []
        """What the packer has given for each update that is in no part yet."""
        self._segment_ticks = self._segment_bytes = 0
        self._speeds = PoseTable()
        self._history: object = None
        self._files: Plain = None
        """The root and the files of the last segment."""
        self._types: Plain = None
        """As they were last taken."""

    @property
    def has_frames(self) -> bool:
        """Whether any frame has been captured."""
        return self._files is not None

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
            if self._segment_ticks >= _MOST_TICKS or self._segment_bytes >= _MOST_BYTES:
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
        self._segment_bytes += len(body)
        self._segment_ticks += 1

    def _begin_segment(self, position: int, tracker: Tracker, is_break: bool) -> None:
        self._end_part()
        self._packer = zlib.compressobj(ZLIB_LEVEL)
        self._segment_ticks = self._segment_bytes = 0
        full = tracker.full() | {"speeds": PoseTable().delta_to(self._speeds)}
        history, self._history = self._history, self._core.current.world.history
        part = {
            "start": position,
            "is_break": is_break,
            "is_same_world": history is self._history,
            "full": self._pool.store(full),
        }
        root, names = self._core.current.definitions.root, self._core.origin.file_names()
        if self._files != (root, names):
            self._files = root, names
            part |= {"root": directions_to(root, self._path), "files": names}
        self._parts.append(part)

    def _end_part(self) -> None:
        """Flushes the packer, so that the updates so far can be read without those to come."""
        if self._updates:
            packed = b"".join([*self._updates, self._packer.flush(zlib.Z_SYNC_FLUSH)])
            updates = np.frombuffer(packed, np.uint8)
            self._parts.append({"ticks": len(self._updates), "updates": updates})
            self._updates = []

    def stop(self) -> None:
        """Stops following the world."""
        if self._tracker is not None:
            self._tracker.close()
            self._tracker = None

    def take_news(self) -> Plain:
        """Returns the parts of `segments` since the last call, and the `types` if they changed.

        A part with a `full` state begins a segment, whose `root` and `files` are by default those
        of the segment before. Any other part adds `updates` for so many `ticks` to the last one.
        """
        self._end_part()
        news: Plain = {"segments": self._parts}
        self._parts = []
        types = describe_types(self._core.catalog)
        if not is_same(types, self._types):
            news["types"] = self._types = types
        return news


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
        return unpool(self.segments[number]["full"], self._pool)

    def updates(self, number: int) -> Iterator[Plain]:
        raw, at = inflate(self.segments[number]["updates"]), 0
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
