"""A plan builds and checks new things off to the side. Until it is committed, nothing runs."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...psr import Plain, Problem, Record, RepositoryManager, Role, SceneError, ShardkitError
from ...psr.errors import FollowOnProblem, LimitError, within
from ...psr.manager import check_type
from ...psr.plain import imprint
from ...psr.records import record_of
from ...psr.registry import Registered
from ...psr.source import key_in
from ..catalog import (
    RESERVED_KEYS,
    Address,
    Catalog,
    Current,
    Definitions,
    Draft,
    Resolver,
    Sources,
)
from ..scene import DescriptionReader, Expander, PrefabReading, WorldReading, bare, lay_out
from ..tick import check_instance
from ..wiring import (
    DECLARED,
    STORED,
    connect,
    look_up,
    register_created,
    repository_fields,
    repository_path,
    unregister_created,
    without_links,
)
from ..world import (
    EntityRecord,
    EsperContext,
    Part,
    PartHost,
    Subsystem,
    Transform,
    World,
    call_part,
    check_name,
    join_subsystem,
    membership,
    set_enabled,
)
from .problems import Problems


@dataclass(eq=False)
class Planner:
    """What every plan of one engine is made with."""

    catalog: Catalog
    current: Current
    esper: EsperContext
    host: PartHost
    review: Callable[["Plan"], None] | None = None
    """It gets each plan that has passed its checks, to warn of what will have no effect."""

    def plan(self) -> "Plan":
        """For additions to the running world."""
        return Plan(self, self.current.world, self.current.definitions)


class Plan:
    def __init__(
        self,
        planner: Planner,
        world: World,
        definitions: Definitions,
        sources: Sources | None = None,
        after: "Plan | None" = None,
    ) -> None:
        """It sees the components of `after`, a plan for the same world, as being there."""
        self.planner, self.catalog = planner, planner.catalog
        self.world = world
        self.definitions = definitions
        self.new: list[EntityRecord] = []
        """Parents first."""
        self.components: dict[int, dict[type, Any]] = {}
        self.subsystems: list[Subsystem] = []
        self.declared: list[tuple[RepositoryManager, str]] = []
        self.links: dict[Address, tuple[Address, ...]] = {}
        pending = ChainMap(self.components, after.components) if after else self.components
        self.resolver = Resolver(world, self.catalog, pending)
        if after:
            self.resolver.unresolved = after.resolver.unresolved.copy()
        self.unresolved = self.resolver.unresolved
        self.problems = Problems(world, self.unresolved)
        self.reading = WorldReading(self.resolver, definitions, None, sources)
        self.forgives_absence = False
        """Whether what another entity should provide may be missing."""
        self.ids: dict[tuple[int | None, str | None], int] = {}
        """Those that entities are to keep, by parent and name."""
        self.tallies: dict[str, int] = {}
        self.wanted_links: dict[Address, list[str]] = {}
        self.as_given: dict[int, Any] = {}
        """What was written of each entity, before it inherited from its prefabs."""
        self._reader = DescriptionReader(self.catalog, self.reading)
        self._decoded: dict[tuple[str, int], tuple[Plain, dict[str, Any]]] = {}
        self._first_id = world.next_id
        self._ids_taken = 0
        self._written = self.problems.written

    def create(self, name: str | None, parent: int | None, entity: int = 0) -> EntityRecord:
        if not entity:
            entity = self.world.allocate_id()
            self._ids_taken += 1
        record = EntityRecord(entity, self.planner.esper.new_table(entity), name)
        self.world.add(record, parent)
        self.new.append(record)
        return record

    def declare(self, name: Any, written: Any, parent: int | None, expander: Expander) -> None:
        """Gives an entity and its children their ids, so that anything can name them."""
        self._declare(name, written, parent, expander, is_expanded=False)

    def _declare(
        self, name: Any, written: Any, parent: int | None, expander: Expander, is_expanded: bool
    ) -> None:
        record = None
        try:
            checked = None if name is None else check_name(name, "an entity's")
            if checked and (twin := self.world.child(parent, checked)):
                checked = self.world.records[twin].name  # perhaps in another Unicode form: taken
            record = self.create(checked, parent, self.ids.get((parent, checked), 0))
            expanded = written if is_expanded else expander.expand("prefabs", written)
            if "repeat" in expanded:
                expanded = lay_out(expanded, expander.budget)
            expander.budget.entities(expanded, written, len(self.new) - 1)
        except SceneError as error:
            path = (self.world.label(record.id) if record else str(name),) * (name is not None)
            problems = error.within(name, written) if path else error.problems
            problems = [replace(p, path=path + p.path[len(path) :]) for p in problems]
            if isinstance(error, LimitError):
                raise LimitError(*problems) from None
            self.problems.add(problems)
            if record:
                self._check_unexpanded(record.id, written)
            return
        self._written[record.id], self.as_given[record.id] = expanded, written
        for child, described in expanded.get("children", {}).items():
            self._declare(child, described, record.id, expander, is_expanded=True)

    def _check_unexpanded(self, entity: int, written: Any) -> None:
        """What it inherits is not known, but its own components may have mistakes too."""
        self.unresolved.add(entity, ())
        if isinstance(written, Mapping):
            own = {key: value for key, value in written.items() if key not in RESERVED_KEYS}
            reading = PrefabReading(self.definitions, self.reading.sources)
            with self.problems.blame(entity):
                DescriptionReader(self.catalog, reading).entity(own)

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
        try:
            description = self._reader.entity(written)
        except SceneError as error:
            self.problems.add_at(error, entity)
            description = error.salvaged or {}
        self.build(entity, description)
        return bare(description) if reading.saw_link else description

    def build(self, entity: int | None, description: Plain) -> None:
        written, blame = self._written.get(entity, {}), self.problems.blame
        for name, data in description.get("repositories", {}).items():
            quiet = self.unresolved.is_in_doubt((entity, None), name)
            with blame(entity, "repositories", name, quiet=quiet):
                fields = {key: value for key, value in data.items() if key != "type"}
                record = self.catalog.repositories.named(data["type"]).record
                repository = self._decode(record, fields, Address(entity, None, name))
                self.declare_repository(entity, name, repository)
        if entity is None:
            return
        if "tags" in description:
            self.world.set_tags(self.world.records[entity], description["tags"])
        components = {}
        for name, data in description.items():
            if entry := self.catalog.components.get(name):
                try:
                    made = self._component(entry, data, entity)
                    components[entry.cls] = _kept_or_made(written.get(name), made)
                except SceneError as error:
                    if not self.unresolved.is_in_doubt((entity, None), name):
                        located = entry.record.locate(error, written.get(name))
                        self.problems.add_at(located, entity, name)
        self.attach(entity, components)
        for name, parts in description.get("subsystems", {}).items():
            with blame(entity, "subsystems", name):
                self._build_subsystem(entity, name, parts)

    def attach(self, entity: int, components: dict[type, Any]) -> None:
        """Adds the components, and a default one of each type that they imply."""
        record = self.world.records[entity]
        for component in components.values():
            check_instance(component, "a component")
        if record.parent is not None and not self.resolver.component(record.parent, Transform):
            self.components.setdefault(record.parent, {})[Transform] = Transform()
        pending = self.components.setdefault(entity, {})
        pending.update(components)
        needed: list[type] = [Transform] if record.parent is not None or record.children else []
        for cls in components:
            needed += self.catalog.implied.get(cls, ())
        for cls in needed:
            if cls not in pending and cls not in record.components:
                pending[cls] = cls()
                needed += self.catalog.implied.get(cls, ())

    def check_values(self, entity: int, components: Iterable[object]) -> None:
        """For objects that no description gave. A game's plain ones may hold what they like."""
        for component in components:
            entry = self.catalog.components.of(type(component))
            if entry and (entry.record.is_checked or entry.cls.__module__.startswith("shardkit.")):
                with self.problems.blame(entity, entry.name):
                    _kept_or_made(component, entry.record.parse(component, self.reading))

    def declare_repository(self, entity: int | None, name: str, repository: object) -> None:
        manager = self.world.manager(entity)
        manager.register(name, repository, DECLARED)
        self.declared.append((manager, name))

    def add_world_repositories(self) -> None:
        """Those of plugins and stores. One that a scene or a save has given stays."""
        manager = self.world.repositories
        written = self._written.get(None, {}).get("repositories", ())
        for name, cls in self.catalog.world_repositories.items():
            if name not in manager:
                self.declare_repository(None, name, cls())
            with within("repositories"), within(key_in(written, name)):
                check_type(name, manager[name], cls)
        for name, repository in self.catalog.stored_repositories.items():
            if manager.get(name) is not repository:
                manager.register(name, repository, STORED)

    def add_subsystem(self, entity: int, name: str, enabled: bool) -> Subsystem:
        record = self.world.records[entity]
        if name in record.subsystems:
            raise SceneError(f"the entity already has a subsystem named '{name}'")
        subsystem = Subsystem(name, entity, self.world.label(entity), self.world.manager(entity))
        set_enabled(subsystem, enabled)
        record.subsystems = record.subsystems | {name: subsystem}
        self.subsystems.append(subsystem)
        return subsystem

    def _build_subsystem(self, entity: int, name: str, parts: Plain) -> None:
        if self.world.child(entity, name) is not None:
            raise SceneError(f"the entity already has a child named '{name}'")
        subsystem = self.add_subsystem(entity, name, parts.get("enabled", True))
        for part_name, data in parts.items():
            if part_name == "enabled":
                continue
            quiet = self.unresolved.is_in_doubt((entity, name), part_name)
            with self.problems.blame(entity, "subsystems", name, part_name, quiet=quiet):
                record = self.catalog.parts.named(data["type"]).record
                fields = {key: value for key, value in data.items() if key in record.fields}
                part = self._decode(record, fields, Address(entity, name, part_name))
                join_subsystem(self.planner.host, subsystem, part_name, part, data)
                for field, cls in repository_fields(part, Role.CREATES):
                    register_created(self.world, part, field, cls())
                call_part(part, "declare_ports")
        if self.unresolved:
            written = self._written.get(entity, {}).get("subsystems", {}).get(name, ())
            if set(written) - {"enabled", *subsystem.parts}:
                self.unresolved.lost_a_part(entity, name)

    def _component(self, entry: Registered, data: Plain, entity: int) -> Any:
        """What many entities inherit is decoded once, if copies of it can share their values."""
        if (known := self._decoded.get((entry.name, id(data)))) is not None:
            made: Any = object.__new__(entry.cls)
            vars(made).update(known[1])
            return made
        links = len(self.wanted_links)
        made = self._decode(entry.record, data, Address(entity, None, entry.name))
        if entry.record.is_shareable and links == len(self.wanted_links):
            self._decoded[entry.name, id(data)] = data, dict(vars(made))
        return made

    def _decode(self, record: Record, data: Plain, owner: Address) -> Any:
        return record.decode(without_links(record, data, owner, self.wanted_links))

    def forget(self, gone: Container[int]) -> None:
        """For descriptions from the past, which may name entities that have gone since."""
        owners = [c for components in self.components.values() for c in components.values()]
        owners += [part for subsystem in self.subsystems for part in subsystem.parts.values()]
        owners += [manager[name] for manager, name in self.declared]
        for owner in owners:
            record_of(type(owner)).forget(owner, gone)

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """Checks the plan at the end of the block, and abandons it if anything is wrong."""
        try:
            yield
            self.check()
        except BaseException:
            self.abandon()
            raise

    def check(self) -> None:
        """Raises `SceneError` for all the problems."""
        self.find_problems()
        self.conclude()

    def conclude(self) -> None:
        """Raises `SceneError` for the problems that were found. With none, it is reviewed."""
        self.problems.raise_all()
        if self.planner.review is not None:
            self.planner.review(self)

    def find_problems(self) -> None:
        """Everything that needs all the entities to be there."""
        for inside, value, problem in self.reading.unmet_requirements(self.forgives_absence):
            self.problems.add_at(SceneError(problem), inside, *self.problems.path_to(inside, value))
        self._check_components()
        for subsystem in self.subsystems:
            for part in subsystem.parts.values():
                self._check_part(part)
        self._check_namespaces()
        for target, paths in self.wanted_links.items():
            if self.resolver.owner(target) is None:  # it could not be built
                continue
            scope = ("subsystems", target.subsystem) if target.subsystem else ()
            where = (*scope, target.owner or "", *target.fields)
            with self.problems.blame(target.entity, *where), self._unless_absent(paths):
                self.links[target] = connect(self.resolver, target, paths)

    def _check_components(self) -> None:
        holders = {cls for pending in self.components.values() for cls in pending}
        for watch in self.catalog.watches:
            if watch.check is None:
                continue
            for cls in self.catalog.derived_from(watch.cls) or [watch.cls]:
                for entity, pending in list(self.components.items()) if cls in holders else ():
                    if cls not in pending:
                        continue
                    draft = Draft(self, entity)
                    try:
                        if not self.unresolved or draft.get(cls) is not None:
                            watch.check(draft, pending[cls])
                    except (ShardkitError, ValueError) as error:
                        self._report_check(error, entity, cls)
                    holders.update(pending)
        for cls in holders:
            for needed in () if self.unresolved else self.catalog.needed.get(cls, ()):
                for entity, pending in self.components.items():
                    if cls in pending and self.resolver.component(entity, needed) is None:
                        name = self.catalog.component_name(needed)
                        self._report_check(SceneError(f"needs a {name}"), entity, cls)

    def _report_check(self, error: Exception, entity: int, cls: type) -> None:
        name = self.catalog.component_name(cls)
        problems = error.problems if isinstance(error, SceneError) else [Problem(str(error))]
        kind = LimitError if isinstance(error, LimitError) else SceneError
        for problem in problems:
            bare_problem = replace(problem, place=None, path=())
            self.problems.add_at(kind(bare_problem), entity, name, *problem.path)

    def _check_part(self, part: Part) -> None:
        where = ("subsystems", part.subsystem.name, membership(part).name)
        quiet = self.unresolved.is_in_doubt(
            (part.entity, part.subsystem.name), membership(part).name
        )
        try:
            if reason := call_part(part, "can_create", self.resolver.component_types(part.entity)):
                raise SceneError(reason)
        except ShardkitError as error:
            is_moot = quiet or self.unresolved.has_components_in_doubt(part.entity)
            problem = (FollowOnProblem if is_moot else Problem)(str(error))
            self.problems.add_at(SceneError(problem), part.entity, *where)
        for field, cls in repository_fields(part, Role.USES):
            with (
                self.problems.blame(part.entity, *where, field),
                self._unless_absent([repository_path(part, field)]),
            ):
                look_up(self.resolver, part, field, cls)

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
                self.problems.add_at(error, scope.entity, *where, name)

    @contextlib.contextmanager
    def _unless_absent(self, paths: list[str]) -> Iterator[None]:
        try:
            yield
        except SceneError:
            if not (self.forgives_absence and any("/" in path for path in paths)):
                raise

    def abandon(self) -> None:
        """Takes back all that was put into the world."""
        for subsystem in self.subsystems:
            for part in subsystem.parts.values():
                unregister_created(self.world, part)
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


def _kept_or_made(given: Any, made: Any) -> Any:
    """A component object from the caller is kept, unless another entity has it already."""
    if type(given) is not type(made):
        return made
    if getattr(given, "_edit", None) is not None or getattr(given, "_row", -1) >= 0:
        return made
    for name, field in record_of(type(made)).fields.items():
        own, read = getattr(given, name), getattr(made, name)
        # A tuple becomes a Vec2, a name an id, and a mapping its dataclass.
        if field.kind.immutable or type(own) is not type(read) or imprint(own) != imprint(read):
            object.__setattr__(given, name, read)
    return given
