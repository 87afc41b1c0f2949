"""Custom properties: those that name a component or a field override it, and the rest are kept.

Some were the game's own before we came to read them. Those are *shared*: they are still kept, and
they override only if their field accepts them, so that they stop no map.
"""

import contextlib
import difflib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from ...ecs.catalog import RESERVED_KEYS, Catalog, Definitions, Sources
from ...ecs.catalog.first_release import FIRST_FIELDS
from ...ecs.scene import DescriptionReader, Expander, PrefabReading, merge, parse_yaml
from ...psr import Plain, SceneError
from ...psr.errors import LimitError, unknown, within
from ...psr.names import spelled
from ...psr.registry import Registered
from ...psr.source import Items, Mark, Table, Text, is_null, marked_like
from .members import entity_names_in, takes_text, typed
from .reader import ListValue, Map, MapObject, Member, ObjectId, converted, table, text

SURFACE_FIELDS = ("friction", "elasticity", "material", "one_way", "sensor")
"""Those that need no `body.` for a body that we give."""


def as_written(written: Text, names: Mapping[str, str]) -> Any:
    """A list or a mapping is typed as in a scene file."""
    if isinstance(written, ObjectId):
        return text(f"/{names[written]}", written.mark) if written in names else None
    if isinstance(written, ListValue):
        return _list_as_written(written.items, written.mark, names)
    if isinstance(written, Member):  # `entity_names_in` must meet this very one.
        return written
    if not written.lstrip().startswith(("[", "{")):
        plain = text(written, written.mark)
        plain.quoted = False
        return plain
    try:
        return _remarked(parse_yaml(written, "", []), written.mark)
    except SceneError as error:
        raise SceneError.at(written, error.problems[0].message) from None


