"""Registers `rules`, keeps the runner in step with each entity's list, and passes it events."""

import collections
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...ecs import App, Handle, Order, Phase, ReloadEvent, RestoreEvent, TickEndEvent
from ...ecs.app import core_of
from ...systems.control import DeathEvent, HurtEvent, MatchEvent
from ...systems.destruction import BlastEvent, DestroyedEvent, SplitEvent, UnmountedEvent
from ...systems.fire import IgnitedEvent
from ...systems.physics import CollisionBeginEvent, CollisionEndEvent, Impact, SettledEvent
from .paths import RulePaths
from .rule import Chain, Rule, RuleBacklog, Rules, WaitingRule
from .runner import NextRound, RuleRunner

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
    "unmounted": (UnmountedEvent,),
    "ignited": (IgnitedEvent,),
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


class _RuleHooks:
    """The hooks that run when an entity's rules are added, edited or removed."""

    def __init__(self, app: App, paths: RulePaths, runner: RuleRunner) -> None:
        self._app = app
        self._status = core_of(app).status
        self._paths = paths
        self._runner = runner
        self._listeners = RuleListeners(app, runner)
        self._items: dict[int, tuple[Rule, ...]] = {}
        """This has each entity's list as it was last seen, to compare an edit with."""
        self._scopes_left: dict[int, dict[str, int]] = {}
        """These are the scopes of rules removed in this tick, which a reset may bring back."""

    def begin_tick(self, *_: object) -> None:
        """Forgets what was kept only for the last tick."""
        self._scopes_left.clear()
        self._runner.begin_tick()
        self._listeners.stop_idle()

    def add(self, entity: int, rules: Rules) -> None:
        """Starts to follow an entity's new rules."""
        if not self._app.restoring:
            rules.scopes = self._scopes_left.pop(entity, {})
        self._take_in(entity, rules)

    def edit(self, entity: int, rules: Rules, _: str) -> None:
        """Follows an edit to an entity's rules."""
        if not self._status.reloading:  # `keep_history` follows a reload's edits, at its end
            earlier = dataclasses.replace(rules, items=self._items[entity])
            self._follow_edit(entity, earlier, rules)

    def keep_history(self, entity: int, rules: Rules) -> Callable[[Rules], None]:
        """Runs before a hot reload, and returns the function that follows its edits afterward."""
        earlier = dataclasses.replace(rules)

        def after_reload(reloaded: Rules) -> None:
            self._follow_edit(entity, earlier, reloaded, is_new=reloaded is not rules)

        return after_reload

    def _follow_edit(self, entity: int, earlier: Rules, rules: Rules, is_new: bool = False) -> None:
        """Carries each rule's history over from `earlier`, and fires any new `start` rules."""
        if earlier.items == rules.items and not is_new:
            return
        moves = successors(earlier.items, rules.items)
        inherit_history(earlier, rules, moves)
        revise_waiting(self._app, entity, earlier.items, rules.items, moves)
        self._take_in(entity, rules)
        self._app.mark_changed(entity)
        for index, rule in enumerate(rules.items):
            if rules.started and rule.when == "start" and index not in moves.values():
                self._runner.start_rule(entity, rules, index)

    def _take_in(self, entity: int, rules: Rules) -> None:
        """Tells the runner and the listeners of an entity's present rules."""
        self._items[entity] = rules.items
        if not self._app.restoring:
            self._paths.locate(entity, rules)
        self._runner.note_rules(entity, rules)
        self._listeners.note_rules(entity, rules)

    def despawn(self, entity: int, rules: Rules) -> None:
        """Sets off the `gone` rules of an entity that is being despawned."""
        if not self._status.reloading:  # an entity that is deleted from the scene never was
            self._runner.note_gone(entity, rules)

    def remove(self, entity: int, rules: Rules) -> None:
        """Stops following an entity's rules."""
        self._items.pop(entity, None)
        self._scopes_left[entity] = rules.scopes
        self._runner.note_rules(entity, None)
        self._listeners.note_rules(entity, None)

    def drop_actions_of_the_deleted(self, event: ReloadEvent) -> None:
        """Drops the delayed actions of the entities that a hot reload has deleted."""
        deleted = set(event.removed)
        waiting = self._app.query(WaitingRule)
        if holders := [holder for holder, actions in waiting if actions.entity in deleted]:
            self._app.despawn_all(holders)


