"""The files that a scene is made of: finding them, and knowing when one has been saved."""

import difflib
from collections.abc import Mapping
from pathlib import Path

from ...psr import SceneError
from ...psr.files import is_file, tidy
from ...psr.names import composed

Stamp = tuple[int, int, int] | None
"""Differs after a file has been saved. None while there is no such file."""


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def saved_since(stamps: Mapping[Path, Stamp]) -> list[Path]:
    return [path for path, stamp in stamps.items() if stamp_of(path) != stamp]


class Sources:
    """What one load has read or looked for."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        """Taken before each was read, so that a save during the load is not missed."""
        self._listings: dict[Path, dict[str, str] | None] = {}

    def note(self, path: Path) -> None:
        """Says that the scene depends on a file, so that saving that file reloads the scene."""
        if (path := tidy(path)) not in self.stamps:
            self.stamps[path] = stamp_of(path)

    def find(self, folder: Path, written: str) -> Path:
        """Raises `SceneError`. Letter case counts on every system, so a scene works on all."""
        relative = Path(written.replace("\\", "/"))
        self.note(folder / relative)
        found = folder / relative.anchor
        for name in relative.parts[bool(relative.anchor) :]:
            listing = None if name == ".." else self._listing(found)
            if listing is not None and composed(name) not in listing:
                hint = _near(name, list(listing.values())) or f" (looked in {found})"
                raise SceneError.at(written, f"there is no file '{written}'{hint}")
            found /= name if listing is None else listing[composed(name)]
        if not is_file(found):
            raise SceneError.at(written, f"there is no file '{written}' (looked in {folder})")
        self.note(found)
        return found

    def _listing(self, folder: Path) -> dict[str, str] | None:
        if folder not in self._listings:
            try:
                self._listings[folder] = {composed(e.name): e.name for e in folder.iterdir()}
            except (OSError, ValueError):
                self._listings[folder] = None
        return self._listings[folder]


def _near(missing: str, names: list[str]) -> str:
    for name in names:
        if name.casefold() == missing.casefold():
            return f"; '{name}' differs only in letter case, which matters on Linux"
    close = difflib.get_close_matches(missing[:100], names[:2000], n=1, cutoff=0.8)
    return f"; did you mean '{close[0]}'?" if close else ""
