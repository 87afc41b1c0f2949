"""A file may hold anything, so what would be trusted from memory is checked first."""

from collections.abc import Container
from typing import Any

from ...psr import CheckpointError, Plain, Reading, Record, SceneError
from ...psr.errors import suggest
from ..catalog import Catalog
from ..snapshot import PRIVATE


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


def vet(catalog: Catalog, data: Plain) -> None:
    """Raises `CheckpointError`, `SceneError`, or whatever data of the wrong form leads to.

    A game's code may leave a field out of its range, and must get it back. So ranges are held
    only for types whose every write is checked, which are those that reach the physics.
    """
    ids = [row[0] for row in data["entities"]]
    counts = (data["tick"], data["next_entity"], *ids)
    if any(type(each) is not int or not 0 <= each < 2**62 for each in counts) or 0 in ids:
        raise CheckpointError("a tick or an entity's id is not a whole number")
    if len(set(ids)) < len(ids) or max(ids, default=0) >= data["next_entity"]:
        raise CheckpointError("its entities' ids do not add up")
    texts = (each for _, name, _, tags, _ in data["entities"] for each in (name or "", *tags))
    if not all(isinstance(each, str) for each in texts):
        raise CheckpointError("an entity's name or tag is not text")
    reading = SavedReading(set(ids), data["definitions"])
    holders = {name: set(column["entities"]) for name, column in data["components"].items()}
    for name, column in data["components"].items():
        entry = catalog.components.named(name)
        _vet_rows(f"component '{name}'", entry.record, column["values"], reading)
        for needed in map(catalog.component_name, catalog.implied[entry.cls]):
            if not holders[name] <= holders.get(needed, set()):
                raise CheckpointError(f"an entity has a {name}, and lacks the {needed} for it")
    if set(data["stores"]["poses"]["entities"].tolist()) != holders.get("transform", set()):
        raise CheckpointError("its poses are not those of its entities")
    parts = [part for subsystem in data["subsystems"] for part in subsystem["parts"]]
    for part in parts:
        record = catalog.parts.named(part["type"]).record
        _vet_rows(f"part '{part['type']}'", record, [part["fields"]], reading)
    created = [typed for part in parts for typed in part["created"].values()]
    for kind, fields in [*(row[2:] for row in data["repositories"]), *created]:
        _vet_rows(
            f"repository '{kind}'", catalog.repositories.named(kind).record, [fields], reading
        )
    vet_definitions(catalog, data["definitions"], reading)


def vet_definitions(catalog: Catalog, definitions: Plain, reading: Reading) -> None:
    for section, record in catalog.sections.items():
        for name, fields in definitions[section].items():
            try:
                record.decode(record.read(fields, reading))
            except SceneError as error:
                raise SceneError(*SceneError(*error.within(name)).within(section)) from None


def _vet_rows(what: str, record: Record, rows: list[Plain], reading: Reading) -> None:
    fields = record.fields
    last: dict[str, Any] = {}
    for row in rows:
        for name, value in row.items():
            if name in last and _is_same(last[name], value):
                continue
            last[name] = value
            if name not in fields and name != PRIVATE:
                hint = suggest(name, fields.keys() - row.keys())
                raise CheckpointError(
                    f"the {what} has no field '{name}' any more; add a migration that renames or "
                    f"drops it{hint if hint.endswith('?') else ''}"
                )
            try:
                if name != PRIVATE:
                    vet_value(fields[name].kind, value, reading if record.is_checked else None)
            except (SceneError, TypeError, ValueError, LookupError, AttributeError) as error:
                raise CheckpointError(f"in the {what}, '{name}' is not valid: {error}") from None


def vet_value(kind: Any, value: Plain, reading: Reading | None) -> None:
    if reading is not None:
        kind.read(value, reading)
    if isinstance(value, str) and not isinstance(kind.encode(kind.restore(value)), str):
        raise TypeError(f"expected {kind.describe()}, got text")
    if reading is None:
        kind.encode(kind.restore(value))


def _is_same(a: Plain, b: Plain) -> bool:
    try:
        return a is b or bool(a == b)
    except ValueError:  # arrays
        return False
