"""A manager keeps the process state repositories of one subsystem, entity or world, by name."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from .errors import SceneError, suggest

R = TypeVar("R")


class RepositoryManager(Mapping[str, Any]):
    """A read-only mapping of the repositories of one subsystem, entity or world.

    `find` also searches the masters above it.
    """

    __slots__ = ("_creators", "_repositories", "master")

    def __init__(self, master: "RepositoryManager | None" = None) -> None:
        self.master = master
        """This is the manager of the enclosing entity or world, if there is one."""
        self._repositories: dict[str, Any] = {}
        self._creators: dict[str, str] = {}

    def __getitem__(self, name: str) -> Any:
        return self._repositories[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._repositories)

    def __len__(self) -> int:
        return len(self._repositories)

    def register(self, name: str, repository: object, creator: str) -> None:
        """Adds a repository. Raises `SceneError` if the name is taken.

        `creator` says what made it, in words for messages.
        """
        if name in self._repositories:
            raise SceneError(
                f"the repository '{name}' has two creators: {self._creators[name]} and {creator}"
            )
        self._repositories[name] = repository
        self._creators[name] = creator

    def remove(self, name: str) -> None:
        """Takes a repository out. Raises `KeyError` if there is none of that name."""
        del self._repositories[name]
        del self._creators[name]

    def creator(self, name: str) -> str:
        """Returns what made a repository, in words. Raises `KeyError` if there is none."""
        return self._creators[name]

    def find(self, name: str, cls: type[R]) -> R:
        """Returns the nearest repository of that name, here or in a master.

        Raises `SceneError` if there is none, or if it is not a `cls`.
        """
        manager: RepositoryManager | None = self
        seen: list[str] = []
        while manager is not None:
            if name in manager:
                return check_type(name, manager[name], cls)
            seen += manager
            manager = manager.master
        raise SceneError(f"no repository is named '{name}'{suggest(name, seen)}")

    def of_type(self, cls: type[R]) -> dict[str, R]:
        """Returns this manager's own repositories of one type, by name."""
        return {name: found for name, found in self._repositories.items() if isinstance(found, cls)}


def check_type(name: str, repository: object, cls: type[R]) -> R:
    """Returns the repository. Raises `SceneError` if it is not a `cls`."""
    if not isinstance(repository, cls):
        found = type(repository).__name__
        raise SceneError(f"'{name}' is a {found}, where a {cls.__name__} is needed")
    return repository
