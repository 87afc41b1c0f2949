"""Every refusal is a `ShardkitError`."""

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
STOCK_PREFIX = "shardkit_"


_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With escapes in place of what would steer a terminal. Only line breaks stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def warn(message: str) -> None:
    """Issues a `RuntimeWarning`, where raising would end the game or refuse what is only useless.

    It points at the line of the game's that led to it.
    """
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("shardkit.", "contextlib")):
        level, frame = level + 1, frame.f_back
    warnings.warn(printable(message), RuntimeWarning, stacklevel=level)


class ShardkitError(Exception):
    """The base of every error that shardkit raises on purpose."""

    def __str__(self) -> str:
        return printable(super().__str__())


class CheckpointError(ShardkitError):
    """State that cannot be saved or restored."""


@dataclass(frozen=True)
class Problem:
    """One mistake: what is wrong, where it was written and which field it is in."""

    message: str
    place: Place | None = None
    path: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = (str(self.place or ""), ".".join(self.path), self.message)
        return printable(" ".join(": ".join(part for part in parts if part).splitlines()))


class UnknownName(Problem):
    """A name of nothing. It is not reported while a file that might define it is unreadable."""


class FollowOnProblem(Problem):
    """Follows from another problem, and so is not reported."""


class SceneError(ShardkitError):
    """A scene, or a value given to `spawn` or `set`, that is refused. One line per problem."""

    salvaged: Any = None
    """The plain data of what could be read all the same, so that it can be checked further."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    @classmethod
    def at(cls, value: object, message: str, *path: str) -> Self:
        """An error that points at `value`, if that came from a file."""
        return cls(Problem(message, place_of(value), path))

    @classmethod
    def salvaging(cls, data: Any, problems: Iterable[Problem]) -> Self:
        """An error that also holds what could be read in spite of the problems."""
        error = cls(*problems)
        error.salvaged = data
        return error

    def dangling(self) -> Self:
        """The same problems, marked as names of nothing."""
        return type(self)(*(UnknownName(p.message, p.place, p.path) for p in self.problems))

    def within(self, key: object, *fallbacks: object) -> list[Problem]:
        """The problems as the container of `key` reports them."""
        place = place_of(key, *fallbacks)
        return [replace(p, path=(str(key), *p.path), place=p.place or place) for p in self.problems]


class LimitError(SceneError):
    """Input past a stated limit. Reading stops at once."""


class GoneError(SceneError):
    """A call on an entity or a component that has left the world."""


@contextlib.contextmanager
def within(key: object, *fallbacks: object) -> Iterator[None]:
    """A `SceneError` from the block comes out as one about the field `key`."""
    try:
        yield
    except SceneError as error:
        raise SceneError(*error.within(key, *fallbacks)) from None


def reason_of(error: Exception) -> str:
    """The system's words for why a file could not be used, without its number or its path."""
    return str(getattr(error, "strerror", None) or error).lower()


def expected(what: str, value: object, hint: str = "") -> SceneError:
    """An error that says "expected `what`, got `value`", at the place where that was written."""
    return SceneError.at(value, f"expected {what}, got {show(value)}{hint}")


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest one, or the choices."""
    choices = sorted(map(str, known))
    folded = {choice.casefold(): choice for choice in choices[:2000]}
    close = difflib.get_close_matches(_plain(name), folded, n=1)
    if close:
        return f"; did you mean '{folded[close[0]]}'?"
    if not (choices := [each for each in choices if not each.startswith(STOCK_PREFIX)]):
        return ""
    more = ", ..." if len(choices) > 16 else ""
    return f"; choose from {', '.join(choices[:16])}{more}"


def _plain(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)[:100]).casefold()


def unknown(what: str, name: object, known: Iterable[str]) -> SceneError:
    """An error that points at a name, and suggests the nearest known one."""
    hint = suggest(name, known)
    if isinstance(name, str) and "\N{NO-BREAK SPACE}" in name:
        hint = "; it has a no-break space in it: retype that as a plain one"
    elif isinstance(name, str) and ":" in name:
        hint = "; put a space after the colon"
    elif isinstance(name, str) and name.isdigit():
        hint = "; decimals take a point, not a comma"
    return SceneError.at(name, f"unknown {what} {show(name)}{hint}")
