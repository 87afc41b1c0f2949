"""Registers `rules`. An event is listened to only while some rule waits for it."""

import collections
from collections.abc import Iterator
from typing import Any

from ...ecs import App, Handle, Phase, TickEndEvent
from ...systems.control import DeathEvent, HurtEvent, MatchEvent
from ...systems.destruction import BlastEvent, DestroyedEvent, SplitEvent
from ...systems.physics import CollisionBeginEvent, CollisionEndEvent, Impact, SettledEvent
from .rule import Rules, WaitingRule
from .running import NextRound, RuleRunner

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


class _Listening:
    def __init__(self, app: App, runner: RuleRunner) -> None:
        self._app, self._runner = app, runner
        self._whens: dict[int, set[str]] = {}
        self._waiting: dict[str, set[int]] = collections.defaultdict(set)
        self._handles: dict[str, list[Handle]] = {}

    def add(self, entity: int, own: Rules, *_: object) -> None:
        """Also after an edit."""
        self.remove(entity, own)
        if not self._app.simulates:
            return
        self._runner.flags.note(entity, own)
        if not own.started:
            self._runner.unstarted[entity] = own
        self._whens[entity] = {rule.when for rule in own.items} & _EVENTS.keys()
        for when in sorted(self._whens[entity]):
            self._waiting[when].add(entity)
            if when not in self._handles:
                self._handles[when] = [self._listen(when, cls) for cls in _EVENTS[when]]

    def remove(self, entity: int, _: Rules) -> None:
        self._runner.flags.note(entity, None)
        self._runner.unstarted.pop(entity, None)
        for when in self._whens.pop(entity, ()):
            self._waiting[when].discard(entity)

    def stop_idle(self, *_: object) -> None:
        for when in [own for own in self._handles if not self._waiting[own]]:
            for handle in self._handles.pop(when):
                handle.disconnect()

    def _listen(self, when: str, cls: type) -> Handle:
        def hear(event: Any) -> None:
            for entity, other in self._concerned(when, event):
                self._runner.hear(when, entity, other)

        # Before a projectile or an explosive has gone, and its tags with it.
        return self._app.on(cls, hear, order=-10 + list(_EVENTS).index(when) - len(_EVENTS))

    def _concerned(self, when: str, event: Any) -> Iterator[tuple[int | None, int | None]]:
        if isinstance(event, CollisionBeginEvent | CollisionEndEvent | Impact):
            yield from (event.entities, event.entities[::-1])
        elif isinstance(event, MatchEvent | SettledEvent):
            if when == "settled" or getattr(event, "won", None) == (when == "won"):
                yield from ((entity, None) for entity in sorted(self._waiting[when]))
        elif not (isinstance(event, HurtEvent) and event.amount < 0):
            yield getattr(event, "source", event.entity), event.by


def rules_plugin(app: App) -> None:
    runner = RuleRunner(app)
    listening = _Listening(app, runner)

    def begin_tick(*_: object) -> None:
        runner.begin_tick()
        listening.stop_idle()

    app.register_component("rules", Rules, announced=True)
    app.register_component("waiting_rule", WaitingRule, announced=True)
    gone = runner.note_gone if app.simulates else None
    app.watch(
        Rules, added=listening.add, edited=listening.add, removed=listening.remove, despawned=gone
    )
    app.add_system(begin_tick, Phase.INPUT, order=-1, name="rules: begin")
    app.add_system(runner.end_systems, Phase.LISTENERS, name="rules")
    app.on(NextRound, runner.run_round)
    app.on(TickEndEvent, runner.end_tick, order=-1000)
