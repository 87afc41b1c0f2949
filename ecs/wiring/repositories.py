"""Fills a part's `creates` and `uses` fields with repositories."""

from collections.abc import Iterator
from typing import Any

from ...psr import RepositoryManager, Role, SceneError, record_of
from ...psr.errors import suggest
from ...psr.manager import check_type
from ...psr.names import spelled
from ..catalog import Address, Resolver
from ..world import Part, World, check_name, describe_part, membership

DECLARED = "`repositories`"
"""This is the creator of a repository that a scene declares by itself."""
STORED = "a plugin's store"
"""This is the creator of one that a store saves, and that outlasts each world."""


def repository_fields(part: Part, role: Role) -> Iterator[tuple[str, type]]:
    """Yields the name and the repository's class of each `creates`, or each `uses`, field."""
    for name, (cls, declared) in record_of(type(part)).repositories.items():
        if declared.role is role:
            yield name, cls


def repository_path(part: Part, field: str) -> str:
    """Returns the name or the path of a field's repository, or "" if it was given none."""
    return membership(part).repository_names[field] or ""


def _home(world: World, part: Part, field: str) -> tuple[RepositoryManager, str]:
    """Returns the manager and the name of a repository that `part` creates."""
    path = repository_path(part, field)
    if path.startswith("../"):
        return world.manager(part.entity), path.removeprefix("../")
    if path.startswith("/"):
        return world.repositories, path.removeprefix("/")
    return part.subsystem.repositories, path


def register_created(world: World, part: Part, field: str, repository: Any) -> None:
    """Puts a new repository into its manager, and into the part's `creates` field.

    Raises `SceneError` if its name is taken, or is not a valid one.
    """
    manager, name = _home(world, part, field)
    name = check_name(name, "a created repository's", forbidden="/.")
    manager.register(name, repository, describe_part(part))
    setattr(part, field, repository)


def created_by(part: Part) -> list[Any]:
    """Returns the repositories that a part has created."""
    return [getattr(part, field) for field, _ in repository_fields(part, Role.CREATES)]


def unregister_created(world: World, part: Part) -> list[Any]:
    """Takes the repositories that a part created out of their managers, and returns them."""
    removed = []
    for field, _ in repository_fields(part, Role.CREATES):
        manager, name = _home(world, part, field)
        if name in manager and manager[name] is getattr(part, field):
            removed.append(manager[name])
            manager.remove(name)
    return removed


def find_repository(resolver: Resolver, path: str, cls: type, scope: Address) -> Any:
    """Returns the repository at a path, or the nearest of a name from `scope` outward.

    Raises `SceneError` if there is none, or if it is not a `cls`.
    """
    if "/" in path:
        address = resolver.resolve(path, scope)
        if address.owner is None or address.fields:
            raise SceneError.at(path, f"'{path}' does not name a repository")
        return check_type(path, resolver.owner(address), cls)
    world = resolver.world
    managers = [record.repositories for record in world.lineage(scope.entity)]
    if scope.entity is not None and scope.subsystem is not None:
        managers.insert(0, world.subsystem(scope.entity, scope.subsystem).repositories)
    known: list[str] = []
    for manager in filter(None, (*managers, world.repositories)):
        name = spelled(path, manager)
        if name in manager:
            return check_type(path, manager[name], cls)
        known += manager
    follow_on = resolver.follow_on_error(path, resolver.outward(scope))
    if follow_on:
        raise follow_on
    raise SceneError.at(path, f"no repository is named '{path}'{suggest(path, known)}").dangling()


def look_up(resolver: Resolver, part: Part, field: str, cls: type) -> Any:
    """Returns the repository for a `uses` field, or None if the field names none.

    Raises `SceneError` if the one that it names is not there, or is not a `cls`.
    """
    path = repository_path(part, field)
    scope = Address(part.entity, part.subsystem.name)
    return find_repository(resolver, path, cls, scope) if path else None
