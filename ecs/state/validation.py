"""Checks state that comes from a file or a message, which may hold anything."""

from collections.abc import Container, Iterable
from dataclasses import MISSING
from typing import Any

from ...psr import CheckpointError, Plain, Reading, Record, SceneError, Vec2, kind_of
from ...psr.containers import Fixed
from ...psr.errors import suggest
from ...psr.kinds import Kind
from ...psr.links import read_scaling
from ...psr.plain import is_same
from ..catalog import Catalog
from ..scene import DescriptionReader
from ..wiring import split_link
from ..world import OVERFLOWING, PORT_TYPES, Transform, check_name
from .rows import EMPTY_ROW, PRIVATE, WORLD_ROW, has_transform
from .snapshot import rows_of

_MALFORMED = (TypeError, ValueError, LookupError, AttributeError, OverflowError)
_COUNT_LIMIT = 2**48
"""Every tick and every entity's id is less than this."""
_SHORT_LIST = 8
"""A list of up to so many items is checked whole, even if only one item is new."""


class SavedReading(Reading):
    """Reads saved fields, whose references are to the saved entities and definitions."""

    allows_state = True

    def __init__(self, entities: Container[object], definitions: Plain) -> None:
        self._entities = entities
        self._definitions = definitions

    def entity(self, value: object, requires: type | None) -> Plain:
        """Returns an entity's id. Raises `SceneError` if no such entity was saved."""
        if value not in self._entities:
            raise SceneError(f"there is no entity {value}")
        return value

    def definition(self, section: str, name: str) -> str:
        """Returns a definition's name. Raises `SceneError` if no such definition was saved."""
        if name not in self._definitions[section]:
            raise SceneError(f"`{section}` has no '{name}'")
        return name


class _DescriptionReading(SavedReading):
    """Reads a prefab or an origin, whose entities may have gone or be yet to come."""

    allows_links = True

    def entity(self, value: object, requires: type | None) -> Plain:
        """Accepts any entity."""
        return value


class RowChecker:
    """Checks rows that came from a file or a message.

    A game's code may leave a field out of its range, and must get it back. So in data that is as
    it was written, ranges are held only for types whose every write is checked, which are those
    that reach the physics. In a file that has been edited, they are held for all.
    """

    def __init__(self, catalog: Catalog, reading: Reading, is_edited: bool) -> None:
        self.reading = reading
        """This checks references to entities and definitions."""
        self.is_edited = is_edited
        """Whether the file has been changed since shardkit wrote it."""
        self._catalog = catalog
        self._last_checked: dict[Record, Plain] = {}
        """The last values of each type. The next ones are often the same, and need no check."""

    def check_row(self, entity: int, rows: Any, base: Plain = EMPTY_ROW) -> None:
        """Checks the row that `rows.get(entity)` returns. Raises `CheckpointError`.

        What that row shares with `base` is taken to have been checked before.
        """
        row = rows.get(entity)
        _check_name_and_tags(row)
        _check_ancestors(entity, row, rows)
        catalog = self._catalog
        for name, values in row["components"].items():
            entry = catalog.components.named(name)
            known = base["components"].get(name)
            if values is not known:
                self.check_fields(f"component '{name}'", entry.record, values, known)
            for needed in map(catalog.component_name, catalog.needs_of(entry.cls)):
                if needed not in row["components"]:
                    raise CheckpointError(f"an entity has a {name}, and lacks the {needed} for it")
        for name, saved in row["repositories"].items():
            if saved is not base["repositories"].get(name):
                record = catalog.repositories.named(saved["type"]).record
                self.check_fields(f"repository '{saved['type']}'", record, saved["fields"])
        for name, subsystem in row["subsystems"].items():
            known_parts = base["subsystems"].get(name, {"parts": {}})["parts"]
            for part_name, part in subsystem["parts"].items():
                if part is not known_parts.get(part_name):
                    self._check_part(part)

    def _check_part(self, part: Plain) -> None:
        record = self._catalog.parts.named(part["type"]).record
        self.check_fields(f"part '{part['type']}'", record, part["fields"])
        for field, (cls, _) in record.repositories.items():
            entry = self._catalog.repositories.of(cls)
            if field in part["created"] and entry:
                values = part["created"][field]
                self.check_fields(f"repository '{entry.name}'", entry.record, values)
        for port in part["ports"].values():
            check_value(kind_of(PORT_TYPES[port["type"]]), port["value"], None)

    def check_fields(self, what: str, record: Record, values: Plain, known: Plain = None) -> None:
        """Checks the saved fields of an object, which errors call `what`. Raises `CheckpointError`.

        `known` are values of the same type that have passed before. In an edited file, each value
        is rewritten in its standard spelling.
        """
        fields = record.fields
        known = known or self._last_checked.get(record, {})
        reading = self.reading if record.is_checked or self.is_edited else None
        for name, value in values.items():
            if name == PRIVATE:
                continue
            if name not in fields:
                raise _unknown_field_error(what, name, fields.keys() - values.keys())
            checked = known.get(name, MISSING)
            if type(checked) is not type(value) or not is_same(checked, value):
                kind = fields[name].kind
                unchecked = value if self.is_edited else _without_known_items(kind, checked, value)
                try:
                    checked = check_value(kind, unchecked, reading)
                except (SceneError, *_MALFORMED) as error:
                    message = f"in the {what}, '{name}' is not valid: {error}"
                    raise CheckpointError(message) from None
            if self.is_edited:
                values[name] = checked
        if self.is_edited:
            # Building the object runs the checks that involve several fields.
            record.decode({name: values[name] for name in values.keys() & fields.keys()})
        self._last_checked[record] = values


