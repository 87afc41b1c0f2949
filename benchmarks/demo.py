"""The demo's frames while a scripted player wins each level, and its start."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np
import pygame

from shardkit.demo.game import Game
from shardkit.demo.levels import LEVELS
from shardkit.demo.window import window

from .measuring import Result, Size, in_turn, require
from .player import Player

_FRAME = 1000 / 60
_FIRST_FLIP = "import os, pygame; pygame.display.flip = lambda: os._exit(0); "
_DEMO = _FIRST_FLIP + "from shardkit.cli import main; main(['demo'])"
_SCENE = (
    "d = pygame.display; s = d.set_mode((1280, 720)); e = Engine(); "
    "e.spawn(shape={'box': (99, 99)}, destructible={}); e.step(); e.draw(s); d.flip()"
)
_BARE = _FIRST_FLIP + "import numpy, pymunk; d = pygame.display; d.set_mode((1280, 720)); d.flip()"


def frames(level: str) -> list[float]:
    """From the first after the level has been opened."""
    game, times = Game(), []
    player = Player(game)
    for _ in player.play(level):
        start = time.perf_counter()
        game.frame(1 / 60)
        pygame.display.flip()
        times.append((time.perf_counter() - start) * 1000)
    require(player.mission.match.outcome == "won", f"the player wins '{level}'")
    game.screen.close()
    return times[1:]


def run(size: Size) -> Iterator[Result]:
    if size.scale > 1:
        return
    with tempfile.TemporaryDirectory() as folder, window("benchmark"):
        os.environ["SHARDKIT_DATA"] = folder  # the script's scores are not the player's
        for level in ["crane"] if size.quick else LEVELS:
            times = np.array(frames(level))
            median, late = np.percentile(times, [50, 99.9])
            share = np.mean(times <= _FRAME)
            case = f"the 99.9th percentile of `{level}`; median {median:.1f}, {share:.1%} in time"
            yield Result(case, "60 Hz, or 3 medians", [late], [max(_FRAME, 3 * median)], 1)
    crate = "from shardkit import Engine; " + _SCENE
    for case, program, target in (
        ("`shardkit demo`", _DEMO, None),
        ("a game with a crate", _FIRST_FLIP + crate, 3),
    ):
        starts = [
            lambda code=code: lambda: subprocess.run([sys.executable, "-c", code], check=True)
            for code in (program, _BARE)
        ]
        times = in_turn(1 if size.quick else 9, *starts)
        baseline = "a window with pygame, pymunk and numpy"
        yield Result(f"from the start of {case} to its first frame", baseline, *times, target)
