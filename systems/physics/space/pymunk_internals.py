"""The only module that uses pymunk's private and experimental parts.

Any minor release of pymunk may change these, so pyproject.toml pins the one that is tested. To move
the pin, check each use here.
"""

import contextlib
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk._chipmunk_cffi import ffi, lib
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
_IDENTITY = pymunk.Transform.identity()

# Assigning goes through a `__setattr__` of pymunk's, which costs more than the setting itself.
set_velocity = vars(pymunk.Body)["velocity"].fset
set_angular_velocity = vars(pymunk.Body)["angular_velocity"].fset
set_body = vars(pymunk.Shape)["body"].fset
set_filter = vars(pymunk.Shape)["filter"].fset


class _QuickBody(pymunk.Body):
    """A body that is made a third more quickly, since it does without that `__setattr__`."""

    __setattr__ = object.__setattr__  # type: ignore[assignment]


class _QuickPoly(pymunk.Poly):
    """A polygon that does without it too."""

    __setattr__ = object.__setattr__  # type: ignore[assignment]


def new_body(mass: float, moment: float, body_type: int = pymunk.Body.DYNAMIC) -> pymunk.Body:
    """Returns a plain `pymunk.Body`."""
    body: pymunk.Body = _QuickBody(mass, moment, body_type)
    object.__setattr__(body, "__class__", pymunk.Body)
    return body


def new_poly(body: pymunk.Body, corners: Sequence[tuple[float, float]]) -> pymunk.Poly:
    """Returns a plain `pymunk.Poly`."""
    poly: pymunk.Poly = _QuickPoly(body, corners, _IDENTITY)
    object.__setattr__(poly, "__class__", pymunk.Poly)
    return poly


def state_of(body: pymunk.Body) -> tuple[float, ...]:
    """Returns a body's x, y, angle, velocity in x and in y, and spin.

    pymunk's own properties take three times as long, since each makes a `Vec2d`.
    """
    c_body = vars(body)["_body"]
    position = lib.cpBodyGetPosition(c_body)
    angle = lib.cpBodyGetAngle(c_body)
    velocity = lib.cpBodyGetVelocity(c_body)
    spin = lib.cpBodyGetAngularVelocity(c_body)
    return position.x, position.y, angle, velocity.x, velocity.y, spin


def write_state(body: pymunk.Body, state: Iterable[float]) -> None:
    """Gives a body a state of the kind that `state_of` returns."""
    c_body = vars(body)["_body"]
    x, y, angle, vx, vy, spin = state
    lib.cpBodySetAngle(c_body, angle)  # before the position, which is kept as the centre of mass's
    lib.cpBodySetPosition(c_body, (x, y))
    lib.cpBodySetVelocity(c_body, (vx, vy))
    lib.cpBodySetAngularVelocity(c_body, spin)


def write_surface(shapes: Iterable[pymunk.Shape], friction: float, elasticity: float) -> None:
    """Gives shapes a friction and an elasticity."""
    for shape in shapes:
        c_shape = vars(shape)["_shape"]
        lib.cpShapeSetFriction(c_shape, friction)
        lib.cpShapeSetElasticity(c_shape, elasticity)


def shapes_touching(space: pymunk.Space, shape: pymunk.Shape) -> list[pymunk.Shape]:
    """Returns the shapes that `Space.shape_query` would, without its slow unpacking of contacts."""
    return those_touching(shape, space.bb_query(shape.cache_bb(), shape.filter))


def those_touching(shape: pymunk.Shape, others: Iterable[pymunk.Shape]) -> list[pymunk.Shape]:
    """Returns those of some shapes that overlap one, whatever their filters."""
    c_shape = vars(shape)["_shape"]
    return [
        other
        for other in others
        if other is not shape and lib.cpShapesCollide(c_shape, vars(other)["_shape"]).count
    ]


class Press(NamedTuple):
    """A contact's force, which acts somewhere between its two points. Vectors are complex."""

    start: complex
    end: complex
    force: complex
    normal: complex
    is_new: bool
    other: pymunk.Body


def presses_on(body: pymunk.Body, space: pymunk.Space) -> list[Press]:
    """Returns the forces of a body's contacts, in the same order in every run.

    Batches leave sleepers out, but a body's own list keeps the impulses that it fell asleep with.
    An `Arbiter`'s properties take three times as long, since they make many objects.
    """
    dt = space.current_time_step
    rows: list[tuple[tuple[float, ...], Press]] = []

    def add(arbiter: pymunk.Arbiter) -> None:
        c_arbiter = vars(arbiter)["_arbiter"]
        found = lib.cpArbiterGetContactPointSet(c_arbiter)
        impulse = lib.cpArbiterTotalImpulse(c_arbiter)
        if found.count and abs(impulse.x) + abs(impulse.y) < 1e60:  # and so has not overflowed
            first = found.points[0].pointA
            last = found.points[found.count - 1].pointA
            order = first.x, first.y, last.x, last.y, impulse.x / dt, impulse.y / dt
            start, end, force = map(complex, order[::2], order[1::2])
            normal = complex(found.normal.x, found.normal.y)
            other: Any = arbiter.shapes[1].body
            rows.append((order, Press(start, end, force, normal, arbiter.is_first_contact, other)))

    if dt:
        body.each_arbiter(add)
    return [press for _, press in sorted(rows, key=operator.itemgetter(0))]


