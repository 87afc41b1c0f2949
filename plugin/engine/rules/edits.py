"""When a list of rules is edited, each rule keeps its own history, wherever it now stands."""

import dataclasses
from collections.abc import Sequence

from ...ecs import App
from .rule import Rule, Rules, WaitingRule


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
