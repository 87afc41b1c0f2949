"""Writing a snapshot to a file, and reading one back for the game as it is now."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.files import is_same_file, locate, tidy
from ...psr.source import show
from ..catalog import Catalog, Current
from ..scene import CodeDefinitions, SceneOrigin
from .archive import Archive, describe, reading_archive, write_archive
from .migration import migrate
from .restore import Restorer
from .root_search import directions_to, find_root
from .snapshot import Snapshot
from .upgrader import describe_types
from .validation import validate

KIND = "checkpoint"


@dataclass(frozen=True)
class CheckpointInfo:
    """What a save menu shows."""

    tick: int
    seconds: float
    """Of simulated time."""
    data: Plain
    """What the host gave to `save`."""
    thumbnail: NDArray[np.uint8] | None
    """For `pygame.surfarray.make_surface`."""


def as_path(path: object) -> Path:
    """Returns the file that a user's path means now, whenever it comes to be read or written."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise CheckpointError(f"expected a file's path, not {show(path)}")
    return locate(path)


def read_info(path: Path) -> CheckpointInfo:
    with reading_archive(path, KIND) as archive:
        tick, seconds = int(archive.header["tick"]), float(archive.header["seconds"])
        return CheckpointInfo(tick, seconds, archive.part("data"), archive.part("thumbnail"))


@dataclass(eq=False)
class Checkpoints:
    _catalog: Catalog
    _current: Current
    _in_code: CodeDefinitions
    _origin: SceneOrigin
    _restorer: Restorer

    def stored(self, snapshot: Snapshot, path: Path) -> Plain:
        """A snapshot with all that it takes to open it in another process."""
        root = directions_to(snapshot.root, path)
        return {"root": root, "types": describe_types(self._catalog), "world": snapshot.data}

    def opened(self, state: Plain, path: Path, root: Path | None, is_edited: bool) -> Snapshot:
        """The reverse of `stored`, through migrations and checks. Use it within `as_checkpoint_error`."""
        data = migrate(self._catalog, state["world"], state["types"])
        sections = {name: dict(own) for name, own in data["definitions"].items()}
        for name, own in self._in_code.sections.items():  # the game may have gained some since
            known = sections.setdefault(name, {})
            known.update({key: entry for key, entry in own.items() if key not in known})
        data = data | {"definitions": sections}
        validate(self._catalog, data, is_edited)
        scene = data["unhashed"].get("scene")
        files = {*data["files"], *(scene["files"] if scene else ())}
        present = self._current.definitions.root
        return Snapshot(data, root or find_root(state["root"], path, files, present))

    def write(self, snapshot: Snapshot, path: Path, data: Plain, thumbnail: Plain) -> None:
        """A file that this game could not load never takes the place of another."""

        def verify(archive: Archive) -> None:
            with as_checkpoint_error(f"{path}: it was not saved, because it would not load"):
                self._restorer.rehearse(
                    self.opened(archive.part("state"), path, snapshot.root, False)
                )

        self.refuse_own_file(path)
        with as_checkpoint_error(path):
            seconds = snapshot.tick / self._current.settings.tick_rate
        parts = {"data": data, "thumbnail": thumbnail, "state": self.stored(snapshot, path)}
        write_archive(path, KIND, {"tick": snapshot.tick, "seconds": seconds}, parts, verify)

    def refuse_own_file(self, path: Path) -> None:
        """Raises `CheckpointError` for the world's scene, or for any file that it reads."""
        if any(is_same_file(path, tidy(read)) for read in self._origin.files_read()):
            raise CheckpointError(f"{path}: the world was read from this file; choose another name")

    def read(self, path: Path, root: Path | None) -> tuple[Snapshot, Plain]:
        """The snapshot, and the host's data."""
        with reading_archive(path, KIND) as archive:
            state, data = archive.part("state"), archive.part("data")
            is_edited = archive.is_edited("state")
        with as_checkpoint_error(path):
            return self.opened(state, path, root, is_edited), data


@contextlib.contextmanager
def as_checkpoint_error(path: Path | str) -> Iterator[None]:
    try:
        yield
    except ShardkitError as error:
        raise CheckpointError(f"{path}: {error}") from error.__cause__
    except Exception as error:  # from whichever library was handed the data
        raise CheckpointError(f"{path}: it is damaged ({describe(error)})") from error