def _list_as_written(value: Any, mark: Mark, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        members: dict[str, Any] = {
            text(name, mark): _list_as_written(member, mark, names)
            for name, member in value.items()
            if member != ""
        }
        return table(members, mark)
    if isinstance(value, list):
        items = Items(_list_as_written(item, mark, names) for item in value)
        items.mark = mark
        return items
    return as_written(value, names) if isinstance(value, ObjectId) else value


def _remarked(node: Any, mark: Mark) -> Any:
    if isinstance(node, Table):
        return table({_remarked(k, mark): _remarked(v, mark) for k, v in node.items()}, mark)
    if isinstance(node, Items):
        node = Items(_remarked(item, mark) for item in node)
    node.mark = mark
    return node


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The one of ours that a name which may be the game's own could be a slip for."""
    folded = {each.casefold(): each for each in sorted(known)}
    close = difflib.get_close_matches(name[:100].casefold(), folded, n=1, cutoff=0.8)
    return folded[close[0]] if close else None


def _is_later(entry: Registered, field: str | None = None) -> bool:
    """Whether a stock component, or a field of one, came after the first release."""
    if not entry.cls.__module__.startswith("shardkit."):
        return False
    first = list(entry.record.fields)[: FIRST_FIELDS.get(entry.name, 0)]
    return not first or (field is not None and field not in first)


class _Trial(PrefabReading):
    """Reads before the scene's definitions and entities are there, knowing only their names."""

    partial = False

    def __init__(self, expander: Expander, sources: Sources, names: Iterable[str]) -> None:
        super().__init__(Definitions({}, Path.cwd()), sources)
        self._expander, self._names = expander, names

    def entity(self, value: object, requires: type | None) -> Plain:
        if (name := str(value).strip("/").partition("/")[0]) not in self._names:
            raise unknown("object", name, self._names)
        return str(value)

    def definition(self, section: str, name: str) -> str:
        if spelled(name, known := self._expander.names(section)) not in known:
            raise unknown(section.removesuffix("s"), name, known)
        return str(name)


class Overrides:
    def __init__(
        self,
        catalog: Catalog,
        expander: Expander,
        sources: Sources,
        holder: Map,
        route: Callable[[MapObject], Any],
    ) -> None:
        """`route` gives the stops of a mover along an object."""
        self.names: dict[str, str] = {}
        """Of entities, by the ids of objects."""
        self._catalog, self._components = catalog, catalog.components
        self._expander, self._sources, self._route = expander, sources, route
        self._warn = holder.warn
        self._objects = {own.node.get("id"): own for each in holder.layers for own in each.objects}
        self._mover = self._components.stock_name("mover")

    def of(
        self,
        properties: Mapping[str, Text],
        inherited: Iterable[str],
        completed: Callable[[Mapping[str, Any]], Mapping[str, Any]],
        has_body: bool = False,
        shares_all: bool = False,
    ) -> dict[str, Any]:
        """What the properties say, as an entity in a scene file would. Raises `SceneError`.

        A name with no dot may be a field of one of the `inherited` components or of another
        property's. `completed` gives the whole entity that some overrides would lead to.
        """
        present = dict.fromkeys([*inherited, *(name.partition(".")[0] for name in properties)])
        entries = list(filter(None, map(self._components.get, present)))
        written: Any = {}
        own: dict[str, str] = {}
        shared: list[tuple[list[str], Text]] = []
        has_body = has_body or self._mover in present
        paths = {name: self._keys(name, entries, has_body) for name in properties}
        overriding = [(keys, properties[name]) for name, (keys, _) in paths.items() if keys]
        entity_names = self._entity_names(overriding, completed)
        for name, (keys, is_shared) in paths.items():
            is_unset = isinstance(properties[name], Member) and not properties[name]
            value = self._typed(properties[name], keys, entity_names)
            if keys and not (is_shared or shares_all):
                if not is_unset:
                    written = merge(written, self._nested(keys, value))
                continue
            own[str(name)] = str(converted(value, self._named))
            # A plain `text` is nearly always what a sign or a person says, for the game to show.
            if keys and value.strip() and (keys != ["text"] or value.lstrip().startswith("{")):
                shared.append((keys, value))
        try:
            written = self._with(written, shared, completed)
        except SceneError:
            for keys, value in shared:
                try:
                    written = self._with(written, [(keys, value)], completed)
                except SceneError as error:
                    self._report(keys, value, error, ".".join(keys) in properties)
        return marked_like(written) | ({"map_properties": {"values": own}} if own else {})

    def _entity_names(
        self,
        overriding: list[tuple[list[str], Text]],
        completed: Callable[[Mapping[str, Any]], Mapping[str, Any]],
    ) -> list[object]:
        """Finds the members that are in fields which take entities, and so are objects' ids."""
        if not any(isinstance(value, Member | ListValue) for _, value in overriding):
            return []
        names: list[object] = []
        written: Any = {}
        for keys, value in overriding:
            if keys == [self._mover, "path"]:
                names.append(value)
            # A mistake is reported once the property is applied.
            with contextlib.suppress(SceneError):
                written = merge(written, self._nested(keys, value))
        with contextlib.suppress(SceneError):
            names += entity_names_in(self._catalog, completed(written))
        return names

    def _typed(self, value: Text, keys: list[str], entity_names: list[object]) -> Text:
        """Gives a value whose members all have their types, and warns of objects that have gone."""
        is_text = takes_text(self._catalog, keys)

        def checked(single: Text) -> Text:
            single = typed(single, entity_names, is_text)
            is_chosen = isinstance(single, ObjectId) and single not in ("0", "")
            if is_chosen and single not in self.names:
                message = f"the map has no object with the id {single}, so this refers to nothing"
                self._warn(single.mark, f"{message}; choose the object again")
            return single

        return cast(Text, converted(value, checked))

    def _named(self, single: Text) -> Text:
        """Gives the name of an object's entity in place of its id."""
        if isinstance(single, ObjectId):
            return text(self.names.get(single, ""), single.mark)
        return single

    def _keys(self, name: str, entries: list[Registered], has_body: bool) -> tuple[list[str], bool]:
        """The path of the field that a property names, if any, and whether it is shared."""
        keys = name.split(".")
        entry = self._components.get(keys[0])
        if keys[0] in RESERVED_KEYS or (entry and not _is_later(entry)):
            return keys, False
        owners = [each for each in entries if name in each.record.fields]
        if firsts := [each for each in owners if not _is_later(each, name)]:
            return [firsts[-1].name, name], False
        if entry or owners:
            return ([owners[-1].name, name] if owners else keys), True
        if has_body and name in SURFACE_FIELDS:
            return ["body", name], True
        known = (each.name for each in self._components if not _is_later(each))
        is_misspelled = len(keys) > 1 and nearest(keys[0], [*known, *RESERVED_KEYS])
        return keys if is_misspelled else [], False

    def _nested(self, keys: list[str], value: Text) -> Any:
        with within(".".join(keys), value):
            nested = as_written(value, self.names)
        if keys == [self._mover, "path"] and value in self._objects:
            keys, nested = keys[:1], table(self._route(self._objects[value]), value.mark)
        for key in reversed(keys):
            nested = table({text(key, value.mark): nested}, value.mark)
        return nested

    def _with(
        self,
        written: Any,
        shared: list[tuple[list[str], Text]],
        completed: Callable[[Mapping[str, Any]], Mapping[str, Any]],
    ) -> Any:
        """Raises `SceneError` unless the entity would be sound with these too."""
        if not shared:
            return written
        for keys, value in sorted(shared, key=lambda each: each[0] != [self._mover, "path"]):
            written = merge(written, self._nested(keys, value))
        whole = completed(written)
        for key in {keys[0] for keys, _ in shared} - {"prefab", "remove"}:
            self._check(text(key, shared[0][1].mark), whole)
        return written

    def _check(self, key: str, whole: Mapping[str, Any]) -> None:
        trial = _Trial(self._expander, self._sources, self.names.values())
        if is_null(whole.get(key)) or key == "piece":
            raise SceneError("it cannot be given so")
        data: Plain = DescriptionReader(self._catalog, trial).entry(key, whole[key])
        if (entry := self._components.get(key)) is None or trial.saw_link:
            return
        made = entry.record.decode(data)
        if key == "body" and made.one_way and made.type == "dynamic" and self._mover not in whole:
            raise SceneError("one_way needs a body that is static or kinematic")

    def _report(self, keys: list[str], value: Text, error: SceneError, is_in_full: bool) -> None:
        """A plain word is likely the game's own. What is written as in a scene is likely ours."""
        if isinstance(error, LimitError):
            raise error
        if (is_in_full and len(keys) > 1) or value.lstrip().startswith(("[", "{")):
            why = error.problems[0].message
            self._warn(value.mark, f"'{'.'.join(keys)}' is only kept in map_properties: {why}")
