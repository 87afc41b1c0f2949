"""`settings.wrap`: what leaves the bounds comes in on the other side."""

import numpy as np

from ....ecs import App
from ..space import Bodies, Mover, Trait, centers_of


def wrap_around(app: App, bodies: Bodies) -> None:
    """Each goes once it is out of sight. One that has a joint stays, or that would be torn."""
    bodies.pull_all()
    poses, bounds = bodies.poses, np.reshape(app.settings.bounds or (), (2, 2))
    is_loose = bodies.traits[:, Trait.MOVER] >= Mover.HOST
    rows = np.flatnonzero(is_loose & (poses.entity[: len(is_loose)] > 0))
    middles = centers_of(poses.world[rows], bodies.traits[rows]).view(float).reshape(-1, 2)
    margin = bodies.traits[rows, Trait.REACH, None] / 2
    low, span = bounds[0] - margin, bounds[1] - bounds[0] + 2 * margin
    shifts = -np.floor((middles - low) / span) * span
    for at in np.flatnonzero(shifts.any(axis=1)).tolist():
        row = int(rows[at])
        if (rigid := bodies.by_row.get(row)) and not len(rigid.body.constraints):
            x, y, angle = poses.pose(row)
            poses.place_in_world(row, (x + shifts.item(at, 0), y + shifts.item(at, 1), angle))
            poses.previous[row] = poses.world[row, :3]
