"""What a load could not read or build, so that it can check the rest without false alarms."""

from collections.abc import Callable

from ...psr import Problem
from ...psr.errors import FollowOnProblem

_Scope = tuple[int | None, str | None]
"""An entity or the world, and perhaps a subsystem."""


class Unresolved:
    def __init__(self, is_component: Callable[[str], object]) -> None:
        self._is_component = is_component
        self._owners: set[tuple[_Scope, str]] = set()
        self._misspelled: set[_Scope] = set()
        self._unknown: set[_Scope] = set()

    def __bool__(self) -> bool:
        return bool(self._owners or self._misspelled or self._unknown)

    def copy(self) -> "Unresolved":
        other = Unresolved(self._is_component)
        other._owners, other._misspelled = set(self._owners), set(self._misspelled)
        other._unknown = set(self._unknown)
        return other

    def add(self, entity: int | None, path: tuple[str, ...]) -> None:
        """There is a problem at this path in an entity's description."""
        own: _Scope = (entity, None)
        if path[:1] == ("subsystems",) and len(path) > 1:
            self._owners.add((own, path[1]))
            self._owners.update(((entity, path[1]), part) for part in path[2:3])
        elif path[:1] == ("repositories",) and len(path) > 1:
            self._owners.add((own, path[1]))
        elif not path or path[0] in ("subsystems", "repositories"):
            self._unknown.add(own)
        elif self._is_component(path[0]):
            self._owners.add((own, path[0]))
        elif path[0] != "tags":
            self._misspelled.add(own)

    def lost_a_part(self, entity: int, subsystem: str) -> None:
        """One that was not built might have created a repository of any name."""
        self._unknown.add((entity, subsystem))

    def is_in_doubt(self, scope: _Scope, name: str | None) -> bool:
        """Whether a component, part or repository that is there may not be as it was meant."""
        return (scope, name) in self._owners

    def may_lack(self, scope: _Scope, name: str) -> bool:
        """Whether one that is not there may have been meant to be."""
        misspelled = scope in self._misspelled and bool(self._is_component(name))
        return misspelled or scope in self._unknown or self.is_in_doubt(scope, name)

    def has_components_in_doubt(self, entity: int) -> bool:
        own = (entity, None)
        in_doubt = any(s == own and self._is_component(name) for s, name in self._owners)
        return in_doubt or own in self._unknown or own in self._misspelled

    def silence_if_in_doubt(self, problem: Problem, scope: _Scope, missing: str) -> Problem:
        return as_follow_on(problem) if self.may_lack(scope, missing) else problem


def as_follow_on(problem: Problem) -> FollowOnProblem:
    return FollowOnProblem(problem.message, problem.place, problem.path)
