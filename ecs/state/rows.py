"""The one way from entities to plain data and back: a row for each, with all that it holds.

A snapshot is every row, regrouped by type. A mirror or a recording gets the rows that changed.
"""

import copy
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any

from ...psr.errors import CheckpointError
from ...psr.fields import Declaration, Role
from ...psr.manager import RepositoryManager
from ...psr.packing import pack, unpack
from ...psr.plain import Plain
from ...psr.records import Record, record_of
from ...psr.registry import TypeRegistry
from ..catalog import Catalog
from ..lifecycle import Plan
from ..wiring import DECLARED, register_created, repository_fields
from ..world import (
    PORT_TYPES,
    Part,
    Subsystem,
    World,
    add_port,
    added_ports,
    join_subsystem,
    membership,
)

WORLD = 0
"""The id of the row that holds the world's repositories."""
PRIVATE = "$private"
"""The key of what a type's own `save_private` gave."""
NO_ENTITY: Plain = {
    "name": None,
    "parent": None,
    "tags": [],
    "components": {},
    "repositories": {},
    "subsystems": {},
}
Keys = tuple[str, ...]
"""Those that lead to one component, part or repository in its entity's row."""


class RowWriter:
    """Every component, part and repository goes through `encode`, which a subclass may extend."""

    def __init__(self, catalog: Catalog, world: World, left_out: Container[type]) -> None:
        self._catalog, self._world, self._left_out = catalog, world, left_out
        self._keys: dict[type, Keys] = {}
        self._encoders: dict[type, Callable[[Any], Plain]] = {}

    def row(self, entity: int) -> Plain:
        """None if it has gone. Raises `CheckpointError` for what cannot be saved."""
        if entity == WORLD:
            return NO_ENTITY | {"repositories": self._declared(WORLD, self._world.repositories)}
        if (record := self._world.records.get(entity)) is None:
            return None
        components, known, encode = {}, self._keys, self.encode
        for cls, component in record.components.items():
            if cls not in self._left_out:
                if (keys := known.get(cls)) is None:
                    name = self._type_name(entity, cls, self._catalog.components)
                    keys = known[cls] = ("components", name)
                components[keys[1]] = encode(entity, keys, component)
        return {
            "name": record.name,
            "parent": record.parent,
            "tags": sorted(record.tags),
            "components": components,
            "repositories": self._declared(entity, record.repositories)
            if record.repositories
            else {},
            "subsystems": self._subsystems(entity, record.subsystems) if record.subsystems else {},
        }

    def _declared(self, entity: int, manager: RepositoryManager) -> Plain:
        return {
            name: {
                "type": self._type_name(entity, type(owner), self._catalog.repositories),
                "fields": self.encode(entity, ("repositories", name, "fields"), owner),
            }
            for name, owner in manager.items()
            if manager.creator(name) == DECLARED
        }

    def _subsystems(self, entity: int, subsystems: dict[str, Subsystem]) -> Plain:
        return {
            name: {"enabled": own.enabled, "parts": self._parts(entity, own)}
            for name, own in subsystems.items()
        }

    def _parts(self, entity: int, subsystem: Subsystem) -> Plain:
        rows = {}
        for name, part in subsystem.parts.items():
            keys = ("subsystems", subsystem.name, "parts", name)
            rows[name] = self.encode(entity, keys, part)
            rows[name]["created"] = {
                field: self.encode(entity, (*keys, "created", field), getattr(part, field))
                for field, _ in repository_fields(part, Role.CREATES)
            }
        return rows

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        """Its fields. Those of a part are under `fields`, beside its ports and names."""
        try:
            if plainly := self._encoders.get(type(owner)):  # the usual case, quickly
                return plainly(owner)
            fields = record_of(type(owner)).encode(owner)
            if hasattr(owner, "save_private"):
                fields[PRIVATE] = copy.deepcopy(unpack(pack(owner.save_private())))
            elif not isinstance(owner, Part):
                self._encoders[type(owner)] = record_of(type(owner)).encode
            return self._part(entity, owner, fields) if isinstance(owner, Part) else fields
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise self._unsavable(entity, type(owner), error) from error

    def _part(self, entity: int, part: Part, fields: Plain) -> Plain:
        return {
            "name": membership(part).name,
            "type": self._type_name(entity, type(part), self._catalog.parts),
            "fields": fields,
            "repository_names": dict(membership(part).repository_names),
            "ports": {
                name: {
                    "type": carried,
                    "role": str(port.declaration.role),
                    "description": port.declaration.description,
                    "default": port.default,
                    "value": port.kind.encode(getattr(part, name)),
                }
                for name, (carried, port) in added_ports(part).items()
            },
        }

    def _type_name(self, entity: int, cls: type, registry: TypeRegistry) -> str:
        if (entry := registry.of(cls)) is None:
            reason = f"it is not registered; call register_{registry.category} first"
            raise self._unsavable(entity, cls, reason)
        return entry.name

    def _unsavable(self, entity: int, cls: type, reason: object) -> CheckpointError:
        holder = f"entity '{self._world.label(entity)}'" if entity else "the world"
        return CheckpointError(f"the {cls.__name__} of {holder} cannot be saved: {reason}")


