"""A file may hold anything, so what would be trusted from memory is checked first."""

from collections.abc import Container, Iterable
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
from .rows import NO_ENTITY, PRIVATE, WORLD, has_transform
from .snapshot import rows_of

_MISFITS = (TypeError, ValueError, LookupError, AttributeError, OverflowError)


class SavedReading(Reading):
    allows_state = True

    def __init__(self, entities: Container[object], definitions: Plain) -> None:
        self._entities = entities
        self._definitions = definitions

    def entity(self, value: object, requires: type | None) -> Plain:
        if value not in self._entities:
            raise SceneError(f"there is no entity {value}")
        return value

    def definition(self, section: str, name: str) -> str:
        if name not in self._definitions[section]:
            raise SceneError(f"`{section}` has no '{name}'")
        return name


class _DescriptionReading(SavedReading):
    """Of a prefab or an origin, whose entities may have gone or be yet to come."""

    allows_links = True

    def entity(self, value: object, requires: type | None) -> Plain:
        return value


class RowChecker:
    """Checks rows that came from a file or a message.

    A game's code may leave a field out of its range, and must get it back. So in data that is as
    it was written, ranges are held only for types whose every write is checked, which are those
    that reach the physics. In a file that has been edited, they are held for all.
    """

    def __init__(self, catalog: Catalog, reading: Reading, is_edited: bool) -> None:
        self.reading, self.is_edited = reading, is_edited
        self._catalog = catalog
        self._last: dict[Record, Plain] = {}

    def check_row(self, entity: int, rows: Any, base: Plain = NO_ENTITY) -> None:
        """`rows.get` gives any entity's. What it shares with `base` has been checked before."""
        catalog, row = self._catalog, rows.get(entity)
        _check_place(entity, row, rows)
        for name, values in row["components"].items():
            entry = catalog.components.named(name)
            if values is not (known := base["components"].get(name)):
                self.check_fields(f"component '{name}'", entry.record, values, known)
            for needed in map(catalog.component_name, catalog.needs_of(entry.cls)):
                if needed not in row["components"]:
                    raise CheckpointError(f"an entity has a {name}, and lacks the {needed} for it")
        for name, own in row["repositories"].items():
            if own is not base["repositories"].get(name):
                record = catalog.repositories.named(own["type"]).record
                self.check_fields(f"repository '{own['type']}'", record, own["fields"])
        for name, subsystem in row["subsystems"].items():
            for key, part in subsystem["parts"].items():
                if part is not base["subsystems"].get(name, {"parts": {}})["parts"].get(key):
                    self._check_part(part)

    def _check_part(self, part: Plain) -> None:
        record = self._catalog.parts.named(part["type"]).record
        self.check_fields(f"part '{part['type']}'", record, part["fields"])
        for field, (cls, _) in record.repositories.items():
            if field in part["created"] and (entry := self._catalog.repositories.of(cls)):
                self.check_fields(
                    f"repository '{entry.name}'", entry.record, part["created"][field]
                )
        for port in part["ports"].values():
            check_value(kind_of(PORT_TYPES[port["type"]]), port["value"], None)

    def check_fields(self, what: str, record: Record, values: Plain, known: Plain = None) -> None:
        """Raises `CheckpointError`. A value that was edited into another spelling is put right."""
        fields, known = record.fields, known or self._last.get(record, {})
        reading = self.reading if record.is_checked or self.is_edited else None
        for name, value in values.items():
            if name == PRIVATE:
                continue
            if name not in fields:
                raise _lost_field(what, name, fields.keys() - values.keys())
            read = known.get(name, values)
            if type(read) is not type(value) or not is_same(read, value):
                try:
                    kind = fields[name].kind
                    read = check_value(
                        kind, value if self.is_edited else _news(kind, read, value), reading
                    )
                except (SceneError, *_MISFITS) as error:
                    message = f"in the {what}, '{name}' is not valid: {error}"
                    raise CheckpointError(message) from None
            if self.is_edited:
                values[name] = read
        if self.is_edited:
            record.decode({name: values[name] for name in values.keys() & fields.keys()})
        self._last[record] = values


def _news(kind: Kind, old: Plain, new: Plain) -> Plain:
    """Of a long list, such as a terrain's parts, only the items that the old one lacks."""
    if type(old) is type(new) is list and len(old) > 8 and not isinstance(kind, Fixed):
        seen = set(map(id, old))
        return [item for item in new if id(item) not in seen]
    return new


def _check_place(entity: int, row: Plain, rows: Any) -> None:
    if row.keys() != NO_ENTITY.keys() or not all(isinstance(tag, str) for tag in row["tags"]):
        raise CheckpointError("an entity is not described as one is, or its tag is not text")
    if row["name"] is not None:
        check_name(row["name"], "an entity's")
    lineage = {entity, WORLD}
    while (parent := row["parent"]) is not None:
        if parent in lineage:
            raise CheckpointError("an entity is its own ancestor")
        if not (has_transform(row) and has_transform(row := rows.get(parent))):
            raise CheckpointError("a parent or a child has no transform")
        lineage.add(parent)


class SavedWorld(RowChecker):
    """A file's world, as a store's `validate_saved` sees it."""

    def __init__(self, catalog: Catalog, data: Plain, is_edited: bool) -> None:
        entities = {row[0] for row in data["entities"]}
        super().__init__(catalog, SavedReading(entities, data["definitions"]), is_edited)
        self._columns = data["components"]

    def components(self, cls: type) -> dict[int, Plain]:
        """The fields of each component of a type, by entity."""
        column = self._columns.get(self._catalog.component_name(cls))
        return dict(zip(column["entities"], column["values"], strict=True)) if column else {}


