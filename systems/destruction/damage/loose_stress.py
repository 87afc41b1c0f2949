"""Loose and jointed pieces that feel load: which are looked at when, and what it does to them."""

import bisect
import math
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Annotated, NamedTuple

import numpy as np

from ....ecs import App
from ....psr import Plain, Vec2
from ....psr.fields import state
from ....psr.kinds import Summary
from ...fracture import WORLD, Actor, Asset, BondForces
from ...fracture.loose_stress import LooseSolver
from ...geometry import Floats, Ints
from ...physics import Body, Collider, Impact, Physics, body_or_ground, meter_of, world_points
from ..model import Breakable, Cause, DamageCause, Piece, Strike, tags_of
from .loose_loading import Loading, solve
from .loose_strength import worst_strains
from .overload import Stress, creep, overload, scale_to_bear
from .snapping import snap

_LOOK_EVERY = 3
"""Rounds."""
_LASTING = 0.15
"""Seconds. It is the mean strain over so long that counts, since a contact's force is noisy."""
_TURNING = 150.0
"""In px/s, from one end to the other."""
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


class LooseStress:
    def __init__(self, app: App, breakables: dict[int, Breakable]) -> None:
        self.solves = 0
        self.state = LoosePieces()
        self._app = app
        self._physics = app.service(Physics)
        self._meter = meter_of(self._physics)
        self._meter.on_blows = self._note_blows
        self._breakables = breakables
        self._watched: dict[int, _Frailty] = {}
        self._solvers: dict[int, tuple[Actor, LooseSolver]] = {}
        self._shared: weakref.WeakKeyDictionary[Asset, dict[bytes, LooseSolver]] = (
            weakref.WeakKeyDictionary()
        )
        self._blows: list[tuple[int, list[tuple[Impact, int]], Loading]] = []

    def watch_new(self, pieces: list[tuple[int, Piece]]) -> None:
        sources = {piece.source for _, piece in pieces}
        felt = {each for each in sources if _may_feel(self._breakables[each])}
        for entity, piece in pieces if felt else ():
            if piece.source in felt:
                self.weigh_up(entity)

    def watch(self, entity: int) -> None:
        """For one whose bonds have changed."""
        self._solvers.pop(entity, None)
        self.weigh_up(entity)
        if entity in self._watched:
            self.state.unseen.add(entity)

    def weigh_up(self, entity: int) -> None:
        """Starts or stops, as its settings now say."""
        self._watched.pop(entity, None)
        if self.feels(entity):
            self._watched[entity] = self._frailty(entity)
            import scipy.sparse.linalg  # noqa: F401  (now, or it would stop a frame in mid-play)

    def forget(self, entity: int) -> None:
        for table in (self._watched, self._solvers, self.state.strains):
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

    def _breakable(self, entity: int) -> Breakable:
        return self._breakables[self._app.component(entity, Piece).source]

    def _frailty(self, entity: int) -> _Frailty:
        breakable, collider = self._breakable(entity), self._app.component(entity, Collider)
        slenderness = math.sqrt(max(12 * collider.gyration - 2 * collider.area, 0))
        length = (slenderness + math.sqrt(slenderness**2 + 4 * collider.area)) / 2
        width, own = collider.area / length, breakable.settings
        limits = np.min([(m.tension.x, m.compression.x, m.shear.x) for m in breakable.materials], 0)
        tension, compression, shear = (limits * own.stress_scale * own.strength).tolist()
        bending = 1.5 * slenderness / width**2 / min(tension, compression)
        return _Frailty(bending + 0.5 / width / shear, length / 4 / width / tension)

    def _solver(self, entity: int) -> LooseSolver:
        breakable = self._breakable(entity)
        family, key = breakable.family, breakable.densities.tobytes()
        actor = family.actor(self._app.component(entity, Piece).actor)
        if self._solvers.get(entity, (None,))[0] is not actor:
            is_uncut = family.structure is family.asset.structure and family.bond_healths.all()
            is_whole = is_uncut and actor.size == np.count_nonzero(family.chunks.support)
            known = self._shared.setdefault(family.asset, {}) if is_whole else {}
            if key not in known:
                known[key] = LooseSolver(actor, breakable.densities)
                self.solves += 1
            self._solvers[entity] = actor, known[key]
        return self._solvers[entity][1]

    def _loading(self, entity: int, share: float = 1.0) -> Loading:
        body, origin = (
            body_or_ground(self._physics, entity),
            self._app.component(entity, Piece).origin,
        )
        return Loading.of(self._meter.forces_on(entity), body, origin, share)

    def _is_loose(self, entity: int) -> bool:
        return entity in self._watched and self._app.component(entity, Body).type == "dynamic"

    def _note_blows(self, impacts: list[Impact], dt: float) -> None:
        """Right after a step, since the next one overwrites its forces."""
        struck: dict[int, list[tuple[Impact, int]]] = {}
        for impact in impacts if self._watched else ():
            for side, entity in enumerate(impact.entities):
                if entity in self._watched:
                    struck.setdefault(entity or 0, []).append((impact, side))
        for entity, own in struck.items():
            lasts = min(each.contact_time for each in self._breakable(entity).materials)
            force = 2 * sum(impact.impulse.length for impact, _ in own) / lasts
            if force * self._watched[entity].by_force > 1 and self._is_loose(entity):
                self._blows.append((entity, own, self._loading(entity, dt / lasts)))

    def take_blows(self) -> dict[int, DamageCause]:
        """It queues the damage of the tick's blows, and returns what each piece took."""
        blows, self._blows, causes = self._blows, [], dict[int, DamageCause | None]()
        for entity, impacts, loading in blows:
            if self._is_loose(entity) and not causes.get(entity):
                breakable = self._breakable(entity)
                culprits = (own.entities[1 - side] for own, side in impacts)
                if any(breakable.accepts(tags_of(self._app, each)) for each in culprits):
                    causes[entity] = self._strike(entity, impacts, loading)
        return {entity: cause for entity, cause in causes.items() if cause}

    def run(self, rounds: range) -> dict[int, DamageCause]:
        """As `take_blows`, for the steady loads of the tick's rounds."""
        looks = [now // _LOOK_EVERY for now in rounds if self._watched and now % _LOOK_EVERY == 0]
        if not (due := sorted(self._due(looks[-1]) if looks else self.state.strains)):
            return {}
        with self._meter.reading_many():
            return {entity: own for entity in due if (own := self._look_at(entity))}

    def _due(self, look: int) -> set[int]:
        own, due = self.state, set(self.state.strains)
        if self._physics.stirred or self._meter.has_pushes:
            entities, forces, spins = self._meter.activity()
            awake, unwatched = entities.tolist(), repeat((0.0, 0.0))
            rows = chain.from_iterable(map(self._watched.get, awake, unwatched))
            frailties = np.fromiter(rows, float, 2 * len(awake)).reshape(-1, 2)
            own.unseen |= self._watched.keys() & awake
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

    def _look_at(self, entity: int) -> DamageCause | None:
        before = self.state.strains.pop(entity, [])
        if not self._is_loose(entity):
            return None
        breakable, solver = self._breakable(entity), self._solver(entity)
        forces = solve(breakable, solver, self._loading(entity), least=1.0)
        self.solves += 1
        strain = float(overload(breakable, forces).elastic.max(initial=0))
        rate = self._app.settings.tick_rate
        ticks = math.ceil(_LASTING * rate)
        latest = [*before, strain if strain < 1e100 else 0.0][-ticks:]
        if max(latest) > 1:
            self.state.strains[entity] = latest
        # A contact that is lost for one step can load it in any way, so no tick counts for much
        # more than is usual. One that only rattles where it lies gets the benefit of the doubt.
        spin = body_or_ground(self._physics, entity).angular_velocity
        usual = ticks // (2 if abs(spin) * solver.span > _TURNING * breakable.pixel else 4)
        most = 3 * sorted([*latest, *repeat(0.0, ticks - len(latest))])[usual]
        if (lasting := min(sum(min(each, most) for each in latest) / ticks, latest[-1])) <= 1:
            return None
        forces = BondForces(forces.bonds, *np.multiply(forces[1:], lasting / strain))
        load = overload(breakable, forces)
        if load.fatal.max() < 1:
            at, rates = creep(load)
            bonds, amounts = forces.bonds[at], rates / rate
        else:
            bonds, amounts = (
                snap(breakable, solver, forces, load.fatal, False).bonds,
                np.array(np.inf),
            )
            bonds = bonds if len(bonds) else forces.bonds[[load.fatal.argmax()]]
        return self._damage(entity, bonds, amounts) if len(bonds) else None

    def _strike(
        self, entity: int, impacts: list[tuple[Impact, int]], loading: Loading
    ) -> DamageCause | None:
        breakable, solver = self._breakable(entity), self._solver(entity)
        forces = solve(breakable, solver, loading, least=1.0)
        self.solves += 1
        if not 1 <= (fatal := overload(breakable, forces).fatal).max(initial=0) < 1e100:
            return None
        bonds, excess = snap(breakable, solver, forces, fatal, True)
        if not len(bonds):
            return None
        cause = self._damage(entity, bonds, np.array(np.inf))
        # It passed on only as much of the blow as it could bear.
        spent = 1 - (1 - 1 / excess) ** 2
        chunk = int(breakable.family.bonds.a[bonds[0]])
        for impact, side in impacts:
            cause.strikes.append(
                Strike(impact, side, chunk, impact.energy * spent, has_snapped=True)
            )
        strongest, side = max(impacts, key=lambda each: each[0].energy)
        cause.by = strongest.entities[1 - side]
        return cause

    def _damage(self, entity: int, bonds: Ints, amounts: Floats) -> DamageCause:
        breakable = self._breakable(entity)
        table = breakable.family.bonds
        energy = breakable.damage_bonds(bonds, amounts)
        place = self._in_world(entity, table.centroid[bonds]).mean(axis=0)
        name = breakable.main_material(table.a[bonds], table.length[bonds])
        return DamageCause(Cause.STRESS, Vec2(*place.tolist()), energy, material=name)

    def _in_world(self, entity: int, points: Floats) -> Floats:
        origin = self._app.component(entity, Piece).origin
        return world_points(self._physics.body(entity), points - origin)

    def stress(self, entity: int) -> Stress | None:
        """None unless it feels load."""
        if not self.feels(entity):
            return None
        breakable, solves = self._breakable(entity), self.solves
        forces = solve(breakable, self._solver(entity), self._loading(entity), least=0.0)
        places, self.solves = (
            self._in_world(entity, breakable.family.bonds.centroid[forces.bonds]),
            solves,
        )
        return Stress(forces.bonds, places, *forces[1:], overload(breakable, forces).elastic)

    def fit_strength(self, entity: int) -> None:
        """Scales the limits so that it just bears itself and `holds`."""
        breakable = self._breakables.get(entity)
        if breakable and breakable.settings.holds is not None and self.feels(entity):
            breakable.settings.stress_scale = (1.0, 1.0, 1.0)
            worst = worst_strains(self._app, entity, breakable, self._solver(entity))
            breakable.settings.stress_scale = scale_to_bear(worst)
            self._app.mark_changed(entity)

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
        self._watched, self._solvers, self._blows = {}, {}, []


def _may_feel(breakable: Breakable) -> bool:
    return breakable.settings.stress or breakable.settings.rubble.stress


def _next_in_turn(entities: set[int], last: int) -> list[int]:
    ordered = sorted(entities)
    start = bisect.bisect(ordered, last)
    return ordered[start:] + ordered[:start]
