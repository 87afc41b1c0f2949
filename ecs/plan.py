"""A plan builds and checks new things off to the side. Until it is committed, nothing runs."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ..psr import Plain, Problem, Record, RepositoryManager, Role, SceneError, ShardkitError
from ..psr.records import LINK_KEY, is_link, record_of
from ..psr.source import key_in, place_of
from . import repositories
from .links import connect
from .parts import Part, Subsystem, call
from .paths import Address, Resolver
from .scene.definitions import Definitions
from .scene.description import DescriptionReader, bare
from .scene.inheritance import Expander
from .scene.reading import WorldReading
from .settings import Settings
from .transform import Transform
from .world import EntityRecord, World, check_name

if TYPE_CHECKING:
    from .core import Core

T = TypeVar("T")

MAX_ENTITIES = 200_000
"""In one scene or one spawn."""
MAX_PROBLEMS = 100


class Draft:
    """An entity that is about to be spawned, or to get a component, as a `check` hook sees it."""

    def __init__(self, plan: "Plan", entity: int) -> None:
        self._plan = plan
        self.entity = entity

    @property
    def parent(self) -> int | None:
        return self._plan.world.record(self.entity).parent

    @property
    def settings(self) -> Settings:
        return self._plan.world.repositories.find("settings", Settings)

    @property
    def root(self) -> Path:
        """The folder that file paths in fields are relative to."""
        return self._plan.definitions.root

    def get(self, cls: type[T], entity: int | None = None) -> T | None:
        """A component of this entity or another, whether it is new or already there."""
        found: T | None = self._plan.resolver.component(entity or self.entity, cls)
        return found

    def add(self, component: object) -> None:
        self._plan.attach(self.entity, {type(component): component})

    def definition(self, section: str, name: str) -> Any:
        record = self._plan.core.catalog.sections[section]
        return self._plan.definitions.decoded(section, name, record)


class Plan:
    def __init__(self, core: "Core", world: World, definitions: Definitions) -> None:
        self.core = core
        self.world = world
        self.definitions = definitions
        self.new: list[EntityRecord] = []
        """Parents first."""
        self.components: dict[int, dict[type, Any]] = {}
        self.subsystems: list[Subsystem] = []
        self.declared: list[tuple[RepositoryManager, str]] = []
        self.links: dict[Address, tuple[Address, ...]] = {}
        self.problems: list[Problem] = []
        self.resolver = Resolver(world, core.catalog, self.components)
        self.reading = WorldReading(self.resolver, definitions)
        self.forgives_absence = False
        """Whether what another entity should provide may be missing."""
        self._first_id = world.next_id
        self._ids_taken = 0
        self._written: dict[int | None, Mapping[str, Any]] = {}
        self._wanted_links: list[tuple[Address, list[str]]] = []

    def create(self, name: str | None, parent: int | None, entity: int = 0) -> EntityRecord:
        if not entity:
            entity = self.world.allocate_id()
            self._ids_taken += 1
        record = EntityRecord(entity, self.core.esper.new_table(entity), name)
        self.world.add(record, parent)
        self.new.append(record)
        return record

    def declare(self, name: Any, written: Any, parent: int | None, expander: Expander) -> None:
        """Gives an entity and its children their ids, so that anything can name them."""
        try:
            if len(self.new) >= MAX_ENTITIES:
                raise _TooManyError(f"there are more entities than the limit of {MAX_ENTITIES:,}")
            record = self.create(None if name is None else check_name(name, "an entity's"), parent)
            expanded = self._written[record.id] = expander.expand("prefabs", written)
        except _TooManyError:
            raise
        except SceneError as error:
            self.report(error.problems if name is None else error.within(name, written))
            return
        for child, described in expanded.get("children", {}).items():
            self.declare(child, described, record.id, expander)

    def read_declared(self) -> None:
        for record in self.new:
            if record.id in self._written:
                record.origin = self.describe(record.id, self._written[record.id])
        new = {record.id for record in self.new}
        for record in self.new:
            if (
                record.parent in new
                and (origin := self.world.records[record.parent].origin) is not None
            ):
                origin.setdefault("children", []).append([record.id, record.name, record.origin])

    def describe(self, entity: int | None, written: Mapping[str, Any]) -> Plain:
        """Reads and builds what is written of one entity, and returns it as plain data."""
        self._written[entity] = written
        reading = self.reading
        reading.inside, reading.allows_links, reading.saw_link = entity, True, False
        with self._blame(entity):
            description = DescriptionReader(self.core.catalog, reading).entity(written)
            self.build(entity, description)
            return bare(description) if reading.saw_link else description
        return None

    def build(self, entity: int | None, description: Plain) -> None:
        written = self._written.get(entity, {})
        for name, data in description.get("repositories", {}).items():
            with self._blame(entity, "repositories", name):
                fields = {key: value for key, value in data.items() if key != "type"}
                record = self.core.catalog.repositories.named(data["type"]).record
                repository = self._decode(record, fields, Address(entity, None, name))
                self.declare_repository(entity, name, repository)
        if entity is None:
            return
        if "tags" in description:
            self.world.set_tags(self.world.records[entity], description["tags"])
        components = {}
        for name, data in description.items():
            if entry := self.core.catalog.components.get(name):
                try:
                    made = self._decode(entry.record, data, Address(entity, None, name))
                    components[entry.cls] = _kept_or_made(written.get(name), made)
                except SceneError as error:
                    located = entry.record.locate(error, written.get(name))
                    self._report_at(located, entity, name)
        self.attach(entity, components)
        for name, parts in description.get("subsystems", {}).items():
            with self._blame(entity, "subsystems", name):
                self._build_subsystem(entity, name, parts)

    def attach(self, entity: int, components: dict[type, Any]) -> None:
        """Adds the components, and a default one of each type that they imply."""
        record = self.world.records[entity]
        if record.parent is not None and not self.resolver.component(record.parent, Transform):
            self.components.setdefault(record.parent, {})[Transform] = Transform()
        pending = self.components.setdefault(entity, {})
        pending.update(components)
        needed: list[type] = [Transform] if record.parent is not None or record.children else []
        for cls in components:
            needed += self.core.catalog.implied.get(cls, ())
        for cls in needed:
            if cls not in pending and cls not in record.components:
                pending[cls] = cls()
                needed += self.core.catalog.implied.get(cls, ())

    def declare_repository(self, entity: int | None, name: str, repository: object) -> None:
        manager = self.world.manager(entity)
        manager.register(name, repository, repositories.DECLARED)
        self.declared.append((manager, name))

    def add_subsystem(self, entity: int, name: str, enabled: bool) -> Subsystem:
        record = self.world.records[entity]
        if name in record.subsystems or self.world.child(entity, name) is not None:
            raise SceneError(f"the entity already has a subsystem or a child named '{name}'")
        subsystem = Subsystem(name, entity, self.world.label(entity), self.world.manager(entity))
        subsystem._enabled = enabled
        record.subsystems[name] = subsystem
        self.subsystems.append(subsystem)
        return subsystem

    def add_part(
        self, subsystem: Subsystem, name: str, part: Part, names: Mapping[str, str | None]
    ) -> None:
        declared = record_of(type(part)).repositories
        part.app, part.entity, part.subsystem = self.core.app, subsystem.entity, subsystem
        part._name, part._ports, part._handles = name, {}, []
        part._repository_names = {f: names.get(f, d.repository) for f, (_, d) in declared.items()}
        subsystem.parts[name] = part

    def _build_subsystem(self, entity: int, name: str, parts: Plain) -> None:
        subsystem = self.add_subsystem(entity, name, parts.get("enabled", True))
        for part_name, data in parts.items():
            if part_name == "enabled":
                continue
            with self._blame(entity, "subsystems", name, part_name):
                record = self.core.catalog.parts.named(data["type"]).record
                fields = {key: value for key, value in data.items() if key in record.fields}
                part = self._decode(record, fields, Address(entity, name, part_name))
                self.add_part(subsystem, part_name, part, data)
                call(part, "declare_ports")
                for field, cls in repositories.repository_fields(part, Role.CREATES):
                    repositories.register(self.world, part, field, cls())

    def _decode(self, record: Record, data: Plain, owner: Address) -> Any:
        return record.decode(self._without_links(record, data, owner))

    def _without_links(self, record: Record, data: Plain, owner: Address) -> Plain:
        values = {}
        for name, value in data.items():
            if type(value) is dict:
                kind = record.fields[name].kind
                target = owner._replace(fields=(*owner.fields, name))
                if is_link(value):
                    self._wanted_links.append((target, value[LINK_KEY]))
                    continue
                if isinstance(kind := getattr(kind, "inner", kind), Record):
                    value = self._without_links(kind, value, target)
            values[name] = value
        return values

    def check(self) -> None:
        """Everything that needs all the entities to be there. Raises for all the problems."""
        self._raise_problems()
        with self._blame(None):
            self.reading.check_requirements()
        self._raise_problems()
        self._check_components()
        for subsystem in self.subsystems:
            for part in subsystem.parts.values():
                self._check_part(part)
        self._check_namespaces()
        for target, paths in self._wanted_links:
            scope = ("subsystems", target.subsystem) if target.subsystem else ()
            where = (*scope, target.owner or "", *target.fields)
            with self._blame(target.entity, *where), self._unless_absent(paths):
                self.links[target] = connect(self.resolver, target, paths)
        self._raise_problems()

    def _check_components(self) -> None:
        failed = set()
        for watch in self.core.catalog.watches:
            if watch.check is None:
                continue
            for cls in self.core.catalog.derived_from(watch.cls) or [watch.cls]:
                for entity, pending in list(self.components.items()):
                    try:
                        if cls in pending and entity not in failed:
                            watch.check(Draft(self, entity), pending[cls])
                    except (ShardkitError, ValueError) as error:
                        failed.add(entity)
                        self._report_check(error, entity, cls)

    def _report_check(self, error: Exception, entity: int, cls: type) -> None:
        name = self.core.catalog.component_name(cls)
        problems = error.problems if isinstance(error, SceneError) else [Problem(str(error))]
        for problem in problems:
            self._report_at(SceneError(problem.message), entity, name, *problem.path)

    def _check_part(self, part: Part) -> None:
        where = ("subsystems", part.subsystem.name, part._name)
        with self._blame(part.entity, *where):
            if reason := call(part, "can_create", self.resolver.component_types(part.entity)):
                raise SceneError(reason)
        for field, cls in repositories.repository_fields(part, Role.USES):
            with (
                self._blame(part.entity, *where, field),
                self._unless_absent([part._repository_names[field] or ""]),
            ):
                repositories.look_up(self.resolver, part, field, cls)

    def _check_namespaces(self) -> None:
        scopes = [Address(s.entity, s.name) for s in self.subsystems]
        entities = {*self.components, *(subsystem.entity for subsystem in self.subsystems)}
        scopes += [Address(e) for e in sorted(entities) if self.world.records[e].repositories]
        for scope in scopes:
            names = self.resolver.owner_names(scope)
            for name in sorted({name for name in names if names.count(name) > 1}):
                other = "part" if scope.subsystem else "component"
                where = ("subsystems", scope.subsystem) if scope.subsystem else ()
                error = SceneError(f"'{name}' names both a {other} and a repository")
                self._report_at(error, scope.entity, *where, name)

    @contextlib.contextmanager
    def _unless_absent(self, paths: list[str]) -> Iterator[None]:
        try:
            yield
        except SceneError:
            if not (self.forgives_absence and any("/" in path for path in paths)):
                raise

    @contextlib.contextmanager
    def _blame(self, entity: int | None, *keys: str) -> Iterator[None]:
        try:
            yield
        except _TooManyError:
            raise
        except ShardkitError as error:
            own = error if isinstance(error, SceneError) else SceneError(str(error))
            self._report_at(own, entity, *keys)

    def _report_at(self, error: SceneError, entity: int | None, *keys: str) -> None:
        node: Any = self._written.get(entity, {})
        marks: list[Any] = [node]
        for key in keys:
            if isinstance(node, Mapping) and key in node:
                marks = [key_in(node, key), node[key], *marks]
                node = node[key]
        named = entity is not None and any(r.name for r in self.world.lineage(entity))
        prefix = (self.world.label(entity), *keys) if entity is not None and named else keys
        self.report(
            [
                Problem(p.message, p.place or place_of(*marks), prefix + p.path)
                for p in error.problems
            ]
        )

    def report(self, problems: list[Problem]) -> None:
        known = {(problem.place, problem.message) for problem in self.problems if problem.place}
        self.problems += [p for p in problems if (p.place, p.message) not in known]
        if len(self.problems) >= MAX_PROBLEMS:
            stop = f"stopped after the first {MAX_PROBLEMS} problems"
            raise _TooManyError(*self.problems[:MAX_PROBLEMS], stop)

    def _raise_problems(self) -> None:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place
            return (place.file, place.line, place.column) if place else ("", 0, 0)

        if self.problems:
            raise SceneError(*sorted(self.problems, key=position))

    def abandon(self) -> None:
        """Takes back all that was put into the world."""
        for subsystem in self.subsystems:
            for part in subsystem.parts.values():
                repositories.unregister(self.world, part)
            if record := self.world.records.get(subsystem.entity):
                record.subsystems.pop(subsystem.name, None)
        for manager, name in self.declared:
            if name in manager:
                manager.remove(name)
        for record in reversed(self.new):
            if record.id in self.world.records:
                self.world.remove(record)
        if self.world.next_id == self._first_id + self._ids_taken:
            self.world.next_id = self._first_id


class _TooManyError(SceneError):
    """Stops the reading at once."""


def _kept_or_made(given: Any, made: Any) -> Any:
    """A component object from the caller is kept, unless another entity has it already."""
    in_use = getattr(given, "_edit", None) is not None or getattr(given, "_row", -1) >= 0
    if type(given) is not type(made) or in_use:
        return made
    for name, field in record_of(type(made)).fields.items():
        if field.kind.immutable:  # a tuple becomes a Vec2, a name an id
            object.__setattr__(given, name, getattr(made, name))
    return given
