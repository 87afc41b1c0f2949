"""The side that simulates."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from ...ecs import App, Phase, TickBeginEvent
from ...ecs.app import core_of, is_closed
from ...ecs.tick import collector_paused
from ...psr import CheckpointError
from ..updates import (
    HEARTBEAT,
    REPLY_LIMIT,
    STATE_LIMIT,
    MirrorError,
    Topic,
    Tracker,
    opened,
    pack_body,
    refusing_malformed,
    sealed,
    unpack_body,
)
from .ports import GrantedPorts


@dataclass
class _Peer:
    ports: GrantedPorts
    sent: int = 0
    heard: int = 0
    hears: frozenset[str] = frozenset()
    knows_grants: bool = True
    full_due: int | None = 0
    """The round from which it is to get a full state."""
    full_serial: int = 0
    full_round: int = 0

    def seal(self, topic: Topic, body: bytes) -> bytes:
        self.sent += 1
        return sealed(topic, self.sent, body)


class Authority:
    """Turns an engine's world into messages for its mirrors. With no peers it costs nothing.

    A peer is whatever the host knows a mirror by, such as its connection.
    """

    def __init__(self, engine: App, *, limit: int = STATE_LIMIT) -> None:
        """`limit` is the most bytes that a message may unpack to. Give mirrors the same."""
        if not isinstance(engine, App) or not engine.simulates:
            raise MirrorError("misuse", "an authority takes an Engine that is not a mirror")
        self._app, self._limit = engine, limit
        self._peers: dict[Any, _Peer] = {}
        self._tracker: Tracker | None = None
        self._round = self._spoke = 0
        self._writing = engine.on(TickBeginEvent, self._write_inputs)

    @property
    def peers(self) -> list[Any]:
        """Those that are connected, in the order in which they came."""
        return list(self._peers)

    def connect(self, peer: Hashable, grants: Iterable[str] = ()) -> None:
        """Its first message will be a full state.

        `grants` are as for `grant`. Raises `MirrorError` if the peer is connected already.
        """
        if peer in self._peers:
            raise MirrorError("misuse", f"{peer!r} is connected already")
        ports = GrantedPorts(self._app)
        ports.grant(grants)
        self._peers[peer] = _Peer(ports, knows_grants=not ports.grants)

    def grant(self, peer: Hashable, ports: Iterable[str]) -> None:
        """From now on it may write these input ports, and no others. Raises `SceneError`.

        A port that it wrote and no longer may goes back to its default.
        """
        own = self._peer(peer)
        own.ports.grant(ports)
        own.knows_grants = False

    def disconnect(self, peer: Hashable) -> None:
        """The ports that it wrote go back to their defaults. Disconnecting twice is harmless."""
        if peer in self._peers and not is_closed(self._app):
            self.grant(peer, ())
        self._peers.pop(peer, None)
        if not self._peers:
            self._drop_tracker()

    def close(self) -> None:
        """Disconnects every peer, and stops following the engine."""
        for peer in self.peers:
            self.disconnect(peer)
        self._writing.disconnect()

    def _peer(self, peer: Hashable) -> _Peer:
        if peer not in self._peers:
            raise MirrorError("misuse", f"{peer!r} is not connected")
        return self._peers[peer]

    def _write_inputs(self, _: TickBeginEvent) -> None:
        for peer in self._peers.values():
            peer.ports.write()

    def _drop_tracker(self) -> None:
        if self._tracker is not None:
            self._tracker.close()
        self._tracker = None
        for peer in self._peers.values():
            peer.full_due = 0

    def outgoing(self) -> list[tuple[Any, bytes]]:
        """Each peer and a message for it, in order: all that has changed since the last call.

        Call it after `update`, as often as you want to send. Raises `MirrorError`.
        """
        if core_of(self._app).status.phase not in (None, Phase.LISTENERS):
            raise MirrorError("misuse", "outgoing cannot be called in mid-tick")
        try:
            with collector_paused():
                return self._messages() if self._peers else []
        except Exception as error:
            self._drop_tracker()
            if isinstance(error, CheckpointError):
                raise MirrorError(
                    "misuse", f"what cannot be saved cannot be sent: {error}"
                ) from error
            raise

    def _messages(self) -> list[tuple[Any, bytes]]:
        self._round += 1
        if self._tracker is not None and self._tracker.is_stale:
            self._drop_tracker()
        update = None
        if self._tracker is None:
            self._tracker, self._spoke = Tracker(self._app), self._round
        elif len(news := self._tracker.update()) > 1 or self._round - self._spoke >= HEARTBEAT:
            update, self._spoke = pack_body(news, self._limit), self._round
        peers = self._peers.values()
        self._tracker.listen({name for peer in peers for name in peer.hears})
        is_due = [peer.full_due is not None and peer.full_due <= self._round for peer in peers]
        full = pack_body(self._tracker.full(), self._limit) if any(is_due) else b""
        messages = []
        for (key, peer), gets_full in zip(self._peers.items(), is_due, strict=True):
            if gets_full:
                messages.append((key, peer.seal(Topic.FULL, full)))
                peer.full_due, peer.full_serial, peer.full_round = None, peer.sent, self._round
                peer.knows_grants &= not peer.ports.grants and peer.sent == 1
            elif update and peer.full_due is None:
                messages.append((key, peer.seal(Topic.UPDATE, update)))
            if not peer.knows_grants and peer.full_due is None:
                grants = pack_body(peer.ports.grants, self._limit)
                messages.append((key, peer.seal(Topic.GRANTS, grants)))
                peer.knows_grants = True
        return messages

    def receive(self, peer: Hashable, message: bytes) -> None:
        """Takes what that peer's mirror sent. Raises `MirrorError`, and then nothing changed."""
        own = self._peer(peer)
        topic, serial, body = opened(message, REPLY_LIMIT, own.heard)
        if topic is not Topic.REPLY:
            raise MirrorError("malformed", "it is an authority's message, not a mirror's")
        reply = unpack_body(body, REPLY_LIMIT)
        with refusing_malformed():
            inputs, hears = own.ports.read(reply["inputs"]), frozenset(map(str, reply["hears"]))
            is_lost = reply["lost_at"] is not None and reply["lost_at"] >= own.full_serial
        own.heard, own.hears = serial, hears
        own.ports.hold(inputs)
        if is_lost and own.full_due is None:  # not at once, or one mirror could stall the game
            own.full_due = own.full_round + HEARTBEAT
