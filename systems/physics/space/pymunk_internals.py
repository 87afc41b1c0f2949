"""The only module that uses pymunk's private and experimental parts.

Any minor release of pymunk may change these, so pyproject.toml pins the one that is tested. To move
the pin, check each use here.
"""

import contextlib
import operator
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk._chipmunk_cffi import lib
from pymunk.batch import ArbiterFields, BodyFields

from ...geometry import Floats, Ints
from .corners import Points

# A Space's state, for which pymunk has no getters.

is_locked: Callable[[pymunk.Space], bool] = operator.attrgetter("_locked")
"""Returns whether a Space is in a step or a removal, and so may be calling a handler."""
handlers_of: Callable[[pymunk.Space], Collection[tuple[int | None, int | None]]] = (
    operator.attrgetter("_handlers")
)
"""Returns the pairs of collision types for which a Space has handlers."""


def is_waiting_to_be_added(space: pymunk.Space, thing: object) -> bool:
    """Returns whether something was added in a handler, and pymunk will add it after a step."""
    return thing in space._add_later


def cancel_adding(space: pymunk.Space, things: Iterable[Any]) -> None:
    """Keeps pymunk from adding, after the next step, things that were added in a handler."""
    space._add_later.difference_update(things)


def release_removed_shapes(space: pymunk.Space) -> None:
    """Lets go of the removed shapes that pymunk would keep until its next step."""
    space._removed_shapes.clear()


# Attributes of bodies, shapes and constraints.

PYMUNK_ATTRIBUTES = {
    *("_body", "_space", "_constraints", "_shapes", "_data_handle", "_shape", "_h"),
    *("_constraint", "_a", "_b", "_velocity_func", "_position_func"),
    *("_force_func", "_torque_func", "_pre_solve_func", "_post_solve_func"),
}
"""These are the attributes that pymunk itself puts on its objects."""
BODY_ATTRIBUTE_COUNT = len(vars(pymunk.Body(1, 1)))
SHAPE_ATTRIBUTE_COUNT = len(vars(pymunk.Circle(None, 1)))

# Assigning goes through a `__setattr__` of pymunk's, which costs more than the setting itself.
set_position = vars(pymunk.Body)["position"].fset
set_angle = vars(pymunk.Body)["angle"].fset
set_velocity = vars(pymunk.Body)["velocity"].fset
set_angular_velocity = vars(pymunk.Body)["angular_velocity"].fset
set_friction = vars(pymunk.Shape)["friction"].fset
set_elasticity = vars(pymunk.Shape)["elasticity"].fset
set_filter = vars(pymunk.Shape)["filter"].fset


def state_of(body: pymunk.Body) -> tuple[float, ...]:
    """Returns a body's x, y, angle, velocity in x and in y, and spin.

    pymunk's own properties take three times as long, since each makes a `Vec2d`.
    """
    c_body = body._body
    position = lib.cpBodyGetPosition(c_body)
    angle = lib.cpBodyGetAngle(c_body)
    velocity = lib.cpBodyGetVelocity(c_body)
    spin = lib.cpBodyGetAngularVelocity(c_body)
    return position.x, position.y, angle, velocity.x, velocity.y, spin


# The order of shapes in a `separate` handler.


@dataclass
class _OrderedHandler:
    """Calls a handler with the arbiter turned the way that its collision types say."""

    handler: Callable[[pymunk.Arbiter, pymunk.Space, Any], None]
    types: tuple[int | None, int | None]

    def __call__(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: Any) -> None:
        first, second = arbiter.shapes
        # Only the C struct has the flag that orders the shapes, the normal and the points.
        contact = vars(arbiter)["_arbiter"]
        was_swapped = contact.swapped
        if self._count_matches(second, first) > self._count_matches(first, second):
            contact.swapped = not was_swapped
        try:
            self.handler(arbiter, space, data)
        finally:
            contact.swapped = was_swapped

    def _count_matches(self, first: pymunk.Shape, second: pymunk.Shape) -> int:
        """Counts the types that match, since one may have been changed after the two touched."""
        return (first.collision_type == self.types[0]) + (second.collision_type == self.types[1])


