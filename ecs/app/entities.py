"""The side of `App` that makes, finds and removes entities, components and subsystems."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, TypeVar, overload

from ...psr import RepositoryManager, SceneError
from ...psr.names import spellings
from ...psr.scalars import Choice, String
from ..catalog import Address, Box
from ..scene import Expander, overrides_of
from ..tick import Journal, check_instance, listed, recorded
from ..wiring import find_repository
from ..world import EntityRecord, Part, Subsystem, Transform, check_name
from .core import Core

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")

_Without = type | tuple[type, ...]
_AS_IT_IS = nullcontext()
_WHERE = Choice(["local", "up", "down", "root"])


class Entities:
    _core: Core
    _journal: Journal

    def _id(self, entity: int) -> int:
        """As a plain int. Raises `SceneError` unless it is there."""
        return self._core.current.world.record(entity).id

    def _expander(self) -> Expander:
        return Expander(self._core.current.definitions.sections, self._core.catalog.alternatives)

    @recorded
    def spawn(
        self,
        prefab: str | list[str] | None = None,
        name: str | None = None,
        *,
        parent: int | None = None,
        **components: Any,
    ) -> int:
        """A new entity's id. Values are as in a scene file, or component objects.

        `tags`, `children`, `subsystems`, `repositories`, `remove` and `repeat` work as there.
        Raises `SceneError`, and then nothing has changed.
        """
        core, plan = self._core, self._core.planner.plan()
        parent = None if parent is None else self._id(parent)
        with core.operations.begin(), _apart_from_restoring(core):
            with plan.checking():
                written = components if prefab is None else {"prefab": prefab, **components}
                plan.declare(name, written, parent, self._expander())
                plan.read_declared()
            if prefab is not None or "children" in components:
                plan.new[0].origin["prefab"] = overrides_of(written)
            else:
                plan.new[0].shelve_origin()
            core.lifecycle.commit(plan)
        return plan.new[0].id

    def spawn_built(self, batch: Iterable[Iterable[object]], tags: Iterable[str] = ()) -> list[int]:
        """For plugins: an entity for each set of finished component objects, quickly.

        Nothing is validated or implied, `check` hooks do not run, and there is no `reset`.
        """
        self._journal.cut()
        core, plan, tags = self._core, self._core.planner.plan(), frozenset(_tags(tags))
        batch = [listed(components, "components") for components in listed(batch, "such lists")]
        tables = [dict(zip(map(type, components), components, strict=True)) for components in batch]
        for component in {cls: own for table in tables for cls, own in table.items()}.values():
            check_instance(component, "a component")
        with core.operations.begin():
            for components in tables:
                record = plan.create(None, None)
                if tags:
                    core.current.world.set_tags(record, tags)
                plan.components[record.id] = components
            core.lifecycle.commit(plan)
        return [record.id for record in plan.new]

    def despawn(self, entity: int) -> None:
        """Removes an entity, with its children, subsystems and repositories.

        References to it become None. Raises `SceneError` if it is gone already.
        """
        self.despawn_all([entity])

    @recorded
    def despawn_all(self, entities: Iterable[int]) -> None:
        """As `despawn` for each, but quicker.

        Raises `SceneError`, before any goes, if one is gone already.
        """
        with self._core.operations.begin():
            self._core.lifecycle.despawn(listed(entities, "entities"))

    @recorded
    def reset(self, entity: int) -> None:
        """Puts an entity and its children back as they were spawned, under the same ids.

        Raises `SceneError`, and then nothing has changed.
        """
        with self._core.operations.begin():
            self._core.resetter.rehearse(self._id(entity))
            self._core.resetter.reset(self._id(entity))

    def entity(self, name: str) -> int:
        """The id of a named entity; `parent/child` for a child. Raises `SceneError`."""
        return self._core.current.resolver.entity(String().parse(name))

    def exists(self, entity: int | None) -> bool:
        """Whether the entity is in the world."""
        return entity in self._core.current.world.records

    def entities(self) -> list[int]:
        """Every entity's id, in order."""
        return sorted(self._core.current.world.records)

    def name(self, entity: int) -> str | None:
        """Its name, or None. Raises `SceneError` if the entity is not there."""
        return self._core.current.world.record(entity).name

    def path(self, entity: int) -> str:
        """What `get` and `entity` know it by: its names, or ids where it has none.

        Raises `SceneError` if the entity is not there.
        """
        return self._core.current.world.label(self._core.current.world.record(entity).id)

    def tags(self, entity: int) -> frozenset[str]:
        """Its tags. Raises `SceneError` if the entity is not there."""
        return self._core.current.world.record(entity).tags

    @recorded
    def set_tags(self, entity: int, tags: Iterable[str]) -> None:
        """Replaces its tags.

        Raises `SceneError` for a missing entity, or a tag that is not text.
        """
        with self._core.operations.begin():
            self._core.current.world.set_tags(self._core.current.world.record(entity), _tags(tags))
            self._core.changes.mark((self._id(entity),))

    def tagged(self, tag: str) -> list[int]:
        """The entities that have a tag, in order of id."""
        return self._core.current.world.tagged(tag)

    def parent(self, entity: int) -> int | None:
        """Its parent's id, or None. Raises `SceneError` if the entity is not there."""
        return self._core.current.world.record(entity).parent

    def children(self, entity: int) -> list[int]:
        """Its children's ids, in order. Raises `SceneError` if the entity is not there."""
        return sorted(self._core.current.world.record(entity).children)

    @recorded
    def set_parent(self, entity: int, parent: int | None) -> None:
        """Gives an entity another parent, or none.

        It stays where it is in the world. Raises `SceneError` for a loop, or if the parent has a
        child of that name.
        """
        core = self._core
        record = core.current.world.record(entity)
        entity, before = record.id, record.parent
        parent = None if parent is None else self._id(parent)
        with core.operations.begin():
            core.current.world.move(record, parent)  # which refuses a loop or a taken name
            core.current.world.move(record, before)
            for end in (entity, parent):
                if end is not None and not self.has(end, Transform):
                    self.add_component(end, Transform())
            core.current.world.move(record, parent)
            core.poses.set_parent(entity, parent)
            core.changes.mark((entity,))

    def search(
        self,
        entity: int,
        having: type | None = None,
        *,
        tag: str | None = None,
        where: Literal["local", "up", "down", "root"] = "down",
    ) -> list[int]:
        """The relatives, nearest first, that have a type of component, part or repository, and a
        tag.

        `local` is the entity and its children; `root` is the whole tree that it is in. Raises
        `SceneError` if the entity is not there.
        """
        world = self._core.current.world
        lineage = list(world.lineage(entity))
        where = _WHERE.parse(where)
        if where == "local":
            records = [world.records[each] for each in (entity, *self.children(entity))]
        elif where == "up":
            records = lineage
        else:
            records = world.subtree(entity if where == "down" else lineage[-1].id)
        return [
            record.id
            for record in records
            if (tag is None or not record.tags.isdisjoint(spellings(tag)))
            and (having is None or _has(record, having))
        ]

    def bounds(self, entity: int) -> Box | None:
        """The box in the world around an entity and its descendants; None if none has a size.

        Raises `SceneError` if the entity is not there.
        """
        boxes = list(filter(None, map(self._own_bounds, self._core.current.world.subtree(entity))))
        if not boxes:
            return None
        left, top, right, bottom = zip(*boxes, strict=True)
        return min(left), min(top), max(right), max(bottom)

    def _own_bounds(self, record: EntityRecord) -> Box | None:
        for watch in reversed(self._core.catalog.watches):
            component = record.components.get(watch.cls)
            if watch.bounds and component and (box := watch.bounds(record.id, component)):
                return box
        return None

    def component(self, entity: int, cls: type[A]) -> A:
        """The entity's component of a class. Raises `SceneError` if it has none."""
        found: A | None = self._core.current.world.record(entity).components.get(cls)
        if found is None:
            name = self._core.catalog.component_name(cls)
            raise SceneError(f"entity '{self.path(entity)}' has no {name}")
        return found

    def try_component(self, entity: int | None, cls: type[A]) -> A | None:
        """The entity's component of a class. None if it has none, or is gone."""
        try:
            record = self._core.current.world.records.get(entity or 0)
        except TypeError:  # which no id is
            return None
        return None if record is None else record.components.get(cls)

    def has(self, entity: int | None, cls: type) -> bool:
        """Whether the entity is there and has a component of that class."""
        return self.try_component(entity, cls) is not None

    def components(self, entity: int) -> list[Any]:
        """All of its component objects. Raises `SceneError` if the entity is not there."""
        return list(self._core.current.world.record(entity).components.values())

    @recorded
    def add_component(self, entity: int, component: object) -> None:
        """Adds a component object, and any that it implies.

        Raises `SceneError` if it is invalid, or if the entity has one of its type already.
        """
        core, plan = self._core, self._core.planner.plan()
        entity, cls = self._id(entity), type(component)
        if cls in core.current.world.record(entity).components:
            name = core.catalog.component_name(cls)
            raise SceneError(f"entity '{self.path(entity)}' has a {name} already")
        with core.operations.begin():
            with plan.checking():
                if entry := core.catalog.components.of(cls):
                    plan.describe(entity, {entry.name: component})
                else:
                    plan.attach(entity, {cls: component})
            core.lifecycle.commit(plan)

    @recorded
    def remove_component(self, entity: int, cls: type) -> None:
        """Removes the component of a class.

        Raises `SceneError` if the entity has none, or another component needs it.
        """
        with self._core.operations.begin():
            self._core.lifecycle.remove_component(self._id(entity), cls)

    @overload
    def query(self, a: type[A], /, *, without: _Without = ()) -> Iterator[tuple[int, A]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: _Without = ()
    ) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: _Without = ()
    ) -> Iterator[tuple[int, A, B, C]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: _Without = ()
    ) -> Iterator[tuple[int, A, B, C, D]]: ...
    @overload
    def query(
        self, a: type, /, *more: type, without: _Without = ()
    ) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *types: type, without: _Without = ()) -> Iterator[tuple[Any, ...]]:
        """`(entity, components...)` for each entity with all the types, in order of id.

        An entity despawned during the loop is skipped, and one spawned during it is not visited.
        `without` is a class or a tuple of them, of which it must have none.
        Raises `SceneError` for what is not a class.
        """
        rows = self._core.storage.query(types, self._core.current.world.records)
        if without == ():
            return rows
        classes = without if isinstance(without, tuple | list) else (without,)
        if not all(isinstance(cls, type) for cls in classes):
            raise SceneError("without takes a component class, or a tuple of them")
        for cls in classes:
            rows = _lacking(rows, self._core.storage.esper.holders(cls))
        return rows

    def subsystem(self, entity: int, name: str) -> Subsystem:
        """An entity's subsystem, by name. Raises `SceneError` if it has none of that name."""
        return self._core.current.world.subsystem(entity, name)

    def subsystems(self, entity: int) -> list[Subsystem]:
        """All of its subsystems. Raises `SceneError` if the entity is not there."""
        return list(self._core.current.world.record(entity).subsystems.values())

    def parts(self) -> list[Part]:
        """Every part that is running."""
        return self._core.subsystems.running()

    @recorded
    def add_subsystem(self, entity: int, name: str, parts: str | Mapping[str, Any]) -> Subsystem:
        """Starts a subsystem on an entity.

        `parts` is written as in a scene file, or names an entry of its `subsystems`. Raises
        `SceneError`, and then nothing has changed.
        """
        core, plan = self._core, self._core.planner.plan()
        entity, name = self._id(entity), check_name(name, "a subsystem's", "/.")
        with core.operations.begin():
            with plan.checking():
                written = {"prefab": parts} if isinstance(parts, str) else parts
                expanded = self._expander().expand("subsystems", written)
                plan.describe(entity, {"subsystems": {name: expanded}})
            core.lifecycle.commit(plan)
        return plan.subsystems[0]

    @recorded
    def remove_subsystem(self, entity: int, name: str) -> None:
        """Tears a subsystem down.

        Parts elsewhere that use its repositories wait until such repositories are back. Raises
        `SceneError` if there is none of that name.
        """
        with self._core.operations.begin():
            self._core.subsystems.stop([self.subsystem(entity, name)])

    @recorded
    def enable_subsystem(self, entity: int, name: str, enabled: bool = True) -> None:
        """Switches a subsystem on or off.

        A disabled one keeps its state, but neither updates, listens nor feeds inputs. Raises
        `SceneError` if there is none of that name.
        """
        with self._core.operations.begin():
            self._core.subsystems.enable(self.subsystem(entity, name), bool(enabled))

    def repositories(self, entity: int | None = None) -> RepositoryManager:
        """An entity's own repositories by name, or the world's.

        Raises `SceneError` if the entity is not there.
        """
        return self._core.current.world.manager(entity)

    def repository(self, path: str, cls: type[A]) -> A:
        """A repository by path, such as `red_team/armoury`. Raises `SceneError`."""
        found: A = find_repository(self._core.current.resolver, path, cls, Address())
        return found


def _lacking(rows: Iterator[tuple[Any, ...]], holders: set[int]) -> Iterator[tuple[Any, ...]]:
    return (row for row in rows if row[0] not in holders)


def _tags(given: Iterable[str]) -> list[str]:
    return [
        String().parse(tag)
        for tag in ([given] if isinstance(given, str) else listed(given, "tags"))
    ]


def _apart_from_restoring(core: Core) -> AbstractContextManager[None]:
    """A teardown or a host's handler may spawn while a restore empties the old world."""
    return core.status.restoring_as(False) if core.status.restoring else _AS_IT_IS


def _has(record: EntityRecord, cls: type) -> bool:
    if cls in record.components:
        return True
    owners = [*record.components.values(), *(record.repositories or {}).values()]
    for subsystem in record.subsystems.values():
        owners += [*subsystem.parts.values(), *subsystem.repositories.values()]
    return any(isinstance(owner, cls) for owner in owners)
