"""Despawns bodies whose motion has overflowed.

Extreme joints or forces can make pymunk's numbers infinite or NaN. Those would spread to all that
the body touches, and into every save.
"""

import numpy as np

from ....ecs import App
from ....ecs.world import OVERFLOWING
from ....psr.errors import warn
from ..space import Bodies
from .state_reader import read_bodies
from .step import Step


def drop_runaways(app: App, bodies: Bodies, step: Step) -> None:
    """Despawns the entities whose numbers have overflowed, and then reads the bodies again."""
    after = step.after
    # The sum of all the squares is the quickest way to look at every number.
    if after is step.before or np.vdot(after.states, after.states) < OVERFLOWING**2:
        return
    poses = bodies.poses
    is_sound = (np.abs(after.states[after.body_index.our_places]) < OVERFLOWING).all(axis=1)
    rows = after.body_index.our_rows[~is_sound]
    entities = sorted(poses.entity[rows].tolist())
    if entities:
        name = app.path(entities[0])
        # What hears of the despawn must find a sound pose.
        poses.world[rows, :3] = poses.previous[rows]
        poses.world[rows, 3:] = 0.0
        for row in rows.tolist():
            bodies.put(row)
        app.despawn_all(entities)
        advice = "Are its joints or forces extreme?"
        warn(f"entity '{name}' was despawned: its motion overflowed. {advice}")
    step.contacts = None
    step.after = read_bodies(app, bodies, after=step)
