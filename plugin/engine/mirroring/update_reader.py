"""Reads and checks an authority's messages. None of this touches the world."""

import math
import weakref
from collections.abc import Container, MutableMapping
from dataclasses import MISSING, dataclass, field
from pathlib import Path, PureWindowsPath

from ...ecs.catalog import Catalog, Definitions
from ...ecs.state import (
    PRIVATE,
    WORLD_ROW,
    RowChecker,
    SavedReading,
    check_definitions,
    check_value,
    validate_definitions,
)
from ...psr import Plain, Record, SceneError
from ...psr.errors import ShardkitError
from ...systems.fracture import Asset
from ...systems.fracture.family_data import check_family
from ...systems.geometry import Ints
from ..updates import (
    ChangedTable,
    PoseTable,
    Replica,
    Tables,
    source_of,
    steps_per_unit,
    whole_number,
)

_SMALLEST_SCALE = 1e-9


@dataclass
class Update:
    """A full state or an update that has been checked, and is ready to be applied."""

    tick: int
    since: int
    """Up to this tick, nothing had moved since the update before."""
    changes: Tables
    poses: PoseTable
    """All the poses, as they are after the update."""
    moved: Ints
    """The rows of `poses` that the update changes."""
    pace: float | None = None
    """The authority's new time scale, or None if that has not changed."""
    assets: dict[str, Asset] = field(default_factory=dict)
    events: list[object] = field(default_factory=list)


class _MessageReading(SavedReading):
    """Reads the fields in a message, which may name files only by relative paths."""

    def file(self, path: str) -> str:
        """Returns a path. Raises `SceneError` if it starts at a root or a drive."""
        if PureWindowsPath(path).anchor:
            raise SceneError(f"'{path}' is not relative to the game's folder")
        return str(path)


def _non_negative(value: Plain, what: str) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{what} is out of range")
    return float(value)


class _MessageChecker(RowChecker):
    """Checks rows as for a file, and also that both sides declare the same fields."""

    def check_fields(self, what: str, record: Record, values: Plain, known: Plain = None) -> None:
        """Checks an object's fields. Raises `ValueError` or `CheckpointError`."""
        sent = record.sent_fields
        unknown = values.keys() - sent.keys() - {PRIVATE}
        # A field that an older authority leaves out takes its default, if it has one.
        lacking = {name for name in sent.keys() - values.keys() if sent[name].default is MISSING}
        if unknown or lacking:
            name = record.cls.__name__
            raise ValueError(
                f"the two sides' {name} differ in the field '{min(unknown | lacking)}'"
            )
        super().check_fields(what, record, values, known)
        if record.is_checked and hasattr(record.cls, "__post_init__"):
            record.restore(values)  # which runs the checks that involve several fields


class UpdateReader:
    """Reads one full state, and then the updates that follow it.

    It raises whatever bad data leads to, and is then as it was before the call.
    """

    def __init__(
        self,
        catalog: Catalog,
        full: Plain,
        root: Path,
        assets: MutableMapping[str, Asset] | None = None,
    ) -> None:
        """Takes only the definitions and the scale from `full`; pass it to `read` for the rest.

        `assets` are those that have been built before, by id.
        """
        sections = {name: {} for name in catalog.sections} | full["definitions"]
        for section, record in catalog.sections.items():
            # A plugin that is missing here may have given the entries more fields.
            sections[section] = {
                name: {key: value for key, value in fields.items() if key in record.fields}
                for name, fields in sections[section].items()
            }
        self.definitions = Definitions(sections, root)
        self.scale = steps_per_unit(max(_non_negative(full["scale"], "its scale"), _SMALLEST_SCALE))
        self._assets = weakref.WeakValueDictionary[str, Asset]() if assets is None else assets
        self._catalog = catalog
        self._replica = Replica()
        self._tick = 0
        self._parents: set[int] = set()
        """The entities that have had children."""
        validate_definitions(catalog, self.definitions.sections, self._reading(()))
        check_definitions(catalog, self.definitions)

    def _reading(self, entities: Container[object]) -> _MessageReading:
        return _MessageReading(entities, self.definitions.sections)

    def read(self, data: Plain) -> Update:
        """Checks the next message, and returns it as an `Update`."""
        tick = whole_number(data["tick"], "its tick")
        since = whole_number(data.get("since", max(tick - 1, 0)), "its tick")
        if tick < max(since, self._tick):
            raise ValueError(f"its tick, {tick}, has passed")
        changes, bases = self._replica.changes_in(data)
        assets = {key: self._build_asset(key, row) for key, row in changes["assets"].items() if row}
        self._check_entities(changes, bases)
        self._check_families(changes["families"], assets)
        self._check_stores(changes["stores"])
        posed = self._replica.posed_after(changes["entities"])
        poses, moved = self._replica.poses.patched(posed, data.get("poses"))
        pace = _non_negative(data["pace"], "its pace") if "pace" in data else None
        events = [self._build_event(name, values) for name, *values in data.get("events", ())]
        update = Update(tick, since, changes, poses, moved, pace, assets, events)
        self._advance(update)
        return update

    def _advance(self, update: Update) -> None:
        rows = update.changes["entities"]
        self._replica.advance(update.changes, update.poses, update.assets)
        self._tick = update.tick
        self._parents |= {row["parent"] for row in rows.values() if row}
        self._parents -= {entity for entity, row in rows.items() if row is None}

    def _build_asset(self, key: str, row: Plain) -> Asset:
        asset = self._assets.get(key) or Asset.from_data(row)
        return self._assets.setdefault(asset.id, asset)

    def _check_entities(self, changes: Tables, bases: dict[int, Plain]) -> None:
        tables = self._replica.tables
        rows = changes["entities"]
        entities = ChangedTable(tables["entities"], rows)
        families = ChangedTable(tables["families"], changes["families"])
        if entities.get(WORLD_ROW)["repositories"]["settings"]["type"] != "settings":
            raise ValueError("it has no settings")
        gone = {entity for entity, row in rows.items() if row is None}
        if gone & self._parents:
            for entity in tables["entities"]:
                row = entities.get(entity)
                if row and row["parent"] in gone:
                    raise ValueError(f"entity {entity} would outlast its parent")
        checker = _MessageChecker(self._catalog, self._reading(entities), is_edited=False)
        for entity, row in rows.items():
            if row is None:
                continue
            try:
                checker.check_row(entity, entities, bases[entity])
                source = source_of(row)
                if source is not None and source not in families:
                    raise ValueError("it is a piece of nothing")
            except (ShardkitError, ValueError) as error:
                raise ValueError(f"entity {entity}: {error}") from None

    def _check_families(self, rows: dict[int, Plain], new_assets: dict[str, Asset]) -> None:
        for row in rows.values():
            if row:
                asset = new_assets.get(row["asset"]) or self._replica.assets[row["asset"]]
                check_family(asset, row["family"])

    def _check_stores(self, rows: dict[str, Plain]) -> None:
        for name, row in rows.items():
            if name in self._catalog.local or name not in self._catalog.stores:
                raise ValueError(f"no plugin here keeps the state '{name}'")
            self._catalog.stores[name].prepare(row["saved"])  # which decodes and changes nothing

    def _build_event(self, name: Plain, values: list[Plain]) -> object:
        """Builds an event from its first fields' values. An older authority may send fewer."""
        record = self._catalog.events.named(name).record
        fields = dict(zip(list(record.fields)[: len(values)], values, strict=True))
        reading = self._reading(()) if record.is_checked else None
        for key, value in fields.items():
            check_value(record.fields[key].kind, value, reading)
        return record.restore(fields)
