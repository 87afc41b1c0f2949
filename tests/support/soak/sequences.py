"""Makes a seed's sequence of calls, and shrinks one that fails."""

import multiprocessing
import random
import traceback
from typing import NamedTuple

from . import breaking_calls, calls  # noqa: F401  (which fill the table)
from .call_table import CALLS
from .game import HOSTINGS, PLACES, Game

LENGTH = 100
_PATIENCE = 90
"""Seconds."""


class Failure(NamedTuple):
    place: tuple
    report: str
    steps_taken: int


def sequence(seed):
    """Each step has its own seed, so that the others can be left out."""
    chance = random.Random(seed)
    # A run that favours a few calls finds what they do to each other.
    weights = [call.weight * chance.choice((0.3, 1, 1, 6)) for call in CALLS.values()]
    names = chance.choices(list(CALLS), weights, k=LENGTH)
    places = chance.choices(list(PLACES), list(PLACES.values()), k=LENGTH)
    steps = [(*pair, chance.randrange(10**6)) for pair in zip(names, places, strict=True)]
    return HOSTINGS[seed % len(HOSTINGS)], steps


def play(hosting, steps, taken=None):
    """Raises if a law is broken, and returns what the game has covered."""
    with Game(hosting) as game:
        for name, place, seed in steps:
            if taken is not None:
                taken.append(game.log)
            game.make(CALLS[name], place, random.Random(seed))
        game.finish()
    return game.covered


def failure_of(hosting, steps):
    taken = []
    try:
        play(hosting, steps, taken)
    except Exception as error:
        cause = error
        while cause.__cause__ is not None:
            cause = cause.__cause__
        frames = traceback.extract_tb(cause.__traceback__)
        lines = [f"  {line}" for line in (taken[-1][-6:] if taken else ())]
        lines += [
            f"  {own.filename.rpartition('/')[2]}:{own.lineno} {own.name}" for own in frames[-7:]
        ]
        report = "\n".join([*lines, f"  {type(error).__name__}: {str(error)[:500]}"])
        # Checks share their helpers, so the line that called the helper tells them apart.
        place = type(cause).__name__, *((frame.filename, frame.lineno) for frame in frames[-2:])
        return Failure(place, report, len(taken))
    return None


def failure_apart(hosting, steps):
    """In a process of its own, so that an abort or a hang is a failure like any other."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=lambda: theirs.send(failure_of(hosting, steps)))
    process.start()
    process.join(_PATIENCE)
    if process.exitcode == 0:
        return ours.recv()
    process.kill()
    cause = "it hangs" if process.exitcode is None else f"it ends with {process.exitcode}"
    return Failure((cause,), f"  {cause}", len(steps))


def shrunk(hosting, steps, failure, run=failure_of):
    """Leaves out ever shorter stretches, for as long as it still fails in the same place."""
    steps = steps[: failure.steps_taken]
    size = len(steps)
    while size := size // 2:
        for start in reversed(range(0, len(steps), size)):
            trial = steps[:start] + steps[start + size :]
            if (again := run(hosting, trial)) and again.place == failure.place:
                steps, failure = trial, again
    return steps, failure
