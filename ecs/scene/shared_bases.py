"""Finds where a second parent undoes the first one's override, only because both share a base.

Say that `heavy` and `red` both build on `crate`, and `heavy` changes its mass. An entity with
`prefab: [heavy, red]` gets the mass of `crate` back from `red`, which is rarely what was meant.
"""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...psr import Problem
from ...psr.links import is_link
from ...psr.source import place_of
from .inheritance import as_names

_Path = tuple[str, ...]


class _Field(NamedTuple):
    """A value that a prefab has, and the name of the prefab that wrote it."""

    value: Any
    author: str


def undone_overrides(sections: Mapping[str, Mapping[str, Any]]) -> Iterator[Problem]:
    """Yields a warning for each undone override in the written sections of a scene that loads."""
    prefabs = sections.get("prefabs", {})
    finder = _Finder(prefabs)
    for name, written in prefabs.items():
        yield from finder.check(written, ("prefabs", name))
    for name, written in sections.get("entities", {}).items():
        yield from finder.check(written, (name,))


class _Finder:
    """Traces each field of a prefab back to the prefab that wrote it."""

    def __init__(self, prefabs: Mapping[str, Any]) -> None:
        self._prefabs = prefabs
        self._ancestors = functools.cache(self._find_ancestors)
        self._fields = functools.cache(self._find_fields)

    def check(self, written: Any, where: _Path) -> Iterator[Problem]:
        """Yields the warnings for an entity or a prefab, and for its descendants."""
        if not isinstance(written, Mapping):
            return
        parents = as_names(written.get("prefab"))
        if len(parents) > 1:
            yield from self._check_parents(parents, written, where)
        for name, child in (written.get("children") or {}).items():
            yield from self.check(child, (*where, name))

    def _check_parents(
        self, parents: list[str], written: Mapping[str, Any], where: _Path
    ) -> Iterator[Problem]:
        set_here = dict(_leaves(written))
        inherited: dict[_Path, _Field] = {}
        for parent in parents:
            for path, later in self._fields(parent).items():
                earlier = inherited.get(path, later)
                is_from_shared_base = later.author != parent and later.author in self._ancestors(
                    earlier.author
                )
                if is_from_shared_base and earlier.value != later.value and path not in set_here:
                    message = (
                        f"'{parent}' brings back the {'.'.join(path)} of '{later.author}', which "
                        f"'{earlier.author}' had changed; swap the parents, or set it here"
                    )
                    yield Problem(message, place_of(parent), (*where, "prefab"))
            inherited |= self._fields(parent)

    def _parents(self, name: str) -> list[str]:
        written = self._prefabs.get(name) or {}
        return [parent for parent in as_names(written.get("prefab")) if parent != name]

    def _find_ancestors(self, name: str) -> frozenset[str]:
        parents = self._parents(name)
        return frozenset(parents).union(*map(self._ancestors, parents))

    def _find_fields(self, name: str) -> dict[_Path, _Field]:
        fields: dict[_Path, _Field] = {}
        for parent in self._parents(name):
            fields |= self._fields(parent)
        for path, value in _leaves(self._prefabs.get(name) or {}):
            fields[path] = _Field(value, name)
        return fields


def _leaves(node: Mapping[str, Any], path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    """Yields the path and the value of each field that is written in a nested mapping."""
    for key, value in node.items():
        if isinstance(value, Mapping) and not is_link(value):
            yield from _leaves(value, (*path, key))
        elif key not in ("prefab", "remove", "tags"):
            yield (*path, key), value
