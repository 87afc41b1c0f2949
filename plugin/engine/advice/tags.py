"""Notices a tag that is asked for, and that nothing has.

A game may give a tag at any time, so one that is merely absent is no mistake. While the game runs,
only one that looks like a slip for a known name is pointed out.
"""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...ecs.catalog import Current
from ...psr import Problem
from ...psr.errors import suggest
from ...psr.names import composed
from ...systems.control import Referee
from ...systems.control.combat.gunner import Gunner
from ...systems.control.goals import TriggerZone
from ...systems.destruction import Destructible, TileGrid
from ..rules.rule import Rules
from .idle_fields import Keys

_REMEMBERED = 2000
_LIKENESS = 0.8
_SERIAL = re.compile(r"(\d+|[_\- ].)$")
"""By such an ending `enemy2` and `team_b` differ from their siblings, which is no slip."""


def tags_asked_by(owner: Any) -> Iterator[tuple[Keys, str]]:
    """Yields each tag that a component or a part waits for, with the way to its field."""
    if isinstance(owner, Rules):
        for index, rule in enumerate(owner.items):
            if rule.by:
                yield ("items", str(index), "by"), rule.by
    elif isinstance(owner, Destructible):
        yield from ((("damaged_by",), tag) for tag in owner.damaged_by or ())
    elif isinstance(owner, Gunner | TriggerZone) and owner.tag:
        yield ("tag",), owner.tag
    elif isinstance(owner, Referee) and owner.targets != Referee.targets:
        yield ("targets",), owner.targets


def tags_given_by(owner: Any) -> Iterable[str]:
    """Returns the tags that a component will give to entities later."""
    if isinstance(owner, Destructible):
        return owner.rubble.tags or ()
    if isinstance(owner, TileGrid):
        return [tag for kind in owner.kinds for tag in kind.tags]
    return ()


class TagLedger:
    """The latest tags and names that entities have had, and the tags that are still waited for."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self._tags: dict[str, None] = {}
        self._names: dict[str, None] = {}
        self._prefabs_in_use: dict[str, None] = {}
        self._waited_for: dict[str, Problem] = {}

    def note_tags(self, tags: Iterable[str]) -> None:
        """Takes note that these tags are in use."""
        for tag in tags:
            _remember(self._tags, composed(tag), None)

    def note_name(self, name: str) -> None:
        """Takes note that an entity has this name."""
        _remember(self._names, composed(name), None)

    def note_prefab_in_use(self, name: str) -> None:
        """Takes note that an entity has been made from this prefab."""
        _remember(self._prefabs_in_use, composed(name), None)

    def wait_for(self, tag: str, where: Problem) -> None:
        """Takes note that a filter asks for a tag. `where` has its place and its path."""
        tag = composed(tag)
        if tag not in self._tags and tag not in self._waited_for:
            _remember(self._waited_for, tag, where)

    def unmet(self, only_slips: bool) -> list[Problem]:
        """Returns a problem for each tag that is waited for in vain, which is then forgotten."""
        if not self._waited_for:
            return []
        self._note_present_tags()
        problems = []
        for tag, where in list(self._waited_for.items()):
            if tag in self._tags:
                del self._waited_for[tag]
            elif tag in self._prefabs() and not self._is_a_name(tag):
                continue  # none has been made, and one that a Tiled map makes has that tag
            elif not only_slips or self._is_slip(tag):
                del self._waited_for[tag]
                message = f"nothing has the tag '{tag}'{self._hint(tag)}"
                problems.append(replace(where, message=message))
        return problems

    def why_unknown(self, name_or_tag: str) -> str | None:
        """Returns what to say of a word that has been no entity's name or tag, or else None."""
        word = composed(name_or_tag)
        if word in self._tags or word in self._names:
            return None
        self._note_present_tags()
        names = {composed(record.name or "") for record in self._current.world.records.values()}
        if word in self._tags or word in names:
            self.note_name(word)
            return None
        known = {*self._tags, *self._names, *names} - {""}
        return f"nothing has the name or the tag '{word}'{suggest(word, known)}"

    def _note_present_tags(self) -> None:
        self.note_tags(self._current.world.tags_in_use())
        for prefab in self._prefabs().values():
            self.note_tags(_tags_in(prefab))

    def _prefabs(self) -> Mapping[str, Any]:
        return self._current.definitions.sections.get("prefabs", {})

    def _is_a_name(self, tag: str) -> bool:
        return tag in self._names or tag in self._prefabs_in_use

    def _is_slip(self, tag: str) -> bool:
        return self._is_a_name(tag) or any(_looks_like(tag, known) for known in self._tags)

    def _hint(self, tag: str) -> str:
        if alike := [known for known in self._tags if _looks_like(tag, known)]:
            return suggest(tag, alike)
        if self._is_a_name(tag):
            return f"; that is a name, so give the thing `tags: {tag}`"
        return "; give it to an entity, unless the game does so later"


def _looks_like(tag: str, known: str) -> bool:
    tag = tag.casefold()
    known = known.casefold()
    if tag == known:
        return True
    if abs(len(tag) - len(known)) > 1 or _SERIAL.sub("", tag) == _SERIAL.sub("", known):
        return False
    is_shuffled = len(tag) > 3 and sorted(tag) == sorted(known)
    return is_shuffled or difflib.SequenceMatcher(None, tag, known).ratio() >= _LIKENESS


def _tags_in(description: Mapping[str, Any]) -> Iterator[str]:
    yield from description.get("tags", ())
    for child in description.get("children", {}).values():
        yield from _tags_in(child)


def _remember(latest: dict[str, Any], key: str, value: Any) -> None:
    """Adds an item, and forgets the oldest if there are too many."""
    latest[key] = value
    if len(latest) > _REMEMBERED:
        del latest[next(iter(latest))]
