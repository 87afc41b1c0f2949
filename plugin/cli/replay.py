"""`shardkit replay`."""

import argparse

from ..demo import WINDOW_SIZE, frame_scene, watch
from ..engine import Replay, files_read_by
from .exporting import run_ticks
from .outputs import refuse_overwriting
from .progress import Progress

DIFFERS = 1


def run(arguments: argparse.Namespace) -> int:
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
