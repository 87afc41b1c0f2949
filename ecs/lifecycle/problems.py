"""Gathers the problems of one load or spawn, and points each at where it was written."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...psr import Problem, SceneError, ShardkitError
from ...psr.errors import MAX_PROBLEMS, FollowOnProblem, LimitError, UnknownName
from ...psr.source import key_in, place_of
from ..catalog import Unresolved
from ..world import World

_MAX_SEARCHES = 1000
"""Dangling names, repeats included. The search for a suggestion is what takes time."""


class Problems:
    def __init__(self, world: World, unresolved: Unresolved) -> None:
        self.written: dict[int | None, Mapping[str, Any]] = {}
        """What each entity was read from."""
        self.knows_all_names = True
        self._world = world
        self._unresolved = unresolved
        self._found: dict[object, Problem] = {}
        self._silenced: Problem | None = None
        self._searches = 0

    def add(self, problems: Iterable[Problem]) -> None:
        """An inherited mistake counts once. Raises `LimitError` when there are too many."""
        for problem in problems:
            is_dangling = isinstance(problem, UnknownName)
            self._searches += is_dangling
            if not (
                isinstance(problem, FollowOnProblem) or (is_dangling and not self.knows_all_names)
            ):
                self._found.setdefault((problem.place or problem.path, problem.message), problem)
            else:
                self._silenced = problem
        if len(self._found) >= MAX_PROBLEMS or self._searches >= _MAX_SEARCHES:
            found = self._in_order()[:MAX_PROBLEMS]
            stop = f"stopped after the first {len(found)} problems"
            raise LimitError(*found, Problem(stop, found[-1].place if found else None))

    def located(self, problem: Problem, entity: int | None, *keys: str) -> Problem:
        """Returns a problem with the place and the path of what is written under those keys."""
        node: Any = self.written.get(entity, {})
        marks: list[Any] = [node]
        for key in keys:
            if isinstance(node, Mapping) and key in node:
                marks = [key_in(node, key), node[key], *marks]
                node = node[key]
            elif isinstance(node, list) and key.isdecimal() and int(key) < len(node):
                node = node[int(key)]
                marks = [node, *marks]
        named = entity is not None and any(r.name for r in self._world.lineage(entity))
        prefix = (self._world.label(entity), *keys) if entity is not None and named else keys
        place = problem.place or place_of(*marks)
        return dataclasses.replace(problem, place=place, path=prefix + problem.path)

    def add_at(self, error: SceneError, entity: int | None, *keys: str) -> None:
        for problem in error.problems:
            self._unresolved.add(entity, keys + problem.path)
        located = [self.located(problem, entity, *keys) for problem in error.problems]
        if isinstance(error, LimitError):
            raise LimitError(*located)
        self.add(located)

    def path_to(self, entity: int | None, value: object) -> tuple[str, ...]:
        """The keys under which this very value was written."""
        return _path_to(self.written.get(entity), value) or ()

    @contextlib.contextmanager
    def blame(self, entity: int | None, *keys: str, quiet: bool = False) -> Iterator[None]:
        """`quiet` is for work on something that is already known to be wrong."""
        try:
            yield
        except LimitError:
            raise
        except ShardkitError as error:
            own = error if isinstance(error, SceneError) else SceneError(str(error))
            self.add_at(SceneError(FollowOnProblem("")) if quiet else own, entity, *keys)

    def _in_order(self) -> list[Problem]:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place
            return (place.file, place.line, place.column) if place else ("", 0, 0)

        return sorted(self._found.values(), key=position)

    def raise_all(self) -> None:
        if self._found:
            raise SceneError(*self._in_order())
        if self._silenced:  # a trial, whose cause its scene reports
            raise SceneError(self._silenced)


def _path_to(node: Any, value: object) -> tuple[str, ...] | None:
    if (
        node is value
        or (isinstance(node, Mapping) and any(key is value for key in node))
        or (isinstance(node, list) and any(_path_to(item, value) is not None for item in node))
    ):
        return ()
    for key, inner in node.items() if isinstance(node, Mapping) else ():
        if key != "children" and (below := _path_to(inner, value)) is not None:
            return (str(key), *below)
    return None
