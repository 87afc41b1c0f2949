"""Reading values against a world: its entities, its definitions and its files."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...psr import Plain, Problem, Reading, SceneError
from ...psr.errors import UnknownName
from ...psr.files import is_file, relative_to, tidy
from ...psr.names import spelled
from ...psr.source import place_of
from ..catalog import Address, Definitions, Resolver, Sources, descend


class PrefabReading(Reading):
    """A prefab may lack fields, and the entities that it names need not exist yet."""

    allows_links = True
    partial = True

    def __init__(self, definitions: Definitions, sources: Sources | None = None) -> None:
        self.definitions = definitions
        self.sources = sources or Sources()
        self.prefabs_named: dict[str, None] = {}
        self.folders = [definitions.root]
        """Where a path that is not from a file is looked for, before the working folder."""
        self._found: dict[tuple[str, str], str] = {}

    @property
    def named_a_file(self) -> bool:
        return bool(self._found)

    def entity(self, value: object, requires: type | None) -> Plain:
        return str(value)

    def definition(self, section: str, name: str) -> str:
        self.definitions.entry(section, name)
        name = spelled(name, self.definitions.sections[section])
        if section == "prefabs":
            self.prefabs_named[name] = None
        return str(name)

    def file(self, path: str) -> str:
        place = place_of(path)
        key = (place.file if place else "", path)
        if place is None or key not in self._found:
            folders = [Path(place.file).parent] if place else [*self.folders, Path.cwd()]
            trusted = () if place else (folder / path.replace("\\", "/") for folder in folders)
            found = next(filter(is_file, trusted), None) or self.sources.find(folders[0], path)
            self._found[key] = relative_to(self.definitions.root, tidy(found))
            self.definitions.files.add(self._found[key])
        return self._found[key]


class WorldReading(PrefabReading):
    allows_links = False
    partial = False
    missed_an_entity = False

    def __init__(
        self,
        resolver: Resolver,
        definitions: Definitions,
        inside: int | None = None,
        sources: Sources | None = None,
    ) -> None:
        super().__init__(definitions, sources)
        self.inside = inside
        """The entity from which names are looked up."""
        self.requirements: list[tuple[int | None, Any, int, type]] = []
        """Who asked, by what name, for which entity to have which component."""
        self.paths: list[tuple[int | None, str, Callable[[Any], object] | None]] = []
        self._resolver = resolver

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        self.paths.append((self.inside, path, check))
        self.saw_link = True  # what it leads to differs from entity to entity

    def _bad_paths(self, forgives: bool) -> Iterator[tuple[int | None, Any, SceneError]]:
        """Another entity may be missing if it `forgives`, or if the path is not from a file."""
        resolver = self._resolver
        for inside, path, check in self.paths:
            try:
                if check is None:
                    resolver.entity(path, inside)
                elif (address := resolver.resolve(path, Address(inside))).fields:
                    check(descend(resolver.owner(address), address.fields)[0])
                else:
                    raise SceneError(f"'{path}' names no field; a path ends in owner.field")
            except SceneError as error:
                is_elsewhere = check is None or "/" in path
                is_absent = is_elsewhere and any(isinstance(p, UnknownName) for p in error.problems)
                if not (is_absent and (forgives or place_of(path) is None)):
                    placed = (replace(p, place=p.place or place_of(path)) for p in error.problems)
                    yield inside, path, SceneError(*placed)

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
            self.requirements.append((self.inside, value, entity, requires))
        return entity

    def unmet_requirements(
        self, forgives: bool = False
    ) -> Iterator[tuple[int | None, Any, Problem]]:
        """Left until every entity has its components, so that their order does not matter."""
        resolver = self._resolver
        for inside, path, error in self._bad_paths(forgives):
            yield from ((inside, path, problem) for problem in error.problems)
        for inside, value, entity, cls in self.requirements:
            if not any(issubclass(own, cls) for own in resolver.component_types(entity)):
                name = resolver.catalog.component_name(cls)
                problem = Problem(f"the entity '{value}' has no {name}", place_of(value))
                yield (
                    inside,
                    value,
                    resolver.unresolved.silence_if_in_doubt(problem, (entity, None), name),
                )
