"""A snapshot is all simulated state as plain data."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...psr import CheckpointError, Plain, RepositoryManager, Role
from ...psr.packing import pack, unpack
from ...psr.plain import digest
from ...psr.registry import TypeRegistry
from ..catalog import Catalog, Current
from ..tick import Phase, Status
from ..wiring import DECLARED, Links, repository_fields
from ..world import Part, Subsystem, membership

PRIVATE = "$private"
"""The key of what a type's own `save_private` gave."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It can be restored any number of times, into any engine with the same plugins."""

    data: Plain
    """Shared with the engine and with other snapshots: do not change it."""
    root: Path
    """The folder that its file paths are relative to."""

    @property
    def tick(self) -> int:
        return int(self.data["tick"])

    def digest(self) -> str:
        return digest(self.data | {"unhashed": None, "files": None})


@dataclass(eq=False)
class SnapshotTaker:
    _catalog: Catalog
    _current: Current
    _status: Status
    _links: Links

    def take(self) -> Snapshot:
        if self._status.phase not in (None, Phase.LISTENERS):
            raise CheckpointError("a snapshot cannot be taken in mid-tick; take it in a listener")
        stores = {name: store.save() for name, store in self._catalog.stores.items()}
        records = [
            self._current.world.records[entity] for entity in sorted(self._current.world.records)
        ]
        by_type: dict[type, tuple[list[int], list[Any]]] = {}
        for record in records:
            for cls, component in record.components.items():
                if cls not in by_type:
                    by_type[cls] = [], []
                by_type[cls][0].append(record.id)
                by_type[cls][1].append(component)
        components: dict[str, Plain] = {}
        for cls in by_type.keys() - self._catalog.unsaved:
            name, values = self._encode_all(self._catalog.components, *by_type[cls])
            components[name] = {"entities": by_type[cls][0], "values": values}
        data = {
            "tick": self._status.tick,
            "next_entity": self._current.world.next_id,
            "definitions": {
                name: dict(own) for name, own in self._current.definitions.sections.items()
            },
            "entities": [[r.id, r.name, r.parent, sorted(r.tags), r.origin] for r in records],
            "components": {
                e.name: components[e.name] for e in self._catalog.components if e.name in components
            },
            "files": sorted(self._current.definitions.files),
            "repositories": [
                *self._save_declared(None, self._current.world.repositories),
                *(
                    row
                    for r in records
                    if r.repositories
                    for row in self._save_declared(r.id, r.repositories)
                ),
            ],
            "subsystems": [self._save_subsystem(s) for r in records for s in r.subsystems.values()],
            "links": self._links.save(),
            "stores": {
                name: own for name, own in stores.items() if name not in self._catalog.unhashed
            },
            "unhashed": {
                name: own for name, own in stores.items() if name in self._catalog.unhashed
            },
        }
        return Snapshot(data, self._current.definitions.root)

    def _encode_all(
        self, registry: TypeRegistry, entities: Sequence[int | None], owners: list[Any]
    ) -> tuple[str, list[Plain]]:
        """Of things of one type."""
        cls, values = type(owners[0]), []
        entry, has_private = registry.of(cls), hasattr(cls, "save_private")
        try:
            if entry is None:
                raise TypeError(f"it is not registered; call register_{registry.category} first")
            for owner in owners:
                fields = entry.record.encode(owner)
                if has_private:
                    fields[PRIVATE] = copy.deepcopy(unpack(pack(owner.save_private())))
                values.append(fields)
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            entity = entities[len(values)]
            holder = (
                "the world" if entity is None else f"entity '{self._current.world.label(entity)}'"
            )
            raise CheckpointError(
                f"the {cls.__name__} of {holder} cannot be saved: {error}"
            ) from error
        return entry.name, values

    def encode_owner(self, registry: TypeRegistry, entity: int | None, owner: Any) -> list[Plain]:
        name, (fields,) = self._encode_all(registry, [entity], [owner])
        return [name, fields]

    def _save_declared(self, entity: int | None, manager: RepositoryManager) -> list[Plain]:
        return [
            [entity, name, *self.encode_owner(self._catalog.repositories, entity, repository)]
            for name, repository in manager.items()
            if manager.creator(name) == DECLARED
        ]

    def _save_subsystem(self, subsystem: Subsystem) -> Plain:
        return {
            "entity": subsystem.entity,
            "name": subsystem.name,
            "enabled": subsystem.enabled,
            "parts": [
                self.save_part(part) | {"created": self._save_created(part)}
                for part in subsystem.parts.values()
            ],
        }

    def _save_created(self, part: Part) -> Plain:
        return {
            field: self.encode_owner(self._catalog.repositories, part.entity, getattr(part, field))
            for field, _ in repository_fields(part, Role.CREATES)
        }

    def save_part(self, part: Part) -> Plain:
        """Without the repositories that it creates."""
        type_name, fields = self.encode_owner(self._catalog.parts, part.entity, part)
        return {
            "name": membership(part).name,
            "type": type_name,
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
                for name, (carried, port) in membership(part).ports.items()
            },
        }
