"""The errors that shardkit raises, and the functions that word their messages."""

import contextlib
import difflib
import inspect
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from .source import Place, place_of, show

MAX_PROBLEMS = 100
"""Reading a value stops once it has found this many problems."""
STOCK_PREFIX = "shardkit_"
"""A stock type gets this before its name when a game's own type takes that name."""

_MAX_NAMES_COMPARED = 2000
_MAX_CHOICES_SHOWN = 16
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Returns the text with escapes for characters that would steer a terminal.

    Line breaks are kept.
    """
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def warn(message: str) -> None:
    """Issues a `RuntimeWarning` that points at the line of the game's that led to it.

    It is for when raising would end the game, or would refuse what is only useless.
    """
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("shardkit.", "contextlib")):
        level += 1
        frame = frame.f_back
    warnings.warn(printable(message), RuntimeWarning, stacklevel=level)


class ShardkitError(Exception):
    """The base of every error that shardkit raises on purpose."""

    def __str__(self) -> str:
        return printable(super().__str__())


class CheckpointError(ShardkitError):
    """Raised for state that cannot be saved or restored."""


@dataclass(frozen=True)
class Problem:
    """One mistake: what is wrong, where it was written and which field it is in."""

    message: str
    """It says what is wrong."""
    place: Place | None = None
    """This is where the mistake was written, if that was in a file."""
    path: tuple[str, ...] = ()
    """These keys lead to the field, outermost first."""

    def __str__(self) -> str:
        parts = (str(self.place or ""), ".".join(self.path), self.message)
        text = ": ".join(part for part in parts if part)
        return printable(" ".join(text.splitlines()))


class UnknownName(Problem):
    """A name that refers to nothing.

    It is not reported while a file that might define it is unreadable.
    """


class FollowOnProblem(Problem):
    """A problem that only follows from another one, and so is not reported."""


class SceneError(ShardkitError):
    """Raised when a scene, or a value given to `spawn` or `set`, is refused.

    Its message has one line for each problem.
    """

    salvaged: Any = None
    """It holds the plain data that could be read all the same, for further checks."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(given) if isinstance(given, str) else given for given in problems]
        """This lists every mistake that was found."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def at(cls, value: object, message: str, *path: str) -> Self:
        """Returns an error that points at where `value` was written, if that was in a file."""
        return cls(Problem(message, place_of(value), path))

    @classmethod
    def salvaging(cls, data: Any, problems: Iterable[Problem]) -> Self:
        """Returns an error that also holds what could be read in spite of the problems."""
        error = cls(*problems)
        error.salvaged = data
        return error

    def dangling(self) -> Self:
        """Returns an error with the same problems, each marked as a name that refers to nothing."""
        marked = (
            UnknownName(problem.message, problem.place, problem.path) for problem in self.problems
        )
        return type(self)(*marked)

    def within(self, key: object, *fallbacks: object) -> list[Problem]:
        """Returns the problems with `key` put at the front of their paths.

        A problem with no place gets that of `key`, or else of the first fallback that has one.
        """
        place = place_of(key, *fallbacks)
        return [
            replace(problem, path=(str(key), *problem.path), place=problem.place or place)
            for problem in self.problems
        ]


class LimitError(SceneError):
    """Raised for input that is past a stated limit. Reading stops at once."""


class GoneError(SceneError):
    """Raised by a call on an entity or a component that has left the world."""


@contextlib.contextmanager
def within(key: object, *fallbacks: object) -> Iterator[None]:
    """Raises any `SceneError` from the `with` block again, as one about the field `key`."""
    try:
        yield
    except SceneError as error:
        raise SceneError(*error.within(key, *fallbacks)) from None


def reason_of(error: Exception) -> str:
    """Returns the system's words for why a file could not be used, without number or path."""
    return str(getattr(error, "strerror", None) or error).lower()


def expected(what: str, value: object, hint: str = "") -> SceneError:
    """Returns an error that says "expected `what`, got `value`", and points at the value."""
    return SceneError.at(value, f"expected {what}, got {show(value)}{hint}")


def suggest(name: object, known: Iterable[str]) -> str:
    """Returns the end of a message about an unknown name: the nearest one, or else the choices."""
    choices = sorted(map(str, known))
    by_folded = {choice.casefold(): choice for choice in choices[:_MAX_NAMES_COMPARED]}
    folded_name = unicodedata.normalize("NFKC", str(name)[:100]).casefold()
    nearest = difflib.get_close_matches(folded_name, by_folded, n=1)
    if nearest:
        return f"; did you mean '{by_folded[nearest[0]]}'?"
    offered = [choice for choice in choices if not choice.startswith(STOCK_PREFIX)]
    if not offered:
        return ""
    more = ", ..." if len(offered) > _MAX_CHOICES_SHOWN else ""
    return f"; choose from {', '.join(offered[:_MAX_CHOICES_SHOWN])}{more}"


def unknown(what: str, name: object, known: Iterable[str]) -> SceneError:
    """Returns an error that points at an unknown name, and suggests the nearest known one."""
    hint = suggest(name, known)
    if isinstance(name, str) and "\N{NO-BREAK SPACE}" in name:
        hint = "; it has a no-break space in it: retype that as a plain one"
    elif isinstance(name, str) and ":" in name:
        hint = "; put a space after the colon"
    elif isinstance(name, str) and name.isdigit():
        hint = "; decimals take a point, not a comma"
    return SceneError.at(name, f"unknown {what} {show(name)}{hint}")
