"""Runs the `two_tanks` example with its arguments, and a script in place of the player.

The guest shells the tower and drives. The host then pauses, and each prints what its world is like.
"""

import json
import runpy
import sys
from pathlib import Path

import pygame

from shardkit import Transform

example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "two_tanks.py"))
is_guest = "--join" in sys.argv


def report(engine):
    state = {
        "poses": {entity: own.world_position for entity, own in engine.query(Transform)},
        "pieces": engine.destruction.pieces(engine.entity("tower")),
        "shots": [engine.get(f"{tank}/crew/weapon.shots") for tank in ("red", "blue")],
        "blue": engine.get("blue/transform.position.x"),
    }
    print(json.dumps(state), flush=True)


def after_frame(side):
    engine = side.engine
    if is_guest and engine.tagged("over"):
        engine.catch_up()
        report(engine)
        pygame.event.post(pygame.event.Event(pygame.QUIT))
    elif not is_guest and engine.paused and not side.authority.peers:
        report(engine)
        pygame.event.post(pygame.event.Event(pygame.QUIT))
    elif not is_guest and engine.get("blue/crew/weapon.shots") == 3:
        engine.paused = True
        engine.set_tags(engine.entity("tower"), ["over"])


def scripted(frame):
    return lambda side, dt: (frame(side, dt), after_frame(side))


for cls in (example["Host"], example["Guest"]):
    cls.frame = scripted(cls.frame)
if is_guest:
    keys = {pygame.K_a: True, pygame.K_d: False}
    pygame.key.get_pressed = lambda: keys
    pygame.mouse.get_pos = lambda: (645, 420)
    pygame.mouse.get_pressed = lambda: (True, False, False)
example["main"]()
