"""What load does to loose and jointed pieces."""

import math
import weakref
from itertools import repeat

import numpy as np

from .....ecs import App
from .....psr import Vec2
from ....fracture import Actor, Asset, BondForces
from ....fracture.loose_stress import LooseSolver
from ....geometry import Floats, Ints
from ....physics import Body, Impact, Physics, world_points
from ...model import Breakable, Cause, DamageCause, Piece, Strike, tags_of
from ..overload import Stress, creep, overload, scale_to_bear
from .loading import Loading
from .snapping import snap
from .solving import solve
from .strength import worst_strains
from .watchlist import Watchlist

_LASTING = 0.15
"""Seconds. It is the mean strain over so long that counts, since a contact's force is noisy."""
_TURNING = 150.0
"""In px/s, from one end to the other."""


class LooseStress:
    def __init__(self, app: App, breakables: dict[int, Breakable]) -> None:
        self.solves = 0
        self.pieces = Watchlist(app, breakables)
        self._app = app
        self._physics = app.service(Physics)
        self._meter = self._physics.core.meter
        self._meter.on_blows = self._note_blows
        self._breakables = breakables
        self._solvers: dict[int, tuple[Actor, LooseSolver]] = {}
        self._shared: weakref.WeakKeyDictionary[Asset, dict[bytes, LooseSolver]] = (
            weakref.WeakKeyDictionary()
        )
        self._blows: list[tuple[int, list[tuple[Impact, int]], Loading]] = []

    def watch(self, entity: int) -> None:
        """For one whose bonds have changed."""
        self._solvers.pop(entity, None)
        self.pieces.watch(entity)

    def forget(self, entity: int) -> None:
        self._solvers.pop(entity, None)
        self.pieces.forget(entity)

    def clear(self) -> None:
        self._solvers, self._blows = {}, []

    def _solver(self, entity: int) -> LooseSolver:
        breakable = self.pieces.breakable(entity)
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
        body = self._physics.core.body_or_ground(entity)
        origin = self._app.component(entity, Piece).origin
        return Loading.of(self._meter.forces_on(entity), body, origin, share)

    def _is_loose(self, entity: int) -> bool:
        return entity in self.pieces.watched and self._app.component(entity, Body).type == "dynamic"

    def _note_blows(self, impacts: list[Impact], dt: float) -> None:
        """Right after a step, since the next one overwrites its forces."""
        struck: dict[int, list[tuple[Impact, int]]] = {}
        for impact in impacts if self.pieces.watched else ():
            for side, entity in enumerate(impact.entities):
                if entity in self.pieces.watched:
                    struck.setdefault(entity or 0, []).append((impact, side))
        for entity, own in struck.items():
            lasts = min(each.contact_time for each in self.pieces.breakable(entity).materials)
            force = 2 * sum(impact.impulse.length for impact, _ in own) / lasts
            if force * self.pieces.watched[entity].by_force > 1 and self._is_loose(entity):
                self._blows.append((entity, own, self._loading(entity, dt / lasts)))

    def take_blows(self) -> dict[int, DamageCause]:
        """It queues the damage of the tick's blows, and returns what each piece took."""
        blows, self._blows, causes = self._blows, [], dict[int, DamageCause | None]()
        for entity, impacts, loading in blows:
            if self._is_loose(entity) and not causes.get(entity):
                breakable = self.pieces.breakable(entity)
                culprits = (own.entities[1 - side] for own, side in impacts)
                if any(breakable.accepts(tags_of(self._app, each)) for each in culprits):
                    causes[entity] = self._strike(entity, impacts, loading)
        return {entity: cause for entity, cause in causes.items() if cause}

    def run(self, rounds: range) -> dict[int, DamageCause]:
        """As `take_blows`, for the steady loads of the tick's rounds."""
        if not (due := self.pieces.due(rounds)):
            return {}
        with self._meter.reading_many():
            return {entity: own for entity in due if (own := self._look_at(entity))}

    def _look_at(self, entity: int) -> DamageCause | None:
        before = self.pieces.state.strains.pop(entity, [])
        if not self._is_loose(entity):
            return None
        breakable, solver = self.pieces.breakable(entity), self._solver(entity)
        forces = solve(breakable, solver, self._loading(entity), least=1.0)
        self.solves += 1
        strain = float(overload(breakable, forces).elastic.max(initial=0))
        rate = self._app.settings.tick_rate
        ticks = math.ceil(_LASTING * rate)
        latest = [*before, strain][-ticks:]
        if max(latest) > 1:
            self.pieces.state.strains[entity] = latest
        # A contact that is lost for one step can load it in any way, so no tick counts for much
        # more than is usual. One that only rattles where it lies gets the benefit of the doubt.
        spin = self._physics.core.body_or_ground(entity).angular_velocity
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
            bonds = snap(breakable, solver, forces, load.fatal, is_blow=False).bonds
            amounts = np.array(np.inf)
            bonds = bonds if len(bonds) else forces.bonds[[load.fatal.argmax()]]
        return self._damage(entity, bonds, amounts) if len(bonds) else None

    def _strike(
        self, entity: int, impacts: list[tuple[Impact, int]], loading: Loading
    ) -> DamageCause | None:
        breakable, solver = self.pieces.breakable(entity), self._solver(entity)
        forces = solve(breakable, solver, loading, least=1.0)
        self.solves += 1
        if not 1 <= (fatal := overload(breakable, forces).fatal).max(initial=0) < 1e100:
            return None
        bonds, excess = snap(breakable, solver, forces, fatal, is_blow=True)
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
        breakable = self.pieces.breakable(entity)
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
        if not self.pieces.feels(entity):
            return None
        breakable, solves = self.pieces.breakable(entity), self.solves
        with self._meter.reading_many(is_query=True):
            forces = solve(breakable, self._solver(entity), self._loading(entity), least=0.0)
        places, self.solves = (
            self._in_world(entity, breakable.family.bonds.centroid[forces.bonds]),
            solves,
        )
        return Stress(forces.bonds, places, *forces[1:], overload(breakable, forces).elastic)

    def fit_strength(self, entity: int) -> None:
        """Scales the limits so that it just bears itself and `holds`."""
        breakable = self._breakables.get(entity)
        if breakable and breakable.settings.holds is not None and self.pieces.feels(entity):
            breakable.settings.stress_scale = (1.0, 1.0, 1.0)
            worst = worst_strains(self._app, entity, breakable, self._solver(entity))
            breakable.settings.stress_scale = scale_to_bear(worst)
            self._app.mark_changed(entity)
