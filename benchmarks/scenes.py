"""Loading a scene, beside what PyYAML needs just to parse it."""

import gc
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

from shardkit import Engine

from .measuring import Result, Size, in_turn, require

_PREFAB = "prefabs:\n  box: {shape: {box: [20, 20]}, body: {}, sprite: {color: red}}\n"
_STYLES = {
    "written out": "shape: {box: [20, 20]}, body: {mass: 2}, sprite: {color: red}",
    "from a prefab": "prefab: box",
}


def scene(count: int, fields: str) -> str:
    rows = (
        f"  e{n}: {{{fields}, transform: {{position: [{n % 300 * 30}, {n // 300 * 30}]}}}}\n"
        for n in range(count)
    )
    return f"{_PREFAB}entities:\n{''.join(rows)}"


def compare(path: Path, count: int, rounds: int) -> list[list[float]]:
    def load() -> Callable[[], object]:
        engine = Engine()
        gc.collect()

        def work() -> object:
            engine.load_scene(path)
            require(engine.physics.body_count == count, "every entity has a body")
            return engine

        return work

    def parse() -> Callable[[], object]:
        gc.collect()
        return lambda: yaml.load(path.read_bytes(), yaml.CSafeLoader)

    return in_turn(rounds, load, parse)


def run(size: Size) -> Iterator[Result]:
    count, rounds = size.of(10_000, 100), size.rounds(5) if size.scale == 1 else 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scene.yaml"
        for style, fields in _STYLES.items():
            path.write_text(scene(count, fields))
            case = f"loading {count:,} entities with bodies, {style}"
            yield Result(case, "`yaml.load` with `CSafeLoader`", *compare(path, count, rounds), 1)
