"""A batch of bodies' states, and the index that says whose each one is.

A body's *place* is its position in a batch. Its *row* is its position in `App.poses`, which only
our bodies have.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from .corners import Points
from .traits import HOSTS_TRAITS, Trait, as_points

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_HOST_REACH = 1e4
"""No point of a host's body is taken to be farther than this from its centre."""
_BIT_PATTERNS = 1 << 12
_NO_PLACE = np.array([-1], np.intp)
_LAST_ID = np.array([np.iinfo(np.intp).max], np.intp)


def _middle_bits(ids: Ints) -> Ints:
    return (ids >> 4) & (_BIT_PATTERNS - 1)


class BodyIndex:
    """Says which body is at each place. It serves until the order changes, as sleeping makes it."""

    def __init__(self, ids: Ints, row_by_id: Mapping[int, int]) -> None:
        self.ids = ids
        self.key = ids.tobytes()
        rows = map(row_by_id.get, ids.tolist(), repeat(-1))
        self.rows: Ints = np.fromiter(rows, np.int64, len(ids))
        """This has each body's row, or -1 for a host's."""
        self.our_places = (self.rows >= 0).nonzero()[0]
        self.host_places = (self.rows < 0).nonzero()[0]
        self.our_rows = self.rows[self.our_places]
        self.tables: dict[object, Any] = {}
        """This keeps what has been worked out from the traits, until any of them changes."""

    @functools.cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        """The places in order of id, and the ids in that order. Both end with a stop."""
        places = self.ids.argsort()
        return np.concatenate((places, _NO_PLACE)), np.concatenate((self.ids[places], _LAST_ID))

    @functools.cached_property
    def _rows_and_none(self) -> Ints:
        """The bodies' rows, and then the -1 which the place -1 picks."""
        return np.concatenate((self.rows, _NO_PLACE))

    @functools.cached_property
    def bits(self) -> Ints:
        """Some middle bits of each id, which few other bodies share."""
        return _middle_bits(self.ids)

    def places(self, ids: Ints) -> Ints:
        """Returns the place of each `Body.id`, or -1 for a body that is not in the batch."""
        places, sorted_ids = self._sorted
        at = sorted_ids.searchsorted(ids)
        return np.where(sorted_ids.take(at) == ids, places.take(at), -1)

    def place_of(self, body: pymunk.Body) -> int:
        """Returns the place of one body, or -1 if it is not in the batch."""
        places = (self.ids == body.id).nonzero()[0]
        return places.item(0) if len(places) else -1

    def rows_at(self, places: Ints) -> Ints:
        """Returns the row of the body at each place. It is -1 for a host's, and for no place."""
        return self._rows_and_none.take(places)

    def entities(self, ids: Ints, entity_by_row: Ints) -> Ints:
        """Returns the entity of each `Body.id`, or 0 for a host's body."""
        rows = self.rows_at(self.places(ids))
        return np.where(rows >= 0, entity_by_row.take(rows), 0)


class Motion(NamedTuple):
    """How fast the bodies of a batch move."""

    speeds: Floats
    """These are the speeds of their centres of mass."""
    spins: Floats
    """These are in radians a second, and never negative."""
    point_speeds: Floats
    """No point of each body moves faster than this."""
    fastest: int
    """This is the place of the greatest of those, or -1 if there are no bodies."""
    top_speed: float
    """This is the greatest of those. It is NaN if any of them is."""


