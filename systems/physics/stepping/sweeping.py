"""Keeps fast bodies from passing through thin things between two steps."""

import numpy as np
import pymunk

from ..space import Bodies, BodyStates, Rigid

MAX_SWEEPS = 128
"""In one step. Beyond that the bodies with the most momentum are swept, and light debris is not."""


def sweep(bodies: Bodies, body_states: BodyStates, dt: float) -> None:
    """Moves a body that is about to overshoot back, so that the step ends at the contact."""
    body_index, states = body_states.body_index, body_states.states
    fast = body_index.rows[body_states.speeds * (dt / 1.5) > body_states.trait(2, np.inf)]
    if not len(fast):
        return
    rigids = [bodies.by_row[row] for row in fast.tolist()]
    if len(rigids) > MAX_SWEEPS:
        rigids.sort(key=lambda rigid: (-rigid.body.mass * rigid.body.velocity.length, rigid.entity))
    setbacks = [(rigid, _setback(bodies, rigid, dt)) for rigid in rigids[:MAX_SWEEPS]]
    for rigid, setback in sorted(setbacks, key=lambda pair: pair[0].entity):
        if setback:
            body = rigid.body
            body.position -= body.velocity * (dt * setback)
            states[body_index.rows == rigid.row, :2] = body.position


def _setback(bodies: Bodies, rigid: Rigid, dt: float) -> float:
    """The share of the step's travel that lies beyond the first thing in the way."""
    body = rigid.body
    # `body.constraints` also has removed ones, until the garbage collector gets round to them.
    if not rigid.shapes or any(each in bodies.space.constraints for each in body.constraints):
        return 0.0
    reach = rigid.collider.radius or float(bodies.traits[rigid.row, 2])
    start, velocity = body.local_to_world(body.center_of_gravity), body.velocity
    shape_filter = next(iter(rigid.shapes.values())).filter
    soonest = 1.0
    for hit in bodies.space.segment_query(start, start + velocity * dt, reach * 0.8, shape_filter):
        other: pymunk.Body | None = hit.shape.body
        if other is None or other is body or hit.shape.sensor or hit.alpha == 0:
            continue
        approach = -velocity.dot(hit.normal) * dt
        closing = approach + other.velocity_at_world_point(hit.point).dot(hit.normal) * dt
        gap = approach * hit.alpha
        if closing - gap > reach * 0.25 and approach > 0:
            soonest = min(soonest, (gap + approach - closing) / approach)
    return 1.0 - max(soonest, 0.0)
