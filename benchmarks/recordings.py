"""A ten-minute recording of the demo's levels under fire: its cost, its size, and seeking in it."""

import gc
import tempfile
import time
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import numpy as np

from shardkit import Engine, Piece, Replay
from shardkit.demo.levels import LEVELS

from .measuring import Result, Size, in_turn, require

_SHOT_EVERY = 150
"""Ticks. The scripted player fires about as often."""


class Siege:
    """Each level in turn, with a shell dropped on whatever is left of it now and then."""

    def __init__(self, ticks_a_level: int) -> None:
        self.engine = Engine()
        self._ticks_a_level = ticks_a_level
        self._random = np.random.default_rng(0)
        self._ticks = 0

    def prepare(self) -> None:
        engine, (number, tick) = self.engine, divmod(self._ticks, self._ticks_a_level)
        if not tick:
            level = list(LEVELS)[number % len(LEVELS)]
            engine.load_scene(str(resources.files("shardkit.assets") / f"scenes/{level}.yaml"))
        elif tick % _SHOT_EVERY == 20 and (pieces := [piece for piece, _ in engine.query(Piece)]):
            x, y = engine.physics.middle(int(self._random.choice(pieces[:40])))
            engine.spawn("shell", transform={"position": (x, y - 300)}, body={"velocity": (0, 900)})
        self._ticks += 1

    def tick(self):
        self.prepare()
        return self.engine.step


def run(size: Size) -> Iterator[Result]:
    if size.scale > 1:
        return
    ticks = size.of(36_000, 300)
    recorded, checked, alone = (Siege(ticks // 10) for _ in range(3))
    with tempfile.TemporaryDirectory() as folder:
        path, other = Path(folder, "siege.replay"), Path(folder, "checked.replay")
        with recorded.engine.record(path, check_every=0):
            with checked.engine.record(other):
                first = in_turn(ticks // 10, recorded.tick, checked.tick, alone.tick)
            rest = in_turn(ticks - ticks // 10, recorded.tick, alone.tick)
        recorded_times, unrecorded_times = first[0] + rest[0], first[2] + rest[1]
        yield Result(
            "a recorded tick, with `check_every=0`",
            "not recorded",
            recorded_times,
            unrecorded_times,
        )
        yield Result("a recorded tick, with a fingerprint", "not recorded", first[1], first[2])
        alone.engine.save(slot := Path(folder, "siege.save"))
        for name, file, length in (("", path, ticks), (", with fingerprints", other, ticks // 10)):
            a_minute = file.stat().st_size / 1000 / (length / 3600)
            checkpoint = [slot.stat().st_size / 1000]
            yield Result(
                f"a minute of recording{name}", "a checkpoint", [a_minute], checkpoint, unit="kB"
            )
        played = recorded.engine.poses.save()["world"]
        for siege in (recorded, checked, alone):
            siege.engine.close()
        gc.collect()  # a player's process has none of the recording game's garbage
        with Replay(path) as replay:
            seeks = [
                _seek(replay, at)
                for at in np.random.default_rng(0).integers(0, ticks, size.rounds(200))
            ]
            replay.seek(ticks)
            shown = replay.engine.poses.save()["world"]
            require(np.abs(shown - played).max() < 0.1, "the replay ends as the run did")
    yield Result(
        f"a seek in ten minutes: the worst {max(seeks):.0f} ms", "the aim", seeks, [100], 1
    )


def _seek(replay: Replay, position: int) -> float:
    start = time.perf_counter()
    replay.seek(position)
    return (time.perf_counter() - start) * 1000
