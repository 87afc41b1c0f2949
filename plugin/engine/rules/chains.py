"""Tells rules that set each other off for ever from rules that merely have much to do.

Despawning uses entities up, so it always ends. Only three things let a chain renew itself: a
spawn, a respawn and a flag that is raised again. A chain that keeps coming back to the same one,
with nothing in between that could decide otherwise, can never end. One that does pass conditions
is given a long run first.
"""

from ...psr.links import is_link
from .rule import Chain, Firing, Rule

_MOST_LAPS = 2
"""A chain with no conditions may come to the same renewal this often."""
_LONGEST = 10_000
"""No chain may have more renewals than this."""
_REMEMBERED = 64
"""A chain remembers this many of its latest renewals."""
_DEEP = 3
_MOST_DEEP_ONES = 20_000
"""This many firings may wait at the end of chains of `_DEEP` renewals or more."""


def passed_on(firing: Firing) -> Chain:
    """Returns the chain that leads to whatever a firing sets off."""
    return Chain(firing.chain.length) if _could_end_a_chain(firing.rule) else firing.chain


def extended(firing: Firing, renewal: str) -> Chain:
    """Returns the chain that leads through a firing's spawn, respawn or flag, named `renewal`."""
    chain = passed_on(firing)
    return Chain(chain.length + 1, (*chain.latest[-_REMEMBERED:], renewal))


def is_endless(firing: Firing) -> bool:
    """Whether what led to a firing is taken for a loop."""
    latest = firing.chain.latest
    goes_round = bool(latest) and latest.count(latest[-1]) > _MOST_LAPS
    return firing.chain.length > _LONGEST or (goes_round and not _could_end_a_chain(firing.rule))


def split_off_flood(waiting: list[Firing]) -> tuple[list[Firing], list[Firing]]:
    """Returns those that may go on waiting, and those that multiply faster than they are done."""
    deep = [firing for firing in waiting if firing.chain.length >= _DEEP]
    if len(deep) <= _MOST_DEEP_ONES:
        return waiting, []
    return [firing for firing in waiting if firing.chain.length < _DEEP], deep


def _could_end_a_chain(rule: Rule) -> bool:
    """Whether what the rule does depends on values that may change from lap to lap."""
    copies_a_value = any(map(is_link, rule.set.values()))
    return bool(rule.only_if or rule.unless or rule.add or copies_a_value)
