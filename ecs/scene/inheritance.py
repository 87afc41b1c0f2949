"""Prefabs: mappings merge key by key, and anything else, a list too, is replaced whole."""

from collections import ChainMap
from collections.abc import Container, Iterator, Mapping
from typing import Any

from ...psr import Problem, SceneError
from ...psr.errors import MAX_PROBLEMS, FollowOnProblem, LimitError, expected, suggest, unknown
from ...psr.links import is_link
from ...psr.names import spelled
from ...psr.source import Table, is_null, marked_like
from .budget import MAX_NESTING, Budget

_NESTED = {"children": "prefabs", "subsystems": "subsystems"}


def as_mapping(value: Any, what: str = "a mapping") -> Mapping[str, Any]:
    if isinstance(value, dict):
        return value
    if is_null(value):
        return {}
    if not isinstance(value, Mapping):
        raise expected(what, value)
    return value


def as_names(value: Any) -> list[Any]:
    """One name or a list of them, each still knowing where it was written."""
    names = [] if is_null(value) else list(value) if isinstance(value, list | tuple) else [value]
    for name in names:
        if not isinstance(name, str):
            raise expected("a name or a list of names", name)
    return names


def merge(base: Any, own: Any, alternatives: tuple[str, ...] = ()) -> Any:
    """Neither argument is changed. Giving one of `alternatives` drops the inherited others."""
    if base is None or not isinstance(base, Mapping) or is_link(base):
        return own
    if is_null(own) and own == "":  # `body:` with nothing after it changes nothing
        return base
    if not isinstance(own, Mapping) or is_link(own):
        return own
    merged = marked_like(base, own)
    if any(key in own for key in alternatives):
        for key in alternatives:
            merged.pop(key, None)
    for key, value in own.items():
        key = spelled(key, merged)
        merged[key] = merge(merged.get(key), value)
    return merged


def _without(mapping: Any, path: list[str], written: str) -> Table:
    if not isinstance(mapping, Mapping) or path[0] not in mapping:
        hint = suggest(path[0], mapping if isinstance(mapping, Mapping) else ())
        raise SceneError.at(written, f"cannot remove '{written}', which is not inherited{hint}")
    rest = marked_like(mapping)
    if len(path) == 1:
        del rest[path[0]]
    else:
        rest[path[0]] = _without(mapping[path[0]], path[1:], written)
    return rest


class Expander:
    """Replaces `prefab` and `remove` keys by what they stand for."""

    def __init__(
        self,
        sections: Mapping[str, Mapping[str, Any]],
        alternatives: Mapping[str, tuple[str, ...]],
        written: Mapping[str, Mapping[str, Any]] | None = None,
        afresh: Container[tuple[str, str]] = (),
    ) -> None:
        self._afresh = afresh
        self._known = sections
        self.alternatives = alternatives
        self._shorthands: Mapping[str, str] = getattr(alternatives, "shorthands", {})
        self._written = written or {}
        """Entries as a file gave them. They hide the known ones, and may build on them."""
        self._expanded: dict[tuple[str, str], Mapping[str, Any]] = {}
        self._open: list[tuple[str, str]] = []
        self._failed: set[tuple[str, str]] = set()
        self.budget = Budget()

    def names(self, section: str) -> set[str]:
        return {*self._written.get(section, ()), *self._known.get(section, ())}

    def entry(self, section: str, name: str) -> Mapping[str, Any]:
        written, known = self._written.get(section, {}), self._known.get(section, {})
        name = spelled(name, ChainMap(written, known))  # type: ignore[arg-type]
        key = (section, str(name))
        builds_on_its_namesake = self._open[-1:] == [key]
        if name in known and (name not in written or builds_on_its_namesake):
            return as_mapping(known[name])
        if name not in written:
            noun = "prefab" if section == "prefabs" else f"entry of `{section}`"
            raise unknown(noun, name, self.names(section)).dangling()
        if key in self._open:
            cycle = " -> ".join(other for _, other in (*self._open[self._open.index(key) :], key))
            raise SceneError.at(name, f"a prefab cannot build on itself: {cycle}")
        if key in self._failed:
            raise SceneError(FollowOnProblem(f"'{name}' has a mistake in it"))
        if key not in self._expanded:
            self._open.append(key)
            try:
                # A material named as a stock one only changes it; a prefab starts afresh.
                is_new = section in _NESTED.values() or key in self._afresh
                stock = None if is_new else known.get(name)
                self._expanded[key] = self.expand(section, written[name], stock)
            except SceneError:
                self._failed.add(key)
                raise
            finally:
                self._open.pop()
        return self._expanded[key]

    def expand(
        self, section: str, written: Any, inherited: Any = None, depth: int = 0
    ) -> Mapping[str, Any]:
        own = as_mapping(written)
        if depth + len(self._open) > MAX_NESTING:
            raise LimitError.at(own, f"prefabs and children nest past the limit of {MAX_NESTING}")
        if not inherited and own.keys().isdisjoint(("prefab", "remove", *_NESTED)):
            return own
        base = marked_like(inherited or {}, own)
        for name in as_names(own.get("prefab")):
            parent = self.entry(section, name)
            if self._written:  # what is known has been counted before
                self.budget.copy(parent, name)
            base = self._layer(section, base, parent, depth) if base else marked_like(parent, own)
        for path in as_names(own.get("remove")):
            base = _without(base, path.split("."), path)
        expanded = self._layer(section, base, own, depth)
        if section == "prefabs" and "children" in expanded:
            self.budget.entities(expanded, own)
        return expanded

    def _layer(self, section: str, base: Table, own: Mapping[str, Any], depth: int) -> Table:
        merged = marked_like(base)
        for key, value in own.items():
            if key in ("prefab", "remove"):
                continue
            below = merged.get(key)
            if section == "prefabs" and key in _NESTED:
                merged[key] = dict(self._nested(key, below or {}, value, depth))
            elif section == "prefabs" and key == "tags":
                merged[key] = list(dict.fromkeys(as_names(below) + as_names(value)))
            elif below is None or (section == "subsystems" and _changes_type(below, value)):
                merged[key] = value
            else:
                if section == "prefabs" and (name := self._shorthands.get(key)):
                    below, value = (_spelled_out(name, own) for own in (below, value))
                alternatives = self.alternatives.get(key, ()) if section == "prefabs" else ()
                merged[key] = merge(below, value, alternatives)
        return merged

    def _nested(
        self, key: str, base: Mapping[str, Any], own: Any, depth: int
    ) -> Iterator[tuple[str, Any]]:
        yield from base.items()
        problems: list[Problem] = []
        for name, value in as_mapping(own, f"a mapping of names to {key}").items():
            name = spelled(name, base)
            try:
                yield name, self.expand(_NESTED[key], value, base.get(name), depth + 1)
            except LimitError:
                raise
            except SceneError as error:
                problems += SceneError(*error.within(name)).within(key)
                if len(problems) >= MAX_PROBLEMS:
                    break
        if problems:
            raise SceneError(*problems)


def _spelled_out(field: str, value: Any) -> Any:
    return value if is_null(value) or isinstance(value, Mapping) else {field: value}


def _changes_type(below: Any, part: Any) -> bool:
    both = isinstance(below, Mapping) and isinstance(part, Mapping)
    return both and "type" in part and part["type"] != below.get("type", part["type"])
