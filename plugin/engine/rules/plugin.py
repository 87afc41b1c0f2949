"""Registers `rules`, and keeps the runner in step with each entity's list of them."""

import dataclasses
from collections.abc import Callable

from ...ecs import App, Order, Phase, ReloadEvent, RestoreEvent, TickEndEvent
from ...ecs.app import core_of
from .edits import inherit_history, revise_waiting, successors
from .listeners import RuleListeners
from .paths import RulePaths
from .rule import Rule, RuleBacklog, Rules, WaitingRule
from .runner import NextRound, RuleRunner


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
