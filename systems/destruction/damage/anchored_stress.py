"""Anchored structures with `stress` feel their loads, and their bonds give way under them."""

import cmath
import re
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
from ...fracture.damage import chunks_under
from ...fracture.family_data import LivingChunks
from ...geometry import Floats, Ints
from ...physics import Body, Physics
from ..dust import Dust
from ..model import Cause, DamageCause, DamageCauses, Destructibles, Piece, asset_to_world
from .borne_loads import AddedLoads, RidersOf, borne_loads
from .overload import (
    ROUNDS_A_SECOND,
    Stress,
    bond_positions,
    creep,
    overload,
    rounds_of_tick,
    scale_to_bear,
    stress_report,
)

_SAMPLE_EVERY = 4
"""This many rounds pass between a structure's turns, when its loads are read and it creeps."""
_SAMPLES_AFTER_STIRRING = 3
"""After anything has moved, a structure's loads are looked at this many times more."""
_RESETTLING = 15
"""The loads are kept for this many rounds after a chunk is crushed, which jolts the contacts."""
_BONDS_A_ROUND = 2500
"""Factorising is paid for at this rate, so a large structure is solved only every few rounds."""
_CHUNKS_A_ROUND = 300
"""Once a round has factorised this many chunks, other structures wait for a later one."""
_OVERHEAD = 50
"""Each factorisation counts as this many chunks more than it has."""
_NOTICEABLE = 0.01
"""A change in the loads under this share of them is not solved for."""
_CRUSHING = 0.4
"""Once bonds are breaking, this share of the fatal compression is enough to crush a chunk."""
_HINGE = 0.1
"""A bond that has become a hinge has this health."""
_ENTITY_ID = re.compile("[0-9]{1,18}")
"""A giver of loads that is one of our bodies has such a name."""
_MOST_BREAKING = 300
"""Only this many of the worst bonds are considered in one round."""


@dataclass
class _Structure:
    """The state of one anchored structure. Its caches are worked out again after a restore."""

    healths: NDArray[np.float64] | None = state(
        None, "The solver was made with these. Its stiffnesses do not follow later cracks."
    )
    loads: NDArray[np.float64] = state(
        np.empty((0, 5)), "Each row has a load's x, y, force and torque, in the asset's frame."
    )
    sizes: Annotated[dict[object, float], Summary("loads by giver", len)] = state(
        {}, "Each thing that rests on it pressed this hard at the last look."
    )
    gravity: Vec2 = state(Vec2(), "This was the gravity at its middle at the last look.")
    samples_due: int = state(_SAMPLES_AFTER_STIRRING, "Its loads get this many more looks.")
    busy_until: int = state(0, "It is not factorised again before this round.")
    loads_kept_until: int = state(0, "Its loads are not looked at before this round.")
    is_turn_owed: bool = state(False, "Its turn fell in a busy tick, and comes in the next round.")
    solver: StressSolver | None = cache(None)
    weight: Floats | None = cache(None)
    solved_for: Floats | None = cache(None)
    forces: BondForces | None = cache(None)
    overloaded: bool = cache(False)

    def drop_solver(self) -> None:
        """Has it factorised and solved afresh."""
        self.solver = self.healths = self.forces = None

    @classmethod
    def load(cls, saved: Plain) -> "_Structure":
        """Reads one entry of what `AnchoredStress.save` gave."""
        healths = saved["healths"]
        return cls(
            healths=None if healths is None else np.asarray_chkfinite(healths, float),
            loads=np.asarray_chkfinite(saved["loads"], float).reshape(-1, 5),
            sizes={giver: float(size) for giver, size in saved["sizes"].items()},
            gravity=Vec2(*map(float, saved["gravity"])),
            samples_due=int(saved["samples_due"]),
            busy_until=int(saved["busy_until"]),
            loads_kept_until=int(saved.get("loads_kept_until", 0)),
            is_turn_owed=bool(saved.get("is_turn_owed")),
        )


@dataclass
class StressedStructures:
    """The world's `shardkit_stress`."""

    structures: dict[int, _Structure] = state({}, "It has the state of each stressed structure.")


