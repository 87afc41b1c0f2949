"""Jobs, each of which applies one actor's queued damage and finds the pieces that it leaves.

A job has three stages. Making it replaces the chunks that were cut. Running it lowers healths and
searches for islands; it writes only its own actor's rows, so jobs may run on several threads.
`finish_jobs` then commits the jobs one at a time, which makes the new actors and the events.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..geometry import Floats, Ints
from .actor import Actor
from .damage import ActorGraph, DamageMaterial, DamageProgram
from .errors import FractureError
from .events import Event, FractureCommands, FractureResults, JointEvent, ListenerEvent, SplitEvent
from .joint import update_joints
from .partition import chunks_of_islands, label_whole, search_outward
from .replacement import Replaced, Replacement, apply_replacements
from .tables import WORLD

if TYPE_CHECKING:
    from .family import Family

_NO_IDS: Ints = np.empty(0, np.int64)


@dataclass
class Orders:
    """Holds the damage and the replacements that are queued for one actor."""

    programs: list[tuple[DamageProgram, DamageMaterial | None]] = field(default_factory=list)
    chunks: list[tuple[int, float]] = field(default_factory=list)
    """Each entry is a chunk, and the health that it is to lose."""
    bonds: list[tuple[Ints, Floats]] = field(default_factory=list)
    """Each entry is some bonds, and the health that each is to lose."""
    replacements: dict[int, Replacement] = field(default_factory=dict)

    def bond_damage(self) -> tuple[Ints, Floats]:
        """Returns all the bonds that are to be damaged, and the amount for each."""
        if len(self.bonds) == 1:
            return self.bonds[0]
        ids, amounts = zip((_NO_IDS, np.empty(0)), *self.bonds, strict=True)
        return np.concatenate(ids), np.concatenate(amounts)


class Job:
    """Applies one actor's queued damage, on any thread. `Group.start` makes the jobs."""

    def __init__(self, actor: Actor, orders: Orders) -> None:
        self.actor = actor
        self.error: Exception | None = None
        """This is what a damage program raised. Its damage is left out, and the rest applied."""
        self._orders = orders
        self._running = threading.Lock()
        self._has_run = False
        self._replaced = Replaced()
        if orders.replacements:
            self._replaced = apply_replacements(actor, orders.replacements)
        self._anchors = actor._anchors + self._replaced.anchors_gained
        self._size = actor.size + len(self._replaced.added) - len(self._replaced.retired)
        self._hurt_chunks: dict[int, None] = {}
        self._hurt_bonds = _NO_IDS
        self._islands: Sequence[Sequence[int] | Ints] = ()

    def run(self) -> None:
        """Applies the damage, on any thread. Raises `FractureError` if it is called twice."""
        if not self._try_run():
            raise FractureError("this job has been run already")

    def _try_run(self) -> bool:
        """Runs the job and returns True, or waits for an earlier run to end and returns False."""
        with self._running:
            if self._has_run:
                return False
            self._has_run = True
            self._run_programs()
            cut_bonds = self._damage_chunks()
            self._hurt_bonds = self._damage_bonds(cut_bonds)
            self._find_islands()
            return True

    def _members(self) -> Ints:
        """Returns the actor's chunks as they are after the replacements."""
        members = self.actor.chunk_array
        if self._replaced.retired:
            members = np.concatenate([members, np.array(self._replaced.added, np.int64)])
            members = members[self.actor.family._actor_of_chunk[members] == self.actor.index]
        return members

    def _run_programs(self) -> None:
        """Turns each queued program into plain amounts of damage, and queues those."""
        if not self._size:
            return
        for program, material in self._orders.programs:
            graph = ActorGraph(self.actor)
            try:
                if self._size > 1 or self._anchors:
                    ids, raw = program.damage_bonds(graph)
                    bonds = np.asarray(ids, np.int64)
                    amounts = _scaled(raw, program, material)
                    if amounts.shape != bonds.shape:
                        amounts = np.broadcast_to(amounts, bonds.shape)
                    self._check_bonds_are_in_actor(bonds, program)
                    self._orders.bonds.append((bonds, amounts))
                else:
                    chunk = int(self._members()[0])
                    amount = _scaled(program.damage_chunk(graph, chunk), program, material)
                    self._orders.chunks.append((chunk, float(amount)))
            except Exception as error:
                if self.error is None:
                    self.error = error

    def _check_bonds_are_in_actor(self, bonds: Ints, program: DamageProgram) -> None:
        family = self.actor.family
        owners = family._actor_of_chunk[family.bonds.a.take(bonds, mode="clip")]
        # Read as unsigned, a negative number is too large as well.
        is_out_of_range = bonds.view(np.uint64) >= len(family.bonds.a)
        if np.count_nonzero((owners != self.actor.index) | is_out_of_range):
            raise FractureError(f"{type(program).__name__} damaged a bond of another actor")

    def _damage_chunks(self) -> list[int]:
        """Applies the damage to chunks. Returns their bonds, which any such damage cuts."""
        family = self.actor.family
        cut = []
        for chunk, amount in self._orders.chunks:
            if amount <= 0 or not 0 < family._chunk_health[chunk] < np.inf:
                continue
            healths = {b: family._bond_health[b] for _, b in family.structure.links(chunk)}
            cut += [bond for bond, health in healths.items() if 0 < health < np.inf]
            if np.inf not in healths.values():  # or it would crumble away from an unbreakable bond
                self._damage_chunk(chunk, amount)
        return cut

    def _damage_chunk(self, chunk: int, amount: float) -> None:
        """Lowers a chunk's health, and shares any excess equally among its children."""
        family = self.actor.family
        health = float(family._chunk_health[chunk])
        if 0 < health < np.inf:
            family._chunk_health[chunk] = max(health - amount, 0.0)
            self._hurt_chunks[chunk] = None
        if amount > health:
            children = family.structure.children(chunk)
            for child in children:
                self._damage_chunk(child, (amount - health) / len(children))

    def _damage_bonds(self, cut: list[int]) -> Ints:
        """Applies the damage to bonds, breaks those in `cut`, and returns all that lost health."""
        health = self.actor.family._bond_health
        if not (cut or self._orders.bonds):
            return _NO_IDS
        bonds, amounts = self._orders.bond_damage()
        if cut:
            bonds = np.concatenate([cut, bonds])
            amounts = np.concatenate([health[cut], amounts])
        before = health[bonds]
        felt = (amounts > 0) & (before > 0) & (before < np.inf)
        bonds = bonds[felt]
        np.subtract.at(health, bonds, amounts[felt])
        if np.count_nonzero(bonds[1:] <= bonds[:-1]):  # most often they are in order already
            bonds = np.unique(bonds)
        health[bonds] = np.maximum(health[bonds], 0.0)
        return bonds

    def _find_islands(self) -> None:
        """Counts the anchors that broke, and finds the islands that have left the remainder."""
        family = self.actor.family
        broken = self._hurt_bonds[family._bond_health[self._hurt_bonds] <= 0]
        far_ends = family.bonds.b[broken]
        self._anchors -= int(np.count_nonzero(far_ends == WORLD))
        may_have_parted = len(broken) or self._replaced.seeds or family._may_have_islands
        if self._size <= 1 or not may_have_parted:
            return
        # A step of the search costs as much as some forty chunks of the whole-array labelling.
        budget = 300 + len(family.chunks) // 150
        islands = None
        is_shattered = len(broken) == len(family.bonds)
        if is_shattered and not (self._replaced.retired or self._anchors):
            islands = [[chunk] for chunk in self.actor.chunks[1:]]  # the first is the remainder
        elif len(broken) < budget and not family._may_have_islands:
            near_ends = family.bonds.a[broken]
            seeds = dict.fromkeys([*near_ends.tolist(), *far_ends.tolist(), *self._replaced.seeds])
            if not self._anchors:
                seeds.pop(WORLD, None)
            islands = search_outward(family.structure, family._bond_health, seeds, budget)
        if islands is None:
            intact = ActorGraph(self.actor).intact_bonds()
            self._islands = label_whole(family.structure, self._members(), intact)
        else:
            self._islands = sorted(islands)

    def _commit(self) -> list[ListenerEvent]:
        """Runs the job if nobody has, makes the new actors, and returns the events."""
        self._try_run()
        family = self.actor.family
        events = self._damage_events() if family._listeners else []
        family._may_have_islands = False
        if len(self._hurt_bonds):
            family._has_damaged_bonds = True
        split = self._split()
        return [*events, split] if split else events

    def _damage_events(self) -> list[ListenerEvent]:
        """Returns the damage that was dealt and the health that is left, if there was damage."""
        family = self.actor.family
        if not (self._orders.chunks or self._orders.bonds):
            return []
        chunk_orders = [(chunk, amount) for chunk, amount in self._orders.chunks if amount > 0]
        chunks, chunk_amounts = np.array(chunk_orders).reshape(-1, 2).T
        bonds, amounts = self._orders.bond_damage()
        if not (len(chunks) or amounts.any()):
            return []
        is_dealt = amounts > 0
        hurt_chunks = np.array(list(self._hurt_chunks), np.int64)
        return [
            FractureCommands(
                self.actor,
                chunks.astype(np.int64),
                chunk_amounts,
                bonds[is_dealt],
                amounts[is_dealt],
            ),
            FractureResults(
                self.actor,
                hurt_chunks,
                family._chunk_health[hurt_chunks],
                self._hurt_bonds,
                family._bond_health[self._hurt_bonds],
            ),
        ]

    def _split(self) -> SplitEvent | None:
        """Replaces the actor by its pieces, or returns None if it is still the same one piece."""
        parent = self.actor
        family = parent.family
        replaced = self._replaced
        crumbled = {
            chunk
            for chunk in self._hurt_chunks
            if family._chunk_health[chunk] <= 0 and family.structure.children(chunk)
        }
        came_free = parent.anchored and not self._anchors
        if not (len(self._islands) or crumbled or replaced.retired or came_free):
            parent._anchors = self._anchors
            return None
        islands = list(self._islands)
        lost = chunks_of_islands([replaced.retired, *islands])
        rest = parent._remainder(lost, replaced.added, self._anchors)
        remainder = rest if rest.size else None
        if rest.size == 1 and rest.chunks[0] in crumbled:
            islands.append(rest.chunks)
            remainder = None
        if crumbled:
            family._actor_of_chunk[list(crumbled)] = -1
            islands = [piece for island in islands for piece in self._debris(island, crumbled)]
        children = family._split_actor(parent, remainder, islands)
        return SplitEvent(
            parent, children, remainder, tuple(replaced.retired), tuple(replaced.added)
        )

    def _debris(
        self, island: Sequence[int] | Ints, crumbled: set[int]
    ) -> list[Sequence[int] | Ints]:
        """Returns an island as it is, or if it is a crumbled chunk, an island for each fragment."""
        if island[0] not in crumbled:
            return [island]
        children = self.actor.family.structure.children(int(island[0]))
        return [piece for child in children for piece in self._debris([child], crumbled)]


