"""Reads the state of the bodies before and after a step, and notices when nothing has moved.

pymunk does not say what has moved. Reading fills `App.poses`, and lets the later passes skip a
world that is at rest.
"""

import numpy as np

from ....ecs import App
from ..space import Bodies, BodyStates
from .step import Step, contacts_of

_LONGEST_UNSWEPT = 3
"""A sleeper that wakes in a step may move this many pixels in it without having been swept."""


class StateReader:
    """The passes that fill in a step's `before`, `after` and `is_still`."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self._changes_at_last_step = 0
        self.clear()

    def clear(self) -> None:
        """Forgets the world that was read."""
        self._before: BodyStates | None = None
        self._read_only_awake = False
        self._bodies.sleepers.awake = None

    def read_before(self, step: Step) -> None:
        """Reads the bodies before the step."""
        bodies = self._bodies
        may_be_changed = step.is_first or bodies.changer.has_handlers
        if may_be_changed or not bodies.is_as_read(step.after):
            step.before = read_bodies(self._app, bodies)
        else:
            step.before = step.after
        self._before = step.before
        self._read_only_awake = bodies.sleepers.are_most(bodies.space)
        step.changes_before = bodies.changes
        bodies.sleepers.longest_unswept = _LONGEST_UNSWEPT * step.pixel

    def read_after(self, step: Step) -> None:
        """Reads the bodies after the step. Nothing was read before a host's first step."""
        step.contacts = None
        step.after = read_bodies(self._app, self._bodies, after=step)
        step.before = self._before or step.after

    def compare(self, step: Step) -> None:
        """Works out whether anything has moved, and which bodies need no reading next time."""
        bodies = self._bodies
        if self._read_only_awake and step.after.body_index is not step.before.body_index:
            step.before = step.before.with_sleepers_of(step.after)
        step.was_still = step.is_still
        step.is_still = step.before is step.after and self._changes_at_last_step == bodies.changes
        self._changes_at_last_step = bodies.changes
        bodies.sleepers.review(
            bodies.space, lambda: _count_moved(step.before, step.after), bodies.by_body
        )


def read_bodies(app: App, bodies: Bodies, after: Step | None = None) -> BodyStates:
    """Reads at least the bodies that may move, and `after` a step also all that they touch.

    An entity whose body the host has taken out of the Space is despawned.
    """
    if bodies.sleepers.are_most(bodies.space):
        if after is None:
            return bodies.read_awake()
        touched = contacts_of(after, bodies).ids
        return bodies.read_awake(touched.ravel().tolist())
    states = bodies.read()
    if len(states.body_index.our_places) < len(bodies.by_entity):
        rigids = bodies.by_entity.values()
        app.despawn_all([rigid.entity for rigid in rigids if rigid.body.space is not bodies.space])
        bodies.changer.catch_up()
        states = bodies.read()
    return states


def _count_moved(before: BodyStates, after: BodyStates) -> int:
    """Estimates how many bodies moved. A sleeper keeps its velocity, so it goes by change in vy."""
    if before is after:
        return 0
    if before.body_index is not after.body_index:
        return int(np.count_nonzero(after.motion.speeds))
    return int(np.count_nonzero(before.states[:, 4] != after.states[:, 4]))
