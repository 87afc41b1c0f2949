"""Which of the game's things each entity stands in for, across despawns and restores."""

import itertools
import uuid
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pygame
import pymunk

from ...ecs import App
from ...psr import Plain
from ...systems.images import Sprite
from ...systems.physics import Body, Follower, Physics

_MOST_HELD = 1000
"""This many things with no entity are kept alive. The physics keeps as many adopted bodies."""


@dataclass(frozen=True)
class DrawnBody:
    """An adopted body, and the function that gives its present frame."""

    body: pymunk.Body
    frame: Callable[[], pygame.Surface]


class _Known(NamedTuple):
    """A thing that an entity stands in for, or once did."""

    number: int
    """It stands for the thing in a snapshot."""
    entity: int
    """This is the latest entity that stood in for the thing."""
    reference: Callable[[], Any]
    """It returns the thing, or None if that no longer exists."""


class StandIns:
    """The store that pairs entities with Sprites, Rects and `DrawnBody`s.

    The things are the game's, so a snapshot has only a number for each. An entity's id would not
    do, since after a restore the same ids are given out again. A Sprite or a Rect that has no
    entity is remembered for as long as the game itself keeps it.
    """

    def __init__(self, app: App) -> None:
        self.things: dict[int, Any] = {}
        """This has each entity's thing. After a restore it is empty until `pair_restored`."""
        self._app = app
        self._run = ""
        """This random name tells our numbers from those of another engine."""
        self._numbers = itertools.count()
        self._known: dict[int, _Known] = {}
        """The keys are the things' `id`s."""
        self._held: dict[int, None] = {}
        """This has the `id` of each known thing that we keep alive, the longest unused first."""
        self._restored: Plain = None
        """This is what `save` returned for a restored world, or None once that is paired.

        It is empty for a file of release 0.2.0, which saved no such list.
        """
        self._before_restore: list[Any] = []
        """This keeps alive, until they are paired again, the things that only we were holding."""
        app.register_store("shardkit_stand_ins", self, hashed=False, local=True)

    def add(self, entity: int, thing: Any) -> None:
        """Makes an entity stand in for a thing."""
        if not self._run:
            self._run = uuid.uuid4().hex
        self.things[entity] = thing
        key = id(thing)
        if known := self._known.get(key):
            self._known[key] = known._replace(entity=entity)
        else:
            self._known[key] = _Known(next(self._numbers), entity, self._reference_to(thing))

    def _reference_to(self, thing: Any) -> Callable[[], Any]:
        """Returns a weak reference, or a strong one if the game is unlikely to hold the thing."""
        key = id(thing)
        known = self._known
        allows_weak_references = type(thing).__weakrefoffset__ != 0
        if allows_weak_references and not isinstance(thing, DrawnBody):
            return weakref.ref(thing, lambda _: known.pop(key, None))
        self._held[key] = None
        return lambda: thing

    def drop_despawned(self) -> None:
        """Lets go of the things whose entities have been despawned."""
        gone = [entity for entity in self.things if not self._app.exists(entity)]
        for entity in gone:
            key = id(self.things.pop(entity))
            if key in self._held:
                self._held[key] = self._held.pop(key)  # moves it to the end
        if gone:
            self._hold_at_most(_MOST_HELD)

    def _hold_at_most(self, count: int) -> None:
        """Forgets the longest unused of the things that we keep alive, until `count` are left."""
        in_use = set(map(id, self.things.values()))
        unused = [key for key in self._held if key not in in_use]
        for key in unused[: max(len(unused) - count, 0)]:
            del self._held[key], self._known[key]

    def restored_entities(self) -> list[int]:
        """Returns the restored entities that are still to be paired with their things."""
        app = self._app
        if self._restored is None:
            return []
        if self._restored:
            return [entity for entity, _ in self._restored["things"] if app.exists(entity)]
        # With no list to go by, an unseen follower is taken to be one that `follow` made.
        unseen = (entity for entity, _, sprite in app.query(Follower, Sprite) if not sprite.visible)
        paired_before = (known.entity for known in list(self._known.values()))
        return sorted({*unseen, *filter(app.exists, paired_before)})

    def pair_restored(self) -> list[int]:
        """Finds the things of a restored world again. Returns the entities that have none."""
        if self._restored is None:
            return []
        living = [(known, known.reference()) for known in list(self._known.values())]
        by_body = {thing.body: thing for _, thing in living if isinstance(thing, DrawnBody)}
        if self._restored.get("run") == self._run:
            by_number = {known.number: thing for known, thing in living}
            found = {entity: by_number.get(number) for entity, number in self._restored["things"]}
        else:  # a game that has built its level in the same order has the same ids
            found = {known.entity: thing for known, thing in living}
        orphans = []
        for entity in self.restored_entities():
            thing = by_body.get(self._body_of(entity), found.get(entity))
            if thing is None:
                orphans.append(entity)
            else:
                self.add(entity, thing)
        self._restored = None
        self._before_restore = []
        return orphans

    def _body_of(self, entity: int) -> Any:
        return self._app.service(Physics).body(entity) if self._app.has(entity, Body) else None

    def save(self) -> Plain:
        """Returns the number of each entity's thing, as plain data."""
        if self._restored is not None:
            return self._restored or None
        things = [
            [entity, self._known[id(thing)].number]
            for entity, thing in self.things.items()
            if self._app.exists(entity)
        ]
        return {"run": self._run if things else "", "things": things}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns the function that puts it in place."""
        things = [[int(entity), int(number)] for entity, number in data["things"]]
        restored = {"run": str(data["run"]), "things": things}

        def commit() -> None:
            self._restored = restored

        return commit

    def clear(self) -> None:
        """Parts all entities from their things, for a restore or a new level."""
        things = self.things
        self.things = {}
        if self._app.restoring:
            self._restored = {}
            self._before_restore += things.values()
        else:
            self._restored = None
            self._before_restore = []
            self._hold_at_most(0)
