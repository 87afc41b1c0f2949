"""Knows which loose pieces feel load, and whose turn it is to be solved."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Annotated, NamedTuple

import numpy as np

from .....ecs import App
from .....psr import Plain
from .....psr.fields import state
from .....psr.kinds import Summary
from ....fracture import WORLD
from ....physics import Body, Collider, Physics
from ...model import Breakable, Destructibles, Piece

_LOOK_EVERY = 3
"""This many rounds pass between looks for pieces to solve."""
_CROWD = 30
"""With more than this many pieces waiting, turns come a third as often."""
_MOST_SUSPECTS = 12
"""One look solves at most this many pieces for their large forces."""
_SUSPICIOUS = 0.7
"""A piece whose rough strain is above this is a suspect."""


@dataclass
class LoosePieces:
    """The world's `shardkit_loose_stress`."""

    strains: dict[int, list[float]] = state(
        {}, "Each piece that has lately been overloaded had these strains in the last ticks."
    )
    unseen: Annotated[set[int], Summary("entities", sorted)] = state(
        set(), "These pieces have been awake since they were last solved."
    )
    turn: int = state(0, "This piece was the last to be solved in its turn.")
    suspect: int = state(0, "This piece was the last to be solved for its large forces.")


class _Frailty(NamedTuple):
    """The strain that a piece gets from a unit of force and of spin, as if it were a bar."""

    by_force: float
    by_spin: float


class Watchlist:
    """Chooses the few loose pieces that are solved in each tick. It is the store of that choice."""

    def __init__(self, app: App) -> None:
        self.state = LoosePieces()
        self.watched: dict[int, _Frailty] = {}
        """It has every piece that feels load."""
        self._app = app
        self._physics = app.service(Physics)
        self._meter = self._physics.core.meter
        self._destructibles = app.service(Destructibles)

    def watch_new(self, pieces: list[tuple[int, Piece]]) -> None:
        """Starts watching those of some new pieces that feel load."""
        breakables = self._destructibles.breakables
        sources = {piece.source for _, piece in pieces}
        stressed = {source for source in sources if _has_stress(breakables[source])}
        if stressed:
            for entity, piece in pieces:
                if piece.source in stressed:
                    self.review(entity)

    def watch(self, entity: int) -> None:
        """Has a piece whose bonds have changed solved again in its turn."""
        self.review(entity)
        if entity in self.watched:
            self.state.unseen.add(entity)

    def review(self, entity: int) -> None:
        """Starts or stops watching a piece, as its settings now say."""
        self.watched.pop(entity, None)
        if self.feels_load(entity):
            self.watched[entity] = self._frailty(entity)
            import scipy.sparse.linalg  # noqa: F401  (now, or it would stop a frame in mid-play)

    def forget(self, entity: int) -> None:
        """Stops watching a piece that has gone."""
        self.watched.pop(entity, None)
        self.state.strains.pop(entity, None)
        self.state.unseen.discard(entity)

    def feels_load(self, entity: int) -> bool:
        """Returns whether an entity is a loose piece with bonds, whose settings ask for stress."""
        piece = self._app.try_component(entity, Piece)
        if piece is None:
            return False
        breakable = self._destructibles.breakables.get(piece.source)
        if breakable is None or not _has_stress(breakable):
            return False
        actor = breakable.family.try_actor(piece.actor)
        if actor is None or actor.anchored or actor.size < 2:
            return False
        was_anchored = (breakable.family.asset.bonds.b == WORLD).any()
        if was_anchored:
            return breakable.settings.rubble.stress
        return breakable.settings.stress or entity != piece.source

    def _frailty(self, entity: int) -> _Frailty:
        breakable = self._destructibles.of(entity)
        collider = self._app.component(entity, Collider)
        # These are the sides of a rectangle with the piece's area and moment of inertia.
        slenderness = math.sqrt(max(12 * collider.gyration - 2 * collider.area, 0))
        length = (slenderness + math.sqrt(slenderness**2 + 4 * collider.area)) / 2
        width = collider.area / length
        elastic_limits = [
            (material.tension.x, material.compression.x, material.shear.x)
            for material in breakable.materials
        ]
        settings = breakable.settings
        weakest = np.min(elastic_limits, 0) * settings.stress_scale * settings.strength
        tension, compression, shear = weakest.tolist()
        bending = 1.5 * slenderness / width**2 / min(tension, compression)
        return _Frailty(bending + 0.5 / width / shear, length / 4 / width / tension)

    def due(self, rounds: range) -> list[int]:
        """Returns the pieces to solve in a tick that has these rounds."""
        due = set(self.state.strains)
        looks = [now // _LOOK_EVERY for now in rounds if now % _LOOK_EVERY == 0]
        if self.watched and looks:
            if self._physics.core.stirred or self._meter.has_pushes:
                due.update(self._next_suspects(due))
            if len(self.state.unseen) <= _CROWD or looks[-1] % 3 == 0:
                due.update(self._next_in_turn(due))
            self.state.unseen -= due
        return sorted(due)

    def _next_suspects(self, due: set[int]) -> list[int]:
        """Returns some more pieces whose forces or spin could be too much for them."""
        entities, forces, spins = self._meter.activity()
        awake = entities.tolist()
        rows = chain.from_iterable(map(self.watched.get, awake, repeat((0.0, 0.0))))
        by_force, by_spin = np.fromiter(rows, float, 2 * len(awake)).reshape(-1, 2).T
        self.state.unseen |= self.watched.keys() & awake
        masses = np.ones(len(awake))
        for row in np.flatnonzero((np.abs(spins) > 1) & (by_spin > 0)).tolist():
            masses[row] = self._app.component(awake[row], Body).mass
        strains = forces * by_force + masses * spins**2 * by_spin
        suspects = set(entities[strains > _SUSPICIOUS].tolist()) - due
        chosen = _starting_after(self.state.suspect, suspects)[:_MOST_SUSPECTS]
        if chosen:
            self.state.suspect = chosen[-1]
        return chosen

    def _next_in_turn(self, due: set[int]) -> list[int]:
        """Returns the one piece whose turn it is, if any is waiting."""
        chosen = _starting_after(self.state.turn, self.state.unseen - due)[:1]
        if chosen:
            self.state.turn = chosen[0]
        return chosen

    def save(self) -> Plain:
        """Returns its state as plain data."""
        return {
            "strains": [
                [entity, *strains] for entity, strains in sorted(self.state.strains.items())
            ],
            "unseen": sorted(self.state.unseen),
            "turns": [self.state.turn, self.state.suspect],
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        strains = {
            int(entity): np.asarray_chkfinite(values, float).tolist()
            for entity, *values in data["strains"]
        }
        loaded = LoosePieces(strains, set(map(int, data["unseen"])), *map(int, data["turns"]))
        return lambda: vars(self.state).update(vars(loaded))

    def clear(self) -> None:
        """Forgets all pieces."""
        vars(self.state).update(vars(LoosePieces()))
        self.watched = {}


def _has_stress(breakable: Breakable) -> bool:
    return breakable.settings.stress or breakable.settings.rubble.stress


def _starting_after(last: int, entities: set[int]) -> list[int]:
    """Returns entities in the order of their ids, going round from the one after `last`."""
    in_order = sorted(entities)
    start = bisect.bisect(in_order, last)
    return in_order[start:] + in_order[:start]
