"""Makes a mirror's world what the updates say."""

import contextlib
from collections.abc import Iterable

import numpy as np

from ...ecs import App, DespawnEvent, SpawnEvent, Transform
from ...ecs.app import core_of
from ...ecs.catalog import Definitions
from ...ecs.lifecycle import Plan
from ...ecs.state import EMPTY_ROW
from ...ecs.world import World
from ...psr import SceneError
from ...systems.destruction import SplitEvent
from ...systems.geometry import Floats
from ...systems.particles import Emitter
from ...systems.physics import Impact, Physics
from ..updates import FIRST_LOCAL_ID, Replica
from .update_applier import UpdateApplier
from .update_reader import Update

LocalComponents = list[tuple[int, object]]
"""The components that the authority does not send, each with its entity."""


class MirrorWorld:
    """Builds a mirror's world from one full state, and applies the updates that follow it.

    Call its methods within an operation.
    """

    def __init__(self, app: App, definitions: Definitions, scale: Floats) -> None:
        self._app = app
        self._core = core_of(app)
        self._definitions = definitions
        self._scale = scale
        self._shown = Replica()
        """The world as the last update that was applied whole left it."""

    def local_components(self) -> LocalComponents:
        """Returns the components that the mirror has added to the running world for itself."""
        return [
            (entity, component)
            for entity, record in self._core.current.world.records.items()
            for cls, component in record.components.items()
            if cls in self._core.catalog.unsent
        ]

    def replace(self, full: Update, local: LocalComponents) -> None:
        """Replaces the world. Local components are kept, on the entities that still exist."""
        core = self._core
        definitions = self._definitions_with_local()
        world = World(max(core.current.world.next_id, FIRST_LOCAL_ID))
        Plan(core.planner, world, definitions).add_world_repositories()
        with core.status.restoring_as(True):
            core.lifecycle.replace_world(world, definitions)
        for entity in list(core.poses.row_of):  # reserved by a change that failed half way
            core.poses.remove(entity)
        core.status.tick = full.tick
        self._shown = Replica()
        self._change(full)
        for entity, component in local:
            with contextlib.suppress(SceneError):  # its entity may have gone
                self._app.add_component(entity, component)
        core.poses.remember()
        if full.tick:
            self._skip_past_bursts()

    def _definitions_with_local(self) -> Definitions:
        """Returns the authority's definitions, with the mirror's own for any missing or empty."""
        definitions = self._definitions.copy()
        for section, in_code in self._core.in_code.sections.items():
            entries = definitions.sections.setdefault(section, {})
            entries |= {name: entry for name, entry in in_code.items() if not entries.get(name)}
        return definitions

    def _skip_past_bursts(self) -> None:
        """Keeps emitters that burst only once from doing so again for a mirror that joins late."""
        for cls in self._app.component_types(Emitter):
            for _, emitter in self._app.query(cls):
                if emitter.enabled and emitter.burst_every is None:
                    emitter.until_burst = None

    def rebuild(self, tick: int, local: LocalComponents) -> None:
        """Builds the world again, as the last update that was applied whole left it."""
        shown = self._shown
        every_row = np.arange(len(shown.poses.entities))
        full = Update(tick, tick, shown.tables, shown.poses, every_row, assets=shown.assets)
        self.replace(full, local)

    def apply(self, update: Update) -> None:
        """Applies an update and queues its events. If it raises, the world needs a `rebuild`."""
        events = self._core.events
        known = self._shown.tables["entities"]
        rows = update.changes["entities"]
        before = {entity: known.get(entity) for entity in rows}
        self._change(update)

        def tags_of(entity: int) -> Iterable[str]:
            row = known.get(entity) or before.get(entity) or EMPTY_ROW
            tags: list[str] = row["tags"]
            return tags

        for entity, old in before.items():
            if old is None:
                events.queue(SpawnEvent(entity))
        for event in update.events:
            self._adapt_event(event)
            events.queue(event, tags_of)
        for entity, old in before.items():
            if old is not None and rows[entity] is None:
                events.queue(DespawnEvent(entity, old["name"], frozenset(old["tags"])), tags_of)

    def _adapt_event(self, event: object) -> None:
        """Makes one of the authority's events refer to what exists on the mirror."""
        app = self._app
        if isinstance(event, SplitEvent):
            pieces = [piece for piece in event.pieces if app.has(piece, Transform)]
            object.__setattr__(event, "pieces", tuple(pieces))
            if pieces and pieces[0] == event.entity:
                app.poses.share_past(pieces[1:], event.entity)
        elif isinstance(event, Impact):
            physics = app.service(Physics).core
            bodies = tuple(physics.body_or_ground(entity) for entity in event.entities)
            object.__setattr__(event, "bodies", bodies)

    def glide(self, update: Update, share: float) -> None:
        """Moves things that share of the way to where an update has them."""
        poses = self._core.poses
        entities = update.poses.entities.take(update.moved).tolist()
        rows = np.array([poses.row_of.get(entity, -1) for entity in entities], np.intp)
        exists = rows >= 0
        rows = rows[exists]
        goals = update.poses.steps.take(update.moved[exists], axis=0) / self._scale
        if share < 1:
            goals = goals * share + poses.world[rows, :3] * (1 - share)
        poses.dictate(rows, goals, FIRST_LOCAL_ID)

    def _change(self, update: Update) -> None:
        if any(update.changes.values()):
            with self._core.status.restoring_as(True):
                UpdateApplier(self._app, self._shown, self._scale, update).apply()
        if len(update.moved) or update.changes["entities"]:
            self.glide(update, 1.0)
        self._shown.advance(update.changes, update.poses, update.assets)
