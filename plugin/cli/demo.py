"""`shardkit demo`."""

import argparse

from ..demo import play


def run(arguments: argparse.Namespace) -> int:
    play(arguments.scene, arguments.plugins)
    return 0
