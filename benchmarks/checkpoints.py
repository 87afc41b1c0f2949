"""Saving and loading a settled, awake pile, beside pickling its Space."""

import gc
import pickle
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from shardkit import Engine

from .measuring import Result, Size, in_turn, require
from .scenery import pile


def round_trip(engine: Engine, path: Path) -> Callable[[], object]:
    gc.collect()

    def work() -> Engine:
        engine.save(path)
        return Engine.from_checkpoint(path)

    return work


def pickling(engine: Engine) -> Callable[[], object]:
    gc.collect()
    return lambda: pickle.loads(pickle.dumps(engine.physics.space))


def run(size: Size) -> Iterator[Result]:
    count = size.of(2000, 50)
    with tempfile.TemporaryDirectory() as folder:
        path, usual = Path(folder) / "save", pile(count // size.scale)
        measured = usual if size.scale == 1 else pile(count)
        baseline = (
            pickling if size.scale == 1 else lambda engine: round_trip(engine, path.with_name("b"))
        )
        times = in_turn(size.rounds(5), lambda: round_trip(measured, path), lambda: baseline(usual))
        require(
            Engine.from_checkpoint(path).state_hash() == measured.state_hash(), "the loaded pile"
        )
    case = f"saving and loading a settled, awake pile of {count:,}"
    if size.scale == 1:
        yield Result(case, "pickling and unpickling its Space", *times, 0.25)
    else:  # which pickle would take minutes over
        yield Result(
            case, f"ten times that of {count // 10:,}", times[0], [10 * t for t in times[1]]
        )
