"""Shows a recording's frames, on a mirror. Nothing is simulated."""

import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs import App, Snapshot
from ...ecs.app import core_of
from ...ecs.state import as_checkpoint_error, find_root
from ...ecs.tick import collector_paused
from ...psr import CheckpointError, Plain
from ...systems.fracture import Asset
from ...systems.particles import ParticleSystem, replay_throws
from ..engine import Engine
from ..mirroring import Mirror, UpdateReader
from ..recording import Frame, FrameReader
from ..updates import PoseTable
from .frame_fitter import FrameFitter

_NEAR = 12
"""A seek up to so many ticks ahead plays them, which keeps the particles and the events."""


class _PlaybackMirror(Mirror):
    """A mirror that is handed recorded frames instead of messages."""

    simulated: Callable[[], Engine | None]
    """Returns an engine that has simulated the run up to here, or None if none can.

    A frame holds less than a snapshot does, so whole states come from that engine.
    """

    def _play(self, _: App, dt: float) -> None:
        """Shows the coming tick. Every tick has a frame, so nothing has to glide."""
        self._apply_due(self.tick + 1)
        self._core.poses.cut_jumps(dt)

    def show(self, full: Plain, root: Path, assets: MutableMapping[str, Asset]) -> None:
        """Replaces the world with a full state."""
        reader = UpdateReader(self._core.catalog, full, root, assets)
        self._show_full(reader, reader.read(full))

    def queue(self, data: Plain) -> None:
        """Reads an update, which the next step shows."""
        if self._update_reader is None:
            raise CheckpointError("a frame could not be shown; seek to another place")
        update = self._update_reader.read(data)
        self._waiting.append(update)
        self._core.status.tick = max(update.tick - 1, 0)

    def show_speeds(self, speeds: PoseTable) -> None:
        """Gives the entities their recorded velocities."""
        if self._update_reader is None:
            return
        row_or_minus_one = map(
            self.poses.row_of.get, speeds.entities.tolist(), itertools.repeat(-1)
        )
        rows = np.fromiter(row_or_minus_one, int)
        exists = rows >= 0
        self.poses.world[rows[exists], 3:] = speeds.steps[exists] / self._update_reader.scale

    def snapshot(self) -> Snapshot:
        """Returns the simulated state of this moment, or failing that, what is shown."""
        engine = self.simulated()
        return super().snapshot() if engine is None else engine.snapshot()

    def save(self, *arguments: Any, **keywords: Any) -> None:  # type: ignore[override]
        """Saves the simulated state of this moment. Raises `CheckpointError`."""
        engine = self.simulated()
        if engine is None:
            raise CheckpointError("this recording cannot be simulated up to here, to save from it")
        engine.save(*arguments, **keywords)


class Playback:
    """Moves through a recording's frames, and shows them in its `engine`.

    Its methods raise `CheckpointError` for a frame that is damaged.
    """

    def __init__(
        self,
        path: Path,
        reader: FrameReader,
        plugins: Iterable[Callable[[Any], object]],
        root: Path | None,
        simulated: Callable[[], Engine | None],
    ) -> None:
        self.position = 0
        self.length = reader.length
        self.engine = _PlaybackMirror(plugins=plugins)
        self.engine.simulated = simulated
        replay_throws(self.engine)
        self._path = path
        self._reader = reader
        self._root = root
        self._assets: weakref.WeakValueDictionary[str, Asset] = weakref.WeakValueDictionary()
        self._segment_number = 0
        self._updates: Iterator[Plain] = iter(())
        """The updates of the present segment that are yet to be shown."""
        with as_checkpoint_error(path):
            self._fitter = FrameFitter(core_of(self.engine).catalog, reader.types)
        self._jump_to(0)

    def files_read(self) -> list[Path]:
        """Returns the files of every world in the recording."""
        with as_checkpoint_error(self._path):
            breaks = [segment for segment in self._reader.segments if segment["is_break"]]
            return [
                self._root_of(segment) / name for segment in breaks for name in segment["files"]
            ]

    def _root_of(self, segment: Plain) -> Path:
        return self._root or find_root(segment["root"], self._path, segment["files"], Path.cwd())

    def checkpoint_before(self, position: int) -> int:
        """Returns the position itself, within the recording, since any frame can be jumped to."""
        return max(min(position, self.length), 0)

    def seek(self, position: int) -> None:
        """Goes to a position."""
        if 0 <= position - self.position <= _NEAR:
            self.step(position - self.position)
        else:
            self._jump_to(position)

    def step(self, count: int) -> None:
        """Shows the next `count` frames in turn."""
        for position in range(self.position + 1, self.position + count + 1):
            had_update = self._show_next_update()
            self.position = position
            number = self._reader.segment_at(position)
            begun = self._reader.segments[self._segment_number + 1 : number + 1]
            if not had_update or any(segment["is_break"] for segment in begun):
                is_same_world = all(segment["is_same_world"] for segment in begun)
                self._jump_to(position, keeps_particles=is_same_world)
            elif begun:  # its full state is what is being shown already
                self._segment_number = number
                self._updates = self._reader.updates(number)

    def _show_next_update(self) -> bool:
        """Shows the segment's next update, and returns whether there was one."""
        with as_checkpoint_error(self._path):
            update = next(self._updates, None)
            if update is None:
                return False
            rows = self._frame.advance(update)
            self.engine.queue(self._fitter.fit_update(update, rows))
        self.engine.step()
        self.engine.show_speeds(self._frame.speeds)
        return True

    def _jump_to(self, position: int, keeps_particles: bool = False) -> None:
        """Works out the frame at a position from the start of its segment, and shows it afresh."""
        engine = self.engine
        number = self._reader.segment_at(position)
        particles = engine.particles.save() if keeps_particles else None
        with collector_paused(), engine.batch():
            with as_checkpoint_error(self._path):
                segment = self._reader.segments[number]
                updates = self._reader.updates(number)
                frame = Frame(self._reader.full(number))
                for update in itertools.islice(updates, position - segment["start"]):
                    frame.advance(update)
                full = self._fitter.fit_full(frame.full())
                engine.show(full, self._root_of(segment), self._assets)
            self._frame = frame
            self._segment_number = number
            self._updates = updates
            self.position = position
            engine.show_speeds(frame.speeds)
            if particles is not None:
                self._restore_particles(particles)

    def _restore_particles(self, saved: Plain) -> None:
        """Puts back the particles of the systems that still exist."""
        systems = [
            [entity, pool]
            for entity, pool in saved["systems"]
            if self.engine.has(entity, ParticleSystem)
        ]
        install = self.engine.particles.prepare(saved | {"systems": systems})
        install()
