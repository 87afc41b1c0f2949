"""Which loose pieces feel load, and whose turn it is to be solved."""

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
from ...model import Breakable, Piece

_LOOK_EVERY = 3
"""Rounds."""
_CROWD = 30
"""With more than this many waiting, turns come a third as often."""
_MOST_LOOKS = 12
"""At a time, beside those that are overloaded already and the one whose turn it is."""


@dataclass
class LoosePieces:
    """The world's `shardkit_loose_stress`."""

    strains: dict[int, list[float]] = state({}, "Of each that has lately been overloaded, by tick.")
    unseen: Annotated[set[int], Summary("entities", sorted)] = state(
        set(), "Those that have been awake since they were last looked at."
    )
    turn: int = state(0, "The last that was looked at in its turn.")
    suspect: int = state(0, "The last that was looked at because its forces were large.")


class _Frailty(NamedTuple):
    """About how much strain a piece gets, as if it were a bar."""

    by_force: float
    by_spin: float


class Watchlist:
    def __init__(self, app: App, breakables: dict[int, Breakable]) -> None:
        self.state = LoosePieces()
        self.watched: dict[int, _Frailty] = {}
        self._app = app
        self._physics = app.service(Physics)
        self._meter = self._physics.core.meter
        self._breakables = breakables

    def watch_new(self, pieces: list[tuple[int, Piece]]) -> None:
        sources = {piece.source for _, piece in pieces}
        felt = {each for each in sources if _may_feel(self._breakables[each])}
        for entity, piece in pieces if felt else ():
            if piece.source in felt:
                self.review(entity)

    def watch(self, entity: int) -> None:
        """For one whose bonds have changed."""
        self.review(entity)
        if entity in self.watched:
            self.state.unseen.add(entity)

    def review(self, entity: int) -> None:
        """Starts or stops, as its settings now say."""
        self.watched.pop(entity, None)
        if self.feels(entity):
            self.watched[entity] = self._frailty(entity)
            import scipy.sparse.linalg  # noqa: F401  (now, or it would stop a frame in mid-play)

    def forget(self, entity: int) -> None:
        for table in (self.watched, self.state.strains):
            table.pop(entity, None)
        self.state.unseen.discard(entity)

    def feels(self, entity: int) -> bool:
        piece = self._app.try_component(entity, Piece)
        breakable = piece and self._breakables.get(piece.source)
        if not (piece and breakable and _may_feel(breakable)):
            return False
        actor, own = breakable.family.try_actor(piece.actor), breakable.settings
        if actor is None or actor.anchored or actor.size < 2:
            return False
        if (breakable.family.asset.bonds.b == WORLD).any():
            return own.rubble.stress
        return own.stress or entity != piece.source

    def breakable(self, entity: int) -> Breakable:
        return self._breakables[self._app.component(entity, Piece).source]

    def _frailty(self, entity: int) -> _Frailty:
        breakable, collider = self.breakable(entity), self._app.component(entity, Collider)
        slenderness = math.sqrt(max(12 * collider.gyration - 2 * collider.area, 0))
        length = (slenderness + math.sqrt(slenderness**2 + 4 * collider.area)) / 2
        width, own = collider.area / length, breakable.settings
        limits = np.min([(m.tension.x, m.compression.x, m.shear.x) for m in breakable.materials], 0)
        tension, compression, shear = (limits * own.stress_scale * own.strength).tolist()
        bending = 1.5 * slenderness / width**2 / min(tension, compression)
        return _Frailty(bending + 0.5 / width / shear, length / 4 / width / tension)

    def due(self, rounds: range) -> list[int]:
        """Those to be solved in a tick that has these rounds."""
        looks = [now // _LOOK_EVERY for now in rounds if self.watched and now % _LOOK_EVERY == 0]
        return sorted(self._due(looks[-1]) if looks else self.state.strains)

    def _due(self, look: int) -> set[int]:
        own, due = self.state, set(self.state.strains)
        if self._physics.core.stirred or self._meter.has_pushes:
            entities, forces, spins = self._meter.activity()
            awake, unwatched = entities.tolist(), repeat((0.0, 0.0))
            rows = chain.from_iterable(map(self.watched.get, awake, unwatched))
            frailties = np.fromiter(rows, float, 2 * len(awake)).reshape(-1, 2)
            own.unseen |= self.watched.keys() & awake
            masses = np.ones(len(awake))
            for at in np.flatnonzero((np.abs(spins) > 1) & (frailties[:, 1] > 0)).tolist():
                masses[at] = self._app.component(awake[at], Body).mass
            strains = forces * frailties[:, 0] + masses * spins**2 * frailties[:, 1]
            suspects = {*entities[strains > 0.7].tolist()} - due
            if chosen := _next_in_turn(suspects, own.suspect)[:_MOST_LOOKS]:
                due, own.suspect = due.union(chosen), chosen[-1]
        is_time = len(own.unseen) <= _CROWD or look % 3 == 0
        if is_time and (chosen := _next_in_turn(own.unseen - due, own.turn)[:1]):
            due, own.turn = due.union(chosen), chosen[-1]
        own.unseen -= due
        return due

    def save(self) -> Plain:
        own = self.state
        strains = [[entity, *each] for entity, each in sorted(own.strains.items())]
        return {"strains": strains, "unseen": sorted(own.unseen), "turns": [own.turn, own.suspect]}

    def prepare(self, data: Plain) -> Callable[[], None]:
        strains = {int(e): np.asarray_chkfinite(own, float).tolist() for e, *own in data["strains"]}
        loaded = LoosePieces(strains, set(map(int, data["unseen"])), *map(int, data["turns"]))
        return lambda: vars(self.state).update(vars(loaded))

    def clear(self) -> None:
        vars(self.state).update(vars(LoosePieces()))
        self.watched = {}


def _may_feel(breakable: Breakable) -> bool:
    return breakable.settings.stress or breakable.settings.rubble.stress


def _next_in_turn(entities: set[int], last: int) -> list[int]:
    ordered = sorted(entities)
    start = bisect.bisect(ordered, last)
    return ordered[start:] + ordered[:start]
