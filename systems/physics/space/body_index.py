"""A batch of bodies' states, and the index that says whose each one is.

A body's *place* is its position in a batch. Its *row* is its position in `App.poses`, which only
our bodies have.
"""

import functools
from collections.abc import Mapping
from itertools import repeat

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from .traits import HOSTS_TRAITS, Trait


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
        self.trait_starts = self.rows * len(Trait)
        """This says where each body's traits start in the flattened table."""

    @functools.cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        """The places in order of id, and the ids in that order."""
        places = np.argsort(self.ids)
        return places, self.ids[places]

    def places(self, ids: Ints) -> Ints:
        """Returns the place of each `Body.id`, or -1 for a body that is not in the batch."""
        if not len(self.ids):
            return np.full(ids.shape, -1)
        places, sorted_ids = self._sorted
        at = np.minimum(sorted_ids.searchsorted(ids), len(self.ids) - 1)
        return np.where(sorted_ids[at] == ids, places[at], -1)

    def place_of(self, body: pymunk.Body) -> int:
        """Returns the place of one body, or -1 if it is not in the batch."""
        return int(self.places(np.array([body.id]))[0])

    def entities(self, ids: Ints, entity_by_row: Ints) -> Ints:
        """Returns the entity of each `Body.id`, or 0 for a host's body."""
        if not len(self.ids):
            return np.zeros(ids.shape, np.int64)
        places = self.places(ids)
        rows = np.where(places >= 0, self.rows[places], -1)
        return np.where(rows >= 0, entity_by_row[rows], 0)


class BodyStates:
    """One batch of bodies' states. The same object is used for as long as nothing changes."""

    def __init__(self, body_index: BodyIndex, states: Floats, traits: Floats) -> None:
        self.body_index = body_index
        self.states = states
        """Each row has x, y, angle, the velocity's x and y, and spin."""
        self._traits = traits

    @classmethod
    def empty(cls) -> "BodyStates":
        """Returns a batch with no bodies."""
        return cls(BodyIndex(np.empty(0, np.intp), {}), np.empty((0, 6)), np.empty((0, len(Trait))))

    def with_sleepers_of(self, after: "BodyStates") -> "BodyStates":
        """Returns these states in the order of `after`. Bodies that were not read are at rest."""
        places = self.body_index.places(after.body_index.ids)
        states = after.states * (1, 1, 1, 0, 0, 0)
        states[places >= 0] = self.states[places[places >= 0]]
        return BodyStates(after.body_index, states, self._traits)

    def trait(self, column: Trait, for_hosts: float) -> Floats:
        """Returns one trait of every body. The host's bodies get the value `for_hosts`."""
        index = self.body_index
        if not len(index.our_places):
            return np.full(len(index.ids), for_hosts)
        values = self._traits.take(index.trait_starts + int(column))
        values[index.host_places] = for_hosts
        return values

    def traits_at(self, places: Ints) -> Floats:
        """Returns all the traits of the bodies at these places."""
        rows = self.body_index.rows.take(places)
        if not len(self._traits):
            return np.tile(HOSTS_TRAITS, (len(rows), 1))
        traits = self._traits.take(rows, axis=0)
        traits[rows < 0] = HOSTS_TRAITS
        return traits

    @functools.cached_property
    def speeds(self) -> Floats:
        """The speed of each body's centre of mass."""
        vx = self.states[:, 3]
        vy = self.states[:, 4]
        return np.sqrt(vx * vx + vy * vy)

    def point_speeds(self, host_reach: float) -> Floats:
        """Returns the most at which any point of each body moves."""
        return self.speeds + np.abs(self.states[:, 5]) * self.trait(Trait.REACH, host_reach)

    def could_close_at(self, speed: float) -> Ints:
        """Returns the ids of fast bodies. Any two that close at this speed include one of them."""
        speeds = self.point_speeds(host_reach=1e4)
        is_fast = speeds >= speed / 2
        if np.count_nonzero(is_fast) == 1 and np.sort(speeds)[-2:].sum() < speed:
            return self.body_index.ids[:0]
        ids: Ints = self.body_index.ids[is_fast]
        return ids


def center_of_mass(body: pymunk.Body) -> Vec2:
    """Returns a body's centre of mass in the world."""
    return Vec2(*body.local_to_world(body.center_of_gravity))


def world_points(body: pymunk.Body, points: Floats) -> Floats:
    """Returns where rows of points in a body's own frame are in the world."""
    cos, sin = body.rotation_vector
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + body.position)
