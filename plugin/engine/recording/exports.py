"""Writes a run as an animated GIF, or as arrays."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, Self

import numpy as np
import pygame

from ...ecs import App
from ...ecs.app import core_of
from ...psr import ShardkitError
from ...psr.errors import reason_of
from ...psr.files import locate, replacing, writable_target
from ...systems.particles import Particles

MAX_GIF_PIXELS = 1_000_000_000
"""The most pixels in all frames together. Each takes a byte while the file is written."""
_PALETTE_FRAMES = 12
"""A GIF's palette is chosen from up to so many frames, spread over its length."""


class _Writer:
    """Collects frames in memory, and writes its file when it is closed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = locate(path)
        """The file that `close` writes."""
        try:
            writable_target(self.path)
        except (OSError, ValueError) as error:
            reason = reason_of(error)
            raise ShardkitError(f"{self.path}: cannot write a file there: {reason}") from None

    def close(self) -> None:
        """Writes the file. Raises `ShardkitError`, and then an earlier file is as it was."""
        try:
            with replacing(self.path) as file:
                self._write(file)
        except OSError as error:
            raise ShardkitError(f"{self.path}: cannot write the file: {reason_of(error)}") from None

    def _write(self, file: BinaryIO) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.close()


class GifWriter(_Writer):
    """Makes an animated GIF from frames of one size. It needs Pillow, from the `gif` extra."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        fps: float = 20,
        width: int | None = None,
        colors: int = 255,
    ) -> None:
        """Frames are scaled to `width`. All of them share one palette of `colors`."""
        super().__init__(path)
        if not (0 < fps <= 50 and 2 <= colors <= 255 and (width is None or 0 < width < 10_000)):
            raise ShardkitError("a GIF has up to 50 fps, 2 to 255 colors, and a width under 10,000")
        self._pillow = _import_pillow()
        self._fps = fps
        self._width = width
        self._colors = colors
        self._size = (0, 0)
        self._frames: list[bytes] = []
        """The RGB bytes of each frame, deflated."""

    def add(self, surface: pygame.Surface) -> None:
        """Adds a frame. Raises `ShardkitError` past the limit of the file's size."""
        if not self._frames:
            width = self._width or surface.get_width()
            height = max(round(surface.get_height() * width / surface.get_width()), 1)
            self._size = width, height
        width, height = self._size
        if (len(self._frames) + 1) * width * height > MAX_GIF_PIXELS:
            raise ShardkitError(
                f"{self.path}: a GIF of this size is limited to {len(self._frames):,} frames"
            )
        picture = self._pillow.frombytes(
            "RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")
        )
        scaled = picture.resize(self._size, self._pillow.Resampling.BOX)
        self._frames.append(zlib.compress(scaled.tobytes(), level=1))

    def _pictures(self, frames: list[bytes]) -> Iterator[Any]:
        for frame in frames:
            yield self._pillow.frombytes("RGB", self._size, zlib.decompress(frame))

    def _write(self, file: BinaryIO) -> None:
        if not self._frames:
            raise ShardkitError(f"{self.path}: a GIF needs at least one frame")
        pillow = self._pillow
        count = len(self._frames)
        sampled = self._pictures(self._frames[:: count // _PALETTE_FRAMES + 1])
        sample = np.concatenate([np.asarray(picture) for picture in sampled])
        palette = pillow.fromarray(sample).quantize(self._colors, pillow.Quantize.FASTOCTREE)
        # With no dithering, what stands still is the same in each frame, and costs nothing.
        frames = (
            picture.quantize(palette=palette, dither=pillow.Dither.NONE)
            for picture in self._pictures(self._frames)
        )
        # A GIF counts in hundredths of a second. Rounding the starts keeps it from drifting.
        starts = np.rint(np.arange(count + 1) * 100 / self._fps)
        milliseconds = np.diff(starts) * 10
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=milliseconds.tolist(), loop=0
        )


def _import_pillow() -> Any:
    with contextlib.suppress(ImportError):
        from PIL import Image

        return Image
    raise ShardkitError('a GIF needs Pillow: pip install ".[gif]" in shardkit\'s folder')


class PoseWriter(_Writer):
    """Writes poses and particles to an .npz file, as two tables whose rows name their frames."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path)
        self._columns: dict[str, list[Any]] = {}
        self._names: dict[int, str] = {}
        self._frames = 0

    def add(self, app: App) -> None:
        """Adds a frame with the world as it is now."""
        poses = core_of(app).poses.save()
        entities = poses["entities"]
        world = poses["world"]
        clouds = [pool.living() for _, pool in app.service(Particles).pools()]
        no_particles = np.empty((7, 0), np.float32)  # for a world that has no pools
        particles = np.concatenate([no_particles, *clouds], axis=1).T
        for entity in entities.tolist():
            if entity not in self._names:
                self._names[entity] = app.path(entity)
        columns = {
            "tick": [app.tick],
            "frame": np.full(len(entities), self._frames, np.int32),
            "entity": entities,
            "position": world[:, :2],
            "angle": np.degrees(world[:, 2]),
            "velocity": world[:, 3:5],
            "angular_velocity": np.degrees(world[:, 5]),
            "particle_frame": np.full(len(particles), self._frames, np.int32),
            "particle_position": particles[:, :2],
            "particle_velocity": particles[:, 2:4],
            "particle_age": particles[:, 4],
        }
        for name, rows in columns.items():
            self._columns.setdefault(name, []).append(rows)
        self._frames += 1

    def _write(self, file: BinaryIO) -> None:
        arrays: dict[str, Any] = {
            name: np.concatenate(frames) for name, frames in self._columns.items()
        }
        ids = np.array(list(self._names), np.int64)
        paths = np.array(list(self._names.values()), str)
        np.savez_compressed(file, ids=ids, paths=paths, **arrays)
