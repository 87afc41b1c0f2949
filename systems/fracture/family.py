"""A family: one instance of an asset, with its healths, actors and joints."""

import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...psr import Point
from ..geometry import Floats, Geometry, Ints, Polygons, Ring
from .actor import Actor
from .asset import Asset, as_polygons
from .damage import DamageMaterial, DamageProgram, checked_amounts, checked_healths
from .errors import FractureError, ReleasedError
from .events import Event, ListenerEvent
from .job import Job, Orders, finish_jobs, run_program_now
from .joint import Joint, joint_end
from .partition import chunks_of_islands, rows_by_label
from .registry import Registry
from .replacement import Replacement
from .structure import Structure
from .tables import WORLD, Bonds, Chunks, appended, read_only

if TYPE_CHECKING:
    from .group import Group


class Family:
    """One instance of an asset, with its healths, actors and joints.

    A call raises `FractureError` for a chunk or a bond that is not there, and `ReleasedError` once
    the family has been released.

    The asset's chunks and bonds always keep their numbers. So do added ones, unless an engine
    processes the family: it renumbers those at a restore, and now and then in long play.
    """

    def __init__(
        self,
        asset: Asset,
        *,
        bond_health: ArrayLike = 1.0,
        chunk_health: ArrayLike = 1.0,
        material: DamageMaterial | None = None,
        registry: Registry | None = None,
    ) -> None:
        """Makes a family that starts as one actor. Raises `FractureError` for a bad health.

        A health is one number, or one for each bond or chunk, and `inf` is unbreakable. Islands
        that nothing bonds stay in the one actor until its first damage, or `separate`.
        """
        self.asset = asset
        self.material = material
        """This scales what damage programs deal, unless they come with a material."""
        self._structure: Structure | None = asset.structure
        self._bond_health = checked_healths(bond_health, len(asset.bonds), "bond")
        self._chunk_health = checked_healths(chunk_health, len(asset.chunks), "chunk")
        self._values: dict[str, Floats] = {}
        """Each of these named arrays has a number for every chunk."""
        self._actor_of_chunk: Ints = np.where(asset.chunks.support, 0, -1)
        """For each chunk, this is the index of the actor that has it, or -1."""
        self._actors = {0: Actor(self, 0, asset._support, asset._anchors)}
        self._next_index = 1
        self._has_damaged_bonds = False
        self._has_regrown = False
        """Once matter has been filled in, chunks of different actors may overlap."""
        self._compactions = 0
        """This counts how often `compact` has renumbered the chunks."""
        self._may_have_islands = not asset._connected
        """While this is true, an actor may hold parts that no bond joins."""
        self._orders: dict[int, Orders] = {}
        """This holds what is queued, by actor index."""
        self._busy: set[int] = set()
        """These actors' jobs have been started, and not yet committed."""
        self._joints: dict[int, dict[Joint, None]] = {}
        """This lists the joints by actor index."""
        self._stale_joints: dict[Joint, None] = {}
        self._listeners: list[Callable[[ListenerEvent], object]] = []
        self.registry = Registry() if registry is None else registry
        self.registry.add(asset)
        self.id = self.registry._register(self)
        asset._families.add(self)
        for index, (a, b, point, _) in enumerate(asset.joints):
            Joint(joint_end(self, a, point), joint_end(self, b, point), index)

    @property
    def released(self) -> bool:
        """Returns True after `release`."""
        return self._structure is None

    @property
    def structure(self) -> Structure:
        """Returns its polygons, chunks and bonds: the asset's, until a chunk is replaced."""
        if self._structure is None:
            raise ReleasedError(f"family {self.id} has been released")
        return self._structure

    @property
    def chunks(self) -> Chunks:
        """Returns the table of the asset's chunks, followed by any that replacing has added."""
        return self.structure.chunks

    @property
    def bonds(self) -> Bonds:
        """Returns the table of the asset's bonds, followed by any that replacing has added."""
        return self.structure.bonds

    @property
    def actors(self) -> list[Actor]:
        """Returns the living actors."""
        _ = self.structure
        return list(self._actors.values())

    @property
    def joints(self) -> list[Joint]:
        """Returns the joints with an end on it, oldest first."""
        _ = self.structure
        joints = {joint for listed in self._joints.values() for joint in listed}
        return sorted(joints, key=lambda joint: joint.id)

    @property
    def bond_healths(self) -> Floats:
        """Returns each bond's health, as a read-only view that is good until the next `process`."""
        _ = self.structure
        return read_only(self._bond_health)

    @property
    def actor_indices(self) -> Ints:
        """Returns the `index` of each chunk's actor, or -1, as a view like `bond_healths`."""
        _ = self.structure
        return read_only(self._actor_of_chunk)

    @property
    def value_names(self) -> list[str]:
        """Returns the names for which any chunk has been given a value."""
        return list(self._values)

    def values(self, name: str, chunks: NDArray[np.integer]) -> Floats:
        """Returns the numbers that some chunks have under a name. They are 0 until they are set."""
        if name not in self._values:
            return np.zeros(len(chunks))
        found: Floats = self._values[name][chunks]
        return found

    def set_values(self, name: str, chunks: NDArray[np.integer], values: ArrayLike) -> None:
        """Gives chunks a number each under a name, which all that is made from them inherits."""
        if name not in self._values:
            self._values[name] = np.zeros(len(self.chunks))
        array = self._values[name]
        array[chunks] = values
        if len(self.asset._support) < len(self.asset.chunks):
            # The chunks that these would crumble into get it now, level by level.
            parents = self.chunks.parent
            while len(chunks := np.flatnonzero(np.isin(parents, chunks))):
                array[chunks] = array[parents[chunks]]
        if not array.any():
            del self._values[name]

    def actor(self, index: int) -> Actor:
        """Returns the living actor with an index. Raises `ReleasedError` if there is none."""
        if index not in self._actors:
            raise ReleasedError(f"family {self.id} has no living actor with the index {index}")
        return self._actors[index]

    def try_actor(self, index: int) -> Actor | None:
        """Returns the living actor with an index, or None."""
        return self._actors.get(index)

    def actor_of(self, chunk: int) -> Actor | None:
        """Returns a chunk's actor, or None if the chunk is gone or is above the support level."""
        return self._actors.get(int(self.holders(np.array([self._checked_chunk(chunk)]))[0]))

    def holders(self, chunks: NDArray[np.integer]) -> Ints:
        """Returns the `index` of the actor that has each chunk or an ancestor of it, or -1."""
        found: Ints = self._actor_of_chunk[self._climb(chunks, until_held=True)]
        return found

    def supports(self, chunks: NDArray[np.integer]) -> NDArray[np.integer]:
        """Returns the support chunk that each chunk lies in, or is."""
        return self._climb(chunks, until_held=False)

    def forebears(self, chunks: NDArray[np.integer]) -> Ints:
        """Returns the asset's support chunk that each chunk lies in, or below 0 for none."""
        found: Ints = self.structure.forebear[self.supports(chunks)]
        return found

    def _climb(self, chunks: NDArray[np.integer], until_held: bool) -> NDArray[np.integer]:
        """Follows parents up to a support chunk, or with `until_held` to one that an actor has."""
        table = self.chunks
        if len(self.asset._support) == len(self.asset.chunks):
            return chunks
        while True:
            rising = ~table.support[chunks] & (table.parent[chunks] >= 0)
            if until_held:
                rising &= self._actor_of_chunk[chunks] < 0
            if not rising.any():
                return chunks
            chunks = np.where(rising, table.parent[chunks], chunks)

    def polygon(self, chunk: int) -> Geometry:
        """Returns a chunk's outline, as shapely geometry."""
        return self.structure.polygons.geometry(self._checked_chunk(chunk))

    def convex_parts(self, chunk: int) -> list[Ring]:
        """Returns convex polygons that tile a chunk, for a physics engine."""
        return self.structure.convex_parts(self._checked_chunk(chunk))

    def bond_between(self, a: int, b: int) -> int:
        """Returns the row in `bonds` that joins two chunks. Raises `FractureError` if none does."""
        if a == WORLD:
            a, b = b, a
        for neighbour, bond in self.structure.links(self._checked_chunk(a)):
            if neighbour == b:
                return bond
        raise FractureError(f"no bond joins chunk {a} and {'WORLD' if b == WORLD else b}")

    def bond_health(self, a: int, b: int) -> float:
        """Returns the health of the bond between two chunks. At 0 it is broken."""
        return float(self._bond_health[self.bond_between(a, b)])

    def chunk_health(self, chunk: int) -> float:
        """Returns a chunk's health. At 0 it crumbles, if it has children."""
        return float(self._chunk_health[self._checked_chunk(chunk)])

    def damage(self, program: DamageProgram, material: DamageMaterial | None = None) -> None:
        """Queues a damage program for every actor within its bounds."""
        structure = self.structure
        if not isinstance(program, DamageProgram):
            raise FractureError(f"damage takes a DamageProgram, not {type(program).__name__}")
        box = program.bounds()
        if box is None or len(self._actors) == 1:
            self._queue_program(self._actors, program, material)
            return
        indices = set(self._actor_of_chunk[structure.chunks_in(box)].tolist())
        indices.update(self._actor_of_chunk[structure.bonds.a[structure.bonds_in(box)]].tolist())
        self._queue_program(indices - {-1}, program, material)

    def damage_bond(self, a: int, b: int, amount: float) -> None:
        """Queues a loss of health, which no material scales. `b` may be `WORLD`."""
        self.damage_bonds([self.bond_between(a, b)], amount)

    def damage_bonds(self, bonds: ArrayLike, amounts: ArrayLike) -> None:
        """Queues a loss of health for rows of the table `bonds`: one amount, or one for each."""
        ids = np.array(bonds, np.int64).ravel()
        if len(ids) and not 0 <= ids.min() <= ids.max() < len(self.bonds):
            raise FractureError(f"there are {len(self.bonds)} bonds, numbered from 0")
        dealt = np.full(len(ids), checked_amounts(amounts))
        owners = np.where(self._bond_health[ids] > 0, self._actor_of_chunk[self.bonds.a[ids]], -1)
        for rows in rows_by_label(owners):
            owner = int(owners[rows][0])
            if owner >= 0:
                self._orders_for(owner).bonds.append((ids[rows], dealt[rows]))

    def damage_chunk(self, chunk: int, amount: float) -> None:
        """Queues a loss of health for a support chunk, or one that is an actor by itself."""
        amount = float(checked_amounts(amount))
        index = int(self._actor_of_chunk[self._checked_chunk(chunk)])
        if index >= 0:
            self._orders_for(index).chunks.append((int(chunk), amount))
        elif self.actor_of(chunk) is not None or self.asset._support_counts[chunk]:
            raise FractureError(f"chunk {chunk} is neither a support chunk nor an actor by itself")

    def separate(self) -> None:
        """Queues the parting of islands that were never bonded."""
        if self._may_have_islands and self.actors:
            self._orders_for(0)

    def replace_chunk(self, chunk: int, polygons: Iterable[Any], *, bonded: bool = False) -> range:
        """Queues the retirement of a chunk, and returns the numbers of those that take its place.

        They inherit its bonds and joints where they touch them. With `bonded` they also hold on to
        each other. With no polygons the chunk just goes. In an engine's family, a restore or long
        play may change the new chunks' numbers.
        """
        index = int(self._actor_of_chunk[self._checked_chunk(chunk)])
        if index < 0 or chunk in self._orders.get(index, Orders()).replacements:
            raise FractureError(f"chunk {chunk} is in no actor, or is being replaced already")
        if self._busy:
            raise FractureError("the family is being processed by a group; call end first")
        shapes = list(polygons)
        first = len(self.chunks)
        added = as_polygons(shapes) if shapes else None
        self._replace({int(chunk): len(shapes)}, added, bonded)
        return range(first, first + len(shapes))

    def _replace(
        self,
        counts: dict[int, int],
        added: Polygons | None,
        bonded: bool,
        shapes: Iterable[Geometry] = (),
    ) -> None:
        """Queues the replacement of each chunk in `counts` by that many of `added`, in order."""
        orders = [self._orders_for(self._actor_of_chunk.item(chunk)) for chunk in counts]
        first = len(self.chunks)
        if added is not None:
            sources = np.array(list(counts)).repeat(list(counts.values()))
            self._add_chunks(added, self.forebears(sources), self.chunks.material[sources], shapes)
            for values in self._values.values():
                values[first:] = values[sources]
        for its_orders, (chunk, count) in zip(orders, counts.items(), strict=True):
            its_orders.replacements[chunk] = Replacement(range(first, first + count), bonded)
            first += count

    def _add_chunks(
        self, polygons: Polygons, forebears: Ints, materials: Ints, shapes: Iterable[Geometry]
    ) -> None:
        """Appends chunks that have full health, and are in no actor yet."""
        self._growable_structure().add_chunks(polygons, forebears, materials, shapes)
        self._actor_of_chunk = appended(self._actor_of_chunk, np.full(len(polygons), -1))
        self._chunk_health = appended(self._chunk_health, np.ones(len(polygons)))
        for name, values in self._values.items():
            self._values[name] = np.append(values, np.zeros(len(polygons)))

    def join(
        self,
        chunk: int,
        other: "Family | None" = None,
        other_chunk: int = WORLD,
        *,
        point: Point | None = None,
        other_point: Point | None = None,
    ) -> Joint:
        """Makes and returns a joint from a chunk to one of any family, or to the world.

        It sends no event. The points default to the chunks' centroids. A joint within one actor is
        dormant at first.
        """
        if other is None and other_chunk != WORLD:
            other = self
        ends = (
            joint_end(self, self._checked_chunk(chunk), point),
            joint_end(other, other_chunk, other_point),
        )
        for family, held, _ in ends:
            if family is not None and family._actor_of_chunk[held] < 0:
                raise FractureError(
                    f"chunk {held} is neither a support chunk nor an actor by itself"
                )
        return Joint(*ends)

    def add_listener(self, listener: Callable[[ListenerEvent], object]) -> None:
        """Adds a function that hears each event of `process`, and the damage that led to it."""
        _ = self.structure
        self._listeners.append(listener)

    def remove_listener(self, listener: Callable[[ListenerEvent], object]) -> None:
        """Undoes `add_listener`. Raises `FractureError` if it was not added."""
        if listener not in self._listeners:
            raise FractureError("that is not one of this family's listeners")
        self._listeners.remove(listener)

    def process(self) -> list[Event]:
        """Applies all that is queued. Returns the splits, and then the joint events."""
        if self.registry._on_queued and self._orders:
            raise FractureError("this family is an engine's, which processes it in its next tick")
        return self._process()

    def _process(self) -> list[Event]:
        _ = self.structure
        if self._busy:
            raise FractureError("the family is being processed by a group; call end first")
        return finish_jobs(self._start_jobs(None), [self])

    def release(self) -> None:
        """Ends the family and its actors. Others hear of shared joints at their next `process`."""
        for actor in self.actors:
            if actor.group is not None:
                actor.group._check_idle()
        for actor in self.actors:
            self._release_actor(actor)
        for joint in self._stale_joints:
            is_unheard = all(other is self or other.released for other in joint.families)
            if is_unheard and not joint.released:
                joint.release()
        self.registry._unregister(self.id)
        self._structure = None

    def _checked_chunk(self, chunk: int) -> int:
        if not isinstance(chunk, numbers.Integral) or not 0 <= int(chunk) < len(self.chunks):
            raise FractureError(f"there is no chunk {chunk!r}: there are {len(self.chunks)}")
        return int(chunk)

    def _growable_structure(self) -> Structure:
        """Returns a structure that may be appended to, forking the asset's the first time."""
        if self._structure is self.asset.structure:
            self._structure = self._structure.fork()
        return self.structure

    def _actor_at(self, chunk: int) -> Actor | None:
        return self._actors.get(int(self._actor_of_chunk[chunk]))

    def _orders_for(self, index: int) -> Orders:
        """Returns an actor's queue to add to, which makes the actor due for a job."""
        if index in self._busy:
            raise FractureError("the actor is being processed by a group; call end first")
        if index not in self._orders:
            self._orders[index] = Orders()
        if self.registry._on_queued:
            self.registry._on_queued(self)
        return self._orders[index]

    def _queue_program(
        self, indices: Iterable[int], program: DamageProgram, material: DamageMaterial | None
    ) -> None:
        material = material or self.material
        if self.registry._on_queued:
            # An engine runs the program at once: plain amounts can be saved, and cannot fail later.
            actors = [self._actors[index] for index in sorted(indices)]
            dealt = [(actor, run_program_now(actor, program, material)) for actor in actors]
            for actor, plain in dealt:
                self._orders_for(actor.index).bonds += plain.bonds
                self._orders_for(actor.index).chunks += plain.chunks
            return
        for orders in [self._orders_for(index) for index in indices]:
            orders.programs.append((program, material))

    def _start_jobs(self, group: "Group | None") -> list[Job]:
        """Returns a job for each actor with something queued, in `group` if one is given."""
        actors = [self._actors[index] for index in sorted(self._orders)]
        due = [actor for actor in actors if group in (None, actor.group)]
        self._busy.update(actor.index for actor in due)
        return [Job(actor, self._orders.pop(actor.index)) for actor in due]

    def _split_actor(
        self, parent: Actor, remainder: Actor | None, islands: Sequence[Sequence[int] | Ints]
    ) -> tuple[Actor, ...]:
        """Ends `parent`, and returns what follows it: `remainder`, and an actor for each island."""
        for joint in self._joints.get(parent.index, ()):
            joint._mark_stale()
        first = self._next_index
        self._next_index += len(islands)
        children = [Actor(self, index, island) for index, island in enumerate(islands, first)]
        if islands:
            sizes = [len(island) for island in islands]
            self._actor_of_chunk[chunks_of_islands(islands)] = np.arange(
                first, self._next_index
            ).repeat(sizes)
        if remainder is None:
            del self._actors[parent.index]
        else:
            children.insert(0, remainder)
        self._actors.update({child.index: child for child in children})
        group = parent.group
        if group is not None:
            group._leave(parent)
            for child in children:
                group._join(child)
        return tuple(children)

    def _release_actor(self, actor: Actor) -> None:
        if actor.group is not None:
            actor.group.remove(actor)
        self._actor_of_chunk[actor.chunk_array] = -1
        self._orders.pop(actor.index, None)
        self._split_actor(actor, None, ())
