"""A snapshot is all simulated state as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...psr import CheckpointError, Plain
from ...psr.plain import digest
from ..catalog import Catalog, Current
from ..tick import Phase, Status
from ..wiring import Links
from .rows import WORLD, RowWriter


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It can be restored any number of times, into any engine with the same plugins."""

    data: Plain
    """Shared with the engine and with other snapshots: do not change it."""
    root: Path
    """The folder that its file paths are relative to."""

    @property
    def tick(self) -> int:
        """The one after which it was taken."""
        return int(self.data["tick"])

    def digest(self) -> str:
        """What `state_hash` gave when it was taken."""
        return digest(self.data | {"unhashed": None, "files": None})


@dataclass(eq=False)
class SnapshotTaker:
    _catalog: Catalog
    _current: Current
    _status: Status
    _links: Links

    def take(self) -> Snapshot:
        bare, world = self.take_without_rows(), self._current.world
        writer = RowWriter(self._catalog, world, self._catalog.unsaved)
        origins = {WORLD: None} | {e: world.records[e].origin for e in sorted(world.records)}
        return with_rows(
            bare, self._catalog, ((e, writer.row(e), own) for e, own in origins.items())
        )

    def take_without_rows(self) -> Snapshot:
        if self._status.phase not in (None, Phase.LISTENERS):
            raise CheckpointError("a snapshot cannot be taken in mid-tick; take it in a listener")
        catalog, world, definitions = self._catalog, self._current.world, self._current.definitions
        stores = {name: store.save() for name, store in catalog.stores.items()}
        data = {
            "tick": self._status.tick,
            "next_entity": world.next_id,
            "definitions": {name: dict(own) for name, own in definitions.sections.items()},
            "files": sorted(definitions.files),
            "links": self._links.save(),
            "stores": {name: own for name, own in stores.items() if name not in catalog.unhashed},
            "unhashed": {name: own for name, own in stores.items() if name in catalog.unhashed},
        }
        return Snapshot(data, definitions.root)


def with_rows(
    bare: Snapshot, catalog: Catalog, rows: Iterable[tuple[int, Plain, Plain]]
) -> Snapshot:
    """`rows` has each entity in order, with its row and its origin."""
    return Snapshot(_by_type(catalog, rows) | bare.data, bare.root)


def _by_type(catalog: Catalog, rows: Iterable[tuple[int, Plain, Plain]]) -> dict[str, Plain]:
    """The rows, in columns, which pack better and which a type's migration takes in one go."""
    entities, repositories, subsystems = [], [], []
    columns: Plain = {entry.name: {"entities": [], "values": []} for entry in catalog.components}
    for entity, row, origin in rows:
        if entity != WORLD:
            entities.append([entity, row["name"], row["parent"], row["tags"], origin])
        for name, fields in row["components"].items():
            (column := columns[name])["entities"].append(entity)
            column["values"].append(fields)
        for name, own in row["repositories"].items():
            repositories.append([entity or None, name, own["type"], own["fields"]])
        for name, own in row["subsystems"].items():
            parts = [_with_types(catalog, part) for part in own["parts"].values()]
            subsystems.append({"entity": entity, "name": name, **own, "parts": parts})
    return {
        "entities": entities,
        "components": {name: own for name, own in columns.items() if own["entities"]},
        "repositories": repositories,
        "subsystems": subsystems,
    }


def _with_types(catalog: Catalog, part: Plain) -> Plain:
    """Of the repositories that it creates, which a later migration of the part will need."""
    for field, fields in part["created"].items():
        cls, _ = catalog.parts.named(part["type"]).record.repositories[field]
        entry = catalog.repositories.of(cls)
        part["created"][field] = [entry and entry.name, fields]
    return part


def rows_of(data: Plain) -> dict[int, Plain]:
    """A snapshot's rows by entity, the world's first. They share their fields with `data`."""
    rows: dict[int, Plain] = {}
    for entity, name, parent, tags, _ in [
        (WORLD, None, None, list[str](), None),
        *data["entities"],
    ]:
        own: Plain = {"components": {}, "repositories": {}, "subsystems": {}}
        rows[entity] = {"name": name, "parent": parent, "tags": tags} | own
    for name, column in data["components"].items():
        for entity, fields in zip(column["entities"], column["values"], strict=True):
            rows[entity]["components"][name] = fields
    for entity, name, kind, fields in data["repositories"]:
        rows[entity or WORLD]["repositories"][name] = {"type": kind, "fields": fields}
    for own in data["subsystems"]:
        parts = {
            part["name"]: part | {"created": {key: of for key, (_, of) in part["created"].items()}}
            for part in own["parts"]
        }
        rows[own["entity"]]["subsystems"][own["name"]] = {"enabled": own["enabled"], "parts": parts}
    return rows
