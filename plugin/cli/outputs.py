"""Writes the pictures, GIFs and pose files that commands make, but never over their inputs."""

import argparse
import contextlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import pygame

from ..demo import WINDOW_SIZE, draw_backdrop
from ..engine import Engine, GifWriter, PoseWriter
from ..psr import ShardkitError
from ..psr.errors import reason_of
from ..psr.files import is_same_file, locate, replacing
from ..systems.render import Camera

_BAR_WIDTH = 30
_GIF_FPS = 20
_GIF_WIDTH = 640


class Progress:
    """Shows a progress bar for the length of a `with` block. Call it with the amount done."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = max(total, 1)
        self._shown = -1

    def __call__(self, done: int) -> None:
        filled = _BAR_WIDTH * done // self._total
        if filled != self._shown:
            self._shown = filled
            bar = f"[{'#' * filled:{_BAR_WIDTH}}] {100 * done // self._total:3}%"
            print(f"\r{self._label} {bar}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown >= 0:
            print(file=sys.stderr)


def refuse_overwriting(
    arguments: argparse.Namespace, options: Iterable[str], inputs: Iterable[Path]
) -> None:
    """Raises `ShardkitError` if an option names an input, a plugin, or another option's file."""
    plugins = getattr(arguments, "plugins", ())
    plugin_files = [sys.modules[plugin.__module__].__file__ for plugin in plugins]
    uses = {locate(path): "this command reads" for path in (*inputs, *plugin_files) if path}
    for option in options:
        path = getattr(arguments, option)
        if path is None:
            continue
        for other, use in uses.items():
            if is_same_file(locate(path), other):
                raise ShardkitError(f"--{option} {path}: {use} that file; choose another name")
        uses[locate(path)] = f"--{option} writes"


def picture_of(engine: Engine, camera: Camera) -> pygame.Surface:
    """Returns a picture of the world, in front of the demo's backdrop."""
    surface = pygame.Surface(WINDOW_SIZE)
    draw_backdrop(surface)
    engine.draw(surface, camera)
    return surface


def save_picture(surface: pygame.Surface, path: Path) -> None:
    """Writes a PNG, or a JPEG if the name asks for one. Raises `ShardkitError` if it cannot."""
    format_hint = "picture.jpg" if path.suffix.lower() in (".jpg", ".jpeg") else "picture.png"
    try:
        with replacing(path) as file:
            pygame.image.save(surface, file, format_hint)
    except (OSError, ValueError, pygame.error) as error:
        raise ShardkitError(f"{path}: cannot write the picture: {reason_of(error)}") from None


def run_ticks(
    arguments: argparse.Namespace,
    engine: Engine,
    camera: Camera,
    ticks: int,
    step: Callable[[int], object],
) -> None:
    """Runs the ticks by calling `step`, and exports them if `--gif` or `--npz` was given."""
    if not (arguments.gif or arguments.npz):
        step(ticks)
        return
    ticks_per_frame = max(round(engine.settings.tick_rate / _GIF_FPS), 1)
    with contextlib.ExitStack() as stack:
        gif = poses = None
        if arguments.gif:
            fps = engine.settings.tick_rate / ticks_per_frame
            gif = stack.enter_context(GifWriter(arguments.gif, fps=fps, width=_GIF_WIDTH))
        if arguments.npz:
            poses = stack.enter_context(PoseWriter(arguments.npz))
        progress = stack.enter_context(Progress("exporting", ticks))
        for done in range(ticks + 1):
            step(1 if done else 0)  # the first frame shows the world before any tick
            if gif and done % ticks_per_frame == 0:
                gif.add(picture_of(engine, camera))
            if poses:
                poses.add(engine)
            progress(done)
