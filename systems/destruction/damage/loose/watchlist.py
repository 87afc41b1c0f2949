"""Knows which loose pieces feel load, and which of them are worth solving in a tick.

A piece's *rough strain* is what its forces could do at worst to a bar of its size. Once it has been
solved, only a change in its loads can add to the strain that was found. A piece that could be
overloaded by that reckoning is a *suspect*. The reckoning can miss a thin neck, or changes that
cancel, so the other awake pieces are solved too, slowly and in turn.
"""

import bisect
import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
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

SAMPLE_EVERY = 3
"""This many rounds pass between the samples of a piece that has lately been overloaded."""
_LOOK_EVERY = 6
"""This many rounds pass between looks for suspects, or half as many while some are waiting."""
_TURN_EVERY = 12
"""This many rounds pass between the turns of pieces that are no suspects."""
_SMALL_A_SOLVE = 4
"""This many pieces that their skeletons clear count as one solve."""
_SUSPECTS_A_SOLVE = 12
"""A look has one solve for every so many suspects."""
_MOST_SOLVES = 4
"""A look has at most this many solves."""
_MARGIN = 1.4
"""A strain is taken to be this many times as large as its estimate."""
_LEAST_GAIN = 0.5
"""A change of the loads is taken to add at least this share of its own rough strain."""
_FAINT = 0.02
"""A piece with a lower rough strain is never a suspect."""


@dataclass
class LoosePieces:
    """The world's `shardkit_loose_stress`."""

    strains: dict[int, list[float]] = state(
        {}, "Each piece that has lately been overloaded had these strains at its last samples."
    )
    unseen: Annotated[set[int], Summary("entities", sorted)] = state(
        set(), "These pieces have been awake since they were last solved."
    )
    findings: dict[int, list[float]] = state(
        {}, "Each piece that was found to be sound had this strain, and then these loads."
    )
    waiting: Annotated[set[int], Summary("entities", sorted)] = state(
        set(), "The last look left these suspects unsolved."
    )
    has_backlog: bool = state(False, "The last look was put off, or left suspects unsolved.")
    is_round_owed: bool = state(False, "A busy tick has left its samples and its turn to the next.")
    turn: int = state(0, "This piece was the last to be solved in its turn.")
    suspect: int = state(0, "This piece was the last to be solved for its large forces.")


class _Frailty(NamedTuple):
    """The strain that a piece gets from a unit of force and of spin, as if it were a bar."""

    by_force: float
    by_spin: float
    center_x: float
    center_y: float
    """Its centre of mass is here, in its own frame."""
    length: float
    fatal_share: float
    """A strain of 1 is this share of the fatal limit."""


