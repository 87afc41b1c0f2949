"""Saving and loading a settled, awake pile, beside pickling its Space."""

import gc
import pickle
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from shardkit import Engine

from .measuring import Result, in_turn, require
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


def run(quick: bool) -> Iterator[Result]:
    count, rounds = (50, 1) if quick else (2000, 5)
    with tempfile.TemporaryDirectory() as folder:
        path, small, large = Path(folder) / "save", pile(count), pile(10 * count)
        ours, theirs = in_turn(rounds, lambda: round_trip(small, path), lambda: pickling(small))
        require(Engine.from_checkpoint(path).state_hash() == small.state_hash(), "the loaded pile")
        case = f"saving and loading a pile of {count:,}"
        yield Result(case, "pickling and unpickling its Space", ours, theirs, 0.25)
        many, few = in_turn(
            rounds, lambda: round_trip(large, path), lambda: round_trip(small, path)
        )
        each = [[ms * 1000 / n for ms in own] for own, n in ((many, 10 * count), (few, count))]
        yield Result(f"that for {10 * count:,}, per body", f"for {count:,}", *each, 1.2, "µs")
