"""Finds the files that a scene is made of, and tells when one has been saved."""

import difflib
from collections.abc import Mapping
from pathlib import Path

from ...psr import SceneError
from ...psr.files import is_file, tidy
from ...psr.names import composed

Stamp = tuple[int, int, int] | None
"""A file's stamp differs after it has been saved, and is None while there is no such file."""


def stamp_of(path: Path) -> Stamp:
    """Returns a file's time of change, size and inode, or None if it cannot be examined."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def saved_since(stamps: Mapping[Path, Stamp]) -> list[Path]:
    """Returns the files that have changed since their stamps were taken."""
    return [path for path, stamp in stamps.items() if stamp_of(path) != stamp]


class Sources:
    """Keeps track of the files that one load has read or looked for."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        """Each was taken before its file was read, so a save during the load is not missed."""
        self._listings: dict[Path, dict[str, str] | None] = {}

    def note(self, path: Path) -> None:
        """Says that the scene depends on a file, so that saving that file reloads the scene."""
        path = tidy(path)
        if path not in self.stamps:
            self.stamps[path] = stamp_of(path)

    def find(self, folder: Path, written: str) -> Path:
        """Returns the file that a scene's path names from `folder`, and notes it.

        Raises `SceneError` if there is none. Letter case counts on every system, so that a scene
        which works on one works on all.
        """
        relative = Path(written.replace("\\", "/"))
        self.note(folder / relative)
        found = folder / relative.anchor
        names = relative.parts[1:] if relative.anchor else relative.parts
        for name in names:
            listing = None if name == ".." else self._listing(found)
            if listing is None:
                found /= name
            elif composed(name) in listing:
                found /= listing[composed(name)]
            else:
                hint = _suggest_file(name, list(listing.values())) or f" (looked in {found})"
                raise SceneError.at(written, f"there is no file '{written}'{hint}")
        if not is_file(found):
            raise SceneError.at(written, f"there is no file '{written}' (looked in {folder})")
        self.note(found)
        return found

    def _listing(self, folder: Path) -> dict[str, str] | None:
        """Returns a folder's names by their composed forms, or None if it cannot be listed."""
        if folder not in self._listings:
            try:
                names = [entry.name for entry in folder.iterdir()]
                self._listings[folder] = {composed(name): name for name in names}
            except (OSError, ValueError):
                self._listings[folder] = None
        return self._listings[folder]


def _suggest_file(missing: str, names: list[str]) -> str:
    """Returns the end of a message that names the likeliest file, or "" if none is near."""
    for name in names:
        if name.casefold() == missing.casefold():
            return f"; '{name}' differs only in letter case, which matters on Linux"
    close = difflib.get_close_matches(missing[:100], names[:2000], n=1, cutoff=0.8)
    return f"; did you mean '{close[0]}'?" if close else ""
