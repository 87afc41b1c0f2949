"""`shardkit schema`: prints the JSON Schema of scene files."""

import argparse
import json

from ..engine import Engine


def run(arguments: argparse.Namespace) -> int:
    """Prints the schema, including the plugins' types, and returns the exit status."""
    with Engine(plugins=arguments.plugins) as engine:
        print(json.dumps(engine.scene_schema(), indent=1), file=arguments.output)
    return 0
