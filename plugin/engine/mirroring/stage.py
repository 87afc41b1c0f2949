"""Makes a mirror's world what the updates say."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...ecs import App, DespawnEvent, Settings, SpawnEvent, Transform, lifecycle
from ...ecs.plan import Plan
from ...ecs.repositories import DECLARED
from ...ecs.restoring import check_loaded, plan_part, restored
from ...ecs.scene.definitions import Definitions
from ...ecs.world import World
from ...psr import Plain, SceneError
from ...systems.destruction import SplitEvent
from ...systems.destruction.mirrored import MirroredFamilies
from ...systems.fracture import Asset
from ...systems.geometry import Floats
from ...systems.particles import Emitter
from ...systems.physics import Impact, Physics
from .editing import edit_component, edit_fields, edit_part
from .intake import Update
from .replica import FIRST_LOCAL_ID, NO_ENTITY, WORLD, Replica, source_of

Locals = list[tuple[int, object]]


class Stage:
    """From one full state on. Call its methods within an operation."""

    def __init__(self, app: App, definitions: Definitions, scale: Floats) -> None:
        self._app, self._core = app, app._core
        self._definitions = definitions
        self._scale = scale
        self._shown = Replica()
        self._assets: dict[str, Asset] = {}

    def local_components(self) -> Locals:
        catalog = self._core.catalog
        return [
            (entity, component)
            for entity, record in self._core.world.records.items()
            for cls, component in record.components.items()
            if cls in catalog.local or cls in catalog.unsaved
        ]

    def open(self, full: Update, local: Locals) -> None:
        """Replaces the world. Local components outlast that, on the entities that do."""
        core = self._core
        definitions = self._definitions.copy()
        for name, own in core.defined_in_code.items():
            known = definitions.sections.setdefault(name, {})
            known |= {key: entry for key, entry in own.items() if not known.get(key)}
        world = World(max(core.world.next_id, FIRST_LOCAL_ID))
        world.repositories.register("settings", Settings(), DECLARED)
        with self._restoring():
            core.replace_world(world, definitions)
        for entity in list(core.poses.row_of):  # reserved by a change that failed half way
            core.poses.remove(entity)
        core.tick, self._shown = full.tick, Replica()
        self._change(full)
        for entity, component in local:
            with contextlib.suppress(SceneError):
                self._app.add_component(entity, component)
        core.poses.remember()
        for cls in self._app.component_types(Emitter) if full.tick else ():
            for _, emitter in self._app.query(cls):
                if emitter.enabled and emitter.burst_every is None:
                    emitter.until_burst = None  # it is in the past

    def reopen(self, tick: int, local: Locals) -> None:
        """Builds the world again, as the last update that was applied whole left it."""
        shown, moved = self._shown, np.arange(len(self._shown.poses.entities))
        self.open(Update(tick, tick, shown.tables, shown.poses, moved, assets=self._assets), local)

    @contextlib.contextmanager
    def _restoring(self) -> Iterator[None]:
        """Hooks then build their caches, and work out no state."""
        self._core.restoring = True
        try:
            yield
        finally:
            self._core.restoring = False

    def apply(self, update: Update) -> None:
        """If it raises, the world is in pieces, and must be opened again."""
        events, known = self._core.events, self._shown.tables["entities"]
        rows = update.changes["entities"]
        before = {entity: known.get(entity) for entity in rows}
        self._change(update)

        def tags_of(entity: int) -> Iterable[str]:
            tags: list[str] = (known.get(entity) or before.get(entity) or NO_ENTITY)["tags"]
            return tags

        for entity, old in before.items():
            if old is None:
                events.queue(SpawnEvent(entity))
        for event in update.events:
            self._fit(event)
            events.queue(event, tags_of)
        for entity, old in before.items():
            if old is not None and rows[entity] is None:
                events.queue(DespawnEvent(entity, old["name"], frozenset(old["tags"])), tags_of)

    def _fit(self, event: object) -> None:
        app = self._app
        if isinstance(event, SplitEvent):
            pieces = [each for each in event.pieces if app.has(each, Transform)]
            object.__setattr__(event, "pieces", tuple(pieces))
            if pieces[:1] == [event.entity]:
                app.poses.share_past(pieces[1:], event.entity)
        elif isinstance(event, Impact):
            bodies = app.service(Physics)._bodies
            rigids = (bodies.by_entity.get(entity or 0) for entity in event.entities)
            found = tuple(rigid.body if rigid else bodies.space.static_body for rigid in rigids)
            object.__setattr__(event, "bodies", found)

    def glide(self, update: Update, share: float) -> None:
        """Moves things that share of the way to where a coming update has them."""
        poses = self._core.poses
        entities = update.poses.entities.take(update.moved).tolist()
        rows = np.array([poses.row_of.get(entity, -1) for entity in entities], np.intp)
        goals = update.poses.steps.take(update.moved[rows >= 0], axis=0) / self._scale
        rows = rows[rows >= 0]
        if share < 1:
            goals = goals * share + poses.world[rows, :3] * (1 - share)
        poses.dictate(rows, goals, FIRST_LOCAL_ID)
        self._app.service(Physics)._bodies.outdated.update(rows.tolist())

    def _change(self, update: Update) -> None:
        if any(update.changes.values()):
            with self._restoring():
                self._restructure(update)
        if len(update.moved) or update.changes["entities"]:
            self.glide(update, 1.0)
        self._shown.take(update.changes)
        self._shown.poses = update.poses
        for key in update.changes["assets"].keys() - update.assets.keys():
            self._assets.pop(key, None)
        self._assets |= update.assets

    def _restructure(self, update: Update) -> None:
        core, known = self._core, self._shown.tables["entities"]
        sources = update.changes["families"].keys() & known.keys()  # a reset may not show in them
        rows = {entity: known[entity] for entity in sorted(sources)} | update.changes["entities"]
        kept = [(e, known[e], row) for e, row in rows.items() if row and e in known]
        new = [(e, NO_ENTITY, row) for e, row in rows.items() if row and e not in known]
        moved = [(e, row) for e, old, row in kept if old["parent"] != row["parent"]]
        for entity, _ in moved:  # out of harm's way
            core.world.rename(core.world.records[entity], None)
            self._move(entity, None)
        if gone := [entity for entity, row in rows.items() if row is None]:
            lifecycle.despawn(core, gone, quietly=True)
        kept = [(e, self._strip(e, old, row, update), row) for e, old, row in kept]
        for pair in kept:
            self._edit(*pair)
        plan = Plan(core, core.world, core.definitions)
        self._create(plan, {entity: row for entity, _, row in new if entity != WORLD})
        for pair in sorted(kept + new, key=lambda each: each[0]):
            self._add(plan, update, *pair)
        followed = self._follow_families(update)
        for name, row in update.changes["stores"].items():
            put_in_place = core.catalog.stores[name].prepare(row["saved"])
            core.catalog.stores[name].clear()
            put_in_place()
        if plan.components or plan.subsystems or plan.declared:
            check_loaded(plan)
            lifecycle.commit(core, plan)
        for entity, row in moved:
            self._move(entity, row["parent"])
            core.world.rename(core.world.records[entity], row["name"])
        for source in followed:
            self._app.service(MirroredFamilies).check(source)

    def _move(self, entity: int, parent: int | None) -> None:
        self._core.world.move(self._core.world.records[entity], parent)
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
        manager = core.world.manager(entity or None)
        for name in stale["repositories"]:
            repository = manager[name]
            manager.remove(name)
            core.subsystems.release([repository])
        if types := [core.catalog.components.named(name).cls for name in stale["components"]]:
            lifecycle.detach(core, {entity: types})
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

    def _create(self, plan: Plan, rows: dict[int, Plain]) -> None:
        for entity in sorted(rows):
            lineage = []
            while entity in rows and entity not in plan.world.records:  # a parent may be younger
                lineage.append(entity)
                entity = rows[entity]["parent"]
            for each in reversed(lineage):
                plan.create(rows[each]["name"], rows[each]["parent"], each)
                plan.components[each] = {}

    def _add(self, plan: Plan, update: Update, entity: int, old: Plain, new: Plain) -> None:
        catalog = self._core.catalog
        if old["tags"] != new["tags"]:
            plan.world.set_tags(plan.world.records[entity], new["tags"])
        for name, values in new["components"].items():
            if name not in old["components"]:
                entry = catalog.components.named(name)
                plan.components.setdefault(entity, {})[entry.cls] = restored(entry.record, values)
                if entry.cls is Transform:
                    steps = update.poses.steps[update.poses.entities.searchsorted(entity)]
                    self._core.poses.reserve(entity, tuple(steps / self._scale))
        for name, own in new["repositories"].items():
            if name not in old["repositories"]:
                record = catalog.repositories.named(own["type"]).record
                if (entity, name) == (WORLD, "settings"):
                    plan.world.repositories.remove(name)  # the stand-in of an empty world
                plan.declare_repository(entity or None, name, restored(record, own["fields"]))
        for name, own in new["subsystems"].items():
            if name not in old["subsystems"]:
                subsystem = plan.add_subsystem(entity, name, bool(own["enabled"]))
                for key, part in own["parts"].items():
                    _plan_part(plan, subsystem, part | {"name": key})

    def _follow_families(self, update: Update) -> list[int]:
        """Those that changed, or that a piece has left: which releases its actor."""
        known, changed = self._shown.tables, update.changes["families"]
        rows = update.changes["entities"]
        sources = {source_of(row or known["entities"][entity]) for entity, row in rows.items()}
        families = {key: known["families"].get(key) for key in filter(None, sources)} | changed
        for source, row in sorted(families.items()):
            if row is not None:
                asset = update.assets.get(row["asset"]) or self._assets[row["asset"]]
                self._app.service(MirroredFamilies).follow(source, row, asset)
        return [source for source, row in families.items() if row is not None]


def _plan_part(plan: Plan, subsystem: Any, part: Plain) -> None:
    plan_part(plan, subsystem, part, lambda field, record: restored(record, part["created"][field]))


def _layout(subsystem: Plain) -> Plain:
    return [
        (name, part["type"], part["repository_names"], list(part["ports"]))
        for name, part in subsystem["parts"].items()
    ]
