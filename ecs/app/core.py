"""`Core`, which builds the objects behind an `App` and connects them, lowest layer first."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..catalog import Catalog, Current, Definitions
from ..lifecycle import EsperProcessors, Lifecycle, Planner, Resetter
from ..loading import Patch, Reloader, ScenePlanner, Watcher
from ..scene import CodeDefinitions, Expander, SceneOrigin
from ..state import Checkpoints, Restorer, SnapshotTaker
from ..tick import CoreJournal, EventBus, Operations, Schedule, Status
from ..wiring import FieldWriter, Links, Observers, Subsystems
from ..world import Changes, EsperContext, PartHost, PoseTable, RandomStreams, Storage, World
from .tick_loop import TickLoop

if TYPE_CHECKING:
    from .app import App


class Core:
    """Holds the objects that do an `App`'s work.

    No lower package sees it: each object is handed only the others that it uses. `Engine` and its
    tools get it from `core_of`.
    """

    def __init__(self, app: "App") -> None:
        # When things run.
        journal = self.journal = CoreJournal()
        status = self.status = Status()
        operations = self.operations = Operations(
            journal, self._deliver, self._is_stepping, lambda: app.simulates
        )
        self.schedule = Schedule()

        # What exists.
        changes = self.changes = Changes()
        esper = self.esper = EsperContext(lambda: self.current.world.allocate_id())
        self.storage = Storage(esper)
        self.poses = PoseTable(journal)
        self.random = RandomStreams()

        # What names mean.
        catalog = self.catalog = Catalog()
        in_code = self.in_code = CodeDefinitions()
        current = self.current = Current(
            catalog, World(), Definitions(in_code.sections, Path.cwd())
        )
        events = self.events = EventBus(current.tags_of, operations.fail, journal)
        origin = self.origin = SceneOrigin(catalog, current)

        # How fields and parts are connected.
        writer = self.writer = FieldWriter(catalog, current, status, changes)
        links = self.links = Links(current, operations, writer, self._rewire)
        subsystems = self.subsystems = Subsystems(current, operations, changes, links)
        observers = self.observers = Observers(current, journal, operations)

        # Making and removing things.
        host = PartHost(app, events, operations, observers.add, subsystems.note_references)
        planner = self.planner = Planner(catalog, current, esper, host)
        lifecycle = self.lifecycle = Lifecycle(
            catalog,
            current,
            journal,
            status,
            operations,
            events,
            changes,
            esper,
            self.storage,
            writer,
            links,
            subsystems,
        )
        self.resetter = Resetter(
            current, events, esper, subsystems, planner, lifecycle, app.set_parent
        )
        self.processors = EsperProcessors(
            catalog, current, operations, esper, writer, planner, lifecycle
        )

        # Saving and restoring.
        taker = self.taker = SnapshotTaker(catalog, current, status, links)
        restorer = self.restorer = Restorer(
            status, operations, events, observers, planner, lifecycle, taker
        )
        self.checkpoints = Checkpoints(catalog, current, in_code, origin, restorer)

        # Loading and reloading.
        def new_patch() -> Patch:
            return Patch(
                catalog, current, writer, links, subsystems, planner, lifecycle, self.resetter
            )

        self.scenes = ScenePlanner(catalog, current, in_code, planner)
        reloader = Reloader(
            catalog,
            current,
            journal,
            status,
            operations,
            events,
            origin,
            lifecycle,
            taker,
            restorer,
            self.scenes,
            new_patch,
        )
        self.watcher = Watcher(current, origin, operations, reloader, app.emit)

        self.loop = TickLoop(
            current,
            journal,
            status,
            operations,
            events,
            self.schedule,
            esper,
            self.poses,
            links,
            self.processors,
            app,
        )

    def new_expander(self) -> Expander:
        """Returns an expander of the prefabs and subsystems that are defined now."""
        return Expander(self.current.definitions.sections, self.catalog.alternatives)

    def _deliver(self) -> None:
        """Delivers events, then tells observers, and then delivers the events that those sent."""
        self.events.deliver()
        self.observers.notify()
        self.events.deliver()

    def _is_stepping(self) -> bool:
        return bool(self.poses.driver and self.poses.driver.is_stepping)

    def _rewire(self, entity: int | None) -> None:
        # `Links` is built before `Subsystems`, so it cannot be handed this method directly.
        self.subsystems.rewire(entity)


def core_of(app: "App") -> Core:
    """Returns the objects behind an app.

    It is for mirrors, recordings and the inspector, which work on whole worlds, and not for
    systems.
    """
    return app._core


def is_idle(app: "App") -> bool:
    """Returns whether an app is between ticks, and not within one of its own calls."""
    return app._core.operations.is_idle


def is_closed(app: "App") -> bool:
    """Returns whether an app is closed. A listener or a collision handler may have closed it."""
    return app._core.operations.closed
