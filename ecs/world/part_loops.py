"""The loops that update parts. They run for every part in every tick, so each is kept bare."""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any

Fail = Callable[[Any, Exception], None]
Loop = Callable[[list[Any], float, Fail], None]


def update_unlinked(parts: list[Any], dt: float, fail: Fail) -> None:
    for part in parts:
        try:
            if part._running:
                part.update(dt)
        except Exception as error:
            fail(part, error)


def update_linked(steps: list[Any], dt: float, fail: Fail) -> None:
    """A step is a part, and a function for each of its links."""
    for part, pulls in steps:
        try:
            if part._running:
                for pull in pulls:
                    pull()
                part.update(dt)
        except Exception as error:
            fail(part, error)


def _update_wired(steps: list[Any], dt: float, fail: Fail) -> None:
    for part, source, rest in steps:
        try:
            if part._running:
                part.the_input = source.the_output if source.active else rest
                part.update(dt)
        except Exception as error:
            fail(part, error)


@functools.lru_cache(maxsize=256)
def update_wired(output: str, input_: str) -> Loop:
    """For parts whose one link takes a controller's output as it is. A step is the part, that
    controller, and the input's resting value.

    The two names are put into a copy of the loop: `getattr` and `setattr` would slow it.
    """
    code, names = _update_wired.__code__, {"the_output": output, "the_input": input_}
    renamed = tuple(sys.intern(str(names.get(name, name))) for name in code.co_names)
    return types.FunctionType(code.replace(co_names=renamed), globals())
