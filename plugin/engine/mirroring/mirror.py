"""A mirror is the side that shows a world without simulating it."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ...ecs import App, Order, Phase, RestoreEvent
from ...ecs.tick import collector_paused
from ...psr import Plain
from ...psr.files import locate
from ..engine import Engine
from ..updates import (
    FIRST_LOCAL_ID,
    HEARTBEAT,
    REPLY_LIMIT,
    STATE_LIMIT,
    MirrorError,
    Topic,
    as_mirror_error,
    pack_body,
    pack_message,
    steps_per_unit,
    unpack_body,
    unpack_message,
)
from .mirror_world import LocalComponents, MirrorWorld
from .ports import InputQueue, grant_for, port_exists, read_input, ungranted
from .update_reader import Update, UpdateReader

_MOST_WAITING = 300
"""A mirror with more updates than this to show catches up at once."""
_LONGEST_DELAY = 4
_LEAP_BEYOND = 0.25
"""A clock that is wrong by more seconds than this leaps, instead of running fast or slow."""
_MOST_BENDING = 0.1
"""A clock runs fast or slow by at most this fraction."""
_BENDING_PER_SECOND_OF_LAG = 4


class _Clock:
    """Keeps a mirror's time a little behind the updates that reach it."""

    def __init__(self, pace: float = 1.0) -> None:
        self.pace = pace
        """The authority's `time_scale`, or 0 while it is paused."""
        self._lag = 0.0
        """A running average of the seconds by which we are further behind than we mean to be."""

    def note_lag(self, lag: float) -> float:
        """Takes the lag that an arriving update shows, and returns the seconds to leap by."""
        if abs(lag) > _LEAP_BEYOND:
            self._lag = 0.0
            return lag
        # Arrivals jitter. A late one leaves us nothing to show, so it counts for more.
        is_late = lag < self._lag
        weight = 0.2 if is_late else 0.05
        self._lag += (lag - self._lag) * weight
        return 0.0

    def advance(self, dt: float) -> float:
        """Returns the seconds that pass on the mirror in `dt` real ones."""
        bending = max(-_MOST_BENDING, min(self._lag * _BENDING_PER_SECOND_OF_LAG, _MOST_BENDING))
        gained = dt * self.pace * bending
        self._lag -= gained
        return dt * self.pace + gained


