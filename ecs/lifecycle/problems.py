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
"""The most unknown names, counting repeats. Each costs a slow search for a suggestion."""


class Problems:
    """The problems of one plan, without repeats and without those that follow from others."""

    def __init__(self, world: World, unresolved: Unresolved) -> None:
        self.written: dict[int | None, Mapping[str, Any]] = {}
        """What was written of each entity, with its prefabs expanded."""
        self.knows_all_names = True
        """False if part of the scene was unreadable, so that an unknown name may be no mistake."""
        self._world = world
        self._unresolved = unresolved
        self._found: dict[object, Problem] = {}
        self._silenced: Problem | None = None
        """The latest problem that was left out because it only follows from another."""
        self._searches = 0

    def add(self, problems: Iterable[Problem]) -> None:
        """Adds problems. A mistake that many entities inherit counts once.

        Raises `LimitError`, with the problems so far, when there are too many.
        """
        for problem in problems:
            is_unknown_name = isinstance(problem, UnknownName)
            if is_unknown_name:
                self._searches += 1
            may_be_defined = is_unknown_name and not self.knows_all_names
            if may_be_defined or isinstance(problem, FollowOnProblem):
                self._silenced = problem
            else:
                self._found.setdefault((problem.place or problem.path, problem.message), problem)
        if len(self._found) >= MAX_PROBLEMS or self._searches >= _MAX_SEARCHES:
            found = self._in_order()[:MAX_PROBLEMS]
            stop = f"stopped after the first {len(found)} problems"
            raise LimitError(*found, Problem(stop, found[-1].place if found else None))

    def located(self, problem: Problem, entity: int | None, *keys: str) -> Problem:
        """Returns a problem with the place and the path of what is written under those keys."""
        node: Any = self.written.get(entity, {})
        marks: list[Any] = [node]  # The values along the keys, innermost first.
        for key in keys:
            if isinstance(node, Mapping) and key in node:
                marks = [key_in(node, key), node[key], *marks]
                node = node[key]
            elif isinstance(node, list) and key.isdecimal() and int(key) < len(node):
                node = node[int(key)]
                marks = [node, *marks]
        prefix = keys
        if entity is not None and any(record.name for record in self._world.lineage(entity)):
            prefix = (self._world.label(entity), *keys)
        place = problem.place or place_of(*marks)
        return dataclasses.replace(problem, place=place, path=prefix + problem.path)

    def add_at(self, error: SceneError, entity: int | None, *keys: str) -> None:
        """Adds an error's problems, placed under `keys` in what was written of an entity."""
        for problem in error.problems:
            self._unresolved.add(entity, keys + problem.path)
        located = [self.located(problem, entity, *keys) for problem in error.problems]
        if isinstance(error, LimitError):
            raise LimitError(*located)
        self.add(located)

    def path_to(self, entity: int | None, value: object) -> tuple[str, ...]:
        """Returns the keys under which this very object was written in an entity."""
        return _path_to(self.written.get(entity), value) or ()

    @contextlib.contextmanager
    def blame(self, entity: int | None, *keys: str, quiet: bool = False) -> Iterator[None]:
        """Catches a `ShardkitError` in the block, and adds it as a problem under `keys`.

        With `quiet` it is not reported, because the thing at `keys` is already known to be wrong.
        """
        try:
            yield
        except LimitError:
            raise
        except ShardkitError as error:
            if quiet:
                self.add_at(SceneError(FollowOnProblem("")), entity, *keys)
            elif isinstance(error, SceneError):
                self.add_at(error, entity, *keys)
            else:
                self.add_at(SceneError(str(error)), entity, *keys)

    def _in_order(self) -> list[Problem]:
        def position(problem: Problem) -> tuple[str, int, int]:
            place = problem.place
            return (place.file, place.line, place.column) if place else ("", 0, 0)

        return sorted(self._found.values(), key=position)

    def raise_all(self) -> None:
        """Raises one `SceneError` for all the problems, in the order of the files, if any."""
        if self._found:
            raise SceneError(*self._in_order())
        if self._silenced:  # This is the trial of a prefab, and its scene reports the cause.
            raise SceneError(self._silenced)


def _path_to(node: Any, value: object) -> tuple[str, ...] | None:
    """Returns the keys that lead to `value`, or to the list that holds it, or else None."""
    if node is value:
        return ()
    if isinstance(node, list):
        is_inside = any(_path_to(item, value) is not None for item in node)
        return () if is_inside else None
    if not isinstance(node, Mapping):
        return None
    if any(key is value for key in node):
        return ()
    for key, inner in node.items():
        if key != "children":
            below = _path_to(inner, value)
            if below is not None:
                return (str(key), *below)
    return None