def _lost_field(what: str, name: str, others: Iterable[str]) -> CheckpointError:
    hint = suggest(name, others)
    return CheckpointError(
        f"the {what} has no field '{name}' any more; add a migration that renames or "
        f"drops it{hint if hint.endswith('?') else ''}"
    )


def validate(catalog: Catalog, data: Plain, is_edited: bool) -> None:
    """Raises `CheckpointError`, `SceneError`, or whatever data of the wrong form leads to."""
    _check_entities(data)
    saved = SavedWorld(catalog, data, is_edited)
    rows = rows_of(data)
    for entity in rows:
        saved.check_row(entity, rows)
    if "settings" not in rows[WORLD]["repositories"]:
        raise CheckpointError("it has no settings")
    _check_poses(data["stores"]["poses"], sorted(saved.components(Transform)), is_edited)
    validate_definitions(catalog, data["definitions"], saved.reading)
    if is_edited:
        _check_descriptions(catalog, data)
        _check_texts(data)
    kept = data["stores"] | data["unhashed"]
    for name, store in catalog.stores.items():
        if kept.get(name) is not None and hasattr(store, "validate_saved"):
            store.validate_saved(kept[name], saved)
        elif hasattr(store, "validate_saved") and ("store", name) in catalog.first_entries:
            raise CheckpointError(f"its state '{name}' is missing")


def _check_entities(data: Plain) -> None:
    ids = [row[0] for row in data["entities"]]
    counts = (data["tick"], data["next_entity"], *ids)
    if any(type(each) is not int or not 0 <= each < 2**48 for each in counts) or 0 in ids:
        raise CheckpointError("a tick or an entity's id is not a whole number")
    if len(set(ids)) < len(ids) or max(ids, default=0) >= data["next_entity"]:
        raise CheckpointError("its entities' ids do not add up")


def _check_poses(poses: Plain, placed: list[int], is_edited: bool) -> None:
    if poses["entities"].tolist() != placed or poses["entities"].dtype.kind != "i":
        raise CheckpointError("its poses are not those of its entities")
    if is_edited and not all((abs(poses[n]) < OVERFLOWING).all() for n in ("world", "local")):
        raise CheckpointError("a pose is out of range")


def _check_descriptions(catalog: Catalog, data: Plain) -> None:
    """Prefabs, and what `reset` goes back to."""
    reading = _DescriptionReading((), data["definitions"])
    reader = DescriptionReader(catalog, reading)

    def read(own: Plain) -> Plain:
        kept = {key: own[key] for key in ("prefab", "children") if key in own}
        if isinstance(children := kept.get("children", []), dict):
            kept["children"] = {name: read(child) for name, child in children.items()}
        elif children:
            kept["children"] = [[int(e), str(name), read(child)] for e, name, child in children]
        return reader.entity({key: own[key] for key in own if key not in kept}) | kept

    for row in data["entities"]:
        row[4] = None if row[4] is None else read(row[4])
    reading.partial, sections = True, data["definitions"]
    sections["prefabs"] = {name: read(own) for name, own in sections["prefabs"].items()}
    for name, own in sections["subsystems"].items():
        reader.subsystem(name, own)


def _check_texts(data: Plain) -> None:
    parts = [part for subsystem in data["subsystems"] for part in subsystem["parts"]]
    scene = data["unhashed"].get("scene")
    links = [split_link(row)[0] for row in data["links"]]
    texts = [
        *data["files"],
        *((scene["file"], *scene["files"]) if scene else ()),
        *(row[1] for row in data["repositories"]),
        *(own["name"] for own in (*data["subsystems"], *parts)),
        *(name for part in parts for name in part["repository_names"].values() if name is not None),
        *(port["description"] for part in parts for port in part["ports"].values()),
        *(text for row in links for _, _, owner, path in row for text in (owner, *path)),
        *(scope for row in links for _, scope, _, _ in row if scope is not None),
    ]
    ends = [entity for row in links for entity, *_ in row if entity is not None]
    if not all(isinstance(each, str) for each in texts) or not all(type(e) is int for e in ends):
        raise CheckpointError("a name or a link is not valid")
    if not all(len(row) > 1 and all(path for *_, path in row) for row in links):
        raise CheckpointError("a link has no source, or names no field")
    for scaling in (own for row in data["links"] for own in split_link(row)[1]):
        if read_scaling(scaling, kind_of(Vec2)) != scaling:
            raise CheckpointError("a link's scale or offset is not valid")


def validate_definitions(catalog: Catalog, definitions: Plain, reading: Reading) -> None:
    for section, record in catalog.sections.items():
        for name, fields in definitions[section].items():
            try:
                definitions[section][name] = read = record.read(fields, reading)
                record.decode(read)
            except SceneError as error:
                raise SceneError(*SceneError(*error.within(name)).within(section)) from None


def check_value(kind: Any, value: Plain, reading: Reading | None) -> Plain:
    """With a `reading` it is held to its range, and is returned as it should be spelled."""
    read = value if reading is None else kind.read(value, reading)
    if isinstance(value, str) and not isinstance(kind.encode(kind.restore(value)), str):
        raise TypeError(f"expected {kind.describe()}, got text")
    if reading is None:
        kind.encode(kind.restore(value))
    return read
