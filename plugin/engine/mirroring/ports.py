"""The input ports that one mirror may write, and what it has written."""

import contextlib
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import descend
from ...ecs.state import SavedReading
from ...psr import Field, Plain, Role, SceneError
from ...psr.errors import within
from ...psr.plain import imprint, is_same
from ...psr.source import show
from ..updates import MirrorError

_MOST_FLIPS = 4
"""So many changes of a flag are kept, for a tick each, so that a tap between ticks is not lost."""
_LARGEST_INPUT = 1e8
"""A larger number could make a part hand the physics a value that it would refuse."""


class _InputReading(SavedReading):
    """Reads a value that a mirror sends."""

    def file(self, path: str) -> str:
        """Raises `SceneError`, since a mirror must not choose what the authority opens."""
        raise SceneError("a mirror cannot name a file")


def _covers(grant: str, path: object) -> bool:
    """Returns whether a path is the granted port, or a member of the granted group of ports."""
    if not isinstance(path, str):
        return False
    return f"{path}.".startswith(f"{grant}.") and "/" not in path[len(grant) :]


def grant_for(path: object, grants: Iterable[str]) -> str:
    """Returns the first grant that covers a path. Raises `MirrorError` if none does."""
    for grant in grants:
        if _covers(grant, path):
            return grant
    raise MirrorError("ungranted", f"the port {show(path)} has not been granted")


def ungranted(paths: Iterable[str], grants: list[str]) -> list[str]:
    """Returns the paths that no grant covers."""
    return [path for path in paths if not any(_covers(grant, path) for grant in grants)]


def _port_at(app: App, path: str) -> Field:
    """Returns the field at a path. Raises `SceneError` unless it is an input port of a part."""
    resolver = core_of(app).current.resolver
    address = resolver.field(path)
    field, _ = descend(resolver.owner(address), address.fields)
    if field.declaration.role is not Role.INPUT or address.subsystem is None:
        raise SceneError(f"'{path}' is not an input port of a part")
    return field


def port_exists(app: App, path: str) -> bool:
    """Returns whether there is an input port at a path. Its entity may have been despawned."""
    try:
        _port_at(app, path)
    except SceneError:
        return False
    return True


def read_input(app: App, path: str, value: Any) -> Plain:
    """Returns a value for a port as plain data. Raises `SceneError` if the port cannot take it."""
    current = core_of(app).current
    reading = _InputReading(current.world.records, current.definitions.sections)
    with within(path):
        data = _port_at(app, path).kind.read(value, reading)
        if not _is_moderate(data):
            raise SceneError(f"a number from a mirror is at most {_LARGEST_INPUT:g}")
    return data


def _is_moderate(data: Plain) -> bool:
    """Returns whether every number in some data is within `_LARGEST_INPUT`."""
    if isinstance(data, dict):
        return all(map(_is_moderate, data.values()))
    if isinstance(data, list):
        return all(map(_is_moderate, data))
    is_number = isinstance(data, int | float | np.ndarray)
    return not is_number or bool(np.all(abs(data) <= _LARGEST_INPUT))


class InputQueue:
    """The values on their way to one port. A new one replaces the last, unless a flag differs."""

    def __init__(self) -> None:
        self.waiting: deque[Plain] = deque(maxlen=_MOST_FLIPS)
        self._last_taken: Plain = object()  # which is the same as no value

    def put(self, value: Plain) -> None:
        """Adds a value, unless the port has it already and nothing else is waiting."""
        if self.waiting and _flags_in(self.waiting[-1]) == _flags_in(value):
            self.waiting.pop()
        if self.waiting or not is_same(value, self._last_taken):
            self.waiting.append(value)

    def take(self) -> Plain:
        """Returns the next value, or the last one again if none is waiting."""
        if self.waiting:
            self._last_taken = self.waiting.popleft()
        return self._last_taken

    def take_all(self) -> list[Plain]:
        """Returns all the waiting values, or the last one again if none is waiting."""
        count = max(len(self.waiting), 1)
        return [self.take() for _ in range(count)]


def _flags_in(value: Plain) -> list[bool]:
    members = value.values() if isinstance(value, dict) else [value]
    return [member for member in members if type(member) is bool]


class GrantedPorts:
    """On the authority, the ports that one mirror may write, and the values it holds them at."""

    def __init__(self, app: App) -> None:
        self.grants: list[str] = []
        self._app = app
        self._held: dict[str, InputQueue] = {}

    def grant(self, paths: Iterable[str]) -> None:
        """Replaces the grants. Raises `SceneError` for a port that is linked or is no input."""
        if isinstance(paths, str):
            paths = [paths]
        grants = list(dict.fromkeys(paths))
        for path in grants:
            if path not in self.grants:
                self._check_grantable(path)
        self.grants = grants
        for path in ungranted(self._held, grants):
            self._release(path)

    def _check_grantable(self, path: str) -> None:
        _port_at(self._app, path)
        core = core_of(self._app)
        address = core.current.resolver.field(path)
        for linked in core.links.inputs_of(address._replace(fields=())):
            # They overlap if they are the same port, or if one is a group that holds the other.
            if all(a == b for a, b in zip(linked.fields, address.fields, strict=False)):
                raise SceneError(f"'{path}' is linked, and would be overwritten; unlink it first")

    def _release(self, path: str) -> None:
        """Stops holding a port, and puts it back to its default."""
        del self._held[path]
        with contextlib.suppress(SceneError):  # its entity may have gone
            self._app.set(path, _port_at(self._app, path).default)

    def read(self, inputs: Plain) -> dict[str, list[Plain]]:
        """Checks the inputs of a reply, and returns them for `hold`. It changes nothing.

        A port whose entity has gone is passed over. Raises `MirrorError` or `SceneError`.
        """
        checked = {}
        for path, values in inputs.items():
            if port_exists(self._app, grant_for(path, self.grants)) and values:
                latest = values[-_MOST_FLIPS:]
                checked[path] = [read_input(self._app, path, value) for value in latest]
        return checked

    def hold(self, inputs: dict[str, list[Plain]]) -> None:
        """Queues values for their ports, and releases every port that is not among them."""
        for path in self._held.keys() - inputs.keys():
            self._release(path)
        for path, values in inputs.items():
            for value in values:
                self._held.setdefault(path, InputQueue()).put(value)

    def write(self) -> None:
        """Sets the held ports. Done before each tick, so values outlast a restore or a respawn."""
        for path, queue in self._held.items():
            with contextlib.suppress(SceneError):  # its entity may have gone
                data = queue.take()
                value = _port_at(self._app, path).kind.decode(data)
                if imprint(value) != imprint(self._app.get(path)):
                    self._app.set(path, value)
