"""Finds where a second parent undoes the first one's override, only since both share a base."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...psr import Problem
from ...psr.links import is_link
from ...psr.source import place_of
from .inheritance import as_names

_Path = tuple[str, ...]


class _Setting(NamedTuple):
    value: Any
    by: str
    """The prefab that wrote it."""


def _leaves(node: Mapping[str, Any], path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    for key, value in node.items():
        if isinstance(value, Mapping) and not is_link(value):
            yield from _leaves(value, (*path, key))
        elif key not in ("prefab", "remove", "tags"):
            yield (*path, key), value


def undone_overrides(sections: Mapping[str, Mapping[str, Any]]) -> Iterator[Problem]:
    """`sections` are as they were written, in a scene that loads."""
    prefabs = sections.get("prefabs", {})

    def parents(name: str) -> list[str]:
        return [own for own in as_names((prefabs.get(name) or {}).get("prefab")) if own != name]

    @functools.cache
    def ancestors(name: str) -> frozenset[str]:
        return frozenset(parents(name)).union(*map(ancestors, parents(name)))

    @functools.cache
    def settings(name: str) -> dict[_Path, _Setting]:
        inherited = {
            path: own for parent in parents(name) for path, own in settings(parent).items()
        }
        own = _leaves(prefabs.get(name) or {})
        return inherited | {path: _Setting(value, name) for path, value in own}

    def check(written: Any, where: _Path) -> Iterator[Problem]:
        if not isinstance(written, Mapping):
            return
        names, so_far = as_names(written.get("prefab")), dict[_Path, _Setting]()
        for name in names if len(names) > 1 else ():
            for path, later in settings(name).items():
                first = so_far.get(path, later)
                is_undone = later.by != name and later.by in ancestors(first.by)
                if is_undone and first.value != later.value and path not in dict(_leaves(written)):
                    message = (
                        f"'{name}' brings back the {'.'.join(path)} of '{later.by}', which "
                        f"'{first.by}' had changed; swap the parents, or set it here"
                    )
                    yield Problem(message, place_of(name), (*where, "prefab"))
            so_far |= settings(name)
        for child, own in (written.get("children") or {}).items():
            yield from check(own, (*where, child))

    for section in ("prefabs", "entities"):
        for name, written in sections.get(section, {}).items():
            yield from check(written, (section, name) if section == "prefabs" else (name,))
