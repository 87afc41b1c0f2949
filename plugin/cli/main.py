"""Parses the command line. Each command imports what it needs, so that `--help` is instant."""

import argparse
import contextlib
import errno
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..psr import ShardkitError
from ..psr.errors import printable
from .plugins import load_plugin

BAD_INPUT = 2
"""The exit status when a file or an option is refused."""
# These two are the statuses by which a shell reports SIGINT and SIGPIPE.
_INTERRUPTED = 130
_CLOSED_PIPE = 141


def _count(text: str) -> int:
    """Returns an option's text as a whole number, for argparse."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, got '{text}'")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="shardkit", description="2D destruction for pygame.")
    parser.add_argument("--version", action="version", version=f"shardkit {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        """Adds a command that takes `--plugin`, and returns its parser."""
        subparser = commands.add_parser(name, help=summary, description=summary)
        about = "a module or .py file whose `plugin(app)` adds your types; or MODULE:FUNCTION"
        subparser.add_argument("--plugin", action="append", metavar="MODULE", help=about)
        return subparser

    demo = command(
        "demo", "play the game; or your scene with the sandbox tools, reloaded when it is saved"
    )
    demo.add_argument("scene", nargs="?", type=Path, metavar="SCENE")

    play = command("play", "play a scene as a finished game, with pause and restart")
    play.add_argument("scene", type=Path, metavar="SCENE")

    edit = command("edit", "build and tune a level with the mouse; a new file starts a new one")
    edit.add_argument("scene", type=Path, metavar="SCENE")

    run = command("run", "simulate a scene or a checkpoint with no window")
    run.add_argument("file", type=Path, metavar="FILE")
    run.add_argument("--ticks", type=_count, default=600, metavar="N", help="default: 600")
    run.add_argument("--json", action="store_true", help="print the report as one JSON object")
    run.add_argument("--screenshot", type=Path, metavar="PNG", help="draw the last tick")
    run.add_argument("--save", type=Path, metavar="FILE", help="write a checkpoint at the end")

    replay = command("replay", "play a recording, with pause and seek")
    replay.add_argument("file", type=Path, metavar="FILE")
    about = "simulate it with no window; name the first tick and field that differ, and exit 1"
    replay.add_argument("--verify", action="store_true", help=about)
    for subparser in (run, replay):
        subparser.add_argument("--gif", type=Path, metavar="FILE", help="export it as an animation")
        subparser.add_argument(
            "--npz", type=Path, metavar="FILE", help="export poses and particles"
        )

    check = command("check", "validate scenes")
    check.add_argument("files", nargs="+", type=Path, metavar="FILE")

    fracture = commands.add_parser("fracture", help="break an image into chunks, and show them")
    _add_fracture_options(fracture)

    command("schema", "print the JSON Schema of scene files, for an editor")
    command("reference", "print every type and field, as Markdown")
    return parser


def _add_fracture_options(fracture: argparse.ArgumentParser) -> None:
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


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command that the arguments name, and returns its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # its encoding may lack a character
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(_parser().parse_args(argv))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL, errno.ENOSPC) or error.filename:
            raise
        # Python flushes stdout again as it exits, which would fail in the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno != errno.ENOSPC:  # the pipe was closed, for which Windows says EINVAL
            return _CLOSED_PIPE
        print(f"cannot write the output: {error.strerror}", file=sys.stderr)
        return BAD_INPUT


def _run(arguments: argparse.Namespace) -> int:
    """Loads the plugins, and calls `run` in the module that has the command's name."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout is for the report alone
    arguments.output = sys.stdout
    try:
        # What a plugin prints goes to stderr. A command writes its report to `arguments.output`.
        with contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            specs = getattr(arguments, "plugin", None) or ()
            arguments.plugins = [load_plugin(spec) for spec in specs]
            command = importlib.import_module(f".{arguments.command}", __package__)
            status: int = command.run(arguments)
    except ShardkitError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    return status


def _show_warning(message: object, *_: object, **__: object) -> None:
    print(printable(f"warning: {message}"), file=sys.stderr)