class BodyStates:
    """One batch of bodies' states. The same object is used for as long as nothing changes."""

    def __init__(self, body_index: BodyIndex, states: Floats, traits: Floats) -> None:
        self.body_index = body_index
        self.states = states
        """Each row has x, y, angle, the velocity's x and y, and spin."""
        self._traits = traits
        self._motion: Motion | None = None
        self._centers: Points | None = None
        self.velocities = as_points(states, 3)
        """This is a view of the velocities in `states`."""

    @classmethod
    def empty(cls) -> "BodyStates":
        """Returns a batch with no bodies."""
        return cls(
            BodyIndex(np.empty(0, np.intp), {}), np.empty((0, 6)), np.empty((0, Trait.COUNT))
        )

    def with_sleepers_of(self, after: "BodyStates") -> "BodyStates":
        """Returns these states in the order of `after`. Bodies that were not read are at rest."""
        places = self.body_index.places(after.body_index.ids)
        states = after.states * (1, 1, 1, 0, 0, 0)
        states[places >= 0] = self.states[places[places >= 0]]
        return BodyStates(after.body_index, states, self._traits)

    def derived(self, work_out: Callable[["BodyStates", *Ts], T], *arguments: *Ts) -> T:
        """Returns what a function makes of the bodies' traits and its other arguments.

        The result is kept until any of those changes.
        """
        tables = self.body_index.tables
        kept: tuple[tuple[*Ts], T] | None = tables.get(work_out)
        if kept is None or kept[0] != arguments:
            kept = tables[work_out] = arguments, work_out(self, *arguments)
        return kept[1]

    def trait(self, column: int, for_hosts: float) -> Floats:
        """Returns one trait of every body, not to be changed. A host's body gets `for_hosts`."""
        index = self.body_index
        values: Floats | None = index.tables.get((column, for_hosts))
        if values is None:
            values = index.tables[column, for_hosts] = np.full(len(index.ids), for_hosts, float)
            values[index.our_places] = self._traits[:, column][index.our_rows]
        return values

    def traits_at(self, places: Ints) -> Floats:
        """Returns all the traits of the bodies at these places."""
        rows = self.body_index.rows.take(places)
        if not len(self._traits):
            return np.tile(HOSTS_TRAITS, (len(rows), 1))
        traits = self._traits.take(rows, axis=0)
        traits[rows < 0] = HOSTS_TRAITS
        return traits

    @property
    def centers(self) -> Points:
        """The centres of mass in the world. For a host's body it has the position instead."""
        if self._centers is None:
            offsets = self.derived(_local_centers)
            self._centers = as_points(self.states) + offsets * np.exp(1j * self.states[:, 2])
        return self._centers

    def correct(self, body: pymunk.Body, state: Sequence[float]) -> None:
        """Overwrites the start of a body's state, if it is in the batch. `motion` is kept."""
        place = self.body_index.place_of(body)
        if place >= 0:
            self.states[place, : len(state)] = state
            self._centers = None

    @property
    def motion(self) -> Motion:
        """How fast the bodies move. It is worked out once, for all the passes."""
        if self._motion is None:
            speeds = np.abs(self.velocities)
            spins = np.abs(self.states[:, 5])
            point_speeds = speeds + spins * self.trait(Trait.RADIUS, _HOST_REACH)
            fastest = int(point_speeds.argmax()) if len(speeds) else -1
            top_speed = point_speeds.item(fastest) if len(speeds) else 0.0
            self._motion = Motion(speeds, spins, point_speeds, fastest, top_speed)
        return self._motion

    def could_any_close_at(self, speed: float) -> bool:
        """Returns whether any two of the bodies are fast enough to close at a speed."""
        top_speed = self.motion.top_speed
        if top_speed < speed / 2:
            return False
        if top_speed < speed:  # so another must make up the rest
            return bool(np.count_nonzero(self.motion.point_speeds >= speed - top_speed) > 1)
        return True

    def most_closing_speeds(self, pairs: Ints) -> Floats:
        """Returns for each pair of ids a speed that those bodies cannot exceed as they close.

        An id is an address. Looking it up by some of its middle bits is much quicker than a search,
        and bodies that have the same bits only share the greatest of their speeds.
        """
        speed_by_bits = np.zeros(_BIT_PATTERNS)
        np.maximum.at(speed_by_bits, self.body_index.bits, self.motion.point_speeds)
        speeds = speed_by_bits.take(_middle_bits(pairs))
        return speeds[:, 0] + speeds[:, 1]


def _local_centers(states: BodyStates) -> Points:
    return states.trait(Trait.CENTER_X, 0) + 1j * states.trait(Trait.CENTER_Y, 0)


def center_of_mass(body: pymunk.Body) -> Vec2:
    """Returns a body's centre of mass in the world."""
    return Vec2(*body.local_to_world(body.center_of_gravity))


def world_points(body: pymunk.Body, points: Floats) -> Floats:
    """Returns where rows of points in a body's own frame are in the world."""
    cos, sin = body.rotation_vector
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + body.position)
