"""`shardkit check`."""

import argparse
import sys
from collections.abc import Iterator

from ..engine import Engine
from ..psr import ShardkitError
from ..psr.errors import printable
from ..systems.destruction import Destructible
from .main import BAD_INPUT


def run(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            with Engine.from_file(path, plugins=arguments.plugins) as engine:
                count = len(engine.entities())
                for warning in _unsound(engine):
                    print(printable(f"{path}: warning: {warning}"), file=sys.stderr)
            print(
                printable(f"{path}: ok, {count} {'entity' if count == 1 else 'entities'}"),
                file=arguments.output,
            )
        except ShardkitError as error:
            print(error, file=sys.stderr)
            status = BAD_INPUT
    return status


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
