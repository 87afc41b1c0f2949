"""Resolves paths, and writes a file so that a crash leaves either the old one or the new one."""

import contextlib
import errno
import glob
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_TEMPORARY = ".shardkit-{}.tmp"


def expand_home(path: str | os.PathLike[str]) -> Path:
    """Replaces a leading `~` with the home folder. A name such as `~draft` stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (pathlib's raises for such a name)


def locate(path: str | os.PathLike[str]) -> Path:
    """Returns the absolute path, without `..`, of the file that a user's path means right now.

    A link is kept, since it may move with the game, unless `..` leads out of its target.
    """
    located = Path()
    for part in expand_home(path).absolute().parts:
        if part != "..":
            located /= part
        elif os.path.islink(located):  # noqa: PTH114  (pathlib's raises for an unreadable folder)
            located = follow_links(located).parent
        else:
            located = located.parent
    return located


def follow_links(path: Path) -> Path:
    """Returns the path with every link replaced by its target, which need not exist."""
    return Path(os.path.realpath(path))


def tidy(path: Path) -> Path:
    """Undoes `relative_to`: each `..` drops the name before it, even if that is a link.

    For a path that a user wrote, call `locate`.
    """
    return Path(os.path.normpath(path.absolute()))


def relative_to(root: Path, path: Path) -> str:
    """Returns the path from `root` with forward slashes, or all of it if on another drive."""
    return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()


def is_file(path: Path) -> bool:
    """Returns whether the path names a file, and False for one that cannot be examined."""
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def writable_target(path: Path) -> Path:
    """Returns the file that writing to a path would change. Raises `OSError` if none may be."""
    target = follow_links(locate(path))
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        target.parent.stat()  # which raises if the folder is missing too
    else:
        # Renaming would replace a device or a read-only file without complaint.
        if not stat.S_ISREG(mode):
            raise OSError(errno.EPERM, "it is a folder or a device")
        if not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
    if not os.access(target.parent, os.W_OK):
        raise OSError(errno.EACCES, "its folder is read-only")
    return target


def copy_permissions(source: Path, target: Path) -> None:
    """Gives a new file the permissions of the one that it replaces, if there is one."""
    with contextlib.suppress(OSError):  # some file systems have no permissions
        shutil.copymode(source, target)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a temporary file, which takes the place of `path` if the block ends well.

    The file can be read too. If `path` is a link, its target is replaced and the link stays.
    """
    path = writable_target(path)
    temporary = path.with_name(_TEMPORARY.format(secrets.token_hex(4)))
    with _writing_beside(path):
        try:
            with temporary.open("x+b") as file:
                copy_permissions(path, temporary)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()


def _remove_leftovers(path: Path) -> None:
    """Removes the temporary files that killed writers left beside `path`."""
    token = "[0-9a-f]" * 8
    first_release_pattern = f".{glob.escape(path.name)}.{token}.tmp"
    for pattern in (_TEMPORARY.format(token), first_release_pattern):
        for leftover in path.parent.glob(pattern):
            with contextlib.suppress(OSError):
                leftover.unlink()


if sys.platform == "win32":

    @contextlib.contextmanager
    def _writing_beside(path: Path) -> Iterator[None]:
        """Removes leftovers first. Windows itself spares a file that a living writer has open."""
        _remove_leftovers(path)
        yield

else:
    import fcntl

    @contextlib.contextmanager
    def _writing_beside(path: Path) -> Iterator[None]:
        """Holds a shared lock on the file's folder, and flushes the folder afterwards.

        A writer that can get the lock alone knows that there is no other, and removes leftovers.
        """
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # not every folder can be opened or locked
                folder = os.open(path.parent, os.O_RDONLY)
                stack.callback(os.close, folder)
                stack.callback(_flush, folder)
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove_leftovers(path)
                fcntl.flock(folder, fcntl.LOCK_SH)
            yield

    def _flush(folder: int) -> None:
        """Writes the folder to disk, so that the new name outlasts a power cut."""
        with contextlib.suppress(OSError):
            os.fsync(folder)


def is_same_file(a: Path, b: Path) -> bool:
    """Returns whether two paths lead to one file, even through links or if it is missing."""
    try:
        return a.samefile(b)
    except OSError:
        return follow_links(a) == follow_links(b)
    except ValueError:  # no file can have such a name
        return False
