"""`shardkit run`."""

import argparse
import json

from ..demo import WINDOW_SIZE, frame_scene
from ..ecs.app import core_of
from ..ecs.state import is_archive
from ..engine import Engine
from ..psr.files import locate, tidy
from .exporting import picture_of, run_ticks
from .outputs import refuse_overwriting
from .pictures import save_picture


def run(arguments: argparse.Namespace) -> int:
    opener = Engine.from_checkpoint if is_archive(locate(arguments.file)) else Engine.from_file
    with opener(arguments.file, plugins=arguments.plugins) as engine:
        inputs = map(tidy, core_of(engine).origin.files_read())
        pictures = "gif", "npz", "screenshot"
        refuse_overwriting(arguments, pictures, [arguments.file])
        refuse_overwriting(arguments, (*pictures, "save"), inputs)  # a checkpoint may be moved on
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
