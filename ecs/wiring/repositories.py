"""How a part's `creates` and `uses` fields come to hold repositories."""

from collections.abc import Iterator
from typing import Any

from ...psr import RepositoryManager, Role, SceneError, record_of
from ...psr.errors import suggest
from ...psr.manager import check_type
from ...psr.names import spelled
from ..catalog import Address, Resolver
from ..world import Part, World, check_name, describe_part, membership

DECLARED = "`repositories`"
"""The creator of a repository that a scene declares by itself."""
STORED = "a plugin's store"
"""The creator of one that a store saves, and that stays the same object from world to world."""


def repository_fields(part: Part, role: Role) -> Iterator[tuple[str, type]]:
    for name, (cls, declared) in record_of(type(part)).repositories.items():
        if declared.role is role:
            yield name, cls


def repository_path(part: Part, field: str) -> str:
    """Empty for an optional one that was not named."""
    return membership(part).repository_names[field] or ""


def home(world: World, part: Part, field: str) -> tuple[RepositoryManager, str]:
    """The manager and the name of a repository that `part` creates."""
    path = repository_path(part, field)
    if path.startswith("../"):
        return world.manager(part.entity), path[3:]
    if path.startswith("/"):
        return world.repositories, path[1:]
    return part.subsystem.repositories, path


def register_created(world: World, part: Part, field: str, repository: Any) -> None:
    manager, name = home(world, part, field)
    manager.register(
        check_name(name, "a created repository's", "/."), repository, describe_part(part)
    )
    setattr(part, field, repository)


def created_by(part: Part) -> list[Any]:
    return [getattr(part, field) for field, _ in repository_fields(part, Role.CREATES)]


def unregister_created(world: World, part: Part) -> list[Any]:
    """Removes what `part` created, and returns it."""
    removed = []
    for field, _ in repository_fields(part, Role.CREATES):
        manager, name = home(world, part, field)
        if name in manager and manager[name] is getattr(part, field):
            removed.append(manager[name])
            manager.remove(name)
    return removed


def find_repository(resolver: Resolver, path: str, cls: type, scope: Address) -> Any:
    """By name, in each manager from `scope` outward, or by path. Raises `SceneError`."""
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
        if (name := spelled(path, manager)) in manager:
            return check_type(path, manager[name], cls)
        known += manager
    message = f"no repository is named '{path}'{suggest(path, known)}"
    raise (
        resolver.follow_on_error(path, resolver.outward(scope))
        or SceneError.at(path, message).dangling()
    )


def look_up(resolver: Resolver, part: Part, field: str, cls: type) -> Any:
    """What a `uses` field is to hold: None if it names nothing."""
    path = repository_path(part, field)
    scope = Address(part.entity, part.subsystem.name)
    return find_repository(resolver, path, cls, scope) if path else None