@contextlib.contextmanager
def separating_in_order(space: pymunk.Space) -> Iterator[None]:
    """Within the block, gives `separate` handlers their shapes in the order that they asked for.

    pymunk does so in a step. When a shape is removed, it gives every handler the same order.
    """
    replaced = []
    for types, callbacks in space._handlers.items():
        if callbacks.separate is not None:
            ordered = _OrderedHandler(callbacks.separate, types)
            callbacks.separate = ordered
            replaced.append((callbacks, ordered))
    try:
        yield
    finally:
        for callbacks, ordered in replaced:
            if callbacks.separate is ordered:  # or the handler has registered another
                callbacks.separate = ordered.handler


# Reading a whole Space at once, with `pymunk.batch`.

_STATE = (BodyFields.POSITION, BodyFields.ANGLE, BodyFields.VELOCITY, BodyFields.ANGULAR_VELOCITY)
_CONTACT_INTS = (
    ArbiterFields.BODY_A_ID,
    ArbiterFields.BODY_B_ID,
    ArbiterFields.IS_FIRST_CONTACT,
    ArbiterFields.CONTACT_COUNT,
)
_CONTACT_FLOATS = (
    ArbiterFields.TOTAL_IMPULSE,
    ArbiterFields.NORMAL,
    ArbiterFields.POINT_A_1,
    ArbiterFields.POINT_A_2,
)
_OVERLAP_INTS = (ArbiterFields.BODY_A_ID, ArbiterFields.BODY_B_ID, ArbiterFields.CONTACT_COUNT)
_OVERLAP_FLOATS = (ArbiterFields.NORMAL, ArbiterFields.DISTANCE_1, ArbiterFields.DISTANCE_2)

_BODY_FIELDS = BodyFields(sum(field.value for field in (BodyFields.BODY_ID, *_STATE)))
_CONTACT_FIELDS = ArbiterFields(sum(field.value for field in _CONTACT_INTS + _CONTACT_FLOATS))
_OVERLAP_FIELDS = ArbiterFields(sum(field.value for field in _OVERLAP_INTS + _OVERLAP_FLOATS))


class Contacts(NamedTuple):
    """A row for each pair of shapes that touched in the last step, in no stable order."""

    ids: Ints
    """These are the two `Body.id`s."""
    is_new: NDArray[np.bool_]
    impulse: Points
    """This is the impulse on the first body."""
    normal: Points
    """This points from the first body toward the second."""
    points: Points
    """Each contact has two. Where shapes touch at one point, that is given twice."""


NO_CONTACTS = Contacts(
    np.empty((0, 2), np.intp),
    np.empty(0, bool),
    np.empty(0, complex),
    np.empty(0, complex),
    np.empty((0, 2), complex),
)


def _columns(layout: batch.Layout, fields: tuple[Any, ...]) -> list[int]:
    """Returns the columns in which a batch has these fields, since it chooses its own order."""
    spans = (layout[field] for field in fields)
    return [span[0] + offset for span in spans for offset in range(span[1])]


