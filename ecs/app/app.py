"""`App`, with its methods for running ticks, reading and writing fields, and sending events."""

import contextlib
import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from ...psr import SceneError, ShardkitError, record_of
from ...psr.errors import within
from ...psr.links import read_scaling
from ...psr.scalars import String
from ...psr.source import show
from ..catalog import descend
from ..tick import Change, Handle, Order, Phase, recorded
from ..wiring import FieldInfo, WrittenLink, connect, inspect
from ..world import (
    Actuator,
    Controller,
    Poses,
    Settings,
    Transform,
    bind_transforms,
    unbind_transform,
)
from .core import Core
from .entities import EntityMethods
from .registration import RegistrationMethods
from .saving import SavingMethods
from .scenes import SceneMethods
from .subsystems import SubsystemMethods

E = TypeVar("E")

_ROUNDING_SLACK = 1e-9
"""A tick is due if no more than this fraction of it is missing, since sums of floats fall short."""


class App(RegistrationMethods, SceneMethods, EntityMethods, SubsystemMethods, SavingMethods):
    """A world of entities, the types that it may hold, and the tick that moves it on.

    An `App` starts with no plugins. `Engine` is an `App` with the stock ones.
    """

    simulates = True
    """Whether it runs the simulation. A mirror does not, nor a replay that only shows frames."""

    def __init__(
        self,
        *,
        plugins: Iterable[Callable[[Any], object]] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Makes an empty world, and calls each of `plugins` with the app.

        `settings` are written as in a scene file. Those that a loaded scene gives take precedence.
        Raises `SceneError` for a bad setting, and `ShardkitError` if `plugins` is not a list of
        functions.
        """
        self.max_catch_up = 5
        """The most ticks that one `update` runs. Time beyond that is dropped."""
        self.paused = False
        """While true, `update` lets no time pass. `step` still runs ticks."""
        self.time_scale = 1.0
        """How many seconds are simulated for each second that `update` is given."""
        self._core = Core(self)
        self._journal = self._core.journal
        self._plugins = []
        self._unspent = 0.0
        """The time that `update` was given and has not simulated yet, as a fraction of a tick."""
        self._fraction = 1.0
        self._add_settings(settings or {})
        self._add_builtins()
        self._add_plugins(plugins)

    def _add_settings(self, written: Mapping[str, Any]) -> None:
        """Gives the world its settings, and keeps `written` as the defaults of later scenes."""
        core = self._core
        record = record_of(Settings)
        self.add_world_repository("settings", Settings)
        reading = core.planner.plan().reading
        with within("settings"):
            core.in_code.settings = record.read(written, reading)
        settings = record.decode(core.in_code.settings)
        vars(core.current.settings).update(vars(settings))

    def _add_builtins(self) -> None:
        """Registers what every app has: transforms, three stores and the systems that run parts."""
        core = self._core
        self.register_component("transform", Transform, announced=True)
        self.register_store("poses", core.poses, local=True)
        self.register_store(
            "random", core.random, local=True, repositories={"shardkit_random": core.random}
        )
        self.register_store("scene", core.origin, hashed=False, local=True)
        self.watch(
            Transform,
            added_together=lambda pairs: bind_transforms(pairs, core.poses, core.current.world),
            removed=lambda entity, transform: unbind_transform(transform, core.poses, entity),
            order=Order.TRANSFORM,
        )
        for phase, base in ((Phase.CONTROLLERS, Controller), (Phase.ACTUATORS, Actuator)):
            self.add_system(
                partial(core.subsystems.run, base), phase, name=phase.value, local=False
            )

    @property
    def tick(self) -> int:
        """The number of ticks that have run since the scene was loaded."""
        return self._core.status.tick

    @property
    def settings(self) -> Settings:
        """The settings of the running scene. Loading a scene replaces this object."""
        settings: Settings = self._core.current.world.repositories["settings"]
        return settings

    @property
    def poses(self) -> Poses:
        """The positions and angles of all entities as arrays, for plugins that work in bulk."""
        return self._core.poses

    @property
    def root(self) -> Path:
        """The folder of the loaded scene, which file paths in fields are relative to."""
        return self._core.current.definitions.root

    @property
    def restoring(self) -> bool:
        """Whether the hooks that are running now are rebuilding a saved world."""
        return self._core.status.restoring

    @property
    def tick_fraction(self) -> float:
        """How far `update` has come toward the next tick, from 0 to 1. It is 1 after `step`."""
        return self._fraction

    def random(self, stream: str = "game") -> np.random.Generator:
        """Returns the seeded random generator named `stream`, whose state is saved with the world.

        Ask for it each tick, and do not keep it. Raises `ShardkitError` if `stream` is not text.
        """
        if not isinstance(stream, str):
            raise ShardkitError(f"a random stream's name is text, not {stream!r}")
        if self._journal.outside:
            self._core.random.lent.add(stream)
        return self._core.random.stream(stream, self.settings.seed)

    def step(self, n: int = 1) -> None:
        """Runs exactly `n` ticks, even while `paused`.

        An exception in a system, a part or a listener is raised once its tick has ended. Raises
        `ShardkitError` if `n` is not a whole number from 0 up, or if it is called from a listener,
        a system, a batch or a collision handler.
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise ShardkitError(f"step takes a whole number of ticks from 0 up, not {n!r}")
        self._core.watcher.poll()
        for _ in range(n):
            # When it is not idle the loop refuses to run, and a recording must not count a tick.
            log = self._journal.log if self._core.operations.is_idle else None
            if log is not None:
                log.before_tick()
            try:
                self._core.loop.run()
            finally:
                if log is not None:
                    log.after_tick()
            vars(self)["_fraction"] = 1.0  # quicker than an assignment, which `Engine` checks
            if self._core.operations.closed:
                break

    def update(self, dt: float) -> int:
        """Lets `dt` seconds pass, and returns the number of ticks that ran.

        Call it once a frame. Time that does not fill a tick is kept for the next call. Raises
        `ShardkitError` for a `dt` that is negative or not finite, and whatever `step` raises.
        """
        if not (isinstance(dt, int | float | np.number) and math.isfinite(dt) and dt >= 0):
            raise ShardkitError(f"update takes the seconds since the last call, not {dt!r}")
        if not (isinstance(self.time_scale, Real) and 0 <= self.time_scale < math.inf):
            raise ShardkitError(f"time_scale is a number from 0 up, not {self.time_scale!r}")
        if not isinstance(self.max_catch_up, Real):
            raise ShardkitError(f"max_catch_up is a number of ticks, not {self.max_catch_up!r}")
        if self.paused:
            self._core.watcher.poll()
            return 0
        ticks_owed = self._unspent + dt * self.time_scale * self.settings.tick_rate
        whole_ticks = math.floor(ticks_owed + _ROUNDING_SLACK)
        self._unspent = max(ticks_owed - whole_ticks, 0.0)
        ticks = min(whole_ticks, self.max_catch_up)
        self._run_frame(ticks, dt * self.time_scale)
        self._fraction = self._unspent
        return ticks

    def _run_frame(self, ticks: int, seconds: float) -> None:
        """Runs the ticks of one `update`. A subclass may also use the `seconds` that passed."""
        self.step(ticks)

    def time_systems(self, on: bool = True) -> Mapping[str, float]:
        """Starts or stops timing the systems.

        Returns a live mapping from each system's name to the milliseconds that it takes in a tick,
        smoothed over recent ticks.
        """
        schedule = self._core.schedule
        times = {} if schedule.times is None else schedule.times
        schedule.times = times if on else None
        return times

    def get(self, path: str) -> Any:
        """Returns the value at a path such as `tank/left_gun/weapon.ammo`.

        Raises `SceneError` for a path that leads nowhere.
        """
        return self._core.current.read(self._core.current.resolver.resolve(path))

    @recorded
    def set(self, path: str, value: Any) -> None:
        """Checks a value, and writes it at once to the field at a path.

        Raises `SceneError` for a bad path or value, and then nothing has changed.
        """
        with self._core.operations.begin():
            self._core.writer.edit(self._core.current.resolver.field(path), value)

    def mark_changed(self, entity: int) -> None:
        """Tells mirrors and keyframes that an entity has changed.

        A plugin calls it after writing directly to a component that it registered as `announced`.
        """
        self._core.changes.mark((entity,))

    def inspect(self, path: str) -> list[FieldInfo]:
        """Returns every field at or under a path, with its value, its declaration and its links.

        Raises `SceneError` for a path that leads nowhere.
        """
        current = self._core.current
        return inspect(current, self._core.links, current.resolver.resolve(path))

    @recorded
    def link(self, path: str, *sources: str, scale: Any = None, offset: Any = None) -> None:
        """Makes the field at `path` follow the fields at `sources`, or unlinks it if given none.

        It is the same as writing `{from: sources, scale: scale, offset: offset}` on that field in a
        scene file. Raises `SceneError` for a bad path, or for values that do not fit the field.
        """
        core = self._core
        resolver = core.current.resolver
        target = resolver.field(path)
        with core.operations.begin():
            if not sources:
                core.links.remove(target)
                return
            keywords = {"scale": scale, "offset": offset}
            given = {key: value for key, value in keywords.items() if value is not None}
            field = descend(resolver.owner(target), target.fields)[0]
            scaling = read_scaling(given, field.kind)
            written = WrittenLink(scaling | {"from": map(String().parse, sources)})
            core.links.add_and_follow(target, connect(resolver, target, written))

    def batch(self) -> contextlib.AbstractContextManager[None]:
        """Returns a context manager that groups the changes made in its `with` block.

        Listeners and observers hear of the changes once, when the block ends.
        """
        return self._core.operations.begin(is_hosts=True)

    def observe(
        self, path: str, observer: Callable[[Change], object], *, owner: int | None = None
    ) -> Handle:
        """Calls `observer` with a `Change` after each tick or call that changes what is at a path.

        The path names a field, or a whole component, part, repository, subsystem or entity. The
        observer is removed when that entity or the entity `owner` is despawned, or by the handle
        that this returns. Raises `SceneError` for a path that leads nowhere.
        """
        return self._core.observers.add(path, observer, owner)

    def on(
        self,
        event_type: type[E],
        listener: Callable[[E], object],
        *,
        order: int = 0,
        tag: str | None = None,
        entity: int | None = None,
        local: bool | None = None,
    ) -> Handle:
        """Calls `listener` with each event of a class, and returns a handle that removes it.

        Listeners with a lower `order` are called first. With `tag` or `entity`, it hears only the
        events that are about such an entity. A mirror calls only `local` listeners, which by
        default are those that the host adds, and not those that a plugin adds. Raises `SceneError`
        if `entity` is not an id, or `tag` is not text.
        """
        if not isinstance(entity, numbers.Integral | None):
            raise SceneError(f"entity is an id, not {show(entity)}; entity(name) gives a name's id")
        if not isinstance(tag, str | None):
            raise SceneError(f"tag is one tag, as text, not {show(tag)}")
        if self._core.operations.leaves_out(local):
            return Handle(lambda: None)
        return self._core.events.listen(event_type, listener, order=order, tag=tag, entity=entity)

    def is_heard(self, event_type: type) -> bool:
        """Returns whether an event class has a listener, so that a costly event can be skipped."""
        return self._core.events.is_heard(event_type)

    @recorded
    def emit(self, event: object) -> None:
        """Sends an event, which may be any object, to the listeners of its class.

        During a tick, they hear it at the tick's end. Between ticks, they hear it at once.
        """
        if self._core.status.phase is not None:
            self._core.events.queue(event)
            return
        with self._core.operations.begin():
            self._core.events.queue(event)

    def replace_event(self, waiting: object, corrected: object) -> None:
        """Corrects an event that a system has emitted in this tick, and that nobody has heard yet.

        The corrected event keeps the place and the listeners of the first.
        """
        self._core.events.replace(waiting, corrected)

    def close(self) -> None:
        """Tears down every part and empties the world. Closing twice is harmless.

        In a listener or a system, it waits until the tick has ended. Afterward, calls that would
        change the world raise `ShardkitError`.
        """

        def shut_down() -> None:
            core = self._core
            if core.operations.closed:
                return
            if core.journal.log is not None:
                core.journal.log.close()
            core.events.close()
            core.observers.close()
            try:
                self.clear()
            finally:
                core.operations.closed = True

        self._core.operations.when_idle(shut_down)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
