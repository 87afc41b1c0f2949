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

MOST_FLIPS = 4
"""Of a flag, that are kept for a tick each, so that a tap between two ticks is not lost."""
_LARGEST_INPUT = 1e8
"""So that no part is made to hand the physics a number that it would refuse."""


class _InputReading(SavedReading):
    def file(self, path: str) -> str:
        raise SceneError("a mirror cannot name a file")


def _covers(grant: str, path: object) -> bool:
    """A grant of a group of ports covers its members."""
    is_within = isinstance(path, str) and f"{path}.".startswith(f"{grant}.")
    return is_within and "/" not in str(path)[len(grant) :]


def grant_for(path: object, grants: Iterable[str]) -> str:
    for grant in grants:
        if _covers(grant, path):
            return grant
    raise MirrorError("ungranted", f"the port {show(path)} has not been granted")


def ungranted(paths: Iterable[str], grants: list[str]) -> list[str]:
    return [path for path in paths if not any(_covers(grant, path) for grant in grants)]


def port_at(app: App, path: str) -> Field:
    """Raises `SceneError` unless it is an input."""
    address = core_of(app).current.resolver.field(path)
    field, _ = descend(core_of(app).current.resolver.owner(address), address.fields)
    if field.declaration.role is not Role.INPUT or address.subsystem is None:
        raise SceneError(f"'{path}' is not an input port of a part")
    return field


def is_there(app: App, path: str) -> bool:
    try:
        port_at(app, path)
    except SceneError:
        return False
    return True


def read_input(app: App, path: str, value: Any) -> Plain:
    """Raises `SceneError`."""
    current = core_of(app).current
    reading = _InputReading(current.world.records, current.definitions.sections)
    with within(path):
        data = port_at(app, path).kind.read(value, reading)
        if not _is_moderate(data):
            raise SceneError(f"a number from a mirror is at most {_LARGEST_INPUT:g}")
    return data


def _is_moderate(data: Plain) -> bool:
    if isinstance(data, dict | list):
        return all(map(_is_moderate, data.values() if isinstance(data, dict) else data))
    is_number = isinstance(data, int | float | np.ndarray)
    return not is_number or bool(np.all(abs(data) <= _LARGEST_INPUT))


class Signal:
    """A port's value on its way. A newer one replaces it, unless it has other flags."""

    def __init__(self) -> None:
        self.waiting: deque[Plain] = deque(maxlen=MOST_FLIPS)
        self._last: Plain = object()

    def put(self, value: Plain) -> None:
        if self.waiting and _flags(self.waiting[-1]) == _flags(value):
            self.waiting.pop()
        if self.waiting or not is_same(value, self._last):
            self.waiting.append(value)

    def take(self) -> Plain:
        if self.waiting:
            self._last = self.waiting.popleft()
        return self._last


def _flags(value: Plain) -> list[bool]:
    return [
        own for own in (value.values() if isinstance(value, dict) else [value]) if type(own) is bool
    ]


class GrantedPorts:
    def __init__(self, app: App) -> None:
        self.grants: list[str] = []
        self._app = app
        self._held: dict[str, Signal] = {}

    def grant(self, paths: Iterable[str]) -> None:
        """Instead of the earlier ones. Raises `SceneError`."""
        paths = list(dict.fromkeys([paths] if isinstance(paths, str) else paths))
        for path in paths:
            if path not in self.grants:
                self._check_free(path)
        self.grants = paths
        for path in ungranted(self._held, paths):
            self._let_go(path)

    def _check_free(self, path: str) -> None:
        port_at(self._app, path)
        address = core_of(self._app).current.resolver.field(path)
        for linked in core_of(self._app).links.inputs_of(address._replace(fields=())):
            if all(a == b for a, b in zip(linked.fields, address.fields, strict=False)):
                raise SceneError(f"'{path}' is linked, and would be overwritten; unlink it first")

    def _let_go(self, path: str) -> None:
        del self._held[path]
        with contextlib.suppress(SceneError):
            self._app.set(path, port_at(self._app, path).default)

    def read(self, inputs: Plain) -> dict[str, list[Plain]]:
        """Changes nothing. A port whose entity has gone is passed over."""
        return {
            path: [read_input(self._app, path, value) for value in values[-MOST_FLIPS:]]
            for path, values in inputs.items()
            if is_there(self._app, grant_for(path, self.grants)) and values
        }

    def hold(self, inputs: dict[str, list[Plain]]) -> None:
        """They are all that the mirror holds."""
        for path in self._held.keys() - inputs.keys():
            self._let_go(path)
        for path, values in inputs.items():
            for value in values:
                self._held.setdefault(path, Signal()).put(value)

    def write(self) -> None:
        """Before each tick, so that the values outlast a restore or a respawn."""
        for path, signal in self._held.items():
            with contextlib.suppress(SceneError):  # its entity may have gone
                data = signal.take()
                value = port_at(self._app, path).kind.decode(data)
                if imprint(value) != imprint(self._app.get(path)):
                    self._app.set(path, value)