def _without_known_items(kind: Kind, old: Plain, new: Plain) -> Plain:
    """Returns a value, but of a long list, such as a terrain's parts, only the new items."""
    if type(old) is type(new) is list and len(old) > _SHORT_LIST and not isinstance(kind, Fixed):
        known = set(map(id, old))
        return [item for item in new if id(item) not in known]
    return new


def _unknown_field_error(what: str, name: str, candidates: Iterable[str]) -> CheckpointError:
    hint = suggest(name, candidates)
    return CheckpointError(
        f"the {what} has no field '{name}' any more; add a migration that renames or "
        f"drops it{hint if hint.endswith('?') else ''}"
    )


def _check_name_and_tags(row: Plain) -> None:
    if row.keys() != EMPTY_ROW.keys() or not all(isinstance(tag, str) for tag in row["tags"]):
        raise CheckpointError("an entity is not described as one is, or its tag is not text")
    if row["name"] is not None:
        check_name(row["name"], "an entity's")


def _check_ancestors(entity: int, row: Plain, rows: Any) -> None:
    lineage = {entity, WORLD_ROW}
    while (parent := row["parent"]) is not None:
        if parent in lineage:
            raise CheckpointError("an entity is its own ancestor")
        parent_row = rows.get(parent)
        if not (has_transform(row) and has_transform(parent_row)):
            raise CheckpointError("a parent or a child has no transform")
        lineage.add(parent)
        row = parent_row


class SavedWorld(RowChecker):
    """A file's world, as a store's `validate_saved` sees it."""

    def __init__(self, catalog: Catalog, data: Plain, is_edited: bool) -> None:
        entities = {entity for entity, *_ in data["entities"]}
        super().__init__(catalog, SavedReading(entities, data["definitions"]), is_edited)
        self._columns = data["components"]

    def components(self, cls: type) -> dict[int, Plain]:
        """Returns the saved fields of each component of a type, by entity."""
        column = self._columns.get(self._catalog.component_name(cls))
        return dict(zip(column["entities"], column["values"], strict=True)) if column else {}


def validate(catalog: Catalog, data: Plain, is_edited: bool) -> None:
    """Checks the data of a whole snapshot.

    Raises `CheckpointError`, `SceneError`, or whatever data of the wrong form leads to.
    """
    _check_ids(data)
    saved = SavedWorld(catalog, data, is_edited)
    rows = rows_of(data)
    for entity in rows:
        saved.check_row(entity, rows)
    if "settings" not in rows[WORLD_ROW]["repositories"]:
        raise CheckpointError("it has no settings")
    _check_poses(data["stores"]["poses"], sorted(saved.components(Transform)), is_edited)
    validate_definitions(catalog, data["definitions"], saved.reading)
    if is_edited:
        _check_descriptions(catalog, data)
        _check_names(data)
        _check_links(data["links"])
    _check_stores(catalog, data["stores"] | data["unhashed"], saved)


def _check_ids(data: Plain) -> None:
    ids = [entity for entity, *_ in data["entities"]]
    counts = (data["tick"], data["next_entity"], *ids)
    if (
        not all(type(count) is int and 0 <= count < _COUNT_LIMIT for count in counts)
        or WORLD_ROW in ids
    ):
        raise CheckpointError("a tick or an entity's id is not a whole number")
    if len(set(ids)) < len(ids) or max(ids, default=0) >= data["next_entity"]:
        raise CheckpointError("its entities' ids do not add up")


