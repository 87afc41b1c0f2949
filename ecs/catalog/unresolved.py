"""Tracks what a load could not read or build, so it can check the rest without false alarms."""

from collections.abc import Callable

from ...psr import Problem
from ...psr.errors import FollowOnProblem

_Scope = tuple[int | None, str | None]
"""A scope is an entity, or None for the world, and perhaps one of its subsystems."""


class Unresolved:
    """Remembers where a load's mistakes were, to tell which later problems follow from them.

    It is false until there has been a mistake.
    """

    def __init__(self, is_component: Callable[[str], object]) -> None:
        self._is_component = is_component
        self._owners: set[tuple[_Scope, str]] = set()
        """These components, parts, repositories and subsystems have a mistake in them."""
        self._misspelled: set[_Scope] = set()
        """These scopes have an unknown key, which may have been meant as any component."""
        self._unknown: set[_Scope] = set()
        """These scopes could not be read or built in full, so anything may be missing."""

    def __bool__(self) -> bool:
        return bool(self._owners or self._misspelled or self._unknown)

    def copy(self) -> "Unresolved":
        """Returns a copy that can be added to without touching this one."""
        other = Unresolved(self._is_component)
        other._owners = set(self._owners)
        other._misspelled = set(self._misspelled)
        other._unknown = set(self._unknown)
        return other

    def add(self, entity: int | None, path: tuple[str, ...]) -> None:
        """Notes a problem at a path of keys in an entity's description."""
        scope: _Scope = (entity, None)
        match path:
            case ("subsystems", subsystem, part, *_):
                self._owners.add((scope, subsystem))
                self._owners.add(((entity, subsystem), part))
            case ("subsystems" | "repositories", name, *_):
                self._owners.add((scope, name))
            case () | ("subsystems" | "repositories",):
                self._unknown.add(scope)
            case (key, *_) if self._is_component(key):
                self._owners.add((scope, key))
            case (key, *_) if key != "tags":
                self._misspelled.add(scope)

    def lost_a_part(self, entity: int, subsystem: str) -> None:
        """Notes that a part was not built. It might have created a repository of any name."""
        self._unknown.add((entity, subsystem))

    def is_in_doubt(self, scope: _Scope, name: str | None) -> bool:
        """Returns whether an owner that is there may not be as it was meant to be."""
        return (scope, name) in self._owners

    def may_lack(self, scope: _Scope, name: str) -> bool:
        """Returns whether an owner that is not there may have been meant to be."""
        misspelled = scope in self._misspelled and bool(self._is_component(name))
        return misspelled or scope in self._unknown or self.is_in_doubt(scope, name)

    def has_components_in_doubt(self, entity: int) -> bool:
        """Returns whether any of an entity's components may be wrong or missing."""
        scope = (entity, None)
        if scope in self._unknown or scope in self._misspelled:
            return True
        return any(where == scope and self._is_component(name) for where, name in self._owners)

    def silence_if_in_doubt(self, problem: Problem, scope: _Scope, missing: str) -> Problem:
        """Returns the problem, as a follow-on if another mistake may explain what is missing."""
        return as_follow_on(problem) if self.may_lack(scope, missing) else problem


def as_follow_on(problem: Problem) -> FollowOnProblem:
    """Returns the same problem, marked so that it is not reported."""
    return FollowOnProblem(problem.message, problem.place, problem.path)
