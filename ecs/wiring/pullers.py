"""Builds pullers: the functions that each move one link's value from its sources to its target."""

from collections.abc import Callable
from dataclasses import is_dataclass
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from ...psr import Field, SceneError
from ...psr.plain import imprint
from ..catalog import Address, Resolver, assign, descend
from ..world import Controller, Part, is_running
from .conversions import converter, link_fits, may_be_silent
from .field_writer import FieldWriter
from .scaling import Scaling

Puller = Callable[[], None]


class _Gate(Protocol):
    """Says whether a source counts just now, and how much. A controller is one."""

    @property
    def active(self) -> bool:
        """Returns whether the source has a value to give."""

    @property
    def priority(self) -> int:
        """Returns the source's rank. The highest of the active sources wins."""


class _UnlessNone:
    """The gate of a source that gives nothing while its value is None."""

    def __init__(self, controller: Controller | None, read: Callable[[], Any]) -> None:
        self._controller = controller
        self._read = read

    @property
    def active(self) -> bool:
        """Returns whether there is a value, and any controller that has it is active."""
        return getattr(self._controller, "active", True) and self._read() is not None

    @property
    def priority(self) -> int:
        """Returns the controller's priority, or 0 if the source is not a controller's."""
        return getattr(self._controller, "priority", 0)


class Source(NamedTuple):
    """One source of a link, ready to be read."""

    gate: _Gate | None
    """With None, the source is always active and has the priority 0."""
    read: Callable[[], Any]
    """It returns the source's value, converted for the target."""


def source_at(
    resolver: Resolver, address: Address, wanted: Field, scaling: Scaling | None
) -> Source | None:
    """Returns the source at an address, or None while it is away, stopped or does not fit."""
    owner = resolver.owner(address)
    if owner is None or (isinstance(owner, Part) and not is_running(owner)):
        return None
    try:
        field, _ = descend(owner, address.fields)
        if scaling:
            convert: Callable[[Any], Any] | None = scaling.converter(field.kind, wanted.kind)
        elif link_fits(field.kind, wanted.kind):
            convert = converter(field.kind, wanted.kind)
        else:
            return None
    except SceneError:  # the owner came back as another type
        return None
    get = _getter(address.fields)
    read = (lambda: get(owner)) if convert is None else (lambda: convert(get(owner)))
    controller = owner if isinstance(owner, Controller) else None
    if may_be_silent(field.kind, wanted.kind):
        return Source(_UnlessNone(controller, lambda: get(owner)), read)
    return Source(controller, read)


def _getter(fields: tuple[str, ...]) -> Callable[[Any], Any]:
    """Returns a function that takes an owner, and returns its value at a path of fields."""
    if len(fields) == 1:
        return attrgetter(fields[0])
    return lambda owner: descend(owner, fields)[1]


def _winning_reader(sources: list[Source]) -> Callable[[], Any] | None:
    """Returns the `read` of the first active source of the highest priority, or None."""
    best = None
    best_priority = 0
    for gate, read in sources:
        if gate is None or gate.active:
            priority = 0 if gate is None else gate.priority
            if best is None or priority > best_priority:
                best = read
                best_priority = priority
    return best


def input_puller(target: Address, part: Any, field: Field, sources: list[Source]) -> Puller:
    """Returns a puller that sets a part's input, to its default if no source is active."""
    name = target.fields[0]

    def resting_value() -> Any:
        return field.kind.decode(field.default)

    def pull_winner() -> None:
        read = _winning_reader(sources) or resting_value
        setattr(part, name, assign(part, target.fields, read()))

    get_member = attrgetter(".".join(target.fields))

    def pull_member() -> None:
        read = _winning_reader(sources)
        value = resting_member if read is None else read()
        if value != get_member(part):  # Assigning copies the whole group.
            setattr(part, name, assign(part, target.fields, value))

    is_in_group = len(target.fields) == 2 and is_dataclass(getattr(part, name))
    if is_in_group and isinstance(field.default, bool | int | float):
        resting_member = resting_value()
        return pull_member
    if len(sources) != 1 or len(target.fields) != 1:
        return pull_winner
    # The usual link, from one source to a whole field, needs no search.
    gate, read_only_source = sources[0]
    if gate is None:
        return lambda: setattr(part, name, read_only_source())
    if field.default is None or isinstance(field.default, bool | int | float):
        resting = resting_value()  # which cannot be changed in place, and so can be shared
        return lambda: setattr(part, name, read_only_source() if gate.active else resting)
    return lambda: setattr(part, name, read_only_source() if gate.active else resting_value())


def follower_puller(
    writer: FieldWriter, target: Address, owner: Any, sources: list[Source]
) -> Puller:
    """Returns a puller that writes a field, with its checks and hooks, when its source differs."""
    get = _getter(target.fields)

    def follow() -> None:
        read = _winning_reader(sources)
        if read is not None:
            value = read()
            if imprint(value) != imprint(get(owner)):
                writer.write(target, value)

    return follow
