"""A snapshot is all simulated state as plain data."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..psr import CheckpointError, Plain, RepositoryManager, Role
from ..psr.packing import pack, unpack
from ..psr.plain import digest
from ..psr.registry import TypeRegistry
from . import repositories
from .parts import Part, Subsystem
from .schedule import Phase

if TYPE_CHECKING:
    from .core import Core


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


def take(core: "Core") -> Snapshot:
    if core.phase not in (None, Phase.LISTENERS):
        raise CheckpointError("a snapshot cannot be taken in mid-tick; take it in a listener")
    stores = {name: store.save() for name, store in core.catalog.stores.items()}
    records = [core.world.records[entity] for entity in sorted(core.world.records)]
    by_type: dict[type, tuple[list[int], list[Any]]] = {}
    for record in records:
        for cls, component in record.components.items():
            if cls not in by_type:
                by_type[cls] = [], []
            by_type[cls][0].append(record.id)
            by_type[cls][1].append(component)
    components: dict[str, Plain] = {}
    for cls in by_type.keys() - core.catalog.unsaved:
        name, values = _encode_all(core, core.catalog.components, *by_type[cls])
        components[name] = {"entities": by_type[cls][0], "values": values}
    data = {
        "tick": core.tick,
        "next_entity": core.world.next_id,
        "definitions": {name: dict(own) for name, own in core.definitions.sections.items()},
        "entities": [[r.id, r.name, r.parent, sorted(r.tags), r.origin] for r in records],
        "components": {
            e.name: components[e.name] for e in core.catalog.components if e.name in components
        },
        "files": sorted(core.definitions.files),
        "repositories": [
            *_save_declared(core, None, core.world.repositories),
            *(
                row
                for r in records
                if r.repositories
                for row in _save_declared(core, r.id, r.repositories)
            ),
        ],
        "subsystems": [_save_subsystem(core, s) for r in records for s in r.subsystems.values()],
        "links": core.links.save(),
        "stores": {name: own for name, own in stores.items() if name not in core.catalog.unhashed},
        "unhashed": {name: own for name, own in stores.items() if name in core.catalog.unhashed},
    }
    return Snapshot(data, core.definitions.root)


def _encode_all(
    core: "Core", registry: TypeRegistry, entities: Sequence[int | None], owners: list[Any]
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
        holder = "the world" if entity is None else f"entity '{core.world.label(entity)}'"
        raise CheckpointError(f"the {cls.__name__} of {holder} cannot be saved: {error}") from error
    return entry.name, values


def encode_owner(
    core: "Core", registry: TypeRegistry, entity: int | None, owner: Any
) -> list[Plain]:
    name, (fields,) = _encode_all(core, registry, [entity], [owner])
    return [name, fields]


def _save_declared(core: "Core", entity: int | None, manager: RepositoryManager) -> list[Plain]:
    return [
        [entity, name, *encode_owner(core, core.catalog.repositories, entity, repository)]
        for name, repository in manager.items()
        if manager.creator(name) == repositories.DECLARED
    ]


def _save_subsystem(core: "Core", subsystem: Subsystem) -> Plain:
    return {
        "entity": subsystem.entity,
        "name": subsystem.name,
        "enabled": subsystem.enabled,
        "parts": [
            save_part(core, part) | {"created": _save_created(core, part)}
            for part in subsystem.parts.values()
        ],
    }


def _save_created(core: "Core", part: Part) -> Plain:
    return {
        field: encode_owner(core, core.catalog.repositories, part.entity, getattr(part, field))
        for field, _ in repositories.repository_fields(part, Role.CREATES)
    }


def save_part(core: "Core", part: Part) -> Plain:
    """Without the repositories that it creates."""
    type_name, fields = encode_owner(core, core.catalog.parts, part.entity, part)
    return {
        "name": part._name,
        "type": type_name,
        "fields": fields,
        "repository_names": dict(part._repository_names),
        "ports": {
            name: {
                "type": carried,
                "role": str(port.declaration.role),
                "description": port.declaration.description,
                "default": port.default,
                "value": port.kind.encode(getattr(part, name)),
            }
            for name, (carried, port) in part._ports.items()
        },
    }
