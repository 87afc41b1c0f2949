"""Reads and checks an authority's messages. None of this touches the world."""

import math
from collections.abc import Container, MutableMapping
from dataclasses import MISSING, dataclass, field
from pathlib import Path, PureWindowsPath

from ...ecs.catalog import Catalog, Definitions
from ...ecs.state import PRIVATE, SavedReading, check_definitions, vet_definitions, vet_value
from ...ecs.world import PORT_TYPES, check_name
from ...psr import Plain, Record, Role, SceneError, kind_of, record_of
from ...psr.containers import Fixed
from ...systems.fracture import Asset
from ...systems.fracture.family_data import check_family
from ...systems.geometry import Ints
from ..updates import (
    LONG,
    NO_ENTITY,
    WORLD,
    After,
    PoseTable,
    Replica,
    Tables,
    has_transform,
    sent_fields,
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


class UpdateReader:
    """From one full state on. It raises whatever bad data leads to, and then has not changed."""

    def __init__(
        self, catalog: Catalog, full: Plain, root: Path, assets: MutableMapping[str, Asset]
    ) -> None:
        """`assets` are those that have been built before, by id."""
        sections = {name: {} for name in catalog.sections} | full["definitions"]
        self.definitions = Definitions(sections, root)
        self._assets = assets
        self.scale = steps_per_unit(max(_number(full["scale"], "its scale"), 1e-9))
        self._catalog = catalog
        self._replica = Replica()
        self._tick = 0
        self._parents: set[int] = set()
        self._names: dict[type, set[str]] = {}
        vet_definitions(catalog, self.definitions.sections, _Reading((), self.definitions.sections))
        check_definitions(catalog, self.definitions)

    def read(self, data: Plain) -> Update:
        tick = whole_number(data["tick"], "its tick")
        since = whole_number(data.get("since", max(tick - 1, 0)), "its tick")
        if not max(since, self._tick) <= tick:
            raise ValueError(f"its tick, {tick}, has passed")
        changes, bases = self._replica.changes_in(data)
        after = {name: After(own, changes[name]) for name, own in self._replica.tables.items()}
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
        self, rows: dict[int, Plain], bases: dict[int, Plain], after: dict[str, After]
    ) -> None:
        entities = after["entities"]
        if entities.get(WORLD)["repositories"]["settings"]["type"] != "settings":
            raise ValueError("it has no settings")
        gone = {entity for entity, row in rows.items() if row is None}
        for entity in self._replica.tables["entities"] if gone & self._parents else ():
            if (row := entities.get(entity)) and row["parent"] in gone:
                raise ValueError(f"entity {entity} would outlast its parent")
        for entity, row in rows.items():
            if row is not None:
                try:
                    _check_place(entity, row, entities)
                    self._check_owners(row, bases[entity], entities)
                    if (source := source_of(row)) is not None and source not in after["families"]:
                        raise ValueError("it is a piece of nothing")
                except (SceneError, ValueError) as error:
                    raise ValueError(f"entity {entity}: {error}") from None

    def _check_owners(self, row: Plain, base: Plain, entities: Container[object]) -> None:
        catalog, reading = self._catalog, _Reading(entities, self.definitions.sections)
        for name, values in row["components"].items():
            entry = catalog.components.named(name)
            self._check_fields(entry.record, values, base["components"].get(name), reading)
            for needed in map(catalog.component_name, catalog.needs_of(entry.cls)):
                if needed not in row["components"]:
                    raise ValueError(f"it has a {name}, and lacks the {needed} for it")
        for name, own in row["repositories"].items():
            if own is not base["repositories"].get(name):
                record = catalog.repositories.named(own["type"]).record
                self._check_fields(record, own["fields"], None, reading)
        for name, subsystem in row["subsystems"].items():
            known = base["subsystems"].get(name, {"parts": {}})["parts"]
            for key, part in subsystem["parts"].items():
                if part is not known.get(key):
                    self._check_part(part, known.get(key), reading)

    def _check_part(self, part: Plain, known: Plain, reading: _Reading) -> None:
        record = self._catalog.parts.named(part["type"]).record
        base = known["fields"] if known and known["type"] == part["type"] else None
        self._check_fields(record, part["fields"], base, reading)
        for name, (cls, declared) in record.repositories.items():
            if declared.role is Role.CREATES:
                self._check_fields(record_of(cls), part["created"][name], None, reading)
        for port in part["ports"].values():
            vet_value(kind_of(PORT_TYPES[port["type"]]), port["value"], None)

    def _check_fields(self, record: Record, values: Plain, known: Plain, reading: _Reading) -> None:
        """Those that are in `known` too have been checked."""
        if values is known:
            return
        cls, known = record.cls, known or {}
        if cls not in self._names:
            self._names[cls] = {each.name for each in sent_fields(record)}
        # One that is left out is a later version's, and takes its default.
        lacking = (
            n for n in self._names[cls] - values.keys() if record.fields[n].default is MISSING
        )
        if odd := {*(values.keys() - self._names[cls]), *lacking} - {PRIVATE}:
            raise ValueError(f"the two sides' {cls.__name__} differ in the field '{min(odd)}'")
        for name in self._names[cls] & values.keys():
            kind, value, old = record.fields[name].kind, values[name], known.get(name, values)
            if value is old:
                continue
            if type(old) is type(value) is list and len(old) > LONG and not isinstance(kind, Fixed):
                seen = set(map(id, old))
                value = [item for item in value if id(item) not in seen]
            try:
                vet_value(kind, value, reading if record.is_checked else None)
            except (SceneError, TypeError, ValueError) as error:
                raise ValueError(f"{cls.__name__}.{name}: {error}") from None
        if record.is_checked and hasattr(cls, "__post_init__"):
            record.restore(values)

    def _event(self, name: Plain, values: list[Plain]) -> object:
        record = self._catalog.events.named(name).record
        fields = dict(zip(list(record.fields)[: len(values)], values, strict=True))
        reading = _Reading((), self.definitions.sections) if record.is_checked else None
        for key, value in fields.items():
            vet_value(record.fields[key].kind, value, reading)
        return record.restore(fields)


def _check_place(entity: int, row: Plain, entities: After) -> None:
    if row.keys() != NO_ENTITY.keys() or not all(isinstance(tag, str) for tag in row["tags"]):
        raise ValueError("it is not described as an entity is")
    if row["name"] is not None:
        check_name(row["name"], "an entity's")
    lineage = {entity, WORLD}
    while (parent := row["parent"]) is not None:
        if parent in lineage or not has_transform(row) or not has_transform(entities.get(parent)):
            raise ValueError(f"it cannot be below entity {parent}")
        lineage.add(parent)
        row = entities.get(parent)
