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

    fracture = commands.add_parser("fracture", help="break an image into chunks, and show them")
    fracture.add_argument("image", type=Path, metavar="IMAGE")
    patterns = "voronoi (the default), radial, bricks, grid, slices, splinters or cutout"
    fracture.add_argument("--pattern", metavar="P", help=patterns)
    fracture.add_argument("--chunks", metavar="N", help="about how many (default: 12)")
    fracture.add_argument("--seed", metavar="N")
    fracture.add_argument("--anchor", action="append", metavar="SIDE", help="may be repeated")
    fracture.add_argument(
        "--levels", nargs="+", metavar="N", help="pieces that a chunk crumbles into"
    )
    fracture.add_argument("--clusters", metavar="N", help="voronoi: centres of small cells")
    fracture.add_argument("--angle", metavar="DEGREES", help="turns rows, slices or the grain")
    fracture.add_argument("--labels", type=Path, metavar="IMAGE", help="cutout: a colour a chunk")
    fracture.add_argument("--color-key", metavar="COLOR", help="the colour that is transparent")
    fracture.add_argument("--tolerance", default="1", metavar="PX", help="of the outline")
    fracture.add_argument("--preview", type=Path, metavar="PNG", help="chunks, bonds and anchors")
    fracture.add_argument("--save", type=Path, metavar="NPZ", help="for `destructible.asset`")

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
