"""Plans, which build and check new things before any of them starts to run."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...psr import Plain, Record, RepositoryManager, Role, SceneError
from ...psr.errors import LimitError, within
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
    Resolver,
    Sources,
)
from ..scene import (
    DescriptionReader,
    Expander,
    PrefabReading,
    WorldReading,
    expand_repeat,
    strip_marks,
)
from ..tick import check_instance
from ..wiring import (
    DECLARED,
    STORED,
    register_created,
    repository_fields,
    unregister_created,
    without_links,
)
from ..world import (
    EntityRecord,
    EsperContext,
    PartHost,
    Subsystem,
    Transform,
    World,
    call_part,
    check_name,
    join_subsystem,
    set_enabled,
)
from .plan_checks import find_problems
from .problems import Problems


@dataclass(eq=False)
class Planner:
    """Holds what all the plans of one app need."""

    catalog: Catalog
    current: Current
    esper: EsperContext
    host: PartHost
    review: Callable[["Plan"], None] | None = None
    """A function that gets each plan that passes its checks, to warn of what has no effect."""

    def plan(self) -> "Plan":
        """Returns an empty plan of additions to the running world."""
        return Plan(self, self.current.world, self.current.definitions)


class Plan:
    """New entities, components, subsystems and repositories that are not running yet.

    A spawn calls `declare` and `read_declared` inside `checking`, and passes the plan to
    `Lifecycle.commit`. Mistakes gather in `problems`, so that `check` can raise them all together.
    """

    def __init__(
        self,
        planner: Planner,
        world: World,
        definitions: Definitions,
        sources: Sources | None = None,
        after: "Plan | None" = None,
    ) -> None:
        """`after` is an earlier plan for the same world, whose components count as present."""
        self.planner = planner
        self.catalog = planner.catalog
        self.world = world
        self.definitions = definitions
        self.new: list[EntityRecord] = []
        """The entities that the plan has created, parents first."""
        self.components: dict[int, dict[type, Any]] = {}
        """The components to attach, by entity and class."""
        self.subsystems: list[Subsystem] = []
        self.declared: list[tuple[RepositoryManager, str]] = []
        """The manager and the name of each repository that the plan has added."""
        self.wanted_links: dict[Address, list[str]] = {}
        """The paths that each linked field is to follow. Checking turns them into `links`."""
        self.links: dict[Address, tuple[Address, ...]] = {}
        pending = ChainMap(self.components, after.components) if after else self.components
        self.resolver = Resolver(world, self.catalog, pending)
        if after:
            self.resolver.unresolved = after.resolver.unresolved.copy()
        self.unresolved = self.resolver.unresolved
        self.problems = Problems(world, self.unresolved)
        self.reading = WorldReading(self.resolver, definitions, None, sources)
        self.allows_missing_targets = False
        """Whether links and parts may name things in other entities that are missing."""
        self.ids: dict[tuple[int | None, str | None], int] = {}
        """The ids that entities had before a reload, and are to keep, by parent and name."""
        self.tallies: dict[str, int] = {}
        """The totals that `Draft.tally` keeps."""
        self.as_given: dict[int, Any] = {}
        """What was written of each entity, before it inherited from its prefabs."""
        self._reader = DescriptionReader(self.catalog, self.reading)
        self._decoded: dict[tuple[str, int], tuple[Plain, dict[str, Any]]] = {}
        """The data and the field values of components that can be copied, by name and data id."""
        self._first_id = world.next_id
        self._ids_taken = 0
        self._written = self.problems.written

    def create(self, name: str | None, parent: int | None, entity: int = 0) -> EntityRecord:
        """Adds an empty entity to the world, under a new id unless `entity` gives one."""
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
            namesake = self.world.child(parent, checked) if checked else None
            if namesake:  # Its name may be in another Unicode form, which must be refused too.
                checked = self.world.records[namesake].name
            record = self.create(checked, parent, self.ids.get((parent, checked), 0))
            expanded = written if is_expanded else expander.expand("prefabs", written)
            if "repeat" in expanded:
                expanded = expand_repeat(expanded, expander)
            expander.budget.check_tree(expanded, written, len(self.new) - 1)
        except SceneError as error:
            problems = error.problems
            if name is not None:
                label = self.world.label(record.id) if record else str(name)
                located = error.within(name, written)
                problems = [replace(found, path=(label, *found.path[1:])) for found in located]
            if isinstance(error, LimitError):
                raise LimitError(*problems) from None
            self.problems.add(problems)
            if record:
                self._check_unexpanded(record.id, written)
            return
        self._written[record.id] = expanded
        self.as_given[record.id] = written
        for child, described in expanded.get("children", {}).items():
            self._declare(child, described, record.id, expander, is_expanded=True)

    def _check_unexpanded(self, entity: int, written: Any) -> None:
        """Looks for mistakes in the components of an entity whose prefab could not be expanded."""
        self.unresolved.add(entity, ())
        if isinstance(written, Mapping):
            components = {key: value for key, value in written.items() if key not in RESERVED_KEYS}
            reading = PrefabReading(self.definitions, self.reading.sources)
            with self.problems.blame(entity):
                DescriptionReader(self.catalog, reading).entity(components)

    def read_declared(self) -> None:
        """Reads and builds each declared entity, and keeps its description as its origin."""
        for record in self.new:
            if record.id in self._written:
                record.origin = self.describe(record.id, self._written[record.id])
        # A parent's origin lists its children, so that a reset can bring back one that has gone.
        new_ids = {record.id for record in self.new}
        for record in self.new:
            if record.parent not in new_ids:
                continue
            origin = self.world.records[record.parent].origin
            if origin is not None:
                origin.setdefault("children", []).append([record.id, record.name, record.origin])

    def describe(self, entity: int | None, written: Mapping[str, Any]) -> Plain:
        """Reads and builds what is written of one entity, and returns its description."""
        self._written[entity] = written
        reading = self.reading
        reading.inside = entity
        reading.allows_links = True
        reading.saw_link = False
        try:
            description = self._reader.entity(written)
        except SceneError as error:
            self.problems.add_at(error, entity)
            description = error.salvaged or {}
        self.build(entity, description)
        return strip_marks(description) if reading.saw_link else description

    def build(self, entity: int | None, description: Plain) -> None:
        """Makes the objects of a description. For the world, which is None, only repositories."""
        for name, data in description.get("repositories", {}).items():
            quiet = self.unresolved.is_in_doubt((entity, None), name)
            with self.problems.blame(entity, "repositories", name, quiet=quiet):
                fields = {key: value for key, value in data.items() if key != "type"}
                record = self.catalog.repositories.named(data["type"]).record
                repository = self._decode(record, fields, Address(entity, None, name))
                self.declare_repository(entity, name, repository)
        if entity is None:
            return
        if "tags" in description:
            self.world.set_tags(self.world.records[entity], description["tags"])
        self.attach(entity, self._build_components(entity, description))
        for name, parts in description.get("subsystems", {}).items():
            with self.problems.blame(entity, "subsystems", name):
                self._build_subsystem(entity, name, parts)

    def _build_components(self, entity: int, description: Plain) -> dict[type, Any]:
        written = self._written.get(entity, {})
        components = {}
        for name, data in description.items():
            if entry := self.catalog.components.get(name):
                try:
                    made = self._decode_component(entry, data, entity)
                    components[entry.cls] = _reuse_given(written.get(name), made)
                except SceneError as error:
                    if not self.unresolved.is_in_doubt((entity, None), name):
                        located = entry.record.locate(error, written.get(name))
                        self.problems.add_at(located, entity, name)
        return components

    def note_file(self, path: str) -> None:
        """Notes that the plan depends on a file, whose path is from the root."""
        self.definitions.files.add(path)
        self.reading.sources.note(self.definitions.root / path)

    def attach(self, entity: int, components: dict[type, Any]) -> None:
        """Plans to give an entity the components, and a default of each type that they imply."""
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
        for cls in needed:  # The list grows, since an implied component may imply others.
            if cls not in pending and cls not in record.components:
                pending[cls] = cls()
                needed += self.catalog.implied.get(cls, ())

    def check_values(self, entity: int, components: Iterable[object]) -> None:
        """Validates component objects from esper code. A game's plain ones may hold anything."""
        for component in components:
            entry = self.catalog.components.of(type(component))
            if entry and (entry.record.is_checked or entry.cls.__module__.startswith("shardkit.")):
                with self.problems.blame(entity, entry.name):
                    _reuse_given(component, entry.record.parse(component, self.reading))

    def declare_repository(self, entity: int | None, name: str, repository: object) -> None:
        """Gives a repository to an entity, or to the world if `entity` is None."""
        manager = self.world.manager(entity)
        manager.register(name, repository, DECLARED)
        self.declared.append((manager, name))

    def add_world_repositories(self) -> None:
        """Gives the world the repositories of plugins and stores that it does not have yet."""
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
        """Gives an entity an empty subsystem. Raises `SceneError` if the name is taken."""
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

    def _decode_component(self, entry: Registered, data: Plain, entity: int) -> Any:
        """Makes a component. Data that many entities inherit is decoded once, and then copied."""
        key = (entry.name, id(data))
        if key in self._decoded:
            _, values = self._decoded[key]
            made: Any = object.__new__(entry.cls)
            vars(made).update(values)
            return made
        links_before = len(self.wanted_links)
        made = self._decode(entry.record, data, Address(entity, None, entry.name))
        if entry.record.is_shareable and links_before == len(self.wanted_links):
            self._decoded[key] = data, dict(vars(made))
        return made

    def _decode(self, record: Record, data: Plain, owner: Address) -> Any:
        """Makes an object from its data, and moves the links in that data to `wanted_links`."""
        return record.decode(without_links(record, data, owner, self.wanted_links))

    def forget(self, gone: Container[int]) -> None:
        """Clears references to entities in `gone`, which an old description may still name."""
        owners = [value for table in self.components.values() for value in table.values()]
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
        """Runs the final checks, and raises one `SceneError` for all the plan's problems."""
        find_problems(self)
        self.conclude()

    def conclude(self) -> None:
        """Raises `SceneError` for the problems found so far. If there are none, runs `review`."""
        self.problems.raise_all()
        if self.planner.review is not None:
            self.planner.review(self)

    def abandon(self) -> None:
        """Takes everything that the plan added out of the world again."""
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
        # The ids are given back only if nothing else has taken one meanwhile.
        if self.world.next_id == self._first_id + self._ids_taken:
            self.world.next_id = self._first_id


def _reuse_given(given: Any, made: Any) -> Any:
    """Returns the caller's own component object, updated with the checked values of `made`.

    Returns `made` if the caller gave no such object, or another entity has it already.
    """
    if type(given) is not type(made):
        return made
    is_attached = getattr(given, "_edit", None) is not None or getattr(given, "_row", -1) >= 0
    if is_attached:
        return made
    for name, field in record_of(type(made)).fields.items():
        raw = getattr(given, name)
        read = getattr(made, name)
        # A tuple becomes a Vec2, a name an id, and a mapping its dataclass.
        if field.kind.immutable or type(raw) is not type(read) or imprint(raw) != imprint(read):
            object.__setattr__(given, name, read)
    return given
