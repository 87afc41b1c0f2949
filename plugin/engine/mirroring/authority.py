"""The authority is the side that simulates a world, and sends it to mirrors."""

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
    as_mirror_error,
    pack_body,
    pack_message,
    unpack_body,
    unpack_message,
)
from .ports import GrantedPorts


@dataclass
class _Peer:
    """What the authority knows about one mirror. A round is one call of `outgoing`."""

    ports: GrantedPorts
    last_sent: int = 0
    """The serial number of the last message to it."""
    last_received: int = 0
    """The serial number of the last message from it."""
    requested_events: frozenset[str] = frozenset()
    knows_grants: bool = True
    full_due: int | None = 0
    """The round from which it is to get a full state, or None if it needs none."""
    last_full_serial: int = 0
    last_full_round: int = 0

    def next_message(self, topic: Topic, body: bytes) -> bytes:
        """Returns a message with the next serial number."""
        self.last_sent += 1
        return pack_message(topic, self.last_sent, body)

    def is_due_full(self, round_number: int) -> bool:
        """Returns whether it is to get a full state in this round."""
        return self.full_due is not None and self.full_due <= round_number


class Authority:
    """Turns an engine's world into messages for its mirrors. With no peers it costs nothing.

    A peer is whatever the host knows a mirror by, such as its connection.
    """

    def __init__(self, engine: App, *, limit: int = STATE_LIMIT) -> None:
        """`limit` is the most bytes that a message may unpack to. Give mirrors the same."""
        if not isinstance(engine, App) or not engine.simulates:
            raise MirrorError("misuse", "an authority takes an Engine that is not a mirror")
        self._app = engine
        self._limit = limit
        self._peers: dict[Any, _Peer] = {}
        self._tracker: Tracker | None = None
        self._round = 0
        self._last_spoken_round = 0
        self._tick_listener = engine.on(TickBeginEvent, self._write_inputs)

    @property
    def peers(self) -> list[Any]:
        """The peers that are connected, in the order in which they came."""
        return list(self._peers)

    def connect(self, peer: Hashable, grants: Iterable[str] = ()) -> None:
        """Adds a peer, whose first message will be a full state.

        `grants` are the input ports that it may write. Raises `MirrorError` if the peer is
        connected already, and `SceneError` for a port that cannot be granted.
        """
        if peer in self._peers:
            raise MirrorError("misuse", f"{peer!r} is connected already")
        ports = GrantedPorts(self._app)
        ports.grant(grants)
        self._peers[peer] = _Peer(ports, knows_grants=not ports.grants)

    def grant(self, peer: Hashable, ports: Iterable[str]) -> None:
        """Lets a peer write these input ports from now on, and no others.

        A port that it wrote and no longer may goes back to its default. Raises `SceneError` for
        a port that is linked or is no input, and `MirrorError` if the peer is not connected.
        """
        state = self._state_of(peer)
        state.ports.grant(ports)
        state.knows_grants = False

    def disconnect(self, peer: Hashable) -> None:
        """Removes a peer, if it is connected. The ports that it wrote go back to their defaults."""
        if peer in self._peers and not is_closed(self._app):
            self.grant(peer, ())
        self._peers.pop(peer, None)
        if not self._peers:
            self._drop_tracker()

    def close(self) -> None:
        """Disconnects every peer, and stops following the engine."""
        for peer in self.peers:
            self.disconnect(peer)
        self._tick_listener.disconnect()

    def _state_of(self, peer: Hashable) -> _Peer:
        if peer not in self._peers:
            raise MirrorError("misuse", f"{peer!r} is not connected")
        return self._peers[peer]

    def _write_inputs(self, _: TickBeginEvent) -> None:
        for state in self._peers.values():
            state.ports.write()

    def _drop_tracker(self) -> None:
        """Stops following the world, so every peer will need a full state."""
        if self._tracker is not None:
            self._tracker.close()
        self._tracker = None
        for state in self._peers.values():
            state.full_due = 0

    def outgoing(self) -> list[tuple[Any, bytes]]:
        """Returns pairs of a peer and a message, with all that has changed since the last call.

        Call it after `update`, as often as you want to send, and send the messages in order.
        Raises `MirrorError`.
        """
        if core_of(self._app).status.phase not in (None, Phase.LISTENERS):
            raise MirrorError("misuse", "outgoing cannot be called in mid-tick")
        try:
            with collector_paused():
                return self._run_round() if self._peers else []
        except Exception as error:
            self._drop_tracker()
            if isinstance(error, CheckpointError):
                message = f"what cannot be saved cannot be sent: {error}"
                raise MirrorError("misuse", message) from error
            raise

    def _run_round(self) -> list[tuple[Any, bytes]]:
        self._round += 1
        if self._tracker is not None and self._tracker.is_stale:
            self._drop_tracker()
        update = None
        if self._tracker is None:
            self._tracker = Tracker(self._app)
            self._last_spoken_round = self._round
        else:
            update = self._pack_update(self._tracker)
        states = self._peers.values()
        self._tracker.listen({name for state in states for name in state.requested_events})
        full = b""
        if any(state.is_due_full(self._round) for state in states):
            full = pack_body(self._tracker.full(), self._limit)
        return [
            (peer, message)
            for peer, state in self._peers.items()
            for message in self._messages_for(state, full, update)
        ]

    def _pack_update(self, tracker: Tracker) -> bytes | None:
        """Returns the body of an update, or None if there is no news and no heartbeat is due."""
        update = tracker.update()
        has_news = update.keys() != {"tick"}
        if not has_news and self._round - self._last_spoken_round < HEARTBEAT:
            return None
        self._last_spoken_round = self._round
        return pack_body(update, self._limit)

    def _messages_for(self, state: _Peer, full: bytes, update: bytes | None) -> list[bytes]:
        messages = []
        if state.is_due_full(self._round):
            messages.append(state.next_message(Topic.FULL, full))
            state.full_due = None
            state.last_full_serial = state.last_sent
            state.last_full_round = self._round
            # An earlier message about its grants may be the one that was lost.
            if state.ports.grants or state.last_sent > 1:
                state.knows_grants = False
        elif update and state.full_due is None:
            messages.append(state.next_message(Topic.UPDATE, update))
        if not state.knows_grants and state.full_due is None:
            grants = pack_body(state.ports.grants, self._limit)
            messages.append(state.next_message(Topic.GRANTS, grants))
            state.knows_grants = True
        return messages

    def receive(self, peer: Hashable, message: bytes) -> None:
        """Takes what that peer's mirror sent. Raises `MirrorError`, and then nothing changed."""
        state = self._state_of(peer)
        topic, serial, body = unpack_message(message, REPLY_LIMIT, state.last_received)
        if topic is not Topic.REPLY:
            raise MirrorError("malformed", "it is an authority's message, not a mirror's")
        reply = unpack_body(body, REPLY_LIMIT)
        with as_mirror_error():
            inputs = state.ports.read(reply["inputs"])
            requested_events = frozenset(map(str, reply["hears"]))
            # A gap before the last full state is mended by that state.
            is_lost = reply["lost_at"] is not None and reply["lost_at"] >= state.last_full_serial
        state.last_received = serial
        state.requested_events = requested_events
        state.ports.hold(inputs)
        if is_lost and state.full_due is None:
            # It has to wait, or else one mirror could stall the game by asking again and again.
            state.full_due = state.last_full_round + HEARTBEAT