def rules_plugin(app: App) -> None:
    """Registers `rules`, and runs them unless this is a mirror."""
    app.register_component("rules", Rules, announced=True)
    app.register_component("waiting_rule", WaitingRule, announced=True)
    app.register_component("rule_backlog", RuleBacklog, announced=True)
    if not app.simulates:
        return
    paths = RulePaths(app)
    runner = RuleRunner(app, paths)
    hooks = _RuleHooks(app, paths, runner)
    app.watch(
        Rules,
        added=hooks.add,
        edited=hooks.edit,
        reloading=hooks.keep_history,
        despawned=hooks.despawn,
        removed=hooks.remove,
    )
    app.add_system(hooks.begin_tick, Phase.INPUT, order=Order.JUST_BEFORE, name="rules: begin")
    app.add_system(runner.end_systems, Phase.LISTENERS, name="rules")
    app.on(NextRound, runner.run_round)
    app.on(TickEndEvent, runner.end_tick, order=Order.RULE_BOOKS)
    app.on(RestoreEvent, runner.forget_firings, order=Order.RULE_BOOKS)
    app.on(ReloadEvent, hooks.drop_actions_of_the_deleted)


def successors(old: Sequence[Rule], new: Sequence[Rule]) -> dict[int, int]:
    """Maps the place of each old rule that is still there, perhaps edited, to its new place.

    Rules with the same `when` are paired, the most alike first.
    """
    candidates = sorted(
        (_differences(before, after), old_place, new_place)
        for old_place, before in enumerate(old)
        for new_place, after in enumerate(new)
        if before.when == after.when
    )
    moves: dict[int, int] = {}
    taken: set[int] = set()
    for _, old_place, new_place in candidates:
        if old_place not in moves and new_place not in taken:
            moves[old_place] = new_place
            taken.add(new_place)
    return moves


def _differences(before: Rule, after: Rule) -> int:
    """Returns the number of fields in which two rules differ."""
    names = (field.name for field in dataclasses.fields(Rule))
    return sum(getattr(before, name) != getattr(after, name) for name in names)


def inherit_history(earlier: Rules, rules: Rules, moves: dict[int, int]) -> None:
    """Gives `rules` the state of `earlier`. `moves` is what `successors` gave for the two."""
    fired = {moves[place] for place in (*earlier.fired, *earlier.spent) if place in moves}
    # A rule that was switched off as a loop gets another chance once it has been edited.
    still_spent = {
        moves[place]
        for place in earlier.spent
        if place in moves and earlier.items[place] == rules.items[moves[place]]
    }
    rules.fired = tuple(sorted(fired))
    rules.spent = tuple(sorted(still_spent | {place for place in fired if rules.items[place].once}))
    rules.on = tuple(sorted(moves[place] for place in earlier.on if place in moves))
    rules.started = earlier.started
    rules.scopes = earlier.scopes


def revise_waiting(
    app: App, entity: int, old: Sequence[Rule], new: Sequence[Rule], moves: dict[int, int]
) -> None:
    """Makes an entity's delayed actions follow the edits to their rules, or go with them."""
    tick_rate = app.settings.tick_rate
    for holder, waiting in app.query(WaitingRule):
        if waiting.entity != entity or waiting.rule is None or waiting.rule not in old:
            continue
        place = moves.get(old.index(waiting.rule))
        if place is None:
            app.despawn(holder)
        else:
            fired_at = waiting.due - round(waiting.rule.after * tick_rate)
            waiting.rule = new[place]
            waiting.due = fired_at + round(waiting.rule.after * tick_rate)
            app.mark_changed(holder)
