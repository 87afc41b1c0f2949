"""A job applies one actor's queued damage and finds its pieces. Jobs share nothing they write."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..geometry import Floats, Ints
from . import replacement
from .actor import Actor
from .damage import ActorGraph, DamageMaterial, DamageProgram
from .errors import FractureError
from .events import FractureCommands, FractureResults, ListenerEvent, SplitEvent
from .partition import joined, label_whole, search_outward
from .tables import WORLD

_NO_IDS: Ints = np.empty(0, np.int64)


@dataclass
class Orders:
    """What is queued for one actor."""

    programs: list[tuple[DamageProgram, DamageMaterial | None]] = field(default_factory=list)
    chunks: list[tuple[int, float]] = field(default_factory=list)
    bonds: list[tuple[Ints, Floats]] = field(default_factory=list)
    replacements: dict[int, replacement.Replacement] = field(default_factory=dict)

    def bond_damage(self) -> tuple[Ints, Floats]:
        if len(self.bonds) == 1:
            return self.bonds[0]
        ids, amounts = zip((_NO_IDS, np.empty(0)), *self.bonds, strict=True)
        return np.concatenate(ids), np.concatenate(amounts)


class Job:
    """One actor's queued damage, to be applied on any thread. `Group.start` makes them."""

    def __init__(self, actor: Actor, orders: Orders) -> None:
        self.actor = actor
        self.error: Exception | None = None
        """What a damage program raised. Its damage is left out, and the rest is applied."""
        self._orders = orders
        self._running = threading.Lock()
        self._has_run = False
        self._growth = replacement.Growth()
        if orders.replacements:
            self._growth = replacement.apply(actor, orders.replacements)
        self._anchors = actor._anchors + self._growth.anchors_gained
        self._size = actor.size + len(self._growth.added) - len(self._growth.retired)
        self._hurt_chunks: dict[int, None] = {}
        self._hurt_bonds = _NO_IDS
        self._islands: Sequence[Sequence[int] | Ints] = ()

    def run(self) -> None:
        """Applies the damage, on any thread. Raises `FractureError` if it is called twice."""
        if not self._try_run():
            raise FractureError("this job has been run already")

    def _try_run(self) -> bool:
        with self._running:
            first, self._has_run = not self._has_run, True
            if first:
                self._run_programs()
                self._hurt_bonds = self._damage_bonds(self._damage_chunks())
                self._find_islands()
        return first

    def _members(self) -> Ints:
        members = self.actor.chunk_array
        if self._growth.retired:
            members = np.concatenate([members, np.array(self._growth.added, np.int64)])
            members = members[self.actor.family._labels[members] == self.actor.index]
        return members

    def _run_programs(self) -> None:
        for program, material in self._orders.programs if self._size else ():
            graph = ActorGraph(self.actor)
            try:
                if self._size > 1 or self._anchors:
                    ids, raw = program.damage_bonds(graph)
                    bonds = np.asarray(ids, np.int64)
                    amounts = _scaled(raw, program, material)
                    if amounts.shape != bonds.shape:
                        amounts = np.broadcast_to(amounts, bonds.shape)
                    self._check_own(bonds, program)
                    self._orders.bonds.append((bonds, amounts))
                else:
                    chunk = int(self._members()[0])
                    amount = _scaled(program.damage_chunk(graph, chunk), program, material)
                    self._orders.chunks.append((chunk, float(amount)))
            except Exception as error:
                self.error = self.error or error

    def _check_own(self, bonds: Ints, program: DamageProgram) -> None:
        family = self.actor.family
        owners = family._labels[family.bonds.a.take(bonds, mode="clip")]
        foreign = (owners != self.actor.index) | (bonds.view(np.uint64) >= len(family.bonds.a))
        if np.count_nonzero(foreign):
            raise FractureError(f"{type(program).__name__} damaged a bond of another actor")

    def _damage_chunks(self) -> list[int]:
        """Returns the bonds that this cuts."""
        family, cut = self.actor.family, []
        for chunk, amount in self._orders.chunks:
            if amount <= 0 or not 0 < family._chunk_health[chunk] < np.inf:
                continue
            healths = {b: family._bond_health[b] for _, b in family.structure.links(chunk)}
            cut += [bond for bond, health in healths.items() if 0 < health < np.inf]
            if np.inf not in healths.values():  # or it would crumble away from an unbreakable bond
                self._damage_chunk(chunk, amount)
        return cut

    def _damage_chunk(self, chunk: int, amount: float) -> None:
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
        """Returns the bonds that lost health."""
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
        if np.count_nonzero(bonds[1:] <= bonds[:-1]):
            bonds = np.unique(bonds)
        health[bonds] = np.maximum(health[bonds], 0.0)
        return bonds

    def _find_islands(self) -> None:
        family = self.actor.family
        broken = self._hurt_bonds[family._bond_health[self._hurt_bonds] <= 0]
        far_ends = family.bonds.b[broken]
        self._anchors -= int(np.count_nonzero(far_ends == WORLD))
        if self._size <= 1 or not (len(broken) or self._growth.seeds or family._unsorted):
            return
        # A step of the search costs as much as some forty chunks of the whole-array labelling.
        budget = 300 + len(family.chunks) // 150
        islands = None
        if len(broken) == len(family.bonds) and not (self._growth.retired or self._anchors):
            islands = [[chunk] for chunk in self.actor.chunks[1:]]  # it has been shattered
        elif len(broken) < budget and not family._unsorted:
            seeds = dict.fromkeys(
                [*family.bonds.a[broken].tolist(), *far_ends.tolist(), *self._growth.seeds]
            )
            if not self._anchors:
                seeds.pop(WORLD, None)
            islands = search_outward(family.structure, family._bond_health, seeds, budget)
        if islands is None:
            intact = ActorGraph(self.actor).intact_bonds()
            self._islands = label_whole(family.structure, self._members(), intact)
        else:
            self._islands = sorted(islands)

    def _commit(self) -> list[ListenerEvent]:
        """Makes the new actors. Jobs are committed one at a time, in a fixed order."""
        self._try_run()
        events = self._reports() if self.actor.family._listeners else []
        self.actor.family._unsorted = False
        self.actor.family._is_hurt |= len(self._hurt_bonds) > 0
        split = self._split()
        return [*events, split] if split else events

    def _reports(self) -> list[ListenerEvent]:
        family = self.actor.family
        if not (self._orders.chunks or self._orders.bonds):
            return []
        dealt = np.array([order for order in self._orders.chunks if order[1] > 0]).reshape(-1, 2)
        bonds, amounts = self._orders.bond_damage()
        if not (len(dealt) or amounts.any()):
            return []
        chunks, hurt = np.array(list(self._hurt_chunks), np.int64), self._hurt_bonds
        return [
            FractureCommands(
                self.actor,
                dealt[:, 0].astype(np.int64),
                dealt[:, 1],
                bonds[amounts > 0],
                amounts[amounts > 0],
            ),
            FractureResults(
                self.actor, chunks, family._chunk_health[chunks], hurt, family._bond_health[hurt]
            ),
        ]

    def _split(self) -> SplitEvent | None:
        parent, growth, family = self.actor, self._growth, self.actor.family
        crumbled = {
            c
            for c in self._hurt_chunks
            if family._chunk_health[c] <= 0 and family.structure.children(c)
        }
        came_free = parent.anchored and not self._anchors
        if not (len(self._islands) or crumbled or growth.retired or came_free):
            parent._anchors = self._anchors
            return None
        islands = list(self._islands)
        lost = joined([growth.retired, *islands])
        remainder: Actor | None = parent._remainder(lost, growth.added, self._anchors)
        if remainder is not None and remainder.size == 1 and remainder.chunks[0] in crumbled:
            islands.append(remainder.chunks)
            remainder = None
        if remainder is not None and not remainder.size:
            remainder = None
        if crumbled:
            family._labels[list(crumbled)] = -1
            islands = [piece for island in islands for piece in self._debris(island, crumbled)]
        children = family._replace_actor(parent, remainder, islands)
        return SplitEvent(parent, children, remainder, tuple(growth.retired), tuple(growth.added))

    def _debris(
        self, island: Sequence[int] | Ints, crumbled: set[int]
    ) -> list[Sequence[int] | Ints]:
        if island[0] not in crumbled:
            return [island]
        children = self.actor.family.structure.children(int(island[0]))
        return [piece for child in children for piece in self._debris([child], crumbled)]


def dealt_by(actor: Actor, program: DamageProgram, material: DamageMaterial | None) -> Orders:
    """What a program would do, worked out at once. Raises what it raises."""
    job = Job(actor, orders := Orders([(program, material)]))
    job._run_programs()
    if job.error is not None:
        raise job.error
    return orders


def _scaled(raw: object, program: DamageProgram, material: DamageMaterial | None) -> Floats:
    amounts = np.asarray(raw, np.float64)
    if np.count_nonzero((amounts >= 0) & (amounts < np.inf)) < amounts.size:
        raise FractureError(f"{type(program).__name__} dealt damage that is negative or not finite")
    return amounts if material is None else material.scale(amounts)
