"""Reads custom properties. One that names a component or a field overrides it.

The others are the game's own, and are kept in `map_properties`. Some could be either, since a map
may be older than the component or field of that name. Those are *shared*: they are always kept,
and they override only if their field accepts the value, so that every stored map still opens.
"""

import contextlib
import difflib
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...ecs.catalog import RESERVED_KEYS, Catalog, Definitions, Sources
from ...ecs.catalog.first_release import FIRST_FIELDS
from ...ecs.scene import DescriptionReader, Expander, PrefabReading, as_mapping, merge, parse_yaml
from ...psr import Plain, Reading, SceneError
from ...psr.errors import LimitError, unknown, within
from ...psr.names import spelled
from ...psr.registry import Registered
from ...psr.scalars import String
from ...psr.source import Items, Mark, Table, Text, is_null, marked_like
from .reader import (
    ListValue,
    Map,
    MapObject,
    Member,
    ObjectId,
    converted,
    opacity_last,
    table,
    text,
)

SURFACE_FIELDS = ("friction", "elasticity", "material", "one_way", "sensor")
"""A property may name these fields without `body.`, if the importer gives the thing a body."""

_Complete = Callable[[Mapping[str, Any]], Mapping[str, Any]]
"""It returns the whole, expanded entity that some overrides would lead to."""


class _Target(NamedTuple):
    """What the name of a property refers to."""

    keys: list[str]
    """They lead to a component or a field. There are none if the property is the game's own."""
    is_shared: bool


class _Override(NamedTuple):
    """A property's value, and the keys that lead to the component or field that it is for."""

    keys: list[str]
    value: Text


def as_written(written: Text, names: Mapping[str, str]) -> Any:
    """Returns a property's value as the reader of a scene file would give it.

    Text that holds a list or a mapping is parsed as YAML. An object's id becomes the path of its
    entity, by way of `names`. Raises `SceneError`.
    """
    if isinstance(written, ObjectId):
        if written not in names:
            return None
        return text(f"/{names[written]}", written.mark)
    if isinstance(written, ListValue):
        return _list_as_written(written.items, written.mark, names)
    if isinstance(written, Member):  # `entity_names_in` must meet this very one.
        return written
    if not _is_list_or_mapping(written):
        plain = text(written, written.mark)
        plain.quoted = False
        return plain
    try:
        return _with_mark(parse_yaml(written, "", []), written.mark)
    except SceneError as error:
        raise SceneError.at(written, error.problems[0].message) from None


def _is_list_or_mapping(written: str) -> bool:
    return written.lstrip().startswith(("[", "{"))


def _list_as_written(value: Any, mark: Mark, names: Mapping[str, str]) -> Any:
    """Does the work of `as_written` for the items of a list property, at any depth."""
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


def _with_mark(node: Any, mark: Mark) -> Any:
    """Returns parsed YAML in which every value has the place of the property that held it."""
    if isinstance(node, Table):
        members = {_with_mark(key, mark): _with_mark(value, mark) for key, value in node.items()}
        return table(members, mark)
    if isinstance(node, Items):
        node = Items(_with_mark(item, mark) for item in node)
    node.mark = mark
    return node


def nearest(name: str, known: Iterable[str]) -> str | None:
    """Returns the known name for which `name` could be a slip, or None if none is close."""
    folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    close = difflib.get_close_matches(name[:100].casefold(), folded, n=1, cutoff=0.8)
    return folded[close[0]] if close else None


def _is_later(entry: Registered, field: str | None = None) -> bool:
    """Returns whether a stock component, or a field of one, came after the first release."""
    if not entry.cls.__module__.startswith("shardkit."):
        return False
    if entry.name not in FIRST_FIELDS:
        return True
    first_fields = list(entry.record.fields)[: FIRST_FIELDS[entry.name]]
    return field is not None and field not in first_fields


class _Trial(PrefabReading):
    """Reads values before the scene's definitions and entities exist, knowing only their names."""

    partial = False

    def __init__(self, expander: Expander, sources: Sources, names: Iterable[str]) -> None:
        super().__init__(Definitions({}, Path.cwd()), sources)
        self._expander = expander
        self._names = names

    def entity(self, value: object, requires: type | None) -> Plain:
        """Returns an entity's path.

        Raises `SceneError` unless it starts at an object of the map.
        """
        name = str(value).strip("/").partition("/")[0]
        if name not in self._names:
            raise unknown("object", name, self._names)
        return str(value)

    def definition(self, section: str, name: str) -> str:
        """Returns a definition's name. Raises `SceneError` if the scene has no such definition."""
        known = self._expander.names(section)
        if spelled(name, known) not in known:
            raise unknown(section.removesuffix("s"), name, known)
        return str(name)


