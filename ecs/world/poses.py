"""Every entity's pose and velocity, as rows of numpy arrays."""

import cmath
import math
from collections.abc import Callable, KeysView
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...psr import CheckpointError, Plain
from ..tick import Journal

Pose = tuple[float, float, float]
"""A pose is x, y, and the angle in radians."""


OVERFLOWING = 1e18
"""A coordinate or a speed of this size comes from a simulation that has blown up."""
_JUMP = 2000.0
"""A move is a jump if it is faster than this, in px/s, and differs that much from the last."""


_FIRST_CAPACITY = 256
"""Many tables grow with this one, so it starts with room for the rubble of a small level."""
_LEAST_CARRY = 1e-9
"""A carried child is left alone if it is this near to where it should be."""
_FEW = 16
"""Moved rows are copied singly if they are under one in this many, in at most this many batches."""


class _Level(NamedTuple):
    """Carried children that can be moved together, and their parents, as rows."""

    children: NDArray[np.intp]
    parents: NDArray[np.intp]


def compose(parent: Pose, local: Pose) -> Pose:
    """Returns the world pose of something that is at `local` in the frame of `parent`."""
    parent_x, parent_y, parent_angle = parent
    x, y, angle = local
    cos = math.cos(parent_angle)
    sin = math.sin(parent_angle)
    return parent_x + x * cos - y * sin, parent_y + x * sin + y * cos, parent_angle + angle


def relative(parent: Pose, world: Pose) -> Pose:
    """Returns a world pose in the frame of `parent`. It undoes `compose`."""
    parent_x, parent_y, parent_angle = parent
    x, y = world[0] - parent_x, world[1] - parent_y
    cos = math.cos(parent_angle)
    sin = math.sin(parent_angle)
    return x * cos + y * sin, y * cos - x * sin, world[2] - parent_angle


class Driver(Protocol):
    """Whatever moves rows of `Poses` by itself. The physics is one."""

    @property
    def is_stepping(self) -> bool:
        """Returns whether it is in the middle of a step, and has called the host's code."""

    def pull(self, row: int) -> None:
        """Brings one row up to date."""

    def pull_all(self) -> None:
        """Brings every row up to date."""

    def push(self, row: int) -> None:
        """Takes over the pose that was written to a row."""

    def push_later(self, rows: list[int]) -> None:
        """Takes over the poses written to these rows, but only once it is asked about them."""


