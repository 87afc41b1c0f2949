"""Who is in a Space: our bodies and a host's, in the order that batches list them."""

import functools
from collections.abc import Mapping
from itertools import repeat

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from .traits import HOSTS_TRAITS, Trait


class BodyIndex:
    """Good for as long as `Body.id`s come in the same order, which sleeping changes."""

    def __init__(self, ids: Ints, row_by_id: Mapping[int, int]) -> None:
        self.ids = ids
        self.key = ids.tobytes()
        self.rows: Ints = np.fromiter(
            map(row_by_id.get, ids.tolist(), repeat(-1)), np.int64, len(ids)
        )
        """Each body's row in the poses, or -1 for a host's."""
        self.ours = (self.rows >= 0).nonzero()[0]
        self.hosts = (self.rows < 0).nonzero()[0]
        self.our_rows = self.rows[self.ours]
        self.cells = self.rows * len(Trait)
        """Where each one's traits start."""

    @functools.cached_property
    def _order(self) -> tuple[Ints, Ints]:
        by_id = np.argsort(self.ids)
        return by_id, self.ids[by_id]

    def places(self, ids: Ints) -> Ints:
        """Where each id is in the batch, or -1 for a body that has come since."""
        if not len(self.ids):
            return np.full(ids.shape, -1)
        by_id, ordered = self._order
        at = np.minimum(ordered.searchsorted(ids), len(self.ids) - 1)
        return np.where(ordered[at] == ids, by_id[at], -1)

    def entities(self, ids: Ints, entity_by_row: Ints) -> Ints:
        """The entity of each id, or 0 for a host's body."""
        if not len(self.ids):
            return np.zeros(ids.shape, np.int64)
        places = self.places(ids)
        rows = np.where(places >= 0, self.rows[places], -1)
        return np.where(rows >= 0, entity_by_row[rows], 0)


class BodyStates:
    """One batch of every body's state. The same object stands for as long as nothing changes."""

    def __init__(self, body_index: BodyIndex, states: Floats, traits: Floats) -> None:
        self.body_index = body_index
        self.states = states
        """In the layout of `Poses.world`."""
        self._traits = traits

    def with_sleepers_of(self, after: "BodyStates") -> "BodyStates":
        """These, and at rest all of `after` that were not read since they were not moving."""
        places = self.body_index.places(after.body_index.ids)
        states = after.states * (1, 1, 1, 0, 0, 0)
        states[places >= 0] = self.states[places[places >= 0]]
        return BodyStates(after.body_index, states, self._traits)

    def trait(self, column: Trait, foreign: float) -> Floats:
        """For each body."""
        body_index = self.body_index
        if not len(body_index.ours):
            return np.full(len(body_index.ids), foreign)
        values = self._traits.take(body_index.cells + int(column))
        values[body_index.hosts] = foreign
        return values

    def traits_at(self, places: Ints) -> Floats:
        """A row for each of some bodies."""
        rows = self.body_index.rows.take(places)
        if not len(self._traits):
            return np.tile(HOSTS_TRAITS, (len(rows), 1))
        traits = self._traits.take(rows, axis=0)
        traits[rows < 0] = HOSTS_TRAITS
        return traits

    @functools.cached_property
    def speeds(self) -> Floats:
        vx, vy = self.states[:, 3], self.states[:, 4]
        return np.sqrt(vx * vx + vy * vy)

    def point_speeds(self, foreign_reach: float) -> Floats:
        """The most at which any point of each body moves."""
        return self.speeds + np.abs(self.states[:, 5]) * self.trait(Trait.REACH, foreign_reach)

    def could_close_at(self, speed: float) -> Ints:
        """The ids of bodies, of which any two that approach each other that fast include one."""
        speeds = self.point_speeds(foreign_reach=1e4)
        fast = speeds >= speed / 2
        if np.count_nonzero(fast) == 1 and np.sort(speeds)[-2:].sum() < speed:
            return self.body_index.ids[:0]
        ids: Ints = self.body_index.ids[fast]
        return ids


def state_of(body: pymunk.Body) -> tuple[float, ...]:
    """In the layout of `Poses.world`."""
    return (*body.position, body.angle, *body.velocity, body.angular_velocity)


def center_of_mass(body: pymunk.Body) -> Vec2:
    """In the world."""
    return Vec2(*body.local_to_world(body.center_of_gravity))


def world_points(body: pymunk.Body, points: Floats) -> Floats:
    """Rows of points in a body's own frame, in the world."""
    cos, sin = body.rotation_vector
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + body.position)
