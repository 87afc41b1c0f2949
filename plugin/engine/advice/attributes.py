"""Checks assignments to an engine. A game may keep its own things there, so only slips count."""

import difflib

from ...ecs import Settings
from ...psr import record_of
from ...psr.errors import warn

_SWITCHES = ("paused", "time_scale", "max_catch_up")
_LIKENESS = 0.85


def warn_of_mistyped_attribute(engine: object, name: str) -> None:
    """Warns if a new attribute of an engine looks like a slip for a setting or a switch."""
    is_a_games_subclass = not type(engine).__module__.startswith("shardkit.")
    if name in vars(engine) or name in _SWITCHES or is_a_games_subclass:
        return
    if name in record_of(Settings).fields:
        warn(f"engine.{name} has no effect; set engine.settings.{name}")
    elif alike := difflib.get_close_matches(name, _SWITCHES, 1, _LIKENESS):
        warn(f"engine.{name} has no effect; did you mean engine.{alike[0]}?")