class Overrides:
    """Turns the custom properties of one map's objects, layers and tiles into entities' keys."""

    def __init__(
        self,
        catalog: Catalog,
        expander: Expander,
        sources: Sources,
        tiled_map: Map,
        mover_fields: Callable[[MapObject], Any],
    ) -> None:
        """`mover_fields` returns the fields of a mover that follows a polyline or a polygon."""
        self.names: dict[str, str] = {}
        """This has the name of each object's entity, by the object's id."""
        self._catalog = catalog
        self._components = catalog.components
        self._expander = expander
        self._sources = sources
        self._mover_fields = mover_fields
        self._warn = tiled_map.warn
        self._objects = {
            map_object.node.get("id"): map_object
            for layer in tiled_map.layers
            for map_object in layer.objects
        }
        self._mover = self._components.stock_name("mover")
        self._mover_path = [self._mover, "path"]

    def read(
        self,
        properties: Mapping[str, Text],
        inherited: Iterable[str],
        complete: _Complete,
        has_body: bool,
        shares_all: bool,
    ) -> dict[str, Any]:
        """Returns what the properties say, as the keys of an entity in a scene file.

        A name with no dot may be a field of one of the `inherited` components, or of a component
        that another property names. With `shares_all`, every property is treated as shared.
        Raises `SceneError`.
        """
        targets = self._targets(properties, inherited, has_body)
        overrides = [
            _Override(target.keys, properties[name])
            for name, target in targets.items()
            if target.keys
        ]
        entity_names = self._entity_names(overrides, complete)
        written: Any = {}
        kept: dict[str, str] = {}
        shared: list[_Override] = []
        for name, (keys, is_shared) in targets.items():
            is_unset = isinstance(properties[name], Member) and not properties[name]
            value = self._typed(properties[name], keys, entity_names)
            if keys and not (is_shared or shares_all):
                if not is_unset:
                    written = merge(written, self._nested(keys, value))
                continue
            kept[str(name)] = str(converted(value, self._id_to_name))
            # A plain `text` is nearly always what a sign or a person says, for the game to show.
            is_plain_text = keys == ["text"] and not value.lstrip().startswith("{")
            if keys and value.strip() and not is_plain_text:
                shared.append(_Override(keys, value))
        written = self._with_those_that_fit(written, shared, complete, properties)
        entity = dict(marked_like(written))
        if kept:
            entity["map_properties"] = {"values": kept}
        return entity

    def _targets(
        self, properties: Mapping[str, Text], inherited: Iterable[str], has_body: bool
    ) -> dict[str, _Target]:
        """Returns what each property's name refers to."""
        named = (name.partition(".")[0] for name in properties)
        present = dict.fromkeys([*inherited, *named])
        components = list(filter(None, map(self._components.get, present)))
        has_body = has_body or self._mover in present
        return {name: self._target(name, components, has_body) for name in properties}

    def _target(self, name: str, components: list[Registered], has_body: bool) -> _Target:
        """Returns what one property's name refers to, on an entity with these components."""
        keys = name.split(".")
        named_component = self._components.get(keys[0])
        if keys[0] in RESERVED_KEYS or (named_component and not _is_later(named_component)):
            return _Target(keys, is_shared=False)
        owners = [entry for entry in components if name in entry.record.fields]
        if first_owners := [entry for entry in owners if not _is_later(entry, name)]:
            return _Target([first_owners[-1].name, name], is_shared=False)
        if owners:
            return _Target([owners[-1].name, name], is_shared=True)
        if named_component:
            return _Target(keys, is_shared=True)
        if has_body and name in SURFACE_FIELDS:
            return _Target(["body", name], is_shared=True)
        known = (entry.name for entry in self._components if not _is_later(entry))
        if len(keys) > 1 and nearest(keys[0], [*known, *RESERVED_KEYS]):
            # It is taken for a misspelled component, which the scene's reading will report.
            return _Target(keys, is_shared=False)
        return _Target([], is_shared=False)

    def _entity_names(self, overrides: list[_Override], complete: _Complete) -> list[object]:
        """Finds the members that are in fields which take entities, and so are objects' ids."""
        if not any(isinstance(override.value, Member | ListValue) for override in overrides):
            return []
        names: list[object] = []
        written: Any = {}
        for keys, value in overrides:
            if keys == self._mover_path:
                names.append(value)
            # A mistake is reported once the property is applied.
            with contextlib.suppress(SceneError):
                written = merge(written, self._nested(keys, value))
        with contextlib.suppress(SceneError):
            names += entity_names_in(self._catalog, complete(written))
        return names

    def _typed(self, value: Text, keys: list[str], entity_names: list[object]) -> Text:
        """Returns a value whose members have their types, and warns of objects that have gone."""
        is_text = takes_text(self._catalog, keys)

        def checked(single: Text) -> Text:
            single = typed(single, entity_names, is_text)
            is_chosen = isinstance(single, ObjectId) and single not in ("0", "")
            if is_chosen and single not in self.names:
                message = f"the map has no object with the id {single}, so this refers to nothing"
                self._warn(single.mark, f"{message}; choose the object again")
            return single

        return cast(Text, converted(value, checked))

    def _id_to_name(self, single: Text) -> Text:
        """Returns the name of an object's entity in place of its id, and other values unchanged."""
        if isinstance(single, ObjectId):
            return text(self.names.get(single, ""), single.mark)
        return single

    def _nested(self, keys: list[str], value: Text) -> Any:
        """Returns a value inside a mapping for each key, such as `{body: {type: value}}`."""
        with within(".".join(keys), value):
            nested = as_written(value, self.names)
        if keys == self._mover_path and value in self._objects:
            keys = [self._mover]
            nested = table(self._mover_fields(self._objects[value]), value.mark)
        for key in reversed(keys):
            nested = table({text(key, value.mark): nested}, value.mark)
        return nested

    def _with_those_that_fit(
        self, written: Any, shared: list[_Override], complete: _Complete, names: Container[str]
    ) -> Any:
        """Returns the keys with each shared property that its field accepts.

        `names` are the names of the properties as the map has them.
        """
        # Some fit only together, so they are first tried all at once.
        with contextlib.suppress(SceneError):
            return self._with_all(written, shared, complete)
        for override in shared:
            try:
                written = self._with_all(written, [override], complete)
            except LimitError:
                raise
            except SceneError as error:
                self._warn_if_meant_for_us(override, error, names)
        return written

    def _with_all(self, written: Any, shared: list[_Override], complete: _Complete) -> Any:
        """Returns the keys with these properties too. Raises `SceneError` unless they all fit."""
        if not shared:
            return written
        # A mover's path also sets its `then`, so it goes first, for a property to override that.
        for keys, value in sorted(shared, key=lambda override: override.keys != self._mover_path):
            written = merge(written, self._nested(keys, value))
        entity = complete(written)
        for key in {override.keys[0] for override in shared} - {"prefab", "remove"}:
            self._check_key(text(key, shared[0].value.mark), entity)
        return written

    def _check_key(self, key: str, entity: Mapping[str, Any]) -> None:
        """Raises `SceneError` if a scene would refuse what an entity has under this key."""
        trial = _Trial(self._expander, self._sources, self.names.values())
        if is_null(entity.get(key)) or key == "piece":
            raise SceneError("it cannot be given so")
        data: Plain = DescriptionReader(self._catalog, trial).entry(key, entity[key])
        entry = self._components.get(key)
        if entry is None or trial.saw_link:
            return
        component = entry.record.decode(data)
        is_one_way = key == "body" and component.one_way
        if is_one_way and component.type == "dynamic" and self._mover not in entity:
            raise SceneError("one_way needs a body that is static or kinematic")

    def _warn_if_meant_for_us(
        self, override: _Override, error: SceneError, names: Container[str]
    ) -> None:
        """Warns of a shared property that does not fit, if it is written as in a scene file.

        A plain name with a plain value is likely to be the game's own.
        """
        path = ".".join(override.keys)
        has_dotted_name = len(override.keys) > 1 and path in names
        if has_dotted_name or _is_list_or_mapping(override.value):
            why = error.problems[0].message
            self._warn(override.value.mark, f"'{path}' is only kept in map_properties: {why}")


