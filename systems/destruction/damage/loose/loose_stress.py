"""Loose and jointed pieces feel blows and steady loads, and break across under them."""

import math
import weakref
from collections.abc import Collection
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from .....ecs import App
from .....psr import Vec2
from ....fracture import Actor, Asset, BondForces
from ....fracture.loose_stress import LooseSolver
from ....geometry import Floats, Ints
from ....physics import Body, Impact, Joint, JointType, Physics
from ...model import (
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    Destructibles,
    Piece,
    Strike,
    tags_of,
)
from ..overload import (
    ROUNDS_A_SECOND,
    Stress,
    bond_positions,
    creep,
    overload,
    scale_to_bear,
    stress_report,
)
from .loads import Loading
from .response import response_to, solve
from .sections import Snap, snap
from .skeleton import MOST_CHUNKS, Skeleton, Strain
from .watchlist import SAMPLE_EVERY, Watchlist

_LASTING = 0.25
"""The mean strain over this many seconds is what counts, since a contact's force is noisy."""
_RELIEVED = 0.6
"""An overload was only a jolt, once the strain has been under this for a quarter of that time."""
_CLEAR = 0.85
"""A piece whose skeleton has a lower strain than this needs no solver."""
_TURNING = 150.0
"""A piece counts as turning if its two ends differ in speed by this many px/s."""
_PLACES = 33
"""The burden is tried at this many places along it."""


class _Blow(NamedTuple):
    """The impacts that one piece took in a step, and the forces that they put on it."""

    entity: int
    impacts: list[tuple[Impact, int]]
    """Each impact comes with the side of it that the piece is on."""
    loading: Loading