class RowReader:
    """Adds what rows describe to a plan. `held` are objects to use instead of new ones."""

    def __init__(self, plan: Plan, held: Mapping[tuple[int, Keys], Any] | None = None) -> None:
        self._plan, self._held = plan, held or {}

    def create(self, rows: Mapping[int, Plain]) -> None:
        """The entities themselves, with nothing on them yet."""
        for entity in _parents_first({e: rows[e]["parent"] for e in sorted(rows) if e != WORLD}):
            self._plan.create(rows[entity]["name"], rows[entity]["parent"], entity)
            self._plan.components[entity] = {}

    def fill(self, entity: int, row: Plain, old: Plain = NO_ENTITY) -> None:
        """With all that is in `row` and not in `old`."""
        plan, catalog = self._plan, self._plan.catalog
        if old["tags"] != row["tags"]:
            plan.world.set_tags(plan.world.records[entity], row["tags"])
        for name, values in row["components"].items():
            if name not in old["components"]:
                record = catalog.components.named(name).record
                made = self._decode(entity, ("components", name), record, values)
                plan.components.setdefault(entity, {})[record.cls] = made
        for name, own in row["repositories"].items():
            if name not in old["repositories"]:
                record = catalog.repositories.named(own["type"]).record
                made = self._decode(entity, ("repositories", name, "fields"), record, own["fields"])
                plan.declare_repository(entity or None, name, made)
        for name, own in row["subsystems"].items():
            if name not in old["subsystems"]:
                subsystem = plan.add_subsystem(entity, name, bool(own["enabled"]))
                for key, part in own["parts"].items():
                    self._add_part(subsystem, key, part)

    def _add_part(self, subsystem: Subsystem, name: str, saved: Plain) -> None:
        plan, keys = self._plan, ("subsystems", subsystem.name, "parts", name)
        record = plan.catalog.parts.named(saved["type"]).record
        part = self._decode(subsystem.entity, keys, record, saved["fields"])
        join_subsystem(plan.planner.host, subsystem, name, part, saved["repository_names"])
        for field, cls in repository_fields(part, Role.CREATES):
            values, own = saved["created"].get(field, {}), (*keys, "created", field)
            made = self._decode(subsystem.entity, own, record_of(cls), values)
            register_created(plan.world, part, field, made)
        for key, port in saved["ports"].items():
            declared = Declaration(Role(port["role"]), port["description"])
            add_port(part, key, PORT_TYPES[port["type"]], port["default"], declared)
            setattr(part, key, added_ports(part)[key][1].kind.decode(port["value"]))

    def _decode(self, entity: int, keys: Keys, record: Record, values: Plain) -> Any:
        if self._held and (entity, keys) in self._held:
            return self._held[entity, keys]
        if PRIVATE not in values:
            return record.restore(values)
        made = record.restore({name: value for name, value in values.items() if name != PRIVATE})
        made.load_private(copy.deepcopy(values[PRIVATE]))
        return made


def has_transform(row: Plain) -> bool:
    return row is not None and "transform" in row["components"]


def _parents_first(parents: dict[int, int | None]) -> Iterator[int]:
    """The keys in their order, except that a parent, which may be younger, precedes its child."""
    left = dict(parents)
    for first in parents:
        lineage: list[int] = []
        entity: int | None = first
        while entity in left:
            lineage.append(entity)
            entity = left.pop(entity)
        yield from reversed(lineage)