class _EntityNames(Reading):
    """Notes each value that a field takes as the name of an entity."""

    allows_links = True
    partial = True

    def __init__(self) -> None:
        self.values: list[object] = []

    def entity(self, value: object, requires: type | None) -> Plain:
        """Notes the value of a field that holds an entity."""
        self.values.append(value)
        return str(value)

    def check_path(self, path: str, check: Callable[[Any], object] | None = None) -> None:
        """Notes a path that names an entity. One that names a field comes with a `check`."""
        if check is None:
            self.values.append(path)


def entity_names_in(catalog: Catalog, entity: Mapping[str, Any]) -> list[object]:
    """Finds the values that stand for entities, in an expanded entity and its children."""
    names = _EntityNames()
    with contextlib.suppress(SceneError):  # The scene's own reading reports the mistakes.
        DescriptionReader(catalog, names).entity(entity)
    for child in as_mapping(entity.get("children")).values():
        names.values += entity_names_in(catalog, as_mapping(child))
    return names.values


def takes_text(catalog: Catalog, keys: list[str]) -> bool:
    """Returns whether the keys name a component, and a field of it that holds text."""
    if len(keys) != 2:
        return False
    entry = catalog.components.get(keys[0])
    field = entry.record.fields.get(keys[1]) if entry else None
    return field is not None and isinstance(getattr(field.kind, "inner", field.kind), String)


def typed(value: Text, entity_names: list[object], is_text: bool) -> Text:
    """Returns a `Member` with the type that XML would give it, and any other value as it is.

    `entity_names` is from `entity_names_in`, and `is_text` is from `takes_text`.
    """
    if not isinstance(value, Member):
        return value
    if value and any(value is name for name in entity_names):
        return text(value, value.mark, ObjectId)
    is_color = value.startswith("#") and not is_text
    return text(opacity_last(value) if is_color else value, value.mark)
