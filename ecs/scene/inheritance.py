"""Inheritance from prefabs, and from the entries of other sections.

Mappings merge key by key. Any other value, even a list, replaces the inherited one whole.
"""

from collections import ChainMap
from collections.abc import Container, Mapping
from typing import Any

from ...psr import Problem, SceneError
from ...psr.errors import MAX_PROBLEMS, FollowOnProblem, LimitError, expected, suggest, unknown
from ...psr.links import is_link
from ...psr.names import spelled
from ...psr.source import Table, is_null, marked_like
from .budget import MAX_NESTING, Budget

_NESTED = {"children": "prefabs", "subsystems": "subsystems"}
"""The keys of an entity whose entries inherit too, each with the section that they inherit from."""


def as_mapping(value: Any, what: str = "a mapping") -> Mapping[str, Any]:
    """Returns a mapping, or an empty one for null. Raises `SceneError`, which asks for `what`."""
    if isinstance(value, dict):
        return value
    if is_null(value):
        return {}
    if not isinstance(value, Mapping):
        raise expected(what, value)
    return value


def as_names(value: Any) -> list[Any]:
    """Returns a list of the names in a value, which is one name, a list of them or null.

    Each name still knows where it was written. Raises `SceneError` for anything but text.
    """
    if is_null(value):
        return []
    names = list(value) if isinstance(value, list | tuple) else [value]
    for name in names:
        if not isinstance(name, str):
            raise expected("a name or a list of names", name)
    return names


def merge(base: Any, override: Any, alternatives: tuple[str, ...] = ()) -> Any:
    """Returns `override` laid over `base`, and changes neither.

    If `override` has one of the keys in `alternatives`, none of those is inherited from `base`.
    """
    if base is None or not isinstance(base, Mapping) or is_link(base):
        return override
    if is_null(override) and override == "":  # `body:` with nothing after it changes nothing.
        return base
    if not isinstance(override, Mapping) or is_link(override):
        return override
    merged = marked_like(base, override)
    if any(key in override for key in alternatives):
        for key in alternatives:
            merged.pop(key, None)
    for key, value in override.items():
        key = spelled(key, merged)
        merged[key] = merge(merged.get(key), value)
    return merged


