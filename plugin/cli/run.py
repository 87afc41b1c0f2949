"""`shardkit run`."""

import argparse
import json

import pygame

from ..demo import WINDOW_SIZE, draw_backdrop, frame_scene
from ..engine import Engine
from .pictures import save_picture


def run(arguments: argparse.Namespace) -> int:
    with Engine.from_file(arguments.file, plugins=arguments.plugins) as engine:
        camera = frame_scene(engine, WINDOW_SIZE)
        engine.step(arguments.ticks)
        if arguments.screenshot:
            surface = pygame.Surface(WINDOW_SIZE)
            draw_backdrop(surface)
            engine.draw(surface, camera)
            save_picture(surface, arguments.screenshot)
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
