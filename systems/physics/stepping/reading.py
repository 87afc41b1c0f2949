"""Reads every body after a step, and despawns those that cannot go on."""

import numpy as np

from ....ecs.app import App
from ....ecs.world import OVERFLOWING
from ....psr.errors import warn
from ..space import Bodies, BodyStates


def read_bodies(app: App, bodies: Bodies, is_after_step: bool) -> BodyStates:
    """At least those that may move, and after a step all that they touch.

    An entity whose body the host has taken out of the Space goes too.
    """
    if bodies.sleepers.are_most(bodies.space):
        touched = bodies.reader.contacts(bodies.space, None).ids if is_after_step else None
        return bodies.read_awake(() if touched is None else touched.ravel().tolist())
    body_states = bodies.read()
    if len(body_states.body_index.ours) < len(bodies.by_entity):
        rigids = bodies.by_entity.values()
        app.despawn_all([own.entity for own in rigids if own.body.space is not bodies.space])
        bodies.changer.catch_up()
        body_states = bodies.read()
    return body_states


def drop_runaways(app: App, bodies: Bodies, body_states: BodyStates) -> None:
    """NaN would spread to all that they touch, and into every save."""
    body_index, poses = body_states.body_index, bodies.poses
    is_sound = (np.abs(body_states.states[body_index.ours]) < OVERFLOWING).all(axis=1)
    rows = body_index.our_rows[~is_sound]
    if entities := sorted(poses.entity[rows].tolist()):
        name = app.path(entities[0])
        poses.world[rows, :3], poses.world[rows, 3:] = poses.previous[rows], 0.0
        for row in rows.tolist():
            bodies.put(row)
        app.despawn_all(entities)
        advice = "Are its joints or forces extreme?"
        warn(f"entity '{name}' was despawned: its motion overflowed. {advice}")
