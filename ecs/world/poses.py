"""Every entity's pose and velocity, as rows of numpy arrays."""

import cmath
import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...psr import CheckpointError, Plain
from ..tick import Journal

Pose = tuple[float, float, float]
"""x, y, and the angle in radians."""


OVERFLOWING = 1e18
"""A coordinate or a speed of this size comes from a simulation that has blown up."""
_JUMP = 2000.0
"""In px/s. A move is a jump if it is faster, and also differs from the last tick's by more."""


def compose(parent: Pose, local: Pose) -> Pose:
    cos, sin = math.cos(parent[2]), math.sin(parent[2])
    x, y, angle = local
    return parent[0] + x * cos - y * sin, parent[1] + x * sin + y * cos, parent[2] + angle


def relative(parent: Pose, world: Pose) -> Pose:
    cos, sin = math.cos(parent[2]), math.sin(parent[2])
    x, y = world[0] - parent[0], world[1] - parent[1]
    return x * cos + y * sin, y * cos - x * sin, world[2] - parent[2]


class Driver(Protocol):
    """What moves rows by itself: the physics."""

    @property
    def is_stepping(self) -> bool:
        """Whether it is in the middle of a step, and has called the host's code."""

    def pull(self, row: int) -> None:
        """Brings one row up to date."""

    def pull_all(self) -> None:
        """Brings every row up to date."""

    def push(self, row: int) -> None:
        """Takes over a row that was written."""

    def push_later(self, rows: list[int]) -> None:
        """As `push`, but not until somebody asks it about them."""


