"""Reads a scene file and the files that it includes into one mapping of sections."""

from collections.abc import Callable, Container, Mapping
from pathlib import Path
from typing import Any

from ...psr import Problem, SceneError
from ...psr.errors import LimitError, suggest, unknown, within
from ...psr.files import is_file, tidy
from ...psr.names import spelled
from ...psr.registry import TypeRegistry
from ...psr.source import Place, Table, is_null, marked_like
from ..catalog import CORE_SECTIONS, Catalog, Sources
from ..world import Settings
from .inheritance import Expander, as_mapping, as_names, merge
from .text_files import read_text
from .yaml_reader import parse_yaml

FORMAT = 1
"""The version of the scene format that this release reads."""
MAX_INCLUDE_DEPTH = 32
MAX_FILES = 1000

Placer = Callable[[Expander, Settings, list[Problem]], Mapping[str, Any]]
"""What another format, such as a Tiled map, gives as its `entities`.

It is a function that returns them, since they depend on the prefabs and settings of all the files.
"""


class Document:
    """What a scene's files say, as it was written: nothing is expanded or checked yet."""

    def __init__(
        self, path: Path, catalog: Catalog, sources: Sources, known: Mapping[str, Container[str]]
    ) -> None:
        """Reads the files, and gathers their mistakes in `problems`.

        `known` has the names, by section, that the game has defined in code. Raises `SceneError` if
        the file at `path` is itself unreadable, or a limit is passed.
        """
        self.sections: dict[str, dict[str, Any]] = {}
        """The written entries, by section and then by name."""
        self.settings: Any = {}
        self.placers: list[Placer] = []
        self.yaml_files: list[Path] = []
        """These are the YAML files that were read. A later one's entries replace earlier ones."""
        self.problems: list[Problem] = []
        self.is_whole = True
        """False if a file or a section could not be read, so that some names may be missing."""
        self._known = known
        self._catalog = catalog
        self._sources = sources
        self._section_names = (*CORE_SECTIONS, *catalog.sections, "entities")
        self._included: set[Path] = set()
        sources.note(path)
        try:
            self._add_file(path, ())
        except SceneError as error:
            raise SceneError(*self.problems, *error.problems) from None

    def _add_file(self, path: Path, including: tuple[Path, ...]) -> None:
        """Adds a file's sections. `including` is the chain of files that led to it."""
        read_format = self._catalog.formats.get(path.suffix.lower())
        written = read_format(path, self._sources) if read_format else self._read_yaml(path)
        if is_null(written) and not including:
            message = "the file is empty; a scene is a mapping with `entities`"
            raise SceneError(Problem(message, Place(str(path))))
        top = as_mapping(written, "a scene: a mapping with `entities`")
        self._included.add(path.resolve())
        if path.absolute() in self._catalog.stock_libraries:
            top = with_stock_type_names(self._catalog, top)
            top = without_taken_entries(top, self._is_taken)
        if "format" in top and top["format"] not in (str(FORMAT), f"{FORMAT}.0"):
            message = f"this version of shardkit reads scenes of format {FORMAT}"
            raise SceneError.at(top["format"], message, "format")
        # Included files come first, so that this file's entries replace theirs.
        for key, value in sorted(top.items(), key=lambda item: item[0] != "include"):
            try:
                self._add_section(key, value, (*including, path))
            except LimitError:
                raise
            except SceneError as error:
                self.problems += error.within(key)
                self.is_whole = False
        if not read_format:
            self.yaml_files.append(tidy(path))

    def _read_yaml(self, path: Path) -> Any:
        text = self._catalog.unsaved_texts.get(tidy(path))
        return parse_yaml(read_text(path) if text is None else text, str(path), self.problems)

    def _is_taken(self, section: str, name: str) -> bool:
        """Returns whether the game's entry of a name takes the place of a stock library's."""
        if name in self._known.get(section, ()):
            return True
        # A stored scene may count on the first release's entries replacing an earlier include's.
        if (section, name) in self._catalog.first_entries:
            return False
        return name in self.sections.get(section, ())

    def _add_section(self, key: str, value: Any, including: tuple[Path, ...]) -> None:
        if key == "include":
            for name in as_names(value):
                self._include(name, including)
        elif key == "settings":
            self.settings = merge(self.settings, value)
        elif key not in self._section_names:
            self.problems += unknown("section", key, self._section_names).problems
            self.is_whole = False
        elif callable(value):
            self.placers.append(value)
        elif key != "format":
            section = self.sections.setdefault(str(key), {})
            for name, entry in as_mapping(value, "a mapping of names to entries").items():
                # The old key is removed too, since a key knows the place where it was written.
                section.pop(spelled(name, section), None)
                section[name] = entry

    def _include(self, name: str, including: tuple[Path, ...]) -> None:
        if len(including) > MAX_INCLUDE_DEPTH:
            raise LimitError.at(name, f"includes nest past the limit of {MAX_INCLUDE_DEPTH}")
        if len(self._included) > MAX_FILES:
            raise LimitError.at(name, f"there are more files than the limit of {MAX_FILES:,}")
        try:
            path = self._find(name, including[-1].parent)
            if path.resolve() in [other.resolve() for other in including]:
                cycle = " -> ".join(other.name for other in (*including, path))
                error = SceneError.at(name, f"files include each other: {cycle}", "include")
                self.problems += error.problems
            elif path.resolve() not in self._included:
                self._add_file(path, including)
        except LimitError:
            raise
        except SceneError as error:
            self.problems += error.problems
            self.is_whole = False

    def _find(self, name: str, folder: Path) -> Path:
        """Returns the path of an included file, or of the library of that name."""
        libraries = self._catalog.libraries
        if name.isidentifier() and not is_file(folder / name):
            if name.lower() in libraries:
                return libraries[name.lower()]
            similar = [other.name for other in folder.glob(f"{name}.*")]
            message = f"there is no file or stock library '{name}'"
            raise SceneError.at(name, message + suggest(name, similar or libraries), "include")
        with within("include"):
            return self._sources.find(folder, name)