class Poses:
    """Holds the pose and the velocity of each entity that has a transform, one to a row.

    Rows are reused, so nothing may depend on their order: sort by `entity`. A child is either
    carried by its parent, or is free and moved by the driver.
    """

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        """This is the engine's journal of the host's calls."""
        self.world: NDArray[np.float64] = np.zeros((_FIRST_CAPACITY, 6))
        """Each row is x, y, angle, and the centre of mass's vx, vy and spin, in radians."""
        self.previous: NDArray[np.float64] = np.zeros((_FIRST_CAPACITY, 3))
        """Each row is the pose a tick ago, for drawing between ticks. It is not saved."""
        self.entity: NDArray[np.int64] = np.zeros(_FIRST_CAPACITY, np.int64)
        """This gives each row's entity, or 0 for a spare row."""
        self.row_of: dict[int, int] = {}
        """This gives each entity's row."""
        self.revision = 0
        """Whoever changes a pose in `world` adds one to this."""
        self._in_tick = False
        """It is true while a tick runs. A move between ticks is drawn as a jump."""
        self.driver: Driver | None = None
        """This moves the free rows."""
        self._spare = list(range(_FIRST_CAPACITY - 1, -1, -1))

        # The hierarchy, all in rows.
        self._local: NDArray[np.float64] = np.zeros((_FIRST_CAPACITY, 3))
        """Each row is a carried child's pose in its parent's frame."""
        self._parent: dict[int, int] = {}
        self._children: dict[int, dict[int, None]] = {}
        self._carried: set[int] = set()
        """These are the rows that are in `_levels`."""
        self._free: set[int] = set()
        self._levels: list[_Level] | None = []
        """This is None when the hierarchy has changed, until it is needed again."""
        self._carried_revision = -1

        # What keeps `previous` up to date.
        self._remembered_revision = -1
        self._moved: list[NDArray[np.int64]] = []
        """For each revision since `remember` that changed only a few rows, this has the rows."""
        self._longest_move = math.inf
        """A move in one tick that is longer than this may be a jump."""
        self._moves_this_tick: dict[int, complex] = {}
        """This says how far each row that was placed went, as x + iy."""
        self._moves_last_tick: dict[int, complex] = {}

    def set_free(self, row: int, free: bool) -> None:
        """Sets whether the driver moves a row. If not, its parent carries it."""
        if free == (row in self._free):
            return
        if row in self._parent:
            self._levels = None
            if not free:
                self._local[row] = self.local(row)
        if free:
            self._free.add(row)
        else:
            self._free.remove(row)

    @property
    def free_count(self) -> int:
        """Returns how many rows the driver moves."""
        return len(self._free)

    def pose(self, row: int) -> Pose:
        """Returns a row's x, y and angle in the world."""
        if self.driver is not None:
            self.driver.pull(row)
        x, y, angle = self.world[row, :3].tolist()
        return x, y, angle

    def local(self, row: int) -> Pose:
        """Returns a row's x, y and angle in its parent's frame."""
        if row not in self._parent:
            return self.pose(row)
        if row in self._free:
            return relative(self.pose(self._parent[row]), self.pose(row))
        x, y, angle = self._local[row].tolist()
        return x, y, angle

    def place(self, row: int, local: Pose) -> None:
        """Moves a row to a pose in its parent's frame, and all its descendants with it."""
        self.revision += 1
        placements = [(row, local)]
        for parent, _ in placements:  # the list grows as it is walked
            for child in self._children.get(parent, ()):
                placements.append((child, self.local(child)))
        is_jump = not self._in_tick
        for moved, pose in placements:
            before = self.pose(moved)  # so that the push below keeps the current velocity
            if moved in self._parent:
                self._local[moved] = pose
                pose = compose(self.pose(self._parent[moved]), pose)
            self.world[moved, :3] = pose
            if moved == row and not is_jump:
                is_jump = self._note_move(row, before, pose)
            if is_jump:
                self.previous[moved] = pose  # so that it is not drawn on the way
            if self.driver is not None:
                self.driver.push(moved)

    def _note_move(self, row: int, before: Pose, after: Pose) -> bool:
        """Notes a move within a tick, and returns whether it is a jump and not steady motion."""
        move = complex(*after[:2]) - complex(*before[:2])
        self._moves_this_tick[row] = move
        change_of_move = move - self._moves_last_tick.get(row, 0)
        is_far = min(abs(move), abs(change_of_move)) > self._longest_move
        return is_far or abs(after[2] - before[2]) > math.pi / 2

    def place_in_world(self, row: int, pose: Pose) -> None:
        """Moves a row to a pose in the world, and all its descendants with it."""
        parent = self._parent.get(row)
        self.place(row, pose if parent is None else relative(self.pose(parent), pose))

    def carry_children(self) -> None:
        """Brings carried children along, after the driver has moved their parents."""
        if self._carried_revision == self.revision:
            return
        for rows, parents in self._carried_levels():
            # This is `compose` for a whole level at once, with x and y as one complex number.
            poses = self.world.take(parents, axis=0)
            local = self._local.take(rows, axis=0)
            offsets = local[:, :2].view(complex)[:, 0]
            poses.view(complex)[:, 0] += offsets * np.exp(1j * poses[:, 2])
            poses[:, 2] += local[:, 2]
            gaps = np.abs(poses - self.world.take(rows, axis=0))
            moved = (gaps[:, 0] + gaps[:, 1] + gaps[:, 2] > _LEAST_CARRY).nonzero()[0]
            if len(moved):
                moved_rows = rows.take(moved)
                self.world[moved_rows, :3] = poses.take(moved, axis=0)[:, :3]
                self.revision += 1
                if self.driver is not None:
                    for row in moved_rows.tolist():
                        self.driver.push(row)
        self._carried_revision = self.revision

    def is_any_carried(self, rows: KeysView[int]) -> bool:
        """Returns whether any of some rows is carried by its parent."""
        self._carried_levels()
        return not rows.isdisjoint(self._carried)

    def _carried_levels(self) -> list[_Level]:
        """Returns the carried children in levels, so that parents are moved before children.

        The first level has those whose parents nothing carries, however deep those are.
        """
        if self._levels is None:
            self._levels = []
            self._carried = self._parent.keys() - self._free
            rows = [row for row in self._carried if self._parent[row] not in self._carried]
            while rows:
                rows.sort(key=self.entity.__getitem__)
                parents = [self._parent[row] for row in rows]
                self._levels.append(_Level(np.array(rows), np.array(parents)))
                children = (child for row in rows for child in self._children.get(row, ()))
                rows = [child for child in children if child in self._carried]
        return self._levels

    def share_past(self, entities: list[int], source: int) -> None:
        """Has new entities drawn as if they had moved with `source` since the last tick."""
        source_row = self.row_of[source]
        now_x, now_y, now_angle = self.pose(source_row)
        past_x, past_y, past_angle = self.previous[source_row].tolist()
        if not entities or (now_x, now_y, now_angle) == (past_x, past_y, past_angle):
            return
        rows = list(map(self.row_of.__getitem__, entities))
        origin_now = complex(now_x, now_y)
        origin_past = complex(past_x, past_y)
        turn_back = cmath.rect(1, past_angle - now_angle)
        past_poses = []
        for x, y, angle in self.world[rows, :3].tolist():
            position = (complex(x, y) - origin_now) * turn_back + origin_past
            past_poses.append((position.real, position.imag, angle + past_angle - now_angle))
        self.previous[rows] = past_poses

    def note_moved(self, rows: NDArray[np.int64]) -> None:
        """Notes that a driver has written these rows of `world`, and adds one to `revision`."""
        self.revision += 1
        if len(rows) * _FEW < len(self.world) and len(self._moved) < _FEW:
            self._moved.append(rows)


