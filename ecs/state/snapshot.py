"""A snapshot is all simulated state as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...psr import CheckpointError, Plain
from ...psr.plain import digest
from ..catalog import Catalog, Current
from ..tick import Phase, Status
from ..wiring import Links
from .rows import WORLD_ROW, RowWriter


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All the simulated state of one moment, as plain data.

    It can be restored any number of times, into any engine with the same plugins.
    """

    data: Plain
    """The state itself. It is shared with the engine and other snapshots, so do not change it."""
    root: Path
    """The folder that its file paths are relative to."""

    @property
    def tick(self) -> int:
        """The tick after which it was taken."""
        return int(self.data["tick"])

    def digest(self) -> str:
        """Returns what `state_hash` returned when the snapshot was taken."""
        return digest(self.data | {"unhashed": None, "files": None})


@dataclass(eq=False)
class SnapshotTaker:
    """Takes snapshots of an app's running world."""

    _catalog: Catalog
    _current: Current
    _status: Status
    _links: Links

    def take(self) -> Snapshot:
        """Returns a snapshot. Raises `CheckpointError` in mid-tick, or for what cannot be saved."""
        bare = self.take_without_rows()
        world = self._current.world
        writer = RowWriter(self._catalog, world, self._catalog.unsaved)
        origins = {entity: world.records[entity].origin for entity in sorted(world.records)}
        rows = (
            (entity, writer.row(entity), origins.get(entity)) for entity in (WORLD_ROW, *origins)
        )
        return with_rows(bare, self._catalog, rows)

    def take_without_rows(self) -> Snapshot:
        """Returns a snapshot that lacks its entities, which `with_rows` adds."""
        if self._status.phase not in (None, Phase.LISTENERS):
            raise CheckpointError("a snapshot cannot be taken in mid-tick; take it in a listener")
        definitions = self._current.definitions
        unhashed = self._catalog.unhashed
        stores = {name: store.save() for name, store in self._catalog.stores.items()}
        data = {
            "tick": self._status.tick,
            "next_entity": self._current.world.next_id,
            "definitions": {name: dict(entries) for name, entries in definitions.sections.items()},
            "files": sorted(definitions.files),
            "links": self._links.save(),
            "stores": {name: saved for name, saved in stores.items() if name not in unhashed},
            "unhashed": {name: saved for name, saved in stores.items() if name in unhashed},
        }
        return Snapshot(data, definitions.root)


def with_rows(
    bare: Snapshot, catalog: Catalog, rows: Iterable[tuple[int, Plain, Plain]]
) -> Snapshot:
    """Completes a snapshot that has no entities. `rows` has each entity, its row and its origin.

    The rows are regrouped by type, which packs better and lets a migration take a type in one go.
    """
    entities = []
    repositories = []
    subsystems = []
    columns: Plain = {entry.name: {"entities": [], "values": []} for entry in catalog.components}
    for entity, row, origin in rows:
        if entity != WORLD_ROW:
            entities.append([entity, row["name"], row["parent"], row["tags"], origin])
        for name, fields in row["components"].items():
            column = columns[name]
            column["entities"].append(entity)
            column["values"].append(fields)
        for name, repository in row["repositories"].items():
            holder = None if entity == WORLD_ROW else entity
            repositories.append([holder, name, repository["type"], repository["fields"]])
        for name, subsystem in row["subsystems"].items():
            parts = list(subsystem["parts"].values())
            for part in parts:
                _add_created_types(catalog, part)
            subsystems.append({"entity": entity, "name": name, **subsystem, "parts": parts})
    by_type = {
        "entities": entities,
        "components": {name: column for name, column in columns.items() if column["entities"]},
        "repositories": repositories,
        "subsystems": subsystems,
    }
    return Snapshot(by_type | bare.data, bare.root)


def _add_created_types(catalog: Catalog, part: Plain) -> None:
    """Notes the type of each repository that a part creates, which a later migration will need."""
    for field, fields in part["created"].items():
        cls, _ = catalog.parts.named(part["type"]).record.repositories[field]
        entry = catalog.repositories.of(cls)
        part["created"][field] = [entry.name if entry else None, fields]


def rows_of(data: Plain) -> dict[int, Plain]:
    """Returns a snapshot's rows by entity, the world's first. They share fields with `data`."""
    rows: dict[int, Plain] = {}
    the_world: Plain = [WORLD_ROW, None, None, [], None]
    for entity, name, parent, tags, _ in [the_world, *data["entities"]]:
        rows[entity] = {
            "name": name,
            "parent": parent,
            "tags": tags,
            "components": {},
            "repositories": {},
            "subsystems": {},
        }
    for name, column in data["components"].items():
        for entity, fields in zip(column["entities"], column["values"], strict=True):
            rows[entity]["components"][name] = fields
    for entity, name, type_name, fields in data["repositories"]:
        rows[entity or WORLD_ROW]["repositories"][name] = {"type": type_name, "fields": fields}
    for subsystem in data["subsystems"]:
        parts = {}
        for part in subsystem["parts"]:
            created = {field: fields for field, (_, fields) in part["created"].items()}
            parts[part["name"]] = part | {"created": created}
        row = rows[subsystem["entity"]]
        row["subsystems"][subsystem["name"]] = {"enabled": subsystem["enabled"], "parts": parts}
    return rows
