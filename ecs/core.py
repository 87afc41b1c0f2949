"""The pieces behind an `App`, and the tick that drives them."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..psr import CheckpointError, Plain, SceneError, ShardkitError
from ..psr.errors import GoneError, warn
from .catalog import Catalog
from .collector import collector_paused
from .esper_context import EsperContext
from .events import EventBus, TickBeginEvent, TickEndEvent
from .foreign import Foreign
from .journal import Journal
from .lifecycle import despawn
from .links import Links
from .observers import Observers
from .paths import Address, Resolver, descend
from .plan import Plan
from .poses import Poses
from .randomness import RandomStreams
from .repositories import DECLARED
from .scene.definitions import Definitions
from .scene.origin import SceneOrigin
from .schedule import Phase, Schedule
from .settings import Settings
from .storage import Storage
from .subsystems import Subsystems
from .world import World

if TYPE_CHECKING:
    from .app import App


class Core:
    def __init__(self, app: "App") -> None:
        self.app = app
        self.catalog = Catalog()
        self.journal = Journal()
        self.world = World()
        self.world.repositories.register("settings", Settings(), DECLARED)
        self.resolver = Resolver(self.world, self.catalog)
        self.defined_in_code: dict[str, dict[str, Plain]] = {"prefabs": {}, "subsystems": {}}
        self.folders_in_code: dict[tuple[str, str], Path] = {}
        """For each of those that may name files, where their paths start."""
        self.origin = SceneOrigin(self.catalog)
        self.settings_in_code: Plain = {}
        self.definitions = Definitions(self.defined_in_code, Path.cwd())
        self.esper = EsperContext(lambda: self.world.allocate_id())
        self.storage = Storage(self.esper)
        self.foreign = Foreign(self)
        self.poses = Poses(self.journal)
        self.random = RandomStreams()
        self.events = EventBus(self._tags_of, self.fail, self.journal)
        self.schedule = Schedule()
        self.subsystems = Subsystems(self)
        self.links = Links(self)
        self.observers = Observers(self)
        self.tick = 0
        self.phase: Phase | None = None
        """None between ticks."""
        self.restoring = False
        self.closed = False
        self.dying: set[int] = set()
        self.detaching: list[dict[int, list[type]]] = []
        """The components whose `removed` hooks are running."""
        self.changed: list[set[int]] = []
        """For each authority and recorder: the entities to look at again; 0 is the world."""
        self._depth = 0
        self._errors: list[Exception] = []
        self._postponed: list[Callable[[], object]] = []

    @property
    def settings(self) -> Settings:
        settings: Settings = self.world.repositories["settings"]
        return settings

    def _tags_of(self, entity: int) -> frozenset[str]:
        record = self.world.records.get(entity)
        return record.tags if record else frozenset()

    def mark(self, entities: Iterable[int | None]) -> None:
        if self.changed:
            marked = [entity or 0 for entity in entities]
            for own in self.changed:
                own.update(marked)

    def leaves_out(self, local: bool | None) -> bool:
        """Whether this is a mirror, and what is being added belongs to the simulation."""
        return not (self.app.simulates or (self.journal.outside if local is None else local))

    def read(self, address: Address) -> Any:
        if address.owner is None:
            if address.entity is None or address.subsystem is None:
                return address.entity
            return self.app.subsystem(address.entity, address.subsystem)
        owner = self.resolver.owner(address)
        if owner is None:
            raise SceneError(f"'{self.resolver.label(address)}' is not there")
        try:
            return descend(owner, address.fields)[1] if address.fields else owner
        except SceneError as error:
            label = self.resolver.label(address._replace(fields=()))
            raise SceneError(*error.within(label)) from None

    def fail(self, error: Exception) -> None:
        """Keeps a user's exception until the work in hand is done and the world is whole."""
        self._errors.append(error)

    def guard(self, hook: Callable[..., object], *arguments: Any) -> None:
        try:
            hook(*arguments)
        except Exception as error:
            self.fail(error)

    @contextlib.contextmanager
    def planning(self, plan: Plan) -> Iterator[None]:
        """Checks the plan at the end of the block, and abandons it if anything is wrong."""
        try:
            yield
            plan.check()
        except BaseException:
            plan.abandon()
            raise

    @contextlib.contextmanager
    def restoring_as(self, restoring: bool) -> Iterator[None]:
        """While it is restoring, hooks build their caches and work out no state."""
        before, self.restoring = self.restoring, restoring
        try:
            yield
        finally:
            self.restoring = before

    @contextlib.contextmanager
    def ignoring_failures(self) -> Iterator[None]:
        """Of hooks that are given a half-built world to tear down."""
        count = len(self._errors)
        yield
        del self._errors[count:]

    def operation(self, is_hosts: bool = False) -> "_Operation":
        """Listeners and observers hear of a change when the outermost operation has ended."""
        return _Operation(self, is_hosts)

    def _announce(self) -> None:
        self._catch_up()
        self.events.deliver()
        self.observers.notify()
        self.events.deliver()
        if self.journal.put_off:
            self._announce()

    def _catch_up(self) -> None:
        """A call that was put off has no caller left to hear that it is refused."""
        while self.journal.put_off:
            try:
                self.journal.within(False, self.journal.put_off.pop(0))
            except GoneError:
                pass
            except ShardkitError as error:
                self.guard(warn, f"a call from a `separate` handler was refused: {error}")

    def _finish(self) -> None:
        errors, self._errors = self._errors, []
        while self._postponed and self.is_idle and not self.closed:
            try:
                self._postponed.pop(0)()
            except Exception as error:
                errors.append(error)
        for later in errors[1:4]:
            errors[0].add_note(f"and then: {type(later).__name__}: {later}")
        if errors:
            raise errors[0]

    @property
    def is_idle(self) -> bool:
        return not (self._depth or (self.poses.driver and self.poses.driver.is_stepping))

    def when_idle(self, action: Callable[[], object]) -> None:
        """Runs `action` now, or as soon as the running tick, call or step has ended."""
        if self.is_idle:
            action()
        else:
            self._postponed.append(action)

    def run_tick(self) -> None:
        if not self.is_idle:
            raise ShardkitError(
                "step cannot be called from a listener, a system, a batch or a collision handler"
            )
        with self.operation(), collector_paused():
            try:
                self._run_phases(1 / self.settings.tick_rate)
            finally:
                self.phase, self.poses.in_tick = None, False

    def _run_phases(self, dt: float) -> None:
        self.phase, self.poses.in_tick = Phase.INPUT, True
        self.poses.remember()
        self.journal.stage = 0
        self.events.queue(TickBeginEvent(self.tick))
        self.events.deliver()
        self.journal.stage = 1
        app, timed = self.app, self.schedule.times is not None
        for phase, systems in self.schedule.phases:
            if phase is Phase.LISTENERS:
                self.links.follow()
                self.poses.carry_children()
                self.tick += 1
            self.phase = phase
            for system in systems:
                try:
                    self.schedule.run_timed(system, app, dt) if timed else system.run(app, dt)
                except Exception as error:
                    error.add_note(f"raised by the system '{system.name}'")
                    self.fail(error)
            if self.esper.processors:
                self.foreign.run(phase, dt)
        self._announce()
        self.journal.stage = 2
        self.events.queue(TickEndEvent(self.tick))

    def file_names(self) -> list[str]:
        """From the root: the scene's files, and the images, sounds and assets that it names."""
        scene = self.origin.data["files"] if self.origin.data else ()
        return sorted({*self.definitions.files, *scene})

    def files_read(self) -> list[Path]:
        return [self.definitions.root / name for name in self.file_names()]

    def note_cut(self) -> None:
        if self.journal.log is not None:
            self.journal.log.cut()

    def reasons_unrepeatable(self) -> Iterator[str]:
        for store in self.catalog.stores.values():
            if reason := getattr(store, "why_unrepeatable", lambda: None)():
                yield reason

    def refuse_unless_syncable(self) -> None:
        for reason in self.reasons_unrepeatable():
            raise CheckpointError(f"this run cannot be made to repeat: {reason}")

    def replace_world(self, world: World, definitions: Definitions) -> None:
        """Tears everything down, without a word to listeners, and starts on another world."""
        self.note_cut()
        records = self.world.records.values()
        self.subsystems.stop([sub for record in records for sub in record.subsystems.values()])
        for store in reversed(self.catalog.stores.values()):
            store.clear()
        while records:  # a teardown or a host's handler may spawn more
            despawn(self, [record.id for record in records if record.parent is None], quietly=True)
        self.journal.put_off.clear()  # they were meant for the old world
        self.world, self.definitions = world, definitions
        self.resolver = Resolver(world, self.catalog)
        self.subsystems, self.links = Subsystems(self), Links(self)
        self.tick = 0


class _Operation:
    """A class, since a generator would cost as much as a small spawn does."""

    __slots__ = ("_core", "_is_hosts", "_was_outside")

    def __init__(self, core: Core, is_hosts: bool) -> None:
        self._core, self._is_hosts = core, is_hosts

    def __enter__(self) -> None:
        core = self._core
        if core.closed:
            raise ShardkitError("this engine is closed")
        self._was_outside = core.journal.outside
        core.journal.outside &= self._is_hosts
        core._depth += 1

    def __exit__(self, raised: object, *_: object) -> None:
        core = self._core
        try:
            if core._depth == 1:
                core._announce()
        finally:
            core._depth -= 1
            core.journal.outside = self._was_outside
        if raised is None and not core._depth and (core._errors or core._postponed):
            core._finish()
