"""A family: one instance of an asset, with its healths, actors and joints."""

import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...psr import Point
from ..geometry import Floats, Geometry, Ints, Polygons, Ring
from .actor import Actor
from .asset import Asset, as_polygons
from .damage import DamageMaterial, DamageProgram
from .errors import FractureError, ReleasedError
from .events import Event, ListenerEvent
from .job import Job, Orders, dealt_by
from .joint import Joint, joint_end
from .partition import joined
from .processing import finish
from .registry import Registry
from .replacement import Replacement
from .structure import Structure
from .tables import WORLD, Bonds, Chunks, appended

if TYPE_CHECKING:
    from .group import Group


class Family:
    """One instance of an asset, with its healths, actors and joints.

    A call raises `FractureError` for a chunk or a bond that is not there, and `ReleasedError` once
    the family has been released.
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
        """It starts as one actor. A health is one number, or one for each; `inf` is unbreakable.

        Islands that nothing bonds stay in that actor until its first damage, or `separate`.
        """
        self.asset = asset
        self.material = material
        """Scales what damage programs deal, unless they come with their own."""
        self._structure: Structure | None = asset.structure
        self._bond_health = _healths(bond_health, len(asset.bonds), "bond")
        self._chunk_health = _healths(chunk_health, len(asset.chunks), "chunk")
        self._labels: Ints = np.where(asset.chunks.support, 0, -1)
        """Each chunk's actor's index, or -1."""
        self._actors = {0: Actor(self, 0, asset._support, asset._anchors)}
        self._next_index = 1
        self._is_hurt = False
        self._has_regrown = False
        """Once it has, chunks of different actors may overlap."""
        self._compactions = 0
        self._unsorted = not asset._connected
        self._orders: dict[int, Orders] = {}
        self._busy: set[int] = set()
        self._joints: dict[int, dict[Joint, None]] = {}
        self._touched: dict[Joint, None] = {}
        self._listeners: list[Callable[[ListenerEvent], object]] = []
        self.registry = Registry() if registry is None else registry
        self.registry.add(asset)
        self.id = self.registry._enrol(self)
        asset._families.add(self)
        for index, (a, b, point, _) in enumerate(asset.joints):
            Joint(joint_end(self, a, point), joint_end(self, b, point), index)

    @property
    def released(self) -> bool:
        """True after `release`."""
        return self._structure is None

    @property
    def structure(self) -> Structure:
        """Its polygons, chunks and bonds, which are its asset's until a chunk is replaced."""
        if self._structure is None:
            raise ReleasedError(f"family {self.id} has been released")
        return self._structure

    @property
    def chunks(self) -> Chunks:
        """The asset's, and then any that replacing has added."""
        return self.structure.chunks

    @property
    def bonds(self) -> Bonds:
        """The asset's, and then any that replacing has added."""
        return self.structure.bonds

    @property
    def actors(self) -> list[Actor]:
        """The living ones."""
        _ = self.structure
        return list(self._actors.values())

    @property
    def joints(self) -> list[Joint]:
        """Those with an end on it, oldest first."""
        _ = self.structure
        joints = {joint for filed in self._joints.values() for joint in filed}
        return sorted(joints, key=lambda joint: joint.id)

    @property
    def bond_healths(self) -> Floats:
        """By bond. A read-only view, good until the next `process`."""
        _ = self.structure
        return _read_only(self._bond_health)

    @property
    def actor_indices(self) -> Ints:
        """By chunk: its actor's `index`, or -1. A read-only view, good until the next `process`."""
        _ = self.structure
        return _read_only(self._labels)

    def actor(self, index: int) -> Actor:
        """The living actor with an index. Raises `ReleasedError` if there is none."""
        if index not in self._actors:
            raise ReleasedError(f"family {self.id} has no living actor with the index {index}")
        return self._actors[index]

    def try_actor(self, index: int) -> Actor | None:
        """The living actor with an index, or None."""
        return self._actors.get(index)

    def actor_of(self, chunk: int) -> Actor | None:
        """None for a chunk that has crumbled, been replaced or released, or is above support."""
        return self._actors.get(int(self.holders(np.array([self._checked(chunk)]))[0]))

    def holders(self, chunks: NDArray[np.integer]) -> Ints:
        """As `actor_of` for an array of chunks: each one's actor's `index`, or -1."""
        found: Ints = self._labels[self._climb(chunks, until_held=True)]
        return found

    def supports(self, chunks: NDArray[np.integer]) -> NDArray[np.integer]:
        """The support chunk that each lies in, or is."""
        return self._climb(chunks, until_held=False)

    def forebears(self, chunks: NDArray[np.integer]) -> Ints:
        """The asset's support chunk that each lies in. Below 0 for matter outside them all."""
        found: Ints = self.structure.forebear[self.supports(chunks)]
        return found

    def _climb(self, chunks: NDArray[np.integer], until_held: bool) -> NDArray[np.integer]:
        table = self.chunks
        while len(self.asset._support) < len(self.asset.chunks):
            rising = ~table.support[chunks] & (table.parent[chunks] >= 0)
            if until_held:
                rising &= self._labels[chunks] < 0
            if not rising.any():
                break
            chunks = np.where(rising, table.parent[chunks], chunks)
        return chunks

    def polygon(self, chunk: int) -> Geometry:
        """A chunk's outline, as shapely geometry."""
        return self.structure.polygons.geometry(self._checked(chunk))

    def convex_parts(self, chunk: int) -> list[Ring]:
        """Convex polygons that tile a chunk, for a physics engine."""
        return self.structure.convex_parts(self._checked(chunk))

    def bond_between(self, a: int, b: int) -> int:
        """The bond's row in `bonds`. Raises `FractureError` if there is none."""
        a, b = (b, a) if a == WORLD else (a, b)
        for neighbour, bond in self.structure.links(self._checked(a)):
            if neighbour == b:
                return bond
        raise FractureError(f"no bond joins chunk {a} and {'WORLD' if b == WORLD else b}")

    def bond_health(self, a: int, b: int) -> float:
        """What is left of the bond between two chunks. At 0 it is broken."""
        return float(self._bond_health[self.bond_between(a, b)])

    def chunk_health(self, chunk: int) -> float:
        """What is left of a chunk. At 0 it crumbles, if it has children."""
        return float(self._chunk_health[self._checked(chunk)])

    def damage(self, program: DamageProgram, material: DamageMaterial | None = None) -> None:
        """Queues a damage program for every actor within its bounds."""
        structure = self.structure
        if not isinstance(program, DamageProgram):
            raise FractureError(f"damage takes a DamageProgram, not {type(program).__name__}")
        box, indices = program.bounds(), set(self._actors) if len(self._actors) == 1 else None
        if indices is None and box is not None:
            indices = set(self._labels[structure.chunks_in(box)].tolist())
            indices.update(self._labels[structure.bonds.a[structure.bonds_in(box)]].tolist())
        self._queue_program(self._actors if indices is None else indices - {-1}, program, material)

    def damage_bond(self, a: int, b: int, amount: float) -> None:
        """Queues a loss of health, which no material scales. `b` may be `WORLD`."""
        self.damage_bonds([self.bond_between(a, b)], amount)

    def damage_bonds(self, bonds: ArrayLike, amounts: ArrayLike) -> None:
        """As `damage_bond`, for rows of `bonds`."""
        ids = np.array(bonds, np.int64).ravel()
        if len(ids) and not 0 <= ids.min() <= ids.max() < len(self.bonds):
            raise FractureError(f"there are {len(self.bonds)} bonds, numbered from 0")
        dealt = np.full(len(ids), _amounts(amounts))
        owners = np.where(self._bond_health[ids] > 0, self._labels[self.bonds.a[ids]], -1)
        if len(ids) and not np.count_nonzero(owners != owners[0]):
            groups: Sequence[Any] = [slice(None)]
        else:
            order = np.argsort(owners, kind="stable")
            groups = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(ids) else []
        for rows in groups:
            if (owner := int(owners[rows][0])) >= 0:
                self._orders_for(owner).bonds.append((ids[rows], dealt[rows]))

    def damage_chunk(self, chunk: int, amount: float) -> None:
        """Queues a loss of health for a support chunk, or one that is an actor by itself."""
        amount, index = float(_amounts(amount)), int(self._labels[self._checked(chunk)])
        if index >= 0:
            self._orders_for(index).chunks.append((int(chunk), amount))
        elif self.actor_of(chunk) is not None or self.asset._support_counts[chunk]:
            raise FractureError(f"chunk {chunk} is neither a support chunk nor an actor by itself")

    def separate(self) -> None:
        """Queues the parting of islands that were never bonded."""
        if self._unsorted and self.actors:
            self._orders_for(0)

    def replace_chunk(self, chunk: int, polygons: Iterable[Any], *, bonded: bool = False) -> range:
        """Queues the retirement of a chunk, and returns the indices of those that take its place.

        They inherit its bonds and joints where they touch them. With `bonded` they also hold on
        to each other. With no polygons the chunk just goes.
        """
        index = int(self._labels[self._checked(chunk)])
        if index < 0 or chunk in self._orders.get(index, Orders()).replacements:
            raise FractureError(f"chunk {chunk} is in no actor, or is being replaced already")
        if self._busy:
            raise FractureError("the family is being processed by a group; call end first")
        shapes, first = list(polygons), len(self.chunks)
        self._replace(
            index, {int(chunk): len(shapes)}, as_polygons(shapes) if shapes else None, bonded
        )
        return range(first, first + len(shapes))

    def _replace(
        self,
        actor: int,
        counts: dict[int, int],
        added: Polygons | None,
        bonded: bool,
        shapes: Iterable[Geometry] = (),
    ) -> None:
        """Each chunk in `counts` by so many of `added`, which have been checked."""
        orders, first = self._orders_for(actor), len(self.chunks)
        if added is not None:
            olds = np.array(list(counts)).repeat(list(counts.values()))
            self._add_chunks(added, self.forebears(olds), self.chunks.material[olds], shapes)
        for chunk, count in counts.items():
            orders.replacements[chunk] = Replacement(range(first, first := first + count), bonded)

    def _add_chunks(
        self, polygons: Polygons, forebears: Ints, materials: Ints, shapes: Iterable[Geometry]
    ) -> None:
        self._growable().add_chunks(polygons, forebears, materials, shapes)
        self._labels = appended(self._labels, np.full(len(polygons), -1))
        self._chunk_health = appended(self._chunk_health, np.ones(len(polygons)))

    def join(
        self,
        chunk: int,
        other: "Family | None" = None,
        other_chunk: int = WORLD,
        *,
        point: Point | None = None,
        other_point: Point | None = None,
    ) -> Joint:
        """A joint from a chunk to one of any family, or to the world. Making it fires nothing.

        The points default to the chunks' centroids. Within one actor it is dormant at first.
        """
        if other is None and other_chunk != WORLD:
            other = self
        ends = (
            joint_end(self, self._checked(chunk), point),
            joint_end(other, other_chunk, other_point),
        )
        for family, held, _ in ends:
            if family is not None and family._labels[held] < 0:
                raise FractureError(
                    f"chunk {held} is neither a support chunk nor an actor by itself"
                )
        return Joint(*ends)

    def add_listener(self, listener: Callable[[ListenerEvent], object]) -> None:
        """It hears what `process` returns, and each actor's commands and results before that."""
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
        return finish(self._start_jobs(None), [self])

    def release(self) -> None:
        """Releases its actors too. Other families hear of shared joints when next processed."""
        for actor in self.actors:
            if actor.group is not None:
                actor.group._check_idle()
        for actor in self.actors:
            self._release_actor(actor)
        for joint in self._touched:
            if not joint.released and all(
                other is self or other.released for other in joint.families
            ):
                joint.release()
        self.registry._strike(self.id)
        self._structure = None

    def _checked(self, chunk: int) -> int:
        if not isinstance(chunk, numbers.Integral) or not 0 <= int(chunk) < len(self.chunks):
            raise FractureError(f"there is no chunk {chunk!r}: there are {len(self.chunks)}")
        return int(chunk)

    def _growable(self) -> Structure:
        if self._structure is self.asset.structure:
            self._structure = self._structure.fork()
        return self.structure

    def _actor_at(self, chunk: int) -> Actor | None:
        return self._actors.get(int(self._labels[chunk]))

    def _orders_for(self, index: int) -> Orders:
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
        if self.registry._on_queued:  # plain damage can be saved, and cannot fail in a tick
            actors = [self._actors[index] for index in sorted(indices)]
            dealt = [(own, dealt_by(own, program, material or self.material)) for own in actors]
            for actor, plain in dealt:
                self._orders_for(actor.index).bonds += plain.bonds
                self._orders_for(actor.index).chunks += plain.chunks
            return
        for orders in [self._orders_for(index) for index in indices]:
            orders.programs.append((program, material or self.material))

    def _start_jobs(self, group: "Group | None") -> list[Job]:
        actors = [self._actors[index] for index in sorted(self._orders)]
        due = [actor for actor in actors if group in (None, actor.group)]
        self._busy.update(actor.index for actor in due)
        return [Job(actor, self._orders.pop(actor.index)) for actor in due]

    def _replace_actor(
        self, parent: Actor, remainder: Actor | None, islands: Sequence[Sequence[int] | Ints]
    ) -> tuple[Actor, ...]:
        for joint in self._joints.get(parent.index, ()):
            joint._touch()
        first = self._next_index
        self._next_index += len(islands)
        children = [Actor(self, index, island) for index, island in enumerate(islands, first)]
        if islands:
            indices = np.arange(first, self._next_index).repeat([len(each) for each in islands])
            self._labels[joined(islands)] = indices
        if remainder is None:
            del self._actors[parent.index]
        else:
            children.insert(0, remainder)
        self._actors.update({child.index: child for child in children})
        if (group := parent.group) is not None:
            group._leave(parent)
            for child in children:
                group._join(child)
        return tuple(children)

    def _release_actor(self, actor: Actor) -> None:
        if actor.group is not None:
            actor.group.remove(actor)
        self._labels[actor.chunk_array] = -1
        self._orders.pop(actor.index, None)
        self._replace_actor(actor, None, ())


def _healths(given: ArrayLike, count: int, what: str) -> Floats:
    values = np.asarray(given, np.float64)
    if values.shape not in ((), (count,)) or not (values > 0).all():
        raise FractureError(
            f"{what}_health is a number above 0, or one for each of {count} {what}s"
        )
    return np.full(count, values)


def _amounts(given: ArrayLike) -> Floats:
    try:
        amounts = np.array(given, np.float64)
    except (TypeError, ValueError):
        amounts = np.array(math.nan)
    if not (amounts >= 0).all():
        raise FractureError(f"damage must be a number from 0 up, got {given!r}")
    return amounts


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
