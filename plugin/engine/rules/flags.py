"""Notices the flags that rules wait for. Each is read once, however many rules there are."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ...ecs import App
from ...ecs.app import core_of
from ...ecs.catalog import Address, descend
from ...psr import SceneError
from .paths import RulePaths
from .rule import Rules


class _NestedValue:
    """Stands for a value inside a field, so that `getattr` can read it."""

    def __init__(self, owner: Any, fields: tuple[str, ...]) -> None:
        self._owner = owner
        self._fields = fields

    @property
    def value(self) -> Any:
        """The present value, or None if it is no longer there."""
        try:
            return descend(self._owner, self._fields)[1]
        except SceneError:  # as when a list has become shorter
            return None


class Flags:
    """Compares the flags with what they were at the last look."""

    def __init__(self, app: App, paths: RulePaths) -> None:
        self.waiting: dict[int, Rules] = {}
        """This has the rules of each entity that has a rule which waits for a flag."""
        self._app = app
        self._core = core_of(app)
        self._paths = paths
        self._addresses: dict[int, dict[int, Address]] = {}
        """This has the flags that have been found, by entity and by the rule's index."""
        self._holders: set[int | None] = set()
        """These entities hold the flags."""
        self._are_all_found = True
        # The next four lists have an item for each flag: the object and the attribute to read, the
        # entity and the index of each rule that waits for it, and its value at the last look.
        self._owners: list[Any] = []
        self._names: list[str] = []
        self._watchers: list[list[tuple[int, int]]] = []
        self._values: list[Any] | None = None
        """It is None if the lists are out of date."""

    def note(self, entity: int, rules: Rules | None) -> None:
        """Takes note that an entity has these rules now, or none."""
        if self.waiting.pop(entity, None) is not None:
            self._addresses.pop(entity, None)
            self._values = None
        if rules is not None and any(rule.waits_for_a_flag for rule in rules.items):
            self.waiting[entity] = rules
            self._values = None
        self._core.links.on_change = self._changed if self.waiting else None

    def _changed(self, entity: int | None) -> None:
        """Has the flags looked up again, if a change to this entity may have moved any."""
        if entity in self._holders or not self._are_all_found:
            self._values = None

    def newly_on(self) -> Iterator[tuple[int, int, Address]]:
        """Yields the entity, the place and the flag of each rule whose flag is on, and was not."""
        if not self.waiting:
            return
        if self._values is None:
            self._find()
        before = self._values
        values = list(map(getattr, self._owners, self._names))
        if before == values:
            return
        self._values = values
        changed = (
            (watcher, bool(value))
            for flag, value in enumerate(values)
            if before is None or bool(value) != bool(before[flag])
            for watcher in self._watchers[flag]
        )
        for (entity, index), is_on in sorted(changed):
            rules = self.waiting[entity]
            if is_on != (index in rules.on):
                rules.on = tuple(sorted({*rules.on} ^ {index}))
                self._app.mark_changed(entity)
                if is_on:
                    yield entity, index, self._addresses[entity][index]

    def _find(self) -> None:
        """Looks up every flag that a rule waits for, and rebuilds the lists."""
        resolver = self._core.current.resolver
        self._are_all_found = True
        by_flag: dict[Address, list[tuple[int, int]]] = {}
        for entity, rules in self.waiting.items():
            for index, rule in enumerate(rules.items):
                if not rule.waits_for_a_flag:
                    continue
                if address := self._address(entity, index, rule.when):
                    by_flag.setdefault(address, []).append((entity, index))
        self._holders = {address.entity for address in by_flag}
        self._owners = []
        self._names = []
        self._watchers = []
        self._values = None
        for address, watchers in by_flag.items():
            owner = resolver.owner(address)
            is_plain = len(address.fields) == 1 and hasattr(owner, address.fields[0])
            if is_plain:
                self._owners.append(owner)
                self._names.append(address.fields[0])
            else:
                self._owners.append(_NestedValue(owner, address.fields))
                self._names.append("value")
            self._watchers.append(watchers)

    def _address(self, entity: int, index: int, path: str) -> Address | None:
        """Returns the address of the flag that a rule waits for, or None if it is not there."""
        resolver = self._core.current.resolver
        known = self._addresses.setdefault(entity, {})
        if index not in known or resolver.owner(known[index]) is None:
            rules = self.waiting[entity]
            address = None
            self._paths.locate(entity, rules)
            with contextlib.suppress(SceneError):
                address = self._paths.field(path, rules.scopes)
            if address is None:
                self._are_all_found = False
                return None
            known[index] = address
        return known[index] if known[index].fields else None
