"""Makes a mirror's world what the updates say."""

import contextlib
from collections.abc import Iterable

import numpy as np

from ...ecs import App, DespawnEvent, SpawnEvent, Transform
from ...ecs.app import core_of
from ...ecs.catalog import Definitions
from ...ecs.lifecycle import Plan
from ...ecs.state import NO_ENTITY
from ...ecs.world import World
from ...psr import SceneError
from ...systems.destruction import SplitEvent
from ...systems.geometry import Floats
from ...systems.particles import Emitter
from ...systems.physics import Impact, Physics
from ..updates import FIRST_LOCAL_ID, Replica
from .update_applier import UpdateApplier
from .update_reader import Update

Locals = list[tuple[int, object]]


class MirrorWorld:
    """From one full state on. Call its methods within an operation."""

    def __init__(self, app: App, definitions: Definitions, scale: Floats) -> None:
        self._app, self._core = app, core_of(app)
        self._definitions = definitions
        self._scale = scale
        self._shown = Replica()

    def local_components(self) -> Locals:
        return [
            (entity, component)
            for entity, record in self._core.current.world.records.items()
            for cls, component in record.components.items()
            if cls in self._core.catalog.unsent
        ]

    def open(self, full: Update, local: Locals) -> None:
        """Replaces the world. Local components outlast that, on the entities that do."""
        core = self._core
        definitions = self._definitions.copy()
        for name, own in core.in_code.sections.items():
            known = definitions.sections.setdefault(name, {})
            known |= {key: entry for key, entry in own.items() if not known.get(key)}
        world = World(max(core.current.world.next_id, FIRST_LOCAL_ID))
        Plan(core.planner, world, definitions).add_world_repositories()
        with core.status.restoring_as(True):
            core.lifecycle.replace_world(world, definitions)
        for entity in list(core.poses.row_of):  # reserved by a change that failed half way
            core.poses.remove(entity)
        core.status.tick, self._shown = full.tick, Replica()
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
        self.open(Update(tick, tick, shown.tables, shown.poses, moved, assets=shown.assets), local)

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
            found = tuple(app.service(Physics).core.body_or_ground(each) for each in event.entities)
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

    def _change(self, update: Update) -> None:
        if any(update.changes.values()):
            with self._core.status.restoring_as(True):
                UpdateApplier(self._app, self._shown, self._scale).apply(update)
        if len(update.moved) or update.changes["entities"]:
            self.glide(update, 1.0)
        self._shown.follow(update.changes, update.poses, update.assets)
