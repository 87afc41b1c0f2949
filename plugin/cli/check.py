"""`shardkit check`."""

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
    status = 0
    files = list(arguments.files)
    for path in files:
        try:
            with Engine.from_file(path, plugins=arguments.plugins) as engine:
                count = len(engine.entities())
                engine.service(Adviser).warn_of_all_unknown_tags()
                for warning in _unsound(engine):
                    print(printable(f"{path}: warning: {warning}"), file=sys.stderr)
                for problem in _undone(engine, path):
                    print(printable(f"warning: {problem}"), file=sys.stderr)
                known = set(map(tidy, files))
                files += sorted(_levels(engine) - known)
            print(
                printable(f"{path}: ok, {count} {'entity' if count == 1 else 'entities'}"),
                file=arguments.output,
            )
        except ShardkitError as error:
            print(error, file=sys.stderr)
            status = BAD_INPUT
    return status


def _undone(engine: Engine, path: Path) -> Iterator[Problem]:
    core = core_of(engine)
    return undone_overrides(Document(path, core.catalog, Sources(), core.in_code.sections).sections)


def _levels(engine: Engine) -> set[Path]:
    """Those that its rules lead to, which are checked too."""
    rules = (rule for _, own in engine.query(Rules) for rule in own.items)
    return {tidy(engine.root / rule.level) for rule in rules if rule.level}


def _unsound(engine: Engine) -> Iterator[str]:
    for entity, own in engine.query(Destructible):
        if not own.stress:
            continue
        stress, name = engine.destruction.stress(entity), engine.path(entity)
        if stress is None:
            yield f"'{name}' has stress but only one chunk, so no load can break it"
        elif (worst := stress.strain.max()) > 1:
            x, y = stress.positions[stress.strain.argmax()]
            yield (
                f"'{name}' cannot carry itself: near ({x:.0f}, {y:.0f}) it is at {worst:.2f} times "
                "its elastic limit; thicken it, raise `strength`, or say what it `holds`"
            )
