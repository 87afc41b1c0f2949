"""Writing a snapshot to a file, and reading one back for the game as it is now."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...psr import CheckpointError, Plain, ShardkitError
from ...psr.files import is_file, is_same_file, locate, relative_to, tidy
from ...psr.source import show
from ..catalog import Catalog, Current
from ..scene import CodeDefinitions, SceneOrigin
from .archive import Archive, describe_error, reading_archive, write_archive
from .migration import migrate
from .restore import Restorer
from .snapshot import Snapshot
from .upgrader import describe_types
from .validation import validate

_KIND = "checkpoint"
_MOST_FILES_SOUGHT = 200
"""So many of a world's files are enough to recognise its folder by."""


@dataclass(frozen=True)
class CheckpointInfo:
    """What a save menu shows about a checkpoint."""

    tick: int
    """The tick after which it was saved."""
    seconds: float
    """How much simulated time had passed."""
    data: Plain
    """The data that the host gave to `save`."""
    thumbnail: NDArray[np.uint8] | None
    """The picture that was saved with it, as `pygame.surfarray.make_surface` takes it."""


def as_path(path: object) -> Path:
    """Returns the file that a user's path means now, whenever it comes to be read or written."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not Path(path).name:
        raise CheckpointError(f"expected a file's path, not {show(path)}")
    return locate(path)


def read_info(path: Path) -> CheckpointInfo:
    """Reads a checkpoint's summary, without its world. Raises `CheckpointError`."""
    with reading_archive(path, _KIND) as archive:
        return CheckpointInfo(
            tick=int(archive.header["tick"]),
            seconds=float(archive.header["seconds"]),
            data=archive.part("data"),
            thumbnail=archive.part("thumbnail"),
        )


@dataclass(eq=False)
class Checkpoints:
    """Writes an app's snapshots to files, and reads them back."""

    _catalog: Catalog
    _current: Current
    _in_code: CodeDefinitions
    _origin: SceneOrigin
    _restorer: Restorer

    def encode(self, snapshot: Snapshot, path: Path) -> Plain:
        """Returns a snapshot with all that another process needs to open it from `path`."""
        root = directions_to(snapshot.root, path)
        return {"root": root, "types": describe_types(self._catalog), "world": snapshot.data}

    def decode(self, state: Plain, path: Path, root: Path | None, is_edited: bool) -> Snapshot:
        """Migrates and checks what `encode` gave. Call it within `as_checkpoint_error`."""
        data = migrate(self._catalog, state["world"], state["types"])
        data = data | {"definitions": self._with_new_definitions(data["definitions"])}
        validate(self._catalog, data, is_edited)
        files = set(data["files"])
        if scene := data["unhashed"].get("scene"):
            files.update(scene["files"])
        if root is None:
            root = find_root(state["root"], path, files, self._current.definitions.root)
        return Snapshot(data, root)

    def _with_new_definitions(self, saved: Plain) -> Plain:
        """Returns saved definitions, and those that the game's code has gained since the save."""
        sections = {section: dict(entries) for section, entries in saved.items()}
        for section, in_code in self._in_code.sections.items():
            entries = sections.setdefault(section, {})
            for name, entry in in_code.items():
                entries.setdefault(name, entry)
        return sections

    def write(self, snapshot: Snapshot, path: Path, data: Plain, thumbnail: Plain) -> None:
        """Writes a checkpoint. Raises `CheckpointError`, also if this game could not load it."""

        def verify(archive: Archive) -> None:
            with as_checkpoint_error(f"{path}: it was not saved, because it would not load"):
                written = self.decode(archive.part("state"), path, snapshot.root, is_edited=False)
                self._restorer.check_restorable(written)

        self.refuse_own_file(path)
        with as_checkpoint_error(path):
            seconds = snapshot.tick / self._current.settings.tick_rate
        parts = {"data": data, "thumbnail": thumbnail, "state": self.encode(snapshot, path)}
        write_archive(path, _KIND, {"tick": snapshot.tick, "seconds": seconds}, parts, verify)

    def refuse_own_file(self, path: Path) -> None:
        """Raises `CheckpointError` for the world's scene, or for any file that it reads."""
        if any(is_same_file(path, tidy(read)) for read in self._origin.files_read()):
            raise CheckpointError(f"{path}: the world was read from this file; choose another name")

    def read(self, path: Path, root: Path | None) -> tuple[Snapshot, Plain]:
        """Returns a checkpoint's snapshot, and the host's data. Raises `CheckpointError`."""
        with reading_archive(path, _KIND) as archive:
            state = archive.part("state")
            data = archive.part("data")
            is_edited = archive.is_edited("state")
        with as_checkpoint_error(path):
            return self.decode(state, path, root, is_edited), data


@contextlib.contextmanager
def as_checkpoint_error(path: Path | str) -> Iterator[None]:
    """Turns whatever the block raises into a `CheckpointError` that names the file."""
    try:
        yield
    except ShardkitError as error:
        raise CheckpointError(f"{path}: {error}") from error.__cause__
    except Exception as error:  # from whichever library was handed the data
        raise CheckpointError(f"{path}: it is damaged ({describe_error(error)})") from error


def directions_to(root: Path, save_path: Path) -> Plain:
    """Returns several paths to a world's folder, so that one holds after the game is moved."""
    landmarks = _landmarks(save_path)
    directions = {name: relative_to(folder, root) for name, folder in landmarks.items()}
    return directions | {"absolute": root.as_posix()}


def find_root(directions: Plain, save_path: Path, files: Iterable[str], present: Path) -> Path:
    """Returns the first folder that has the most of a world's files.

    It tries those that `directions` lead to, and then `present`.
    """
    starts = _landmarks(save_path) | {"absolute": Path()}
    folders = [tidy(starts[name] / way) for name, way in directions.items() if name in starts]
    sample = sorted(files)[:_MOST_FILES_SOUGHT]
    return max(
        dict.fromkeys([*folders, present]),
        key=lambda folder: sum(is_file(folder / name) for name in sample),
    )


def _landmarks(save_path: Path) -> dict[str, Path]:
    """Returns the folders that a game's files are likely to be moved along with."""
    program = getattr(sys.modules.get("__main__"), "__file__", None) or sys.executable or "."
    return {
        "save": tidy(save_path).parent,
        "program": tidy(Path(program)).parent,
        "working_folder": Path.cwd(),
        "shardkit": Path(__file__).parents[2],
    }
