"""`shardkit check`: loads scenes, and reports their problems and warnings."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from ..ecs.app import core_of
from ..ecs.catalog import Sources
from ..ecs.scene import Document, undone_overrides
from ..engine import Engine
from ..engine.advice import Adviser
from ..engine.rules import Rules
from ..psr import Problem, ShardkitError
from ..psr.errors import printable
from ..psr.files import tidy
from ..systems.destruction import Destructible
from .main import BAD_INPUT


def run(arguments: argparse.Namespace) -> int:
    """Checks each scene, and each level that its rules lead to. Returns the exit status."""
    status = 0
    files = list(arguments.files)
    for path in files:  # the list grows as levels are found
        try:
            with Engine.from_file(path, plugins=arguments.plugins) as engine:
                count = len(engine.entities())
                _print_warnings(engine, path)
                known = set(map(tidy, files))
                files += sorted(_linked_levels(engine) - known)
            noun = "entity" if count == 1 else "entities"
            print(printable(f"{path}: ok, {count} {noun}"), file=arguments.output)
        except ShardkitError as error:
            print(error, file=sys.stderr)
            status = BAD_INPUT
    return status


def _print_warnings(engine: Engine, path: Path) -> None:
    engine.service(Adviser).warn_of_all_unknown_tags()
    for warning in _stress_warnings(engine):
        print(printable(f"{path}: warning: {warning}"), file=sys.stderr)
    for problem in _undone_overrides(engine, path):
        print(printable(f"warning: {problem}"), file=sys.stderr)


def _undone_overrides(engine: Engine, path: Path) -> Iterator[Problem]:
    core = core_of(engine)
    return undone_overrides(Document(path, core.catalog, Sources(), core.in_code.sections).sections)


def _linked_levels(engine: Engine) -> set[Path]:
    """Returns the scene files that the rules of the loaded scene can change to."""
    return {
        tidy(engine.root / rule.level)
        for _, rules in engine.query(Rules)
        for rule in rules.items
        if rule.level
    }


def _stress_warnings(engine: Engine) -> Iterator[str]:
    """Yields a warning for each destructible whose stress can never, or must at once, break it."""
    for entity, destructible in engine.query(Destructible):
        if not destructible.stress:
            continue
        stress = engine.destruction.stress(entity)
        name = engine.path(entity)
        if stress is None:
            yield f"'{name}' has stress but only one chunk, so no load can break it"
        elif (worst := stress.strain.max()) > 1:
            x, y = stress.positions[stress.strain.argmax()]
            yield (
                f"'{name}' cannot carry itself: near ({x:.0f}, {y:.0f}) it is at {worst:.2f} times "
                "its elastic limit; thicken it, raise `strength`, or say what it `holds`"
            )