class LooseStress:
    """Solves for the forces in loose pieces that may be overloaded, and damages their bonds."""

    def __init__(self, app: App) -> None:
        self.watchlist = Watchlist(app)
        self.solves = 0
        """It counts the factorisations and back-substitutions so far."""
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._meter = self._physics.core.meter
        self._meter.on_blows = self._note_blows
        self._solvers: dict[int, tuple[Actor, LooseSolver]] = {}
        self._skeletons: dict[int, tuple[Actor, Skeleton]] = {}
        self._shared_solvers = weakref.WeakKeyDictionary[Asset, dict[bytes, LooseSolver]]()
        """All unharmed instances of an asset share one solver for each set of densities."""
        self._blows: list[_Blow] = []
        self._jolted: Collection[int] = ()
        """These pieces have been solved for a blow in the present tick."""

    def watch(self, entity: int) -> None:
        """Takes note that a piece's bonds or settings have changed."""
        self._solvers.pop(entity, None)
        self._skeletons.pop(entity, None)
        self.watchlist.watch(entity)

    def forget(self, entity: int) -> None:
        """Stops watching a piece."""
        self._solvers.pop(entity, None)
        self._skeletons.pop(entity, None)
        self.watchlist.forget(entity)

    def clear(self) -> None:
        """Drops the solvers and the blows of a world that has ended."""
        self._solvers = {}
        self._skeletons = {}
        self._blows = []

    def _solver(self, entity: int) -> LooseSolver:
        breakable = self._destructibles.of(entity)
        family = breakable.family
        actor = breakable.actor_of(self._app.component(entity, Piece))
        if entity in self._solvers and self._solvers[entity][0] is actor:
            return self._solvers[entity][1]
        is_uncut = family.structure is family.asset.structure and family.bond_healths.all()
        is_whole = is_uncut and actor.size == np.count_nonzero(family.chunks.support)
        solvers = self._shared_solvers.setdefault(family.asset, {}) if is_whole else {}
        densities = breakable.densities.tobytes()
        if densities not in solvers:
            solvers[densities] = LooseSolver(actor, breakable.densities)
            self.solves += 1
        self._solvers[entity] = actor, solvers[densities]
        return solvers[densities]

    def _estimate(self, entity: int, loading: Loading, is_blow: bool) -> Strain:
        """Returns the strain in a piece's skeleton, or infinity if it is too large to have one."""
        breakable = self._destructibles.of(entity)
        actor = breakable.actor_of(self._app.component(entity, Piece))
        if actor.size > MOST_CHUNKS:
            return Strain(math.inf)
        if entity not in self._skeletons or self._skeletons[entity][0] is not actor:
            self._skeletons[entity] = actor, Skeleton(breakable, actor)
        return self._skeletons[entity][1].strain(loading, is_blow)

    def _loading(self, entity: int, share: float = 1.0) -> Loading:
        body = self._physics.core.body_or_ground(entity)
        origin = self._app.component(entity, Piece).origin
        return Loading.of(self._meter.forces_on(entity), body, origin, share)

    def _is_loose(self, entity: int) -> bool:
        is_watched = entity in self.watchlist.watched
        return is_watched and self._app.component(entity, Body).type == "dynamic"

    def _note_blows(self, impacts: list[Impact], dt: float) -> None:
        """Keeps the forces of hard blows right after a step, since the next overwrites them."""
        watched = self.watchlist.watched
        if not watched:
            return
        struck: dict[int, list[tuple[Impact, int]]] = {}
        for impact in impacts:
            for side, entity in enumerate(impact.entities):
                if entity is not None and entity in watched:
                    struck.setdefault(entity, []).append((impact, side))
        for entity, its_impacts in struck.items():
            materials = self._destructibles.of(entity).materials
            duration = min(material.contact_time for material in materials)
            peak_force = 2 * sum(impact.impulse.length for impact, _ in its_impacts) / duration
            frailty = watched[entity]
            if peak_force * frailty.by_force * frailty.fatal_share > 1 and self._is_loose(entity):
                self._blows.append(_Blow(entity, its_impacts, self._loading(entity, dt / duration)))

    def deal_blows(self, causes: DamageCauses) -> None:
        """Queues the damage of the tick's blows, and records its causes. A piece snaps once."""
        blows, self._blows = self._blows, []
        dealt: dict[int, DamageCause | None] = {}
        for blow in blows:
            if not self._is_loose(blow.entity) or dealt.get(blow.entity):
                continue
            breakable = self._destructibles.of(blow.entity)
            culprits = (impact.entities[1 - side] for impact, side in blow.impacts)
            if any(breakable.accepts(tags_of(self._app, culprit)) for culprit in culprits):
                dealt[blow.entity] = self._snap_under(blow)
        self._jolted = dealt.keys()
        for entity, cause in dealt.items():
            if cause is not None:
                causes.record(entity, cause)

    def _section_broken_by(self, blow: _Blow) -> Snap | None:
        share, sure_to_fail = self._estimate(blow.entity, blow.loading, is_blow=True)
        if share < _CLEAR:
            return None
        if sure_to_fail is not None and share < 1e100:
            return Snap(np.array([sure_to_fail]), share)
        breakable = self._destructibles.of(blow.entity)
        solver = self._solver(blow.entity)
        forces = solve(breakable, solver, blow.loading, least=1.0)
        self.solves += 1
        fatal = overload(breakable, forces).fatal
        if not 1 <= fatal.max(initial=0) < 1e100:
            return None
        return snap(breakable, solver, forces, fatal, is_blow=True)

    def _snap_under(self, blow: _Blow) -> DamageCause | None:
        section = self._section_broken_by(blow)
        if section is None or not len(section.bonds):
            return None
        bonds, excess = section
        breakable = self._destructibles.of(blow.entity)
        cause = self._damage(blow.entity, bonds, np.array(np.inf))
        # It passed on only as much of the blow as it could bear.
        share_spent = 1 - (1 - 1 / excess) ** 2
        chunk = int(breakable.family.bonds.a[bonds[0]])
        for impact, side in blow.impacts:
            cost = impact.energy * share_spent
            cause.strikes.append(Strike(impact, side, chunk, cost, has_snapped=True))
        strongest, side = max(blow.impacts, key=lambda pair: pair[0].energy)
        cause.by = strongest.entities[1 - side]
        return cause

    def deal_loads(self, rounds: range, causes: DamageCauses, is_busy: bool) -> None:
        """Queues the damage of steady loads in a tick with these rounds, and records its causes."""
        if not (self.watchlist.watched or self.watchlist.state.strains):
            return
        due = self.watchlist.due(rounds, self._jolted, is_busy)
        if first := next(due, None):  # In most ticks there is none.
            with self._meter.reading_many():
                for entity in chain([first], due):
                    has_snapped = any(strike.has_snapped for strike in causes.strikes_on(entity))
                    if not has_snapped and (cause := self._strain(entity)):
                        causes.record(entity, cause)
        self.watchlist.note_damage(causes)

    def _strain(self, entity: int) -> DamageCause | None:
        earlier_strains = self.watchlist.state.strains.pop(entity, [])
        if not self._is_loose(entity):
            return None
        breakable = self._destructibles.of(entity)
        loading = self._loading(entity)
        strain = self._estimate(entity, loading, is_blow=False).share
        forces = None
        if not strain < _CLEAR:
            forces = solve(breakable, self._solver(entity), loading, least=1.0)
            self.solves += 1
            strain = float(overload(breakable, forces).elastic.max(initial=0))
        self.watchlist.note_strain(entity, strain, needed_solver=forces is not None)
        sample_rate = min(self._app.settings.tick_rate, ROUNDS_A_SECOND / SAMPLE_EVERY)
        samples = math.ceil(_LASTING * sample_rate)
        strains = [*earlier_strains, strain][-samples:]
        has_passed = max(strains[-(samples // 4 + 1) :]) < _RELIEVED
        if max(strains) > 1 and not has_passed:
            self.watchlist.state.strains[entity] = strains
        if forces is None:
            return None
        solver = self._solver(entity)
        spin = self._physics.core.body_or_ground(entity).angular_velocity
        is_turning = abs(spin) * solver.span > _TURNING * breakable.pixel
        lasting = _lasting_strain(strains, samples, is_turning)
        if lasting <= 1:
            return None
        forces = BondForces(forces.bonds, *np.multiply(forces[1:], lasting / strain))
        load = overload(breakable, forces)
        if load.fatal.max() < 1:
            rows, rates = creep(load)
            return (
                self._damage(entity, forces.bonds[rows], rates / sample_rate) if len(rows) else None
            )
        bonds = snap(breakable, solver, forces, load.fatal, is_blow=False).bonds
        if not len(bonds):
            bonds = forces.bonds[[load.fatal.argmax()]]
        return self._damage(entity, bonds, np.array(np.inf))

    def _damage(self, entity: int, bonds: Ints, amounts: Floats) -> DamageCause:
        breakable = self._destructibles.of(entity)
        table = breakable.family.bonds
        energy = breakable.damage_bonds(bonds, amounts)
        middle = bond_positions(self._app, breakable, entity, bonds).mean(axis=0)
        material = breakable.main_material(table.a[bonds], table.length[bonds])
        return DamageCause(Cause.STRESS, Vec2(*middle.tolist()), energy, material=material)

    def stress(self, entity: int) -> Stress | None:
        """Returns the forces in a piece's bonds, or None if it feels no load."""
        if not self.watchlist.feels_load(entity):
            return None
        breakable = self._destructibles.of(entity)
        solves_before = self.solves
        with self._meter.reading_many(is_query=True):
            forces = solve(breakable, self._solver(entity), self._loading(entity), least=0.0)
        self.solves = solves_before  # A query is no work of the simulation's.
        return stress_report(self._app, breakable, entity, forces)

    def fit_strength(self, source: int) -> None:
        """Scales a loose original's limits so that it just bears itself and `holds`."""
        breakable = self._destructibles.breakables.get(source)
        if breakable and breakable.settings.holds is not None and self.watchlist.feels_load(source):
            breakable.settings.stress_scale = (1.0, 1.0, 1.0)
            worst = worst_strains(self._app, source, breakable, self._solver(source))
            breakable.settings.stress_scale = scale_to_bear(worst)
            self._app.mark_changed(source)
        self.watchlist.review(source)
        self.watchlist.note_damage([source])


def _lasting_strain(strains: list[float], samples: int, is_turning: bool) -> float:
    """Returns the mean of the latest strains over some samples, but no more than the last of them.

    A contact that is lost for one step can load a piece in any way, so no sample counts for much
    more than is usual. A piece that only rattles where it lies gets the benefit of the doubt.
    """
    in_order = sorted([*strains, *repeat(0.0, samples - len(strains))])
    usual = in_order[samples // 2 if is_turning else samples // 4]
    mean = sum(min(strain, 3 * usual) for strain in strains) / samples
    return min(mean, strains[-1])


def worst_strains(app: App, entity: int, breakable: Breakable, solver: LooseSolver) -> Floats:
    """Returns its worst strains in tension, compression and shear, when it lies level.

    It carries `holds` at the worst place, on either side. It is held at its outermost joints, or by
    its only joint if that is a weld, or else at its ends.
    """
    axis = _long_axis(solver)
    corners = breakable.family.structure.polygons.select(solver.chunks).points @ (1, 1j)
    first, last = np.quantile(((corners - solver.center) / axis).real, (0, 1))
    joint_points, is_welded = _joint_points(app, entity)
    held = ((joint_points - solver.center) / axis).real
    is_held_apart = len(held) > 0 and np.ptp(held) >= (last - first) / 10
    is_clamped = is_welded and not is_held_apart
    low, high = (held.min(), held.max()) if is_held_apart else (first, last)
    gravity = app.service(Physics).core.gravity_on(entity).length
    weight = (app.component(entity, Body).mass or 0.0) * gravity
    burden = (breakable.settings.holds or 0.0) * gravity
    worst = np.zeros(3)
    for down in 1j * axis, -1j * axis:
        for place in np.linspace(first, last, _PLACES):
            # Its own weight acts evenly, and so shows only in what holds it up.
            if is_clamped:
                torque = (weight * held[0] + burden * (held[0] - place)) * (down / axis).imag
                supports = [(held[0], -weight - burden, torque)]
            else:
                on_high = (burden * (place - low) - weight * low) / (high - low)
                supports = [(low, on_high - weight - burden, 0.0), (high, -on_high, 0.0)]
            along, sizes, torques = np.array([*supports, (place, burden, 0.0)]).T
            points = solver.center + along * axis
            response = response_to(breakable, solver, points, sizes * down, torques)
            by_mode = overload(breakable, solver.bond_forces(response)).by_mode
            worst = np.maximum(worst, by_mode.max(axis=0, initial=0))
    return worst


def _long_axis(solver: LooseSolver) -> complex:
    """Returns the direction in which its mass spreads most, or the x axis if there is none."""
    axis = complex(np.sqrt(solver.masses @ (solver.places - solver.center) ** 2))
    is_clear = abs(axis) > 1e-3 * solver.span * solver.masses.sum() ** 0.5
    return axis / abs(axis) if is_clear else 1


def _joint_points(app: App, entity: int) -> tuple[Floats, bool]:
    """Returns where its joints hold it in the asset's frame, and whether any of them is a weld."""
    origin = app.component(entity, Piece).origin
    joints = [app.component(holder, Joint) for holder in app.service(Physics).joints.on(entity)]
    points = [
        complex(*origin + joint.anchors[0 if joint.a == entity else 1])
        for joint in joints
        if joint.anchors
    ]
    return np.array(points, complex), any(joint.type is JointType.WELD for joint in joints)
