"""`shardkit demo`: plays the demo, or a scene with the sandbox's tools."""

import argparse
import functools
from pathlib import Path

from ..demo import play
from ..demo.session import Plugins


def _edit(plugins: Plugins, path: Path) -> None:
    from ..editor import edit  # It is imported only now, so that the demo starts sooner.

    edit(path, plugins)


def run(arguments: argparse.Namespace) -> int:
    """Runs the demo until its window is closed, and returns the exit status."""
    play(arguments.scene, arguments.plugins, functools.partial(_edit, arguments.plugins))
    return 0