def finish_jobs(jobs: Sequence[Job], families: "Sequence[Family]") -> list[Event]:
    """Commits the jobs in order, updates the joints, and returns the split and joint events.

    The families' listeners hear every event. If a program or a listener raised an exception, the
    first one is raised after that.
    """
    deliveries: list[tuple[ListenerEvent, Sequence[Family]]] = []
    try:
        for job in jobs:
            deliveries += [(event, [job.actor.family]) for event in job._commit()]
    finally:
        for job in jobs:
            job.actor.family._busy.discard(job.actor.index)
    deliveries += [(event, event.joint.families) for event in update_joints(families)]
    errors = [job.error for job in jobs if job.error]
    for event, audience in deliveries:
        # A listener on both of a joint's families hears its event once.
        listeners = dict.fromkeys(listener for family in audience for listener in family._listeners)
        for listener in listeners:
            try:
                listener(event)
            except Exception as error:
                errors.append(error)
    if errors:
        raise errors[0]
    return [event for event, _ in deliveries if isinstance(event, SplitEvent | JointEvent)]


def run_program_now(
    actor: Actor, program: DamageProgram, material: DamageMaterial | None
) -> Orders:
    """Returns the damage that a program would deal, without applying it. Raises what it raises."""
    orders = Orders([(program, material)])
    job = Job(actor, orders)
    job._run_programs()
    if job.error is not None:
        raise job.error
    return orders


def _scaled(raw: object, program: DamageProgram, material: DamageMaterial | None) -> Floats:
    """Returns a program's raw damage as losses of health. Raises `FractureError` if it is bad."""
    amounts = np.asarray(raw, np.float64)
    if np.count_nonzero((amounts >= 0) & (amounts < np.inf)) < amounts.size:
        raise FractureError(f"{type(program).__name__} dealt damage that is negative or not finite")
    return amounts if material is None else material.scale(amounts)
