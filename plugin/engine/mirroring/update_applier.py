"""Spawns, despawns and edits a mirror's entities, in an order in which nothing dangles."""

from typing import Any

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.state import NO_ENTITY, WORLD, RowReader, check_loaded, has_transform
from ...psr import Plain
from ...systems.destruction.families import MirroredFamilies
from ...systems.geometry import Floats
from ..updates import Replica, source_of
from .editing import edit_component, edit_fields, edit_part
from .update_reader import Update


class UpdateApplier:
    """For one update. `shown` is as it was before it."""

    def __init__(self, app: App, shown: Replica, scale: Floats) -> None:
        self._app, self._core = app, core_of(app)
        self._shown = shown
        self._scale = scale

    def apply(self, update: Update) -> None:
        core, known = self._core, self._shown.tables["entities"]
        sources = update.changes["families"].keys() & known.keys()  # a reset may not show in them
        rows = {entity: known[entity] for entity in sorted(sources)} | update.changes["entities"]
        kept = [(e, known[e], row) for e, row in rows.items() if row and e in known]
        new = [(e, NO_ENTITY, row) for e, row in rows.items() if row and e not in known]
        moved = [(e, row) for e, old, row in kept if old["parent"] != row["parent"]]
        for entity, _ in moved:  # out of harm's way
            core.current.world.rename(core.current.world.records[entity], None)
            self._move(entity, None)
        if gone := [entity for entity, row in rows.items() if row is None]:
            core.lifecycle.despawn(gone, quietly=True)
        kept = [(e, self._strip(e, old, row, update), row) for e, old, row in kept]
        for pair in kept:
            self._edit(*pair)
        plan = core.planner.plan()
        reader = RowReader(plan)
        reader.create({entity: row for entity, _, row in new})
        for entity, old, row in sorted(kept + new, key=lambda each: each[0]):
            self._make_room(update, entity, old, row)
            reader.fill(entity, row, old)
        followed = self._follow_families(update)
        for name, row in update.changes["stores"].items():
            put_in_place = core.catalog.stores[name].prepare(row["saved"])
            core.catalog.stores[name].clear()
            put_in_place()
        if plan.components or plan.subsystems or plan.declared:
            check_loaded(plan)
            core.lifecycle.commit(plan)
        for entity, row in moved:
            self._move(entity, row["parent"])
            core.current.world.rename(core.current.world.records[entity], row["name"])
        for source in followed:
            self._app.service(MirroredFamilies).check(source)

    def _move(self, entity: int, parent: int | None) -> None:
        self._core.current.world.move(self._core.current.world.records[entity], parent)
        if entity in self._core.poses.row_of:
            self._core.poses.set_parent(entity, parent)

    def _strip(self, entity: int, old: Plain, new: Plain, update: Update) -> Plain:
        """Takes away what has gone or is to be built anew, and returns the row of what is left."""
        core = self._core
        families = (own["families"].get(entity) for own in (self._shown.tables, update.changes))
        is_reset = len({family["serial"] for family in families if family}) > 1
        stale = {
            "subsystems": [
                name
                for name, own in old["subsystems"].items()
                if own is not (other := new["subsystems"].get(name))
                and (other is None or _layout(own) != _layout(other))
            ],
            "repositories": [
                name
                for name, own in old["repositories"].items()
                if own["type"] != new["repositories"].get(name, {}).get("type")
            ],
            "components": [
                name
                for name in old["components"]
                if name not in new["components"] or (is_reset and name != "transform")
            ],
        }
        if not any(stale.values()):
            return old
        core.subsystems.stop([self._app.subsystem(entity, name) for name in stale["subsystems"]])
        manager = core.current.world.manager(entity or None)
        for name in stale["repositories"]:
            repository = manager[name]
            manager.remove(name)
            core.subsystems.release([repository])
        if types := [core.catalog.components.named(name).cls for name in stale["components"]]:
            core.lifecycle.detach({entity: types})
        return old | {
            key: {name: own for name, own in old[key].items() if name not in names}
            for key, names in stale.items()
        }

    def _edit(self, entity: int, old: Plain, new: Plain) -> None:
        app, catalog = self._app, self._core.catalog
        # The collider last, since a change of the shape makes one of its own.
        for name in sorted(old["components"], key="collider".__eq__):
            if (values := new["components"][name]) is not old["components"][name]:
                component: Any = app.component(entity, catalog.components.named(name).cls)
                edit_component(app, entity, component, old["components"][name], values)
        for name, own in old["repositories"].items():
            repository = app.repositories(entity or None)[name]
            edit_fields(repository, own["fields"], new["repositories"][name]["fields"])
        for name, own in old["subsystems"].items():
            subsystem, wanted = app.subsystem(entity, name), new["subsystems"][name]
            for key, part in own["parts"].items():
                if part is not wanted["parts"][key]:
                    edit_part(subsystem.parts[key], part, wanted["parts"][key])
            if subsystem.enabled != wanted["enabled"]:
                self._core.subsystems.enable(subsystem, bool(wanted["enabled"]))

    def _make_room(self, update: Update, entity: int, old: Plain, new: Plain) -> None:
        if has_transform(new) and not has_transform(old):
            steps = update.poses.steps[update.poses.entities.searchsorted(entity)]
            self._core.poses.reserve(entity, tuple(steps / self._scale))
        if entity == WORLD:  # which has held defaults until now
            coming = new["repositories"].keys() - old["repositories"].keys()
            for name in coming & self._core.catalog.world_repositories.keys():
                self._core.current.world.repositories.remove(name)

    def _follow_families(self, update: Update) -> list[int]:
        """Those that changed, or that a piece has left: which releases its actor."""
        known, changed = self._shown.tables, update.changes["families"]
        rows = update.changes["entities"]
        sources = {
            source_of(own.get(entity)) for entity in rows for own in (rows, known["entities"])
        }
        families = {key: known["families"].get(key) for key in filter(None, sources)} | changed
        for source, row in sorted(families.items()):
            if row is not None:
                asset = update.assets.get(row["asset"]) or self._shown.assets[row["asset"]]
                self._app.service(MirroredFamilies).follow(source, row, asset)
        return [source for source, row in families.items() if row is not None]


def _layout(subsystem: Plain) -> Plain:
    return [
        (name, part["type"], part["repository_names"], list(part["ports"]))
        for name, part in subsystem["parts"].items()
    ]
