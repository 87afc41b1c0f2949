"""Who is in a Space: our bodies and a host's, in the order that batches list them."""

from collections.abc import Mapping

import numpy as np
import pymunk

from ...psr import Vec2
from ..geometry import Floats, Ints


class Census:
    """Good for as long as `Body.id`s come in the same order, which sleeping changes."""

    def __init__(self, ids: Ints, row_by_id: Mapping[int, int]) -> None:
        self.ids = ids
        self.rows: Ints = np.array([row_by_id.get(each, -1) for each in ids.tolist()], np.int64)
        """Each body's row in the poses, or -1 for a host's."""
        self.ours = np.flatnonzero(self.rows >= 0)
        self.our_rows = self.rows[self.ours]
        self._by_id = np.argsort(ids)
        self._sorted = ids[self._by_id]

    def places(self, ids: Ints) -> Ints:
        """Where each id is in the batch, or -1 for a body that has come since."""
        if not len(self.ids):
            return np.full(ids.shape, -1)
        at = np.minimum(np.searchsorted(self._sorted, ids), len(self.ids) - 1)
        return np.where(self._sorted[at] == ids, self._by_id[at], -1)

    def entities(self, ids: Ints, entity_by_row: Ints) -> Ints:
        """The entity of each id, or 0 for a host's body."""
        if not len(self.ids):
            return np.zeros(ids.shape, np.int64)
        places = self.places(ids)
        rows = np.where(places >= 0, self.rows[places], -1)
        return np.where(rows >= 0, entity_by_row[rows], 0)


def state_of(body: pymunk.Body) -> tuple[float, ...]:
    """In the layout of `Poses.world`."""
    return (*body.position, body.angle, *body.velocity, body.angular_velocity)


def center_of_mass(body: pymunk.Body) -> Vec2:
    """In the world."""
    return Vec2(*body.local_to_world(body.center_of_gravity))


def point_velocities(states: Floats, centers: Floats, points: Floats, elapsed: float) -> Floats:
    """Of world points on bodies that have gone on for `elapsed` seconds since `states`."""
    cos, sin = np.cos(states[:, 2]), np.sin(states[:, 2])
    turned = np.column_stack(
        [centers[:, 0] * cos - centers[:, 1] * sin, centers[:, 0] * sin + centers[:, 1] * cos]
    )
    arms = points - (states[:, :2] + turned + states[:, 3:5] * elapsed)
    velocities: Floats = states[:, 3:5] + states[:, 5:] * arms[:, ::-1] * [-1, 1]
    return velocities


def world_points(body: pymunk.Body, points: Floats) -> Floats:
    """Rows of points in a body's own frame, in the world."""
    cos, sin = body.rotation_vector
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]) + body.position)