class Poses:
    """Rows are reused, so nothing may depend on their order: sort by `entity`."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.world: NDArray[np.float64] = np.zeros((64, 6))
        """x, y, angle, then the centre of mass's vx, vy and angular velocity. Radians."""
        self.previous: NDArray[np.float64] = np.zeros((64, 3))
        """The pose a tick ago, for drawing between ticks. Not state."""
        self.entity: NDArray[np.int64] = np.zeros(64, np.int64)
        self.row_of: dict[int, int] = {}
        self.revision = 0
        """Whoever changes a pose in `world` raises it."""
        self._remembered = self._carried = -1
        self._moved: list[NDArray[np.int64]] = []
        """The rows of those revisions since `remember` that changed only a few."""
        self.in_tick = False
        self._longest_move = math.inf
        self._moves: tuple[dict[int, complex], dict[int, complex]] = ({}, {})
        """By row, how far each was placed from where it was: in this tick, and in the last."""
        self.driver: Driver | None = None
        self._local: NDArray[np.float64] = np.zeros((64, 3))
        self._spare = list(range(63, -1, -1))
        self._parent: dict[int, int] = {}
        self._children: dict[int, dict[int, None]] = {}
        self._free: set[int] = set()
        self._levels: list[tuple[NDArray[np.intp], NDArray[np.intp]]] | None = []

    def add(self, entity: int, local: Pose, parent: int | None) -> int:
        """Gives an entity a row, at a pose in its parent's frame, and returns the row."""
        row = self.row_of.get(entity)
        restored = row is not None
        self.revision += 1
        if row is None:
            row = self._allocate(entity)
        if parent is not None:
            self._link(row, self.row_of[parent])
        if not restored:
            pose = local if parent is None else compose(self.pose(self.row_of[parent]), local)
            self.world[row] = (*pose, 0.0, 0.0, 0.0)
            self.previous[row] = pose
            self._local[row] = (0.0, 0.0, 0.0) if parent is None else local
        return row

    def _allocate(self, entity: int) -> int:
        if not self._spare:
            size = len(self.entity)
            self._spare = list(range(2 * size - 1, size - 1, -1))
            for name in ("world", "previous", "entity", "_local"):
                array = getattr(self, name)
                setattr(self, name, np.concatenate([array, np.zeros_like(array)]))
        row = self.row_of[entity] = self._spare.pop()
        self.entity[row] = entity
        return row

    def remove(self, entity: int) -> None:
        """Frees an entity's row."""
        row = self.row_of.pop(entity)
        for child in (row, *self._children.get(row, ())):
            self._unlink(child)
        self._children.pop(row, None)
        self._free.discard(row)
        self.entity[row] = 0
        self._spare.append(row)

    def _link(self, row: int, parent: int) -> None:
        self._parent[row] = parent
        self._children.setdefault(parent, {})[row] = None
        self._levels = None

    def _unlink(self, row: int) -> None:
        if row in self._parent:
            del self._children[self._parent.pop(row)][row]
            self._levels = None

    def set_parent(self, entity: int, parent: int | None) -> None:
        """The entity stays where it is in the world."""
        row = self.row_of[entity]
        self._unlink(row)
        self._local[row] = 0.0
        if parent is not None:
            self._link(row, self.row_of[parent])
            self._local[row] = relative(self.pose(self.row_of[parent]), self.pose(row))

    def set_free(self, row: int, free: bool) -> None:
        """A free child is moved by the driver; any other is carried by its parent."""
        if free == (row in self._free):
            return
        if row in self._parent:
            self._levels = None
            if not free:
                self._local[row] = self.local(row)
        self._free ^= {row}

    @property
    def free_count(self) -> int:
        """How many rows the driver moves."""
        return len(self._free)

    def pose(self, row: int) -> Pose:
        """A row's x, y and angle in the world."""
        if self.driver is not None:
            self.driver.pull(row)
        x, y, angle = self.world[row, :3].tolist()
        return x, y, angle

    def local(self, row: int) -> Pose:
        """A row's x, y and angle in its parent's frame."""
        if row not in self._parent:
            return self.pose(row)
        if row in self._free:
            return relative(self.pose(self._parent[row]), self.pose(row))
        x, y, angle = self._local[row].tolist()
        return x, y, angle

    def place(self, row: int, local: Pose) -> None:
        """Moves a row, and all its descendants with it."""
        self.revision += 1
        moves, is_jump = [(row, local)], not self.in_tick
        for parent, _ in moves:
            moves += [(child, self.local(child)) for child in self._children.get(parent, ())]
        for moved, pose in moves:
            before = self.pose(moved)  # so that the push below keeps the current velocity
            if moved in self._parent:
                self._local[moved] = pose
                pose = compose(self.pose(self._parent[moved]), pose)
            self.world[moved, :3] = pose
            if is_jump := is_jump or (moved == row and self._is_jump(row, before, pose)):
                self.previous[moved] = pose  # so that it is not drawn on the way
            if self.driver is not None:
                self.driver.push(moved)

    def _is_jump(self, row: int, before: Pose, after: Pose) -> bool:
        move = self._moves[0][row] = complex(*after[:2]) - complex(*before[:2])
        is_far = min(abs(move), abs(move - self._moves[1].get(row, 0))) > self._longest_move
        return is_far or abs(after[2] - before[2]) > math.pi / 2

    def place_in_world(self, row: int, pose: Pose) -> None:
        """As `place`, for a pose in the world."""
        parent = self._parent.get(row)
        self.place(row, pose if parent is None else relative(self.pose(parent), pose))

    def carry_children(self) -> None:
        """Brings carried children along, after the driver has moved their parents."""
        if self._carried == self.revision:
            return
        for rows, parents in self._carried_levels():
            poses, local = self.world.take(parents, axis=0), self._local.take(rows, axis=0)
            poses.view(complex)[:, 0] += (local[:, 0] + 1j * local[:, 1]) * np.exp(1j * poses[:, 2])
            poses[:, 2] += local[:, 2]
            gaps = np.abs(poses - self.world.take(rows, axis=0))
            moved = np.flatnonzero(gaps[:, 0] + gaps[:, 1] + gaps[:, 2] > 1e-9)
            if len(moved):
                self.world[rows[moved], :3] = poses[moved, :3]
                self.revision += 1
                for row in rows[moved].tolist() if self.driver else ():
                    self.driver.push(row)  # type: ignore[union-attr]
        self._carried = self.revision

    def _carried_levels(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        if self._levels is None:
            self._levels = []
            level = [row for row in self._children if row not in self._parent]
            while level := [child for row in level for child in self._children.get(row, ())]:
                carried = sorted(set(level) - self._free, key=self.entity.__getitem__)
                if carried:
                    parents = [self._parent[row] for row in carried]
                    self._levels.append((np.array(carried), np.array(parents)))
        return self._levels

    def reserve(self, entity: int, pose: Pose) -> None:
        """Gives an entity its row ahead of its transform, as a restore does."""
        row = self._allocate(entity)
        self.world[row], self.previous[row], self._local[row] = (*pose, 0, 0, 0), pose, 0.0

    def dictate(self, rows: NDArray[np.intp], poses: NDArray[np.float64], below: int) -> None:
        """Sets world poses behind the driver's back. Entities with an id `below` that stay where
        they are put, and other children are carried."""
        self.world[rows, :3] = poses
        if self.driver is not None:
            self.driver.push_later(rows.tolist())
        self.revision += 1
        for children, parents in self._carried_levels():
            is_put = self.entity[children] < below
            own, above = self.world[children[is_put], :3], self.world[parents[is_put], :3]
            offsets = ((own - above)[:, :2] @ (1, 1j)) * np.exp(-1j * above[:, 2])
            turns = own[:, 2] - above[:, 2]
            self._local[children[is_put]] = np.column_stack([offsets.real, offsets.imag, turns])

    def share_past(self, entities: list[int], source: int) -> None:
        """New entities were part of `source` a tick ago, and are drawn as having moved with it."""
        row = self.row_of[source]
        now, (x, y, angle) = self.pose(row), self.previous[row].tolist()
        if entities and now != (x, y, angle):
            rows = list(map(self.row_of.__getitem__, entities))
            turn, poses = cmath.rect(1, angle - now[2]), self.world[rows, :3].tolist()
            start, end = complex(x, y), complex(*now[:2])
            past = (((complex(u, v) - end) * turn + start, own) for u, v, own in poses)
            self.previous[rows] = [(at.real, at.imag, own + angle - now[2]) for at, own in past]

    def note_moved(self, rows: NDArray[np.int64]) -> None:
        """For a driver that has written these rows of `world`: it raises `revision`."""
        self.revision += 1
        if len(rows) * 16 < len(self.world) and len(self._moved) < 16:
            self._moved.append(rows)

    def remember(self) -> None:
        """Keeps the present poses as those of a tick ago."""
        if self._remembered + len(self._moved) != self.revision:
            self.previous[:] = self.world[:, :3]
        else:
            for rows in self._moved:
                self.previous[rows] = self.world[rows, :3]
        self._remembered, self._moved = self.revision, []

    def save(self) -> Plain:
        """As a `Store`: the entities, and their rows."""
        if self.driver is not None:
            self.driver.pull_all()
        entities = sorted(self.row_of)
        rows = [self.row_of[entity] for entity in entities]
        return {
            "entities": np.array(entities, np.int64),
            "world": self.world[rows],
            "local": self._local[rows],
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """As a `Store`: reads what `save` gave. Raises `CheckpointError` for a bad pose."""
        count = len(data["entities"])
        for rows, width in ((data["world"], 6), (data["local"], 3)):
            if rows.shape != (count, width) or not np.isfinite(rows).all():
                raise CheckpointError("a pose is missing, or is not a number")

        def commit() -> None:
            for entity in list(self.row_of):  # left by a restore that failed half way
                self.remove(entity)
            rows = [self._allocate(entity) for entity in data["entities"].tolist()]
            self.world[rows] = data["world"]
            self._local[rows] = data["local"]
            self.revision += 1
            self.remember()

        return commit

    def clear(self) -> None:
        """Rows go with their transforms."""


def add_roots(poses: Poses, entities: list[int], placed: list[Pose]) -> list[int]:
    """As `Poses.add`, for many that are new and have no parent."""
    rows = list(map(poses._allocate, entities))
    at, table = np.array(rows), np.array(placed, float)
    poses.world[at, 3:] = 0.0
    poses.world[at, :3], poses.previous[at], poses._local[at] = table, table, 0.0
    poses.revision += 1
    return rows


def begin_tick(poses: Poses, dt: float, pixels_per_unit: float) -> None:
    poses.in_tick, poses._moves = True, ({}, poses._moves[0])
    poses._longest_move = _JUMP * dt / pixels_per_unit
    poses.remember()


def cut_jumps(poses: Poses, dt: float) -> None:
    """For poses that were dictated: one that neither a speed nor its last velocity explains."""
    moves = (poses.world[:, :2] - poses.previous[:, :2]) @ (1, 1j)
    gains = np.minimum(np.abs(moves), np.abs(moves - poses.world[:, 3:5] @ (dt, 1j * dt)))
    rows = np.flatnonzero(gains > poses._longest_move)
    poses.previous[rows] = poses.world[rows, :3]
