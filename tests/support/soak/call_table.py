"""The table of the calls that a soak makes. Each entry gives a function and its arguments."""

from collections.abc import Callable
from typing import NamedTuple

import shardkit as sk


class Call(NamedTuple):
    prepare: Callable
    weight: float
    waits: bool
    """In a tick it is put off, and so is its refusal."""
    is_partial: bool
    """It stands for several calls, of which some may be refused and the rest not."""


class Keywords(dict):
    """As the last of a call's arguments."""


CALLS = {}


def call(weight=1.0, waits=False, is_partial=False):
    def register(prepare):
        CALLS[prepare.__name__] = Call(prepare, weight, waits, is_partial)
        return prepare

    return register


def describe(function, *arguments):
    shown = ("..." if isinstance(own, sk.Snapshot) else repr(own)[:600] for own in arguments)
    return f"{getattr(function, '__name__', function)}({', '.join(shown)})"
