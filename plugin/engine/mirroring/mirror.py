"""The side that shows a world without simulating it."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ...ecs import App, Order, Phase, RestoreEvent
from ...ecs.tick import collector_paused
from ...ecs.world import cut_jumps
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
    opened,
    pack_body,
    refusing_malformed,
    sealed,
    steps_per_unit,
    unpack_body,
)
from .clock import Clock
from .mirror_world import Locals, MirrorWorld
from .ports import Signal, grant_for, is_there, read_input, ungranted
from .update_reader import Update, UpdateReader

_MOST_WAITING = 300


class Mirror(Engine):
    """An engine whose world is an `Authority`'s. Give it the same plugins."""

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
        if not (isinstance(delay, int | float) and 0 <= delay <= 4):
            raise MirrorError("misuse", f"delay is in seconds, from 0 to 4, not {delay!r}")
        super().__init__(plugins=plugins)
        self.delay = delay
        self._root, self._limit = locate(root), limit
        self._core.current.world.next_id = max(self._core.current.world.next_id, FIRST_LOCAL_ID)
        self._mirror_world = MirrorWorld(self, self._core.current.definitions, steps_per_unit(1))
        self._waiting: deque[Update] = deque()
        self._clock = Clock()
        self._was_moving = False
        self.start_over()
        self.add_system(self._play, Phase.INPUT, order=Order.FIRST, name="mirror", local=True)

    def start_over(self) -> None:
        """For a new connection. The world stays until that one's full state comes."""
        self._update_reader: UpdateReader | None = None
        self._heard = self._seen = self._sent = self._silence = 0
        self._is_lost = False
        self._grants: list[str] = []
        self._signals: dict[str, Signal] = {}
        self._last_reply: Plain = [False, []]

    @property
    def synced(self) -> bool:
        """False before the first full state, and from a gap until the next."""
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
        topic, serial, body = opened(message, self._limit, self._heard)
        if topic is Topic.REPLY:
            raise MirrorError("malformed", "it is a mirror's message, not an authority's")
        self._seen = max(self._seen, serial)
        if topic is not Topic.FULL and (self._update_reader is None or serial != self._heard + 1):
            self._is_lost = True
            missing = f"message {self._heard + 1}" if self._update_reader else "a full state"
            raise MirrorError("out_of_order", f"message {serial} has come before {missing}")
        with collector_paused():
            data = unpack_body(body, self._limit)
            if topic is Topic.FULL:
                self._open(data, serial)
                return
            with refusing_malformed():
                if topic is Topic.GRANTS:
                    self._take_grants(data)
                else:
                    self._take_update(data)
        self._heard = serial
        self._is_lost &= serial < self._seen
        if len(self._waiting) > _MOST_WAITING:
            self.catch_up()

    def _take_grants(self, grants: Plain) -> None:
        if type(grants) is not list or not all(isinstance(path, str) for path in grants):
            raise ValueError("its grants are not a list of paths")
        self._grants = grants
        for path in ungranted(self._signals, grants):
            del self._signals[path]

    def _take_update(self, data: Plain) -> None:
        assert self._update_reader is not None
        update, rate = self._update_reader.read(data), self.settings.tick_rate
        self._waiting.append(update)
        if update.pace is not None:
            self._clock.pace = update.pace
        lead = (update.since - self.tick - self._unspent) / rate
        leap = round(self._clock.note(lead - self.delay * self._clock.pace) * rate)
        self._core.status.tick = max(self.tick + leap, 0)

    def _open(self, data: Plain, serial: int) -> None:
        with refusing_malformed():
            update_reader = UpdateReader(self._core.catalog, data, self._root)
            full = update_reader.read(data)
        with self._core.operations.begin():
            self._show_full(update_reader, full)
            self._heard = serial

    def _show_full(self, update_reader: UpdateReader, full: Update) -> None:
        core = self._core
        world = MirrorWorld(self, update_reader.definitions, update_reader.scale)
        with core.operations.begin():
            local = self._mirror_world.local_components()
            self._attempt(lambda: world.open(full, local), local)
            self._mirror_world, self._update_reader = world, update_reader
            self._is_lost, self._clock = False, Clock()
            self._clock.pace = 1.0 if full.pace is None else full.pace
            self._waiting.clear()
            core.observers.all_due()
            core.events.queue(RestoreEvent(self.tick))

    def _attempt(self, change: Callable[[], object], local: Locals | None = None) -> None:
        """What no check foresaw may fail half way. Then the world is built again as it was."""
        core, mark, tick = self._core, self._core.events.mark(), self.tick
        try:
            with refusing_malformed():
                change()
        except MirrorError:
            with core.operations.ignoring_failures():
                self._mirror_world.reopen(tick, local or self._mirror_world.local_components())
            core.events.drop_since(mark)
            raise

    def _apply_due(self, tick: float) -> None:
        while self._waiting and self._waiting[0].tick <= tick:
            try:
                self._attempt(lambda: self._mirror_world.apply(self._waiting.popleft()))
            except MirrorError:
                self._waiting.clear()
                self._update_reader, self._is_lost = None, True
                raise

    def _play(self, _: App, dt: float) -> None:
        now, poses = self.tick + 1, self.poses
        revision = poses.revision
        self._apply_due(now)
        if self._waiting and (coming := self._waiting[0]).since < now:
            self._mirror_world.glide(coming, 1 / (coming.tick - now + 1))
        if poses.revision != revision or self._was_moving:
            velocities = (poses.world[:, :3] - poses.previous) / dt
            cut_jumps(poses, dt)
            poses.world[:, 3:] = velocities
        self._was_moving = poses.revision != revision

    def update(self, dt: float) -> int:
        """Lets time pass at the authority's pace, and shows what is due. Raises `MirrorError`."""
        is_time = isinstance(dt, int | float) and 0 <= dt < math.inf
        ticks = super().update(self._clock.bend(dt) if is_time else dt)
        if not self._clock.pace:
            self.catch_up()
        return ticks

    def catch_up(self) -> None:
        """Shows all that has been received, at once. Raises `MirrorError`."""
        if self._waiting:
            with self._core.operations.begin(), collector_paused():
                self._core.status.tick = self._waiting[-1].tick
                self._apply_due(math.inf)
                self.poses.carry_children()
                self.poses.remember()

    def send(self, path: str, value: Any) -> None:
        """Holds a granted port at a value. Raises `MirrorError`, or `SceneError` for the value."""
        if is_there(self, grant_for(path, self._grants)):
            data = read_input(self, path, value)
            self._signals.setdefault(path, Signal()).put(data)

    def outgoing(self) -> list[bytes]:
        """Messages for the authority: what `send` has set, and any request for a full state."""
        catalog = self._core.catalog
        hears = [
            e.name for e in catalog.events if e.cls in catalog.on_request and self.is_heard(e.cls)
        ]
        reply = [self._is_lost, hears]
        self._silence += 1
        is_news = reply != self._last_reply or any(own.waiting for own in self._signals.values())
        if not is_news and not (self._silence >= HEARTBEAT and (any(reply) or self._signals)):
            return []
        inputs = {
            path: [own.take() for _ in range(len(own.waiting) or 1)]
            for path, own in self._signals.items()
        }
        data = {"inputs": inputs, "hears": hears, "lost_at": self._seen if self._is_lost else None}
        body = pack_body(data, REPLY_LIMIT)
        self._last_reply, self._silence, self._sent = reply, 0, self._sent + 1
        return [sealed(Topic.REPLY, self._sent, body)]

    def set(self, path: str, value: Any) -> None:
        """As `Engine.set`, for what is local. Raises `MirrorError` for what is the authority's."""
        address = self._core.current.resolver.field(path)
        is_local = type(self._core.current.resolver.owner(address)) in self._core.catalog.local
        if not is_local and (address.entity or 0) < FIRST_LOCAL_ID:
            raise MirrorError(
                "misuse", f"'{path}' is the authority's; `send` writes a granted port"
            )
        super().set(path, value)

    def despawn_all(self, entities: Iterable[int]) -> None:
        """Only those that the mirror spawned. Raises `MirrorError` for any other."""
        entities = list(entities)
        for entity in entities:
            if self._core.current.world.record(entity).id < FIRST_LOCAL_ID:
                raise MirrorError("misuse", f"entity '{self.path(entity)}' is the authority's")
        super().despawn_all(entities)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        """A mirror cannot do this. Raises `MirrorError`."""
        raise MirrorError("misuse", "only the authority loads, saves, records and adopts")

    load_scene = restore = save = record = adopt = _refuse
