"""Passes events on to the rules. An event is listened to only while some rule waits for it."""

import collections
from collections.abc import Iterator
from typing import Any

from ...ecs import App, Handle, Order
from ...systems.control import DeathEvent, HurtEvent, MatchEvent
from ...systems.destruction import BlastEvent, DestroyedEvent, SplitEvent
from ...systems.physics import CollisionBeginEvent, CollisionEndEvent, Impact, SettledEvent
from .rule import Chain, Rules
from .runner import RuleRunner

_EVENTS: dict[str, tuple[type, ...]] = {
    "touched": (CollisionBeginEvent,),
    "parted": (CollisionEndEvent,),
    "hit": (Impact, BlastEvent, HurtEvent),
    "split": (SplitEvent,),
    "destroyed": (DestroyedEvent,),
    "died": (DeathEvent,),
    "won": (MatchEvent,),
    "lost": (MatchEvent,),
    "settled": (SettledEvent,),
}


class RuleListeners:
    """Tells the runner of the events that some rule waits for."""

    def __init__(self, app: App, runner: RuleRunner) -> None:
        self._app = app
        self._runner = runner
        self._whens: dict[int, set[str]] = {}
        self._waiting: dict[str, set[int]] = collections.defaultdict(set)
        self._handles: dict[str, list[Handle]] = {}

    def note_rules(self, entity: int, rules: Rules | None) -> None:
        """Takes note that an entity has these rules now, or none."""
        for when in self._whens.pop(entity, ()):
            self._waiting[when].discard(entity)
        if rules is None:
            return
        self._whens[entity] = {rule.when for rule in rules.items} & _EVENTS.keys()
        for when in sorted(self._whens[entity]):
            self._waiting[when].add(entity)
            if when not in self._handles:
                self._handles[when] = [self._listen(when, cls) for cls in _EVENTS[when]]

    def stop_idle(self) -> None:
        """Stops listening to the events that no rule waits for any more."""
        for when in [when for when in self._handles if not self._waiting[when]]:
            for handle in self._handles.pop(when):
                handle.disconnect()

    def _listen(self, when: str, cls: type) -> Handle:
        def hear(event: Any) -> None:
            for entity, other in self._concerned(when, event):
                self._runner.hear(when, entity, other, Chain())

        return self._app.on(cls, hear, order=Order.RULE_TRIGGERS + list(_EVENTS).index(when))

    def _concerned(self, when: str, event: Any) -> Iterator[tuple[int | None, int | None]]:
        """Yields each entity that an event happened to, with the other entity in that event."""
        if isinstance(event, CollisionBeginEvent | CollisionEndEvent | Impact):
            yield from (event.entities, event.entities[::-1])
        elif isinstance(event, MatchEvent | SettledEvent):
            if when == "settled" or getattr(event, "won", None) == (when == "won"):
                yield from ((entity, None) for entity in sorted(self._waiting[when]))
        elif not (isinstance(event, HurtEvent) and event.amount < 0):
            yield getattr(event, "source", event.entity), event.by
