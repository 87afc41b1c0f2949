"""`App`: a world, the types that it knows, and the tick that moves it on."""

import contextlib
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from ...psr import CheckpointError, Plain, SceneError, ShardkitError, record_of
from ...psr.errors import within
from ...psr.links import read_scaling
from ...psr.scalars import String
from ...psr.source import show
from ..catalog import Sources, descend
from ..lifecycle import Plan
from ..loading import carry_over
from ..tick import Change, Handle, Order, collector_paused, recorded
from ..wiring import FieldInfo, WrittenLink, connect, inspect
from ..world import (
    Actuator,
    Controller,
    Poses,
    Settings,
    Transform,
    World,
    bind_transforms,
    unbind_transform,
)
from .core import Core
from .entities import Entities
from .registration import Registration
from .saving import Saving

E = TypeVar("E")


class App(Registration, Entities, Saving):
    """The entity-component-system with no plugins. `Engine` is an `App` with the stock ones."""

    simulates = True
    """False on a mirror, and in a replay that only shows what was recorded."""

    def __init__(
        self,
        *,
        plugins: Iterable[Callable[[Any], object]] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`settings` are as in a scene file, whose own take precedence."""
        self.max_catch_up = 5
        """The most ticks that one `update` runs. Time beyond that is dropped."""
        self.paused = False
        """While true, `update` lets no time pass. `step` still steps."""
        self.time_scale = 1.0
        """Simulated seconds for each second that `update` is given."""
        self._core = core = Core(self)
        self._journal = core.journal
        self._plugins = []
        self._unspent = 0.0
        self._fraction = 1.0
        self.add_world_repository("settings", Settings)
        reading = core.planner.plan().reading
        with within("settings"):
            core.in_code.settings = record_of(Settings).read(settings or {}, reading)
        vars(core.current.settings).update(vars(record_of(Settings).decode(core.in_code.settings)))
        self.register_component("transform", Transform, announced=True)
        self.register_store("poses", core.poses, local=True)
        self.register_store(
            "random", core.random, local=True, repositories={"shardkit_random": core.random}
        )
        self.register_store("scene", core.origin, hashed=False, local=True)
        self.watch(
            Transform,
            added_together=lambda pairs: bind_transforms(pairs, core.poses, core.current.world),
            removed=lambda e, own: unbind_transform(own, core.poses, e),
            order=Order.TRANSFORM,
        )
        for phase, base in (("controllers", Controller), ("actuators", Actuator)):
            self.add_system(partial(core.subsystems.run, base), phase, name=phase, local=False)
        self._add_plugins(plugins)

    @property
    def tick(self) -> int:
        """How many ticks have run since the scene was loaded."""
        return self._core.status.tick

    @property
    def settings(self) -> Settings:
        """The scene's `settings`. A load replaces the object."""
        return self._core.current.settings

    @property
    def poses(self) -> Poses:
        """For plugins that work on every pose at once."""
        return self._core.poses

    @property
    def root(self) -> Path:
        """The folder that file paths in fields are relative to: the loaded scene's."""
        return self._core.current.definitions.root

    @property
    def restoring(self) -> bool:
        """True while hooks run for a restore."""
        return self._core.status.restoring

    @property
    def tick_fraction(self) -> float:
        """How far `update` has come toward the next tick, from 0 to 1; 1 after `step`."""
        return self._fraction

    def random(self, stream: str = "game") -> np.random.Generator:
        """A seeded generator that is saved with the world. Ask for it anew each tick."""
        if not isinstance(stream, str):
            raise ShardkitError(f"a random stream's name is text, not {stream!r}")
        if self._journal.outside:
            self._core.random.lent.add(stream)
        return self._core.random.stream(stream, self.settings.seed)

    def step(self, n: int = 1) -> None:
        """Runs exactly `n` ticks.

        An exception in user code comes out when its tick has ended. Raises `ShardkitError` in a
        listener, a system, a batch or a collision handler.
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise ShardkitError(f"step takes a whole number of ticks from 0 up, not {n!r}")
        self._core.watcher.poll()
        for _ in range(n):
            log = self._journal.log if self._core.operations.is_idle else None
            if log is not None:
                log.before_tick()
            try:
                self._core.loop.run()
            finally:
                if log is not None:
                    log.after_tick()
            self._fraction = 1.0
            if self._core.operations.closed:
                break

    def update(self, dt: float) -> int:
        """Lets `dt` seconds pass, and returns how many ticks that ran.

        Raises `ShardkitError` for a `dt` that is negative or not finite, and whatever `step`
        raises.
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
        owed = self._unspent + dt * self.time_scale * self.settings.tick_rate
        due = math.floor(owed + 1e-9)
        self._unspent = max(owed - due, 0.0)
        ticks = min(due, self.max_catch_up)
        self._run_frame(ticks, dt * self.time_scale)
        self._fraction = self._unspent
        return ticks

    def _run_frame(self, ticks: int, seconds: float) -> None:
        self.step(ticks)

    def time_systems(self, on: bool = True) -> Mapping[str, float]:
        """Starts or stops timing. It keeps each system's milliseconds a tick, smoothed, by name."""
        schedule = self._core.schedule
        times = {} if schedule.times is None else schedule.times
        schedule.times = times if on else None
        return times

    def get(self, path: str) -> Any:
        """The value at a path such as `tank/left_gun/weapon.ammo`. Raises `SceneError`."""
        return self._core.current.read(self._core.current.resolver.resolve(path))

    @recorded
    def set(self, path: str, value: Any) -> None:
        """Changes a field at once. Raises `SceneError`, and then nothing has changed."""
        with self._core.operations.begin():
            self._core.writer.edit(self._core.current.resolver.field(path), value)

    def mark_changed(self, entity: int) -> None:
        """For a plugin that has written to an `announced` component behind the engine's back."""
        self._core.changes.mark((entity,))

    def inspect(self, path: str) -> list[FieldInfo]:
        """Every field at or under a path, with its value, its declaration and its links.

        Raises `SceneError` for a path that leads nowhere.
        """
        current = self._core.current
        return inspect(current, self._core.links, current.resolver.resolve(path))

    @recorded
    def link(self, path: str, *sources: str, scale: Any = None, offset: Any = None) -> None:
        """As `{from: sources, scale: scale, offset: offset}` on that field in a scene file.

        With no sources, unlinks it. Raises `SceneError` for a bad path, or for values that do not
        fit the field.
        """
        core, target = self._core, self._core.current.resolver.field(path)
        with core.operations.begin():
            if sources:
                given = {"scale": scale, "offset": offset}
                kind = descend(core.current.resolver.owner(target), target.fields)[0].kind
                link = read_scaling({k: v for k, v in given.items() if v is not None}, kind)
                written = WrittenLink(link | {"from": map(String().parse, sources)})
                core.links.add_and_follow(target, connect(core.current.resolver, target, written))
            else:
                core.links.remove(target)

    def batch(self) -> contextlib.AbstractContextManager[None]:
        """Listeners and observers hear of the changes in the `with` block once, at its end."""
        return self._core.operations.begin(is_hosts=True)

    def observe(
        self, path: str, observer: Callable[[Change], object], *, owner: int | None = None
    ) -> Handle:
        """Calls `observer` after a tick or a call that changed a field, or anything inside a
        component, part, repository, subsystem or entity.

        It goes with that entity or `owner`. Raises `SceneError` for a path that leads nowhere.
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
        """Lower `order` hears first. `tag` and `entity` keep to events about such an entity.

        On a mirror only `local` listeners hear: by default the host's own, and not a plugin's.
        Raises `SceneError` if `entity` is not an id, or `tag` is not text.
        """
        if not isinstance(entity, numbers.Integral | None):
            raise SceneError(f"entity is an id, not {show(entity)}; entity(name) gives a name's id")
        if not isinstance(tag, str | None):
            raise SceneError(f"tag is one tag, as text, not {show(tag)}")
        if self._core.operations.leaves_out(local):
            return Handle(lambda: None)
        return self._core.events.listen(event_type, listener, order=order, tag=tag, entity=entity)

    def is_heard(self, event_type: type) -> bool:
        """Whether anything listens, so that a costly event need not be made for nobody."""
        return self._core.events.is_heard(event_type)

    @recorded
    def emit(self, event: object) -> None:
        """Any object is an event. It is heard at the end of the tick, or at once between ticks."""
        if self._core.status.phase is not None:
            self._core.events.queue(event)
            return
        with self._core.operations.begin():
            self._core.events.queue(event)

    def load_scene(self, path: str | os.PathLike[str]) -> None:
        """Replaces the world. Raises `SceneError`, and then nothing has changed."""
        if not isinstance(path, str | os.PathLike):
            raise SceneError(f"load_scene takes a file's path, not {show(path)}")

        def load() -> None:
            core, sources = self._core, Sources()
            with collector_paused(), core.origin.reading_afresh(sources) as verify:
                plan, origin = core.scenes.plan_scene(Path(path), sources)
                verify()
                carry_over(core.current.world, plan.world)
                self._start_world(plan, origin)
            self._core.watcher.forget_failure()

        self._core.operations.when_idle(load)

    def reload_scene(self) -> None:
        """Changes in the running world what has changed in its scene's files.

        Raises `SceneError`, and then nothing has changed.
        """
        self._core.operations.when_idle(self._core.watcher.reload)

    def hot_reload(self) -> Handle:
        """From now on, saving one of the scene's files reloads it, within `update` or `step`.

        A mistake is printed to stderr, heard as `ReloadFailedEvent` and kept as `reload_error`.
        """
        return self._core.watcher.start()

    @property
    def reload_error(self) -> ShardkitError | None:
        """Why the files as they are now could not be reloaded."""
        return self._core.watcher.error

    def clear(self) -> None:
        """Removes every entity. Listeners, settings and definitions stay."""

        def clear() -> None:
            core = self._core
            plan = Plan(core.planner, World(core.current.world.next_id), core.current.definitions)
            plan.declare_repository(None, "settings", core.current.settings)
            plan.add_world_repositories()
            self._start_world(plan)

        self._core.operations.when_idle(clear)

    def _start_world(self, plan: Plan, origin: Plain = None) -> None:
        core, before = self._core, None
        if plan.new:
            with contextlib.suppress(CheckpointError):
                before = core.taker.take()
        with core.operations.begin():
            core.lifecycle.replace_world(plan.world, plan.definitions)
            core.origin.data = origin
            try:
                core.lifecycle.commit(plan)
            except Exception:  # a part's own code refused, which no check could foresee
                if before is not None:
                    core.restorer.restore(before)
                raise

    def close(self) -> None:
        """Tears every part down and empties the world. Closing twice is harmless."""

        def close() -> None:
            core = self._core
            if not core.operations.closed:
                if core.journal.log is not None:
                    core.journal.log.close()
                core.events.close()
                core.observers.close()
                try:
                    self.clear()
                finally:
                    core.operations.closed = True

        self._core.operations.when_idle(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