# The fields of many bodies at once. pymunk's setters, its batches' too, would wake them all.

_C_BODY = np.dtype(
    [
        ("functions", np.uintp, 2),
        ("mass_place_and_velocity", float, 10),
        ("force", complex),
        ("angle_and_spin", float, 2),
        ("torque", float),
        ("transform", float, 6),
        ("user_data", np.uintp),
        ("biases", float, 3),
        ("space_and_lists", np.uintp, 4),
        ("sleeping_root", np.uintp),
        ("sleeping_next", np.uintp),
        ("idle_time", float),
    ],
    align=True,
)
"""This is the C struct of a body. A test holds it against what pymunk's own calls do."""
_ALIGNMENT = 8


def address_of(body: pymunk.Body) -> int:
    """Returns where a body's C struct is in memory."""
    return int(ffi.cast("intptr_t", vars(body)["_body"]))


class BodyMemory:
    """Reads and writes the C structs of some bodies. It must not be used once any has gone."""

    def __init__(self, addresses: Ints) -> None:
        lowest = int(addresses.min())
        self._slots = (addresses - lowest) // _ALIGNMENT
        last_slot = int(self._slots.max())
        memory = ffi.buffer(ffi.cast("char *", lowest), last_slot * _ALIGNMENT + _C_BODY.itemsize)
        # The view spans all that lies between the bodies too, and only their slots are touched.
        structs = np.ndarray((last_slot + 1,), _C_BODY, memory, 0, (_ALIGNMENT,))
        self._forces = structs["force"]
        self._torques = structs["torque"]
        self._roots = structs["sleeping_root"]
        self._idle_times = structs["idle_time"]

    def __repr__(self) -> str:
        return f"<the memory of {len(self._slots)} bodies>"

    def are_all_asleep(self) -> bool:
        """Returns whether none of its bodies is awake."""
        return bool(np.count_nonzero(self._roots[self._slots]) == len(self._slots))

    def awake(self) -> Ints:
        """Returns the places, among its bodies, of those that are not asleep."""
        places: Ints = (self._roots[self._slots] == 0).nonzero()[0]
        return places

    def add_forces(
        self, places: Ints, forces: Points, torques: Floats, old_forces: Points, old_torques: Floats
    ) -> None:
        """Adds to some bodies' forces. One that has slept still has its old one, which goes."""
        slots = self._slots.take(places)
        for field, new, old in (
            (self._forces, forces, old_forces),
            (self._torques, torques, old_torques),
        ):
            present = field[slots]
            field[slots] = new + present * (present != old) if present.any() else new

    def keep_awake(self, places: Ints) -> None:
        """Starts anew the time for which some bodies have been at rest."""
        self._idle_times[self._slots.take(places)] = 0.0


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
_GAPS = (ArbiterFields.DISTANCE_1, ArbiterFields.DISTANCE_2)

_BODY_FIELDS = BodyFields(sum(field.value for field in (BodyFields.BODY_ID, *_STATE)))
_CONTACT_FIELDS = ArbiterFields(
    sum(field.value for field in _CONTACT_INTS + _CONTACT_FLOATS + _GAPS)
)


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


def _columns(layout: batch.Layout, fields: tuple[Any, ...]) -> NDArray[np.intp]:
    """Returns the columns in which a batch has these fields, since it chooses its own order."""
    spans = (layout[field] for field in fields)
    return np.array([span[0] + offset for span in spans for offset in range(span[1])], np.intp)


_STATE_COLUMNS = _columns(batch.get_body_layout(_BODY_FIELDS), _STATE)
_CONTACT_LAYOUT = batch.get_arbiter_layout(_CONTACT_FIELDS)
_VECTOR_COLUMNS = _columns(_CONTACT_LAYOUT, _CONTACT_FLOATS)
_GAP, _SECOND_GAP = _columns(_CONTACT_LAYOUT, _GAPS).tolist()
_FIRST_ID, _SECOND_ID, _IS_NEW, _POINT_COUNT = _columns(_CONTACT_LAYOUT, _CONTACT_INTS).tolist()
_BOTH_IDS = slice(_FIRST_ID, _SECOND_ID + 1, _SECOND_ID - _FIRST_ID)


