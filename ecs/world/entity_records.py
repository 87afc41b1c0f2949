"""The world's entities, with their ids, names, tags and parents."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import Any

from ...psr import Plain, RepositoryManager, SceneError
from ...psr.errors import GoneError, suggest
from ...psr.names import spelled, spellings
from ...psr.source import show
from .frozen_data import Frozen, freeze, thaw
from .parts import Subsystem

_NO_TAGS: frozenset[str] = frozenset()
_NONE_YET: dict[Any, Any] = {}
"""Records share this until they need a dict. Empty dicts between components slow queries."""


class EntityRecord:
    """Holds everything that belongs to one entity."""

    __slots__ = (
        "_origin",
        "children",
        "components",
        "id",
        "name",
        "parent",
        "repositories",
        "subsystems",
        "tags",
    )

    def __init__(self, entity: int, components: dict[type, Any], name: str | None) -> None:
        self.id = entity
        self.components = components
        self.name = name
        self.parent: int | None = None
        self.children: dict[int, None] = _NONE_YET
        """This is an ordered set of their ids."""
        self.tags = _NO_TAGS
        self.subsystems: dict[str, Subsystem] = _NONE_YET
        self.repositories: RepositoryManager | None = None
        """This is None until `World.manager` is first asked for it."""
        self._origin: Plain = None

    @property
    def origin(self) -> Plain:
        """Returns the description that it was spawned from, which `reset` goes back to.

        The description must not be changed.
        """
        if type(self._origin) is bytes:
            self._origin = thaw(Frozen(self._origin, []))
        return self._origin

    @origin.setter
    def origin(self, origin: Plain) -> None:
        self._origin = origin

    def shelve_origin(self) -> None:
        """Keeps the origin as bytes until it is needed, unless it holds arrays.

        Its dicts would lie between the components in memory, and slow each query.
        """
        frozen = freeze(self._origin)
        if not frozen.arrays:
            self._origin = frozen.rest


def check_name(name: object, what: str, forbidden: str = "/") -> str:
    """Returns the name as a plain `str`. Raises `SceneError` if it could not be part of a path.

    `what` starts the message, as in "an entity's".
    """
    if isinstance(name, str) and name.strip(". ") and not any(mark in name for mark in forbidden):
        return str(name)
    marks = " or ".join(f"'{mark}'" for mark in forbidden)
    raise SceneError.at(name, f"{what} name is text with no {marks} in it, not {show(name)}")


class World:
    """Holds the entities' records, finds them by name or tag, and has the world's repositories.

    A load builds a new one on the side, so that a failure leaves the running one alone.
    """

    def __init__(self, next_id: int = 1) -> None:
        self.records: dict[int, EntityRecord] = {}
        self.repositories = RepositoryManager()
        self.next_id = next_id
        self.history = object()
        """This token is shared with any world that this one was rebuilt from in place."""
        self._named: dict[tuple[int | None, str], int] = {}
        """This gives an entity's id by its parent and its name."""
        self._tagged: dict[str, set[int]] = {}

    def continues(self, other: "World") -> bool:
        """Returns whether this world and the other are stages of one unbroken run."""
        return self.history is other.history

    def overlay(self, hiding: Iterable[object]) -> "World":
        """Returns a world for a trial, which shows this one but keeps new records to itself.

        The world's repositories that are in `hiding` are left out of it.
        """
        trial = World(self.next_id)
        # Set through `vars`, since a ChainMap serves as a dict here but is not one to mypy.
        vars(trial).update(records=ChainMap({}, self.records), _named=ChainMap({}, self._named))
        hidden_ids = set(map(id, hiding))
        for name, repository in self.repositories.items():
            if id(repository) not in hidden_ids:
                trial.repositories.register(name, repository, self.repositories.creator(name))
        return trial

    def stand_in(self, record: EntityRecord, parent: int | None) -> None:
        """Puts a record into an overlay, where it hides the one of its id. Parents come first."""
        record.parent = parent
        self.records[record.id] = record
        if record.name is not None:
            self._named[parent, record.name] = record.id
        if parent is not None:
            parent_record = self.records[parent]
            if record.id not in parent_record.children:
                parent_record.children = parent_record.children | {record.id: None}

    def allocate_id(self) -> int:
        """Returns an id that no entity has had."""
        self.next_id += 1
        return self.next_id - 1

    def record(self, entity: int) -> EntityRecord:
        """Returns an entity's record.

        Raises `GoneError` if it has been despawned, and `SceneError` if there never was one.
        """
        try:
            return self.records[entity]
        except (KeyError, TypeError):
            if isinstance(entity, int) and 0 < entity < self.next_id:
                raise GoneError(f"entity {entity} has been despawned") from None
            hint = "; entity(name) gives a name's id" if isinstance(entity, str) else ""
            raise SceneError(f"there is no entity with the id {show(entity)}{hint}") from None

    def add(self, record: EntityRecord, parent: int | None) -> None:
        """Adds an entity. Raises `SceneError` if its parent is missing or its name is taken."""
        self._enter(record, parent)
        self.records[record.id] = record

    def remove(self, record: EntityRecord) -> None:
        """Takes an entity out, with its name and its tags."""
        self._leave(record)
        self.set_tags(record, ())
        del self.records[record.id]

    def move(self, record: EntityRecord, parent: int | None) -> None:
        """Gives an entity another parent.

        Raises `SceneError` if that would make a loop, or if its name is taken there.
        """
        if parent is not None and record in self.lineage(parent):
            raise SceneError(f"{self.label(record.id)} cannot be a child of itself")
        if parent != record.parent:
            self._check_name_is_free(record.name, parent)
            self._leave(record)
            self._enter(record, parent)

    def rename(self, record: EntityRecord, name: str | None) -> None:
        """Gives an entity another name, or none. Raises `SceneError` if the name is taken."""
        if name != record.name:
            self._check_name_is_free(name, record.parent)
        self._leave(record)
        record.name = name
        self._enter(record, record.parent)

    def _check_name_is_free(self, name: str | None, parent: int | None) -> None:
        if name is not None and (parent, name) in self._named:
            raise SceneError(f"there is already an entity named '{name}'")

    def _enter(self, record: EntityRecord, parent: int | None) -> None:
        """Enters a record among its parent's children, and under its name."""
        self._check_name_is_free(record.name, parent)
        if parent is not None:
            parent_record = self.record(parent)
            parent = parent_record.id  # which may have been given as numpy's kind of integer
            if not parent_record.children:
                parent_record.children = {}  # in place of the shared one
            parent_record.children[record.id] = None
        if record.name is not None:
            self._named[parent, record.name] = record.id
        record.parent = parent

    def _leave(self, record: EntityRecord) -> None:
        """Undoes `_enter`."""
        if record.parent in self.records:
            del self.records[record.parent].children[record.id]
        if record.name is not None:
            del self._named[record.parent, record.name]

    def child(self, parent: int | None, name: str) -> int | None:
        """Returns the id of a parent's child of that name, or None. A root's parent is None."""
        for spelling in spellings(name):
            entity = self._named.get((parent, spelling))
            if entity:
                return entity
        return None

    def child_names(self, parent: int | None) -> list[str]:
        """Returns the names of a parent's children, or of the roots for None."""
        return [name for owner, name in self._named if owner == parent]

    def set_tags(self, record: EntityRecord, tags: Iterable[str]) -> None:
        """Replaces all of an entity's tags."""
        for tag in record.tags:
            self._tagged[tag].discard(record.id)
            if not self._tagged[tag]:
                del self._tagged[tag]
        record.tags = frozenset(tags) or _NO_TAGS
        for tag in record.tags:
            self._tagged.setdefault(tag, set()).add(record.id)

    def tagged(self, tag: str) -> list[int]:
        """Returns the entities that have a tag, in the order of their ids."""
        entities: set[int] = set()
        for spelling in spellings(tag):
            entities.update(self._tagged.get(spelling, ()))
        return sorted(entities)

    def tags_in_use(self) -> list[str]:
        """Returns each tag that an entity has."""
        return [tag for tag, holders in self._tagged.items() if holders]

    def manager(self, entity: int | None) -> RepositoryManager:
        """Returns an entity's manager of repositories, made on first use, or else the world's."""
        if entity is None:
            return self.repositories
        record = self.record(entity)
        if record.repositories is None:
            record.repositories = RepositoryManager(self.repositories)
        return record.repositories

    def subsystem(self, entity: int, name: str) -> Subsystem:
        """Returns an entity's subsystem. Raises `SceneError` if it has none of that name."""
        subsystems = self.record(entity).subsystems
        if isinstance(name, str):
            name = spelled(name, subsystems)
            if name in subsystems:
                return subsystems[name]
        hint = suggest(name, subsystems)
        raise SceneError(f"entity '{self.label(entity)}' has no subsystem '{name}'{hint}")

    def lineage(self, entity: int | None) -> Iterator[EntityRecord]:
        """Yields the records of the entity, its parent, and so on up."""
        while entity is not None:
            record = self.record(entity)
            yield record
            entity = record.parent

    def subtree(self, entity: int) -> list[EntityRecord]:
        """Returns the records of the entity and its descendants, parents first."""
        found = [self.record(entity)]
        for record in found:  # the list grows as it is walked
            if record.children:
                found += [self.records[child] for child in sorted(record.children)]
        return found

    def label(self, entity: int) -> str:
        """Returns an entity's path, with ids where there are no names."""
        if entity not in self.records:
            return str(entity)
        names = [record.name or str(record.id) for record in self.lineage(entity)]
        return "/".join(reversed(names))


class Changes:
    """Notes which entities have changed, for those who send or record only the differences."""

    def __init__(self) -> None:
        self.readers: list[set[int]] = []
        """Each reader has a set of the entities to look at again, in which 0 is the world."""

    def mark(self, entities: Iterable[int | None]) -> None:
        """Tells every reader that these entities have changed. None stands for the world."""
        if self.readers:
            marked = [entity or 0 for entity in entities]
            for reader in self.readers:
                reader.update(marked)
