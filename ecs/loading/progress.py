"""Keeps what play has changed, such as ammunition and health, when a reload rebuilds a thing."""

from collections.abc import Callable, Iterable
from typing import Any

from ...psr import Role, record_of
from ...psr.plain import imprint
from ..catalog import Catalog
from ..wiring import DECLARED, Absent, repository_fields, repository_path, set_fields
from ..world import EntityRecord, Part, Subsystem, World, call_part

_Place = tuple[int, str | None, str]
"""An entity, perhaps one of its subsystems, and the name of a part or a repository there."""


class Progress:
    """Holds on to parts and repositories that are about to go, and fills their successors."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._parts: dict[_Place, Part] = {}
        self._repositories: dict[_Place, object] = {}
        self._tags: dict[int, frozenset[str]] = {}

    def keep_entity(self, record: EntityRecord) -> None:
        """Notes an entity's tags, repositories and subsystems, before it is reset."""
        self._tags[record.id] = record.tags
        self._repositories |= _declared_repositories(record)
        for subsystem in record.subsystems.values():
            self.keep_subsystem(subsystem)

    def keep_subsystem(self, subsystem: Subsystem) -> None:
        """Notes a subsystem's parts and repositories, before it is torn down."""
        for name, part in subsystem.parts.items():
            self._parts[subsystem.entity, subsystem.name, name] = part
        self._repositories |= _created_repositories(subsystem)

    def give_to_entity(self, record: EntityRecord) -> None:
        """Gives an entity that has been reset what `keep_entity` noted."""
        if record.id in self._tags:
            self._world.set_tags(record, self._tags[record.id])
        self._fill(_declared_repositories(record))
        for subsystem in record.subsystems.values():
            self.give_to_subsystem(subsystem)

    def give_to_subsystem(self, subsystem: Subsystem) -> None:
        """Gives a new subsystem what the parts and repositories of the same names held."""
        self._fill(_created_repositories(subsystem))
        for name, part in subsystem.parts.items():
            earlier = self._parts.get((subsystem.entity, subsystem.name, name))
            if earlier is not None and type(earlier) is type(part):
                self._copy(earlier, part, _fields_with_role(part, Role.STATE, Role.OUTPUT))
                _announce_changed_parameters(earlier, part)

    def _fill(self, repositories: dict[_Place, object]) -> None:
        """Copies into each repository the values of the one that was kept from the same place."""
        for place, repository in repositories.items():
            earlier = self._repositories.get(place)
            if type(earlier) is type(repository):
                self._copy(earlier, repository, record_of(type(repository)).fields)

    def _copy(self, source: object, target: object, names: Iterable[str]) -> None:
        """Copies the named fields, and clears references to entities that have gone."""
        set_fields(target, {name: getattr(source, name) for name in names})
        record_of(type(target)).forget(target, Absent(self._world))


def start_reload_hooks(catalog: Catalog, world: World) -> Callable[[], None]:
    """Runs the plugins' `reloading` hooks, each of which returns a function for afterward.

    Returns one function that calls all of those, for the components that are still there by then.
    """
    finishers = [
        (record.id, watch.cls, watch.reloading(record.id, record.components[watch.cls]))
        for watch in catalog.watches
        if watch.reloading is not None
        for _, record in sorted(world.records.items())
        if watch.cls in record.components
    ]

    def finish() -> None:
        for entity, cls, finisher in finishers:
            record = world.records.get(entity)
            if record is not None and cls in record.components:
                finisher(record.components[cls])

    return finish


def _fields_with_role(owner: object, *roles: Role) -> list[str]:
    fields = record_of(type(owner)).fields
    return [name for name, field in fields.items() if field.declaration.role in roles]


def _announce_changed_parameters(earlier: Part, part: Part) -> None:
    """Lets a part adapt the repositories that it has taken over to its new parameters."""
    for name in _fields_with_role(part, Role.PARAMETER):
        if imprint(getattr(earlier, name)) != imprint(getattr(part, name)):
            call_part(part, "reinit", name)


def _declared_repositories(record: EntityRecord) -> dict[_Place, Any]:
    manager = record.repositories
    if manager is None:
        return {}
    names = [name for name in manager if manager.creator(name) == DECLARED]
    return {(record.id, None, name): manager[name] for name in names}


def _created_repositories(subsystem: Subsystem) -> dict[_Place, Any]:
    return {
        (subsystem.entity, subsystem.name, repository_path(part, field)): getattr(part, field)
        for part in subsystem.parts.values()
        for field, _ in repository_fields(part, Role.CREATES)
    }