def _check_poses(poses: Plain, with_transform: list[int], is_edited: bool) -> None:
    if poses["entities"].tolist() != with_transform or poses["entities"].dtype.kind != "i":
        raise CheckpointError("its poses are not those of its entities")
    if is_edited and not all((abs(poses[key]) < OVERFLOWING).all() for key in ("world", "local")):
        raise CheckpointError("a pose is out of range")


def _check_descriptions(catalog: Catalog, data: Plain) -> None:
    """Reads the prefabs again, and the origins that `reset` goes back to, and keeps the results."""
    definitions = data["definitions"]
    reading = _DescriptionReading((), definitions)
    reader = DescriptionReader(catalog, reading)

    def read(description: Plain) -> Plain:
        kept = {key: description[key] for key in ("prefab", "children") if key in description}
        children = kept.get("children", [])
        if isinstance(children, dict):  # in a prefab
            kept["children"] = {name: read(child) for name, child in children.items()}
        elif children:  # in an origin
            kept["children"] = [
                [int(entity), str(name), read(child)] for entity, name, child in children
            ]
        rest = {key: description[key] for key in description if key not in kept}
        return reader.entity(rest) | kept

    for entry in data["entities"]:
        *_, origin = entry
        if origin is not None:
            entry[-1] = read(origin)
    reading.partial = True  # a prefab may leave out fields that an entity needs
    definitions["prefabs"] = {name: read(prefab) for name, prefab in definitions["prefabs"].items()}
    for name, subsystem in definitions["subsystems"].items():
        reader.subsystem(name, subsystem)


def _check_names(data: Plain) -> None:
    """Checks that the names of files, repositories, subsystems and parts are text."""
    texts = list(data["files"])
    if scene := data["unhashed"].get("scene"):
        texts += [scene["file"], *scene["files"]]
    texts += [name for _, name, _, _ in data["repositories"]]
    for subsystem in data["subsystems"]:
        texts.append(subsystem["name"])
        for part in subsystem["parts"]:
            texts.append(part["name"])
            texts += [path for path in part["repository_names"].values() if path is not None]
            texts += [port["description"] for port in part["ports"].values()]
    if not all(isinstance(text, str) for text in texts):
        raise CheckpointError("a name or a link is not valid")


def _check_links(links: Plain) -> None:
    for ends, scalings in map(split_link, links):
        for entity, subsystem, owner, fields in ends:
            if not (
                (entity is None or type(entity) is int)
                and isinstance(subsystem, str | None)
                and all(isinstance(name, str) for name in (owner, *fields))
            ):
                raise CheckpointError("a name or a link is not valid")
        if len(ends) < 2 or not all(fields for *_, fields in ends):
            raise CheckpointError("a link has no source, or names no field")
        for scaling in scalings:
            if read_scaling(scaling, kind_of(Vec2)) != scaling:
                raise CheckpointError("a link's scale or offset is not valid")


def _check_stores(catalog: Catalog, stores: Plain, saved: SavedWorld) -> None:
    for name, store in catalog.stores.items():
        if not hasattr(store, "validate_saved"):
            continue
        if stores.get(name) is not None:
            store.validate_saved(stores[name], saved)
        elif ("store", name) in catalog.first_entries:  # an old file may lack a newer store
            raise CheckpointError(f"its state '{name}' is missing")


def validate_definitions(catalog: Catalog, definitions: Plain, reading: Reading) -> None:
    """Checks materials and the like, and respells them in place. Raises `SceneError`."""
    for section, record in catalog.sections.items():
        for name, fields in definitions[section].items():
            try:
                definitions[section][name] = record.read(fields, reading)
                record.decode(definitions[section][name])
            except SceneError as error:
                raise SceneError(*SceneError(*error.within(name)).within(section)) from None


def check_value(kind: Any, value: Plain, reading: Reading | None) -> Plain:
    """Checks that a saved value is of its kind, and returns it.

    With a `reading` it is also held to its range, and is returned in its standard spelling.
    """
    checked = value if reading is None else kind.read(value, reading)
    if isinstance(value, str) and not isinstance(kind.encode(kind.restore(value)), str):
        raise TypeError(f"expected {kind.describe()}, got text")
    if reading is None:
        kind.encode(kind.restore(value))  # which raises for a value of another kind
    return checked
