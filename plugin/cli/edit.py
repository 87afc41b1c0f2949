"""`shardkit edit`: builds and tunes a level by hand."""

import argparse

from ..demo.window import window
from ..editor import edit


def run(arguments: argparse.Namespace) -> int:
    """Edits the scene until its window is closed, and returns the exit status."""
    with window("shardkit edit"):
        edit(arguments.scene, arguments.plugins)
    return 0
