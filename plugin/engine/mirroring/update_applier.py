"""Spawns, despawns and edits a mirror's entities, in an order in which nothing dangles."""

import copy
from typing import Any, NamedTuple

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import EMPTY_ROW, PRIVATE, WORLD_ROW, RowReader, check_loaded, has_transform
from ...ecs.wiring import set_fields
from ...ecs.world import added_ports
from ...psr import Plain, Role, record_of
from ...systems.destruction.families import MirroredFamilies
from ...systems.geometry import Floats
from ...systems.physics import Body, Collider, Physics
from ..updates import Replica, source_of
from .update_reader import Update


class _Change(NamedTuple):
    """An entity, the row of what it has, and the row of what it is to have."""

    entity: int
    old: Plain
    new: Plain


class UpdateApplier:
    """Applies the rows of one update to a world that is as `shown` has it.

    Components, parts and repositories that stay are edited in place, since a host may hold them.
    """

    def __init__(self, app: App, shown: Replica, scale: Floats, update: Update) -> None:
        self._app = app
        self._core = core_of(app)
        self._shown = shown
        self._scale = scale
        self._update = update

    def apply(self) -> None:
        """Changes the world. If it raises, the world is left half changed."""
        core = self._core
        world = core.current.world
        kept, spawned, despawned = self._sort_changes()

        # An entity that changes its parent waits at the top with no name. There it does not go
        # with its old parent, and its name clashes with no other.
        reparented = [change for change in kept if change.old["parent"] != change.new["parent"]]
        for entity, _, _ in reparented:
            world.rename(world.records[entity], None)
            self._set_parent(entity, None)

        if despawned:
            core.lifecycle.despawn(despawned, quietly=True)
        kept = [self._remove_stale(change) for change in kept]
        for change in kept:
            self._edit(change)

        plan = core.planner.plan()
        reader = RowReader(plan)
        reader.create({entity: new for entity, _, new in spawned})
        for change in sorted(kept + spawned, key=lambda change: change.entity):
            self._make_room(change)
            reader.fill(change.entity, change.new, change.old)
        sources = self._update_families()
        self._update_stores()
        if plan.components or plan.subsystems or plan.declared:
            check_loaded(plan)
            core.lifecycle.commit(plan)

        for entity, _, new in reparented:
            self._set_parent(entity, new["parent"])
            world.rename(world.records[entity], new["name"])
        for source in sources:
            self._app.service(MirroredFamilies).check(source)

    def _sort_changes(self) -> tuple[list[_Change], list[_Change], list[int]]:
        """Returns the entities that stay, those that are new, and those that go."""
        known = self._shown.tables["entities"]
        changes = self._update.changes
        # A reset may show only in an entity's family, and leave its row as it was.
        sources = changes["families"].keys() & known.keys()
        rows = {entity: known[entity] for entity in sorted(sources)} | changes["entities"]
        kept = []
        spawned = []
        despawned = []
        for entity, row in rows.items():
            if row is None:
                despawned.append(entity)
            elif entity in known:
                kept.append(_Change(entity, known[entity], row))
            else:
                spawned.append(_Change(entity, EMPTY_ROW, row))
        return kept, spawned, despawned

    def _set_parent(self, entity: int, parent: int | None) -> None:
        world = self._core.current.world
        world.move(world.records[entity], parent)
        if entity in self._core.poses.row_of:
            self._core.poses.set_parent(entity, parent)

    def _was_reset(self, entity: int) -> bool:
        """Returns whether the update gives a destructible a new family in place of its old one."""
        old = self._shown.tables["families"].get(entity)
        new = self._update.changes["families"].get(entity)
        return bool(old and new and old["serial"] != new["serial"])

    def _find_stale(self, change: _Change) -> dict[str, list[str]]:
        """Returns the names of what has gone or has to be built anew, by their key in the row."""
        entity, old, new = change
        was_reset = self._was_reset(entity)
        return {
            "subsystems": [
                name
                for name, subsystem in old["subsystems"].items()
                if not _has_same_parts(subsystem, new["subsystems"].get(name))
            ],
            "repositories": [
                name
                for name, repository in old["repositories"].items()
                if repository["type"] != new["repositories"].get(name, {}).get("type")
            ],
            "components": [
                name
                for name in old["components"]
                if name not in new["components"] or (was_reset and name != "transform")
            ],
        }

    def _remove_stale(self, change: _Change) -> _Change:
        """Removes what is stale from an entity, and returns the change from what is left."""
        stale = self._find_stale(change)
        if not any(stale.values()):
            return change
        core = self._core
        entity, old, new = change
        core.subsystems.stop([self._app.subsystem(entity, name) for name in stale["subsystems"]])
        manager = core.current.world.manager(None if entity == WORLD_ROW else entity)
        for name in stale["repositories"]:
            repository = manager[name]
            manager.remove(name)
            core.subsystems.release([repository])
        if stale["components"]:
            types = [core.catalog.components.named(name).cls for name in stale["components"]]
            core.lifecycle.detach({entity: types})
        left = {
            key: {name: saved for name, saved in old[key].items() if name not in names}
            for key, names in stale.items()
        }
        return _Change(entity, old | left, new)

    def _edit(self, change: _Change) -> None:
        """Gives new values to all that an entity keeps."""
        app = self._app
        entity, old, new = change
        # The collider comes last, since a change of the shape changes the collider too.
        for name in sorted(old["components"], key="collider".__eq__):
            values = new["components"][name]
            if values is not old["components"][name]:
                component: Any = app.component(
                    entity, self._core.catalog.components.named(name).cls
                )
                self._edit_component(entity, component, old["components"][name], values)
        for name, saved in old["repositories"].items():
            repository = app.repositories(None if entity == WORLD_ROW else entity)[name]
            _edit_fields(repository, saved["fields"], new["repositories"][name]["fields"])
        for name, saved in old["subsystems"].items():
            subsystem = app.subsystem(entity, name)
            wanted = new["subsystems"][name]
            for part_name, part in saved["parts"].items():
                if part is not wanted["parts"][part_name]:
                    _edit_part(subsystem.parts[part_name], part, wanted["parts"][part_name])
            if subsystem.enabled != wanted["enabled"]:
                self._core.subsystems.enable(subsystem, bool(wanted["enabled"]))

    def _edit_component(self, entity: int, component: Any, old: Plain, new: Plain) -> None:
        """Sets a component's fields, and runs the `edited` hooks for its changed parameters."""
        if isinstance(component, Collider) and self._app.has(entity, Body):
            if new["radius"]:  # A round one has no parts to swap.
                _edit_fields(component, old, new)
                self._app.service(Physics).core.use_collider(entity)
                return
            self._reshape(entity, component, old["parts"], new["parts"])
            old = old | {"parts": new["parts"]}
        changed = _edit_fields(component, old, new)
        record = record_of(type(component))
        edited = [
            name for name in changed if record.fields[name].declaration.role is Role.PARAMETER
        ]
        if not edited:
            return
        sent_values = {name: getattr(component, name) for name in record.sent_fields}
        for watch in self._core.catalog.watches:
            if watch.edited and watch.cls is type(component):
                for name in edited:
                    watch.edited(entity, component, name)
        set_fields(component, sent_values)  # the authority's values win over a hook's

    def _reshape(self, entity: int, collider: Collider, old: Plain, new: Plain) -> None:
        """Replaces only the parts of a collider that differ, since terrain has thousands."""
        kind = record_of(Collider).fields["parts"].kind
        # A patched list shares its unchanged items with the old one.
        old_ids = set(map(id, old))
        new_ids = set(map(id, new))
        lost = kind.decode([part for part in old if id(part) not in new_ids])
        gained = kind.decode([part for part in new if id(part) not in old_ids])
        removed = [part for part in lost if part in collider.parts]
        if removed or gained.keys() - collider.parts.keys():
            self._app.service(Physics).core.reshape(entity, removed, gained)
        for part in gained:  # one that it had already goes to the end, as the authority's did
            collider.parts[part] = collider.parts.pop(part, None)

    def _make_room(self, change: _Change) -> None:
        """Reserves the pose of a new transform, and removes defaults that the update replaces."""
        entity, old, new = change
        if has_transform(new) and not has_transform(old):
            poses = self._update.poses
            steps = poses.steps[poses.entities.searchsorted(entity)]
            self._core.poses.reserve(entity, tuple(steps / self._scale))
        if entity == WORLD_ROW:
            coming = new["repositories"].keys() - old["repositories"].keys()
            for name in coming & self._core.catalog.world_repositories.keys():
                self._core.current.world.repositories.remove(name)

    def _update_families(self) -> list[int]:
        """Updates each family whose row or whose pieces changed, and returns their ids."""
        known = self._shown.tables
        changes = self._update.changes
        sources = set()
        for entity, row in changes["entities"].items():
            sources.add(source_of(row))
            sources.add(source_of(known["entities"].get(entity)))
        families = {source: known["families"].get(source) for source in sources if source}
        families |= changes["families"]
        for source, row in sorted(families.items()):
            if row is not None:
                asset = self._update.assets.get(row["asset"]) or self._shown.assets[row["asset"]]
                self._app.service(MirroredFamilies).follow(source, row, asset)
        return [source for source, row in families.items() if row is not None]

    def _update_stores(self) -> None:
        for name, row in self._update.changes["stores"].items():
            store = self._core.catalog.stores[name]
            install = store.prepare(row["saved"])
            store.clear()
            install()