class Mirror(Engine):
    """An engine that shows the world of an `Authority`. Give it the same plugins."""

    simulates = False

    def __init__(
        self,
        *,
        plugins: Iterable[Callable[[Any], object]] = (),
        root: str | os.PathLike[str] = ".",
        delay: float = 0.05,
        limit: int = STATE_LIMIT,
    ) -> None:
        """`root` is this machine's folder of the authority's scene, for its images and sounds.

        Updates are held for `delay` seconds, so that one which is that late causes no stutter.
        """
        if not (isinstance(delay, int | float) and 0 <= delay <= _LONGEST_DELAY):
            message = f"delay is in seconds, from 0 to {_LONGEST_DELAY}, not {delay!r}"
            raise MirrorError("misuse", message)
        super().__init__(plugins=plugins)
        self.delay = delay
        """The seconds for which an update is held before it is shown."""
        self._root = locate(root)
        self._limit = limit
        current = self._core.current
        current.world.next_id = max(current.world.next_id, FIRST_LOCAL_ID)
        self._mirror_world = MirrorWorld(self, current.definitions, steps_per_unit(1))
        self._waiting: deque[Update] = deque()
        """The updates that have been read, and whose ticks have not come yet."""
        self._clock = _Clock()
        self._was_moving = False
        self.start_over()
        self.add_system(self._play, Phase.INPUT, order=Order.FIRST, name="mirror", local=True)

    def start_over(self) -> None:
        """Gets ready for a new connection. The world stays until that one's full state comes."""
        self._update_reader: UpdateReader | None = None
        # These three are serial numbers of messages.
        self._last_taken = 0
        self._highest_seen = 0
        self._last_sent = 0
        self._is_lost = False
        """Whether a message has been missed, so that the authority is asked for a full state."""
        self._grants: list[str] = []
        self._inputs: dict[str, InputQueue] = {}
        self._last_requests: tuple[bool, list[str]] = (False, [])
        """Whether the last reply asked for a full state, and the events that it asked for."""
        self._silent_calls = 0

    @property
    def synced(self) -> bool:
        """Whether it is in step: False until a full state comes, at first and after a gap."""
        return self._update_reader is not None and not self._is_lost

    @property
    def granted(self) -> list[str]:
        """The ports that `send` may write."""
        return list(self._grants)

    def receive(self, message: bytes) -> None:
        """Takes the authority's next message. Raises `MirrorError`, and then nothing changed.

        A full state is shown at once, and an update when `update` has come to its tick.
        """
        if not self._core.operations.is_idle or self._core.operations.closed:
            raise MirrorError("misuse", "receive goes between updates, on a mirror that is open")
        topic, serial, body = unpack_message(message, self._limit, self._last_taken)
        if topic is Topic.REPLY:
            raise MirrorError("malformed", "it is a mirror's message, not an authority's")
        self._highest_seen = max(self._highest_seen, serial)
        if topic is not Topic.FULL:
            self._check_is_next(serial)
        with collector_paused():
            data = unpack_body(body, self._limit)
            if topic is Topic.FULL:
                self._take_full(data, serial)
                return
            with as_mirror_error():
                if topic is Topic.GRANTS:
                    self._take_grants(data)
                else:
                    self._take_update(data)
        self._last_taken = serial
        if serial >= self._highest_seen:  # so any gap has been filled
            self._is_lost = False
        if len(self._waiting) > _MOST_WAITING:
            self.catch_up()

    def _check_is_next(self, serial: int) -> None:
        expected = self._last_taken + 1
        if self._update_reader is None or serial != expected:
            self._is_lost = True
            missing = f"message {expected}" if self._update_reader else "a full state"
            raise MirrorError("out_of_order", f"message {serial} has come before {missing}")

    def _take_grants(self, grants: Plain) -> None:
        if type(grants) is not list or not all(isinstance(path, str) for path in grants):
            raise ValueError("its grants are not a list of paths")
        self._grants = grants
        for path in ungranted(self._inputs, grants):
            del self._inputs[path]

    def _take_update(self, data: Plain) -> None:
        """Queues an update, and sets the clock by when it arrived."""
        assert self._update_reader is not None
        update = self._update_reader.read(data)
        self._waiting.append(update)
        if update.pace is not None:
            self._clock.pace = update.pace
        rate = self.settings.tick_rate
        seconds_behind = (update.since - self.tick - self._unspent) / rate
        leap = self._clock.note_lag(seconds_behind - self.delay * self._clock.pace)
        self._core.status.tick = max(self.tick + round(leap * rate), 0)

    def _take_full(self, data: Plain, serial: int) -> None:
        with as_mirror_error():
            update_reader = UpdateReader(self._core.catalog, data, self._root)
            full = update_reader.read(data)
        # The host's listeners run as the operation ends. One that raises must not lose the serial.
        with self._core.operations.begin():
            self._show_full(update_reader, full)
            self._last_taken = serial

    def _show_full(self, update_reader: UpdateReader, full: Update) -> None:
        core = self._core
        world = MirrorWorld(self, update_reader.definitions, update_reader.scale)
        with core.operations.begin():
            local = self._mirror_world.local_components()
            self._change_or_undo(lambda: world.replace(full, local), local)
            self._mirror_world = world
            self._update_reader = update_reader
            self._is_lost = False
            self._clock = _Clock() if full.pace is None else _Clock(full.pace)
            self._waiting.clear()
            core.observers.all_due()
            core.events.queue(RestoreEvent(self.tick))

    def _change_or_undo(
        self, change: Callable[[], object], local: LocalComponents | None = None
    ) -> None:
        """Changes the world. If that fails half way, the world is built again as it was."""
        core = self._core
        mark = core.events.mark()
        tick = self.tick
        try:
            with as_mirror_error():
                change()
        except MirrorError:
            with core.operations.ignoring_failures():
                self._mirror_world.rebuild(tick, local or self._mirror_world.local_components())
            core.events.drop_since(mark)
            raise

    def _apply_due(self, tick: float) -> None:
        """Applies the waiting updates up to a tick. After a failure it needs a full state."""
        while self._waiting and self._waiting[0].tick <= tick:
            try:
                self._change_or_undo(lambda: self._mirror_world.apply(self._waiting.popleft()))
            except MirrorError:
                self._waiting.clear()
                self._update_reader = None
                self._is_lost = True
                raise

    def _play(self, _: App, dt: float) -> None:
        """Shows the coming tick. This system takes the place of the simulation."""
        now = self.tick + 1
        poses = self._core.poses
        revision = poses.revision
        self._apply_due(now)
        if self._waiting and self._waiting[0].since < now:
            # The next update covers several ticks, and this is one of them.
            coming = self._waiting[0]
            self._mirror_world.glide(coming, 1 / (coming.tick - now + 1))
        # Velocities are not sent, so they are worked out. One more tick sets them back to zero.
        if poses.revision != revision or self._was_moving:
            velocities = (poses.world[:, :3] - poses.previous) / dt
            poses.cut_jumps(dt)
            poses.world[:, 3:] = velocities
        self._was_moving = poses.revision != revision

    def update(self, dt: float) -> int:
        """Lets time pass at the authority's pace, and shows what is due. Raises `MirrorError`."""
        if isinstance(dt, int | float) and 0 <= dt < math.inf:  # `Engine.update` judges the rest
            dt = self._clock.advance(dt)
        ticks = super().update(dt)
        if not self._clock.pace:  # no tick will come to show what changes during a pause
            self.catch_up()
        return ticks

    def catch_up(self) -> None:
        """Shows all that has been received, at once. Raises `MirrorError`."""
        if self._waiting:
            with self._core.operations.begin(), collector_paused():
                self._core.status.tick = self._waiting[-1].tick
                self._apply_due(math.inf)
                self._core.poses.carry_children()
                self._core.poses.remember()

    def send(self, path: str, value: Any) -> None:
        """Holds a granted port at a value. Raises `MirrorError`, or `SceneError` for the value."""
        if port_exists(self, grant_for(path, self._grants)):
            data = read_input(self, path, value)
            self._inputs.setdefault(path, InputQueue()).put(data)

    def outgoing(self) -> list[bytes]:
        """Returns messages for the authority: what `send` set, and any request for a full state."""
        catalog = self._core.catalog
        wanted_events = [
            entry.name
            for entry in catalog.events
            if entry.cls in catalog.on_request and self.is_heard(entry.cls)
        ]
        requests = self._is_lost, wanted_events
        self._silent_calls += 1
        has_new_input = any(queue.waiting for queue in self._inputs.values())
        is_worth_repeating = bool(self._is_lost or wanted_events or self._inputs)
        is_heartbeat_due = is_worth_repeating and self._silent_calls >= HEARTBEAT
        if not (has_new_input or requests != self._last_requests or is_heartbeat_due):
            return []
        reply = {
            "inputs": {path: queue.take_all() for path, queue in self._inputs.items()},
            "hears": wanted_events,
            "lost_at": self._highest_seen if self._is_lost else None,
        }
        body = pack_body(reply, REPLY_LIMIT)
        self._last_requests = requests
        self._silent_calls = 0
        self._last_sent += 1
        return [pack_message(Topic.REPLY, self._last_sent, body)]

    def set(self, path: str, value: Any) -> None:
        """Sets a field of something local. Raises `MirrorError` for what is the authority's."""
        resolver = self._core.current.resolver
        address = resolver.field(path)
        is_local_type = type(resolver.owner(address)) in self._core.catalog.local
        is_local_entity = address.entity is not None and address.entity >= FIRST_LOCAL_ID
        if not (is_local_type or is_local_entity):
            message = f"'{path}' is the authority's; `send` writes a granted port"
            raise MirrorError("misuse", message)
        super().set(path, value)

    def despawn_all(self, entities: Iterable[int]) -> None:
        """Despawns entities that the mirror itself spawned. Raises `MirrorError` for any other."""
        entities = list(entities)
        for entity in entities:
            if self._core.current.world.record(entity).id < FIRST_LOCAL_ID:
                raise MirrorError("misuse", f"entity '{self.path(entity)}' is the authority's")
        super().despawn_all(entities)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """Raises `MirrorError`, since a mirror cannot do this."""
        raise MirrorError("misuse", "only the authority loads, saves, records and adopts")

    load_scene = restore = save = record = adopt = _refuse
