"""Which entities there are: their ids, names, tags and parents."""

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
"""Shared until there is a first. Empty dicts between components would slow every query."""


class EntityRecord:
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
        self.tags = _NO_TAGS
        self.subsystems: dict[str, Subsystem] = _NONE_YET
        self.repositories: RepositoryManager | None = None
        self._origin: Plain = None

    @property
    def origin(self) -> Plain:
        """The description that it was spawned from, which `reset` goes back to. Never mutated."""
        if type(self._origin) is bytes:
            self._origin = thaw(Frozen(self._origin, []))
        return self._origin

    @origin.setter
    def origin(self, origin: Plain) -> None:
        self._origin = origin

    def shelve_origin(self) -> None:
        """Until it is needed. Its dicts would lie between the components, and slow each query."""
        if not (frozen := freeze(self._origin)).arrays:
            self._origin = frozen.rest


def check_name(name: object, what: str, forbidden: str = "/") -> str:
    if not isinstance(name, str) or name.strip(". ") == "" or any(c in name for c in forbidden):
        marks = " or ".join(f"'{mark}'" for mark in forbidden)
        raise SceneError.at(name, f"{what} name is text with no {marks} in it, not {show(name)}")
    return str(name)


class World:
    """A load builds a new one on the side, so that a failure leaves the running one alone."""

    def __init__(self, next_id: int = 1) -> None:
        self.records: dict[int, EntityRecord] = {}
        self.repositories = RepositoryManager()
        self.next_id = next_id
        self.history = object()
        """Shared with the world that this one was re-seated from."""
        self._named: dict[tuple[int | None, str], int] = {}
        self._tagged: dict[str, set[int]] = {}

    def continues(self, other: "World") -> bool:
        return self.history is other.history

    def overlay(self, hiding: Iterable[object]) -> "World":
        """A world for a trial, which shows this one less some of its own repositories."""
        trial, hidden = World(self.next_id), set(map(id, hiding))
        vars(trial).update(records=ChainMap({}, self.records), _named=ChainMap({}, self._named))
        for name, repository in self.repositories.items():
            if id(repository) not in hidden:
                trial.repositories.register(name, repository, self.repositories.creator(name))
        return trial

    def stand_in(self, record: EntityRecord, parent: int | None) -> None:
        """In an overlay, it hides the record of its id. Parents come first."""
        record.parent = parent
        self.records[record.id] = record
        if record.name is not None:
            self._named[parent, record.name] = record.id
        if parent is not None and record.id not in (above := self.records[parent]).children:
            above.children = above.children | {record.id: None}

    def allocate_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1

    def record(self, entity: int) -> EntityRecord:
        try:
            return self.records[entity]
        except (KeyError, TypeError):
            if isinstance(entity, int) and 0 < entity < self.next_id:
                raise GoneError(f"entity {entity} has been despawned") from None
            hint = "; entity(name) gives a name's id" if isinstance(entity, str) else ""
            raise SceneError(f"there is no entity with the id {show(entity)}{hint}") from None

    def add(self, record: EntityRecord, parent: int | None) -> None:
        self._enter(record, parent)
        self.records[record.id] = record

    def remove(self, record: EntityRecord) -> None:
        self._leave(record)
        self.set_tags(record, ())
        del self.records[record.id]

    def move(self, record: EntityRecord, parent: int | None) -> None:
        if parent is not None and record in self.lineage(parent):
            raise SceneError(f"{self.label(record.id)} cannot be a child of itself")
        if parent != record.parent:
            self._check_free(record, parent)
            self._leave(record)
            self._enter(record, parent)

    def rename(self, record: EntityRecord, name: str | None) -> None:
        self._leave(record)
        record.name = name
        self._enter(record, record.parent)

    def _check_free(self, record: EntityRecord, parent: int | None) -> None:
        if record.name is not None and (parent, record.name) in self._named:
            raise SceneError(f"there is already an entity named '{record.name}'")

    def _enter(self, record: EntityRecord, parent: int | None) -> None:
        self._check_free(record, parent)
        if parent is not None:
            above = self.record(parent)
            parent = above.id  # which may have been given as numpy's kind of integer
            above.children = above.children or {}
            above.children[record.id] = None
        if record.name is not None:
            self._named[parent, record.name] = record.id
        record.parent = parent

    def _leave(self, record: EntityRecord) -> None:
        if record.parent in self.records:
            del self.records[record.parent].children[record.id]
        if record.name is not None:
            del self._named[record.parent, record.name]

    def child(self, parent: int | None, name: str) -> int | None:
        found = (self._named.get((parent, each)) for each in spellings(name))
        return self._named.get((parent, name)) or next(filter(None, found), None)

    def child_names(self, parent: int | None) -> list[str]:
        return [name for owner, name in self._named if owner == parent]

    def set_tags(self, record: EntityRecord, tags: Iterable[str]) -> None:
        for tag in record.tags:
            self._tagged[tag].discard(record.id)
            if not self._tagged[tag]:
                del self._tagged[tag]
        record.tags = frozenset(tags) or _NO_TAGS
        for tag in record.tags:
            self._tagged.setdefault(tag, set()).add(record.id)

    def tagged(self, tag: str) -> list[int]:
        return sorted({entity for each in spellings(tag) for entity in self._tagged.get(each, ())})

    def tags_in_use(self) -> list[str]:
        """Returns each tag that an entity has."""
        return [tag for tag, holders in self._tagged.items() if holders]

    def manager(self, entity: int | None) -> RepositoryManager:
        """An entity's master manager, made on first use; the world's for None."""
        if entity is None:
            return self.repositories
        record = self.record(entity)
        if record.repositories is None:
            record.repositories = RepositoryManager(self.repositories)
        return record.repositories

    def subsystem(self, entity: int, name: str) -> Subsystem:
        subsystems = self.record(entity).subsystems
        if not isinstance(name, str) or (name := spelled(name, subsystems)) not in subsystems:
            hint = suggest(name, subsystems)
            raise SceneError(f"entity '{self.label(entity)}' has no subsystem '{name}'{hint}")
        return subsystems[name]

    def lineage(self, entity: int | None) -> Iterator[EntityRecord]:
        """The entity, its parent, and so on up."""
        while entity is not None:
            record = self.record(entity)
            yield record
            entity = record.parent

    def subtree(self, entity: int) -> list[EntityRecord]:
        """The entity and its descendants, parents first."""
        found = [self.record(entity)]
        for record in found:
            if record.children:
                found += [self.records[child] for child in sorted(record.children)]
        return found

    def label(self, entity: int) -> str:
        """Its path, with ids where there are no names."""
        if entity not in self.records:
            return str(entity)
        return "/".join(reversed([r.name or str(r.id) for r in self.lineage(entity)]))


class Changes:
    def __init__(self) -> None:
        self.readers: list[set[int]] = []
        """For each authority and recorder: the entities to look at again; 0 is the world."""

    def mark(self, entities: Iterable[int | None]) -> None:
        if self.readers:
            marked = [entity or 0 for entity in entities]
            for own in self.readers:
                own.update(marked)
