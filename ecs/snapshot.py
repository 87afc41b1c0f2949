"""A snapshot is all simulated state as plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..psr import CheckpointError, Plain, RepositoryManager, Role, ShardkitError, record_of
from ..psr.fields import Declaration
from ..psr.plain import digest
from ..psr.registry import TypeRegistry
from . import repositories
from .events import RestoreEvent
from .lifecycle import commit
from .links import decode_links
from .parts import PORT_TYPES, Part, PartError, Subsystem, add_port
from .plan import Plan
from .scene.definitions import Definitions
from .schedule import Phase
from .world import World

if TYPE_CHECKING:
    from .core import Core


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
        return digest(self.data | {"unhashed": None})


def take(core: "Core") -> Snapshot:
    if core.phase not in (None, Phase.LISTENERS):
        raise CheckpointError("a snapshot cannot be taken in mid-tick; take it in a listener")
    stores = {name: store.save() for name, store in core.catalog.stores.items()}
    records = [core.world.records[entity] for entity in sorted(core.world.records)]
    components: dict[str, Plain] = {}
    for record in records:
        for cls, component in record.components.items():
            if cls not in core.catalog.unsaved:
                name, data = _encode(core, core.catalog.components, record.id, component)
                column = components.setdefault(name, {"entities": [], "values": []})
                column["entities"].append(record.id)
                column["values"].append(data)
    data = {
        "tick": core.tick,
        "next_entity": core.world.next_id,
        "definitions": {name: dict(own) for name, own in core.definitions.sections.items()},
        "entities": [[r.id, r.name, r.parent, sorted(r.tags), r.origin] for r in records],
        "components": components,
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


def _encode(
    core: "Core", registry: TypeRegistry, entity: int | None, owner: Any
) -> tuple[str, Plain]:
    entry = registry.of(type(owner))
    try:
        if entry is None:
            raise TypeError(f"it is not registered; call register_{registry.category} first")
        return entry.name, entry.record.encode(owner)
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        holder = "the world" if entity is None else f"entity '{core.world.label(entity)}'"
        message = f"the {type(owner).__name__} of {holder} cannot be saved: {error}"
        raise CheckpointError(message) from error


def _save_declared(core: "Core", entity: int | None, manager: RepositoryManager) -> list[Plain]:
    return [
        [entity, name, *_encode(core, core.catalog.repositories, entity, repository)]
        for name, repository in manager.items()
        if manager.creator(name) == repositories.DECLARED
    ]


def _save_subsystem(core: "Core", subsystem: Subsystem) -> Plain:
    return {
        "entity": subsystem.entity,
        "name": subsystem.name,
        "enabled": subsystem.enabled,
        "parts": [_save_part(core, part) for part in subsystem.parts.values()],
    }


def _save_part(core: "Core", part: Part) -> Plain:
    type_name, fields = _encode(core, core.catalog.parts, part.entity, part)
    return {
        "name": part._name,
        "type": type_name,
        "fields": fields,
        "repository_names": dict(part._repository_names),
        "created": {
            field: _encode(core, core.catalog.repositories, part.entity, getattr(part, field))[1]
            for field, _ in repositories.repository_fields(part, Role.CREATES)
        },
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


def restore(core: "Core", snapshot: Snapshot) -> None:
    """Everything is decoded first, so a snapshot that does not fit changes nothing."""
    try:
        plan, store_commits = _prepare(core, snapshot)
    except (ShardkitError, LookupError, TypeError, ValueError) as error:
        raise CheckpointError(f"the snapshot does not fit this engine: {error}") from error
    with core.operation():
        core.observers.all_due()
        core.restoring = True
        try:
            core.replace_world(plan.world, plan.definitions)
            core.tick = snapshot.tick
            for store_commit in store_commits:
                store_commit()
            commit(core, plan)
        except PartError as error:
            core.fail(error)
        finally:
            core.restoring = False
        core.events.queue(RestoreEvent(core.tick))


def _prepare(core: "Core", snapshot: Snapshot) -> tuple[Plan, list[Callable[[], None]]]:
    data, catalog = snapshot.data, core.catalog
    plan = Plan(core, World(data["next_entity"]), Definitions(data["definitions"], snapshot.root))
    rows = {row[0]: row for row in data["entities"]}
    for entity in rows:
        lineage = []
        while entity is not None and entity not in plan.world.records:  # a parent may be younger
            lineage.append(rows[entity])
            entity = rows[entity][2]
        for own_id, name, parent, tags, origin in reversed(lineage):
            record = plan.create(name, parent, own_id)
            record.origin = origin
            plan.world.set_tags(record, tags)
            plan.components[own_id] = {}
    for name, column in data["components"].items():
        entry = catalog.components.named(name)
        for entity, values in zip(column["entities"], column["values"], strict=True):
            plan.components[entity][entry.cls] = entry.record.decode(values)
    for entity, name, type_name, values in data["repositories"]:
        record_kind = catalog.repositories.named(type_name).record
        plan.declare_repository(entity, name, record_kind.decode(values))
    for saved in data["subsystems"]:
        subsystem = plan.add_subsystem(saved["entity"], saved["name"], saved["enabled"])
        for saved_part in saved["parts"]:
            _restore_part(plan, subsystem, saved_part)
    plan.links = decode_links(data["links"])
    kept = data["stores"] | data["unhashed"]
    if extra := kept.keys() - catalog.stores.keys():
        raise CheckpointError(f"no plugin keeps the state '{min(extra)}'")
    stores = [(store, kept.get(name)) for name, store in catalog.stores.items()]
    return plan, [store.prepare(saved) for store, saved in stores if saved is not None]


def _restore_part(plan: Plan, subsystem: Subsystem, saved: Plain) -> None:
    part = plan.core.catalog.parts.named(saved["type"]).record.decode(saved["fields"])
    plan.add_part(subsystem, saved["name"], part, saved["repository_names"])
    for field, cls in repositories.repository_fields(part, Role.CREATES):
        repository = record_of(cls).decode(saved["created"][field])
        repositories.register(plan.world, part, field, repository)
    for name, port in saved["ports"].items():
        declared = Declaration(Role(port["role"]), port["description"])
        add_port(part, name, PORT_TYPES[port["type"]], port["default"], declared)
        setattr(part, name, part._ports[name][1].kind.decode(port["value"]))
