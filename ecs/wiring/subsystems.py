"""Starts parts, runs them in order, and tears them down."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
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


class _Run(NamedTuple):
    """Parts that are next to each other in the order, and that one loop serves."""

    loop: Loop
    steps: list[Any]


class _Wiring(NamedTuple):
    """Says how one part is updated."""

    loop: Loop
    step: Any
    """This is what the loop takes for the part."""
    upstream: tuple[Address, ...]
    """These parts feed its inputs and run in the same phase, so they must run first."""


def _base_of(part: Part) -> type:
    return Controller if isinstance(part, Controller) else Actuator


def _address(part: Part) -> Address:
    return Address(part.entity, part.subsystem.name, membership(part).name)


@dataclass(eq=False)
class Subsystems:
    """Holds the running world's parts, from their start to their teardown.

    A part runs while its subsystem is enabled and it has found every repository that it uses.
    """

    _current: Current
    _operations: Operations
    _changes: Changes
    _links: Links

    def __post_init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forgets every part, without tearing any down."""
        self._parts: dict[Address, Part] = {}
        self._runs: dict[type, list[_Run]] = {}
        """This caches the order of updates, for `Controller` and for `Actuator`."""
        self._wirings: dict[int, dict[Address, _Wiring]] = {}
        """These are kept by entity, so that a spawn does not have every other part wired again."""
        self._users: dict[int, set[Address]] = {}
        """This gives the parts that use each repository, by the repository's `id`."""
        self._waiting: set[Address] = set()
        """These parts lack a repository that they use."""
        self.referring: dict[int, Any] = {}
        """These parts and repositories hold references to entities. The key is the `id`."""

    def running(self) -> list[Part]:
        """Returns the parts that are being updated."""
        return [part for part in self._parts.values() if is_running(part)]

    def note_references(self, owner: Any) -> None:
        """Notes that a part or a repository holds references to entities."""
        self.referring[id(owner)] = owner

    def rewire(self, entity: int | None) -> None:
        """Has an entity's parts wired again before they next run, as after a change of links."""
        self._runs = {}
        self._wirings.pop(entity or 0, None)

    def enter(self, subsystems: list[Subsystem], declared: Iterable[Any]) -> list[Part]:
        """Takes in new subsystems and `declared` repositories, and returns the new parts.

        Those parts, and any that were waiting, then look for the repositories that they use.
        """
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

    def start(self, parts: list[Part], seed: bool, defers_errors: bool) -> None:
        """Runs `seed` if asked, then `init` and `post_init`, on parts that come parents first.

        Raises `PartError` for a part's exception. With `defers_errors`, that is kept until the
        operation ends, and the other parts still start.
        """
        run = functools.partial(self._operations.guard, call_part) if defers_errors else call_part
        if seed:
            for part in parts:
                run(part, "seed")
        for part in parts:
            membership(part).started = True
            run(part, "init")
        for part in sorted(parts, key=self._depth, reverse=True):
            run(part, "post_init")

    def _depth(self, part: Part) -> int:
        """Returns how deep a part's entity is in the hierarchy, or 0 if it has gone."""
        world = self._current.world
        return len(list(world.lineage(part.entity))) if part.entity in world.records else 0

    def stop(self, subsystems: list[Subsystem]) -> None:
        """Tears down the parts of subsystems in reverse order, and removes the subsystems.

        One part's exception does not stop the others.
        """
        parts = [part for subsystem in subsystems for part in subsystem.parts.values()]
        for part in reversed(parts):
            self._tear_down(part)
        gone: list[Any] = []
        for part in parts:
            if self._parts.pop(_address(part), None) is not None:
                self._disconnect(part)
                gone += [part, *unregister_created(self._current.world, part)]
        for subsystem in subsystems:
            record = self._current.world.records.get(subsystem.entity)
            if record:
                record.subsystems.pop(subsystem.name, None)
            self._links.entity_changed(subsystem.entity)
            self._changes.mark((subsystem.entity,))
            self.rewire(subsystem.entity)
        if parts:
            self._links.entity_changed(None)  # they may have created repositories of the world
        self.release(gone)

    def _tear_down(self, part: Part) -> None:
        if not membership(part).started:
            return
        membership(part).started = False
        try:
            call_part(part, "teardown")
        except PartError as error:
            self._operations.fail(error)

    def _disconnect(self, part: Part) -> None:
        """Stops a part's updates, listeners and observers, and its use of repositories."""
        address = _address(part)
        set_running(part, False)
        for handle in membership(part).handles:
            handle.disconnect()
        self._waiting.discard(address)
        for field, _ in repository_fields(part, Role.USES):
            repository = getattr(part, field)
            self._users.get(id(repository), set()).discard(address)

    def release(self, owners: Iterable[Any]) -> None:
        """Forgets parts and repositories that have gone.

        A part that used such a repository waits until there is one of that name again.
        """
        users: set[Address] = set()
        for owner in owners:
            self.referring.pop(id(owner), None)
            users |= self._users.pop(id(owner), set())
        self._bind_all(users)

    def enable(self, subsystem: Subsystem, enabled: bool) -> None:
        """Switches a subsystem's parts on or off."""
        set_enabled(subsystem, enabled)
        self._changes.mark((subsystem.entity,))
        self._bind_all(set(map(_address, subsystem.parts.values())))

    def _bind_all(self, addresses: set[Address]) -> None:
        """Has these parts look for their repositories, and starts or stops their updates."""
        changed_entities = set()
        for address in addresses & self._parts.keys():
            part = self._parts[address]
            found_all = self._bind(address, part)
            if found_all:
                self._waiting.discard(address)
            else:
                self._waiting.add(address)
            should_run = found_all and part.subsystem.enabled
            if is_running(part) != should_run:
                set_running(part, not is_running(part))
                changed_entities.add(part.entity)
        for entity in changed_entities:
            self._links.entity_changed(entity)
            self.rewire(entity)

    def _bind(self, address: Address, part: Part) -> bool:
        """Fills a part's `uses` fields, and returns whether every repository was found."""
        found_all = True
        for field, cls in repository_fields(part, Role.USES):
            try:
                found = look_up(self._current.resolver, part, field, cls)
            except SceneError:
                found = None
                found_all = False
            if found is not None:
                self._users.setdefault(id(found), set()).add(address)
            setattr(part, field, found)
        return found_all

    def run(self, base: type, _app: object, dt: float) -> None:
        """Updates every running `Controller`, or every running `Actuator`, as `base` says."""
        runs = self._runs.get(base)
        if runs is None:
            runs = self._runs[base] = self._order(base)
        for loop, steps in runs:
            loop(steps, dt, self._fail)

    def _fail(self, part: Part, error: Exception) -> None:
        if not is_excused(part, error):
            self._operations.fail(PartError(part, "update", error))

    def _order(self, base: type) -> list[_Run]:
        """Returns the updates of one phase: sources first, and otherwise by entity."""
        wirings = {
            address: self._wirings.get(address.entity or 0, {}).get(address) or self._wire(address)
            for address in sorted(self._parts, key=attrgetter("entity"))
            if isinstance(self._parts[address], base)
        }
        order: Iterable[Address] = wirings
        if any(wiring.upstream for wiring in wirings.values()):
            order = sources_first(wirings, lambda address: wirings[address].upstream)
        groups = groupby(map(wirings.__getitem__, order), attrgetter("loop"))
        return [_Run(loop, [wiring.step for wiring in group]) for loop, group in groups]

    def _wire(self, address: Address) -> _Wiring:
        """Chooses the quickest loop that can serve a part, and caches the choice."""
        links = self._links
        part = self._parts[address]
        base = _base_of(part)
        inputs = links.inputs_of(address)
        feeders = (
            Address(source.entity, source.subsystem, source.owner)
            for target in inputs
            for source in links.sources(target)
        )
        upstream = tuple(feeder for feeder in feeders if isinstance(self._parts.get(feeder), base))
        wire = links.plain_wire(inputs[0]) if len(inputs) == 1 else None
        if not inputs:
            wiring = _Wiring(update_unlinked, part, upstream)
        elif wire:
            loop = update_wired(wire.output_name, wire.input_name)
            wiring = _Wiring(loop, (part, wire.source, wire.resting_value), upstream)
        else:
            pullers = [links.puller(target) for target in inputs]
            wiring = _Wiring(update_linked, (part, pullers), upstream)
        self._wirings.setdefault(part.entity, {})[address] = wiring
        return wiring