class BatchReader:
    """Reads all of a Space's bodies, or all of its contacts, in one call."""

    def __init__(self) -> None:
        self._buffer = batch.Buffer()
        self._sieve = np.zeros(1 << 16, bool)
        self._state_columns = _columns(batch.get_body_layout(_BODY_FIELDS), _STATE)
        self._is_state_in_order = self._state_columns == sorted(self._state_columns)
        layout = batch.get_arbiter_layout(_CONTACT_FIELDS)
        self._contact_ints = _columns(layout, _CONTACT_INTS)
        self._contact_floats = _columns(layout, _CONTACT_FLOATS)
        layout = batch.get_arbiter_layout(_OVERLAP_FIELDS)
        self._overlap_ints = _columns(layout, _OVERLAP_INTS)
        self._overlap_floats = _columns(layout, _OVERLAP_FLOATS)

    def _tables(self, int_columns: int, float_columns: int) -> tuple[Ints, Floats]:
        """Returns views of the buffer's ints and of its floats."""
        return (
            np.frombuffer(self._buffer.int_buf(), np.intp).reshape(-1, int_columns),
            np.frombuffer(self._buffer.float_buf(), np.float64).reshape(-1, float_columns),
        )

    def bodies(self, space: pymunk.Space) -> tuple[Ints, Floats]:
        """Returns each `Body.id`, and its state as in `Poses.world`. The next read reuses both."""
        self._buffer.clear()
        batch.get_space_bodies(space, _BODY_FIELDS, self._buffer)
        ids, states = self._tables(1, len(self._state_columns))
        if not self._is_state_in_order:
            states = states.take(self._state_columns, axis=1)
        return ids[:, 0], states

    def overlaps(self, space: pymunk.Space, least: float) -> tuple[Ints, Points, Floats]:
        """Returns the body ids, the normal and the depth of each contact deeper than `least`."""
        self._buffer.clear()
        batch.get_space_arbiters(space, _OVERLAP_FIELDS, self._buffer)
        ints, floats = self._tables(len(self._overlap_ints), len(self._overlap_floats))
        ints = ints.take(self._overlap_ints, axis=1)
        point_counts = ints[:, 2]
        normal_x, normal_y, gap, second_gap = floats.take(self._overlap_floats, axis=1).T
        depths = -np.minimum(gap, np.where(point_counts > 1, second_gap, 0))
        rows = np.flatnonzero((depths > least) & (point_counts > 0))
        return ints[rows, :2], normal_x[rows] + 1j * normal_y[rows], depths[rows]

    def near_ids(self, space: pymunk.Space) -> set[int]:
        """Returns the ids of bodies that touched anything in the last few steps, sensors too."""
        self._buffer.clear()
        fields = ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID
        batch.get_space_arbiters(space, fields, self._buffer)
        return set(np.frombuffer(self._buffer.int_buf(), np.intp).tolist())

    def contacts(self, space: pymunk.Space, among: Ints | None) -> Contacts:
        """Returns at least the contacts of the bodies with the ids in `among`, or all for None."""
        if among is not None and not len(among):
            return NO_CONTACTS
        self._buffer.clear()
        batch.get_space_arbiters(space, _CONTACT_FIELDS, self._buffer)
        ints, floats = self._tables(len(self._contact_ints), len(self._contact_floats))
        first_id, second_id, _, point_count = self._contact_ints
        is_wanted = ints[:, point_count] > 0
        if among is not None:
            is_wanted &= self._sift(ints[:, first_id], ints[:, second_id], among)
        rows = np.flatnonzero(is_wanted)
        if not len(rows):
            return NO_CONTACTS
        ints = ints.take(rows, axis=0).take(self._contact_ints, axis=1)
        vectors = floats.take(rows, axis=0).take(self._contact_floats, axis=1).view(np.complex128)
        has_one_point = ints[:, 3] < 2
        np.copyto(vectors[:, 3], vectors[:, 2], where=has_one_point)
        return Contacts(ints[:, :2], ints[:, 2] > 0, vectors[:, 0], vectors[:, 1], vectors[:, 2:])

    def among(self, contacts: Contacts, ids: Ints | None) -> Contacts:
        """Narrows contacts down to at least those of the bodies with these ids. None keeps all."""
        if ids is None:
            return contacts
        if not len(ids):
            return NO_CONTACTS
        rows = self._sift(contacts.ids[:, 0], contacts.ids[:, 1], ids).nonzero()[0]
        if not len(rows):
            return NO_CONTACTS
        return Contacts._make(column.take(rows, axis=0) for column in contacts)

    def _sift(self, one: Ints, other: Ints, among: Ints) -> NDArray[np.bool_]:
        """Marks the pairs of ids of which either is in `among`, and a few others.

        An id is an address. Comparing only 16 of its middle bits is much quicker than a search.
        """
        sieve = self._sieve
        marks = among >> 4 & 0xFFFF
        sieve[marks] = True
        passed: NDArray[np.bool_] = sieve.take(one >> 4 & 0xFFFF) | sieve.take(other >> 4 & 0xFFFF)
        sieve[marks] = False
        return passed