def _has_same_parts(old: Plain, new: Plain) -> bool:
    """Returns whether a subsystem still exists, and differs at most in the values that it holds."""
    return old is new or (new is not None and _layout(old) == _layout(new))


def _layout(subsystem: Plain) -> Plain:
    return [
        (name, part["type"], part["repository_names"], list(part["ports"]))
        for name, part in subsystem["parts"].items()
    ]


def _edit_fields(owner: Any, old: Plain, new: Plain) -> dict[str, Any]:
    """Sets the fields whose data is not the very object that it was, and returns their values."""
    if old is new:
        return {}
    fields = record_of(type(owner)).fields
    changed = [name for name, value in new.items() if name not in old or value is not old[name]]
    values = {name: fields[name].kind.restore(new[name]) for name in changed if name != PRIVATE}
    set_fields(owner, values)
    if PRIVATE in changed:
        owner.load_private(copy.deepcopy(new[PRIVATE]))
    return values


def _edit_part(part: Any, old: Plain, new: Plain) -> None:
    _edit_fields(part, old["fields"], new["fields"])
    for name, values in new["created"].items():
        _edit_fields(getattr(part, name), old["created"][name], values)
    for name, port in new["ports"].items():
        _, field = added_ports(part)[name]
        setattr(part, name, field.kind.decode(port["value"]))