def with_stock_type_names(catalog: Catalog, library: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the library with each type under the name that its stock class now has.

    A later release may add a type whose name a game already uses. The game keeps the name.
    """
    renamed = dict(library)
    if "prefabs" in library:
        renamed["prefabs"] = _rename_each(catalog, library["prefabs"], _rename_entity)
    if "subsystems" in library:
        renamed["subsystems"] = _rename_each(catalog, library["subsystems"], _rename_subsystem)
    return renamed


def without_taken_entries(
    library: Mapping[str, Any], is_taken: Callable[[str, str], bool]
) -> dict[str, Any]:
    """Returns the library without the entries for which `is_taken(section, name)` is true."""
    kept = dict(library)
    for section, entries in library.items():
        if isinstance(entries, Mapping):
            kept[section] = {
                name: entry for name, entry in entries.items() if not is_taken(section, name)
            }
    return kept


def _rename_each(catalog: Catalog, entries: Any, rename: Callable[[Catalog, Any], Any]) -> Table:
    return marked_like({name: rename(catalog, entry) for name, entry in entries.items()}, entries)


def _rename_entity(catalog: Catalog, entity: Any) -> Table:
    renamed = {}
    for key, value in entity.items():
        if key == "children":
            value = _rename_each(catalog, value, _rename_entity)
        elif key == "subsystems":
            value = _rename_each(catalog, value, _rename_subsystem)
        elif key == "repositories":
            value = _rename_types(catalog.repositories, value)
        renamed[catalog.components.stock_name(key)] = value
    return marked_like(renamed, entity)


def _rename_subsystem(catalog: Catalog, parts: Any) -> Table:
    return _rename_types(catalog.parts, parts)


def _rename_types(registry: TypeRegistry, entries: Any) -> Table:
    """Renames the `type` of each part or repository in a mapping."""
    renamed = marked_like(entries)
    for name, entry in entries.items():
        if isinstance(entry, Mapping) and "type" in entry:
            stock_type = registry.stock_name(entry["type"])
            renamed[name] = marked_like({**entry, "type": stock_type}, entry)
    return renamed
