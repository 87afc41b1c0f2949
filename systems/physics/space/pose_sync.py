"""Copies positions and velocities between pymunk's bodies and their rows of `App.poses`.

A *state* is such a row: x, y, angle, the velocity's x and y, and spin. To *pull* is to copy from
pymunk, and to *put* or *push* is to copy to it.
"""

import cmath
import math
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pymunk

from ....ecs import Poses
from ...geometry import Floats
from ..components import BodyType
from .body_index import BodyIndex, BodyStates, center_of_mass
from .physics_state import PhysicsState
from .pymunk_internals import (
    BatchReader,
    is_locked,
    set_angular_velocity,
    set_velocity,
    state_of,
    write_state,
)
from .rigid import Rigid
from .sleepers import Sleepers
from .space_changer import SpaceChanger
from .static_boxes import StaticBoxes
from .traits import Trait

_WHOLE_STATE = np.dtype((np.void, 6 * 8))
"""This views a state as one item, which numpy moves far quicker than six."""
_DYNAMIC = BodyType.DYNAMIC
_STATIC = BodyType.STATIC
"""A module's name is quicker to look up than an enum's member."""


class PoseSync:
    """The half of `Bodies` that moves the bodies that there are, and reads where they have gone."""

    def __init__(self, space: pymunk.Space, poses: Poses) -> None:
        self.space = space
        self.poses = poses
        self.changer = SpaceChanger(lambda: self.space, poses.journal)
        self.reader = BatchReader()
        self.sleepers = Sleepers()
        self.state = PhysicsState()
        self.by_entity: dict[int, Rigid] = {}
        self.by_body: dict[pymunk.Body, Rigid] = {}
        self.by_row: dict[int, Rigid] = {}
        self.departed: dict[int, pymunk.Body] = {}
        """These are the bodies that a host's handler removed in the last step, by their ids."""
        self.traits: Floats = np.zeros((0, Trait.COUNT))
        """This has the traits of each body, in the same row as its pose."""
        self.changes = 0
        """This counts the times that bodies came, went or were moved by hand."""
        self.static_changes = 0
        """This counts changes to static bodies, whose shapes others keep copies of."""
        self.static_watches: weakref.WeakSet[Any] = weakref.WeakSet()
        """Each `StaticMatter` here is told the box of a static shape that comes, goes or moves."""
        self.static_boxes = StaticBoxes()
        self.fixed_watchers: list[Callable[[int], object]] = []
        """They are told of each entity whose static or kinematic body is moved, edited or gone."""
        self.shifted: set[int] = set()
        """These entities have been moved by hand since the last update that ran a tick."""
        self._row_by_id: dict[int, int] = {}
        self._host_bodies: dict[int, pymunk.Body] = {}
        self._outdated_rows: set[int] = set()
        """On a mirror, these rows have moved. pymunk is told of that only when it is needed."""
        self._reported: Floats = np.zeros((0, 6))
        """These are the states that pymunk last gave. It rounds what it is given, so a pose is
        overwritten only when pymunk says something new. That keeps a written pose exact."""
        self._body_index: BodyIndex | None = None
        self._last_batch: BodyStates | None = None
        self._last_batch_bytes = b""
        """This is emptied when the poses may no longer agree with `_last_batch`."""
        self._last_awake: BodyStates | None = None

    @property
    def is_stepping(self) -> bool:
        """Whether we are inside one of pymunk's callbacks."""
        return is_locked(self.space)

    def synced_space(self) -> pymunk.Space:
        """Returns the Space, after making the changes to it that were put off."""
        self.changer.catch_up()
        while self._outdated_rows:
            self.put(self._outdated_rows.pop())
        return self.space

    def with_id(self, body_id: int) -> pymunk.Body | None:
        """Returns the body, ours or a host's, with a `Body.id`. It is None if that has gone."""
        if body_id in self._row_by_id:
            return self.by_row[self._row_by_id[body_id]].body
        if body_id in self.departed:
            return self.departed[body_id]
        known = self._host_bodies.get(body_id)
        if known is None or known.space is not self.space:
            host_bodies = (self.space.bodies - self.by_body.keys()) | {self.space.static_body}
            self._host_bodies = {body.id: body for body in host_bodies}
        return self._host_bodies.get(body_id)

    # From the poses to pymunk.

    def push(self, row: int) -> None:
        """Gives pymunk a pose that the game has set. For a platform, that counts as a move."""
        rigid = self.by_row.get(row)
        if rigid is None:
            return
        if rigid.component.type is not _DYNAMIC and not rigid.loan:
            self._note_shift(rigid)
        self.put(row)

    def _note_shift(self, rigid: Rigid) -> None:
        """Adds the way from pymunk's pose to the new one to the body's entry in `shifts`."""
        x, y, angle = self.poses.world[rigid.row, :3].tolist()
        center = complex(x, y) + complex(*rigid.collider.center) * cmath.rect(1, angle)
        shift = center - complex(*center_of_mass(rigid.body))
        turn = math.remainder(angle - rigid.body.angle, math.tau)
        if abs(shift) + abs(turn) > 1e-9:
            shifts = self.state.shifts
            dx, dy, turned, seconds = shifts.get(rigid.entity, (0.0, 0.0, 0.0, 0.0))
            shifts[rigid.entity] = [dx + shift.real, dy + shift.imag, turned + turn, seconds]
            self.shifted.add(rigid.entity)

    def push_later(self, rows: list[int]) -> None:
        """Notes rows that pymunk is to be given at the next `synced_space`."""
        self._outdated_rows.update(rows)

    def put(self, row: int) -> None:
        """Gives pymunk a row's state, without counting that as a move of the game's."""
        rigid = self.by_row.get(row)
        if rigid is None:
            return
        self.changes += 1
        self._last_batch_bytes = b""
        self.sleepers.stir(rigid.body)
        state = self.poses.world[row].tolist()
        if rigid.component.type is _STATIC:
            self.static_changes += 1
            if state[:3] != self._reported[row, :3].tolist():
                self.static_boxes.note(rigid.shapes.values())
        write_state(rigid.body, state)
        self._reported[row] = state_of(rigid.body)
        self.changer.between_steps(self._reindex, rigid)
        self.tell_if_fixed(rigid)

    def tell_if_fixed(self, rigid: Rigid) -> None:
        if rigid.component.type is not _DYNAMIC:
            for watcher in self.fixed_watchers:
                watcher(rigid.entity)

    def _note_if_static(self, rigid: Rigid) -> None:
        if rigid.component.type is _STATIC:
            self.static_changes += 1

    def _reindex(self, rigid: Rigid) -> None:
        body = rigid.body
        if body.space is not self.space:
            return
        if body.body_type != pymunk.Body.STATIC:  # pymunk has woken it, as its state was set
            self.space.reindex_shapes_for_body(body)
            return
        self.wake(rigid)
        self._note_boxes(rigid, body.shapes)
        self.space.reindex_shapes_for_body(body)
        self._note_boxes(rigid, body.shapes)

    def _note_boxes(self, rigid: Rigid, shapes: Iterable[pymunk.Shape]) -> None:
        """Notes where some of a body's shapes are in the Space's index, if that body is static."""
        if self.static_watches and rigid.body.body_type == pymunk.Body.STATIC:
            boxes = [shape.bb for shape in shapes if shape.space is not None]
            for watch in self.static_watches:
                watch.note(boxes)

    def wake(self, rigid: Rigid) -> None:
        """Wakes a body, or for a static one all that sleeps on it, which pymunk would not."""
        if rigid.body.body_type == pymunk.Body.STATIC:
            touching: list[pymunk.Body] = []
            rigid.body.each_arbiter(lambda arbiter: touching.extend(arbiter.bodies))
            for body in touching:
                body.activate()
        else:
            rigid.body.activate()

    def set_velocity(self, row: int, x: float, y: float) -> None:
        """Sets a body's velocity, unless it is static."""
        rigid = self.by_row[row]
        if rigid.component.type is not _STATIC:
            set_velocity(rigid.body, (x, y))
            self.poses.world[row, 3] = self._reported[row, 3] = x
            self.poses.world[row, 4] = self._reported[row, 4] = y
            self.sleepers.stir(rigid.body)
            self._last_batch_bytes = b""

    def set_spin(self, row: int, spin: float) -> None:
        """Sets how fast a body turns, in radians a second, unless it is static."""
        rigid = self.by_row[row]
        if rigid.component.type is not _STATIC:
            set_angular_velocity(rigid.body, spin)
            self.poses.world[row, 5] = self._reported[row, 5] = spin
            self.sleepers.stir(rigid.body)
            self._last_batch_bytes = b""

    # From pymunk to the poses.

    def velocity(self, row: int) -> tuple[float, float, float]:
        """Returns a body's velocity and spin."""
        self.pull(row)
        x, y, spin = self.poses.world[row, 3:].tolist()
        return x, y, spin

    def pull(self, row: int) -> None:
        """Fills one row from pymunk."""
        rigid = self.by_row.get(row)
        if rigid is None:
            return
        state = state_of(rigid.body)
        if list(state) != self._reported[row].tolist():
            self.poses.world[row] = self._reported[row] = state
            self.poses.revision += 1
            self._last_batch_bytes = b""

    def pull_all(self) -> None:
        """Fills every row from pymunk."""
        self.read()

    def read(self) -> BodyStates:
        """Fills every row from one batch, and returns that. It is the last one if nothing moved."""
        id_bytes, state_bytes = self.reader.bodies(self.space)
        index = self._body_index
        if index is None or index.key != id_bytes:
            index = self._body_index = BodyIndex(np.frombuffer(id_bytes, np.intp), self._row_by_id)
        last = self._last_batch
        if last is not None and last.body_index is index and state_bytes == self._last_batch_bytes:
            return last
        states = self.reader.unpack_states(state_bytes)
        self._take_in(index, states)
        self._last_batch = BodyStates(index, states, self.traits)
        self._last_batch_bytes = state_bytes
        return self._last_batch

    def is_as_read(self, states: BodyStates) -> bool:
        """Returns whether `read` last gave these states, and we have changed no body since."""
        is_last_batch = states is self._last_batch and states.body_index is self._body_index
        return is_last_batch and bool(self._last_batch_bytes)

    def _forget_traits(self) -> None:
        """Drops what has been worked out from the traits, since one of them has changed."""
        if self._body_index is not None:
            self._body_index.tables.clear()
        self._last_awake = None
        self._last_batch_bytes = b""

    def read_awake(self, touched_ids: Iterable[int] = ()) -> BodyStates:
        """Does what `read` does, for only the bodies that are awake or have these ids."""
        wanted = {body.id: body for body in self.sleepers.awake or ()}
        for body_id in touched_ids:
            if body_id not in wanted:
                body = self.with_id(body_id)
                if body is not None:
                    wanted[body_id] = body
        ids = np.fromiter(wanted, np.intp, len(wanted))
        states = np.array(list(map(state_of, wanted.values())), float).reshape(-1, 6)
        last = self._last_awake
        if last is None or last.body_index.key != ids.tobytes():
            index = BodyIndex(ids, self._row_by_id)
        elif last.states.tobytes() == states.tobytes():
            return last
        else:
            index = last.body_index
        self._take_in(index, states)
        self._last_awake = BodyStates(index, states, self.traits)
        self._last_batch_bytes = b""
        return self._last_awake

    def _take_in(self, index: BodyIndex, states: Floats) -> None:
        """Copies to the poses the states that differ from what pymunk last reported."""
        if not len(index.our_places):
            return
        # Viewing the six flags of a row as three ints is much quicker than `any(axis=1)`.
        a, b, c = (states != self._reported.take(index.rows, axis=0)).view(np.uint16).T
        differs = a | b | c
        differs[index.host_places] = 0
        changed = differs.nonzero()[0]
        if len(changed):
            rows = index.rows.take(changed)
            new_states = states.take(changed, axis=0).view(_WHOLE_STATE)
            self.poses.world.view(_WHOLE_STATE).put(rows, new_states)
            self._reported.view(_WHOLE_STATE).put(rows, new_states)
            self.poses.note_moved(rows)