class AnchoredStress:
    """Samples the loads on anchored structures, solves for their bonds, and damages the worst."""

    def __init__(self, app: App) -> None:
        self.state = StressedStructures()
        self.solves = 0
        """It counts the factorisations and back-substitutions so far."""
        self.riders_of: RidersOf = lambda _: ()
        """It gives the anchored things that stand on an entity, whose weight is a load."""
        self.added_loads = AddedLoads()
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._dust = app.service(Dust)
        self._chunks_left = _CHUNKS_A_ROUND
        self._surroundings: object = None

    def watch(self, source: int) -> None:
        """Starts, stops or restarts watching a destructible, as its settings now say."""
        self.forget(source)
        if source in self._breakables and self._breakables[source].settings.stress:
            self.state.structures[source] = _Structure()

    def forget(self, source: int) -> None:
        """Stops watching a destructible."""
        self.state.structures.pop(source, None)

    def note_damage(self, source: int, graph_changed: bool) -> None:
        """Takes note that a structure's bonds are weaker, or that it has other bonds."""
        if structure := self.state.structures.get(source):
            structure.overloaded = True
            if graph_changed:
                structure.drop_solver()

    def note_broken_rubble(self, source: int) -> None:
        """Keeps a structure's solver, though a piece that has fallen from it has other bonds."""
        structure = self.state.structures.get(source)
        if structure and structure.healths is not None:
            healths = self._breakables[source].family.bond_healths.copy()
            older = healths[: len(structure.healths)]
            np.copyto(older, structure.healths, where=older > 0)
            structure.healths = healths

    def renumber(self, source: int, kept_bonds: Ints) -> None:
        """Follows a family that has dropped all its other bonds."""
        if structure := self.state.structures.get(source):
            healths = structure.healths
            structure.drop_solver()
            structure.healths = None if healths is None else healths[kept_bonds]

    def note_stirring(self) -> None:
        """Has the loads looked at again if any body has moved, or any influence has changed."""
        if not self.state.structures:
            return
        core = self._physics.core
        surroundings = core.influences.revision(), len(core.bodies.with_own_air)
        if core.stirred or surroundings != self._surroundings:
            self._surroundings = surroundings
            self.look_at_loads_again()

    def look_at_loads_again(self) -> None:
        """Has the loads looked at again, since something that stands on another has changed."""
        for structure in self.state.structures.values():
            structure.samples_due = _SAMPLES_AFTER_STIRRING

    def run_round(self, now: int, causes: DamageCauses, is_busy: bool) -> bool:
        """Queues the damage of the round `now`, records its causes, and says if it factorised.

        In a tick that is busy with other damage, a structure is factorised only if it is its turn,
        and a turn waits for a round.
        """
        if not self.state.structures:
            return False
        in_order = sorted(self.state.structures.items())
        first = now % len(in_order)  # Each in turn has the first claim on the round's work.
        self._chunks_left = _CHUNKS_A_ROUND
        with self._physics.core.meter.reading_many():
            for source, structure in in_order[first:] + in_order[:first]:
                actor = self._anchored_actor(source)
                if actor is None:
                    del self.state.structures[source]
                elif cause := self._strain(source, actor, structure, now, is_busy):
                    causes.record(source, cause)
        return self._chunks_left < _CHUNKS_A_ROUND

    def _strain(
        self, source: int, actor: Actor, structure: _Structure, now: int, is_busy: bool
    ) -> DamageCause | None:
        is_due = (now + source) % _SAMPLE_EVERY == 0
        is_its_turn = structure.is_turn_owed or (is_due and not is_busy)
        structure.is_turn_owed = is_due and is_busy
        may_have_changed = is_its_turn and self._sample_loads(source, structure, now)
        needs_factorising = structure.healths is None
        longest_wait = 2 * len(actor.family.chunks) // _BONDS_A_ROUND
        must_wait = self._chunks_left <= 0 or 0 < structure.busy_until - now <= longest_wait
        if needs_factorising and (must_wait or (is_busy and not is_its_turn)):
            return None
        if may_have_changed or structure.forces is None:
            if needs_factorising:
                structure.busy_until = now + 2 * actor.size // _BONDS_A_ROUND
                self._chunks_left -= actor.size + _OVERHEAD
            self._solve(source, actor, structure)
        if structure.overloaded and structure.forces and (is_its_turn or needs_factorising):
            return self._damage(source, structure, structure.forces, may_creep=is_its_turn)
        return None

    def _anchored_actor(self, source: int) -> Actor | None:
        piece = self._app.try_component(source, Piece)
        if piece is None or source not in self._breakables:
            return None
        actor = self._breakables[source].family.try_actor(piece.actor)
        return actor if actor and actor.anchored else None

    def _local_gravity(self, source: int) -> Vec2:
        angle = self._app.component(source, Transform).world_angle
        return self._physics.core.gravity_on(source).rotated(-angle)

    def _gravities_of_chunks(self, source: int, chunks: Ints) -> Floats | Vec2:
        """Returns the gravity at some chunks in the asset's frame, or the one that all feel."""
        influences = self._physics.core.influences
        if not influences.has_gravity:
            return self._local_gravity(source)
        frame = asset_to_world(self._app, source)
        middles = frame(self._breakables[source].family.chunks.centroid[chunks] @ (1, 1j))
        scale = self._app.component(source, Body).gravity_scale
        gravities = influences.gravities_at(middles, source) * cmath.rect(scale, -frame.angle)
        return np.asarray(np.nan_to_num(gravities.view(float), posinf=0, neginf=0)).reshape(-1, 2)

    def _sample_loads(self, source: int, structure: _Structure, now: int) -> bool:
        """Looks at what rests on a structure if it is time to, and returns whether it did."""
        if now < structure.loads_kept_until or not structure.samples_due:
            return False
        structure.samples_due -= 1
        gravity = self._physics.core.gravity_on(source)
        added = self.added_loads.on(source)
        if structure.gravity != gravity:
            structure.gravity = gravity
            structure.weight = None
        elif not added and self._bears_only_sleepers(source, structure):
            return False
        body = self._physics.body(source)
        origin = self._app.component(source, Piece).origin
        loads = self._physics.core.loads_on(source) + borne_loads(self._app, source, self.riders_of)
        loads += added
        sizes: dict[object, float] = {}
        for load in loads:
            sizes[load.source] = sizes.get(load.source, 0.0) + load.force.length + abs(load.torque)
        rows = []
        for point, force, torque, giver in loads:
            # Only what has lasted since the last look is a load; a jolt is not.
            size_before = structure.sizes.get(giver, 0.0)
            lasting = min(size_before / sizes[giver], 1.0) if sizes[giver] else 0.0
            local_force = pymunk.Vec2d(*force).rotated(-body.angle) * lasting
            rows.append((*(origin + body.world_to_local(point)), *local_force, torque * lasting))
        structure.loads = np.array(rows).reshape(-1, 5)
        structure.sizes = sizes
        return True

    def _bears_only_sleepers(self, source: int, structure: _Structure) -> bool:
        """Returns whether its loads have all lasted, and come from bodies that still sleep."""
        core = self._physics.core
        givers = [str(giver) for giver in structure.sizes]
        return (
            bool(givers)
            and not self.riders_of(source)
            and all(map(_ENTITY_ID.fullmatch, givers))
            and bool(structure.loads[:, 2:].any(axis=1).all())
            and all(core.body_or_ground(int(giver)).is_sleeping for giver in givers)
            and not core.meter.is_disturbed(core.body_or_ground(source))
        )

    def _solve(self, source: int, actor: Actor, structure: _Structure) -> None:
        if structure.solver is None:
            structure.solver = StressSolver(actor, structure.healths)
            structure.healths = structure.solver.healths
            structure.weight = structure.solved_for = None
            self.solves += 1
        if structure.weight is None:
            structure.weight = self._weight(source, structure.solver)
        loading = structure.weight + _loading_of(structure.solver, actor, structure.loads)
        before = structure.solved_for
        if before is None or np.abs(loading - before).sum() > _NOTICEABLE * np.abs(loading).sum():
            structure.solved_for = loading
            structure.forces = structure.solver.solve(loading)
            structure.overloaded = True
            self.solves += 1

    def _weight(self, source: int, solver: StressSolver) -> Floats:
        """Returns the loading of a structure's own weight, at the mass that its body has."""
        breakable = self._breakables[source]
        table = breakable.family.chunks
        chunks = solver.chunks
        body_mass = self._app.component(source, Body).mass or 0
        heaviness = body_mass / self._app.component(source, Piece).weight
        masses = table.area[chunks] * breakable.densities[table.material[chunks]] * heaviness
        weights = masses[:, None] * self._gravities_of_chunks(source, chunks)
        return solver.loading(chunks, table.centroid[chunks], weights)

    def _damage(
        self, source: int, structure: _Structure, forces: BondForces, may_creep: bool
    ) -> DamageCause | None:
        breakable = self._breakables[source]
        family = breakable.family
        load = overload(breakable, forces)
        structure.overloaded = bool(load.elastic.max(initial=0) > 1)
        if not structure.overloaded:
            return None
        if load.fatal.max() >= 1:
            places = family.bonds.centroid[forces.bonds]
            rows = _worst_of_each_place(places, load.fatal, breakable.chunk_size * 3)
            # One that fails by bending first becomes a hinge. If the moment can go elsewhere it
            # does, as from the ends of a bridge to its middle; if not, the hinge breaks next.
            health = family.bond_healths[forces.bonds[rows]]
            becomes_hinge = (health > 2 * _HINGE) & (load.unbent[rows] < 1)
            amounts = np.where(becomes_hinge, health - _HINGE, health)
            structure.drop_solver()
            if self._crush_a_chunk(source, forces, load.bearing):
                structure.loads_kept_until = rounds_of_tick(self._app).stop + _RESETTLING
        elif may_creep:
            rows, rates = creep(load)
            amounts = rates * _SAMPLE_EVERY / ROUNDS_A_SECOND
        else:
            return None
        energy = breakable.damage_bonds(forces.bonds[rows], amounts)
        worst = forces.bonds[[load.fatal.argmax()]]
        position = Vec2(*bond_positions(self._app, breakable, source, worst)[0].tolist())
        material = breakable.material_name(int(family.bonds.a[worst[0]]))
        return DamageCause(Cause.STRESS, position, energy, material=material)

    def _crush_a_chunk(self, source: int, forces: BondForces, bearing: Floats) -> bool:
        """Turns to dust the chunk of a failing structure that bears most. Returns whether it did.

        A chunk that was only freed would go on holding it up, and it would stand on its stump.
        """
        breakable = self._breakables[source]
        family = breakable.family
        down = self._local_gravity(source).normalized()
        bearing = bearing * np.abs(family.bonds.normal[forces.bonds] @ down)
        if bearing.max() < _CRUSHING:
            return False
        worst = forces.bonds[bearing.argmax()]
        ends = [int(end) for end in (family.bonds.a[worst], family.bonds.b[worst]) if end != WORLD]
        chunk = min(ends, key=family.chunks.area.__getitem__)
        its_bonds = np.array([bond for _, bond in family.structure.links(chunk)])
        self._dust.along_bonds(breakable, its_bonds, source)
        family.replace_chunk(chunk, [])
        return True

    def stress(self, source: int) -> Stress | None:
        """Returns the forces in an anchored original, and leaves the simulation's solver alone."""
        actor = self._anchored_actor(source)
        if actor is None:
            return None
        structure = self.state.structures.get(source, _Structure())
        forces = structure.forces
        if forces is None:
            solver = StressSolver(actor)
            loading = self._weight(source, solver) + _loading_of(solver, actor, structure.loads)
            forces = solver.solve(loading)
        return stress_report(self._app, self._breakables[source], source, forces)

    def fit_strength(self, source: int) -> None:
        """Scales a structure's limits so that it just bears itself and `holds`, at any place."""
        actor = self._anchored_actor(source)
        breakable = self._breakables[source]
        settings = breakable.settings
        settings.stress_scale = (1.0, 1.0, 1.0)
        if settings.holds is None or actor is None:
            return
        solver = StressSolver(actor)
        gravity = self._local_gravity(source)
        centroids = breakable.family.chunks.centroid
        weight = self._weight(source, solver)
        burden = np.array([gravity * settings.holds])
        worst = np.zeros(3)
        for chunk in _topmost_chunks(solver.chunks, centroids, gravity):
            loading = weight + solver.loading(np.array([chunk]), centroids[[chunk]], burden)
            worst = np.maximum(
                worst, overload(breakable, solver.solve(loading)).by_mode.max(axis=0)
            )
        settings.stress_scale = scale_to_bear(worst)

    def save(self) -> Plain:
        """Returns the state of every structure as plain data."""
        return [self._saved(*entry) for entry in sorted(self.state.structures.items())]

    def _saved(self, source: int, structure: _Structure) -> Plain:
        healths = structure.healths
        if healths is not None:  # A save leaves out the bonds of retired chunks.
            healths = healths[LivingChunks(self._breakables[source].family).bonds]
        sizes = {giver: size for giver, size in structure.sizes.items() if isinstance(giver, str)}
        return {
            "source": source,
            "healths": healths,
            "loads": structure.loads,
            "sizes": sizes,
            "gravity": list(structure.gravity),
            "samples_due": structure.samples_due,
            "busy_until": structure.busy_until,
            "loads_kept_until": structure.loads_kept_until,
            "is_turn_owed": structure.is_turn_owed,
        }

    @staticmethod
    def validate_saved(data: Plain, _: SavedWorld) -> None:
        """Raises `ValueError` for a file's loads that would overflow."""
        if not all((np.abs(saved["loads"]) < 1e100).all() for saved in data):
            raise ValueError("a load is out of range")

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        loaded = {int(saved["source"]): _Structure.load(saved) for saved in data}

        def commit() -> None:
            self.state.structures = {}
            for source, structure in loaded.items():
                if source not in self._breakables:  # Files of release 0.1.0 may have such a one.
                    continue
                self.state.structures[source] = structure
                healths = structure.healths
                is_intact = self._breakables[source].family.bond_healths > 0
                if healths is not None and not np.array_equal(healths > 0, is_intact):
                    structure.drop_solver()

        return commit

    def clear(self) -> None:
        """Forgets all structures."""
        self._surroundings = None
        self.state.structures = {}


