"""Paths, and writing a file so that a crash leaves either the old one or the new one."""

import contextlib
import glob
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_TEMPORARY = ".shardkit-{}.tmp"


def tidy(path: Path) -> Path:
    """Absolute and without `..`, but with its links kept: they may move with the game."""
    return Path(os.path.normpath(path.absolute()))


def relative_to(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A temporary file that takes the place of `path` if the block ends well. It can be read."""
    temporary = path.with_name(_TEMPORARY.format(secrets.token_hex(4)))
    with _writing_in(path):
        try:
            with temporary.open("x+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()


def _sweep(path: Path) -> None:
    """Removes what killed writers left beside it. The first release named those after the file."""
    anything = "[0-9a-f]" * 8
    for pattern in (_TEMPORARY.format(anything), f".{glob.escape(path.name)}.{anything}.tmp"):
        for left in path.parent.glob(pattern):
            with contextlib.suppress(OSError):
                left.unlink()


if sys.platform == "win32":

    @contextlib.contextmanager
    def _writing_in(path: Path) -> Iterator[None]:
        _sweep(path)  # Windows spares a file that a living writer has open
        yield

else:
    import fcntl

    @contextlib.contextmanager
    def _writing_in(path: Path) -> Iterator[None]:
        """Writers share a lock on the folder, so one that gets it alone knows of no other."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # not every folder can be opened or locked
                folder = os.open(path.parent, os.O_RDONLY)
                stack.callback(os.close, folder)
                stack.callback(_flush, folder)
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _sweep(path)
                fcntl.flock(folder, fcntl.LOCK_SH)
            yield

    def _flush(folder: int) -> None:
        """So that the new name outlasts a power cut."""
        with contextlib.suppress(OSError):
            os.fsync(folder)


def is_same_file(a: Path, b: Path) -> bool:
    """By any spelling or link, and whether or not it is there yet."""
    try:
        return a.samefile(b)
    except (OSError, ValueError):
        return tidy(a) == tidy(b)
