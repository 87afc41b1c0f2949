"""Fires rules in rounds: what one round sets off is the next.

A tick has room for only so much that follows from its first round. The rest waits in the backlog,
and is done in the next ticks.
"""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from ...ecs import App, Transform
from ...ecs.catalog import Address
from ...psr import Plain, ShardkitError, Vec2
from ...psr.errors import warn
from ...psr.names import spellings
from ...systems.destruction.model import tags_of
from ...systems.physics import Physics
from .actor import Actor
from .chains import extended, is_endless, split_off_flood
from .flags import Flags
from .paths import RulePaths
from .rule import Chain, Firing, RuleBacklog, Rules, WaitingRule

_MOST_ROUNDS = 50
_ROOM = 2000
"""A tick has room for this many firings and spawns, besides those of its first round."""


@dataclass(frozen=True)
class NextRound:
    """The event that runs the next round, so that it comes after the events that are waiting."""


@dataclass(frozen=True)
class _Departed:
    """What is remembered of an entity with rules for the rest of the tick in which it went."""

    rules: Rules
    place: Vec2
    last_values: dict[str, Plain]


class _Backlog:
    """The firings that wait for a later tick. They are kept in components, so they are saved."""

    def __init__(self, app: App) -> None:
        self._app = app

    def take(self) -> list[Firing]:
        """Returns all that wait, and leaves none."""
        held = list(self._app.query(RuleBacklog))
        if held:
            self._app.despawn_all([entity for entity, _ in held])
        return [firing for _, backlog in held for firing in backlog.firings]

    def put(self, firings: list[Firing]) -> None:
        """Adds firings after those that wait already."""
        if firings:
            self._app.spawn_built([[RuleBacklog(tuple(firings))]])


