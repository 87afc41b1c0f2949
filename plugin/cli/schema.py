"""`shardkit schema`."""

import argparse
import json

from ..engine import Engine


def run(arguments: argparse.Namespace) -> int:
    with Engine(plugins=arguments.plugins) as engine:
        print(json.dumps(engine.scene_schema(), indent=1), file=arguments.output)
    return 0
