"""Parses the command line. Each command imports what it needs, so that `--help` is instant."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..psr import ShardkitError

BAD_INPUT = 2


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, got '{text}'")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="shardkit", description="2D destruction for pygame.")
    commands = parser.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="play the bundled scene, or yours")
    demo.add_argument("scene", nargs="?", type=Path, metavar="SCENE")

    run = commands.add_parser("run", help="simulate a scene with no window")
    run.add_argument("file", type=Path, metavar="FILE")
    run.add_argument("--ticks", type=_count, default=600, metavar="N", help="default: 600")
    run.add_argument("--json", action="store_true", help="print the report as one JSON object")
    run.add_argument("--screenshot", type=Path, metavar="PNG", help="draw the last tick")

    check = commands.add_parser("check", help="validate scenes")
    check.add_argument("files", nargs="+", type=Path, metavar="FILE")

    commands.add_parser("reference", help="print every type and field, as Markdown")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout is for the report alone
    try:
        status: int = importlib.import_module(f".{arguments.command}", __package__).run(arguments)
    except ShardkitError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    return status
