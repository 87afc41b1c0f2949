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

WORLD_ROW = 0
"""The id of the row that holds the world's repositories."""
PRIVATE = "$private"
"""Among an object's fields, this key holds what its `save_private` method returned."""
EMPTY_ROW: Plain = {
    "name": None,
    "parent": None,
    "tags": [],
    "components": {},
    "repositories": {},
    "subsystems": {},
}
"""The row of an entity that has nothing. Every row has these keys."""
Keys = tuple[str, ...]
"""The keys that lead to one component, part or repository in its entity's row."""


class RowWriter:
    """Turns the entities of one world into rows, without the component types in `left_out`.

    Every component, part and repository goes through `encode`, which a subclass may extend.
    """

    def __init__(self, catalog: Catalog, world: World, left_out: Container[type]) -> None:
        self._catalog = catalog
        self._world = world
        self._left_out = left_out
        self._component_keys: dict[type, Keys] = {}
        self._simple_encoders: dict[type, Callable[[Any], Plain]] = {}
        """The encoders of the types that have turned out to hold nothing but their fields."""

    def row(self, entity: int) -> Plain:
        """Returns an entity's row, or None if the entity has gone.

        Raises `CheckpointError` for what cannot be saved.
        """
        if entity == WORLD_ROW:
            repositories = self._encode_repositories(WORLD_ROW, self._world.repositories)
            return EMPTY_ROW | {"repositories": repositories}
        record = self._world.records.get(entity)
        if record is None:
            return None
        components = {}
        for cls, component in record.components.items():
            if cls not in self._left_out:
                keys = self._component_keys.get(cls)
                if keys is None:
                    name = self._type_name(entity, cls, self._catalog.components)
                    keys = self._component_keys[cls] = ("components", name)
                components[keys[1]] = self.encode(entity, keys, component)
        repositories = {}
        if record.repositories:
            repositories = self._encode_repositories(entity, record.repositories)
        subsystems = {}
        for name, subsystem in record.subsystems.items():
            parts = self._encode_parts(entity, subsystem)
            subsystems[name] = {"enabled": subsystem.enabled, "parts": parts}
        return {
            "name": record.name,
            "parent": record.parent,
            "tags": sorted(record.tags),
            "components": components,
            "repositories": repositories,
            "subsystems": subsystems,
        }

    def _encode_repositories(self, entity: int, manager: RepositoryManager) -> Plain:
        """Encodes the declared repositories. One that a part creates is saved with that part."""
        return {
            name: {
                "type": self._type_name(entity, type(repository), self._catalog.repositories),
                "fields": self.encode(entity, ("repositories", name, "fields"), repository),
            }
            for name, repository in manager.items()
            if manager.creator(name) == DECLARED
        }

    def _encode_parts(self, entity: int, subsystem: Subsystem) -> Plain:
        parts = {}
        for name, part in subsystem.parts.items():
            keys = ("subsystems", subsystem.name, "parts", name)
            parts[name] = self.encode(entity, keys, part)
            parts[name]["created"] = {
                field: self.encode(entity, (*keys, "created", field), getattr(part, field))
                for field, _ in repository_fields(part, Role.CREATES)
            }
        return parts

    def encode(self, entity: int, keys: Keys, owner: Any) -> Plain:
        """Returns an object's fields. A part's are under `fields`, beside its ports and names."""
        try:
            if encode_simply := self._simple_encoders.get(type(owner)):
                return encode_simply(owner)
            record = record_of(type(owner))
            fields = record.encode(owner)
            if hasattr(owner, "save_private"):
                # Packing it proves that a file can hold it.
                fields[PRIVATE] = copy.deepcopy(unpack(pack(owner.save_private())))
            elif not isinstance(owner, Part):
                self._simple_encoders[type(owner)] = record.encode
            return self._describe_part(entity, owner, fields) if isinstance(owner, Part) else fields
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise self._unsavable(entity, type(owner), error) from error

    def _describe_part(self, entity: int, part: Part, fields: Plain) -> Plain:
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
        entry = registry.of(cls)
        if entry is None:
            reason = f"it is not registered; call register_{registry.category} first"
            raise self._unsavable(entity, cls, reason)
        return entry.name

    def _unsavable(self, entity: int, cls: type, reason: object) -> CheckpointError:
        holder = f"entity '{self._world.label(entity)}'" if entity else "the world"
        return CheckpointError(f"the {cls.__name__} of {holder} cannot be saved: {reason}")


