"""The loops that update parts. They run for every part in every tick, so each is kept bare."""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any

Fail = Callable[[Any, Exception], None]
"""It takes a part, and the exception that the part raised."""
Loop = Callable[[list[Any], float, Fail], None]
"""It takes a list of steps, one for each part, and the time step, and updates those parts."""


def update_unlinked(parts: list[Any], dt: float, fail: Fail) -> None:
    """Updates parts that have no linked input. A step is the part itself."""
    for part in parts:
        try:
            if part._running:
                part.update(dt)
        except Exception as error:
            fail(part, error)


def update_linked(steps: list[Any], dt: float, fail: Fail) -> None:
    """Fills each part's inputs, and updates it.

    A step is the part, and a function for each of its links.
    """
    for part, pulls in steps:
        try:
            if part._running:
                for pull in pulls:
                    pull()
                part.update(dt)
        except Exception as error:
            fail(part, error)


def _update_wired(steps: list[Any], dt: float, fail: Fail) -> None:
    """This is the template for `update_wired`, which replaces `the_input` and `the_output`."""
    for part, source, rest in steps:
        try:
            if part._running:
                part.the_input = source.the_output if source.active else rest
                part.update(dt)
        except Exception as error:
            fail(part, error)


@functools.lru_cache(maxsize=256)
def update_wired(output: str, input_: str) -> Loop:
    """Returns a loop for parts whose one link takes a controller's output as it is.

    A step is the part, that controller, and the input's resting value. The two ports' names are
    put into a copy of the template's code, since `getattr` and `setattr` would slow it.
    """
    template = _update_wired.__code__
    port_names = {"the_output": output, "the_input": input_}
    names = tuple(sys.intern(str(port_names.get(name, name))) for name in template.co_names)
    return types.FunctionType(template.replace(co_names=names), globals())
