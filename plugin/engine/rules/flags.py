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


class _Deep:
    """Stands for a value inside a field, so that `getattr` can read it."""

    def __init__(self, owner: Any, fields: tuple[str, ...]) -> None:
        self._owner, self._fields = owner, fields

    @property
    def value(self) -> Any:
        try:
            return descend(self._owner, self._fields)[1]
        except SceneError:  # as when a list has become shorter
            return None


class Flags:
    """Compares the flags with what they were at the last look."""

    def __init__(self, app: App, paths: RulePaths) -> None:
        self.waiting: dict[int, Rules] = {}
        """The entities that have such a rule."""
        self._app, self._core, self._paths = app, core_of(app), paths
        self._addresses: dict[int, dict[int, Address]] = {}
        """By entity and rule, as far as they have been found."""
        self._holders: set[int | None] = set()
        self._are_all_found = True
        self._owners: list[Any] = []
        self._names: list[str] = []
        self._rules: list[list[tuple[int, int]]] = []
        self._values: list[Any] | None = None
        """As last read. None if the lists above are out of date."""

    def note(self, entity: int, rules: Rules | None) -> None:
        if self.waiting.pop(entity, None) is not None:
            self._addresses.pop(entity, None)
            self._values = None
        if rules is not None and any(rule.waits_for_a_flag for rule in rules.items):
            self.waiting[entity], self._values = rules, None
        self._core.links.on_change = self._changed if self.waiting else None

    def _changed(self, entity: int | None) -> None:
        if entity in self._holders or not self._are_all_found:
            self._values = None

    def come_on(self) -> Iterator[tuple[int, int, Address]]:
        """Yields the entity, the place and the flag of each rule whose flag is on, and was not."""
        if not self.waiting:
            return
        if self._values is None:
            self._find()
        before, values = self._values, list(map(getattr, self._owners, self._names))
        if before == values:
            return
        self._values = values
        changed = (
            (key, bool(value))
            for at, value in enumerate(values)
            if before is None or bool(value) != bool(before[at])
            for key in self._rules[at]
        )
        for (entity, at), is_on in sorted(changed):
            rules = self.waiting[entity]
            if is_on != (at in rules.on):
                rules.on = tuple(sorted({*rules.on} ^ {at}))
                self._app.mark_changed(entity)
                if is_on:
                    yield entity, at, self._addresses[entity][at]

    def _find(self) -> None:
        resolver, self._are_all_found = self._core.current.resolver, True
        by_flag: dict[Address, list[tuple[int, int]]] = {}
        for entity, rules in self.waiting.items():
            for at, rule in enumerate(rules.items):
                if rule.waits_for_a_flag and (address := self._address(entity, at, rule.when)):
                    by_flag.setdefault(address, []).append((entity, at))
        self._holders = {address.entity for address in by_flag}
        self._owners, self._names, self._rules, self._values = [], [], [], None
        for address, keys in by_flag.items():
            owner = resolver.owner(address)
            is_plain = len(address.fields) == 1 and hasattr(owner, address.fields[0])
            self._owners.append(owner if is_plain else _Deep(owner, address.fields))
            self._names.append(address.fields[0] if is_plain else "value")
            self._rules.append(keys)

    def _address(self, entity: int, at: int, path: str) -> Address | None:
        resolver, known = self._core.current.resolver, self._addresses.setdefault(entity, {})
        if at not in known or resolver.owner(known[at]) is None:
            rules, address = self.waiting[entity], None
            self._paths.locate(entity, rules)
            with contextlib.suppress(SceneError):
                address = self._paths.field(path, rules.scopes)
            if address is None:
                self._are_all_found = False
                return None
            known[at] = address
        return known[at] if known[at].fields else None
