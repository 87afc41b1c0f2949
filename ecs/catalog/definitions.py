"""The named things that entities are made from: prefabs, subsystems, materials."""

from pathlib import Path
from typing import Any

from ...psr import Plain, Record
from ...psr.errors import unknown
from ...psr.names import spelled


class Definitions:
    """Entries are checked plain data, and are never changed in place."""

    def __init__(
        self, sections: dict[str, dict[str, Plain]], root: Path, files: set[str] | None = None
    ) -> None:
        self.sections = {name: dict(entries) for name, entries in sections.items()}
        self.root = root
        """The folder that stored file paths are relative to. Not state: a game may move."""
        self.files = files or set()
        """Every such path that has been read, by which to know the folder again."""
        self._decoded: dict[tuple[str, str], tuple[Plain, Any]] = {}

    def copy(self) -> "Definitions":
        return Definitions(self.sections, self.root, set(self.files))

    def entry(self, section: str, name: str) -> Plain:
        entries = self.sections.get(section, {})
        if name not in entries and (name := spelled(name, entries)) not in entries:
            raise unknown(section.removesuffix("s"), name, entries).dangling()
        return entries[name]

    def decoded(self, section: str, name: str, record: Record) -> Any:
        data = self.entry(section, name)
        known = self._decoded.get((section, name))
        if known is None or known[0] is not data:
            known = self._decoded[section, name] = (data, record.decode(data))
        return known[1]
