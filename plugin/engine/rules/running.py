"""Fires rules in rounds: what one round sets off is the next. Too many end with a warning."""

from dataclasses import dataclass
from typing import NamedTuple

from ...ecs import App, Transform
from ...psr import Vec2
from ...psr.errors import warn
from ...psr.names import spellings
from ...systems.destruction.model import tags_of
from ...systems.physics import Physics
from .acting import Actor, Firing, warning_of
from .flags import Flags
from .rule import Rules, WaitingRule

_MOST_ROUNDS = 50
_MOST_FOLLOWING = 2000
"""Triggers in a tick's later rounds."""


@dataclass(frozen=True)
class NextRound:
    """It is heard after the events that are waiting now."""


class _Trigger(NamedTuple):
    entity: int
    own: Rules
    places: list[int]
    """Of its rules that this is for."""
    other: int | None


class RuleRunner:
    def __init__(self, app: App) -> None:
        self.flags = Flags(app)
        self.unstarted: dict[int, Rules] = {}
        self._app, self._actor = app, Actor(app)
        self._gone: dict[int, tuple[Rules, Vec2]] = {}
        """Of this tick, since an event may be about one that is no longer there."""
        self._queue: list[_Trigger] = []
        self._hit: set[tuple[int, int]] = set()
        self._is_in_tick = self._is_due = False
        self._rounds = self._following = 0

    def begin_tick(self, *_: object) -> None:
        self._gone.clear()
        self._hit.clear()
        self._is_in_tick, self._is_due, self._rounds, self._following = True, False, 0, 0

    def end_systems(self, app: App, _: float) -> None:
        due = [(e, own) for e, own in app.query(WaitingRule) if own.due <= app.tick]
        for entity, own in due:
            app.despawn(entity)
            if own.rule is not None:
                self._act(Firing(own.rule, own.entity, own.other, own.place))
        self._look()
        self._call_round()

    def end_tick(self, _: object) -> None:
        self._is_in_tick = False

    def note_gone(self, entity: int, own: Rules) -> None:
        self._gone[entity] = own, self._place(entity)
        self.hear("gone", entity, None)

    def _place(self, entity: int) -> Vec2:
        if self._app.has(entity, Transform):
            return self._app.service(Physics).middle(entity)
        return self._gone[entity][1] if entity in self._gone else Vec2()

    def hear(self, when: str, entity: int | None, other: int | None) -> None:
        own = self._app.try_component(entity, Rules) or self._gone.get(entity or 0, (None,))[0]
        if entity is None or own is None:
            return
        places = [
            at
            for at, rule in enumerate(own.items)
            if rule.when == when
            and (rule.by is None or not tags_of(self._app, other).isdisjoint(spellings(rule.by)))
        ]
        if when == "hit" and self._is_in_tick:  # one blow may be both an impact and a hurt
            places = [at for at in places if (entity, at) not in self._hit]
            self._hit.update((entity, at) for at in places)
        if places:
            self._queue.append(_Trigger(entity, own, places, other))
            self._call_round()

    def _look(self) -> None:
        """At what no event tells of."""
        unstarted, self.unstarted = self.unstarted, {}
        for entity, own in sorted(unstarted.items()):
            own.started = True
            self._app.mark_changed(entity)
            self.hear("start", entity, None)
        for entity, at in list(self.flags.come_on()):
            self._queue.append(_Trigger(entity, self.flags.waiting[entity], [at], None))

    def _call_round(self) -> None:
        if self._queue and not self._is_due:
            self._is_due = True
            self._app.poses.journal.within(False, self._app.emit, NextRound())

    def run_round(self, _: NextRound) -> None:
        app, queue, self._queue, self._is_due = self._app, self._queue, [], False
        self._following += len(queue) * bool(self._rounds)
        self._rounds += 1
        if self._rounds > _MOST_ROUNDS or self._following > _MOST_FOLLOWING:
            self._stop(queue)
            return
        alive = {own.entity for own in queue if app.exists(own.entity)}
        for trigger in queue:
            if trigger.entity not in alive or app.exists(trigger.entity):  # a coin is taken once
                for at in trigger.places:
                    self._fire(trigger, at)
        if self._is_in_tick:
            self._look()
        self._call_round()
        if not (self._is_in_tick or self._queue):
            self._rounds = self._following = 0

    def _fire(self, trigger: _Trigger, at: int) -> None:
        app, own, entity = self._app, trigger.own, trigger.entity
        if at in own.spent or at >= len(own.items):
            return
        firing = Firing(rule := own.items[at], entity, trigger.other, self._place(entity))

        def fire() -> None:
            if rule.only_if and not self._actor.is_on(firing, rule.only_if):
                return
            if rule.unless and self._actor.is_on(firing, rule.unless):
                return
            if rule.once:
                self._spend(trigger, [at])
            if ticks := round(rule.after * app.settings.tick_rate):
                app.spawn_built([[WaitingRule(rule, app.tick + ticks, *firing[1:])]])
            else:
                self._actor.act(firing)

        warning_of(fire, f"a rule of {self._name(entity)} was left undone")

    def _act(self, firing: Firing) -> None:
        outcome = f"a rule of {self._name(firing.entity)} was left undone"
        warning_of(lambda: self._actor.act(firing), outcome)

    def _spend(self, trigger: _Trigger, places: list[int]) -> None:
        trigger.own.spent = tuple(sorted({*trigger.own.spent, *places}))
        self._app.mark_changed(trigger.entity)

    def _stop(self, queue: list[_Trigger]) -> None:
        names = dict.fromkeys(
            f"`when: {each.own.items[at].when}` of {self._name(each.entity)}"
            for each in queue[:3]
            for at in each.places
            if at < len(each.own.items)
        )
        for trigger in queue:
            self._spend(trigger, trigger.places)
        warn(f"rules kept setting each other off, so these are switched off: {', '.join(names)}")

    def _name(self, entity: int) -> str:
        return (
            f"'{self._app.path(entity)}'" if self._app.exists(entity) else "an entity that has gone"
        )