class RowReader:
    """Adds what rows describe to a plan. `held` are objects to use instead of new ones."""

    def __init__(self, plan: Plan, held: Mapping[tuple[int, Keys], Any] | None = None) -> None:
        self._plan = plan
        self._held = held or {}

    def create(self, rows: Mapping[int, Plain]) -> None:
        """Creates the entities themselves, with nothing on them yet."""
        parents = {entity: rows[entity]["parent"] for entity in sorted(rows) if entity != WORLD_ROW}
        for entity in _parents_first(parents):
            self._plan.create(rows[entity]["name"], rows[entity]["parent"], entity)
            self._plan.components[entity] = {}

    def fill(self, entity: int, row: Plain, old: Plain = EMPTY_ROW) -> None:
        """Gives an entity all that is in `row` and not in `old`."""
        plan = self._plan
        if old["tags"] != row["tags"]:
            plan.world.set_tags(plan.world.records[entity], row["tags"])
        for name, values in row["components"].items():
            if name not in old["components"]:
                record = plan.catalog.components.named(name).record
                component = self._decode(entity, ("components", name), record, values)
                plan.components.setdefault(entity, {})[record.cls] = component
        for name, saved in row["repositories"].items():
            if name not in old["repositories"]:
                record = plan.catalog.repositories.named(saved["type"]).record
                keys = ("repositories", name, "fields")
                repository = self._decode(entity, keys, record, saved["fields"])
                plan.declare_repository(None if entity == WORLD_ROW else entity, name, repository)
        for name, saved in row["subsystems"].items():
            if name not in old["subsystems"]:
                subsystem = plan.add_subsystem(entity, name, bool(saved["enabled"]))
                for part_name, part in saved["parts"].items():
                    self._add_part(subsystem, part_name, part)

    def _add_part(self, subsystem: Subsystem, name: str, saved: Plain) -> None:
        plan = self._plan
        entity = subsystem.entity
        keys = ("subsystems", subsystem.name, "parts", name)
        record = plan.catalog.parts.named(saved["type"]).record
        part = self._decode(entity, keys, record, saved["fields"])
        join_subsystem(plan.planner.host, subsystem, name, part, saved["repository_names"])
        for field, cls in repository_fields(part, Role.CREATES):
            values = saved["created"].get(field, {})
            repository = self._decode(entity, (*keys, "created", field), record_of(cls), values)
            register_created(plan.world, part, field, repository)
        for port_name, port in saved["ports"].items():
            declared = Declaration(Role(port["role"]), port["description"])
            add_port(part, port_name, PORT_TYPES[port["type"]], port["default"], declared)
            _, port_field = added_ports(part)[port_name]
            setattr(part, port_name, port_field.kind.decode(port["value"]))

    def _decode(self, entity: int, keys: Keys, record: Record, values: Plain) -> Any:
        if self._held and (entity, keys) in self._held:
            return self._held[entity, keys]
        if PRIVATE not in values:
            return record.restore(values)
        owner = record.restore({name: value for name, value in values.items() if name != PRIVATE})
        owner.load_private(copy.deepcopy(values[PRIVATE]))
        return owner


def has_transform(row: Plain) -> bool:
    """Returns whether a row, which may be None, has a `transform` component."""
    return row is not None and "transform" in row["components"]


def _parents_first(parents: dict[int, int | None]) -> Iterator[int]:
    """Yields the keys in order, except that a parent, which may be younger, precedes its child."""
    remaining = dict(parents)
    for first in parents:
        lineage: list[int] = []
        entity: int | None = first
        while entity in remaining:
            lineage.append(entity)
            entity = remaining.pop(entity)
        yield from reversed(lineage)
