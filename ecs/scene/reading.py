"""The `Reading` classes that look up the entities, definitions and files that a value names."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...psr import Plain, Problem, Reading, SceneError
from ...psr.errors import UnknownName
from ...psr.files import is_file, relative_to, tidy
from ...psr.names import spelled
from ...psr.source import place_of
from ..catalog import Address, Definitions, Resolver, Sources, descend


class Requirement(NamedTuple):
    """A field's demand that the entity which it names has a certain component."""

    asker: int | None
    """The entity that has the field, or None for the world."""
    written: Any
    """The name or the id, as it was written."""
    entity: int
    component: type


class _PendingPath(NamedTuple):
    """A path to check later. It leads to a field that `check` accepts, or else to an entity."""

    asker: int | None
    path: str
    check: Callable[[Any], object] | None


class UnmetRequirement(NamedTuple):
    """A problem with a name or a path, with the entity that has it and the written value."""

    asker: int | None
    written: Any
    problem: Problem


class PrefabReading(Reading):
    """Reads the values of prefabs, which may lack fields and name entities that are not there."""

    allows_links = True
    partial = True

    def __init__(self, definitions: Definitions, sources: Sources | None = None) -> None:
        self.definitions = definitions
        self.sources = sources or Sources()
        self.prefabs_named: dict[str, None] = {}
        """The prefabs that fields have named. It is a dict for the sake of their order."""
        self.folders = [definitions.root]
        """Where a path that was given in code is looked for, before the working folder."""
        self._found: dict[tuple[str, str], str] = {}
        """The stored form of each path, by the file that it was written in and its text."""

    @property
    def named_a_file(self) -> bool:
        """Whether any value that was read is the path of a file."""
        return bool(self._found)

    def entity(self, value: object, requires: type | None) -> Plain:
        """Returns the name unchanged, since it is looked up only when the prefab is spawned."""
        return str(value)

    def definition(self, section: str, name: str) -> str:
        """Returns a name as its section spells it. Raises `SceneError` if it is not defined."""
        self.definitions.entry(section, name)
        name = spelled(name, self.definitions.sections[section])
        if section == "prefabs":
            self.prefabs_named[name] = None
        return str(name)

    def file(self, path: str) -> str:
        """Returns a file's path relative to the root. Raises `SceneError` if it is missing."""
        place = place_of(path)
        key = (place.file if place else "", path)
        if place is not None and key in self._found:
            return self._found[key]
        if place is None:
            found = self._find_path_from_code(path)
        else:
            found = self.sources.find(Path(place.file).parent, path)
        self._found[key] = relative_to(self.definitions.root, tidy(found))
        self.definitions.files.add(self._found[key])
        return self._found[key]

    def _find_path_from_code(self, path: str) -> Path:
        """Returns the file at a path that the game gave, which is trusted to lead anywhere."""
        folders = [*self.folders, Path.cwd()]
        for folder in folders:
            candidate = folder / path.replace("\\", "/")
            if is_file(candidate):
                return candidate
        return self.sources.find(folders[0], path)


class WorldReading(PrefabReading):
    """Reads the values of entities in a world, where every name must lead to something.

    Checks that need other entities to be complete are put off until `unmet_requirements`.
    """

    allows_links = False
    partial = False
    missed_an_entity = False
    """Whether a value has named an entity that is not in the world."""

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
        self.requirements: list[Requirement] = []
        self._paths: list[_PendingPath] = []
        self._resolver = resolver

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        """Notes a path, for `unmet_requirements` to check."""
        self._paths.append(_PendingPath(self.inside, path, check))
        self.saw_link = True  # As with a link, what it leads to differs from entity to entity.

    def entity(self, value: Any, requires: type | None) -> Plain:
        """Returns the id that a name or an id refers to. Raises `SceneError` if there is none."""
        if isinstance(value, str):
            try:
                entity = self._resolver.entity(value, self.inside)
            except SceneError:
                self.missed_an_entity = True
                raise
        else:
            entity = self._resolver.world.record(int(value)).id
        if requires is not None:
            self.requirements.append(Requirement(self.inside, value, entity, requires))
        return entity

    def unmet_requirements(
        self, allows_missing_targets: bool = False
    ) -> Iterator[UnmetRequirement]:
        """Yields a problem for each bad path, and each named entity that lacks a needed component.

        Call it once every entity has its components, so that their order does not matter. With
        `allows_missing_targets`, a path may lead into another entity that is missing.
        """
        for pending in self._paths:
            for problem in self._problems_of(pending, allows_missing_targets):
                yield UnmetRequirement(pending.asker, pending.path, problem)
        resolver = self._resolver
        for asker, written, entity, needed in self.requirements:
            if not any(issubclass(cls, needed) for cls in resolver.component_types(entity)):
                name = resolver.catalog.component_name(needed)
                problem = Problem(f"the entity '{written}' has no {name}", place_of(written))
                problem = resolver.unresolved.silence_if_in_doubt(problem, (entity, None), name)
                yield UnmetRequirement(asker, written, problem)

    def _problems_of(self, pending: _PendingPath, allows_missing_targets: bool) -> list[Problem]:
        try:
            self._follow(pending)
        except SceneError as error:
            place = place_of(pending.path)
            leads_elsewhere = pending.check is None or "/" in pending.path
            has_unknown_name = any(isinstance(problem, UnknownName) for problem in error.problems)
            # A path that was given in code may name an entity that the game spawns later.
            may_be_absent = allows_missing_targets or place is None
            if not (leads_elsewhere and has_unknown_name and may_be_absent):
                return [replace(found, place=found.place or place) for found in error.problems]
        return []

    def _follow(self, pending: _PendingPath) -> None:
        """Raises `SceneError` unless a path leads to what it should."""
        if pending.check is None:
            self._resolver.entity(pending.path, pending.asker)
            return
        address = self._resolver.resolve(pending.path, Address(pending.asker))
        if not address.fields:
            raise SceneError(f"'{pending.path}' names no field; a path ends in owner.field")
        field = descend(self._resolver.owner(address), address.fields)[0]
        pending.check(field)
