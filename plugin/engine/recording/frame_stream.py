"""What a mirror would receive, a frame for each tick, in segments that can be entered directly.

A segment is a full state, and an update for each tick after it. Its updates are one zlib stream.
A segment is a *break* if no update leads to it from the one before, as after a load or a restore.
A *position* is a number of ticks from the start of the recording.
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

# A segment ends when its updates reach either of these, which bounds what a seek has to read.
_MOST_TICKS = 120
_MOST_BYTES = 400_000
_LENGTH = struct.Struct("<I")
"""In the stream, each update comes after its length."""


class FrameWriter:
    """Makes the frames of a recording at `path`, and holds them only until they are taken."""

    def __init__(self, app: App, path: Path, pool: ArrayPool) -> None:
        self._app = app
        self._core = core_of(app)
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
        """The `history` of the last segment's world, which outlasts a restore in place."""
        self._files: Plain = None
        """The root and the files of the last segment."""
        self._types: Plain = None
        """The types as `take_news` last gave them."""

    @property
    def has_frames(self) -> bool:
        """Whether any frame has been captured."""
        return self._files is not None

    @property
    def is_current(self) -> bool:
        """Whether an update can say what has happened since the last frame."""
        return self._tracker is not None and not self._tracker.is_stale

    def capture(self, position: int) -> None:
        """Adds a frame of the world as it is. Raises `CheckpointError` for what cannot be saved."""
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
        """Returns which of the events that are sent only on request are to be recorded.

        Those are thrown particles, and the events that the game itself listens to.
        """
        catalog = self._core.catalog
        wanted = set()
        for entry in map(catalog.events.of, catalog.on_request):
            if entry:
                tracker_listeners = 1 if tracker.hears(entry.cls) else 0
                game_listens = self._core.events.count_outside(entry.cls) > tracker_listeners
                if game_listens or entry.cls is Thrown:
                    wanted.add(entry.name)
        return wanted

    def _add_update(self, tracker: Tracker) -> None:
        update = tracker.update()
        speeds = tracker.speeds()
        changes = self._speeds.delta_to(speeds)
        if changes is not None:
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
        history = self._core.current.world.history
        part = {
            "start": position,
            "is_break": is_break,
            "is_same_world": history is self._history,
            "full": self._pool.store(full),
        }
        self._history = history
        root = self._core.current.definitions.root
        names = self._core.origin.file_names()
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
    """Unpacks the segments of a recording. It raises whatever data of the wrong form leads to."""

    def __init__(self, saved: Plain) -> None:
        self.segments: list[Plain] = saved["segments"]
        self.types: Plain = saved["types"]
        self.length = 0
        """The position of the last frame."""
        self._pool = saved["pool"]
        self._starts: list[int] = []
        for segment in self.segments:
            # A later segment starts at the last frame of the one before, or at the next frame.
            allowed_gaps = (0, 1) if self._starts else (0,)
            if segment["start"] - self.length not in allowed_gaps:
                raise ValueError("a frame is missing")
            self._starts.append(int(segment["start"]))
            ticks = len(range(segment["ticks"]))  # which is never negative, and refuses a fraction
            self.length = self._starts[-1] + ticks
        if not self._starts:
            raise ValueError("it has no frames")

    def segment_at(self, position: int) -> int:
        """Returns the number of the last segment that starts at or before a position."""
        return bisect.bisect_right(self._starts, position) - 1

    def full(self, number: int) -> Plain:
        """Returns the full state that a segment starts with."""
        return unpool(self.segments[number]["full"], self._pool)

    def updates(self, number: int) -> Iterator[Plain]:
        """Yields the updates of a segment."""
        stream = inflate(self.segments[number]["updates"])
        offset = 0
        for _ in range(self.segments[number]["ticks"]):
            (length,) = _LENGTH.unpack_from(stream, offset)
            offset += _LENGTH.size
            yield unpack_body(stream[offset : offset + length], MAX_BYTES)
            offset += length


class Frame:
    """The world at one position, as recorded plain data that has not been checked or migrated."""

    def __init__(self, full: Plain) -> None:
        self.speeds = PoseTable()
        self._replica = Replica()
        self._header = {key: full[key] for key in ("tick", "scale", "definitions")}
        self.advance(full)

    def advance(self, update: Plain) -> dict[int, Plain]:
        """Applies an update, and returns the entities' changed rows, with None for a despawn."""
        replica = self._replica
        changes, _ = replica.changes_in(update)
        posed = replica.posed_after(changes["entities"])
        replica.poses, _ = replica.poses.patched(posed, update.get("poses"))
        self.speeds, _ = self.speeds.patched(posed, update.get("speeds"))
        replica.change_rows(changes)
        self._header["tick"] = update["tick"]
        return changes["entities"]

    def full(self) -> Plain:
        """Returns the frame as a full state."""
        return self._header | self._replica.as_message()
