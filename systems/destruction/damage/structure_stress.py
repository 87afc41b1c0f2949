"""Anchored structures with `stress`: their loads, and the bonds that give way under them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....ecs import App, Transform
from ....ecs.state import SavedWorld
from ....psr import Plain, Vec2
from ....psr.fields import cache, state
from ....psr.kinds import Summary
from ...fracture import WORLD, Actor, ActorGraph, BondForces, StressSolver
from ...fracture.family_data import LivingChunks
from ...geometry import Floats, Ints
from ...physics import Body, Physics, world_points
from ..debris import Dust
from ..model import Breakable, Cause, DamageCause, Piece
from .overload import ROUNDS_A_SECOND, Stress, creep, overload, scale_to_bear

_SAMPLE_EVERY = 4
"""Rounds between looks at what rests on a structure."""
_RESETTLING = 15
"""Rounds for which the loads stay as they were after a chunk is crushed, which jolts contacts."""
_BONDS_A_ROUND = 2500
"""Factorising is paid for at this rate, so a large structure is solved only every few rounds."""
_NOTICEABLE = 0.01
"""A change in the loads under this share of them is not solved for."""
_CRUSHING = 0.4
"""Once bonds are breaking, this share of the fatal compression is enough to crush a chunk."""
_HINGE = 0.1
"""The health of a bond that has become a hinge."""


@dataclass
class _Structure:
    """The solver and what it gave are worked out again after a restore. The rest is saved."""

    healths: NDArray[np.float64] | None = state(
        None, "Those that the solver was made with. Its stiffnesses do not follow later cracks."
    )
    loads: NDArray[np.float64] = state(np.empty((0, 5)), "x, y, force and torque, in its frame.")
    sizes: Annotated[dict[object, float], Summary("loads by giver", len)] = state({})
    gravity: Vec2 = state(Vec2())
    samples_due: int = state(3)
    busy_until: int = state(0)
    loads_kept_until: int = state(0)
    solver: StressSolver | None = cache(None)
    weight: Floats | None = cache(None)
    solved_for: Floats | None = cache(None)
    forces: BondForces | None = cache(None)
    overloaded: bool = cache(False)

    def drop_solver(self) -> None:
        self.solver = self.healths = self.forces = None


@dataclass
class StressedStructures:
    """The world's `shardkit_stress`."""

    structures: dict[int, _Structure] = state({}, "By entity.")