class RuleRunner:
    """Turns what happens into firings, and carries those out."""

    def __init__(self, app: App, paths: RulePaths) -> None:
        self.flags = Flags(app, paths)
        self._app = app
        self._paths = paths
        self._actor = Actor(app, paths)
        self._backlog = _Backlog(app)
        self._unstarted: dict[int, Chain] = {}
        """These entities have yet to have their first tick. Each has what led to its spawn."""
        self._gone: dict[int, _Departed] = {}
        """These entities went in this tick, and an event about one of them may yet be heard."""
        self._queue: list[Firing] = []
        self._hit: set[tuple[int, int]] = set()
        """This has the entity and the index of each `hit` rule that was set off in this tick."""
        self._writers: dict[Address, Firing] = {}
        """This has the firing that last wrote to each field, in the present round."""
        self._is_in_tick = False
        self._is_round_called = False
        self._rounds = 0
        self._room = _ROOM

    def note_rules(self, entity: int, rules: Rules | None) -> None:
        """Takes note that an entity has these rules now, or none."""
        self.flags.note(entity, rules)
        if rules is None or rules.started:
            self._unstarted.pop(entity, None)
        else:
            self._unstarted.setdefault(entity, self._actor.cause)

    def note_gone(self, entity: int, rules: Rules) -> None:
        """Runs just before an entity with rules goes, while its paths can still be found."""
        self._paths.locate(entity, rules)
        last_values = self._actor.last_values(entity, rules)
        self._gone[entity] = _Departed(rules, self._place(entity), last_values)
        if last_values and any(rule.after for rule in rules.items):
            for holder, waiting in self._app.query(WaitingRule):
                if waiting.entity == entity:
                    waiting.last_values = last_values
                    self._app.mark_changed(holder)
        self.hear("gone", entity, None, self._actor.cause)

    def forget_firings(self, *_: object) -> None:
        """Drops what was set off in a world that has since been replaced."""
        self._gone.clear()
        self._queue = []
        self._is_round_called = False

    def begin_tick(self) -> None:
        """Gives the new tick its room."""
        self._gone.clear()
        self._hit.clear()
        self._is_in_tick = True
        self._is_round_called = False
        self._renew_room()

    def end_systems(self, app: App, _: float) -> None:
        """Does the delayed actions that are due, and starts the tick's first round."""
        for holder, waiting in list(app.query(WaitingRule)):
            if waiting.due <= app.tick and app.exists(holder):
                app.despawn(holder)
                self._act_after_waiting(waiting)
        if backlog := self._backlog.take():
            backlog, flood = split_off_flood(backlog)
            self._switch_off(flood)
            self._queue = self._fitting(backlog) + self._queue
        self._look_for_starts_and_flags()
        self._call_round()

    def end_tick(self, _: object) -> None:
        """Notes the tick's end.

        Until the next tick, each call of the host's has room of its own.
        """
        self._is_in_tick = False
        self._renew_room()

    def hear(self, when: str, entity: int | None, other: int | None, chain: Chain) -> None:
        """Sets off those of an entity's rules that wait for an event."""
        if entity is None or (rules := self._rules_of(entity)) is None:
            return
        for index, rule in enumerate(rules.items):
            if rule.when != when:
                continue
            if rule.by is not None and tags_of(self._app, other).isdisjoint(spellings(rule.by)):
                continue
            if when == "hit" and self._is_in_tick:  # one blow may be both an impact and a hurt
                if (entity, index) in self._hit:
                    continue
                self._hit.add((entity, index))
            self._set_off(entity, rules, index, other, chain)
        self._call_round()

    def start_rule(self, entity: int, rules: Rules, index: int) -> None:
        """Has a `start` rule fire in the next tick, though its entity has started already."""
        self._backlog.put([self._firing(entity, rules, index, None, Chain())])

    def _set_off(
        self, entity: int, rules: Rules, index: int, other: int | None, chain: Chain
    ) -> None:
        if index not in rules.spent:
            self._queue.append(self._firing(entity, rules, index, other, chain))

    def _firing(
        self, entity: int, rules: Rules, index: int, other: int | None, chain: Chain
    ) -> Firing:
        return Firing(
            rule=rules.items[index],
            entity=entity,
            other=other,
            place=self._place(entity),
            scopes=rules.scopes,
            index=index,
            chain=chain,
            last_values=self._last_values(entity),
        )

    def _last_values(self, entity: int) -> dict[str, Plain]:
        return self._gone[entity].last_values if entity in self._gone else {}

    def _rules_of(self, entity: int) -> Rules | None:
        if (rules := self._app.try_component(entity, Rules)) is not None:
            return rules
        return self._gone[entity].rules if entity in self._gone else None

    def _place(self, entity: int) -> Vec2:
        if self._app.has(entity, Transform):
            return self._app.service(Physics).middle(entity)
        return self._gone[entity].place if entity in self._gone else Vec2()

    def _look_for_starts_and_flags(self) -> None:
        """Sets off the rules that wait for `start` or for a flag, for which there is no event."""
        unstarted = self._unstarted
        self._unstarted = {}
        for entity in sorted(unstarted):
            rules = self._app.component(entity, Rules)
            rules.started = True
            self._app.mark_changed(entity)
            self.hear("start", entity, None, unstarted[entity])
        for entity, index, flag in list(self.flags.newly_on()):
            writer = self._writers.get(flag)
            chain = extended(writer, f"flag {entity}.{index}") if writer else Chain()
            self._set_off(entity, self.flags.waiting[entity], index, None, chain)
        self._writers.clear()

    def _renew_room(self) -> None:
        self._rounds = 0
        self._room = _ROOM

    def _call_round(self) -> None:
        """Asks for a round, if there are firings and none has been asked for."""
        if self._queue and not self._is_round_called:
            self._is_round_called = True
            self._app.poses.journal.within(False, self._app.emit, NextRound())

    def run_round(self, _: NextRound) -> None:
        """Fires what is in the queue, as far as there is room."""
        firings = self._queue
        self._queue = []
        self._is_round_called = False
        self._switch_off([firing for firing in firings if is_endless(firing)])
        firings = [firing for firing in firings if not is_endless(firing)]
        if self._rounds:
            firings = self._fitting(firings)
        self._rounds += 1
        self._fire_all(firings)
        if self._actor.is_leaving:  # what is left would be lost with the level
            self._fire_all(self._backlog.take())
        if self._is_in_tick:
            self._look_for_starts_and_flags()
        self._call_round()
        if not (self._is_in_tick or self._queue):
            self._renew_room()

    def _fitting(self, firings: list[Firing]) -> list[Firing]:
        """Returns the first ones, for which there is room. The others go to the backlog."""
        count = 0
        while count < len(firings) and self._room > 0 and self._rounds < _MOST_ROUNDS:
            spawn = firings[count].rule.spawn
            self._room -= 1 + (spawn.count if spawn else 0)
            count += 1
        self._backlog.put(firings[count:])
        return firings[:count]

    def _fire_all(self, firings: list[Firing]) -> None:
        # A coin that two heroes touch at once is taken by the first. Its rules for that one touch
        # all fire, though the first of them may despawn it.
        taken_by: dict[int, tuple[str, int | None]] = {}
        for firing in firings:
            occasion = firing.rule.when, firing.other
            if taken_by.get(firing.entity, occasion) != occasion:
                continue
            was_there = self._app.exists(firing.entity)
            with self._warning_if_refused(firing.entity):
                self._fire(firing)
            if was_there and not self._app.exists(firing.entity):
                taken_by[firing.entity] = occasion

    def _fire(self, firing: Firing) -> None:
        """Does a rule's actions or starts their wait, unless it is spent or its conditions fail."""
        app = self._app
        rule = firing.rule
        rules = self._rules_of(firing.entity)
        index = _place_in(rules, firing)
        if rules is not None and index in rules.spent:
            return
        firing = self._up_to_date(firing)
        if not self._actor.may_fire(firing):
            return
        if rules is not None and index is not None:
            self._note_fired(firing.entity, rules, index, is_spent=rule.once)
        if ticks := round(rule.after * app.settings.tick_rate):
            waiting = WaitingRule(
                rule=rule,
                due=app.tick + ticks,
                entity=firing.entity,
                other=firing.other,
                place=firing.place,
                scopes=firing.scopes,
                last_values=firing.last_values,
            )
            app.spawn_built([[waiting]])
        else:
            self._act(firing)

    def _act_after_waiting(self, waiting: WaitingRule) -> None:
        if waiting.rule is not None:
            firing = Firing(
                rule=waiting.rule,
                entity=waiting.entity,
                other=waiting.other,
                place=waiting.place,
                scopes=waiting.scopes,
                last_values=waiting.last_values,
            )
            with self._warning_if_refused(waiting.entity):
                self._act(self._up_to_date(firing))

    def _act(self, firing: Firing) -> None:
        self._actor.act(firing)
        self._writers.update(dict.fromkeys(self._actor.written, firing))

    def _up_to_date(self, firing: Firing) -> Firing:
        """Returns it with its entity's present place and scopes, as far as those are known."""
        rules = self._rules_of(firing.entity)
        if rules is None:
            return firing
        if self._app.exists(firing.entity):
            self._paths.locate(firing.entity, rules)
        return dataclasses.replace(
            firing,
            place=self._place(firing.entity),
            scopes=firing.scopes | rules.scopes,
            last_values=self._last_values(firing.entity),
        )

    def _note_fired(self, entity: int, rules: Rules, index: int, is_spent: bool) -> None:
        if is_spent or index not in rules.fired:
            rules.fired = tuple(sorted({*rules.fired, index}))
            if is_spent:
                rules.spent = tuple(sorted({*rules.spent, index}))
            self._app.mark_changed(entity)

    def _switch_off(self, firings: list[Firing]) -> None:
        """Marks the rules of these firings as spent, since they are in a loop, and warns."""
        if not firings:
            return
        for firing in firings:
            rules = self._rules_of(firing.entity)
            if rules is not None and (index := _place_in(rules, firing)) is not None:
                self._note_fired(firing.entity, rules, index, is_spent=True)
        names = dict.fromkeys(
            f"`when: {firing.rule.when}` of {self._name(firing.entity)}" for firing in firings[:3]
        )
        warn(f"rules kept setting each other off, so these are switched off: {', '.join(names)}")

    @contextlib.contextmanager
    def _warning_if_refused(self, entity: int) -> Iterator[None]:
        """Turns an error into a warning, so that a scene's mistake does not end the game."""
        try:
            yield
        except ShardkitError as error:
            warn(f"a rule of {self._name(entity)} was left undone: {error}")

    def _name(self, entity: int) -> str:
        if self._app.exists(entity):
            return f"'{self._app.path(entity)}'"
        return "an entity that has gone"


def _place_in(rules: Rules | None, firing: Firing) -> int | None:
    """Returns where a firing's rule stands now. The list may have been edited while it waited."""
    if rules is None:
        return None
    if firing.index < len(rules.items) and rules.items[firing.index] == firing.rule:
        return firing.index
    return rules.items.index(firing.rule) if firing.rule in rules.items else None
