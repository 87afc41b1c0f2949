"""Keeps a command from writing over what it reads."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from ..psr import ShardkitError
from ..psr.files import is_same_file, locate


def refuse_overwriting(
    arguments: argparse.Namespace, options: Iterable[str], inputs: Iterable[Path]
) -> None:
    """Raises `ShardkitError` if an option names an input, a plugin, or another option's file."""
    plugins = [sys.modules[each.__module__].__file__ for each in getattr(arguments, "plugins", ())]
    taken = {locate(path): "this command reads" for path in filter(None, (*inputs, *plugins))}
    for option in options:
        if (path := getattr(arguments, option)) is not None:
            for other, user in taken.items():
                if is_same_file(locate(path), other):
                    raise ShardkitError(f"--{option} {path}: {user} that file; choose another name")
            taken[locate(path)] = f"--{option} writes"
