"""A scene file and the files that it includes, gathered into one mapping of sections."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...psr import Problem, SceneError
from ...psr.errors import unknown
from ...psr.source import place_of
from .inheritance import as_mapping, as_names, merge
from .yaml_reader import read_yaml

FORMAT = 1
MAX_INCLUDE_DEPTH = 32


class Document:
    def __init__(self, path: Path, keys: Collection[str]) -> None:
        self.sections: dict[str, dict[str, Any]] = {}
        self.settings: Any = {}
        self.problems: list[Problem] = []
        self._keys = keys
        self._included: set[Path] = set()
        try:
            self._add(path, ())
        except SceneError as error:
            raise SceneError(*self.problems, *error.problems) from None

    def _add(self, path: Path, including: tuple[Path, ...]) -> None:
        top = as_mapping(read_yaml(path, self.problems), "a scene: a mapping with `entities`")
        self._included.add(path.resolve())
        if "format" in top and top["format"] not in (str(FORMAT), f"{FORMAT}.0"):
            message = f"this version of shardkit reads scenes of format {FORMAT}"
            raise SceneError.at(top["format"], message, "format")
        for name in as_names(top.get("include")):
            self._include(name, (*including, path))
        for key, value in top.items():
            try:
                if key == "settings":
                    self.settings = merge(self.settings, value)
                elif key not in self._keys:
                    self.problems += unknown("section", key, self._keys).problems
                elif key not in ("format", "include"):
                    self._extend(self.sections.setdefault(str(key), {}), as_mapping(value))
            except SceneError as error:
                self.problems += error.within(key)

    @staticmethod
    def _extend(section: dict[str, Any], entries: Any) -> None:
        for name, entry in entries.items():
            section.pop(name, None)  # so that the key, too, is the later file's
            section[name] = entry

    def _include(self, name: str, including: tuple[Path, ...]) -> None:
        path = including[-1].parent / name.replace("\\", "/")
        try:
            found = path.resolve() if path.is_file() else None
        except OSError:
            found = None
        if found is None:
            raise SceneError(Problem(f"there is no file '{name}'", place_of(name), ("include",)))
        if found in [other.resolve() for other in including]:
            cycle = " -> ".join(other.name for other in (*including, path))
            raise SceneError.at(name, f"files include each other: {cycle}", "include")
        if len(including) > MAX_INCLUDE_DEPTH:
            raise SceneError.at(name, f"includes nest past the limit of {MAX_INCLUDE_DEPTH}")
        if found not in self._included:
            self._add(path, including)