def _without(mapping: Any, path: list[str], written: str) -> Table:
    """Returns a copy of a nested mapping without the key at `path`, for the `remove` key."""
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
    """Replaces the `prefab` and `remove` keys of written entries by what they stand for."""

    def __init__(
        self,
        sections: Mapping[str, Mapping[str, Any]],
        alternatives: Mapping[str, tuple[str, ...]],
        written: Mapping[str, Mapping[str, Any]] | None = None,
        afresh: Container[tuple[str, str]] = (),
    ) -> None:
        """`sections` has the entries that are already known, and `written` has new ones.

        A written entry hides the known one of its name, and may build on it. Outside `prefabs` and
        `subsystems` it does so without asking, unless its section and name are in `afresh`.
        """
        self.alternatives = alternatives
        """The fields of each component that exclude each other."""
        self.budget = Budget()
        self._known = sections
        self._written = written or {}
        self._afresh = afresh
        self._shorthands: Mapping[str, str] = getattr(alternatives, "shorthands", {})
        """The field that a component means when it is written as one value and not as a mapping."""
        self._expanded: dict[tuple[str, str], Mapping[str, Any]] = {}
        self._in_progress: list[tuple[str, str]] = []
        """The entries that are being expanded, each of which builds on the next."""
        self._failed: set[tuple[str, str]] = set()

    def names(self, section: str) -> set[str]:
        """Returns the names of all the entries in a section."""
        return {*self._written.get(section, ()), *self._known.get(section, ())}

    def entry(self, section: str, name: str) -> Mapping[str, Any]:
        """Returns a section's entry with all that it inherits. Raises `SceneError`."""
        written = self._written.get(section, {})
        known = self._known.get(section, {})
        name = spelled(name, ChainMap(written, known))  # type: ignore[arg-type]
        key = (section, str(name))
        builds_on_its_namesake = self._in_progress[-1:] == [key]
        if name in known and (name not in written or builds_on_its_namesake):
            return as_mapping(known[name])
        if name not in written:
            noun = "prefab" if section == "prefabs" else f"entry of `{section}`"
            raise unknown(noun, name, self.names(section)).dangling()
        if key in self._in_progress:
            loop = [*self._in_progress[self._in_progress.index(key) :], key]
            cycle = " -> ".join(other for _, other in loop)
            raise SceneError.at(name, f"a prefab cannot build on itself: {cycle}")
        if key in self._failed:
            raise SceneError(FollowOnProblem(f"'{name}' has a mistake in it"))
        if key not in self._expanded:
            self._in_progress.append(key)
            try:
                # A material named as a stock one only changes it; a prefab starts afresh.
                starts_afresh = section in _NESTED.values() or key in self._afresh
                inherited = None if starts_afresh else known.get(name)
                self._expanded[key] = self.expand(section, written[name], inherited)
            except SceneError:
                self._failed.add(key)
                raise
            finally:
                self._in_progress.pop()
        return self._expanded[key]

    def expand(
        self, section: str, written: Any, inherited: Any = None, depth: int = 0
    ) -> Mapping[str, Any]:
        """Returns `written` laid over the entries of `section` that its `prefab` key names.

        `inherited` lies beneath them all. `depth` counts the entities that `written` is nested in.
        Raises `SceneError`.
        """
        given = as_mapping(written)
        if depth + len(self._in_progress) > MAX_NESTING:
            raise LimitError.at(given, f"prefabs and children nest past the limit of {MAX_NESTING}")
        if not inherited and given.keys().isdisjoint(("prefab", "remove", *_NESTED)):
            return given
        base = marked_like(inherited or {}, given)
        for name in as_names(given.get("prefab")):
            parent = self.entry(section, name)
            if self._written:  # Known entries were counted when they were loaded.
                self.budget.count_copies(parent, name)
            base = self._layer(section, base, parent, depth) if base else marked_like(parent, given)
        for path in as_names(given.get("remove")):
            base = _without(base, path.split("."), path)
        expanded = self._layer(section, base, given, depth)
        if section == "prefabs" and "children" in expanded:
            self.budget.check_tree(expanded, given)
        return expanded

    def _layer(self, section: str, base: Table, override: Mapping[str, Any], depth: int) -> Table:
        """Returns one entry laid over another, by the rules of their section."""
        merged = marked_like(base)
        for key, value in override.items():
            if key in ("prefab", "remove"):
                continue
            below = merged.get(key)
            if section == "prefabs":
                merged[key] = self._layer_entity_key(key, below, value, depth)
            elif section == "subsystems" and _changes_type(below, value):
                merged[key] = value
            else:
                merged[key] = merge(below, value)
        return merged

    def _layer_entity_key(self, key: str, below: Any, value: Any, depth: int) -> Any:
        """Returns the value of one of an entity's keys, laid over the inherited value."""
        if key in _NESTED:
            return self._layer_nested(key, below or {}, value, depth)
        if key == "tags":
            return list(dict.fromkeys(as_names(below) + as_names(value)))
        if below is None:
            return value
        if field := self._shorthands.get(key):
            below = _spell_out_shorthand(field, below)
            value = _spell_out_shorthand(field, value)
        return merge(below, value, self.alternatives.get(key, ()))

    def _layer_nested(
        self, key: str, base: Mapping[str, Any], written: Any, depth: int
    ) -> dict[str, Any]:
        """Returns an entity's children or subsystems, each laid over the inherited namesake."""
        entries = dict(base)
        problems: list[Problem] = []
        for name, value in as_mapping(written, f"a mapping of names to {key}").items():
            name = spelled(name, base)
            try:
                entries[name] = self.expand(_NESTED[key], value, base.get(name), depth + 1)
            except LimitError:
                raise
            except SceneError as error:
                problems += SceneError(*error.within(name)).within(key)
                if len(problems) >= MAX_PROBLEMS:
                    break
        if problems:
            raise SceneError(*problems)
        return entries


def _spell_out_shorthand(field: str, value: Any) -> Any:
    """Returns a component as a mapping, if it was written as only the value of `field`."""
    return value if is_null(value) or isinstance(value, Mapping) else {field: value}


def _changes_type(below: Any, part: Any) -> bool:
    """Returns whether a part has another type than the inherited one, and so replaces it whole."""
    if not (isinstance(below, Mapping) and isinstance(part, Mapping)):
        return False
    return "type" in part and "type" in below and part["type"] != below["type"]
