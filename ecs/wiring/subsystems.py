"""The life of parts: starting them, running them in order, and tearing them down."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from ...psr import Role, SceneError
from ..catalog import Address, Current
from ..tick import Operations
from ..world import (
    Actuator,
    Changes,
    Controller,
    Loop,
    Part,
    PartError,
    Subsystem,
    call_part,
    fields_of,
    is_excused,
    is_running,
    membership,
    set_enabled,
    set_running,
    update_linked,
    update_unlinked,
    update_wired,
)
from .links import Links
from .ordering import sources_first
from .repositories import created_by, look_up, repository_fields, unregister_created

_Run = tuple[Loop, list[Any]]
"""Parts that are next to each other in the order, and that one loop serves."""


class _Wiring(NamedTuple):
    loop: Loop
    step: Any
    """What that loop takes for the part."""
    upstream: tuple[Address, ...]
    """Its sources that run in the same phase."""


def _base_of(part: Part) -> type:
    return Controller if isinstance(part, Controller) else Actuator


def _address(part: Part) -> Address:
    return Address(part.entity, part.subsystem.name, membership(part).name)


@dataclass(eq=False)
class Subsystems:
    _current: Current
    _operations: Operations
    _changes: Changes
    _links: Links

    def __post_init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._parts: dict[Address, Part] = {}
        self._runs: dict[type, list[_Run]] = {}
        self._wirings: dict[int, dict[Address, _Wiring]] = {}
        """By entity, so that a spawn does not have every other part wired again."""
        self._users: dict[int, set[Address]] = {}
        """The parts that use each repository, by its `id`."""
        self._waiting: set[Address] = set()
        self.referring: dict[int, Any] = {}
        """The parts and repositories that hold entity references, by `id`."""

    def running(self) -> list[Part]:
        return [part for part in self._parts.values() if is_running(part)]

    def note_references(self, owner: Any) -> None:
        self.referring[id(owner)] = owner

    def rewire(self, entity: int | None) -> None:
        """The parts of an entity, or their links, have changed."""
        self._runs = {}
        self._wirings.pop(entity or 0, None)

    def enter(self, subsystems: list[Subsystem], declared: Iterable[Any]) -> list[Part]:
        """Takes in new parts and repositories, and lets every part find what it uses."""
        parts = [part for subsystem in subsystems for part in subsystem.parts.values()]
        owners = [*parts, *declared]
        for part in parts:
            self._parts[_address(part)] = part
            self.rewire(part.entity)
            owners += created_by(part)
        for owner in owners:
            if any(field.kind.holds_entities for field in fields_of(owner).values()):
                self.note_references(owner)
        if owners:
            self._bind_all({*self._waiting, *map(_address, parts)})
        return parts

    def start(self, parts: list[Part], seed: bool, carries_on: bool) -> None:
        """`parts` come parents first."""
        run = functools.partial(self._operations.guard, call_part) if carries_on else call_part
        for part in parts if seed else ():
            run(part, "seed")
        for part in parts:
            membership(part).started = True
            run(part, "init")
        for part in sorted(parts, key=self._depth, reverse=True):
            run(part, "post_init")

    def _depth(self, part: Part) -> int:
        world = self._current.world
        return len(list(world.lineage(part.entity))) if part.entity in world.records else 0

    def stop(self, subsystems: list[Subsystem]) -> None:
        """Tears down in reverse order. A part's exception does not stop the others."""
        parts = [part for subsystem in subsystems for part in subsystem.parts.values()]
        for part in reversed(parts):
            started, membership(part).started = membership(part).started, False
            try:
                if started:
                    call_part(part, "teardown")
            except PartError as error:
                self._operations.fail(error)
        gone: list[Any] = []
        for part in parts:
            if self._parts.pop(_address(part), None) is None:
                continue
            set_running(part, False)
            for handle in membership(part).handles:
                handle.disconnect()
            self._waiting.discard(_address(part))
            for field, _ in repository_fields(part, Role.USES):
                self._users.get(id(getattr(part, field)), set()).discard(_address(part))
            gone += [part, *unregister_created(self._current.world, part)]
        for subsystem in subsystems:
            if record := self._current.world.records.get(subsystem.entity):
                record.subsystems.pop(subsystem.name, None)
            self._links.entity_changed(subsystem.entity)
            self._changes.mark((subsystem.entity,))
            self.rewire(subsystem.entity)
        if parts:
            self._links.entity_changed(None)
        self.release(gone)

    def release(self, owners: Iterable[Any]) -> None:
        """Parts that used a repository which has gone wait until one of that name is back."""
        users: set[Address] = set()
        for owner in owners:
            self.referring.pop(id(owner), None)
            users |= self._users.pop(id(owner), set())
        self._bind_all(users)

    def enable(self, subsystem: Subsystem, enabled: bool) -> None:
        set_enabled(subsystem, enabled)
        self._changes.mark((subsystem.entity,))
        self._bind_all(set(map(_address, subsystem.parts.values())))

    def _bind_all(self, addresses: set[Address]) -> None:
        changed = set()
        for address in addresses & self._parts.keys():
            part = self._parts[address]
            found_all = self._bind(address, part)
            (self._waiting.discard if found_all else self._waiting.add)(address)
            if is_running(part) != (found_all and part.subsystem.enabled):
                set_running(part, not is_running(part))
                changed.add(part.entity)
        for entity in changed:
            self._links.entity_changed(entity)
            self.rewire(entity)

    def _bind(self, address: Address, part: Part) -> bool:
        found_all = True
        for field, cls in repository_fields(part, Role.USES):
            try:
                found = look_up(self._current.resolver, part, field, cls)
            except SceneError:
                found, found_all = None, False
            if found is not None:
                self._users.setdefault(id(found), set()).add(address)
            setattr(part, field, found)
        return found_all

    def run(self, base: type, _: object, dt: float) -> None:
        runs = self._runs.get(base)
        if runs is None:
            runs = self._runs[base] = self._order(base)
        for loop, steps in runs:
            loop(steps, dt, self._fail)

    def _fail(self, part: Part, error: Exception) -> None:
        if not is_excused(part, error):
            self._operations.fail(PartError(part, "update", error))

    def _order(self, base: type) -> list[_Run]:
        wirings = {
            address: self._wirings.get(address.entity or 0, {}).get(address) or self._wire(address)
            for address in sorted(self._parts, key=itemgetter(0))
            if isinstance(self._parts[address], base)
        }
        order: Iterable[Address] = wirings
        if any(own.upstream for own in wirings.values()):
            order = sources_first(wirings, lambda address: wirings[address].upstream)
        runs = groupby(map(wirings.__getitem__, order), attrgetter("loop"))
        return [(loop, [own.step for own in run]) for loop, run in runs]

    def _wire(self, address: Address) -> _Wiring:
        links, part = self._links, self._parts[address]
        targets, base = links.inputs_of(address), _base_of(part)
        owners = (Address(*source[:3]) for target in targets for source in links.sources(target))
        upstream = tuple(own for own in owners if isinstance(self._parts.get(own), base))
        if not targets:
            wiring = _Wiring(update_unlinked, part, upstream)
        elif len(targets) == 1 and (wire := links.plain_wire(targets[0])):
            source, output, name, rest = wire
            wiring = _Wiring(update_wired(output, name), (part, source, rest), upstream)
        else:
            wiring = _Wiring(update_linked, (part, list(map(links.puller, targets))), upstream)
        self._wirings.setdefault(part.entity, {})[address] = wiring
        return wiring
