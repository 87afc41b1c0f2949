"""`shardkit run`: simulates a scene or a checkpoint with no window."""

import argparse
import json

from ..demo import WINDOW_SIZE, frame_scene
from ..ecs.app import core_of
from ..ecs.state import is_archive
from ..engine import Engine
from ..psr.files import locate, tidy
from .outputs import picture_of, refuse_overwriting, run_ticks, save_picture


def run(arguments: argparse.Namespace) -> int:
    """Runs the ticks, writes what was asked for, prints a report, and returns the exit status."""
    opener = Engine.from_checkpoint if is_archive(locate(arguments.file)) else Engine.from_file
    with opener(arguments.file, plugins=arguments.plugins) as engine:
        inputs = map(tidy, core_of(engine).origin.files_read())
        pictures = "gif", "npz", "screenshot"
        # `--save` alone may write over the file that is run, to move a checkpoint on.
        refuse_overwriting(arguments, pictures, [arguments.file])
        refuse_overwriting(arguments, (*pictures, "save"), inputs)
        camera = frame_scene(engine, WINDOW_SIZE)
        run_ticks(arguments, engine, camera, arguments.ticks, engine.step)
        if arguments.screenshot:
            save_picture(picture_of(engine, camera), arguments.screenshot)
        if arguments.save:
            engine.save(arguments.save)
        report = {
            "tick": engine.tick,
            "state_hash": engine.state_hash(),
            "entities": len(engine.entities()),
            "bodies": engine.physics.body_count,
            "splits": engine.destruction.splits,
            "joint_events": engine.physics.joints.events_sent,
        }
    lines = (f"{key}: {value}" for key, value in report.items())
    print(json.dumps(report) if arguments.json else "\n".join(lines), file=arguments.output)
    return 0