class PoseTable(Poses):
    """The core's side of `Poses`, which adds, removes and saves the rows."""

    def add(self, entity: int, local: Pose, parent: int | None) -> int:
        """Gives an entity a row, at a pose in its parent's frame, and returns the row."""
        row = self.row_of.get(entity)
        has_pose_already = row is not None  # from a restore or from `reserve`
        self.revision += 1
        if row is None:
            row = self._allocate(entity)
        if parent is not None:
            self._link(row, self.row_of[parent])
        if not has_pose_already:
            pose = local if parent is None else compose(self.pose(self.row_of[parent]), local)
            self.world[row] = (*pose, 0.0, 0.0, 0.0)
            self.previous[row] = pose
            self._local[row] = (0.0, 0.0, 0.0) if parent is None else local
        return row

    def _allocate(self, entity: int) -> int:
        """Returns a spare row for an entity. It doubles the arrays if they are full."""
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
        """Gives an entity another parent, or none. It stays where it is in the world."""
        row = self.row_of[entity]
        self._unlink(row)
        self._local[row] = 0.0
        if parent is not None:
            self._link(row, self.row_of[parent])
            self._local[row] = relative(self.pose(self.row_of[parent]), self.pose(row))

    def reserve(self, entity: int, pose: Pose) -> None:
        """Gives an entity its row ahead of its transform, as a restore does."""
        row = self._allocate(entity)
        self.world[row] = (*pose, 0, 0, 0)
        self.previous[row] = pose
        self._local[row] = 0.0

    def dictate(self, rows: NDArray[np.intp], poses: NDArray[np.float64], below: int) -> None:
        """Sets the world poses of many rows, as a mirror does. The driver takes them over later.

        A child whose id is less than `below` stays where it is put. Other children are carried.
        """
        self.world[rows, :3] = poses
        if self.driver is not None:
            self.driver.push_later(rows.tolist())
        self.revision += 1
        for children, parents in self._carried_levels():
            # This is `relative` for a whole level at once, with x and y as one complex number.
            stays = self.entity[children] < below
            child_poses = self.world[children[stays], :3]
            parent_poses = self.world[parents[stays], :3]
            world_offsets = (child_poses - parent_poses)[:, :2] @ (1, 1j)
            offsets = world_offsets * np.exp(-1j * parent_poses[:, 2])
            turns = child_poses[:, 2] - parent_poses[:, 2]
            self._local[children[stays]] = np.column_stack([offsets.real, offsets.imag, turns])

    def remember(self) -> None:
        """Keeps the present poses as those of a tick ago."""
        knows_every_move = self._remembered_revision + len(self._moved) == self.revision
        if knows_every_move:
            for rows in self._moved:
                self.previous[rows] = self.world[rows, :3]
        else:
            self.previous[:] = self.world[:, :3]
        self._remembered_revision = self.revision
        self._moved = []

    def save(self) -> Plain:
        """Returns the entities and their rows as plain data, for a snapshot."""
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
        """Reads what `save` returned, and returns a function that puts the rows in place.

        Raises `CheckpointError` for a pose that is missing or is not a number.
        """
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
        """Does nothing, since each row is freed when its transform goes."""

    def add_roots(self, entities: list[int], placed: list[Pose]) -> list[int]:
        """Gives rows to many new entities that have no parent, and returns the rows."""
        rows = list(map(self._allocate, entities))
        indices = np.array(rows)
        table = np.array(placed, float)
        self.world[indices, :3] = table
        self.world[indices, 3:] = 0.0
        self.previous[indices] = table
        self._local[indices] = 0.0
        self.revision += 1
        return rows

    def begin_tick(self, dt: float, pixels_per_unit: float) -> None:
        """Keeps the present poses as the previous ones, and starts to watch for jumps."""
        self._in_tick = True
        self._moves_last_tick = self._moves_this_tick
        self._moves_this_tick = {}
        self._longest_move = _JUMP * dt / pixels_per_unit
        self.remember()

    def cut_jumps(self, dt: float) -> None:
        """Keeps dictated poses that have jumped from being drawn on the way.

        A jump is a long move that the row's velocity does not explain.
        """
        moves = self.world[:, :2] - self.previous[:, :2]
        expected_moves = self.world[:, 3:5] * dt
        unexplained = np.minimum(np.hypot(*moves.T), np.hypot(*(moves - expected_moves).T))
        rows = np.flatnonzero(unexplained > self._longest_move)
        self.previous[rows] = self.world[rows, :3]

    def end_tick(self) -> None:
        """Notes that the tick is over, so that later moves are drawn as jumps."""
        self._in_tick = False
