"""Follows the paths in rules, so that a name keeps the meaning that it had.

A name is looked up from the rule's entity outward. If that search were simply made again at each
use, a room's `door` that has gone, or whose rule's entity has, would come to mean some other
`door` further out. So the entity in which each path was found is remembered, as its *scope*.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...psr import SceneError
from ...psr.errors import UnknownName
from .kinds import is_others
from .rule import Rules

T = TypeVar("T")


class RulePaths:
    """Finds the scopes of an entity's paths, and later what those paths lead to."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._current = core_of(app).current

    def locate(self, entity: int, rules: Rules) -> None:
        """Brings `rules.scopes` up to date. The entity must still be there."""
        lineage = [record.id for record in self._current.world.lineage(entity)]
        # With each path goes whether it names an entity, and not a field.
        paths = [(path, True) for rule in rules.items for path in rule.targets()]
        paths += [(path, False) for rule in rules.items for path in rule.field_paths()]
        scopes = {}
        for path, names_an_entity in paths:
            scope = self._scope_of(path, names_an_entity, lineage, rules.scopes.get(path))
            if scope is not None:
                scopes[path] = scope
        if scopes != rules.scopes:
            rules.scopes = scopes
            self._app.mark_changed(entity)

    def _scope_of(
        self, path: str, names_an_entity: bool, lineage: list[int], remembered: int | None
    ) -> int | None:
        """Returns the entity in which a path starts.

        That is None for a path that starts in the world, or at the other entity.
        """
        if is_others(path) or path.startswith("/"):
            return None
        leading, _ = _split_leading_dots(path)
        if leading:
            levels_up = leading.count("..")
            return lineage[levels_up] if levels_up < len(lineage) else None
        holds = self._current.resolver.holds_first_name
        for entity in lineage:
            if entity == remembered or holds(entity, path, names_an_entity):
                return entity
        return remembered

    def entity(self, path: str, scopes: Mapping[str, int], other: int | None) -> int | None:
        """Returns the entity that a path names, or None if that has gone."""
        if path in ("..", ".") and path not in scopes:  # above an entity that has no parent
            return None
        return self._follow(self._current.resolver.entity, path, scopes, other)

    def field(
        self, path: str, scopes: Mapping[str, int], other: int | None = None
    ) -> Address | None:
        """Returns the field that a path names, or None if what holds it has gone."""
        resolve = self._current.resolver.resolve
        return self._follow(lambda rest, scope: resolve(rest, Address(scope)), path, scopes, other)

    def _follow(
        self,
        resolve: Callable[[str, int | None], T],
        path: str,
        scopes: Mapping[str, int],
        other: int | None,
    ) -> T | None:
        scope = scopes.get(path)
        _, names = _split_leading_dots(path)
        if is_others(path):
            if other is None:
                return None
            scope = other
            names = names[1:]
        if scope is not None and not self._app.exists(scope):
            return None
        try:
            # A leading `.` keeps the search within the scope.
            return resolve("/".join(names if scope is None else [".", *names]), scope)
        except SceneError as error:
            if all(isinstance(problem, UnknownName) for problem in error.problems):
                return None
            raise


def _split_leading_dots(path: str) -> tuple[list[str], list[str]]:
    """Returns the `.` and `..` with which a path starts, and then its other names."""
    names = path.split("/")
    count = 0
    while count < len(names) and names[count] in (".", ".."):
        count += 1
    return names[:count], names[count:]