def _topmost_chunks(chunks: Ints, centroids: Floats, gravity: Vec2) -> Ints:
    """Returns the highest chunk in each of 33 columns, which is where a load can be put."""
    across = centroids[chunks] @ gravity.rotated(90)
    depth = centroids[chunks] @ gravity
    columns = np.rint((across - across.min()) / (np.ptp(across) or 1) * 32)
    order = np.lexsort((depth, columns))
    _, first_of_column = np.unique(columns[order], return_index=True)
    topmost: Ints = chunks[order[first_of_column]]
    return topmost


def _worst_of_each_place(places: Floats, fatal: Floats, reach: float) -> Ints:
    """Returns the rows of the failing bonds that are about the worst within `reach` of them.

    Only these break in one round, since their going changes the forces in their neighbours.
    """
    count = min(int(np.count_nonzero(fatal >= 1)), _MOST_BREAKING)
    failing = np.argsort(-fatal, kind="stable")[:count]
    is_near = np.hypot(*(places[failing, None] - places[failing]).T) <= reach
    is_peak = fatal[failing] >= np.where(is_near, fatal[failing], 0).max(axis=1)
    is_as_bad = fatal[failing, None] >= 0.97 * fatal[failing]
    chosen: Ints = failing[(is_near & is_peak & is_as_bad).any(axis=1)]
    return chosen


def _loading_of(solver: StressSolver, actor: Actor, loads: Floats) -> Floats:
    """Returns the loading of rows of loads, each of which acts on the chunk nearest to it."""
    loads = loads[loads[:, 2:].any(axis=1)]
    chunks = chunks_under(ActorGraph(actor), loads[:, :2])
    return solver.loading(chunks, loads[:, :2], loads[:, 2:4], loads[:, 4])
