"""Reads all of a Space's bodies or contacts in one call each."""

from typing import Any, NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray
from pymunk import batch
from pymunk.batch import ArbiterFields, BodyFields

from ...geometry import Floats, Ints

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
_OVERLAP_FIELDS = ArbiterFields(sum(each.value for each in _OVERLAP_INTS + _OVERLAP_FLOATS))

Points = NDArray[np.complex128]
"""x and y as one complex number, with which numpy turns and adds in one call."""


class Contacts(NamedTuple):
    """A row for each pair of shapes that touched in the last step, in no stable order."""

    ids: Ints
    """The two `Body.id`s."""
    first: NDArray[np.bool_]
    impulse: Points
    """On the first body."""
    normal: Points
    """From the first body toward the second."""
    points: Points
    """Two for each; the same one twice where they touch at a point."""


NO_CONTACTS = Contacts(
    np.empty((0, 2), np.intp),
    np.empty(0, bool),
    np.empty(0, complex),
    np.empty(0, complex),
    np.empty((0, 2), complex),
)


def _columns(layout: batch.Layout, fields: tuple[Any, ...]) -> list[int]:
    return [layout[field][0] + index for field in fields for index in range(layout[field][1])]


class BatchReader:
    def __init__(self) -> None:
        self._buffer = batch.Buffer()
        self._sieve = np.zeros(1 << 16, bool)
        self._body_fields = BodyFields(sum(f.value for f in (BodyFields.BODY_ID, *_STATE)))
        self._state_columns = _columns(batch.get_body_layout(self._body_fields), _STATE)
        self._is_in_order = self._state_columns == sorted(self._state_columns)
        self._contact_fields = ArbiterFields(sum(f.value for f in _CONTACT_INTS + _CONTACT_FLOATS))
        layout = batch.get_arbiter_layout(self._contact_fields)
        self._int_columns = _columns(layout, _CONTACT_INTS)
        self._float_columns = _columns(layout, _CONTACT_FLOATS)
        layout = batch.get_arbiter_layout(_OVERLAP_FIELDS)
        self._overlap_ints = _columns(layout, _OVERLAP_INTS)
        self._overlap_floats = _columns(layout, _OVERLAP_FLOATS)

    def _arrays(self, ints: int, floats: int) -> tuple[Ints, Floats]:
        return (
            np.frombuffer(self._buffer.int_buf(), np.intp).reshape(-1, ints),
            np.frombuffer(self._buffer.float_buf(), np.float64).reshape(-1, floats),
        )

    def bodies(self, space: pymunk.Space) -> tuple[Ints, Floats]:
        """Each `Body.id`, and its state as in `Poses.world`. Good until the next read."""
        self._buffer.clear()
        batch.get_space_bodies(space, self._body_fields, self._buffer)
        ids, floats = self._arrays(1, len(self._state_columns))
        return ids[:, 0], floats if self._is_in_order else floats.take(self._state_columns, axis=1)

    def overlaps(self, space: pymunk.Space, least: float) -> tuple[Ints, Points, Floats]:
        """Of the contacts that are deeper than `least`: the ids, the normal and the depth."""
        self._buffer.clear()
        batch.get_space_arbiters(space, _OVERLAP_FIELDS, self._buffer)
        ints, floats = self._arrays(3, 4)
        ints, floats = (
            ints.take(self._overlap_ints, axis=1),
            floats.take(self._overlap_floats, axis=1),
        )
        depths = -np.minimum(floats[:, 2], np.where(ints[:, 2] > 1, floats[:, 3], 0))
        rows = np.flatnonzero((depths > least) & (ints[:, 2] > 0))
        return ints[rows, :2], floats[rows, 0] + 1j * floats[rows, 1], depths[rows]

    def near_ids(self, space: pymunk.Space) -> set[int]:
        """Of the bodies that have touched anything in the last few steps, sensors too."""
        self._buffer.clear()
        batch.get_space_arbiters(
            space, ArbiterFields.BODY_A_ID | ArbiterFields.BODY_B_ID, self._buffer
        )
        return set(np.frombuffer(self._buffer.int_buf(), np.intp).tolist())

    def _sift(self, one: Ints, other: Ints, among: Ints) -> NDArray[np.bool_]:
        """By the addresses' middle bits: it lets a few others through, and is quick."""
        sieve = self._sieve
        sieve[marks := among >> 4 & 0xFFFF] = True
        passed: NDArray[np.bool_] = sieve.take(one >> 4 & 0xFFFF) | sieve.take(other >> 4 & 0xFFFF)
        sieve[marks] = False
        return passed

    def among(self, contacts: Contacts, ids: Ints | None) -> Contacts:
        """At least those of the bodies with these ids."""
        if ids is None or not len(ids):
            return contacts if ids is None else NO_CONTACTS
        rows = self._sift(contacts.ids[:, 0], contacts.ids[:, 1], ids).nonzero()[0]
        return (
            Contacts._make(own.take(rows, axis=0) for own in contacts) if len(rows) else NO_CONTACTS
        )

    def contacts(self, space: pymunk.Space, among: Ints | None) -> Contacts:
        """All of them, or at least those of the bodies with the given ids."""
        if among is not None and not len(among):
            return NO_CONTACTS
        self._buffer.clear()
        batch.get_space_arbiters(space, self._contact_fields, self._buffer)
        ints, floats = self._arrays(len(self._int_columns), len(self._float_columns))
        a, b, _, count = self._int_columns
        wanted = ints[:, count] > 0
        if among is not None:
            wanted &= self._sift(ints[:, a], ints[:, b], among)
        if not len(rows := np.flatnonzero(wanted)):
            return NO_CONTACTS
        ints = ints.take(rows, axis=0).take(self._int_columns, axis=1)
        pairs = floats.take(rows, axis=0).take(self._float_columns, axis=1).view(np.complex128)
        np.copyto(pairs[:, 3], pairs[:, 2], where=ints[:, 3] < 2)
        return Contacts(ints[:, :2], ints[:, 2] > 0, pairs[:, 0], pairs[:, 1], pairs[:, 2:])
