"""Reading values against a world: its entities, its definitions and its files."""

import difflib
import os
from pathlib import Path
from typing import Any

from ...psr import Plain, Problem, Reading, SceneError
from ...psr.source import place_of
from ..paths import Resolver
from .definitions import Definitions


class PrefabReading(Reading):
    """A prefab may lack fields, and the entities that it names need not exist yet."""

    allows_links = True
    partial = True

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.prefabs_named: dict[str, None] = {}

    def entity(self, value: object, requires: type | None) -> Plain:
        return str(value)

    def definition(self, section: str, name: str) -> str:
        self.definitions.entry(section, name)
        if section == "prefabs":
            self.prefabs_named[name] = None
        return str(name)

    def file(self, path: str) -> str:
        root, place = self.definitions.root, place_of(path)
        relative = path.replace("\\", "/")
        folders = [Path(place.file).parent] if place else [root, Path.cwd()]
        for folder in folders:
            if _is_file(folder / relative):
                found = Path(os.path.normpath((folder / relative).absolute()))
                same_drive = found.drive == root.drive
                return Path(os.path.relpath(found, root) if same_drive else found).as_posix()
        raise SceneError.at(path, f"there is no file '{path}'{_near(folders[0] / relative)}")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _near(missing: Path) -> str:
    try:
        names = [entry.name for entry in missing.parent.iterdir()]
    except (OSError, ValueError):
        return f" (looked in {missing.parent})"
    for name in names:
        if name.casefold() == missing.name.casefold():
            return f"; '{name}' differs only in letter case, which matters on Linux"
    close = difflib.get_close_matches(missing.name, names[:2000], n=1, cutoff=0.8)
    return f"; did you mean '{close[0]}'?" if close else f" (looked in {missing.parent})"


class WorldReading(PrefabReading):
    allows_links = False
    partial = False
    missed_an_entity = False

    def __init__(
        self, resolver: Resolver, definitions: Definitions, inside: int | None = None
    ) -> None:
        super().__init__(definitions)
        self.inside = inside
        """The entity from which names are looked up."""
        self._resolver = resolver
        self._requirements: list[tuple[Any, int, type]] = []

    def entity(self, value: Any, requires: type | None) -> Plain:
        if isinstance(value, str):
            try:
                entity = self._resolver.entity(value, self.inside)
            except SceneError:
                self.missed_an_entity = True
                raise
        else:
            entity = self._resolver.world.record(int(value)).id
        if requires is not None:
            self._requirements.append((value, entity, requires))
        return entity

    def check_requirements(self) -> None:
        """Left until every entity has its components, so that their order does not matter."""
        name_of = self._resolver.catalog.component_name
        problems = [
            Problem(f"the entity '{value}' has no {name_of(cls)}", place_of(value))
            for value, entity, cls in self._requirements
            if not any(issubclass(own, cls) for own in self._resolver.component_types(entity))
        ]
        if problems:
            raise SceneError(*problems)
