"""`--gif` and `--npz`, for the commands that run ticks."""

import argparse
import contextlib
from collections.abc import Callable

import pygame

from ..demo import WINDOW_SIZE, draw_backdrop
from ..engine import Engine, GifWriter, PoseWriter
from ..systems.render import Camera
from .progress import Progress

_GIF_FPS = 20
_GIF_WIDTH = 640


def picture_of(engine: Engine, camera: Camera) -> pygame.Surface:
    surface = pygame.Surface(WINDOW_SIZE)
    draw_backdrop(surface)
    engine.draw(surface, camera)
    return surface


def run_ticks(
    arguments: argparse.Namespace,
    engine: Engine,
    camera: Camera,
    ticks: int,
    step: Callable[[int], object],
) -> None:
    if not (arguments.gif or arguments.npz):
        step(ticks)
        return
    every = max(round(engine.settings.tick_rate / _GIF_FPS), 1)
    with contextlib.ExitStack() as stack:
        gif = arguments.gif and stack.enter_context(
            GifWriter(arguments.gif, fps=engine.settings.tick_rate / every, width=_GIF_WIDTH)
        )
        poses = arguments.npz and stack.enter_context(PoseWriter(arguments.npz))
        progress = stack.enter_context(Progress("exporting", ticks))
        for done in range(ticks + 1):
            step(min(done, 1))
            if gif and done % every == 0:
                gif.add(picture_of(engine, camera))
            if poses:
                poses.add(engine)
            progress(done)
