"""A scene file and the files that it includes, gathered into one mapping of sections."""

from collections.abc import Callable, Container, Mapping
from pathlib import Path
from typing import Any

from ...psr import Problem, SceneError
from ...psr.errors import LimitError, suggest, unknown, within
from ...psr.files import is_file
from ...psr.names import spelled
from ...psr.source import Place, is_null
from ..catalog import CORE_SECTIONS, Catalog, Sources
from ..world import Settings
from .inheritance import Expander, as_mapping, as_names, merge
from .stock_names import in_stock_terms
from .yaml_reader import read_yaml

FORMAT = 1
MAX_INCLUDE_DEPTH = 32
MAX_FILES = 1000

Placer = Callable[[Expander, Settings, list[Problem]], Mapping[str, Any]]
"""What a foreign format gives as `entities`: a function, since they depend on the prefabs."""


class Document:
    def __init__(
        self, path: Path, catalog: Catalog, sources: Sources, known: Mapping[str, Container[str]]
    ) -> None:
        """Raises `SceneError` if the file itself is unreadable; the rest are `problems`.

        `known` has the names, by section, that the game has defined in code.
        """
        self._known = known
        self.sections: dict[str, dict[str, Any]] = {}
        self.settings: Any = {}
        self.placers: list[Placer] = []
        self.problems: list[Problem] = []
        self.is_whole = True
        """False if an included file could not be read."""
        self._catalog = catalog
        self._sources = sources
        self._keys = (*CORE_SECTIONS, *catalog.sections, "entities")
        self._included: set[Path] = set()
        sources.note(path)
        try:
            self._add(path, ())
        except SceneError as error:
            raise SceneError(*self.problems, *error.problems) from None

    def _add(self, path: Path, including: tuple[Path, ...]) -> None:
        foreign = self._catalog.formats.get(path.suffix.lower())
        read = foreign(path, self._sources) if foreign else read_yaml(path, self.problems)
        if is_null(read) and not including:
            message = "the file is empty; a scene is a mapping with `entities`"
            raise SceneError(Problem(message, Place(str(path))))
        top = as_mapping(read, "a scene: a mapping with `entities`")
        self._included.add(path.resolve())
        if path.absolute() in self._catalog.stock_libraries:
            top = self._less_the_games_names(in_stock_terms(self._catalog, top))
        if "format" in top and top["format"] not in (str(FORMAT), f"{FORMAT}.0"):
            message = f"this version of shardkit reads scenes of format {FORMAT}"
            raise SceneError.at(top["format"], message, "format")
        for key, value in sorted(top.items(), key=lambda item: item[0] != "include"):
            try:
                self._add_section(key, value, (*including, path))
            except LimitError:
                raise
            except SceneError as error:
                self.problems += error.within(key)
                self.is_whole = False

    def _less_the_games_names(self, library: Mapping[str, Any]) -> Mapping[str, Any]:
        def is_kept(section: str, name: str) -> bool:
            if name in self._known.get(section, ()):
                return False
            # A stored scene may count on these being merged over those of an earlier include.
            if (section, name) in self._catalog.first_entries:
                return True
            return name not in self.sections.get(section, ())

        return {
            key: {name: own[name] for name in own if is_kept(key, name)}
            if isinstance(own, Mapping)
            else own
            for key, own in library.items()
        }

    def _add_section(self, key: str, value: Any, including: tuple[Path, ...]) -> None:
        if key == "include":
            for name in as_names(value):
                self._include(name, including)
        elif key == "settings":
            self.settings = merge(self.settings, value)
        elif key not in self._keys:
            self.problems += unknown("section", key, self._keys).problems
            self.is_whole = False
        elif callable(value):
            self.placers.append(value)
        elif key != "format":
            section = self.sections.setdefault(str(key), {})
            for name, entry in as_mapping(value, "a mapping of names to entries").items():
                section.pop(
                    spelled(name, section), None
                )  # so that the key, too, is the later file's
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
                self._add(path, including)
        except LimitError:
            raise
        except SceneError as error:
            self.problems += error.problems
            self.is_whole = False

    def _find(self, name: str, folder: Path) -> Path:
        libraries = self._catalog.libraries
        if name.isidentifier() and not is_file(folder / name):
            if name.lower() in libraries:
                return libraries[name.lower()]
            beside = [other.name for other in folder.glob(f"{name}.*")]
            message = f"there is no file or stock library '{name}'"
            raise SceneError.at(name, message + suggest(name, beside or libraries), "include")
        with within("include"):
            return self._sources.find(folder, name)
