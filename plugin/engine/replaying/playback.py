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
from ...ecs.world import cut_jumps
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
    """A frame holds less than a snapshot does, so whole states come from simulating the run."""

    simulated: Callable[[], Engine | None]

    def _play(self, _: App, dt: float) -> None:
        self._apply_due(self.tick + 1)
        cut_jumps(self.poses, dt)

    def show(self, full: Plain, root: Path, assets: MutableMapping[str, Asset]) -> None:
        reader = UpdateReader(self._core.catalog, full, root, assets)
        self._show_full(reader, reader.read(full))

    def queue(self, update: Plain) -> None:
        """The next step shows it."""
        if self._update_reader is None:
            raise CheckpointError("a frame could not be shown; seek to another place")
        self._waiting.append(read := self._update_reader.read(update))
        self._core.status.tick = max(read.tick - 1, 0)

    def show_speeds(self, speeds: PoseTable) -> None:
        found = map(self.poses.row_of.get, speeds.entities.tolist(), itertools.repeat(-1))
        rows, reader = np.fromiter(found, int), self._update_reader
        if reader is not None:
            self.poses.world[rows[rows >= 0], 3:] = speeds.steps[rows >= 0] / reader.scale

    def snapshot(self) -> Snapshot:
        engine = self.simulated()
        return super().snapshot() if engine is None else engine.snapshot()

    def save(self, *arguments: Any, **keywords: Any) -> None:  # type: ignore[override]
        if (engine := self.simulated()) is None:
            raise CheckpointError("this recording cannot be simulated up to here, to save from it")
        engine.save(*arguments, **keywords)


class Playback:
    def __init__(
        self,
        path: Path,
        reader: FrameReader,
        plugins: Iterable[Callable[[Any], object]],
        root: Path | None,
        simulated: Callable[[], Engine | None],
    ) -> None:
        self.position, self.length = 0, reader.length
        self.engine = _PlaybackMirror(plugins=plugins)
        self.engine.simulated = simulated
        replay_throws(self.engine)
        self._path, self._reader, self._root = path, reader, root
        self._assets: weakref.WeakValueDictionary[str, Asset] = weakref.WeakValueDictionary()
        self._segment = 0
        self._updates: Iterator[Plain] = iter(())
        with as_checkpoint_error(path):
            self._fitter = FrameFitter(core_of(self.engine).catalog, reader.types)
        self._enter(0)

    def files_read(self) -> list[Path]:
        with as_checkpoint_error(self._path):
            worlds = (own for own in self._reader.segments if own["is_break"])
            return [self._root_of(own) / name for own in worlds for name in own["files"]]

    def _root_of(self, segment: Plain) -> Path:
        return self._root or find_root(segment["root"], self._path, segment["files"], Path.cwd())

    def checkpoint_before(self, position: int) -> int:
        return max(min(position, self.length), 0)

    def seek(self, position: int) -> None:
        if 0 <= position - self.position <= _NEAR:
            self.step(position - self.position)
        else:
            self._enter(position)

    def step(self, count: int) -> None:
        for position in range(self.position + 1, self.position + count + 1):
            with as_checkpoint_error(self._path):
                segments, update = self._reader.segments, next(self._updates, None)
                if update is not None:
                    self.engine.queue(self._fitter.update(update, self._frame.advance(update)))
            if update is not None:
                self.engine.step()
                self.engine.show_speeds(self._frame.speeds)
            self.position, coming = position, self._reader.segment_at(position)
            begun = segments[self._segment + 1 : coming + 1]
            if update is None or any(own["is_break"] for own in begun):
                self._enter(position, all(own["is_same_world"] for own in begun))
            elif begun:
                self._segment, self._updates = coming, self._reader.updates(coming)

    def _enter(self, position: int, keeps_particles: bool = False) -> None:
        engine, number = self.engine, self._reader.segment_at(position)
        particles = engine.particles.save() if keeps_particles else None
        with collector_paused(), engine.batch():
            with as_checkpoint_error(self._path):
                segment, updates = self._reader.segments[number], self._reader.updates(number)
                frame = Frame(self._reader.full(number))
                for update in itertools.islice(updates, position - segment["start"]):
                    frame.advance(update)
                engine.show(self._fitter.full(frame.full()), self._root_of(segment), self._assets)
            self._frame, self._segment, self._updates = frame, number, updates
            self.position = position
            self.engine.show_speeds(self._frame.speeds)
            if particles is not None:
                engine.particles.prepare(particles | {"systems": self._living(particles)})()

    def _living(self, particles: Plain) -> Plain:
        return [row for row in particles["systems"] if self.engine.has(row[0], ParticleSystem)]