_UNWATCHED = _Frailty(0.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class Watchlist:
    """Chooses the few loose pieces that are solved in each tick. It is the store of that choice."""

    def __init__(self, app: App) -> None:
        self.state = LoosePieces()
        self.watched: dict[int, _Frailty] = {}
        """It has every piece that feels load."""
        self._loads: dict[int, list[float]] = {}
        """It has the loads that the present tick's look has seen. See `_look`."""
        self._solves_left = 0.0
        """The present tick's look may do this much more work."""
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
        self.state.findings.pop(entity, None)
        if entity in self.watched:
            self.state.unseen.add(entity)

    def review(self, entity: int) -> None:
        """Starts or stops watching a piece, as its settings now say."""
        self.watched.pop(entity, None)
        if self.feels_load(entity):
            self.watched[entity] = self._frailty(entity)

    def forget(self, entity: int) -> None:
        """Stops watching a piece that has gone."""
        self.watched.pop(entity, None)
        self.state.strains.pop(entity, None)
        self.state.findings.pop(entity, None)
        self.state.unseen.discard(entity)
        self.state.waiting.discard(entity)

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
        limits = [
            (material.tension, material.compression, material.shear)
            for material in breakable.materials
        ]
        elastic, fatal = np.min(limits, 0).T
        settings = breakable.settings
        tension, compression, shear = (elastic * settings.stress_scale * settings.strength).tolist()
        bending = 1.5 * slenderness / width**2 / min(tension, compression)
        fatal_share = float((np.minimum(elastic, 1e300) / np.minimum(fatal, 1e300)).max())
        by_spin = length / 4 / width / tension
        by_force = bending + 0.5 / width / shear
        return _Frailty(by_force, by_spin, *collider.center, length, fatal_share)

    def due(self, rounds: range, jolted: Collection[int], is_busy: bool) -> Iterator[int]:
        """Yields the pieces to solve in a tick that has these rounds.

        Samples, looks and turns fall in different rounds. The forces on the `jolted` pieces say
        nothing of a steady load. A tick that is busy with other damage puts off its look, and the
        first such tick in a row puts off the rest too.
        """
        state = self.state
        self._loads = {}
        sampled = set(state.strains)
        passed_over = sampled.union(jolted)
        taken = self._rounds_taken(rounds, is_busy)
        if _falls_in(taken, SAMPLE_EVERY, 0):
            yield from map(self._seen, sorted(sampled))
        if not self.watched:
            return
        must_look = state.has_backlog and _falls_in(rounds, _LOOK_EVERY, 1 + SAMPLE_EVERY)
        if _falls_in(rounds, _LOOK_EVERY, 1):
            state.has_backlog = True
            must_look = not is_busy or len(rounds) > SAMPLE_EVERY
        if must_look:
            for entity in self._next_suspects(passed_over, len(rounds)):
                passed_over.add(entity)
                yield self._seen(entity)
        if _falls_in(taken, _TURN_EVERY, 2):
            yield from map(self._seen, self._next_in_turn(passed_over))

    def _rounds_taken(self, rounds: range, is_busy: bool) -> range:
        """Returns the rounds whose samples and turns a tick with these rounds is to take."""
        if not rounds:
            return rounds
        was_owed = self.state.is_round_owed
        self.state.is_round_owed = is_busy and len(rounds) == 1 and not was_owed
        return range(rounds.start - was_owed, rounds.stop - self.state.is_round_owed)

    def _seen(self, entity: int) -> int:
        """Notes that a piece is being solved, and returns it."""
        self.state.unseen.discard(entity)
        return entity

    def _next_suspects(self, but_for: set[int], round_count: int) -> Iterator[int]:
        """Looks for suspects, and yields as many as one look may solve. They take turns."""
        state = self.state
        self._loads = self._look()
        suspects = {
            entity
            for entity, loads in self._loads.items()
            if _could_be_overloaded(loads, state.findings.get(entity))
        }
        # A look sees only what is awake, but a load that has come to rest is a lasting one.
        body_of = self._physics.core.body_or_ground
        asleep = {entity for entity in state.waiting if body_of(entity).is_sleeping} - but_for
        waiting = deque(sorted(asleep))
        waiting += _starting_after(state.suspect, suspects - asleep - but_for)
        self._solves_left = min(math.ceil(len(waiting) / _SUSPECTS_A_SOLVE), _MOST_SOLVES)
        self._solves_left *= math.ceil(round_count / SAMPLE_EVERY)
        while waiting and self._solves_left > 0:
            entity = waiting.popleft()
            if entity not in asleep:
                state.suspect = entity
            yield entity
        state.waiting = set(waiting)
        state.has_backlog = bool(waiting)

    def _look(self) -> dict[int, list[float]]:
        """Notes which pieces are awake, and returns the loads of those that have more than a trace.

        Loads are two vectors. The first is as long as the rough strain, and turns with the piece.
        The second says how far from its middle the forces act, and so tells of a load that travels.
        """
        core = self._physics.core
        bodies = map(core.body_or_ground, self.watched)
        is_any_awake = core.stirred and not all(body.is_sleeping for body in bodies)
        if not (is_any_awake or self._meter.has_pushes):
            return {}
        entities, forces, levers, angles, spins = self._meter.activity()
        awake = entities.tolist()
        self.state.unseen |= self.watched.keys() & awake
        rows = chain.from_iterable(map(self.watched.get, awake, repeat(_UNWATCHED)))
        frailties = np.fromiter(rows, float).reshape(-1, len(_UNWATCHED))
        by_force, by_spin, center_x, center_y, lengths, *_ = frailties.T
        masses = np.ones(len(awake))
        for row in np.flatnonzero((np.abs(spins) > 1) & (by_spin > 0)).tolist():
            masses[row] = self._app.component(awake[row], Body).mass
        rough = forces * by_force + masses * spins**2 * by_spin
        is_loaded = rough > _FAINT
        if not is_loaded.any():
            return {}
        offsets = (levers - forces * (center_x + 1j * center_y)) * by_force * 2 / lengths
        loads = np.column_stack([rough * np.exp(1j * angles), offsets]).view(float)
        # The last digits of a sum, and the sign of a zero, depend on the order of pymunk's batch.
        loads = np.fmin(np.fmax(loads[is_loaded], -1e4), 1e4).round(3) + 0.0
        return dict(zip(entities[is_loaded].tolist(), loads.tolist(), strict=True))

    def _next_in_turn(self, but_for: set[int]) -> list[int]:
        """Returns the one piece whose turn it is, if any is waiting."""
        chosen = _starting_after(self.state.turn, self.state.unseen - but_for)[:1]
        if chosen:
            self.state.turn = chosen[0]
        return chosen

    def note_strain(self, entity: int, strain: float, needed_solver: bool) -> None:
        """Keeps what was found of a piece that was due, and charges the look for that work."""
        self._solves_left -= 1 if needed_solver else 1 / _SMALL_A_SOLVE
        if strain > 1:
            self.state.findings.pop(entity, None)
        elif entity in self._loads:
            self.state.findings[entity] = [strain, *self._loads[entity]]

    def note_damage(self, entities: Iterable[int]) -> None:
        """Drops what was found of pieces that are about to be weaker."""
        for entity in entities:
            self.state.findings.pop(entity, None)

    def save(self) -> Plain:
        """Returns its state as plain data."""
        return {
            "strains": [
                [entity, *strains] for entity, strains in sorted(self.state.strains.items())
            ],
            "unseen": sorted(self.state.unseen),
            "waiting": sorted(self.state.waiting),
            "turns": [self.state.turn, self.state.suspect],
            "findings": [[entity, *found] for entity, found in sorted(self.state.findings.items())],
            "has_backlog": self.state.has_backlog,
            "is_round_owed": self.state.is_round_owed,
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        strains = {
            int(entity): np.asarray_chkfinite(values, float).tolist()
            for entity, *values in data["strains"]
        }
        findings = {
            int(entity): np.asarray_chkfinite(values, float).reshape(5).tolist()
            for entity, *values in data.get("findings", ())
        }
        unseen = set(map(int, data["unseen"]))
        has_backlog = bool(data.get("has_backlog"))
        is_owed = bool(data.get("is_round_owed"))
        waiting = set(map(int, data.get("waiting", ())))
        turns = map(int, data["turns"])
        loaded = LoosePieces(strains, unseen, findings, waiting, has_backlog, is_owed, *turns)
        return lambda: vars(self.state).update(vars(loaded))

    def clear(self) -> None:
        """Forgets all pieces."""
        vars(self.state).update(vars(LoosePieces()))
        self.watched = {}


def _falls_in(rounds: range, period: int, phase: int) -> bool:
    """Returns whether any of some rounds is `phase` past a multiple of `period`."""
    return (phase - rounds.start) % period < len(rounds)


def _has_stress(breakable: Breakable) -> bool:
    return breakable.settings.stress or breakable.settings.rubble.stress


def _could_be_overloaded(loads: list[float], finding: list[float] | None) -> bool:
    """Returns whether a piece is a suspect, given what was found when it was last solved."""
    if finding is None:
        return math.hypot(*loads[:2]) * _MARGIN > 1
    strain, *earlier = finding
    change = math.dist(loads[:2], earlier[:2]) + math.dist(loads[2:], earlier[2:])
    gain = _MARGIN * strain / max(math.hypot(*earlier[:2]), _FAINT)
    return strain + max(gain, _LEAST_GAIN) * change > 1


def _starting_after(last: int, entities: set[int]) -> list[int]:
    """Returns entities in the order of their ids, going round from the one after `last`."""
    in_order = sorted(entities)
    start = bisect.bisect(in_order, last)
    return in_order[start:] + in_order[:start]
