"""Finds a saved world's files again, after the game or the save has been moved."""

import sys
from collections.abc import Iterable
from pathlib import Path

from ...psr import Plain
from ...psr.files import is_file, relative_to, tidy


def _landmarks(saved: Path) -> dict[str, Path]:
    program = getattr(sys.modules.get("__main__"), "__file__", None) or sys.executable or "."
    return {
        "save": tidy(saved).parent,
        "program": tidy(Path(program)).parent,
        "working_folder": Path.cwd(),
        "shardkit": Path(__file__).parents[2],
    }


def directions_to(root: Path, saved: Path) -> Plain:
    ways = {name: relative_to(folder, root) for name, folder in _landmarks(saved).items()}
    return ways | {"absolute": root.as_posix()}


def find_root(directions: Plain, saved: Path, files: Iterable[str], present: Path) -> Path:
    """Of the places that it may be now, the first that has the most of the files."""
    starts = _landmarks(saved) | {"absolute": Path()}
    places = [tidy(starts[name] / way) for name, way in directions.items() if name in starts]
    sample = sorted(files)[:200]
    return max(
        dict.fromkeys([*places, present]),
        key=lambda folder: sum(is_file(folder / name) for name in sample),
    )