class ContactBatch:
    """One step's contacts as pymunk gave them. Only the rows that are asked for are unpacked."""

    def __init__(self, ints: Ints, floats: Floats) -> None:
        self._ints = ints
        self._floats = floats
        self.ids: Ints = ints[:, _BOTH_IDS]
        """Each row has the two `Body.id`s of a contact."""

    @property
    def is_new(self) -> NDArray[np.bool_]:
        """Whether each contact began in this step."""
        return self._ints[:, _IS_NEW] > 0

    @property
    def is_new_or_flat(self) -> NDArray[np.bool_]:
        """Whether each contact began in this step, or has two points."""
        return self._ints[:, _IS_NEW] + self._ints[:, _POINT_COUNT] > 1

    def depths(self) -> Floats:
        """Returns how deep each contact is."""
        second_gaps = np.where(self._ints[:, _POINT_COUNT] > 1, self._floats[:, _SECOND_GAP], 0.0)
        depths: Floats = -np.minimum(self._floats[:, _GAP], second_gaps)
        return depths

    def contacts(self, rows: Ints | None = None) -> Contacts:
        """Returns the contacts in these rows, or by default all of them."""
        ints = self._ints
        floats = self._floats
        if not len(ints if rows is None else rows):
            return NO_CONTACTS
        if rows is not None:
            ints = ints.take(rows, axis=0)
            floats = floats.take(rows, axis=0)
        vectors = floats.take(_VECTOR_COLUMNS, axis=1).view(np.complex128)
        has_one_point = ints[:, _POINT_COUNT] < 2
        np.copyto(vectors[:, 3], vectors[:, 2], where=has_one_point)
        is_new = ints[:, _IS_NEW] > 0
        return Contacts(ints[:, _BOTH_IDS], is_new, vectors[:, 0], vectors[:, 1], vectors[:, 2:])


_EACH_BODY = ffi.addressof(lib, "pmSpaceBodyGetIteratorFuncBatched")
_EACH_CONTACT = ffi.addressof(lib, "pmSpaceArbiterIteratorFuncBatched")
_BODY_BITS = _BODY_FIELDS.value
_CONTACT_BITS = _CONTACT_FIELDS.value
_BOTH_ID_BITS = (ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID).value
_INT_SIZE = np.dtype(np.intp).itemsize
_FLOAT_SIZE = np.dtype(np.float64).itemsize


class BatchReader:
    """Reads all of a Space's bodies, or all of its contacts, in one call.

    `pymunk.batch` does the same, but for a small Space its wrappers take longer than the reading.
    """

    def __init__(self) -> None:
        self._buffer = batch.Buffer()
        self._request = ffi.new("pmBatchedData *")
        self._ints = self._request.intArray = vars(self._buffer)["_int_arr"]
        self._floats = self._request.floatArray = vars(self._buffer)["_float_arr"]

    def _read(self, each: Any, space: pymunk.Space, visit: Any, fields: int) -> tuple[Any, Any]:
        """Returns buffers of the ints and of the floats, which the next read overwrites."""
        ints = self._ints
        floats = self._floats
        ints.num = floats.num = 0
        self._request.fields = fields
        each(vars(space)["_space"], visit, self._request)
        int_buffer = ffi.buffer(ints.arr, ints.num * _INT_SIZE)
        return int_buffer, ffi.buffer(floats.arr, floats.num * _FLOAT_SIZE)

    def bodies(self, space: pymunk.Space) -> tuple[bytes, bytes]:
        """Returns the bytes of all `Body.id`s and of all states, which are quick to compare."""
        ids, states = self._read(lib.cpSpaceEachBody, space, _EACH_BODY, _BODY_BITS)
        return ids[:], states[:]

    @staticmethod
    def unpack_states(state_bytes: bytes) -> Floats:
        """Returns the states that `bodies` read, as rows like those of `Poses.world`."""
        table = np.frombuffer(state_bytes, np.float64).reshape(-1, len(_STATE_COLUMNS))
        return table.take(_STATE_COLUMNS, axis=1)

    def near_ids(self, space: pymunk.Space) -> set[int]:
        """Returns the ids of bodies that touched anything in the last few steps, sensors too."""
        ids, _ = self._read(lib.cpSpaceEachCachedArbiter, space, _EACH_CONTACT, _BOTH_ID_BITS)
        return set(np.frombuffer(ids, np.intp).tolist())

    def contacts(self, space: pymunk.Space) -> ContactBatch:
        """Returns the contacts of the last step."""
        buffers = self._read(lib.cpSpaceEachCachedArbiter, space, _EACH_CONTACT, _CONTACT_BITS)
        ints = np.frombuffer(buffers[0], np.intp).reshape(-1, len(_CONTACT_INTS))
        floats = np.frombuffer(buffers[1]).reshape(-1, len(_VECTOR_COLUMNS) + len(_GAPS))
        rows = ints[:, _POINT_COUNT].nonzero()[0]  # the others have no point of contact
        return ContactBatch(ints.take(rows, axis=0), floats.take(rows, axis=0))
