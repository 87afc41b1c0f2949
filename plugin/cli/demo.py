"""`shardkit demo`: plays the demo, or a scene with the sandbox's tools."""

import argparse

from ..demo import play


def run(arguments: argparse.Namespace) -> int:
    """Runs the demo until its window is closed, and returns the exit status."""
    play(arguments.scene, arguments.plugins)
    return 0
