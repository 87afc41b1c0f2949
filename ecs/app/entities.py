"""The methods of `App` that make, find and remove entities and their components."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, TypeVar, overload

from ...psr import SceneError
from ...psr.names import spellings
from ...psr.scalars import Choice, String
from ..catalog import Box
from ..scene import overrides_of
from ..tick import CoreJournal, check_instance, listed, recorded
from ..world import EntityRecord, Transform
from .core import Core

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")

_Without = type | tuple[type, ...]
_NO_CONTEXT = nullcontext()
_SEARCH_DIRECTIONS = Choice(["local", "up", "down", "root"])


class EntityMethods:
    """A base class of `App`, with its methods for entities and components."""

    _core: Core
    _journal: CoreJournal

    def _id(self, entity: int) -> int:
        """Returns an id as a plain int. Raises `SceneError` if the entity does not exist."""
        return self._core.current.world.record(entity).id

    @recorded
    def spawn(
        self,
        prefab: str | list[str] | None = None,
        name: str | None = None,
        *,
        parent: int | None = None,
        **components: Any,
    ) -> int:
        """Makes an entity, from one or more prefabs if given, and returns its id.

        Each other keyword names a component. Its value is written as in a scene file, or is a
        component object. `tags`, `children`, `subsystems`, `repositories`, `remove` and `repeat`
        also work as in a scene file. Raises `SceneError` for any mistake, and then nothing has
        changed.
        """
        core = self._core
        plan = core.planner.plan()
        parent = None if parent is None else self._id(parent)
        with core.operations.begin(), _not_restoring(core):
            with plan.checking():
                written = components if prefab is None else {"prefab": prefab, **components}
                plan.declare(name, written, parent, core.new_expander())
                plan.read_declared()
            record = plan.new[0]
            if prefab is not None or "children" in components:
                # A hot reload of the prefab must leave alone what this call has set.
                record.origin["prefab"] = overrides_of(written)
            else:
                record.shelve_origin()
            core.lifecycle.commit(plan)
        return record.id

    @property
    def next_id(self) -> int:
        """The next entity that is spawned will get this id."""
        return self._core.current.world.next_id

    def reserve_id(self) -> int:
        """Returns an id that no entity has had or will have, for an event to name."""
        self._journal.cut()
        return self._core.current.world.allocate_id()

    def spawn_built(self, batch: Iterable[Iterable[object]], tags: Iterable[str] = ()) -> list[int]:
        """Quickly makes an entity from each list of component objects, and returns their ids.

        It is for plugins that make many entities. Values are not validated, implied components are
        not added, `check` hooks do not run, and the entities cannot be `reset`.
        """
        self._journal.cut()
        core = self._core
        plan = core.planner.plan()
        tags = frozenset(_parse_tags(tags))
        batch = [listed(components, "components") for components in listed(batch, "such lists")]
        tables = [dict(zip(map(type, components), components, strict=True)) for components in batch]
        one_of_each_class = {cls: value for table in tables for cls, value in table.items()}
        for component in one_of_each_class.values():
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

        Fields that refer to it become None. Raises `SceneError` if the entity does not exist.
        """
        self.despawn_all([entity])

    @recorded
    def despawn_all(self, entities: Iterable[int]) -> None:
        """Removes several entities, more quickly than calling `despawn` for each.

        Raises `SceneError`, before any is removed, if one of them does not exist.
        """
        with self._core.operations.begin():
            self._core.lifecycle.despawn(listed(entities, "entities"))

    @recorded
    def reset(self, entity: int) -> None:
        """Puts an entity and its children back as they were spawned, under the same ids.

        Raises `SceneError` if it was not spawned from a description or can no longer be built from
        it, and then nothing has changed.
        """
        with self._core.operations.begin():
            self._core.resetter.rehearse(self._id(entity))
            self._core.resetter.reset(self._id(entity))

    def entity(self, name: str) -> int:
        """Returns the id of the entity with a name, which is `parent/child` for a child.

        Raises `SceneError` if there is none.
        """
        return self._core.current.resolver.entity(String().parse(name))

    def exists(self, entity: int | None) -> bool:
        """Returns whether an entity is in the world."""
        return entity in self._core.current.world.records

    def entities(self) -> list[int]:
        """Returns the ids of all entities, in ascending order."""
        return sorted(self._core.current.world.records)

    def name(self, entity: int) -> str | None:
        """Returns an entity's name, or None. Raises `SceneError` if the entity does not exist."""
        return self._core.current.world.record(entity).name

    def path(self, entity: int) -> str:
        """Returns the path by which `get` and `entity` know an entity, such as `tank/turret`.

        An entity that has no name appears in it by id. Raises `SceneError` if the entity does not
        exist.
        """
        return self._core.current.world.label(self._core.current.world.record(entity).id)

    def tags(self, entity: int) -> frozenset[str]:
        """Returns an entity's tags. Raises `SceneError` if the entity does not exist."""
        return self._core.current.world.record(entity).tags

    @recorded
    def set_tags(self, entity: int, tags: Iterable[str]) -> None:
        """Replaces all of an entity's tags.

        Raises `SceneError` if the entity does not exist, or a tag is not text.
        """
        with self._core.operations.begin():
            world = self._core.current.world
            world.set_tags(world.record(entity), _parse_tags(tags))
            self._core.changes.mark((self._id(entity),))

    def tagged(self, tag: str) -> list[int]:
        """Returns the ids of the entities that have a tag, in ascending order."""
        return self._core.current.world.tagged(tag)

    def parent(self, entity: int) -> int | None:
        """Returns the id of an entity's parent, or None if it has none.

        Raises `SceneError` if the entity does not exist.
        """
        return self._core.current.world.record(entity).parent

    def children(self, entity: int) -> list[int]:
        """Returns the ids of an entity's children, in ascending order.

        Raises `SceneError` if the entity does not exist.
        """
        return sorted(self._core.current.world.record(entity).children)

    @recorded
    def set_parent(self, entity: int, parent: int | None) -> None:
        """Gives an entity another parent, or none, and leaves it where it is in the world.

        Raises `SceneError` if either does not exist, if the entity would be its own ancestor, or if
        the parent already has a child of the same name.
        """
        core = self._core
        record = core.current.world.record(entity)
        entity = record.id
        old_parent = record.parent
        parent = None if parent is None else self._id(parent)
        with core.operations.begin():
            # A trial move refuses a loop or a taken name before any transform is added.
            core.current.world.move(record, parent)
            core.current.world.move(record, old_parent)
            for relative in (entity, parent):
                if relative is not None and not self.has(relative, Transform):
                    self.add_component(relative, Transform())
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
        """Returns the ids of an entity's relatives that match, nearest first, itself included.

        A match has a component, a part or a repository of the class `having`, and has the `tag`.
        Either may be left out. `where` says which relatives are searched: `down` its descendants,
        `up` its ancestors, `local` its children, and `root` the whole tree that it is in. Raises
        `SceneError` if the entity does not exist.
        """
        world = self._core.current.world
        lineage = list(world.lineage(entity))
        where = _SEARCH_DIRECTIONS.parse(where)
        if where == "local":
            records = [world.records[relative] for relative in (entity, *self.children(entity))]
        elif where == "up":
            records = lineage
        elif where == "down":
            records = world.subtree(entity)
        else:
            records = world.subtree(lineage[-1].id)
        return [
            record.id
            for record in records
            if (tag is None or not record.tags.isdisjoint(spellings(tag)))
            and (having is None or _holds_instance(record, having))
        ]

    def bounds(self, entity: int) -> Box | None:
        """Returns `(left, top, right, bottom)` around an entity and its descendants, in the world.

        Returns None if none of them has a size. Raises `SceneError` if the entity does not exist.
        """
        records = self._core.current.world.subtree(entity)
        boxes = [box for box in map(self._bounds_without_children, records) if box]
        if not boxes:
            return None
        left, top, right, bottom = zip(*boxes, strict=True)
        return min(left), min(top), max(right), max(bottom)

    def _bounds_without_children(self, record: EntityRecord) -> Box | None:
        for watch in reversed(self._core.catalog.watches):
            component = record.components.get(watch.cls)
            if watch.bounds and component:
                box = watch.bounds(record.id, component)
                if box:
                    return box
        return None

    def component(self, entity: int, cls: type[A]) -> A:
        """Returns an entity's component of a class. Raises `SceneError` if it has none."""
        found: A | None = self._core.current.world.record(entity).components.get(cls)
        if found is None:
            name = self._core.catalog.component_name(cls)
            raise SceneError(f"entity '{self.path(entity)}' has no {name}")
        return found

    def try_component(self, entity: int | None, cls: type[A]) -> A | None:
        """Returns an entity's component of a class, or None if it has none or does not exist."""
        try:
            record = self._core.current.world.records.get(entity or 0)
        except TypeError:  # It is not hashable, so it is no id.
            return None
        return None if record is None else record.components.get(cls)

    def has(self, entity: int | None, cls: type) -> bool:
        """Returns whether an entity exists and has a component of a class."""
        return self.try_component(entity, cls) is not None

    def components(self, entity: int) -> list[Any]:
        """Returns all of an entity's components. Raises `SceneError` if it does not exist."""
        return list(self._core.current.world.record(entity).components.values())

    @recorded
    def add_component(self, entity: int, component: object) -> None:
        """Gives an entity a component object, and a default of each component that this implies.

        Raises `SceneError` if the component is invalid, or the entity already has one of its class.
        """
        core = self._core
        plan = core.planner.plan()
        entity = self._id(entity)
        cls = type(component)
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
        """Removes an entity's component of a class.

        Raises `SceneError` if the entity has none, or another of its components needs it.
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
        """Yields `(entity, *components)` for each entity that has all the classes, in order of id.

        `without` is a class or a tuple of classes, and entities that have any of them are left out.
        An entity that is despawned during the loop is skipped, and one that is spawned during it is
        not visited. Raises `SceneError` for an argument that is not a class.
        """
        rows = self._core.storage.query(types, self._core.current.world.records)
        if without == ():
            return rows
        classes = without if isinstance(without, tuple | list) else (without,)
        if not all(isinstance(cls, type) for cls in classes):
            raise SceneError("without takes a component class, or a tuple of them")
        for cls in classes:
            rows = _rows_except(rows, self._core.storage.esper.holders(cls))
        return rows


def _rows_except(rows: Iterator[tuple[Any, ...]], entities: set[int]) -> Iterator[tuple[Any, ...]]:
    return (row for row in rows if row[0] not in entities)


def _parse_tags(given: Iterable[str]) -> list[str]:
    """Returns one tag or several as a list. Raises `SceneError` for one that is not text."""
    tags = [given] if isinstance(given, str) else listed(given, "tags")
    return [String().parse(tag) for tag in tags]


def _not_restoring(core: Core) -> AbstractContextManager[None]:
    """Returns a context in which a spawn is an ordinary one, even during a restore.

    A teardown or a host's handler may spawn while a restore empties the old world.
    """
    return core.status.restoring_as(False) if core.status.restoring else _NO_CONTEXT


def _holds_instance(record: EntityRecord, cls: type) -> bool:
    """Returns whether an entity has a component, a part or a repository of a class."""
    if cls in record.components:
        return True
    owners = [*record.components.values(), *(record.repositories or {}).values()]
    for subsystem in record.subsystems.values():
        owners += [*subsystem.parts.values(), *subsystem.repositories.values()]
    return any(isinstance(owner, cls) for owner in owners)
