"""A file that is written as the game runs, so that a killed process leaves what it has so far."""

import contextlib
import io
import os
import shutil
import weakref
from collections.abc import Callable
from pathlib import Path

from ...psr.files import copy_permissions, is_same_file, replacing, writable_target

_SET_ASIDE = "{}.earlier"
"""The name under which a file waits while a new one grows in its place."""


class GrowingFile:
    """Appends to a new file. A file that had its name is kept beside it until it is finished.

    Its methods raise `OSError`. What could not be written is kept, and the next call tries again.
    """

    def __init__(self, path: Path, start: bytes, check_path: Callable[[Path], None]) -> None:
        """`check_path` raises for a file that must not be replaced. Nothing is written yet."""
        self._path = path
        self._check_path = check_path
        self._unwritten = bytearray(start)
        self._file: io.FileIO | None = None
        self._earlier: Path | None = None
        """Where the file that had this name has been set aside."""
        self._is_finished = False

    def append(self, content: bytes) -> None:
        """Adds bytes, which the next `flush` writes."""
        self._unwritten += content

    def flush(self) -> io.FileIO:
        """Hands all the bytes to the system, without waiting for the disk, and returns the file."""
        if self._file is None:
            self._file = self._create()
        while self._unwritten:
            written = self._file.write(self._unwritten)
            del self._unwritten[:written]
        return self._file

    def _create(self) -> io.FileIO:
        self._check_path(self._path)
        path = self._path = writable_target(self._path)
        if path.exists():
            self._earlier = path.replace(path.with_name(_SET_ASIDE.format(path.name)))
        try:
            file = io.FileIO(path, "x+")
        except OSError:
            self._put_earlier_back()
            raise
        weakref.finalize(self, file.close).atexit = False  # the recorder finishes it at exit
        if self._earlier is not None:
            copy_permissions(self._earlier, path)
        return file

    def finish(self) -> None:
        """Completes the file under its own name, unless it is finished already."""
        if self._is_finished:
            return
        file = self.flush()
        if self._still_has_its_name():
            os.fsync(file.fileno())
        else:
            self._copy_to(self._path)
        file.close()
        self._is_finished = True
        if self._earlier is not None:
            self._earlier.unlink(missing_ok=True)

    def finish_as(self, path: Path) -> None:
        """Completes it under another name, and leaves its own as it was before it was begun.

        If it is finished already, this makes a copy.
        """
        if not self._is_finished and is_same_file(path, self._path):
            self.finish()
            return
        self._copy_to(path)
        if self._file is not None and not self._is_finished:
            has_its_name = self._still_has_its_name()
            self._file.close()
            if has_its_name:
                with contextlib.suppress(OSError):  # the recording itself is safe by now
                    self._path.unlink()
                    self._put_earlier_back()
        self._path = path
        self._is_finished = True
        self._unwritten.clear()

    def _put_earlier_back(self) -> None:
        if self._earlier is not None:
            self._earlier.replace(self._path)
            self._earlier = None

    def _still_has_its_name(self) -> bool:
        """Returns whether nobody has moved, deleted or replaced the open file."""
        assert self._file is not None
        try:
            return os.path.samestat(os.fstat(self._file.fileno()), self._path.stat())
        except OSError:
            return False

    def _copy_to(self, path: Path) -> None:
        self._check_path(path)
        with replacing(path) as copy:
            if self._is_finished:
                with self._path.open("rb") as finished:
                    shutil.copyfileobj(finished, copy)
            elif self._file is not None:
                self._file.seek(0)
                try:
                    shutil.copyfileobj(self._file, copy)
                finally:
                    self._file.seek(0, os.SEEK_END)
            copy.write(self._unwritten)