class StructureStress:
    def __init__(self, app: App, breakables: dict[int, Breakable], dust: Dust) -> None:
        self.solves = 0
        """Factorisations and back-substitutions so far."""
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = breakables
        self._dust = dust
        self.state = StressedStructures()

    def watch(self, source: int) -> None:
        """Starts, stops or restarts, as its settings now say."""
        self.forget(source)
        if source in self._breakables and self._breakables[source].settings.stress:
            self.state.structures[source] = _Structure()

    def forget(self, source: int) -> None:
        self.state.structures.pop(source, None)

    def hurt(self, source: int, graph_changed: bool) -> None:
        if structure := self.state.structures.get(source):
            structure.overloaded = True  # weaker bonds may now be
            if graph_changed:
                structure.drop_solver()

    def renumber(self, source: int, bonds: Ints) -> None:
        """Its family has kept only these."""
        if structure := self.state.structures.get(source):
            healths = structure.healths
            structure.drop_solver()
            structure.healths = None if healths is None else healths[bonds]

    def save(self) -> Plain:
        return [
            {
                "source": source,
                "healths": None if own.healths is None else self._of_living(source, own.healths),
                "loads": own.loads,
                "sizes": {name: size for name, size in own.sizes.items() if isinstance(name, str)},
                "gravity": list(own.gravity),
                "samples_due": own.samples_due,
                "busy_until": own.busy_until,
                "loads_kept_until": own.loads_kept_until,
            }
            for source, own in sorted(self.state.structures.items())
        ]

    def _of_living(self, source: int, by_bond: Floats) -> Floats:
        return by_bond[LivingChunks(self._breakables[source].family).bonds]

    @staticmethod
    def validate_saved(data: Plain, _: SavedWorld) -> None:
        if not all((np.abs(saved["loads"]) < 1e100).all() for saved in data):
            raise ValueError("a load is out of range")

    def prepare(self, data: Plain) -> Callable[[], None]:
        structures = {
            int(saved["source"]): _Structure(
                healths=None
                if saved["healths"] is None
                else np.asarray_chkfinite(saved["healths"], float),
                loads=np.asarray_chkfinite(saved["loads"], float).reshape(-1, 5),
                sizes={name: float(size) for name, size in saved["sizes"].items()},
                gravity=Vec2(*map(float, saved["gravity"])),
                samples_due=int(saved["samples_due"]),
                busy_until=int(saved["busy_until"]),
                loads_kept_until=int(saved.get("loads_kept_until", 0)),
            )
            for saved in data
        }

        def commit() -> None:
            # The first release could save that of a structure which had gone.
            self.state.structures = {
                s: own for s, own in structures.items() if s in self._breakables
            }
            for source, own in self.state.structures.items():
                intact = self._breakables[source].family.bond_healths > 0
                if own.healths is not None and not np.array_equal(own.healths > 0, intact):
                    own.drop_solver()

        return commit

    def clear(self) -> None:
        self.state.structures = {}

    def _actor(self, source: int) -> Actor | None:
        piece, breakable = self._app.try_component(source, Piece), self._breakables.get(source)
        actor = breakable.family.try_actor(piece.actor) if piece and breakable else None
        return actor if actor and actor.anchored else None

    def rounds_due(self) -> range:
        """The numbers of this tick's."""
        tick, rate = self._app.tick, self._app.settings.tick_rate
        return range(*(math.ceil(own * ROUNDS_A_SECOND / rate - 1e-9) for own in (tick, tick + 1)))

    def note_stirring(self) -> None:
        for structure in self.state.structures.values():
            if self._physics.core.stirred or self._app.settings.gravity != structure.gravity:
                structure.samples_due = 3

    def run(self, now: int) -> list[tuple[int, DamageCause]]:
        """One round. It queues the damage, and returns what each structure took."""
        if not self.state.structures:
            return []
        with self._physics.core.meter.reading_many():
            return self._run(now)

    def _run(self, now: int) -> list[tuple[int, DamageCause]]:
        causes = []
        for source, structure in sorted(self.state.structures.items()):
            actor = self._actor(source)
            if actor is None:
                del self.state.structures[source]
                continue
            changed = self._sample(source, structure, now)
            wait = 2 * len(actor.family.chunks) // _BONDS_A_ROUND
            if structure.healths is None and 0 < structure.busy_until - now <= wait:
                continue
            if changed or structure.forces is None:
                if structure.healths is None:
                    structure.busy_until = now + 2 * actor.size // _BONDS_A_ROUND
                self._solve(source, actor, structure)
            if (
                structure.overloaded
                and structure.forces
                and (blow := self._damage(source, structure, structure.forces))
            ):
                causes.append((source, blow))
        return causes

    def _gravity(self, source: int) -> Vec2:
        return Vec2(*self._app.settings.gravity).rotated(
            -self._app.component(source, Transform).world_angle
        )

    def _sample(self, source: int, structure: _Structure, now: int) -> bool:
        """Whether the loads may have changed."""
        is_kept = now < structure.loads_kept_until
        if is_kept or not structure.samples_due or (now + source) % _SAMPLE_EVERY:
            return False
        structure.samples_due -= 1
        if structure.gravity != self._app.settings.gravity:
            structure.gravity, structure.weight = self._app.settings.gravity, None
        body, origin = self._physics.body(source), self._app.component(source, Piece).origin
        loads = self._physics.loads_on(source)
        sizes: dict[object, float] = {}
        for load in loads:
            sizes[load.source] = sizes.get(load.source, 0.0) + load.force.length + abs(load.torque)
        rows = []
        for point, force, torque, giver in loads:
            # Only what has lasted since the last look is a load; a jolt is not.
            lasting = (
                min(structure.sizes.get(giver, 0.0) / sizes[giver], 1.0) if sizes[giver] else 0.0
            )
            turned = pymunk.Vec2d(*force).rotated(-body.angle) * lasting
            rows.append((*(origin + body.world_to_local(point)), *turned, torque * lasting))
        structure.loads, structure.sizes = np.array(rows).reshape(-1, 5), sizes
        return True

    def _solve(self, source: int, actor: Actor, structure: _Structure) -> None:
        if structure.solver is None:
            structure.solver = StressSolver(actor, structure.healths)
            structure.healths = structure.solver.healths
            structure.weight = structure.solved_for = None
            self.solves += 1
        if structure.weight is None:
            structure.weight = self._weight(source, structure.solver)
        loading = structure.weight + _loading(structure.solver, actor, structure.loads)
        before = structure.solved_for
        if before is None or np.abs(loading - before).sum() > _NOTICEABLE * np.abs(loading).sum():
            structure.solved_for, structure.forces = loading, structure.solver.solve(loading)
            structure.overloaded = True
            self.solves += 1

    def _weight(self, source: int, solver: StressSolver) -> Floats:
        breakable, chunks = self._breakables[source], solver.chunks
        table = breakable.family.chunks
        true_share = (self._app.component(source, Body).mass or 0) / self._app.component(
            source, Piece
        ).weight
        masses = table.area[chunks] * breakable.densities[table.material[chunks]] * true_share
        return solver.loading(
            chunks, table.centroid[chunks], masses[:, None] * self._gravity(source)
        )

    def _damage(self, source: int, structure: _Structure, forces: BondForces) -> DamageCause | None:
        breakable = self._breakables[source]
        family = breakable.family
        load = overload(breakable, forces)
        structure.overloaded = bool(load.elastic.max(initial=0) > 1)
        if not structure.overloaded:
            return None
        if load.fatal.max() >= 1:
            at = _worst_of_each_place(
                family.bonds.centroid[forces.bonds], load.fatal, breakable.chunk_size * 3
            )
            # One that fails by bending first becomes a hinge. If the moment can go elsewhere it
            # does, as from the ends of a bridge to its middle; if not, the hinge breaks next.
            health = family.bond_healths[forces.bonds[at]]
            hinges = (health > 2 * _HINGE) & (load.straight[at] < 1)
            amounts = np.where(hinges, health - _HINGE, health)
            structure.drop_solver()
            if self._crush(source, forces, load.bearing):
                structure.loads_kept_until = self.rounds_due().stop + _RESETTLING
        else:
            at, rates = creep(load)
            amounts = rates / ROUNDS_A_SECOND
        energy = breakable.damage_bonds(forces.bonds[at], amounts)
        place = self._in_world(source, family.bonds.centroid[forces.bonds[[load.fatal.argmax()]]])
        name = breakable.material_name(int(family.bonds.a[forces.bonds[load.fatal.argmax()]]))
        return DamageCause(Cause.STRESS, Vec2(*place[0].tolist()), energy, material=name)

    def _crush(self, source: int, forces: BondForces, bearing: Floats) -> bool:
        """While it is failing, the chunk that bears most turns to dust. Whether one did.

        A chunk that was only freed would go on holding it up, and it would stand on its stump.
        """
        breakable = self._breakables[source]
        family = breakable.family
        bearing = bearing * np.abs(
            family.bonds.normal[forces.bonds] @ self._gravity(source).normalized()
        )
        if bearing.max() < _CRUSHING:
            return False
        bond = forces.bonds[bearing.argmax()]
        ends = [int(end) for end in (family.bonds.a[bond], family.bonds.b[bond]) if end != WORLD]
        chunk = min(ends, key=family.chunks.area.__getitem__)
        bonds = np.array([each for _, each in family.structure.links(chunk)])
        self._dust.along_bonds(breakable, bonds, source)
        family.replace_chunk(chunk, [])
        return True

    def _in_world(self, source: int, points: Floats) -> Floats:
        return world_points(
            self._physics.body(source), points - self._app.component(source, Piece).origin
        )

    def stress(self, source: int) -> Stress | None:
        """None unless it is anchored. It leaves the simulation's own solver alone."""
        actor = self._actor(source)
        if actor is None:
            return None
        breakable, structure = (
            self._breakables[source],
            self.state.structures.get(source, _Structure()),
        )
        forces = structure.forces
        if forces is None:
            solver = StressSolver(actor)
            forces = solver.solve(
                self._weight(source, solver) + _loading(solver, actor, structure.loads)
            )
        places = self._in_world(source, breakable.family.bonds.centroid[forces.bonds])
        return Stress(forces.bonds, places, *forces[1:], overload(breakable, forces).elastic)

    def fit_strength(self, source: int) -> None:
        """Scales the limits so that it just bears itself and `holds`, wherever that is put."""
        actor, breakable = self._actor(source), self._breakables[source]
        settings, table = breakable.settings, breakable.family.chunks
        settings.stress_scale = (1.0, 1.0, 1.0)
        if settings.holds is None or actor is None:
            return
        solver, gravity = StressSolver(actor), self._gravity(source)
        weight, worst = self._weight(source, solver), np.zeros(3)
        across, depth = (
            table.centroid[solver.chunks] @ way for way in (gravity.rotated(90), gravity)
        )
        columns = np.rint((across - across.min()) / (np.ptp(across) or 1) * 32)
        order = np.lexsort((depth, columns))
        for chunk in solver.chunks[order[np.unique(columns[order], return_index=True)[1]]]:
            burden = solver.loading(
                np.array([chunk]), table.centroid[[chunk]], np.array([gravity * settings.holds])
            )
            load = overload(breakable, solver.solve(weight + burden))
            worst = np.maximum(worst, load.by_mode.max(axis=0))
        settings.stress_scale = scale_to_bear(worst)


def _worst_of_each_place(places: Floats, fatal: Floats, reach: float) -> Ints:
    """Only these break in one round, since their going changes the forces in their neighbours."""
    over = np.argsort(-fatal, kind="stable")[: min(int(np.count_nonzero(fatal >= 1)), 300)]
    near = np.hypot(*(places[over, None] - places[over]).T) <= reach
    peaks = fatal[over] >= np.where(near, fatal[over], 0).max(axis=1)
    chosen: Ints = over[(near & peaks & (fatal[over, None] >= 0.97 * fatal[over])).any(axis=1)]
    return chosen


def _loading(solver: StressSolver, actor: Actor, loads: Floats) -> Floats:
    graph = ActorGraph(actor)
    loads = loads[loads[:, 2:].any(axis=1)]
    chunks = np.array([graph.nearest_chunk(point) for point in loads[:, :2]], np.int64)
    return solver.loading(chunks, loads[:, :2], loads[:, 2:4], loads[:, 4])
