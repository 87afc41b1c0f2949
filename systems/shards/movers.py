"""The kinematic bodies that shards meet: lifts, which carry or push them, and heroes."""

from collections.abc import Iterator

import numpy as np

from ...ecs import App
from ..geometry import Floats, Ints
from ..physics import (
    BURST_LAYER,
    Corners,
    Mover,
    Physics,
    Points,
    Rigid,
    Trait,
    centers_of,
    frame_of,
    ring_of,
)
from .edges import Edges, edges_of, rows_in_boxes

_KINEMATIC = int(Mover.GAME)
"""numpy compares an array with an int far sooner than with an enum's member."""


class Movers:
    """Knows where each kinematic body is, and which of them have moved."""

    def __init__(self, app: App) -> None:
        self._poses = app.poses
        self._bodies = app.service(Physics).core.bodies
        self._revision: object = None
        self._rigids: list[Rigid] = []
        self._boxes: Floats = np.empty((0, 4))
        self._placings: Floats = np.empty((0, 5))
        """Each row has a body's box and its angle."""

    def catch_up(self) -> list[Floats]:
        """Looks at the bodies, and returns arrays of the boxes that lifts have left or entered."""
        bodies = self._bodies
        revision = self._poses.revision, bodies.changes
        if revision == self._revision:
            return []
        self._revision = revision
        rows = (bodies.traits[:, Trait.MOVER] == _KINEMATIC).nonzero()[0].tolist()
        rigids = [bodies.by_row[row] for row in rows if row in bodies.by_row]
        rigids = sorted(filter(_is_solid, rigids), key=lambda rigid: rigid.entity)
        if not (rigids or self._rigids):
            return []
        rows = [rigid.row for rigid in rigids]
        states = self._poses.world[rows]
        traits = bodies.traits[rows]
        centers = centers_of(states, traits).view(float).reshape(-1, 2)
        reaches = traits[:, [Trait.REACH]]
        before, are_same_bodies = self._placings, rigids == self._rigids
        self._rigids = rigids
        self._boxes = np.hstack([centers - reaches, centers + reaches])
        self._placings = np.hstack([self._boxes, states[:, 2:3]])
        if not are_same_bodies:
            return [before[:, :4], self._boxes]
        is_lift = np.array([rigid.entity not in bodies.followers for rigid in rigids])
        has_moved = (before != self._placings).any(axis=1) & is_lift
        return [before[has_moved, :4], self._boxes[has_moved]] if has_moved.any() else []

    def is_any_moving(self, heroes: bool) -> bool:
        """Returns whether any hero, or else any other body, has a pace or a velocity just now."""
        bodies = self._bodies
        rigids = [rigid for rigid in self._rigids if heroes == (rigid.entity in bodies.followers)]
        if not rigids:
            return False
        has_pace = any(rigid.entity in bodies.state.paces for rigid in rigids)
        return has_pace or bool(self._poses.world[[rigid.row for rigid in rigids], 3:].any())

    def near(self, points: Points, margin: float, heroes: bool) -> Iterator[tuple[Rigid, Ints]]:
        """Yields each hero, or else each other body, with the rows of the points that are near."""
        if not self._rigids:
            return
        followers = self._bodies.followers
        wanted = [
            at for at, rigid in enumerate(self._rigids) if heroes == (rigid.entity in followers)
        ]
        for index, rows in rows_in_boxes(points, margin, self._boxes[wanted]):
            yield self._rigids[wanted[index]], rows

    def rings(self, rigid: Rigid) -> list[Corners]:
        """Returns the outlines of a body's shapes, in the world."""
        frame = frame_of(rigid.body)
        return [ring_of(shape, part, *frame) for part, shape in rigid.shapes.items()]

    def edges(self, rigid: Rigid) -> Edges:
        """Returns a body's edges, each with the velocity of its middle."""
        rings = self.rings(rigid)
        solid, platforms = ([], rings) if rigid.component.one_way else (rings, [])
        edges = edges_of(solid, platforms, self._bodies.one_way.is_top)
        middles = edges.starts + edges.normals * edges.lengths * 0.5j
        return edges._replace(velocities=self.velocities(rigid, middles))

    def velocities(self, rigid: Rigid, points: Points) -> Points:
        """Returns the velocities of some points of a body, also if the game moves it by hand."""
        x, y, spin = self._poses.world[rigid.row, 3:].tolist()
        pace_x, pace_y, turn, is_felt, _ = self._bodies.state.paces.get(rigid.entity, [0.0] * 5)
        center = complex(*rigid.body.local_to_world(rigid.collider.center))
        drift = complex(x, y) + complex(pace_x, pace_y) * is_felt
        return np.asarray(drift + (points - center) * 1j * (spin + turn * is_felt))


def _is_solid(rigid: Rigid) -> bool:
    if rigid.component.sensor or not rigid.shapes:
        return False
    return bool(rigid.component.categories and rigid.component.mask >> BURST_LAYER & 1)
