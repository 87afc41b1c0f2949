"""A file may hold anything, so what would be trusted from memory is checked first."""

from collections.abc import Container, Iterable
from typing import Any

from ...psr import CheckpointError, Plain, Reading, Record, SceneError, kind_of
from ...psr.errors import suggest
from ..catalog import Catalog
from ..scene import DescriptionReader
from ..world import OVERFLOWING, PORT_TYPES
from .snapshot import PRIVATE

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


class SavedWorld:
    """A file's world, as a store's `validate_saved` sees it.

    A game's code may leave a field out of its range, and must get it back. So in a file that is as
    it was written, ranges are held only for types whose every write is checked, which are those
    that reach the physics. In one that has been edited, they are held for all.
    """

    def __init__(self, catalog: Catalog, data: Plain, is_edited: bool) -> None:
        self.is_edited = is_edited
        self.reading = SavedReading({row[0] for row in data["entities"]}, data["definitions"])
        self._catalog = catalog
        self._columns = data["components"]

    def components(self, cls: type) -> dict[int, Plain]:
        """The fields of each, by entity."""
        column = self._columns.get(self._catalog.component_name(cls))
        return dict(zip(column["entities"], column["values"], strict=True)) if column else {}

    def vet_rows(self, what: str, record: Record, rows: list[Plain]) -> None:
        """A value that was edited into another spelling is put right in place."""
        reading = self.reading if record.is_checked or self.is_edited else None
        fields, last = record.fields, dict[str, tuple[Plain, Plain]]()
        for row in rows:
            for name, value in row.items():
                if name == PRIVATE:
                    continue
                if name not in fields:
                    raise _lost_field(what, name, fields.keys() - row.keys())
                if name not in last or not _is_same(last[name][0], value):
                    try:
                        last[name] = value, vet_value(fields[name].kind, value, reading)
                    except (SceneError, *_MISFITS) as error:
                        raise CheckpointError(
                            f"in the {what}, '{name}' is not valid: {error}"
                        ) from None
                if self.is_edited:
                    row[name] = last[name][1]
            if self.is_edited:
                record.decode({name: row[name] for name in row.keys() & fields.keys()})


def _lost_field(what: str, name: str, others: Iterable[str]) -> CheckpointError:
    hint = suggest(name, others)
    return CheckpointError(
        f"the {what} has no field '{name}' any more; add a migration that renames or "
        f"drops it{hint if hint.endswith('?') else ''}"
    )


def vet(catalog: Catalog, data: Plain, is_edited: bool) -> None:
    """Raises `CheckpointError`, `SceneError`, or whatever data of the wrong form leads to."""
    _vet_entities(data)
    saved = SavedWorld(catalog, data, is_edited)
    _vet_components(catalog, data, saved)
    parts = [part for subsystem in data["subsystems"] for part in subsystem["parts"]]
    for part in parts:
        record = catalog.parts.named(part["type"]).record
        saved.vet_rows(f"part '{part['type']}'", record, [part["fields"]])
        for port in part["ports"].values():
            vet_value(kind_of(PORT_TYPES[port["type"]]), port["value"], None)
    created = [typed for part in parts for typed in part["created"].values()]
    for kind, fields in [*(row[2:] for row in data["repositories"]), *created]:
        saved.vet_rows(f"repository '{kind}'", catalog.repositories.named(kind).record, [fields])
    vet_definitions(catalog, data["definitions"], saved.reading)
    if is_edited:
        _vet_descriptions(catalog, data)
        _vet_texts(data, parts)
    kept = data["stores"] | data["unhashed"]
    for name, store in catalog.stores.items():
        if kept.get(name) is not None and hasattr(store, "validate_saved"):
            store.validate_saved(kept[name], saved)
        elif hasattr(store, "validate_saved"):
            raise CheckpointError(f"its state '{name}' is missing")


def _vet_entities(data: Plain) -> None:
    ids = [row[0] for row in data["entities"]]
    counts = (data["tick"], data["next_entity"], *ids)
    if any(type(each) is not int or not 0 <= each < 2**48 for each in counts) or 0 in ids:
        raise CheckpointError("a tick or an entity's id is not a whole number")
    if len(set(ids)) < len(ids) or max(ids, default=0) >= data["next_entity"]:
        raise CheckpointError("its entities' ids do not add up")
    for _, name, _, tags, _ in data["entities"]:
        if not all(isinstance(each, str) for each in ("" if name is None else name, *tags)):
            raise CheckpointError("an entity's name or tag is not text")


def _vet_components(catalog: Catalog, data: Plain, saved: SavedWorld) -> None:
    holders = {name: set(column["entities"]) for name, column in data["components"].items()}
    for name, column in data["components"].items():
        entry = catalog.components.named(name)
        saved.vet_rows(f"component '{name}'", entry.record, column["values"])
        for needed in map(catalog.component_name, catalog.needs_of(entry.cls)):
            if not holders[name] <= holders.get(needed, set()):
                raise CheckpointError(f"an entity has a {name}, and lacks the {needed} for it")
    poses, placed = data["stores"]["poses"], holders.get("transform", set())
    if poses["entities"].tolist() != sorted(placed) or poses["entities"].dtype.kind != "i":
        raise CheckpointError("its poses are not those of its entities")
    if saved.is_edited and not all((abs(poses[n]) < OVERFLOWING).all() for n in ("world", "local")):
        raise CheckpointError("a pose is out of range")
    if any(row[2] is not None and not {row[0], row[2]} <= placed for row in data["entities"]):
        raise CheckpointError("a parent or a child has no transform")


def _vet_descriptions(catalog: Catalog, data: Plain) -> None:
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


def _vet_texts(data: Plain, parts: Plain) -> None:
    scene = data["unhashed"].get("scene")
    texts = [
        *data["files"],
        *((scene["file"], *scene["files"]) if scene else ()),
        *(row[1] for row in data["repositories"]),
        *(own["name"] for own in (*data["subsystems"], *parts)),
        *(name for part in parts for name in part["repository_names"].values() if name is not None),
        *(port["description"] for part in parts for port in part["ports"].values()),
        *(text for row in data["links"] for _, _, owner, path in row for text in (owner, *path)),
        *(scope for row in data["links"] for _, scope, _, _ in row if scope is not None),
    ]
    ends = [entity for row in data["links"] for entity, *_ in row if entity is not None]
    if not all(isinstance(each, str) for each in texts) or not all(type(e) is int for e in ends):
        raise CheckpointError("a name or a link is not valid")
    if not all(len(row) > 1 and all(path for *_, path in row) for row in data["links"]):
        raise CheckpointError("a link has no source, or names no field")


def vet_definitions(catalog: Catalog, definitions: Plain, reading: Reading) -> None:
    for section, record in catalog.sections.items():
        for name, fields in definitions[section].items():
            try:
                definitions[section][name] = read = record.read(fields, reading)
                record.decode(read)
            except SceneError as error:
                raise SceneError(*SceneError(*error.within(name)).within(section)) from None


def vet_value(kind: Any, value: Plain, reading: Reading | None) -> Plain:
    """With a `reading` it is held to its range, and is returned as it should be spelled."""
    read = value if reading is None else kind.read(value, reading)
    if isinstance(value, str) and not isinstance(kind.encode(kind.restore(value)), str):
        raise TypeError(f"expected {kind.describe()}, got text")
    if reading is None:
        kind.encode(kind.restore(value))
    return read


def _is_same(a: Plain, b: Plain) -> bool:
    try:
        return a is b or (type(a) is type(b) and bool(a == b))
    except ValueError:  # arrays
        return False
