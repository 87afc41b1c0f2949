"""Reads and checks an authority's messages. None of this touches the world."""

import math
import weakref
from collections.abc import MutableMapping
from dataclasses import MISSING, dataclass, field
from pathlib import Path, PureWindowsPath

from ...ecs.catalog import Catalog, Definitions
from ...ecs.state import (
    PRIVATE,
    WORLD,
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


@dataclass
class Update:
    tick: int
    since: int
    """Up to this tick, nothing had moved since the update before."""
    changes: Tables
    poses: PoseTable
    moved: Ints
    """Places in `poses`."""
    pace: float | None = None
    assets: dict[str, Asset] = field(default_factory=dict)
    events: list[object] = field(default_factory=list)


class _Reading(SavedReading):
    def file(self, path: str) -> str:
        if PureWindowsPath(path).anchor:
            raise SceneError(f"'{path}' is not relative to the game's folder")
        return str(path)


def _number(value: Plain, what: str) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{what} is out of range")
    return float(value)


class _MessageChecker(RowChecker):
    def check_fields(self, what: str, record: Record, values: Plain, known: Plain = None) -> None:
        sent = record.sent_fields
        # One that is left out is a later version's, and takes its default.
        lacking = (name for name in sent.keys() - values.keys() if sent[name].default is MISSING)
        if odd := {*(values.keys() - sent.keys()), *lacking} - {PRIVATE}:
            name = record.cls.__name__
            raise ValueError(f"the two sides' {name} differ in the field '{min(odd)}'")
        super().check_fields(what, record, values, known)
        if record.is_checked and hasattr(record.cls, "__post_init__"):
            record.restore(values)


class UpdateReader:
    """From one full state on. It raises whatever bad data leads to, and then has not changed."""

    def __init__(
        self,
        catalog: Catalog,
        full: Plain,
        root: Path,
        assets: MutableMapping[str, Asset] | None = None,
    ) -> None:
        """`assets` are those that have been built before, by id."""
        sections = {name: {} for name in catalog.sections} | full["definitions"]
        self.definitions = Definitions(sections, root)
        self._assets = weakref.WeakValueDictionary[str, Asset]() if assets is None else assets
        self.scale = steps_per_unit(max(_number(full["scale"], "its scale"), 1e-9))
        self._catalog = catalog
        self._replica = Replica()
        self._tick = 0
        self._parents: set[int] = set()
        validate_definitions(
            catalog, self.definitions.sections, _Reading((), self.definitions.sections)
        )
        check_definitions(catalog, self.definitions)

    def read(self, data: Plain) -> Update:
        tick = whole_number(data["tick"], "its tick")
        since = whole_number(data.get("since", max(tick - 1, 0)), "its tick")
        if not max(since, self._tick) <= tick:
            raise ValueError(f"its tick, {tick}, has passed")
        changes, bases = self._replica.changes_in(data)
        after = {
            name: ChangedTable(own, changes[name]) for name, own in self._replica.tables.items()
        }
        assets = {key: self._asset(key, row) for key, row in changes["assets"].items() if row}
        self._check_entities(changes["entities"], bases, after)
        for row in filter(None, changes["families"].values()):
            asset = assets.get(row["asset"]) or self._replica.assets[row["asset"]]
            check_family(asset, row["family"])
        for name, row in changes["stores"].items():
            if name in self._catalog.local or name not in self._catalog.stores:
                raise ValueError(f"no plugin here keeps the state '{name}'")
            self._catalog.stores[name].prepare(row["saved"])
        holders = self._replica.holders_after(changes["entities"])
        update = Update(
            tick, since, changes, *self._replica.poses.patched(holders, data.get("poses"))
        )
        update.pace = _number(data["pace"], "its pace") if "pace" in data else None
        update.events = [self._event(name, values) for name, *values in data.get("events", ())]
        update.assets = assets
        self._take(update)
        return update

    def _asset(self, key: str, row: Plain) -> Asset:
        asset = self._assets.get(key) or Asset.from_data(row)
        return self._assets.setdefault(asset.id, asset)

    def _take(self, update: Update) -> None:
        entities = update.changes["entities"]
        self._replica.follow(update.changes, update.poses, update.assets)
        self._tick = update.tick
        self._parents |= {row["parent"] for row in entities.values() if row}
        self._parents -= {entity for entity, row in entities.items() if row is None}

    def _check_entities(
        self, rows: dict[int, Plain], bases: dict[int, Plain], after: dict[str, ChangedTable]
    ) -> None:
        entities = after["entities"]
        if entities.get(WORLD)["repositories"]["settings"]["type"] != "settings":
            raise ValueError("it has no settings")
        gone = {entity for entity, row in rows.items() if row is None}
        for entity in self._replica.tables["entities"] if gone & self._parents else ():
            if (row := entities.get(entity)) and row["parent"] in gone:
                raise ValueError(f"entity {entity} would outlast its parent")
        checker = _MessageChecker(
            self._catalog, _Reading(entities, self.definitions.sections), False
        )
        for entity, row in rows.items():
            if row is not None:
                try:
                    checker.check_row(entity, entities, bases[entity])
                    if (source := source_of(row)) is not None and source not in after["families"]:
                        raise ValueError("it is a piece of nothing")
                except (ShardkitError, ValueError) as error:
                    raise ValueError(f"entity {entity}: {error}") from None

    def _event(self, name: Plain, values: list[Plain]) -> object:
        record = self._catalog.events.named(name).record
        fields = dict(zip(list(record.fields)[: len(values)], values, strict=True))
        reading = _Reading((), self.definitions.sections) if record.is_checked else None
        for key, value in fields.items():
            check_value(record.fields[key].kind, value, reading)
        return record.restore(fields)
