"""`shardkit replay`: plays, verifies or exports a recording."""

import argparse

from ..demo import WINDOW_SIZE, frame_scene, watch
from ..engine import Replay, files_read_by
from .outputs import Progress, refuse_overwriting, run_ticks

DIFFERS = 1
"""The exit status when `--verify` finds a difference."""


def run(arguments: argparse.Namespace) -> int:
    """Verifies or exports the recording if asked to, or else shows it. Returns the exit status."""
    with Replay(arguments.file, plugins=arguments.plugins) as replay:
        refuse_overwriting(arguments, ("gif", "npz"), [arguments.file, *files_read_by(replay)])
        if not replay.is_complete:
            print(f"The recording was cut short, after {replay.length} ticks.")
        if arguments.verify:
            with Progress("verifying", replay.length) as progress:
                difference = replay.verify(progress)
            print(difference or f"all {replay.length} ticks agree", file=arguments.output)
            if difference:
                return DIFFERS
        if arguments.gif or arguments.npz:
            replay.seek(0)
            camera = frame_scene(replay.engine, WINDOW_SIZE)
            run_ticks(arguments, replay.engine, camera, replay.length, replay.step)
        elif not arguments.verify:
            watch(replay, arguments.file.name)
    return 0
