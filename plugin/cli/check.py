"""`shardkit check`."""

import argparse
import sys

from ..engine import Engine
from ..psr import ShardkitError
from .main import BAD_INPUT


def run(arguments: argparse.Namespace) -> int:
    status = 0
    for path in arguments.files:
        try:
            with Engine.from_file(path) as engine:
                count = len(engine.entities())
            print(f"{path}: ok, {count} {'entity' if count == 1 else 'entities'}")
        except ShardkitError as error:
            print(error, file=sys.stderr)
            status = BAD_INPUT
    return status
