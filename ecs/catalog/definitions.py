"""The named things that entities are made from: prefabs, subsystems, materials."""

from pathlib import Path
from typing import Any

from ...psr import Plain, Record
from ...psr.errors import unknown
from ...psr.names import spelled


class Definitions:
    """Holds a scene's named entries, by section.

    An entry is checked plain data, and is never changed in place.
    """

    def __init__(
        self, sections: dict[str, dict[str, Plain]], root: Path, files: set[str] | None = None
    ) -> None:
        self.sections = {name: dict(entries) for name, entries in sections.items()}
        self.root = root
        """Stored file paths are relative to this folder. It is not saved: a game may move."""
        self.files = files or set()
        """These stored paths have been read, and serve to recognize that folder again."""
        self._decoded: dict[tuple[str, str], tuple[Plain, Any]] = {}
        """This caches each decoded entry, beside the data that it was decoded from."""

    def copy(self) -> "Definitions":
        """Returns a copy whose sections can be changed without touching these."""
        return Definitions(self.sections, self.root, set(self.files))

    def entry(self, section: str, name: str) -> Plain:
        """Returns an entry's plain data. Raises `SceneError` if there is no such entry."""
        entries = self.sections.get(section, {})
        if name not in entries:
            name = spelled(name, entries)
            if name not in entries:
                raise unknown(section.removesuffix("s"), name, entries).dangling()
        return entries[name]

    def decoded(self, section: str, name: str, record: Record) -> Any:
        """Returns an entry as an object, which is the same one until the entry is replaced.

        Raises `SceneError` if there is no such entry.
        """
        data = self.entry(section, name)
        known = self._decoded.get((section, name))
        if known is None or known[0] is not data or type(known[1]) is not record.cls:
            known = self._decoded[section, name] = (data, record.decode(data))
        return known[1]
